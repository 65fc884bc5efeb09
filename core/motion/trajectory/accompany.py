"""Writes the trajectory of a character that walks beside or behind another."""

import math

import numpy as np

from ...arrays import Floats
from ...beats import Follow
from ...math.filters import RATE, rate_of, running_max, smooth
from ...math.interpolation import lerp, smoothstep
from ...math.planar import from_planar, heading_of, to_planar, wrap
from ...terrain.routes import Unreachable
from ..data.context import Context
from ..data.timeline import Timeline
from ..environment.space import MOST_TICKS, too_long
from .follow import headings_along
from .formation import IN_FILE, Slot, slot_beside
from .navigation import route_between
from .projection import extend_on_ground
from .turning import turn_ticks

_EASING, _STEADYING = 40, 14
"""Ticks either way over which a walker's own start and stop are eased, and the leader's path."""
_CATCHING_UP = 1.3
"""The speed at which it catches up, over the leader's."""
_MERGING = 1.5
"""Metres that the leader has gone before it is joined, so that both are under way by then."""
_MERGE_COSINE = 0.7
"""Of the angle at which it comes onto the leader's way."""
_SHARP = (0.07, 0.15)
"""Metres by which easing moves the path, over which a corner is too sharp to take as it is."""
_RUN_OUT = 330
"""Ticks after the leader's last that the place beside it needs to come to rest."""
_AT_REST = 0.004
"""Metres from its last place within which the walk is over."""
_NEAR = 0.5
"""Metres within which no way is looked for."""
_TURNS_FIRST = 0.5
"""The share of a turn's time that passes before it sets off, if the turn is over a radian."""


def accompany(
    context: Context, timeline: Timeline, beat: Follow, index: int, in_stride: bool
) -> None:
    """Join the leader, and keep its place until the leader has stopped for good or a frame."""
    trajectory, start = timeline.trajectory, timeline.now
    place, heading = companion_travel(context, timeline, beat, index, in_stride)
    if beat.until_frame is not None and context.space.frame_at(start) > beat.until_frame + 1:
        timeline.warn(
            f"Beat {index + 1} follows until frame {beat.until_frame:g}, but starts on frame "
            f"{context.space.frame_at(start):.0f}. Give a later frame."
        )
    if len(place) < 2:
        return
    if in_stride:
        trajectory.run_up(complex(rate_of(place)[0]), float(heading[0]), beat.facing is not None)
    extend_on_ground(context, timeline, place, heading, beat.facing is not None)


def companion_travel(
    context: Context, timeline: Timeline, beat: Follow, index: int, in_stride: bool = False
) -> tuple[Floats, Floats]:
    """x + iy and the heading on each tick, from the last one written."""
    params, before = timeline.parameters.at(timeline.now), timeline.trajectory.heading()
    slot, delay = _slot(context, timeline, beat), 0
    for _ in range(2):
        place = _travel(context, timeline, (beat, index), slot, None if in_stride else delay)
        velocity = rate_of(place)
        heading = headings_along(velocity, before, beat.facing)
        turn = float(wrap(heading[0] - before))
        ticks = turn_ticks(turn, params) + 1
        if delay or in_stride or abs(turn) < 1:
            break
        delay = round(_TURNS_FIRST * ticks)
    heading += before + turn - heading[0]
    if not in_stride:
        begins = max(int(np.argmax(np.abs(place - place[0]) > _AT_REST)) - delay, 0)
        done = min(begins + ticks, max(len(place) - 1, begins + 1))
        heading -= turn * (1 - smoothstep(np.arange(len(place)), begins, done))
    return place, heading


def _slot(context: Context, timeline: Timeline, beat: Follow) -> Slot:
    """The place to keep, on each tick from the last one written."""
    assert beat.object is not None
    space, start = context.space, timeline.now
    rows, other = context.object_track(beat.object), context.character(beat.object)
    last = max(space.tick_at(space.first_frame + len(rows)), start) + _RUN_OUT
    ticks = np.arange(math.ceil(last), dtype=float)
    leader = timeline.base.inward(space.along(rows, ticks), np.maximum(ticks, start))
    radii = context.body.half_width, other.radius / space.units if other else 0.0
    course = heading_of(complex(to_planar(leader[-1] - timeline.trajectory.point())))
    offset = -1j * IN_FILE * (1 + radii[1] / radii[0]) / 2 if other else 0j
    if beat.offset is not None:
        offset = complex(*beat.offset) / space.units
        course = other.heading[-1] if other and other.heading is not None else course
    slot = slot_beside(timeline.base.ground(start), leader, course, offset, radii)
    return Slot(*(part[start:] for part in slot))


