"""What a click on something in the set asks a character to do."""

import bpy
import numpy as np
from mathutils import Vector

from ...core.arrays import Floats, Point
from ...core.beats import Beat, HandOver, Meet, MoveTo, Open, PickUp, PutDown, Sit
from ...models.units import metres_per_unit
from ..scene.props import door_kind
from . import characters
from .picking import UP, Hit
from .timing import timed_trace

_LARGEST_PROP = 0.5
_LEAF = ((0.0, 0.3), (0.55, 1.5), (1.7, 3.0))
"""Metres: the least and most of a door's thickness, width and height."""
_LONGEST_FURNITURE, _TALLEST_FURNITURE, _LOWEST_SEAT = 3.2, 1.4, 0.2
_TABLE, _WIDEST_STOOL = 0.66, 0.55
"""Metres from which a top is a table's, unless it is no wider than this."""
_THROUGH = 1.3
"""Metres past a door at which a character stops."""


def beats_for(context: bpy.types.Context, armature: bpy.types.Object, hit: Hit) -> list[Beat]:
    """Nothing for the floor, a wall, or anything else that is only to be walked to."""
    obj, metres = hit.object, metres_per_unit(context.scene)
    if (other := characters.armature_of(obj)) and other != armature:
        if not characters.is_character(other):
            return [MoveTo(object=other.name)]
        return [HandOver(other.name) if _carries(armature) else Meet(other.name)]
    for leaf in filter(None, (obj.parent, obj)):
        sizes = np.array(leaf.dimensions) * metres
        fits = all(
            low <= size <= high for size, (low, high) in zip(sorted(sizes), _LEAF, strict=True)
        )
        if door_kind(leaf) or (fits and _is_hinged(leaf)):
            return [Open(leaf.name), MoveTo(_beyond(armature, leaf, _THROUGH / metres))]
    corners = _corners(obj)
    (*plan, height), rise = (
        np.ptp(corners, axis=0) * metres,
        (hit.point.z - corners[:, 2].min()) * metres,
    )
    if max(*plan, height) <= _LARGEST_PROP and (
        height < 2 * _LOWEST_SEAT or min(plan) < _LOWEST_SEAT
    ):
        return [PickUp(obj.name)]
    if max(plan) > _LONGEST_FURNITURE or not _LOWEST_SEAT < height < _TALLEST_FURNITURE:
        return []
    is_level = hit.normal.dot(UP) > 0.9
    if is_level and rise > _TABLE and max(plan) > _WIDEST_STOOL:
        return [PutDown(hit.point[:])] if _carries(armature) else [MoveTo(object=obj.name)]
    return [Sit(obj.name, hit.point[:] if is_level and max(plan) > 1 and rise < _TABLE else None)]


def _corners(obj: bpy.types.Object) -> Floats:
    """(8, 3) of its box, in the world."""
    return np.array([obj.matrix_world @ Vector(corner) for corner in obj.bound_box])


def _carries(armature: bpy.types.Object) -> bool:
    """After its active beat."""
    settings = armature.gaitsmith
    done = [item.do for item in settings.beats[: settings.active_beat + 1]]
    return done.count("pick_up") > done.count("put_down") + done.count("hand_over")


def _is_hinged(leaf: bpy.types.Object) -> bool:
    """Whether its origin is at an edge, as a wall's or a wardrobe's is not."""
    box = np.array(leaf.bound_box)
    widest = int(np.argsort(leaf.dimensions)[1])
    return bool(np.abs(box[:, widest]).min() < 0.1 * np.ptp(box[:, widest]))


def _beyond(armature: bpy.types.Object, leaf: bpy.types.Object, far: float) -> Point:
    """The point past a door, for one who comes from where the active beat ends."""
    corners = _corners(leaf)
    middle = np.append(corners[:, :2].mean(axis=0), corners[:, 2].min())
    across = np.array(leaf.matrix_world.to_3x3().col[int(np.argmin(leaf.dimensions))].normalized())
    trace, here = timed_trace(armature), np.array(armature.matrix_world.translation)
    if trace and len(trace.beats):
        here = trace.beats[min(armature.gaitsmith.active_beat, len(trace.beats) - 1), 2:5]
    x, y, _ = (middle + np.copysign(far, (middle - here) @ across) * across).tolist()
    return x, y, float(middle[2])
