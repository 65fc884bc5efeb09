"""What the Rig panel shows. Drawing may not change data, so the rig is read just after."""

from collections.abc import Hashable

import bpy

from ...core.errors import InputError
from ...core.rig import Rig
from ..rigs import read_rig, stored_mapping
from .live import redraw

_readings: dict[int, tuple[Hashable, Rig | InputError]] = {}
_wanted: set[int] = set()
"""Both by session_uid, as undo frees objects."""


def reading_of(armature: bpy.types.Object) -> Rig | InputError | None:
    """The latest reading. If it is missing or stale, a new one follows in a moment."""
    state, reading = _readings.get(armature.session_uid, (None, None))
    if state != _state(armature):
        _wanted.add(armature.session_uid)
        if not bpy.app.timers.is_registered(_catch_up):
            bpy.app.timers.register(_catch_up)
    return reading


def refresh(armature: bpy.types.Object) -> None:
    """Read the armature now."""
    _readings.clear()
    try:
        _readings[armature.session_uid] = _state(armature), read_rig(armature)
    except InputError as error:
        _readings[armature.session_uid] = _state(armature), InputError(*error.problems)


def unregister() -> None:
    """Drop the readings and the timer."""
    _readings.clear()
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)


def _state(armature: bpy.types.Object) -> Hashable:
    try:
        picks = repr(stored_mapping(armature))
    except InputError as error:
        picks = str(error)
    bones = armature.data.bones.keys()
    return picks, armature.mode, armature.data.pose_position, armature.scale[:], tuple(bones)


def _catch_up() -> None:
    for obj in [obj for obj in bpy.data.objects if obj.session_uid in _wanted]:
        refresh(obj)
    _wanted.clear()
    redraw()
