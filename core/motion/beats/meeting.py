"""Brings two characters face to face. Every two-sided beat starts with this."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...arrays import Floats, Point
from ...beats import Meet, MoveTo
from ...errors import InputError
from ...math.filters import RATE
from ...math.planar import TAU, from_planar, heading_of, to_planar, wrap
from ...terrain.routes import Unreachable
from ..data.context import Context
from ..data.goals import GazeGoal
from ..data.timeline import Timeline
from ..environment.ground_profile import STEP
from ..trajectory.navigation import route_between
from .handler import BeatCall, Party
from .locomotion import not_in_cast, stand_until, walk_to
from .reach import has_room

_TALKING = 2.0
"""Talking distance over the sum of two half widths: a metre between two adults' hips."""
_LEAST_WALK = 0.3
"""Metres that are not worth setting off for."""
_CLOSE_ENOUGH = 0.12
"""The share of the distance wanted by which two who stand already may be off."""
_FACING = math.radians(12)
_SHIFTS = (0.0, 0.35, -0.35, 0.7, -0.7, 1.2, -1.2, 2.0, -2.0)
"""Metres along the way by which the meeting moves where there is no room for it."""
_TURNS = np.array([0, 1, -1, 2, -2, 3, -3]) * TAU / 16
"""The angles by which the pair may stand across the way."""
_NOTICES = 2.5
"""Seconds before they have met that they look at each other."""


def talking_distance(radius: float, other_radius: float) -> float:
    return _TALKING * (radius + other_radius)


def alone(context: Context, timeline: Timeline, beat: Any, call: BeatCall) -> float:
    """What a two-sided beat comes to without its other side."""
    raise not_in_cast(call.index, beat.object)


def meet(one: Party[Meet], other: Party[Meet]) -> float:
    metres = agreed(one, other, "distance")
    radii = (party.context.body.half_width * party.context.space.units for party in (one, other))
    apart = talking_distance(*radii) if metres is None else metres / one.context.stage.unit_scale
    frame = agreed(one, other, "arrive_frame")
    end = come_together(one, other, apart, agreed(one, other, "at"), frame)
    for party in (one, other):
        party.timeline.trajectory.arrivals.append(party.timeline.now)
    return end


def agreed(one: Party[Any], other: Party[Any], key: str) -> Any:
    """The value that either side gives to a key. Raises `InputError` if they give two."""
    default = type(one.beat).__dataclass_fields__[key].default
    given = [value for party in (one, other) if (value := getattr(party.beat, key)) is not None]
    given = [value for value in given if not np.array_equal(value, default)]
    if len(given) == 2 and not np.array_equal(*given):
        raise InputError(
            f"Beat {one.index + 1} of '{one.name}' and beat {other.index + 1} of '{other.name}' "
            f"are done together, but differ in {key}. Give it in one of them only."
        )
    return given[0] if given else default


def come_together(
    one: Party[Any],
    other: Party[Any],
    apart: float,
    at: Point | None = None,
    frame: float | None = None,
) -> float:
    """Walk both to stand face to face, `apart` scene units from each other.

    Returns the frame on which both are there, which is `frame` if that is given.
    """
    parties, began = (one, other), [one.timeline.now, other.timeline.now]
    try:
        places = _places(one, other, apart, at)
    except Unreachable as error:
        problem = f"Beat {one.index + 1} finds no way between '{one.name}' and '{other.name}'."
        error.problems = (problem, *error.problems)
        raise
    for party, place, facing in zip(parties, places, places[::-1], strict=True):
        try:
            _walk(party, place, heading_of(complex(to_planar(facing - place))), frame)
        except InputError as error:
            error.problems = tuple(f"For '{party.name}': {text}" for text in error.problems)
            raise
    end = max(one.frame, other.frame, -math.inf if frame is None else frame)
    for party, partner, start in zip(parties, parties[::-1], began, strict=True):
        context, timeline = party.context, party.timeline
        notices = max(start, timeline.now - RATE * _NOTICES)
        stand_until(context, timeline, context.space.tick_at(end))
        watch(context, timeline, partner.name, notices, timeline.now)
    return end


def watch(context: Context, timeline: Timeline, name: str, start: float, arrival: float) -> None:
    """Look at a character from `start` until moving on after `arrival`, unless told otherwise."""
    goals, other = timeline.goals.gaze, context.character(name)
    if other is None:
        return
    if goals and goals[-1].end > start:
        if goals[-1].while_still == math.inf:
            return
        goals[-1] = replace(goals[-1], end=start)
    goals.append(GazeGoal(start, math.inf, other.eyes, name, arrival))


def _walk(party: Party[Any], place: Floats, heading: float, frame: float | None) -> None:
    timeline, (x, y, z) = party.timeline, place.tolist()
    is_there = np.array_equal(place, party.place)
    if is_there and abs(wrap(heading - timeline.trajectory.heading())) < _FACING:
        heading = timeline.trajectory.heading()
    move = MoveTo((x, y, z), heading=math.degrees(heading), arrive_frame=frame)
    walk_to(party.context, timeline, move, party.index)


