"""The mannequin as Blender objects: a 1.83 m skinned figure with Mixamo's bone names."""

import bpy
import numpy as np

from ..core.arrays import Floats
from .limbs import arm, leg
from .lofts import Surface
from .materials import material
from .skeleton import PREFIX, bones
from .trunk import trunk
from .units import metres_per_unit

_FINISHES = {
    "shell": ((0.86, 0.79, 0.68), 0.42),
    "joint": ((0.03, 0.042, 0.062), 0.5),
    "accent": ((1.0, 0.25, 0.035), 0.35),
}


def add_mannequin(scene: bpy.types.Scene, name: str = "Mannequin") -> bpy.types.Object:
    """Add the figure at the origin, facing -Y and life-size in the scene's units.

    Returns its armature, whose one child is the skin. Call it in Object Mode.
    """
    scale = 1 / metres_per_unit(scene)
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.data.display_type = "STICK"
    scene.collection.objects.link(armature)
    _add_bones(armature, scale)
    left = [*arm(), *leg()]
    surfaces = [*trunk(), *left, *(part.mirrored() for part in left)]
    skin = bpy.data.objects.new(f"{armature.name} Skin", _mesh(name, surfaces, scale))
    _add_weights(skin, surfaces)
    skin.parent = armature
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    scene.collection.objects.link(skin)
    for layer in scene.view_layers:
        layer.update()
    return armature


def _add_bones(armature: bpy.types.Object, scale: float) -> None:
    # Bones can only be made in Edit Mode, which takes in every selected armature of the
    # context's view layer: so the new one goes in there alone.
    scene, objects = bpy.context.scene, bpy.context.view_layer.objects
    active, selected = objects.active, list(objects.selected)
    visiting = scene not in armature.users_scene
    if visiting:
        scene.collection.objects.link(armature)
    for other in selected:
        other.select_set(False)
    objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    made = armature.data.edit_bones
    for bone in bones():
        edit = made.new(PREFIX + bone.name)
        edit.head, edit.tail = bone.head * scale, bone.tail * scale
        edit.align_roll(bone.z_axis)
        if bone.parent:
            edit.parent = made[PREFIX + bone.parent]
            edit.use_connect = (edit.head - edit.parent.tail).length < 1e-6 * scale
    bpy.ops.object.mode_set(mode="OBJECT")
    if visiting:
        scene.collection.objects.unlink(armature)
    objects.active = active
    for other in selected:
        other.select_set(True)


def _welded(grid: Floats) -> Floats:
    """A surface's values by vertex: each end ring is a single one."""
    return np.concatenate([grid[0, :1], *grid[1:-1], grid[-1, :1]])


def _faces(surface: Surface, first: int) -> list[list[int]]:
    rings, around = surface.points.shape[:2]
    grid = first + 1 + np.arange((rings - 2) * around).reshape(-1, around)
    following = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], following[:-1], following[1:], grid[1:]], -1).reshape(-1, 4)
    bottom = np.stack([np.full(around, first), following[0], grid[0]], -1)
    top = np.stack([np.full(around, grid.max() + 1), grid[-1], following[-1]], -1)
    return [*bottom.tolist(), *quads.tolist(), *top.tolist()]


def _mesh(name: str, surfaces: list[Surface], scale: float) -> bpy.types.Mesh:
    vertices: list[list[float]] = []
    faces: list[list[int]] = []
    slots: list[int] = []
    for surface in surfaces:
        faces += _faces(surface, len(vertices))
        vertices += (_welded(surface.points) * scale).tolist()
        slots += [list(_FINISHES).index(surface.material)] * (len(faces) - len(slots))
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces, shade_flat=False)
    mesh.polygons.foreach_set("material_index", slots)
    for finish, (colour, roughness) in _FINISHES.items():
        mesh.materials.append(material(f"Mannequin {finish.title()}", colour, roughness))
    return mesh


def _add_weights(skin: bpy.types.Object, surfaces: list[Surface]) -> None:
    groups = {bone.name: skin.vertex_groups.new(name=PREFIX + bone.name) for bone in bones()}
    first = 0
    for surface in surfaces:
        for bone, grid in surface.weights.items():
            weights = _welded(grid).round(3)
            for weight in np.unique(weights[weights > 0]):
                chosen = first + np.flatnonzero(weights == weight)
                groups[bone].add(chosen.tolist(), weight, "REPLACE")
        first += len(_welded(surface.points))
