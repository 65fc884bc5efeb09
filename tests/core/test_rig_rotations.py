import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitsmith.core.rig import Channel, Channels
from gaitsmith.core.rig import rotations as r

vectors = st.tuples(*[st.floats(-1, 1)] * 3).map(np.array).filter(lambda v: v @ v > 0.01)
angles = st.floats(-7, 7)


@given(vectors, angles)
def test_quaternions_and_matrices_agree(axis, angle):
    matrix = r.about(r.unit(axis), angle)
    assert np.allclose(r.from_quaternions(r.to_quaternions(matrix)), matrix)


@given(vectors, angles, vectors, angles)
def test_products_agree(axis, angle, other_axis, other_angle):
    one, other = r.about(r.unit(axis), angle), r.about(r.unit(other_axis), other_angle)
    product = r.multiply(r.to_quaternions(one), r.to_quaternions(other))
    assert np.allclose(r.from_quaternions(product), one @ other)


@given(vectors, vectors)
def test_between_aims_even_straight_back(start, end):
    for target in (end, -start):
        assert np.allclose(r.between(start, target) @ r.unit(start), r.unit(target), atol=1e-6)


@pytest.mark.parametrize("order", ["".join(axes) for axes in itertools.permutations("XYZ")])
@pytest.mark.parametrize("axis", [r.X, r.Y, r.Z, r.unit(np.array([1.0, 2, 3]))])
def test_eulers_are_right_and_smooth_through_whole_turns(order, axis):
    matrices = r.about(axis, np.linspace(0, 13, 400))
    eulers = r.to_eulers(r.to_quaternions(matrices), order)
    first, second, third = (r.about(np.eye(3)[i], eulers[:, i]) for i in map("XYZ".index, order))
    assert np.allclose(third @ second @ first, matrices, atol=1e-6)
    assert np.abs(np.diff(eulers, axis=0)).max() < 0.5


def test_axis_angles_pass_through_rest_without_a_flip():
    turns = np.linspace(-1, 8, 100)
    values = r.to_axis_angles(r.continuous(r.to_quaternions(r.about(r.Z, turns))))
    assert np.allclose(values[:, :1] * values[:, 1:], turns[:, None] * r.Z)


def test_merging_lets_the_second_win():
    a, b, c = (Channel(name, "location") for name in "abc")
    first = Channels((a, b), np.array([[1.0], [2.0]]), {c: 3.0})
    merged = first.merged(Channels((c,), np.array([[4.0]]), {a: 5.0}))
    assert (merged.moving, merged.values.tolist(), merged.fixed) == ((b, c), [[2], [4]], {a: 5})
