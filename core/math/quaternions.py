"""Quaternions in batches, as (..., 4) with w first, and their other forms."""

import numpy as np

from ..arrays import Floats
from .planar import wrap
from .vectors import TINY, Y

_GIMBAL_LOCK = 1e-7
"""The cosine of the middle Euler angle below which the other two turn about one axis."""
_NO_TURN = 1e-9
"""The sine of half an angle below which a rotation has no axis."""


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
    locked = level < _GIMBAL_LOCK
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
    angles: Floats = np.unwrap(wrap(chosen), axis=-2)[..., np.argsort([i, j, k])]
    return angles


def to_axis_angles(quaternions: Floats) -> Floats:
    """(..., frames, 4): the angle, then an axis that never reverses between frames."""
    vectors = quaternions[..., 1:]
    sines = np.linalg.norm(vectors, axis=-1, keepdims=True)
    axes = continuous(np.where(sines > _NO_TURN, vectors / np.maximum(sines, TINY), Y))
    halves = np.unwrap(np.arctan2((axes * vectors).sum(axis=-1), quaternions[..., 0]), axis=-1)
    return np.concatenate([2 * halves[..., None], axes], axis=-1)


def _apart(one: Floats, other: Floats) -> Floats:
    total: Floats = np.abs(wrap(one - other)).sum(axis=-1)
    return total


def to_rotation_vectors(matrices: Floats) -> Floats:
    """(..., 3) from (..., 3, 3): the axis times the angle, of half a turn at most."""
    quaternions = to_quaternions(matrices)
    cosine, vectors = quaternions[..., :1], quaternions[..., 1:]
    sine = np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12
    return np.asarray(vectors * np.copysign(2 * np.arctan2(sine, np.abs(cosine)) / sine, cosine))


def from_rotation_vectors(vectors: Floats) -> Floats:
    """(..., 3, 3) from (..., 3)."""
    angle = np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12
    return from_quaternions(np.append(np.cos(angle / 2), vectors * np.sin(angle / 2) / angle, -1))


def blend_rotations(start: Floats, end: Floats, share: Floats) -> Floats:
    """(n, 3, 3) an (n,) share of the shortest way from one rotation to another."""
    way = to_rotation_vectors(start.swapaxes(-1, -2) @ end)
    return np.asarray(start @ from_rotation_vectors(way * share[:, None]))
