"""A crowd at a glance: a plan of everyone's paths on each storey, and the whole set over time.

People are drawn as light figures, as a hundred skins take seconds for each picture.
"""

import colorsys
from collections.abc import Collection, Sequence
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler
from numpy.typing import NDArray

from ...core.arrays import Floats, Mask
from ...core.math.planar import from_planar, to_planar
from ...core.math.vectors import Z, cross, square_to, unit
from ...core.pose import Pose
from ...models.sets import add_floor
from .framing import shine
from .preview_scene import PreviewScene, open_preview_scene, rendered_objects

TILE = (640, 440)
_COLUMNS, _MOST_STOREYS = 3, 6
_LIMBS = {("hips", "head"): 0.075, ("upper_arm.L", "upper_arm.R"): 0.035} | {
    (f"{start}.{side}", f"{end}.{side}"): 0.032
    for side in "LR"
    for start, end in (
        ("thigh", "shin"),
        ("shin", "foot"),
        ("upper_arm", "forearm"),
        ("forearm", "hand"),
    )
}
"""With their half widths, in body heights."""
_PRISM = np.array(
    [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7], [4, 5, 6, 7], [3, 2, 1, 0]]
)
Track = tuple[Pose, Mask]
"""A person, and the frames on which they are in sight."""


def overview_sheet(
    scene: bpy.types.Scene, people: Sequence[Track], skins: Collection[bpy.types.Object]
) -> NDArray[np.float32]:
    """Pixels, bottom row first. `skins` are left out."""
    with open_preview_scene(scene, TILE) as preview:
        view = _Overview(preview, people, skins)
        tiles = []
        for level in view.storeys():
            view.show_plan(level)
            tiles.append(preview.still(scene.frame_start))
        view.show_whole()
        moments = np.linspace(scene.frame_start, scene.frame_end, _COLUMNS + -len(tiles) % _COLUMNS)
        for frame in moments.round().astype(int).tolist():
            view.pose(frame - scene.frame_start)
            tiles.append(preview.still(frame))
    for tile in tiles:
        tile[0, :, :3] = tile[:, -1, :3] = 0.1
    return np.vstack(
        [np.hstack(tiles[n : n + _COLUMNS]) for n in range(0, len(tiles), _COLUMNS)][::-1]
    )


def overview_film(
    scene: bpy.types.Scene, people: Sequence[Track], skins: Collection[bpy.types.Object], path: Path
) -> None:
    with open_preview_scene(scene, TILE) as preview:
        view = _Overview(preview, people, skins)
        view.show_whole()

        def pose(shown: bpy.types.Scene, *_: object) -> None:
            view.pose(shown.frame_current - scene.frame_start)

        bpy.app.handlers.frame_change_pre.append(pose)
        try:
            preview.video(scene.frame_start, scene.frame_end, path)
        finally:
            bpy.app.handlers.frame_change_pre.remove(pose)


