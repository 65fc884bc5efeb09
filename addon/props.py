"""Keying the props and doors that a character moves."""

import bpy
import numpy as np

from ..core.props import PropMove, rows_at, with_moves
from ..core.result import Motion
from ..core.stage import Stage
from . import keys
from .keys.prop_moves import StoredMove, load_moves
from .keys.props import key_prop
from .scene.props import baked_props, own_actions, rest_values, unbaked

_STILL = 1e-5


def key_props(armature: bpy.types.Object, stage: Stage, motion: Motion) -> list[str]:
    """Replace what this character does with props. Returns where any keys of the user's went."""
    scene = _scene_of(armature)
    if scene is None:
        return []
    moves: dict[bpy.types.Object, list[StoredMove]] = {
        obj: [] for obj in _moved_by(scene, armature)
    }
    for move in motion.props:
        matrices = move.motion @ stage.props[move.name].matrix
        stored = StoredMove(move.first_frame, matrices, move.carried)
        moves.setdefault(scene.objects[move.name], []).append(stored)
    return [
        f"'{obj.name}': {note}"
        for obj, own in moves.items()
        for note in _rekey(scene, obj, {armature.name: own}, stage.first_frame)
    ]


def release_props(armature: bpy.types.Object, keep: bool = False) -> list[str]:
    """Give back the props that a character moves or, with `keep`, leave them ordinary keys."""
    if (scene := _scene_of(armature)) is None:
        return []
    notes = []
    for obj in _moved_by(scene, armature):
        if not keep:
            notes += _rekey(scene, obj, {armature.name: []}, scene.frame_start)
        elif len(load_moves(obj)) == 1:
            notes += keys.release(obj, keep=True)
    return notes


def _scene_of(armature: bpy.types.Object) -> bpy.types.Scene | None:
    scenes = armature.users_scene
    return bpy.context.scene if bpy.context.scene in scenes else next(iter(scenes), None)


def _moved_by(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[bpy.types.Object]:
    """Also those of characters that have since been renamed or deleted."""
    return [
        obj
        for obj in baked_props(scene)
        if any(name == armature.name or name not in scene.objects for name in load_moves(obj))
    ]


def _rekey(
    scene: bpy.types.Scene, obj: bpy.types.Object, fresh: dict[str, list[StoredMove]], first: int
) -> list[str]:
    moves = {n: own for n, own in (load_moves(obj) | fresh).items() if own and n in scene.objects}
    rest = rest_values(scene, obj)
    if not moves:
        notes = keys.release(obj)
        for path in rest.keys() & {"location", "rotation_euler", "rotation_quaternion"}:
            setattr(obj, path, rest[path])
        return notes
    listed = [PropMove(obj.name, *move) for own in moves.values() for move in own]
    taken, last = min(m.first_frame for m in listed), max(m.last_frame for m in listed)
    own = unbaked(scene, obj, (first, last))
    frames = np.arange(min(first, taken), max(last + 1, first + len(own.world)), dtype=float)
    world, basis = (rows_at(table, frames - first) for table in own)
    wanted = with_moves(world, listed, frames)
    # What a parent or a constraint adds to the object's own values stays as it was.
    keyed = basis @ np.linalg.pinv(world) @ wanted
    notes = key_prop(obj, frames, keyed, moves, rest, over_own=bool(own_actions(obj)))
    if np.ptp(basis[frames > taken], axis=0).max(initial=0) > _STILL:
        notes.append(
            f"Its own animation goes on after frame {taken}, when it is taken hold of. Those keys "
            "are kept on its NLA track, but no longer play."
        )
    return notes
