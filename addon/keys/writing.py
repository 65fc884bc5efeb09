"""Channels into curves."""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Mask
from ...core.errors import InputError
from ...core.rig.channels import Channel, Channels
from .actions import STAMP, VERSION, actions_of, curve_bag, data_path, is_writable
from .memory import USER_CURVES, remember

_LINEAR = 1


def write_action(
    obj: bpy.types.Object,
    channels: Channels,
    frames: Floats,
    name: str | None = None,
    action: bpy.types.Action | None = None,
    keep: Mask | None = None,
    cyclic: bool = False,
    kind: str = "shot",
) -> bpy.types.Action:
    """Key the channels into `action` if it is ours, and otherwise into a new one.

    `keep` is (moving channels, frames) and says which keys to write. The action is not assigned.
    """
    if action is None or not is_writable(action):
        action = bpy.data.actions.new(name or f"{obj.name} Gaitsmith")
        action[STAMP] = {"version": VERSION}
    elif name:
        action.name = name
    action[STAMP]["kind"] = kind
    bag = curve_bag(obj, action)
    _clear(bag)
    if cyclic or action.use_cyclic:
        action.use_frame_range = action.use_cyclic = cyclic
        action.frame_start, action.frame_end = float(frames[0]), float(frames[-1])
    _write(bag, channels, frames, keep, cyclic)
    _finish(obj, action)
    return action


def merge_action(
    obj: bpy.types.Object, channels: Channels, frames: Floats, action: bpy.types.Action
) -> None:
    """Replace these channels alone in an action of ours."""
    if not is_writable(action):
        raise InputError(f"The action '{action.name}' is not Gaitsmith's. Bake a new one first.")
    bag = curve_bag(obj, action)
    replaced = {(data_path(c), c.component) for c in (*channels.moving, *channels.fixed)}
    for curve in [c for c in bag.fcurves if (c.data_path, c.array_index) in replaced]:
        bag.fcurves.remove(curve)
    _write(bag, channels, frames, None, action.use_cyclic)
    _finish(obj, action)


def _clear(bag: Any) -> None:
    ours = [curve for curve in bag.fcurves if not curve.data_path.startswith(USER_CURVES)]
    if len(ours) == len(bag.fcurves):
        bag.fcurves.clear()
    else:
        for curve in ours:
            bag.fcurves.remove(curve)
    for name in [group.name for group in bag.groups if not group.channels]:
        bag.groups.remove(bag.groups[name])


def _write(bag: Any, channels: Channels, frames: Floats, keep: Mask | None, cyclic: bool) -> None:
    points = np.empty((*channels.values.shape, 2), np.float32)
    points[..., 0], points[..., 1] = frames, channels.values
    # Relaxed fingers are most of a rig's channels, and most never change.
    still = (points[..., 1] == points[:, :1, 1]).all(axis=1)
    still[:1] = False  # One whole curve gives the action its length.
    # Only in the type that Blender stores is it copied in one go.
    linear = np.full(len(frames), _LINEAR, np.uint8)
    groups = {group.name: group for group in bag.groups}

    def add(channel: Channel, keys: Floats) -> None:
        name = channel.bone or "Object Transforms"
        if name not in groups:
            groups[name] = bag.groups.new(name)
        curve = bag.fcurves.new(data_path(channel), index=channel.component)
        curve.group = groups[name]
        curve.auto_smoothing = "NONE"  # Linear keys use no handles, so the quickest will do.
        written = curve.keyframe_points
        written.add(len(keys))
        written.foreach_set("co", keys.ravel())
        written.foreach_set("interpolation", linear[: len(keys)])
        if cyclic and len(keys) > 1:
            curve.modifiers.new("CYCLES")
        written.handles_recalc()

    for row, channel in enumerate(channels.moving):
        add(channel, points[row, slice(1) if still[row] else ... if keep is None else keep[row]])
    for channel, value in channels.fixed.items():
        add(channel, np.array([[frames[0], value]], np.float32))


def _finish(obj: bpy.types.Object, action: bpy.types.Action) -> None:
    if action in actions_of(obj):
        remember(obj, action)
        obj.update_tag(refresh={"TIME"})
    action.update_tag()
