"""Make our actions play, and take them away again, with the user's animation kept whole."""

import bpy

from ...core.errors import InputError
from .actions import SLOTTED, STAMP, actions_of, is_editable, is_ours
from .memory import earlier_values, remember, restore

OUR_TRACK = "Gaitsmith"
KEPT_TRACK = "Before Gaitsmith"
_PLAIN = {"action_blend_type": "REPLACE", "action_extrapolation": "HOLD", "action_influence": 1.0}


def assign(obj: bpy.types.Object, action: bpy.types.Action) -> None:
    """Make the action active. The user's is kept on a muted NLA track."""
    data = _prepare(obj, action)
    _remove_strips(data, {action})
    if data.action != action:
        _set_aside(data, mute=True)
        data.action = action
    if SLOTTED and data.action_slot is None and action.slots:
        data.action_slot = action.slots[0]
    for name, value in _PLAIN.items():
        setattr(data, name, value)


def add_strip(
    obj: bpy.types.Object, action: bpy.types.Action, start: float | None = None
) -> bpy.types.NlaStrip:
    """Play the action from a new top NLA track, in place of any earlier strip of it.

    The user's active action would hide every strip, so it is pushed down below ours.
    """
    data = _prepare(obj, action)
    _remove_strips(data, {action})
    if data.action == action:
        data.action = None
    _set_aside(data, mute=False)
    data.use_nla = True
    below = any(track.strips and not track.mute for track in data.nla_tracks)
    strip = _new_strip(data, OUR_TRACK, action, start)
    if SLOTTED and strip.action_slot is None and action.slots:
        strip.action_slot = action.slots[0]
    strip.extrapolation = "HOLD_FORWARD" if below else "HOLD"
    return strip


def release(obj: bpy.types.Object, keep: bool = False) -> None:
    """Take our actions off the object, and give back its own action and pose.

    With `keep`, they play on as ordinary actions instead.
    """
    values, data = earlier_values(obj), obj.animation_data
    ours = [action for action in actions_of(obj) if is_ours(action)]
    local = [action for action in ours if not action.library]
    if keep and ours:
        for action in local:
            del action[STAMP]
        for track in _tracks(data, OUR_TRACK) + _tracks(data, KEPT_TRACK):
            track.name = track.strips[0].name if track.strips else "NlaTrack"
        return
    if data is not None:
        data.use_tweak_mode = False
        _remove_strips(data, set(ours))
        if data.action in ours:
            data.action = None
        _bring_back(data)
    for action in local:
        if not action.users:
            bpy.data.actions.remove(action)
    restore(obj, values)


def _prepare(obj: bpy.types.Object, action: bpy.types.Action) -> bpy.types.AnimData:
    if not is_editable(obj):
        raise InputError(
            f"'{obj.name}' is linked, so its animation could not be saved. Select it and use "
            "Object > Library Override > Make."
        )
    data = obj.animation_data or obj.animation_data_create()
    data.use_tweak_mode = False
    for track in data.nla_tracks:
        if track.is_solo:
            track.is_solo = False
    remember(obj, action)
    return data


def _set_aside(data: bpy.types.AnimData, mute: bool) -> None:
    action = data.action
    if action is None:
        return
    if not is_ours(action):
        slot = data.action_slot if SLOTTED else None
        strip = _new_strip(data, KEPT_TRACK, action, None)
        data.nla_tracks[-1].mute = mute
        strip.blend_type, strip.extrapolation = data.action_blend_type, data.action_extrapolation
        if data.action_influence < 1:
            strip.influence = data.action_influence
            strip.use_animated_influence = True
        if slot is not None:
            strip.action_slot = slot
    elif action.users == 1 and not action.library:
        action.use_fake_user = True  # It may have been polished by hand.
    data.action = None


def _bring_back(data: bpy.types.AnimData) -> None:
    kept = [track for track in _tracks(data, KEPT_TRACK) if len(track.strips) == 1]
    if kept and data.action is None:
        strip = kept[-1].strips[0]
        data.action = strip.action
        if SLOTTED and strip.action_slot is not None:
            data.action_slot = strip.action_slot
        data.action_blend_type, data.action_extrapolation = strip.blend_type, strip.extrapolation
        data.action_influence = strip.influence if strip.use_animated_influence else 1.0
        data.nla_tracks.remove(kept.pop())
    for track in kept:
        track.name = track.strips[0].name


def _new_strip(
    data: bpy.types.AnimData, track_name: str, action: bpy.types.Action, start: float | None
) -> bpy.types.NlaStrip:
    track = data.nla_tracks.new(prev=data.nla_tracks[-1] if data.nla_tracks else None)
    track.name = track_name
    first = float(action.frame_range[0] if start is None else start)
    strip = track.strips.new(action.name, int(first), action)
    strip.frame_start_ui = first
    return strip


def _tracks(data: bpy.types.AnimData, name: str) -> list[bpy.types.NlaTrack]:
    return [track for track in data.nla_tracks if track.name.partition(".")[0] == name]


def _remove_strips(data: bpy.types.AnimData, actions: set[bpy.types.Action]) -> None:
    for track in _tracks(data, OUR_TRACK):
        for strip in [strip for strip in track.strips if strip.action in actions]:
            track.strips.remove(strip)
        if not track.strips:
            data.nla_tracks.remove(track)
