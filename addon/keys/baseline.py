"""The keys that we wrote, stored with their action to tell them from the user's.

A hash would show that a curve has changed, but an offset also needs the values that it changed
from. So a curve's fingerprint is its keys: 4 bytes each, where Blender itself takes 72.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import bpy
import numpy as np
from numpy.typing import NDArray

from .actions import STAMP

Address: TypeAlias = tuple[str, int]
"""A curve's data path and array index."""
Singles: TypeAlias = NDArray[np.float32]

_LINEAR, _BEZIER, _ALIGNED = 1, 2, 3
"""Blender's numbers for two interpolations and for a type of handle."""
_SIDES = ("handle_left", "handle_right")
_VALUES, _PAIRS, _HANDLES = range(3)
"""What is stored of a curve: values on the shared frames, its own frames too, or handles too."""


class Keys(NamedTuple):
    """The keys of one curve."""

    frames: Singles
    values: Singles
    handles: Singles | None = None
    """(left and right, keys, 2) of Bézier keys. None for linear ones."""


def set_keys(curve: bpy.types.FCurve, keys: Keys, reuse: bool = False) -> None:
    """Replace a curve's keys. With `reuse`, it is known to have as many linear keys already."""
    points, count = curve.keyframe_points, len(keys.frames)
    if not reuse:
        points.clear()
        points.add(count)
        # Only in the type that Blender stores is it copied in one go.
        points.foreach_set("interpolation", bytes([_interpolation(keys)]) * count)
    pairs = np.empty(2 * count, np.float32)
    pairs[::2], pairs[1::2] = keys.frames, keys.values
    points.foreach_set("co", pairs)
    if keys.handles is None:
        points.handles_recalc()
        return
    for side, handles in zip(_SIDES, keys.handles, strict=True):
        points.foreach_set(f"{side}_type", np.full(count, _ALIGNED, np.int32))
        points.foreach_set(side, handles.ravel())


def has_keys(curve: bpy.types.FCurve, keys: Keys) -> bool:
    """Whether these are exactly the curve's keys. The handles of linear keys have no effect."""
    points, count = curve.keyframe_points, len(keys.frames)
    if len(points) != count:
        return False
    pairs, interpolations = read_pairs(points), np.empty(count, np.uint8)
    points.foreach_get("interpolation", interpolations)
    if (
        pairs[1::2].tobytes() != keys.values.tobytes()
        or pairs[::2].tobytes() != keys.frames.tobytes()
        or interpolations.tobytes().count(_interpolation(keys)) != count
    ):
        return False
    if keys.handles is None:
        return True
    # Blender aligns handles again after any edit in the action, which changes their last digits.
    handles = np.concatenate([read_pairs(points, side) for side in _SIDES])
    return bool((np.abs(handles - keys.handles.ravel()) <= 1e-5 + 1e-6 * np.abs(handles)).all())


def read_pairs(points: Any, name: str = "co") -> Singles:
    """Frame and value of each key or handle, in turn."""
    pairs = np.empty(2 * len(points), np.float32)
    points.foreach_get(name, pairs)
    return pairs


def store_baseline(
    action: bpy.types.Action, curves: Mapping[Address, Keys], frames: Singles
) -> None:
    """Record the curves that we wrote. Those whose `frames` are this very array share it."""
    index, arrays = [], [frames]
    for address, keys in curves.items():
        layout = _VALUES if keys.frames is frames else _PAIRS
        layout = layout if keys.handles is None else _HANDLES
        index.append((*address, len(keys.frames), layout))
        arrays += (keys.values, keys.frames, keys.handles)[: layout + 1]  # type: ignore[arg-type]
    action[STAMP]["curves"] = json.dumps([len(frames), index], separators=(",", ":"))
    action[STAMP].pop("baseline", None)  # Bytes that replace others are cut at their first zero.
    action[STAMP]["baseline"] = b"".join(array.tobytes() for array in arrays)


def load_baseline(action: bpy.types.Action) -> dict[Address, Keys] | None:
    """What `store_baseline` recorded. None for an action of format 1, which has no record."""
    stamp = action[STAMP]
    if "baseline" not in stamp:
        return None
    (start, index), numbers = json.loads(stamp["curves"]), np.frombuffer(stamp["baseline"], "<f4")
    shared, curves = numbers[:start], {}
    for path, component, count, layout in index:
        end = start + count * (1, 2, 6)[layout]
        curves[path, component] = Keys(
            shared if layout == _VALUES else numbers[start + count : start + 2 * count],
            numbers[start : start + count],
            numbers[start + 2 * count : end].reshape(2, -1, 2) if layout == _HANDLES else None,
        )
        start = end
    return curves


def _interpolation(keys: Keys) -> int:
    return _LINEAR if keys.handles is None else _BEZIER
