"""A schedule along a path, smoothed into a place on each frame. In the planner's space."""

import numpy as np

from ..arrays import Floats
from ..math.filters import smooth
from ..math.planar import from_planar
from .environment import CrowdEnvironment
from .lanes import LANES
from .plan import Swerve
from .scheduling import Schedule
from .timed_path import TimedPath

SAMPLE = 0.05
"""Metres between the samples of `Walk.way`."""


class Walk:
    def __init__(
        self, path: TimedPath, schedule: Schedule, steps: Floats, env: CrowdEnvironment
    ) -> None:
        """`steps` are the frames on which the schedule's steps end."""
        self.path, self._schedule, self.env = path, schedule, env
        self._cells = np.arange(len(path))
        self.at = eased(np.interp(env.frames, steps, schedule.cells), round(0.5 * env.rate))
        """The fractional cell on each frame."""
        self.walked = np.cumsum(path.stride) + self._cells * 1e-9
        """Metres to each cell."""
        self.way = np.arange(self.walked[0], self.walked[-1] + 2 * SAMPLE, SAMPLE)
        """Even distances along the whole path."""

    def of(self, values: Floats, at: Floats | None = None) -> Floats:
        """Values by cell, on each frame or at other fractional cells."""
        return np.interp(self.at if at is None else at, self._cells, values)

    def places(self, at: Floats | None = None) -> Floats:
        """(frames, 3); NaN while out of sight."""
        path, aside = self.path, self._blended(LANES[self._schedule.lanes], at)
        place = self.of(path.place, at) + aside * self.of(path.left, at)
        places = from_planar(place, self.of(path.floor, at))
        places[self.of(path.present, at) < 1] = np.nan
        return places

    def swerve(self) -> Swerve:
        cells, units = self._schedule.cells, self.env.space.units
        costs, aside = self.path.lane_costs[cells], self._blended(LANES[self._schedule.lanes])
        free = np.where(np.isfinite(costs), LANES, np.nan) * ~self.path.stairs[cells, None]
        left, right = (self._blended(end(free, axis=1)) for end in (np.nanmax, np.nanmin))
        liked, room = self._blended(LANES[costs.argmin(axis=1)]), [left - aside, aside - right]
        return Swerve(self.of(self.path.left), (aside - liked) * units, np.array(room) * units)

    def _blended(self, lanes: Floats, at: Floats | None = None) -> Floats:
        """Over distance and not time, so that nobody drifts sideways while standing."""
        along = smooth(np.interp(self.way, self.walked[self._schedule.cells], lanes), 16)
        blend = np.interp(self.of(self.walked, at), self.way, along)
        return np.asarray(blend * self.of(self.path.spread, at))


def eased(curve: Floats, radius: int) -> Floats:
    """Smoothed, keeping its slope at both ends."""
    longer = np.pad(curve, radius, "reflect", reflect_type="odd")
    return smooth(longer, radius)[radius : radius + len(curve)]
