"""Characters who pass through each other."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats

_NEIGHBOURS = 8
"""Each character is compared with this many in sorted order, which keeps the cost linear."""
_AXIS = np.array([np.cos(0.6), np.sin(0.6), 0.0])
"""The direction to sort along: askew, as people line up along X and Y."""
_CLOSEST = 0.3
"""Leg lengths between two roots at which the trunks are inside each other."""


def first_overlaps(roots: Sequence[Floats], legs: Sequence[float]) -> dict[int, tuple[int, int]]:
    """For each character who overlaps another: that other's index and the first row.

    `roots` are (frames, 3) from the same first frame; the last row of each holds.
    """
    if len(roots) < 2:
        return {}
    rows, sizes = np.arange(max(map(len, roots))), np.array(legs)
    places = np.stack([root[rows.clip(max=len(root) - 1)] for root in roots], axis=1)
    order = np.argsort(places @ _AXIS, axis=1)
    places, sizes = np.take_along_axis(places, order[..., None], axis=1), sizes[order]
    found = []
    for step in range(1, min(_NEIGHBOURS + 1, len(roots))):
        apart, size = places[:, step:] - places[:, :-step], (sizes[:, step:] + sizes[:, :-step]) / 2
        near = np.hypot(apart[..., 0], apart[..., 1]) < _CLOSEST * size
        row, column = np.nonzero(near & (np.abs(apart[..., 2]) < size))
        one, other = order[row, column], order[row, column + step]
        found += [np.stack([row, one, other], axis=1), np.stack([row, other, one], axis=1)]
    pairs = np.concatenate(found)
    pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
    firsts = pairs[np.unique(pairs[:, 1], return_index=True)[1]]
    return {one: (other, row) for row, one, other in firsts.tolist()}