class _Overview:
    def __init__(
        self, preview: PreviewScene, people: Sequence[Track], skins: Collection[bpy.types.Object]
    ) -> None:
        self._scene, self._source = preview.scene, preview.source
        self._roots = np.array(
            [np.where(seen[:, None], pose.root, np.nan) for pose, seen in people]
        )
        self._height = float(np.median([pose.body.height for pose, _ in people]))
        self._box = np.array(
            [np.nanmin(self._roots, axis=(0, 1)), np.nanmax(self._roots, axis=(0, 1))]
        )
        self._limbs = np.array([_limbs(pose) for pose, _ in people], np.float32)
        self._colours = np.array(
            [(*colorsys.hsv_to_rgb(n * 0.618 % 1, 0.85, 0.9), 1) for n in range(len(people))]
        )
        layers = self._source.view_layers[0].layer_collection
        shown = [it for it in set(rendered_objects(layers)) - set(skins) if it.type != "ARMATURE"]
        for obj in shown:
            self._scene.collection.objects.link(obj)
        if not any(obj.type == "MESH" or obj.is_instancer for obj in shown):
            floor = add_floor(self._scene, 60)
            floor.location = (*self._box.mean(axis=0)[:2], self._box[0, 2])
            floor.scale = [max(self._height / 1.83, np.ptp(self._box, axis=0).max() / 100)] * 3
        shading = self._scene.display.shading
        shading.color_type, shading.show_shadows, shading.show_object_outline = (
            "VERTEX",
            False,
            True,
        )
        corners = np.zeros((len(people), len(_LIMBS) + 1, 8, 3))
        self._figures = self._add(
            corners.reshape(-1, 8, 3), _PRISM, np.repeat(self._colours, corners.shape[1], axis=0)
        )
        self._paths: bpy.types.Object | None = None

    def storeys(self) -> list[float]:
        """The levels at which people spend most time, from the lowest."""
        heights = np.sort(self._roots[..., 2][np.isfinite(self._roots[..., 2])])
        levels, least = list[float](), 0.01 * len(heights)
        while len(heights) > least and len(levels) < _MOST_STOREYS:
            counts = np.searchsorted(heights, heights + 0.02 * self._height) - np.arange(
                len(heights)
            )
            if levels and counts.max() < least:
                break
            levels.append(float(heights[counts.argmax()]))
            heights = heights[np.abs(heights - levels[-1]) > self._height]
        return sorted(levels)

    def show_plan(self, level: float) -> None:
        """Cut just above the heads. Each figure stands where its path starts."""
        points = self._roots[:, :: max(self._roots.shape[1] // 150, 1)]
        points = np.concatenate([points, points[:, -1:]], axis=1)
        starts, ends, size = (
            points[:, :-1],
            points[:, 1:],
            np.ptp(self._box, axis=0) + 3 * self._height,
        )
        kept = (np.abs(starts[..., 2] - level) < self._height) & np.isfinite(ends[..., 0])
        width = max(size[0] / TILE[0], size[1] / TILE[1])
        across = from_planar(
            0.8j * width * np.exp(1j * np.angle(to_planar(ends - starts)[kept])), 0.0
        )
        quads = np.stack(
            [
                starts[kept] - across,
                ends[kept] - across,
                ends[kept] + across,
                starts[kept] + across,
            ],
            axis=1,
        )
        quads[..., 2] = np.minimum(quads[..., 2] + 0.3 * self._height, level + 1.05 * self._height)
        self._clear_paths()
        self._paths = self._add(quads, np.arange(4)[None], self._colours[np.nonzero(kept)[0]])
        self.pose(0, level)
        self._aim(
            Euler(),
            np.append(self._box.mean(axis=0)[:2], level + 1.1 * self._height),
            width * TILE[0],
            1.9 * self._height,
        )

    def show_whole(self) -> None:
        """Through the scene's camera, or else from above at a slant."""
        self._clear_paths()
        if (camera := self._source.camera) and camera.type == "CAMERA":
            self._scene.camera = camera
            if camera.name not in self._scene.objects:
                self._scene.collection.objects.link(camera)
            return
        turn, size = (
            Euler((0.8, 0, 0.4)),
            float(np.linalg.norm(np.ptp(self._box, axis=0))) + 3 * self._height,
        )
        self._aim(
            turn,
            self._box.mean(axis=0) + np.array(turn.to_matrix())[:, 2] * size / 2,
            size,
            3 * size,
        )

    def pose(self, row: int, level: float | None = None) -> None:
        """Stand the figures as on a frame; with a level, only those of that storey."""
        row = min(max(row, 0), self._roots.shape[1] - 1)
        ends, heights = self._limbs[:, row].astype(float), self._roots[:, row, 2]
        axes = unit(ends[:, :, 1] - ends[:, :, 0])
        one = square_to(np.array([0.6, 0.8, 0.01]), axes)
        ring = np.stack([one, cross(axes, one), -one, -cross(axes, one)], axis=2)
        ring *= self._height * np.array([*_LIMBS.values(), 0.055])[:, None, None] * 1.3
        corners = ends[:, :, :, None] + ring[:, :, None]
        corners[~(np.abs(heights - (heights if level is None else level)) < self._height)] = 0
        self._figures.data.attributes["position"].data.foreach_set(
            "vector", corners.ravel().astype(np.float32)
        )
        self._figures.data.update()

    def _aim(self, turn: Euler, place: Floats, width: float, depth: float) -> None:
        camera = self._scene.camera
        camera.location, camera.rotation_euler = place, turn
        camera.data.type, camera.data.ortho_scale = "ORTHO", width
        camera.data.clip_start, camera.data.clip_end = 1e-3 * depth, depth
        shine(self._scene, turn.z)

    def _clear_paths(self) -> None:
        if self._paths:
            self._scene.collection.objects.unlink(self._paths)
        self._paths = None

    def _add(self, corners: Floats, faces: Floats, colours: Floats) -> bpy.types.Object:
        """Of (n, corners, 3) pieces with the same faces, and a colour each."""
        mesh, count = bpy.data.meshes.new("Overview"), corners.shape[1]
        mesh.from_pydata(
            corners.reshape(-1, 3),
            [],
            np.add.outer(count * np.arange(len(corners)), faces).reshape(-1, 4).tolist(),
        )
        layer = mesh.color_attributes.new("Colour", "FLOAT_COLOR", "POINT")
        layer.data.foreach_set("color", np.repeat(colours, count, axis=0).ravel())
        mesh.color_attributes.active_color, mesh.color_attributes.render_color_index = layer, 0
        obj = bpy.data.objects.new("Overview", mesh)
        self._scene.collection.objects.link(obj)
        return obj


def _limbs(pose: Pose) -> Floats:
    """(frames, limbs, 2, 3), the head last."""
    at = pose.positions()
    crown = at["head"] + pose.rotation("head") @ Z * (
        pose.body.height - pose.body.joints["head"][2]
    )
    return np.array([*([at[a], at[b]] for a, b in _LIMBS), [at["head"], crown]]).transpose(
        2, 0, 1, 3
    )
