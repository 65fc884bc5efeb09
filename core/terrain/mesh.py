"""Ground made of triangles."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from .height_grid import HeightGrid
from .shapes import Copies, Shape, Window, consolidated
from .triangles import first_hits, meet_planes, nearest_on

MOST_TESTS = 200_000
"""Rays times triangles that are tested at once; a larger batch is halved."""


class TriangleMesh:
    """A `Ground` of (n, 3) vertices and (m, 3) triangles, which need not be welded or oriented.

    It is immutable, and builds its spatial indexes lazily.
    """

    parts: Sequence[tuple[str, Copies]] = ()
    """The same triangles by the name of their object, for messages; empty where unknown."""

    def __init__(self, vertices: Floats, triangles: Ints) -> None:
        self._adopt([Copies(Shape(vertices, triangles), np.eye(4)[None])])

    @classmethod
    def of_copies(cls, groups: Sequence[Copies]) -> Self:
        """A mesh of placed shapes, which keeps whatever indexes the large ones have."""
        mesh = cls.__new__(cls)
        mesh._adopt(groups)
        return mesh

    def _adopt(self, groups: Sequence[Copies]) -> None:
        self.groups = consolidated(groups)
        boxes = [[g.boxes[:, 0].min(axis=0), g.boxes[:, 1].max(axis=0)] for g in self.groups]
        self._boxes = np.reshape(boxes, (-1, 2, 3))

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3) lowest and highest corner; zeros for a mesh with no triangles."""
        if not self.groups:
            return np.zeros((2, 3))
        return np.array([self._boxes[:, 0].min(axis=0), self._boxes[:, 1].max(axis=0)])

    @cached_property
    def _height_grid(self) -> HeightGrid:
        return HeightGrid(self.bounds)

    def placed(self, matrix: Floats) -> Self:
        """A copy transformed by a (4, 4) matrix."""
        return self.of_copies([Copies(g.shape, matrix @ g.matrices) for g in self.groups])

    def count(self, window: Window) -> int:
        """No fewer than the triangles in a window, found without listing them."""
        return sum(self.groups[index].count(window) for index in window.select(self._boxes))

    def corners(self, window: Window) -> Floats:
        """(n, 3, 3) triangles whose boxes reach into a window, in the window's space."""
        near = [self.groups[index] for index in window.select(self._boxes)]
        parts = [window.crop(group.corners(window)) for group in near]
        return np.concatenate(parts) if parts else np.zeros((0, 3, 3))

    def heights(self, points: Floats, depth: float) -> Floats:
        """(n,) z of the first surface at most `depth` below each of (n, 3) points, else NaN."""
        if not len(points):
            return np.zeros(0)
        return self._height_grid.heights(self, np.asarray(points, float), depth)

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Floats]:
        """(n,) distances along unit rays, infinite past `reach`, and normals that face them."""
        origins, directions = np.asarray(origins, float), np.asarray(directions, float)
        distances, normals = np.full(len(origins), np.inf), np.zeros((len(origins), 3))
        near, far = self._within_bounds(origins, directions, reach)
        rays = np.flatnonzero(near <= far)
        pending = [(rays, near[rays], far[rays])]
        while pending:
            rays, near, far = pending.pop()
            flying = np.isinf(distances[rays])
            rays, near, far = rays[flying], near[flying], far[flying]
            if not len(rays):
                continue
            starts, ways = origins[rays], directions[rays]
            ends = np.concatenate([starts + ways * near[:, None], starts + ways * far[:, None]])
            box = np.array([ends.min(axis=0) - self._slack, ends.max(axis=0) + self._slack])
            found = self._first_hits(box, starts, ways, near, far)
            if found is None:
                pending += _halves(rays, near, far, ends)
            else:
                hit, corners = found
                distances[rays[hit]], normals[rays[hit]] = meet_planes(
                    corners, starts[hit], ways[hit]
                )
        return distances, normals

    def levels(self, x: float, y: float) -> Floats:
        """The z of every surface on one vertical line, from the bottom up."""
        return np.sort(self._height_grid.crossings(self, np.array([[x, y, 0.0]]))[1])

    def nearest(self, points: Floats, reach: float) -> tuple[Floats, Floats]:
        """The nearest place to each of (n, 3) points, NaN beyond `reach`, and its face's normal."""
        points = np.asarray(points, float)
        places, normals = np.full(points.shape, np.nan), np.full(points.shape, np.nan)
        asked = np.flatnonzero(np.isfinite(points).all(axis=1))
        farthest = np.abs(points[asked, None] - self.bounds).sum(axis=2).max(initial=0)
        reach = min(reach, 2 * float(farthest))
        # Most answers lie close by, so a long reach is tried only for what is left.
        for radius in reach / 4.0 ** np.arange(3, -1, -1):
            pending = [asked] if len(asked) else []
            while pending:
                some = pending.pop()
                box = np.array(
                    [points[some].min(axis=0) - radius, points[some].max(axis=0) + radius]
                )
                if len(some) > 1 and self.count(Window(box)) * len(some) > MOST_TESTS:
                    pending += np.array_split(some, 2)
                else:
                    places[some], normals[some] = nearest_on(
                        self.corners(Window(box)), points[some]
                    )
            asked = asked[~(np.linalg.norm(places[asked] - points[asked], axis=1) <= radius)]
        places[asked] = normals[asked] = np.nan
        return places, normals

    @cached_property
    def _slack(self) -> float:
        return 1e-9 * float(np.abs(self.bounds).max())

    def _within_bounds(
        self, origins: Floats, directions: Floats, reach: float
    ) -> tuple[Floats, Floats]:
        box = self.bounds + np.array([[-1000], [1000]]) * self._slack
        one, other = (box[:, None] - origins) / np.where(directions == 0, 1e-30, directions)
        near, far = np.minimum(one, other).max(axis=1), np.maximum(one, other).min(axis=1)
        return np.maximum(near, 0), np.minimum(far, reach)

    def _first_hits(
        self, box: Floats, origins: Floats, directions: Floats, near: Floats, far: Floats
    ) -> tuple[Ints, Floats] | None:
        """The rays that hit something in a box and the triangles hit; None if it holds too many."""
        window = Window(box)
        if self._divisible(box, origins) and self.count(window) * len(origins) > MOST_TESTS:
            return None
        corners = self.corners(window)
        rays, faces = first_hits(corners, origins, directions, near, far)
        return rays, corners[faces]

    def _divisible(self, box: Floats, origins: Floats) -> bool:
        return len(origins) > 1 or bool((box[1] - box[0]).max() > 1e5 * self._slack)


def _halves(
    rays: Ints, near: Floats, far: Floats, ends: Floats
) -> list[tuple[Ints, Floats, Floats]]:
    """Split a batch by distance or by rays. The half to cast first is last, for a stack."""
    middles = (ends[: len(rays)] + ends[len(rays) :]) / 2
    apart = np.ptp(middles, axis=0)
    if len(rays) == 1 or (far - near).max() > 2 * apart.max() > 0:
        half = (near + far) / 2
        return [(rays, half, far), (rays, near, half)]
    parts = np.array_split(middles[:, apart.argmax()].argsort(), 2)
    return [(rays[part], near[part], far[part]) for part in parts]


def joined(meshes: Sequence[TriangleMesh]) -> TriangleMesh:
    """One mesh with the surfaces of several."""
    kind = type(meshes[0]) if meshes else TriangleMesh
    return kind.of_copies([group for mesh in meshes for group in mesh.groups])
