"""Runs Blender's exporters on the export scene, then adds the characters' takes to the file."""

from collections.abc import Mapping, Sequence

import addon_utils
import bpy

from ...core.errors import InputError
from .export_copy import ExportCopy
from .fbx import FbxFile
from .formats import Format
from .gltf import GlbFile
from .takes import Take, Track, tracks_of
from .temporary_scene import ExportScene


def write_file(
    temp: ExportScene,
    target: Format,
    takes: Mapping[ExportCopy, Sequence[Take]],
    scenery_moves: bool,
) -> None:
    """Takes of one name play together, and with the scene's own animation if `scenery_moves`."""
    scene, module = temp.scene, "io_scene_fbx" if target.is_fbx else "io_scene_gltf2"
    if not addon_utils.check(module)[1]:
        kind = "FBX" if target.is_fbx else "glTF 2.0"
        raise InputError(f"Blender's {kind} add-on is off. Enable it in Preferences > Add-ons.")
    bpy.context.view_layer.update()
    fps = scene.render.fps / scene.render.fps_base
    file = (_export_fbx if target.is_fbx else _export_glb)(temp, target, scenery_moves)
    together: dict[str, dict[str, list[Track]]] = {}
    for exported, own in takes.items():
        for take, tracks in zip(own, tracks_of(exported.skeleton, own), strict=True):
            together.setdefault(take.name, {})[exported.armature.name] = tracks
    curves = {take.name: take.curves for own in takes.values() for take in own}
    for name, cast in together.items():
        file.animate(name, cast, fps, curves[name])
    file.save(temp.real_names)


def _export_glb(temp: ExportScene, target: Format, animated: bool) -> GlbFile:
    bpy.ops.export_scene.gltf(
        filepath=str(target.path),
        export_format="GLB",
        use_active_scene=True,
        export_apply=True,
        export_cameras=True,
        export_animations=animated,
        export_animation_mode="SCENE",
        export_anim_scene_split_object=False,
        export_anim_slide_to_zero=True,
    )
    file = GlbFile(target.path)
    file.scale_scenery(target.unit_scale, temp.real_names)
    return file


def _export_fbx(temp: ExportScene, target: Format, animated: bool) -> FbxFile:
    units = temp.scene.unit_settings
    units.system, units.scale_length = "METRIC", target.unit
    bpy.ops.export_scene.fbx(
        filepath=str(target.path),
        global_scale=target.unit_scale / target.unit,
        apply_scale_options="FBX_SCALE_UNITS",
        axis_up=target.up,
        axis_forward="-Z" if target.up == "Y" else "Y",
        add_leaf_bones=False,
        mesh_smooth_type="FACE",
        bake_anim=animated,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )
    return FbxFile(target.path, target.unit)
