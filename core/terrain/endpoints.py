"""Snapping a route's start and goal to the floor, and connecting them to the graph."""

import math

import numpy as np

from ..arrays import Floats
from .costs import SIGHT
from .mesh import TriangleMesh
from .nav_graph import NavGraph
from .walker import Walker

_PROBE_OFFSETS = ((0, 0), (0.8, 0.6), (-0.8, -0.6), (0.6, -0.8), (-0.6, 0.8))
_ENTRY_COST = 8.0
"""The cost per cell of distance between an endpoint and the node that it connects to."""


def on_floor(mesh: TriangleMesh, point: Floats, walker: Walker, drop: float) -> Floats | None:
    """A point moved up or down to the nearest floor with headroom, but at most `drop` down."""
    best, least = None, math.inf
    for dx, dy in _PROBE_OFFSETS:
        levels = mesh.levels(point[0] + dx * walker.cell, point[1] + dy * walker.cell)
        floors = levels[np.diff(levels, append=np.inf) >= walker.duck_height]
        floors = floors[floors >= point[2] - drop]
        if not len(floors):
            continue
        # A point in mid-air prefers the floor below it to the one over its ceiling.
        roofed = (levels[:, None] > point[2] + walker.step) & (
            levels[:, None] < floors - 1e-3 * walker.step
        )
        apart = np.abs(floors - point[2]) * np.where(roofed.any(axis=0), 2, 1)
        if apart.min() < least - walker.step:
            best, least = np.array([*point[:2], floors[apart.argmin()]]), apart.min()
        if least <= walker.step:
            break
    return best


def start_floor(mesh: TriangleMesh, point: Floats, walker: Walker) -> Floats | None:
    """The floor within a step of a point, whatever its headroom; else the nearest with headroom."""
    z = mesh.heights(point[None] + np.array([0, 0, walker.step]), 2 * walker.step)[0]
    return on_floor(mesh, point, walker, math.inf) if np.isnan(z) else np.array([*point[:2], z])


def entry_nodes(graph: NavGraph, point: Floats) -> dict[int, float]:
    """The passable nodes within 1.5 radii of a floor point and in its sight, with their costs."""
    walker, (plan, z) = graph.walker, graph.to_cells(point)
    own = graph.find(np.array([plan]), z, walker.step + 1)
    if graph.region[own[0]] >= 0 and graph.clearance(own)[0] >= min(2, SIGHT) * walker.radius:
        return {int(own[0]): 0.0}
    span = np.arange(-math.ceil(1.5 * walker.radius), math.ceil(1.5 * walker.radius) + 1)
    nodes = graph.find((plan + span[:, None] + 1j * span).ravel(), z, walker.step + 1)
    nodes = nodes[graph.region[nodes] >= 0]
    heights = z + np.linspace(1.2 * walker.step, 0.9 * walker.duck_height, 3)[:, None]
    origins = graph.to_world(np.full(len(nodes), plan), heights).reshape(-1, 3)
    runs = graph.to_world(graph.plan[nodes], heights).reshape(-1, 3) - origins
    lengths = np.linalg.norm(runs, axis=1) + 1e-9 * graph.cell
    free, _ = graph.mesh.cast(origins, runs / lengths[:, None], float(lengths.max(initial=0)))
    nodes = nodes[(free > lengths).reshape(3, -1).all(axis=0) | (nodes == own[0])]
    prices = np.where(nodes == own[0], 0, _ENTRY_COST * (np.abs(graph.plan[nodes] - plan) + 2))
    return dict(zip(nodes.tolist(), prices.tolist(), strict=True))
