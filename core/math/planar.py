"""Angles, and positions on the ground plane as complex numbers x + iy.

A heading h has its left at e^ih and its front at -i e^ih.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints

TAU = 2 * math.pi


def wrap(angle: Any) -> Any:
    """The same angle between -π and π."""
    return (angle + math.pi) % TAU - math.pi


def phasor(angle: Any) -> Any:
    """e^(i·angle) for an array, good to 1e-7 and several times quicker than `np.exp`."""
    single = (angle - TAU * np.rint(angle * (1 / TAU))).astype(np.float32)
    turn = np.empty(single.shape, complex)
    turn.real, turn.imag = np.cos(single), np.sin(single)
    return turn


def cosine(turns: Floats) -> Floats:
    """Of an angle in whole turns, as quick and as exact as `phasor`."""
    return np.asarray(np.cos(TAU * (turns - np.rint(turns)).astype(np.float32)), float)


def to_planar(points: Floats) -> Floats:
    """x + iy of (..., 3) points."""
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def from_planar(places: ArrayLike, heights: ArrayLike) -> Floats:
    """(..., 3) points from x + iy and z."""
    places = np.asarray(places)
    points = np.empty((*places.shape, 3))
    points[..., 0], points[..., 1], points[..., 2] = places.real, places.imag, heights
    return points


def heading_of(direction: complex) -> float:
    return math.atan2(direction.real, -direction.imag)


def corner_reach(cut: float, change: complex) -> float:
    """How far each way a corner may be rounded for the path to miss it by `cut`."""
    return cut / (3 / 16 * abs(change) + 1e-9)


def corner_offset(change: complex, reach: float, shares: Floats) -> Floats:
    """What rounds a change of unit direction, at shares from -1 to 1 of `reach` from the corner."""
    rest = 1 - np.abs(shares)
    return np.asarray(change * reach * rest**3 * (4 - rest) / 16)


def simplified(points: Floats, tolerance: float) -> Ints:
    """The indices of the x + iy points that keep a line within a tolerance (Douglas-Peucker)."""
    keep, spans = [0, len(points) - 1], [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        chord, offsets = points[last] - points[first], points[first + 1 : last] - points[first]
        share = ((offsets * np.conj(chord)).real / (abs(chord) ** 2 + 1e-18)).clip(0, 1)
        misses = np.abs(offsets - share * chord)
        if misses.max() > tolerance:
            worst = first + 1 + int(misses.argmax())
            keep.append(worst)
            spans += [(first, worst), (worst, last)]
    return np.array(sorted(set(keep)))
