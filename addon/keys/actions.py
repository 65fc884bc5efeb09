"""One way to reach curves, on plain actions (before Blender 4.4) and on slotted ones."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import bpy

from ...core.errors import InputError
from ...core.rig.channels import Channel, quoted

VERSION = 2
"""Of the stamp. Format 1 has no baseline, and does not name its action."""
STAMP = "gaitsmith_bake"
"""The custom property that marks an action as ours, and holds what we know about it."""
SLOTTED = bpy.app.version >= (4, 4)


@lru_cache(maxsize=16384)
def data_path(channel: Channel) -> str:
    """The channel's path from its object."""
    if channel.bone is None:
        return channel.property
    dot = "" if channel.property.startswith("[") else "."
    return f"pose.bones{quoted(channel.bone)}{dot}{channel.property}"


def is_ours(action: bpy.types.Action | None) -> bool:
    """Whether Gaitsmith baked this action, or the one that it is a copy of."""
    return action is not None and hasattr(action.get(STAMP), "keys")


def is_editable(obj: bpy.types.Object) -> bool:
    """Local, or a library override that the user has made editable."""
    override = obj.override_library
    return obj.library is None and not (override and override.is_system_override)


def is_writable(action: bpy.types.Action) -> bool:
    """Whether the action is ours and belongs to this file."""
    if not is_ours(action) or action.library or action.override_library:
        return False
    if action[STAMP].get("version", VERSION) > VERSION:
        raise InputError(
            f"The action '{action.name}' was baked by a newer Gaitsmith. Update Gaitsmith, or "
            "take the action off the character."
        )
    return True


def own_action(
    obj: bpy.types.Object, kind: str = "shot", in_nla: bool = False
) -> bpy.types.Action | None:
    """The object's baked action of this kind, if nothing else plays it.

    Only the active action is considered, unless `in_nla` adds the strips.
    """
    active = obj.animation_data.action if obj.animation_data else None
    for action in actions_of(obj) if in_nla else [active]:
        if action is not None and is_writable(action) and action[STAMP].get("kind") == kind:
            return action if action.users - action.use_fake_user <= 1 else None
    return None


def actions_of(obj: bpy.types.Object, muted: bool = True) -> list[bpy.types.Action]:
    """The active action, then those of the NLA strips from the top down."""
    active = obj.animation_data.action if obj.animation_data else None
    return list(dict.fromkeys([*([] if active is None else [active]), *strip_actions(obj, muted)]))


def strip_actions(obj: bpy.types.Object, muted: bool = True) -> list[bpy.types.Action]:
    """The actions of the NLA strips from the top down, with or without the muted tracks."""
    tracks = list(obj.animation_data.nla_tracks) if obj.animation_data else []
    strips = (s for track in tracks[::-1] if muted or not track.mute for s in _strips(track.strips))
    return [strip.action for strip in strips if strip.action is not None]


def fcurves(action: bpy.types.Action, slot: Any = None) -> list[bpy.types.FCurve]:
    """Every curve of an action, or those of one slot."""
    return [curve for bag in _bags(action, slot) for curve in bag.fcurves]


def new_fcurve(
    obj: bpy.types.Object, action: bpy.types.Action, path: str, group: str, index: int = 0
) -> bpy.types.FCurve:
    """The object's curve for this path in the action, made if it is missing."""
    bag = curve_bag(obj, action)
    curve = bag.fcurves.find(path, index=index)
    if curve is None:
        curve = bag.fcurves.new(path, index=index)
        curve.group = bag.groups.get(group) or bag.groups.new(group)
    return curve


def remove_fcurve(action: bpy.types.Action, curve: bpy.types.FCurve) -> None:
    """Take one curve out of its action."""
    for bag in _bags(action, None):
        if bag.fcurves.find(curve.data_path, index=curve.array_index) == curve:
            bag.fcurves.remove(curve)
            return


def curve_bag(obj: bpy.types.Object, action: bpy.types.Action) -> Any:
    """What holds the object's `fcurves` and `groups` in this action, made if it is missing."""
    if not SLOTTED:
        action.id_root = "OBJECT"
        return action
    data = obj.animation_data
    slot = data.action_slot if data and data.action == action else None
    if slot is None:
        slot = action.slots[0] if action.slots else action.slots.new("OBJECT", obj.name)
        if data and data.action == action:
            data.action_slot = slot
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def _bags(action: bpy.types.Action, slot: Any) -> list[Any]:
    if not SLOTTED:
        return [action]
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [bag for bag in bags if slot is None or bag.slot_handle == slot.handle]


def _strips(strips: Iterable[bpy.types.NlaStrip]) -> Iterator[bpy.types.NlaStrip]:
    for strip in strips:
        yield strip
        yield from _strips(strip.strips)
