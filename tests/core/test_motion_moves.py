"""Walking, turning, crouching, jumping and looking, measured on the joints."""

import numpy as np
import pytest

from gaitsmith.core import (
    Crouch,
    Follow,
    Jump,
    LookAt,
    MoveTo,
    Stage,
    Steer,
    TriangleMesh,
    TurnTo,
    Wait,
)
from gaitsmith.core.styles import style_names
from support import sets
from support.motion import ADULT, JUMPING, RUNNING, angle_between, reshaped, shoot


def route(size=1.0):
    def go(x, y, **more):
        return MoveTo((x * size, y * size, 0), **more)

    return [
        Wait(0.3),
        go(0, -3),
        go(3, -3),
        go(3, 7, run=True),
        go(3, 5),
        TurnTo(90),
        Crouch(),
        go(4, 5),
        Crouch(0),
    ]


SEGMENTS = [
    {part: factor}
    for part in ("thigh", "shin", "trunk", "arm", "hips", "foot")
    for factor in (0.7, 1.3)
]
BODIES = [{"height": 1.0}, {"height": 2.7}, {"toes": False}, {"spine": 0}, {"spine": 1}, *SEGMENTS]
BODIES += [
    {"height": 1.2, "thigh": 0.7, "shin": 0.7, "foot": 1.3},
    {"thigh": 1.3, "shin": 1.3, "hips": 0.7},
]


@pytest.mark.parametrize("shape", BODIES, ids=str)
def test_any_body_does_a_whole_route(shape):
    body = reshaped(**shape)
    size = body.leg / 0.879
    stage = Stage(fps=60 / size**0.5)
    take = shoot(route(size), body, stage)
    take.assert_clean(**RUNNING)
    assert take.hips[-1, :2] / size == pytest.approx((4, 5), abs=0.02)
    shoot(
        [Jump(), MoveTo((0, -3 * size, 0)), Jump(), MoveTo((0, -8 * size, 0))], body, stage
    ).assert_clean(**JUMPING)


def test_a_very_wide_body_comes_to_rest_on_its_mark():
    take = shoot([MoveTo((0, -4, 0)), MoveTo((0, -2, 0)), Wait(3)], reshaped(hips=5))
    assert take.times("footstep")[-1] < take.count / 60 - 2.5
    assert take.hips[-1, :2] == pytest.approx((0, -2), abs=0.06)


@pytest.mark.parametrize("style", style_names())
def test_every_style_does_a_whole_route(style):
    shoot(route(), preset=style).assert_clean(**RUNNING)
    # A marcher's knee snaps up, in the recording too.
    shoot([MoveTo((0, -5, 0))], preset=style).assert_clean(knee=9 if style == "march" else 6)


@pytest.mark.parametrize("speed", [0.2, 0.6, 1.0, 1.5, 1.9, 2.1, 2.6, 4.2, 5.5])
def test_any_speed_is_kept_exactly_and_cleanly(speed):
    take = shoot([MoveTo((0, -8 * speed, 0), speed=speed)])
    take.assert_clean(**(RUNNING if speed > 1.7 else {}))
    assert take.speed[take.midway] == pytest.approx(speed, rel=1e-3)


def test_the_same_shot_gives_the_same_motion_and_a_seed_changes_it():
    first, again, other = (shoot(route(), seed=seed, last_frame=600) for seed in (1, 1, 2))
    assert np.array_equal(first.pose.rotations, again.pose.rotations)
    assert 0.01 < np.abs(first.at["hand.L"] - other.at["hand.L"]).max() < 0.5


def test_feet_fall_alike_at_any_frame_rate():
    takes = {
        fps: shoot(route(), stage=Stage(fps=fps), last_frame=14 * fps + 1) for fps in (24, 30, 60)
    }
    for fps, take in takes.items():
        assert take.slide < 0.002
        assert take.at["foot.L"][:: fps // 6] == pytest.approx(
            takes[60].at["foot.L"][::10], abs=1e-4
        )


def test_sizes_move_by_dynamic_similarity():
    adult = shoot([MoveTo((0, -6, 0))])
    giant = shoot([MoveTo((0, -24, 0))], ADULT.scaled(4), Stage(fps=30))
    assert giant.at["hand.R"] / 4 == pytest.approx(adult.at["hand.R"], abs=1e-4)


