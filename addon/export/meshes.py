"""Copies of a character's meshes, at rest and wholly skinned to its game skeleton."""

from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats, Ints
from ..rigs.bones import floats
from ..rigs.scratch import scratch_copy
from ..rigs.skin import holder_of, is_skinned, relative_matrix
from .temporary_scene import ExportScene

_MOVING = {
    "ARMATURE", "CLOTH", "COLLISION", "CORRECTIVE_SMOOTH", "DYNAMIC_PAINT", "HOOK", "MESH_CACHE",
    "MESH_DEFORM", "PARTICLE_SYSTEM", "SOFT_BODY", "SURFACE_DEFORM",
}  # fmt: skip
"""Modifiers that move a mesh with the pose or the time, and do not shape it."""
_LEAST_WEIGHT = 1e-4
"""The glTF exporter drops any less."""


@dataclass(frozen=True, eq=False)
class Piece:
    """A copied mesh object, and the bones that move it."""

    obj: bpy.types.Object
    place: Floats
    """(4, 4) into the armature's space."""
    holder: str
    """The bone that it hangs from, if it is not skinned."""
    vertices: Ints
    groups: Ints
    weights: Floats
    """These three have a row for each weight of a deforming bone."""

    @property
    def bones(self) -> dict[int, str]:
        """By vertex group."""
        return {group: self.obj.vertex_groups[group].name for group in set(self.groups.tolist())}


def applied_modifiers(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    """The modifiers that are applied to its copy."""
    return [one for one in obj.modifiers if one.show_viewport and one.type not in _MOVING]


def copy_piece(temp: ExportScene, source: bpy.types.Object, armature: bpy.types.Object) -> Piece:
    """With no parent, modifier or animation of its own."""
    obj = temp.keep(bare_copy(source), source.name)
    obj.data = temp.keep(_shaped(source), source.data.name)
    obj.modifiers.clear()
    skinned, bones = is_skinned(source, armature), armature.data.bones
    deforms = {g.index for g in obj.vertex_groups if g.name in bones and bones[g.name].use_deform}
    rows = [
        (vertex.index, item.group, item.weight)
        for vertex in (obj.data.vertices if skinned else ())
        for item in vertex.groups
        if item.group in deforms and item.weight > _LEAST_WEIGHT
    ]
    vertices, groups, weights = np.reshape(rows, (-1, 3)).T
    holder = "" if skinned else holder_of(source, armature)
    place = relative_matrix(source, armature)
    return Piece(obj, place, holder, vertices.astype(int), groups.astype(int), weights)


def bare_copy(source: bpy.types.Object) -> bpy.types.Object:
    """A visible copy that nothing moves."""
    obj = source.copy()
    obj.animation_data_clear()
    obj.constraints.clear()
    obj.parent, obj.parent_type, obj.hide_viewport = None, "OBJECT", False
    obj.delta_location, obj.delta_rotation_euler, obj.delta_scale = (0, 0, 0), (0, 0, 0), (1, 1, 1)
    obj.delta_rotation_quaternion = (1, 0, 0, 0)
    obj.matrix_parent_inverse = obj.matrix_basis = Matrix()
    return obj


def bind(piece: Piece, armature: bpy.types.Object, moves: dict[str, Floats], carrier: str) -> None:
    """Move the mesh as each bone was moved, by (4, 4). `carrier` takes what no bone weights."""
    obj, bones = piece.obj, piece.bones
    mesh, count = obj.data, len(obj.data.vertices)
    matrices = np.tile(moves[piece.holder or carrier], (len(obj.vertex_groups) + 1, 1, 1))
    for group, name in bones.items():
        matrices[group] = moves[name]
    usual = matrices[piece.groups[0] if bones else -1]
    mesh.transform(Matrix((usual @ piece.place).tolist()), shape_keys=True)
    if np.linalg.det(usual @ piece.place) < 0:
        mesh.flip_normals()
    changes = matrices @ np.linalg.inv(usual) - np.eye(4)
    if np.abs(changes[list(bones)]).max(initial=0) > 1e-5:
        _resize(piece, changes)
    for unused in [group for group in obj.vertex_groups if group.index not in bones]:
        obj.vertex_groups.remove(unused)
    if loose := np.setdiff1d(np.arange(count), piece.vertices).tolist():
        held = obj.vertex_groups.get(carrier) or obj.vertex_groups.new(name=carrier)
        held.add(loose, 1.0, "REPLACE")
    obj.parent = armature
    obj.modifiers.new("Armature", "ARMATURE").object = armature


def _resize(piece: Piece, changes: Floats) -> None:
    """Some rigs get their proportions from the scale of single bones, which no clip will key."""
    mesh = piece.obj.data
    totals = np.bincount(piece.vertices, piece.weights, len(mesh.vertices))
    blended = np.zeros((len(totals), 3, 4))
    shares = piece.weights / totals[piece.vertices]
    np.add.at(blended, piece.vertices, shares[:, None, None] * changes[piece.groups, :3])
    keys = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    for points in (mesh.vertices, *(key.data for key in keys)):
        at = floats(points, "co", 3)
        at += np.einsum("vij,vj->vi", blended[..., :3], at) + blended[..., 3]
        points.foreach_set("co", at.astype(np.float32).ravel())


def _shaped(source: bpy.types.Object) -> bpy.types.Mesh:
    if not applied_modifiers(source):
        return source.data.copy()
    with scratch_copy(source) as (copy, evaluated):
        for modifier in copy.modifiers:
            modifier.show_viewport &= modifier.type not in _MOVING
        shaped, graph = evaluated(), copy.users_scene[0].view_layers[0].depsgraph
        return bpy.data.meshes.new_from_object(
            shaped, preserve_all_data_layers=True, depsgraph=graph
        )
