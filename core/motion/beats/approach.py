"""A move whose goal is an object or another character."""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...beats import MoveTo
from ...errors import InputError
from ...math.filters import RATE
from ...math.planar import TAU, from_planar, heading_of, phasor, to_planar, wrap
from ..data.context import Context, Whereabouts
from ..data.timeline import Timeline
from ..environment.ground_profile import STEP
from ..trajectory.route_plan import RoutePlan
from .handler import BeatCall
from .locomotion import move
from .meeting import talking_distance, watch
from .reach import has_room

_BEARINGS = np.arange(24) * TAU / 24
_FURTHER = (1.0, 1.35, 1.8)
"""Multiples of the talking distance that are tried, as a table may be in the way."""
_STANDING, _STAY = 0.15, 1.0
"""m/s under which the other counts as standing, and the seconds for which it must."""
_SETTING_OFF = 1.0
"""Seconds that starting and stopping add to a walk."""
_PER_RADIAN, _IN_ITS_WAY = 0.9, 4.0
"""Metres of walking that it is worth to be a radian nearer its front, and to keep off its path."""
_SEEN = 0.8
"""The share of the body's height at which nothing may stand between the two."""
_NOTICES = 2.0
"""Seconds before its arrival that a character looks at the one that it goes up to."""


def move_to(context: Context, timeline: Timeline, beat: MoveTo, call: BeatCall) -> float:
    if beat.object is None:
        return move(context, timeline, beat, call)
    resolved = _resolved(RoutePlan(context, timeline, {}), beat, call.index)
    end = move(context, timeline, resolved, call)
    watch(context, timeline, beat.object, max(call.tick, end - RATE * _NOTICES), end)
    return end


def route_to(plan: RoutePlan, beat: MoveTo, index: int) -> None:
    if beat.object is not None:
        plan.beats[index] = beat = _resolved(plan, beat, index)
    plan.add_move_to(beat, index)


def _resolved(plan: RoutePlan, beat: MoveTo, index: int) -> MoveTo:
    """The same move, to a point."""
    assert beat.object is not None
    context, timeline, space = plan.context, plan.timeline, plan.context.space
    rows, other = context.object_track(beat.object), context.character(beat.object)
    row = _row_when_reached(plan, beat, rows)
    there = timeline.base.inward(rows[row][None], timeline.now)[0]
    if other is None and not beat.distance:
        return replace(beat, to=timeline.base.scene_point(there, timeline.now), object=None)
    direct = heading_of(complex(to_planar(plan.here - there)))
    bearings = np.tile(direct + _BEARINGS, len(_FURTHER))
    if beat.distance is None:
        assert other is not None
        usual = talking_distance(context.body.half_width, other.radius / space.units)
        distances = usual * np.repeat(_FURTHER, len(_BEARINGS))
    else:
        bearings, distances = direct + _BEARINGS, np.array(beat.distance / space.size)
    places = to_planar(there) - 1j * phasor(bearings) * distances
    cost = np.abs(places - to_planar(plan.here)) + _IN_ITS_WAY * distances
    if other is not None:
        cost += _awkwardness(plan, other, row, places, bearings)
    ground = timeline.base.ground(timeline.now)
    floors = from_planar(places, ground.heights(from_planar(places, there[2] + STEP), 2 * STEP))
    order = np.argsort(cost, kind="stable")
    order = order[np.isfinite(floors[order, 2])]
    if len(order) and not ground.is_flat:
        eyes = from_planar(np.full(len(order), to_planar(there)), _SEEN * context.body.height)
        eyes[:, 2] += there[2]
        apart = np.abs(places[order] - to_planar(there))
        free = ground.cast(eyes, from_planar(-1j * phasor(bearings[order]), 0.0), apart.max())[0]
        order = order[has_room(context, ground, floors[order]) & ((free > apart) | (other is None))]
    if not len(order):
        raise InputError(
            f"Beat {index + 1} finds no room to stand near '{beat.object}'. Clear some floor "
            "there, or give another distance."
        )
    heading = math.degrees(bearings[order[0]] + math.pi) if beat.heading is None else beat.heading
    to = timeline.base.scene_point(floors[order[0]], timeline.now)
    return replace(beat, to=to, heading=heading, object=None, distance=None)


def _row_when_reached(plan: RoutePlan, beat: MoveTo, rows: Floats) -> int:
    """The row of a track on the arrival's frame, or else the first at rest that can be got to."""
    space, timeline = plan.context.space, plan.timeline
    if beat.arrive_frame is not None:
        return min(max(round(beat.arrive_frame - space.first_frame), 0), len(rows) - 1)
    params = timeline.parameters.at(timeline.now)
    usual = params.run_speed if beat.run else params.walk_speed
    speed = usual if beat.speed is None else space.speed(beat.speed)
    corners = np.r_[to_planar(timeline.trajectory.point()), [one.end for one in plan.segments]]
    places = to_planar(timeline.base.inward(rows, timeline.now))
    metres = np.abs(np.diff(corners)).sum() + np.abs(places - corners[-1])
    arrivals = timeline.now + RATE * (_SETTING_OFF + metres / speed)
    later = places.take(np.arange(len(rows)) + math.ceil(_STAY * space.fps), mode="clip")
    ticks = space.ticks_in(np.arange(len(rows)))
    found = np.flatnonzero((np.abs(later - places) < _STANDING * _STAY) & (ticks >= arrivals))
    if not len(found):
        return len(rows) - 1
    return min(int(found[0]) + math.ceil(_STAY * space.fps / 2), len(rows) - 1)


def _awkwardness(
    plan: RoutePlan, other: Whereabouts, row: int, places: Floats, bearings: Floats
) -> Floats:
    """What it costs, in metres, to stand at each place: behind the other, or on its path."""
    space, timeline = plan.context.space, plan.timeline
    first = min(round(space.frame_at(timeline.now)) - space.first_frame, row)
    path = to_planar(timeline.base.inward(other.root[first : row + 1], timeline.now))
    room = plan.context.body.half_width + other.radius / space.units
    cost = _IN_ITS_WAY * (np.abs(places[:, None] - path[-round(3 * space.fps) :]).min(1) < room)
    if other.heading is not None:
        cost = cost + _PER_RADIAN * np.abs(wrap(bearings - other.heading[row]))
    return np.asarray(cost)
