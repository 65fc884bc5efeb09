"""Read the meshes that an armature moves, at rest."""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.rig.skeleton import NO_BONE, Skin
from .bones import Armature, world_matrix
from .scratch import scratch_copy

_CELLS = 150
"""Weights can only be read one at a time, so one vertex is kept in each cell of such a grid."""
_FEW = 2500
"""A mesh with no more vertices than this is read whole."""
_LEAST_WEIGHT = 0.1
_SHAPING = {"MIRROR", "SUBSURF", "MULTIRES", "MASK", "SOLIDIFY", "ARRAY", "LATTICE", "SKIN"}
_indexed: dict[bpy.types.Object, list[bpy.types.Object]] = {}


@contextmanager
def indexed_meshes(objects: Iterable[bpy.types.Object]) -> Iterator[None]:
    """Find the meshes of these objects' armatures once, among them, and not on every call.

    Searching the file for each of many characters takes time with the square of their number.
    """
    found = defaultdict(list)
    for mesh in (obj for obj in objects if obj.type == "MESH"):
        link, holders = mesh, set()
        while link is not None:
            holders |= {link.parent, *(m.object for m in link.modifiers if m.type == "ARMATURE")}
            link = link.parent
        for holder in holders - {None}:
            found[holder].append(mesh)
    _indexed.update(found)
    try:
        yield
    finally:
        for holder in found:
            _indexed.pop(holder, None)


