"""Prioritised planning: each agent avoids those planned before it, whose plans never change."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..body import Body
from ..errors import InputError
from ..math.filters import smooth
from ..math.planar import from_planar
from .environment import LEAD_IN, CrowdEnvironment
from .gaze import gaze_of
from .lanes import LANES
from .people import Person, Rng, person_of, radius_of
from .routes import AgentRoute, next_routes
from .scheduling import USUAL_RATE, Schedule, Scheduler
from .spec import Crowd
from .timed_path import CELL, TimedPath, joined, timed_path
from .traffic import STEP, AgentTrack, Traffic

_TRIES = 40
_LONGEST_WAIT = 5.0
"""Seconds of being held up after which a route is dropped for another."""
_STARTS = 12
"""Cells on which a person may be found at the start."""


@dataclass(frozen=True, eq=False)
class Plan:
    """What one person does, in the scene."""

    person: Person
    track: AgentTrack
    gaze: Floats
    """(frames, 3): what they look at."""


class CrowdPlanner:
    """Holds the settled tracks of one crowd and of whoever it gives way to."""

    def __init__(
        self, crowd: Crowd, env: CrowdEnvironment, others: Iterable[AgentTrack] = ()
    ) -> None:
        self._crowd, self._env = crowd, env
        self._traffic = Traffic(env)
        self._slots: dict[int, int] = {}
        for track in others:
            self._traffic.add(track)

    def plan(self, number: int, roll: int, body: Body) -> Plan:
        """Plan a person, in place of their earlier plan. Raises InputError if there is no room."""
        crowd, env = self._crowd, self._env
        person = person_of(crowd, number, roll, body, env.stage)
        if number in self._slots:
            self._traffic.remove(self._slots.pop(number))
        plan = _Search(crowd, env, self._traffic, person).run()
        self._slots[number] = self._traffic.add(plan.track)
        return plan


class _Search:
    """Tries routes until some fit the traffic, keeping those that were done before a failure."""

    def __init__(
        self, crowd: Crowd, env: CrowdEnvironment, traffic: Traffic, person: Person
    ) -> None:
        self._crowd, self._env, self._traffic, self._person = crowd, env, traffic, person
        self._rng = Rng(crowd.seed, "errands", person.number, person.roll)
        self._radius = radius_of(person.body, env.stage)
        self._routes: list[AgentRoute] = []
        self._head_start = 0.0
        """The share of the first route, or of the first visit, that is already behind them."""

    def run(self) -> Plan:
        env, traffic, space = self._env, self._traffic, self._env.space
        fastest = space.speed(self._person.running_from)
        failures, furthest = 0, 0
        while failures < _TRIES:
            path, start = self._path()
            scheduler = Scheduler(path, traffic, self._radius / space.units, fastest)
            schedule = scheduler.schedule(
                range(start, start + _STARTS), round((LEAD_IN + 0.5) / STEP)
            )
            step = _first_fault(path, schedule, traffic.steps)
            if step is None:
                at, places = _positions(path, schedule, traffic.frames, env)
                track = AgentTrack(env.frames, space.outward(places), self._radius)
                clash = traffic.first_clash(track)
                if clash is None:
                    gaze = gaze_of(path, at, places, self._person, env, self._rng)
                    return Plan(self._person, track, space.outward(gaze))
                step = int(np.searchsorted(traffic.frames, clash))
            failures = 0 if step > furthest + 40 else failures + 1
            furthest = step if failures == 0 else furthest
            self._drop_from(int(path.route[schedule.cells[max(step - 4 - 4 * failures, 0)]]))
        raise InputError(
            f"There is no room for person {self._person.number}: every way is blocked by the "
            "others. Use fewer people, a larger area, or more entrances and exits."
        )

    def _drop_from(self, route: int) -> None:
        del self._routes[route:]
        while self._env.door_pairs and self._routes and not self._routes[-1].leaves:
            self._routes.pop()

    def _path(self) -> tuple[TimedPath, int]:
        """A path long enough for the whole shot, and the cell on which it is joined."""
        routes, needed = self._routes, (self._traffic.steps + 1) * USUAL_RATE + _STARTS
        if not routes:
            routes += next_routes(self._env, self._crowd, self._rng, None)
            # Starts are spread evenly over the floors, but none is on stairs or far from a door.
            rise = np.ptp(routes[0].path.points[:, 2]) / self._env.space.units
            self._head_start = self._rng.between(0, 0.9) * (routes[0].enters or rise > 1)
        wanted = needed * CELL
        while True:
            while self._seconds() < wanted:
                routes += next_routes(self._env, self._crowd, self._rng, routes[-1])
            path = joined([
                timed_path(trip, first, self._person, self._env, self._crowd.keep)
                for first, trip in _trips(routes)
            ])  # fmt: skip
            start = int(self._head_start * np.count_nonzero(path.route < self._first_trip_length()))
            if len(path) - start >= needed:
                return path, start
            wanted = self._seconds() + (needed - len(path) + start) * CELL

    def _first_trip_length(self) -> int:
        return len(next(_trips(self._routes))[1]) if self._env.door_pairs else 1

    def _seconds(self) -> float:
        """Roughly how long the routes last from the start."""
        space, seconds = self._env.space, []
        for route in self._routes:
            legs = np.diff(route.path.points, axis=0) / space.units
            level = np.hypot(legs[:, 0], legs[:, 1]).sum() / space.speed(self._person.speed)
            seconds.append(float(level + 2.5 * np.abs(legs[:, 2]).sum() + route.pause))
        return (
            sum(seconds) - self._head_start * sum(seconds[: self._first_trip_length()])
            if seconds
            else 0.0
        )


def _trips(routes: list[AgentRoute]) -> Iterator[tuple[int, list[AgentRoute]]]:
    """Runs of routes that are walked without leaving, and the index of each one's first."""
    borders = [0, *(index for index, route in enumerate(routes) if index and route.enters)]
    for start, end in itertools.pairwise([*borders, len(routes)]):
        yield start, routes[start:end]


