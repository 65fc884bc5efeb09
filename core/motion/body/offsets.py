"""What other causes than the gait add to the body's curves, before springs and leg reach act."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from ...arrays import Floats
from ..data.context import Context
from ..data.gait import Gait
from ..data.timeline import Timeline
from .phase import GaitPhase


@dataclass(eq=False)
class Offsets:
    """Zero, or arrays over ticks: (2, ticks) for the arms. Lengths are metres, angles radians.

    Yaw and twist are to the left, roll and bend lean to the left, pitch and lean bow forward.
    """

    pelvis_shift: Floats | float = 0.0
    """Left + i·back, as the legs face."""
    pelvis_height: Floats | float = 0.0
    pelvis_yaw: Floats | float = 0.0
    pelvis_roll: Floats | float = 0.0
    pelvis_pitch: Floats | float = 0.0
    lean: Floats | float = 0.0
    bend: Floats | float = 0.0
    twist: Floats | float = 0.0
    hunch: Floats | float = 0.0
    """The chest's pitch against the lower back."""
    head_yaw: Floats | float = 0.0
    head_roll: Floats | float = 0.0
    head_pitch: Floats | float = 0.0
    arm_forward: Floats | float = 0.0
    arm_out: Floats | float = 0.0
    arm_twist: Floats | float = 0.0
    elbow: Floats | float = 0.0
    arm_turn: Floats | float = 0.0
    """(3, 2, ticks): a rotation vector for each whole arm, as the chest faces."""
    wrist: Floats | float = 0.0
    hand_twist: Floats | float = 0.0
    collar_forward: Floats | float = 0.0
    collar_drop: Floats | float = 0.0
    knee_out: Floats | float = 0.0

    def add(self, **curves: Floats) -> None:
        for name, curve in curves.items():
            setattr(self, name, getattr(self, name) + curve)


BodyOffset: TypeAlias = Callable[[Context, Timeline, Gait, GaitPhase], Mapping[str, Floats]]
"""Gives curves by the name of a field of `Offsets`."""
