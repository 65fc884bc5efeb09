"""A note on timing keeps the performance."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitsmith.core import InputError, Jump, Lock, MoveTo, Pin, Shot, Stage, Touch, Wait, solve
from gaitsmith.core.retiming import frame_key, moments
from support.motion import ADULT, JUMPING, Take

STAGE = Stage(fps=60)
LEAP = [MoveTo((0, -6, 0)), Jump(), MoveTo((3, -10, 0), arrive_frame=520)]


def locked(shot):
    """The motion as approved, and the shot with every beat locked to it."""
    motion = solve(ADULT, shot, STAGE)
    spans = np.diff([STAGE.first_frame, *moments(shot, motion, STAGE.fps)])
    return motion, replace(shot, locks=[Lock(n, float(f)) for n, f in enumerate(spans, 1)])


def retimed(shot, index, frame):
    beats = list(shot.beats)
    beats[index] = replace(beats[index], **{frame_key(beats[index]): frame})
    return replace(shot, beats=beats)


def places(motion):
    return np.array([(step.side == "L", *step.position) for step in motion.footprints])


@settings(max_examples=8)
@given(frame=st.integers(455, 585))
def test_a_locked_retime_changes_only_the_timing(frame):
    approved, shot = locked(Shot([Wait(until_frame=20), *LEAP]))
    motion = solve(ADULT, retimed(shot, 3, frame), STAGE)
    assert places(motion) == pytest.approx(places(approved), abs=1e-3)
    assert motion.beat_frames[-1][1] == pytest.approx(frame, abs=1)
    assert STAGE.first_frame + 60 * motion.events[-1].time == pytest.approx(frame, abs=40)
    Take(motion, STAGE).assert_clean(**JUMPING)


@pytest.mark.parametrize("index", [0, 1, 2])
def test_a_beat_without_a_frame_keeps_its_steps_when_it_gets_one(index):
    beats = [MoveTo((0, -7, 0), heading=90), Touch(at=(4, -7, 1.2)), MoveTo((4, 0, 0))]
    approved, shot = locked(Shot(beats))
    frame = round(moments(shot, approved, 60)[index]) - 20
    motion = solve(ADULT, retimed(shot, index, frame), STAGE)
    assert moments(replace(shot, locks=()), motion, 60)[index] == pytest.approx(frame, abs=1.5)
    earlier = slice(max(round(approved.beat_frames[index][0]) - 90, 0) * (index == 2))
    assert motion.pose.hips[earlier] == pytest.approx(approved.pose.hips[earlier], abs=2e-3)
    walked = sum(step.down * 60 < frame for step in motion.footprints)
    assert places(motion)[:walked] == pytest.approx(places(approved)[:walked], abs=0.03)


def test_a_later_start_keeps_the_steps_and_the_arrival():
    approved, shot = locked(Shot([Wait(until_frame=20), *LEAP]))
    motion = solve(ADULT, retimed(shot, 0, 70), STAGE)
    assert places(motion) == pytest.approx(places(approved), abs=0.02)


def test_too_large_a_retime_says_what_must_give():
    _, shot = locked(Shot([MoveTo((0, -8, 0), arrive_frame=401)]))
    with pytest.raises(InputError, match=r"Beat 1 is locked.* 341 to 461.* fewer steps"):
        solve(ADULT, retimed(shot, 0, 330), STAGE)


def test_a_lock_that_cannot_hold_is_named():
    [warning] = solve(ADULT, Shot(LEAP, locks=[Lock(3, 200)]), STAGE).warnings
    assert "beat 2 is not" in warning


@pytest.mark.parametrize("run_up", [2.2, 3, 4.5, 7])
@pytest.mark.parametrize(("choice", "side"), [("auto", "L"), ("right", "R")])
def test_no_retime_swaps_the_feet_of_a_jump(run_up, choice, side):
    for speed in (2.4, 2.7, 3.0, 3.3, 3.6):
        beats = [MoveTo((0, -run_up, 0), speed=speed), Jump(), MoveTo((0, -15, 0), speed=speed)]
        motion = solve(ADULT, Shot(beats, take_off=choice), STAGE)
        [liftoff] = [event.time for event in motion.events if event.kind == "liftoff"]
        assert [step.side for step in motion.footprints if step.down < liftoff][-1] == side


def test_a_pin_causes_no_lunge_after_a_retime():
    def walk(frame, pins=()):
        return solve(
            ADULT, Shot([MoveTo((0, -8, 0), arrive_frame=frame)], pins=pins), Stage(fps=24)
        )

    pin = Pin(10, walk(180).footprints[10].position)
    free, pinned = (places(walk(168, pins))[:, 1:] for pins in ((), (pin,)))
    assert np.linalg.norm(pinned - pin.at, axis=1).min() < 1e-6
    assert np.abs(np.diff(pinned[:, 1])).max() < np.abs(np.diff(free[:, 1])).max() + 0.08
