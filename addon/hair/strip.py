"""The keys of bone chains: an action of their own, on an NLA track under the active action."""

import math
from itertools import takewhile

import bpy
import numpy as np
from bpy.app.translations import pgettext_rpt as rpt_

from ...core.rig.channels import Channels
from .. import keys
from ..keys.actions import STAMP
from ..keys.edits import find_edits
from ..keys.overwritten import earlier_values, remember, restore
from ..keys.ownership import keep_copy, real_users
from ..keys.playback import (
    EDITS_TRACK,
    OUR_TRACK,
    add_layer,
    new_strip,
    refit,
    set_action,
    tracks_named,
)
from ..keys.removal import mute_layers, retire, take_off
from ..keys.writing import curves_for, write_curves

KIND = "hair"
TRACK = f"{OUR_TRACK}.hair"
"""With this prefix, removing Gaitsmith from a character removes its hair keys too."""


def our_track(obj: bpy.types.Object) -> bpy.types.NlaTrack | None:
    """The track that plays an earlier bake."""
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    return next((track for track in tracks if any(map(_is_hair, track.strips))), None)


def write_strip(
    armature: bpy.types.Object, channels: Channels, frames: range, until: int | None
) -> list[str]:
    """Replaces any earlier bake. A loop repeats `until` a frame. Says where user keys went."""
    data = armature.animation_data or armature.animation_data_create()
    data.use_tweak_mode, data.use_nla = False, True
    track = our_track(armature)
    strip = next(filter(_is_hair, track.strips)) if track else None
    earlier = strip.action if strip else None
    restore(armature, _overwritten_by(armature, earlier) if earlier else {})
    curves = curves_for(channels, np.array(frames), cyclic=until is not None)
    shared = earlier is not None and real_users(earlier) > 1
    written = write_curves(armature, curves, earlier, KIND, f"{armature.name} Hair", shared)
    action, notes, paths = written.action, written.notes, {path for path, _ in curves.keys}
    if strip:
        set_action(strip, action)
    if keys.is_ours(data.action):
        notes += _uncover(armature, data.action, paths)
    elif _is_covering(data, paths):
        # Importers key every bone. Such an action must go below ours, as it would hide it.
        if track:
            notes += [_covered(data.action), *mute_layers(_layers_over(data, track))]
            track.name = TRACK
        strip = keys.add_strip(armature, action)
        data.nla_tracks[-1].name = TRACK
    remember(armature, action)
    strip = strip or new_strip(data, TRACK, action, frames.start)
    strip.extrapolation, strip.repeat = "HOLD", 1
    refit(strip, *action.frame_range)
    if until is not None and len(frames) > 1:
        strip.repeat = max(math.ceil((until - frames.start) / (len(frames) - 1)), 1)
    if written.offsets:
        notes += add_layer(armature, strip, written.offsets)
    armature.update_tag(refresh={"TIME"})
    return notes


def remove_strip(armature: bpy.types.Object) -> list[str]:
    """Gives the chains back their own pose, and the armature its own action."""
    track = our_track(armature)
    if track is None:
        return []
    action, data = next(filter(_is_hair, track.strips)).action, armature.animation_data
    track.name = TRACK
    if [each for each in keys.actions_of(armature) if keys.is_ours(each)] == [action]:
        return keys.release(armature)
    values, data.use_tweak_mode = _overwritten_by(armature, action), False
    notes = mute_layers(_layers_over(data, track)) + take_off(data, {action})
    notes += retire(armature, action)
    restore(armature, values)
    return notes


def _is_hair(strip: bpy.types.NlaStrip) -> bool:
    return keys.is_ours(strip.action) and strip.action[STAMP].get("kind") == KIND


def _overwritten_by(armature: bpy.types.Object, action: bpy.types.Action) -> dict[str, object]:
    paths = {curve.data_path for curve in keys.fcurves(action)}
    return {path: value for path, value in earlier_values(armature).items() if path in paths}


def _layers_over(data: bpy.types.AnimData, track: bpy.types.NlaTrack) -> list[bpy.types.NlaTrack]:
    tracks, layers = list(data.nla_tracks), tracks_named(data, EDITS_TRACK)
    return list(takewhile(layers.__contains__, tracks[tracks.index(track) + 1 :]))


def _is_covering(data: bpy.types.AnimData, paths: set[str]) -> bool:
    curves = keys.fcurves(data.action) if data.action else []
    return data.action_blend_type == "REPLACE" and any(c.data_path in paths for c in curves)


def _covered(action: bpy.types.Action) -> str:
    text = rpt_("'{name}' keys the same bones, and is now on an NLA track under the hair.")
    return str(text.format(name=action.name))


def _uncover(armature: bpy.types.Object, action: bpy.types.Action, paths: set[str]) -> list[str]:
    """Take our own curves for the chains out of the active bake. The user's stay, and win."""
    if action.library or not any(curve.data_path in paths for curve in keys.fcurves(action)):
        return []
    edits = find_edits(armature, action)
    covering = {address for address in edits.curves if address[0] in paths}
    theirs = {one for one in covering if one in edits.added or edits.is_touched(one)}
    notes = keep_copy(action) if covering - theirs and not edits.verified else []
    for address in covering - theirs:
        keys.remove_fcurve(action, edits.curves[address])
    if theirs:
        text = rpt_("Your keys on these bones in '{name}' play in place of the simulation.")
        notes.append(text.format(name=action.name))
    return notes
