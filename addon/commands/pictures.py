"""What a job's camera sees: the camera itself, boxes and hidden joints, and rendered frames."""

import math
from contextlib import ExitStack
from pathlib import Path

import bpy
import numpy as np

from ...core.jobs.camera import camera_path
from ...core.jobs.job import FollowCamera, Job, Labels
from ...core.jobs.labels import image_path, label_paths
from ...core.jobs.labels.files import OVERLAY
from ...core.jobs.labels.overlay import draw_labels
from ...core.jobs.recording import Recording
from ...core.jobs.saving import Outputs
from ...core.pose import Pose
from ...core.stage import Stage
from ..preview.preview_scene import PreviewScene, has_pictures, save_pixels, set_look
from .playback import label_camera
from .scene_setup import Progress

_TILES, _COLUMNS, _WIDEST_TILE = 6, 3, 960


def add_camera(scene: bpy.types.Scene, wanted: FollowCamera) -> None:
    """As the scene's camera, in place of any cuts."""
    camera = scene.camera = bpy.data.objects.new("Follow", bpy.data.cameras.new("Follow"))
    scene.collection.objects.link(camera)
    camera.data.lens, camera.data.clip_end = wanted.lens, 1000 * wanted.distance
    scene.render.resolution_x, scene.render.resolution_y = wanted.resolution
    scene.render.resolution_percentage = 100
    for marker in scene.timeline_markers:
        marker.camera = None


def key_camera(scene: bpy.types.Scene, wanted: FollowCamera, pose: Pose, stage: Stage) -> None:
    """Make the camera that `add_camera` added follow a character."""
    camera = scene.camera
    places, camera.rotation_euler = camera_path(wanted, pose, stage)
    for frame, camera.location in enumerate(places, scene.frame_start):
        camera.keyframe_insert("location", frame=frame)


def render_pictures(
    scene: bpy.types.Scene, job: Job, recording: Recording, outputs: Outputs, progress: Progress
) -> None:
    """The frames and the overlay that the labels ask for."""
    labels = job.labels or Labels()
    frames = recording.frames[:: labels.every].tolist()
    spread = np.linspace(0, len(frames) - 1, _TILES).round().astype(int)
    checked = [frames[index] for index in np.unique(spread)] if labels.overlay else []
    frames, tiles = frames if labels.images else checked, []
    with ExitStack() as cleanup:
        shown = PreviewScene(_to_render(scene, labels, cleanup), scene) if frames else None
        for done, frame in enumerate(frames):
            assert shown
            progress("Rendering", done, len(frames))
            path: Path | None = outputs.named(image_path(job, frame)) if labels.images else None
            if frame in checked:
                tiles.append(shown.still(frame, path))
                draw_labels(tiles[-1][::-1], recording, frame - scene.frame_start)
            elif path:
                shown.save_still(frame, path)
    if tiles:
        step = math.ceil(tiles[0].shape[1] / _WIDEST_TILE)
        tiles = [tile[::step, ::step] for tile in tiles]
        tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % _COLUMNS)
        rows = [np.hstack(tiles[n : n + _COLUMNS]) for n in range(0, len(tiles), _COLUMNS)]
        save_pixels(np.vstack(rows[::-1]), outputs.named(label_paths(job)[OVERLAY]))


def _to_render(scene: bpy.types.Scene, labels: Labels, cleanup: ExitStack) -> bpy.types.Scene:
    """A copy that shows the labels' camera, without anything that would move its pixels."""
    own, camera = scene.copy(), label_camera(scene, labels)
    cleanup.callback(bpy.data.scenes.remove, own)
    render = own.render
    if labels.images != "scene":
        set_look(own, (render.resolution_x, render.resolution_y))
        own.display.shading.color_type = "TEXTURE" if has_pictures() else "MATERIAL"
        own.display.shading.show_shadows, render.use_compositing = False, False
    own.camera = camera
    for marker in own.timeline_markers if labels.camera else ():
        marker.camera = None
    render.use_border = render.use_sequencer = render.use_multiview = render.use_stamp = False
    render.use_overwrite = render.use_file_extension = True
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "IMAGE"
    render.image_settings.file_format, render.image_settings.color_depth = "PNG", "8"
    return own
