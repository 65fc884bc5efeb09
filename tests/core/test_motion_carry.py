"""Props are picked up, carried and put down."""

from dataclasses import replace

import numpy as np
import pytest

from gaitsmith.core import (
    HandOver,
    InputError,
    MoveTo,
    PickUp,
    PutDown,
    Shot,
    Touch,
    Wait,
    solve_cast,
)
from support import sets
from support.motion import ADULT, Take, angle_between, jolt, reshaped, shoot
from support.props import ON_FAR_TABLE, TABLES, block, motion_of, stage_with, track_of

ON_TABLE, ON_FLOOR = (0, -2.15, 0.75), (0, -1.2, 0)
CRATE = (0.4, 0.3, 0.25)
SHELF = sets.box(-0.4, 0.4, -2.4, -2, 0, 1.8)


def carried(at, size=(0.08, 0.08, 0.1), ground=TABLES, body=ADULT, to=ON_FAR_TABLE, **keys):
    """The take and the prop's base on each frame, once that is known to be done well."""
    stage = stage_with(ground, Thing=block(at, size, 20))
    take = shoot([PickUp("Thing", **keys), PutDown(to), Wait(0.5)], body, stage)
    motion = motion_of(take, stage, "Thing")
    base, held = track_of(motion, at), slice(take.frame("pick_up") + 1, take.frame("put_down"))
    assert np.abs(base[: held.start] - at).max() < 1e-6
    assert np.abs(base[held.stop + 1 :] - to).max() < 1e-6
    assert angle_between(motion[:, :3, 2], np.array([0, 0, 1])).max() < 5
    assert jolt(base) < 0.005
    for side in take.events("pick_up")[0].side or "LR":
        assert np.ptp(np.linalg.norm(take.at[f"hand.{side}"] - base, axis=1)[held]) < 0.01
        palm = take.palm(side)[0][held.start : held.start + 1]
        assert np.linalg.norm(stage.props["Thing"].mesh.nearest(palm, 1)[0] - palm) < 0.06
    assert not take.motion.warnings
    take.assert_clean()
    return take, base


@pytest.mark.parametrize(
    ("at", "ground"),
    [(ON_TABLE, TABLES), (ON_FLOOR, TABLES), ((0, -2.1, 1.8), sets.join(TABLES, SHELF))],
    ids=["table", "floor", "shelf"],
)
def test_a_mug_is_carried_level_in_one_closed_hand(at, ground):
    take, base = carried(at, ground=ground)
    walking = np.abs(base[:, 1] + 5.5) < 1.2
    assert take.events("pick_up")[0].side == "R"
    assert take.events("put_down")[0].object == "Thing"
    assert np.diff(base[walking, 2]).std() < 0.7 * np.diff(take.hips[walking, 2]).std()
    assert np.ptp(base[walking, 2]) < 0.045
    assert take.pose.finger_curl[walking, 1].min() > 1.4


def test_a_small_body_picks_up_and_puts_on_the_floor():
    carried(ON_TABLE, body=reshaped(1.4, arm=0.95, spine=1, toes=False), to=(2, -1, 0))


def test_a_crate_takes_both_hands_and_its_weight_shows():
    (light, base), (heavy, other) = (carried(ON_FLOOR, CRATE, weight=kg) for kg in (1, 25))
    assert light.events("pick_up")[0].side is None
    one, two = (np.abs(track[:, 1] + 5.5) < 1.2 for track in (base, other))
    assert heavy.bow("spine.2")[two].mean() < light.bow("spine.2")[one].mean() - 5
    assert heavy.speed[two].mean() < 0.85 * light.speed[one].mean()
    assert len(heavy.motion.footprints) > len(light.motion.footprints)


def test_a_case_in_one_hand_hangs_and_the_trunk_leans_away():
    take, base = carried(ON_FLOOR, (0.16, 0.55, 0.45), to=(2, -7, 0), hand="right", weight=15)
    walking = np.abs(base[:, 1] + 5) < 1
    assert take.elbow("R")[walking].max() < 55
    assert take.tilt("spine.2")[walking].mean() > 4


def test_contacts_fall_on_their_frames():
    beats = [PickUp("Mug", contact_frame=300), PutDown(ON_FAR_TABLE, contact_frame=1000)]
    take = shoot(beats, stage=stage_with(Mug=block(ON_TABLE)))
    assert (take.frame("pick_up") + 1, take.frame("put_down") + 1) == (300, 1000)


def test_a_prop_is_taken_where_its_own_animation_leaves_it():
    stage, slide = stage_with(Mug=block(ON_TABLE)), np.tile(np.eye(4), (400, 1, 1))
    slide[:, 0, 3] = np.linspace(0, 0.3, 400)
    stage = replace(stage, props={"Mug": replace(stage.props["Mug"], motion=slide)})
    take = shoot([PickUp("Mug")], stage=stage)
    assert take.frame("pick_up") >= 398
    assert take.events("pick_up")[0].position == pytest.approx((0.3, -2.15, 0.75))
    assert jolt(track_of(motion_of(take, stage, "Mug"), ON_TABLE)) < 0.005


