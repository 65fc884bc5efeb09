"""Styles from clips, blends and the controls of bearing, measured on solved joints."""

import json
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitsmith.core import (
    InputError,
    MoveTo,
    Stage,
    TriangleMesh,
    TurnTo,
    Wait,
    clip_from_joints,
    fit_style,
)
from gaitsmith.core.capture.analysis import analyse
from gaitsmith.core.parameters import CONTROLS
from gaitsmith.core.styles import style_names, style_text
from gaitsmith.core.styles.reading import read_style_data
from support import sets
from support.captures import hand_keyed_cycle
from support.motion import RUNNING, reshaped, shoot

WALK = [MoveTo((0, -9, 0))]
SHAPING = [name for name, control in CONTROLS.items() if control.gait]


@cache
def walked(preset=None, **controls):
    return shoot(WALK, preset=preset, controls=controls)


def clip_of(take, name="clip"):
    return clip_from_joints(take.at, 60, name)


def arm(take, side):
    return np.ptp(take.swing("upper_arm", "forearm", side)[take.midway])


def knee(take, side):
    return take.knee(side)[take.midway].max()


def stance(take, side):
    return take.motion.contacts[take.midway, "LR".index(side)].mean()


def mean(curve, take):
    return curve[take.midway].mean()


@pytest.fixture(scope="module")
def limp():
    return fit_style(clip_of(walked(limp=1, right_arm=-1)))


def test_a_style_from_a_clip_has_each_side_s_own_timing_knee_and_arm(limp):
    source, copy = walked(limp=1, right_arm=-1), walked(limp.text)
    copy.assert_clean(**RUNNING)
    assert mean(copy.speed, copy) == pytest.approx(mean(source.speed, source), rel=0.05)
    for side in "LR":
        assert knee(copy, side) == pytest.approx(knee(source, side), abs=6)
        assert arm(copy, side) == pytest.approx(arm(source, side), abs=4)
        assert stance(copy, side) == pytest.approx(stance(source, side), abs=0.07)
    assert limp.fits[0].legs < 5
    assert len(limp.text) < 10_000


@pytest.mark.parametrize("speed", [0.5, 1.3])
def test_it_keeps_its_character_at_other_speeds_on_another_body(limp, speed):
    take = shoot([MoveTo((0, -9, 0), speed=speed)], reshaped(1.6, thigh=1.15), preset=limp.text)
    assert take.slide < 0.002
    assert knee(take, "R") > knee(take, "L") + 12


def test_a_hand_keyed_cycle_goes_round_a_curve_and_up_stairs_as_itself():
    style = fit_style(analyse("cycle", hand_keyed_cycle(), 24))
    ground = sets.join(
        sets.floor(), *(sets.box(2 + 0.3 * i, 9, -6, -2, 0, 0.15 * i) for i in (1, 2, 3))
    )
    beats = [MoveTo((0, -4, 0)), MoveTo((6, -4, 0.45)), TurnTo(0)]
    take = shoot(beats, stage=Stage(TriangleMesh(*ground), 60), preset=style.text)
    take.assert_clean(**RUNNING)
    assert take.hips[-1, :2] == pytest.approx((6, -4), abs=0.05)
    level = slice(90, 170)
    assert np.ptp(take.swing("upper_arm", "forearm")[level]) == pytest.approx(69, abs=8)
    assert take.knee()[level].min() > 15


def test_a_walk_and_a_run_make_one_style():
    running = shoot([MoveTo((0, -25, 0), speed=3.6)], controls={"left_arm": -1})
    style = fit_style(clip_of(walked(right_arm=-1)), clip_of(running))
    walk, run = walked(style.text), shoot([MoveTo((0, -25, 0), run=True)], preset=style.text)
    assert [fit.gait for fit in style.fits] == ["walk", "run"]
    assert mean(run.speed, run) == pytest.approx(3.6, rel=0.05)
    assert arm(walk, "R") < arm(walk, "L") / 3
    assert arm(run, "L") < arm(run, "R") / 2


def test_parameters_and_controls_act_on_top_of_a_fitted_style(limp):
    plain = walked(limp.text)
    leaning = shoot(WALK, preset=limp.text, parameters={"walk_lean": 15})
    assert mean(leaning.bow("spine.2"), leaning) > mean(plain.bow("spine.2"), plain) + 12
    assert arm(walked(limp.text, arms=1), "L") > 1.5 * arm(plain, "L")


@pytest.mark.parametrize(
    ("beats", "reason"),
    [
        ([Wait(3)], "never change places"),
        ([MoveTo((0, 4, 0), facing=0)], "sideways or backwards"),
    ],
)
def test_a_clip_without_a_stride_is_refused_with_the_reason(beats, reason):
    with pytest.raises(InputError, match=reason):
        fit_style(clip_of(shoot(beats)))


def test_styles_blend_by_weight():
    def bow(weight):
        take = walked(json.dumps({"version": 2, "blend": {"elderly": weight}}))
        return mean(take.bow("spine.2"), take)

    assert bow(0.5) == pytest.approx((bow(0) + bow(1)) / 2, abs=2)
    assert bow(1) > bow(0) + 25


@pytest.mark.parametrize("name", style_names())
def test_a_built_in_style_comes_back_from_its_text(name):
    copy = walked(style_text(read_style_data(name)))
    assert copy.at["hand.L"] == pytest.approx(walked(name).at["hand.L"], abs=1e-3)


EFFECTS = {
    "limp": (lambda t: stance(t, "R") - stance(t, "L"), 0.04),
    "hunch": (lambda t: mean(t.bow("spine.2"), t), 20),
    "age": (lambda t: -mean(t.speed, t), 0.4),
    "stagger": (lambda t: np.ptp(t.hips[t.midway, 0]), 0.008),
    "swagger": (lambda t: np.ptp(t.yaw("spine.2")[t.midway]), 0.5),
    "toe_out": (lambda t: mean(t.yaw("foot.L"), t), 18),
    "left_arm": (lambda t: arm(t, "L") - arm(t, "R"), 20),
    "right_arm": (lambda t: arm(t, "R") - arm(t, "L"), 20),
    "left_leg": (lambda t: knee(t, "L") - knee(t, "R"), 8),
    "right_leg": (lambda t: knee(t, "R") - knee(t, "L"), 8),
}


@pytest.mark.parametrize("name", SHAPING)
def test_a_control_of_bearing_works_both_ways_and_is_safe_at_its_ends(name):
    measure, least = EFFECTS[name]
    takes = [walked(**{name: amount}) for amount in (-1, 0, 1)]
    assert np.diff([measure(take) for take in takes]).min() > least
    for end in (-1, 1):
        beats = [MoveTo((0, -4, 0)), MoveTo((4, -4, 0)), MoveTo((14, -4, 0), run=True)]
        shoot(beats, controls={name: end}).assert_clean(**RUNNING)


def test_a_stagger_strays_from_the_path_and_still_arrives():
    take = walked(stagger=1)
    assert np.ptp(take.pose.root[:, 0]) > 0.3
    assert take.pose.root[-1] == pytest.approx((0, -9, 0), abs=0.01)


@settings(max_examples=15)
@given(
    st.sampled_from([None, *style_names()]),
    st.dictionaries(st.sampled_from(SHAPING), st.floats(-1, 1), max_size=4),
)
def test_any_bearing_on_any_style_keeps_the_feet_planted(preset, controls):
    take = shoot([MoveTo((0, -3, 0)), MoveTo((2, -3, 0))], preset=preset, controls=controls)
    assert take.slide < 0.002
    assert take.sink < 0.003
