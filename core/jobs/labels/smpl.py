"""Poses in the joint order and the axes of SMPL (Loper et al. 2015), as AMASS stores them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...arrays import Floats
from ...math.quaternions import to_rotation_vectors
from ...math.rotations import about
from ...math.vectors import X, Y
from ...pose import Pose
from ..recording import Recording
from .segments import segment_turns

NAMES = """pelvis left_hip right_hip spine1 left_knee right_knee spine2 left_ankle right_ankle
spine3 left_foot right_foot neck left_collar right_collar head left_shoulder right_shoulder
left_elbow right_elbow left_wrist right_wrist left_hand right_hand""".split()  # noqa: SIM905
PARENTS = (-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21)
_ROLES = """hips thigh.L thigh.R spine shin.L shin.R spine foot.L foot.R spine toe.L toe.R neck.0
shoulder.L shoulder.R head upper_arm.L upper_arm.R forearm.L forearm.R hand.L hand.R palm.L
palm.R""".split()  # noqa: SIM905
_UPRIGHT = about(X, np.pi / 2)
"""SMPL's template is Y up and faces +Z."""
_ARMS = 16
"""The first joint of the arms, which the template holds out and the neutral pose hangs."""


def smpl_arrays(recording: Recording) -> dict[str, Any]:
    """World space, Z up, in metres."""
    pairs = zip(recording.results, recording.bones, strict=True)
    solved = [_posed(result.motion.pose, bones) for result, bones in pairs]
    poses, joints = (np.array(part, np.float32) for part in zip(*solved, strict=True))
    joints *= recording.stage.unit_scale
    return {
        "characters": np.array([one.name for one in recording.results], str),
        "frames": recording.frames.astype(np.int64),
        "mocap_framerate": recording.stage.fps,
        "joint_names": np.array(NAMES),
        "parents": np.array(PARENTS),
        "poses": poses,
        "trans": joints[:, :, 0],
        "joints": joints,
    }


def _posed(pose: Pose, bones: Mapping[str, Floats]) -> tuple[Floats, Floats]:
    """(frames, 72) rotation vectors against each parent, and (frames, 24, 3) joints."""
    body, spine = pose.body, [role for role in pose.body.chain("spine") if role in bones]
    picks = iter(np.linspace(0, len(spine) - 1, 3).round().astype(int) if spine else ())
    turns: list[Floats] = []
    joints: list[Floats] = []
    for part, parent in zip(_ROLES, PARENTS, strict=True):
        role = spine[next(picks)] if part == "spine" and spine else part
        if role in bones:
            turns.append(segment_turns(pose, role, bones[role]))
            joints.append(bones[role][:, :3, 3])
        else:
            lengths = {"toe": (0, -body.ball, -body.ankle_height[0]), "palm": (0, 0, -body.palm[0])}
            offset = np.array(lengths.get(role.partition(".")[0], (0, 0, 0)))
            turns.append(turns[parent])
            joints.append(joints[parent] + turns[parent] @ offset)
    # The template's pelvis lies between its hips, where a rig's own bone need not.
    joints[0] = (joints[1] + joints[2]) / 2
    lowered = about(Y, np.pi / 2 * np.where(np.arange(24) % 2, -1, 1) * (np.arange(24) >= _ARMS))
    world = np.stack(turns, axis=1) @ lowered @ _UPRIGHT
    local = world[:, PARENTS].swapaxes(-1, -2) @ world
    local[:, 0] = world[:, 0]
    return to_rotation_vectors(local).reshape(len(world), 72), np.stack(joints, axis=1)
