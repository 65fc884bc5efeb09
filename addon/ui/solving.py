"""Bakes what a character's sidebar describes, and remembers how that went."""

import hashlib

import bpy
import numpy as np

from ...core import solve
from ...core.errors import InputError
from ...core.result import Motion
from ...core.shot import Shot
from ...core.stage import Stage
from ...models.units import metres_per_unit
from ..baking import Baked, key_motion
from ..rigs import read_rig, stored_mapping
from ..scene import read_stage
from . import shots, trace
from .characters import characters_in
from .settings import keyframes, styles

problems: dict[int, InputError] = {}
"""Why the last attempt failed, by the character's `session_uid`."""
attempted: dict[int, str] = {}
"""The description that was last tried, or that the character had when its file was opened."""


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def description(scene: bpy.types.Scene, armature: bpy.types.Object) -> str:
    """A digest of all the settings that a bake depends on. It reads no geometry."""
    render = scene.render
    parts = (
        shots.described(armature, (0.0, 0.0, 0.0), 0.0),
        (armature.gaitsmith.use_position, armature.gaitsmith.use_heading),
        shots.read_keying(armature),
        shots.read_ground(scene),
        np.round(armature.matrix_basis, 6).tolist(),
        stored_mapping(armature),
        (scene.frame_start, scene.frame_end, render.fps, render.fps_base),
        metres_per_unit(scene),
    )
    return _digest(repr(parts).encode())


def _solved(motion: Motion) -> str:
    pose = motion.pose
    return _digest(pose.hips.tobytes() + pose.rotations[::4].tobytes())


def stage_for(scene: bpy.types.Scene, armature: bpy.types.Object, shot: Shot) -> Stage:
    cast = list(dict.fromkeys([armature, *characters_in(scene)]))
    return read_stage(scene, cast, shots.read_ground(scene), [shot])


def bake(scene: bpy.types.Scene, armature: bpy.types.Object, *, always: bool = True) -> None:
    """Solve the shot and key it, at least to the scene's last frame.

    Unless `always`, keys that already hold this very motion are left alone, with whatever the
    user has done to them. An InputError changes nothing.
    """
    uid = armature.session_uid
    try:
        attempted[uid] = described = description(scene, armature)
        # Keys that were deleted leave their last value showing.
        styles.show_style(armature.gaitsmith)
        rig = read_rig(armature)
        shot = shots.read_shot(armature, rig)
        stage = stage_for(scene, armature, shot)
        motion = solve(rig.body, shot, stage, at_least=scene.frame_end)
        last = trace.trace_of(armature)
        if always or not last or (last.described, last.solved) != (described, _solved(motion)):
            with keyframes.carried(armature):
                baked = key_motion(armature, rig, stage, motion, shots.read_keying(armature))
            _keep_trace(baked, described)
    except InputError as error:
        problems[uid] = error.with_traceback(None)
        raise
    problems.pop(uid, None)


def adopt(scene: bpy.types.Scene, baked: Baked) -> None:
    """Take a bake as being what the character's sidebar describes, for the overlay to show."""
    attempted[baked.armature.session_uid] = described = description(scene, baked.armature)
    _keep_trace(baked, described)


def _keep_trace(baked: Baked, described: str) -> None:
    warnings = list(baked.warnings)
    trace.store(
        baked.action, baked.motion, warnings, described=described, solved=_solved(baked.motion)
    )
