"""An edit changes nothing more than the look-ahead before it."""

from functools import cache

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gaitsmith.core import (
    Crouch,
    Follow,
    Jump,
    LookAt,
    MoveTo,
    Stage,
    Steer,
    Style,
    Touch,
    TriangleMesh,
    TurnTo,
    Wait,
)
from gaitsmith.core.math.filters import spring
from gaitsmith.core.parameters import CONTROLS, PARAMETERS
from gaitsmith.core.styles import style_names
from support import sets
from support.motion import shoot

LOOK_AHEAD = 4 * 60
"""Frames, as docs/architecture.md states it."""
RANGES = {name: (entry.low, entry.high) for name, entry in PARAMETERS.items()}
RANGES |= dict.fromkeys(CONTROLS, (-1, 1))


@cache
def stage(name):
    wall = sets.box(0.62, 0.9, -7, -1, 0, 2)
    ground = {
        "floor": sets.floor(30),
        "kerb": sets.join(sets.floor(30), sets.box(-30, 30, -4, -2, 0, 0.2)),
        "stairs": sets.strip(
            [
                (-3, 0),
                *((2 + 0.28 * (i // 2), 0.17 * ((i + 1) // 2)) for i in range(8)),
                (30, 0.68),
            ],
            30,
        ),
        "wall": sets.join(sets.floor(30), wall),
    }[name]
    return Stage(fps=60, ground=TriangleMesh(*ground), surfaces={"Wall": TriangleMesh(*wall)})


def play(place, beats, **shot):
    return shoot(beats, stage=stage(place), touchable=["Wall"] * (place == "wall"), **shot)


def route(run=False, length=14.1):
    return [MoveTo((0, -5.03, 0), run=run), MoveTo((-2, -7, 0)), MoveTo((-1, -length, 0), run=run)]


def assert_same_before(frame, take, edited):
    count = int(frame) - LOOK_AHEAD
    assert count > 60
    for role, joint in take.at.items():
        assert np.abs(edited.at[role][:count] - joint[:count]).max() < 2e-4, role


places = st.sampled_from(["floor", "kerb", "stairs", "wall"])
shares = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)


@settings(max_examples=15)
@given(places, st.dictionaries(st.sampled_from(list(RANGES)), shares, min_size=1), st.booleans())
@example("floor", {"arm_swing_frequency": 0.0, "trunk_damping": 1.0}, True)
@example("kerb", {"foot_probe_height": 0.0, "foot_probe_depth": 0.0}, False)
@example("floor", {"walk_speed": 0.0}, True)
@example("stairs", dict.fromkeys(RANGES, 0.0), False)
@example("wall", dict.fromkeys(RANGES, 1.0), True)
def test_a_later_key_changes_nothing_earlier(place, later, keyed_before):
    keys, more = {}, {}
    for name, share in later.items():
        low, high = RANGES[name]
        usual = 0.0 if name in CONTROLS else PARAMETERS[name].default or low
        keys[name] = [(1, (2 * usual + high) / 3), (100, usual)] * keyed_before + [(480, usual)]
        more[name] = [*keys[name], (510, low + (high - low) * share)]
    takes = (play(place, route(), keyframes=one, last_frame=900) for one in (keys, more))
    assert_same_before(480, *takes)


goals = st.tuples(st.floats(-5, 5), st.floats(-20, -10), st.just(0.0))
later_beats = st.one_of(
    st.builds(MoveTo, goals, run=st.booleans()),
    st.builds(Follow, points=st.lists(goals, min_size=1, max_size=3).map(tuple)),
    st.builds(Style, st.sampled_from(style_names()), moving=st.booleans()),
    st.builds(Crouch, moving=st.booleans()),
    st.builds(LookAt, at=goals, moving=st.booleans()),
    st.builds(TurnTo, st.floats(-180, 180)),
    st.builds(Steer, st.floats(0.1, 1), st.floats(0, 3)),
    st.sampled_from([Jump(), Wait(1), Touch(at=(-1, -16, 1.5))]),
)


@settings(max_examples=20)
@given(places, st.booleans(), st.floats(12, 15), st.lists(later_beats, min_size=1, max_size=3))
@example("stairs", True, 14.1, [MoveTo((-3.01, -14, 0))])
@example("wall", False, 14.1, [Style("tired", moving=True), MoveTo((3, -18, 0))])
def test_later_beats_change_nothing_earlier(place, run, length, later):
    take = play(place, route(run, length))
    assert_same_before(
        take.motion.beat_frames[-1][1], take, play(place, route(run, length) + later)
    )


def test_a_timed_arrival_changes_only_the_moves_since_the_last_stop_or_timed_arrival():
    first = MoveTo((0, -9, 0), arrive_frame=480)
    takes = (shoot([first, MoveTo((0, -15, 0), arrive_frame=frame)]) for frame in (750, 800))
    assert_same_before(480, *takes)


@given(st.integers(1, 199), st.floats(0.3, 12), st.floats(0.2, 2))
def test_a_changing_spring_is_the_steady_spring_of_each_tick(tick, frequency, damping):
    drive, early = np.random.default_rng(tick).normal(size=200), np.arange(200) < tick
    followed = spring(drive, np.where(early, 3.0, frequency), np.where(early, 0.7, damping))
    expected = np.where(early, spring(drive, 3.0, 0.7), spring(drive, frequency, damping))
    assert followed == pytest.approx(expected, abs=1e-9)


def test_a_touch_in_passing_takes_the_parameters_of_its_own_time():
    def touches(early, late):
        keys = {"touch_max_reach": [(1, early), (100, early), (120, late)]}
        return len(play("wall", [Wait(3), MoveTo((0, -8, 0))], keyframes=keys).events("touch"))

    assert (touches(0.4, 0.82), touches(0.82, 0.4)) == (1, 0)
