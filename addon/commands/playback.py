"""Playing a baked scene and writing down where its bones and its camera really are."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.jobs.job import Labels
from ...core.jobs.recording import Lens, Performance, Recording
from ...core.result import Motion
from ...core.stage import Stage
from .casting import Actor, Progress, find_object


def label_camera(scene: bpy.types.Scene, labels: Labels | None) -> bpy.types.Object | None:
    """The camera whose pixels the labels give on the present frame, if any."""
    if not labels:
        return None
    camera = scene.camera if scene.camera and scene.camera.type == "CAMERA" else None
    if labels.camera:
        camera = find_object(list(scene.objects), labels.camera, "CAMERA")
    if camera and camera.data.type not in ("PERSP", "ORTHO"):
        raise InputError(f"'{camera.name}' is neither perspective nor orthographic. Name another.")
    return camera


def record(
    scene: bpy.types.Scene,
    actors: list[Actor],
    motions: list[Motion],
    stage: Stage,
    labels: Labels | None,
    progress: Progress,
) -> Recording:
    """Step through the scene's frames."""
    frames = np.arange(scene.frame_start, scene.frame_end + 1)
    tracks = [_Track(actor, len(frames)) for actor in actors]
    camera, views = label_camera(scene, labels), []
    with _bones_only(scene, [actor.armature for actor in actors], camera):
        for index, frame in enumerate(frames.tolist()):
            progress("Measuring", index, len(frames))
            scene.frame_set(frame)
            graph = bpy.context.evaluated_depsgraph_get()
            for track in tracks:
                track.read(index, graph)
            if camera:  # Asked again, as markers can cut between cameras.
                views.append(_view(scene, label_camera(scene, labels) or camera, graph))
    lens = None
    if views:
        lens = Lens(_resolution(scene), *(np.array(part) for part in zip(*views, strict=True)))
    performances = [
        Performance(actor.armature.name, actor.shot, motion)
        for actor, motion in zip(actors, motions, strict=True)
    ]
    bones = [track.by_role() for track in tracks]
    return Recording(frames, stage, tuple(performances), tuple(bones), lens)


class _Track:
    """World matrices of one character's mapped bones."""

    def __init__(self, actor: Actor, frames: int) -> None:
        bones, roles = actor.armature.pose.bones, actor.rig.roles
        self._armature = actor.armature
        self._roles = [role for role in actor.rig.body.roles if roles.get(role)]
        self._indices = [bones.find(roles[role]) for role in self._roles]
        self._buffer = np.empty((len(bones), 4, 4), np.float32)
        self._matrices = np.empty((frames, len(self._roles), 4, 4))

    def read(self, index: int, graph: bpy.types.Depsgraph) -> None:
        armature = self._armature.evaluated_get(graph)
        armature.pose.bones.foreach_get("matrix", self._buffer.ravel())
        local = self._buffer[self._indices].transpose(0, 2, 1)  # Blender stores columns first.
        self._matrices[index] = np.array(armature.matrix_world, float) @ local

    def by_role(self) -> dict[str, Floats]:
        return {role: self._matrices[:, index] for index, role in enumerate(self._roles)}


def _resolution(scene: bpy.types.Scene) -> tuple[int, int]:
    render, percent = scene.render, scene.render.resolution_percentage
    return render.resolution_x * percent // 100, render.resolution_y * percent // 100


def _view(
    scene: bpy.types.Scene, camera: bpy.types.Object, graph: bpy.types.Depsgraph
) -> tuple[Floats, Floats]:
    camera, render, (width, height) = camera.evaluated_get(graph), scene.render, _resolution(scene)
    projection = camera.calc_matrix_camera(
        graph, x=width, y=height, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
    )
    return np.array(camera.matrix_world.normalized().inverted(), float), np.array(projection, float)


@contextmanager
def _bones_only(
    scene: bpy.types.Scene, armatures: list[bpy.types.Object], camera: bpy.types.Object | None
) -> Iterator[None]:
    """Skinning is most of a frame's cost. Blender still evaluates whatever the bones depend on."""
    hidden = {obj: True for obj in scene.objects if obj.type in ("MESH", "CURVES")}
    needed = [obj for obj in (*armatures, camera) if obj]
    hidden |= dict.fromkeys(needed, False)
    before = {obj: obj.hide_viewport for obj in hidden if not obj.library}
    # An object in an excluded collection is not evaluated unless it is also linked elsewhere.
    visitors = [obj for obj in needed if obj.name not in scene.collection.objects]
    try:
        for obj in before:
            obj.hide_viewport = hidden[obj]
        for obj in visitors:
            scene.collection.objects.link(obj)
        yield
    finally:
        for obj in visitors:
            scene.collection.objects.unlink(obj)
        for obj, was in before.items():
            obj.hide_viewport = was
