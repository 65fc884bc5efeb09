# mypy: disable-error-code="valid-type"
"""Editing the list of beats, and the other lists of the sidebar."""

import math
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from mathutils import Vector

from ....core.beats import (
    BEATS,
    Beat,
    Close,
    Follow,
    HandOver,
    LookAt,
    Meet,
    MoveTo,
    Open,
    PickUp,
    Play,
    ShakeHands,
    Sit,
    Style,
    Touch,
    TurnTo,
    Wait,
)
from ....core.errors import InputError
from ....core.parameters import CONTROLS, PARAMETERS
from ....models.units import metres_per_unit
from ...keys import actions_of, is_ours
from .. import characters, live, shots
from ..settings import beats
from ..settings.groups import VERSION
from ..trace import trace_of
from ..translations import CONTEXT, rpt_, tip_
from .base import (
    HIDDEN,
    SMALL,
    Editing,
    OnArmature,
    armature_in,
    move_beat,
    remove_item,
    resolve,
)


def targets(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The selected objects that are no part of the current character, the active one first."""
    objects, armature = context.view_layer.objects, characters.current(context)
    others = [obj for obj in objects.selected if characters.armature_of(obj) != armature]
    return sorted(others, key=lambda obj: obj != objects.active)


def _own_action(armature: bpy.types.Object) -> str:
    """The name of the user's topmost action on the armature, if there is one."""
    return next((str(action.name) for action in actions_of(armature) if not is_ours(action)), "")


def _first_draft(context: bpy.types.Context, armature: bpy.types.Object, do: str) -> Beat:
    """A new beat that already does something, with the selected object or from the last beat."""
    shot, trace = shots.read_shot(armature), trace_of(armature)
    at, heading = Vector(shot.position), shot.heading
    index = armature.gaitsmith.active_beat
    if trace and index < min(len(trace.beats), len(shot.beats)):
        at, heading = Vector(trace.beats[index, 2:5]), round(trace.beats[index, 5])
    metre = 1 / metres_per_unit(context.scene)
    turn = math.radians(heading)
    ahead = Vector((math.sin(turn), -math.cos(turn), 0)) * metre
    target = next((obj.name for obj in targets(context)), None)
    owners = (characters.armature_of(obj) for obj in targets(context))
    partner = next((obj.name for obj in owners if obj and characters.is_character(obj)), None)
    others = [obj for obj in characters.characters_in(context.scene) if obj != armature]
    nearest = min(others, key=lambda obj: (obj.matrix_world.translation - at).length, default=None)
    anyone = partner or (nearest.name if nearest else None)
    camera = context.scene.camera.name if context.scene.camera else None
    drafts: dict[str, Beat] = {
        "wait": Wait(object=partner) if partner else Wait(seconds=1.0),
        "move_to": MoveTo(object=partner) if partner else MoveTo((at + 2 * ahead)[:]),
        "follow": Follow(object=target),
        "turn_to": TurnTo(object=target) if target else TurnTo(heading=(heading + 90) % 360),
        "touch": Touch(object=target),
        "sit": Sit(object=target),
        "pick_up": PickUp(object=target),
        "open": Open(object=target),
        "close": Close(object=target),
        "hand_over": HandOver(anyone),
        "look_at": LookAt(object=target or camera),
        "style": Style(),
        "play": Play(_own_action(armature)),
        "meet": Meet(anyone),
        "shake_hands": ShakeHands(anyone),
    }
    kind: Any = BEATS[do]
    return drafts.get(do) or kind()


class GAITSMITH_OT_beat_add(OnArmature, bpy.types.Operator):
    """Add a beat after the active one"""

    bl_idname = "gaitsmith.beat_add"
    bl_label = "Add Beat"

    do: EnumProperty(name="Beat", items=beats.KIND_ITEMS, translation_context=CONTEXT)

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        given = properties.is_property_set("do")
        return tip_(beats.help_of(properties.do) if given else cls.__doc__ or "")

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        shots.set_up(armature)
        beats.insert_beat(armature.gaitsmith, _first_draft(context, armature, self.do))
        live.after_edit(context.scene, armature)


class GAITSMITH_OT_follow(OnArmature, bpy.types.Operator):
    """Walk along the selected curve, or keep up with the selected animated object"""

    bl_idname = "gaitsmith.follow"
    bl_label = "Follow Selected"

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object | None) -> str:
        reason = super().obstacle(context, armature)
        return reason or ("" if targets(context) else rpt_("Select a curve or an object as well"))

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        shots.set_up(armature)
        target = min(targets(context), key=lambda obj: obj.type != "CURVE")
        beats.insert_beat(armature.gaitsmith, Follow(object=target.name))
        live.after_edit(context.scene, armature)


class OnBeat(Editing):
    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object | None) -> str:
        reason = super().obstacle(context, armature)
        if (
            not reason
            and armature
            and armature.gaitsmith.active_beat >= len(armature.gaitsmith.beats)
        ):
            return rpt_("Add a beat first")
        return reason


