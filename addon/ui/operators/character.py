# mypy: disable-error-code="valid-type"
"""Setting a character up, baking it, and taking Gaitsmith off it again."""

import math

import bpy
from bpy.props import BoolProperty
from mathutils import Vector

from ....core.beats import MoveTo, Wait
from ....core.errors import InputError
from ....models.door_shot import add_door_shot
from ....models.mannequin import add_mannequin
from ....models.room_scene import add_room_scene
from ....models.sets import add_floor
from ....models.units import metres_per_unit
from ...props import release_props
from ...rigs import forget, read_rig
from .. import characters, live, picking, shots, solving
from ..settings import beats, keyframes
from ..trace import remove_trace, trace_of
from ..translations import rpt_
from .base import SMALL, OnArmature, OnCharacter, Reporting, armature_in

_WAYS = [Vector(way) for way in ((0, -1, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0))]
_FIRST_WALK = 5.0
"""Metres."""


class GAITSMITH_OT_set_up(OnArmature, bpy.types.Operator):
    """Find this armature's limbs, so that it can be directed"""

    bl_idname = "gaitsmith.set_up"
    bl_label = "Set Up Character"

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        shots.set_up(armature)
        self.warn(read_rig(armature).warnings)


class GAITSMITH_OT_bake(OnArmature, bpy.types.Operator):
    """Solve the beats and key the result. The armature's own actions are kept"""

    bl_idname = "gaitsmith.bake"
    bl_label = "Bake to Action"

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        was_character = characters.is_character(armature)
        shots.set_up(armature)
        context.window_manager.progress_begin(0, 1)
        try:
            solving.bake(context.scene, armature)
        except InputError as error:
            live.select_fault(armature, error)
            if not was_character:
                armature.property_unset("gaitsmith")
            raise
        finally:
            context.window_manager.progress_end()
        if trace := trace_of(armature):
            self.report({"INFO"}, rpt_("Baked to frame {frame}").format(frame=trace.last_frame))
            self.warn(trace.warnings)
        live.redraw()


class GAITSMITH_OT_fit_range(OnCharacter, bpy.types.Operator):
    """Move the scene's last frame to where the character finishes"""

    bl_idname = "gaitsmith.fit_range"
    bl_label = "Extend Scene"
    bl_options = SMALL

    def run(self, context: bpy.types.Context) -> None:
        if trace := trace_of(armature_in(context)):
            context.scene.frame_end = max(context.scene.frame_end, trace.last_frame)


