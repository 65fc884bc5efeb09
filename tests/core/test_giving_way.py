"""Characters whose paths meet pass each other, measured on their solved joints."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitsmith.core import Body, MoveTo, Shot, Stage, TriangleMesh, Wait, solve, solve_cast
from support.casts import apart, go, part, play, stage_of
from support.motion import jolt
from support.sets import box, floor, join


def towards(bearing, metres=4, **keys):
    """Across a circle from the point at a bearing, in degrees."""
    x, y = metres * np.sin(np.radians(bearing)), -metres * np.cos(np.radians(bearing))
    return part([go(x, y, **keys)], -x, -y, heading=bearing)


def test_head_on_both_keep_right_and_arrive_on_their_frames():
    takes = play(towards(0, arrive_frame=450), towards(180, arrive_frame=450))
    assert apart(*takes).min() > 0.62
    assert -0.5 < takes[0].hips[:, 0].min() < -0.28
    assert 0.28 < takes[1].hips[:, 0].max() < 0.5
    for take, y in zip(takes, (-4, 4), strict=True):
        assert take.frame("arrive") == 449
        assert take.pose.root[449] == pytest.approx([0, y, 0], abs=0.002)
        assert jolt(take.hips) < 0.005


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.floats(35, 325), st.floats(1.0, 1.7))
def test_at_any_angle_they_pass_clear_and_end_as_they_would_alone(bearing, speed):
    parts = towards(0), towards(bearing, 4 * speed / 1.35, speed=speed)
    takes = play(*parts)
    assert apart(*takes).min() > 0.5
    for take, (body, shot) in zip(takes, parts, strict=True):
        alone = solve(body, shot, Stage(fps=60))
        assert take.motion.beat_frames == alone.beat_frames
        assert take.pose.root[-1] == pytest.approx(alone.pose.root[-1])
        assert jolt(take.hips) < 0.006


def test_at_a_crossing_both_yield():
    parts = towards(0), towards(90)
    for take, (body, shot) in zip(play(*parts), parts, strict=True):
        alone = solve(body, shot, Stage(fps=60), take.count).pose.root
        assert 0.25 < np.linalg.norm(take.pose.root - alone, axis=1).max() < 0.5


@pytest.mark.parametrize("other", [part([Wait(1)]), part([go(0, -4, speed=0.6)], 0, 1)])
def test_one_who_stands_or_dawdles_is_gone_round(other):
    assert apart(*play(towards(0, 6), other)).min() > 0.6


def test_one_who_does_not_give_way_leaves_it_to_the_other():
    stubborn, other = play(part([go(0, -4)], 0, 4, give_way=False), towards(180))
    assert np.abs(stubborn.pose.root[:, 0]).max() < 1e-9
    assert apart(stubborn, other).min() > 0.62


def test_four_cross_in_the_middle():
    takes = play(*(towards(bearing, 5) for bearing in (0, 90, 180, 270)))
    assert min(apart(a, b).min() for a in takes for b in takes if a is not b) > 0.48


def test_the_one_beside_a_wall_does_not_swerve_into_it():
    stage = stage_of(floor(), box(-0.6, -0.4, -9, 9, 0, 2.5))
    takes = play(towards(0), towards(180), stage=stage)
    assert apart(*takes).min() > 0.52
    assert min(take.pose.root[:, 0].min() for take in takes) > -0.16


def test_at_a_door_one_lets_the_other_through():
    walls = [box(*span, -0.4, 0.4, 0, 2.5) for span in ((-9, -0.45), (0.45, 9))]
    takes = play(towards(0), towards(180), stage=stage_of(floor(), *walls))
    assert apart(*takes).min() > 0.52
    for take in takes:
        assert np.abs(take.pose.root[np.abs(take.pose.root[:, 1]) < 0.4, 0]).max() < 0.21


def test_a_child_and_a_runner_pass_in_centimetres():
    stage = Stage(fps=60, unit_scale=0.01)
    child = part([go(0, -300)], 0, 300, Body.average(110))
    runner = part([go(0, 900, run=True)], 0, -900, Body.average(183), heading=180)
    assert apart(*play(child, runner, stage=stage)).min() > 45


def test_nobody_gives_way_through_the_top_of_a_table():
    table = box(-1.2, -0.35, -5, -3, 0.77, 0.8)
    stage = Stage(TriangleMesh(*join(floor(), table)), 60)
    walker, stander = Shot([MoveTo((0, -8, 0))]), Shot([Wait(8)], position=(0.1, -4, 0))
    root = solve_cast({"A": (Body.average(), walker), "B": (Body.average(), stander)}, stage)[
        "A"
    ].pose.root
    assert root[np.abs(root[:, 1] + 4) < 1, 0].min() > -0.15