class GAITSMITH_OT_beat_remove(OnBeat, bpy.types.Operator):
    """Remove the active beat"""

    bl_idname = "gaitsmith.beat_remove"
    bl_label = "Remove Beat"

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        remove_item(settings.beats, settings.active_beat)
        settings.active_beat = min(settings.active_beat, len(settings.beats) - 1)


class GAITSMITH_OT_beat_copy(OnBeat, bpy.types.Operator):
    """Add a copy of the active beat after it"""

    bl_idname = "gaitsmith.beat_copy"
    bl_label = "Duplicate Beat"

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        beats.insert_beat(settings, beats.read_beat(settings.beats[settings.active_beat]))


class GAITSMITH_OT_beat_move(OnBeat, bpy.types.Operator):
    """Move the active beat up or down the list"""

    bl_idname = "gaitsmith.beat_move"
    bl_label = "Move Beat"

    by: IntProperty(name="Places", default=1, options=HIDDEN)

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        index = min(max(settings.active_beat + self.by, 0), len(settings.beats) - 1)
        move_beat(settings, settings.active_beat, index)


class GAITSMITH_OT_beats_clear(OnBeat, bpy.types.Operator):
    """Remove every beat and every pinned footprint"""

    bl_idname = "gaitsmith.beats_clear"
    bl_label = "Clear Beats"

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        for items in (settings.beats, settings.pins):
            for index in reversed(range(len(items))):
                remove_item(items, index)
        settings.active_beat = 0


class GAITSMITH_OT_value_add(OnBeat, bpy.types.Operator):
    """Add a parameter or control for this Style beat to change"""

    bl_idname = "gaitsmith.value_add"
    bl_label = "Add Value"
    bl_options = SMALL
    bl_property = "key"

    key: EnumProperty(
        name="Value",
        items=[(it.name, it.label, it.help) for it in CONTROLS.values()]
        + [(it.name, it.label, it.help) for it in PARAMETERS.values()],
        translation_context=CONTEXT,
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        item = settings.beats[settings.active_beat]
        if item.do != "style":
            raise InputError(rpt_("Select a Style beat first."))
        kind = "controls" if self.key in CONTROLS else "parameters"
        entries = getattr(item.style, kind)
        if all(entry.key != self.key for entry in entries):
            beats.append_values(entries, {self.key: getattr(getattr(settings, kind), self.key)})


class GAITSMITH_OT_entry_remove(Editing, bpy.types.Operator):
    """Remove this from the list"""

    bl_idname = "gaitsmith.entry_remove"
    bl_label = "Remove Entry"
    bl_options = SMALL

    path: StringProperty(options=HIDDEN)
    index: IntProperty(options=HIDDEN)

    def edit(self, context: bpy.types.Context, settings: Any) -> None:
        owner = characters.settings_of(context.scene) if self.path == "ground" else settings
        remove_item(resolve(owner, self.path), self.index)


class _Marking(Editing):
    def mark(self, context: bpy.types.Context, members: Any) -> None:
        meshes = [obj for obj in targets(context) if obj.type != "ARMATURE"]
        if not meshes:
            raise InputError(rpt_("Select the objects first."))
        known = {member.object for member in members}
        for obj in meshes:
            if obj not in known:
                members.add().object = obj


class GAITSMITH_OT_mark_touchable(_Marking, bpy.types.Operator):
    """Let the character touch the selected objects by itself when it passes them"""

    bl_idname = "gaitsmith.mark_touchable"
    bl_label = "Mark Touchable"

    def edit(self, context: bpy.types.Context, settings: Any) -> None:
        self.mark(context, settings.touchable)


class GAITSMITH_OT_mark_ground(_Marking, bpy.types.Operator):
    """Add the selected objects, or else the active collection, to those that alone are the set"""

    bl_idname = "gaitsmith.mark_ground"
    bl_label = "Mark as Ground"

    def edit(self, context: bpy.types.Context, _settings: Any) -> None:
        surroundings = characters.settings_of(context.scene)
        collection = context.view_layer.active_layer_collection.collection
        if targets(context) or collection == context.scene.collection:
            self.mark(context, surroundings.ground)
        elif all(member.collection != collection for member in surroundings.ground):
            surroundings.ground.add().collection = collection
        surroundings.version = VERSION


CLASSES = (
    GAITSMITH_OT_beat_add,
    GAITSMITH_OT_follow,
    GAITSMITH_OT_beat_remove,
    GAITSMITH_OT_beat_copy,
    GAITSMITH_OT_beat_move,
    GAITSMITH_OT_beats_clear,
    GAITSMITH_OT_value_add,
    GAITSMITH_OT_entry_remove,
    GAITSMITH_OT_mark_touchable,
    GAITSMITH_OT_mark_ground,
)