def character_meshes(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """Every mesh that is skinned to the armature or hangs from it, without the bones' widgets."""
    widgets = {bone.custom_shape for bone in armature.pose.bones}
    return [
        obj
        for obj in _indexed.get(armature, bpy.data.objects)
        if obj.type == "MESH" and obj not in widgets and _belongs(obj, armature)
    ]


def worn_meshes(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """Those of its meshes that bones move and renders show; or all that bones move."""
    moved = [
        obj
        for obj in character_meshes(armature)
        if (is_skinned(obj, armature) or holder_of(obj, armature))
        # An overridden character's linked originals are in the file too, but not in a scene.
        and (obj.users_collection or not armature.users_collection)
    ]
    return [obj for obj in moved if not obj.hide_render] or moved


def fingerprint(obj: bpy.types.Object, armature: bpy.types.Object) -> Hashable:
    """Changes when the mesh's shape at rest does."""
    keys = obj.data.shape_keys
    return (
        zlib.crc32(_coordinates(obj.data).tobytes()),
        tuple(obj.vertex_groups.keys()),
        tuple((m.type, m.show_viewport, getattr(m, "levels", 0)) for m in obj.modifiers),
        tuple(k.value for k in keys.key_blocks) if keys and not keys.animation_data else (),
        holder_of(obj, armature),
        (np.round(relative_matrix(obj, armature), 4) + 0.0).tobytes(),
    )


def read_skin(obj: bpy.types.Object, armature: Armature, meshes: list[bpy.types.Object]) -> Skin:
    """A sample of the meshes, with the bone that owns each vertex."""
    skeleton, rest = armature.skeleton, armature.rest[:, :3, 3]
    weighted = np.zeros(len(rest), bool)
    points, owners = [np.empty((0, 3))], [np.empty(0, int)]
    # A prop, or a bone, may lie far from the body.
    extents = [_extent(_coordinates(m.data) @ relative_matrix(m, obj)[:3, :3].T) for m in meshes]
    cell = min(_extent(rest), 2 * max(extents, default=0.0)) / _CELLS
    for mesh_object, mesh in _at_rest(meshes):
        place = relative_matrix(mesh_object, obj)
        vertices = _coordinates(mesh) @ place[:3, :3].T + place[:3, 3]
        kept = _thinned(vertices, armature.space.axes[2], cell)
        if is_skinned(mesh_object, obj):
            bones = [skeleton.index.get(n, NO_BONE) for n in mesh_object.vertex_groups.keys()]  # noqa: SIM118
            bones = [b if b != NO_BONE and skeleton.bones[b].deform else NO_BONE for b in bones]
            own, moving = _weights(mesh, kept, bones)
        else:
            own = np.full(len(kept), skeleton.index[holder_of(mesh_object, obj)])
            moving = set(own[:1].tolist())
        weighted[list(moving)] = True
        points.append(vertices[kept[own != NO_BONE]])
        owners.append(own[own != NO_BONE])
    owner = np.concatenate(owners)
    offsets = (np.concatenate(points) - rest[owner]) @ armature.space.axes.T
    return Skin(skeleton.heads[owner] + offsets * armature.sizes[owner, None], owner, weighted)


def _belongs(obj: bpy.types.Object | None, armature: bpy.types.Object) -> bool:
    while obj is not None:
        if obj.parent == armature or is_skinned(obj, armature):
            return True
        obj = obj.parent
    return False


def is_skinned(obj: bpy.types.Object, armature: bpy.types.Object) -> bool:
    """Whether the armature deforms the object by its vertex groups."""
    return (obj.parent == armature and obj.parent_type == "ARMATURE") or any(
        modifier.type == "ARMATURE" and modifier.object == armature for modifier in obj.modifiers
    )


def holder_of(obj: bpy.types.Object, armature: bpy.types.Object) -> str:
    """The bone that the object or one of its parents hangs from, or nothing."""
    while obj.parent is not None and obj.parent != armature:
        obj = obj.parent
    held = obj.parent and obj.parent_type == "BONE" and obj.parent_bone in armature.data.bones
    return str(obj.parent_bone) if held else ""


def relative_matrix(obj: bpy.types.Object, armature: bpy.types.Object) -> Floats:
    """From the object's space to the armature's, with the bones at rest."""
    if obj.parent is None or (not _belongs(obj.parent, armature) and obj.parent != armature):
        return np.asarray(np.linalg.solve(world_matrix(armature), world_matrix(obj)))
    own = np.array(obj.matrix_parent_inverse @ obj.matrix_basis, float)
    if obj.parent != armature:
        return np.asarray(relative_matrix(obj.parent, armature) @ own)
    if not holder_of(obj, armature):
        return own
    bone = armature.data.bones[obj.parent_bone]
    if bone.use_relative_parent:
        return own
    own[1, 3] += bone.length
    return np.asarray(np.array(bone.matrix_local, float) @ own)


def _at_rest(meshes: list[bpy.types.Object]) -> Iterator[tuple[bpy.types.Object, bpy.types.Mesh]]:
    """Each object with its mesh as the modifiers and shape keys, but not the bones, make it."""
    for obj in meshes:
        keys = obj.data.shape_keys
        shaped = keys and not keys.animation_data and any(k.value for k in keys.key_blocks[1:])
        if not shaped and not any(m.show_viewport and m.type in _SHAPING for m in obj.modifiers):
            yield obj, obj.data
            continue
        with scratch_copy(obj) as (copy, evaluated):
            for modifier in copy.modifiers:
                modifier.show_viewport &= modifier.type in _SHAPING
            yield obj, evaluated().data


def _coordinates(mesh: bpy.types.Mesh) -> Floats:
    flat = np.empty(3 * len(mesh.vertices), np.float32)
    if len(flat):
        mesh.attributes["position"].data.foreach_get("vector", flat)
    return flat.reshape(-1, 3)


def _extent(points: Floats) -> float:
    return float(np.nan_to_num(np.ptp(points, axis=0)).max()) if len(points) else 0.0


def _thinned(vertices: Floats, up: Floats, cell: float) -> Ints:
    """The lowest vertex in each cell, so that the sole is exact."""
    order = np.argsort(vertices @ up, kind="stable")
    order = order[np.isfinite(vertices[order]).all(axis=1)]
    if len(order) <= _FEW:
        return np.sort(order)
    cells = np.floor(vertices[order] / (cell or 1.0)).astype(np.int64) @ [1, 1 << 20, 1 << 40]
    return np.sort(order[np.unique(cells, return_index=True)[1]])


def _weights(mesh: bpy.types.Mesh, kept: Ints, bones: list[int]) -> tuple[Ints, set[int]]:
    """The strongest bone of each kept vertex, and every bone with real weight."""
    vertices, owners, moving = mesh.vertices, [], set()
    for index in kept.tolist():
        most, owner = 0.0, NO_BONE
        for item in vertices[index].groups:
            weight = item.weight
            if weight > _LEAST_WEIGHT or weight > most:
                group = item.group
                if group < len(bones) and (bone := bones[group]) != NO_BONE:
                    if weight > _LEAST_WEIGHT:
                        moving.add(bone)
                    if weight > most:
                        most, owner = weight, bone
        owners.append(owner)
    return np.array(owners, int), (moving | set(owners)) - {NO_BONE}