def test_scaling_of_speeds_and_lengths_can_be_overridden():
    child, walk = ADULT.scaled(0.64), [MoveTo((0, -9, 0))]
    for options, speed in (({}, 1.12), ({"speed_scale": False}, 1.4), ({"body_scale": 0.25}, 0.7)):
        take = shoot(walk, child, **options)
        assert take.speed[take.midway] == pytest.approx(speed, rel=0.01)


def test_a_centimetre_scene_walks_in_real_metres_a_second():
    take = shoot(
        [MoveTo((0, -800, 0), speed=1.2)], ADULT.scaled(100), Stage(fps=60, unit_scale=0.01)
    )
    assert take.speed[take.midway] == pytest.approx(120, rel=0.01)


@pytest.mark.parametrize("heading", [130, 180, -160])
def test_an_about_turn_takes_two_or_three_steps_and_under_two_seconds(heading):
    take = shoot([TurnTo(heading)], controls={"restlessness": -1})
    take.assert_clean()
    assert len(take.times("footstep")) in (2, 3)
    assert take.times("footstep")[-1] < 2
    assert take.feet_apart > 0.06
    assert take.yaw("hips")[-1] == pytest.approx(heading, abs=1)


def test_a_reversal_on_the_move_is_as_brisk():
    take = shoot([MoveTo((0, -4, 0)), MoveTo((0, 0, 0))])
    take.assert_clean()
    turned = np.abs(np.degrees(take.pose.heading))
    turning = np.flatnonzero((turned > 3) & (turned < 177)) / 60
    steps = take.times("footstep")
    assert np.ptp(turning) < 2
    assert take.feet_apart > 0.06
    assert ((steps > turning[0]) & (steps < turning[-1])).sum() in (2, 3)


@pytest.mark.parametrize("speed", [0.5, 1.4, 3.0])
@pytest.mark.parametrize("way", [45, 90, 135, 180, 270])
def test_it_travels_any_way_while_facing_one_without_crossing_its_knees(way, speed):
    goal = 4 * speed * np.array([np.sin(np.radians(way)), -np.cos(np.radians(way)), 0])
    take = shoot([MoveTo(tuple(goal), speed=speed, facing=0)])
    take.assert_clean(**RUNNING)
    assert np.abs(take.yaw("head")).max() < 12
    knees, left = take.at["shin.L"] - take.at["shin.R"], take.pose.rotation("hips")[:, :, 0]
    assert (knees * left).sum(axis=1).min() > 0


@pytest.mark.parametrize("amount", [0.25, 0.6, 1])
def test_a_crouch_blends_at_any_amount(amount):
    take = shoot([Wait(0.2), Crouch(amount), MoveTo((0, -3, 0))])
    take.assert_clean()
    assert take.hips[0, 2] - take.hips[-1, 2] == pytest.approx(0.32 * amount, abs=0.015)


@pytest.mark.parametrize("height", [0.1, 0.4, 1.0])
@pytest.mark.parametrize("speed", [0, 1.4, 3.0])
def test_a_jump_reaches_its_height(height, speed):
    moves = [MoveTo((0, -y * speed, 0), speed=speed) for y in (3, 7)] if speed else [Wait(0.2)] * 2
    take = shoot([moves[0], Jump(height=height), moves[1]])
    take.assert_clean(**JUMPING)
    assert take.hips[:, 2].max() - take.hips[0, 2] == pytest.approx(height, abs=0.03)
    assert take.motion.contacts[take.frame("liftoff") - 2].sum() == (1 if speed else 2)


def test_the_hips_leave_at_the_jump_speed_and_fall_with_gravity():
    take = shoot([Wait(0.2), Jump()])
    air = np.arange(take.frame("liftoff") + 1, take.frame("land") - 1)
    half_gravity, speed, _ = np.polyfit(air / 60 - take.times("liftoff")[0], take.hips[air, 2], 2)
    assert (speed, 2 * half_gravity) == pytest.approx((3.2, -9.81), rel=0.04)


