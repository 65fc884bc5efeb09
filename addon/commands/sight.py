"""Plays a scene with its skins, to find each person's box and which joints the camera sees."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

import bpy
import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.jobs.labels.segments import landmarks
from ...core.jobs.labels.sight import OwnFlesh, SeenSkin
from ...core.jobs.recording import CameraTrack, Recording, Sight
from ..hair.playback import Playback, world_matrix
from ..preview.preview_scene import rendered_objects
from ..rigs.skin import worn_meshes
from .scene_setup import JobCharacter, Progress


def with_sights(
    scene: bpy.types.Scene, people: Sequence[JobCharacter], recording: Recording, progress: Progress
) -> Recording:
    """Of what the scene renders. Without a camera, the recording as it is."""
    if not (lens := recording.lens) or not people:
        return recording
    pairs = list(zip(recording.results, recording.bones, strict=True))
    points = [
        np.stack([*landmarks(one.motion.pose, bones).values()], axis=1, dtype=np.float32)
        for one, bones in pairs
    ]
    flesh = [OwnFlesh(one.motion.pose.body, list(bones)) for one, bones in pairs]
    sights = [
        Sight(np.full((len(it), 4), np.nan, np.float32), np.zeros(it.shape[:2], bool))
        for it in points
    ]
    with ExitStack() as cleanup:
        view = _View(scene, people, cleanup)
        for row, frame in enumerate(recording.frames.tolist()):
            progress("Looking through the camera", row, len(recording.frames))
            now = {
                n: own[row].astype(float)
                for n, own in enumerate(points)
                if np.isfinite(own[row]).all()
            }
            view.go_to(frame, lens.on(row), list(now))
            for n, own in now.items():
                sights[n].boxes[row] = view.boxes[n]
                sights[n].visible[row] = view.shows(n, own, flesh[n])
    return replace(recording, sights=tuple(sights))


class _View:
    """The set is left to Blender's rays. Skins are not, as each would need a new tree a frame."""

    def __init__(
        self, scene: bpy.types.Scene, people: Sequence[JobCharacter], cleanup: ExitStack
    ) -> None:
        self._meshes = [worn_meshes(one.armature) for one in people]
        self._triangles: dict[tuple[bpy.types.Object, int], Ints] = {}
        self._playback = Playback(scene, scene.frame_start, cleanup)
        worn = {mesh for own in self._meshes for mesh in own}
        self._playback.include(worn | set(rendered_objects(scene.view_layers[0].layer_collection)))
        layer = self._playback.scene.view_layers[0]
        for mesh in worn:
            cleanup.callback(mesh.hide_set, False, view_layer=layer)
            mesh.hide_set(True, view_layer=layer)

    def go_to(self, frame: int, lens: CameraTrack, present: list[int]) -> None:
        self._graph, self._lens = self._playback.at(frame), lens
        self._skins = {n: self._skin(self._meshes[n]) for n in present}
        self.boxes = {n: skin.box(lens.resolution) for n, skin in self._skins.items()}

    def shows(self, person: int, points: Floats, flesh: OwnFlesh) -> Mask:
        """Whether the camera sees each of a person's landmarks."""
        lens = self._lens
        seen, eye = lens.project(points[None])[0], np.linalg.inv(lens.view[0])
        pixels, depth, is_flat = seen[:, :2], seen[:, 2], bool(lens.projection[0, 3, 3])
        visible: Mask = ((pixels >= 0) & (pixels < lens.resolution)).all(axis=1)
        if not visible.any():
            return visible
        backs = np.outer(depth, eye[:3, 2]) if is_flat else eye[:3, 3] - points
        own = np.minimum(self._skins[person].depths(pixels, is_flat), depth)
        hits = points + backs * (1 - own / depth)[:, None]
        visible &= flesh.shows(points, hits)
        for other, (left, top, width, height) in self.boxes.items():
            within = (
                np.abs(pixels - (left + width / 2, top + height / 2)) <= (width / 2, height / 2)
            ).all(axis=1)
            if other != person and (rays := visible & within).any():
                visible[rays] = self._skins[other].depths(pixels[rays], is_flat) >= own[rays]
        for ray in np.flatnonzero(visible):
            way = hits[ray] - points[ray] - backs[ray]
            reach = float(np.linalg.norm(way))
            start = points[ray] + backs[ray]
            visible[ray] = not self._playback.scene.ray_cast(
                self._graph, start, way / reach, distance=reach
            )[0]
        return visible

    def _skin(self, meshes: list[bpy.types.Object]) -> SeenSkin:
        points, triangles = [np.empty((0, 3), np.float32)], [np.empty((3, 0), np.int32)]
        for obj in meshes:
            mesh = obj.evaluated_get(self._graph).data
            local = np.empty((len(mesh.vertices), 3), np.float32)
            mesh.attributes["position"].data.foreach_get("vector", local.ravel())
            if (key := (obj, len(mesh.loops))) not in self._triangles:
                corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
                mesh.loop_triangles.foreach_get("vertices", corners.ravel())
                self._triangles[key] = corners.T.copy()
            placed = replace(self._lens, view=self._lens.view @ world_matrix(obj, self._graph))
            triangles.append(self._triangles[key] + sum(map(len, points)))
            points.append(placed.project(local[None])[0].astype(np.float32))
        return SeenSkin(np.concatenate(points), np.concatenate(triangles, axis=1))
