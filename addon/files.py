"""Opening, importing and saving whole files."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import bpy

from ..core.errors import InputError, suggest
from ..core.jobs.job import SCENE_SUFFIXES, TAKE_SUFFIXES, USD_SUFFIXES
from ..core.jobs.paths import check_suffix, existing, identity
from ..core.jobs.saving import Outputs, writing
from .baking import Baked
from .export import export_scene
from .export.bvh import export_bvh
from .export.usd import export_usd, require_usd
from .file_errors import reading, reason


def open_scene(path: Path | None) -> bpy.types.Scene:
    """Replace all that is open by a file, with its scripts off, or by an empty scene."""
    if path and existing(path, SCENE_SUFFIXES).suffix.casefold() == ".blend":
        with reading(path):
            bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False, load_ui=False)
        if bpy.context.mode.startswith("EDIT"):
            bpy.ops.object.mode_set(mode="OBJECT")
    else:
        # Not read_factory_settings, which would disable the add-on that is running.
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
        if path:
            import_model(path)
    return bpy.context.scene


def import_model(path: Path) -> list[bpy.types.Object]:
    """Add a file's objects to the open scene; of a .blend, its armatures and what they carry."""
    path = existing(path, SCENE_SUFFIXES)
    if bpy.data.filepath and identity(path) == identity(Path(bpy.data.filepath)):
        raise InputError(f"'{path.name}' is the scene itself. Name its 'armature', and no 'model'.")
    scene, before = bpy.context.scene, set(bpy.data.objects)
    clock = scene.render.fps, scene.render.fps_base
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    with reading(path):
        if path.suffix.casefold() == ".blend":
            _append(path, scene)
        elif path.suffix.casefold() == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(path))
        elif path.suffix.casefold() == ".obj":
            bpy.ops.wm.obj_import(filepath=str(path))
        elif path.suffix.casefold().startswith(".usd"):
            require_usd()
            bpy.ops.wm.usd_import(filepath=str(path), set_frame_range=False)
        else:
            bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    scene.render.fps, scene.render.fps_base = clock  # The FBX importer sets the file's own.
    bpy.context.view_layer.update()
    return [obj for obj in scene.objects if obj not in before]


def pick_armature(objects: list[bpy.types.Object], name: str | None) -> bpy.types.Object:
    """The armature of a model that was imported: the one named, or the one that is skinned."""
    armatures = [obj for obj in objects if obj.type == "ARMATURE"]
    if not armatures:
        raise InputError("The model has no armature. Rig it, or export it with its skeleton.")
    if name:
        # Blender adds .001 to a name that the scene already has.
        named = [obj for obj in armatures if re.fullmatch(rf"{re.escape(name)}(\.\d+)?", obj.name)]
        if not named:
            remedy = suggest(name, [obj.name for obj in armatures])
            raise InputError(f"The model has no armature '{name}'. {remedy}")
        return min(named, key=lambda obj: obj.name)
    used = {obj.find_armature() for obj in objects if obj.type == "MESH"}
    candidates = [obj for obj in armatures if obj in used] or armatures
    if len(candidates) > 1:
        choices = ", ".join(f"'{obj.name}'" for obj in candidates[:12])
        raise InputError(f"The model has several armatures. Set 'armature' to one of {choices}.")
    return candidates[0]


def linked_files() -> list[Path]:
    """The libraries and pictures that the open scene reads."""
    blocks = (*bpy.data.libraries, *bpy.data.images, *bpy.data.movieclips)
    return [Path(bpy.path.abspath(b.filepath, library=b.library)) for b in blocks if b.filepath]


def save_scene(
    path: Path,
    outputs: Outputs | None = None,
    bakes: Sequence[Baked] = (),
    engine: str | None = None,
) -> list[str]:
    """Write the open scene whole or not at all: now, or together with other `outputs`.

    In a .glb or .fbx, the characters of `bakes` get a game's skeleton. Returns any warnings.
    """
    if outputs is None:
        with writing() as alone:
            return save_scene(path, alone, bakes, engine)
    try:
        suffix = check_suffix(path, TAKE_SUFFIXES).suffix.casefold()
        if suffix == ".bvh":
            return export_bvh(outputs.named(path), bpy.context.scene, bakes)
        if suffix in USD_SUFFIXES:
            return export_usd(outputs.named(path))
        if suffix != ".blend":
            return export_scene(outputs.named(path), bpy.context.scene, bakes, engine)
        # In its final folder, so that relative paths are rewritten for the right place.
        bpy.ops.wm.save_as_mainfile(filepath=str(outputs.beside(path)), copy=True)
    except RuntimeError as error:
        raise OSError(f"'{path}' could not be written: {reason(error)}") from error
    return []


def _append(path: Path, scene: bpy.types.Scene) -> None:
    with bpy.data.libraries.load(str(path)) as (source, target):
        target.objects = list(source.objects)
    objects = [obj for obj in target.objects if obj]
    shapes = {bone.custom_shape for obj in objects if obj.pose for bone in obj.pose.bones}
    wanted = {obj for obj in objects if obj.type == "ARMATURE" or obj.find_armature()}
    wanted |= {child for obj in wanted for child in obj.children_recursive}
    wanted |= {parent for obj in wanted for parent in _ancestors(obj)}
    for obj in objects:
        if obj in wanted and obj not in shapes:
            scene.collection.objects.link(obj)


def _ancestors(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    while obj := obj.parent:
        yield obj
