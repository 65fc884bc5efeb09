"""Ground that carries a character up or along, and the floor that it is left for."""

import numpy as np
import pytest

from gaitsmith.core import Mover, MoveTo, Shot, Stage, Steer, TriangleMesh, Wait, solve
from support import sets
from support.motion import ADULT, jolt
from support.set_checks import soles

FRAMES, FPS, COUNT, GOING, RISE = 900, 30, 10, 0.36, 0.18
FAR = -2 - COUNT * GOING


def moving(part, offsets):
    motion = np.tile(np.eye(4), (FRAMES, 1, 1))
    motion[:, :3, 3] = offsets
    return Mover(TriangleMesh(*part), motion)


def escalator(kind, rate=1.2, rise=RISE):
    """Steps pass at `rate` a second, from the floor at the origin to another at -Y."""
    passed, step = np.arange(FRAMES) * rate / FPS, np.array([0, -GOING, rise])

    def treads(numbers):
        tread = sets.box(-0.6, 0.6, -2 - GOING, -2, -0.3, 0 if rise else -0.002)
        return sets.join(*(sets.moved(tread, offset=number * step) for number in numbers))

    if kind == "looped":
        movers = [moving(treads(range(-1, COUNT)), np.outer(passed % 1, step))]
    elif kind == "endless":
        movers = [moving(treads(range(-40, COUNT)), np.outer(passed, step))]
    else:
        movers = []
        for first in range(-2, COUNT + 1):
            at = (first + 2 + passed) % (COUNT + 3) - 2
            path = np.outer(at, step)
            path[:, 2] = rise * at.clip(0, COUNT) - 0.01
            movers.append(moving(sets.moved(treads([0]), offset=path[0]), path - path[0]))
    top = COUNT * rise
    floors = sets.box(-3, 3, -2, 2, -0.1, 0), sets.box(-3, 3, FAR - 5, FAR, top - 0.1, top)
    return Stage(TriangleMesh(*sets.join(*floors)), FPS, movers=tuple(movers)), (1, FAR - 3, top)


def assert_stands_at(motion, goal, within=0.02):
    pose = motion.pose
    assert pose.root[-30:] == pytest.approx(np.tile(goal, (30, 1)), abs=within)
    assert soles(pose)[-30:, ..., 2].min(axis=2) == pytest.approx(goal[2], abs=0.003)
    assert jolt(pose.hips) < 0.035


def ride(stage, beats, start=(0, 0, 0)):
    return solve(ADULT, Shot(beats, start), stage, last_frame=FRAMES)


@pytest.mark.parametrize(
    ("kind", "rate", "rise"),
    [
        ("looped", 1.2, RISE),
        pytest.param("looped", 0.5, RISE, marks=pytest.mark.slow),
        pytest.param("looped", -0.5, RISE, marks=pytest.mark.slow),
        ("looped", 1.2, -RISE),
        ("looped", 2, 0),
        ("endless", 2, 0),
        pytest.param("steps", 1.2, RISE, marks=pytest.mark.slow),
    ],
)
def test_one_move_over_an_escalator_ends_on_the_floor_at_its_goal(kind, rate, rise):
    stage, goal = escalator(kind, rate, rise)
    motion = ride(stage, [MoveTo(goal)])
    assert_stands_at(motion, goal)
    assert motion.warnings == ()


@pytest.mark.slow
def test_steps_that_run_on_through_the_upper_floor_are_left_there_and_reported():
    stage, goal = escalator("endless")
    motion = ride(stage, [MoveTo(goal)])
    assert_stands_at(motion, goal)
    (warning,) = motion.warnings
    assert "runs on through the floor" in warning


@pytest.mark.parametrize("seconds", [3, 14], ids=["walks the rest", "is set down"])
@pytest.mark.parametrize("rise", [RISE, -RISE, 0])
def test_a_standing_rider_is_carried_through_each_loop_and_gets_off(rise, seconds):
    stage, goal = escalator("looped", rise=rise)
    motion = ride(stage, [Wait(seconds), MoveTo(goal)], (0, -2.55, rise))
    assert motion.pose.root[2 * FPS] == pytest.approx(
        (0, -2.55 - 2.4 * GOING, 3.4 * rise), abs=0.02
    )
    waited = motion.pose.root[seconds * FPS]
    assert waited[1] > FAR - 0.3
    assert seconds < 10 or waited[2] == pytest.approx(goal[2], abs=0.01)
    assert_stands_at(motion, goal)
    assert motion.warnings == ()


@pytest.mark.slow
def test_a_driven_character_leaves_an_escalator_for_the_floor():
    stage, goal = escalator("looped")
    assert_stands_at(ride(stage, [Steer(16, 1.4, to=goal)]), goal, within=0.15)


def test_a_belt_too_fast_to_walk_against_is_reported():
    stage, goal = escalator("looped", -8, 0)
    assert "no headway" in "".join(ride(stage, [MoveTo(goal)], (0, -4, 0)).warnings)


def test_moving_ground_elsewhere_is_not_blamed_for_a_hole():
    lift = moving(sets.box(8, 9, 8, 9, -1, 0), np.outer(np.arange(FRAMES), (0, 0, 0.01)))
    banks = sets.join(sets.box(-2, 2, -2, 2, -1, 0), sets.box(-2, 2, -8, -5, -1, 0))
    stage = Stage(TriangleMesh(*banks), FPS, movers=(lift,))
    (warning,) = solve(ADULT, Shot([MoveTo((0, -7, 0), straight=True)]), stage).warnings
    assert "walks on air" in warning
