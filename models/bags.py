"""Things for a crowd to carry. Each hangs from its origin along -Z, and is thin along X."""

import bpy

from .materials import material
from .sets import Boxes, add_boxes, box


def _bag(thick: float, long: float, deep: float, strap: float) -> Boxes:
    handle = [box(-0.008, 0.008, y, y + 0.014, -strap, 0) for y in (-0.07, 0.056)]
    body = box(-thick / 2, thick / 2, -long / 2, long / 2, -strap - deep, -strap)
    return [body, box(-0.008, 0.008, -0.07, 0.07, -0.012, 0.002), *handle]


BAGS = {
    "Briefcase": (_bag(0.08, 0.42, 0.3, 0.06), (0.09, 0.045, 0.025)),
    "Tote": (_bag(0.1, 0.34, 0.33, 0.14), (0.55, 0.12, 0.08)),
    "Paper Bag": (_bag(0.12, 0.28, 0.34, 0.1), (0.6, 0.42, 0.2)),
}


def bag_mesh(scene: bpy.types.Scene, name: str) -> bpy.types.Mesh:
    """Of one of the `BAGS`, in the scene's units."""
    boxes, colour = BAGS[name]
    obj = add_boxes(scene, name, boxes)
    mesh = obj.data
    mesh.materials[0] = material(name, colour, 0.7)
    bpy.data.objects.remove(obj)
    return mesh
