# mypy: disable-error-code="valid-type"
"""Live drive: steers the character from the keyboard, posing its bones and writing no keys."""

import math
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import bpy
from bpy.props import BoolProperty
from mathutils import Vector

from ....core.character import CastCharacter
from ....core.errors import InputError
from ....core.rig import Rig
from ... import keys
from .. import live, picking, solving
from ..settings import beats
from ..translations import n_, tip_
from .clicks import point_under
from .modal import Hints, Session, Tool, confirm, stop

_WAYS = {
    "W": (0, 1), "S": (0, -1), "A": (-1, 0), "D": (1, 0),
    "UP_ARROW": (0, 1), "DOWN_ARROW": (0, -1), "LEFT_ARROW": (-1, 0), "RIGHT_ARROW": (1, 0),
}  # fmt: skip
_SHIFTS = {"LEFT_SHIFT", "RIGHT_SHIFT"}
_TICK = 1 / 60
_LONGEST_STEP = 0.1
"""Seconds. After a hitch the character carries on from where it was seen, instead of leaping."""
_FIRST_TILES = 16
"""Tiles of floor, 5 m square for an adult, that are read before the first frame."""
_KEYS = (
    ("EVENT_W EVENT_A EVENT_S EVENT_D", n_("Walk")),
    ("EVENT_SHIFT", n_("Run")),
    ("EVENT_SPACEKEY", n_("Jump")),
    ("EVENT_C", n_("Crouch")),
    ("MOUSE_LMB", n_("Walk here")),
    ("EVENT_F", n_("View Follows")),
)


def heading_from(view: Any, across: float, ahead: float) -> float:
    """Degrees for a direction on the screen. The view's right is level even from above."""
    right = view @ Vector((1, 0, 0))
    x, y = right.x * across - right.y * ahead, right.y * across + right.x * ahead
    # Whole degrees, so that a slow orbit does not record a beat on every frame.
    return float(round(math.degrees(math.atan2(x, -y))) % 360)


@dataclass
class Controller:
    """Turns the keys that are held into a character's targets, and poses the rig."""

    character: CastCharacter
    rig: Rig
    held: set[str] = field(default_factory=set)
    sent: tuple[float, float | None] = (0.0, None)
    """The last speed and heading set. Sending them again would call off a click."""
    is_steady: bool = True
    """Whether the input is as it was on the last frame, which leaves time to spare."""

    def steer(self, view: Any) -> None:
        across, ahead = (sum(_WAYS.get(key, (0, 0))[axis] for key in self.held) for axis in (0, 1))
        character = self.character
        speed = round(character.run_speed if self.held & _SHIFTS else character.walk_speed, 2)
        wanted = (speed, heading_from(view, across, ahead)) if across or ahead else (0.0, None)
        self.is_steady = wanted == self.sent
        if not self.is_steady:
            self.sent = wanted
            character.stop()
            character.target_speed, character.target_heading = wanted

    def step(self, armature: bpy.types.Object, seconds: float) -> None:
        self.character.update(seconds)
        keys.apply_pose(armature, self.rig.channels(self.character.pose))
        if self.is_steady:
            self.character.read_ahead(1)


def controller_for(scene: bpy.types.Scene, armature: bpy.types.Object) -> Controller:
    """A controller for the character as it is when its beats end."""
    plans = solving.plan_with_others(scene, armature)
    if isinstance(plan := plans.results[armature], InputError):
        raise plan
    rig = plans.rigs[armature]
    character = CastCharacter(rig.body, plan)
    character.read_ahead(_FIRST_TILES)
    return Controller(character, rig)


def _keep_take(controller: Controller, context: bpy.types.Context, armature: Any) -> bool:
    settings = armature.gaitsmith
    for beat in controller.character.take():
        beats.append_beat(settings.beats, beat)
    settings.active_beat = len(settings.beats) - 1
    live.after_edit(context.scene, armature)
    return True


def _let_go(session: Session, *_: Any) -> None:
    """Give the bones back to the action."""
    if armature := session.armature():
        keys.restore_pose(armature)
        armature.update_tag(refresh={"OBJECT", "TIME"})


