# mypy: disable-error-code="valid-type"
"""The hair panel's buttons."""

import time
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.app.translations import pgettext_rpt as rpt_
from mathutils import Matrix

from ...core.errors import InputError
from ...core.hair.guides import Groom
from ...core.hair.simulate import Work, finish
from ...models.units import metres_per_unit
from ..scene.belonging import armatures_of
from .baking import bake, is_baked, remove_bake
from .curves import strand_offsets
from .environment import Report
from .hair_rig import read_hair_rig
from .playback import Playback, bone_reader, positions
from .settings import add_group, is_set_up, read_specs

SLICE = 0.1
"""Seconds of solving between two redraws."""
_LOOKING = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}

progress: dict[str, float] = {}
"""From 0 to 1, by the name of the object being baked."""


def has_hair(obj: bpy.types.Object | None) -> bool:
    """Whether the panel applies to an object."""
    return obj is not None and obj.type in ("CURVES", "ARMATURE")


def set_up(obj: bpy.types.Object) -> None:
    """Gives a groom the preset for its length, and an armature a group for each kind of chain."""
    obj.gaitsmith_hair.groups.clear()
    if obj.type == "CURVES":
        add_group(obj, _preset_for(obj), [])
        return
    hair_rig = read_hair_rig(obj)
    for preset in sorted(set(hair_rig.roots.values())) or ["ponytail"]:
        roots = [root for root, kind in hair_rig.roots.items() if kind == preset]
        add_group(obj, preset, [hair_rig.skeleton.names[root] for root in roots])
    obj.gaitsmith_hair.active_group = 0


def _preset_for(obj: bpy.types.Object) -> str:
    scale = metres_per_unit(bpy.context.scene) * np.abs(obj.matrix_world.median_scale)
    groom = Groom(positions(obj.data) * scale, strand_offsets(obj))
    steps = np.linalg.norm(np.diff(groom.points, axis=0), axis=1)
    length = steps[np.diff(groom.owners) == 0].sum() / max(len(groom.counts), 1)
    return "short" if length < 0.1 else "long_straight" if length > 0.3 else "default"


class _HairOperator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = context.object
        return has_hair(obj) and obj.mode != "EDIT" and not obj.library and not progress


class GAITSMITH_OT_hair_set_up(_HairOperator):
    """Prepare this groom, or find this rig's hair, skirt and tail bones"""

    bl_idname = "gaitsmith.hair_set_up"
    bl_label = "Set Up Hair"

    def execute(self, context: bpy.types.Context) -> set[str]:
        obj = context.object
        set_up(obj)
        if obj.type == "ARMATURE" and not any(group.chains for group in obj.gaitsmith_hair.groups):
            self.report({"WARNING"}, rpt_("No chains found. Select their first bones and add them"))
        return {"FINISHED"}


