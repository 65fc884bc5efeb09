"""The solver's own space, in which every body is the size of the reference body.

Lengths are divided by the body's size and times by its square root. Gravity is then the same
number for everyone, and a figure measured on people holds for a doll and for a giant.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats, Point
from ...body import REFERENCE_LEG, Body
from ...errors import InputError
from ...math.filters import RATE
from ...retiming import TimeWarp
from ...stage import Stage

MOST_TICKS = 450_000
"""The longest shot: a little over two hours for an adult."""


@dataclass(frozen=True, eq=False)
class Space:
    """Converts between the scene and the solver."""

    origin: Floats
    """(3,) in the scene. Solving near zero keeps precision in a far-flung set."""
    units: float
    """Scene units in one of the solver's metres."""
    size: float
    """The body's real size against the reference."""
    fps: float
    first_frame: int
    warp: TimeWarp | None = None
    """Between the scene's frames and those that a locked performance is solved for."""

    @staticmethod
    def around(body: Body, origin: Point, stage: Stage) -> "Space":
        units = body.leg / REFERENCE_LEG
        size = units * stage.unit_scale
        return Space(np.array(origin, float), units, size, stage.fps, stage.first_frame)

    @property
    def tick(self) -> float:
        """Real seconds in a tick."""
        return math.sqrt(self.size) / RATE

    def inward(self, points: ArrayLike) -> Floats:
        return np.asarray((np.asarray(points, float) - self.origin) / self.units)

    def outward(self, points: ArrayLike) -> Floats:
        return np.asarray(np.asarray(points) * self.units + self.origin)

    def speed(self, real: float) -> float:
        """The solver's speed for one in real metres a second."""
        return real / math.sqrt(self.size)

    def real_speed(self, speed: float) -> float:
        return speed * math.sqrt(self.size)

    def ticks(self, seconds: float) -> int:
        return round(seconds / self.tick)

    def tick_at(self, frame: float) -> float:
        rows = frame - self.first_frame
        return float(self.ticks_in(rows)) if self.warp else rows / self.fps / self.tick

    def frame_at(self, tick: float) -> float:
        rows = float(self.rows_at(tick)) if self.warp else tick * self.tick * self.fps
        return self.first_frame + rows

    def ticks_in(self, rows: ArrayLike) -> Floats:
        """The ticks at some numbers of frames after the first."""
        solved = _warped(rows, *self.warp) if self.warp else np.asarray(rows)
        return np.asarray(solved / self.fps / self.tick)

    def rows_at(self, ticks: ArrayLike) -> Floats:
        """The numbers of frames after the first at some ticks."""
        rows = np.asarray(ticks) * self.tick * self.fps
        return _warped(rows, *self.warp[::-1]) if self.warp else rows

    def seconds_at(self, tick: float) -> float:
        """Since the first frame."""
        return float(self.rows_at(tick)) / self.fps if self.warp else tick * self.tick

    def along(self, track: Floats, ticks: Floats) -> Floats:
        """(ticks, 3) scene positions of a track that has a row for each frame."""
        rows = self.rows_at(ticks)
        axes = [np.interp(rows, np.arange(len(track)), axis) for axis in np.transpose(track)]
        return np.stack(axes, axis=1)


def _warped(rows: ArrayLike, given: Floats, wanted: Floats) -> Floats:
    """As an offset, which goes on unchanged past both ends."""
    return np.asarray(rows + np.interp(np.asarray(rows), given, wanted - given))


def too_long(space: Space) -> InputError:
    frames = min(MOST_TICKS, round(space.frame_at(MOST_TICKS)) - space.first_frame)
    return InputError(
        f"The shot lasts over {frames:,} frames. Shorten it, or split it into several."
    )
