"""Import a clip's file into a scene of its own, and take all of it out again."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...core.capture.analysis import check_length
from ...core.errors import InputError
from ...core.jobs.job import CLIP_SUFFIXES
from ...core.jobs.paths import existing, identity
from ..file_errors import reading
from ..rigs.bones import MOST_BONES
from .sampling import MOST_SAMPLES

MOST_BYTES = 256 * 2**20
_DEEPEST = 200
"""Joints inside joints, in a BVH file."""


@dataclass(frozen=True, eq=False)
class Imported:
    """What a file brought, by the names that it has there."""

    armatures: dict[str, bpy.types.Object]
    actions: dict[str, bpy.types.Action]
    fps: float
    """Of the frames on which the keys now lie."""


@contextmanager
def imported(path: Path) -> Iterator[Imported]:
    """The file's contents, until the block ends. None of its scripts run."""
    path = existing(path, CLIP_SUFFIXES)
    if (size := path.stat().st_size) > MOST_BYTES:
        raise InputError(
            f"'{path.name}' is {size >> 20} MB, and a clip's limit is {MOST_BYTES >> 20} MB. "
            "Export the skeleton and its animation alone."
        )
    if bpy.data.filepath and identity(path) == identity(Path(bpy.data.filepath)):
        raise InputError(f"'{path.name}' is the open file. Name its action as the clip instead.")
    before = _blocks()
    with ExitStack() as cleanup:
        cleanup.callback(lambda: bpy.data.batch_remove(_blocks() - before))
        scene = bpy.data.scenes.new("Gaitsmith clip")
        layer = scene.view_layers[0]
        if window := bpy.context.window:
            cleanup.callback(setattr, window, "view_layer", window.view_layer)
            cleanup.callback(setattr, window, "scene", window.scene)
            window.scene, window.view_layer = scene, layer
        cleanup.enter_context(bpy.context.temp_override(scene=scene, view_layer=layer))
        if path.suffix.casefold() == ".blend":
            yield _append(path, scene, before)
        else:
            _import(path)
            added = sorted(_blocks() - before, key=lambda block: block.name)
            taken = {(type(block), block.name) for block in before}
            objects = [b for b in added if isinstance(b, bpy.types.Object) and b.type == "ARMATURE"]
            actions = [block for block in added if isinstance(block, bpy.types.Action)]
            yield Imported(_named(objects, taken), _named(actions, taken), frame_rate(scene))


def frame_rate(scene: bpy.types.Scene) -> float:
    """Frames a second."""
    return float(scene.render.fps / scene.render.fps_base)


def _blocks() -> set[bpy.types.ID]:
    kinds = (p.identifier for p in bpy.data.bl_rna.properties if p.type == "COLLECTION")
    # Shape keys go with their mesh, and cannot be removed alone.
    return {
        b for kind in kinds for b in getattr(bpy.data, kind) if not isinstance(b, bpy.types.Key)
    }


def _named(blocks: list[bpy.types.ID], taken: set[tuple[type, str]]) -> dict[str, bpy.types.ID]:
    """Blender adds .001 to a name that the open file already has."""
    named = {}
    for block in blocks:
        bare = re.sub(r"\.\d{3}$", "", block.name)
        named[bare if (type(block), bare) in taken and bare not in named else block.name] = block
    return named


def _import(path: Path) -> None:
    suffix = path.suffix.casefold()
    with tempfile.TemporaryDirectory() as folder:
        source = _checked_bvh(path, Path(folder)) if suffix == ".bvh" else path
        with reading(path):
            if suffix == ".bvh":
                bpy.ops.import_anim.bvh(filepath=str(source), update_scene_fps=True)
            elif suffix == ".fbx":
                bpy.ops.import_scene.fbx(filepath=str(path), use_image_search=False)
            else:
                bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    bpy.context.view_layer.update()


def _checked_bvh(path: Path, folder: Path) -> Path:
    """A copy within our limits, as Blender's importer needs it: no BOM, the locale's encoding."""
    with reading(path):
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    header = re.search(
        r"(?is)\bMOTION\s+Frames\s*:\s*(\d{1,9})\s+Frame Time\s*:\s*([\d.e+-]+)", text
    )
    if header is None or not text.lstrip().upper().startswith("HIERARCHY"):
        raise InputError(
            f"'{path.name}' is no BVH file: it needs HIERARCHY, MOTION, Frames and Frame Time, "
            "in UTF-8. Export it again."
        )
    hierarchy, stated = text[: header.start()], int(header[1])
    frames = sum(bool(line.strip()) for line in text[header.end() :].splitlines())
    with reading(path):
        seconds = float(header[2])
    check_length(path.name, frames, 1 / seconds if seconds else 0.0)
    if frames < stated:
        raise InputError(
            f"'{path.name}' is cut short: it has {frames} of its {stated} frames. Copy it again."
        )
    joints, depth, deepest = hierarchy.upper().count("CHANNELS"), 0, 0
    for brace in re.finditer("[{}]", hierarchy):
        depth += 1 if brace[0] == "{" else -1
        deepest = max(deepest, depth)
    if joints > MOST_BONES or deepest > _DEEPEST or joints * frames > MOST_SAMPLES:
        raise InputError(
            f"'{path.name}' has {joints:,} joints, {deepest} deep, on {frames:,} frames. The "
            f"limits are {MOST_BONES:,} joints, {_DEEPEST} deep, and {MOST_SAMPLES:,} joints times "
            "frames. Export the body alone, and the part that you need."
        )
    copy = folder / f"{path.stem}.bvh"
    copy.write_text(text, encoding="locale", errors="replace")
    return copy


def _append(path: Path, scene: bpy.types.Scene, before: set[bpy.types.ID]) -> Imported:
    with reading(path), bpy.data.libraries.load(str(path)) as (source, target):
        object_names, action_names = list(source.objects), list(source.actions)
        target.objects, target.actions = list(object_names), list(action_names)
        target.scenes = list(source.scenes)
    # Appended drivers would be trusted as far as the open file is.
    for block in _blocks() - before:
        for holder in (
            block,
            getattr(block, "shape_keys", None),
            getattr(block, "node_tree", None),
        ):
            data = getattr(holder, "animation_data", None)
            if data is None:
                continue
            for curve in list(data.drivers):
                if curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression:
                    data.drivers.remove(curve)
    objects = zip(object_names, target.objects, strict=True)
    armatures = {name: obj for name, obj in objects if obj and obj.type == "ARMATURE"}
    homes = [home for obj in armatures.values() for home in obj.users_scene]
    fps = frame_rate(next(iter([*homes, *target.scenes]), scene))
    for obj in armatures.values():
        scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    actions = zip(action_names, target.actions, strict=True)
    return Imported(armatures, {name: action for name, action in actions if action}, fps)
