"""Doors that a route leads through: a marked one is opened, and an animated one is waited for."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask
from ...beats import MoveTo, Open
from ...math.filters import RATE
from ...math.planar import from_planar, to_planar
from ...math.vectors import Z
from ...props import rows_at
from ...terrain.mesh import TriangleMesh
from ..data.context import Context
from ..data.props import handlings_of, is_door, prop_motion
from ..data.timeline import Timeline
from ..environment.ground import moved
from ..environment.moving_base import as_mesh
from ..trajectory.obstacles import sampled
from ..trajectory.route_plan import Halt, RoutePlan
from .doors import approach_of, door_ahead, open_door, opening_plan
from .handler import BeatCall, Mode
from .locomotion import stand_until

_SPACING, _HIPS, _SHOULDERS = 0.25, 1.0, (0.0, 0.17, -0.17)
"""Metres: between the rays along a route, their height, and how far aside the three of each are."""
_WAITS_BEFORE, _NEAR = 5, 6
"""Rays before a door at which it is waited for, and on either side that must be clear."""
_CLEAR_FOR, _TRY_EVERY, _SETTING_OFF = 90, 6, 25
"""Ticks: that a door must stay clear, between tries, and that are spent before reaching it."""
_PATIENCE = 6.0
"""Seconds that a door which the character could open itself is waited for, if another will."""


class _Barrier(NamedTuple):
    name: str | None
    """Of a door that is a prop. None for a mover."""
    mesh: TriangleMesh
    motion: Callable[[Floats], Floats]
    """(ticks, 4, 4) in the scene."""
    last_tick: float
    """Until which its own keys move it."""


def halt_at_door(plan: RoutePlan) -> Halt | None:
    """Where a route must stop for the first door that is shut when it gets there."""
    context, timeline = plan.context, plan.timeline
    if not (barriers := list(_barriers(context, timeline))):
        return None
    points, ticks, beats = _timed_points(plan)
    if len(points) < 2:
        return None
    hits = [(np.flatnonzero(_meets(context, timeline, it, points, ticks)), it) for it in barriers]
    for rows, barrier in sorted((hit for hit in hits if len(hit[0])), key=lambda hit: hit[0][0]):
        row, index = int(rows[0]), int(beats[rows[0] + 1])
        move = plan.beats[index]
        if not isinstance(move, MoveTo) or move.straight:
            continue
        if barrier.name is None and move.arrive_frame is not None:
            continue
        near = points[max(row - _NEAR, 0) : row + _NEAR]
        clear = _clear_from(context, timeline, barrier, near, float(ticks[row]))
        if clear is not None:
            back = max(row - _WAITS_BEFORE, 0)
            to = timeline.base.scene_point(points[back], timeline.now)
            wait = partial(stand_until, context, timeline, math.ceil(clear - _SETTING_OFF))
            return Halt(int(beats[back]), MoveTo(to), wait)
        if barrier.name is not None:
            return _opening(plan, barrier.name, index)
    return None


def _opening(plan: RoutePlan, name: str, index: int) -> Halt | None:
    context, timeline = plan.context, plan.timeline
    door = door_ahead(context, timeline, name, "auto")
    if door.is_open:
        return None

    def open_it() -> None:
        call = BeatCall(index, timeline.now, Mode.STANDING)
        stand_until(context, timeline, open_door(context, timeline, Open(name), call))

    way = opening_plan(context, timeline, door, "auto", index)
    return Halt(index, approach_of(timeline, door, way), open_it)


def _barriers(context: Context, timeline: Timeline) -> Iterator[_Barrier]:
    space, stage = context.space, context.stage

    def keyed(motion: Floats, ticks: Floats) -> Floats:
        return rows_at(motion, space.rows_at(ticks))

    for name, prop in stage.props.items():
        if prop.solid and is_door(context, name):
            last = space.tick_at(space.first_frame + len(prop.motion))
            yield _Barrier(name, prop.mesh, partial(prop_motion, context, timeline, name), last)
    # To a rider everything moves, and what is ridden has no other side.
    if not timeline.base.changes(timeline.now, timeline.now)[0][1]:
        for mover in stage.movers:
            last = space.tick_at(space.first_frame + len(mover.motion))
            yield _Barrier(None, as_mesh(mover.ground, space), partial(keyed, mover.motion), last)


def _timed_points(plan: RoutePlan) -> tuple[Floats, Floats, Floats]:
    """(n, 3) points along a route, about when each is passed, and the beat that it serves."""
    start, tick = plan.timeline.trajectory.point(), float(plan.timeline.now + _SETTING_OFF)
    rows = [np.array([[*start, tick, min(plan.beats)]])]
    for segment in plan.segments:
        end = from_planar(segment.end, segment.level)
        points = sampled(np.array([start, end]), _SPACING)[2:]
        ticks = tick + RATE * np.linalg.norm(points - start, axis=1) / segment.speed
        rows.append(np.c_[points, ticks, np.full(len(points), segment.beat)])
        start, tick = end, ticks[-1]
    table = np.concatenate(rows)
    return table[:, :3], table[:, 3], table[:, 4]


def _meets(
    context: Context, timeline: Timeline, barrier: _Barrier, points: Floats, ticks: Floats
) -> Mask:
    """Whether the way from each point to the next is blocked on the first one's tick."""
    placed = timeline.base.outward(points + _HIPS * Z, timeline.now)
    ahead = to_planar(np.diff(placed, axis=0))
    left = from_planar(1j * ahead / (np.abs(ahead) + 1e-9) * context.space.units, 0.0)
    undo, blocked = np.linalg.inv(barrier.motion(ticks[:-1])), np.zeros(len(ahead), bool)
    for aside in _SHOULDERS:
        start, end = (moved(undo, part + aside * left) for part in (placed[:-1], placed[1:]))
        lengths = np.linalg.norm(end - start, axis=1)
        ways = (end - start) / (lengths[:, None] + 1e-12)
        blocked |= barrier.mesh.cast(start, ways, float(lengths.max()))[0] <= lengths
    return blocked


def _clear_from(
    context: Context, timeline: Timeline, barrier: _Barrier, near: Floats, tick: float
) -> float | None:
    """The first tick from which a stretch stays clear for long enough to pass, if one is coming."""
    space, last = context.space, barrier.last_tick
    if barrier.name is not None:
        soon = space.frame_at(tick + RATE * _PATIENCE)
        moves = [m for m in context.stage.props[barrier.name].moves if m.first_frame <= soon]
        handlings = handlings_of(context, timeline, barrier.name, soon)
        ends = [move.last_frame for move in moves] + [one.last_frame for one in handlings]
        last = max([last, *map(space.tick_at, ends)])
    tries = np.arange(tick, max(last, tick) + _CLEAR_FOR + _TRY_EVERY, _TRY_EVERY)
    points, ticks = np.tile(near, (len(tries), 1)), tries.repeat(len(near))
    blocked = np.append(_meets(context, timeline, barrier, points, ticks), False)
    # The last of each row is the way back to the start of the stretch.
    shut = blocked.reshape(len(tries), -1)[:, :-1].any(axis=1)
    clear = np.convolve(shut, np.ones(_CLEAR_FOR // _TRY_EVERY), "valid") == 0
    return float(tries[clear.argmax()]) if clear.any() else None
