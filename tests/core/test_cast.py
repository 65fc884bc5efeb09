"""Characters that are solved together, measured on their solved joints."""

import numpy as np
import pytest

from gaitsmith.core import (
    Body,
    Follow,
    InputError,
    LookAt,
    Meet,
    MoveTo,
    ShakeHands,
    Shot,
    Stage,
    TurnTo,
    Wait,
    solve,
)
from support.casts import apart, end_of, facing_error, go, part, play, stage_of
from support.motion import ADULT, jolt
from support.sets import box, floor


def test_each_waits_for_a_beat_of_the_other_in_turn():
    her, him = play(
        part([go(0, -3), Wait(object="B", beat=2), go(0, -6)]),
        part([Wait(0.5, object="A", beat=1), go(3, -3), Wait(object="A"), go(3, 0)], 3, 0),
    )
    assert end_of(him, 1) == pytest.approx(end_of(her, 1) + 30, abs=1)
    assert end_of(her, 2) == pytest.approx(end_of(him, 2), abs=1)
    assert end_of(him, 3) == pytest.approx(end_of(her, 3), abs=1)
    assert np.ptp(him.hips[: end_of(her, 1), 1]) < 0.05
    assert np.ptp(her.hips[end_of(her, 1) + 30 : end_of(him, 2), 1]) < 0.05


def test_a_wait_for_what_is_already_done_takes_no_time():
    _, him = play(part([Wait(1)]), part([Wait(3), Wait(object="A"), go(3, -2)], 3, 0))
    assert (end_of(him, 2), him.motion.warnings) == (end_of(him, 1), ())


@pytest.mark.parametrize(
    ("hers", "his", "words"),
    [
        (
            [Wait(object="B", beat=2), go(0, -3)],
            [Wait(object="A", beat=2), go(3, -3)],
            "beat 1 of 'A' waits for beat 2 of 'B', but beat 1 of 'B' waits for beat 2 of 'A'",
        ),
        ([Follow(object="B")], [Follow(object="A")], "'A' follows 'B', who follows 'A'"),
        ([Meet("B")], [Wait(object="A"), Meet("A")], "beat 1 of 'A' needs 'B' for a meet"),
        ([Wait(object="B", beat=3)], [Wait(1)], "beat 3 of 'B', who has 1"),
        ([Meet("A")], [], "itself"),
        ([Meet("Nobody")], [], "'Nobody' to be a directed character"),
        ([Meet("B", distance=1)], [Meet("A", distance=2)], "differ in distance"),
        ([Wait(beat=1)], [Wait(object="A")], "has beat but no object"),
        ([Follow(object="B", offset=(1, 2, 3))], [], "is no offset"),
        ([ShakeHands("B", contact_frame=20)], [], "The earliest frame"),
    ],
)
def test_what_cannot_be_done_is_refused_once_with_its_cause(hers, his, words):
    with pytest.raises(InputError, match=words) as caught:
        play(part(hers), part(his, 4, 0))
    assert len(caught.value.problems) == 1


def test_one_who_meets_nobody_moves_as_it_does_alone():
    shot = Shot([go(0, -4), TurnTo(90)])
    one, _ = play((ADULT, shot), part([go(5, -1)], 5, 0))
    assert np.array_equal(one.hips, solve(ADULT, shot, Stage(fps=60)).pose.hips)


def test_two_turn_to_where_the_other_then_is_and_look_at_its_face():
    her, him = play(
        part([go(-2, -2), Wait(object="B", beat=1), TurnTo(object="B"), LookAt(object="B")]),
        part([go(3, 2), TurnTo(object="A"), LookAt(object="A")], 1, 0, Body.average(1.2)),
    )
    assert max(facing_error(her, him), facing_error(him, her)) < 6
    for one, other in ((her, him), (him, her)):
        line, nose = other.at["head"][-1] - one.at["head"][-1], -one.pose.rotation("head")[-1, :, 1]
        assert nose @ line / np.linalg.norm(line) > np.cos(np.radians(8))


def test_a_move_to_a_character_ends_in_front_of_where_it_stops():
    her, him = play(part([go(0, -5)]), part([go(4, -3), MoveTo(object="A")], 5, 0))
    assert apart(her, him)[-1] == pytest.approx(1.0, abs=0.08)
    assert facing_error(him, her) < 6
    assert facing_error(her, him) < 75
    assert him.at["hips"][end_of(him, 1) + 10, 0] < him.at["hips"][end_of(him, 1) - 10, 0] - 0.15


def test_a_move_to_an_object_goes_onto_it_or_stops_short():
    stage = Stage(fps=60, tracks={"Mark": np.array([[0.0, -4, 0]])})
    for distance, y in ((None, -4), (1.5, -2.5)):
        motion = solve(ADULT, Shot([MoveTo(object="Mark", distance=distance)]), stage)
        assert motion.pose.hips[-1, :2] == pytest.approx([0, y], abs=0.06)


