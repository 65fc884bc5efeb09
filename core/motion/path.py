"""Rounds a line of corners into a path with a heading.

Each corner adds its change of direction gradually, over a reach on both sides. Corners may
overlap, and a reversal is a corner like any other: the path slows to a halt within it.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .signals import clamp, ease
from .space import heading_of
from .survey import SPACING
from .tuning import Params
from .turning import shortest, slowdown, turn_gain, turn_seconds

_CUT = 0.1875
"""A rounded corner is missed by this share of its reach times its change of direction."""


@dataclass(frozen=True)
class Leg:
    """A straight piece of the way, to `end`."""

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
    leaps: bool = False


@dataclass(frozen=True, eq=False)
class Path:
    """Samples at even distances along the unrounded line."""

    along: Floats
    place: Floats
    heading: Floats
    leg: Ints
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


def rounded(start: complex, legs: list[Leg], params: Params) -> Path:
    """The path from `start` along legs of some length."""
    corners = np.array([start, *(leg.end for leg in legs)])
    lengths = np.abs(np.diff(corners))
    directions = np.diff(corners) / lengths
    ends = np.cumsum(lengths)
    along = np.linspace(0, ends[-1], max(math.ceil(ends[-1] / SPACING), 8) + 1)
    on_leg = np.minimum(np.searchsorted(ends, along), len(legs) - 1)
    place = np.interp(along, np.append(0, ends), corners)
    headings = _headings(legs, directions)
    heading = headings[on_leg]
    kept, gain = np.ones(len(along)), np.full(len(along), turn_gain(0))
    reaches = np.zeros(len(legs))
    for index, leg in enumerate(legs[:-1]):
        change = complex(directions[index + 1] - directions[index])
        turn = float(headings[index + 1] - headings[index])
        angle = max(abs(turn), 2 * math.asin(min(abs(change) / 2, 1.0)))
        speed = min(leg.speed, legs[index + 1].speed) * slowdown(angle, params)
        wide = speed * 0.65 * turn_seconds(angle, params)
        gripping = 0.75 * speed**2 * abs(change) / params.max_lateral_acceleration
        room = min(ends[index], ends[-1] - ends[index], leg.widest)
        reach = min(max(wide, gripping, 0.5), leg.cut / (_CUT * abs(change) + 1e-9), room)
        reaches[index] = reach = max(reach, min(2 * along[1], room))
        span = slice(*np.searchsorted(along, [ends[index] - reach, ends[index] + reach]))
        x = (along[span] - ends[index]) / reach
        rest = 1 - np.abs(x)
        place[span] += change * reach * rest**3 * (4 - rest) / 16
        heading[span] += turn * (ease(x, -1, 1) - (on_leg[span] > index))
        kept[span] = np.minimum(kept[span], slowdown(angle, params))
        gain[span] = np.maximum(gain[span], turn_gain(angle))
    limit = _turning_limit(along, place, heading, gain, params)
    return Path(along, place, heading, on_leg, ends, reaches, kept, limit)


def _headings(legs: list[Leg], directions: Floats) -> Floats:
    """The heading of each leg, unwrapped."""
    wanted = np.array([
        heading_of(direction) if leg.facing is None else leg.facing
        for leg, direction in zip(legs, directions, strict=True)
    ])  # fmt: skip
    return np.asarray(wanted[0] + np.append(0, np.cumsum(shortest(np.diff(wanted)))))


def _turning_limit(
    along: Floats, place: Floats, heading: Floats, gain: Floats, params: Params
) -> Floats:
    spacing = along[1]
    limit = np.full(len(along), np.inf)
    bend = np.abs(np.diff(place, 2)) / spacing**2 + 1e-9
    turning = np.abs(heading[2:] - heading[:-2]) / (2 * spacing) + 1e-9
    by_grip = np.sqrt(params.max_lateral_acceleration / bend)
    limit[1:-1] = np.minimum(by_grip, gain[1:-1] * params.turn_speed / turning)
    return np.asarray(clamp(limit, 0.02, 1e3))


def simplified(points: Floats, tolerance: float) -> Ints:
    """The indices of the x + iy points that keep a line within a tolerance (Douglas-Peucker)."""
    keep, spans = [0, len(points) - 1], [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        chord, offsets = points[last] - points[first], points[first + 1 : last] - points[first]
        share = clamp((offsets * np.conj(chord)).real / (abs(chord) ** 2 + 1e-18))
        misses = np.abs(offsets - share * chord)
        if misses.max() > tolerance:
            worst = first + 1 + int(misses.argmax())
            keep.append(worst)
            spans += [(first, worst), (worst, last)]
    return np.array(sorted(set(keep)))
