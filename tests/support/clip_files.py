"""Animation as a user brings it: an action of their own, or a BVH file."""

import bpy
import numpy as np

from gaitsmith.addon import keys
from gaitsmith.addon.rigs import read_rig
from gaitsmith.core.math.quaternions import to_eulers, to_quaternions
from gaitsmith.core.math.rotations import about, swing_between
from gaitsmith.core.math.vectors import X
from support.skeletons import name_of


def users_action(armature, pose, name="Stroll"):
    """An action as a user's would be: playing, and with no mark of ours."""
    channels = read_rig(armature).channels(pose)
    action = armature.animation_data_create().action = bpy.data.actions.new(name)
    values = dict(zip(channels.moving, channels.values, strict=True))
    for channel, row in (values | {c: [v] for c, v in channels.fixed.items()}).items():
        add_curve(armature, channel, row)
    return action


def add_curve(armature, channel, values):
    action, path = armature.animation_data.action, keys.data_path(channel)
    points = keys.new_fcurve(
        armature, action, path, channel.bone, channel.component
    ).keyframe_points
    points.add(len(values))
    points.foreach_set("co", np.column_stack([1 + np.arange(len(values)), values]).ravel())
    points.handles_recalc()


def bvh_text(pose, fps=30, up="Y", scale=100, along_x=False):
    """A BVH file of a pose. `along_x` lays every bone of its rest pose along X, as some do."""
    body = pose.body
    world = about(X, -np.pi / 2 * (up == "Y"))
    below = {role: [r for r, p in body.parents.items() if p == role] for role in body.roles}
    lines, rows = ["HIERARCHY"], [pose.hips @ world.T * scale]

    def write(role, parent_turn, offset):
        steps = [body.joints[child] - body.joints[role] for child in below[role]]
        rest = swing_between(steps[0], X) if along_x and steps else world
        turn = world @ pose.rotation(role) @ rest.T
        angles = to_eulers(to_quaternions(parent_turn.swapaxes(-1, -2) @ turn), "XYZ")
        rows.append(np.degrees(angles[:, ::-1]))
        moves = "6 Xposition Yposition Zposition" if role == "hips" else "3"
        lines.append(f"{'ROOT' if role == 'hips' else 'JOINT'} {name_of(role, 'ready_player_me')}")
        lines.extend(["{", "OFFSET {} {} {}".format(*offset * scale)])
        lines.append(f"CHANNELS {moves} Zrotation Yrotation Xrotation")
        for child, step in zip(below[role], steps, strict=True):
            write(child, turn, rest @ step)
        if not steps:
            lines.extend(["End Site", "{", f"OFFSET 0 0 {0.05 * scale}", "}"])
        lines.append("}")

    write("hips", np.eye(3), np.zeros(3))
    lines += ["MOTION", f"Frames: {len(pose.hips)}", f"Frame Time: {1 / fps:.7f}"]
    return "\n".join([*lines, *(" ".join(f"{v:.5f}" for v in row) for row in np.hstack(rows)), ""])