def _first_fault(path: TimedPath, schedule: Schedule, steps: int) -> int | None:
    """The step at which a person is stuck, or is kept waiting for too long."""
    cells, span = schedule.cells, round(_LONGEST_WAIT / STEP)
    held = (cells[span:] - cells[:-span] <= USUAL_RATE) & path.present[cells[span:]]
    if held.any():
        return int(held.argmax())
    return len(cells) - 1 if len(cells) <= steps else None


def _positions(
    path: TimedPath, schedule: Schedule, steps: Floats, env: CrowdEnvironment
) -> tuple[Floats, Floats]:
    """On each frame, the fractional cell and the (3,) place, which is NaN while out of sight."""
    cells = np.arange(len(path))
    at = _eased(np.interp(env.frames, steps, schedule.cells), round(0.5 * env.rate))
    # Lanes are blended over distance and not time, so that nobody drifts sideways while standing.
    walked = np.cumsum(path.stride) + cells * 1e-9
    even = np.arange(walked[0], walked[-1] + 0.1, 0.05)
    aside = smooth(np.interp(even, walked[schedule.cells], LANES[schedule.lanes]), 16)
    aside = np.interp(np.interp(at, cells, walked), even, aside)
    place = np.interp(at, cells, path.place) + aside * np.interp(at, cells, path.left)
    places = from_planar(place, np.interp(at, cells, path.floor))
    places[np.interp(at, cells, path.present) < 1] = np.nan
    return at, places


def _eased(curve: Floats, radius: int) -> Floats:
    """Smoothed, keeping its slope at both ends."""
    longer = np.pad(curve, radius, "reflect", reflect_type="odd")
    return smooth(longer, radius)[radius : radius + len(curve)]
