"""What the overlay shows of a bake. It is kept on the action, so it is saved and undone with it."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.result import Motion
from ..keys import actions_of, own_action

_PROPERTY = "gaitsmith_trace"
_VERSION = 1
_MOST_PATH_POINTS = 2000
_LEG_TO_SOLE = 3.3
"""An adult's leg over the length of its foot, the only size that a trace has."""


@dataclass(frozen=True, eq=False)
class Trace:
    """World space, scene units and degrees."""

    described: str
    """A digest of the settings that were baked."""
    solved: str
    """A digest of the motion that came of them."""
    path: Floats
    """(points, 3) of the root."""
    sides: list[str]
    steps: Floats
    """(footprints, 7): position, normal and heading."""
    sole: list[float]
    """How far the sole reaches behind and ahead of the ankle, and its width."""
    touches: Floats
    """(touches, 3)."""
    beats: Floats
    """(beats, 6): the frames on which each starts and ends, and then the root and the heading."""
    last_frame: int
    warnings: list[str]
    notes: list[str] = field(default_factory=list)
    """Those of the warnings that say where keys of the user's went."""
    moments: list[float] = field(default_factory=list)
    """The frame of each beat's contact or end."""
    falls: list[float] = field(default_factory=list)
    """The frame on which each footprint is made."""
    kinds: list[str] = field(default_factory=list)
    """Each beat's `do`."""
    directed: str = ""
    """A digest of the beats alone."""

    @property
    def leg(self) -> float:
        """A guess at the length of its leg."""
        return _LEG_TO_SOLE * sum(self.sole[:2])

    def roots(self, first_frame: int) -> Floats:
        """(frames, 3): the path, with a row for each frame."""
        count, known = max(self.last_frame - first_frame + 1, 1), np.arange(len(self.path))
        if count == len(self.path):
            return self.path
        rows = np.linspace(0, len(self.path) - 1, count)
        return np.stack([np.interp(rows, known, axis) for axis in self.path.T], axis=1)


_WIDTHS = {"path": 3, "steps": 7, "touches": 3, "beats": 6}


def store(action: bpy.types.Action, motion: Motion, warnings: list[str], **extras: Any) -> None:
    root, body = motion.pose.root, motion.pose.body
    spans = np.reshape(motion.beat_frames, (-1, 2))
    ends = np.searchsorted(motion.frames, spans[:, 1]).clip(max=len(root) - 1)
    stride = len(root) // _MOST_PATH_POINTS + 1
    arrays: dict[str, Any] = {
        "path": np.vstack([root[:-1:stride], root[-1:]]),
        "steps": [(*step.position, *step.normal, step.heading) for step in motion.footprints],
        "sole": (body.heel, body.tip, body.foot_width),
        "touches": [event.position for event in motion.events if event.kind == "touch"],
        "beats": np.column_stack([spans, root[ends], np.degrees(motion.pose.heading[ends])]),
    }
    table = {name: np.round(values, 5).tolist() for name, values in arrays.items()}
    table |= extras | {"sides": [step.side for step in motion.footprints]}
    table |= {"version": _VERSION, "last_frame": int(motion.frames[-1]), "warnings": warnings}
    action[_PROPERTY] = json.dumps(table)


def set_warnings(armature: bpy.types.Object, warnings: list[str]) -> None:
    """Replace the warnings of a character's trace, if they have changed."""
    action, trace = baked_action(armature), trace_of(armature)
    if action and trace and trace.warnings != warnings:
        action[_PROPERTY] = json.dumps(json.loads(action[_PROPERTY]) | {"warnings": warnings})


def baked_action(armature: bpy.types.Object) -> bpy.types.Action | None:
    """The character's own action, active or on a strip, unless a newer Gaitsmith made it."""
    try:
        return own_action(armature, in_nla=True)
    except InputError:
        return None


def trace_of(armature: bpy.types.Object) -> Trace | None:
    action = baked_action(armature)
    text = action.get(_PROPERTY) if action else None
    return _parse(text) if isinstance(text, str) else None


def remove_trace(armature: bpy.types.Object) -> None:
    for action in actions_of(armature):
        if _PROPERTY in action and not action.library:
            del action[_PROPERTY]


@lru_cache(maxsize=512)
def _parse(text: str) -> Trace | None:
    table = json.loads(text)
    if table.pop("version") != _VERSION:
        return None
    arrays = {name: np.reshape(table[name], (-1, width)) for name, width in _WIDTHS.items()}
    return Trace(**table | arrays)
