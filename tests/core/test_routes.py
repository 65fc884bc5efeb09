"""The ways that are found, measured against the set."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitsmith.core.errors import InputError
from gaitsmith.core.terrain.ground import Plane
from gaitsmith.core.terrain.mesh import TriangleMesh
from gaitsmith.core.terrain.routes import Unreachable, Walker, find_route
from support import sets
from support.set_checks import along, length, room

ADULT, JUMPER = Walker.of_height(1.83), Walker.of_height(1.83, jump=True)
ORIGIN, AHEAD = (0, 0, 0), (0, -6, 0)
few = settings(max_examples=6)
angles = st.floats(0, 90)


def mesh_of(*parts, degrees=0):
    return TriangleMesh(*sets.moved(sets.join(*parts), degrees))


def yard():
    return sets.box(-4, 4, -8, 2, -0.2, 0)


def banks(gap, rise=0.0):
    return sets.box(-3, 3, -3, 1, -3, 0), sets.box(-3, 3, -9, -3 - gap, -3, rise)


@pytest.fixture(scope="module")
def building():
    return mesh_of(sets.building())


OPEN_WAYS = {
    "hills": [sets.hills()],
    "rubble": [sets.rubble()],
    "kerb": [yard(), sets.box(-4, 4, -4, -2, 0, 0.15)],
    "low obstacle": [yard(), sets.box(-4, 4, -3.1, -3, 0, 0.3)],
    "thin board": [yard(), sets.strip([(3, 0), (3, 0.3)], 8)],
    "small gap": banks(0.33),
    "beam": [yard(), sets.box(-4, 4, -3.2, -3, 1.45, 1.7)],
    "bridge overhead": [yard(), sets.box(-4, 4, -5, 1, 2.1, 2.3)],
    "doorway": [yard(), sets.wall(-3, 0)],
}


@pytest.mark.parametrize("name", OPEN_WAYS)
@pytest.mark.parametrize("degrees", [0, 37])
def test_an_open_way_is_straight(name, degrees):
    goal = sets.place((0, -7, 0), degrees)
    route = find_route(mesh_of(*OPEN_WAYS[name], degrees=degrees), ORIGIN, goal, ADULT)
    assert route.points[:, :2] == pytest.approx(np.array([ORIGIN, goal])[:, :2])


OBSTACLES = {
    "table": sets.table(0, -3),
    "sheet": sets.moved(sets.strip([(2.5, 0.74), (3.5, 0.74)], 2)),
    "post": sets.box(0.03, 0.04, -3.01, -3, 0, 2),
    "wire": sets.box(-1.5, 1.5, -3.004, -3, 1, 1.004),
    "wall": sets.wall(-3, x0=-2, x1=2.5),
}


@pytest.mark.parametrize("name", OBSTACLES)
def test_however_thin_an_obstacle_is_it_is_passed_with_shoulder_room(name):
    mesh = mesh_of(yard(), OBSTACLES[name])
    route = find_route(mesh, ORIGIN, AHEAD, ADULT)
    path = along(mesh, route)
    assert room(mesh, path) > 0.33
    assert not path[:, 2].any()
    assert 3 <= len(route.points) <= 4
    assert length(route) < 8.2


def test_a_pit_is_gone_round_and_not_skirted():
    floors = (-4, -1, -8, 2), (1, 4, -8, 2), (-1, 1, -2, 2), (-1, 1, -8, -4)
    mesh = mesh_of(*(sets.box(*sides, -0.2, 0) for sides in floors))
    path = along(mesh, find_route(mesh, ORIGIN, AHEAD, ADULT))[:, :2]
    assert np.linalg.norm(path - path.clip((-1, -4), (1, -2)), axis=1).min() > 0.3


@few
@given(angles, st.floats(0.56, 1.0), st.floats(1.5, 3))
def test_a_door_is_found_at_any_angle_and_passed_near_its_middle(degrees, width, x):
    mesh = mesh_of(yard(), sets.wall(-3, x, width), degrees=degrees)
    route = find_route(mesh, ORIGIN, sets.place(AHEAD, degrees), ADULT)
    assert room(mesh, along(mesh, route)) > max(0.17, width / 2 - 0.16)


@few
@given(angles, st.floats(0.05, 0.38))
def test_a_slot_narrower_than_the_body_is_no_door(degrees, width):
    mesh = mesh_of(yard(), sets.wall(-3, 0, width), degrees=degrees)
    with pytest.raises(Unreachable):
        find_route(mesh, ORIGIN, sets.place(AHEAD, degrees), ADULT)


def test_a_proper_door_is_preferred_to_a_squeeze():
    walls = sets.wall(-3, 0, 0.48, x1=1), sets.wall(-3, 2, 0.9, x0=1)
    mesh = mesh_of(yard(), *walls)
    assert room(mesh, along(mesh, find_route(mesh, ORIGIN, AHEAD, ADULT))) > 0.3


@pytest.mark.parametrize(
    ("rise", "tread", "open_risers", "degrees"),
    [
        (0.1, 0.4, False, 50),
        (0.17, 0.28, True, 100),
        (0.25, 0.25, False, 67),
        (0.25, 0.25, True, 170),
    ],
)
def test_stairs_are_met_squarely_from_any_side_and_taken_up_their_middle(
    rise, tread, open_risers, degrees
):
    part, goal = sets.stairs(rise, tread, 7, open_risers=open_risers)
    mesh, ends = (
        mesh_of(part, degrees=degrees),
        [sets.place(p, degrees) for p in ((3, -3, 0), goal)],
    )
    for start, end in (ends, ends[::-1]):
        path = sets.place(along(mesh, find_route(mesh, start, end, ADULT)), -degrees)
        flight = path[(path[:, 2] > 0) & (path[:, 2] < goal[2] - 0.01)]
        run = np.abs(np.diff(flight[:, :2], axis=0))
        assert np.abs(np.diff(path[:, 2])).max() < rise + 0.001
        assert np.abs(flight[:, 0]).max() < 0.3
        assert np.degrees(np.arctan2(run[:, 0], run[:, 1])).max() < 35


@pytest.mark.parametrize("degrees", [90, 180])
def test_turning_stairs_are_climbed_step_by_step(degrees):
    part, goal = sets.turning_stairs(degrees=degrees)
    mesh = mesh_of(part)
    route = find_route(mesh, ORIGIN, goal, ADULT)
    assert np.abs(np.diff(along(mesh, route)[:, 2])).max() < 0.171
    assert len(route.points) <= 6


@pytest.mark.parametrize(("rise", "turn", "outer"), [(0.18, 20, 1.35), (0.22, 30, 0.9)])
def test_a_spiral_is_climbed_where_its_treads_are_wide_enough(rise, turn, outer):
    part, goal = sets.spiral_stairs(rise, round(360 / turn), turn, outer=outer)
    mesh = mesh_of(part)
    path = along(mesh, find_route(mesh, ORIGIN, goal, ADULT))
    radii = np.hypot(
        *(path[(path[:, 2] > rise) & (path[:, 2] < goal[2] - rise), :2] - (0.75, -2)).T
    )
    assert radii.min() * np.radians(turn) > 0.21
    assert radii.max() < outer - 0.2


@few
@given(angles)
def test_slopes_are_climbed_up_to_the_limit(degrees):
    (gentle, top), (steep, beyond) = sets.ramp(35), sets.ramp(42)
    route = find_route(mesh_of(gentle, degrees=degrees), ORIGIN, sets.place(top, degrees), ADULT)
    assert len(route.points) == 2
    with pytest.raises(Unreachable):
        find_route(mesh_of(steep, degrees=degrees), ORIGIN, sets.place(beyond, degrees), ADULT)


BARRIERS = {
    "beam too low": [yard(), sets.box(-5, 5, -3.2, -3, 1.2, 1.7)],
    "bench": [yard(), sets.box(-5, 5, -3.5, -3, 0, 0.45)],
    "ladder": [yard(), sets.moved(sets.flight(0.3, 0.1, 4, 9), offset=(0, -3, 0))],
    "wide gap": banks(0.6),
    "rail over a crack": [*banks(0.2), sets.box(-4, 4, -3.11, -3.09, 0.9, 0.95)],
}


@pytest.mark.parametrize("name", BARRIERS)
def test_an_unreachable_goal_says_how_close_one_can_get(name):
    with pytest.raises(Unreachable, match="nearest that it can get") as caught:
        find_route(mesh_of(*BARRIERS[name]), ORIGIN, AHEAD, ADULT)
    assert caught.value.nearest == pytest.approx((0, -2.8, 0), abs=0.2)
    assert pickle.loads(pickle.dumps(caught.value)).nearest == caught.value.nearest


def test_a_goal_that_is_shut_in_ends_the_search_on_an_endless_floor():
    mesh = mesh_of(sets.floor(5000), sets.box(-1, 1, -7, -5, 0, 3))
    with pytest.raises(Unreachable, match="There is no way") as caught:
        find_route(mesh, ORIGIN, AHEAD, ADULT)
    assert np.abs(np.subtract(caught.value.nearest, AHEAD)).max() == pytest.approx(1.26, abs=0.07)


@pytest.mark.slow
def test_the_search_gives_up_along_an_endless_wall():
    with pytest.raises(Unreachable, match="gave up"):
        find_route(
            mesh_of(sets.floor(5000), sets.wall(-3, x0=-5000, x1=5000)), ORIGIN, AHEAD, ADULT
        )


@pytest.mark.parametrize(
    ("gap", "rise", "degrees"), [(0.6, 0, 0), (1.4, 0, 30), (1, -0.5, 45), (1, 0.4, 80)]
)
def test_a_gap_is_jumped_when_allowed(gap, rise, degrees):
    mesh, goal = mesh_of(*banks(gap, rise), degrees=degrees), sets.place((0, -7, rise), degrees)
    route = find_route(mesh, ORIGIN, goal, JUMPER)
    assert route.jumps == (1,)
    _, takeoff, landing, _ = sets.place(route.points, -degrees)
    assert -2.85 < takeoff[1] < -2.5
    assert -3.6 < landing[1] + gap < -3.15
    assert (takeoff[2], landing[2]) == pytest.approx((0, rise))
    assert length(route) < 7.05


@pytest.mark.parametrize("parts", [banks(1.7), banks(1, 1), (*banks(1), sets.wall(-3.5, bottom=1))])
def test_no_jump_is_too_long_too_high_or_through_a_wall(parts):
    with pytest.raises(Unreachable):
        find_route(mesh_of(*parts), ORIGIN, AHEAD, JUMPER)


@pytest.mark.parametrize(
    ("typed", "storey"), [(0.4, 0), (1.7, 0), (2.7, 1), (3.9, 1), (5.9, 2), (-5, 0)]
)
def test_a_goal_snaps_to_its_storey(building, typed, storey):
    route = find_route(building, (0, 0, 0.1), (0, -8, typed), ADULT)
    assert route.points[[0, -1], 2] == pytest.approx([0, storey * sets.STOREY])


def test_three_storeys_are_crossed_by_stairs_and_doors(building):
    route = find_route(building, ORIGIN, (0, -8, 2 * sets.STOREY), ADULT)
    assert room(building, along(building, route)) > 0.3
    assert len(route.points) <= 14
    assert length(route) < 50


def test_corners_may_be_cut_by_their_clearance(building):
    route = find_route(building, ORIGIN, (0, -8, sets.STOREY), ADULT)
    assert route.clearance[1:-1].min() > 0
    for corner, spare in zip(route.points, route.clearance, strict=True):
        assert room(building, corner[None], [1.0]) > min(0.6, spare + ADULT.radius) - 0.03


def test_a_route_does_not_depend_on_those_before_it(building):
    ends = [((x, 0, sets.STOREY), (-x, -9, 0)) for x in (-5, 5, 1)]
    shared = [find_route(building, *pair, ADULT).points for pair in ends]
    assert np.array_equal(shared[-1], find_route(mesh_of(sets.building()), *ends[-1], ADULT).points)


@pytest.mark.parametrize("y", [-2.7, -2.85, -2.93])
def test_ends_may_be_against_a_wall_and_stay_on_their_side(y):
    mesh = mesh_of(yard(), sets.wall(-3, 3))
    route = find_route(mesh, (0, y, 0), (0, -6 - y, 0), ADULT)
    assert route.points[[0, -1], 1] == pytest.approx([y, -6 - y])
    assert room(mesh, along(mesh, route)) > y + 2.94


@pytest.mark.parametrize(("scale", "away"), [(1000, 0), (0.001, 0), (0.1, 3), (1, 10_000)])
def test_size_and_distance_do_not_matter(scale, away):
    part, goal = sets.spiral_stairs()
    mesh = TriangleMesh(*sets.moved(part, 0, (away, -away, away), scale))
    ends = sets.place([ORIGIN, goal], 0, (away, -away, away), scale)
    route = find_route(mesh, *ends, ADULT.scaled(scale))
    back = replace(route, points=(route.points - (away, -away, away)) / scale)
    assert room(mesh_of(part), along(mesh_of(part), back), [1.0]) > 0.3


def test_a_broad_short_legged_body_climbs_stairs_of_its_own_size():
    part, goal = sets.stairs(width=3)
    broad = replace(ADULT, radius=0.9, height=3.0, duck_height=2.4)
    assert find_route(mesh_of(part), (4, -4, 0), goal, broad).points[-1] == pytest.approx(goal)


@pytest.mark.parametrize("ground", [Plane(), mesh_of(yard())])
def test_a_goal_in_the_air_is_refused_and_one_nearly_on_the_floor_is_not(ground):
    assert find_route(ground, ORIGIN, (0, -6, 0.5), ADULT).points[-1] == pytest.approx(AHEAD)
    assert len(find_route(ground, ORIGIN, ORIGIN, ADULT).points) == 2
    with pytest.raises(Unreachable, match="no floor") as caught:
        find_route(ground, ORIGIN, (0, -6, 5), ADULT)
    assert caught.value.nearest == pytest.approx(AHEAD, abs=0.1)


def test_bad_ends_and_walkers_are_refused():
    with pytest.raises(InputError, match="no ground under"):
        find_route(mesh_of(yard()), (9, 0, 0), AHEAD, ADULT)
    with pytest.raises(InputError, match="finite"):
        find_route(Plane(), ORIGIN, (np.nan, 0, 0), ADULT)
    with pytest.raises(InputError, match="too far"):
        find_route(mesh_of(sets.floor(1e6)), ORIGIN, (9e5, 0, 0), ADULT)
    with pytest.raises(InputError, match="cannot walk"):
        replace(ADULT, radius=0)


def test_tall_steps_are_preferred_to_a_long_way_round():
    landing = sets.box(-1, 13, -9, -6.2, 1.7, 1.86)
    tall, gentle = sets.flight(0.31, 0.7, 6), sets.flight(0.155, 0.35, 12)
    flights = sets.moved(tall, offset=(0, -2, 0)), sets.moved(gentle, offset=(9, -2, 0))
    route = find_route(mesh_of(sets.floor(), landing, *flights), (-2, 0, 0), (0, -8, 1.86), ADULT)
    assert length(route) < 10


@pytest.mark.parametrize("y", [0, -0.05, -0.2])
def test_a_very_short_way_along_a_kerb_is_found(y):
    route = find_route(
        mesh_of(yard(), sets.box(-4, -0.1, -8, 2, 0, 0.15)), ORIGIN, (0, y, 0), ADULT
    )
    assert length(route) == pytest.approx(-y)
