"""Sitting down, staying seated and getting up, measured on solved joints."""

from dataclasses import replace

import numpy as np
import pytest

from gaitsmith.core import (
    Crouch,
    InputError,
    Jump,
    LookAt,
    MoveTo,
    PickUp,
    Prop,
    PutDown,
    Sit,
    Stand,
    Steer,
    TriangleMesh,
    TurnTo,
    Wait,
)
from support import furniture, sets
from support.motion import reshaped, shoot
from support.props import block
from support.seated import crossings, sat, settled, stage_of

CHAIR = stage_of(furniture.chair())
AWAY = MoveTo((3, -2.5, 0))


def test_it_goes_round_a_chair_sits_and_walks_off():
    take = sat(CHAIR, Wait(1), AWAY)
    take.assert_clean()
    row = settled(take)
    assert take.hips[row] == pytest.approx((0, 0.07, 0.55), abs=0.02)
    assert abs((take.yaw("hips")[row] + 180) % 360 - 180) < 4
    assert take.motion.contacts[take.frame("sit") : take.frame("stand")].all()
    assert not crossings(take)
    assert take.hips[-1, :2] == pytest.approx((3, -2.5), abs=0.06)


@pytest.mark.parametrize(
    "beats",
    [[Stand()], [AWAY, MoveTo((3, 0, 0))], [TurnTo(90)], [Jump()], [Crouch(0.3)], [Steer(2, 1, 0)]],
    ids=lambda beats: type(beats[0]).__name__,
)
def test_whatever_needs_the_feet_stands_up_first(beats):
    take = sat(CHAIR, *beats, already=True)
    (_,) = take.events("stand")
    assert take.hips[0, 2] < 0.57
    assert take.hips[-1, 2] > 0.8
    assert take.slide < 0.002
    assert not crossings(take)
    assert np.abs(np.diff(take.hips, axis=0)).max() < 0.06


SEATS = {
    "armchair": (furniture.chair(arms=True), 0.46, {}),
    "low chair": (furniture.chair(0.34), 0.34, {}),
    "stool": (furniture.stool(0.5), 0.5, {"heading": 0}),
    "bar stool": (furniture.bar_stool(), 0.76, {"heading": 0}),
    "sofa": (furniture.sofa(), 0.42, {}),
    "bench": (furniture.bench(), 0.45, {}),
    "bed": (furniture.bed(), 0.52, {}),
    "step": (sets.box(-1, 1, -0.2, 1, 0, 0.3), 0.3, {}),
}


@pytest.mark.parametrize("name", SEATS)
@pytest.mark.parametrize("height", [1.83, 1.6])
def test_it_rests_on_any_seat_and_leaves_it(name, height):
    (seat, top, keys), body = SEATS[name], reshaped(height)
    take = sat(stage_of(seat), Wait(0.5), AWAY, body=body, **keys)
    row = settled(take, 1)
    assert take.hips[row, 2] - top == pytest.approx(body.flesh.seat * body.leg + 0.01, abs=0.015)
    assert take.slide < 0.002
    assert take.sink < 0.012 or name in ("sofa", "bed", "step")
    # A thigh brushes the edge of a seat at hip height while the body slides up onto it.
    assert not crossings(take).keys() - ({"thigh.L", "thigh.R"} if top > 0.45 * height else set())
    assert take.hips[-1, :2] == pytest.approx((3, -2.5), abs=0.06)
    hangs = min(take.sole(side)[row, :, 2].min() for side in "LR") > 0.005
    assert hangs if name == "bar stool" else top > 0.46 or not hangs


@pytest.mark.parametrize("edge", [0.2, 0.45, 0.7])
def test_the_knees_go_under_a_table_without_touching_it(edge):
    take = sat(stage_of(furniture.chair(), furniture.desk(edge)), Wait(0.5), MoveTo((2, 2, 0)))
    assert take.hips[settled(take), 2] < 0.6
    assert not crossings(take)
    assert take.slide < 0.002


def test_someone_seated_looks_and_takes_things_without_getting_up():
    mug = Prop(TriangleMesh(*block((-0.1, -0.42, 0.75))))
    stage = replace(stage_of(furniture.chair(), furniture.desk(0.25)), props={"Mug": mug})
    beats = [LookAt(at=(3, -1, 1.2)), Wait(1), LookAt(), PickUp("Mug"), PutDown((0.1, -0.4, 0.75))]
    take = sat(stage, *beats, already=True)
    assert take.hips[:, 2].max() < 0.6
    assert take.yaw("head")[60] > 45
    assert len(take.events("pick_up") + take.events("put_down")) == 2


def test_the_seat_takes_the_weight_on_its_frame():
    assert sat(CHAIR, contact_frame=600).frame("sit") + 1 == pytest.approx(600, abs=1)


@pytest.mark.parametrize(
    ("stage", "reason"),
    [
        (stage_of(sets.box(-0.3, 0.3, -0.3, 0.3, 0, 1.4)), "'Seat': it has no seat"),
        (stage_of(furniture.chair(), furniture.desk(-0.1)), "'Seat': .* (table|room)"),
    ],
    ids=["too high", "under a table"],
)
def test_what_cannot_be_sat_on_is_refused_by_name(stage, reason):
    with pytest.raises(InputError, match=reason):
        shoot([Sit("Seat")], stage=stage, position=(2, 2.5, 0))
