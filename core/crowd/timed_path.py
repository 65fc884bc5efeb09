"""An agent's path as timed with no other agents about, cut into cells of equal time.

Avoidance is then two choices: how many cells to pass in each step, and in which lane.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..math.filters import running_max, smooth
from ..motion.environment.ground_profile import SPACING
from .environment import CrowdEnvironment
from .lanes import LANES, CentreLine, centre_line
from .people import Person
from .routes import AgentRoute

CELL = 0.1
"""Seconds."""
_ACCELERATION = 0.9
_LATERAL_ACCELERATION = 1.0
"""m/s² sideways."""
_TURNING = 1.5
"""Radians a second."""
_HIDDEN = 1.0
"""Seconds out of sight before an entrance, and as many after an exit."""
_ASIDE = 0.38
"""Metres from the middle of a passage at which people like to walk."""


@dataclass(frozen=True, eq=False)
class TimedPath:
    """Each array has a row for each cell. Places and directions are x + iy."""

    place: Floats
    floor: Floats
    left: Floats
    stride: Floats
    """Metres from the last cell, with none for the jump from an exit to an entrance."""
    stairs: Mask
    present: Mask
    """False between an exit and the next entrance."""
    lane_costs: Floats
    """(cells, lanes): what a step in each lane costs, infinite where there is no room."""
    route: Ints

    def __len__(self) -> int:
        return len(self.place)


def joined(paths: Sequence[TimedPath]) -> TimedPath:
    """The paths end to end."""
    return TimedPath(
        *(np.concatenate([getattr(path, f.name) for path in paths]) for f in fields(TimedPath))
    )


def timed_path(
    routes: Sequence[AgentRoute], first: int, person: Person, env: CrowdEnvironment, keep: str
) -> TimedPath:
    """The path along consecutive routes, numbered from `first`."""
    line = centre_line(routes, env)
    cruise = env.space.speed(person.speed)
    stops = _stops(line, routes)
    speed = _speeds(line, cruise, math.sqrt(env.space.size / person.size), list(stops))
    times = np.append(0, np.cumsum(2 * SPACING / (speed[1:] + speed[:-1])))
    samples = np.arange(len(times), dtype=float)
    for stop in sorted(stops, reverse=True):
        times = np.concatenate([times[: stop + 1], times[stop:] + stops[stop]])
        samples = np.insert(samples, stop, stop)
    before, after = _HIDDEN * routes[0].enters, _HIDDEN * routes[-1].leaves
    moments = np.arange(-before, times[-1] + after, CELL)
    at = np.interp(moments, times, samples)
    nearest, all_samples = np.rint(at).astype(int), np.arange(len(line.place))
    place = np.interp(at, all_samples, line.place)
    for end, beyond in ((0, np.minimum(moments, 0)), (-1, np.maximum(moments - times[-1], 0))):
        place += beyond * speed[end] * np.gradient(line.place)[end] / SPACING
    present = (moments >= 0) & (moments <= times[-1])
    return TimedPath(
        place,
        line.ground.floor[nearest],
        np.interp(at, all_samples, line.left),
        np.abs(np.diff(place, prepend=2 * place[0] - place[1])),
        line.ground.climb[nearest] != 0,
        present,
        _lane_costs(line, keep)[nearest].astype(np.float32),
        first + np.searchsorted(line.ends[:-1], at),
    )


def _stops(line: CentreLine, routes: Sequence[AgentRoute]) -> dict[int, float]:
    """Seconds of pause by sample. Nobody stops on stairs, in a doorway or just before one."""
    tight = (line.free.sum(axis=1) < 0.6 * len(LANES)) | (line.ground.climb != 0)
    fit = np.flatnonzero(~running_max(tight, round(1.0 / SPACING))[:-25])
    fit, stops = fit[fit > 25], dict[int, float]()
    for route, start, end in zip(routes, [0, *line.ends], line.ends, strict=False):
        if route.pause and len(fit):
            wanted = start + route.pause_at * (end - start)
            stop = int(fit[np.abs(fit - wanted).argmin()])
            if abs(stop - wanted) < 3 / SPACING and all(abs(stop - at) > 40 for at in stops):
                stops[stop] = route.pause
    return stops


def _speeds(line: CentreLine, cruise: float, cadence: float, stops: list[int]) -> Floats:
    course = np.unwrap(np.angle(np.gradient(line.place)))
    bend = np.abs(smooth(np.gradient(course), 3)) / SPACING + 1e-9
    cornering = np.maximum(np.minimum(np.sqrt(_LATERAL_ACCELERATION / bend), _TURNING / bend), 0.15)
    limit = np.minimum(cruise * line.ground.ease, line.ground.stair_speed * cadence)
    squared = np.minimum(limit, cornering) ** 2
    squared[stops] = 0
    gained = np.arange(len(squared)) * 2 * SPACING * _ACCELERATION
    squared = np.minimum.accumulate(squared - gained) + gained
    squared = np.minimum.accumulate((squared + gained)[::-1])[::-1] - gained
    return np.asarray(np.sqrt(np.maximum(squared, 1e-6)))


def _lane_costs(line: CentreLine, keep: str) -> Floats:
    """Keeping to one side is what leaves room on stairs for someone who is planned later."""
    # A step passes several samples, and the lanes that are chosen get smoothed.
    free = ~_spread(~line.free, round(0.45 / SPACING))
    right = np.where(free, LANES, np.inf).min(axis=1)
    left = np.where(free, LANES, -np.inf).max(axis=1)
    liked = np.clip((left + right) / 2 + _ASIDE * (1 if keep == "left" else -1), right, left)
    narrow = np.where(left - right < 1.3, 5.0, 0.5)
    swing = np.abs(np.gradient(line.left))[:, None] / SPACING * np.abs(LANES)
    cost = narrow[:, None] * (LANES - liked[:, None]) ** 2 + 6 * swing**2
    cost = np.where(free & (swing < 0.45), cost, np.inf)
    # The best lane costs nothing, or else waiting before a costly stretch would beat walking it.
    return np.asarray(cost - cost.min(axis=1, keepdims=True))


def _spread(marks: Mask, radius: int) -> Mask:
    """Whether any row within `radius` is marked, column by column."""
    counts = np.cumsum(np.pad(marks, ((radius + 1, radius), (0, 0))), axis=0)
    return np.asarray(counts[2 * radius + 1 :] > counts[: -2 * radius - 1])
