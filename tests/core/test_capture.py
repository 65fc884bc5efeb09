"""Analysing, editing and retargeting clips whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitsmith.core.capture.analysis import analyse
from gaitsmith.core.capture.contacts import runs, sole_points
from gaitsmith.core.capture.editing import looped, mirrored, resampled, trimmed
from gaitsmith.core.capture.joints import from_joints
from gaitsmith.core.capture.poses import frames_of, placed
from gaitsmith.core.capture.record import BALL, HEEL
from gaitsmith.core.capture.retargeting import retargeted
from gaitsmith.core.errors import InputError
from gaitsmith.core.math.rotations import about
from gaitsmith.core.math.vectors import X, Y, Z
from support.captures import ADULT, after_t_pose, hand_keyed_cycle, limb_error, slide, tilted, walk
from support.motion import reshaped
from support.poses import apart, neutral_pose


@pytest.fixture(scope="module")
def clip():
    return analyse("walk", walk().pose, 30, calibrate=False)


@pytest.fixture(scope="module")
def cycle():
    return analyse("cycle", hand_keyed_cycle(), 24)


def agreement(capture, motion):
    return (capture.contacts.any(axis=2) == motion.contacts).mean()


@pytest.mark.parametrize(("fps", "run"), [(24, False), (120, False), (30, True)])
def test_contacts_are_the_solver_s(fps, run):
    motion = walk(fps=fps, run=run, to=(3, -8, 0))
    capture = analyse("walk", motion.pose, fps)
    assert agreement(capture, motion) > 0.92
    assert not capture.in_place
    for side in range(2):
        assert len(runs(capture.contacts[:, side].any(axis=1))) == len(
            runs(motion.contacts[:, side])
        )


def test_a_walking_heel_lands_first_and_its_ball_leaves_last():
    contacts = analyse("walk", walk(fps=60).pose, 60).contacts[:, 0]
    start, end = runs(contacts.any(axis=1))[2]
    assert contacts[start, HEEL]
    assert contacts[end - 1].tolist() == [False, True]
    assert contacts[start:end, BALL].mean() > 0.7


@pytest.mark.parametrize("toes", [True, False])
@pytest.mark.parametrize("scale", [1, 100])
def test_joints_alone_give_the_clip_through_noise_and_a_tilted_floor(toes, scale):
    motion, random = walk(fps=60), np.random.default_rng(0)
    pose = placed(tilted(motion.pose, about(X, np.radians(3))), 1.0, np.array([4.0, 2, 7]))
    joints = {
        role: (at + random.normal(0, 0.002, at.shape)) * scale
        for role, at in pose.positions().items()
        if toes or not role.startswith("toe")
    }
    capture = from_joints(joints, 60)
    assert capture.body.leg == pytest.approx(ADULT.leg * scale, rel=0.005)
    assert agreement(capture, motion) > 0.9
    assert limb_error(capture.pose, motion.pose) < 6
    assert np.abs(sole_points(capture.pose)[capture.contacts][:, 2]).mean() < 0.01 * scale
    assert capture.pose.root[-1] / scale == pytest.approx([0, -5, 0], abs=0.2)


def test_a_foot_held_still_in_the_air_and_the_top_of_a_jump_are_no_contacts():
    pose = neutral_pose(ADULT, 40)
    pose.rotations[:, ADULT.roles.index("thigh.L")] = about(X, -1.2)
    assert analyse("stork", pose, 30).contacts.any(axis=(0, 2)).tolist() == [False, True]
    pose, seconds = neutral_pose(ADULT, 120), np.linspace(-1, 1, 120)
    pose.hips[:, 2] += np.maximum(0.3 - 4.9 * seconds**2, 0)
    capture = analyse("jump", pose, 60)
    assert not capture.contacts[50:70].any()
    assert capture.contacts[:40].all()


def test_the_root_climbs_with_the_feet():
    pose = frames_of(walk().pose, slice(30, 110))
    capture = analyse("ramp", tilted(pose, about(X, np.radians(-15))), 30, calibrate=False)
    assert capture.pose.root[-1, 2] == pytest.approx(0.27 * -capture.pose.root[-1, 1], rel=0.2)


def test_a_t_pose_on_the_first_frame_is_dropped(clip):
    capture = analyse("walk", after_t_pose(walk().pose), 30, calibrate=False)
    assert capture.frames == clip.frames == len(walk().frames)
    assert apart(capture.pose, clip.pose)[0] < 1e-9


def test_soles_and_hinges_are_taken_from_the_motion():
    truth = walk().pose
    rotations = truth.rotations.copy()
    errors = {"foot.L": about(Y, 0.35), "thigh.R": about(Z, 0.5), "shin.R": about(Z, 0.5)}
    for role, error in errors.items():
        rotations[:, ADULT.roles.index(role)] = truth.rotation(role) @ error
    body = replace(ADULT, joints=dict(ADULT.joints))
    body.joints["toe.L"] = ADULT.joints["foot.L"] + (
        ADULT.joints["toe.L"] - ADULT.joints["foot.L"]
    ) @ about(Y, 0.35)
    wrong = analyse("walk", replace(truth, body=body, rotations=rotations), 30)
    assert apart(wrong.pose, analyse("walk", truth, 30).pose)[1] < 1


@pytest.mark.parametrize("frames", [slice(60, 64), slice(40, 110)])
def test_a_foot_that_flips_over_is_mended_with_a_warning(frames):
    pose = frames_of(walk().pose, np.arange(len(walk().frames)))
    pose.rotations[frames, ADULT.roles.index("foot.R")] = about(Y, 3.0)
    capture = analyse("walk", pose, 30)
    assert "flips over" in capture.warnings[0]
    assert capture.pose.rotation("foot.R")[:, 0, 0].min() > 0.9
    assert agreement(capture, walk()) > 0.9


@pytest.mark.parametrize("repeats_first", [True, False])
def test_a_cycle_made_on_the_spot_gets_its_travel_back(repeats_first):
    capture = analyse("cycle", frames_of(hand_keyed_cycle(), slice(24 + repeats_first)), 24)
    assert (capture.cyclic, capture.in_place, capture.frames) == (True, True, 25)
    assert capture.pose.root[-1] == pytest.approx([0, -1.1, 0], abs=0.02)
    assert capture.contacts.any(axis=2).mean() == pytest.approx(0.62, abs=0.05)
    assert slide(capture)[1] < 0.004


def test_a_run_with_its_travel_taken_out_gets_it_back():
    pose = frames_of(walk(run=True, to=(0, -25, 0)).pose, slice(70, 130))
    line = np.linspace(pose.hips[0], pose.hips[-1], 60) * [1, 1, 0]
    capture = analyse("run", placed(pose, 0.0, -line), 30)
    assert capture.in_place
    assert capture.speed == pytest.approx(np.ptp(line[:, 1]) * 30 / 59, rel=0.05)


def test_marching_on_the_spot_goes_nowhere():
    capture = analyse("march", hand_keyed_cycle(stride=0), 24)
    assert (capture.cyclic, capture.in_place) == (True, False)
    assert capture.speed < 0.01


def test_a_loop_travels_on_without_a_seam(cycle):
    loop = looped(cycle, 3)
    assert (loop.frames, loop.cyclic) == (73, True)
    assert loop.pose.root[-1] == pytest.approx(3 * cycle.pose.root[-1], abs=1e-3)
    assert slide(loop)[1] < 0.004


def test_a_clip_that_is_no_cycle_is_blended_into_one(clip):
    part = trimmed(clip, 1.2, 2.6)
    assert not part.cyclic

    def fastest(capture):
        joints = np.stack(list(capture.pose.positions().values()))
        return np.linalg.norm(np.diff(joints, axis=1), axis=2).max()

    assert fastest(looped(part, 2)) < 1.6 * fastest(part)


@settings(max_examples=15, deadline=None)
@given(st.floats(0, 2), st.floats(0.2, 9))
def test_a_trimmed_clip_starts_at_the_origin(clip, start, seconds):
    part = trimmed(clip, start, start + seconds)
    assert part.duration == pytest.approx(min(seconds, clip.duration - start), abs=1 / 30)
    assert np.allclose([*part.pose.root[0], part.pose.heading[0]], 0)
    assert (part.contacts[0] == clip.contacts[round(start * 30)]).all()


def test_resampling_follows_the_motion_between_frames(clip, cycle):
    fine = resampled(clip, 60)
    truth = analyse("walk", walk(fps=60).pose, 60, calibrate=False).pose
    assert fine.duration == pytest.approx(clip.duration)
    assert limb_error(frames_of(fine.pose, slice(200)), frames_of(truth, slice(200))) < 1.5
    other = resampled(cycle, 29.97)
    assert (other.frames, other.cyclic) == (31, True)
    assert np.allclose(other.pose.rotations[0], other.pose.rotations[-1], atol=1e-3)


def test_mirroring_swaps_the_sides_and_twice_is_the_clip():
    motion = walk(to=(3, -3, 0))
    fingers = about(X, np.random.default_rng(0).uniform(0, 1, (len(motion.frames), 2, 5, 3)))
    clip = analyse("turn", motion.pose, 30, fingers)
    other = mirrored(clip)
    assert np.allclose(
        other.pose.positions()["hand.R"] * [-1, 1, 1], clip.pose.positions()["hand.L"]
    )
    assert (other.contacts[:, 0] == clip.contacts[:, 1]).all()
    assert np.allclose(other.fingers[:, 0], clip.fingers[:, 1])
    assert max(apart(mirrored(other).pose, clip.pose)) < 1e-3


def test_retargeting_to_the_same_proportions_only_scales(clip):
    small = retargeted(clip, ADULT.scaled(0.01))
    for role, at in clip.pose.positions().items():
        assert np.abs(small.pose.positions()[role] * 100 - at).max() < 0.002


@pytest.mark.parametrize(
    ("shape", "degrees"),
    [
        ({"thigh": 1.2, "shin": 0.8, "spine": 1}, 11),
        # Full-size feet on half-length legs lift the ankle twice as far at toe-off.
        ({"thigh": 0.5, "shin": 0.5, "hips": 1.5, "toes": False}, 33),
        ({"foot": 1.4, "height": 1.2, "spine": 0}, 15),
    ],
)
def test_retargeting_keeps_soles_planted_and_limbs_alike(clip, cycle, shape, degrees):
    body = reshaped(**shape)
    moved = retargeted(clip, body)
    size = body.leg / ADULT.leg
    assert moved.speed == pytest.approx(clip.speed * size)
    # A contact's first and last frames move with the foot's roll, whatever the leg's length.
    assert (slide(moved) < [1e-4, 1.25 * slide(clip)[1]]).all()
    assert np.abs(np.median(sole_points(moved.pose)[moved.contacts][:, 2])) < 0.002
    assert limb_error(moved.pose, clip.pose) < degrees
    back = retargeted(moved, ADULT)
    errors = np.abs(back.pose.positions()["foot.L"] - clip.pose.positions()["foot.L"])
    assert errors[clip.contacts[:, 0].any(axis=1)].max() < 0.01
    # A short leg cannot follow the end of a swing, and that is not regained.
    assert errors.max() < 0.02
    again = retargeted(cycle, body).pose
    assert np.allclose(again.rotations[0], again.rotations[-1], atol=1e-3)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda at: {r: p for r, p in at.items() if r != "shin.L"}, "has no shin.L"),
        (lambda at: at | {"hand.R": at["hand.R"][1:]}, "hand.R is not"),
        (lambda at: at | {"head": at["head"] * np.nan}, "head is not"),
        (lambda at: at | {"shin.L": at["thigh.L"]}, "coincide"),
        (lambda at: {r: p[:1] for r, p in at.items()}, "single pose"),
        (lambda at: {r: np.tile(p[:1], (20_001, 1)) for r, p in at.items()}, "limit"),
    ],
)
def test_bad_joints_are_refused(change, reason):
    with pytest.raises(InputError, match=reason):
        from_joints(change(walk().pose.positions()), 30)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda clip: trimmed(clip, 99), "Nothing of"),
        (lambda clip: trimmed(clip, float("nan")), "Nothing of"),
        (lambda clip: looped(clip, 0), "1 or more"),
        (lambda clip: looped(clip, 10**9), "limit"),
        (lambda clip: resampled(clip, 0), "frames a second"),
    ],
)
def test_bad_edits_are_refused(clip, edit, reason):
    with pytest.raises(InputError, match=reason):
        edit(clip)


@pytest.mark.parametrize("frames", [2, 3, 5])
def test_the_shortest_clips_go_through_every_edit(frames):
    joints = frames_of(walk().pose, slice(50, 50 + frames)).positions()
    capture = resampled(looped(mirrored(from_joints(joints, 30)), 2), 24)
    assert np.isfinite(retargeted(capture, ADULT).pose.rotations).all()
