"""Poses built by forward kinematics, and what Blender makes of them."""

import numpy as np

from gaitsmith.core.math.rotations import about
from gaitsmith.core.math.vectors import X, Y, Z
from gaitsmith.core.pose import Pose

HINGES = {"shin": (0.15, 1.6), "forearm": (-1.8, -0.05), "toe": (-0.5, 0.1)}


def random_pose(body, frames=6, seed=0):
    """Every joint somewhere else on every frame, with knees and elbows as hinges."""
    random = np.random.default_rng(seed)
    heading = random.uniform(-6, 6, frames)
    turns = {None: about(Z, heading)}
    for role, parent in body.parents.items():
        part = role.partition(".")[0]
        if part in HINGES:
            own = about(X, random.uniform(*HINGES[part], frames))
        else:
            a, b, c = random.uniform(-1, 1, (3, frames)) * (0.15 if part in "spine neck" else 0.4)
            own = about(Z, a) @ about(Y, b) @ about(X, c)
        turns[role] = turns[parent] @ own
    root = random.uniform(-3, 3, (frames, 3)) * body.leg
    hips = root + body.joints["hips"] + random.uniform(-0.1, 0.1, (frames, 3)) * body.leg
    rotations = np.stack([turns[role] for role in body.roles], axis=1)
    return Pose(body, hips, rotations, random.uniform(0, 2, (frames, 2)), root, heading)


def neutral_pose(body, frames=1, curl=1.0):
    """Standing at the origin."""
    rotations = np.tile(np.eye(3), (frames, len(body.roles), 1, 1))
    hips, root = np.tile(body.joints["hips"], (frames, 1)), np.zeros((frames, 3))
    return Pose(body, hips, rotations, np.full((frames, 2), curl), root, np.zeros(frames))


def key_pose(armature, rig, pose):
    """Key the pose from frame 1 on and make it play."""
    from gaitsmith.addon import keys

    frames = 1.0 + np.arange(len(pose.hips))
    action = keys.write_action(
        armature, rig.channels(pose), frames, action=keys.own_action(armature)
    )
    keys.assign(armature, action)
    return action


def played(armature, bones, frames):
    """(frames, bones, 4, 4) evaluated world matrices from frame 1 on."""
    import bpy

    matrices = []
    for frame in range(1, frames + 1):
        bpy.context.scene.frame_set(frame)
        posed = armature.pose.bones
        matrices.append([np.array(armature.matrix_world @ posed[name].matrix) for name in bones])
    return np.array(matrices, float)


def misses(armature, rig, pose):
    """By role, the farthest that the evaluated joint is from the pose's, in legs."""
    wanted = {role: at for role, at in pose.positions().items() if role != "hips"}
    heads = played(armature, [rig.roles[role] for role in wanted], len(pose.hips))[..., :3, 3]
    return {
        role: np.linalg.norm(heads[:, column] - at, axis=1).max() / rig.body.leg
        for column, (role, at) in enumerate(wanted.items())
    }


def read_back(armature, rig, frames):
    """The pose and the fingers that the evaluated bones show from frame 1 on."""
    from gaitsmith.addon.rigs.bones import heads_and_axes

    heads, axes = heads_and_axes(played(armature, rig.pose_bones, frames))
    return rig.read(heads, axes), rig.read_fingers(axes)


def apart(one, other):
    """The largest distance between the joints of two poses, and degrees between their segments."""
    at, turns = other.positions(), one.rotations.swapaxes(2, 3) @ other.rotations
    gap = max(np.linalg.norm(p - at[role], axis=1).max() for role, p in one.positions().items())
    return gap, np.degrees(np.linalg.norm(turns - np.eye(3), axis=(2, 3)).max() / np.sqrt(2))
