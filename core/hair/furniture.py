"""Capsules that cover a piece of furniture from the top down, such as the back of a chair."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..arrays import Floats
from ..math.planar import to_planar
from .fitting import Capsule

MOST_CAPSULES = 12
_BAND, _THICKEST, _GAP = 0.06, 0.2, 0.12
"""Metres: the height of one layer, the width of one capsule in it, and a gap that parts two."""
_SAMPLES = 6000


def cover(corners: Floats, units: float) -> list[Capsule]:
    """For (n, 3, 3) triangles, with `units` in a metre. Each capsule lies level."""
    sides = corners[:, 1:] - corners[:, :1]
    areas = np.cumsum(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1))
    index = np.arange(_SAMPLES) + 0.5
    picked = np.searchsorted(areas, index / _SAMPLES * areas[-1])
    # A sequence that spreads evenly over a square, folded into each triangle.
    shares = np.outer(index, (0.7548777, 0.5698403)) % 1
    shares = np.where(shares.sum(1, keepdims=True) > 1, 1 - shares, shares)
    points = corners[picked, 0] + (shares[..., None] * sides[picked]).sum(1)
    layers = (corners[..., 2].max() - points[:, 2]) // (_BAND * units)
    found = (it for n in np.unique(layers) for it in _layer(points[layers == n], units))
    return list(islice(found, MOST_CAPSULES))


def _layer(points: Floats, units: float) -> Iterator[Capsule]:
    places = to_planar(points)
    turns = np.exp(1j * np.radians(np.arange(0, 180, 1.5)))
    way = turns[np.ptp((places / turns[:, None]).imag, axis=1).argmin()]
    own = places / way
    count = int(np.ptp(own.imag) / (_THICKEST * units)) + 1
    rows = (own.imag - own.imag.min()) / (np.ptp(own.imag) + 1e-9 * units) * count // 1
    for row in np.unique(rows):
        members = np.flatnonzero(rows == row)
        members = members[np.argsort(own.real[members])]
        for part in np.split(
            members, np.flatnonzero(np.diff(own.real[members]) > _GAP * units) + 1
        ):
            low, high = (complex(end(own.real[part]), end(own.imag[part])) for end in (min, max))
            radius = max((high - low).imag / 2, 0.6 * _BAND * units)
            middle, top = (low + high) / 2 * way, points[part, 2].max()
            # A little proud of the top, or its corners would stand far out of the capsule.
            centre = np.array([middle.real, middle.imag, top - 0.7 * radius])
            half = max((high - low).real / 2 - radius / 2, 0)
            yield Capsule(
                "furniture", -1, centre, np.array([way.real, way.imag, 0]), half, 1.1 * radius
            )
