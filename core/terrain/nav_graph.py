"""The navigation graph of a mesh's walkable floor, built lazily in tiles.

Lengths are in cells and XY positions are complex. A query's result never depends on which tiles
were built before it.
"""

import itertools
import math
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary, proxy

import numpy as np

from ..arrays import Floats, Ints, Mask
from .costs import IMPASSABLE, NOWHERE, SIGHT, costs, obstacles
from .indexing import group_argmin, put_rows
from .mesh import TriangleMesh
from .shapes import Window
from .walkable import DX, DY, Solids, floor_spans, neighbours, with_corners
from .walker import Walker

TILE = 40
BLOCK = 8
"""The side of a block, in cells (1 m for an adult). A region is connected floor in one block."""
WALL, UNKNOWN = 0, 1
"""Sentinel nodes: no floor, and floor in a tile that has not been built."""
MOST_NODES = 3_000_000
MOST_GRAPHS = 8
_SHIFT = 0.3817 + 0.2943j
"""Keeps the edges of cells off the round numbers where walls are built."""
_HIGH_COST = 5.0


@dataclass(frozen=True, eq=False)
class Region:
    """Connected nodes of one cost class, with the position and cost of a central one."""

    nodes: Ints
    centre: tuple[float, float, float]
    cost: float
    tile: tuple[int, int]


