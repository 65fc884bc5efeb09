"""What each character does with a prop, stored with the prop's baked action.

One action plays it all, so baking one character needs the others' moves again.
"""

import json
from collections.abc import Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats
from .actions import STAMP, actions_of, is_ours

_MOVES = "prop_moves"


class StoredMove(NamedTuple):
    first_frame: int
    matrices: Floats
    """(frames, 4, 4) of the object in the world."""
    carried: bool


def prop_action(obj: bpy.types.Object) -> bpy.types.Action | None:
    """The baked action by which characters move this object."""
    if obj.animation_data is None:
        return None
    playing = actions_of(obj, muted=False)
    return next((one for one in playing if is_ours(one) and _MOVES in one[STAMP]), None)


def load_moves(obj: bpy.types.Object) -> dict[str, list[StoredMove]]:
    """By the character's name."""
    action, moves = prop_action(obj), dict[str, list[StoredMove]]()
    if action is not None:
        rows = np.frombuffer(action[STAMP]["prop_matrices"], "<f4").reshape(-1, 4, 4).astype(float)
        for name, first_frame, count, carried in json.loads(action[STAMP][_MOVES]):
            moves.setdefault(name, []).append(StoredMove(first_frame, rows[:count], carried))
            rows = rows[count:]
    return moves


def store_moves(action: bpy.types.Action, moves: Mapping[str, list[StoredMove]]) -> None:
    listed = [(name, move) for name in sorted(moves) for move in moves[name]]
    index = [(name, move.first_frame, len(move.matrices), move.carried) for name, move in listed]
    action[STAMP][_MOVES] = json.dumps(index)
    action[STAMP].pop("prop_matrices", None)  # Bytes that replace others are cut at a zero.
    matrices = np.concatenate([move.matrices for _, move in listed])
    action[STAMP]["prop_matrices"] = matrices.astype("<f4").tobytes()
