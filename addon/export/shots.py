"""Writes a whole scene with its baked characters, as one animation."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.engines import ENGINES, GENERIC
from ...core.hair.simulate import finish
from ...models.units import metres_per_unit
from ..baking import Baked
from ..hair.playback import Playback, bone_reader
from ..scene.belonging import armatures_of, cutters, widgets
from .export_copy import make_export_copy
from .formats import Format
from .takes import take_of, travel_of
from .temporary_scene import temporary_scene
from .writing import write_file


def export_scene(
    path: Path, scene: bpy.types.Scene, bakes: Sequence[Baked] = (), engine: str | None = None
) -> list[str]:
    """The scene's frame range, with all that renders. Returns any warnings."""
    target = Format(path, ENGINES[engine or GENERIC], metres_per_unit(scene))
    scenery = _scenery(scene, {baked.armature for baked in bakes})
    with temporary_scene(scene) as temp:
        takes = {}
        for baked in bakes:
            exported = make_export_copy(temp, baked.armature, baked.rig, target)
            posed, travel = played(scene, baked)
            takes[exported] = [take_of(scene.name, exported.skeleton, posed, travel, target.up)]
        for obj in scenery:
            temp.scene.collection.objects.link(obj)
        faces = (obj.data.shape_keys for obj in temp.scene.objects if obj.type == "MESH")
        moves = any(map(_may_move, scenery)) or any(k and k.animation_data for k in faces)
        write_file(temp, target, takes, moves)
    return [warning for exported in takes for warning in exported.warnings]


def _scenery(scene: bpy.types.Scene, cast: set[bpy.types.Object]) -> list[bpy.types.Object]:
    """What is shown and is no part of a baked character, with whatever it hangs from."""
    found, unseen = {}, widgets() | cutters(scene.objects)
    for obj in scene.objects:
        shown = obj.visible_get(view_layer=scene.view_layers[0]) and not obj.hide_render
        if shown and obj not in unseen and not cast & {obj, *armatures_of(obj)}:
            holder = obj
            while holder is not None:
                found[holder], holder = True, holder.parent
    return list(found)


def _may_move(obj: bpy.types.Object) -> bool:
    return bool(obj.animation_data or obj.constraints or obj.rigid_body or obj.type == "ARMATURE")


def played(scene: bpy.types.Scene, baked: Baked) -> tuple[Floats, Floats]:
    """In metres: the bones on each frame as the root sees them, and the root's travel."""
    frames, pose = np.arange(scene.frame_start, scene.frame_end + 1), baked.motion.pose
    with ExitStack() as cleanup:
        playback = Playback(scene, scene.frame_start, cleanup)
        playback.include([baked.armature])
        reader = bone_reader(baked.armature, baked.armature.data.bones.keys())
        (world,) = finish(playback.record([reader], len(frames)))
    metres = metres_per_unit(scene)
    rows = np.clip(frames - int(baked.motion.frames[0]), 0, len(pose.root) - 1)
    travel = travel_of(pose.root[rows] * metres, pose.heading[rows])
    posed = np.linalg.inv(travel)[:, None] @ np.diag([metres] * 3 + [1.0]) @ world
    # A bone that no key moves, such as an unused IK target, would be left behind on the start.
    idle = np.ptp(world, axis=0).max(axis=(1, 2)) < 1e-6
    posed[:, idle] = posed[:1, idle]
    return posed, travel
