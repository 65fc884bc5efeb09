"""Read an armature's bones into a Skeleton."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.math.rotations import about
from ...core.math.vectors import Z
from ...core.rig.channels import quoted
from ...core.rig.controls.deform import has_own_controls
from ...core.rig.generated import is_generated
from ...core.rig.skeleton import NO_BONE, Bone, Constraint, Skeleton
from ..keys.shots import unpolished_scales

MOST_BONES = 5000
_MOST_SKEW = 0.05


@dataclass(frozen=True, eq=False)
class Space:
    """An object's world matrix, split into where it stands and what it does to the model."""

    origin: Floats
    yaw: float
    axes: Floats
    """(3, 3) unit axes in model space."""
    scale: float
    skew: float
    """How far the scale is from even, as a share."""


@dataclass(frozen=True, eq=False)
class Armature:
    """A skeleton, and what ties it to Blender's data."""

    skeleton: Skeleton
    space: Space
    order: Ints
    """Where each of the skeleton's bones is in `pose.bones`."""
    rest: Floats
    """(bones, 4, 4) in the armature's own space."""
    scales: Floats
    """(bones,) each bone's own pose scale, which is part of the character's size."""
    sizes: Floats
    """(bones,) scene units to one unit of the armature around each bone."""


def read_armature(obj: bpy.types.Object) -> Armature:
    """The rest pose, at the size that it is posed at."""
    if len(obj.pose.bones) > MOST_BONES:
        raise InputError(
            f"'{obj.name}' has {len(obj.pose.bones)} bones, and the limit is {MOST_BONES}. "
            "Separate the character from the rest."
        )
    space = _space(obj)
    names, listed = obj.data.bones.keys(), {n: i for i, n in enumerate(obj.pose.bones.keys())}
    order = np.array([listed[name] for name in names], int)
    bones = _bones(obj, names)
    rest = matrices(obj.data.bones, "matrix_local")
    scales = np.cbrt(np.abs(floats(obj.pose.bones, "scale", 3)[order].prod(axis=1)))
    if (scales != 1).any() and (baked := unpolished_scales(obj)):
        paths = (obj.pose.bones[name].path_from_id("scale") for name in names)
        scales = np.array([baked.get(path, own) for path, own in zip(paths, scales, strict=True)])
    scales = np.where((np.abs(scales - 1) < 1e-3) | (scales < 1e-9), 1.0, scales)
    heads, units, sizes = _scaled(obj, bones, rest[:, :3, 3], scales)
    # Rest axes are square to single precision, and one Newton step makes them so to double.
    turns = rest[:, :3, :3]
    axes = space.axes @ turns @ (1.5 * np.eye(3) - 0.5 * turns.swapaxes(1, 2) @ turns)
    heads, sizes = heads @ space.axes.T * space.scale, sizes * space.scale
    tails = heads + axes[:, :, 1] * floats(obj.data.bones, "length", 1) * sizes[:, None]
    skeleton = Skeleton(bones, heads, tails, axes, units * space.scale, space.axes)
    return Armature(skeleton, space, order, rest, scales, sizes)


def floats(items: bpy.types.bpy_prop_collection, name: str, width: int) -> Floats:
    """(items, width) values of one property."""
    flat = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, flat)
    return flat.reshape(len(items), width).astype(float)


def matrices(items: bpy.types.bpy_prop_collection, name: str) -> Floats:
    """(items, 4, 4) values of one property."""
    return floats(items, name, 16).reshape(-1, 4, 4).swapaxes(1, 2)


def heads_and_axes(posed: Floats) -> tuple[Floats, Floats]:
    """The (..., 3) origins and (..., 3, 3) unit axes of (..., 4, 4) matrices, without shear."""
    return posed[..., :3, 3], _orthogonal(posed[..., :3, :3])


def world_matrix(obj: bpy.types.Object) -> Floats:
    """As `matrix_world`, but right even before the scene is updated, or outside any scene."""
    if obj.constraints or (obj.parent and obj.parent_type != "OBJECT"):
        return np.array(obj.matrix_world, float)
    own = np.array(obj.matrix_basis, float)
    if obj.parent is None:
        return own
    return np.asarray(world_matrix(obj.parent) @ np.array(obj.matrix_parent_inverse, float) @ own)


