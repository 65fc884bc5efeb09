"""Where a crowd can stand, and how much room it has there."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Point
from ..errors import InputError
from .costs import SIGHT
from .endpoints import entry_nodes, on_floor
from .ground import Ground
from .mesh import TriangleMesh
from .nav_graph import BLOCK, WALL, NavGraph, graph_of
from .search import exits
from .walker import Walker

ROOMY = 1.6
"""The least clearance of a place to stand and wait, in walker radii."""
MOST_CELLS = 2_500_000
"""The largest area, in plan: 200 m square for adults."""


@dataclass(frozen=True, eq=False)
class Room:
    """Floor height and clearance at n points."""

    floor: Floats
    """(n,) z of the floor, good to a cell's rise; NaN where one cannot stand."""
    clearance: Floats
    """(n,) distance to the nearest wall or drop, up to 2.5 radii; 0 where one cannot stand."""
    away: Floats
    """(n, 2) unit direction away from that wall or drop; zero where there is none."""


def room_at(ground: Ground, points: Floats, walker: Walker) -> Room:
    """The room at (n, 3) points, each within two steps' height of its floor."""
    sight = SIGHT * walker.radius
    if not isinstance(ground, TriangleMesh):
        floor = ground.heights(points + np.array([0, 0, 2 * walker.step]), 4 * walker.step)
        return Room(floor, np.where(np.isnan(floor), 0, sight), np.zeros((len(points), 2)))
    graph = graph_of(ground, walker)
    plan, z = graph.to_cells(points)
    nodes = graph.find(plan, z, 2 * graph.walker.step)
    offsets, standing = (plan - graph.obstacle[nodes]) * graph.cell, nodes != WALL
    distances = np.abs(offsets)
    away = offsets / (distances + 1e-300) * (distances < sight)
    floor = np.where(standing, graph.z[nodes] * graph.cell, np.nan)
    return Room(
        floor, np.minimum(distances, sight) * standing, np.column_stack([away.real, away.imag])
    )


def floor_points(
    ground: Ground, seeds: Floats, walker: Walker, low: Floats | Point, high: Floats | Point
) -> Floats:
    """(n, 3) evenly spread places to stand in a box, off stairs, that one can walk to from a seed.

    The way may leave the box by up to four body heights, as to stairs just outside it.
    """
    box = np.array([low, high], float)
    cells = np.prod(np.ptp(box[:, :2], axis=0)) / walker.cell**2
    if not cells <= MOST_CELLS:
        raise InputError(
            f"The area is over {MOST_CELLS * walker.cell**2:g} square units. Choose a smaller one."
        )
    seeds = np.reshape(seeds, (-1, 3)).astype(float)
    if isinstance(ground, TriangleMesh):
        points = _on_mesh(graph_of(ground, walker), seeds, walker, box)
    else:
        x, y = np.meshgrid(*(np.arange(a, b, 2 * walker.cell) for a, b in box.T[:2]))
        points = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, box[1, 2] + walker.step)])
        points[:, 2] = ground.heights(points, np.inf)
    slack = np.array([0, 0, walker.step])
    points = points[((points >= box[0] - slack) & (points <= box[1] + slack)).all(axis=1)]
    ordered: Floats = points[np.lexsort(points.T)]
    return ordered


def _on_mesh(graph: NavGraph, seeds: Floats, walker: Walker, box: Floats) -> Floats:
    floors = [on_floor(graph.mesh, seed, walker, np.inf) for seed in seeds]
    entries = [entry_nodes(graph, floor) for floor in floors if floor is not None]
    seen = {int(graph.region[min(ways, key=ways.__getitem__)]) for ways in entries if ways}
    plan, _ = graph.to_cells(np.vstack([box, seeds]))
    margin = 4 * graph.walker.height + BLOCK
    x0, x1 = plan.real.min() - margin, plan.real.max() + margin
    y0, y1 = plan.imag.min() - margin, plan.imag.max() + margin
    pending = list(seen)
    while pending:
        for other, *_ in exits(graph, pending.pop()):
            x, y, _ = graph.regions[other].centre
            if other not in seen and x0 <= x <= x1 and y0 <= y <= y1:
                seen.add(other)
                pending.append(other)
    nodes = np.concatenate([np.zeros(0, int), *(graph.regions[region].nodes for region in seen)])
    plan = graph.plan[nodes]
    easy = (graph.clearance(nodes) >= ROOMY * graph.walker.radius) & (graph.cost[nodes] < 2)
    easy &= np.abs(graph.stairs[nodes]) < 1
    return graph.floor_points(nodes[easy & (plan.real % 2 == 0) & (plan.imag % 2 == 0)])
