"""Where the characters that are looked at have their faces."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ..keys import actions_of
from ..rigs import read_rig
from .animation import MOST_FRAMES, last_key, may_move, sample_frames

_EYE_LEVEL = 1 / 3
"""Of the way from the head's joint to its top."""


class Head(NamedTuple):
    """The head of a humanoid armature."""

    armature: bpy.types.Object
    bone: str
    rise: float
    """Scene units from its joint up to the eyes."""

    def face(self, graph: bpy.types.Depsgraph) -> Floats:
        """(3,) in the world, on the present frame."""
        posed = self.armature.evaluated_get(graph)
        x, y, z = posed.matrix_world @ posed.pose.bones[self.bone].head
        return np.array([x, y, z + self.rise])


def find_heads(objects: Mapping[str, bpy.types.Object]) -> dict[str, Head]:
    """By name, leaving out whatever is no humanoid armature."""
    heads = {}
    for name, obj in objects.items():
        with suppress(InputError):
            rig = read_rig(obj)
            rise = _EYE_LEVEL * (rig.body.height - float(rig.body.joints["head"][2]))
            heads[name] = Head(obj, rig.roles["head"], rise)
    return heads


def read_faces(
    scene: bpy.types.Scene,
    graph: bpy.types.Depsgraph,
    heads: Mapping[str, Head],
    frames: tuple[int, int],
) -> dict[str, Floats]:
    """(frames, 3) by name, from the first frame to the last key. One row serves if none moves."""

    def faces() -> list[Floats]:
        return [head.face(graph) for head in heads.values()]

    armatures = [head.armature for head in heads.values()]
    ends = [action.frame_range[1] for obj in armatures for action in actions_of(obj, muted=False)]
    if ends or any(map(may_move, armatures)):
        last = last_key(armatures, int(np.ceil(max([*frames, *ends]))))
        rows = sample_frames(scene, range(frames[0], last + 1)[:MOST_FRAMES], faces)
    else:
        rows = np.array([faces()])
    return {name: rows[:, index] for index, name in enumerate(heads)}
