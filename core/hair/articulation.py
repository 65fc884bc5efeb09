"""The exact linear solve of jointed chains, in time proportional to their length.

This is the articulated-body method written as dynamic programming. Segment i turns by w[i], and
its far end moves by y[i] = y[i-1] + w[i] x d[i]. From tip to root, all that lies beyond a joint
is reduced to one quadratic cost in the (y, w) of that joint; then the moves are read off from
root to tip. Lengths are not unknowns, so they cannot drift, and any stiffness is stable.
"""

import numpy as np

from ..arrays import Floats

FEW = 300
"""Segments in all, up to which the cost of calling NumPy outweighs that of the arithmetic."""

_ROWS, _COLUMNS = np.divmod(np.arange(9), 3)
# The four entries of a flattened 3 x 3 matrix that make each of its cofactors.
_COFACTORS = np.array(
    [(_ROWS + i) % 3 * 3 + (_COLUMNS + j) % 3 for i, j in ((1, 1), (1, 2), (2, 2), (2, 1))]
)
_IDENTITY = np.eye(3, dtype=np.float32)[:, :, None]


class Articulation:
    """The working memory for chains of one shape. Fill the four costs, then call `solve`."""

    def __init__(self, segments: int, strands: int) -> None:
        self._moving = np.zeros((segments, 3, 4, strands), np.float32)
        self._turning = np.zeros((segments, 3, 4, strands), np.float32)
        self._levers = np.zeros((segments, 3, 3, strands), np.float32)
        self._gains = np.empty((segments, 3, 7, strands), np.float32)
        self._few = segments * strands <= FEW and segments <= 32
        moving, turning = np.moveaxis(self._moving, 0, 2), np.moveaxis(self._turning, 0, 2)
        self.weight: Floats = moving[:, :3]
        """(3, 3, segments, strands) resistance of each far end to moving."""
        self.force: Floats = moving[:, 3]
        """(3, segments, strands) on each far end."""
        self.inertia: Floats = np.einsum("ii...->i...", turning[:, 1:])
        """(3, segments, strands) resistance of each segment to turning."""
        self.torque: Floats = turning[:, 0]
        """(3, segments, strands) on each segment."""

    def solve(self, segments: Floats, springs: Floats) -> Floats:
        """(3, segments, strands) turns that balance the costs, with `springs` at the joints."""
        levers = self._levers
        levers[:, 1, 2], levers[:, 2, 0], levers[:, 0, 1] = segments
        levers[:, 2, 1], levers[:, 0, 2], levers[:, 1, 0] = -segments
        return self._by_matrix(springs) if self._few else self._by_recursion(springs)

    def _by_recursion(self, springs: Floats) -> Floats:
        self._reduce(springs)
        turns = np.empty((3, *springs.shape), np.float32)
        state = np.zeros((7, springs.shape[-1]), np.float32)
        state[3] = -1
        move, turn = state[:3], state[4:]
        for index, (gain, lever) in enumerate(zip(self._gains, self._levers, strict=True)):
            turn -= np.add.reduce(gain * state, 1)
            move += np.add.reduce(lever * turn, 1)
            turns[:, index] = turn
        return turns

    def _reduce(self, springs: Floats) -> None:
        """Fills the gains. The cost's rows for y are `moving`, and for w `turning`.

        Their columns are those for y, the right-hand side, and those for w. Products are a
        multiply and a sum, which in NumPy 1 is twice as fast as `einsum`.
        """
        moving, turning = np.zeros_like(self._moving[0]), np.zeros_like(self._gains[0])
        coupling, pivot, add = turning[:, :3], turning[:, 4:], np.add.reduce
        links = (self._moving, self._turning, self._levers, springs, self._gains)
        for weights, inertias, lever, spring, gain in zip(*(a[::-1] for a in links), strict=True):
            moving += weights
            turning[:, 3:] += inertias
            felt = add(lever[:, :, None] * moving[:, None], 0)
            half = add((coupling + 0.5 * felt[:, :3])[:, :, None] * lever, 1)
            turning[:, :4] += felt
            pivot += half
            pivot += half.swapaxes(0, 1)
            inverse = _inverse_transposed(pivot + spring * _IDENTITY)
            add(inverse[:, :, None] * turning[:, None], 0, out=gain)
            moving -= add(coupling[:, :, None] * gain[:, None, :4], 0)
            # Only the spring passes a turn on. Subtracting here too would lose soft hair's digits.
            np.multiply(gain, spring, out=turning)

    def _by_matrix(self, springs: Floats) -> Floats:
        """The same answer from one dense system a chain, which takes far fewer NumPy calls."""
        count, strands = springs.shape
        moving, levers = self._moving.transpose(3, 0, 1, 2), self._levers.transpose(3, 0, 1, 2)
        beyond = np.cumsum(moving[:, ::-1], 1, dtype=float)[:, ::-1]
        felt = (levers.swapaxes(2, 3) @ beyond).reshape(strands, -1, 4)
        # Segments a >= b are coupled by what lies beyond a; the rest follows by symmetry.
        lower = felt[..., :3] @ levers.swapaxes(1, 2).reshape(strands, 3, -1)
        matrix = np.where(np.tri(3 * count, dtype=bool), lower, lower.swapaxes(1, 2))
        joints = np.repeat(springs.T.astype(float), 3, 1)
        diagonal = joints + self.inertia.T.reshape(strands, -1)
        diagonal[:, :-3] += joints[:, 3:]
        flat, row = matrix.reshape(strands, -1), 3 * count
        flat[:, :: row + 1] += diagonal
        flat[:, 3 * row :: row + 1] -= joints[:, 3:]
        flat[:, 3 : row * (row - 3) : row + 1] -= joints[:, 3:]
        torque = felt[..., 3:] + self.torque.T.reshape(strands, -1, 1)
        turns = np.linalg.solve(flat.reshape(matrix.shape), torque).reshape(strands, count, 3)
        return np.ascontiguousarray(turns.T, np.float32)


def _inverse_transposed(matrices: Floats) -> Floats:
    entries = matrices.reshape(9, -1).take(_COFACTORS, 0)
    products = entries[:2] * entries[2:]
    cofactors: Floats = (products[0] - products[1]).reshape(3, 3, -1)
    cofactors /= np.einsum("is,is->s", matrices[0], cofactors[0])
    return cofactors
