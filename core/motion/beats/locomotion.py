"""Beats that move or turn the root, or keep it still."""

import math
from dataclasses import replace

import numpy as np

from ...beats import Beat, Follow, MoveTo, TurnTo, Wait
from ...errors import InputError
from ...math.planar import heading_of, to_planar
from ..data.context import Context
from ..data.timeline import Timeline
from ..data.trajectory import SETTLING
from ..environment.space import MOST_TICKS, too_long
from ..trajectory.accompany import accompany
from ..trajectory.follow import follow_object
from ..trajectory.route_plan import RoutePlan
from ..trajectory.scripted import InPassing, ScriptedMove
from ..trajectory.turning import shortest, spot_turn_ticks, turned
from .handler import BeatCall, Mode
from .rising import leave_seat

MOST_HALTS = 32
"""Doors on the way of one move."""
_TURNED = 1e-4
"""Radians under which a turn is not made."""


def is_routed_move(context: Context, beat: Beat) -> bool:
    """Whether a beat is a move whose path is planned, rather than set by an animated object."""
    if isinstance(beat, Follow):
        stage, name = context.stage, beat.object
        return not name or name in stage.curves or not (name in stage.tracks or context.cast(name))
    return isinstance(beat, MoveTo)


def flows_on(move: Beat) -> bool:
    """Whether a routed move may run into the next without a stop."""
    return getattr(move, "heading", None) is None and not (isinstance(move, MoveTo) and move.object)


def move(context: Context, timeline: Timeline, beat: MoveTo | Follow, call: BeatCall) -> float:
    """A move by itself, from rest to rest."""
    leave_seat(timeline)
    in_stride = context.shot.in_stride and timeline.trajectory.is_empty
    if isinstance(beat, Follow) and not is_routed_move(context, beat):
        assert beat.object is not None
        if context.character(beat.object) or beat.offset or beat.until_frame is not None:
            accompany(context, timeline, beat, call.index, in_stride)
        else:
            follow_object(context, timeline, beat, in_stride)
        _arrive(context, timeline, beat, call.index)
    else:
        _travel(context, timeline, beat, call.index, in_stride)
    return timeline.now


def walk_to(context: Context, timeline: Timeline, beat: MoveTo, index: int) -> None:
    """Travel on behalf of the beat at `index`, which has to be somewhere, with no arrival event."""
    leave_seat(timeline)
    arrivals = len(timeline.trajectory.arrivals)
    _travel(context, timeline, beat, index, in_stride=False)
    del timeline.trajectory.arrivals[arrivals:]


def _travel(
    context: Context, timeline: Timeline, beat: MoveTo | Follow, index: int, in_stride: bool
) -> None:
    for _ in range(MOST_HALTS):
        plan = RoutePlan(context, timeline, {index: beat})
        if isinstance(beat, MoveTo):
            plan.add_move_to(beat, index)
        else:
            plan.add_follow(beat, index)
        if not (halt := timeline.halt_on(plan)):
            break
        there = RoutePlan(context, timeline, {index: at_pace_of(beat, halt.move)})
        there.add_move_to(at_pace_of(beat, halt.move), index)
        if there.segments:
            ScriptedMove(context, timeline, there, in_stride, InPassing({}, {})).write()
            timeline.trajectory.arrivals.pop()
        halt.act()
        in_stride = False
    if plan.segments:
        ScriptedMove(context, timeline, plan, in_stride, InPassing({}, {})).write()
    else:
        _arrive(context, timeline, beat, index)


def at_pace_of(beat: Beat, move: MoveTo) -> MoveTo:
    return replace(move, speed=getattr(beat, "speed", None), run=getattr(beat, "run", False))


def _arrive(context: Context, timeline: Timeline, beat: MoveTo | Follow, index: int) -> None:
    if beat.heading is not None:
        turn_on_the_spot(timeline, math.radians(beat.heading))
    if beat.arrive_frame is not None:
        call = BeatCall(index, timeline.now, Mode.STANDING)
        stand_until(context, timeline, wait(context, timeline, Wait(None, beat.arrive_frame), call))
    timeline.trajectory.arrivals.append(timeline.now)


def stand_until(context: Context, timeline: Timeline, tick: float) -> None:
    if tick > MOST_TICKS:
        raise too_long(context.space)
    timeline.trajectory.stand(round(tick) - timeline.now)


def not_in_cast(index: int, name: object) -> InputError:
    return InputError(
        f"Beat {index + 1} needs '{name}' to be a directed character that is solved with this one. "
        "Name another character of the same job or scene, or use solve_cast."
    )


def wait(context: Context, timeline: Timeline, beat: Wait, call: BeatCall) -> float:
    space = context.space
    if beat.object is not None:
        raise not_in_cast(call.index, beat.object)
    if beat.until_frame is None:
        return call.tick + space.ticks(1.0 if beat.seconds is None else beat.seconds)
    if (frame := space.frame_at(call.tick)) > beat.until_frame + 1:
        timeline.warn(
            f"Beat {call.index + 1} waits for frame {beat.until_frame:g}, but starts on frame "
            f"{frame:.0f}. Wait for a later frame, or shorten the beats before it."
        )
    return space.tick_at(beat.until_frame)


def turn_to(context: Context, timeline: Timeline, beat: TurnTo, call: BeatCall) -> float:
    if beat.heading is not None:
        turn_on_the_spot(timeline, math.radians(beat.heading))
        return timeline.now
    rows = np.array([beat.at], float) if beat.object is None else context.object_track(beat.object)
    target = timeline.base.inward(context.space.along(rows, np.array([call.tick])), call.tick)[0]
    offset = complex(to_planar(target - timeline.trajectory.point()))
    if abs(offset) > 1e-3:
        turn_on_the_spot(timeline, heading_of(offset))
    return timeline.now


def turn_on_the_spot(timeline: Timeline, heading: float) -> None:
    leave_seat(timeline)
    trajectory = timeline.trajectory
    angle = shortest(heading - trajectory.heading())
    if abs(angle) > _TURNED:
        ticks = spot_turn_ticks(angle, timeline.parameters.at(timeline.now), timeline.hurried)
        trajectory.stand(ticks, trajectory.heading() + turned(angle, ticks))


def settle(timeline: Timeline) -> None:
    """Stand until the feet have caught up with the last travel."""
    leave_seat(timeline)
    recent = timeline.trajectory.samples.window(timeline.now - SETTLING, timeline.now + 1)[:4]
    changes = np.flatnonzero(np.abs(np.diff(recent, axis=1)).max(axis=0) > 1e-7)
    timeline.trajectory.stand(int(changes[-1]) + 1 if len(changes) else 0)
