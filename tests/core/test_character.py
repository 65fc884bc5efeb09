"""The live character, stepped as a game would step it."""

from itertools import pairwise

import numpy as np
import pytest

from gaitsmith.core import Character, InputError, MoveTo, Shot, Stage, solve
from support.motion import ADULT, JUMPING, Take


def run(character, seconds, dt=1 / 30):
    return [event for _ in range(round(seconds / dt)) for event in character.update(dt)]


def kinds(events):
    return [event.kind for event in events if event.kind != "footstep"]


def test_it_takes_the_speed_heading_and_crouch_wanted():
    character = Character(ADULT)
    character.target_speed, character.target_heading = 1.2, 90
    steps = run(character, 4)
    assert (character.speed, character.heading) == pytest.approx((1.2, 90), abs=0.01)
    assert all(one.side != other.side for one, other in pairwise(steps))
    character.target_crouch = 1
    run(character, 2)
    assert character.speed == pytest.approx(0.8, abs=0.01)
    assert character.pose.hips[0, 2] < 0.66
    character.stop()
    run(character, 2)
    assert (character.speed, character.contacts) == (0, (True, True))


@pytest.mark.parametrize("point", [(0, -3, 0), (2, -0.5, 0), (-0.5, 3, 0), (0.4, 0, 0)])
@pytest.mark.parametrize("speed", [0, 3])
def test_it_finds_its_way_to_a_point_from_any_state(point, speed):
    character = Character(ADULT)
    character.target_speed = speed
    run(character, 2, 0.5)
    character.move_to(point)
    assert kinds(run(character, 14, 0.5)) == ["arrive"]
    assert np.linalg.norm(np.subtract(character.position, point)) < 0.15
    assert character.speed == 0


def test_commands_give_their_events():
    character = Character(ADULT)
    character.jump()
    assert kinds(run(character, 2.5)) == ["liftoff", "land"]
    character.touch((0.2, -0.42, 1.3), hold=True)
    assert kinds(run(character, 3)) == ["touch"]
    character.release()
    assert kinds(run(character, 1)) == ["release"]


def test_a_take_bakes_as_it_was_driven():
    shot, stage = Shot([MoveTo((0, -1, 0))], seed=3), Stage(fps=60)
    character = Character(ADULT, stage, shot)
    script = {
        0: lambda: setattr(character, "target_speed", 1.4),
        **{f: lambda f=f: setattr(character, "target_heading", 3 * f - 150) for f in range(50, 60)},
        70: lambda: setattr(character, "target_speed", 3),
        120: character.jump,
        170: lambda: (character.set_style("tired"), character.look_at((5, 5, 2))),
        200: lambda: character.move_to((0, 0, 0)),
        290: character.stop,
        330: character.jump,
    }
    hands, events = [], []
    for frame in range(400):
        script.get(frame, lambda: None)()
        events += character.update(1 / 30)
        hands.append(character.pose.positions()["hand.L"][0])
    take = Take(solve(ADULT, Shot([*shot.beats, *character.take()], seed=3), stage), stage)
    first = round(take.motion.beat_frames[0][1]) + 1
    assert take.at["hand.L"][first : first + 800 : 2] == pytest.approx(np.array(hands), abs=0.002)
    assert [event.time for event in events] == pytest.approx(
        [e.time for e in take.motion.events if e.time > (first - 2) / 60 + 0.02][: len(events)]
    )
    take.assert_clean(**JUMPING)


def test_the_motion_does_not_depend_on_the_size_of_the_steps():
    ends = []
    for steps in ([6.0], [0.25] * 24, np.random.default_rng(1).dirichlet(np.ones(40)) * 6):
        character = Character(ADULT)
        character.target_speed, character.target_heading = 2.5, 60
        for dt in steps:
            character.update(dt)
        ends.append(character.pose.positions()["foot.L"])
    assert np.ptp(ends, axis=0).max() < 1e-4


def test_huge_and_empty_steps_are_safe_and_bad_ones_refused():
    character = Character(ADULT)
    character.target_speed = 1
    for dt in (0, 1e9, float("inf"), 1e-12):
        character.update(dt)
    assert character.position == pytest.approx((0, -19.5, 0), abs=0.2)
    for dt in (-1, float("nan")):
        with pytest.raises(InputError, match="dt"):
            character.update(dt)
    character.target_speed = float("nan")
    with pytest.raises(InputError, match="speed"):
        character.update(0.1)


def test_a_teleport_is_a_fresh_stand_in_the_same_style():
    character = Character(ADULT)
    character.target_speed = 3
    character.set_parameters(walk_speed=1.0)
    run(character, 2, 0.5)
    character.teleport((50, 20, 0), 45)
    assert not run(character, 1, 0.5)
    assert (*character.position, character.heading) == pytest.approx((50, 20, 0, 45))
    assert character.walk_speed == pytest.approx(1.0)
