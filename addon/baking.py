"""Solving one character and keying it: the one bake behind the sidebar and the commands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import bpy
import numpy as np

from ..core.errors import InputError
from ..core.jobs.job import Keying
from ..core.jobs.recording import event_name, frame_at
from ..core.jobs.reduction import reduce_keys
from ..core.result import Event, EventKind, Motion
from ..core.rig import Rig
from ..core.rig.roles import LEG, part_of
from ..core.shot import Shot
from ..core.stage import Stage
from . import keys
from .capture.library import with_clips
from .capture.styles import with_styles
from .keys.shots import key_shot
from .keys.writing import curves_for
from .props import key_props
from .rigs import read_rig
from .rigs.evaluation import exact_channels
from .scene import read_stage
from .scene.solving import solve_in_scene
from .verify.bakes import Keyed, check_bakes
from .verify.deformation import checked_rig

_PLAIN = Keying()


@dataclass(frozen=True, eq=False)
class Baked:
    """A character that has been keyed, and what it was made from."""

    armature: bpy.types.Object
    rig: Rig
    stage: Stage
    motion: Motion
    action: bpy.types.Action
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = ()
    """Those of the warnings that say where keys of the user's went."""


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
    """Solve a shot, key it and check the result. On InputError nothing has changed."""
    check_writable(armature)
    rig = checked_rig(armature, rig or read_rig(armature))
    shot = with_styles(shot)
    stage = with_clips(stage or read_stage(scene, [armature], ground, [shot]), shot, armature)
    motion = solve_in_scene(scene, rig.body, shot, stage, last_frame)
    baked = key_motion(armature, rig, stage, motion, keying)
    found = check_bakes(scene, stage, [Keyed(armature, rig, shot, motion)])[0]
    return replace(baked, warnings=(*baked.warnings, *found))


def key_motion(
    armature: bpy.types.Object, rig: Rig, stage: Stage, motion: Motion, keying: Keying = _PLAIN
) -> Baked:
    """Write a solved motion into the character's own action."""
    check_writable(armature)
    channels, keep, slopes = exact_channels(armature, rig, motion.pose), None, None
    if keying.reduce_keys:
        scale = max(map(abs, armature.matrix_world.to_scale()))
        reduced = reduce_keys(channels, motion, stage, _carriers(armature, rig), scale)
        keep, slopes = reduced.keep, reduced.slopes
    written = key_shot(armature, curves_for(channels, motion.frames, keep, slopes), keying.nla)
    _mark(written.action, motion.events if keying.markers else (), stage)
    notes = (*written.notes, *key_props(armature, stage, motion))
    warnings = (*rig.warnings, *motion.warnings, *notes)
    return Baked(armature, rig, stage, motion, written.action, warnings, notes)


def check_writable(armature: bpy.types.Object) -> None:
    """Raise InputError if keys on this armature would not be saved."""
    if not keys.is_editable(armature):
        raise InputError(
            f"'{armature.name}' is linked from another file, so its keys could not be saved. "
            "Select it and use Object > Library Override > Make."
        )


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
