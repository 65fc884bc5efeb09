"""The full set, responsiveness and motion matching, measured on the joints."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from gaitsmith.core.body import Body
from gaitsmith.core.clips.curves import curves_of
from gaitsmith.core.clips.generation import make_clips
from gaitsmith.core.clips.matching import database
from gaitsmith.core.clips.reading import BUILT_IN, read_set, with_speeds
from support.clip_measures import creep, joints, shin_gap

BODY, FULL = Body.average(1.75), replace(read_set(BUILT_IN["full"]), responsiveness="responsive")


@pytest.fixture(scope="module")
def made():
    return make_clips(BODY, FULL)[0]


def speeds(clip):
    return np.linalg.norm(np.diff(clip.root[:, :2], axis=0), axis=1) * 30


def test_the_full_set_holds_the_default_one():
    default = read_set()
    assert {name: FULL.clips[name] for name in default.clips} == default.clips


def test_feet_stay_planted_and_legs_apart_in_every_clip(made):
    assert {name: far for name, clip in made.items() if (far := creep(clip, BODY)) > 0.01} == {}
    assert {name: gap for name, clip in made.items() if (gap := shin_gap(clip)) < 0.07} == {}


def test_a_responsive_set_answers_in_time(made):
    seconds = {name: clip.frames / 30 for name, clip in made.items()}
    assert seconds["run_start"] <= 0.6
    assert speeds(made["run_start"])[-1] > 0.95 * made["run_forward"].speed
    assert max(seconds["run_stop"], seconds["walk_stop"], seconds["turn_left_90"]) <= 0.5
    assert np.degrees(made["turn_right_90"].heading[-1]) == pytest.approx(-90)
    toes = made["jump_start"].played(True).positions()["toe.L"][:, 2]
    assert toes[int(0.15 * 30) + 1] - toes[0] > 0.02


def test_a_controllers_own_figures_are_kept():
    clips = with_speeds(replace(FULL, acceleration=5, braking=4, jump_height=0.9), [("run", 4)])
    start, stop, jump = make_clips(BODY, clips, ["run_start", "run_stop", "jump_start"])[0].values()
    assert np.median(np.diff(speeds(start))) * 30 == pytest.approx(5, rel=0.04)
    assert np.median(np.diff(speeds(stop))) * 30 == pytest.approx(-4, rel=0.04)
    assert -stop.root[-1, 1] == pytest.approx(4**2 / (2 * 4), rel=0.04)
    hips = jump.played(True).hips[:, 2]
    assert hips.max() - hips[0] == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("responsiveness", ["natural", "responsive"])
def test_a_run_goes_up_to_nine_metres_a_second(responsiveness):
    clips = with_speeds(replace(read_set(), responsiveness=responsiveness), [("run", 9)])
    names = ["run_forward", "run_left", "run_backward", "run_start", "run_stop"]
    runs = make_clips(BODY, clips, names)[0]
    assert speeds(runs["run_forward"]) == pytest.approx(9)
    assert 3.5 < 2 * 30 / runs["run_forward"].frames < 5.1, "Sprinters take 4 to 5 steps a second."
    assert {name: far for name, clip in runs.items() if (far := creep(clip, BODY)) > 0.01} == {}


@pytest.mark.parametrize(
    "chain",
    [
        "idle run_start run_jump run_pivot_right_180 run_stop idle",
        "idle walk_start_left_180 walk_forward walk_pivot_right_90 walk_stop idle_variation_2 idle",
        "idle sit_down sit_idle stand_up idle",
        "fall land_hard turn_left_180 jump_start jump_air jump_land idle",
        "sprint sprint_jump sprint_stop idle",
    ],
)
def test_each_clip_ends_in_the_pose_that_the_next_begins_in(made, chain):
    for before, after in pairwise(joints(made[name], root_motion=False) for name in chain.split()):
        assert np.abs(before[-1] - after[0]).max() < 1e-6


def test_turning_clips_turn_and_arcs_lean_into_the_curve(made):
    for name, spec in FULL.clips.items():
        wanted = spec.angle + spec.turn * made[name].frames / 30
        assert np.degrees(made[name].heading[-1]) == pytest.approx(wanted, abs=1e-6), name
    at = made["run_arc_left"].pose.positions()
    left, _, up = (at["head"] - (at["foot.L"] + at["foot.R"]) / 2).mean(axis=0)
    needed = made["run_arc_left"].speed * np.radians(70) / 9.81
    assert 0.5 * needed < left / up < 1.2 * needed


def test_slopes_seats_and_hard_landings_go_where_they_say(made):
    _, back, up = made["walk_uphill"].root[-1]
    assert np.degrees(np.arctan2(up, -back)) == pytest.approx(12)
    seat = made["sit_idle"].facts["height"]
    assert made["sit_idle"].pose.hips[0, 2] - seat == pytest.approx(0.09, abs=0.03)
    assert made["land_hard"].pose.hips[:, 2].min() < made["jump_land"].pose.hips[:, 2].min() - 0.15
    one, other = (joints(made[f"idle_variation_{n}"]) for n in (1, 2))
    assert np.abs(one - other).max() > 0.03


def test_curves_tell_what_the_feet_and_the_root_do(made):
    curves, toes = curves_of(made["run_stop"], 30, 1), made["run_stop"].played(True).positions()
    assert curves["distance"][[0, -1]] == pytest.approx([made["run_stop"].root[-1, 1], 0])
    assert curves["speed"][0] == pytest.approx(made["run_stop"].speed, rel=0.05)
    for side in "LR":
        heights = toes[f"toe.{side}"][:, 2]
        assert heights[curves[f"contact_{side.lower()}"] == 1].max() < 0.06 < heights.max()


def test_the_database_covers_speeds_turns_and_stops_and_foretells_the_root():
    clips = read_set(BUILT_IN["matching"])
    clips = replace(clips, clips={"run": replace(clips.clips["run"], seconds=40)})
    takes = make_clips(BODY, clips)[0]
    rows, take = database(takes, 30, 1), takes["run"]
    speed = np.linalg.norm(rows["root_velocity"], axis=1)
    assert np.histogram(speed, 5, (0, take.speed * 1.01))[0].min() > 30
    assert np.ptp(np.diff(rows["root_heading"])) * 30 > 4
    place = rows["root_position"][:, :2] @ [1, 1j]
    ahead = rows["trajectory_position"][:, -1] @ [1, 1j] * np.exp(1j * rows["root_heading"])
    assert np.abs((place + ahead)[:-30] - place[30:]).max() < 1e-4
    left = rows["contact"][:, 0]
    phases = rows["phase"][1:][left[1:] & ~left[:-1]]
    assert np.abs((phases + 0.5) % 1 - 0.5).max() < 0.12
    assert creep(take, BODY) < 0.01
