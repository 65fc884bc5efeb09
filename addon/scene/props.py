"""Props and doors as they are before any character has moved them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...core.arrays import Floats
from ...core.props import Prop, PropMove
from ..keys.actions import actions_of, fcurves, is_ours
from ..keys.baseline import load_baseline
from ..keys.overwritten import earlier_values
from ..keys.playback import EDITS_TRACK, tracks_named
from ..keys.prop_moves import load_moves, prop_action
from .animation import MOST_FRAMES, last_key, may_move
from .geometry import Piece, mesh_of
from .isolation import isolated

DOOR = "gaitsmith_door"
"""The custom property that marks a door."""
_DIGITS = 5
"""Of a part's place within its prop, which single precision blurs as the prop moves."""
_DRAGGED = 1e-4


class Unbaked(NamedTuple):
    """An object's own animation, as (frames, 4, 4) arrays whose last rows hold."""

    world: Floats
    basis: Floats


def door_kind(obj: bpy.types.Object) -> str:
    """`hinged` or `sliding` for an object that is marked as a door."""
    mark = obj.get(DOOR)
    return "" if not mark else "sliding" if str(mark).strip().casefold() == "sliding" else "hinged"


def baked_props(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """The objects that characters have been keyed to move."""
    return [obj for obj in scene.objects if obj.type != "ARMATURE" and prop_action(obj)]


def read_prop(
    scene: bpy.types.Scene,
    graph: bpy.types.Depsgraph,
    obj: bpy.types.Object,
    pieces: Sequence[Piece],
    frames: tuple[int, int],
    without: Collection[str],
) -> Prop:
    """With what characters do to it, but for those named in `without`."""
    world, now = unbaked(scene, obj, frames).world, np.array(obj.evaluated_get(graph).matrix_world)
    first, undo = world[0], np.linalg.pinv(world[0])
    placed = [
        replace(piece, matrices=first @ (np.linalg.pinv(now) @ piece.matrices).round(_DIGITS) + 0.0)
        for piece in pieces
    ]
    moves = [
        PropMove(obj.name, move.first_frame, move.matrices @ undo, move.carried)
        for name, own in load_moves(obj).items()
        if name not in without and name in scene.objects
        for move in own
    ]
    motion = world @ undo
    motion[(world == first).all(axis=(1, 2))] = np.eye(4)
    mass = obj.rigid_body.mass if obj.rigid_body else None
    return Prop(mesh_of(placed), first, motion, tuple(moves), mass=mass, door=door_kind(obj))


def unbaked(scene: bpy.types.Scene, obj: bpy.types.Object, frames: tuple[int, int]) -> Unbaked:
    """From the first of `frames`, and to the second at least if it moves."""
    rest = rest_values(scene, obj)
    if _stands_alone(obj):
        basis = _basis(obj, rest)
        above = obj.parent.matrix_world @ obj.matrix_parent_inverse if obj.parent else Matrix()
        return Unbaked(np.array([above @ basis], float), np.array([basis], float))
    with _without_bake(obj, rest) as copy, isolated(scene, [copy]) as evaluate:
        last = last_key([copy], max(frames)) if may_move(copy) else frames[0]
        rows = []
        for frame in range(frames[0], last + 1)[:MOST_FRAMES]:
            evaluated = copy.evaluated_get(evaluate(frame))
            rows.append(np.array([evaluated.matrix_world, evaluated.matrix_basis], float))
    return Unbaked(*np.array(rows).swapaxes(0, 1))


def rest_values(scene: bpy.types.Scene, obj: bpy.types.Object) -> dict[str, Any]:
    """By data path, the values that the bake overwrites.

    A prop that the user has dragged, on a frame before anyone takes it, starts from its new place.
    """
    values, action = earlier_values(obj), prop_action(obj)
    starts = [move.first_frame for own in load_moves(obj).values() for move in own]
    if action is None or scene.frame_current_final > min(starts) or own_actions(obj):
        return values
    if obj.animation_data.action == action:
        baked, frame = load_baseline(action) or {}, scene.frame_current_final
        for curve in (one for one in fcurves(action) if (one.data_path, one.array_index) in baked):
            present = obj.path_resolve(curve.data_path)[:]
            if abs(present[curve.array_index] - curve.evaluate(frame)) > _DRAGGED:
                values[curve.data_path] = present
    return values


def own_actions(obj: bpy.types.Object) -> list[bpy.types.Action]:
    """The user's actions that play on an object."""
    return [action for action in actions_of(obj, muted=False) if not is_ours(action)]


def _stands_alone(obj: bpy.types.Object) -> bool:
    """Whether its place is just its own values under a parent that keeps still."""
    data = obj.animation_data
    deltas = (*obj.delta_location, *obj.delta_rotation_euler, *obj.delta_rotation_quaternion[1:])
    return not (
        obj.constraints
        or any(deltas)
        or obj.delta_scale[:] != (1, 1, 1)
        or (data and (data.drivers or own_actions(obj)))
        or (obj.parent and (obj.parent_type != "OBJECT" or may_move(obj.parent)))
    )


def _basis(obj: bpy.types.Object, rest: dict[str, Any]) -> Matrix:
    def value(path: str) -> Any:
        return rest.get(path, getattr(obj, path)[:])

    if obj.rotation_mode == "QUATERNION":
        turn = Quaternion(value("rotation_quaternion")).normalized()
    elif obj.rotation_mode == "AXIS_ANGLE":
        turn = Quaternion(value("rotation_axis_angle")[1:], value("rotation_axis_angle")[0])
    else:
        turn = Euler(value("rotation_euler"), obj.rotation_mode)
    return Matrix.LocRotScale(value("location"), turn, obj.scale)


@contextmanager
def _without_bake(obj: bpy.types.Object, rest: dict[str, Any]) -> Iterator[bpy.types.Object]:
    """A copy that plays what was there before the bake, and none of the layers over that."""
    copy = obj.copy()
    try:
        if (data := copy.animation_data) and prop_action(obj):
            data.use_tweak_mode = False
            tracks, edits = list(data.nla_tracks), tracks_named(data, EDITS_TRACK)
            ours = [row for row, t in enumerate(tracks) if any(is_ours(s.action) for s in t.strips)]
            for row, track in enumerate(tracks):
                if (ours and row >= ours[0]) or track in edits:
                    data.nla_tracks.remove(track)
            data.action = None
            for path in rest.keys() & {"location", "scale", *_ROTATIONS}:
                setattr(copy, path, rest[path])
        yield copy
    finally:
        bpy.data.objects.remove(copy)


_ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
