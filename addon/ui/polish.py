"""Moves the user's keys and markers with the steps that they were made on."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import bpy
import numpy as np

from ...core.arrays import Floats
from ..keys import fcurves, is_ours
from ..keys.ownership import real_users
from ..keys.playback import refit
from ..rigs.bones import floats
from .trace import Trace, baked_action

Remap: TypeAlias = Callable[[Floats], Floats]
_POINTS = ("co", "handle_left", "handle_right")
_SAME_FRAME = 0.01


def follow(scene: bpy.types.Scene, armature: bpy.types.Object, old: Trace, new: Trace) -> bool:
    """Returns whether keyed parameters moved, so that the shot must be solved again."""
    if (remap := _remap(scene, old, new)) is None:
        return False
    data, is_stale = armature.animation_data, False
    for action, strip in _layers(armature):
        for curve in fcurves(action):
            _move_keys(curve, remap)
            is_stale |= curve.data_path.startswith("gaitsmith.")
        if strip:
            refit(strip, *action.frame_range)
    if data.action and is_ours(data.action):
        for curve in (c for c in fcurves(data.action) if c.data_path.startswith("gaitsmith.")):
            _move_keys(curve, remap)
            is_stale = True
    for marker in scene.timeline_markers:
        marker.frame = round(remap(np.array([marker.frame], float))[0])
    return is_stale


def _remap(scene: bpy.types.Scene, old: Trace, new: Trace) -> Remap | None:
    """Through the ends of the beats, and the footfalls of each beat that has kept its steps."""
    if old.kinds != new.kinds or old.directed == new.directed or not old.kinds:
        return None
    pairs = [(scene.frame_start, scene.frame_start)]
    for spans in zip(old.beats[:, :2], new.beats[:, :2], strict=True):
        falls = [
            [frame for frame in trace.falls if start < frame < end]
            for trace, (start, end) in zip((old, new), spans, strict=True)
        ]
        pairs += zip(*falls, strict=True) if len(falls[0]) == len(falls[1]) else ()
        pairs.append((spans[0][1], spans[1][1]))
    before, after = np.array(pairs, float).T
    rising = np.r_[True, (np.diff(before) > 0) & (np.diff(after) > 0)]
    if np.abs(after - before).max() < _SAME_FRAME:
        return None
    return lambda frames: frames + np.interp(frames, before[rising], (after - before)[rising])


def _layers(
    armature: bpy.types.Object,
) -> Iterator[tuple[bpy.types.Action, bpy.types.NlaStrip | None]]:
    """The user's actions over the bake that are its alone, and that play at their own frames."""
    data, bake = armature.animation_data, baked_action(armature)
    strips = [strip for track in data.nla_tracks if not track.mute for strip in track.strips]
    played = [strip.action for strip in strips]
    above = strips[played.index(bake) + 1 :] if bake in played else []
    plain = [s for s in above if s.frame_start == s.action_frame_start and s.scale == s.repeat == 1]
    for action, strip in [(data.action, None), *((strip.action, strip) for strip in plain)]:
        if action and not is_ours(action) and not action.library and real_users(action) == 1:
            yield action, strip


def _move_keys(curve: bpy.types.FCurve, remap: Remap) -> None:
    for name in _POINTS:
        points = floats(curve.keyframe_points, name, 2)
        points[:, 0] = remap(points[:, 0])
        curve.keyframe_points.foreach_set(name, points.astype(np.float32).ravel())
    curve.update()
