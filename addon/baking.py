"""Solving one character and keying it: the one bake behind the sidebar and the commands."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy

from .. import core
from ..core.errors import InputError
from ..core.jobs.job import Keying
from ..core.result import Motion
from ..core.rig import Rig
from ..core.shot import Shot
from ..core.stage import Stage
from . import keys
from .rigs import read_rig
from .scene import read_stage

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
    return key_motion(armature, rig, stage, core.solve(rig.body, shot, stage, last_frame), keying)


def key_motion(
    armature: bpy.types.Object, rig: Rig, stage: Stage, motion: Motion, keying: Keying = _PLAIN
) -> Baked:
    """Write a solved motion into the character's own action."""
    channels = rig.channels(motion.pose)
    action = keys.write_action(armature, channels, motion.frames, action=keys.own_action(armature))
    keys.assign(armature, action)
    return Baked(armature, rig, stage, motion, action, (*rig.warnings, *motion.warnings))


def check_writable(armature: bpy.types.Object) -> None:
    """Raise InputError if keys on this armature would not be saved."""
    if armature.library:
        raise InputError(
            f"'{armature.name}' is linked from another file, so its keys could not be saved. "
            "Make a library override of it."
        )
