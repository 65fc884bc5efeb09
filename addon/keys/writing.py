"""Channels into curves, around whatever the user has keyed in the same action."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Mask
from ...core.errors import InputError
from ...core.jobs.reduction import handles
from ...core.rig.channels import Channel, Channels
from .actions import STAMP, VERSION, actions_of, curve_bag, data_path, is_ours, is_writable
from .baseline import Address, Keys, Singles, set_keys, store_baseline
from .edits import Edits, find_edits
from .offsets import Offset, curves_offset_with, measure_offsets, with_offset
from .overwritten import remember
from .ownership import is_claimed, keep, keep_copy, sign


@dataclass(frozen=True, eq=False)
class Curves:
    """Channels as the keys to write."""

    frames: Singles
    keys: dict[Address, Keys]
    groups: dict[Address, str]
    fixed: set[Address]
    """Those that only hold a value."""
    cyclic: bool


@dataclass(frozen=True, eq=False)
class Written:
    """An action with new keys, and what became of the user's."""

    action: bpy.types.Action
    offsets: list[Offset]
    """Their edits to the curves that were replaced. The caller must make these play."""
    notes: list[str]
    """Where anything of theirs that no longer plays is kept."""


def curves_for(
    channels: Channels,
    frames: Floats,
    keep: Mask | None = None,
    slopes: Floats | None = None,
    cyclic: bool = False,
) -> Curves:
    """`keep` and `slopes`, (moving channels, frames), choose keys and make them Bézier keys."""
    times, values = np.array(frames, np.float32), channels.values.astype(np.float32)
    # Relaxed fingers are most of a rig's channels, and most never change.
    still = (values == values[:, :1]).all(axis=1)
    still[:1] = False  # One whole curve gives the action its length.
    keys = {}
    for row, channel in enumerate(channels.moving):
        if still[row]:
            own = Keys(times[:1], values[row, :1])
        elif keep is None:
            own = Keys(times, values[row])
        else:
            own = Keys(times[keep[row]], values[row, keep[row]])
            if slopes is not None and len(own.frames) > 1:
                sides = handles(np.column_stack(own[:2]), slopes[row, keep[row]])
                own = own._replace(handles=np.array(sides, np.float32))
        keys[_address(channel)] = own
    fixed = {
        _address(channel): Keys(times[:1], np.array([value], np.float32))
        for channel, value in channels.fixed.items()
    }
    groups = {
        _address(channel): channel.bone or "Object Transforms"
        for channel in (*channels.moving, *channels.fixed)
    }
    return Curves(times, keys | fixed, groups, set(fixed), cyclic)


def write_curves(
    obj: bpy.types.Object,
    curves: Curves,
    earlier: bpy.types.Action | None,
    kind: str,
    name: str | None = None,
    shared: bool = False,
) -> Written:
    """Rewrite an earlier bake: a copy of it if it is `shared`, or if the user has claimed it."""
    notes, title = [], name or f"{obj.name} Gaitsmith"
    if earlier is None or not is_ours(earlier):
        action = bpy.data.actions.new(title)
        action[STAMP] = {"version": VERSION}
    elif not is_writable(earlier) or is_claimed(earlier) or shared:
        notes = keep(earlier) if is_claimed(earlier) else []
        action = earlier.copy()
        action.name, action.use_fake_user = title, False
        action.asset_clear()
    else:
        action = earlier
        action.name = name or action.name
    action[STAMP]["kind"] = kind
    sign(action)
    edits = find_edits(obj, action)
    offsets, displaced = _rewrite(obj, action, curves, edits, spared=(), backed_up=bool(notes))
    if curves.cyclic or edits.cyclic:
        action.use_frame_range = action.use_cyclic = curves.cyclic
        action.frame_start, action.frame_end = float(curves.frames[0]), float(curves.frames[-1])
    return Written(action, offsets, notes + displaced)


