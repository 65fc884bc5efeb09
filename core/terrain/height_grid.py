"""Downward ray queries, on a hierarchical XY grid that is subdivided lazily.

BVHTree answers one ray a call; this answers a batch in a few dozen array operations, in double
precision, and its answers do not depend on how far it has been subdivided.
"""

import math
from typing import Protocol

import numpy as np

from ..arrays import Floats, Ints
from .indexing import put_rows, ranges_of
from .raster import cells_under
from .shapes import Window, normals_of

BITS = 40
"""XY positions are quantised to integers of this many bits."""
UNLOADED = -1
MOST_LOADED = 6000
"""The most triangles loaded at once; a node with more is subdivided before it is loaded."""
LEAF_SIZE = 12
SEAM = 2e-6
"""The share of its size by which a triangle is widened, to close cracks left by rounding."""
MOST_PAIRS = 500_000
_FIRST, _SHIFT, _MASK, _START, _COUNT, _DEPTH, _X, _Y, _SIZE = range(9)


class TriangleSource(Protocol):
    """A mesh that can be queried by box."""

    def count(self, window: Window) -> int:
        """About how many triangles are in a window."""

    def corners(self, window: Window) -> Floats:
        """(n, 3, 3) triangles in a window."""


class HeightGrid:
    """A spatial index of triangles by XY position.

    A row of `_nodes` is a node: its first child, the shift and mask that pick a child from a
    position, its slice of `_members`, its depth, its corner, and log2 of its size (0: never
    divide it). A leaf is its own only child, so a whole batch can descend together.
    """

    def __init__(self, bounds: Floats) -> None:
        extent = max(float((bounds[1] - bounds[0])[:2].max()), 1e-9)
        self._origin: Floats = bounds[0, :2] - 0.01 * extent
        self._scale = 2.0**BITS / (1.02 * extent)
        self._nodes: Ints = np.array([[0, 0, 0, 0, UNLOADED, 0, 0, 0, BITS]], np.int64)
        self._members: Ints = np.zeros(1, np.int64)
        self._planes: Floats = np.zeros((1, 9))
        self._plans: Floats = np.zeros((1, 3, 2))
        self._used = {"nodes": 1, "members": 0, "planes": 0}
        self._depth = 0

    def heights(self, source: TriangleSource, points: Floats, depth: float) -> Floats:
        """(n,) z of the first surface at most `depth` below each point, else NaN."""
        owners, z = self.crossings(source, points)
        drop = points[:, 2][owners] - z
        hits = np.flatnonzero((drop >= 0) & (drop <= depth))
        # With repeated indices the last assignment wins, so sort the highest last.
        hits = hits[z[hits].argsort()]
        found = np.full(len(points), np.nan)
        found[owners[hits]] = z[hits]
        return found

    def crossings(self, source: TriangleSource, points: Floats) -> tuple[Ints, Floats]:
        """Every surface on the vertical lines through some points: which line, and its z."""
        leaves = self._leaves(source, points)
        counts, half = leaves[:, _COUNT], len(points) // 2
        if half and counts.sum() > MOST_PAIRS:
            one, other = (self.crossings(source, part) for part in np.split(points, [half]))
            return np.r_[one[0], other[0] + half], np.r_[one[1], other[1]]
        owners, rows = ranges_of(leaves[:, _START], counts)
        x0, y0, z0, ux, uy, vx, vy, uz, vz = self._planes.take(self._members[rows], axis=0).T
        x, y = points[:, 0].repeat(counts) - x0, points[:, 1].repeat(counts) - y0
        u, v = x * ux + y * uy, x * vx + y * vy
        hits = np.flatnonzero((np.minimum(u, v) >= -SEAM) & (u + v <= 1 + SEAM))
        return owners[hits], (z0 + u * uz + v * vz)[hits]

    def _leaves(self, source: TriangleSource, points: Floats) -> Ints:
        steps = (points[:, :2].T - self._origin[:, None]) * self._scale
        x, y = np.fmin(np.fmax(steps, 0), 2.0**BITS - 1).astype(np.int64)
        while True:
            at = np.zeros(len(points), np.int64)
            for _ in range(self._depth):
                first, shift, mask = self._nodes.take(at, axis=0).T[:3]
                at = first + (x >> shift & mask) * (mask + 1) + (y >> shift & mask)
            leaves: Ints = self._nodes.take(at, axis=0)
            if not self._refine(source, at, leaves):
                return leaves

    def _refine(self, source: TriangleSource, at: Ints, leaves: Ints) -> bool:
        """Load unloaded leaves, and subdivide those with many tests. True if anything changed."""
        counts = leaves[:, _COUNT]
        if counts.min() >= 0 and counts.sum() < LEAF_SIZE * len(at) + 1000:
            return False
        nodes, rays = np.unique(at, return_counts=True)
        counts, sizes = self._nodes[nodes, _COUNT], self._nodes[nodes, _SIZE]
        costly = (counts > LEAF_SIZE) & (counts * rays > 1000) & (sizes > 0)
        for node in nodes[counts == UNLOADED].tolist():
            self._load(source, node)
        for node in nodes[costly].tolist():
            start, count = self._nodes[node, [_START, _COUNT]]
            self._bin(node, self._members[start : start + count])
        return bool(costly.any() or (counts == UNLOADED).any())

    def _load(self, source: TriangleSource, node: int) -> None:
        x, y, size = self._nodes[node, _X:].tolist()
        box = np.array([[0, 0, -np.inf], [0, 0, np.inf]])
        box[:, :2] = (np.array([[-1e-3], [1.001]]) * 2.0**size + (x, y)) / self._scale
        box[:, :2] += self._origin
        count = source.count(Window(box))
        middle = box.copy()
        middle[:, :2] = box[:, :2].mean(axis=0)
        # Subdividing does not help where many triangles overlap one point.
        if count > MOST_LOADED and size > 16 and count > 6 * source.count(Window(middle)):
            bits = min(math.ceil(math.log(count / MOST_LOADED, 4)) + 1, 6)
            self._divide(node, bits, 0, np.full(4**bits, UNLOADED))
            return
        corners = source.corners(Window(box))
        normals = normals_of(corners)
        corners = corners[np.abs(normals[:, 2]) > 1e-6 * np.abs(normals).sum(axis=1)]
        start = self._used["planes"]
        self._planes = put_rows(self._planes, start, _planes(corners))
        self._plans = put_rows(self._plans, start, (corners[:, :, :2] - self._origin) * self._scale)
        self._used["planes"] += len(corners)
        self._bin(node, np.arange(start, start + len(corners)))

    def _bin(self, node: int, members: Ints) -> None:
        """Subdivide a node, and bin its triangles into the children."""
        x, y, size = self._nodes[node, _X:].tolist()
        bits = min(max(math.ceil(math.log(len(members) + 1, 4)), 3), 6, size)
        plans = (self._plans[members] - (x, y)) / 2.0 ** (size - bits)
        owners, across, along = cells_under(plans, (2**bits, 2**bits), pad=1e-2)
        cells = (across << bits) + along
        counts = np.bincount(cells, minlength=4**bits)
        start = self._used["members"]
        self._members = put_rows(self._members, start, members[owners[cells.argsort()]])
        self._used["members"] += len(cells)
        first = self._divide(node, bits, start + counts.cumsum() - counts, counts)
        if counts.mean() > 0.4 * len(members) or size - bits < 12:
            self._nodes[first : first + len(counts), _SIZE] = 0

    def _divide(self, node: int, bits: int, starts: Ints | int, counts: Ints) -> int:
        x, y, size = self._nodes[node, _X:].tolist()
        first, index, shift = self._used["nodes"], np.arange(4**bits, dtype=np.int64), size - bits
        children = np.zeros((len(index), 9), np.int64)
        children[:, _FIRST], children[:, _SIZE] = first + index, shift
        children[:, _START], children[:, _COUNT] = starts, counts
        children[:, _DEPTH] = self._nodes[node, _DEPTH] + 1
        children[:, _X] = x + (index >> bits << shift)
        children[:, _Y] = y + (index % 2**bits << shift)
        self._nodes = put_rows(self._nodes, first, children)
        self._nodes[node, :3] = first, shift, 2**bits - 1
        self._used["nodes"] += len(index)
        self._depth = max(self._depth, int(children[0, _DEPTH]))
        return first


def _planes(corners: Floats) -> Floats:
    """(n, 9): a corner, the map from plan to barycentric coordinates, and the edges' rises."""
    first = corners[:, 0].T
    one, other = corners[:, 1].T - first, corners[:, 2].T - first
    inverse = np.array([other[1], -other[0], -one[1], one[0]])
    inverse /= one[0] * other[1] - one[1] * other[0]
    return np.vstack([first, inverse, one[2], other[2]]).T
