"""Finds where characters would bump into each other, at a cost linear in their number."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...math.planar import to_planar

BRUSH = 1.1
"""The share of two half widths within which swinging arms would brush."""
HEADROOM = 3.0
"""The share of two half widths of height at which one passes over the other."""
_NEIGHBOURS = 6
"""Each character is compared with this many others in its cell."""
_SHIFTS = (0, 0.5, 0.5j, 0.5 + 0.5j)
"""Two points less than half a cell apart share a cell in one of these grids."""
_CELLS = 1 << 20


class Encounter(NamedTuple):
    """Two characters, by index, who are too close from one row up to another."""

    first: int
    end: int
    one: int
    other: int


def encounters(roots: Floats, radii: Floats, stride: int) -> list[Encounter]:
    """In order of time, from (characters, frames, 3) roots.

    Pairs are found on every `stride`th frame, and then compared on all of them.
    """
    sampled = to_planar(roots[:, ::stride])
    step = np.abs(np.diff(sampled, axis=1)).max(initial=0)
    found: list[Encounter] = []
    for one, other in _near_pairs(sampled.T, 2 * BRUSH * radii.max() + step):
        found += [Encounter(*rows, one, other) for rows in clashes(roots, radii, one, other)]
    return sorted(found)


def clashes(roots: Floats, radii: Floats, one: int, other: int) -> Iterator[tuple[int, int]]:
    """The first row of each time that two are too close, and the row after it."""
    offsets, room = roots[one] - roots[other], radii[one] + radii[other]
    close = (np.abs(to_planar(offsets)) < BRUSH * room) & (np.abs(offsets[:, 2]) < HEADROOM * room)
    for first, end in np.flatnonzero(np.diff(close, prepend=False, append=False)).reshape(-1, 2):
        yield int(first), int(end)


def _near_pairs(places: Floats, reach: float) -> list[list[int]]:
    """The pairs of columns of (frames, characters) x + iy that are ever within reach."""
    count = places.shape[1]
    codes: list[Ints] = []
    for shift in _SHIFTS:
        cells = places / (2 * reach) + shift
        x, y = (np.floor(axis).astype(np.int64) % _CELLS for axis in (cells.real, cells.imag))
        order = np.argsort(x * _CELLS + y, axis=1, kind="stable").astype(np.int64)
        ordered = np.take_along_axis(places, order, axis=1)
        for step in range(1, min(_NEIGHBOURS + 1, count)):
            near = np.abs(ordered[:, step:] - ordered[:, :-step]) < reach
            one, other = order[:, :-step][near], order[:, step:][near]
            codes.append(np.unique(np.minimum(one, other) * count + np.maximum(one, other)))
    pairs: list[list[int]] = np.transpose(divmod(np.unique(np.concatenate(codes)), count)).tolist()
    return pairs
