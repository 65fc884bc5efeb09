"""Plans people one at a time, each round all who are settled. No plan changes an earlier one."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..body import Body
from ..errors import InputError
from ..motion.signals import smooth
from ..motion.space import raised
from .errands import Errand, next_errands
from .lines import LANES
from .looks import gaze_of
from .people import Dice, Person, person_of, radius_of
from .spec import Crowd
from .timing import USUAL, Schedule, Timer
from .traffic import STEP, Presence, Traffic
from .venue import LEAD_IN, Venue
from .ways import CELL, Way, joined, way_of

_TRIES = 40
_LONGEST_WAIT = 5.0
"""Seconds held up, after which a person would rather have gone somewhere else."""
_STARTS = 12
"""Cells on which a person may be found at the start."""


@dataclass(frozen=True, eq=False)
class Plan:
    """What one person does, in the scene."""

    person: Person
    presence: Presence
    gaze: Floats
    """(frames, 3): what they look at."""


class Planner:
    """Holds the settled courses of one crowd and of whoever it gives way to."""

    def __init__(self, crowd: Crowd, venue: Venue, others: Iterable[Presence] = ()) -> None:
        self._crowd, self._venue = crowd, venue
        self._traffic = Traffic(venue)
        self._slots: dict[int, int] = {}
        for presence in others:
            self._traffic.add(presence)

    def plan(self, number: int, roll: int, body: Body) -> Plan:
        """Plan a person, in place of their earlier plan. Raises InputError if there is no room."""
        crowd, venue = self._crowd, self._venue
        person = person_of(crowd, number, roll, body, venue.stage)
        if number in self._slots:
            self._traffic.remove(self._slots.pop(number))
        plan = _Search(crowd, venue, self._traffic, person).run()
        self._slots[number] = self._traffic.add(plan.presence)
        return plan


class _Search:
    """Tries errands until some fit the traffic, keeping those that were done before a failure."""

    def __init__(self, crowd: Crowd, venue: Venue, traffic: Traffic, person: Person) -> None:
        self._crowd, self._venue, self._traffic, self._person = crowd, venue, traffic, person
        self._dice = Dice(crowd.seed, "errands", person.number, person.roll)
        self._radius = radius_of(person.body, venue.stage)
        self._errands: list[Errand] = []
        self._head_start = 0.0
        """The share of the first errand, or of the first visit, that is already behind them."""

    def run(self) -> Plan:
        venue, traffic, space = self._venue, self._traffic, self._venue.space
        fastest = space.speed(self._person.running_from)
        failures, furthest = 0, 0
        while failures < _TRIES:
            way, start = self._way()
            timer = Timer(way, traffic, self._radius / space.units, fastest)
            schedule = timer.schedule(range(start, start + _STARTS), round((LEAD_IN + 0.5) / STEP))
            step = _first_fault(way, schedule, traffic.steps)
            if step is None:
                at, places = _course(way, schedule, traffic.frames, venue)
                presence = Presence(venue.frames, space.outward(places), self._radius)
                clash = traffic.first_clash(presence)
                if clash is None:
                    gaze = gaze_of(way, at, places, self._person, venue, self._dice)
                    return Plan(self._person, presence, space.outward(gaze))
                step = int(np.searchsorted(traffic.frames, clash))
            failures = 0 if step > furthest + 40 else failures + 1
            furthest = step if failures == 0 else furthest
            self._give_up(int(way.errand[schedule.cells[max(step - 4 - 4 * failures, 0)]]))
        raise InputError(
            f"There is no room for person {self._person.number}: every way is blocked by the "
            "others. Use fewer people, a larger area, or more entrances and exits."
        )

    def _give_up(self, errand: int) -> None:
        del self._errands[errand:]
        while self._venue.passages and self._errands and not self._errands[-1].leaves:
            self._errands.pop()

    def _way(self) -> tuple[Way, int]:
        """A way long enough for the whole shot, and the cell on which it is joined."""
        errands, needed = self._errands, (self._traffic.steps + 1) * USUAL + _STARTS
        if not errands:
            errands += next_errands(self._venue, self._crowd, self._dice, None)
            # Starts are spread evenly over the floors, but none is on stairs or far from a door.
            rise = np.ptp(errands[0].route.points[:, 2]) / self._venue.space.units
            self._head_start = self._dice.between(0, 0.9) * (errands[0].enters or rise > 1)
        wanted = needed * CELL
        while True:
            while self._seconds() < wanted:
                errands += next_errands(self._venue, self._crowd, self._dice, errands[-1])
            way = joined([
                way_of(trip, first, self._person, self._venue, self._crowd.keep)
                for first, trip in _trips(errands)
            ])  # fmt: skip
            start = int(self._head_start * np.count_nonzero(way.errand < self._opening()))
            if len(way) - start >= needed:
                return way, start
            wanted = self._seconds() + (needed - len(way) + start) * CELL

    def _opening(self) -> int:
        return len(next(_trips(self._errands))[1]) if self._venue.passages else 1

    def _seconds(self) -> float:
        """Roughly how long the errands last from the start."""
        space, seconds = self._venue.space, []
        for errand in self._errands:
            legs = np.diff(errand.route.points, axis=0) / space.units
            level = np.hypot(legs[:, 0], legs[:, 1]).sum() / space.speed(self._person.speed)
            seconds.append(float(level + 2.5 * np.abs(legs[:, 2]).sum() + errand.pause))
        return sum(seconds) - self._head_start * sum(seconds[: self._opening()]) if seconds else 0.0


def _trips(errands: list[Errand]) -> Iterator[tuple[int, list[Errand]]]:
    """Runs of errands that are walked without leaving, and the index of each one's first."""
    borders = [0, *(index for index, errand in enumerate(errands) if index and errand.enters)]
    for start, end in itertools.pairwise([*borders, len(errands)]):
        yield start, errands[start:end]


def _first_fault(way: Way, schedule: Schedule, steps: int) -> int | None:
    """The step at which a person is stuck, or is kept waiting for too long."""
    cells, span = schedule.cells, round(_LONGEST_WAIT / STEP)
    held = (cells[span:] - cells[:-span] <= USUAL) & way.present[cells[span:]]
    if held.any():
        return int(held.argmax())
    return len(cells) - 1 if len(cells) <= steps else None


def _course(way: Way, schedule: Schedule, steps: Floats, venue: Venue) -> tuple[Floats, Floats]:
    """On each frame, the fractional cell and the (3,) place, which is NaN while out of sight."""
    cells = np.arange(len(way))
    at = _eased(np.interp(venue.frames, steps, schedule.cells), round(0.5 * venue.rate))
    # Lanes are blended over distance and not time, so that nobody drifts sideways while standing.
    walked = np.cumsum(way.stride) + cells * 1e-9
    even = np.arange(walked[0], walked[-1] + 0.1, 0.05)
    aside = smooth(np.interp(even, walked[schedule.cells], LANES[schedule.lanes]), 16)
    aside = np.interp(np.interp(at, cells, walked), even, aside)
    place = np.interp(at, cells, way.place) + aside * np.interp(at, cells, way.left)
    places = raised(place, np.interp(at, cells, way.floor))
    places[np.interp(at, cells, way.present) < 1] = np.nan
    return at, places


def _eased(curve: Floats, radius: int) -> Floats:
    """Smoothed, keeping its slope at both ends."""
    longer = np.pad(curve, radius, "reflect", reflect_type="odd")
    return smooth(longer, radius)[radius : radius + len(curve)]
