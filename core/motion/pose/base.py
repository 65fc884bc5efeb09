"""The base pose: the trunk and the freely swinging arms. The legs are left to `leg_ik`."""

import numpy as np

from ...arrays import Floats
from ...body import SIDES, Body
from ...math.interpolation import clamp
from ...math.rotations import euler_planes, matrices, turned_planes
from ...pose import Pose
from ..data.curves import Curves
from ..data.kinematics import SIGNS

_WRIST_INWARD, _WRIST_BACK = 0.06, 0.05
"""Radians by which a slack hand is off the line of its forearm."""


def base_pose(body: Body, curves: Curves) -> Pose:
    # Stored joint by joint, which is how they are written and read.
    rotations = np.empty((len(body.roles), len(curves["tick"]), 3, 3)).swapaxes(0, 1)
    pose = Pose(
        body, curves["hips"].T, rotations, curves["fingers"].T, curves["root"].T, curves["heading"]
    )
    trunk = _trunk(body, curves)
    for role, planes in trunk.items():
        pose.rotation(role)[:] = matrices(planes)
    _arms(pose, curves, trunk[("hips", *body.chain("spine"))[-1]])
    return pose


def set_sides(pose: Pose, **parts: Floats) -> None:
    """Store (2, frames, 3, 3) rotations of the limbs' parts that the body has."""
    for part, rotations in parts.items():
        for side, rotation in zip(SIDES, rotations, strict=True):
            if f"{part}.{side}" in pose.body.joints:
                pose.rotation(f"{part}.{side}")[:] = rotation


def _trunk(body: Body, curves: Curves) -> dict[str, Floats]:
    """Each bone of the spine and neck takes the angles that belong to its place in the chain."""
    spine, neck = body.chain("spine"), body.chain("neck")
    # Pelvis, lower back, chest and head are at 0, 1, 2 and 3.
    places = [0, *(np.linspace(1, 2, len(spine)) if len(spine) > 1 else [2] * len(spine))]
    places += [*np.linspace(2, 3, len(neck) + 2)[1:]]
    weights = clamp(1 - np.abs(np.array(places)[:, None] - np.arange(4)))
    angles = np.array([curves[name] for name in ("pelvis", "back", "chest", "head")])
    blended = (weights @ angles.reshape(4, -1)).reshape(len(places), 3, -1)
    planes = euler_planes(*blended.swapaxes(0, 1)).transpose(2, 0, 1, 3)
    return dict(zip(("hips", *spine, *neck, "head"), planes, strict=True))


def _arms(pose: Pose, curves: Curves, chest: Floats) -> None:
    yaw, roll, _ = curves["chest"]
    collar = turned_planes(
        np.stack([chest, chest], axis=2),
        (2, -SIGNS * curves["collar_forward"]),
        (1, SIGNS * curves["collar_drop"]),
    )
    # Arms hang by their weight, so they take the chest's turn but not its bow.
    swung = euler_planes(
        np.array([yaw, yaw]), roll / 2 - SIGNS * curves["arm_out"], -curves["arm_forward"]
    )
    upper = turned_planes(swung, (2, -SIGNS * curves["arm_twist"]))
    forearm = turned_planes(upper, (0, -curves["elbow"]))
    hand = turned_planes(
        forearm,
        (2, -SIGNS * curves["hand_twist"]),
        (1, _WRIST_INWARD * SIGNS),
        (0, _WRIST_BACK - curves["wrist"]),
    )
    parts = {"shoulder": collar, "upper_arm": upper, "forearm": forearm, "hand": hand}
    set_sides(pose, **{part: matrices(planes) for part, planes in parts.items()})
