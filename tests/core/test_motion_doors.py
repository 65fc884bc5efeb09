"""Doors are opened, gone through and shut, by hand and clear of the body."""

from dataclasses import replace

import numpy as np
import pytest

from gaitsmith.core import (
    Close,
    InputError,
    Mover,
    MoveTo,
    Open,
    PickUp,
    Shot,
    Stage,
    Wait,
    solve_cast,
)
from gaitsmith.core.math.rotations import about
from support import sets
from support.motion import ADULT, Take, reshaped, shoot
from support.props import block, doorway, motion_of, stage_with, track_of

BEYOND = MoveTo((0, -6, 0))
BODY = ("hips", "head", "thigh.L", "thigh.R", "shin.L", "shin.R", "foot.L", "toe.L", "toe.R")


def from_leaf(points, motion, prop):
    own = np.einsum("fji,fj->fi", motion[:, :3, :3], points - motion[:, :3, 3])
    return np.linalg.norm(prop.mesh.nearest(own, 20)[0] - own, axis=1)


def angle(motion):
    return np.degrees(np.arctan2(motion[:, 1, 0], motion[:, 0, 0]))


def through(beats, body=ADULT, ground=None, props=None, **door):
    """The take and the door's motion, once it is known that they keep clear of each other."""
    walls, leaf = doorway(**door)
    stage = stage_with(sets.join(walls, ground) if ground else walls, Door=leaf, **(props or {}))
    take = shoot(beats, body, stage)
    motion = motion_of(take, stage, "Door")
    take.assert_clean(knee=8, hips=0.007)
    assert min(from_leaf(take.at[role], motion, leaf).min() for role in BODY) > 0.05
    assert np.abs(np.diff(track_of(motion, (0.45, -3, 1)), 2, axis=0)).max() < 0.005
    for event in take.events("open") + take.events("close"):
        first = round(event.time * 60)
        moved = np.linalg.norm(
            track_of(motion, event.position)[first:] - track_of(motion, event.position)[first],
            axis=1,
        )
        held = slice(first, first + np.argmax(moved > 0.2))
        assert from_leaf(take.palm(event.side)[0], motion, leaf)[held].max() < 0.09
    assert not take.motion.warnings
    return take, motion


@pytest.mark.parametrize("hinge", [-0.45, 0.45])
@pytest.mark.parametrize("swing", ["push", "pull"])
@pytest.mark.parametrize("beside", [None, 0.62], ids=["hall", "corridor"])
def test_a_door_is_opened_and_gone_through(swing, hinge, beside):
    take, motion = through([Open("Door", swing), BEYOND], hinge=hinge, beside=beside)
    assert abs(angle(motion)[-1]) > 80
    held = slice(take.frame("open") + 1, np.argmax(np.abs(angle(motion)) > 25))
    palm = take.palm(take.events("open")[0].side)[0]
    assert from_leaf(palm, motion, doorway(hinge=hinge)[1])[held].max() < 0.09
    assert (track_of(motion, (0, -3, 1))[-1, 1] < -3) == (swing == "push")
    assert take.hips[-1, :2] == pytest.approx((0, -6), abs=0.05)


@pytest.mark.parametrize("swing", ["push", "pull", "slide"])
@pytest.mark.parametrize("height", [1.83, 1.5])
def test_it_is_closed_behind_if_asked(swing, height):
    take, motion = through(
        [Open("Door", swing, close=True), BEYOND], reshaped(height), handles=True
    )
    assert np.abs(motion - np.eye(4)).max() > 0.7
    assert motion[-1] == pytest.approx(np.eye(4), abs=1e-5)
    assert take.hips[-1, 1] < -5.9
    assert take.palm(take.events("open")[0].side)[0][take.frame("open") + 3, 2] == pytest.approx(
        1.05, abs=0.01
    )


@pytest.mark.parametrize("swing", ["push", "pull", "slide"])
def test_it_is_closed_again_from_the_same_side(swing):
    take, motion = through([Open("Door", swing), Wait(1), Close("Door")])
    assert motion[-1] == pytest.approx(np.eye(4), abs=1e-5)
    assert take.hips[-1, 1] > -3


