"""Beats that put a palm on a surface and take it off."""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...beats import Release, Touch
from ...errors import InputError
from ...math.filters import RATE
from ...math.planar import from_planar, heading_of, to_planar
from ...math.vectors import Z, unit
from ...terrain.routes import Unreachable
from ..data.context import Context
from ..data.goals import HandGoal
from ..data.kinematics import arm_length, wrist_for
from ..data.props import free_hands, hands_full
from ..data.timeline import Timeline
from ..environment.surfaces import nearest_on, surface_named
from .handler import BeatCall, Mode
from .reach import Reach, Target, add_reach, footing_at, get_within_reach, posture_at, reach_ticks

_LIVE_FORESIGHT = 200
"""Ticks of live travel that are predicted, to find where the body will be at the touch."""
_EASY_POINT = (0.24, 0.14)
"""Metres ahead of and below the shoulders from which an object's nearest point is looked for."""
_BEFORE_SURFACE = 0.02
"""Metres short of a point from which its surface is looked for, so as to find the near face."""
_ANYWHERE = 1e5
_PROBE = (0.1, 0.25)
"""Metres short of a point from which a ray looks for its surface, and the ray's length."""
_RIGHT_HANDED = 0.02
"""Metres left of the middle up to which the right hand is used."""
_UPRIGHT = 0.5
"""A surface whose normal has more than this in the ground plane is faced squarely."""
RETURNED = 0.6
"""The share of a hand's way back after which the next beat may start."""


def touch(context: Context, timeline: Timeline, beat: Touch, call: BeatCall) -> float:
    """From standing it first gets within reach."""
    if call.controller:
        call.controller.predict(round(call.tick), round(call.tick) + _LIVE_FORESIGHT)
    seconds = timeline.parameters.at(call.tick).touch_reach_time
    contact = call.tick + RATE * seconds * (call.mode == Mode.LIVE)
    target, normal = _target(context, timeline, beat, contact)
    if call.mode == Mode.STANDING:
        try:
            reach = get_within_reach(context, timeline, target, call.index, beat.contact_frame)
        except Unreachable as error:
            problem = f"Beat {call.index + 1} cannot get near what it touches."
            raise InputError(problem, *error.problems) from error
        if context.stage.movers:
            # The way there may have led onto other ground, which the solver's space now rides on.
            at = timeline.base.scene_point(target.point, call.tick)
            moved = replace(beat, at=at, hand=("left", "right")[target.sides[0]])
            target, normal = _target(context, timeline, moved, reach.contact)
    else:
        posture, miss = posture_at(context, timeline, target, contact)
        ticks = reach_ticks(timeline, posture, seconds)
        if call.mode == Mode.LIVE and _stays(timeline, contact, call.tick + ticks):
            contact = call.tick + ticks
        start = call.tick if call.mode == Mode.LIVE else contact - ticks
        reach = Reach(start, contact, posture, miss)
    return _rest_palm(context, timeline, beat, target, normal, reach)


def release(context: Context, timeline: Timeline, beat: Release, call: BeatCall) -> float:
    return let_go(timeline, call.tick, (0, 1))


def let_go(timeline: Timeline, tick: float, sides: tuple[int, ...]) -> float:
    """End the touches of some hands. Returns the tick on which the next beat may start."""
    params, goals, free = timeline.parameters.at(tick), timeline.goals, tick
    for index, hand in enumerate(goals.hands):
        if hand.side not in sides or hand.release <= tick:
            continue
        leaves = max(tick, hand.contact + RATE * params.touch_hold_time)
        goals.hands[index] = replace(hand, release=leaves)
        for number, reach in enumerate(goals.reaches):
            if reach.reached == hand.contact and hand.side in reach.sides:
                ticks = reach_ticks(timeline, reach.posture, params.touch_release_time)
                goals.reaches[number] = replace(reach, release=leaves, end=leaves + ticks)
                free = max(free, leaves + RETURNED * ticks)
    return free


def _stays(timeline: Timeline, first: float, last: float) -> bool:
    ends = [timeline.trajectory.point(round(tick)) for tick in (first, last)]
    return bool(np.linalg.norm(ends[1] - ends[0]) < _BEFORE_SURFACE)


def _target(
    context: Context, timeline: Timeline, beat: Touch, tick: float
) -> tuple[Target, Floats]:
    """What is touched on a tick and with which hand, and the surface's normal there."""
    body, footing = context.body, footing_at(context, timeline, tick)
    shoulder = body.joints["upper_arm.L"] - body.joints["hips"]
    chest, left = footing.hips[0] + Z * shoulder[2], np.exp(1j * footing.heading[0])
    if beat.at is None:
        point = chest + from_planar(-1j * _EASY_POINT[0] * left, -_EASY_POINT[1])
    else:
        point = timeline.base.goal(np.array(beat.at, float), tick)
    point, normal = _on_surface(context, timeline, beat, point, unit(point - chest), tick)
    on_left = (to_planar(point - chest) * np.conj(left)).real > _RIGHT_HANDED
    free = free_hands(timeline, tick)
    side = {"left": 0, "right": 1}.get(beat.hand, free[0] if len(free) == 1 else 1 - int(on_left))
    if side not in free:
        raise hands_full(timeline, "It cannot touch anything with that hand", (side,))

    def wrists(hips: Floats, headings: Floats) -> Floats:
        beside = (1 - 2 * side) * shoulder[0] * np.exp(1j * headings)
        shoulders = hips + from_planar(beside, shoulder[2])
        # For a low point the shoulder will have come down to within an arm's length of it.
        shoulders[:, 2] = np.minimum(shoulders[:, 2], point[2] + arm_length(body))
        return wrist_for(body, point, normal, shoulders, (headings, side))[0][:, None]

    outward = complex(to_planar(normal))
    facing = (heading_of(-outward),) if abs(outward) > _UPRIGHT else ()
    return Target(point, (side,), wrists, facing), normal


def _on_surface(
    context: Context, timeline: Timeline, beat: Touch, point: Floats, toward: Floats, tick: float
) -> tuple[Floats, Floats]:
    """The point and the normal. In thin air the palm faces the way that it came."""
    if beat.object is not None:
        surface, before = (
            surface_named(context.stage, beat.object),
            point - _BEFORE_SURFACE * toward,
        )
        found, normals = nearest_on(context.space, surface, before[None], _ANYWHERE)
        if not np.isfinite(found).all():
            raise InputError(f"'{beat.object}' has no faces to touch. Choose a mesh with faces.")
        return found[0], normals[0]
    short, length = _PROBE
    origin = point - short * toward
    distances, normals = timeline.base.ground(tick).cast(origin[None], toward[None], length)
    if np.isinf(distances[0]):
        return point, -toward
    return point + normals[0] * (toward @ normals[0]) * (distances[0] - short), normals[0]


def _rest_palm(
    context: Context, timeline: Timeline, beat: Touch, target: Target, normal: Floats, reach: Reach
) -> float:
    params = timeline.parameters.at(reach.contact)
    rest = max(RATE * params.touch_hold_time, context.space.ticks(beat.seconds or 0))
    leaves = math.inf if beat.hold else reach.contact + rest
    surface = None if beat.object is None else surface_named(context.stage, beat.object)
    slides = beat.hold or beat.seconds is not None
    let_go(timeline, reach.start, target.sides)
    times = reach.start, reach.contact, leaves
    timeline.goals.hands.append(
        HandGoal(target.sides[0], *times, target.point, normal, surface, slides)
    )
    upright = add_reach(timeline, target, reach, leaves)
    return reach.contact if beat.hold else leaves + RETURNED * (upright - leaves)
