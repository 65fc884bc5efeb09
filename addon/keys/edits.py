"""What the user has done to an action that we baked."""

from dataclasses import dataclass
from typing import get_args

import bpy

from ...core.result import EventKind
from .actions import SLOTTED, STAMP, curve_bag, fcurves
from .baseline import Address, Keys, has_keys, load_baseline, read_pairs
from .overwritten import USER_CURVES

_OUR_MARKERS = {*get_args(EventKind), "foot_up"}


@dataclass(frozen=True, eq=False)
class Edits:
    """An object's curves in a baked action, compared with what we wrote."""

    curves: dict[Address, bpy.types.FCurve]
    baseline: dict[Address, Keys]
    """What we wrote, for the curves that are still there."""
    changed: set[Address]
    """Our curves whose keys are no longer the same."""
    added: set[Address]
    """The user's own curves."""
    verified: bool
    """False for an action of format 1, in which changed keys cannot be recognised."""
    cyclic: bool
    """Whether we gave our curves a Cycles modifier."""

    def is_touched(self, address: Address) -> bool:
        """Whether one of our curves has other keys, modifiers or settings than we gave it."""
        curve = self.curves[address]
        return bool(
            address in self.changed
            or curve.mute
            or curve.extrapolation != "CONSTANT"
            or any(not self.cyclic or each.type != "CYCLES" for each in curve.modifiers)
        )

    def touched(self) -> list[Address]:
        """All of those."""
        return [one for one in self.curves if one not in self.added and self.is_touched(one)]

    def own_channels(self) -> set[Address]:
        """The user's curves, but for those on our settings."""
        return {one for one in self.added if not one[0].startswith(USER_CURVES)}


def find_edits(obj: bpy.types.Object, action: bpy.types.Action) -> Edits:
    """Compare every curve with its baseline, in bulk reads."""
    curves = {(c.data_path, c.array_index): c for c in curve_bag(obj, action).fcurves}
    recorded, cyclic = load_baseline(action), bool(action[STAMP].get("cyclic", action.use_cyclic))
    if recorded is None:
        added = {address for address, curve in curves.items() if not _looks_baked(curve)}
        return Edits(curves, {}, set(), added, not curves, cyclic)
    baseline = {address: keys for address, keys in recorded.items() if address in curves}
    missing = {address: keys for address, keys in recorded.items() if address not in curves}
    for address, curve in curves.items() if missing else ():
        if address not in baseline and (former := _former_address(curve, missing)):
            baseline[address] = missing.pop(former)
    changed = {one for one, keys in baseline.items() if not has_keys(curves[one], keys)}
    return Edits(curves, baseline, changed, curves.keys() - baseline.keys(), True, cyclic)


def has_extras(action: bpy.types.Action, edits: Edits) -> bool:
    """Whether the user has added markers, custom properties, or curves for another object."""
    return (
        any(marker.name.partition(".")[0] not in _OUR_MARKERS for marker in action.pose_markers)
        or any(not name.startswith("gaitsmith") for name in action.keys())  # noqa: SIM118
        or (SLOTTED and len(action.slots) > 1 and len(fcurves(action)) > len(edits.curves))
    )


def _looks_baked(curve: bpy.types.FCurve) -> bool:
    """We turn handle smoothing off. Blender's keying leaves it on."""
    return curve.auto_smoothing == "NONE" and not curve.data_path.startswith(USER_CURVES)


def _former_address(curve: bpy.types.FCurve, missing: dict[Address, Keys]) -> Address | None:
    """Renaming a bone changes its curves' paths, so they are recognised by their values."""
    if not _looks_baked(curve):
        return None
    values = set(read_pairs(curve.keyframe_points)[1::2].tolist())
    name = curve.data_path.rpartition(".")[2]
    shares = {
        (path, index): sum(value in values for value in keys.values.tolist()) / len(keys.values)
        for (path, index), keys in missing.items()
        if index == curve.array_index and path.rpartition(".")[2] == name
    }
    best = max(shares, key=lambda one: (shares[one], len(missing[one].values)), default=None)
    return best if best and shares[best] >= 0.5 else None
