"""Rays cast round some places, each in its own frame and in metres of the reference body.

A place is left + i·back of its origin, as its heading faces, and a height is above that origin.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, Mask
from ..math.planar import from_planar, to_planar
from .ground import Ground

AHEAD, BACK = -1j, 1j


@dataclass(frozen=True, eq=False)
class Survey:
    """Arguments broadcast to (frames, ...), and results have that shape."""

    grounds: Sequence[Ground]
    origins: Floats
    """(frames, 3) in the scene."""
    headings: Floats
    size: float
    """Scene units in a metre of the reference body."""

    def only(self, frames: Ints | Mask) -> "Survey":
        return replace(self, origins=self.origins[frames], headings=self.headings[frames])

    def moved(
        self, places: ArrayLike, heights: ArrayLike = 0.0, turns: ArrayLike = 0.0
    ) -> "Survey":
        """The same with each frame moved and turned in its own terms."""
        origins = self.points(np.zeros(len(self.origins)) + np.asarray(places), heights)
        return replace(self, origins=origins, headings=self.headings + np.asarray(turns))

    def points(self, places: ArrayLike, heights: ArrayLike) -> Floats:
        """(frames, ..., 3) in the scene."""
        places, heights = np.broadcast_arrays(places, heights)
        origins = self.origins.reshape(len(self.origins), *[1] * (places.ndim - 1), 3)
        across = to_planar(origins) + self.size * self._turned(places)
        return from_planar(across, origins[..., 2] + self.size * heights)

    def heights(self, places: ArrayLike, top: ArrayLike, depth: float) -> Floats:
        """The first surface at most `depth` below `top`, else NaN."""
        points = self.points(places, top)
        found = [one.heights(points.reshape(-1, 3), depth * self.size) for one in self.grounds]
        drops = points[..., 2] - np.fmax.reduce(found).reshape(points.shape[:-1])
        return np.asarray(np.asarray(top) - drops / self.size)

    def free(self, places: ArrayLike, heights: ArrayLike, ways: ArrayLike, reach: float) -> Floats:
        """How far it is in level directions to a surface; infinite beyond `reach`."""
        places, heights, ways = np.broadcast_arrays(places, heights, ways)
        return self._cast(self.points(places, heights), from_planar(self._turned(ways), 0), reach)

    def overhead(self, places: ArrayLike, heights: ArrayLike, reach: float) -> Floats:
        """The height of the first surface above; infinite beyond `reach`."""
        points = self.points(places, heights)
        up = np.broadcast_to([0.0, 0.0, 1.0], points.shape)
        return np.asarray(self._cast(points, up, reach) + heights)

    def _turned(self, places: Floats) -> Floats:
        return np.asarray(places * np.exp(1j * self.headings).reshape(-1, *[1] * (places.ndim - 1)))

    def _cast(self, points: Floats, ways: Floats, reach: float) -> Floats:
        rays = points.reshape(-1, 3), ways.reshape(-1, 3), reach * self.size
        found = np.min([one.cast(*rays)[0] for one in self.grounds], axis=0)
        return np.asarray(found.reshape(points.shape[:-1]) / self.size)


def run_length(holds: Mask, samples: Floats) -> Floats:
    """How far along even, rising samples of the last axis something holds without a break."""
    count = np.logical_and.accumulate(holds, axis=-1).sum(axis=-1)
    return np.asarray(samples[0] + (count - 1 / 2) * (samples[1] - samples[0]))
