"""Colliders from objects and from a character's skin, and their places over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.hair.algebra import rotate
from ...core.hair.track import Colliders, Transforms
from .playback import Reader, bone_reader, growth, world_matrix

FLAT = 0.02
"""An object thinner than this share of its width is a plane."""


@dataclass(frozen=True, eq=False)
class Collider:
    """A shape that rides on an object or a bone. Sizes are in scene units."""

    carrier: bpy.types.Object
    bone: str | None
    place: Floats
    """(4, 4) in the world, at rest. Its Z axis runs along a capsule or out of a plane."""
    radius: float
    half: float = 0.0
    plane: bool = False
    worn: bool = True
    upper: bool = False
    """Only for hair. Hanging arms or a seat would crush a skirt against the hips."""


def placed(centre: Floats, axis: Floats) -> Floats:
    """(4, 4) with its Z along `axis`."""
    z = axis / (np.linalg.norm(axis) or 1.0)
    x = np.cross(np.eye(3)[np.abs(z).argmin()], z)
    x /= np.linalg.norm(x) or 1.0
    matrix = np.eye(4)
    matrix[:3] = np.column_stack((x, np.cross(z, x), z, centre))
    return matrix


def from_object(
    obj: bpy.types.Object, shape: str, worn: bool, rest: bpy.types.Depsgraph
) -> Collider:
    """The sphere, capsule or plane that fills an object's bounds, or an empty's display."""
    matrix = world_matrix(obj, rest)
    box = np.array([corner[:] for corner in obj.evaluated_get(rest).bound_box])
    if obj.type == "EMPTY" or not box.any():
        box = np.array([[-1.0] * 3, [1.0] * 3]) * obj.empty_display_size
    centre = matrix[:3, :3] @ (box.max(0) + box.min(0)) / 2 + matrix[:3, 3]
    size = (box.max(0) - box.min(0)) / 2 * np.linalg.norm(matrix[:3, :3], axis=0)
    thin, middle, long = np.argsort(size)
    flat = size[thin] < FLAT * size[middle]
    if shape == "plane" or (shape == "auto" and flat):
        normal = matrix[:3, thin if flat else 2]
        # A slab's plane is its top.
        top = centre + (0 if flat or obj.type == "EMPTY" else normal * np.ptp(box[:, 2]) / 2)
        return Collider(obj, None, placed(top, normal), 0.0, plane=True, worn=worn)
    radius = float(size.mean() if shape == "sphere" else (size[thin] + size[middle]) / 2)
    half = 0.0 if shape == "sphere" else float(size[long]) - radius
    return Collider(obj, None, placed(centre, matrix[:3, long]), radius, half, worn=worn)


def carrier_reader(colliders: Sequence[Collider]) -> Reader:
    """Reads the (colliders, 4, 4) world matrices of what carries each."""
    on_objects = [(row, each.carrier) for row, each in enumerate(colliders) if each.bone is None]
    on_bones = []
    for armature in {each.carrier for each in colliders if each.bone is not None}:
        rows = [row for row, c in enumerate(colliders) if c.carrier == armature and c.bone]
        on_bones.append((rows, bone_reader(armature, [str(colliders[row].bone) for row in rows])))

    def read(graph: bpy.types.Depsgraph) -> Floats:
        matrices = np.empty((len(colliders), 4, 4))
        for row, obj in on_objects:
            matrices[row] = world_matrix(obj, graph)
        for rows, reader in on_bones:
            matrices[rows] = reader(graph)
        return matrices

    return read


def track_colliders(
    colliders: Sequence[Collider], rest: Floats, carriers: Floats, hair: Floats
) -> Colliders | None:
    """From their carriers at rest and on each frame. A plane faces the (3,) point `hair`."""
    if not colliders:
        return None
    at_rest = np.array([each.place for each in colliders])
    changes = carriers @ np.linalg.pinv(rest)
    plane = np.array([each.plane for each in colliders])
    first = Transforms.of(changes[:1] @ at_rest)
    normals = rotate(first.turns[:, 0], np.array([[0.0], [0.0], [1.0]]))
    away = ((hair[:, None] - first.positions[:, 0]) * normals).sum(0) < 0
    at_rest[plane & away, :, 1:3] *= -1
    places, scale = Transforms.of(changes @ at_rest), growth(rest, carriers[0])
    at_rest[:, :3, 3] *= scale[:, None]
    radius, half, worn = (
        np.array([getattr(each, name) for each in colliders]) for name in ("radius", "half", "worn")
    )
    return Colliders(
        places, radius * scale, half * scale, plane, worn, Transforms.of(at_rest[None])
    )
