"""The ground at one moment, in the solver's space."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ...arrays import Floats
from ...terrain.ground import Ground, Plane
from ...terrain.mesh import TriangleMesh, joined
from ...terrain.shapes import moved_boxes, overlapping
from .space import Space

_KEPT_JOINS = 8
_joins: WeakKeyDictionary[TriangleMesh, dict[object, tuple[TriangleMesh, object]]]
_joins = WeakKeyDictionary()


def moved(matrices: Floats, points: Floats) -> Floats:
    """(..., 3) points through (..., 4, 4) matrices."""
    return np.asarray((matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3])


@dataclass(frozen=True, eq=False)
class Placed:
    """A mesh away from its own place. The rays are moved instead, so that its indexes serve."""

    mesh: TriangleMesh
    matrix: Floats

    def heights(self, points: Floats, depth: float) -> Floats:
        if np.abs(self.matrix[:2, 2]).max() > 1e-7 or self.matrix[2, 2] < 0:
            drops = self.cast(points, np.tile([0, 0, -1.0], (len(points), 1)), depth)[0]
            return np.where(np.isfinite(drops), points[:, 2] - drops, np.nan)
        local = moved(np.linalg.inv(self.matrix), points)
        return np.asarray(self.mesh.heights(local, depth) + (points - local)[:, 2])

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Floats]:
        local, turn = moved(np.linalg.inv(self.matrix), origins), self.matrix[:3, :3]
        distances, normals = self.mesh.cast(local, directions @ turn, reach)
        return distances, normals @ turn.T


@dataclass(frozen=True, eq=False)
class Assembly:
    """A Ground of several rigid pieces. The first is all that stands still in the scene."""

    meshes: list[TriangleMesh]
    matrices: Floats
    """(pieces, 4, 4)."""
    boxes: Floats
    """(pieces, 2, 3) round each mesh as it is placed."""

    @staticmethod
    def of(meshes: list[TriangleMesh], matrices: Floats) -> "Assembly":
        bounds = np.array([mesh.bounds for mesh in meshes])
        return Assembly(meshes, matrices, moved_boxes(bounds, matrices))

    def _near(self, points: Floats, reach: float) -> list[Placed]:
        box = np.array(
            [points.min(0, initial=np.inf) - reach, points.max(0, initial=-np.inf) + reach]
        )
        near = np.flatnonzero(overlapping(self.boxes[:, 0], self.boxes[:, 1], box))
        return [Placed(self.meshes[i], self.matrices[i]) for i in near if self.meshes[i].groups]

    def heights(self, points: Floats, depth: float) -> Floats:
        found = [piece.heights(points, depth) for piece in self._near(points, depth)]
        return np.asarray(np.fmax.reduce([np.full(len(points), np.nan), *found]))

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Floats]:
        distances, normals = np.full(len(origins), np.inf), np.zeros((len(origins), 3))
        for piece in self._near(origins, reach):
            found, facing = piece.cast(origins, directions, reach)
            nearer = found < distances
            distances[nearer], normals[nearer] = found[nearer], facing[nearer]
        return distances, normals

    def whole(self, points: Floats, reach: float) -> TriangleMesh:
        """One mesh of the pieces within reach of some points, kept while they lie the same."""
        return self.join(self._near(points, reach))

    def join(self, pieces: list[Placed]) -> TriangleMesh:
        matrices = [piece.matrix.round(7) + 0.0 for piece in pieces]
        if len(pieces) == 1 and np.array_equal(matrices[0], np.eye(4)):
            return pieces[0].mesh
        known = _joins.setdefault(self.meshes[0], {})
        key = tuple((id(p.mesh), m.tobytes()) for p, m in zip(pieces, matrices, strict=True))
        if key not in known:
            if len(known) >= _KEPT_JOINS:
                del known[next(iter(known))]
            parts = [p.mesh.placed(m) for p, m in zip(pieces, matrices, strict=True)]
            # The movers are held so that no other mesh can come to have their ids.
            known[key] = joined(parts), self.meshes[1:]
        return known[key][0]


@dataclass(frozen=True, eq=False)
class GroundQuery:
    """A Ground in the solver's space."""

    ground: Ground
    """In scene units, at rest relative to the solver's space."""
    space: Space

    @property
    def is_level(self) -> bool:
        return isinstance(self.ground, Plane)

    @cached_property
    def is_flat(self) -> bool:
        """Whether it is all at one height: it may have holes, but nothing to trip or duck for."""
        if isinstance(self.ground, TriangleMesh):
            low, high = self.ground.bounds[:, 2]
            return bool(high - low < 1e-4 * self.space.units)
        return self.is_level

    def heights(self, points: Floats, depth: float) -> Floats:
        found = self.ground.heights(self.space.outward(points), depth * self.space.units)
        return np.asarray((found - self.space.origin[2]) / self.space.units)

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Floats]:
        units = self.space.units
        distances, normals = self.ground.cast(
            self.space.outward(origins), directions, reach * units
        )
        return distances / units, normals

    def around(self, points: Floats, reach: float) -> Ground:
        """A ground, in scene units, to find ways on within reach of (n, 3) solver points."""
        if not isinstance(self.ground, Assembly):
            return self.ground
        return self.ground.whole(self.space.outward(points), reach * self.space.units)

    def without_movers(self) -> Ground:
        """The same with only what stands still in the scene."""
        if not isinstance(self.ground, Assembly):
            return self.ground
        return self.ground.join([Placed(self.ground.meshes[0], self.ground.matrices[0])])
