"""The user's keys on parameters and controls.

Blender puts them in the armature's active action, which baking replaces or moves to a strip.
After each bake they are therefore carried to whichever action is active then.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import bpy

from ....core.parameters import CONTROLS, PARAMETERS, canonical_name
from ... import keys
from ...keys.ownership import is_claimed
from ...keys.playback import unshared
from .fields import typed

Keyframes: TypeAlias = Mapping[str, Sequence[tuple[float, float]]]

PATHS = {name: f"gaitsmith.parameters.{name}" for name in PARAMETERS} | {
    name: f"gaitsmith.controls.{name}" for name in CONTROLS
}
_NAMES = {path: name for name, path in PATHS.items()}
_GROUP = "Gaitsmith"
_KEY_FIELDS = (
    "co", "handle_left_type", "handle_right_type", "handle_left", "handle_right", "interpolation",
    "easing", "back", "amplitude", "period", "type",
)  # fmt: skip


def _curves(user: Any) -> dict[str, bpy.types.FCurve]:
    """By name, the keyed settings in what animation data or an NLA strip plays."""
    if user is None or user.action is None:
        return {}
    curves = keys.fcurves(user.action, getattr(user, "action_slot", None))
    return {_NAMES[path]: curve for curve in curves if (path := curve.data_path) in _NAMES}


def _strips(data: Any, muted: bool = False) -> list[Any]:
    tracks = [track for track in data.nla_tracks if muted or not track.mute]
    return [strip for track in tracks for strip in track.strips if muted or not strip.mute]


def _playing(armature: bpy.types.Object) -> dict[str, tuple[bpy.types.FCurve, Any]]:
    """The topmost curve of each keyed setting, and the strip that it is in, if any."""
    data = armature.animation_data
    if data is None:
        return {}
    return {
        name: (curve, None if user == data else user)
        for user in (*_strips(data), data)
        for name, curve in _curves(user).items()
        if not curve.mute and not curve.is_empty
    }


def keyed_names(armature: bpy.types.Object) -> set[str]:
    return set(_playing(armature))


def read_keyframes(armature: bpy.types.Object, scene: bpy.types.Scene) -> Keyframes:
    """Straight keys as they are, and any other curve sampled on every frame."""
    keyframes = {}
    for name, (curve, strip) in _playing(armature).items():
        low, high = (PARAMETERS[name].low, PARAMETERS[name].high) if name in PARAMETERS else (-1, 1)
        scale = strip.scale if strip else 1.0
        offset = strip.frame_start - strip.action_frame_start * scale if strip else 0.0
        span = (scene.frame_start - offset) / scale, (scene.frame_end - offset) / scale
        keyframes[name] = tuple(
            (typed(frame * scale + offset), min(max(typed(curve.evaluate(frame)), low), high))
            for frame in _sample_frames(curve, span)
        )
    return keyframes


def _sample_frames(curve: bpy.types.FCurve, span: tuple[float, float]) -> list[float]:
    points = curve.keyframe_points
    frames = [key.co.x for key in points]
    endless = len(curve.modifiers) or curve.extrapolation != "CONSTANT" or not frames
    if not endless and all(key.interpolation == "LINEAR" for key in points[:-1]):
        return frames
    ends = [*frames, *span] if endless else frames
    return sorted({*frames, *range(math.ceil(min(ends)), math.floor(max(ends)) + 1)})


def _new_curve(armature: bpy.types.Object, name: str) -> bpy.types.FCurve:
    """An empty curve in the active action."""
    data = armature.animation_data or armature.animation_data_create()
    if data.action is None or data.action.library:
        data.action = bpy.data.actions.new(f"{armature.name}Action")
    curve = keys.new_fcurve(armature, data.action, PATHS[name], _GROUP)
    curve.keyframe_points.clear()
    return curve


def write_keyframes(armature: bpy.types.Object, keyframes: Keyframes) -> None:
    """Make these the only keys on parameters and controls."""
    remove_keyframes(armature)
    for name, pairs in keyframes.items():
        if not pairs:
            continue
        curve = _new_curve(armature, canonical_name(name))
        curve.keyframe_points.add(len(pairs))
        curve.keyframe_points.foreach_set("co", [part for pair in pairs for part in pair])
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
        curve.update()


def remove_keyframes(
    armature: bpy.types.Object, names: Sequence[str] = tuple(PATHS), spare_claimed: bool = False
) -> None:
    """With `spare_claimed`, not from a bake that the user has made their own."""
    data = armature.animation_data
    users = (*_strips(data, muted=True), data) if data else ()
    for action, user in {user.action: user for user in users}.items():
        spared = spare_claimed and keys.is_ours(action) and is_claimed(action)
        if _curves(user).keys() & names and not spared and not action.library:
            own = unshared(armature, action)  # A duplicate that plays the same one keeps its keys.
            curves = _curves(user)
            _take_out(armature, own, [curves[name] for name in curves.keys() & names])


@contextmanager
def carried(armature: bpy.types.Object) -> Iterator[None]:
    """Move the keys along if the block changes the active action."""
    data = armature.animation_data
    action, earlier = data.action if data else None, keys.actions_of(armature)
    keyed = bool(_curves(data))
    yield
    if not keyed or data.action == action:
        return
    # A bake that had to leave the action as it was has made a copy, with the keys in it.
    holders = [user for user in (data, *_strips(data, muted=True)) if _curves(user)]
    holders = [user for user in holders if user.action == action or user.action not in earlier]
    if holders and holders[0] != data:
        curves = _curves(holders[0])
        for name, curve in curves.items():
            _copy(curve, _new_curve(armature, name))
        _take_out(armature, holders[0].action, list(curves.values()))
    elif not holders:
        for curve in keys.fcurves(action):
            if curve.data_path in _NAMES:
                _copy(curve, _new_curve(armature, _NAMES[curve.data_path]))


def _take_out(armature: bpy.types.Object, action: Any, curves: list[bpy.types.FCurve]) -> None:
    """Remove curves, and with them an action that Blender made only to hold them."""
    if not curves or action.library:
        return
    data = armature.animation_data
    uses = sum(user.action == action for user in (*_strips(data, muted=True), data))
    # Another object that plays the same action has the same keys, and keeps them.
    if data.action != action and action.users - action.use_fake_user > uses:
        return
    for curve in curves:
        keys.remove_fcurve(action, curve)
    action.update_tag()
    if not (keys.fcurves(action) or action.use_fake_user or action.pose_markers):
        for track in [it for it in data.nla_tracks if [s.action for s in it.strips] == [action]]:
            data.nla_tracks.remove(track)
        bpy.data.actions.remove(action)


def _copy(source: bpy.types.FCurve, target: bpy.types.FCurve) -> None:
    target.extrapolation, target.mute = source.extrapolation, source.mute
    target.keyframe_points.add(len(source.keyframe_points))
    for old, new in zip(source.keyframe_points, target.keyframe_points, strict=True):
        for name in _KEY_FIELDS:
            setattr(new, name, getattr(old, name))
    for modifier in source.modifiers:
        copy = target.modifiers.new(modifier.type)
        for point in getattr(modifier, "control_points", ()):
            added = copy.control_points.add(point.frame)
            added.min, added.max = point.min, point.max
        for rna in modifier.bl_rna.properties:
            if not rna.is_readonly:
                setattr(copy, rna.identifier, getattr(modifier, rna.identifier))
    target.update()
