"""The smooth line through some errands, and the lanes beside it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..motion.floor import Floor
from ..motion.signals import smooth
from ..motion.space import flat, raised
from ..motion.survey import SPACING, Survey, survey
from ..terrain.areas import room_at
from .errands import Errand
from .venue import ADULT, Venue

LANES = np.arange(-6, 7) * 0.15
"""Metres to the left of the line."""
MIDDLE = len(LANES) // 2
_CUT = 0.1875
"""A rounded corner is missed by this share of its reach times its change of direction."""
_WIDEST_CORNER = 2.5
_ELBOW_ROOM = 0.27
_EVERY = 4
"""Samples of the line between looks at its lanes."""


@dataclass(frozen=True, eq=False)
class Line:
    """Samples `SPACING` apart. Places and directions are x + iy."""

    place: Floats
    ground: Survey
    left: Floats
    """The unit direction of the lanes, which swings round more gently than the line."""
    free: Mask
    """(samples, lanes): whether there is room in each."""
    ends: Floats
    """The sample at which each errand ends."""


def line_through(errands: Sequence[Errand], venue: Venue) -> Line:
    space = venue.space
    corners = space.inward(
        np.vstack([errands[0].route.points[:1], *(e.route.points[1:] for e in errands)])
    )
    # A goal has room round it, so the line may cut it as it would a corner.
    cuts = np.concatenate([[0], *([*e.route.clearance[1:-1] / space.units, 0.25] for e in errands)])
    goals = np.cumsum([len(errand.route.points) - 1 for errand in errands])
    place, ends = _rounded(flat(corners), cuts + 0.04)
    floor = Floor(venue.stage.ground, space)
    ground = survey(floor, ADULT, place, float(corners[0, 2]), {})
    course = smooth(np.unwrap(np.angle(np.gradient(place))), round(1.2 / SPACING))
    left = 1j * np.exp(1j * course)
    return Line(place, ground, left, _free(venue, place, left, ground.floor), ends[goals])


def _rounded(corners: Floats, cuts: Floats) -> tuple[Floats, Floats]:
    """Even samples of a line with its corners rounded, and the sample nearest each corner."""
    legs = np.diff(corners) + 1e-9
    ends = np.append(0, np.cumsum(np.abs(legs)))
    along = np.linspace(0, ends[-1], math.ceil(2 * ends[-1] / SPACING) + 8)
    place = np.interp(along, ends, corners)
    for at, cut, change in zip(ends[1:-1], cuts[1:-1], np.diff(legs / np.abs(legs)), strict=True):
        reach = min(cut / (_CUT * abs(change) + 1e-9), _WIDEST_CORNER, at, ends[-1] - at) + 1e-9
        span = slice(*np.searchsorted(along, [at - reach, at + reach]))
        rest = 1 - np.abs(along[span] - at) / reach
        place[span] += change * reach * rest**3 * (4 - rest) / 16
    walked = np.append(0, np.cumsum(np.abs(np.diff(place))))
    even = np.arange(max(round(walked[-1] / SPACING) + 1, 4)) * SPACING
    return np.interp(even, walked, place), np.interp(ends, along, walked) / SPACING


def _free(venue: Venue, place: Floats, left: Floats, floor: Floats) -> Mask:
    places = place[::_EVERY, None] + left[::_EVERY, None] * LANES
    points = venue.space.outward(raised(places, floor[::_EVERY, None]))
    room = room_at(venue.stage.ground, points.reshape(-1, 3), venue.walker)
    free = room.clearance.reshape(places.shape) >= _ELBOW_ROOM * venue.space.units
    # Nobody walks with one foot on a kerb, or on the flank of a flight.
    heights = room.floor.reshape(places.shape) / venue.space.units
    with np.errstate(invalid="ignore"):
        level = np.abs(heights - heights[:, MIDDLE, None]) < 0.1
    level = level | np.roll(level, 1, axis=0) | np.roll(level, -1, axis=0)
    free &= level
    if venue.area and not venue.passages:
        inside = venue.area.covers(flat(points))
        free &= inside | ~inside[:, MIDDLE, None]
    free[:, MIDDLE] = True
    for side in (free[:, MIDDLE:], free[:, MIDDLE::-1]):
        side[:] = np.logical_and.accumulate(side, axis=1)
    return np.repeat(free, _EVERY, axis=0)[: len(place)]
