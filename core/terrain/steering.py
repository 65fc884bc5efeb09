"""Keeping a driven character off walls and back from edges."""

import math

import numpy as np

from ..arrays import Floats, Point
from .ground import Ground
from .mesh import TriangleMesh
from .nav_graph import WALL, NavGraph, graph_of
from .shapes import Window
from .smoothing import trace
from .walkable import DX, DY
from .walker import Walker

HEAD_ON = math.sin(math.radians(15))
"""A wall met more squarely than this stops a character instead of turning it."""
DROP_MARGIN = 0.85
"""The clearance kept from a drop, in walker radii."""
SLIDE_MARGIN = 1.3
"""The clearance kept while sliding along an obstacle, as a multiple of the least allowed."""
MOST_CELLS = 400
_FAN = 32
_WAYS = np.exp(1j * np.arange(_FAN) * math.tau / _FAN)


def deflect(
    ground: Ground, position: Floats | Point, direction: Floats, reach: float, walker: Walker
) -> tuple[Floats, float]:
    """The direction to take instead of the one wanted, and how much of `reach` is free that way.

    The direction is (2,) or (3,), of unit length and level. Off the mesh, nothing is in the way.
    """
    direction = np.asarray(direction, float)
    way = complex(*direction[:2])
    if not isinstance(ground, TriangleMesh) or not way or reach <= 0:
        return direction, reach
    graph = graph_of(ground, walker)
    plan, z = graph.to_cells(np.asarray(position, float))
    node, at, way = _node_at(graph, plan, z), complex(plan), way / abs(way)
    if node == WALL:
        return direction, reach
    cells = min(reach / graph.cell, MOST_CELLS)
    free, slide = _sweep(graph, node, at, way, cells)
    if slide:
        further, _ = _sweep(graph, node, at, slide, cells)
        if further > free + 0.01:
            way, free = slide, further
    unit = np.array([way.real, way.imag, 0.0])[: len(direction)]
    return unit, reach if free >= cells else free * graph.cell


def surroundings(
    ground: Ground, position: Floats, reach: float, walker: Walker
) -> tuple[Floats, Floats]:
    """x + iy from a position to points of the walls and drops in sight, and the room each needs."""
    if isinstance(ground, TriangleMesh):
        graph = graph_of(ground, walker)
        plan, z = graph.to_cells(position)
        if (node := _node_at(graph, plan, z)) != WALL:
            fan = min(reach / graph.cell, MOST_CELLS) * _WAYS
            nodes = np.unique(trace(graph, np.full(_FAN, node), np.round(fan))[0])
            nodes = nodes[graph.clearance(nodes) < 2 * graph.walker.radius]
            keep = walker.radius * np.where(graph.drop[nodes], DROP_MARGIN, 1)
            return (graph.obstacle[nodes] - plan) * graph.cell, keep
    return np.zeros(0, complex), np.zeros(0)


def openness(ground: Ground, position: Floats, reach: float, walker: Walker) -> tuple[float, float]:
    """How far all round, up to `reach`, the floor is free of walls and drops, and is even."""
    if not isinstance(ground, TriangleMesh):
        return 0.0, 0.0
    if _is_open_floor(ground, position, reach, walker):
        return reach - walker.radius, reach
    graph = graph_of(ground, walker)
    plan, z = graph.to_cells(position)
    if (node := _node_at(graph, plan, z)) == WALL:
        return 0.0, 0.0
    cells = min(reach / graph.cell, MOST_CELLS)
    nodes = trace(graph, np.full(_FAN, node), np.round(cells * _WAYS))[0]
    clear = np.abs(graph.obstacle[nodes] - plan).min(initial=cells)
    even = np.abs(graph.plan[nodes[graph.uneven[nodes]]] - plan).min(initial=cells)
    return float(clear * graph.cell - walker.radius), float(even * graph.cell)


