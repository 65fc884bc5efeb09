"""The laws that hair obeys, measured on its points."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitsmith.core.errors import InputError
from gaitsmith.core.hair.articulation import Articulation
from gaitsmith.core.hair.options import OPTIONS
from gaitsmith.core.hair.presets import load_preset
from support.hair import (
    HEAD,
    bust,
    colliders,
    curl,
    depth,
    ease,
    length_error,
    motion,
    seconds,
    solve,
    strand,
    track,
    wig,
)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"local_stiffness": 0.2, "vsp_coeff": 0, "vsp_accel_threshold": 1e6},
        {"local_stiffness": 1, "local_iterations": 1, "thickness": 0.001},
    ],
)
def test_a_half_turn_in_four_frames_keeps_lengths_and_leaves_no_point_inside(options):
    time, groom = seconds(1), wig(40, length=0.5)
    head = motion(time, angle=np.pi * ease(time, 1 / 24, 4 / 24))
    body = bust(time, head)
    points = solve(groom, track(groom, head, colliders=body), preroll=0, **options)
    assert depth(solve(groom, track(groom, head), preroll=0, **options), body) > 0.02
    assert depth(points, body) < 1e-5
    assert length_error(points, groom) < 1e-4


def test_hair_draped_over_a_sphere_keeps_its_length_and_comes_to_rest():
    time, groom = seconds(2.5), strand(direction=(1, 0, 0))
    ball = colliders((motion(time, x=0.12, z=-0.1), 0.08, 0))
    surroundings = track(groom, motion(time), colliders=ball)
    points = solve(groom, surroundings, keep_groom=0, local_stiffness=0.3, preroll=0)
    assert -0.0041 < depth(points[-1:], ball) < 0
    assert points[-1, 0, -1, 2] < -0.12
    assert length_error(points, groom) < 1e-4
    assert np.abs(points[-1] - points[-3]).max() < 2e-4


def test_a_fast_thin_bar_does_not_pass_through_hair():
    time, groom = seconds(0.25), strand(24)
    bar = colliders(
        (motion(time, 0, np.pi / 2, x=6 * np.minimum(time, 1 / 24) - 0.15, z=-0.08), 0.015, 0.3)
    )
    points = solve(groom, track(groom, motion(time), colliders=bar), preroll=0)
    assert points[2, 0, :, 0].max() > 0.11


@pytest.mark.parametrize(
    "groom", [curl(), wig(20), strand(direction=(1, 0, 0)), strand(direction=(0, 0, 1))]
)
@pytest.mark.parametrize("stiffness", [0.0, 0.9])
def test_a_still_groom_stays_as_it_is(groom, stiffness):
    time = seconds(1)
    # The grooms that start at the origin are wholly or partly inside this head.
    body = bust(time, motion(time))
    surroundings = track(groom, motion(time), colliders=body)
    points = solve(groom, surroundings, local_stiffness=stiffness, preroll=0)
    assert np.abs(points - groom.T).max() < 1e-4


def test_a_tilted_groom_swings_and_then_hangs():
    time, groom = seconds(2), curl(length=0.3)
    head = motion(time, 0, np.pi / 2 * ease(time, 0, 0.15))
    tips = solve(groom, track(groom, head), local_stiffness=0.5, damping=0.04, preroll=0)[:, 0, -1]
    assert tips[-1, 2] < -0.25
    beyond = np.sign(tips[4:, 1] - tips[-1, 1])
    assert (beyond[1:] * beyond[:-1] < 0).sum() >= 2


def test_roots_inside_a_collider_do_not_pop_when_it_moves():
    time, groom = seconds(0.5), wig(20)
    head = motion(time, x=0.3 * ease(time, 0.1, 0.4))
    swollen = colliders((head, HEAD + 0.015, 0))
    points = solve(groom, track(groom, head, colliders=swollen), preroll=0.2)
    relative = points[:, :, 1] - points[:, :, 0]
    assert np.abs(relative - relative[0]).max() < 0.002
    assert np.abs(points[0] - groom.T).max() < 1e-4


def sag(points, **options):
    time, groom = seconds(1 / 24), strand(points)
    tip = solve(groom, track(groom, motion(time, 0, np.pi / 2)), preroll=0.8, **options)
    return -tip[0, 0, -1, 2]


def swung_sag(points, **options):
    time, groom = seconds(0.75), strand(points)
    head = motion(time, 0, np.pi / 2 * ease(time, 0, 0.1))
    return -solve(groom, track(groom, head), preroll=0, damping=0.2, **options)[-1, 0, -1, 2]


@pytest.mark.parametrize("stiffness", [0.5, 0.9, 0.98])
def test_sag_depends_on_neither_points_nor_substeps(stiffness):
    cases = ((8, 1), (8, 8), (32, 1))
    sags = [swung_sag(n, substeps=steps, local_stiffness=stiffness) for n, steps in cases]
    assert min(sags) > 0.02
    assert max(sags) / min(sags) < 1.05


def test_a_stiff_strand_sags_as_a_cantilever_does():
    bending = 0.04 * np.sqrt(0.99 / 0.011)
    assert sag(16, local_stiffness=0.99, ftl_damping=1) == pytest.approx(
        0.3**4 / (8 * bending**3), rel=0.02
    )


def test_a_limp_chain_swings_at_the_period_of_theory():
    time, groom = seconds(2, 60), strand(16)
    nudged = track(groom, motion(time, x=0.01 * ease(time, 0.02, 0.45)), 60)
    options = {**vars(load_preset("physical")), "local_stiffness": 0, "preroll": 0}
    x = solve(groom, nudged, **options)[30:, 0, :, 0].mean(1) - 0.01
    before = np.flatnonzero(x[1:] * x[:-1] < 0)
    crossings = (before + x[before] / (x[before] - x[before + 1])) / 60
    first_bessel_zero = 2.404826
    theory = 4 * np.pi / first_bessel_zero * np.sqrt(0.3 / 9.8)
    assert crossings[2] - crossings[0] == pytest.approx(theory, rel=0.01)


def test_the_motion_is_the_same_at_any_frame_rate():
    def run(fps):
        time, groom = seconds(2, fps), strand(10)
        way = ease(time, 0.2, 1.6)
        head = motion(time, 0, 0.7 * way * np.sin(6 * time), x=2 * way)
        points = solve(groom, track(groom, head, fps), preroll=0, vsp_coeff=0.3, wind=(0, 1, 0))
        tips = points[:, 0, -1] - points[:, 0, 0]
        return tips[:: fps // 12] if fps % 12 == 0 else tips[::fps]

    at = {fps: run(fps) for fps in (12, 24, 25, 60)}
    assert np.ptp(at[60], axis=0).max() > 0.15
    assert np.abs(at[12] - at[60]).max() < 0.004
    assert np.abs(at[24] - at[60]).max() < 0.004
    assert np.abs(at[25] - at[60][::12]).max() < 0.004


@pytest.mark.parametrize(("jump", "resets"), [(50, ()), (0.1, (6,))])
def test_a_teleport_or_a_reset_equals_a_fresh_start(jump, resets):
    time, groom = seconds(0.5), wig(5, 8)
    head = motion(time, 0, np.sin(5 * time), x=2 * time + jump * (np.arange(len(time)) >= 6))
    whole = track(groom, head, colliders=bust(time, head), resets=resets)
    fresh = track(groom, head[6:], colliders=bust(time[6:], head[6:]))
    assert solve(groom, whole, preroll=0.2)[6:] == pytest.approx(solve(groom, fresh, preroll=0.2))


def test_fast_fur_is_no_teleport():
    time, fur = seconds(1, 12), strand(4, 0.01)
    assert len(track(fur, motion(time, x=15 * time * time), 12).runs()) == 1


def test_hair_far_from_the_origin_moves_as_it_does_there():
    time, groom = seconds(0.4), wig(5, 8)
    heads = [motion(time, 0, time, x=time + far) for far in (0, 1e5)]
    near, far = (solve(groom, track(groom, h, colliders=bust(time, h)), preroll=0) for h in heads)
    assert far - (1e5, 0, 0) == pytest.approx(near, abs=1e-4)


def test_preroll_starts_a_runner_with_its_hair_already_trailing():
    time, groom = seconds(0.5), strand(6)
    points = solve(groom, track(groom, motion(time, x=5 * time)))
    lag = points[:, 0, 0, 0] - points[:, 0, -1, 0]
    assert lag[0] > 0.05
    assert np.ptp(lag) < 0.003


def test_a_loop_has_no_seam_in_place_or_speed():
    time, groom = seconds(2 / 3), strand(8)
    phase = 3 * np.pi * time
    head = motion(time, 0, 0.4 * np.sin(phase), y=-3 * time, z=0.05 * np.sin(2 * phase))
    points = solve(groom, track(groom, head, loop=True), wind=(2, 0, 0), damping=0.03, preroll=0)
    shape = points - points[:, :, :1]
    assert shape[-1] == pytest.approx(shape[0], abs=1e-5)
    jolts = np.abs(np.diff(np.concatenate((shape[:-1], shape[:2])), 2, axis=0)).max((1, 2, 3))
    assert 0 < jolts[-1] <= jolts[:-1].max()
    assert length_error(points, groom) < 1e-4


def _values(option):
    if isinstance(option.default, int):
        return st.sampled_from([option.low, 3])
    number = st.sampled_from([option.low, option.high]) | st.floats(option.low, option.high)
    return st.tuples(number, number, number) if isinstance(option.default, tuple) else number


@settings(max_examples=30)
@given(
    st.fixed_dictionaries({}, optional={name: _values(each) for name, each in OPTIONS.items()}),
    st.integers(1, 6),
    st.sampled_from([0, 1e-6, 0.01, 3]),
    st.sampled_from([3, 110]),
)
def test_any_options_and_degenerate_strands_stay_finite(options, points, size, strands):
    random, time = np.random.default_rng(points), seconds(0.125)
    steps = random.normal(size=(3, points, strands)) * (random.random((points, strands)) < 0.6)
    groom = np.cumsum(size * steps, 1)
    head = motion(time, 1, 20 * time, x=8 * time)
    body = colliders((head, 0.1, 0), (motion(time, z=-0.02), 0, 0))
    found = solve(groom, track(groom, head, colliders=body), **{**options, "preroll": 0})
    assert np.isfinite(found).all()
    assert np.linalg.norm(np.diff(found[-1], axis=1), axis=-1) == pytest.approx(
        np.linalg.norm(np.diff(groom.T, axis=1), axis=-1), rel=1e-3, abs=1e-5
    )


def test_motion_that_is_not_finite_is_refused():
    time, groom = seconds(0.1), strand(3)
    with pytest.raises(InputError, match="not finite"):
        solve(groom, track(groom, motion(time, x=np.nan)))


def test_the_recursion_gives_the_answer_of_the_dense_system():
    random, chains = np.random.default_rng(0), Articulation(7, 3)
    root = random.normal(size=(3, 3, 7, 3))
    chains.weight[:] = np.einsum("ikns,jkns->ijns", root, root)
    chains.force[:], chains.torque[:] = random.normal(size=(2, 3, 7, 3))
    chains.inertia[:] = 0.1
    segments, springs = random.normal(size=(3, 7, 3)), random.random((7, 3))
    dense = chains.solve(segments.astype(np.float32), springs.astype(np.float32))
    assert chains._by_recursion(springs.astype(np.float32)) == pytest.approx(dense, abs=1e-3)