class GAITSMITH_OT_drive(Tool, bpy.types.Operator):
    """Steer the character with the keyboard and mouse, from where its beats end"""

    bl_idname = "gaitsmith.drive"
    bl_label = "Drive"

    record: BoolProperty(
        name="Record",
        description="Drive, and add what you did to the beats",
        options={"SKIP_SAVE"},
    )
    follow: BoolProperty(
        name="View Follows", description="Move the view along with the character", default=True
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        recording = n_("Drive, and add what you did to the beats")
        return tip_(recording if properties.record else cls.__doc__ or "")

    def mode(self) -> str:
        return "gaitsmith.record" if self.record else super().mode()

    def hints(self) -> Hints:
        if self.record:
            return *_KEYS, ("EVENT_RETURN", n_("Keep take")), ("EVENT_ESC", n_("Discard"))
        return *_KEYS, ("EVENT_ESC", n_("Done"))

    def begin(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        self.controller = controller_for(context.scene, armature)
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self.clock = time.perf_counter()
        self.centre: Vector | None = None
        undo, manager = self.session.undo, context.window_manager
        live.state.paused = True
        undo.callback(setattr, live.state, "paused", False)
        undo.callback(_let_go, self.session)
        if self.record:
            self.session.keep = partial(_keep_take, self.controller)
        undo.callback(
            manager.event_timer_remove, manager.event_timer_add(_TICK, window=context.window)
        )
        # A file is saved without the live pose, and the drive goes on.
        hooks = {"undo_pre": stop, "redo_pre": stop, "save_pre": partial(_let_go, self.session)}
        for name, hook in hooks.items():
            handlers = getattr(bpy.app.handlers, name)
            handlers.append(hook)
            undo.callback(handlers.remove, hook)

    def handle(self, context: bpy.types.Context, event: Any, armature: Any) -> str:
        if event.type == "TIMER":
            self._advance(context, armature)
            return "PASS_THROUGH"
        if event.type == "WINDOW_DEACTIVATE":
            self.controller.held.clear()
        elif event.value == "RELEASE":
            self.controller.held.discard(event.type)
        elif event.value == "PRESS" and not (event.ctrl or event.alt or event.oskey):
            return self._press(context, event, armature)
        return "PASS_THROUGH"

    def _press(self, context: bpy.types.Context, event: Any, armature: Any) -> str:
        character = self.controller.character
        if event.type == "ESC":
            return "CANCELLED"
        if event.type in ("RET", "NUMPAD_ENTER", "RIGHTMOUSE"):
            return confirm(context)
        if event.type in _SHIFTS or event.type in _WAYS:
            self.controller.held.add(event.type)
        elif event.type == "LEFTMOUSE" and picking.is_over_view(context, event):
            self._go_to(context, event, armature)
        elif event.type not in ("SPACE", "C", "F"):
            return "PASS_THROUGH"
        elif event.is_repeat:
            pass
        elif event.type == "SPACE":
            character.jump()
        elif event.type == "C":
            character.target_crouch = 0.0 if character.target_crouch else 1.0
        else:
            self.follow, self.centre = not self.follow, None
        return "RUNNING_MODAL"

    def _go_to(self, context: bpy.types.Context, event: Any, armature: Any) -> None:
        if point := point_under(context, armature, picking.mouse_of(context, event)):
            try:
                self.controller.character.move_to(point[:], run=event.shift)
            except InputError as error:
                self.report({"WARNING"}, str(error))

    def _advance(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        now, view = time.perf_counter(), context.region_data
        seconds, self.clock = min(now - self.clock, _LONGEST_STEP), now
        self.controller.steer(view.view_rotation)
        self.controller.step(armature, seconds)
        if self.follow and view.view_perspective != "CAMERA":
            centre = Vector(self.controller.character.position)
            centre.z += self.controller.rig.body.leg
            # By the difference, so that the user can still pan.
            view.view_location += centre - (
                view.view_location if self.centre is None else self.centre
            )
            self.centre = centre
        context.area.tag_redraw()


CLASSES = (GAITSMITH_OT_drive,)
