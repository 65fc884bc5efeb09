"""The smooth line through some routes, and the lanes beside it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..math.filters import smooth
from ..math.planar import corner_offset, corner_reach, from_planar, to_planar
from ..motion.environment.ground import GroundQuery
from ..motion.environment.ground_profile import SPACING, GroundProfile, ground_profile
from ..terrain.areas import room_at
from ..terrain.ground import Plane
from .environment import ADULT, CrowdEnvironment
from .routes import AgentRoute

LANES = np.arange(-6, 7) * 0.15
"""Metres to the left of the line."""
MIDDLE = len(LANES) // 2
_WIDEST_CORNER = 2.5
_LANE_CLEARANCE = 0.27
_EVERY = 4
"""Samples of the line between looks at its lanes."""


@dataclass(frozen=True, eq=False)
class CentreLine:
    """Samples `SPACING` apart. Places and directions are x + iy."""

    place: Floats
    ground: GroundProfile
    left: Floats
    """The unit direction of the lanes, which swings round more gently than the line."""
    free: Mask
    """(samples, lanes): whether there is room in each."""
    ends: Floats
    """The sample at which each route ends."""
    doorway: Mask
    """Where a hinged door's leaf may be."""


def centre_line(routes: Sequence[AgentRoute], env: CrowdEnvironment) -> CentreLine:
    space = env.space
    corners = space.inward(
        np.vstack([routes[0].path.points[:1], *(e.path.points[1:] for e in routes)])
    )
    # A goal has room round it, so the line may cut it as it would a corner.
    cuts = np.concatenate([[0], *([*e.path.clearance[1:-1] / space.units, 0.25] for e in routes)])
    goals = np.cumsum([len(route.path.points) - 1 for route in routes])
    place, ends = _rounded(to_planar(corners), cuts + 0.04)
    level = level_floor(env, from_planar(place, corners[0, 2]), (0,))
    floor = GroundQuery(level or env.stage.ground, space)
    ground = ground_profile(floor, ADULT, place, float(corners[0, 2]), {})
    course = smooth(np.unwrap(np.angle(np.gradient(place))), round(1.2 / SPACING))
    left = 1j * np.exp(1j * course)
    free, doorway = _free(env, place, left, ground.floor), np.zeros(len(place), bool)
    for door in (door for door in env.doors if not door.leaf.slides):
        doorway |= (np.abs(place - door.middle) < 0.8) & (
            np.abs(ground.floor - door.leaf.bottom) < 1
        )
    free[doorway] &= LANES == 0
    return CentreLine(place, ground, left, free, ends[goals], doorway)


def level_floor(env: CrowdEnvironment, points: Floats, offsets: Sequence[complex]) -> Plane | None:
    """The plane that a line lies on, with headroom, also at x + iy offsets from it; else None.

    Solving on a plane takes half as long as on a mesh.
    """
    spots = points[:, None] + from_planar(np.array(offsets), ADULT.height + 0.05)
    heights = env.stage.ground.heights(env.space.outward(spots.reshape(-1, 3)), 1.2 * env.height)
    return Plane(float(heights[0])) if np.ptp(heights) < 1e-4 * env.space.units else None


def _rounded(corners: Floats, cuts: Floats) -> tuple[Floats, Floats]:
    """Even samples of a line with its corners rounded, and the sample nearest each corner."""
    legs = np.diff(corners) + 1e-9
    ends = np.append(0, np.cumsum(np.abs(legs)))
    along = np.linspace(0, ends[-1], math.ceil(2 * ends[-1] / SPACING) + 8)
    place = np.interp(along, ends, corners)
    for at, cut, change in zip(ends[1:-1], cuts[1:-1], np.diff(legs / np.abs(legs)), strict=True):
        reach = min(corner_reach(cut, change), _WIDEST_CORNER, at, ends[-1] - at) + 1e-9
        span = slice(*np.searchsorted(along, [at - reach, at + reach]))
        place[span] += corner_offset(change, reach, (along[span] - at) / reach)
    walked = np.append(0, np.cumsum(np.abs(np.diff(place))))
    even = np.arange(max(round(walked[-1] / SPACING) + 1, 4)) * SPACING
    return np.interp(even, walked, place), np.interp(ends, along, walked) / SPACING


def _free(env: CrowdEnvironment, place: Floats, left: Floats, floor: Floats) -> Mask:
    places = place[::_EVERY, None] + left[::_EVERY, None] * LANES
    points = env.space.outward(from_planar(places, floor[::_EVERY, None]))
    room = room_at(env.stage.ground, points.reshape(-1, 3), env.walker)
    free = room.clearance.reshape(places.shape) >= _LANE_CLEARANCE * env.space.units
    # Nobody walks with one foot on a kerb, or on the flank of a flight.
    heights = room.floor.reshape(places.shape) / env.space.units
    with np.errstate(invalid="ignore"):
        level = np.abs(heights - heights[:, MIDDLE, None]) < 0.1
    level = level | np.roll(level, 1, axis=0) | np.roll(level, -1, axis=0)
    free &= level
    if env.area and not env.door_pairs:
        inside = env.area.covers(to_planar(points))
        free &= inside | ~inside[:, MIDDLE, None]
    free[:, MIDDLE] = True
    for side in (free[:, MIDDLE:], free[:, MIDDLE::-1]):
        side[:] = np.logical_and.accumulate(side, axis=1)
    return np.repeat(free, _EVERY, axis=0)[: len(place)]
