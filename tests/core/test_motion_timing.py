"""Arriving on a frame, changing over time, and pinned footprints."""

import re

import numpy as np
import pytest

from gaitsmith.core import Crouch, InputError, LookAt, MoveTo, Pin, Stage, Steer, Style, Wait
from support.motion import RUNNING, reshaped, shoot

FILM = Stage(fps=24)


def timed(frame, **more):
    return [
        Wait(until_frame=12),
        MoveTo((0, -3, 0)),
        MoveTo((2, -5, 0), arrive_frame=frame, **more),
    ]


@pytest.mark.parametrize("frame", [124, 130, 180, 200, 320, 700])
def test_it_stands_on_its_mark_on_its_frame(frame):
    take = shoot(timed(frame, heading=120), stage=FILM, last_frame=frame + 30)
    assert take.slide < 0.002
    assert np.hypot(*(take.hips[frame - 1, :2] - (2, -5))) < 0.02
    assert take.yaw("hips")[frame - 1] == pytest.approx(120, abs=3)
    assert abs(take.yaw("hips")[frame - 12] - 120) > 3
    assert take.times("arrive")[-1] * 24 + 1 == pytest.approx(frame, abs=1)
    assert take.times("footstep")[-1] * 24 < frame + 8
    assert np.abs(np.gradient(take.speed)).max() * 24 < 3.5
    assert take.speed[:11].max() < 1e-3


def test_a_point_on_the_way_is_passed_on_its_frame():
    beats = [MoveTo((0, -4, 0), arrive_frame=100), MoveTo((0, -12, 0), arrive_frame=200)]
    take = shoot(beats, stage=FILM)
    assert take.pose.root[[99, 199], 1] == pytest.approx((-4, -12), abs=0.05)


@pytest.mark.parametrize("size", [1.83, 1.1])
def test_a_frame_that_turns_a_walk_into_a_run_is_reported_and_the_advice_holds(size):
    def hurry(frame, **more):
        beats = [MoveTo((0, -4, 0), **more), MoveTo((2, -10, 0), arrive_frame=frame, **more)]
        return shoot(beats, reshaped(size), FILM)

    take = hurry(175)
    (warning,) = take.motion.warnings
    speed, walked = re.search(
        r"Beat 2 .* ([\d.]+) m/s.* walk is (\d+).*run = true", warning
    ).groups()
    assert float(speed) == pytest.approx(take.speed.max(), abs=0.06)
    assert hurry(175, run=True).motion.warnings == ()
    assert hurry(int(walked) - 2).motion.warnings
    relaxed = hurry(int(walked))
    assert relaxed.motion.warnings == ()
    assert relaxed.motion.contacts.any(axis=1).all()


def test_an_impossible_frame_says_what_would_be_needed_and_the_advice_holds():
    def dash(frame, **values):
        return shoot([MoveTo((0, -20, 0), arrive_frame=frame)], stage=FILM, parameters=values)

    with pytest.raises(InputError) as refusal:
        dash(180)
    speed, earliest = re.search(
        r"needs ([\d.]+) m/s.*earliest frame is (\d+)", str(refusal.value)
    ).groups()
    assert dash(int(earliest)).pose.root[int(earliest) - 1, 1] == pytest.approx(-20, abs=0.02)
    assert dash(180, run_speed=float(speed) + 0.1).pose.root[179, 1] == pytest.approx(-20, abs=0.02)
    with pytest.raises(InputError):
        dash(int(earliest) - 2)


@pytest.mark.parametrize(
    "beat", [MoveTo((0, -6, 0)), MoveTo((6, 0, 0), run=True), Steer(2, 1.4, 90)]
)
def test_a_start_in_stride_is_at_speed_on_the_first_frame(beat):
    take = shoot([beat], in_stride=True)
    take.assert_clean(**RUNNING)
    assert take.pose.root[0] == pytest.approx((0, 0, 0), abs=1e-6)
    assert take.speed[:20] == pytest.approx(take.speed.max(), rel=0.01)
    assert np.linalg.norm(take.at["foot.L"][:20] - take.at["foot.R"][:20], axis=1).max() > 0.4


def test_styles_blend_on_the_move_with_no_slide():
    beats = [MoveTo((0, -4, 0)), Style("tired", seconds=2, moving=True), MoveTo((0, -9, 0))]
    take = shoot(beats, preset="athletic")
    take.assert_clean()
    start = round(take.motion.beat_frames[1][0])
    speeds = take.speed[[start - 15, start + 60, start + 135]]
    assert speeds == pytest.approx((1.3, 1.05, 0.8), abs=0.05)
    assert take.bow("spine.2")[start + 135] > take.bow("spine.2")[start - 15] + 12


