"""The copy of a character that is exported: its game skeleton, skinning copies of its meshes."""

from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.rig import Rig
from ..rigs.bones import Armature, read_armature
from ..rigs.skin import holder_of, relative_matrix, worn_meshes
from .formats import Format
from .meshes import applied_modifiers, bare_copy, bind, copy_piece
from .skeleton import GameSkeleton, carrier_of, game_skeleton
from .temporary_scene import ExportScene

_SOCKETS = {"EMPTY", "CAMERA", "LIGHT"}


@dataclass(frozen=True, eq=False)
class ExportCopy:
    """A temporary copy of a character on its game skeleton, owned by the export scene."""

    armature: bpy.types.Object
    skeleton: GameSkeleton
    warnings: tuple[str, ...]


def make_export_copy(
    temp: ExportScene, source: bpy.types.Object, rig: Rig, target: Format
) -> ExportCopy:
    """Built in the space of the file, so that none of its nodes is turned or scaled there."""
    read, meshes = read_armature(source), worn_meshes(source)
    pieces = [copy_piece(temp, mesh, source) for mesh in meshes]
    weighted = {name for piece in pieces for name in piece.bones.values()}
    skeleton = game_skeleton(read.skeleton, rig, weighted, target.unit_scale, target.up)
    armature = _armature(temp, source.name, skeleton, target)
    moves = _moves(read, target.building @ skeleton.placing)
    moves.setdefault(skeleton.names[0], moves[rig.roles["hips"]])

    def carrier(holder: str) -> str:
        if not holder or holder in skeleton.names:
            return holder or skeleton.names[0]
        return carrier_of(read.skeleton, rig, holder)

    for piece in pieces:
        bind(piece, armature, moves, carrier(piece.holder))
    for obj in source.children:
        if obj.type in _SOCKETS and (holder := holder_of(obj, source)) and not obj.hide_render:
            place = moves[holder] @ relative_matrix(obj, source)
            _parent_to_bone(temp.keep(bare_copy(obj), obj.name), armature, carrier(holder), place)
    warnings = tuple(
        f"'{mesh.name}' is exported without its shape keys, which its modifier "
        f"'{applied_modifiers(mesh)[0].name}' cannot keep. Apply or hide the modifier to keep them."
        for mesh in meshes
        if mesh.data.shape_keys and applied_modifiers(mesh)
    )
    return ExportCopy(armature, skeleton, warnings)


def _armature(
    temp: ExportScene, name: str, skeleton: GameSkeleton, target: Format
) -> bpy.types.Object:
    data = temp.keep(bpy.data.armatures.new(name), name)
    # A node with the name of a bone would take that bone's tracks in an engine.
    node = f"{name}_armature" if name in skeleton.names else name
    obj = temp.keep(bpy.data.objects.new(name, data), target.engine.armature or node)
    obj.matrix_basis = Matrix(target.holding.tolist())
    rest: Floats = target.building @ skeleton.rest
    scale = float(np.linalg.norm(rest[0, :3, 0]))
    rest[:, :3, :3] /= scale
    # Blender drops a bone without length, and finds a short one's axes poorly.
    lengths = scale * np.maximum(skeleton.lengths, 0.01 * np.ptp(skeleton.rest[:, 2, 3]))
    bpy.context.view_layer.objects.active = obj
    with bpy.context.temp_override(active_object=obj, object=obj):
        bpy.ops.object.mode_set(mode="EDIT")
        bones = [data.edit_bones.new(name) for name in skeleton.names]
        for bone, parent, matrix, size in zip(bones, skeleton.parents, rest, lengths, strict=True):
            bone.tail = (0, size, 0)
            bone.matrix = Matrix(matrix.tolist())
            bone.parent = bones[parent] if parent >= 0 else None
        bpy.ops.object.mode_set(mode="OBJECT")
    return obj


def _moves(read: Armature, placing: Floats) -> dict[str, Floats]:
    """By bone, the (4, 4) that takes skin near it from the armature's space to the copy's."""
    moves = np.tile(np.eye(4), (len(read.rest), 1, 1))
    moves[:, :3, :3] = read.space.axes * read.sizes[:, None, None]
    heads = np.einsum("bij,bj->bi", moves[:, :3, :3], read.rest[:, :3, 3])
    moves[:, :3, 3] = read.skeleton.heads - heads
    return dict(zip(read.skeleton.names, placing @ moves, strict=True))


def _parent_to_bone(
    obj: bpy.types.Object, armature: bpy.types.Object, name: str, place: Floats
) -> None:
    bone = armature.data.bones[name]
    tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", name
    obj.matrix_basis = tail.inverted() @ Matrix(place.tolist())
