"""The timing of a jump, and the path of the hips through it."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .signals import RATE, spline
from .track import Leap
from .tuning import Params

_ON_TOES, _ON_ONE_LEG = 0.0, -0.04
"""The hips against standing height as the ground is left and met: from both feet, from one."""
_HARDEST = 38.0
"""m/s² that legs give when they push off or catch a fall."""


@dataclass(frozen=True)
class Flight:
    """The arc of a jump."""

    apex: float
    """Of the hips, above standing on the floor that is left."""
    rise: float
    """From that floor to the one landed on."""
    running: bool
    gravity: float

    @property
    def _ends(self) -> tuple[float, float]:
        contact = _ON_ONE_LEG if self.running else _ON_TOES
        return self.apex - contact, self.apex - self.rise - contact

    @property
    def speeds(self) -> tuple[float, float]:
        """Upwards on leaving and downwards on landing."""
        up, down = (math.sqrt(2 * self.gravity * height) for height in self._ends)
        return up, down

    @property
    def seconds(self) -> float:
        return sum(self.speeds) / self.gravity

    def leap(self, liftoff: float, floor: float, params: Params) -> Leap:
        up, down = self.speeds
        dip = params.jump_crouch * (0.7 if self.running else 1.0) + min(0.011 * up**2, 0.25)
        dip = min(dip, 0.5)
        landing_dip = min(params.landing_absorb * down, params.max_landing_dip)
        land = liftoff + RATE * self.seconds
        start = liftoff - RATE * (0.45 if self.running else 0.3 + 1.35 * dip)
        end = land + RATE * (params.landing_time + landing_dip)
        floors = (floor, floor + self.rise)
        return Leap(start, liftoff, land, end, dip, landing_dip, self.apex, floors, self.running)


def flight(
    params: Params, running: bool, height: float | None, rise: float, distance: float | None
) -> Flight:
    """The arc for a jump of a given height, or to a point, or by `jump_speed`."""
    contact = _ON_ONE_LEG if running else _ON_TOES
    apex = contact + params.jump_speed**2 / (2 * params.gravity)
    if height is not None:
        apex = height
    elif distance is not None:
        # A hop for a short way, and about 35° for a long one.
        apex = max(rise, 0.0) + 0.12 + (0.1 if running else 0.16) * distance
    lowest = max(rise + 0.1, 0.0) if rise > 0.02 else 0.0
    return Flight(max(apex, lowest + contact + 0.015), rise, running, params.gravity)


def pushing_ticks(speed: float) -> float:
    """How long the foot of a running jump is down."""
    return min(22.0, RATE * 0.62 / (speed + 1e-6))


def hip_heights(
    leap: Leap, ticks: Floats, usual: Floats, standing: float, reach: Floats
) -> tuple[slice, Floats]:
    """The ticks that a jump covers and the height of the hips on them.

    `usual` is their height without the jump, and `reach` the most that the planted legs allow.
    """
    contact = _ON_ONE_LEG if leap.running else _ON_TOES
    before, after = (floor + standing for floor in leap.floors)
    first, last = (min(max(t - ticks[0], 0), len(ticks) - 1) for t in (leap.liftoff, leap.land))
    leave = min(before + contact, reach[math.floor(first)])
    meet = min(after + contact, reach[math.ceil(last)])
    # The arc keeps its apex and its time even where a leg cannot hold the hips as high as planned.
    top = max(before + leap.apex, leave + 0.005, meet + 0.005)
    roots, air = (math.sqrt(top - leave), math.sqrt(top - meet)), leap.land - leap.liftoff
    up, down = (2 * root * sum(roots) / air for root in roots)
    low = min(before - leap.dip, leave - 0.03)
    lower = min(after - leap.landing_dip, meet - _room_to_stop(down))
    push = min(2 * (leave - low) / up, 0.55 * (leap.liftoff - leap.start))
    catch = min(2 * (meet - lower) / down, 0.45 * (leap.end - leap.land))

    def as_usual(tick: float) -> tuple[float, float, float]:
        early, now, late = np.interp([tick - 1, tick, tick + 1], ticks, usual)
        return tick, now, (late - early) / 2

    knots = [
        as_usual(leap.start),
        (leap.liftoff - push, low, 0.0),
        (leap.liftoff, leave, up),
        (leap.land, meet, -down),
        (leap.land + catch, lower, 0.0),
        as_usual(leap.end),
    ]
    span = slice(*np.searchsorted(ticks, [leap.start, leap.end]))
    return span, spline(ticks[span], knots)


def _room_to_stop(fall: float) -> float:
    """However stiff the landing is set to be, the hips need some way to stop in."""
    return min((fall * RATE) ** 2 / (4 * _HARDEST), 0.2)
