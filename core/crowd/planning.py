"""Prioritised planning: each agent avoids those planned before it, whose plans do not change."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..arrays import Floats, Ints
from ..body import Body
from ..errors import InputError
from .company import formation, half_width, widened
from .environment import LEAD_IN, CrowdEnvironment
from .errands import Errands
from .parts import Part, cast_of
from .people import Person, Rng, person_of, radius_of
from .plan import Plan, TimedStay
from .routes import AgentRoute
from .scheduling import USUAL_RATE, Schedule, Scheduler
from .spec import Crowd
from .timed_path import CELL, TimedPath, timed_path
from .traffic import STEP, AgentTrack, Traffic
from .walk import Walk

_TRIES, _TRIES_IN_PART = 40, 14
_LONGEST_WAIT = 5.0
"""Seconds of being held up after which a route is dropped for another."""
_FOR_EVER = 1e6
"""Seconds."""
_STARTS = 12
"""Cells on which a person may be found at the start."""
_WALKING = round((LEAD_IN + 0.5) / STEP)
"""Steps from the start for which a walker is on the move."""


class NoRoomError(InputError):
    """Every way of one person is blocked."""

    def __init__(self, number: int | str) -> None:
        super().__init__(
            f"There is no room for person {number}: every way is blocked by the others. Use fewer "
            "people, a larger area, or more entrances and exits."
        )


class CrowdPlanner:
    """Holds the settled tracks of one crowd and of whoever it gives way to."""

    def __init__(
        self, crowd: Crowd, env: CrowdEnvironment, others: Iterable[AgentTrack] = ()
    ) -> None:
        self._crowd, self._env, self.cast = crowd, env, cast_of(crowd, env)
        self.traffic = Traffic(env)
        self._slots: dict[int, int] = {}
        self._companions: dict[int, AgentTrack] = {}
        """The tracks that were kept for those whose leader is planned."""
        for track in others:
            self.traffic.add(track)

    def plan(self, number: int, roll: int, body: Body) -> Plan:
        """Plan a person, in place of their earlier plan. Whoever is re-rolled walks alone."""
        crowd, env = self._crowd, self._env
        person = person_of(crowd, number, roll, body, env.stage)
        part = Part() if roll else self.cast.parts.get(number, Part())
        if number in self._slots:
            self.traffic.remove(self._slots.pop(number))
        if part.kind == "together" and number != part.party[0]:
            track = self._companions.pop(number, None)
            plan = track and Plan(replace(person, phones=False), track, part)
            plan = plan or _Search(crowd, env, self.traffic, person, Part()).run()[0]
        else:
            plan, tracks = _Search(crowd, env, self.traffic, person, part).run()
            self._companions.update(zip(part.party[1:], tracks, strict=False))
        self._slots[number] = self.traffic.add(plan.track)
        return plan

    def settle(self, plans: Iterable[Plan]) -> bool:
        """Put other tracks in place of some people's, unless one would touch anybody."""
        plans = list(plans)
        before = [
            self.traffic.remove(self._slots[it.person.number])
            for it in plans
            if it.person.number in self._slots
        ]
        fits = not before or all(self.traffic.first_clash(it.track) is None for it in plans)
        for plan, track in zip(plans, [it.track for it in plans] if fits else before, strict=True):
            number = plan.person.number
            self._slots[number] = self.traffic.add(track, self._slots.get(number))
        return fits