def write_in_one_action(
    obj: bpy.types.Object,
    curves: Curves,
    earlier: bpy.types.Action | None,
    kind: str,
    name: str | None = None,
    shared: bool = False,
) -> Written:
    """The same for an action that must play alone: offsets are added to its linear keys.

    The baseline stays without them, so the next bake finds the same offsets again.
    """
    was = earlier.frame_range[:] if earlier and earlier.use_cyclic else None
    written = write_curves(obj, curves, earlier, kind, name, shared)
    offsets = written.offsets
    if was and curves.cyclic and was[1] > was[0]:  # An edit keeps its phase in a loop.
        stretch = (curves.frames[-1] - curves.frames[0]) / (was[1] - was[0])
        offsets = [
            replace(each, frames=curves.frames[0] + (each.frames - was[0]) * stretch)
            for each in offsets
        ]
    _add_offsets(curve_bag(obj, written.action), offsets, curves)
    return replace(written, offsets=[])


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

    `keep` is (moving channels, frames) and says which keys to write. The user's channels and
    edits go on playing in the result. The action is not assigned.
    """
    curves = curves_for(channels, frames, keep, cyclic=cyclic)
    return write_in_one_action(obj, curves, action, kind, name).action


def merge_action(
    obj: bpy.types.Object, channels: Channels, frames: Floats, action: bpy.types.Action
) -> None:
    """Replace these channels alone in an action of ours."""
    if not is_writable(action):
        raise InputError(f"The action '{action.name}' is not Gaitsmith's. Bake a new one first.")
    curves, edits = curves_for(channels, frames, cyclic=action.use_cyclic), find_edits(obj, action)
    spared = edits.curves.keys() - curves.keys.keys()
    offsets, _ = _rewrite(obj, action, curves, edits, spared, backed_up=False)
    _add_offsets(curve_bag(obj, action), offsets, curves)


def _address(channel: Channel) -> Address:
    return data_path(channel), channel.component


def _rewrite(
    obj: bpy.types.Object,
    action: bpy.types.Action,
    curves: Curves,
    edits: Edits,
    spared: Collection[Address],
    backed_up: bool,
) -> tuple[list[Offset], list[str]]:
    """Curves are rewritten in place, so that their modifiers, muting and colours stay."""
    staying = {one for one in edits.added | edits.changed if _can_stay(one, curves, edits)}
    # Nor is a hold added beside a curve of theirs, where they have keyed one axis alone.
    paths = {path for path, _ in edits.added}
    staying.update(spared, (one for one in curves.fixed - edits.curves.keys() if one[0] in paths))
    layered = {one for one in edits.changed - staying if _can_offset(one, curves, edits)}
    leaving = edits.curves.keys() - curves.keys.keys() - staying
    lost = (edits.added | edits.changed) - staying - layered
    at_risk = lost or not edits.verified or any(map(edits.is_touched, leaving))
    notes = keep_copy(action) if at_risk and not backed_up else []
    offsets, bag = measure_offsets(obj, edits, layered), curve_bag(obj, action)
    present = dict(edits.curves)
    for address in leaving | (lost & edits.added):
        bag.fcurves.remove(present.pop(address))
    for name in [group.name for group in bag.groups if not group.channels] if leaving else ():
        bag.groups.remove(bag.groups[name])
    written = {address: keys for address, keys in curves.keys.items() if address not in staying}
    _write(bag, written, present, curves, edits)
    kept = {address: edits.baseline[address] for address in staying & edits.baseline.keys()}
    store_baseline(action, written | kept, curves.frames)
    action[STAMP]["cyclic"] = curves.cyclic
    if action in actions_of(obj):
        remember(obj, action)
        obj.update_tag(refresh={"TIME"})
    action.update_tag()
    return offsets, notes


def _can_stay(address: Address, curves: Curves, edits: Edits) -> bool:
    """The user's curve plays on as it is where we would write nothing, or only hold a value."""
    new, old = curves.keys.get(address), edits.baseline.get(address)
    if new is not None and address not in curves.fixed:
        return False
    # A changed curve must have held that same value: otherwise it has the old motion in it.
    return old is None or (len(old.values) == 1 and (new is None or new.values == old.values))


def _can_offset(address: Address, curves: Curves, edits: Edits) -> bool:
    group = curves_offset_with(address)
    return bool(group) and all(one in curves.keys and one in edits.baseline for one in group)


def _write(
    bag: Any,
    written: dict[Address, Keys],
    present: dict[Address, bpy.types.FCurve],
    curves: Curves,
    edits: Edits,
) -> None:
    groups = {group.name: group for group in bag.groups}
    for address, keys in written.items():
        curve, old = present.get(address), edits.baseline.get(address)
        if curve is None:
            name, old = curves.groups[address], None
            if name not in groups:
                groups[name] = bag.groups.new(name)
            curve = bag.fcurves.new(address[0], index=address[1])
            curve.group = groups[name]
            curve.auto_smoothing = "NONE"  # Linear keys use no handles, so the quickest will do.
        elif old is None or address in edits.changed:
            old = None
            if curve.sampled_points:
                curve.convert_to_keyframes(0, 1)
        alike = old is not None and len(old.frames) == len(keys.frames)
        set_keys(curve, keys, reuse=alike and old.handles is None and keys.handles is None)  # type: ignore[union-attr]
        if curves.cyclic or edits.cyclic:
            _set_cycling(curve, curves.cyclic and len(keys.frames) > 1)


def _set_cycling(curve: bpy.types.FCurve, wanted: bool) -> None:
    modifier = next((each for each in curve.modifiers if each.type == "CYCLES"), None)
    if wanted and modifier is None:
        curve.modifiers.new("CYCLES")
    elif modifier is not None and not wanted:
        curve.modifiers.remove(modifier)


def _add_offsets(bag: Any, offsets: list[Offset], curves: Curves) -> None:
    for offset in offsets:
        for (path, index), keys in with_offset(offset, curves.keys).items():
            curve = bag.fcurves.find(path, index=index)
            set_keys(curve, keys)
            if curves.cyclic:
                _set_cycling(curve, True)