def _is_open_floor(mesh: TriangleMesh, position: Floats, reach: float, walker: Walker) -> bool:
    """Whether there is only level, unbroken floor within reach, which then needs no graph."""
    box = position + np.array(
        [[-reach, -reach, -0.01 * walker.step], [reach, reach, walker.height]]
    )
    corners = mesh.corners(Window(box)) - position
    # The sides of a slab end at the floor, and its edges show where it does.
    corners = corners[
        (corners[..., 2].max(axis=1) > 1e-3 * walker.step)
        | (corners[..., 2].min(axis=1) > -1e-3 * walker.step)
    ]
    if not len(corners) or np.abs(corners[..., 2]).max() > 1e-3 * walker.step:
        return False
    starts = corners[..., 0] + 1j * corners[..., 1]
    ends = np.roll(starts, -1, axis=1)
    # Going the same way round each triangle, an inner edge is travelled once in each direction.
    clockwise = ((ends - starts)[:, :1].conj() * (ends - starts)[:, 1:2]).imag < 0
    starts, ends = (
        np.where(clockwise, ends, starts).ravel(),
        np.where(clockwise, starts, ends).ravel(),
    )
    edges = set(zip(starts.tolist(), ends.tolist(), strict=True))
    rim = np.array([edge for edge in edges if edge[::-1] not in edges]).reshape(-1, 2).T
    runs = rim[1] - rim[0]
    nearest = rim[0] + runs * (-rim[0] / (runs + 1e-300)).real.clip(0, 1)
    return bool((np.abs(nearest) >= reach).all())


def free_run(points: Floats, keep: Floats) -> Floats:
    """How far along +x one can go before coming too near each point; infinite for a miss."""
    # Passing a wall at the required clearance, or at the present one, is no collision.
    present = np.abs(points).min(initial=np.inf)
    blocking = (points.real > 0) & (np.abs(points.imag) < np.minimum(0.93 * keep, 0.95 * present))
    return np.where(
        blocking, points.real - np.sqrt(np.maximum(keep**2 - points.imag**2, 0)), np.inf
    )


def _node_at(graph: NavGraph, plan: Floats, z: Floats) -> int:
    """The node under a position or, if a wall fills that cell, one beside it."""
    near = graph.find(plan + DX[::-1] + 1j * DY[::-1], z, 1.5 * graph.walker.step)
    return int(near[(near != WALL).argmax()])


def _sweep(
    graph: NavGraph, node: int, at: complex, way: complex, reach: float
) -> tuple[float, complex]:
    """How far one can go, and the direction that slides along what is in the way, or 0."""
    radius = graph.walker.radius
    end = at + way * (reach + radius) - graph.plan[node]
    line = trace(graph, np.array([node]), np.round(np.array([end])))[0][:, 0]
    floor = line[line != WALL]
    around = graph.follow(floor[:, None], np.arange(9)).ravel()
    around = around[np.abs(graph.obstacle[around] - graph.plan[around]) < 4 * radius]
    points = (graph.obstacle[around] - at) / way
    keep = radius * np.where(graph.drop[around], DROP_MARGIN, 1)
    distances = free_run(points, keep)
    limit = reach if line[-1] != WALL else min(reach, abs(graph.plan[floor[-1]] - at))
    if distances.min(initial=np.inf) >= reach:
        return limit, 0
    hit = distances.argmin()
    normal = _normal(points, points[hit], distances[hit])
    free = max(min(float(distances[hit]), limit), 0)
    if abs(normal.imag) < HEAD_ON:
        return free, 0
    aim = reach + normal * max(SLIDE_MARGIN * keep[hit] - ((reach - points[hit]) / normal).real, 0)
    return free, complex(way * aim / abs(aim))


def _normal(points: Floats, hit: complex, centre: float) -> complex:
    """The obstacle's outward normal: from a line fitted to it, or else from the hit point."""
    outward = (centre - hit) / abs(centre - hit)
    close = points[np.abs(points - hit) < 2.5]
    offsets = close - close.mean()
    spread = complex((offsets**2).sum())
    if abs(spread) <= 0.9 * (np.abs(offsets) ** 2).sum() + 1e-6:
        return outward
    normal = 1j * (spread / abs(spread)) ** 0.5
    return complex(normal if (normal / outward).real > 0 else -normal)
