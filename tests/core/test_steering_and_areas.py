"""Live steering along walls and edges, and the floor that a crowd may use."""

import numpy as np
import pytest

from gaitsmith.core.errors import InputError
from gaitsmith.core.terrain.areas import floor_points, room_at
from gaitsmith.core.terrain.ground import Plane
from gaitsmith.core.terrain.mesh import TriangleMesh
from gaitsmith.core.terrain.routes import Walker
from gaitsmith.core.terrain.steering import deflect, openness
from support import sets

ADULT = Walker.of_height(1.83)
WALLED = sets.join(sets.floor(), sets.wall(-2.05))
EDGED = sets.box(-12, 12, -2, 12, -1, 0)


def drive(part, heading, turned=0, steps=120, start=(0, 0, 0)):
    """Hold one direction, 5 cm at a time, in a set that is turned; the path is turned back."""
    mesh, path = TriangleMesh(*sets.moved(part, turned)), [sets.place(start, turned)]
    wanted = sets.place((0, -1, 0), heading + turned)
    for _ in range(steps):
        direction, free = deflect(mesh, path[-1], wanted, 1.0, ADULT)
        point = path[-1] + direction * min(free, 0.05)
        point[2] = mesh.heights(point[None] + (0, 0, 0.36), 1)[0]
        path.append(point)
    return sets.place(path, -turned)


@pytest.mark.parametrize("part", [WALLED, EDGED], ids=["wall", "edge"])
@pytest.mark.parametrize("turned", [0, 28, 45])
def test_head_on_it_stops_short(part, turned):
    assert drive(part, 0, turned, 60)[-1] == pytest.approx((0, -1.77, 0), abs=0.04)


@pytest.mark.parametrize("part", [WALLED, EDGED], ids=["wall", "edge"])
@pytest.mark.parametrize(("heading", "turned"), [(25, 0), (45, 28), (-65, 45)])
def test_at_an_angle_it_slides_along_smoothly(part, heading, turned):
    path = drive(part, heading, turned)
    run = np.diff(path, axis=0)
    assert -1.83 < path[:, 1].min() < -1.65
    assert np.linalg.norm(run, axis=1).min() > 0.049
    assert np.abs(np.diff(np.unwrap(np.arctan2(run[:, 1], run[:, 0])))).max() < np.radians(12)


def test_it_stops_in_a_corner():
    corner = sets.join(WALLED, sets.box(2, 2.1, -5, 5, 0, 2))
    assert drive(corner, 50)[-1] == pytest.approx((1.75, -1.75, 0), abs=0.05)


def test_it_can_leave_and_follow_a_wall_that_it_starts_against():
    assert drive(WALLED, 180, steps=10, start=(0, -1.92, 0))[-1, 1] == pytest.approx(-1.42)
    assert drive(WALLED, 90, steps=20, start=(0, -1.85, 0))[-1, 0] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    "part",
    [sets.stairs(0.25, 0.25)[0], sets.join(sets.floor(), sets.wall(-3, 0, 0.7)), sets.ramp(35)[0]],
    ids=["stairs", "door", "slope"],
)
def test_stairs_doors_and_slopes_do_not_turn_it(part):
    assert drive(part, 0, 20, 100)[-1, :2] == pytest.approx((0, -5))


def test_a_door_that_is_aimed_at_loosely_is_entered():
    path = drive(sets.join(sets.floor(), sets.wall(-3, 0.3)), 0)
    assert path[-1, 1] < -5.5


@pytest.mark.parametrize(
    ("part", "clear", "even"),
    [
        (sets.floor(), 2.75, 3),
        (WALLED, 1.75, 3),
        (EDGED, 1.75, 3),
        (sets.join(sets.strip([(-9, 0), (2, 0)], 18), sets.strip([(-9, 0), (2, 0)], 18)), 1.75, 3),
        (sets.ramp(20, width=18)[0], 1.75, 1.9),
    ],
    ids=["bare", "wall", "edge", "doubled faces", "slope"],
)
def test_open_floor_ends_at_the_first_wall_edge_or_slope(part, clear, even):
    assert openness(TriangleMesh(*part), np.zeros(3), 3, ADULT) == pytest.approx(
        (clear, even), abs=0.15
    )


def test_nothing_is_in_the_way_on_a_plane():
    direction, free = deflect(Plane(), (0, 0, 0), np.array([1.0, 0]), 2, ADULT)
    assert (*direction, free) == (1, 0, 2)


def test_floor_points_cover_every_storey_that_can_be_walked_to():
    mesh = TriangleMesh(*sets.building())
    points = floor_points(mesh, np.zeros((1, 3)), ADULT, (-9, -11, 0), (9, 3, 20))
    storeys, counts = np.unique(points[:, 2].round(3), return_counts=True)
    assert storeys == pytest.approx(sets.STOREY * np.arange(3))
    assert counts.min() > 1500
    assert np.isnan(mesh.nearest(points[::9] + np.array([0, 0, 0.74]), 0.38)[0]).all()


def test_floor_points_on_a_plane_fill_the_box_and_a_vast_one_is_refused():
    points = floor_points(Plane(), np.zeros((1, 3)), ADULT, (0, 0, 0), (5, 5, 0))
    assert points.mean(axis=0) == pytest.approx((2.5, 2.5, 0), abs=0.2)
    with pytest.raises(InputError, match="smaller"):
        floor_points(Plane(), np.zeros((1, 3)), ADULT, (0, 0, 0), (5000, 5000, 0))


def test_room_is_the_distance_from_the_nearest_wall():
    points = np.array([[0, -1.6, 0.1], [0, 0, 0], [0, -2.05, 0]])
    found = room_at(TriangleMesh(*WALLED), points, ADULT)
    assert found.clearance == pytest.approx([0.4, 0.625, 0], abs=0.01)
    assert found.away == pytest.approx(np.array([[0, 1], [0, 0], [0, 0]]), abs=0.16)
    assert found.floor == pytest.approx([0, 0, np.nan], nan_ok=True)
