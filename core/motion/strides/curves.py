"""The curves of a stride, read from a pose: the inverse of the motion's pose stage."""

import numpy as np

from ...arrays import Floats
from ...body import SIDES, Body
from ...math.planar import TAU, to_planar
from ...math.quaternions import to_rotation_vectors
from ...math.rotations import euler
from ...math.vectors import dot, unit
from ...pose import Pose
from ..data.kinematics import SIGNS

POINTS = 96
"""Samples of a stride."""
_ANGLES = ("yaw", "roll", "pitch")


def steady_curves(pose: Pose) -> dict[str, Floats]:
    """(sides, POINTS) of one stride straight along -Y, given at POINTS + 1 moments."""
    at = pose.positions()
    root = np.linspace(pose.hips[0], pose.hips[-1], POINTS + 1) * [1, 1, 0]
    root += (pose.hips - root)[:-1].mean(axis=0) * [1, 1, 0]
    hips, ankles = pose.hips - root, np.array([at[f"foot.{side}"] - root for side in SIDES])
    floor = ankles[..., 2].min()
    curves = joint_curves(pose) | {
        "sway": hips[None, :, 0],
        "surge": -hips[None, :, 1],
        "height": hips[None, :, 2] - floor - pose.body.leg,
        "ankle_ahead": -ankles[..., 1],
        "ankle_aside": SIGNS * ankles[..., 0],
        "ankle_up": ankles[..., 2] - floor,
    }
    curves["knee_out"] = SIGNS * curves["knee_yaw"]
    return {name: curve[:, :-1] for name, curve in curves.items()}


def joint_curves(pose: Pose) -> dict[str, Floats]:
    """(sides, frames) radians by the names of `styles.stride.ENTRIES`, with yaws in the world."""
    at, spine = pose.positions(), pose.body.chain("spine") or ("hips",)
    roles = {"pelvis": "hips", "back": spine[0], "chest": spine[-1], "head": "head"}
    trunk = {part: _angles(pose.rotation(role)) for part, role in roles.items()}
    chest = pose.rotation(spine[-1])
    _match_shoulders(trunk, at)
    curves = {
        f"{part}_{angle}": curve[None]
        for part, angles in trunk.items()
        for angle, curve in zip(_ANGLES, angles, strict=True)
    }

    def both(part: str) -> Floats:
        present = f"{part}.L" in at and f"{part}.R" in at
        return np.array([pose.rotation(f"{part}.{s}") if present else chest for s in SIDES])

    def bend(top: str, middle: str, end: str) -> Floats:
        first, second = (
            unit(np.array([at[f"{b}.{s}"] - at[f"{a}.{s}"] for s in SIDES]))
            for a, b in ((top, middle), (middle, end))
        )
        return np.asarray(np.arccos(dot(first, second)[..., 0].clip(-1, 1)))

    yaw, roll, _ = trunk["chest"]
    hanging = euler(yaw, 0.5 * roll, 0 * roll)
    x, y, z = _unwrapped_vectors(hanging.swapaxes(1, 2) @ both("upper_arm"))
    hand = _angles(both("forearm").swapaxes(2, 3) @ both("hand"))
    collar = _angles(chest.swapaxes(1, 2) @ both("shoulder"))
    # The forearm of a clip may roll about itself, and ours never does.
    rolled = both("upper_arm")[..., None, :, 0] @ both("forearm")[..., :2]
    foot, thigh = both("foot"), both("thigh")
    return curves | {
        "arm_forward": -x,
        "arm_out": -SIGNS * y,
        "arm_twist": -SIGNS * z,
        "elbow": bend("upper_arm", "forearm", "hand"),
        "wrist": -hand[2],
        "hand_twist": SIGNS * (np.arctan2(rolled[..., 0, 1], rolled[..., 0, 0]) - hand[0]),
        "collar_forward": -SIGNS * collar[0],
        "collar_drop": SIGNS * collar[1],
        "knee": bend("thigh", "shin", "foot"),
        "foot_pitch": -_angles(foot)[2],
        "foot_yaw": _angles(foot)[0],
        "knee_yaw": _angles(thigh)[0],
    }


def _angles(rotations: Floats) -> Floats:
    """(3, ..., frames): the inverse of `euler`, unwrapped over frames."""
    yaw = np.arctan2(rotations[..., 1, 0], rotations[..., 0, 0])
    roll = -np.arcsin(rotations[..., 2, 0].clip(-1, 1))
    pitch = np.unwrap(np.arctan2(rotations[..., 2, 1], rotations[..., 2, 2]))
    pitch -= TAU * np.rint(np.median(pitch, axis=-1, keepdims=True) / TAU)
    return np.array([np.unwrap(yaw), roll, pitch])


def _unwrapped_vectors(rotations: Floats) -> Floats:
    """(3, 2, frames) rotation vectors that carry on past half a turn, for an arm overhead."""
    vectors = to_rotation_vectors(rotations)
    jumps = np.linalg.norm(np.diff(vectors, axis=1, prepend=vectors[:, :1]), axis=2) > np.pi
    beyond = np.cumsum(jumps, axis=1) % 2 > 0
    beyond ^= beyond.mean(axis=1, keepdims=True) > 0.5
    return np.moveaxis(vectors - TAU * unit(vectors) * beyond[..., None], 2, 0)


def _match_shoulders(trunk: dict[str, Floats], at: dict[str, Floats]) -> None:
    """Turn the back and chest so that an average body's shoulders are where the clip's are.

    Skeletons differ in how they curve the spine at rest and in how many bones share a bow.
    """
    joints, back, chest = Body.average().joints, trunk["back"], trunk["chest"]
    across = to_planar(at["upper_arm.L"] - at["upper_arm.R"]) * np.exp(-1j * chest[0])
    chest[0] += np.median(np.angle(across))
    chain = [joints[role] * [0, 1, 1] for role in ("hips", "spine.0", "spine.1", "spine.2")]
    bones = np.diff([*chain, joints["upper_arm.L"] * [0, 1, 1]], axis=0)
    facing = euler(chest[0], 0 * chest[0], 0 * chest[0])
    wanted = (at["upper_arm.L"] + at["upper_arm.R"]) / 2 - at["hips"]
    for _ in range(3):
        turns = (trunk["pelvis"], back, (back + chest) / 2, chest)
        line = sum(euler(*angles) @ bone for angles, bone in zip(turns, bones, strict=True))
        x, y, z = np.einsum("fji,kfj->ikf", facing, np.array([wanted, line]))
        for row, tilts in ((1, np.arctan2(x, np.hypot(y, z))), (2, np.arctan2(-y, z))):
            back[row] += 1.2 * (tilts[0] - tilts[1])
            chest[row] += 1.2 * (tilts[0] - tilts[1])
