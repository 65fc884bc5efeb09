"""The keys of bone chains: an action of their own, on an NLA track under the active action."""

import math

import bpy
import numpy as np

from ...core.rig.channels import Channels
from .. import keys
from ..keys.actions import SLOTTED, STAMP
from ..keys.memory import earlier_values, remember, restore
from ..keys.playback import OUR_TRACK

KIND = "hair"
TRACK = f"{OUR_TRACK}.hair"
"""With this prefix, removing Gaitsmith from a character removes its hair keys too."""


def our_track(obj: bpy.types.Object) -> bpy.types.NlaTrack | None:
    """The track that plays an earlier bake."""
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    return next((track for track in tracks if any(map(_is_hair, track.strips))), None)


def write_strip(
    armature: bpy.types.Object, channels: Channels, frames: range, until: int | None
) -> None:
    """Replaces any earlier bake. A loop repeats `until` a frame."""
    remove_strip(armature)
    name, times = f"{armature.name} Hair", np.array(frames)
    action = keys.write_action(armature, channels, times, name, cyclic=until is not None, kind=KIND)
    data = armature.animation_data or armature.animation_data_create()
    data.use_tweak_mode = False
    paths = {curve.data_path for curve in keys.fcurves(action)}
    active = keys.fcurves(data.action) if data.action else []
    hiding = [curve for curve in active if curve.data_path in paths]
    if hiding and not keys.is_ours(data.action) and data.action_blend_type == "REPLACE":
        # Importers key every bone. Such an action must go below ours, as it would hide it.
        strip = keys.add_strip(armature, action)
    else:
        for curve in hiding if keys.is_ours(data.action) else ():
            keys.remove_fcurve(data.action, curve)
        remember(armature, action)
        track = data.nla_tracks.new(prev=data.nla_tracks[-1] if data.nla_tracks else None)
        strip = track.strips.new(action.name, frames.start, action)
        if SLOTTED:
            strip.action_slot = action.slots[0]
        data.use_nla = True
    data.nla_tracks[-1].name, strip.extrapolation = TRACK, "HOLD"
    if until is not None and len(frames) > 1:
        strip.repeat = max(math.ceil((until - frames.start) / (len(frames) - 1)), 1)
    armature.update_tag(refresh={"TIME"})


def remove_strip(armature: bpy.types.Object) -> None:
    """Gives the chains back their own pose, and the armature its own action."""
    track = our_track(armature)
    if track is None:
        return
    strip = next(filter(_is_hair, track.strips))
    action, data = strip.action, armature.animation_data
    if [each for each in keys.actions_of(armature) if keys.is_ours(each)] == [action]:
        track.name = TRACK
        keys.release(armature)
        return
    paths = {curve.data_path for curve in keys.fcurves(action)}
    values = {path: value for path, value in earlier_values(armature).items() if path in paths}
    data.use_tweak_mode = False
    track.strips.remove(strip)
    if not track.strips:
        data.nla_tracks.remove(track)
    if not action.users and not action.library:
        bpy.data.actions.remove(action)
    restore(armature, values)


def _is_hair(strip: bpy.types.NlaStrip) -> bool:
    return keys.is_ours(strip.action) and strip.action[STAMP].get("kind") == KIND
