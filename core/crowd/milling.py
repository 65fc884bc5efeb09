"""Goals for a dense crowd that has nowhere to go, which keep it spread evenly over its floor.

Everyone goes one way round, as streams that cross would jam, at about their own distance from the
middle.
"""

import numpy as np

from ..arrays import Floats
from ..math.planar import to_planar
from .people import Rng

_LEG, _OFF_EDGE, _KEEPING = 3.0, 0.35, 0.7
"""Metres to the next goal and from the edge, and what each metre off one's own ring costs."""
_STRAYING = 0.4
"""Metres by which a goal may lie off that ring, at one person a square metre."""
_CANDIDATES, _BEST = 200, 6
"""The places that are compared, and those that are offered."""


class Milling:
    def __init__(self, places: Floats, density: float, keep: int) -> None:
        """`places` are (n, 3) on the floor, in the planner's space."""
        low, high = places[:, :2].min(axis=0), places[:, :2].max(axis=0)
        self._middle, self._half = complex(*(low + high) / 2), (high - low) / 2 + 1e-9
        self._places, self._keep, self._straying = places, keep, _STRAYING / density
        self._rings: dict[int, float] = {}

    def start(self, index: int, point: Floats) -> None:
        self._rings[index] = min(float(self._ring(point)), self._half.min() - _OFF_EDGE)

    def ranked(self, index: int, point: Floats, rng: Rng) -> Floats:
        """(n, 3) goals for a person, the best first."""
        places = self._places[np.abs(to_planar(self._places - point)) < 1.5 * _LEG]
        every = len(places) // _CANDIDATES + 1
        places = places[rng.index(every) :: every]
        offsets, own = to_planar(places - point) + 1e-9, to_planar(point) - self._middle
        x, y = np.array([own.real, own.imag]) ** 3 / self._half**4
        onward = -1j * self._keep * np.exp(1j * np.arctan2(y, x))
        ring = self._rings[index] + rng.between(-1, 1) * self._straying
        scores = (offsets / np.abs(offsets) / onward).real - np.abs(np.abs(offsets) / _LEG - 1)
        scores -= _KEEPING * np.abs(self._ring(places) - ring) + 2 * (np.abs(offsets) < _LEG / 2)
        return np.asarray(places[np.argsort(-scores)[:_BEST]])

    def _ring(self, points: Floats) -> Floats:
        """Metres from the middle across the floor's width, alike on a box with round corners."""
        own = to_planar(points) - self._middle
        share = ((own.real / self._half[0]) ** 4 + (own.imag / self._half[1]) ** 4) ** 0.25
        return np.asarray(share * self._half.min())
