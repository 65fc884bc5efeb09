"""A body's segments and landmarks in the world, from its evaluated bones."""

from collections.abc import Mapping

import numpy as np

from ...arrays import Floats
from ...math.rotations import orthonormal
from ...math.vectors import unit
from ...pose import Pose

FACE = {
    "nose": (0, -0.58, 0.24),
    "eye.L": (0.17, -0.46, 0.42),
    "eye.R": (-0.17, -0.46, 0.42),
    "ear.L": (0.4, 0, 0.33),
    "ear.R": (-0.4, 0, 0.33),
}
"""From the head's joint in the neutral pose, in the head's height. Rigs have no such bones."""


def segment_turns(pose: Pose, role: str, bone: Floats) -> Floats:
    """(frames, 3, 3) from the neutral pose into the world, which is the same for every rig."""
    axes = unit(bone[:, :3, :3].swapaxes(1, 2)).swapaxes(1, 2)
    fits = np.nan_to_num(axes).swapaxes(1, 2) @ pose.rotation(role)
    return orthonormal(axes @ fits.mean(axis=0))


def head_size(pose: Pose) -> float:
    return float(pose.body.height - pose.body.joints["head"][2])


def landmarks(pose: Pose, bones: Mapping[str, Floats]) -> dict[str, Floats]:
    """(frames, 3) of each joint, and then of each point of the `FACE`."""
    points = {role: matrices[:, :3, 3] for role, matrices in bones.items()}
    turns = segment_turns(pose, "head", bones["head"]) * head_size(pose)
    return points | {name: points["head"] + turns @ np.array(at) for name, at in FACE.items()}
