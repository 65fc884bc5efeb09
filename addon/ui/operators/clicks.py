# mypy: disable-error-code="valid-type"
"""The tools that place and drag waypoints and footprints with the mouse."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.props import StringProperty
from mathutils import Vector

from ....core.beats import MoveTo
from ....core.errors import InputError
from ....models.units import metres_per_unit
from .. import live, picking, shots
from ..overlay import soles
from ..settings import beats, fields
from ..trace import trace_of
from ..translations import iface_, n_, rpt_
from .base import HIDDEN, remove_item, resolve
from .modal import Hints, Tool

_LEAVE = ("ESC", "RIGHTMOUSE", "RET", "NUMPAD_ENTER")
_WALL_ROOM = 0.45
"""Metres in front of a wall at which a click on it puts a waypoint."""
_TURN = 5.0
"""Degrees for one notch of the wheel."""


@dataclass(frozen=True)
class Grip:
    """A point that is being dragged."""

    path: str
    """Of the field's owner, from the armature."""
    name: str
    was: Vector
    offset: Vector
    """From the pointer to the point, in pixels, so that it does not jump when gripped."""
    on_ground: bool = True


def point_under(
    context: bpy.types.Context, armature: bpy.types.Object, mouse: Vector, on_ground: bool = True
) -> Vector | None:
    level = shots.read_shot(armature).position[2]
    if not on_ground:
        return picking.surface_point(context, mouse, level)
    room = _WALL_ROOM / metres_per_unit(context.scene)
    return picking.ground_point(context, mouse, level, room)


def _is_on_ground(owner: Any, name: str) -> bool:
    """Points to go to are on the ground; points to touch or look at are on any surface."""
    return name == "to" or isinstance(owner, beats.PointItem)


