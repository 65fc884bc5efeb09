"""Solving only what an edit changes gives the whole solve, to half a millimetre."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitsmith.core import Crouch, Jump, LookAt, MoveTo, Shot, Stage, Touch, TurnTo, Wait, solve
from gaitsmith.core.motion.incremental import played_again, reuse
from gaitsmith.core.solver import solved_again
from support.motion import ADULT
from support.varied_shots import SHOTS

points = st.tuples(st.integers(-5, 5), st.integers(-5, 5), st.just(0))
beats = st.one_of(
    st.builds(MoveTo, points, run=st.booleans()),
    st.builds(Wait, st.sampled_from([0.5, 3, 9])),
    st.builds(TurnTo, st.sampled_from([0, 100, 200])),
    st.builds(Crouch, st.sampled_from([0, 0.6])),
    st.sampled_from([Jump(), LookAt(at=(2, 2, 1)), Touch(at=(6, 6, 1.2))]),
)


def assert_as_whole(earlier, shot, stage):
    """Returns whether any of the earlier solve was used."""
    first = solved_again(played_again(ADULT, earlier, stage, None), None, None)
    ours = solved_again(played_again(ADULT, shot, stage, first), first, None)
    whole = solve(ADULT, shot, stage)
    np.testing.assert_allclose(ours.motion.pose.hips, whole.pose.hips, atol=5e-4)
    np.testing.assert_allclose(ours.motion.pose.rotations, whole.pose.rotations, atol=5e-3)
    assert np.array_equal(ours.motion.contacts, whole.contacts)
    assert [event.kind for event in ours.motion.events] == [event.kind for event in whole.events]
    assert ours.motion.warnings == whole.warnings
    return reuse(played_again(ADULT, shot, stage, first).planner, first) is not None


@settings(max_examples=15)
@given(st.lists(beats, min_size=2, max_size=5), beats, beats, st.integers(0, 5))
def test_an_edit_gives_the_whole_solve(kept, was, now, seed):
    lead = [MoveTo((0, -9, 0)), *kept]
    assert_as_whole(Shot([*lead, was], seed=seed), Shot([*lead, now], seed=seed), Stage())


@pytest.mark.parametrize("name", ["stairs", "ramp", "creep", "restyled", "keyed", "hops"])
def test_an_edit_after_any_kind_of_shot_reuses_it(name):
    lead, keys, *stage = SHOTS[name]
    shots = (Shot([*lead, Wait(6), TurnTo(heading)], **keys) for heading in (40, 130))
    assert assert_as_whole(*shots, Stage(**(stage[0]() if stage else {})))


def test_another_seed_or_an_earlier_edit_solves_everything():
    beats = [MoveTo((0, -9, 0)), Wait(4), TurnTo(90)]
    assert not assert_as_whole(Shot(beats), Shot(beats, seed=1), Stage())
    assert not assert_as_whole(Shot(beats), Shot([MoveTo((1, -9, 0)), *beats[1:]]), Stage())
