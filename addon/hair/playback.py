"""Plays a scene's animation for a few objects, without moving the user's own playhead."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.hair.simulate import Work
from ..scene.belonging import armatures_of
from ..scene.names import revealed

Reader: TypeAlias = Callable[[bpy.types.Depsgraph], Floats]
"""Takes some values from the evaluated scene."""


class Playback:
    """A scratch scene with only what the hair depends on, so no heavy skin is evaluated."""

    def __init__(self, scene: bpy.types.Scene, first: int, cleanup: ExitStack) -> None:
        self.source, self._first, self._cleanup = scene, first, cleanup
        self._objects: set[bpy.types.Object] = set()
        if scene.rigidbody_world and scene.rigidbody_world.enabled:
            # Rigid bodies move only in their own scene.
            self.scene = scene
            cleanup.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        else:
            self.scene = bpy.data.scenes.new("Gaitsmith Hair Playback")
            cleanup.callback(bpy.data.scenes.remove, self.scene)
            self.scene.render.fps, self.scene.render.fps_base = (
                scene.render.fps,
                scene.render.fps_base,
            )

    def include(self, objects: Iterable[bpy.types.Object]) -> None:
        """Makes objects readable, hidden or not."""
        new = set(objects) - self._objects
        self._objects |= new
        self._cleanup.enter_context(revealed(self.scene, self.scene.view_layers[0], new))

    def at(self, frame: int) -> bpy.types.Depsgraph:
        """The scene on one frame."""
        self.scene.frame_set(frame)
        return self.scene.view_layers[0].depsgraph

    @contextmanager
    def at_rest(self) -> Iterator[bpy.types.Depsgraph]:
        """The first frame with every armature in its rest position: the pose of the groom."""
        rigs = {rig.data for obj in self._objects for rig in armatures_of(obj)}
        posed = [data for data in rigs if data.pose_position == "POSE"]
        try:
            for data in posed:
                data.pose_position = "REST"
            yield self.at(self._first)
        finally:
            for data in posed:
                data.pose_position = "POSE"

    def record(self, readers: Sequence[Reader], count: int) -> Work[list[Floats]]:
        """What each reader finds on each of `count` frames, with the frames on the first axis."""
        found: list[list[Floats]] = [[] for _ in readers]
        for index in range(count):
            graph = self.at(self._first + index)
            for values, reader in zip(found, readers, strict=True):
                values.append(reader(graph))
            yield (index + 1) / count
        return [np.stack(values) for values in found]


def world_matrix(obj: bpy.types.Object, graph: bpy.types.Depsgraph) -> Floats:
    """(4, 4) where an object is."""
    return np.array([row[:] for row in obj.evaluated_get(graph).matrix_world])


def growth(rest: Floats, posed: Floats) -> Floats:
    """How many times larger (..., 4, 4) things are when posed: some rigs are sized by a bone."""
    before, after = np.abs(np.linalg.det(rest)), np.abs(np.linalg.det(posed))
    sized = (before > 1e-24) & (after > 1e-24)
    ratio: Floats = np.cbrt(np.where(sized, after, 1) / np.where(sized, before, 1))
    return ratio


def bone_reader(armature: bpy.types.Object, names: Sequence[str]) -> Reader:
    """Reads (bones, 4, 4) world matrices."""
    bones = armature.pose.bones
    order = {bone.name: index for index, bone in enumerate(bones)}
    rows, flat = [order[name] for name in names], np.empty(16 * len(bones), np.float32)

    def read(graph: bpy.types.Depsgraph) -> Floats:
        armature.evaluated_get(graph).pose.bones.foreach_get("matrix", flat)
        matrices: Floats = world_matrix(armature, graph) @ flat.reshape(-1, 4, 4)[rows].swapaxes(
            1, 2
        )
        return matrices

    return read


def positions(data: Any) -> Floats:
    """(points, 3) of a mesh or curves."""
    attribute = data.attributes.get("position")
    values = np.empty(3 * len(attribute.data) if attribute else 0, np.float32)
    if attribute:
        attribute.data.foreach_get("vector", values)
    return values.reshape(-1, 3).astype(float)
