"""The Crowd panel's buttons."""
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy

from ...core.errors import InputError
from ...core.styles import load_style
from ...models.units import metres_per_unit
from ..ui.characters import armature_of
from ..ui.operators.base import SMALL, Reporting, remove_item
from ..ui.translations import iface_, rpt_
from . import people, populating
from .example import add_lobby_crowd
from .settings import PLACES, active_crowd, add_crowd, is_newer, objects_of

_LISTS = ("characters", *PLACES)
_HIDDEN = {"HIDDEN", "SKIP_SAVE"}
_AREA = (5.0, 5.0, 1.5)
"""Half the size of a new area, in metres."""


class _OnScene(Reporting):
    poll_message_set: Any

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if is_newer(context.scene):
            return rpt_("These settings were saved by a newer Gaitsmith")
        if context.scene.library:
            return rpt_("The scene is linked: open its own file")
        return "" if context.mode == "OBJECT" else rpt_("Switch to Object Mode first")


class _OnCrowd(_OnScene):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        reason = super().obstacle(context)
        return reason or ("" if active_crowd(context.scene) else rpt_("Add a crowd first"))


class _OnPerson(_OnScene):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if reason := super().obstacle(context):
            return reason
        found = people.selected_person(context)
        return "" if found and people.is_planned(found[1]) else rpt_("Select one of a crowd first")


def _add_selected(context: bpy.types.Context, settings: Any, name: str) -> int:
    """Put the selection into one of the lists, and say how many of it belong there."""
    chosen = sorted(context.view_layer.objects.selected, key=lambda obj: obj.name)
    if name == "characters":
        own = {person.armature for person in settings.people}
        chosen = [obj for obj in map(armature_of, chosen) if obj and obj not in own]
    else:
        chosen = [obj for obj in chosen if not armature_of(obj) and obj != settings.area]
    members = getattr(settings, name)
    fresh = [obj for obj in dict.fromkeys(chosen) if obj not in objects_of(members)]
    for obj in fresh:
        members.add().object = obj
    return len(fresh)


def _add_empty(context: bpy.types.Context, name: str, shape: str) -> bpy.types.Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.location = shape, context.scene.cursor.location
    empty.empty_display_size = 1 / metres_per_unit(context.scene)
    context.scene.collection.objects.link(empty)
    for obj in list(context.view_layer.objects.selected):
        obj.select_set(False)
    empty.select_set(True)
    context.view_layer.objects.active = empty
    return empty


class GAITSMITH_OT_crowd_add(_OnScene, bpy.types.Operator):
    """Start a crowd of copies of the selected characters"""

    bl_idname = "gaitsmith.crowd_add"
    bl_label = "Add Crowd"

    def run(self, context: bpy.types.Context) -> None:
        _add_selected(context, add_crowd(context.scene), "characters")


class GAITSMITH_OT_crowd_remove(_OnCrowd, bpy.types.Operator):
    """Delete this crowd and its people, except those who are directed by hand"""

    bl_idname = "gaitsmith.crowd_remove"
    bl_label = "Remove Crowd"

    def run(self, context: bpy.types.Context) -> None:
        self.warn(populating.remove_crowd(context.scene, active_crowd(context.scene)))


class GAITSMITH_OT_crowd_list(_OnCrowd, bpy.types.Operator):
    """Add the selected objects, or take this one out. Without any, a door is made at the cursor"""

    bl_idname = "gaitsmith.crowd_list"
    bl_label = "Change List"
    bl_options = SMALL
    name: bpy.props.EnumProperty(
        items=[(name, name.title(), "") for name in _LISTS], options=_HIDDEN
    )
    remove: bpy.props.IntProperty(default=-1, options=_HIDDEN)

    def run(self, context: bpy.types.Context) -> None:
        settings = active_crowd(context.scene)
        members = getattr(settings, self.name)
        if self.remove >= 0:
            remove_item(members, self.remove)
        elif self.name in ("characters", "seats"):
            if not _add_selected(context, settings, self.name):
                members.add()
        else:
            doors = {obj for name in PLACES for obj in objects_of(getattr(settings, name))}
            just_made = set(context.view_layer.objects.selected) <= doors
            if just_made or not _add_selected(context, settings, self.name):
                name = iface_(PLACES[self.name])
                members.add().object = _add_empty(context, name, "SINGLE_ARROW")


