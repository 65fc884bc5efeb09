"""Where the root is on every tick. The body is solved from this."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats
from ...math.filters import RATE
from .buffer import SampleBuffer

SETTLING = 30
"""Ticks after the root stops in which the last foot comes down."""
RUN_UP = 180
"""Ticks travelled before the first frame by a character that starts in stride."""


class TrajectoryWindow(NamedTuple):
    """A stretch of the trajectory: an array over ticks, or one value for all, in each field."""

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
    cruise: Floats
    """The target speed in m/s, or 0 if unknown. It selects a run before the root is fast."""


@dataclass(eq=False)
class Trajectory:
    """The root's samples so far, and the moments on the way that matter to the feet."""

    samples: SampleBuffer
    footholds: list[float] = field(default_factory=list)
    """Ticks at which the root is over a place where a foot must go."""
    arrivals: list[float] = field(default_factory=list)

    @staticmethod
    def standing(floor: float, heading: float, duck: float = 0.0) -> "Trajectory":
        first = np.array([0.0, 0.0, floor, heading, 0.0, duck, 0.0, 0.0])
        return Trajectory(SampleBuffer(first[:, None], 0))

    @property
    def now(self) -> int:
        """The last tick written."""
        return self.samples.end - 1

    @property
    def is_empty(self) -> bool:
        return self.samples.start == self.now == 0

    def point(self, tick: int | None = None) -> Floats:
        """(3,) of the root, by default at the end."""
        tick = self.now if tick is None else tick
        return self.samples.window(tick, tick + 1)[:3, 0].copy()

    def heading(self, tick: int | None = None) -> float:
        tick = self.now if tick is None else tick
        return float(self.samples.window(tick, tick + 1)[3, 0])

    def window(self, start: int, end: int) -> TrajectoryWindow:
        x, y, *rest = self.samples.window(start, end)
        return TrajectoryWindow(x + 1j * y, *rest)

    def extend(
        self, place: Floats, floor: ArrayLike, heading: ArrayLike, **more: ArrayLike
    ) -> None:
        """Add ticks. Fields of `TrajectoryWindow` that are not given are zero."""
        rows = np.zeros((8, len(place)))
        rows[0], rows[1], rows[2], rows[3] = place.real, place.imag, floor, heading
        for name, values in more.items():
            rows[TrajectoryWindow._fields.index(name) + 1] = values
        self.samples.append(rows)

    def stand(self, ticks: int, heading: Floats | None = None) -> None:
        """Stay in place, turning if there is a heading for each tick."""
        if ticks > 0:
            rows = np.repeat(self.samples.window(self.now, self.now + 1), ticks, axis=1)
            if heading is not None:
                rows[3], rows[4] = heading, 0.0
            self.samples.append(rows)

    def run_up(self, velocity: complex, heading: float, aimed: bool) -> None:
        """Prepend constant-velocity travel to an empty trajectory, to start in stride."""
        x, y, floor = self.point()
        self.samples.start = self.samples.end = -RUN_UP
        place = complex(x, y) + velocity * np.arange(-RUN_UP, 1) / RATE
        self.extend(place, floor, heading, aimed=aimed)

    def cut(self, last: int) -> None:
        """Drop the travel after a tick."""
        self.samples.cut(last + 1)
        self.footholds = [tick for tick in self.footholds if tick <= last]
        self.arrivals = [tick for tick in self.arrivals if tick <= last]

    def forget(self, before: int) -> None:
        """Drop what lies before a tick."""
        self.samples.forget(min(before, self.now))
        self.footholds = [tick for tick in self.footholds if tick > before]
        self.arrivals = [tick for tick in self.arrivals if tick > before]
