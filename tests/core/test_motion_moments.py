"""Starts, stops, turns, jumps and standing about, against the ranges that people show."""

import numpy as np
import pytest

from gaitsmith.core import Jump, MoveTo, Steer, TurnTo, Wait
from support.motion import JUMPING, RUNNING, shoot

BRISK = {"acceleration": 4, "deceleration": 4}
WALKS = {
    "scripted": [Wait(1), MoveTo((0, -6, 0)), Wait(2)],
    "driven": [Steer(1, 0), Steer(4, 1.4), Steer(3, 0)],
}
RUNS = {
    "scripted": [Wait(1), MoveTo((0, -16, 0), speed=3.0)],
    "driven": [Steer(1, 0), Steer(4, 3.0), Steer(3, 0)],
}
STILL = {"restlessness": -1}


def run_to(x, y, **pace):
    return MoveTo((x, y, 0), **(pace or {"run": True}))


def arm(take, side="L"):
    """Degrees ahead of hanging, as the chest faces."""
    bone = take.bone("upper_arm", "forearm", side)
    return np.degrees(
        np.arctan2(-(bone * take.pose.rotation("spine.2")[:, :, 1]).sum(1), -bone[:, 2])
    )


@pytest.mark.parametrize("how", WALKS)
def test_the_weight_goes_onto_one_foot_before_the_other_leaves(how):
    take = shoot(WALKS[how], controls=STILL)
    lift, side = np.argwhere(~take.motion.contacts)[0]
    towards = (take.hips[: lift + 15, 0] - take.hips[0, 0]) * (2 * side - 1)
    assert 0.04 < towards.max() < 0.085
    assert towards[lift] > 0.02


@pytest.mark.parametrize("how", WALKS)
def test_a_walk_settles_gradually_and_ends_with_one_foot_ahead(how):
    take = shoot(WALKS[how])
    slowing, still = (np.flatnonzero(take.speed > speed)[-1] for speed in (1.1, 0.05))
    assert 1.0 < (still - slowing) / 60 < 1.7
    assert 0.03 < abs(take.at["foot.L"][still + 30, 1] - take.at["foot.R"][still + 30, 1]) < 0.2


@pytest.mark.parametrize("how", RUNS)
def test_a_runner_falls_into_a_start(how):
    take = shoot(RUNS[how], parameters=BRISK)
    trunk = take.at["neck.0"] - take.hips
    assert 18 < np.degrees(np.arctan2(-trunk[:, 1], trunk[:, 2]))[:150].max() < 37


def test_the_time_of_a_turn_grows_smoothly_and_the_head_and_chest_lead():
    times = []
    for angle in (30, 60, 90, 119, 120, 150, 180):
        take = shoot([Wait(0.5), TurnTo(angle), Wait(1)], controls=STILL)
        head, chest, hips = (
            np.argmax(take.yaw(role) > angle / 2) for role in ("head", "spine.2", "hips")
        )
        assert head < chest < hips
        assert np.ptp(arm(take)) > 4 + angle / 30
        times.append(np.argmax(take.yaw("hips") > 0.9 * angle))
    assert (np.diff(times) >= 0).all()
    assert np.diff(times).max() < 20


def test_a_runner_keeps_speed_in_a_corner_leaning_in_with_working_arms():
    take = shoot([run_to(0, -8, speed=3.2), run_to(8, -8, speed=3.2)], parameters=BRISK)
    corner = (np.degrees(take.pose.heading) > 5) & (np.degrees(take.pose.heading) < 85)
    assert take.speed[corner].min() > 0.6 * 3.2
    assert take.tilt("spine.2")[corner].max() > 8
    assert take.elbow()[corner].min() > 60
    assert np.ptp(arm(take)[corner]) > 30


def test_a_hop_is_low_kneed_and_uneven_and_a_leap_never_freezes():
    hop = shoot([Wait(0.5), Jump(height=0.25)])
    air = slice(hop.frame("liftoff") + 3, hop.frame("land") - 3)
    assert 20 < hop.knee()[air].max() < 50
    assert np.abs(arm(hop) - arm(hop, "R"))[air].max() > 5
    leap = shoot([run_to(0, -8), Jump(), run_to(0, -18)])
    air = slice(leap.frame("liftoff"), leap.frame("land"))
    for curve in (leap.knee("L"), leap.knee("R"), arm(leap), leap.bow("spine.2")):
        assert min(np.ptp(half) for half in np.array_split(curve[air], 2)) > 3


