"""The user's edits to our transform curves, as differences that apply to any later bake.

They follow Blender's Combine blending: a quaternion's offset is a rotation in the bone's own
axes, scale is multiplied, and all else is added.
"""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.math.quaternions import continuous, multiply
from ...core.rig.channels import AT_REST
from .actions import curve_bag, new_fcurve
from .baseline import Address, Keys, read_pairs, set_keys
from .edits import Edits

_QUATERNION = "rotation_quaternion"
_NEUTRAL = AT_REST | {"rotation_axis_angle": (0.0, 0.0, 0.0, 0.0)}
"""By transform property, the offset that changes nothing."""
_NOISE = 2e-6
"""Offsets that differ by less are equal, but for the rounding of single precision."""


@dataclass(frozen=True, eq=False)
class Offset:
    """For one curve, or for the four of a quaternion."""

    path: str
    components: tuple[int, ...]
    group: str
    muted: bool
    frames: Floats
    values: Floats
    """(frames, components), linear between frames."""

    @property
    def addresses(self) -> list[Address]:
        """Its curves."""
        return [(self.path, component) for component in self.components]


def curves_offset_with(address: Address) -> list[Address]:
    """The curves that share an offset with this one. Empty unless it is a transform."""
    path, name = address[0], _property(address[0])
    if name not in AT_REST:
        return []
    return [(path, index) for index in range(4)] if name == _QUATERNION else [address]


def measure_offsets(
    obj: bpy.types.Object, edits: Edits, addresses: Iterable[Address]
) -> list[Offset]:
    """The offsets of these changed curves. Edits that change no value have none."""
    offsets = []
    for group in sorted({tuple(curves_offset_with(address)) for address in addresses}):
        curves, keys = [edits.curves[one] for one in group], [edits.baseline[one] for one in group]
        points = [each.keyframe_points or each.sampled_points for each in curves]
        times = np.concatenate([*(k.frames for k in keys), *(read_pairs(p)[::2] for p in points)])
        frames = np.union1d(times, _whole_frames(times, keys))
        before = np.column_stack([_baseline_at(obj, each, frames) for each in keys])
        after = before.copy()
        for column, curve in enumerate(curves):
            if group[column] in edits.changed and len(points[column]):
                after[:, column] = _keys_at(curve, frames)
        path, components = group[0][0], tuple(index for _, index in group)
        neutral = np.take(_NEUTRAL[_property(path)], components)
        values = _difference(path, neutral, before, after)
        values[(np.abs(values - neutral) < _NOISE).all(axis=1)] = neutral
        if (values != neutral).any():
            steps = (np.abs(np.diff(values, axis=0)) > _NOISE).any(axis=1)
            corners = np.r_[True, steps] | np.r_[steps, True]
            name = curves[0].group.name if curves[0].group else ""
            muted = all(curve.mute for curve in curves)
            offsets.append(Offset(path, components, name, muted, frames[corners], values[corners]))
    return offsets


def with_offset(offset: Offset, curves: Mapping[Address, Keys]) -> dict[Address, Keys]:
    """Linear keys that play as these linear curves would with the offset layered over them."""
    keys = [curves[address] for address in offset.addresses]
    frames = np.unique(np.concatenate([offset.frames.astype("f4"), *(k.frames for k in keys)]))
    below = np.column_stack([np.interp(frames, each.frames, each.values) for each in keys])
    above = np.column_stack([np.interp(frames, offset.frames, each) for each in offset.values.T])
    name = _property(offset.path)
    if name == _QUATERNION:
        values = multiply(below, above)
    elif name == "scale":
        values = below * above
    else:
        values = below + above
    columns = zip(offset.addresses, values.T.astype(np.float32), strict=True)
    return {address: Keys(frames, column) for address, column in columns}


def offset_action(obj: bpy.types.Object, offsets: Iterable[Offset], name: str) -> bpy.types.Action:
    """The offsets as an action to blend with Combine. It is the user's from then on."""
    action = bpy.data.actions.new(name)
    for offset in offsets:
        for component, values in zip(offset.components, offset.values.T, strict=True):
            curve = new_fcurve(obj, action, offset.path, offset.group or "Offsets", component)
            set_keys(curve, Keys(offset.frames.astype(np.float32), values.astype(np.float32)))
            curve.mute = offset.muted
    return action


def _property(path: str) -> str:
    return path.rpartition('"].')[2]


def _whole_frames(times: Floats, keys: list[Keys]) -> Floats:
    """Every frame between the keys, within a limit: one stray key may lie very far away."""
    first, last = min(k.frames[0] for k in keys), max(k.frames[-1] for k in keys)
    reach = max(last - first, 10_000)
    low, high = max(times.min(), first - reach), min(times.max(), last + reach)
    return np.arange(np.ceil(low), high, dtype=float)


def _difference(path: str, neutral: Floats, before: Floats, after: Floats) -> Floats:
    if _property(path) == _QUATERNION:
        turns = multiply(before * (1, -1, -1, -1), after)
        turns[~turns.any(axis=1)] = neutral
        return continuous(turns / np.linalg.norm(turns, axis=1, keepdims=True))
    if _property(path) == "scale":
        return np.divide(after, before, out=np.ones_like(after), where=before != 0)
    return after - before


def _baseline_at(obj: bpy.types.Object, keys: Keys, frames: Floats) -> Floats:
    if keys.handles is None:
        return np.asarray(np.interp(frames, keys.frames, keys.values))
    scratch = bpy.data.actions.new("Baseline")
    try:
        curve = curve_bag(obj, scratch).fcurves.new("location")
        set_keys(curve, keys)
        return _keys_at(curve, frames)
    finally:
        bpy.data.actions.remove(scratch)


def _keys_at(curve: bpy.types.FCurve, frames: Floats) -> Floats:
    """A curve's values without its modifiers, which stay on it and must not count twice."""
    with ExitStack() as cleanup:
        for modifier in curve.modifiers:
            cleanup.callback(setattr, modifier, "mute", modifier.mute)
            modifier.mute = True
        return np.array([curve.evaluate(frame) for frame in frames.tolist()])
