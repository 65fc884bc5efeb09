"""The description of how bones follow a Pose, before it is compiled into arrays."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from .anatomy import Anatomy
from .channels import Channel
from .hands import curls
from .neutral import Neutral
from .skeleton import NO_BONE


@dataclass(frozen=True, eq=False)
class RestOffset:
    """A rigid motion of the rest pose: a point x goes to joint + R @ turn @ (x - pivot).

    R and the joint are those of `source`: a role, `root`, or `world` for standing still.
    """

    source: str
    turn: Floats
    """(3, 3) from model space to the neutral pose."""
    pivot: Floats
    """(3,) in model space."""


STILL = RestOffset("world", np.eye(3), np.zeros(3))


@dataclass(frozen=True, eq=False)
class BoneBinding:
    """A bone that follows a role rigidly, whatever its parents do."""

    rest: RestOffset
    carried_by: int = NO_BONE
    """The driven bone that moves this one's head."""
    turned_by: tuple[int, ...] = (NO_BONE,)
    """The driven bone that turns its parent, or two if the parent is halfway between them."""
    turns: bool = True
    moves: bool = True
    """Whether it may get rotation and location keys. With neither, the rig itself poses it so."""


@dataclass(frozen=True, eq=False)
class Twist:
    """The angle by which a driven bone has turned against its parent, about an axis."""

    bone: int
    axis: Floats
    """(3,) in model space."""


@dataclass(frozen=True, eq=False)
class AxisDriver:
    """A bone that turns about one axis, on top of any binding that it has."""

    bone: int
    axis: Floats
    """(3,) in model space."""
    gain: float
    signal: str | Twist
    """A side, for that hand's finger curl."""
    slot: tuple[int, int, int] | None = None
    """A finger bone's side, finger and joint."""


@dataclass(eq=False)
class Plan:
    """Everything to key on one armature."""

    bindings: dict[int, BoneBinding]
    drivers: list[AxisDriver] = field(default_factory=list)
    switches: dict[Channel, float] = field(default_factory=dict)
    """Always keyed."""
    idle: dict[Channel, float] = field(default_factory=dict)
    """Must hold these values, so they are keyed where something else would set others."""


def rest_offsets(anatomy: Anatomy, neutral: Neutral) -> dict[str, RestOffset]:
    """The rest offset of each role."""
    frame = anatomy.frame
    return {
        role: RestOffset(role, neutral.turns[role] @ frame, frame.T @ anatomy.at[role])
        for role in neutral.body.roles
    }


def finger_drivers(anatomy: Anatomy, neutral: Neutral) -> list[AxisDriver]:
    """The curl of every finger bone."""
    return [
        AxisDriver(bone, axis, gain, side, (SIDES.index(side), finger, joint))
        for side, digits in neutral.digits.items()
        for bone, axis, gain, finger, joint in curls(
            anatomy, side, digits, neutral.turns[f"hand.{side}"]
        )
    ]
