"""The user's own clips in a shot, measured on solved joints."""

from functools import cache

import numpy as np
import pytest

from gaitsmith.core import (
    Crouch,
    InputError,
    Jump,
    MoveTo,
    Play,
    Stage,
    Touch,
    TriangleMesh,
    TurnTo,
    Wait,
)
from gaitsmith.core.capture.analysis import analyse
from support import sets
from support.captures import hand_keyed_cycle
from support.motion import ADULT, JUMPING, RUNNING, jolt, reshaped, shoot

SOURCES = {
    "reach": [Touch(at=(0.3, -0.4, 1.9), hand="left", seconds=1), Wait(0.3)],
    "dance": [Crouch(0.6), MoveTo((1, -1.5, 0)), Crouch(0), TurnTo(90), Jump()],
}


@cache
def source(name):
    return shoot(SOURCES[name], controls={"restlessness": -1})


@cache
def clips():
    found = {name: analyse(name, source(name).pose, 60) for name in SOURCES}
    return found | {"cycle": analyse("cycle", hand_keyed_cycle(), 24)}


def played(beats, body=ADULT, ground=None, **shot):
    more = {"ground": TriangleMesh(*ground)} if ground else {}
    return shoot(beats, body, Stage(fps=60, clips=clips(), **more), **shot)


def highest(take, side):
    return (take.at[f"hand.{side}"] - take.at[f"upper_arm.{side}"])[:, 2].max() / take.size


@pytest.mark.parametrize("shape", [{}, {"height": 1.5, "thigh": 1.15, "spine": 1}], ids=str)
def test_a_clip_happens_where_it_stands_and_the_shot_goes_on_from_its_end(shape):
    take = played([MoveTo((2, -2, 0), heading=90), Play("dance"), Wait(0.2)], reshaped(**shape))
    take.assert_clean(**JUMPING)
    end = np.array([2, -2]) + np.array([1.5, 1]) * take.size
    assert take.pose.root[-1, :2] == pytest.approx(end, abs=0.12)
    assert np.degrees(take.pose.heading[-1]) == pytest.approx(180, abs=8)
    rise = source("dance").hips[:, 2].max() - source("dance").hips[0, 2]
    assert (take.hips[:, 2].max() - take.hips[0, 2]) / take.size == pytest.approx(rise, abs=0.04)


def test_its_feet_are_locked_to_a_slope():
    take = played([Play("dance")], ground=sets.strip([(-4, -0.6), (4, 0.6)]))
    take.assert_clean(**JUMPING)
    assert take.hips[-1, 2] - take.hips[0, 2] == pytest.approx(1.5 * 0.15, abs=0.05)


def test_an_in_place_cycle_travels_as_far_as_its_feet_go_and_joins_smoothly():
    take = played([Play("cycle", repeat=4), MoveTo((0, -8, 0))])
    take.assert_clean(**RUNNING)
    end = round(take.motion.beat_frames[0][1])
    assert 4 * 1.1 < -take.pose.root[end, 1] < 4 * 1.1 + 1.2


@pytest.mark.parametrize("mask", ["upper", "left_arm"])
def test_a_masked_clip_plays_over_a_walk_that_goes_on_as_it_would(mask):
    walk = [MoveTo((0, -2, 0)), MoveTo((0, -9, 0))]
    plain, take = played(walk), played([walk[0], Play("reach", mask=mask, moving=True), walk[1]])
    assert highest(take, "L") == pytest.approx(highest(source("reach"), "L"), abs=0.06)
    assert take.at["foot.L"] == pytest.approx(plain.at["foot.L"], abs=1e-4)
    assert jolt(take.at["hand.L"]) < 0.01


def test_it_can_be_mirrored_trimmed_and_sped_up():
    whole, mirrored = played([Play("reach")]), played([Play("reach", mirror=True)])
    assert highest(mirrored, "R") == pytest.approx(highest(whole, "L"), abs=0.02)
    assert highest(mirrored, "L") < 0
    quick, short = (played([Play("reach", **keys)]) for keys in ({"rate": 2}, {"end": 0.15}))
    saved = np.diff([take.motion.beat_frames[0][1] for take in (quick, whole)])[0]
    assert saved == pytest.approx(source("reach").count / 2, rel=0.08)
    assert highest(short, "L") < 0


def test_a_clip_that_runs_into_a_wall_or_is_unknown_is_refused():
    walled = sets.join(sets.floor(), sets.box(-3, 3, -1.2, -1, 0, 2.5))
    with pytest.raises(InputError, match="meets a wall"):
        played([Play("dance")], ground=walled)
    with pytest.raises(InputError, match="no clip 'danse'"):
        played([Play("danse")])
