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
        self._costs = np.zeros((segments, 6, 7, strands), np.float32)
        self._levers = np.zeros((segments, 3, 3, strands), np.float32)
        self._gains = np.empty((segments, 3, 7, strands), np.float32)
        self._few = segments * strands <= FEW and segments <= 32
        by_entry = np.moveaxis(self._costs, 0, 2)
        self.weight: Floats = by_entry[:3, :3]
        """(3, 3, segments, strands) resistance of each far end to moving."""
        self.force: Floats = by_entry[:3, 6]
        """(3, segments, strands) on each far end."""
        self.inertia: Floats = np.einsum("ii...->i...", by_entry[3:, 3:6])
        """(3, segments, strands) resistance of each segment to turning."""
        self.torque: Floats = by_entry[3:, 6]
        """(3, segments, strands) on each segment."""

    def solve(self, segments: Floats, springs: Floats) -> Floats:
        """(3, segments, strands) turns that balance the costs, with `springs` at the joints."""
        levers = self._levers
        levers[:, 1, 2], levers[:, 2, 0], levers[:, 0, 1] = segments
        levers[:, 2, 1], levers[:, 0, 2], levers[:, 1, 0] = -segments
        return self._by_matrix(springs) if self._few else self._by_recursion(springs)

    def _by_recursion(self, springs: Floats) -> Floats:
        self._reduce(springs[:, None, None] * _IDENTITY)
        turns = np.empty((3, *springs.shape), np.float32)
        state = np.zeros((7, springs.shape[-1]), np.float32)
        state[6] = -1
        move, turn = state[:3], state[3:6]
        for index, (gain, lever) in enumerate(zip(self._gains, self._levers, strict=True)):
            turn -= np.add.reduce(gain * state, 1)
            move += np.add.reduce(lever * turn, 1)
            turns[:, index] = turn
        return turns

    def _reduce(self, springs: Floats) -> None:
        # Products are a multiply and a sum: in NumPy 1 that is twice as fast as `einsum`.
        cost, add = np.zeros_like(self._costs[0]), np.add.reduce
        terms = np.empty((3, *cost.shape), np.float32)
        move_rows, turn_rows = cost[:3, None], cost[3:]
        move_columns, turn_columns = cost[:, :3, None], cost[:, 3:6]
        pivot, coupling = cost[3:, 3:6], cost[3:, :6, None]
        links = (self._costs, self._levers, springs, self._gains)
        for own, lever, spring, gain in zip(*(each[::-1] for each in links), strict=True):
            cost += own
            turn_columns += add(move_columns * lever, 1)
            turn_rows += add(lever[:, :, None] * move_rows, 0)
            add(_inverse_transposed(pivot + spring)[:, :, None] * turn_rows[:, None], 0, out=gain)
            cost -= add(np.multiply(coupling, gain[:, None], out=terms), 0)

    def _by_matrix(self, springs: Floats) -> Floats:
        """The same answer from one dense system a chain, which takes far fewer NumPy calls."""
        count, strands = springs.shape
        costs, levers = self._costs.transpose(3, 0, 1, 2), self._levers.transpose(3, 0, 1, 2)
        beyond = np.cumsum(costs[:, ::-1, :3], 1, dtype=float)[:, ::-1]
        felt = (levers.swapaxes(2, 3) @ beyond).reshape(strands, -1, 7)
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
        torque = felt[..., 6:] + self.torque.T.reshape(strands, -1, 1)
        turns = np.linalg.solve(flat.reshape(matrix.shape), torque).reshape(strands, count, 3)
        return np.ascontiguousarray(turns.T, np.float32)


def _inverse_transposed(matrices: Floats) -> Floats:
    entries = matrices.reshape(9, -1).take(_COFACTORS, 0)
    products = entries[:2] * entries[2:]
    cofactors: Floats = (products[0] - products[1]).reshape(3, 3, -1)
    cofactors /= np.einsum("is,is->s", matrices[0], cofactors[0])
    return cofactors
