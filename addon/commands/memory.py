"""The memory that a job will take, and keeping Blender from doubling it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ...core.errors import InputError
from ...core.jobs.free_memory import free_memory
from ...core.jobs.job import USD_SUFFIXES, size_problems
from ...core.jobs.memory import check_memory
from ...core.jobs.request import BakeRequest
from ...core.result import Motion
from ...core.rig import Rig
from .scene_setup import JobCharacter

_FEWEST_CURVES = 45
"""Of a humanoid with no fingers or toes: what a rig is taken to have until it has been read."""
_COPIES = {".blend": 1.0, ".glb": 2.0, ".fbx": 2.0} | dict.fromkeys(USD_SUFFIXES, 2.0)
"""The measured peak of each kind of output, in multiples of Blender's keys."""
_PLAYED_COPIES, _PREVIEW_COPIES = 2.0, 3.0


class Budget:
    """Refuses a job as soon as enough of it is known to tell that it cannot fit."""

    def __init__(self, request: BakeRequest) -> None:
        self._request, self._job, self._free = request, request.draft.job, free_memory()
        self._models: dict[Path | str | None, int] = {}
        """F-curves of each model, or of each armature in the scene."""
        self._crowds: list[int] = []
        first, last = self._job.frames or (1, 1)
        self._frames = last - first + 1
        self._check()

    def add_character(self, character: JobCharacter) -> None:
        """Count a rig, for every character that uses its model."""
        if (source := character.spec.model or character.spec.armature) not in self._models:
            self._models[source] = len(character.rig.retarget.moving)
            self._check()

    def add_crowd(self, rigs: Sequence[Rig], count: int) -> None:
        """Count people who are drawn evenly from some rigs."""
        self._crowds += [sum(len(rig.retarget.moving) for rig in rigs) // len(rigs)] * count
        self._check()

    def reach(self, frames: int) -> None:
        """Note that the shot lasts at least so many frames."""
        if frames > self._frames:
            self._frames = frames
            self._check()

    def _check(self) -> None:
        job = self._job
        if too_large := size_problems(self._frames, job.head_count):
            raise InputError(*too_large)
        sources = (part.model or part.armature for part in job.characters)
        curves = [self._models.get(source, _FEWEST_CURVES) for source in sources] + self._crowds
        curves += [_FEWEST_CURVES] * (job.head_count - len(curves))
        copies = _COPIES.get(job.output.suffix.casefold(), 1.0)
        hint = "save a .blend" * (copies > 1)
        if job.labels and job.labels.visibility and (job.camera or bpy.context.scene.camera):
            copies, hint = max(copies, _PLAYED_COPIES), "set visibility = false in the labels"
        if self._request.preview and copies < _PREVIEW_COPIES:
            copies, hint = _PREVIEW_COPIES, "leave out --preview"
        check_memory(curves, self._frames, copies, self._free, hint)


def compact(motion: Motion) -> Motion:
    """At half the size, for a motion that has been keyed. Keys have only this precision."""
    rotations = motion.pose.rotations.astype(np.float32)
    return replace(motion, pose=replace(motion.pose, rotations=rotations))


@contextmanager
def unevaluated() -> Iterator[None]:
    """Run operators without evaluating the scene, which would copy every action in it."""
    empty = bpy.data.scenes.new("Gaitsmith empty")
    empty.is_runtime_data = True  # Never saved.
    try:
        with bpy.context.temp_override(scene=empty, view_layer=empty.view_layers[0]):
            yield
    finally:
        bpy.data.scenes.remove(empty)
