"""Rough ground and furniture: what a foot rests on, and what a person goes round."""

import numpy as np
import pytest

from gaitsmith.core import MoveTo, Shot, Stage, TriangleMesh, solve
from support import sets
from support.motion import ADULT
from support.set_checks import walk_figures


def move(part, goal, start=(0, 0, 0), **options):
    mesh = TriangleMesh(*part)
    return mesh, solve(ADULT, Shot([MoveTo(goal, **options)], start), Stage(mesh, 30))


def on_floor(*parts):
    return sets.join(sets.floor(), *parts)


def highest_step(motion):
    return max(event.position[2] for event in motion.events if event.kind == "footstep")


@pytest.mark.parametrize(("height", "cell", "run"), [(0.03, 0.1, True), (0.015, 0.05, False)])
def test_soles_rest_on_rough_ground(height, cell, run):
    random = np.random.default_rng(4)
    part = sets.height_field(
        lambda x, _: random.uniform(-height, height, x.shape), 5, round(10 / cell)
    )
    figures = walk_figures(*move(part, (0.3, -4.5, 0), (0, 4.5, 0), straight=True, run=run))
    assert figures["sink"] < 0.004
    assert figures["hover"] < 0.005


@pytest.mark.parametrize("x", [0, 0.3])
@pytest.mark.parametrize(("height", "half"), [(0.18, 0.25), (0.3, 0.25), (0.3, 0.6), (0.45, 0.25)])
def test_a_low_obstacle_in_the_open_is_gone_round(height, half, x):
    _, motion = move(on_floor(sets.box(x - half, x + half, -3.3, -2.8, 0, height)), (0, -6, 0))
    assert highest_step(motion) < 0.01
    assert motion.pose.root[-1] == pytest.approx((0, -6, 0), abs=0.02)


def test_a_platform_across_the_way_is_climbed_straight():
    _, motion = move(on_floor(sets.box(-6, 6, -4, -2.5, 0, 0.3)), (0, -6, 0))
    assert highest_step(motion) == pytest.approx(0.3, abs=0.01)
    assert np.abs(motion.pose.root[:, 0]).max() < 0.2


@pytest.mark.parametrize(
    "part", [(0.24, 0.4), (0.24, 0), (1.5, 0.4)], ids=["chair", "box", "bench"]
)
def test_a_goal_in_a_seat_ends_beside_it_unless_it_is_on_top(part):
    seat = on_floor(sets.box(-part[0], part[0], -3.21, -2.79, part[1], 0.45))
    _, motion = move(seat, (0, -3, 0))
    assert highest_step(motion) < 0.01
    assert motion.pose.root[-1] == pytest.approx((0, -2.35, 0), abs=0.02)
    assert "ends beside it" in "".join(motion.warnings)
    assert highest_step(move(seat, (0, -3, 0.45))[1]) == pytest.approx(0.45, abs=0.01)
