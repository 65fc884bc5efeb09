"""A prop's place on each frame as ordinary keys on its own location and rotation."""

import json
from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.math.quaternions import continuous, to_axis_angles, to_eulers, to_quaternions
from ...core.rig.channels import Channel, Channels
from .actions import STAMP, is_ours
from .playback import KEPT_TRACK, tracks_named
from .prop_moves import StoredMove, store_moves
from .shots import key_shot
from .writing import curves_for

_SAME = 1e-6
"""Values that differ by less need no key between them."""


def key_prop(
    obj: bpy.types.Object,
    frames: Floats,
    basis: Floats,
    moves: Mapping[str, list[StoredMove]],
    rest: dict[str, Any],
    over_own: bool,
) -> list[str]:
    """Key (frames, 4, 4) values of `matrix_basis`. Returns where any keys of the user's went.

    `rest` is what Remove gives back. With `over_own`, the object's own action plays on beneath.
    """
    path, turns = _rotations(obj, basis, rest)
    places = basis[:, :3, 3] - np.array(obj.delta_location)
    values = np.hstack([places, turns]).T
    moving = [Channel(None, "location", axis) for axis in range(3)]
    moving += [Channel(None, path, axis) for axis in range(turns.shape[1])]
    steps = (np.abs(np.diff(values, axis=1)) > _SAME).any(axis=0)
    keep = np.r_[True, steps] | np.r_[steps, True]
    curves = curves_for(Channels(tuple(moving), values[:, keep]), frames[keep])
    active = obj.animation_data.action if over_own else None
    written = key_shot(obj, curves, nla=over_own)
    if active and not is_ours(active):
        # A character's earlier action is muted, but a prop's is read again by every bake.
        for track in tracks_named(obj.animation_data, KEPT_TRACK):
            track.mute &= all(strip.action != active for strip in track.strips)
    stamp = written.action[STAMP]
    stamp["before"] = json.dumps(json.loads(stamp.get("before", "{}")) | rest)
    store_moves(written.action, moves)
    return written.notes


def _rotations(obj: bpy.types.Object, basis: Floats, rest: dict[str, Any]) -> tuple[str, Floats]:
    """The property of the object's rotation mode, and its (frames, components)."""
    linear, mode = basis[:, :3, :3], obj.rotation_mode
    signs = np.where(np.multiply(obj.scale, obj.delta_scale) < 0, -1.0, 1.0)
    left, _, right = np.linalg.svd(linear * signs)
    if mode == "QUATERNION":
        delta = np.array(obj.delta_rotation_quaternion.normalized().to_matrix())
    else:
        delta = (
            np.eye(3) if mode == "AXIS_ANGLE" else np.array(obj.delta_rotation_euler.to_matrix())
        )
    quaternions = continuous(to_quaternions(delta.T @ left @ right))
    if mode == "QUATERNION":
        return "rotation_quaternion", quaternions
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", to_axis_angles(quaternions)
    # Starting from the user's own angles keeps the curves where a Limit Rotation expects them.
    eulers, own = to_eulers(quaternions, mode), rest.get("rotation_euler", obj.rotation_euler[:])
    return "rotation_euler", eulers + 2 * np.pi * np.rint((own - eulers[0]) / (2 * np.pi))
