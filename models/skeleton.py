"""The mannequin's joints, in metres, with its arms hanging; it faces -Y and its left is +X."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Point
from .lofts import rotation

PREFIX = "mixamorig:"
HEIGHT = 1.83
HIP, KNEE, ANKLE = (0.092, 0.0, 0.9639), (0.092, -0.007, 0.524), (0.092, 0.0, 0.085)
BALL = (0.092, -0.14, 0.018)
SHOULDER, ELBOW, WRIST = (0.19, 0.026, 1.472), (0.19, 0.032, 1.18), (0.19, 0.026, 0.915)
ARM_RAISE = rotation(1, -42)
"""Turns the hanging left arm about its shoulder into the rest pose, an A."""


class Bone(NamedTuple):
    name: str
    parent: str | None
    head: Floats
    tail: Floats
    z_axis: Floats
    """Sets the roll, so that joints hinge about their own X."""


class Digit(NamedTuple):
    """A finger, straight down its own -Z from its root."""

    root: Point
    """From the wrist."""
    turn: Floats
    lengths: tuple[float, float, float]
    radius: float


DIGITS = {
    "Thumb": Digit(
        (-0.006, -0.014, -0.018),
        rotation(2, -32) @ rotation(0, -36) @ rotation(2, 70),
        (0.045, 0.033, 0.029),
        0.0118,
    ),
    "Index": Digit((0.0, -0.031, -0.099), rotation(0, -4), (0.043, 0.025, 0.023), 0.0102),
    "Middle": Digit((0.002, -0.0095, -0.102), rotation(0, 0), (0.047, 0.029, 0.024), 0.0104),
    "Ring": Digit((0.001, 0.0115, -0.099), rotation(0, 3), (0.044, 0.027, 0.023), 0.0098),
    "Pinky": Digit((-0.002, 0.0305, -0.092), rotation(0, 7), (0.035, 0.021, 0.021), 0.0088),
}
_TRUNK = {
    "Hips": (0.0, 0.006, 1.0),
    "Spine": (0.0, 0.012, 1.09),
    "Spine1": (0.0, 0.016, 1.21),
    "Spine2": (0.0, 0.024, 1.33),
    "Neck": (0.0, 0.03, 1.54),
    "Head": (0.0, 0.008, 1.65),
}
_FORWARD = np.array([0.0, -1.0, 0.0])


def raised(points: Floats) -> Floats:
    """Points of the hanging left arm, in the rest pose."""
    return np.asarray((points - SHOULDER) @ ARM_RAISE.T + SHOULDER)


def _chain(parent: str | None, names: list[str], joints: Floats, z_axis: Floats) -> list[Bone]:
    links = zip(names, [parent, *names], joints, joints[1:], strict=False)
    return [Bone(*link, z_axis) for link in links]


def _left() -> list[Bone]:
    leg = np.array([HIP, KNEE, ANKLE, BALL, (0.092, -0.205, BALL[2])])
    arm = raised(np.array([SHOULDER, ELBOW, WRIST, np.add(WRIST, (0, 0, -0.1))]))
    collar = np.array([(0.04, 0.016, 1.485), SHOULDER])
    bones = [
        *_chain("Hips", ["LeftUpLeg", "LeftLeg"], leg, _FORWARD),
        *_chain("LeftLeg", ["LeftFoot", "LeftToeBase"], leg[2:], np.array([0.0, 0.0, 1.0])),
        *_chain("Spine2", ["LeftShoulder"], collar, _FORWARD),
        *_chain("LeftShoulder", ["LeftArm", "LeftForeArm", "LeftHand"], arm, _FORWARD),
    ]
    for name, digit in DIGITS.items():
        along = np.outer(np.cumsum([0, *digit.lengths]), -digit.turn[:, 2])
        names = [f"LeftHand{name}{index}" for index in (1, 2, 3)]
        pad = ARM_RAISE @ -digit.turn[:, 0]
        bones += _chain("LeftHand", names, raised(along + digit.root + WRIST), pad)
    return bones


def _mirrored(bone: Bone) -> Bone:
    head, tail, z_axis = np.array(bone[2:]) * (-1, 1, 1)
    parent = bone.parent and bone.parent.replace("Left", "Right")
    return Bone(bone.name.replace("Left", "Right"), parent, head, tail, z_axis)


def bones() -> list[Bone]:
    """Every bone in the rest pose, parents first, named without the prefix."""
    trunk = np.array([*_TRUNK.values(), (0.0, 0.008, HEIGHT)])
    left = _left()
    return [*_chain(None, list(_TRUNK), trunk, _FORWARD), *left, *map(_mirrored, left)]
