"""Blender's wind fields, as the strength of the wind at each strand."""

import bpy
import numpy as np

from ...core.arrays import Floats
from .playback import Reader, world_matrix


def wind_fields(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """The fields that blow in a scene."""
    fields = (obj for obj in scene.objects if obj.field and obj.field.type == "WIND")
    return [obj for obj in fields if not obj.hide_viewport]


def wind_reader(fields: list[bpy.types.Object]) -> Reader:
    """Reads (fields, 10): place, direction, strength, the falloff's start and end, its power."""

    def read(graph: bpy.types.Depsgraph) -> Floats:
        rows = []
        for obj in fields:
            matrix, field = world_matrix(obj, graph), obj.evaluated_get(graph).field
            near = field.distance_min if field.use_min_distance else 0.0
            far = field.distance_max if field.use_max_distance else np.inf
            rows.append([*matrix[:3, 3], *matrix[:3, 2], field.strength, near, far])
            rows[-1].append(field.falloff_power)
        return np.array(rows).reshape(-1, 10)

    return read


def wind_at(fields: list[bpy.types.Object], recorded: Floats, roots: Floats) -> Floats | None:
    """(3, frames, strands) at (3, frames, strands) roots, with Blender's falloff by distance."""
    if not fields:
        return None
    total = np.zeros(roots.shape, np.float32)
    for obj, values in zip(fields, recorded.transpose(1, 2, 0)[..., None], strict=True):
        axis = values[3:6] / (np.linalg.norm(values[3:6], axis=0) + 1e-12)
        strength, near, far, power = values[6:]
        offset = roots - values[:3]
        height = (offset * axis).sum(0)
        flat = obj.field.shape == "PLANE" or obj.field.falloff_type != "SPHERE"
        distance = np.abs(height) if flat else np.linalg.norm(offset, axis=0)
        side = {"POSITIVE": height >= 0, "NEGATIVE": height <= 0}.get(obj.field.z_direction, True)
        falloff = (1 + np.maximum(distance - near, 0)) ** -power * (distance <= far) * side
        total += axis * strength * falloff
    return total