class _Dragging(Tool):
    """Press to grip a point, move, and release. Each edit is an undo step of its own."""

    bl_label: str
    grip: Grip | None = None

    def press(self, context: bpy.types.Context, event: Any, armature: Any) -> Grip | None:
        raise NotImplementedError

    def delete(self, context: bpy.types.Context, mouse: Vector, armature: Any) -> bool:
        raise NotImplementedError

    def turn(self, owner: Any, degrees: float) -> None:
        """Turn what is gripped, if it has a direction."""

    def handle(self, context: bpy.types.Context, event: Any, armature: Any) -> str:
        if self.grip:
            self._drag(context, event, armature, self.grip)
            return "RUNNING_MODAL"
        if event.value != "PRESS" or (
            event.type != "ESC" and not picking.is_over_view(context, event)
        ):
            return "PASS_THROUGH"
        if event.type in _LEAVE:
            return "CANCELLED"  # There is nothing left for an undo step of the tool's own.
        # Alt and the left button orbit the view for those without a middle one.
        if event.type == "LEFTMOUSE" and not event.alt:
            self.grip = self.press(context, event, armature)
            live.redraw()
        elif event.type in ("X", "DEL", "BACK_SPACE"):
            if self.delete(context, picking.mouse_of(context, event), armature):
                self.commit(context, armature)
        else:
            return "PASS_THROUGH"
        return "RUNNING_MODAL"

    def _drag(self, context: bpy.types.Context, event: Any, armature: Any, grip: Grip) -> None:
        owner = resolve(armature, grip.path)
        if event.type == "MOUSEMOVE":
            mouse = picking.mouse_of(context, event) + grip.offset
            if point := point_under(context, armature, mouse, grip.on_ground):
                setattr(owner, grip.name, point)
        elif event.type in ("WHEELUPMOUSE", "WHEELDOWNMOUSE"):
            self.turn(owner, _TURN if event.type == "WHEELUPMOUSE" else -_TURN)
        elif event.type in ("ESC", "RIGHTMOUSE", "LEFTMOUSE", "WINDOW_DEACTIVATE"):
            if event.type in _LEAVE:
                setattr(owner, grip.name, grip.was)
            self.grip = None
            self.commit(context, armature)
        context.area.tag_redraw()

    def commit(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        live.after_edit(context.scene, armature)
        bpy.ops.ed.undo_push(message=iface_(self.bl_label))


def _gripped(
    context: bpy.types.Context, mouse: Vector, owner: Any, name: str, ground: bool
) -> Grip:
    was = getattr(owner, name).copy()
    return Grip(owner.path_from_id(), name, was, picking.on_screen(context, was) - mouse, ground)


class Waypoints(_Dragging):
    """Places and drags the points of beats."""

    def hovered(self, context: bpy.types.Context, mouse: Vector, settings: Any) -> Any:
        points = list(beats.points_of(settings))
        found = picking.nearest(context, mouse, [getattr(owner, key) for _, owner, key in points])
        return None if found is None else points[found]

    def press(self, context: bpy.types.Context, event: Any, armature: Any) -> Grip | None:
        settings, mouse = armature.gaitsmith, picking.mouse_of(context, event)
        if hovered := self.hovered(context, mouse, settings):
            settings.active_beat, owner, name = hovered
            return _gripped(context, mouse, owner, name, _is_on_ground(owner, name))
        point = point_under(context, armature, mouse)
        if point is None:
            return None
        beats.insert_beat(settings, MoveTo(point[:], run=event.shift))
        path = settings.beats[settings.active_beat].move_to.path_from_id()
        return Grip(path, "to", point, Vector((0, 0)))

    def delete(self, context: bpy.types.Context, mouse: Vector, armature: Any) -> bool:
        settings = armature.gaitsmith
        hovered = self.hovered(context, mouse, settings)
        if hovered is None:
            return False
        index, owner, _name = hovered
        if isinstance(owner, beats.PointItem):
            line = beats.keys_in(settings.beats[index]).points
            remove_item(line, list(line).index(owner))
        else:
            remove_item(settings.beats, index)
            settings.active_beat = len(settings.beats) - 1
        return True


class GAITSMITH_OT_waypoints(Waypoints, bpy.types.Operator):
    """Click the ground to send the character there, and drag the points of its beats"""

    bl_idname = "gaitsmith.waypoints"
    bl_label = "Click to Walk"

    def hints(self) -> Hints:
        return (
            ("MOUSE_LMB", n_("Walk here")),
            ("EVENT_SHIFT MOUSE_LMB", n_("Run here")),
            ("MOUSE_LMB_DRAG", n_("Move point")),
            ("EVENT_X", n_("Delete point")),
            ("EVENT_ESC", n_("Done")),
        )


class GAITSMITH_OT_footprints(_Dragging, bpy.types.Operator):
    """Click a footprint to pin it where it is, or drag it somewhere else"""

    bl_idname = "gaitsmith.footprints"
    bl_label = "Edit Footprints"

    def hints(self) -> Hints:
        return (
            ("MOUSE_LMB", n_("Pin")),
            ("MOUSE_LMB_DRAG", n_("Move")),
            ("MOUSE_MMB", n_("Wheel while moving: turn")),
            ("EVENT_X", n_("Unpin")),
            ("EVENT_ESC", n_("Done")),
        )

    def begin(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        if trace_of(armature) is None:
            raise InputError(rpt_("There are no footprints yet. Bake the shot first."))
        context.window_manager.gaitsmith.overlay = True

    def hovered(self, context: bpy.types.Context, mouse: Vector, armature: Any) -> int | None:
        trace, pins = trace_of(armature), armature.gaitsmith.pins
        steps, points = [pin.step for pin in pins], [pin.at for pin in pins]
        if trace:
            steps += [*range(len(trace.steps))] * 2
            points += [*soles(trace).mean(axis=1), *trace.steps[:, :3]]
        found = picking.nearest(context, mouse, points)
        return None if found is None else int(steps[found])

    def press(self, context: bpy.types.Context, event: Any, armature: Any) -> Grip | None:
        mouse, trace = picking.mouse_of(context, event), trace_of(armature)
        step, pins = self.hovered(context, mouse, armature), armature.gaitsmith.pins
        if step is None or trace is None:
            return None
        pin = next((pin for pin in pins if pin.step == step), None)
        if pin is None:
            pin = pins.add()
            pin.step, pin.at, pin.heading = step, trace.steps[step, :3], round(trace.steps[step, 6])
        return _gripped(context, mouse, pin, "at", True)

    def turn(self, owner: Any, degrees: float) -> None:
        fields.write(owner, "heading", owner.heading + degrees)

    def delete(self, context: bpy.types.Context, mouse: Vector, armature: Any) -> bool:
        step, pins = self.hovered(context, mouse, armature), armature.gaitsmith.pins
        index = next((index for index, pin in enumerate(pins) if pin.step == step), None)
        if index is not None:
            remove_item(pins, index)
        return index is not None


class GAITSMITH_OT_pick(Tool, bpy.types.Operator):
    """Click this point in the viewport"""

    bl_idname = "gaitsmith.pick"
    bl_label = "Pick Point"
    bl_options = {"UNDO", "INTERNAL"}

    path: StringProperty(options=HIDDEN)
    name: StringProperty(options=HIDDEN)

    def hints(self) -> Hints:
        return ("MOUSE_LMB", n_("Pick Point")), ("EVENT_ESC", n_("Cancel"))

    def handle(self, context: bpy.types.Context, event: Any, armature: Any) -> str:
        if event.value != "PRESS":
            return "PASS_THROUGH"
        if event.type in _LEAVE:
            return "CANCELLED"
        if event.type != "LEFTMOUSE" or event.alt or not picking.is_over_view(context, event):
            return "PASS_THROUGH"
        owner = resolve(armature, self.path)
        ground = _is_on_ground(owner, self.name) or self.name == "position"
        point = point_under(context, armature, picking.mouse_of(context, event), ground)
        if point is None:
            return "RUNNING_MODAL"
        fields.write(owner, self.name, point)
        live.after_edit(context.scene, armature)
        return "FINISHED"


CLASSES = (GAITSMITH_OT_waypoints, GAITSMITH_OT_footprints, GAITSMITH_OT_pick)
