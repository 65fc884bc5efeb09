"""Rotation matrices in batches, as (..., 3, 3)."""

import numpy as np

from ..arrays import Floats

_TURN = 2 * np.pi


def euler(yaw: Floats, roll: Floats, pitch: Floats) -> Floats:
    """Pitch about X, then roll about Y, then yaw about Z.

    For a body facing -Y, positive is: bowing forward, leaning to its left, turning to its left.
    """
    # Single precision is ten times quicker, and right to a tenth of a micrometre on a limb.
    angles = np.array([yaw - _TURN * np.rint(yaw / _TURN), roll, pitch], np.float32)
    (cy, cr, cp), (sy, sr, sp) = np.cos(angles), np.sin(angles)
    cysr, sysr = cy * sr, sy * sr
    rows = np.empty((3, 3, *cy.shape), np.float32)
    rows[0] = cy * cr, cysr * sp - sy * cp, cysr * cp + sy * sp
    rows[1] = sy * cr, sysr * sp + cy * cp, sysr * cp - cy * sp
    rows[2] = -sr, cr * sp, cr * cp
    return np.ascontiguousarray(rows.transpose(*range(2, rows.ndim), 0, 1), float)


def dot(one: Floats, other: Floats) -> Floats:
    """Of (..., 3) vectors, as (..., 1)."""
    return np.asarray(np.einsum("...i,...i->...", one, other)[..., None])


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt(dot(vectors, vectors) + 1e-18))


def square_to(vectors: Floats, axis: Floats) -> Floats:
    """The unit vectors nearest to `vectors` at right angles to a unit axis."""
    return unit(vectors - axis * dot(vectors, axis))


def cross(one: Floats, other: Floats) -> Floats:
    """`np.cross` without its overhead."""
    after, before = [1, 2, 0], [2, 0, 1]
    return np.asarray(one[..., after] * other[..., before] - one[..., before] * other[..., after])


def swing_between(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one unit vector to another, as two reflections."""
    halfway = unit(start + end)
    first, second = (np.eye(3) - 2 * v[..., :, None] * v[..., None, :] for v in (start, halfway))
    return np.asarray(second @ first)