def test_arms_swing_further_the_faster_the_run():
    takes = [shoot([run_to(0, -9 * speed, speed=speed)]) for speed in (3, 4, 5)]
    assert np.diff([np.ptp(arm(take)[take.midway]) for take in takes]).min() > 3


@pytest.mark.parametrize(
    "beat",
    [
        MoveTo((0, -3, 0), speed=0.3),
        MoveTo((4, 0, 0), speed=0.6, facing=0),
        MoveTo((0, 5, 0), speed=0.8, facing=0),
    ],
    ids=["slow", "sideways", "backwards"],
)
def test_the_trunk_balances_each_careful_step(beat):
    take = shoot([beat])
    assert 2.5 < np.ptp(take.tilt("spine.2")[take.midway]) < 12


def test_standing_is_alive_by_default_and_as_restless_as_asked():
    still, calm, restless = (shoot([Wait(30)], controls={"restlessness": r}) for r in (-1, 0, 1))
    assert np.ptp(still.sole(), axis=0).max() < 1e-5
    assert np.ptp(still.hips, axis=0).max() < 0.002
    assert 0.04 < np.ptp(calm.hips[:, 0]) < 0.13
    assert 10 < np.ptp(calm.yaw("head")) < 60
    assert 0 < len(calm.times("footstep")) < len(restless.times("footstep"))
    for take in (calm, restless):
        take.assert_clean()
        assert np.ptp(take.at["foot.L"], axis=0).max() < 0.12


def test_each_seed_is_someone_unless_individuality_is_off():
    def people(**controls):
        takes = [shoot([MoveTo((0, -12, 0))], seed=s, controls=controls) for s in range(1, 13)]
        swings = np.array([[np.ptp(arm(t, side)[t.midway]) for side in "LR"] for t in takes])
        return takes, swings

    takes, swings = people()
    assert {take.events("footstep")[0].side for take in takes} == {"L", "R"}
    assert 0.07 < np.mean(np.abs(np.diff(swings)[:, 0]) / swings.mean(axis=1)) < 0.2
    assert swings.mean(axis=1).std() > 2 * people(individuality=-1)[1].mean(axis=1).std()


CROSSINGS = {
    "running corner": [run_to(0, -5.6), run_to(5, -5.6)],
    "jump at a left corner": [run_to(0, -7), Jump(), run_to(7, -7)],
    "jump at a right corner": [run_to(0, -6.3), Jump(), run_to(-7, -6.3)],
    "walk into a run back": [MoveTo((0, -3.2, 0)), run_to(0, 6)],
    "side-step": [MoveTo((2.1, 0, 0), facing=0)],
} | {f"reversal at {y}": [MoveTo((0, -y, 0)), MoveTo((0, 0, 0))] for y in (3, 3.7, 4.5, 5.2, 6)}


@pytest.mark.parametrize("name", CROSSINGS)
def test_the_legs_never_pass_through_each_other(name):
    take = shoot(CROSSINGS[name])
    take.assert_clean(**JUMPING)
    assert take.legs_apart > 0.048


@pytest.mark.parametrize(
    ("pace", "preset"), [({"speed": 5}, None), ({"run": True}, "athletic"), ({"run": True}, None)]
)
@pytest.mark.parametrize("y", [6.6, 7.3, 8])
def test_a_running_jump_does_not_drop_the_hips(pace, preset, y):
    take = shoot([run_to(0, -y, **pace), Jump(), run_to(0, -20, **pace)], preset=preset)
    take.assert_clean(**JUMPING)
    assert take.hips[0, 2] - take.hips[: take.frame("land"), 2].min() < 0.2


def test_a_sneak_at_walking_speed_does_not_snap():
    shoot([MoveTo((0, -9, 0), speed=1.4)], preset="sneaky").assert_clean(knee=7)


@pytest.mark.parametrize("how", RUNS)
def test_a_run_starts_and_stops_cleanly(how):
    shoot(RUNS[how], parameters=BRISK).assert_clean(**RUNNING)
