"""Quick pictures of a shot: a contact sheet or a video, rendered in Workbench."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import bpy
import numpy as np

from ...core.beats import MOST_FRAME
from ...core.errors import InputError, suggest
from ...core.jobs.saving import replacing
from .framing import VIEWS, Subject, aim, follow
from .occlusion import clear_view, draw_in_front
from .preview_scene import PreviewScene, open_preview_scene, save_pixels

SUFFIXES = (".png", ".mp4")
MOST_CHARACTERS = 6
"""On one sheet; any further ones get no rows of their own."""
MOST_SIDE = 16384
"""Pixels along either side of the picture."""
_COLUMNS = 8
_MOST_HIDDEN = 0.2
"""The share of a video's frames in which the set may hide the characters."""


def render_preview(
    scene: bpy.types.Scene,
    armatures: Sequence[bpy.types.Object],
    path: str | Path,
    *,
    frames: Sequence[int] | None = None,
    views: Sequence[str] | None = None,
    size: tuple[int, int] | None = None,
    without: Collection[bpy.types.Object] = (),
) -> None:
    """Write a `.png` contact sheet or an `.mp4`, leaving the scene as it was.

    A sheet has a column for each of `frames` (by default eight, across the scene's range) and a
    row for each character and view (by default side and front); `size` is that of one tile.
    A video plays from the first of `frames` to the last, with everyone in its one view.
    The objects `without` are not drawn.
    """
    path = Path(path)
    video = path.suffix.lower() == ".mp4"
    if frames is None:
        spread = np.linspace(scene.frame_start, scene.frame_end, _COLUMNS)
        frames = np.unique(spread.round().astype(int)).tolist()
    if views is None:
        views = ("quarter",) if video else ("side", "front")
    size = size or ((480, 360) if video else (240, 320))
    armatures = armatures if video else armatures[:MOST_CHARACTERS]
    _check(path, len(armatures), frames, views, size)
    with (
        open_preview_scene(scene, size) as preview,
        replacing(path) as temporary,
        ExitStack() as restore,
    ):
        for armature in (armature for armature in armatures if armature.hide_viewport):
            restore.callback(setattr, armature, "hide_viewport", True)
            armature.hide_viewport = False  # Or Blender would not evaluate its bones.
        shown = range(min(frames), max(frames) + 1) if video else frames
        subjects = follow(preview.scene, armatures, shown)
        skins = [
            obj
            for obj in preview.link_objects(armatures, subjects, without)
            if not obj.show_in_front
        ]
        restore.callback(draw_in_front, skins, False)
        if video:
            _film(preview, subjects, skins, shown, views[0], temporary)
        else:
            _sheet(preview, subjects, skins, frames, views, temporary)


def _check(
    path: Path, characters: int, frames: Sequence[int], views: Sequence[str], size: tuple[int, int]
) -> None:
    suffix, counts = path.suffix.lower(), (len(frames), len(views) * characters)
    problems = [f"'{v}' is not a view. {suggest(v, VIEWS)}" for v in views if v not in VIEWS]
    if suffix not in SUFFIXES:
        problems.append(f"A preview cannot be saved as '{path.name}'. Use .png or .mp4.")
    if not all(counts):
        problems.append("There is nothing to preview. Give a character, a frame and a view.")
    if not all(0 <= frame <= MOST_FRAME for frame in frames):
        problems.append(f"Blender renders frames 0 to {MOST_FRAME}. Choose frames among those.")
    if suffix == ".mp4" and len(views) > 1:
        problems.append("A video has one view. Choose one, or make a .png sheet.")
    if suffix == ".mp4" and not bpy.app.build_options.codec_ffmpeg:
        problems.append("This Blender was built without video. Make a .png sheet instead.")
    whole = size if suffix == ".mp4" else np.multiply(size, counts)
    if min(size) < 16 or max(whole) > MOST_SIDE:
        problems.append(
            f"A preview of {whole[0]} by {whole[1]} pixels cannot be made. Use tiles of at least "
            f"16 pixels, and few enough to fit in {MOST_SIDE}."
        )
    if problems:
        raise InputError(*problems)


def _sheet(
    preview: PreviewScene,
    subjects: list[Subject],
    skins: list[bpy.types.Object],
    frames: Sequence[int],
    views: Sequence[str],
    path: Path,
) -> None:
    columns = []
    for index, frame in enumerate(frames):
        tiles = []
        preview.scene.frame_set(frame)
        for subject, view in product(subjects, views):
            aim(preview.scene, [subject], index, subject.headings[index], view)
            draw_in_front(skins, not clear_view(preview.scene, [subject], index))
            tile = preview.still(frame)
            tile[0, :, :3] = tile[:, -1, :3] = 0.1
            tiles.append(tile)
        # Blender's pictures start at the bottom row.
        columns.append(np.vstack(tiles[::-1]))
    save_pixels(np.hstack(columns), path)


def _film(
    preview: PreviewScene,
    subjects: list[Subject],
    skins: list[bpy.types.Object],
    frames: Sequence[int],
    view: str,
    path: Path,
) -> None:
    scene, camera, hidden, views = preview.scene, preview.scene.camera, 0, []
    for index, frame in enumerate(frames):
        scene.frame_set(frame)
        # The camera keeps its first bearing: swinging round with a turn would hide the turn.
        aim(scene, subjects, index, subjects[0].headings[0], view)
        hidden += not clear_view(scene, subjects, index)
        views.append((camera.location[:], camera.data.clip_start, camera.data.clip_end))
    for frame, values in zip(frames, views, strict=True):
        camera.location, camera.data.clip_start, camera.data.clip_end = values
        camera.keyframe_insert("location", frame=frame)
        camera.data.keyframe_insert("clip_start", frame=frame)
        camera.data.keyframe_insert("clip_end", frame=frame)
    draw_in_front(skins, hidden > _MOST_HIDDEN * len(frames))
    preview.video(frames[0], frames[-1], path)