def _places(one: Party[Any], other: Party[Any], apart: float, at: Point | None) -> Floats:
    """(2, 3) in the scene: where each will stand."""
    ends, units = np.array([one.place, other.place]), one.context.space.units
    offset = complex(to_planar(ends[1] - ends[0]))
    way = ends if at is not None else _way(one, ends)
    along = np.append(0, np.cumsum(np.abs(np.diff(to_planar(way)))))
    is_level = abs(ends[1, 2] - ends[0, 2]) < STEP * units
    if at is None and is_level and abs(along[-1] - apart) < _CLOSE_ENOUGH * apart:
        return ends

    def point(distance: float) -> Floats:
        return np.array([np.interp(distance, along, axis) for axis in way.T])

    options: list[Floats] = []
    direct = offset / abs(offset) if abs(offset) > 1e-9 else 1 + 0j
    if at is not None:
        towards = to_planar(np.array(at) - ends)
        across = complex(np.subtract(*(towards / (np.abs(towards) + 1e-9))))
        across = across / abs(across) if abs(across) > 0.5 else direct
        options += _about(np.array(at, float), across, apart, _TURNS)
    elif along[-1] < apart:
        # They are too close: one steps back, or both do.
        options += [_from(ends, stays, direct, apart) for stays in (1, 0)]
        options += _about(ends.mean(axis=0), direct, apart, _TURNS)
    else:
        spare, walked = along[-1] - apart, _first_share(one, other, along[-1] - apart)
        for shift in _SHIFTS:
            start = min(max(walked + shift * units, 0), spare)
            pair = np.array([point(start), point(start + apart)])
            line = complex(to_planar(pair[1] - pair[0]))
            line = line / abs(line) if abs(line) > 1e-9 else direct
            if min(start, spare - start) < _LEAST_WALK * units:
                stays = int(start > spare - start)
                options += [_from(ends, stays, line * np.exp(1j * a), apart) for a in _TURNS[:3]]
            else:
                options += _about(pair.mean(axis=0), line, apart, _TURNS[:1])
    for option in options:
        if (found := _on_floor((one, other), option)) is not None:
            return found
    raise InputError(
        f"Beat {one.index + 1} finds no room for '{one.name}' and '{other.name}' to stand face to "
        "face. Give it an 'at' on open floor."
    )


def _way(one: Party[Any], ends: Floats) -> Floats:
    """(points, 3) in the scene, from the first to the second."""
    context, timeline = one.context, one.timeline
    if timeline.base.ground(timeline.now).is_level:
        return ends
    route = route_between(context, timeline, *timeline.base.inward(ends, timeline.now))
    return timeline.base.outward(context.space.inward(route.points), timeline.now)


def _first_share(one: Party[Any], other: Party[Any], length: float) -> float:
    """How much of a way the first walks, for both to arrive at once."""
    first, second = (
        party.context.space.real_speed(party.timeline.parameters.at(party.timeline.now).walk_speed)
        / party.context.stage.unit_scale
        for party in (one, other)
    )
    lead = (other.frame - one.frame) / one.context.space.fps
    return min(max(first * (length + second * lead) / (first + second), 0.0), length)


def _about(middle: Floats, line: complex, apart: float, turns: Floats) -> list[Floats]:
    halves = from_planar(line * np.exp(1j * turns) * apart / 2, 0.0)
    return [np.array([middle - half, middle + half]) for half in halves]


def _from(ends: Floats, stays: int, line: complex, apart: float) -> Floats:
    places = np.array([ends[stays]] * 2)
    places[1 - stays] += from_planar(line * apart * (1 - 2 * stays), 0.0)
    return places


def _on_floor(parties: Sequence[Party[Any]], places: Floats) -> Floats | None:
    """The places dropped onto the floor, if both have room and nothing stands between them."""
    found = places.copy()
    for row, party in enumerate(parties):
        context, timeline = party.context, party.timeline
        ground = timeline.base.ground(timeline.now)
        own, facing = timeline.base.inward(places[[row, 1 - row]], timeline.now)
        if not np.array_equal(places[row], party.place):
            own[2] = ground.heights(own[None] + [0, 0, STEP], 2 * STEP)[0]
            if np.isnan(own[2]) or not (ground.is_flat or has_room(context, ground, own[None])[0]):
                return None
            found[row] = timeline.base.scene_point(own, timeline.now)
        line, hips = complex(to_planar(facing - own)), context.body.joints["hips"][2]
        way = from_planar([line / (abs(line) + 1e-9)], 0.0)
        if np.isfinite(ground.cast(own[None] + [0, 0, hips], way, abs(line))[0][0]):
            return None
    return found
