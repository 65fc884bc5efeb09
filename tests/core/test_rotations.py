import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitsmith.core.math import quaternions as q
from gaitsmith.core.math.rotations import about, swing_between
from gaitsmith.core.math.vectors import X, Y, Z, unit
from gaitsmith.core.rig import Channel, Channels

vectors = st.tuples(*[st.floats(-1, 1)] * 3).map(np.array).filter(lambda v: v @ v > 0.01)
angles = st.floats(-7, 7)


@given(vectors, angles)
def test_quaternions_and_matrices_agree(axis, angle):
    matrix = about(unit(axis), angle)
    assert np.allclose(q.from_quaternions(q.to_quaternions(matrix)), matrix)


@given(vectors, angles, vectors, angles)
def test_products_agree(axis, angle, other_axis, other_angle):
    one, other = about(unit(axis), angle), about(unit(other_axis), other_angle)
    product = q.multiply(q.to_quaternions(one), q.to_quaternions(other))
    assert np.allclose(q.from_quaternions(product), one @ other)


@given(vectors, vectors)
def test_between_aims_even_straight_back(start, end):
    for target in (end, -start):
        assert np.allclose(swing_between(start, target) @ unit(start), unit(target), atol=1e-6)


def test_a_batch_of_swings_stays_rotations_through_zero_and_opposite_vectors():
    turns = swing_between(np.array([Z, Z, Y, 0 * Z, Z]), np.array([X, -Z, -2 * Y, X, 0 * Z]))
    assert np.allclose(np.linalg.det(turns), 1)
    assert np.allclose(turns[3:], np.eye(3))


@pytest.mark.parametrize("order", ["".join(axes) for axes in itertools.permutations("XYZ")])
@pytest.mark.parametrize("axis", [X, Y, Z, unit(np.array([1.0, 2, 3]))])
def test_eulers_are_right_and_smooth_through_whole_turns(order, axis):
    matrices = about(axis, np.linspace(0, 13, 400))
    eulers = q.to_eulers(q.to_quaternions(matrices), order)
    first, second, third = (about(np.eye(3)[i], eulers[:, i]) for i in map("XYZ".index, order))
    assert np.allclose(third @ second @ first, matrices, atol=1e-6)
    assert np.abs(np.diff(eulers, axis=0)).max() < 0.5


def test_axis_angles_pass_through_rest_without_a_flip():
    turns = np.linspace(-1, 8, 100)
    values = q.to_axis_angles(q.continuous(q.to_quaternions(about(Z, turns))))
    assert np.allclose(values[:, :1] * values[:, 1:], turns[:, None] * Z)


def test_merging_lets_the_second_win():
    a, b, c = (Channel(name, "location") for name in "abc")
    first = Channels((a, b), np.array([[1.0], [2.0]]), {c: 3.0})
    merged = first.merged(Channels((c,), np.array([[4.0]]), {a: 5.0}))
    assert (merged.moving, merged.values.tolist(), merged.fixed) == ((b, c), [[2], [4]], {a: 5})
