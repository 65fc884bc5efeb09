"""Rows of values over ticks that can grow, be cut short and forget their past."""

import numpy as np

from ...arrays import Floats


class SampleBuffer:
    """(rows, ticks) values for the ticks from `start` up to, but not including, `end`."""

    def __init__(self, values: Floats, start: int) -> None:
        self._values = values
        self.start = start
        self.end = start + values.shape[1]

    def append(self, values: Floats) -> None:
        used = self.end - self.start
        needed = used + values.shape[1]
        if needed > self._values.shape[1]:
            roomier = np.empty((len(self._values), max(needed, 2 * used)))
            roomier[:, :used] = self._values[:, :used]
            self._values = roomier
        self._values[:, used:needed] = values
        self.end = self.start + needed

    def cut(self, end: int) -> None:
        self.end = min(self.end, end)

    def forget(self, before: int) -> None:
        if before > self.start:
            self._values = self._values[:, before - self.start :]
            self.start = before

    def window(self, start: int, end: int) -> Floats:
        """The values of some ticks; beyond either end the nearest tick holds."""
        if self.start <= start and end <= self.end:
            return self._values[:, start - self.start : end - self.start]
        ticks = np.arange(start, end).clip(self.start, self.end - 1)
        return self._values[:, ticks - self.start]
