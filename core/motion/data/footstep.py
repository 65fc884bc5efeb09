"""One contact of one foot with the ground."""

import math
from dataclasses import dataclass

from .jump import JumpPlan

LONG_AGO = -1e6


@dataclass(slots=True)
class Footstep:
    """One stance of one foot. Times are ticks."""

    side: int
    at: complex
    """Below the ankle."""
    yaw: float
    strike: float
    midstance: float
    """When the root is over it."""
    lifted: float
    """When the foot left its last footstep for this one."""
    jump: JumpPlan | None = None
    """The jump that the foot arrives from."""
    toe_off: float = math.inf
    height: float = 0.0
    normal: complex = 0j
    """x + iy of the ground's unit normal."""
    moved: complex = 0j
    """How far the ground or a pin has moved it from where the stride put it."""
    stagger: complex = 0j
    """The offset of a final footstep from the symmetrical stance."""
    cramped: bool = False
    """Whether its heel would meet a step if it pivoted."""
    is_hop: bool = False
    """Whether it is a second landing of the foot within one stride."""

    @property
    def planned(self) -> complex:
        return self.at - self.moved - self.stagger
