"""An agent's path as timed with no other agents about, cut into cells of equal time.

Avoidance is then two choices: how many cells to pass in each step, and in which lane.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..math.filters import running_max, smooth
from ..math.interpolation import smoothstep
from ..math.planar import to_planar
from ..motion.environment.ground_profile import SPACING
from .environment import CrowdEnvironment
from .lanes import LANES, CentreLine, centre_line
from .people import Person
from .routes import AgentRoute, Stay

CELL = 0.1
"""Seconds."""
_ACCELERATION = 0.9
_LATERAL_ACCELERATION = 1.0
"""m/s² sideways."""
_TURNING = 1.5
"""Radians a second."""
_HIDDEN = 1.0
"""Seconds out of sight before an entrance, and as many after an exit."""
_SHUFFLE, _CLOSING_UP = 0.7, 1.3
"""m/s in a queue and through a hinged door; and metres over which the lanes close up."""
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
    """Also on a ride."""
    present: Mask
    """False between an exit and the next entrance."""
    lane_costs: Floats
    """(cells, lanes): what a step in each lane costs, infinite where there is no room."""
    edges: Floats
    """(cells, 2): the leftmost and the rightmost lane that walls leave free."""
    route: Ints
    spread: Floats
    """The share of their width that the lanes have. They close up towards a stay and in a queue."""
    queue: Floats
    """Metres to the head of the queue that it leads to, at most its length; else 0."""
    turn: Floats
    """Seconds from the start of the plan at which that head is free; else NaN."""
    patient: Mask
    """Where waiting is expected."""
    stay: Floats
    """Seconds since the route's stay began; NaN while walking."""
    due: Floats
    """Seconds from the start of the plan at which a stay's cell must be passed; else NaN."""

    def __len__(self) -> int:
        return len(self.place)


def joined(paths: Sequence[TimedPath]) -> TimedPath:
    """The paths end to end."""
    return TimedPath(
        *(np.concatenate([getattr(path, f.name) for path in paths]) for f in fields(TimedPath))
    )


def timed_path(
    routes: Sequence[AgentRoute], person: Person, env: CrowdEnvironment, keep: str, seconds: float
) -> TimedPath:
    """The path along all routes and through their stays, none of which lasts over `seconds`."""
    paths, first = [], 0
    for index, route in enumerate(routes, 1):
        if route.stay or route.leaves or index == len(routes):
            rests = bool(first and routes[first - 1].stay), bool(route.stay)
            if route.begun is None:
                paths.append(_walked(routes[first:index], first, person, env, keep, rests))
            if route.stay:
                paths.append(_stayed(route.stay, index - 1, env, seconds))
            first = index
    return joined(paths)


def _stayed(stay: Stay, route: int, env: CrowdEnvironment, seconds: float) -> TimedPath:
    moments, points = np.arange(0, min(stay.seconds, seconds), CELL), env.space.inward(stay.points)
    times, zeros = np.nan_to_num(stay.times, posinf=seconds), np.zeros(len(moments))
    place = np.interp(moments, times, to_planar(points))
    return TimedPath(
        place=place,
        floor=np.interp(moments, times, points[:, 2]),
        left=zeros + 1j,
        stride=np.abs(np.diff(place, prepend=place[0])),
        stairs=np.full(len(moments), stay.ride is not None),
        present=zeros == 0,
        lane_costs=np.zeros((len(moments), len(LANES)), np.float32),
        edges=np.zeros((len(moments), 2)),
        route=np.full(len(moments), route),
        spread=zeros,
        queue=zeros,
        turn=zeros + np.nan,
        patient=zeros > 0,
        stay=moments,
        due=moments + (np.nan if stay.due is None else stay.due),
    )


def _walked(
    routes: Sequence[AgentRoute],
    first: int,
    person: Person,
    env: CrowdEnvironment,
    keep: str,
    rests: tuple[bool, bool],
) -> TimedPath:
    """Along consecutive routes, numbered from `first`. `rests` says which ends are at rest."""
    line = centre_line(routes, env)
    to_end = np.arange(len(line.place))[::-1] * SPACING
    in_queue, stops = to_end < routes[-1].queue, _stops(line, routes)
    cruise = np.where(in_queue | line.doorway, _SHUFFLE, env.space.speed(person.speed))
    # Nobody stops before an escalator.
    walks_on = (stay := routes[-1].stay) is not None and stay.ride is not None and stay.due is None
    cruise[to_end < 0.3 * walks_on] = _SHUFFLE
    resting = [*stops, *[0] * rests[0], *[-1] * (rests[1] and not walks_on)]
    speed = _speeds(line, cruise, math.sqrt(env.space.size / person.size), resting)
    spread = np.ones(len(to_end))
    for rest, distance in zip(rests, (to_end[::-1], to_end - routes[-1].queue), strict=True):
        spread *= smoothstep(distance, 0, _CLOSING_UP) if rest else 1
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
    free = np.where(line.free[nearest], LANES, 0)
    present = (moments >= 0) & (moments <= times[-1])
    return TimedPath(
        place,
        line.ground.floor[nearest],
        np.interp(at, all_samples, line.left),
        np.abs(np.diff(place, prepend=2 * place[0] - place[1])),
        line.ground.climb[nearest] != 0,
        present,
        _lane_costs(line, keep)[nearest].astype(np.float32),
        np.column_stack([free.max(axis=1), free.min(axis=1)]),
        first + np.searchsorted(line.ends[:-1], at),
        np.interp(at, all_samples, spread),
        np.minimum(to_end, routes[-1].queue)[nearest],
        np.full(len(at), routes[-1].turn),
        in_queue[nearest],
        np.full(len(at), np.nan),
        np.full(len(at), np.nan),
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


def _speeds(line: CentreLine, cruise: Floats, cadence: float, stops: list[int]) -> Floats:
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
