"""Keeps the set from hiding the characters."""

from collections.abc import Collection, Sequence

import bpy
import numpy as np

from ...core.arrays import Floats
from .framing import Subject

_SKIN = 0.07
"""Body heights from a joint to the outside of the body."""
_OVERHANG = 0.14
"""Body heights by which a bowed head, toes or fingers can be nearer than any of the joints."""


def clear_view(scene: bpy.types.Scene, subjects: Sequence[Subject], index: int) -> bool:
    """Move the camera's near plane past whatever hides the subjects, but not into them.

    False if a part of the set is so close that they stay hidden. The scene must be on the frame.
    """
    camera, graph = scene.camera, scene.view_layers[0].depsgraph
    eye = np.array(camera.location)
    ahead = -np.array(camera.rotation_euler.to_matrix())[:, 2]
    joints = np.vstack([subject.joints[index] for subject in subjects])
    height = max(subject.height for subject in subjects)
    margin = _SKIN * height
    depths = np.array([
        (_last_surface(scene, graph, eye, joint, margin) - eye) @ ahead for joint in joints
    ])  # fmt: skip
    limit = float(((joints - eye) @ ahead).min()) - _OVERHANG * height
    if depths.max() > camera.data.clip_start:
        camera.data.clip_start = max(camera.data.clip_start, min(depths.max() + margin, limit))
    return bool((depths > camera.data.clip_start).mean() < 0.25)


def _last_surface(
    scene: bpy.types.Scene, graph: bpy.types.Depsgraph, eye: Floats, joint: Floats, margin: float
) -> Floats:
    """The point of the set nearest to a joint on its line of sight, or else the eye."""
    distance = float(np.linalg.norm(eye - joint))
    back = (eye - joint) / distance
    hit, place, *_ = scene.ray_cast(graph, joint + back * margin / 2, back, distance=distance)
    return np.array(place) if hit else eye


def draw_in_front(objects: Collection[bpy.types.Object], in_front: bool) -> None:
    """Show objects through whatever is before them, or not."""
    for obj in objects:
        if obj.show_in_front != in_front:
            obj.show_in_front = in_front