@pytest.mark.parametrize("level", [-0.9, 0, 0.5])
@pytest.mark.parametrize("running", [False, True])
def test_a_jump_lands_on_its_point_at_any_level(level, running):
    ground = TriangleMesh(
        *sets.join(sets.box(-3, 3, -0.3, 9, -2, 0), sets.box(-3, 3, -9, -1.1, -2, level))
    )
    jump, start = Jump(to=(0, -1.6, level)), (0, 6 * running, 0)
    beats = [MoveTo((0, 0, 0), run=True), jump, MoveTo((0, -6, level))] if running else [jump]
    take = shoot(beats, stage=Stage(ground, 60), position=start)
    take.assert_clean(**JUMPING)
    frame = take.frame("land") + 7
    feet = [
        take.sole(side)[frame].mean(axis=0)
        for side, down in zip("LR", take.motion.contacts[frame], strict=True)
        if down
    ]
    assert np.linalg.norm(np.mean(feet, axis=0)[1:] - (-1.6, level)) < 0.1
    assert take.events("land")[0].position == pytest.approx((0, -1.6, level), abs=0.1)


@pytest.mark.parametrize("deceleration", [2.5, 6, 10])
@pytest.mark.parametrize("beats", [[MoveTo((0, -30, 0), speed=5)], [Steer(5, 5), Steer(3, 0)]])
def test_braking_hard_does_not_drop_the_hips(beats, deceleration):
    values = {"run_speed": 5, "deceleration": deceleration, "speed_easing": 0.1}
    take = shoot(beats, parameters=values)
    assert take.speed.max() == pytest.approx(5, abs=0.05)
    assert take.hips[0, 2] - take.hips[:, 2].min() < 0.2 * ADULT.leg
    assert take.slide < 0.002


def test_a_look_is_shared_by_chest_neck_and_head():
    target = np.array([3, -2, 2.5])
    take = shoot([LookAt(at=tuple(target)), Wait(1.5), LookAt(), Wait(1.5)])
    gaze = -take.pose.rotation("head")[80, :, 1]
    assert angle_between(gaze, target - take.at["head"][80]) < 4
    turns = [take.yaw(role)[80] for role in ("hips", "spine.2", "neck.0", "head")]
    assert np.diff(turns).min() > 8
    assert abs(take.yaw("head")[-1]) < 8


def test_the_gaze_follows_an_object():
    track = np.linspace((-3, -3, 1.7), (3, -3, 1.7), 240)
    take = shoot([LookAt(object="Bird"), Wait(4)], stage=Stage(fps=60, tracks={"Bird": track}))
    gaze = -take.pose.rotation("head")[60:220, :, 1]
    assert angle_between(gaze, track[60:220] - take.at["head"][60:220]).max() < 4


def test_a_closed_line_is_gone_round_as_often_as_asked():
    angles = np.linspace(0, 2 * np.pi, 80)
    circle = np.stack([2 * np.cos(angles) - 2, -2 * np.sin(angles), 0 * angles], axis=1)
    take = shoot([Follow(object="Ring", laps=1.5)], stage=Stage(fps=60, curves={"Ring": circle}))
    take.assert_clean()
    assert np.hypot(*(take.pose.root[:, :2] + (2, 0)).T) == pytest.approx(2, abs=0.04)
    assert np.degrees(take.pose.heading[-1]) == pytest.approx(-540, abs=8)


def test_an_animated_object_is_kept_up_with_in_the_gait_that_its_speed_calls_for():
    speeds = np.interp(np.arange(720), (30, 120, 300, 390, 560, 680), (0, 1.2, 1.2, 3.2, 3.2, 0))
    way = np.cumsum(-1j * speeds * np.exp(1j * np.linspace(0, 1.5, 720))) / 60
    track = np.stack([way.real, way.imag, np.ones(720)], axis=1)
    take = shoot([Follow(object="Lure")], stage=Stage(fps=60, tracks={"Lure": track}))
    take.assert_clean(**RUNNING)
    assert np.linalg.norm(take.hips[120:680, :2] - track[120:680, :2], axis=1).max() < 0.08
    flying = ~take.motion.contacts.any(axis=1)
    assert not flying[:300].any()
    assert flying[400:560].mean() > 0.3
