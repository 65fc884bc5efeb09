"""The timing and the ballistic arc of a jump."""

import math
from dataclasses import dataclass

from ...math.filters import RATE
from .parameters import Params

ON_TOES, ON_ONE_LEG = 0.0, -0.04
"""The hips against standing height as the ground is left and met: from both feet, from one."""
_STANDING_DIP, _RUNNING_DIP = (0.022, 0.17), (0.005, 0.08)
"""Metres added to the countermovement for each (m/s)² of take-off, and the most that is added."""
_RUNNING_CROUCH = 0.7
"""The share of `jump_crouch` that a running jump uses."""
_DEEPEST = 0.5
"""The deepest countermovement, in metres."""
_RUN_UP, _GATHER, _GATHER_PER_DIP = 0.45, 0.3, 1.35
"""Seconds before take-off that a jump starts: running, standing, and for each metre of dip."""
_HOP = 0.12
"""Metres of apex above the higher floor in a jump to a point."""
_RUNNING_APEX = 0.1
"""Added to that for each metre jumped on the move."""
_STANDING_APEX = 0.16
"""Added to that for each metre jumped from standing."""
_STEP_UP = 0.02
"""A landing this many metres above the take-off has an edge to clear."""
_EDGE_CLEARANCE = 0.1
"""Metres by which that edge is cleared."""
_LEAST_FLIGHT = 0.015
"""Metres that the hips rise in the smallest jump."""
_LONGEST_PUSH = 22.0
"""The most ticks for which the take-off foot of a running jump is down."""
_PUSH_LENGTH = 0.62
"""Metres travelled while it is down."""


@dataclass(frozen=True)
class JumpPlan:
    """One jump. Times are ticks; heights are of the hips, above where they stand."""

    start: float
    liftoff: float
    land: float
    end: float
    countermovement: float
    landing_dip: float
    apex: float
    """Above standing on the floor that it leaves."""
    floors: tuple[float, float]
    """The height of the floor that it leaves, and of the one that it lands on."""
    running: bool
    """From one foot to the other, on the move."""


@dataclass(frozen=True)
class BallisticArc:
    """The arc of a jump."""

    apex: float
    """Of the hips, above standing on the floor that is left."""
    rise: float
    """From that floor to the one landed on."""
    running: bool
    gravity: float

    @property
    def _ends(self) -> tuple[float, float]:
        contact = ON_ONE_LEG if self.running else ON_TOES
        return self.apex - contact, self.apex - self.rise - contact

    @property
    def speeds(self) -> tuple[float, float]:
        """Upwards on leaving and downwards on landing."""
        up, down = (math.sqrt(2 * self.gravity * height) for height in self._ends)
        return up, down

    @property
    def seconds(self) -> float:
        return sum(self.speeds) / self.gravity

    def jump(self, liftoff: float, floor: float, params: Params) -> JumpPlan:
        up, down = self.speeds
        gain, most = _RUNNING_DIP if self.running else _STANDING_DIP
        countermovement = params.jump_crouch * (_RUNNING_CROUCH if self.running else 1.0)
        countermovement = min(countermovement + min(gain * up**2, most), _DEEPEST)
        landing_dip = min(params.landing_absorb * down, params.max_landing_dip)
        land = liftoff + RATE * self.seconds
        lead = _RUN_UP if self.running else _GATHER + _GATHER_PER_DIP * countermovement
        start = liftoff - RATE * lead
        end = land + RATE * (params.landing_time + landing_dip)
        floors = (floor, floor + self.rise)
        return JumpPlan(
            start, liftoff, land, end, countermovement, landing_dip, self.apex, floors, self.running
        )


def ballistic_arc(
    params: Params, running: bool, height: float | None, rise: float, distance: float | None
) -> BallisticArc:
    """The arc for a jump of a given height, or to a point, or by `jump_speed`."""
    contact = ON_ONE_LEG if running else ON_TOES
    apex = contact + params.jump_speed**2 / (2 * params.gravity)
    if height is not None:
        apex = height
    elif distance is not None:
        apex = max(rise, 0.0) + _HOP + (_RUNNING_APEX if running else _STANDING_APEX) * distance
    lowest = max(rise + _EDGE_CLEARANCE, 0.0) if rise > _STEP_UP else 0.0
    return BallisticArc(max(apex, lowest + contact + _LEAST_FLIGHT), rise, running, params.gravity)


def pushing_ticks(speed: float) -> float:
    """How long the foot of a running jump is down."""
    return min(_LONGEST_PUSH, RATE * _PUSH_LENGTH / (speed + 1e-6))