def test_the_hand_takes_the_handle_on_its_frame():
    take, _ = through([Open("Door", contact_frame=260), BEYOND])
    assert take.frame("open") + 1 == 260


def test_the_free_hand_opens_it_while_the_other_carries():
    table, mug = sets.box(0.6, 1.2, -1, -0.4, 0, 0.75), block((0.75, -0.7, 0.75))
    beats = [PickUp("Mug", hand="left"), Open("Door"), BEYOND]
    take, _ = through(beats, ground=table, props={"Mug": mug})
    assert take.events("open")[0].side == "R"


@pytest.mark.parametrize("beats", [[BEYOND], [MoveTo((1, -1, 0)), BEYOND, MoveTo((3, -6, 0))]])
@pytest.mark.parametrize("kind", ["hinged", "sliding"])
def test_a_route_opens_a_marked_door_by_itself(beats, kind):
    take, _ = through(beats, door=kind)
    assert len(take.events("open")) == 1
    assert len(take.events("arrive")) == len(beats) == len(take.motion.beat_frames)
    assert take.hips[-1, :2] == pytest.approx(beats[-1].to[:2], abs=0.05)


def test_a_door_that_cannot_be_pushed_is_pulled_and_one_that_cannot_swing_is_refused():
    crate = sets.box(-0.1, 0.4, -3.9, -3.4, 0, 1.2)
    _, motion = through([Open("Door")], ground=crate)
    assert track_of(motion, (0, -3, 1))[-1, 1] > -3
    with pytest.raises(InputError, match=r"cannot open 'Door': it meets the set after \d+°"):
        through([Open("Door", "push")], ground=crate)
    with pytest.raises(InputError, match="Move the origin to the hinge"):
        through([Open("Door", "push")], hinge=-0.01)


def swung(opens):
    motion = np.tile(np.eye(4), (opens + 60, 1, 1))
    motion[:, :3, :3] = about(
        np.array([0, 0, 1]), -1.6 * np.clip(np.arange(opens + 60) - opens, 0, 59) / 59
    )
    motion[:, :3, 3] = (-0.45, -3, 0) - motion[:, :3, :3] @ (-0.45, -3, 0)
    return motion


@pytest.mark.parametrize("marked", [False, True])
def test_a_door_that_the_user_animated_is_waited_for(marked):
    walls, leaf = doorway(door="hinged", motion=swung(400))
    stage = stage_with(walls, Door=leaf)
    if not marked:
        stage = Stage(stage.ground, 60, movers=(Mover(leaf.mesh, leaf.motion),))
    take = shoot([BEYOND], stage=stage)
    motion = leaf.motion_over(take.motion.frames, 1)
    assert from_leaf(take.hips, motion, leaf).min() > 0.2
    assert take.speed[300] == 0
    assert take.hips[300, 1] < -1.4
    assert take.times("arrive")[-1] < 12.5
    assert not take.events("open")


@pytest.mark.parametrize("names", ["AB", "BA"])
@pytest.mark.parametrize("close", [False, True])
def test_the_second_to_come_finds_the_door_as_the_first_left_it(names, close):
    walls, leaf = doorway()
    stage = stage_with(walls, Door=leaf)
    first = Shot([Open("Door", close=close), MoveTo((2, -6, 0))])
    second = Shot([Wait(14), Open("Door"), MoveTo((-2, -6, 0))], position=(-1.5, 0, 0))
    motions = solve_cast(dict(zip(names, [(ADULT, first), (ADULT, second)], strict=True)), stage)
    moves = tuple(move for one in motions.values() for move in one.props)
    later = Take(motions[names[1]], stage)
    motion = replace(leaf, moves=moves).motion_over(later.motion.frames, 1)
    assert len(later.events("open")) == close
    assert np.abs(angle(motion)).max() < 95
    assert np.abs(np.diff(angle(motion))).max() < 2
    assert from_leaf(later.hips, motion, leaf).min() > 0.2
