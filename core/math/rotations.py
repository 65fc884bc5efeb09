"""Rotation matrices in batches, as (..., 3, 3)."""

import numpy as np

from ..arrays import Floats
from .planar import TAU
from .vectors import X, Y, cross, dot, square_to, unit

_OPPOSITE = 1e-6
"""Radians from opposite within which two directions have no one shortest turn."""


def euler(yaw: Floats, roll: Floats, pitch: Floats) -> Floats:
    """Pitch about X, then roll about Y, then yaw about Z.

    For a body facing -Y, positive is: bowing forward, leaning to its left, turning to its left.
    """
    return np.ascontiguousarray(matrices(euler_planes(yaw, roll, pitch)), float)


def matrices(planes: Floats) -> Floats:
    """A view of (3, 3, ...) rotations as (..., 3, 3)."""
    return planes.transpose(*range(2, planes.ndim), 0, 1)


def turned_planes(planes: Floats, *turns: tuple[int, Floats]) -> Floats:
    """(3, 3, ...) rotations, each turned further about its own axes: 0 to 2, and radians."""
    planes = planes.copy()
    for axis, radians in turns:
        single = np.asarray(radians, np.float32)
        cos, sin = np.cos(single), np.sin(single)
        one, other = planes[:, (axis + 1) % 3], planes[:, (axis + 2) % 3]
        one[:], other[:] = one * cos + other * sin, other * cos - one * sin
    return planes


def euler_planes(yaw: Floats, roll: Floats, pitch: Floats) -> Floats:
    """As `euler`, as (3, 3, ...): whole arrays of one entry are far quicker to work on."""
    # Single precision is ten times quicker, and right to a tenth of a micrometre on a limb.
    angles = np.array([yaw - TAU * np.rint(yaw / TAU), roll, pitch], np.float32)
    (cy, cr, cp), (sy, sr, sp) = np.cos(angles), np.sin(angles)
    cysr, sysr = cy * sr, sy * sr
    rows = np.empty((3, 3, *cy.shape), np.float32)
    rows[0] = cy * cr, cysr * sp - sy * cp, cysr * cp + sy * sp
    rows[1] = sy * cr, sysr * sp + cy * cp, sysr * cp - cy * sp
    rows[2] = -sr, cr * sp, cr * cp
    return rows


def about(axis: Floats, angles: Floats | float) -> Floats:
    """(..., 3, 3): turns about one unit axis."""
    x, y, z = axis
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    turn = np.asarray(angles, float)[..., None, None]
    turns: Floats = np.eye(3) + np.sin(turn) * skew + (1 - np.cos(turn)) * (skew @ skew)
    return turns


def orthonormal(nearly: Floats) -> Floats:
    """Blended rotations as true ones, with Z, along which a limb's bones lie, kept."""
    z = unit(nearly[..., 2])
    x = square_to(nearly[..., 0] + cross(nearly[..., 1], z), z)
    return np.stack([x, cross(z, x), z], axis=-1)


def swing_between(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one direction to another, as two reflections. None for a zero."""
    start, end = unit(start), unit(end)
    start, end = start * (dot(end, end) > 0.5), end * (dot(start, start) > 0.5)
    halfway = start + end
    opposite = dot(halfway, halfway) < _OPPOSITE**2
    if opposite.any():
        axis = np.where(np.abs(start[..., 1:2]) < 0.9, Y, X)
        halfway = np.where(opposite, cross(axis, start), halfway)
    halfway = unit(halfway)
    first, second = (np.eye(3) - 2 * v[..., :, None] * v[..., None, :] for v in (start, halfway))
    return np.asarray(second @ first)
