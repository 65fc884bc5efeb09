"""Where objects are on each frame.

Plain keys are read from their curves, which is quick and disturbs nothing. Only constraints,
drivers, strips and physics make it necessary to play the scene.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...core.arrays import Floats
from ..keys.actions import SLOTTED, fcurves

MOST_FRAMES = 200_000
_BASIS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_PLACING = (*_BASIS, "delta_")


def may_move(obj: bpy.types.Object) -> bool:
    """Whether anything could change an object's place over time."""
    return any(_placing_curves(link) or _is_indirect(link) for link in _influences(obj))


def changes_shape(obj: bpy.types.Object) -> bool:
    """Whether shape keys, a modifier or a keyed scale deform a mesh over time."""
    keys, animation = obj.data.shape_keys, obj.animation_data
    curves = [*animation.drivers] if animation else []
    curves += fcurves(animation.action) if animation and animation.action else []
    return bool(
        (keys and keys.animation_data)
        or any(curve.data_path.startswith("modifiers") for curve in curves)
        or any(map(_deforms_over_time, obj.modifiers))
        or any(_is_scaling(curve) for link in _parents(obj) for curve in _placing_curves(link))
    )


def _deforms_over_time(modifier: bpy.types.Modifier) -> bool:
    if modifier.type in {"HOOK", "LATTICE", "CURVE"}:
        return bool(modifier.show_viewport and modifier.object and may_move(modifier.object))
    return modifier.show_viewport and modifier.type in {"WAVE", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}


def _is_scaling(curve: bpy.types.FCurve) -> bool:
    if not curve.data_path.endswith("scale") or not curve.keyframe_points:
        return False
    values = [point.co.y for point in curve.keyframe_points]
    return bool(np.ptp(values) > 1e-2 * np.abs(values).max())


def last_key(objects: Collection[bpy.types.Object], at_least: int) -> int:
    """The frame of the last key that moves any of some objects, if that is later."""
    ends = [at_least]
    for link in (link for obj in objects for link in _influences(obj)):
        ends += [curve.range()[1] for curve in _placing_curves(link)]
        tracks = link.animation_data.nla_tracks if link.animation_data else ()
        ends += [strip.frame_end for track in tracks for strip in track.strips]
    return int(np.ceil(max(ends)))


def read_places(
    scene: bpy.types.Scene, graph: bpy.types.Depsgraph, objects: Collection[Any], frames: range
) -> dict[Any, Floats]:
    """(frames, 4, 4) world matrices by object. The scene is left on the frame that it was on."""
    frames = frames[:MOST_FRAMES]
    played = [obj for obj in objects if not all(map(_is_plain, _parents(obj)))]
    places = _played(scene, graph, played, frames) if played else {}
    for obj in objects:
        if obj not in played:
            _keyed(obj, frames, places)
    return places


def sample_frames(
    scene: bpy.types.Scene, frames: range, read: Callable[[], list[Floats]]
) -> Floats:
    """(frames, ...): what `read` gives as the scene plays. It is left on its present frame."""
    rows, before = [], (scene.frame_current, scene.frame_subframe)
    try:
        for frame in frames:
            scene.frame_set(frame)
            rows.append(np.array(read()))
    finally:
        scene.frame_set(before[0], subframe=before[1])
    return np.array(rows)


def _parents(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    while obj:
        yield obj
        obj = obj.parent


def _influences(obj: bpy.types.Object) -> set[bpy.types.Object]:
    found, pending = set(), [obj]
    while pending:
        link = pending.pop()
        if link is not None and link not in found:
            found.add(link)
            pending += [link.parent, *(getattr(c, "target", None) for c in link.constraints)]
    return found


def _placing_curves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    animation = obj.animation_data
    if not animation or not animation.action:
        return []
    slot = animation.action_slot if SLOTTED else None
    if SLOTTED and slot is None:
        return []
    return [
        curve
        for curve in fcurves(animation.action, slot)
        if curve.data_path.startswith((*_PLACING, "constraints"))
        and not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))
    ]


def _is_indirect(obj: bpy.types.Object) -> bool:
    """Whether something other than its own keys or its parent's place may move it."""
    animation = obj.animation_data
    drivers = [driver.data_path for driver in animation.drivers] if animation else []
    return bool(
        any(path.startswith((*_PLACING, "constraints")) for path in drivers)
        or (animation and any(track.strips for track in animation.nla_tracks))
        or (obj.rigid_body and obj.rigid_body.type == "ACTIVE")
        or (obj.parent and obj.parent_type != "OBJECT")
        or (obj.parent and obj.parent.type == "CURVE" and obj.parent.data.animation_data)
        or any(map(_rides_animation, obj.constraints))
    )


def _rides_animation(constraint: bpy.types.Constraint) -> bool:
    target = getattr(constraint, "target", None)
    return bool(
        constraint.type in {"ARMATURE", "TRANSFORM_CACHE", "ACTION"}
        or getattr(constraint, "subtarget", "")
        or (target and target.data and target.data.animation_data)
    )


def _is_plain(obj: bpy.types.Object) -> bool:
    curves = _placing_curves(obj)
    if obj.constraints or _is_indirect(obj):
        return False
    deltas = (*obj.delta_location, *obj.delta_rotation_euler, *obj.delta_rotation_quaternion[1:])
    return not curves or (
        not any(deltas)
        and obj.delta_scale[:] == (1, 1, 1)
        and obj.animation_data.action_influence == 1
        and all(curve.data_path in _BASIS for curve in curves)
    )


def _keyed(obj: bpy.types.Object, frames: range, places: dict[Any, Floats]) -> Floats:
    if obj not in places:
        local = _keyed_basis(obj, frames)
        if obj.parent:
            local = _keyed(obj.parent, frames, places) @ np.array(obj.matrix_parent_inverse) @ local
        places[obj] = local
    return places[obj]


def _keyed_basis(obj: bpy.types.Object, frames: range) -> Floats:
    curves = _placing_curves(obj)
    if not curves:
        return np.broadcast_to(np.array(obj.matrix_basis, float), (len(frames), 4, 4))
    values = {path: np.tile(getattr(obj, path)[:], (len(frames), 1)) for path in _BASIS}
    for curve in curves:
        values[curve.data_path][:, curve.array_index] = list(map(curve.evaluate, frames))
    if obj.rotation_mode == "QUATERNION":
        turns = [Quaternion(row).normalized() for row in values["rotation_quaternion"].tolist()]
    elif obj.rotation_mode == "AXIS_ANGLE":
        turns = [Quaternion(row[1:], row[0]) for row in values["rotation_axis_angle"].tolist()]
    else:
        turns = [Euler(row, obj.rotation_mode) for row in values["rotation_euler"].tolist()]
    rows = map(Matrix.LocRotScale, values["location"].tolist(), turns, values["scale"].tolist())
    return np.array([[row[:] for row in matrix] for matrix in rows])


def _played(
    scene: bpy.types.Scene, graph: bpy.types.Depsgraph, objects: list[Any], frames: range
) -> dict[Any, Floats]:
    def matrices() -> list[Floats]:
        return [np.array(obj.evaluated_get(graph).matrix_world, float) for obj in objects]

    return dict(zip(objects, sample_frames(scene, frames, matrices).swapaxes(0, 1), strict=True))