class GAITSMITH_OT_remove(OnArmature, bpy.types.Operator):
    """Take all that Gaitsmith added off this armature, and give it back its own action"""

    bl_idname = "gaitsmith.remove"
    bl_label = "Remove Gaitsmith"

    keep_animation: BoolProperty(
        name="Keep Animation",
        description="Leave the baked motion as an ordinary action",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return set(context.window_manager.invoke_props_dialog(self))

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        keyframes.remove_keyframes(armature, spare_claimed=not self.keep_animation)
        self.warn(release_props(armature, keep=self.keep_animation))
        self.warn(forget(armature, keep=self.keep_animation))
        remove_trace(armature)
        armature.property_unset("gaitsmith")
        solving.problems.pop(armature.session_uid, None)
        for scene in armature.users_scene:
            if not characters.characters_in(scene):
                scene.property_unset("gaitsmith")
        live.redraw()


class GAITSMITH_OT_add_floor(OnArmature, bpy.types.Operator):
    """Add a level floor under the character"""

    bl_idname = "gaitsmith.add_floor"
    bl_label = "Add Floor"

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        position = shots.read_shot(armature).position
        ground = shots.read_ground(context.scene)
        floor = add_floor(context.scene)
        floor.location = position
        shots.write_ground(context.scene, ground and (*ground, floor.name))
        live.after_edit(context.scene, armature)


class GAITSMITH_OT_add_mannequin(Reporting, bpy.types.Operator):
    """Add a figure near the 3D cursor, with a short walk to start from"""

    bl_idname = "gaitsmith.add_mannequin"
    bl_label = "Add Mannequin"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.mode in ("OBJECT", "POSE")

    def run(self, context: bpy.types.Context) -> None:
        scene = context.scene
        metre = 1 / metres_per_unit(scene)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        start = _free_spot(context, metre)
        if below := picking.cast(context, start + picking.UP * 0.3 * metre, -picking.UP):
            start = below[0]
        else:
            add_floor(scene).location = start
        way, distance = max(
            ((way, _open_floor(context, start, way, metre)) for way in _WAYS), key=lambda it: it[1]
        )
        armature = add_mannequin(scene)
        armature.location = start
        armature.rotation_euler.z = math.atan2(way.x, -way.y)
        characters.select_only(context, armature)
        shots.set_up(armature)
        goal = start + way * distance
        for beat in (Wait(0.25), MoveTo(goal[:]))[: 2 if distance else 1]:
            beats.insert_beat(armature.gaitsmith, beat)
        live.after_edit(scene, armature)


class GAITSMITH_OT_add_example(Reporting, bpy.types.Operator):
    """Open the tutorial's shot in a new scene"""

    bl_idname = "gaitsmith.add_example"
    bl_label = "Add Example Scene"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.mode == "OBJECT" and context.window)

    def run(self, context: bpy.types.Context) -> None:
        scene = context.window.scene = bpy.data.scenes.new("Door Shot")
        armature, shot = add_door_shot(scene)
        characters.select_only(context, armature)
        shots.write_shot(armature, shot)
        live.after_edit(scene, armature)


class GAITSMITH_OT_add_room_scene(Reporting, bpy.types.Operator):
    """Open a shot with a door, a mug, a chair and two characters in a new scene"""

    bl_idname = "gaitsmith.add_room_scene"
    bl_label = "Add Scene for Two"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.mode == "OBJECT" and context.window)

    def run(self, context: bpy.types.Context) -> None:
        scene = context.window.scene = bpy.data.scenes.new("Scene for Two")
        parts = add_room_scene(scene)
        characters.select_only(context, first := next(iter(parts)))
        for armature, shot in parts.items():
            shots.write_shot(armature, shot)
        live.after_edit(scene, first)


def _room(context: bpy.types.Context, origin: Vector, way: Vector) -> float:
    hit = picking.cast(context, origin, way)
    return float((hit[0] - origin).length) if hit else math.inf


def _free_spot(context: bpy.types.Context, metre: float) -> Vector:
    """The cursor or, where that is taken or inside something like the default cube, beside it."""
    cursor = context.scene.cursor.location.copy()
    others = [obj.matrix_world.translation for obj in characters.armatures_in(context.scene)]
    beside = (cursor + way * step * metre for step in range(1, 6) for way in _WAYS[1:3])
    for spot in (cursor, *beside):
        knee = spot + picking.UP * 0.5 * metre
        if (
            _room(context, knee, picking.UP) > 1.4 * metre
            and all(_room(context, knee, way) > 0.5 * metre for way in _WAYS)
            and all((spot - other).length > 0.9 * metre for other in others)
        ):
            return spot
    return cursor


def _open_floor(context: bpy.types.Context, start: Vector, way: Vector, metre: float) -> float:
    """How far a first walk can go one way with no wall ahead and ground underfoot."""
    waist = start + picking.UP * metre
    distance, limit = 0.0, min(_FIRST_WALK * metre, _room(context, waist, way) - metre)
    while distance + 0.5 * metre <= limit:
        if _room(context, waist + way * (distance + metre), -picking.UP) > 2 * metre:
            break
        distance += 0.5 * metre
    return distance


CLASSES = (
    GAITSMITH_OT_set_up,
    GAITSMITH_OT_bake,
    GAITSMITH_OT_fit_range,
    GAITSMITH_OT_remove,
    GAITSMITH_OT_add_floor,
    GAITSMITH_OT_add_mannequin,
    GAITSMITH_OT_add_example,
    GAITSMITH_OT_add_room_scene,
)
