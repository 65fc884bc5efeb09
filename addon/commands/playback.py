"""Playing a baked scene and recording where its bones and its camera really are."""

import math
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO

import bpy
import numpy as np

from ...core.arrays import Floats, Mask
from ...core.errors import InputError
from ...core.jobs.job import Labels
from ...core.jobs.recording import CameraTrack, CharacterResult, Recording
from ...core.result import Motion
from ...core.stage import Stage
from ..hair.playback import Playback, bone_reader
from .scene_setup import JobCharacter, Progress, find_object

_GROUPS = 50
"""Characters are played a share at a time, as Blender copies each action that it evaluates."""
_IN_MEMORY = 2_000_000
"""Bytes of recorded bones above which they are kept in a temporary file."""


def label_camera(scene: bpy.types.Scene, labels: Labels | None) -> bpy.types.Object | None:
    """The camera whose pixels the labels give on the present frame, if any."""
    if not labels:
        return None
    camera = scene.camera if scene.camera and scene.camera.type == "CAMERA" else None
    if labels.camera:
        camera = find_object(list(scene.objects), labels.camera, "CAMERA")
    if not camera and (labels.needs_sight or labels.images):
        raise InputError(
            "COCO, images and the overlay need a camera. Set camera = true in the job."
        )
    if camera and camera.data.type not in ("PERSP", "ORTHO"):
        raise InputError(f"'{camera.name}' is neither perspective nor orthographic. Name another.")
    return camera


def record(
    scene: bpy.types.Scene,
    characters: list[JobCharacter],
    motions: list[Motion],
    stage: Stage,
    labels: Labels | None,
    progress: Progress,
) -> Recording:
    """Step through the scene's frames."""
    frames, store = np.arange(scene.frame_start, scene.frame_end + 1), _Store()
    # With rigid bodies the whole scene has to be played, so it is played once.
    size = math.ceil(len(characters) / (1 if scene.rigidbody_world else _GROUPS)) or 1
    bones: list[StoredBones] = []
    for start in range(0, len(characters), size):
        progress("Measuring", start, len(characters))
        bones += _play(scene, characters[start : start + size], frames.tolist(), store)
    results = [
        CharacterResult(character.armature.name, character.shot, motion)
        for character, motion in zip(characters, motions, strict=True)
    ]
    lens = _lens(scene, labels, frames.tolist())
    return Recording(frames, stage, tuple(results), tuple(bones), lens)


class _Store:
    """Arrays that are written once and read back one at a time."""

    def __init__(self) -> None:
        self._file: IO[bytes] = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, array: Floats) -> int:
        offset = self._file.seek(0, 2)
        np.save(self._file, array)
        return offset

    def get(self, offset: int) -> Floats:
        self._file.seek(offset)
        array: Floats = np.load(self._file)
        return array


@dataclass(frozen=True, eq=False)
class StoredBones(Mapping[str, Floats]):
    """(frames, 4, 4) world matrices of one character's mapped bones, by role."""

    store: _Store
    offsets: Mapping[str, int]
    seen: Mask | None = None
    """(frames,): where False, the matrices are NaN."""

    def __getitem__(self, role: str) -> Floats:
        matrices = self.store.get(self.offsets[role])
        if self.seen is not None:
            matrices[~self.seen] = np.nan
        return matrices

    def __iter__(self) -> Iterator[str]:
        return iter(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets)


def _play(
    scene: bpy.types.Scene, characters: list[JobCharacter], frames: list[int], store: _Store
) -> list[StoredBones]:
    roles = [[role for role in a.rig.body.roles if a.rig.roles.get(role)] for a in characters]
    readers = [
        bone_reader(character.armature, [character.rig.roles[role] for role in own])
        for character, own in zip(characters, roles, strict=True)
    ]
    tracks = [np.empty((len(own), len(frames), 4, 4)) for own in roles]
    with ExitStack() as cleanup:
        playback = Playback(scene, frames[0], cleanup)
        playback.include(character.armature for character in characters)
        for index, frame in enumerate(frames):
            graph = playback.at(frame)
            for track, read in zip(tracks, readers, strict=True):
                track[:, index] = read(graph)
    return [
        StoredBones(store, dict(zip(own, map(store.put, track), strict=True)))
        for own, track in zip(roles, tracks, strict=True)
    ]


def _lens(scene: bpy.types.Scene, labels: Labels | None, frames: list[int]) -> CameraTrack | None:
    if not labels or not (first := label_camera(scene, labels)):
        return None
    cuts = [] if labels.camera else [one for one in scene.timeline_markers if one.camera]
    with ExitStack() as cleanup:
        playback = Playback(scene, frames[0], cleanup)
        playback.include([first, *(cut.camera for cut in cuts)])
        if playback.scene != scene:
            playback.scene.camera = first
            for cut in cuts:
                playback.scene.timeline_markers.new(cut.name, frame=cut.frame).camera = cut.camera
        views = []
        for frame in frames:
            graph = playback.at(frame)
            camera = label_camera(playback.scene, labels) if cuts else first
            views.append(_view(scene, camera or first, graph))
    return CameraTrack(_resolution(scene), *(np.array(part) for part in zip(*views, strict=True)))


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
