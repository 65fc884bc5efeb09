"""Rotations as 3x3 matrices and as quaternions, which put w first."""

import numpy as np

from ..arrays import Floats

X, Y, Z = np.eye(3)
TINY = 1e-12


def unit(vector: Floats) -> Floats:
    """The vector at length one; a zero vector stays zero."""
    return vector / max(length(vector), TINY)


def length(vector: Floats) -> float:
    """The length of one vector."""
    return float(np.sqrt(vector @ vector))


def across(vector: Floats, axis: Floats) -> Floats:
    """The part of a vector, or of (n, 3) vectors, that is square to a unit axis."""
    rest: Floats = vector - (vector @ axis)[..., None] * axis
    return rest


def angle(one: Floats, other: Floats) -> float:
    """Radians between two vectors."""
    return float(np.arccos(min(1.0, max(-1.0, float(unit(one) @ unit(other))))))


def angle_about(axis: Floats, start: Floats, end: Floats) -> float:
    """Signed radians about a unit axis from one vector to another."""
    return float(np.arctan2(np.cross(start, end) @ axis, across(start, axis) @ end))


def about(axis: Floats, angles: Floats | float) -> Floats:
    """(..., 3, 3): turns about one unit axis."""
    x, y, z = axis
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    turn = np.asarray(angles, float)[..., None, None]
    matrices: Floats = np.eye(3) + np.sin(turn) * cross + (1 - np.cos(turn)) * (cross @ cross)
    return matrices


def between(start: Floats, end: Floats) -> Floats:
    """The smallest rotation that points one vector along another."""
    start, end = unit(start), unit(end)
    axis = np.cross(start, end)
    sine, cosine = length(axis), float(start @ end)
    if sine < 1e-9:
        axis = across(Y if abs(start[1]) < 0.9 else X, start)
    return about(unit(axis), float(np.arctan2(sine, cosine)))


def _product_table() -> Floats:
    """(4, 4, 4): component k of the product of the unit quaternions i and j."""
    table = np.zeros((4, 4, 4))
    for i in range(4):
        table[i, i, 0] = -1
        table[0, i, i] = table[i, 0, i] = 1
    for i, j, k in ((1, 2, 3), (2, 3, 1), (3, 1, 2)):
        table[i, j, k], table[j, i, k] = 1, -1
    return table


PRODUCT = _product_table()
CONJUGATE = np.array([1.0, -1, -1, -1])
# A matrix is linear in the sixteen products of its quaternion's components, and the reverse.
_TO_MATRIX = np.einsum("ivm,mjk,j->ijkv", PRODUCT, PRODUCT, CONJUGATE)[:, :, 1:, 1:]
_TO_MATRIX = ((_TO_MATRIX + _TO_MATRIX.transpose(1, 0, 2, 3)) / 2).reshape(16, 9)


def multiply(one: Floats, other: Floats) -> Floats:
    """The products of (..., 4) quaternions."""
    pairs = one[..., :, None] * other[..., None, :]
    products: Floats = pairs.reshape(-1, 16) @ PRODUCT.reshape(16, 4)
    return products.reshape(*pairs.shape[:-2], 4)


def from_quaternions(quaternions: Floats) -> Floats:
    """(..., 3, 3) from (..., 4) unit quaternions."""
    pairs = quaternions[..., :, None] * quaternions[..., None, :]
    matrices: Floats = pairs.reshape(-1, 16) @ _TO_MATRIX
    return matrices.reshape(*quaternions.shape[:-1], 3, 3)


def to_quaternions(matrices: Floats) -> Floats:
    """(..., 4) from (..., 3, 3), each with its largest component positive."""
    pairs = matrices.reshape(-1, 9) @ _TO_MATRIX.T
    pairs[:, ::5] += 1
    rows = pairs.reshape(-1, 4)[pairs[:, ::5].argmax(axis=1) + 4 * np.arange(len(pairs))]
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    quaternions: Floats = rows.reshape(*matrices.shape[:-2], 4)
    return quaternions


def continuous(quaternions: Floats) -> Floats:
    """(..., frames, 4) with each on the same side as the one before, and the first w positive."""
    dots = np.empty(quaternions.shape[:-1])
    dots[..., :1] = quaternions[..., :1, 0]
    dots[..., 1:] = np.einsum("...i,...i->...", quaternions[..., 1:, :], quaternions[..., :-1, :])
    signed: Floats = quaternions * np.cumprod(np.where(dots < 0, -1.0, 1.0), axis=-1)[..., None]
    return signed


def to_eulers(quaternions: Floats, order: str) -> Floats:
    """(..., frames, 3) angles about X, Y and Z in one of Blender's orders, free of jumps."""
    i, j, k = ("XYZ".index(axis) for axis in order)
    sign = 1.0 if (j - i) % 3 == 1 else -1.0
    m = from_quaternions(quaternions)
    level = np.hypot(m[..., i, i], m[..., j, i])
    locked = level < 1e-7
    first = np.where(
        locked, np.arctan2(-m[..., j, k], m[..., j, j]), np.arctan2(m[..., k, j], m[..., k, k])
    )
    last = np.where(locked, 0.0, np.arctan2(m[..., j, i], m[..., i, i]))
    near = sign * np.stack([first, np.arctan2(-m[..., k, i], level), last], axis=-1)
    # Every rotation has a second set of angles; a bone that passes 90 degrees changes to it.
    far = near * [1, -1, 1] + np.pi
    before = np.concatenate([np.zeros_like(near[..., :1, :]), near[..., :-1, :]], axis=-2)
    changes = _apart(far, before) < _apart(near, before)
    chosen = np.where((np.cumsum(changes, axis=-1) % 2 == 1)[..., None], far, near)
    angles: Floats = np.unwrap(_wrapped(chosen), axis=-2)[..., np.argsort([i, j, k])]
    return angles


def to_axis_angles(quaternions: Floats) -> Floats:
    """(..., frames, 4): the angle, then an axis that never reverses between frames."""
    vectors = quaternions[..., 1:]
    sines = np.linalg.norm(vectors, axis=-1, keepdims=True)
    axes = continuous(np.where(sines > 1e-9, vectors / np.maximum(sines, TINY), Y))
    halves = np.unwrap(np.arctan2((axes * vectors).sum(axis=-1), quaternions[..., 0]), axis=-1)
    return np.concatenate([2 * halves[..., None], axes], axis=-1)


def _wrapped(angles: Floats) -> Floats:
    return (angles + np.pi) % (2 * np.pi) - np.pi


def _apart(one: Floats, other: Floats) -> Floats:
    total: Floats = np.abs(_wrapped(one - other)).sum(axis=-1)
    return total