class GAITSMITH_OT_hair_bake(_HairOperator):
    """Simulate the hair over the frame range. Esc cancels and keeps the last bake"""

    bl_idname = "gaitsmith.hair_bake"
    bl_label = "Bake Hair"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            return self._done(finish(self._begin(context)))
        except InputError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        self._name, self._work = context.object.name, self._begin(context)
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        progress[self._name] = 0.0
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            # An edit or an undo would pull the scene from under the bake.
            return {"PASS_THROUGH"} if event.type in _LOOKING else {"RUNNING_MODAL"}
        with ExitStack() as ending:
            ending.callback(self.cancel, context)
            try:
                until = time.perf_counter() + SLICE
                while time.perf_counter() < until:
                    progress[self._name] = next(self._work)
            except StopIteration as stop:
                return self._done(stop.value)
            except InputError as error:
                self.report({"ERROR"}, str(error))
                return {"CANCELLED"}
            ending.pop_all()
        status = rpt_("Baking hair: {percent}%. Esc cancels")
        context.workspace.status_text_set(status.format(percent=round(100 * progress[self._name])))
        _redraw(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        progress.clear()
        context.window_manager.event_timer_remove(self._timer)
        self._work.close()
        if context.workspace:
            context.workspace.status_text_set(None)
        _redraw(context)

    def _begin(self, context: bpy.types.Context) -> Work[list[Report]]:
        return _bake_object(context.scene, context.object)

    def _done(self, reports: list[Report]) -> set[str]:
        for each in reports:
            text = rpt_("Baked {simulated} of {strands} strands against {colliders} colliders")
            self.report({"INFO"}, text.format(**vars(each)))
            for warning in each.warnings:
                self.report({"WARNING"}, warning)
        return {"FINISHED"}


def _bake_object(scene: bpy.types.Scene, obj: bpy.types.Object) -> Work[list[Report]]:
    if not is_set_up(obj):
        set_up(obj)
    specs = read_specs(obj)
    if not specs:
        raise InputError(f"'{obj.name}' has no chains. Select their first bones and add them.")
    return (yield from bake(scene, specs))


def _redraw(context: bpy.types.Context) -> None:
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D":
            area.tag_redraw()


class GAITSMITH_OT_hair_remove(_HairOperator):
    """Remove the baked hair motion. The settings stay"""

    bl_idname = "gaitsmith.hair_remove"
    bl_label = "Remove Hair Bake"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _HairOperator.poll(context) and is_baked(context.object)

    def execute(self, context: bpy.types.Context) -> set[str]:
        for note in remove_bake(context.object):
            self.report({"WARNING"}, note)
        return {"FINISHED"}


class GAITSMITH_OT_hair_fit(_HairOperator):
    """Turn the shapes fitted to the body into empties that can be moved and scaled"""

    bl_idname = "gaitsmith.hair_fit"
    bl_label = "Make Editable"

    def execute(self, context: bpy.types.Context) -> set[str]:
        obj, hair = context.object, context.object.gaitsmith_hair
        sources = (hair.attach, getattr(obj.data, "surface", None), obj)
        armature = next((rig for each in sources for rig in armatures_of(each)), None)
        empties = _collider_empties(context.scene, armature) if armature else []
        if not empties:
            self.report({"ERROR"}, rpt_("No skinned humanoid carries this hair. Add colliders"))
            return {"CANCELLED"}
        collection = bpy.data.collections.new(f"{obj.name} Colliders")
        context.scene.collection.children.link(collection)
        for empty in empties:
            collection.objects.link(empty)
            hair.colliders.add().object = empty
        hair.fit_colliders = False
        return {"FINISHED"}


def _collider_empties(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[bpy.types.Object]:
    with ExitStack() as cleanup:
        playback = Playback(scene, scene.frame_start, cleanup)
        colliders = read_hair_rig(armature).colliders(playback)
        with playback.at_rest() as rest:
            bones = bone_reader(armature, [str(each.bone) for each in colliders])(rest)
    empties = []
    for each, bone in zip(colliders, bones, strict=True):
        empty = bpy.data.objects.new(f"{str(each.bone).rpartition(':')[2]} Collider", None)
        empty.empty_display_type, empty.show_in_front = "SPHERE", True
        empty.parent, empty.parent_type, empty.parent_bone = armature, "BONE", each.bone
        # A bone carries its children at its tail.
        tail = Matrix(bone.tolist()) @ Matrix.Translation(
            (0, armature.data.bones[each.bone].length, 0)
        )
        empty.matrix_parent_inverse = tail.inverted_safe()
        size = np.diag([each.radius, each.radius, each.radius + each.half, 1])
        empty.matrix_basis = Matrix((each.place @ size).tolist())
        empties.append(empty)
    return empties


class GAITSMITH_OT_hair_list(_HairOperator):
    """Change one of the hair panel's lists"""

    bl_idname = "gaitsmith.hair_list"
    bl_label = "Edit Hair List"
    bl_options = {"UNDO", "INTERNAL"}

    action: bpy.props.EnumProperty(
        name="Action",
        items=[
            ("ADD_GROUP", "Add", "Add a group of chains with its own options"),
            ("REMOVE_GROUP", "Remove", "Remove this group"),
            ("ADD_CHAINS", "Add", "Add the selected bones as the starts of chains"),
            ("REMOVE_CHAIN", "Remove", "Remove this chain"),
            ("ADD_COLLIDERS", "Add", "Add the other selected objects as colliders"),
            ("REMOVE_COLLIDER", "Remove", "Remove this collider"),
        ],
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        item = properties.bl_rna.properties["action"].enum_items[properties.action]
        return str(bpy.app.translations.pgettext_tip(item.description))

    def execute(self, context: bpy.types.Context) -> set[str]:
        obj, hair = context.object, context.object.gaitsmith_hair
        group = active_group(hair)
        if self.action == "ADD_GROUP":
            add_group(obj, "ponytail", [])
        elif self.action == "ADD_COLLIDERS":
            for each in [other for other in context.selected_objects if other != obj] or [None]:
                hair.colliders.add().object = each
            hair.active_collider = len(hair.colliders) - 1
        elif self.action == "REMOVE_COLLIDER":
            _remove(hair, "colliders", "active_collider")
        elif self.action == "REMOVE_GROUP":
            _remove(hair, "groups", "active_group")
        elif group and self.action == "REMOVE_CHAIN":
            _remove(group, "chains", "active_chain")
        elif group:
            chosen = [bone for bone in context.selected_pose_bones or () if bone.id_data == obj]
            starts = [bone.name for bone in chosen if bone.parent not in chosen]
            if not starts:
                self.report({"ERROR"}, rpt_("Select the first bone of each chain in Pose Mode"))
                return {"CANCELLED"}
            for name in (name for name in starts if name not in group.chains):
                group.chains.add().name = name
        return {"FINISHED"}


def active_group(hair: Any) -> Any:
    """The group whose options the panel shows, or None."""
    return hair.groups[hair.active_group] if 0 <= hair.active_group < len(hair.groups) else None


def _remove(owner: Any, items: str, active: str) -> None:
    collection, index = getattr(owner, items), getattr(owner, active)
    if 0 <= index < len(collection):
        collection.remove(index)
        setattr(owner, active, max(min(index, len(collection) - 1), 0))


CLASSES = (
    GAITSMITH_OT_hair_set_up,
    GAITSMITH_OT_hair_bake,
    GAITSMITH_OT_hair_remove,
    GAITSMITH_OT_hair_fit,
    GAITSMITH_OT_hair_list,
)
