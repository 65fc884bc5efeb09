"""Edits that an animator makes to baked keys, and how far evaluated bones are from a plain bake."""

import bpy
import numpy as np
from mathutils import Quaternion

from gaitsmith.addon import keys
from gaitsmith.addon.keys.actions import STAMP

from .grooms import BONE

PROBES = tuple(BONE + name for name in ("Hips", "Head", "LeftForeArm", "LeftHandIndex1"))
HIPS, HEAD, ARM, FINGER = PROBES
FRAMES = (1, 8, 12, 13, 20, 30)


def local_poses(armature, bones=PROBES, frames=FRAMES):
    """Location, rotation and scale of each evaluated bone within its parent, on each frame."""
    poses = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        for bone in (armature.pose.bones[name] for name in bones):
            spaces = {"from_space": "POSE", "to_space": "LOCAL"}
            local = armature.convert_space(pose_bone=bone, matrix=bone.matrix, **spaces)
            poses.append(local.decompose())
    return poses


def departure(poses, plain):
    """(samples, 9): the shift, the turn in the bone's own axes and the scaling between them."""
    rows = []
    for (place, turn, size), (base, base_turn, base_size) in zip(poses, plain, strict=True):
        between = base_turn.inverted() @ turn
        axis = np.array(between[1:]) * np.sign(between.w)
        rows.append([*(place - base), *axis, *np.subtract(size, base_size)])
    return np.array(rows)


def curve_of(action, bone, name="rotation_quaternion", index=1):
    path = f'pose.bones["{bone}"].{name}'
    return next(c for c in keys.fcurves(action) if (c.data_path, c.array_index) == (path, index))


def contents(action):
    return {
        (curve.data_path, curve.array_index): [key.co[:] for key in curve.keyframe_points]
        for curve in keys.fcurves(action)
    }


def pose_and_key(armature, bone=HEAD, frame=12, angle=0.4):
    bpy.context.scene.frame_set(frame)
    bone = armature.pose.bones[bone]
    bone.rotation_quaternion = bone.rotation_quaternion @ Quaternion((0.6, 0, 0.8), angle)
    bone.keyframe_insert("rotation_quaternion")


def key_own_channel(armature, bone=HEAD):
    """Scale, which no bake moves."""
    for frame, size in ((1, 1.0), (20, 1.5)):
        armature.pose.bones[bone].scale = [size] * 3
        armature.pose.bones[bone].keyframe_insert("scale", frame=frame)


def move_values(action):
    for key in curve_of(action, HIPS, "location").keyframe_points:
        key.co.y += 0.05


def move_in_time(action):
    for key in curve_of(action, ARM).keyframe_points:
        for point in (key.co, key.handle_left, key.handle_right):
            point.x += 4


def delete_keys(action):
    points = curve_of(action, HIPS, "location", 0).keyframe_points
    for index in reversed([i for i, key in enumerate(points) if 3 < key.co.x < 28]):
        points.remove(points[index])


def add_keys(action):
    curve_of(action, FINGER).keyframe_points.insert(13, 0.5)


def step_keys(action):
    """Constant interpolation, which shows on whole frames once keys are further apart."""
    delete_keys(action)
    for key in curve_of(action, HIPS, "location", 0).keyframe_points:
        key.interpolation = "CONSTANT"


def pull_handles(action):
    delete_keys(action)
    points = curve_of(action, HIPS, "location", 0).keyframe_points
    key = [key for key in points if key.co.x <= 3][-1]
    key.interpolation, key.handle_right_type = "BEZIER", "FREE"
    key.handle_right = (key.co.x + 8, key.co.y + 0.3)


def add_noise(action):
    curve_of(action, HIPS, "location", 2).modifiers.new("NOISE").strength = 0.3


CURVE_EDITS = (move_values, move_in_time, delete_keys, add_keys, step_keys, pull_handles, add_noise)


def edit_curves(action, edit):
    edit(action)
    for curve in keys.fcurves(action):
        curve.update()
    action.update_tag()


def as_format_1(action):
    """The stamp as the first release wrote it."""
    stamp = action[STAMP].to_dict()
    kept = {name: stamp[name] for name in stamp.keys() & {"kind", "before", "layered", "armature"}}
    del action[STAMP]
    action[STAMP] = kept | {"version": 1}


def reopen(folder):
    """Saving drops whatever has no user."""
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"))