def test_each_hand_carries_its_own_and_a_prop_is_found_where_it_was_left():
    stage = stage_with(Mug=block(ON_TABLE), Can=block((0.25, -2.15, 0.75)))
    beats = [PickUp("Mug"), PickUp("Can"), PutDown(ON_FAR_TABLE, "Mug"), PutDown(), PickUp("Mug")]
    take = shoot(beats, stage=stage)
    first, second, third = take.events("pick_up")
    assert first.side != second.side
    assert third.position == pytest.approx(ON_FAR_TABLE, abs=1e-3)
    assert jolt(track_of(motion_of(take, stage, "Mug"), ON_TABLE)) < 0.005
    assert not take.motion.warnings


def test_routes_go_round_a_prop_on_the_floor():
    take = shoot([MoveTo((0, -1.8, 0))], stage=stage_with(Crate=block((0, -0.9, 0), CRATE)))
    assert np.linalg.norm(take.hips[:, :2] - (0, -0.9), axis=1).min() > 0.35


@pytest.mark.parametrize(
    ("beats", "words"),
    [
        ([PickUp("High")], r"pick up 'High': .* too high"),
        ([PickUp("Deep")], r"pick up 'Deep'"),
        ([PickUp("Huge")], r"'Huge': it is 1.2 units wide"),
        ([PickUp("Mug", weight=200)], r"'Mug': it weighs 200 kg"),
        ([PickUp("Mugg")], r"Did you mean 'Mug'"),
        ([PutDown()], r"nothing to put down"),
        ([PickUp("Mug"), PutDown((3, 0, 2.7))], r"put 'Mug' down there: .* too high"),
        ([PickUp("Mug", "both"), Touch(at=(0, -2.1, 0.75))], r"while it holds 'Mug'"),
        ([PickUp("Mug", contact_frame=20)], r"cannot make contact on frame 20"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(beats, words):
    ground = sets.join(TABLES, sets.box(3, 4, 1, 2, 0, 2.7), sets.box(-6, -2, 1, 5, 0, 1.1))
    props = {
        "Mug": block(ON_TABLE),
        "High": block((3.5, 1.1, 2.7)),
        "Deep": block((-4, 3, 1.1)),
        "Huge": block((5, -3, 0), (1.2, 1.3, 1)),
    }
    with pytest.raises(InputError, match=words):
        shoot(beats, stage=stage_with(ground, **props))


def together(stage, **parts):
    """Each one's take, and the prop's base on each frame."""
    motions = solve_cast(parts, stage)
    moves = tuple(move for motion in motions.values() for move in motion.props)
    takes = [Take(motion, stage) for motion in motions.values()]
    motion = replace(stage.props["Thing"], moves=moves).motion_over(takes[0].motion.frames, 1)
    assert angle_between(motion[:, :3, 2], np.array([0, 0, 1])).max() < 5
    return *takes, track_of(motion, ON_TABLE)


@pytest.mark.parametrize("size", [(0.08, 0.08, 0.1), CRATE], ids=["mug", "crate"])
@pytest.mark.parametrize("height", [1.83, 1.5])
def test_a_prop_is_handed_over_without_a_jump(size, height):
    stage = stage_with(Thing=block(ON_TABLE, size))
    gives = Shot([PickUp("Thing"), HandOver("Ben")])
    takes = Shot([HandOver("Ana"), PutDown(ON_FAR_TABLE)], position=(3, -5, 0))
    ana, ben, base = together(stage, Ana=(ADULT, gives), Ben=(reshaped(height), takes))
    assert jolt(base) < 0.005
    assert base[-1] == pytest.approx(ON_FAR_TABLE, abs=1e-4)
    passed = ben.frame("pick_up")
    for take in (ana, ben):
        take.assert_clean()
        assert (
            min(np.linalg.norm(take.palm(s)[0][passed] - base[passed]) for s in "LR")
            < size[0] + 0.05
        )


@pytest.mark.parametrize("names", [("Ana", "Ben"), ("Ben", "Ana")])
def test_a_prop_is_fetched_from_where_another_has_left_it(names):
    stage = stage_with(Thing=block(ON_TABLE))
    first = Shot([PickUp("Thing"), PutDown(ON_FAR_TABLE), MoveTo((-2, -7, 0))])
    second = Shot([Wait(16), PickUp("Thing"), PutDown(ON_TABLE)], position=(3, -5, 0))
    parts = dict(zip(names, [(ADULT, first), (ADULT, second)], strict=True))
    _, later, base = together(stage, **parts)
    assert later.events("pick_up")[0].position == pytest.approx(ON_FAR_TABLE, abs=1e-4)
    assert jolt(base) < 0.005


def test_handing_over_nothing_is_refused():
    parts = {"Ana": (ADULT, Shot([HandOver("Ben")])), "Ben": (ADULT, Shot(position=(2, 0, 0)))}
    with pytest.raises(InputError, match="nothing to hand over"):
        solve_cast(parts)