def _travel(
    context: Context, timeline: Timeline, told: tuple[Follow, int], slot: Slot, delay: int | None
) -> Floats:
    """x + iy on each tick. It sets off after `delay` ticks, or with None is under way already."""
    (beat, index), space = told, context.space
    params, here = timeline.parameters.at(timeline.now), timeline.trajectory.point()
    speeds = np.abs(rate_of(smooth(slot.place, _EASING)))
    pace = max(float(np.percentile(speeds[speeds >= speeds.max() / 2], 60)), 0.1)
    easing = round(_EASING * max(pace / params.run_start_speed, 1))
    walks = not beat.run and pace * _CATCHING_UP < params.run_start_speed * 1.2
    fastest = max(params.run_speed if beat.run else params.walk_speed, _CATCHING_UP * pace)
    fastest = min(fastest, 0.95 * params.run_start_speed if walks else params.run_speed)
    fastest = fastest if beat.speed is None else space.speed(beat.speed)
    earliest = 0 if delay is None else delay + easing
    way, joined = _joining(context, timeline, slot, earliest, fastest, index)
    along = np.append(0, np.cumsum(np.abs(np.diff(way))))
    # With time to spare it comes at the leader's own speed.
    gentle = min(pace if speeds[min(joined, len(speeds) - 1)] > pace / 2 else math.inf, fastest)
    sets_off = 0 if delay is None else max(earliest, joined - RATE * along[-1] / gentle)
    until = None if beat.until_frame is None else round(space.tick_at(beat.until_frame))
    count = max(len(slot.place), joined + 3 * easing, (until or 0) - timeline.now + 1)
    if timeline.now + count > MOST_TICKS:
        raise too_long(space)
    ticks = np.arange(-easing, count)
    share = (ticks - sets_off) / max(joined - sets_off, 1)
    raw = np.where(
        ticks < joined,
        np.interp(share * along[-1], along, way),
        slot.place.take(ticks, mode="clip"),
    )
    if delay is None:
        raw[:easing] = 2 * raw[easing] - raw[2 * easing : easing : -1]
    eased = 1 - smoothstep(ticks, joined, joined + 2 * easing)
    if until is not None:
        count = max(until - timeline.now, 0) + 1
        raw[max(count - 1, 0) :] = raw[max(count - 1, 0)]
        eased = np.maximum(eased, smoothstep(ticks, count - 4 * easing, count - 2 * easing))
    light, heavy = smooth(raw, _STEADYING), smooth(raw, easing)
    sharp = smoothstep(np.abs(heavy - light) * (_EASING / easing) ** 2, *_SHARP)
    eased += (1 - eased) * smooth(running_max(sharp, easing), easing)
    place = lerp(light, heavy, eased)[easing:]
    place += to_planar(here) - place[0]
    if until is None:
        count = int(np.flatnonzero(np.abs(place - place[-1]) > _AT_REST).max(initial=-9)) + 10
    return np.asarray(place[:count])


def _joining(
    context: Context, timeline: Timeline, slot: Slot, earliest: int, speed: float, index: int
) -> tuple[Floats, int]:
    """The way onto the place's path and along it, and the tick on which it has caught up."""
    here, ground = timeline.trajectory.point(), timeline.base.ground(timeline.now)
    direct = np.abs(slot.place - to_planar(here))
    along = np.append(0, np.cumsum(np.abs(np.diff(slot.place))))
    under_way = slot.travelled >= min(slot.travelled[0] + _MERGING, slot.travelled[-1])
    first = int(np.argmax(under_way & slot.on_path))
    rises = np.diff((direct - _MERGE_COSINE * along)[first:]) > _AT_REST / 10
    last = int(np.argmax(np.abs(slot.place[first:] - slot.place[-1]) < _AT_REST / 10))
    merge = first + (int(rises.argmax()) if rises.any() else last)
    way = np.array([to_planar(here), slot.place[merge]])
    if direct[merge] > _NEAR and not ground.is_level:
        goal = from_planar(slot.place[merge], slot.floor[merge])
        try:
            route = route_between(context, timeline, here, goal)
        except Unreachable as error:
            error.problems = tuple(f"Beat {index + 1}: {text}" for text in error.problems)
            raise
        way = np.r_[way[0], to_planar(context.space.inward(route.points))[1:-1], way[1]]
    lengths = np.abs(np.diff(way)).sum() + along[merge:] - along[merge]
    arrivals = earliest + 1 + np.ceil(RATE * lengths / speed).astype(int)
    caught = np.flatnonzero(arrivals <= np.arange(merge, len(along)))
    joined = merge + int(caught[0]) if len(caught) else int(arrivals[-1])
    return np.r_[way, slot.place[merge + 1 : joined + 1]], joined
