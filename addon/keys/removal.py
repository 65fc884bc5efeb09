"""Taking our actions off an object, and leaving everything of the user's."""

from collections.abc import Iterable

import bpy
from bpy.app.translations import pgettext_rpt as rpt_

from .actions import SLOTTED, STAMP, VERSION, actions_of, curve_bag, is_ours
from .edits import find_edits, has_extras
from .overwritten import earlier_values, restore
from .ownership import discard, disown_foreign, is_claimed, real_users
from .playback import (
    EDITS_TRACK,
    KEPT_TRACK,
    OUR_TRACK,
    PLAIN,
    is_keyed,
    new_strip,
    remove_strips,
    set_action,
    tracks_named,
    unshared,
)


def release(obj: bpy.types.Object, keep: bool = False) -> list[str]:
    """Take our actions off the object, and give back its own action and pose.

    With `keep`, they play on as ordinary actions instead. Returns messages that say where the
    keys are that the user had made in them.
    """
    values, data = earlier_values(obj), obj.animation_data
    ours, notes = [action for action in actions_of(obj) if is_ours(action)], []
    if keep and ours:
        for action in ours:
            _make_ordinary(obj, action)
        for name in (OUR_TRACK, KEPT_TRACK, EDITS_TRACK):
            for track in tracks_named(data, name):
                track.name = track.strips[0].name if track.strips else "NlaTrack"
        return []
    if data is not None:
        data.use_tweak_mode = False
        disown_foreign(obj)
        notes += take_off(data, set(ours))
        if data.action in ours:
            data.action = None
        if ours and data.action is None:
            for name, value in PLAIN.items():
                setattr(data, name, value)
        notes += mute_layers(tracks_named(data, EDITS_TRACK))
        notes += _bring_back(data)
    for action in ours:
        notes += retire(obj, action)
    restore(obj, values)
    return notes


def take_off(data: bpy.types.AnimData, actions: set[bpy.types.Action]) -> list[str]:
    """Remove our strips of these actions. One whose influence or time is keyed is only muted."""
    tracks = tracks_named(data, OUR_TRACK)
    notes = mute_layers(
        [t for t in tracks if any(s.action in actions and is_keyed(s) for s in t.strips)]
    )
    remove_strips(data, actions)
    return notes


def retire(obj: bpy.types.Object, action: bpy.types.Action) -> list[str]:
    """Dispose of a bake that was just taken off the object. The user's channels play on."""
    if real_users(action) or action.library or action[STAMP].get("version", VERSION) > VERSION:
        return discard(obj, action)
    edits = find_edits(obj, action)
    theirs = edits.own_channels()
    if not theirs or action[STAMP].get("kind") == "clip":
        return discard(obj, action)
    whole = is_claimed(action) or bool(edits.touched()) or has_extras(action, edits)
    rest = action.copy() if whole else action
    del rest[STAMP]
    rest.asset_clear()
    rest.name, rest.use_fake_user = f"{obj.name} Keys", False
    bag = curve_bag(obj, rest)
    for curve in [c for c in bag.fcurves if (c.data_path, c.array_index) not in theirs]:
        bag.fcurves.remove(curve)
    return [*_play(obj.animation_data, rest), *(discard(obj, action) if whole else ())]


def mute_layers(tracks: Iterable[bpy.types.NlaTrack]) -> list[str]:
    """Keep tracks that mean nothing without their bake, under their strips' names."""
    notes = []
    for track in tracks:
        track.mute, track.name = True, track.strips[0].name if track.strips else "NlaTrack"
        text = rpt_("The keys of '{name}' are now on a muted NLA track.")
        notes += [text.format(name=strip.action.name) for strip in track.strips if strip.action]
    return notes


def _play(data: bpy.types.AnimData, action: bpy.types.Action) -> list[str]:
    if data.action is None and data.action_blend_type == "REPLACE":
        set_action(data, action)
    else:
        new_strip(data, action.name, action, None)
    text = rpt_("The channels that you keyed yourself are now in the action '{name}'.")
    return [text.format(name=action.name)]


def _make_ordinary(obj: bpy.types.Object, action: bpy.types.Action) -> None:
    """An action that another character plays too stays baked for that one."""
    if not action.library:
        del (action if action[STAMP].get("kind") == "clip" else unshared(obj, action))[STAMP]


def _bring_back(data: bpy.types.AnimData) -> list[str]:
    kept = [track for track in tracks_named(data, KEPT_TRACK) if len(track.strips) == 1]
    if kept and data.action is None and not is_keyed(kept[-1].strips[0]):
        strip = kept[-1].strips[0]
        data.action = strip.action
        if SLOTTED and strip.action_slot is not None:
            data.action_slot = strip.action_slot
        data.action_blend_type, data.action_extrapolation = strip.blend_type, strip.extrapolation
        data.action_influence = strip.influence if strip.use_animated_influence else 1.0
        data.nla_tracks.remove(kept.pop())
    for track in kept:
        track.name = track.strips[0].name
    return mute_layers([track for track in kept if track.mute])
