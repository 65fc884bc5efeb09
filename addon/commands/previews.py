"""A job's preview: its characters close up, and an overview of any crowds."""

from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np

from ..baking import Baked
from ..crowd.populating import BakedAgent
from ..preview import render_preview
from ..preview.overview import overview_film, overview_sheet
from ..preview.preview_scene import load_pixels, save_pixels
from ..rigs.skin import character_meshes


def write_preview(
    scene: bpy.types.Scene, bakes: Sequence[Baked], people: Sequence[BakedAgent], path: Path
) -> None:
    leads = [baked.armature for baked in bakes]
    if not people:
        # In a job of hair alone, whoever is there.
        others = [obj for obj in scene.objects if obj.type == "ARMATURE" and obj.visible_get()]
        render_preview(scene, leads or others, path)
        return
    tracks = [(one.agent.motion.pose, one.agent.seen) for one in people]
    tracks += [(one.motion.pose, np.ones(len(one.motion.frames), bool)) for one in bakes]
    extras = {obj for one in people for obj in (one.armature, *one.armature.children_recursive)}
    skins = extras | {obj for lead in leads for obj in character_meshes(lead)}
    if path.suffix == ".mp4":
        overview_film(scene, tracks, skins, path)
        return
    sheets = [overview_sheet(scene, tracks, skins)]
    if leads:
        render_preview(scene, leads, path, without=extras)
        sheets.append(load_pixels(path))
    width = max(sheet.shape[1] for sheet in sheets)
    save_pixels(
        np.vstack([np.pad(it, ((0, 0), (0, width - it.shape[1]), (0, 0))) for it in sheets]), path
    )
