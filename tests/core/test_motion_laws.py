"""What holds for any valid parameters and any commands."""

import gc
import tracemalloc

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitsmith.core import (
    Character,
    Crouch,
    Follow,
    Jump,
    LookAt,
    MoveTo,
    Release,
    Shot,
    Steer,
    Style,
    Touch,
    TurnTo,
    Wait,
    solve,
)
from gaitsmith.core.parameters import CONTROLS, PARAMETERS
from gaitsmith.core.styles import style_names
from support.motion import ADULT, reshaped, shoot


def numbers(low, high):
    return st.sampled_from([low, high]) | st.floats(low, high)


def maybe(strategy):
    return st.none() | strategy


@st.composite
def parameters(draw):
    """A few at any value, or all at once at a random mix of their ends."""
    if draw(st.booleans()):
        ends = np.random.default_rng(draw(st.integers(0, 999))).integers(0, 2, len(PARAMETERS))
        return {
            name: (entry.low, entry.high)[end]
            for (name, entry), end in zip(PARAMETERS.items(), ends, strict=True)
        }
    names = draw(st.lists(st.sampled_from(list(PARAMETERS)), max_size=12))
    return {name: draw(numbers(PARAMETERS[name].low, PARAMETERS[name].high)) for name in names}


angles, speeds, flags = numbers(-360, 360), numbers(0.2, 9), st.booleans()
places = st.tuples(numbers(-3, 3), numbers(-3, 3), st.just(0.0))
points = st.tuples(numbers(-2, 2), numbers(-2, 2), numbers(0, 2))
controls = st.dictionaries(st.sampled_from(list(CONTROLS)), numbers(-1, 1))
styles = maybe(st.sampled_from(style_names()))
beats = st.one_of(
    st.builds(Wait, numbers(0, 1)),
    st.builds(
        MoveTo, places, speed=maybe(speeds), run=flags, heading=maybe(angles), facing=maybe(angles)
    ),
    st.builds(Follow, points=st.lists(places, min_size=1, max_size=4).map(tuple), reverse=flags),
    st.builds(TurnTo, angles),
    st.builds(Crouch, numbers(0, 1), flags),
    st.builds(Jump, maybe(numbers(0.01, 2)), maybe(places)),
    st.builds(Touch, at=points, hold=flags, moving=flags),
    st.builds(Release, flags),
    st.builds(LookAt, at=maybe(points), moving=flags),
    st.builds(Style, styles, parameters(), controls, numbers(0, 2), flags),
    st.builds(
        Steer, numbers(0, 1.5), numbers(0, 6), maybe(angles), maybe(angles), numbers(0, 1), flags
    ),
    st.builds(Steer, numbers(0, 1.5), speeds, to=places),
)
bodies = st.builds(reshaped, numbers(1, 2.7), *[numbers(0.7, 1.3)] * 6, flags, st.integers(0, 3))


def assert_rigid(pose):
    """Bones cannot stretch while every joint is a true rotation."""
    assert np.isfinite(pose.hips).all()
    assert np.isfinite(pose.finger_curl).all()
    assert np.abs(pose.rotations @ pose.rotations.swapaxes(-1, -2) - np.eye(3)).max() < 1e-5
    assert np.linalg.det(pose.rotations).min() > 0


@settings(max_examples=60)
@given(st.lists(beats, max_size=6), bodies, parameters(), controls, flags)
def test_any_shot_gives_finite_unstretched_poses(beats, body, parameters, controls, in_stride):
    take = shoot(
        beats, body, last_frame=900, parameters=parameters, controls=controls, in_stride=in_stride
    )
    assert_rigid(take.pose)
    assert len(take.motion.beat_frames) == len(beats)
    assert np.all(np.diff([event.time for event in take.motion.events]) >= 0)


commands = st.one_of(
    st.tuples(st.sampled_from(["target_heading", "target_facing"]), maybe(angles)),
    st.tuples(st.just("target_speed"), numbers(0, 9)),
    st.tuples(st.just("target_crouch"), numbers(0, 1)),
    st.tuples(st.sampled_from(["move_to", "teleport"]), places),
    st.tuples(st.sampled_from(["touch", "look_at"]), points),
    st.tuples(st.just("set_style"), st.sampled_from(style_names())),
    st.tuples(st.sampled_from(["jump", "stop", "release"])),
)


@settings(max_examples=25)
@given(parameters(), st.lists(st.tuples(commands, numbers(0, 1.5)), max_size=10))
def test_any_commands_give_finite_unstretched_poses(parameters, script):
    character = Character(ADULT, shot=Shot(parameters=parameters))
    for (name, *values), dt in script:
        if name.startswith("target"):
            setattr(character, name, *values)
        else:
            getattr(character, name)(*values)
        character.update(dt)
        assert_rigid(character.pose)


@settings(max_examples=25)
@given(st.lists(st.builds(MoveTo, places, run=flags), min_size=1, max_size=4), angles)
def test_any_waypoints_are_walked_without_slide_and_end_on_the_last(moves, heading):
    take = shoot(moves, heading=heading)
    assert take.slide < 0.002
    assert take.sink < 0.005
    assert np.linalg.norm(take.pose.root[-1] - moves[-1].to) < 0.006


def test_a_motion_keeps_little_in_memory_besides_its_rotations():
    shot = Shot(beats=(MoveTo((0, -25, 0)),))
    solve(ADULT, shot)  # Fills the caches.
    tracemalloc.start()
    try:
        motion = solve(ADULT, shot)
        gc.collect()
        kept = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert kept < 1.4 * motion.pose.rotations.nbytes
