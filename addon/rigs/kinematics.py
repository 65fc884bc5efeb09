"""Poses a plain armature for all frames at once, ten times as fast as Blender plays it."""

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.math.quaternions import from_quaternions
from ...core.rig import Channels
from .bones import Armature, floats

_WIDTHS = {"location": 3, "rotation_quaternion": 4, "scale": 3}


def is_plain(obj: bpy.types.Object) -> bool:
    """Whether each bone follows nothing but its parent and its own quaternion."""
    return not (obj.animation_data and obj.animation_data.drivers) and all(
        not posed.constraints
        and posed.rotation_mode == "QUATERNION"
        and posed.bone.use_inherit_rotation
        and posed.bone.use_local_location
        and posed.bone.inherit_scale == "FULL"
        for posed in obj.pose.bones
    )


def posed_bones(obj: bpy.types.Object, read: Armature, channels: Channels) -> Floats:
    """(frames, bones, 4, 4) in the armature's space. What is not keyed stays as it is posed."""
    skeleton, frames = read.skeleton, channels.values.shape[1]
    values = {
        name: np.repeat(floats(obj.pose.bones, name, width)[read.order, None], frames, axis=1)
        for name, width in _WIDTHS.items()
    }
    keyed = (*channels.fixed.items(), *zip(channels.moving, channels.values, strict=True))
    for (bone, name, component), value in keyed:
        if bone and name in values:
            values[name][skeleton.index[bone], :, component] = value
    turns = values["rotation_quaternion"]
    posed = np.tile(np.eye(4), (*turns.shape[:2], 1, 1))
    posed[..., :3, :3] = from_quaternions(turns / np.linalg.norm(turns, axis=-1, keepdims=True))
    posed[..., :3, :3] *= values["scale"][:, :, None]
    backs = np.linalg.inv(read.rest)
    for index, own in enumerate(skeleton.bones):
        posed[index, :, :3, 3] = 0 if own.connected else values["location"][index]
        above = np.eye(4) if own.parent < 0 else posed[own.parent] @ backs[own.parent]
        posed[index] = above @ read.rest[index] @ posed[index]
    return posed.swapaxes(0, 1)
