"""Writes one character with a set of clips."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.clips.clip import Clip
from ...core.clips.curves import curves_of
from ...core.engines import ENGINES
from ...core.rig import Rig
from ...models.units import metres_per_unit
from .export_copy import make_export_copy
from .formats import Format
from .takes import take_of, travel_of
from .temporary_scene import temporary_scene
from .writing import write_file


def export_clips(
    path: Path,
    scene: bpy.types.Scene,
    character: tuple[bpy.types.Object, Rig],
    clips: Mapping[str, Clip],
    posed: Callable[[str], Floats],
    *,
    engine: str,
    fps: float,
    root_motion: bool,
) -> tuple[str, tuple[str, ...]]:
    """Returns the name of the root bone, and any warnings.

    `posed` gives (frames, bones, 4, 4) of the rig's bones as a clip plays in place.
    """
    target, takes = Format(path, ENGINES[engine], metres_per_unit(scene)), []
    metres = np.diag([target.unit_scale] * 3 + [1.0])
    bones = {name: (metres @ posed(name)).astype(np.float32) for name in clips}
    with temporary_scene(scene) as temp:
        temp.scene.render.fps, temp.scene.render.fps_base = round(fps), round(fps) / fps
        exported = make_export_copy(temp, *character, target)
        for name, clip in clips.items():
            root = clip.root * target.unit_scale
            travel = travel_of(root * root_motion, clip.heading * root_motion)
            title = target.engine.clip_name(name, clip.loop)
            take = take_of(title, exported.skeleton, bones.pop(name), travel, target.up)
            takes.append(replace(take, curves=curves_of(clip, fps, target.unit_scale)))
        write_file(temp, target, {exported: takes}, scenery_moves=False)
    return exported.skeleton.names[0], exported.warnings
