"""A scene of our own that shows the user's objects, so that none of their settings is touched."""

import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import NDArray

from ...models.sets import add_floor
from .framing import Subject
from .stand_ins import visible_skins

_SKY = (0.018, 0.034, 0.068)
_MADE = ("scenes", "objects", "meshes", "materials", "cameras", "worlds", "actions", "images")
"""The kinds of data that a preview makes for itself."""


@dataclass(frozen=True)
class PreviewScene:
    scene: bpy.types.Scene
    source: bpy.types.Scene

    def link_objects(
        self,
        armatures: Sequence[bpy.types.Object],
        subjects: Sequence[Subject],
        without: Collection[bpy.types.Object],
    ) -> list[bpy.types.Object]:
        """Link all that the user's scene would render, and a floor if it has no set.

        Returns the characters' meshes, which are shown even if the user's scene hides them.
        """
        shown = set(rendered_objects(self.source.view_layers[0].layer_collection)) - set(without)
        for each in shown - set(self.scene.objects):
            self.scene.collection.objects.link(each)
        if has_pictures():
            self.scene.display.shading.color_type = "TEXTURE"
        skins = [
            obj for armature in armatures for obj in visible_skins(self.scene, armature, shown)
        ]
        if not any(each.type == "MESH" or each.is_instancer for each in shown - set(skins)):
            self._lay_floor(subjects)
        # Hidden from this view layer's rays only. They are still rendered.
        for obj in skins:
            obj.hide_set(True, view_layer=self.scene.view_layers[0])
        return skins

    def _lay_floor(self, subjects: Sequence[Subject]) -> None:
        places = np.vstack([subject.middles for subject in subjects])
        tile = max(subject.height for subject in subjects) / 1.83
        tile *= max(1.0, np.ptp(places, axis=0).max() / tile / 120)
        floor = add_floor(self.scene, 80)
        middle = (places.min(0) + places.max(0)) / 2
        floor.location = (*middle[:2], min(subject.floor for subject in subjects))
        floor.scale = (tile, tile, tile)

    def _render(self, first: int, last: int, path: Path) -> None:
        self.scene.frame_start, self.scene.frame_end = first, last
        self.scene.render.filepath = str(path)
        # Rendering ends by re-evaluating the context's scene, which would undo poses that are not
        # keyed yet. So an empty scene stands in.
        empty = bpy.data.scenes.new("Empty")
        with bpy.context.temp_override(scene=empty, view_layer=empty.view_layers[0]):
            bpy.ops.render.render(animation=True, scene=self.scene.name)
        bpy.data.scenes.remove(empty)

    def save_still(self, frame: int, path: Path) -> None:
        # Blender reads '#' and braces in a file's name as patterns, so it gets a plain one.
        with tempfile.TemporaryDirectory() as folder:
            self._render(frame, frame, Path(folder) / "tile")
            shutil.move(self.scene.render.frame_path(frame=frame), path)

    def still(self, frame: int, keep: Path | None = None) -> NDArray[np.float32]:
        """(height, width, 4), bottom row first."""
        with tempfile.TemporaryDirectory() as folder:
            path = keep or Path(folder) / "tile.png"
            self.save_still(frame, path)
            return load_pixels(path)

    def video(self, first: int, last: int, path: Path) -> None:
        """Render the frames as H.264."""
        render = self.scene.render
        if hasattr(render.image_settings, "media_type"):
            render.image_settings.media_type = "VIDEO"
        render.image_settings.file_format = "FFMPEG"
        render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
        # H.264 takes only even sizes.
        render.resolution_x += render.resolution_x % 2
        render.resolution_y += render.resolution_y % 2
        with tempfile.TemporaryDirectory() as folder:
            self._render(first, last, Path(folder) / "preview.mp4")
            shutil.copyfile(render.filepath, path)


def has_pictures() -> bool:
    """Whether there are textures and none is missing, which Workbench would paint magenta."""
    found = [
        bool(image.packed_file)
        or image.source != "FILE"
        or Path(bpy.path.abspath(image.filepath, library=image.library)).is_file()
        for image in bpy.data.images
        if image.users and image.source != "VIEWER"
    ]
    return bool(found) and all(found)


def rendered_objects(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.Object]:
    if not layer.exclude and not layer.collection.hide_render:
        yield from (each for each in layer.collection.objects if not each.hide_render)
        for child in layer.children:
            yield from rendered_objects(child)


def set_look(scene: bpy.types.Scene, size: tuple[int, int]) -> None:
    """Workbench with shadows, which tell whether a foot is on the ground."""
    render, shading = scene.render, scene.display.shading
    render.engine = "BLENDER_WORKBENCH"
    render.resolution_x, render.resolution_y = size
    render.dither_intensity = 0
    render.hair_type = "STRIP"
    scene.display.render_aa = "FXAA"
    scene.display.shadow_shift, scene.display.shadow_focus = 0.03, 0.7
    shading.show_shadows, shading.shadow_intensity = True, 0.35
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.85
    scene.world = bpy.data.worlds.new("Preview")
    scene.world.color = _SKY
    scene.camera = bpy.data.objects.new("Preview", bpy.data.cameras.new("Preview"))
    scene.collection.objects.link(scene.camera)


def _stamp_frames(render: bpy.types.RenderSettings) -> None:
    for name in dir(render):
        if name.startswith("use_stamp_"):
            setattr(render, name, name == "use_stamp_frame")
    render.use_stamp, render.stamp_font_size = True, max(10, render.resolution_y // 28)


@contextmanager
def open_preview_scene(source: bpy.types.Scene, size: tuple[int, int]) -> Iterator[PreviewScene]:
    """On leaving, everything made in the meantime is removed."""
    before = _data()
    try:
        scene = bpy.data.scenes.new("Preview")
        scene.render.fps, scene.render.fps_base = source.render.fps, source.render.fps_base
        set_look(scene, size)
        _stamp_frames(scene.render)
        yield PreviewScene(scene, source)
    finally:
        bpy.data.batch_remove(_data() - before)


def _data() -> set[bpy.types.ID]:
    return {block for kind in _MADE for block in getattr(bpy.data, kind)}


def load_pixels(path: Path) -> NDArray[np.float32]:
    """(height, width, 4), bottom row first."""
    image = bpy.data.images.load(str(path))
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels


def save_pixels(pixels: NDArray[np.float32], path: Path) -> None:
    """Write (height, width, 4), bottom row first, as a PNG."""
    image = bpy.data.images.new("Preview", pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(pixels.ravel())
    image.file_format = "PNG"
    image.save(filepath=str(path))
    bpy.data.images.remove(image)
