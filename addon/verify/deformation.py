"""Tries a rig in test poses, on a copy, before any key is written."""

from collections.abc import Hashable
from contextlib import ExitStack
from dataclasses import replace
from weakref import WeakKeyDictionary

import bpy
import numpy as np

from ...core.errors import InputError
from ...core.rig import Rig
from ...core.verify.deformation import (
    PosedBones,
    bone_errors,
    check_joints,
    check_skin,
    trial_poses,
)
from ...models.units import metres_per_unit
from ..keys.live import set_pose
from ..rigs.bones import Armature, matrices, read_armature
from ..rigs.evaluation import exact_channels
from ..rigs.scratch import scratch_copy
from ..rigs.skin import read_skin, worn_meshes
from ..scene.belonging import armatures_of
from .weights import check_weights, copy_skins, face_vertices

_passed: WeakKeyDictionary[object, dict[Hashable, tuple[str, ...]]] = WeakKeyDictionary()
"""Warnings by `Rig.retarget`, which copies of a character share, and then by `_switches`."""


def checked_rig(armature: bpy.types.Object, rig: Rig, *, again: bool = False) -> Rig:
    """The rig with any further warnings. Raises InputError if its keys would tear the skin.

    Painting weights is not noticed, so `again` repeats a check that gave warnings.
    """
    known, switches = _passed.setdefault(rig.retarget, {}), _switches(armature)
    if switches not in known or (again and known[switches]):
        try:
            known[switches] = _check(armature, rig)
        except InputError as error:
            raise InputError(*(f"{armature.name}: {text}" for text in error.problems)) from None
    return replace(rig, warnings=tuple(dict.fromkeys((*rig.warnings, *known[switches]))))


def _switches(armature: bpy.types.Object) -> Hashable:
    """What changes how bones and skin follow the keys, and is not in `read_rig`'s cache key."""
    drivers = armature.animation_data.drivers if armature.animation_data else ()
    return (
        tuple(c.mute or not c.influence for bone in armature.pose.bones for c in bone.constraints),
        tuple((driver.data_path, driver.mute) for driver in drivers),
        # Another mesh of the same shape may have other weights.
        tuple(mesh.data.session_uid for mesh in worn_meshes(armature)),
    )


def _check(armature: bpy.types.Object, rig: Rig) -> tuple[str, ...]:
    read = read_armature(armature)
    skeleton, (posed, unweighted) = read.skeleton, _evaluate(armature, read, rig)
    leg = rig.body.leg * metres_per_unit(next(iter(armature.users_scene), bpy.context.scene))
    untestable = skeleton.carries[_led_by_attachments(armature, read)].any(axis=0)
    errors, warnings = bone_errors(skeleton, rig, posed), []
    deforming = np.array([bone.deform for bone in skeleton.bones])
    if (errors.faulty & deforming).any():  # Weights are slow to read.
        skin = read_skin(armature, read, worn_meshes(armature))
        skin = replace(skin, weighted=skin.weighted & ~untestable)
        warnings = check_skin(skeleton, skin, errors, leg)
    return (*(warnings or unweighted), *check_joints(skeleton, rig, posed, leg))


def _led_by_attachments(armature: bpy.types.Object, read: Armature) -> list[int]:
    """Bones constrained to objects that the armature carries, which do not follow its copy."""
    return [
        read.skeleton.index[bone.name]
        for bone in armature.pose.bones
        for target in (getattr(each, "target", None) for each in bone.constraints)
        if target not in (None, armature) and armature in armatures_of(target)
    ]


def _evaluate(armature: bpy.types.Object, read: Armature, rig: Rig) -> tuple[PosedBones, list[str]]:
    """The bones in the test poses, and any warning about skin that stays behind."""
    in_place = replace(rig, origin=np.zeros(3), yaw=0.0)
    channels = exact_channels(armature, in_place, trial_poses(rig.body))
    bendy = [
        (read.skeleton.index[bone.name], bone.name, bone.bbone_segments)
        for bone in armature.data.bones
        if bone.use_deform and bone.bbone_segments > 1
    ]
    heads, axes, vertices = [], [], []
    with ExitStack() as stack:
        copy, evaluated = stack.enter_context(scratch_copy(armature))
        if armature.data.pose_position == "REST":
            stack.callback(setattr, armature.data, "pose_position", "REST")
            armature.data.pose_position = "POSE"
        skins = copy_skins(armature, copy, stack)
        for frame in range(channels.values.shape[1]):
            set_pose(copy, channels, frame)
            bones = evaluated().pose.bones
            graph = copy.users_scene[0].view_layers[0].depsgraph
            vertices.append({name: face_vertices(skin, graph) for name, skin in skins.items()})
            placed = read.space.axes @ matrices(bones, "matrix")[read.order, :3]
            ends = np.repeat(placed[:, None, :, :3], 3, axis=1)
            for index, name, count in bendy:
                local = [bones[name].bbone_segment_matrix(end).to_3x3() for end in (0, count)]
                ends[index, 1:] = ends[index, 0] @ np.array(local)
            # The orthogonal factor, as stretched bones are scaled and sheared.
            left, _, right = np.linalg.svd(np.nan_to_num(ends))
            heads.append(placed[..., 3] * read.space.scale)
            axes.append(left @ right)
    return PosedBones(np.array(heads), np.array(axes)), check_weights(*vertices[-2:])