class NavGraph:
    """A node is one place to stand. Each array has a row for each node."""

    def __init__(self, mesh: TriangleMesh, walker: Walker) -> None:
        self.mesh: TriangleMesh = proxy(mesh)
        self.cell = walker.cell
        self.walker = walker.scaled(1 / self.cell)
        self.size = 2
        self.plan: Floats = np.full(2, NOWHERE)
        self.z: Floats = np.full(2, np.inf)
        self.links: Ints = np.array([[WALL] * 9, [UNKNOWN] * 9], np.int32)
        self.cost: Floats = np.full(2, np.inf)
        self.stairs: Floats = np.zeros(2, complex)
        self.obstacle: Floats = np.full(2, -NOWHERE)
        self.drop: Mask = np.zeros(2, bool)
        self.uneven: Mask = np.zeros(2, bool)
        """Whether a slope, a step or a low ceiling could slow one down there."""
        self.region: Ints = np.full(2, -1, np.int32)
        self.regions: list[Region] = []
        self.exits: dict[tuple[int, float], list[tuple[int, float, int, int]]] = {}
        """Cached edges of the region graph, by region and the longest jump allowed."""
        self._tiles: dict[tuple[int, int], int] = {}
        self._firsts: Ints = np.zeros((1, TILE * TILE + 1), np.int64)

    def to_cells(self, points: Floats) -> tuple[Floats, Floats]:
        """The plan and z of (..., 3) world points. Cells are centred on whole numbers."""
        plan = (points[..., 0] + 1j * points[..., 1]) / self.cell - _SHIFT
        return plan, points[..., 2] / self.cell

    def to_world(self, plan: Floats, z: Floats) -> Floats:
        """The reverse of `to_cells`."""
        plan, z = np.broadcast_arrays(plan + _SHIFT, z)
        points: Floats = np.stack([plan.real, plan.imag, z], axis=-1) * self.cell
        return points

    def floor_points(self, nodes: Ints) -> Floats:
        """(n, 3) world points on the floor itself; a node has the greatest height in its cell."""
        points = self.to_world(self.plan[nodes], self.z[nodes])
        above = points + np.array([0, 0, 0.1 * self.cell])
        found = self.mesh.heights(above, (self.walker.step + 0.1) * self.cell)
        points[:, 2] = np.where(np.isnan(found), points[:, 2], found)
        return points

    def clearance(self, nodes: Ints) -> Floats:
        """The distance to the nearest wall or drop, as far as that is known."""
        distances = np.abs(self.obstacle[nodes] - self.plan[nodes])
        known: Floats = np.minimum(distances, SIGHT * self.walker.radius)
        return known

    def find(self, plan: Floats, z: Floats | float, within: float) -> Ints:
        """The node under each position that is nearest to a height, or WALL."""
        (i, x), (j, y) = (
            np.divmod(np.rint(v).astype(np.int64), TILE) for v in (plan.real, plan.imag)
        )
        slots = np.array(
            [self._slot(tile) for tile in zip(i.tolist(), j.tolist(), strict=True)], int
        )
        nodes, ends = self._firsts[slots, x * TILE + y], self._firsts[slots, x * TILE + y + 1]
        found, least = np.full(len(plan), WALL), np.full(len(plan), within)
        for storey in range(int((ends - nodes).max(initial=0))):
            offered = np.where(nodes + storey < ends, nodes + storey, WALL)
            apart = np.abs(self.z[offered] - z)
            found, least = np.where(apart <= least, offered, found), np.fmin(apart, least)
        return found

    def follow(self, nodes: Ints, ways: Ints) -> Ints:
        """The node that one cell's move in a direction leads to from each node."""
        reached: Ints = self.links[nodes, ways]
        if (open_ends := reached == UNKNOWN).any():
            sources, turns = (each[open_ends] for each in np.broadcast_arrays(nodes, ways))
            rise = self.walker.step * 2 + 0.1
            found = self.find(
                self.plan[sources] + DX[turns] + 1j * DY[turns], self.z[sources], rise
            )
            self.links[sources, turns] = reached[open_ends] = found
        return reached

    def build_near(self, point: Floats, reach: float, most: int) -> None:
        """Build the nearest few of the tiles that are missing within `reach` of a world point."""
        plan, span = complex(self.to_cells(point)[0]) / TILE, reach / self.cell / TILE
        xs, ys = (range(int(v - span - 1), int(v + span) + 1) for v in (plan.real, plan.imag))
        missing = (tile for tile in itertools.product(xs, ys) if tile not in self._tiles)
        apart = sorted((abs(complex(*tile) + 0.5 + 0.5j - plan), tile) for tile in missing)
        for distance, tile in apart[:most]:
            if distance < span + 0.71:
                self._slot(tile)

    def _slot(self, tile: tuple[int, int]) -> int:
        slot = self._tiles.get(tile)
        if slot is None:
            firsts = self._build_tile(tile)
            slot = self._tiles[tile] = len(self._tiles)
            self._firsts = put_rows(self._firsts, slot, firsts[None])
        return slot

    def _build_tile(self, tile: tuple[int, int]) -> Ints:
        """Add a tile's nodes, and return the first in each of its cells."""
        walker = self.walker
        margin = max(math.ceil(SIGHT * walker.radius) + 2, min(math.ceil(walker.gap) + 2, TILE))
        size, corner = TILE + 2 * margin, complex(*tile) * TILE - (margin + 0.5) * (1 + 1j)
        box = self.to_world(corner + np.array([0, size * (1 + 1j)]), np.array([-np.inf, np.inf]))
        corners = self.mesh.corners(Window(box))
        solids = Solids((corners - (box[0, 0], box[0, 1], 0)) / self.cell, (size, size))
        floors, links = floor_spans(solids, walker)
        x, y = (values - margin for values in np.divmod(floors.columns, solids.stride))
        kept = np.flatnonzero((np.minimum(x, y) >= 0) & (np.maximum(x, y) < TILE))
        firsts: Ints = self.size + (x * TILE + y)[kept].searchsorted(np.arange(TILE * TILE + 1))
        if not len(kept):
            return firsts
        plan = complex(*tile) * TILE + x + 1j * y
        obstacle, drop = obstacles(solids, floors, links, size, walker)
        obstacle += corner
        cost, stairs = costs(floors, links, np.abs(obstacle - plan), drop, walker)
        numbers = np.r_[np.full(len(plan), UNKNOWN), WALL]
        numbers[kept] = self.size + np.arange(len(kept))
        ways = np.column_stack([numbers[with_corners(links)[kept]], numbers[kept]])
        uneven = np.abs(floors.z[neighbours(links)] - floors.z).max(axis=0) > 0.05
        uneven |= floors.ceiling - floors.z < walker.height
        rows = {"plan": plan, "z": floors.z, "cost": cost, "stairs": stairs, "uneven": uneven}
        for name, values in (rows | {"obstacle": obstacle, "drop": drop}).items():
            setattr(self, name, put_rows(getattr(self, name), self.size, values[kept]))
        self.links = put_rows(self.links, self.size, ways)
        self._add_regions(tile, numbers[kept], (x // BLOCK * TILE + y // BLOCK)[kept])
        self.size += len(kept)
        return firsts

    def _add_regions(self, tile: tuple[int, int], nodes: Ints, blocks: Ints) -> None:
        cost, plan = self.cost[nodes], self.plan[nodes]
        links = np.maximum(self.links[nodes, :4] - nodes[0], -1)
        kinds = 4 * blocks + (cost > _HIGH_COST) + (cost > IMPASSABLE)
        labels = _components(np.where(kinds[links] == kinds[:, None], links, -1))
        passable = np.flatnonzero(cost < IMPASSABLE)
        _, labels, sizes = np.unique(labels[passable], return_inverse=True, return_counts=True)
        self.region = put_rows(self.region, self.size, np.full(len(nodes), -1))
        nodes, cost, plan = nodes[passable], cost[passable], plan[passable]
        self.region[nodes] = len(self.regions) + labels
        middles = (np.bincount(labels, plan.real) + 1j * np.bincount(labels, plan.imag)) / sizes
        best = group_argmin(labels, np.abs(plan - middles[labels]) + 3 * cost)
        members = np.split(nodes[labels.argsort(kind="stable")], sizes.cumsum())
        heads = plan[best].tolist(), self.z[nodes[best]].tolist(), cost[best].tolist()
        for group, at, z, price in zip(members, *heads, strict=False):
            self.regions.append(Region(group, (at.real, at.imag, z), price, tile))


def _components(links: Ints) -> Ints:
    """Connected components, each labelled by its lowest index."""
    around, labels = neighbours(links), np.arange(len(links))
    while True:
        lower = np.minimum(labels, labels[around].min(axis=0))
        lower = lower[lower[lower]]
        if (lower == labels).all():
            return labels
        labels = lower


_graphs: WeakKeyDictionary[TriangleMesh, dict[Walker, NavGraph]] = WeakKeyDictionary()


def graph_of(mesh: TriangleMesh, walker: Walker) -> NavGraph:
    """The graph for a mesh and a size of walker, cached for as long as the mesh lives."""
    graphs = _graphs.setdefault(mesh, {})
    walker = replace(walker, jump=0.0) if walker.jump else walker
    graph = graphs.pop(walker, None)
    if graph is None or graph.size > MOST_NODES:
        graph = NavGraph(mesh, walker)
    graphs[walker] = graph
    if len(graphs) > MOST_GRAPHS:
        del graphs[next(iter(graphs))]
    return graph
