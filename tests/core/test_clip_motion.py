"""Laws of the clips, measured on their joints."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from gaitsmith.core.body import Body
from gaitsmith.core.clips.generation import make_clips
from gaitsmith.core.clips.reading import read_set, with_speeds
from gaitsmith.core.clips.spec import ClipSet, ClipSpec, GaitSpec
from gaitsmith.core.errors import InputError
from gaitsmith.core.shot import Shot
from gaitsmith.core.styles import style_names
from support.clip_measures import creep, joints, shin_gap
from support.exported import seam_ratio

BODY, SET = Body.average(1.75), with_speeds(read_set(), [("walk", 1.5), ("run", 4.0)])


@pytest.fixture(scope="module")
def made():
    clips, warnings = make_clips(BODY, SET)
    assert warnings == []
    return clips


def phases(clip):
    return [event.frame / clip.frames for event in clip.events]


def test_loops_end_as_they_begin_and_as_smoothly_as_they_go_on(made):
    loops = {name: clip for name, clip in made.items() if clip.loop}
    assert len(loops) == 22
    for name, clip in loops.items():
        at = joints(clip, root_motion=False)
        assert np.abs(at[-1] - at[0]).max() < 1e-9, name
        assert seam_ratio(at) < 1.25, name


@pytest.mark.parametrize(("gait", "speed"), [("walk", 1.5), ("run", 4.0)])
def test_a_family_shares_its_contacts_and_goes_exactly_as_asked(made, gait, speed):
    family = {n: made[n] for n, s in SET.clips.items() if (s.do, s.gait) == ("move", gait)}
    forward = family[f"{gait}_forward"]
    assert len(family) == 8
    for name, clip in family.items():
        assert clip.events[0] == (0, "footstep", "L")
        assert phases(clip) == pytest.approx(phases(forward), abs=1e-4)
        angle = np.radians(SET.clips[name].direction)
        step = np.array([np.sin(angle), -np.cos(angle), 0]) * speed / SET.fps
        assert np.abs(np.diff(clip.root, axis=0) - step).max() < 1e-12
        assert np.ptp(clip.pose.hips, axis=0)[[0, 2]].min() > 0.001


def test_only_steps_sideways_and_back_are_quicker_and_they_hardly_hurry_the_forward_clip(made):
    usual = make_clips(BODY, read_set(), [name for name in SET.clips if "ward" in name])[0]
    assert len({(name[:3], clip.frames) for name, clip in usual.items() if "forward" in name}) == 2
    assert usual["walk_forward"].frames / 2 < usual["walk_backward"].frames
    alone = replace(SET, clips={"run_forward": SET.clips["run_forward"]})
    assert made["run_forward"].frames > 0.92 * make_clips(BODY, alone)[0]["run_forward"].frames


def test_feet_rest_while_their_cues_say_so(made):
    assert {name: far for name, c in made.items() if (far := creep(c, BODY)) > 0.005} == {}


def test_the_legs_keep_clear_of_each_other_in_every_direction(made):
    for name in (name for name, spec in SET.clips.items() if spec.do == "move"):
        assert shin_gap(made[name]) > 0.09, name


@pytest.mark.parametrize(
    "chain",
    [
        "idle walk_start walk_forward walk_stop idle",
        "idle run_start run_forward run_stop idle",
        "idle jump_start jump_air jump_land idle",
        "idle turn_left_90 turn_right_180 idle",
    ],
)
def test_each_clip_ends_in_the_pose_that_the_next_begins_in(made, chain):
    poses = [joints(made[name], root_motion=False) for name in chain.split()]
    for before, after in pairwise(poses):
        assert np.abs(before[-1] - after[0]).max() < 1e-6


def test_turns_make_their_angle_on_the_spot_and_idles_stay(made):
    for name, angle in {"left_90": 90, "right_90": -90, "left_180": 180, "right_180": -180}.items():
        assert np.degrees(made[f"turn_{name}"].heading[-1]) == pytest.approx(angle, abs=1e-9)
        assert not made[f"turn_{name}"].root.any()
    turning = np.diff(made["turn_left_90"].heading) > 1e-4
    assert turning.sum() / SET.fps == pytest.approx(1.0, abs=0.15)
    assert not made["idle"].root.any()
    assert np.ptp(joints(made["idle"]), axis=0).max() > 0.001
    assert made["crouch_idle"].pose.hips[0, 2] < made["idle"].pose.hips[0, 2] - 0.25


def test_a_jump_flies_on_its_root_and_not_in_its_hips():
    clips = ClipSet({do: ClipSpec(do, height=0.6) for do in ("jump_start", "jump_land")})
    start, land = make_clips(BODY, clips)[0].values()
    standing = start.pose.hips[0, 2]
    assert start.played(True).hips[:, 2].max() - standing == pytest.approx(0.6, abs=0.03)
    assert start.pose.hips[:, 2].max() - standing < 0.06
    assert (land.root[0, 2], land.root[-1, 2]) == pytest.approx((start.root[-1, 2], 0))


@pytest.mark.parametrize(("do", "sign"), [("stairs_up", 1), ("stairs_down", -1)])
@pytest.mark.parametrize("speed", [None, 0.6])
def test_stairs_take_two_treads_a_cycle(do, sign, speed):
    spec = ClipSpec(do, rise=0.18, tread=0.3, speed=speed)
    clip = make_clips(BODY, ClipSet({"a": spec}))[0]["a"]
    assert clip.root[-1] == pytest.approx([0, -0.6, 0.36 * sign])
    assert clip.speed == pytest.approx(speed or 0.6 * 30 / clip.frames)
    toes = clip.played(True).positions()
    rise = toes["toe.R"][3 * clip.frames // 4] - toes["toe.L"][clip.frames // 4]
    assert rise[1:] == pytest.approx([-0.3, 0.18 * sign], abs=0.01)
    assert creep(clip, BODY) < 0.005


def test_a_clip_made_alone_is_the_same_and_so_is_one_in_centimetres(made):
    alone = make_clips(BODY.scaled(100), SET, ["run_left"], unit_scale=0.01)[0]["run_left"]
    assert np.abs(joints(alone) / 100 - joints(made["run_left"])).max() < 1e-6


def test_a_brisk_walk_walks_a_slow_run_runs_and_a_hopeless_walk_says_that_it_runs():
    gaits = {"brisk": GaitSpec(2.1), "jog": GaitSpec(1.8, run=True), "rush": GaitSpec(3.5)}
    clips, warnings = make_clips(BODY, ClipSet({g: ClipSpec("move", g) for g in gaits}, gaits))
    lifts = [next(c for c in clip.events if c[1:] == ("foot_up", "L")) for clip in clips.values()]
    walks = [
        event.frame > clip.frames / 2 for event, clip in zip(lifts, clips.values(), strict=True)
    ]
    assert walks == [True, False, False]
    assert [text[:20] for text in warnings] == ["The gait 'rush' runs"]


def test_what_the_body_cannot_do_is_refused_all_at_once():
    specs = {"dash": ClipSpec("move", "run"), "ladder": ClipSpec("stairs_up", rise=0.9)}
    with pytest.raises(InputError) as refusal:
        make_clips(BODY, ClipSet(specs, {"run": GaitSpec(25, run=True)}))
    assert [text.split(":")[0] for text in refusal.value.problems] == [
        "The gait 'run'",
        "The clip 'ladder'",
    ]


@settings(max_examples=12, phases=[Phase.generate])
@given(
    height=st.floats(0.6, 4),
    pace=st.floats(0.3, 7),
    direction=st.integers(-180, 180),
    fps=st.sampled_from([24, 29.97, 30, 60]),
    preset=st.sampled_from([None, *style_names()]),
)
def test_any_body_speed_and_direction_gives_an_exact_loop(height, pace, direction, fps, preset):
    body, speed = Body.average(height), pace * (height / 1.83) ** 0.5
    specs = {"a": ClipSpec("move", "g", direction), "b": ClipSpec("move", "g", speed=0.8 * speed)}
    clips = ClipSet(specs, {"g": GaitSpec(speed, run=pace > 2)}, fps)
    a, b = make_clips(body, replace(clips, style=Shot(preset=preset)))[0].values()
    assert np.linalg.norm(a.root[-1]) * fps / a.frames == pytest.approx(speed, rel=1e-12)
    assert phases(a) == pytest.approx(phases(b), abs=1e-3)
    assert max(creep(a, body), creep(b, body)) < 0.006 * body.leg


@pytest.mark.parametrize("preset", ["injured", "march"])
def test_an_uneven_style_makes_the_whole_default_set(preset):
    body = Body.average()
    clips = make_clips(body, replace(read_set(), style=Shot(preset=preset)))[0]
    assert len(clips) == 32
    assert max(creep(clip, body) for clip in clips.values()) < 0.006 * body.leg
