"""Something to see for a character whose meshes are hidden from renders, or that has none."""

from collections.abc import Collection

import bpy
import numpy as np
from mathutils import Vector

from ...core.errors import InputError
from ..rigs import character_meshes, read_rig

_OCTAHEDRON = [
    (0, 1, 2),
    (0, 2, 3),
    (0, 3, 4),
    (0, 4, 1),
    (5, 2, 1),
    (5, 3, 2),
    (5, 4, 3),
    (5, 1, 4),
]


def visible_skins(
    scene: bpy.types.Scene, armature: bpy.types.Object, rendered: Collection[bpy.types.Object]
) -> list[bpy.types.Object]:
    """The meshes that show a character, with any that are made for it linked into the scene."""
    meshes = [obj for obj in character_meshes(armature) if obj.users_scene and obj.data.polygons]
    if shown := [obj for obj in meshes if obj in rendered]:
        return shown
    made = [obj.copy() for obj in meshes] or [_stick_figure(armature)]
    for obj in made:
        obj.hide_render = False
        scene.collection.objects.link(obj)
    return made


def _stick_figure(armature: bpy.types.Object) -> bpy.types.Object:
    """An octahedron from each joint to the next, or along each deform bone of a non-humanoid."""
    bones = armature.data.bones
    try:
        rig = read_rig(armature)
        joints = {role: bones[rig.roles[role]] for role in rig.body.roles}
        parents = rig.body.parents
        links = [(joints[p], joints[role].head_local) for role, p in parents.items() if p]
        links += [(b, b.tail_local) for role, b in joints.items() if role not in parents.values()]
    except InputError:
        links = [(bone, bone.tail_local) for bone in bones if bone.use_deform]
    mesh = bpy.data.meshes.new("Bones")
    figure = bpy.data.objects.new("Bones", mesh)
    vertices: list[Vector] = []
    faces: list[list[int]] = []
    for bone, end in links:
        span = end - bone.head_local
        side = span.orthogonal().normalized() * 0.12 * span.length
        other, waist = side.cross(span.normalized()), bone.head_local + 0.2 * span
        faces += np.add(_OCTAHEDRON, len(vertices)).tolist()
        vertices += [bone.head_local, *(waist + way for way in (side, other, -side, -other)), end]
    mesh.from_pydata(vertices, [], faces)
    for index, (bone, _) in enumerate(links):
        group = figure.vertex_groups.get(bone.name) or figure.vertex_groups.new(name=bone.name)
        group.add(range(6 * index, 6 * index + 6), 1, "REPLACE")
    figure.parent = figure.modifiers.new("Armature", "ARMATURE").object = armature
    return figure
