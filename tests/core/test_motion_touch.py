"""Palms rest on surfaces, slide along them and let go."""

import numpy as np
import pytest

from gaitsmith.core import InputError, MoveTo, Release, Stage, Touch, TriangleMesh, Wait
from support import sets
from support.motion import ADULT, angle_between, jolt, shoot

AHEAD = sets.box(-2, 2, -3.2, -3, 0, 2.2)
BESIDE = sets.box(0.55, 0.8, -7, -2, 0, 2.2)
RAIL = sets.box(-0.43, -0.37, -7, -2, 0.93, 0.98)
COLUMN = sets.box(-0.85, -0.5, -4.3, -4, 0, 3)
PASS = MoveTo((0, -9, 0), straight=True)


def touching(thing, beats, **shot):
    """The take, and the palm's places while it rests, once that is known to be done well."""
    surface = TriangleMesh(*thing)
    stage = Stage(TriangleMesh(*sets.join(sets.floor(), thing)), 60, surfaces={"Thing": surface})
    take = shoot(beats, stage=stage, **shot)
    side = take.events("touch")[0].side
    palm, facing = take.palm(side)
    rest = slice(take.frame("touch") + 1, take.frame("release"))
    nearest, normals = surface.nearest(palm[rest] - 0.02 * facing[rest], 1)
    assert np.linalg.norm(nearest - palm[rest], axis=1).max() < 0.01
    assert angle_between(-facing[rest], normals).max() < 5
    assert take.elbow(side)[rest].min() > 20
    assert jolt(palm) < 0.03
    assert not take.motion.warnings
    return take, palm[rest]


@pytest.mark.parametrize("point", [(0.3, -3, 1.3), (-0.5, -3, 1.85), (0, -3, 0.7)])
def test_it_walks_up_to_a_point_and_touches_it(point):
    take, palm = touching(AHEAD, [Touch(at=point), Wait(1)])
    assert np.abs(palm - point).max() < 0.01
    assert take.elbow(take.events("touch")[0].side)[-1] < 25
    assert take.hips[-1, 2] == pytest.approx(take.hips[0, 2], abs=0.01)


@pytest.mark.parametrize("hand", ["left", "right"])
def test_an_object_is_touched_with_the_hand_named_for_the_time_named(hand):
    take, palm = touching(AHEAD, [Touch(object="Thing", hand=hand, seconds=1.5)])
    assert take.events("touch")[0].side == hand[0].upper()
    assert len(palm) == pytest.approx(90, abs=2)


def test_a_held_palm_slides_along_until_released():
    beats = [
        MoveTo((0, -3, 0)),
        Touch(object="Thing", hold=True, moving=True),
        MoveTo((0, -5.5, 0)),
    ]
    take, palm = touching(BESIDE, [*beats, Wait(1), Release()])
    assert np.ptp(palm[:, 1]) > 2.3
    assert take.frame("release") == pytest.approx(take.motion.beat_frames[-1][0], abs=2)


def test_a_point_touched_in_passing_is_let_go_before_the_arm_runs_out():
    beats = [MoveTo((0, -3, 0)), Touch(at=(0.55, -3.2, 1.35), moving=True), PASS]
    take, palm = touching(BESIDE, beats, parameters={"touch_hold_time": 5})
    assert np.ptp(palm, axis=0).max() < 0.005
    assert take.speed[take.middle].min() > 1.3


@pytest.mark.parametrize(
    ("thing", "side", "least"), [(BESIDE, "L", 4), (RAIL, "R", 4), (COLUMN, "R", 0.2)]
)
def test_marked_things_are_touched_in_passing(thing, side, least):
    take, palm = touching(thing, [PASS], touchable=["Thing"])
    assert [event.side for event in take.events("touch")] == [side]
    assert np.ptp(palm[:, 1]) > least


def test_a_point_out_of_reach_gives_a_warning_and_no_stretch():
    take = shoot([Touch(at=(0, -1, 3))])
    assert "out of the arm's reach" in take.motion.warnings[0]
    for side in "LR":
        span = np.linalg.norm(take.bone("upper_arm", "hand", side), axis=1)
        assert span.max() < ADULT.length("upper_arm.L", "hand.L")


def test_an_unknown_object_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'Door'"):
        shoot([Touch(object="door ")], stage=Stage(surfaces={"Door": TriangleMesh(*AHEAD)}))