class GAITSMITH_OT_crowd_area(_OnCrowd, bpy.types.Operator):
    """Make a box at the cursor. Move and scale it to take in the floors to walk on"""

    bl_idname = "gaitsmith.crowd_area"
    bl_label = "Add Area"
    bl_options = SMALL

    def run(self, context: bpy.types.Context) -> None:
        area = active_crowd(context.scene).area = _add_empty(context, iface_("Area"), "CUBE")
        area.scale = _AREA
        area.location.z += _AREA[2] * area.empty_display_size


class GAITSMITH_OT_crowd_style(_OnCrowd, bpy.types.Operator):
    """Let some of the people have this style, or no longer"""

    bl_idname = "gaitsmith.crowd_style"
    bl_label = "Use Style"
    bl_options = SMALL
    name: bpy.props.StringProperty(options=_HIDDEN)

    def run(self, context: bpy.types.Context) -> None:
        presets = active_crowd(context.scene).presets
        if self.name not in presets:
            load_style(self.name)
            presets.add().name = self.name
        else:
            while self.name in presets:
                presets.remove(presets.find(self.name))


class GAITSMITH_OT_populate(_OnCrowd, bpy.types.Operator):
    """Plan and bake the crowd over the scene's frames, in place of its present people"""

    bl_idname = "gaitsmith.populate"
    bl_label = "Populate"

    def run(self, context: bpy.types.Context) -> None:
        self.warn(_populate(context))


def _populate(context: bpy.types.Context) -> list[str]:
    manager, settings = context.window_manager, active_crowd(context.scene)
    done = iter(range(3 * settings.count))
    manager.progress_begin(0, 3 * settings.count)
    try:
        keyed = populating.populate(
            context.scene, settings, progress=lambda *_: manager.progress_update(next(done))
        )
    finally:
        manager.progress_end()
    return [text for one in keyed for text in one.warnings]


class GAITSMITH_OT_crowd_fill_view(_OnCrowd, bpy.types.Operator):
    """Populate only what the selected camera sees, or else the scene's camera"""

    bl_idname = "gaitsmith.crowd_fill_view"
    bl_label = "Fill What This Camera Sees"

    def run(self, context: bpy.types.Context) -> None:
        settings, active = active_crowd(context.scene), context.view_layer.objects.active
        camera = active if active and active.type == "CAMERA" else context.scene.camera
        if not camera or camera.type != "CAMERA":
            raise InputError(rpt_("The scene has no camera. Add one, and aim it at a floor."))
        before, settings.camera = settings.camera, camera
        try:
            self.warn(_populate(context))
        except InputError:
            settings.camera = before
            raise


class GAITSMITH_OT_crowd_lobby(_OnScene, bpy.types.Operator):
    """Make a new scene with a furnished lobby and a crowd that is ready to populate"""

    bl_idname = "gaitsmith.crowd_lobby"
    bl_label = "Add Example Lobby"

    def run(self, context: bpy.types.Context) -> None:
        scene = bpy.data.scenes.new(iface_("Lobby"))
        if context.window:
            context.window.scene = scene
        add_lobby_crowd(scene)
        # From outside, only its walls show.
        if context.space_data and context.space_data.type == "VIEW_3D":
            context.space_data.region_3d.view_perspective = "CAMERA"


class GAITSMITH_OT_crowd_reroll(_OnPerson, bpy.types.Operator):
    """Give the selected person another way and manner. Nobody else changes"""

    bl_idname = "gaitsmith.crowd_reroll"
    bl_label = "Re-roll"

    def run(self, context: bpy.types.Context) -> None:
        self.warn(populating.reroll(context.scene, *_selected(context)))


class GAITSMITH_OT_crowd_direct(_OnPerson, bpy.types.Operator):
    """Turn the selected person's walk into beats that you can edit. Nobody else changes"""

    bl_idname = "gaitsmith.crowd_direct"
    bl_label = "Direct by Hand"

    def run(self, context: bpy.types.Context) -> None:
        self.warn(populating.direct(context.scene, *_selected(context)))


def _selected(context: bpy.types.Context) -> tuple[Any, Any]:
    if found := people.selected_person(context):
        return found
    raise InputError(rpt_("Select one of a crowd first"))


CLASSES = (
    GAITSMITH_OT_crowd_add, GAITSMITH_OT_crowd_remove, GAITSMITH_OT_crowd_list,
    GAITSMITH_OT_crowd_area, GAITSMITH_OT_crowd_style, GAITSMITH_OT_populate,
    GAITSMITH_OT_crowd_reroll, GAITSMITH_OT_crowd_direct, GAITSMITH_OT_crowd_fill_view,
    GAITSMITH_OT_crowd_lobby,
)  # fmt: skip
