"""The furniture that a character sits in, as colliders for its hair."""

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.hair.furniture import cover
from ...models.units import metres_per_unit
from ..scene.belonging import armatures_of
from .colliders import Collider, placed
from .hair_rig import HairRig
from .playback import Playback, bone_reader, positions, world_matrix

_TALL, _LONGEST = (0.35, 0.9), 2.5
"""In body heights: the least and most height of a seat with a back, and its most length."""
_EVERY, _MOST_SEATS, _MOST_FACES = 12, 3, 200_000
"""Frames between looks at where the hips are, and limits to the cost."""


def seat_colliders(playback: Playback, hair_rig: HairRig, frames: range) -> list[Collider]:
    """For each mesh of a seat's size whose present box holds the hips at some time."""
    scene, height = playback.source, hair_rig.height
    fitting = [
        obj
        for obj in scene.objects
        if hair_rig.roles
        and obj.type == "MESH"
        and not obj.hide_render
        and _TALL[0] * height < np.ptp(_box(obj)[:, 2]) < _TALL[1] * height
        and max(obj.dimensions) < _LONGEST * height
        and 0 < len(obj.data.polygons) < _MOST_FACES
        and not any(armatures_of(obj))
    ]
    if not fitting:
        return []
    playback.include([hair_rig.armature])
    read = bone_reader(hair_rig.armature, [hair_rig.skeleton.names[hair_rig.roles["hips"]]])
    hips = np.array(
        [read(playback.at(frame))[0, :, 3] for frame in (*frames[::_EVERY], frames[-1])]
    )
    seats = [obj for obj in fitting if _holds(obj, hips)][:_MOST_SEATS]
    playback.include(seats)
    graph, colliders = playback.at(frames[0]), []
    for obj in seats:
        mesh, matrix = obj.evaluated_get(graph).data, world_matrix(obj, graph)
        triangles = np.empty(3 * len(mesh.loop_triangles), np.int32)
        mesh.loop_triangles.foreach_get("vertices", triangles)
        corners = (positions(mesh) @ matrix[:3, :3].T + matrix[:3, 3])[triangles.reshape(-1, 3)]
        colliders += [
            Collider(
                obj, None, placed(it.centre, it.axis), it.radius, it.half, worn=False, upper=True
            )
            for it in (cover(corners, 1 / metres_per_unit(scene)) if len(corners) else ())
        ]
    return colliders


def _box(obj: bpy.types.Object) -> Floats:
    """(8, 3) corners in the world."""
    matrix = np.array(obj.matrix_world)
    return np.asarray(np.array(obj.bound_box) @ matrix[:3, :3].T + matrix[:3, 3])


def _holds(obj: bpy.types.Object, points: Floats) -> bool:
    """Whether any of (n, 4) points is in an object's own box."""
    own, box = (
        (points @ np.linalg.pinv(np.array(obj.matrix_world)).T)[:, :3],
        np.array(obj.bound_box),
    )
    return bool(((own > box.min(0)) & (own < box.max(0))).all(1).any())
