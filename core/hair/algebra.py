"""Vectors (3, ...) and quaternions (4, ...; w first) with the component on the first axis.

The solver is limited by the number of NumPy calls when strands are few and by memory traffic when
they are many. This layout serves both: each call runs over whole rows of strands.
"""

import numpy as np

from ..arrays import Floats
from ..math.quaternions import to_quaternions

TINY = 1e-12
MANY = 8000
"""Values in an array, past which copying it costs more than a few extra calls."""

_CROSS_LEFT = np.array([1, 2, 0, 2, 0, 1])
_CROSS_RIGHT = np.array([2, 0, 1, 1, 2, 0])
# Row i of the matrix of left multiplication by q, as indices into (q, -q).
_PRODUCT = np.array([[0, 5, 6, 7], [1, 0, 7, 2], [2, 3, 0, 5], [3, 6, 1, 0]])


def dot(a: Floats, b: Floats) -> Floats:
    """The scalar product."""
    product: Floats = np.add.reduce(a * b, 0)
    return product


def norm(a: Floats) -> Floats:
    """The length."""
    length: Floats = np.sqrt(dot(a, a))
    return length


def unit(a: Floats) -> Floats:
    """The direction; zero stays zero."""
    direction: Floats = a / (norm(a) + TINY)
    return direction


def cross(a: Floats, b: Floats) -> Floats:
    """The vector product."""
    if a.size > MANY or b.size > MANY:
        return np.array([a[j] * b[k] - a[k] * b[j] for j, k in ((1, 2), (2, 0), (0, 1))])
    terms = a.take(_CROSS_LEFT, 0) * b.take(_CROSS_RIGHT, 0)
    product: Floats = terms[:3] - terms[3:]
    return product


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation `b` followed by `a`."""
    if a.size > MANY or b.size > MANY:
        vector = a[0] * b[1:] + b[0] * a[1:] + cross(a[1:], b[1:])
        return np.concatenate(((a[0] * b[0] - dot(a[1:], b[1:]))[None], vector))
    matrix = np.concatenate((a, -a)).take(_PRODUCT, 0)
    product: Floats = np.add.reduce(matrix * b, 1)
    return product


def inverse(q: Floats) -> Floats:
    """The opposite rotation."""
    opposite = -q
    opposite[0] = q[0]
    return opposite


def rotate(q: Floats, v: Floats) -> Floats:
    """`v` turned by `q`."""
    twice = 2 * cross(q[1:], v)
    turned: Floats = v + q[0] * twice + cross(q[1:], twice)
    return turned


def between(a: Floats, b: Floats) -> Floats:
    """The rotation from `a` to `b` as a vector along its axis, 2 sin(angle / 2) long."""
    change = multiply(b, inverse(a))
    vector: Floats = change[1:] * np.copysign(np.float32(2), change[0])
    return vector


def turned(q: Floats, w: Floats) -> Floats:
    """`q` turned about `w` by atan |w|: as far as a linear model means, and under 90 degrees."""
    step = np.concatenate((1 + np.sqrt(1 + dot(w, w))[None], w))
    return unit(multiply(step, q))


def swing(a: Floats, b: Floats) -> Floats:
    """The shortest rotation between two directions; none where there is no single shortest."""
    scalar = np.maximum(1 + dot(a, b), 1e-6)
    return unit(np.concatenate((scalar[None], cross(a, b))))


def running_sum(a: Floats) -> Floats:
    """The cumulative sum along the strand, the last axis but one."""
    if a.shape[-1] < 64:
        return np.cumsum(a, axis=-2)
    total = a.copy()  # `cumsum` does not vectorise across rows, and is ten times slower
    for index in range(1, a.shape[-2]):
        total[..., index, :] += total[..., index - 1, :]
    return total


def from_matrices(matrices: Floats) -> Floats:
    """(4, ...) quaternions of (..., 3, 3) matrices, whose scale and mirroring are left out."""
    m = matrices / (np.linalg.norm(matrices, axis=-2, keepdims=True) + TINY)
    m = m * np.where(np.linalg.det(m) < 0, -1.0, 1.0)[..., None, None]
    return np.ascontiguousarray(np.moveaxis(to_quaternions(m), -1, 0))


def continuous(q: Floats) -> Floats:
    """(4, frames, ...) quaternions with signs chosen so that no frame flips from the last."""
    flips = np.cumprod(np.where(dot(q[:, 1:], q[:, :-1]) < 0, -1, 1), axis=0)
    return np.concatenate((q[:, :1], q[:, 1:] * flips.astype(q.dtype)), axis=1)
