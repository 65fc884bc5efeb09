"""Clips with a known truth, made by the solver."""

from dataclasses import replace
from functools import cache

import numpy as np

from gaitsmith.core import Body, Shot, Stage, solve
from gaitsmith.core.beats import MoveTo
from gaitsmith.core.capture.contacts import sole_points
from gaitsmith.core.capture.poses import frames_of
from gaitsmith.core.math.rotations import about
from gaitsmith.core.math.two_bone_ik import two_bone_ik
from gaitsmith.core.math.vectors import X
from gaitsmith.core.pose import Pose

ADULT = Body.average()


@cache
def walk(body=ADULT, fps=30, run=False, to=(0, -5, 0)):
    return solve(body, Shot([MoveTo(to, run=run)]), Stage(fps=fps))


def hand_keyed_cycle(body=ADULT, frames=24, stride=1.1):
    """A walk on the spot, whose last frame repeats its first. The floor moves `stride` a cycle."""
    phase = np.arange(frames + 1) / frames
    rotations = np.tile(np.eye(3), (frames + 1, len(body.roles), 1, 1))
    hips = body.joints["hips"] * 0.92 + np.outer(0.02 * np.cos(4 * np.pi * phase), [0, 0, -1])
    for side, own in (("L", phase % 1), ("R", (phase + 0.5) % 1)):
        swing = np.clip((own - 0.6) / 0.4, 0, 1)
        y = stride * (own - 0.3 - swing * swing * (3 - 2 * swing))
        z = body.ankle_height[0] + 0.15 * np.sin(np.pi * swing)
        reach = np.column_stack([0 * y, y, z - hips[:, 2]])
        leg = [f"{part}.{side}" for part in ("thigh", "shin", "foot")]
        lengths = body.length(*leg[:2]), body.length(*leg[1:])
        for role, turn in zip(leg, two_bone_ik(reach, X, lengths, 1), strict=False):
            rotations[:, body.roles.index(role)] = turn
        for part, bend in (("upper_arm", 0), ("forearm", 0.6), ("hand", 0.6)):
            turn = about(X, 0.6 * np.cos(2 * np.pi * own) - bend)
            rotations[:, body.roles.index(f"{part}.{side}")] = turn
    return Pose(body, hips, rotations, np.ones((frames + 1, 2)), 0 * hips, 0 * phase)


def after_t_pose(pose):
    """With a T-pose at the origin put before its first frame."""
    pose = frames_of(pose, np.append(0, np.arange(len(pose.hips))))
    pose.hips[0], pose.rotations[0] = pose.body.joints["hips"], np.eye(3)
    for side, sign in (("L", -1), ("R", 1)):
        for part in ("upper_arm", "forearm", "hand"):
            turn = about(np.array([0, sign, 0]), np.pi / 2)
            pose.rotations[0, pose.body.roles.index(f"{part}.{side}")] = turn
    return pose


def tilted(pose, turn):
    return replace(pose, hips=pose.hips @ turn.T, rotations=turn @ pose.rotations)


def slide(capture):
    """The median distance that a planted heel or ball moves in a frame, and the 95th percentile."""
    steps = np.linalg.norm(np.diff(sole_points(capture.pose), axis=0), axis=-1)
    return np.quantile(steps[capture.contacts[1:] & capture.contacts[:-1]], [0.5, 0.95])


def limb_error(one, other):
    """The largest angle in degrees between the limbs' segments of two poses."""
    roles = [r for r in one.body.roles if r[:-2] in ("thigh", "shin", "upper_arm", "forearm")]
    down = [np.stack([pose.rotation(role)[:, :, 2] for role in roles]) for pose in (one, other)]
    return np.degrees(np.linalg.norm(down[0] - down[1], axis=-1).max())
