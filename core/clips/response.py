"""How long a character takes to answer its player, in seconds."""

import math
from dataclasses import dataclass

from ..math.filters import RATE
from ..motion.course import stopping_time, turning_time
from .clip_solver import ClipSolver
from .spec import ClipSet

LIFT_OFF = 0.15
_START, _STOP, _RIGHT_ANGLE = 0.6, 0.5, 0.5
_HARDEST_START, _HARDEST_STOP = 10.0, 12.0
"""m/s² past which a responsive character takes longer, as its feet could not keep up."""
_QUICKEST = 0.45
"""Seconds that an adult needs for the two steps of a start or a stop."""


@dataclass(frozen=True)
class Change:
    """A change of speed."""

    seconds: float
    """For which the speed changes evenly."""
    easing: float = 0.0
    """Seconds added by rounding that off."""
    least: float = 0.0
    """Seconds that its steps take, however soon the root is done."""


@dataclass(frozen=True, eq=False)
class Response:
    """A set's responsiveness, for one body."""

    solver: ClipSolver
    clips: ClipSet

    @property
    def is_quick(self) -> bool:
        return self.clips.responsiveness == "responsive"

    def start(self, speed: float) -> Change:
        """From rest to some m/s."""
        params = self.solver.params
        own = self.solver.space.speed(speed) / params.acceleration
        return self._change(speed, self.clips.acceleration, (_START, _HARDEST_START), own)

    def stop(self, speed: float) -> Change:
        own = stopping_time(self.solver.space.speed(speed), self.solver.params)
        return self._change(speed, self.clips.braking, (_STOP, _HARDEST_STOP), own)

    def turn(self, degrees: float) -> float:
        if self.is_quick:
            return _RIGHT_ANGLE * math.sqrt(max(abs(degrees), 90) / 90)
        return turning_time(math.radians(degrees), self.solver.params) * self._time_scale

    @property
    def _time_scale(self) -> float:
        return self.solver.space.tick * RATE

    def _change(
        self, speed: float, given: float | None, quick: tuple[float, float], own: float
    ) -> Change:
        """`own` is the style's time, in the solver's seconds."""
        scale = self._time_scale
        if given:
            return Change(speed / given, least=_QUICKEST * scale)
        if self.is_quick:
            return Change(max(quick[0], speed / quick[1]), least=_QUICKEST * scale)
        return Change(own * scale, self.solver.params.speed_easing * scale, _QUICKEST * scale)
