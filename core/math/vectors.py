"""Vectors in batches, as (..., 3)."""

import numpy as np

from ..arrays import Floats

X, Y, Z = np.eye(3)
TINY = 1e-12
"""Added to a divisor that may be zero."""


def dot(one: Floats, other: Floats) -> Floats:
    """Of (..., 3) vectors, as (..., 1)."""
    return np.asarray(np.einsum("...i,...i->...", one, other)[..., None])


def length(vector: Floats) -> float:
    """Of one vector."""
    return float(np.sqrt(vector @ vector))


def unit(vectors: Floats) -> Floats:
    """At length one; a zero vector stays zero."""
    return np.asarray(vectors / np.sqrt(dot(vectors, vectors) + 1e-18))


def across(vectors: Floats, axis: Floats) -> Floats:
    """The part of `vectors` at right angles to a unit axis."""
    return np.asarray(vectors - axis * dot(vectors, axis))


def square_to(vectors: Floats, axis: Floats) -> Floats:
    """The unit vectors nearest to `vectors` at right angles to a unit axis."""
    return unit(across(vectors, axis))


def cross(one: Floats, other: Floats) -> Floats:
    """`np.cross` without its overhead."""
    after, before = [1, 2, 0], [2, 0, 1]
    return np.asarray(one[..., after] * other[..., before] - one[..., before] * other[..., after])


def angle(one: Floats, other: Floats) -> float:
    """Radians between two vectors."""
    return float(np.arccos(min(1.0, max(-1.0, float(unit(one) @ unit(other))))))


def angle_about(axis: Floats, start: Floats, end: Floats) -> float:
    """Signed radians about a unit axis from one vector to another."""
    return float(np.arctan2(np.cross(start, end) @ axis, across(start, axis) @ end))


def nearest_axis(direction: Floats) -> Floats:
    """The one of ±X, ±Y and ±Z that is nearest."""
    axis = int(np.abs(direction).argmax())
    return np.asarray(np.eye(3)[axis] * np.sign(direction[axis]))