def test_a_crouch_in_passing_does_not_stop_the_walk():
    take = shoot([MoveTo((0, -3, 0)), Crouch(moving=True), MoveTo((0, -6, 0))])
    take.assert_clean()
    assert take.speed[take.midway].min() > 0.75
    assert take.hips[-1, 2] < take.hips[0, 2] - 0.3


def test_parameters_and_controls_can_be_keyframed():
    keys = {"walkSpeed": [(100, 0.8), (300, 1.5)], "lean": [(100, 0), (300, 1)]}
    take = shoot([MoveTo((0, -10, 0))], keyframes=keys)
    take.assert_clean()
    assert take.speed[[80, 200, 340]] == pytest.approx((0.8, 1.15, 1.5), abs=0.03)
    assert take.bow("spine.2")[340] - take.bow("spine.2")[90] == pytest.approx(13, abs=3)


@pytest.mark.parametrize("move", [(0.2, 0, 0), (0, -0.2, 0), (-0.1, 0.15, 0)])
def test_a_pinned_footprint_is_stepped_on_and_far_steps_stay_put(move):
    walk = [MoveTo((0, -9, 0))]
    free = shoot(walk)
    step = free.motion.footprints[7]
    wanted = np.add(step.position, move)
    take = shoot(walk, pins=[Pin(7, tuple(wanted), heading=20)])
    take.assert_clean(**RUNNING)
    flat = round((0.65 * step.down + 0.35 * step.up) * 60)
    assert take.at[f"foot.{step.side}"][flat, :2] == pytest.approx(wanted[:2], abs=0.002)
    assert take.yaw(f"foot.{step.side}")[flat] == pytest.approx(20, abs=0.5)
    assert np.dot(take.hips[flat] - free.hips[flat], move) > 0
    far = np.abs(np.arange(free.count) / 60 - step.down) > 1.8
    assert take.at["foot.L"][far] == pytest.approx(free.at["foot.L"][far], abs=1e-4)


def test_a_wait_for_a_frame_already_past_warns():
    take = shoot([MoveTo((0, -3, 0)), Wait(until_frame=5)])
    assert "waits for frame 5" in take.motion.warnings[0]


@pytest.mark.parametrize(
    "beats",
    [
        [MoveTo((0, -1e8, 0))],
        [Wait(7000)] * 2,
        [Steer(7000)] * 2,
        [MoveTo((0, -900, 0), speed=0.01)],
    ],
)
def test_an_endless_shot_is_refused(beats):
    with pytest.raises(InputError, match=r"[Ss]plit"):
        shoot(beats)


def test_a_shot_lasts_until_its_last_gesture_has_played_out():
    assert shoot([LookAt(at=(5, -5, 1.7))]).yaw("head")[-1] == pytest.approx(45, abs=2)
    assert shoot([Style("tired")]).bow("spine.2")[-1] > 15


@pytest.mark.parametrize("renumbered", [-3, 2, 5])
def test_a_pin_whose_number_is_out_holds_by_its_place(renumbered):
    walk = [MoveTo((0, -9, 0))]
    step = shoot(walk).motion.footprints[7]
    at = tuple(np.add(step.position, (0.03, 0.05, 0)))
    take = shoot(walk, pins=[Pin(7 + renumbered, at)])
    take.assert_clean()
    assert take.motion.footprints[7].position == pytest.approx(at, abs=1e-6)
    assert not take.motion.warnings


@pytest.mark.parametrize("ahead", [-0.35, 0.35])
def test_the_steps_around_a_pin_share_its_move(ahead):
    walk = [MoveTo((0, -9, 0))]
    at = np.add(shoot(walk).motion.footprints[7].position, (0, -ahead, 0))
    take = shoot(walk, pins=[Pin(7, tuple(at))])
    take.assert_clean(knee=8)
    assert np.abs(np.diff([one.position[1] for one in take.motion.footprints])).max() < 0.9


@pytest.mark.parametrize("seed", range(1, 7))
def test_pins_of_format_version_1_hold_whichever_foot_a_seed_prefers(seed):
    """The places are those of the left and right feet in that release."""
    pins = [Pin(6, (0.074, -3.385, 0)), Pin(9, (-0.074, -5.606, 0))]
    take = shoot([MoveTo((0, -9, 0))], pins=pins, seed=seed)
    take.assert_clean()
    for pin, side in zip(pins, "LR", strict=True):
        prints = [one.position for one in take.motion.footprints if one.side == side]
        assert np.linalg.norm(np.subtract(prints, pin.at), axis=1).min() < 1e-6
    assert not take.motion.warnings
