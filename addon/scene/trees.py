"""Ground whose rays go through Blender's BVHTree."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.arrays import Floats, Ints
from ...core.terrain.mesh import TriangleMesh
from ...core.terrain.shapes import Window

ROOMY = 4000
"""A tree takes in its surroundings for as long as it has no more triangles than this."""
MOST_TRIANGLES = 60_000
MOST_TREES = 64
_Key = tuple[int, int, int]


class TreeMesh(TriangleMesh):
    """A mesh that builds a tree for each square of the plan in which rays are cast.

    A tree is in single precision, so it is built about its own corner and only chooses the
    triangle: the distance is then as good 10 km out as at the origin.
    """

    @cached_property
    def _trees(self) -> dict[_Key, tuple[Any, Floats, Floats]]:
        return {}

    @cached_property
    def _counts(self) -> dict[_Key, int]:
        return {}

    def _first_hits(
        self, box: Floats, origins: Floats, directions: Floats, near: Floats, far: Floats
    ) -> tuple[Ints, Floats] | None:
        level = math.frexp(float((box[1] - box[0])[:2].max()) / self._extent)[1]
        level = min(max(level, -20), 0)
        while level < 0 and self._count(self._key(box, level + 1)) <= ROOMY:
            level += 1
        key = self._key(box, level)
        if self._count(key) > MOST_TRIANGLES and level > -20:
            return None
        tree, corners, origin = self._tree(key)
        scale, lead = 1 / (self._extent * 2.0**level), 1e-6 * self._extent * 2.0**level
        near = np.maximum(near - lead, 0)
        starts = ((origins + directions * near[:, None] - origin) * scale).tolist()
        reaches = ((far + lead - near) * scale).tolist()
        hits = map(tree.ray_cast, starts, directions.tolist(), reaches)
        faces = np.array([-1 if hit[2] is None else hit[2] for hit in hits])
        rays = np.flatnonzero(faces >= 0)
        return rays, corners[faces[rays]]

    @cached_property
    def _extent(self) -> float:
        return max(float((self.bounds[1] - self.bounds[0]).max()), 1e-9)

    def _key(self, box: Floats, level: int) -> _Key:
        """Squares overlap by half, so one of them holds any box that is no wider than a step."""
        x, y = ((box[0] - self.bounds[0])[:2] / (self._extent * 2.0**level)).tolist()
        return (0, 0, 0) if level >= 0 else (level, math.floor(x), math.floor(y))

    def _window(self, key: _Key) -> Window:
        level, x, y = key
        box = self.bounds.copy()
        box[:, :2] = box[0, :2] + self._extent * 2.0**level * np.array([[x, y], [x + 2, y + 2]])
        return Window(box)

    def _count(self, key: _Key) -> int:
        if key not in self._counts:
            self._counts[key] = self.count(self._window(key))
        return self._counts[key]

    def _tree(self, key: _Key) -> tuple[Any, Floats, Floats]:
        entry = self._trees.pop(key, None)
        if entry is None:
            window = self._window(key)
            corners, origin = self.corners(window), window.box[0]
            local = (corners.reshape(-1, 3) - origin) / (self._extent * 2.0 ** key[0])
            faces = np.arange(len(local)).reshape(-1, 3).tolist()
            entry = BVHTree.FromPolygons(local.tolist(), faces, all_triangles=True), corners, origin
        self._trees[key] = entry
        if len(self._trees) > MOST_TREES:
            del self._trees[next(iter(self._trees))]
        return entry
