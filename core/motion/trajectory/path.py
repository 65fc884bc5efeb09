"""Rounds a line of corners into a path with a heading.

Each corner adds its change of direction gradually, over a reach on both sides. Corners may
overlap, and a reversal is a corner like any other: the path slows to a halt within it.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import corner_offset, corner_reach, heading_of
from ..data.parameters import Params
from ..environment.ground_profile import SPACING
from .turning import shortest, slowdown, turn_gain, turn_seconds

WALKING_CUT, RUNNING_CUT = 0.4, 0.6
"""Metres by which a point that is passed on the way may be missed."""
_RUNNING_GRIP = 1.5
"""A runner leans into a corner, and grips this much more than `max_lateral_acceleration`."""
_TIGHTEST = 0.7
"""In a right angle the path is this much shorter than the line that it is timed along."""
_STRAIGHT = 0.5
"""Metres before a take-off and after a landing that no corner reaches into."""
_FITTED = 1.0
"""Metres at the end of a path whose samples are spread to end exactly on the goal."""


@dataclass(frozen=True)
class Segment:
    """A straight piece of a route, to `end`."""

    end: complex
    level: float
    """The height of the floor at its end."""
    beat: int
    """The index of the beat that it serves."""
    speed: float
    """About how fast it is travelled, which sets how wide its corners are."""
    cut: float
    """How far inside the corner at its end the path may pass."""
    facing: float | None = None
    widest: float = 3.0
    """The longest reach of that corner."""
    jumps: bool = False


@dataclass(frozen=True, eq=False)
class Path:
    """Samples at even distances along the unrounded line."""

    along: Floats
    place: Floats
    heading: Floats
    segment: Ints
    """The leg that each sample lies on."""
    ends: Floats
    """(legs,) the distance at which each leg ends."""
    reaches: Floats
    """(legs,) of the corner at each leg's end."""
    kept: Floats
    """The share of its speed that the character keeps for the corners."""
    limit: Floats
    """The fastest that turning and grip allow."""

    def at(self, along: Floats) -> tuple[Floats, Floats]:
        """Place and heading at distances, smooth between the samples."""
        spacing = self.along[1]
        index = np.minimum((along / spacing).astype(int), len(self.along) - 2)
        share = along / spacing - index
        return _between(self.place, index, share), _between(self.heading, index, share)


def _between(values: Floats, index: Ints, share: Floats) -> Floats:
    bend = np.zeros_like(values)
    bend[1:-1] = values[2:] - 2 * values[1:-1] + values[:-2]
    line = values[index] + (values[index + 1] - values[index]) * share
    return np.asarray(line - share * (1 - share) * (bend[index] + bend[index + 1]) / 4)


def rounded_path(start: complex, segments: list[Segment], params: Params) -> Path:
    """The path from `start` along legs of some length."""
    corners = np.array([start, *(segment.end for segment in segments)])
    lengths = np.abs(np.diff(corners))
    directions = np.diff(corners) / lengths
    ends = np.cumsum(lengths)
    even, along = _samples(float(ends[-1]))
    on_segment = np.minimum(np.searchsorted(ends, along), len(segments) - 1)
    place = np.interp(along, np.append(0, ends), corners)
    headings = _headings(segments, directions)
    heading = headings[on_segment]
    kept, gain = np.ones(len(along)), np.full(len(along), turn_gain(0))
    reaches, runs = np.zeros(len(segments)), np.zeros(len(along))
    flights = np.array([ends - lengths, ends])[:, [segment.jumps for segment in segments]].ravel()
    for index, segment in enumerate(segments[:-1]):
        change = complex(directions[index + 1] - directions[index])
        turn = float(headings[index + 1] - headings[index])
        angle = max(abs(turn), 2 * math.asin(min(abs(change) / 2, 1.0)))
        speed = min(segment.speed, segments[index + 1].speed)
        running = running_share(speed, params)
        cut = min(segment.cut, lerp(WALKING_CUT, RUNNING_CUT, running))
        speed *= lerp(slowdown(angle, params), 1.0, running)
        wide = speed * 0.65 * turn_seconds(angle, params)
        gripping = 0.75 * speed**2 * abs(change) / params.max_lateral_acceleration
        room = min(ends[index], ends[-1] - ends[index], segment.widest)
        if len(flights) and not (segment.jumps or segments[index + 1].jumps):
            room = min(room, max(np.abs(flights - ends[index]).min() - _STRAIGHT, _STRAIGHT))
        reach = min(max(wide, gripping, 0.5), corner_reach(cut, change), room)
        reaches[index] = reach = max(reach, min(2 * along[1], room))
        span = slice(*np.searchsorted(along, [ends[index] - reach, ends[index] + reach]))
        x = (along[span] - ends[index]) / reach
        place[span] += corner_offset(change, reach, x)
        heading[span] += turn * (smoothstep(x, -1, 1) - (on_segment[span] > index))
        kept[span] = np.minimum(kept[span], slowdown(angle, params))
        runs[span] = np.maximum(runs[span], running)
        gain[span] = np.maximum(gain[span], turn_gain(angle))
    if runs.any():
        shortening = np.maximum(np.abs(np.gradient(place, even[1])), _TIGHTEST)
        kept = np.minimum(kept / lerp(1.0, shortening, runs), 1.0)
    grip = params.max_lateral_acceleration * lerp(1.0, _RUNNING_GRIP, runs)
    limit = _turning_limit(even, place, heading, gain * params.turn_speed, grip)
    ends = np.interp(ends, along, even)
    return Path(even, place, heading, on_segment, ends, reaches, kept, limit)


def running_share(speed: float, params: Params) -> float:
    return float(smoothstep(speed - params.run_start_speed, 0, params.run_transition))


def _samples(length: float) -> tuple[Floats, Floats]:
    """The nominal and the true distances of a line's samples.

    Only the last stretch is fitted to the length, so a later move shifts no earlier sample.
    """
    if length < _FITTED:
        even = np.linspace(0, length, max(math.ceil(length / SPACING), 8) + 1)
        return even, even
    even = np.arange(round(length / SPACING) + 1) * SPACING
    return even, even + (length - even[-1]) * smoothstep(even, even[-1] - _FITTED, even[-1])


def _headings(segments: list[Segment], directions: Floats) -> Floats:
    """The heading of each leg, unwrapped."""
    wanted = np.array([
        heading_of(direction) if segment.facing is None else segment.facing
        for segment, direction in zip(segments, directions, strict=True)
    ])  # fmt: skip
    return np.asarray(wanted[0] + np.append(0, np.cumsum(shortest(np.diff(wanted)))))


def _turning_limit(
    along: Floats, place: Floats, heading: Floats, rate: Floats, grip: Floats
) -> Floats:
    spacing = along[1]
    limit = np.full(len(along), np.inf)
    bend = np.abs(np.diff(place, 2)) / spacing**2 + 1e-9
    turning = np.abs(heading[2:] - heading[:-2]) / (2 * spacing) + 1e-9
    by_grip = np.sqrt(grip[1:-1] / bend)
    limit[1:-1] = np.minimum(by_grip, rate[1:-1] / turning)
    return np.asarray(clamp(limit, 0.02, 1e3))
