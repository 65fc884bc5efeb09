"""Finds skin that no bone moves, which stretches back to where the character started."""

from contextlib import ExitStack

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ..rigs.skin import holder_of, is_skinned, relative_matrix, worn_meshes

_KEPT = {"ARMATURE", "MIRROR", "MASK"}
"""The modifiers that decide which vertices there are and what moves them."""
_OTHER_DEFORMERS = {"MESH_DEFORM", "SURFACE_DEFORM", "HOOK", "LATTICE", "SHRINKWRAP", "NODES"}


def copy_skins(
    armature: bpy.types.Object, copy: bpy.types.Object, cleanup: ExitStack
) -> dict[str, bpy.types.Object]:
    """By name, the meshes that only the armature deforms, copied and bound to its copy."""
    skins = {}
    for obj in worn_meshes(armature):
        others = [
            each
            for each in obj.modifiers
            if each.type in _OTHER_DEFORMERS
            or (each.type == "ARMATURE" and each.object not in (armature, None))
        ]
        if others or obj.constraints or holder_of(obj, armature) or not is_skinned(obj, armature):
            continue
        skin = skins[obj.name] = obj.copy()
        skin.animation_data_clear()
        skin.parent, skin.hide_viewport = copy, False
        skin.parent_type = "ARMATURE" if obj.parent_type == "ARMATURE" else "OBJECT"
        skin.matrix_parent_inverse = Matrix(relative_matrix(obj, armature).tolist())
        skin.matrix_basis = Matrix()
        for each in skin.modifiers:
            each.show_viewport = each.type in _KEPT and (each.show_viewport or each.show_render)
            if each.type == "ARMATURE" and each.object:
                each.object = copy
        copy.users_scene[0].collection.objects.link(skin)
    cleanup.callback(bpy.data.batch_remove, list(skins.values()))
    return skins


def face_vertices(skin: bpy.types.Object, graph: bpy.types.Depsgraph) -> Floats:
    """(n, 3) evaluated vertices, without the loose ones that nobody sees."""
    mesh = skin.evaluated_get(graph).data
    if not mesh.loops:
        return np.zeros((0, 3))
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.attributes["position"].data.foreach_get("vector", points.ravel())
    corners = np.empty(len(mesh.loops), np.int32)
    mesh.attributes[".corner_vert"].data.foreach_get("value", corners)
    return np.asarray(points[np.bincount(corners, minlength=len(points)) > 0], float)


def check_weights(before: dict[str, Floats], after: dict[str, Floats]) -> list[str]:
    """Warn of vertices that are the same before and after the whole body has moved."""
    counts = {name: int((before[name] == after[name]).all(axis=1).sum()) for name in before}
    if not any(counts.values()):
        return []
    names = ", ".join([f"'{name}'" for name, count in counts.items() if count][:3])
    return [
        (
            f"No bone that moves has weight on {sum(counts.values())} of the vertices of {names}, "
            "so they stay behind as it walks. Weight them to the body, and check that the "
            "Armature modifier is on."
        )
    ]