def _space(obj: bpy.types.Object) -> Space:
    world = world_matrix(obj)
    scales = np.linalg.svd(np.nan_to_num(world[:3, :3]), compute_uv=False)
    if not np.isfinite(world).all() or scales[2] <= scales[0] * (1 - _MOST_SKEW):
        raise InputError(
            f"'{obj.name}' is scaled unevenly or to nothing, so its limbs would change length as "
            "they swing. Use Object > Apply > Scale on it and on its parents."
        )
    axes = _orthogonal(world[:3, :3])
    level = axes[:, 0] if abs(axes[2, 0]) < 0.8 else axes[:, 1]
    yaw = float(np.arctan2(level[1], level[0]))
    # Rounded, so that copies which differ by the noise of single precision are equal.
    axes = _orthogonal(np.round(about(Z, -yaw) @ axes, 6) + 0.0)
    scale = float(f"{scales.mean():.6g}")
    return Space(world[:3, 3], yaw, axes, scale, float(1 - scales[2] / scales[0]))


def _orthogonal(nearly: Floats) -> Floats:
    left, _, right = np.linalg.svd(nearly)
    return np.asarray(left @ right)


def _bones(obj: bpy.types.Object, names: list[str]) -> tuple[Bone, ...]:
    index = {name: number for number, name in enumerate(names)}
    driven = {c.data_path for c in obj.animation_data.drivers} if obj.animation_data else set()

    def constraint(owner: str, item: bpy.types.Constraint) -> Constraint:
        pairs = [(getattr(t, "target", None), getattr(t, "subtarget", "")) for t in _targets(item)]
        if item.type == "IK":
            pairs.append((item.pole_target, item.pole_subtarget))
        return Constraint(
            item.name,
            tuple(index[name] for target, name in pairs if target == obj and name in index),
            item.chain_count if item.type in ("IK", "SPLINE_IK") else None,
            f"pose.bones{quoted(owner)}.constraints{quoted(item.name)}.influence" in driven,
        )

    def bone(name: str, data: bpy.types.Bone, posed: bpy.types.PoseBone) -> Bone:
        return Bone(
            name,
            index[data.parent.name] if data.parent else NO_BONE,
            posed.rotation_mode,
            data.use_deform,
            data.use_connect and data.parent is not None,
            data.use_inherit_rotation,
            data.use_local_location,
            tuple(constraint(name, item) for item in posed.constraints),
            tuple(key for key, value in posed.items() if isinstance(value, int | float)),
        )

    return tuple(bone(name, data, obj.pose.bones[name]) for name, data in obj.data.bones.items())


def _targets(constraint: bpy.types.Constraint) -> list[bpy.types.bpy_struct]:
    return list(constraint.targets) if constraint.type == "ARMATURE" else [constraint]


def _scaled(
    obj: bpy.types.Object, bones: tuple[Bone, ...], heads: Floats, scales: Floats
) -> tuple[Floats, Floats, Floats]:
    """Heads, the scale of each bone's parent and each bone's whole scale, under the pose's scales.

    An importer that has to guess the bind pose often leaves the true size in the pose.
    """
    names, units, sizes = [bone.name for bone in bones], np.ones(len(bones)), np.ones(len(bones))
    if (scales == 1).all():
        return heads, units, sizes
    if is_generated(bones) or has_own_controls(bones):
        # Only the root resizes a control rig, and it does so through constraints too.
        tops = [b for b in obj.data.bones if not b.parent and scales[names.index(b.name)] != 1]
        top = max(tops, key=lambda bone: len(bone.children_recursive), default=None)
        root = names.index(top.name) if top else None
        scales[np.arange(len(bones)) != root] = 1
        if root is None:
            return heads, units, sizes
        units[np.arange(len(bones)) != root] = scales[root]
        return heads[root] + (heads - heads[root]) * scales[root], units, sizes * scales[root]
    moved = heads.copy()
    for index, (bone, data) in enumerate(zip(bones, obj.data.bones, strict=True)):
        if bone.parent != NO_BONE:
            units[index] = sizes[bone.parent]
            moved[index] = moved[bone.parent] + (heads[index] - heads[bone.parent]) * units[index]
        inherits = not data.inherit_scale.startswith("NONE")
        sizes[index] = scales[index] * (units[index] if inherits else 1)
    return moved, units, sizes
