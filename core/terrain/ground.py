"""The interfaces through which the motion queries surfaces."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Floats


class Ground(Protocol):
    """Surfaces in world space and scene units. Faces count from both sides."""

    def heights(self, points: Floats, depth: float) -> Floats:
        """(n,) z of the first surface at most `depth` below each of (n, 3) points, else NaN."""

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Floats]:
        """Follow (n, 3) rays with unit directions for at most `reach`.

        Returns (n,) distances, infinite for a miss, and (n, 3) unit normals that face the ray.
        """


class Surface(Ground, Protocol):
    """Ground that a hand can find, however thin it is."""

    def nearest(self, points: Floats, reach: float) -> tuple[Floats, Floats]:
        """The nearest place to each of (n, 3) points, NaN beyond `reach`.

        Returns (n, 3) places, and (n, 3) unit normals of their faces on the points' side.
        """


@dataclass(frozen=True)
class Plane:
    """An endless level floor."""

    height: float = 0.0

    def heights(self, points: Floats, depth: float) -> Floats:
        drop = points[:, 2] - self.height
        return np.where((drop >= 0) & (drop <= depth), self.height, np.nan)

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Floats]:
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = (self.height - origins[:, 2]) / directions[:, 2]
        normals = np.zeros((len(origins), 3))
        normals[:, 2] = np.where(directions[:, 2] > 0, -1.0, 1.0)
        return np.where((distances >= 0) & (distances <= reach), distances, np.inf), normals

    def nearest(self, points: Floats, reach: float) -> tuple[Floats, Floats]:
        above = points[:, 2:] - self.height
        up = np.where(np.abs(above) <= reach, np.array([0.0, 0.0, 1.0]), np.nan)
        return points - above * up, np.where(above < 0, -up, up)
