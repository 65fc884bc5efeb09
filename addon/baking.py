"""Solving one character and keying it: the one bake behind the sidebar and the commands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import bpy
import numpy as np

from ..core import solve
from ..core.errors import InputError
from ..core.jobs.job import Keying
from ..core.jobs.recording import event_name, frame_at
from ..core.jobs.reduction import Reduced, handles, reduce_keys
from ..core.result import Event, EventKind, Motion
from ..core.rig import Rig
from ..core.rig.channels import Channels
from ..core.rig.roles import LEG, part_of
from ..core.shot import Shot
from ..core.stage import Stage
from . import keys
from .keys.actions import SLOTTED, STAMP, is_writable
from .rigs import read_rig
from .scene import read_stage

_PLAIN = Keying()
_BEZIER, _ALIGNED = 2, 3
"""Blender's numbers for an interpolation and for a type of handle."""


@dataclass(frozen=True, eq=False)
class Baked:
    """A character that has been keyed, and what it was made from."""

    armature: bpy.types.Object
    rig: Rig
    stage: Stage
    motion: Motion
    action: bpy.types.Action
    warnings: tuple[str, ...]


def bake_character(
    scene: bpy.types.Scene,
    armature: bpy.types.Object,
    shot: Shot,
    keying: Keying = _PLAIN,
    *,
    rig: Rig | None = None,
    stage: Stage | None = None,
    ground: Sequence[str] | None = None,
    last_frame: int | None = None,
) -> Baked:
    """Solve a shot and key it. On InputError nothing has changed."""
    check_writable(armature)
    rig = rig or read_rig(armature)
    stage = stage or read_stage(scene, [armature], ground, [shot])
    return key_motion(armature, rig, stage, solve(rig.body, shot, stage, last_frame), keying)


def key_motion(
    armature: bpy.types.Object, rig: Rig, stage: Stage, motion: Motion, keying: Keying = _PLAIN
) -> Baked:
    """Write a solved motion into the character's own action."""
    check_writable(armature)
    data, warnings = armature.animation_data, [*rig.warnings, *motion.warnings]
    if data and data.use_tweak_mode and keys.is_ours(data.action):
        data.use_tweak_mode = False
    channels = rig.channels(motion.pose)
    reduced = None
    if keying.reduce_keys:
        scale = max(map(abs, armature.matrix_world.to_scale()))
        reduced = reduce_keys(channels, motion, stage, _carriers(armature, rig), scale)
    strip, earlier = _layered_strip(armature), keys.own_action(armature)
    if strip and strip.action.users - strip.action.use_fake_user <= 1:
        earlier = strip.action
    action = keys.write_action(
        armature,
        channels,
        motion.frames,
        action=earlier,
        keep=reduced.keep if reduced else None,
    )
    action[STAMP]["layered"] = keying.nla
    if reduced:
        _smooth(action, channels, reduced)
    _mark(action, motion.events if keying.markers else (), stage)
    if strip and not keying.nla and data.action:
        warnings.append(f"The keys of '{data.action.name}' are now on a muted NLA track.")
    _play(armature, action, strip, keying.nla)
    if strip and keying.nla:
        _refit(strip, float(motion.frames[0]), float(motion.frames[-1]))
    return Baked(armature, rig, stage, motion, action, tuple(warnings))


def check_writable(armature: bpy.types.Object) -> None:
    """Raise InputError if keys on this armature would not be saved."""
    if not keys.is_editable(armature):
        raise InputError(
            f"'{armature.name}' is linked from another file, so its keys could not be saved. "
            "Select it and use Object > Library Override > Make."
        )


def _layered_strip(armature: bpy.types.Object) -> bpy.types.NlaStrip | None:
    """The strip of an earlier bake. One that the user pushed down or muted is theirs to keep."""
    data = armature.animation_data
    if data is None or keys.own_action(armature):
        return None
    strips = [s for track in data.nla_tracks if not track.mute for s in track.strips if s.action]
    ours = [s for s in strips if is_writable(s.action) and s.action[STAMP].get("layered")]
    return ours[-1] if ours else None


def _play(
    armature: bpy.types.Object,
    action: bpy.types.Action,
    strip: bpy.types.NlaStrip | None,
    layered: bool,
) -> None:
    if strip and strip.action != action:  # It was shared, as by a duplicated character.
        armature.animation_data.use_tweak_mode = False
        strip.action = action
        if SLOTTED:
            strip.action_slot = action.slots[0]
    if strip and layered:
        return
    keys.assign(armature, action)
    if layered:
        keys.add_strip(armature, action)
        # What the animator keys from now on is added to the motion, and does not replace it.
        armature.animation_data.action_blend_type = "COMBINE"


def _refit(strip: bpy.types.NlaStrip, first: float, last: float) -> None:
    """Let a strip play all of its action's new length, keeping any shift that the user gave it."""
    start = strip.frame_start + (first - strip.action_frame_start) * strip.scale
    strip.action_frame_end = max(last, strip.action_frame_end)  # Neither end may pass the other.
    strip.action_frame_start, strip.action_frame_end = first, max(last, first + 1)
    strip.frame_start_ui = start


def _mark(action: bpy.types.Action, events: Sequence[Event], stage: Stage) -> None:
    """Replace the markers of events, leaving any that the user named otherwise."""
    markers, kinds = action.pose_markers, get_args(EventKind)
    for marker in [one for one in markers if re.sub(r"\.[LR]$", "", one.name) in kinds]:
        markers.remove(marker)
    for event in events:
        markers.new(event_name(event)).frame = round(frame_at(event.time, stage))


def _carriers(armature: bpy.types.Object, rig: Rig) -> dict[str, str]:
    """The sides of the feet that each bone can move.

    A bone's children say so on a plain skeleton. A control acts through constraints instead, and
    is taken to move the joint that it lies nearest to.
    """
    bones = armature.data.bones
    mapped = {role: bones[name] for role, name in rig.roles.items() if name}
    heads = np.array([bone.head_local for bone in mapped.values()])
    sides = [_sides_below(role) for role in mapped]
    carries = {}
    for bone in bones:
        apart = np.linalg.norm(heads - np.array(bone.head_local), axis=1)
        carries[bone.name] = set(sides[int(apart.argmin())])
    for role, bone in mapped.items():
        for carrier in (bone, *bone.parent_recursive):
            carries[carrier.name] |= set(_sides_below(role))
    return {name: "".join(sorted(found)) for name, found in carries.items()}


def _sides_below(role: str) -> str:
    if role in ("root", "hips", "spine.0"):
        return "LR"
    return role[-1] if part_of(role) in (*LEG, "toe") else ""


def _smooth(action: bpy.types.Action, channels: Channels, reduced: Reduced) -> None:
    """Give the keys that were kept the handles that the reduction counted on."""
    curves = {(curve.data_path, curve.array_index): curve for curve in keys.fcurves(action)}
    for channel, keep, slopes in zip(channels.moving, reduced.keep, reduced.slopes, strict=True):
        points = curves[keys.data_path(channel), channel.component].keyframe_points
        if (count := len(points)) > 1:
            at = np.empty((count, 2), np.float32)
            points.foreach_get("co", at.ravel())
            points.foreach_set("interpolation", np.full(count, _BEZIER, np.int32))
            for side, handle in zip(("left", "right"), handles(at, slopes[keep]), strict=True):
                points.foreach_set(f"handle_{side}_type", np.full(count, _ALIGNED, np.int32))
                points.foreach_set(f"handle_{side}", handle.astype(np.float32).ravel())
