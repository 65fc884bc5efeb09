"""Make our actions play, and take them away again, with the user's animation kept whole."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.app.translations import pgettext_rpt as rpt_

from ...core.errors import InputError
from .actions import SLOTTED, is_editable, is_ours
from .offsets import Offset, offset_action
from .overwritten import remember
from .ownership import holds_user_work, is_claimed, keep, real_users, sign

OUR_TRACK = "Gaitsmith"
KEPT_TRACK = "Before Gaitsmith"
EDITS_TRACK = "Gaitsmith Edits"
PLAIN = {"action_blend_type": "REPLACE", "action_extrapolation": "HOLD", "action_influence": 1.0}


def assign(obj: bpy.types.Object, action: bpy.types.Action) -> list[str]:
    """Make the action active. The user's is kept on a muted NLA track, as the result says."""
    data = _prepare(obj, action)
    remove_strips(data, {action})
    notes = set_aside(data, mute=True) if data.action != action else []
    set_action(data, action)
    for name, value in PLAIN.items():
        setattr(data, name, value)
    return notes


def add_strip(
    obj: bpy.types.Object, action: bpy.types.Action, start: float | None = None
) -> bpy.types.NlaStrip:
    """Play the action from a new top NLA track, in place of any earlier strip of it.

    The user's active action would hide every strip, so it is pushed down below ours.
    """
    data = _prepare(obj, action)
    remove_strips(data, {action})
    if data.action == action:
        data.action = None
    set_aside(data, mute=False)
    data.use_nla = True
    below = any(track.strips and not track.mute for track in data.nla_tracks)
    strip = new_strip(data, OUR_TRACK, action, start)
    strip.extrapolation = "HOLD_FORWARD" if below else "HOLD"
    return strip


def add_layer(
    obj: bpy.types.Object, below: bpy.types.NlaStrip, offsets: Sequence[Offset]
) -> list[str]:
    """Play offsets from a new track right over a strip, in step with it. Returns a message."""
    data, action = obj.animation_data, offset_action(obj, offsets, f"{obj.name} Edits")
    track = data.nla_tracks.new(prev=_track_of(data, below))
    track.name = EDITS_TRACK
    first, last = below.action_frame_start, below.action_frame_end
    if below.repeat == 1 and not below.use_reverse:
        first, last = min(first, action.frame_range[0]), max(last, action.frame_range[1])
    strip = track.strips.new(action.name, int(first), action)
    set_action(strip, action)
    strip.action_frame_end = max(last, strip.action_frame_end)  # Neither end may pass the other.
    strip.action_frame_start, strip.action_frame_end = first, last
    strip.blend_type, strip.use_sync_length = "COMBINE", False
    for name in ("scale", "repeat", "use_reverse", "extrapolation"):
        setattr(strip, name, getattr(below, name))
    strip.frame_start_ui = below.frame_start + (first - below.action_frame_start) * below.scale
    text = rpt_("Your edits to the baked keys now play from the NLA track '{track}', as offsets.")
    return [text.format(track=track.name)]


def refit(strip: bpy.types.NlaStrip, first: float, last: float) -> None:
    """Let a strip play all of its action's new length, keeping any shift that the user gave it."""
    start = strip.frame_start + (first - strip.action_frame_start) * strip.scale
    strip.action_frame_end = max(last, strip.action_frame_end)  # Neither end may pass the other.
    strip.action_frame_start, strip.action_frame_end = first, max(last, first + 1)
    strip.frame_start_ui = start


def has_layers(data: bpy.types.AnimData, strip: bpy.types.NlaStrip) -> bool:
    """Whether the user has keyed a strip's influence or time, or has tracks over it."""
    tracks = list(data.nla_tracks)
    above = tracks[tracks.index(_track_of(data, strip)) + 1 :]
    playing = [t for t in above if not t.mute or t in tracks_named(data, EDITS_TRACK)]
    return is_keyed(strip) or any(not is_ours(s.action) for t in playing for s in t.strips)


def is_keyed(strip: bpy.types.NlaStrip) -> bool:
    """Whether a strip has keys of its own, beyond the one that Blender gives a fixed influence."""
    return any(len(curve.keyframe_points) > 1 for curve in strip.fcurves)


def set_action(user: Any, action: bpy.types.Action) -> None:
    """Give animation data or a strip an action. Without a slot it would play nothing."""
    if user.action != action:
        user.action = action
    if SLOTTED and user.action_slot is None and action.slots:
        user.action_slot = action.slots[0]


def unshared(obj: bpy.types.Object, action: bpy.types.Action) -> bpy.types.Action:
    """The action or, if others play it too, a copy that takes its place on this object."""
    data = obj.animation_data
    data.use_tweak_mode = False
    users = [data, *(strip for track in data.nla_tracks for strip in track.strips)]
    users = [user for user in users if user.action == action]
    if real_users(action) <= len(users):
        return action
    copy = action.copy()
    if is_ours(action) and not is_claimed(action):
        sign(copy)
    for user in users:
        set_action(user, copy)
    return copy


def _track_of(data: bpy.types.AnimData, strip: bpy.types.NlaStrip) -> bpy.types.NlaTrack:
    return next(track for track in data.nla_tracks if strip in track.strips[:])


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


def set_aside(data: bpy.types.AnimData, mute: bool) -> list[str]:
    """Take the active action off, and keep it. Returns a message if it is the user's."""
    action = data.action
    if action is None:
        return []
    notes = []
    if not is_ours(action):
        slot = data.action_slot if SLOTTED else None
        strip = new_strip(data, KEPT_TRACK, action, None)
        data.nla_tracks[-1].mute = mute
        strip.blend_type, strip.extrapolation = data.action_blend_type, data.action_extrapolation
        if data.action_influence < 1:
            strip.influence = data.action_influence
            strip.use_animated_influence = True
        if slot is not None:
            strip.action_slot = slot
        text = rpt_("The keys of '{name}' are now on a muted NLA track.")
        notes = [text.format(name=action.name)] if mute else []
    elif real_users(action) == 1 and not action.library and not action.use_fake_user:
        claimed, message = is_claimed(action), keep(action)
        if not claimed:
            sign(action)  # This fake user is not the user's claim.
        notes = message if claimed or holds_user_work(data.id_data, action) else []
    data.action = None
    return notes


def new_strip(
    data: bpy.types.AnimData, track_name: str, action: bpy.types.Action, start: float | None
) -> bpy.types.NlaStrip:
    """A strip on a new top track."""
    track = data.nla_tracks.new(prev=data.nla_tracks[-1] if data.nla_tracks else None)
    track.name = track_name
    first = float(action.frame_range[0] if start is None else start)
    strip = track.strips.new(action.name, int(first), action)
    strip.frame_start_ui = first
    set_action(strip, action)
    return strip


def tracks_named(data: bpy.types.AnimData, name: str) -> list[bpy.types.NlaTrack]:
    """With or without a suffix after a dot."""
    return [track for track in data.nla_tracks if track.name.partition(".")[0] == name]


def remove_strips(data: bpy.types.AnimData, actions: set[bpy.types.Action]) -> None:
    """Take these actions off our own tracks."""
    for track in tracks_named(data, OUR_TRACK):
        for strip in [strip for strip in track.strips if strip.action in actions]:
            track.strips.remove(strip)
        if not track.strips:
            data.nla_tracks.remove(track)
