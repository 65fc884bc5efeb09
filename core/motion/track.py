"""Where the root travels, and what happens on the way. The body is solved from this."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..terrain.ground import Surface
from .signals import RATE, ease
from .tape import Tape

RUN_UP = 180
"""Ticks travelled before the first frame by a character that starts in stride."""


class Travel(NamedTuple):
    """A stretch of the track: an array over ticks, or one value for all, in each field."""

    place: Floats
    """x + iy."""
    floor: Floats
    heading: Floats
    aimed: Floats
    """1 where the facing is held apart from the direction of travel."""
    duck: Floats
    """How far the head must come down to pass under what is above."""
    climb: Floats
    """1 on a flight of stairs going up, -1 going down."""


@dataclass(frozen=True)
class Leap:
    """One jump. Times are ticks; heights are of the hips, above where they stand."""

    start: float
    liftoff: float
    land: float
    end: float
    dip: float
    landing_dip: float
    apex: float
    """Above standing on the floor that it leaves."""
    floors: tuple[float, float]
    """The height of the floor that it leaves, and of the one that it lands on."""
    running: bool
    """From one foot to the other, on the move."""


@dataclass(frozen=True, eq=False)
class Reach:
    """A hand sent to a surface. Times are ticks; `release` is infinite while it holds."""

    side: int
    start: float
    contact: float
    release: float
    point: Floats
    normal: Floats
    surface: Surface | None
    """What the palm slides along, where it is known by name."""
    slides: bool


@dataclass(frozen=True, eq=False)
class Gaze:
    """Something looked at from one tick until another."""

    start: float
    end: float
    target: Floats
    """(frames, 3) in the scene; the last row holds."""


@dataclass(eq=False)
class Track:
    """All that direction has decided so far."""

    tape: Tape
    footholds: list[float] = field(default_factory=list)
    """Ticks at which the root is over a place where a foot must go."""
    leaps: list[Leap] = field(default_factory=list)
    reaches: list[Reach] = field(default_factory=list)
    gazes: list[Gaze] = field(default_factory=list)
    crouches: list[tuple[float, float, float]] = field(default_factory=list)
    """The first tick, last tick and new amount of each change."""
    arrivals: list[float] = field(default_factory=list)

    @staticmethod
    def standing(floor: float, heading: float, duck: float = 0.0) -> "Track":
        return Track(Tape(np.array([[0.0], [0.0], [floor], [heading], [0.0], [duck], [0.0]]), 0))

    @property
    def now(self) -> int:
        """The last tick written."""
        return self.tape.end - 1

    def point(self, tick: int | None = None) -> Floats:
        """(3,) of the root, by default at the end."""
        tick = self.now if tick is None else tick
        return self.tape.window(tick, tick + 1)[:3, 0].copy()

    def heading(self, tick: int | None = None) -> float:
        tick = self.now if tick is None else tick
        return float(self.tape.window(tick, tick + 1)[3, 0])

    def window(self, start: int, end: int) -> Travel:
        x, y, *rest = self.tape.window(start, end)
        return Travel(x + 1j * y, *rest)

    def extend(
        self, place: Floats, floor: ArrayLike, heading: ArrayLike, **more: ArrayLike
    ) -> None:
        """Add ticks. Fields of `Travel` that are not given are zero."""
        rows = np.zeros((7, len(place)))
        rows[0], rows[1], rows[2], rows[3] = place.real, place.imag, floor, heading
        for name, values in more.items():
            rows[Travel._fields.index(name) + 1] = values
        self.tape.append(rows)

    def stand(self, ticks: int, heading: Floats | None = None) -> None:
        """Stay in place, turning if there is a heading for each tick."""
        if ticks > 0:
            rows = np.repeat(self.tape.window(self.now, self.now + 1), ticks, axis=1)
            if heading is not None:
                rows[3], rows[4] = heading, 0.0
            self.tape.append(rows)

    def run_up(self, velocity: complex, heading: float, aimed: bool) -> None:
        """Give a track that has not begun a past of even travel, to start in stride."""
        x, y, floor = self.point()
        self.tape.start = self.tape.end = -RUN_UP
        self.extend(
            complex(x, y) + velocity * np.arange(-RUN_UP, 1) / RATE, floor, heading, aimed=aimed
        )

    def cut(self, last: int) -> None:
        """Drop the travel after a tick."""
        self.tape.cut(last + 1)
        self.footholds = [tick for tick in self.footholds if tick <= last]
        self.arrivals = [tick for tick in self.arrivals if tick <= last]

    def forget(self, before: int) -> None:
        """Drop what lies before a tick."""
        self.tape.forget(min(before, self.now))
        self.footholds = [tick for tick in self.footholds if tick > before]
        self.arrivals = [tick for tick in self.arrivals if tick > before]
        self.leaps = [leap for leap in self.leaps if leap.end > before]
        self.reaches = [reach for reach in self.reaches if reach.release > before]
        self.gazes = [gaze for gaze in self.gazes if gaze.end > before]
        while len(self.crouches) > 1 and self.crouches[1][1] < before:
            del self.crouches[0]

    @property
    def crouch_wanted(self) -> float:
        return self.crouches[-1][2] if self.crouches else 0.0

    def crouch(self, ticks: Floats) -> Floats:
        """The amount of crouch over rising ticks."""
        amount = np.zeros(len(ticks))
        for start, end, wanted in self.crouches:
            if end <= ticks[0]:
                amount[:] = wanted
            elif start < ticks[-1]:
                amount += (wanted - amount) * ease(ticks, start, end)
        return amount