@pytest.mark.parametrize(
    ("hers", "his"),
    [(Meet("B"), [Meet("A")]), (Meet("B"), []), (MoveTo(object="B"), [MoveTo(object="A")])],
)
def test_two_meet_half_way_at_talking_distance(hers, his):
    her, him = play(part([hers]), part(his, 5, -5))
    assert apart(her, him)[-1] == pytest.approx(1.0, abs=0.08)
    assert (her.hips[-1] + him.hips[-1])[:2] / 2 == pytest.approx([2.5, -2.5], abs=0.1)
    assert max(facing_error(her, him), facing_error(him, her)) < 8
    assert her.times("arrive") == pytest.approx(him.times("arrive"), abs=0.02)


def test_a_meeting_keeps_its_place_and_frame_and_goes_round_a_wall():
    wall = stage_of(floor(), box(-3, 2, -3.1, -2.9, 0, 2.5))
    her, him = play(part([Meet("B")]), part([], 0, -6), stage=wall)
    assert min(her.hips[-1, 0], him.hips[-1, 0]) > 2.1
    beat = Meet("B", at=(3, 1, 0), distance=1.5, arrive_frame=500)
    her, him = play(part([beat]), part([Meet("A")], 0, -6), stage=wall)
    assert (her.hips[-1] + him.hips[-1])[:2] / 2 == pytest.approx([3, 1], abs=0.06)
    assert apart(her, him)[-1] == pytest.approx(1.5, abs=0.08)
    assert (her.frame("arrive"), him.frame("arrive")) == (499, 499)


@pytest.mark.parametrize("height", [1.83, 1.3, 2.2])
def test_right_palms_meet_on_their_frame_and_stay_joined(height):
    takes = play(
        part([ShakeHands("B", contact_frame=300), go(0, 2)]),
        part([Wait(1), ShakeHands("A", seconds=2)], 1, -4, Body.average(height)),
    )
    palms = []
    for take in takes:
        assert [event.side for event in take.events("touch")] == ["R"]
        assert take.frame("touch") == pytest.approx(299, abs=1)
        assert take.frame("release") == pytest.approx(419, abs=2)
        below, inward = take.body.palm
        palms.append(take.at["hand.R"] + take.pose.rotation("hand.R") @ [inward, 0, -below])
        assert jolt(palms[-1]) < 0.008
        assert 25 < take.elbow("R")[360] < 100
    assert np.linalg.norm(palms[0] - palms[1], axis=1)[300:418].max() < 0.025
    assert np.ptp(palms[0][300:418, 2]) > 0.03


@pytest.mark.parametrize("offset", [(0.8, 0), (-0.9, 0.3), (0, -2)])
def test_a_companion_keeps_its_place_round_a_corner(offset):
    her, him = play(
        part([go(0, -16), go(12, -16)]), part([Follow(object="A", offset=offset)], 2, -0.5)
    )
    for row in (520, 1000, -1):
        place = complex(*(him.hips - her.hips)[row, :2]) * np.exp(-1j * her.pose.heading[row])
        assert place.conjugate() == pytest.approx(complex(*offset), abs=0.2)
    assert apart(her, him).min() > 0.65
    assert jolt(him.hips) < 0.005


def test_a_companion_stops_on_its_frame_and_goes_its_own_way():
    beats = [Follow(object="A", offset=(0.8, 0), until_frame=300), go(5, -5)]
    her, him = play(part([go(0, -14)]), part(beats, 0.8, 0))
    assert end_of(him, 1) == 299
    assert apart(her, him)[:230].max() < 1.0
    assert np.linalg.norm(him.pose.root[299] - him.pose.root[298]) < 0.002


def test_companions_go_through_a_door_in_file():
    walls = [box(*span, -7.05, -6.95, 0, 2.5) for span in ((-9, -0.45), (0.45, 9))]
    beside = Follow(object="A", offset=(0.8, 0))
    her, him = play(part([go(0, -13)]), part([beside], 0.8, 0), stage=stage_of(floor(20), *walls))
    assert np.abs(him.hips[np.abs(him.hips[:, 1] + 7) < 0.3, 0]).max() < 0.15
    assert apart(her, him).min() > 0.65
    assert (him.hips - her.hips)[-1, :2] == pytest.approx([0.8, 0], abs=0.1)


def test_a_leader_may_turn_to_its_follower_and_then_wait_for_it():
    her, him = play(
        part([go(0, -5), TurnTo(object="B"), Wait(object="B", beat=2), go(-3, -5)]),
        part([Follow(object="A", offset=(1, 0)), TurnTo(object="A")], 1, 0),
    )
    row = end_of(her, 3)
    assert max(facing_error(her, him, row), facing_error(him, her, row)) < 12
    assert him.hips[-1, :2] == pytest.approx([1, -5], abs=0.1)
