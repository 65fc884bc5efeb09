"""A quick test of the straight path, which rasterises only a strip along it."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats
from .mesh import TriangleMesh
from .shapes import Window
from .walkable import Solids, floor_spans
from .walker import Walker

MOST_SKEW = math.tan(math.radians(30))
"""The tangent of the greatest angle from square at which a straight path may cross stairs."""
OBSTACLE_HEIGHT, _OBSTACLE_LENGTH = 0.4, 6
"""In steps: a rise this tall that drops again this soon (14 cm and 2 m for an adult) is left to
the search, which goes round it if that costs less than climbing."""


def is_clear(
    mesh: TriangleMesh, start: Floats, goal: Floats, walker: Walker, climbs: bool = False
) -> bool:
    """Whether one can walk straight between two floor points with room to spare on both sides.

    Only if it `climbs` may that lead over a low obstacle.
    """
    cell, run = walker.cell, goal - start
    walker, length = walker.scaled(1 / cell), math.hypot(run[0], run[1])
    half = math.ceil(1.2 * walker.radius - 0.5)
    size = math.floor(length / cell + 0.5) + 1, 2 * half + 1
    x, y = run[:2] / length if length else (1.0, 0.0)
    frame = np.eye(4)
    frame[:3, :3] = np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]]) / cell
    frame[:3, 3] = np.array([0.5, half + 0.5, 0]) - frame[:3, :3] @ start
    low, high = (mesh.bounds[:, 2] - start[2]) / cell
    solids = Solids(
        mesh.corners(Window(np.array([[0, 0, low - 1], [*size, high + 1]]), frame)), size
    )
    floors, links = floor_spans(solids, walker)
    middle, onward = (
        [int(floors.at(np.array([half]), np.zeros(1), walker.step)[0])],
        links[:, 0].tolist(),
    )
    while middle[-1] >= 0:
        middle.append(onward[middle[-1]])
    if len(middle) <= size[0] or abs(floors.z[middle[-2]] - run[2] / cell) > walker.step:
        return False
    lanes = [np.array(middle[:-1])]
    for _ in range(half):
        lanes = [links[lanes[0], 3], *lanes, links[lanes[-1], 1]]
        if min(lanes[0].min(), lanes[-1].min()) < 0:
            return False
    nodes = np.array(lanes)
    if (links[nodes[:, :-1], 0] != nodes[:, 1:]).any():
        return False
    return _is_easy(
        floors.z[nodes], floors.level[nodes], floors.bridged[nodes[half]], walker, climbs
    )


def _is_easy(z: Floats, level: Floats, bridged: Floats, walker: Walker, climbs: bool) -> bool:
    """Whether (lanes, cells) of floor avoid gaps, edges and obstacles, and meet stairs square."""
    if np.convolve(bridged, np.ones(math.ceil(2 * walker.gap) + 1)).max() > 2 * walker.gap:
        return False
    along, across = np.diff(z, axis=1), np.diff(z, axis=0)
    along *= level[:, 1:] & level[:, :-1] & (np.abs(along) > 0.15 * walker.step)
    across *= level[1:] & level[:-1] & (np.abs(across) > 0.15 * walker.step)
    if not climbs and along.any() and _has_obstacle(along, walker):
        return False
    if not across.any() or not along.size:
        return True
    stride = np.ones(round(6 * walker.step)) / round(6 * walker.step)
    climb = np.abs(np.convolve(along.mean(axis=0), stride))
    tilt = np.abs(np.convolve(across.mean(axis=0)[1:], stride))
    return bool((tilt < MOST_SKEW * climb + 0.13).all())


def _has_obstacle(risers: Floats, walker: Walker) -> bool:
    """Whether any lane of (lanes, cells) risers goes up and soon down again."""
    z, reach = (
        np.pad(risers.cumsum(axis=1), ((0, 0), (1, 0))),
        round(_OBSTACLE_LENGTH * walker.step),
    )
    padded = np.pad(z, ((0, 0), (reach, reach)), "edge")
    lowest = sliding_window_view(padded, reach + 1, axis=1).min(axis=2)
    opened = sliding_window_view(lowest, reach + 1, axis=1).max(axis=2)
    return bool((z - opened).max() > OBSTACLE_HEIGHT * walker.step)
