"""Draws a route over a wide flight in to its handrail."""

import numpy as np

from ...arrays import Floats
from ...math.planar import from_planar, simplified, to_planar
from ...math.vectors import Z
from ...terrain.ground import Surface
from ..data.context import Context
from ..data.timeline import Timeline
from ..environment.ground_profile import STEP
from ..environment.surfaces import nearest_on
from .obstacles import sampled

_SPACING, _SEARCH = 0.25, 8.0
"""Metres between the samples of a route, and from them to a rail at most."""
_HEIGHT, _HEIGHTS = 1.0, (0.6, 1.35)
"""Metres above the floor from which a rail is looked for, and between which one lies."""
_BESIDE, _IN_REACH = 0.33, 0.42
"""Metres from a rail at which people walk, and up to which the route is left as it is."""
_LEAST_RISE, _LEAST_SAMPLES, _LEAD_IN = 0.3, 4, 0.7
"""What makes a flight, in metres and in samples; and metres of straight way before and after it."""
_SQUARE = 0.8
"""The sine of the angle from the way beyond which a point is abreast."""


def along_rail(context: Context, timeline: Timeline, route: Floats, rail: Surface) -> Floats | None:
    """(n, 3) points to pass beside a rail, if a route climbs or descends out of its reach."""
    if np.ptp(route[:, 2]) < _LEAST_RISE:
        return None
    ground, points = timeline.base.ground(timeline.now), sampled(route, _SPACING)
    points = points[np.append(True, np.abs(np.diff(to_planar(points))) > 1e-6)]
    # A route's corners say nothing of where the flight between them starts.
    for row in range(1, len(points)):
        probe = np.array([[*points[row, :2], points[row - 1, 2] + 2 * STEP]])
        points[row, 2] = np.nan_to_num(ground.heights(probe, 4 * STEP)[0], nan=points[row, 2])
    ahead = np.gradient(to_planar(points))
    left = 1j * ahead / (np.abs(ahead) + 1e-9)

    def beside(shift: Floats) -> tuple[Floats, Floats]:
        """The rail's nearest points, and how far to the left they are; NaN where it is no rail."""
        probes = points + from_planar(shift * left, _HEIGHT)
        found = nearest_on(context.space, rail, probes, _SEARCH)[0]
        offset, high = to_planar(found - points) / left, found[:, 2] - points[:, 2]
        is_rail = (high > _HEIGHTS[0]) & (high < _HEIGHTS[1])
        is_rail &= np.abs(offset.real - shift) >= _SQUARE * np.abs(offset - shift)
        return found, np.where(is_rail, offset.real, np.nan)

    climbs = np.abs(np.convolve(np.gradient(points[:, 2]), np.ones(3), "same")) > 1e-3
    aside = beside(np.zeros(len(points)))[1]
    rows = np.flatnonzero(climbs & np.isfinite(aside))
    if len(rows) < _LEAST_SAMPLES or np.ptp(points[rows, 2]) < _LEAST_RISE:
        return None
    # Of two rails the nearer is taken, and kept to all the way.
    side = np.sign(aside[rows[np.abs(aside[rows]).argmin()]])
    known = rows[side * aside[rows] > 0]
    found, aside = beside(np.interp(np.arange(len(points)), known, aside[known]) - side * _BESIDE)
    rows = rows[side * aside[rows] > 0]
    if len(rows) < _LEAST_SAMPLES or np.abs(aside[rows]).max() < _IN_REACH:
        return None
    line = to_planar(found[rows])
    way = np.gradient(line)
    way /= np.abs(way) + 1e-9
    line = line - 1j * way * side * _BESIDE
    line = np.r_[line[0] - _LEAD_IN * way[0], line, line[-1] + _LEAD_IN * way[-1]]
    levels = points[np.r_[rows[0], rows, rows[-1]], 2]
    floors = ground.heights(from_planar(line, levels) + 2 * STEP * Z, 4 * STEP)
    # A route that starts or ends by the rail does not double back for the lead-in.
    begun = ((line - to_planar(route[0])) / way[0]).real > _SPACING
    ending = ((to_planar(route[-1]) - line) / way[-1]).real > _SPACING
    inside = np.maximum.accumulate(begun) & np.maximum.accumulate(ending[::-1])[::-1]
    if len(kept := np.flatnonzero(np.isfinite(floors) & inside)) < 2:
        return None
    return from_planar(line, floors).take(kept[simplified(line[kept], _SPACING / 8)], axis=0)