class _Search:
    """Tries routes until some fit the traffic, keeping those that were done before a failure."""

    def __init__(
        self, crowd: Crowd, env: CrowdEnvironment, traffic: Traffic, person: Person, part: Part
    ) -> None:
        self._crowd, self._env, self._traffic, self._person = crowd, env, traffic, person
        self._rng = Rng(crowd.seed, "errands", person.number, person.roll)
        self._errands = Errands(env, crowd, person, part, self._rng)
        self._radius = radius_of(person.body, env.stage)
        self._routes: list[AgentRoute] = []
        self._head_start = 0.0
        """The share of the first route, or of the first visit, that is already behind them."""

    def run(self) -> tuple[Plan, list[AgentTrack]]:
        """The plan, and the tracks of any companions."""
        failures, furthest = 0, 0
        while failures < _TRIES:
            if failures == _TRIES_IN_PART and self._errands.part.kind != "walk":
                self._errands.part, self._routes = Part(), []
            path, starts, walking = self._path()
            found, cells = self._attempt(path, starts, walking)
            if not isinstance(found, int):
                return found
            failures = 0 if found > furthest + 40 else failures + 1
            furthest = found if failures == 0 else furthest
            self._drop_from(int(path.route[cells[max(found - 4 - 4 * failures, 0)]]))
        raise NoRoomError(self._person.number)

    def _attempt(
        self, path: TimedPath, starts: range, walking: int
    ) -> tuple[tuple[Plan, list[AgentTrack]] | int, Ints]:
        """What `run` gives, or the step on which it fails; and the cell after each step."""
        env, traffic, space, part = self._env, self._traffic, self._env.space, self._errands.part
        abreast = len(part.party) if part.kind == "together" else 1
        path, radius = widened(path, abreast), self._radius / space.units + half_width(abreast)
        scheduler = Scheduler(path, traffic, radius, space.speed(self._person.running_from))
        schedule = scheduler.schedule(starts, walking)
        if (step := _first_fault(path, schedule, traffic.steps)) is not None:
            return step, schedule.cells
        walk = Walk(path, schedule, traffic.frames, env)
        track, *mates = tracks = [
            AgentTrack(env.frames, space.outward(places), self._radius)
            for places in (formation(walk, abreast) if abreast > 1 else [walk.places()])
        ]
        clashes = [it for it in map(traffic.first_clash, tracks) if it is not None]
        for one, other in combinations(tracks, 2):
            clashes.extend(env.frames[one.touches(other, env.frames, space.units)][:1])
        if clashes:
            return int(np.searchsorted(traffic.frames, min(clashes))), schedule.cells
        stays = _timed_stays(path, walk.at, self._routes, env)
        person = self._person
        is_free = part.kind in ("walk", "queue", "sit") and not any(it.stay.ride for it in stays)
        person = replace(
            person, phones=person.phones and is_free, has_bag=person.has_bag and part.kind != "sit"
        )
        return (Plan(person, track, part, stays, walk.swerve()), mates), schedule.cells

    def _drop_from(self, route: int) -> None:
        del self._routes[route:]
        while (
            self._env.door_pairs
            and self._routes
            and not (self._routes[-1].leaves or self._routes[-1].stay)
        ):
            self._routes.pop()

    def _path(self) -> tuple[TimedPath, range, int]:
        """A path long enough for the whole shot, where it is joined, and the steps to be walked."""
        routes, needed = self._routes, (self._traffic.steps + 1) * USUAL_RATE + 2 * _STARTS
        if not routes:
            routes += self._errands.after(None, 0.0)
            # Starts are spread evenly over the floors, but none is on stairs or far from a door.
            rise = np.ptp(routes[0].path.points[:, 2]) / self._env.space.units
            is_long = routes[0].enters or (rise > 1 and not self._env.site.views)
            self._head_start = self._rng.between(0, 0.9) * (is_long and not routes[0].queue)
        first, wanted = routes[0], needed * CELL
        is_queuing = (
            first.queue and len(first.path.points) == 2 and first.stay and not first.stay.ride
        )
        while True:
            while (seconds := self._seconds()) < wanted:
                routes += self._errands.after(routes[-1], seconds)
            longest = 2 * needed * CELL + (first.begun or 0)
            path = timed_path(routes, self._person, self._env, self._crowd.keep, longest)
            walked = np.count_nonzero(
                (path.route < self._first_trip_length()) & np.isnan(path.stay)
            )
            if first.begun is not None:
                starts = range(start := round(first.begun / CELL), start + 1)
            elif is_queuing:
                starts = range(walked + _STARTS)
            else:
                starts = range(start := int(self._head_start * walked), start + _STARTS)
            if len(path) - starts.stop >= needed:
                return path, starts, _WALKING * (first.begun is None and not is_queuing)
            wanted = self._seconds() + (needed - len(path) + starts.stop) * CELL

    def _first_trip_length(self) -> int:
        ends = (n for n, route in enumerate(self._routes, 1) if route.leaves or route.stay)
        return next(ends, len(self._routes)) if self._env.door_pairs else 1

    def _seconds(self) -> float:
        """Roughly how long the routes last from the start."""
        space, seconds = self._env.space, 0.0
        for index, route in enumerate(self._routes):
            legs = np.diff(route.path.points, axis=0) / space.units
            level = np.hypot(legs[:, 0], legs[:, 1]).sum() / space.speed(self._person.speed)
            walk = float(level + 2.5 * np.abs(legs[:, 2]).sum() + route.pause)
            seconds += walk * (1 - self._head_start * (index < self._first_trip_length()))
            if route.stay:
                seconds = (
                    float(np.fmax(seconds, route.turn)) + route.stay.seconds - (route.begun or 0)
                )
        return seconds


def _first_fault(path: TimedPath, schedule: Schedule, steps: int) -> int | None:
    """The step at which a person is stuck, or is kept waiting for too long."""
    cells, span = schedule.cells, round(_LONGEST_WAIT / STEP)
    held = (cells[span:] - cells[:-span] <= USUAL_RATE) & (path.present & ~path.patient)[
        cells[span:]
    ]
    if held.any():
        return int(held.argmax())
    return len(cells) - 1 if len(cells) <= steps else None


def _timed_stays(
    path: TimedPath, at: Floats, routes: list[AgentRoute], env: CrowdEnvironment
) -> tuple[TimedStay, ...]:
    stays = []
    for index, route in enumerate(routes):
        cells = np.flatnonzero((path.route == index) & np.isfinite(path.stay))
        if route.stay and len(rows := np.flatnonzero((at >= cells[0]) & (at <= cells[-1]))):
            row = rows[len(rows) // 2]
            began = env.frames[row] - (at[row] - cells[0]) * CELL * env.rate
            times = np.minimum(route.stay.times, _FOR_EVER)
            stays.append(TimedStay(route.stay, began + times * env.rate))
    return tuple(stays)
