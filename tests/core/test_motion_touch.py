"""Palms rest on surfaces, slide along them and let go."""

import numpy as np
import pytest

from gaitsmith.core import InputError, MoveTo, Release, Stage, Steer, Touch, TriangleMesh, Wait
from support import sets
from support.motion import ADULT, angle_between, jolt, reshaped, shoot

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
    assert take.speed[take.midway].min() > 1.3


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


@pytest.mark.parametrize("body", [ADULT, reshaped(1.2, trunk=1.15, arm=0.95, spine=1, toes=False)])
def test_the_floor_is_reached_with_the_hips_knees_and_trunk_and_the_weight_over_the_feet(body):
    take = shoot([Touch(at=(0, -2, 0)), Wait(1)], body)
    frame, side = take.frame("touch") + 2, take.events("touch")[0].side
    assert np.linalg.norm(take.palm(side)[0][frame] - (0, -2, 0)) < 0.005
    assert not take.motion.warnings
    shoulders = (take.at["upper_arm.L"] + take.at["upper_arm.R"])[frame] / 2
    assert 45 < angle_between(shoulders - take.hips[frame], np.array([0, 0, 1])) < 85
    assert take.knee()[frame] > 70
    # Segment masses after Winter: half in the trunk and head, the rest at the hips and knees.
    knees = (take.at["shin.L"] + take.at["shin.R"])[frame] / 2
    weight = 0.4 * shoulders + 0.42 * take.hips[frame] + 0.18 * knees
    soles = np.concatenate([take.sole(side)[frame] for side in "LR"])
    assert soles[:, 1].min() < weight[1] < soles[:, 1].max()
    assert take.bow("head")[frame] > 45
    assert take.hips[-1, 2] == pytest.approx(take.hips[0, 2], abs=0.02)
    take.assert_clean()


def test_a_high_point_is_reached_on_tiptoe():
    take, _ = touching(sets.box(-2, 2, -3.2, -3, 0, 3), [Touch(at=(0, -3, 2.13))])
    assert take.gaps()[take.frame("touch"), 0] > 0.03
    take.assert_clean()


@pytest.mark.parametrize("height", [0.2, 0.5, 0.9])
def test_the_head_and_knees_stay_out_of_a_wall_that_is_touched_low_down(height):
    take, _ = touching(AHEAD, [Touch(at=(0, -3, height))])
    assert take.at["head"][:, 1].min() > -3 + 0.12
    assert min(take.at[f"shin.{side}"][:, 1].min() for side in "LR") > -3 + 0.05


def test_a_low_point_is_stooped_to_in_passing():
    low = sets.box(0.3, 0.8, -3.6, -2.9, 0, 0.6)
    beats = [MoveTo((0, -3, 0), speed=0.8), Touch(at=(0.36, -3.3, 0.6), moving=True), PASS]
    take, _ = touching(low, beats)
    frame = take.frame("touch")
    assert take.at["head"][frame, 2] < take.at["head"][0, 2] - 0.15
    assert take.speed[frame] > 0.7


def test_a_live_character_bends_to_the_floor_where_it_stands():
    take = shoot([Steer(0.5), Touch(at=(-0.25, -0.4, 0), moving=True), Steer(3)])
    assert np.linalg.norm(take.palm("R")[0][take.frame("touch") + 2] - (-0.25, -0.4, 0)) < 0.005
    assert take.speed.max() == 0


def test_a_touch_lands_on_its_frame_or_is_refused_with_a_frame_that_will_do():
    take, _ = touching(AHEAD, [Touch(at=(0, -3, 1.2), contact_frame=300)])
    assert take.frame("touch") + 1 == 300
    with pytest.raises(
        InputError, match=r"contact on frame 30. At its own pace that is frame \d{3}"
    ):
        touching(AHEAD, [Touch(at=(0, -3, 1.2), contact_frame=30)])


def flight_with_rail(width, side):
    """Ten steps up towards -Y from y = -2, and a rail 0.9 m above their noses."""
    steps = [
        sets.box(-width / 2, width / 2, -9, -2 - 0.28 * i, 0, 0.17 * (i + 1)) for i in range(10)
    ]
    x = side * width / 2
    vertices, triangles = sets.box(x - 0.025, x + 0.025, -4.7, -1.8, 0.9, 0.95)
    vertices = vertices + np.outer((-1.72 - vertices[:, 1]) * 0.17 / 0.28, (0, 0, 1))
    rail = (vertices, triangles)
    ground = TriangleMesh(*sets.join(sets.floor(), *steps, rail))
    return Stage(ground, 60, surfaces={"Rail": TriangleMesh(*rail)})


@pytest.mark.parametrize(("width", "side"), [(1.0, 1), (1.3, -1), (2.4, 1), (6, -1)])
@pytest.mark.parametrize("down", [False, True], ids=["up", "down"])
def test_a_hand_slides_along_the_rail_of_a_flight_of_any_width(width, side, down):
    stage, ends = flight_with_rail(width, side), [(0, 0, 0), (0, -7, 1.7)][:: -1 if down else 1]
    take = shoot(
        [MoveTo(ends[1])], stage=stage, position=ends[0], heading=180 * down, touchable=["Rail"]
    )
    [touch] = take.events("touch")
    palm = take.palm(touch.side)[0][take.frame("touch") + 1 : take.frame("release")]
    assert np.linalg.norm(stage.surfaces["Rail"].nearest(palm, 1)[0] - palm, axis=1).max() < 0.015
    assert np.ptp(palm[:, 1]) > 2
    assert take.hips[-1, :2] == pytest.approx(ends[1][:2], abs=0.05)
    take.assert_clean(knee=8, hips=0.007)


def test_a_rail_that_is_held_is_kept_to_up_a_wide_flight():
    beats = [MoveTo((0.87, -1.7, 0)), Touch(object="Rail", hold=True, moving=True)]
    take = shoot([*beats, MoveTo((-0.5, -7, 1.7))], stage=flight_with_rail(2.4, 1))
    assert np.ptp(take.palm("L")[0][take.frame("touch") : take.frame("release"), 1]) > 2
