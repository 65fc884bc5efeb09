"""The proportions of one humanoid: all that the motion knows about a rig."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Floats

REFERENCE_LEG = 0.879
"""Hip to knee to ankle, in metres, of the 1.83 m body that the defaults describe."""
SIDES = ("L", "R")


class Flesh(NamedTuple):
    """How far the skin is from the bones where it meets a seat or a hand, in leg lengths."""

    seat: float = 0.105
    """Below the hip joints, sitting."""
    thigh: float = 0.085
    lap: float = 0.085
    """Behind the middle of the thigh bone, and in front of it."""
    rump: float = 0.14
    back: float = 0.15
    belly: float = 0.13
    """From the hip joints: back to the buttocks and the shoulder blades, and forward."""
    flank: float = 0.1
    """Outside the upper part of the thigh bone."""


@dataclass(frozen=True, eq=False)
class Body:
    """A humanoid in the neutral pose, in scene units.

    Neutral: Z up, facing -Y, its left towards +X, the origin on the floor below the middle of
    the hip joints. The trunk stands upright with its own curve. Knee and ankle are straight below
    the hip, the sole is flat and the foot points to -Y. Elbow and wrist are straight below the
    shoulder joint, the palm faces the thigh and the thumb is in front. Knees and elbows hinge
    about X. With legs of unequal length, the sole of the shorter hangs above the floor.
    """

    joints: Mapping[str, Floats]
    """(3,) position of each joint by role.

    Always: `hips` (the middle of the hip joints), `head`, and `thigh`, `shin`, `foot`,
    `upper_arm`, `forearm`, `hand` with `.L` and `.R`. Where the rig has them: `spine.0` upwards,
    `neck.0` upwards, `shoulder.L/R` (the clavicle's root) and `toe.L/R`.
    """
    ankle_height: tuple[float, float]
    """Of the left and right ankle above the flat sole."""
    heel: float
    """How far behind the ankle the sole ends."""
    ball: float
    """How far ahead of the ankle the foot rolls off; the toe joint, where there is one, wins."""
    tip: float
    """How far ahead of the ankle the sole ends."""
    foot_width: float
    height: float
    """From the floor to the top of the head."""
    half_width: float
    """From the middle to the outside of a hanging arm: the room it needs beside a wall."""
    palm: tuple[float, float]
    """The middle of the palm's skin: how far below the wrist, and how far towards the thigh."""
    arm_clearance: float = 0.0
    """Radians by which the arms must be held out to hang clear of the trunk and hips."""
    flesh: Flesh = Flesh()  # noqa: RUF009 - a tuple

    @cached_property
    def roles(self) -> tuple[str, ...]:
        """The joints, parents before children: the order of `Pose.rotations`."""
        return tuple(self.parents)

    @cached_property
    def parents(self) -> dict[str, str | None]:
        """The joint that carries each joint."""
        spine, neck = self.chain("spine"), self.chain("neck")
        chest = spine[-1] if spine else "hips"
        chains = [("hips", spine), (chest, (*neck, "head"))]
        for side in SIDES:
            arm = [f"{part}.{side}" for part in ("shoulder", "upper_arm", "forearm", "hand")]
            leg = [f"{part}.{side}" for part in ("thigh", "shin", "foot", "toe")]
            chains += [(chest, tuple(arm)), ("hips", tuple(leg))]
        parents: dict[str, str | None] = {"hips": None}
        for parent, chain in chains:
            present = [role for role in chain if role in self.joints]
            parents.update(zip(present, [parent, *present], strict=False))
        return parents

    @cached_property
    def leg(self) -> float:
        """Hip to knee to ankle, the mean of both sides."""
        return sum(self.length(f"thigh.{side}", f"foot.{side}") for side in SIDES) / 2

    def chain(self, part: str) -> tuple[str, ...]:
        """The roles of the `spine` or the `neck`, from the bottom up."""
        count = sum(role.startswith(f"{part}.") for role in self.joints)
        return tuple(f"{part}.{index}" for index in range(count))

    def length(self, start: str, end: str) -> float:
        """The distance between two joints."""
        return float(np.linalg.norm(self.joints[end] - self.joints[start]))

    def scaled(self, factor: float) -> "Body":
        """The same proportions at another size."""
        return replace(
            self,
            joints={role: at * factor for role, at in self.joints.items()},
            ankle_height=(self.ankle_height[0] * factor, self.ankle_height[1] * factor),
            palm=(self.palm[0] * factor, self.palm[1] * factor),
            **{
                name: getattr(self, name) * factor
                for name in ("heel", "ball", "tip", "foot_width", "height", "half_width")
            },
        )

    @staticmethod
    def average(height: float = 1.83) -> "Body":
        """An ordinary adult of the given height."""
        middle = {
            "hips": (0, 0, 0.964),
            "spine.0": (0, 0.012, 1.09),
            "spine.1": (0, 0.018, 1.22),
            "spine.2": (0, 0.026, 1.36),
            "neck.0": (0, 0.034, 1.54),
            "head": (0, 0.008, 1.65),
        }
        left = {
            "thigh": (0.092, 0, 0.964),
            "shin": (0.092, 0, 0.524),
            "foot": (0.092, 0, 0.085),
            "toe": (0.092, -0.14, 0.02),
            "shoulder": (0.04, 0.02, 1.48),
            "upper_arm": (0.19, 0.034, 1.48),
            "forearm": (0.19, 0.034, 1.185),
            "hand": (0.19, 0.034, 0.915),
        }
        joints = {role: np.array(at, float) for role, at in middle.items()}
        for part, (x, y, z) in left.items():
            joints |= {f"{part}.L": np.array([x, y, z]), f"{part}.R": np.array([-x, y, z])}
        adult = Body(joints, (0.085, 0.085), 0.06, 0.14, 0.21, 0.1, 1.83, 0.25, (0.065, 0.018))
        return adult.scaled(height / 1.83)
