"""Play an action on a hidden copy of an armature, and record its bones."""

import math
from contextlib import ExitStack, suppress

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.capture.analysis import check_length
from ...core.errors import InputError
from ...core.rig.channels import AT_REST, quoted
from ..keys import actions_of, fcurves
from ..keys.actions import SLOTTED
from ..keys.overwritten import earlier_values, set_value
from ..rigs.bones import Armature, heads_and_axes, matrices, world_matrix
from ..rigs.scratch import scratch_copy

MOST_SAMPLES = 3_000_000
"""Bones times frames."""


def keyed_bones(action: bpy.types.Action, armature: bpy.types.Object) -> tuple[int, int]:
    """How many of the bones that an action keys the armature has, and how many it keys."""
    keyed = _bone_paths(fcurves(action))
    return len(keyed & _own_paths(armature)), len(keyed)


def own_curves(action: bpy.types.Action, armature: bpy.types.Object) -> list[bpy.types.FCurve]:
    """The action's curves for this armature, where it has a slot for each of several objects."""
    return fcurves(action, _slot(action, armature))


def frames_to_read(name: str, action: bpy.types.Action, step: float, fps: float) -> Floats:
    """The action's range in steps of about `step` frames, with both of its ends."""
    first, last = action.frame_range
    count = round((last - first) / step) + 1 if math.isfinite(last - first) else 0
    # Blender gives an action with a single key a range of one frame.
    if not any(len(curve.keyframe_points) > 1 or curve.modifiers for curve in fcurves(action)):
        count = 1
    check_length(name, count, fps / step)
    return np.asarray(np.linspace(first, last, count))


def sample_bones(
    name: str,
    obj: bpy.types.Object,
    read: Armature,
    action: bpy.types.Action,
    frames: Floats,
    carried: bool,
) -> tuple[Floats, Floats]:
    """World heads and axes in the skeleton's order. `carried` lets animated parents move it."""
    if len(frames) * len(read.order) > MOST_SAMPLES:
        raise InputError(
            f"The clip '{name}' has {len(read.order):,} bones on {len(frames):,} frames, and the "
            f"limit is {MOST_SAMPLES:,} in all. Cut out the part that you need."
        )
    posed = np.empty((len(frames), len(read.order), 4, 4), np.float32)
    with ExitStack() as stack:
        copy, evaluated = stack.enter_context(scratch_copy(obj))
        if obj.data.pose_position == "REST":
            stack.callback(setattr, obj.data, "pose_position", "REST")
            obj.data.pose_position = "POSE"
        above: Floats = np.eye(4)
        if carried and obj.parent:
            copy.parent, copy.matrix_parent_inverse = obj.parent, obj.matrix_parent_inverse
        else:
            above = world_matrix(obj) @ np.linalg.inv(np.array(obj.matrix_basis, float))
            copy.constraints.clear()
        _play(obj, copy, action)
        scene = copy.users_scene[0]
        for row, frame in enumerate(frames.round(4).tolist()):
            scene.frame_current, scene.frame_subframe = math.floor(frame), frame % 1
            now = evaluated()
            bones = matrices(now.pose.bones, "matrix")[read.order]
            posed[row] = above @ np.array(now.matrix_world, float) @ bones
    if not np.isfinite(posed).all():
        raise InputError(f"The clip '{name}' holds values that are not numbers. Export it again.")
    return heads_and_axes(posed.astype(float))


def _play(obj: bpy.types.Object, copy: bpy.types.Object, action: bpy.types.Action) -> None:
    """What the action does not key must not be left over from another one, or from a bake."""
    values = {}
    for other in actions_of(obj):
        for path in {curve.data_path for curve in fcurves(other)}:
            owner, _, name = path.rpartition(".")
            if owner.startswith("pose.bones") and name in AT_REST and name != "scale":
                values[path] = AT_REST[name]
    for path, value in (earlier_values(obj) | values).items():
        with suppress(ValueError):  # The bone has gone since.
            set_value(copy, path, value)
    data = copy.animation_data_create()
    data.action, data.action_influence, data.action_blend_type = action, 1.0, "REPLACE"
    if SLOTTED:
        data.action_slot = _slot(action, obj)


def _slot(action: bpy.types.Action, armature: bpy.types.Object) -> "bpy.types.ActionSlot | None":
    if not SLOTTED:
        return None
    own = _own_paths(armature)

    def fit(slot: "bpy.types.ActionSlot") -> tuple[bool, int]:
        shared = len(_bone_paths(fcurves(action, slot)) & own)
        return bool(shared) and armature in slot.users(), shared

    return max(action.slots, key=fit, default=None)


def _bone_paths(curves: list[bpy.types.FCurve]) -> set[str]:
    paths = (curve.data_path.rpartition(".") for curve in curves)
    return {owner for owner, _, name in paths if owner.startswith("pose.bones") and name in AT_REST}


def _own_paths(armature: bpy.types.Object) -> set[str]:
    return {f"pose.bones{quoted(bone.name)}" for bone in armature.data.bones}
