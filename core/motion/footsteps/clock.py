"""Reads a gait at single ticks, and converts between ticks and steps."""

import bisect

import numpy as np

from ...math.filters import RATE
from ..data.gait import Gait
from ..data.parameters import pick


class GaitClock:
    """A phase here counts steps from the start of the gait's window.

    The stepper works one step at a time, where Python's lists are quicker than arrays.
    """

    def __init__(self, gait: Gait) -> None:
        self.gait, self.first, self.last = gait, float(gait.ticks[0]), len(gait.ticks) - 1
        self.phases: list[float] = (np.cumsum(gait.cadence) / RATE).tolist()
        self._places: list[list[complex]] = gait.places.tolist()

    def index(self, tick: float) -> int:
        index = int(tick - self.first + 0.5)
        return index if 0 <= index <= self.last else 0 if index < 0 else self.last

    def period(self, tick: float) -> float:
        return RATE / float(self.gait.cadence.item(self.index(tick)))

    def phase(self, tick: float) -> float:
        index = min(max(int(tick - self.first), 0), self.last - 1)
        low, high = self.phases[index : index + 2]
        return low + (high - low) * (tick - self.first - index)

    def tick(self, phase: float) -> float:
        index = min(max(bisect.bisect(self.phases, phase) - 1, 0), self.last - 1)
        low, high = self.phases[index : index + 2]
        return self.first + index + (float(phase) - low) / (high - low)

    def place(self, side: int, tick: float) -> complex:
        at = min(max(tick - self.first, 0), self.last - 1e-9)
        low, high = self._places[side][int(at) : int(at) + 2]
        return low + (high - low) * (at % 1)

    def param(self, name: str, tick: float) -> float:
        return float(pick(getattr(self.gait.params, name), self.index(tick)))
