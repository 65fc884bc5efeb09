"""Sorting the set into what stands still and what moves as a rigid body."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.stage import Mover
from .geometry import Piece, mesh_of


def carriers(piece: Piece) -> list[Any]:
    """The objects whose places decide a piece's, outermost first."""
    in_collection = piece.owner != piece.source and piece.owner.instance_type == "COLLECTION"
    return [piece.owner, piece.source] if in_collection else [piece.owner]


def split_movers(
    pieces: Sequence[Piece], now: Mapping[Any, Floats], places: Mapping[Any, Floats]
) -> tuple[list[Piece], list[Mover]]:
    """The still pieces, and a mover for each set of pieces that move together.

    `now` has the matrices that carriers had when the pieces were read, and `places` those that
    they have on each frame. What changes size is not ridden, and stays as on the first frame.
    """
    still: list[Piece] = []
    riders: list[tuple[Floats, list[Piece]]] = []
    for piece in pieces:
        if not any(obj in places for obj in carriers(piece)):
            still.append(piece)
            continue
        for first, motion in _motions(piece, now, places):
            if not _is_rigid_motion(motion):
                still.append(first)
            elif together := [group for other, group in riders if _same(other, motion)]:
                together[0].append(first)
            else:
                riders.append((motion, [first]))
    return still, [Mover(mesh_of(group), motion) for motion, group in riders]


def _motions(
    piece: Piece, now: Mapping[Any, Floats], places: Mapping[Any, Floats]
) -> list[tuple[Piece, Floats]]:
    """The piece as on the first frame with its motion; copy by copy where each has its own."""
    owner, source = piece.owner, carriers(piece)[-1]
    outer = places.get(owner, now[owner][None])
    within = np.linalg.pinv(now[owner]) @ piece.matrices
    if owner == piece.source and np.array_equal(piece.matrices, now[owner][None]):
        within = np.eye(4)[None]
    if source == owner or source not in places:
        return [(replace(piece, matrices=outer[0] @ within), _since_first(outer))]
    paths = [outer @ copy @ np.linalg.pinv(now[source]) @ places[source] for copy in within]
    return [(replace(piece, matrices=path[:1]), _since_first(path)) for path in paths]


def _since_first(path: Floats) -> Floats:
    """(frames, 4, 4) changes of place. An object scaled flat gets its third axis back first."""
    path = np.array(path)
    flat = np.flatnonzero(~path[0, :3, :3].any(axis=0))
    if len(flat) == 1:
        axis = int(flat[0])
        path[:, :3, axis] = np.cross(path[:, :3, (axis + 1) % 3], path[:, :3, (axis + 2) % 3])
    motion = np.tile(np.eye(4), (len(path), 1, 1))
    motion[:, :3, :3] = path[:, :3, :3] @ np.linalg.pinv(path[0, :3, :3])
    motion[:, :3, 3] = path[:, :3, 3] - motion[:, :3, :3] @ path[0, :3, 3]
    motion[(path == path[0]).all(axis=(1, 2))] = np.eye(4)
    return motion


def _is_rigid_motion(motion: Floats) -> bool:
    linear = motion[:, :3, :3]
    rigid = np.allclose(linear @ linear.swapaxes(1, 2), np.eye(3), atol=1e-2)
    return rigid and bool((motion != np.eye(4)).any())


def _same(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-5, atol=1e-6)
