"""Times a path: how far along it the character is on each tick."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE, padded

_SETTLING = (0.36, 0.02, 0.09)
"""The share of `deceleration` used in coming to rest, as a polynomial in the speed.

People brake hard from a run, but take 1.0 to 1.5 s over the last metre a second.
"""
_SPEEDS = np.linspace(0, 100, 2001)


def settling_share(speed: Any) -> Any:
    return np.minimum(_SETTLING[0] + speed * (_SETTLING[1] + speed * _SETTLING[2]), 1.0)


_middles = (_SPEEDS[1:] + _SPEEDS[:-1]) / 2
_SETTLING_WORK = np.append(0, np.cumsum(_middles * _SPEEDS[1] / settling_share(_middles)))
"""The stopping distance from each of `_SPEEDS`, times the deceleration."""


def settling_speed(distance: Any, deceleration: Any) -> Any:
    """The speed from which a character comes to rest at its ease within a distance."""
    return np.sqrt(np.interp(distance * deceleration, _SETTLING_WORK, _SPEEDS**2))


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    """The speed at each sample of a path, and the tick on which it is passed."""

    along: Floats
    speed: Floats
    raw_ticks: Floats
    """Before easing, which delays a start from rest by half its length."""
    easing: int
    """An even number of ticks."""

    @property
    def duration(self) -> float:
        return float(self.raw_ticks[-1] + self.easing / 2 + self._delay)

    @property
    def _delay(self) -> int:
        return 0 if self.speed[0] else self.easing // 2

    def tick_at(self, along: Floats | float) -> Floats:
        return np.asarray(np.interp(along, self.along, self.raw_ticks) + self._delay)

    def distances(self) -> Floats:
        """On each tick from the first after the start until the end."""
        early = self.easing // 2 - self._delay
        ticks = np.arange(1, np.ceil(self.duration) + early + 1)
        index = np.minimum(np.searchsorted(self.raw_ticks, ticks) - 1, len(self.along) - 2)
        span = (self.raw_ticks[index + 1] - self.raw_ticks[index]) / RATE
        time = np.minimum((ticks - self.raw_ticks[index]) / RATE, span)
        gain = (self.speed[index + 1] - self.speed[index]) / span
        distances = np.append(0, self.along[index] + time * (self.speed[index] + gain * time / 2))
        longer = padded(distances, self.easing, 0)
        longer[: self.easing] = np.arange(-self.easing, 0) * self.speed[0] / RATE
        # A running mean turns each jump of acceleration into a ramp and loses no distance.
        eased = np.convolve(longer, np.full(self.easing + 1, 1 / (self.easing + 1)), "valid")
        return np.asarray(eased[1 + early :])


@dataclass(frozen=True, eq=False)
class AccelerationLimits:
    """How hard the speed may change: one value, or one for each sample."""

    acceleration: Floats | float
    deceleration: Floats | float
    easing: int
    """Ticks over which a change of acceleration is spread."""


def speed_profile(
    along: Floats, limit: Floats, least: Floats, effort: AccelerationLimits, in_stride: bool
) -> SpeedProfile:
    """The quickest pace under a limit, from and to rest, yet never slower than `least`."""
    spacing = along[1]
    squared = limit**2
    squared[-1] = 0.0
    if not in_stride:
        squared[0] = 0.0
    gained = np.cumsum(np.broadcast_to(2 * spacing * effort.acceleration, along.shape))
    lost = np.cumsum(np.broadcast_to(2 * spacing * effort.deceleration, along.shape))
    squared = np.minimum.accumulate(squared - gained) + gained
    squared = np.minimum.accumulate((squared + lost)[::-1])[::-1] - lost
    speed = np.maximum(np.sqrt(np.maximum(squared, 0.0)), least)
    ticks = np.append(0, np.cumsum(2 * spacing * RATE / (speed[1:] + speed[:-1] + 1e-12)))
    return SpeedProfile(along, speed, ticks, effort.easing)
