"""How the points that a user gives are tied to the floor."""

import math

import numpy as np

from ..arrays import Floats
from .comfort import SIGHT
from .field import Field
from .mesh import TriangleMesh
from .walker import Walker

_CRACKS = ((0, 0), (0.8, 0.6), (-0.8, -0.6), (0.6, -0.8), (-0.6, 0.8))
_SIDESTEP = 8.0
"""The price of each cell between an end and the node that is used for it."""


def on_floor(mesh: TriangleMesh, point: Floats, walker: Walker, drop: float) -> Floats | None:
    """A point moved up or down to the nearest floor with headroom, but at most `drop` down."""
    best, least = None, math.inf
    for dx, dy in _CRACKS:
        levels = mesh.levels(point[0] + dx * walker.cell, point[1] + dy * walker.cell)
        floors = levels[np.diff(levels, append=np.inf) >= walker.duck_height]
        floors = floors[floors >= point[2] - drop]
        if not len(floors):
            continue
        # A point in the air of a room means that room, however near its ceiling.
        roofed = (levels[:, None] > point[2] + walker.step) & (
            levels[:, None] < floors - 1e-3 * walker.step
        )
        apart = np.abs(floors - point[2]) * np.where(roofed.any(axis=0), 2, 1)
        if apart.min() < least - walker.step:
            best, least = np.array([*point[:2], floors[apart.argmin()]]), apart.min()
        if least <= walker.step:
            break
    return best


def underfoot(mesh: TriangleMesh, point: Floats, walker: Walker) -> Floats | None:
    """The floor that someone at a point is on, with headroom or not; else the nearest with it."""
    z = mesh.heights(point[None] + np.array([0, 0, walker.step]), 2 * walker.step)[0]
    return on_floor(mesh, point, walker, math.inf) if np.isnan(z) else np.array([*point[:2], z])


def ways_in(field: Field, point: Floats) -> dict[int, float]:
    """The nodes with room that are a sidestep from a floor point, and the price of each."""
    walker, (plan, z) = field.walker, field.to_cells(point)
    own = field.find(np.array([plan]), z, walker.step + 1)
    if field.region[own[0]] >= 0 and field.clearance(own)[0] >= min(2, SIGHT) * walker.radius:
        return {int(own[0]): 0.0}
    span = np.arange(-math.ceil(1.5 * walker.radius), math.ceil(1.5 * walker.radius) + 1)
    nodes = field.find((plan + span[:, None] + 1j * span).ravel(), z, walker.step + 1)
    nodes = nodes[field.region[nodes] >= 0]
    heights = z + np.linspace(1.2 * walker.step, 0.9 * walker.duck_height, 3)[:, None]
    origins = field.to_world(np.full(len(nodes), plan), heights).reshape(-1, 3)
    runs = field.to_world(field.plan[nodes], heights).reshape(-1, 3) - origins
    lengths = np.linalg.norm(runs, axis=1) + 1e-9 * field.cell
    free, _ = field.mesh.cast(origins, runs / lengths[:, None], float(lengths.max(initial=0)))
    nodes = nodes[(free > lengths).reshape(3, -1).all(axis=0) | (nodes == own[0])]
    prices = np.where(nodes == own[0], 0, _SIDESTEP * (np.abs(field.plan[nodes] - plan) + 2))
    return dict(zip(nodes.tolist(), prices.tolist(), strict=True))
