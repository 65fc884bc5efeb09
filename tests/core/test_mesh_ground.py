"""Rays against meshes, checked against testing every triangle."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitsmith.core.errors import InputError
from gaitsmith.core.terrain.ground import Plane
from gaitsmith.core.terrain.mesh import TriangleMesh, joined
from gaitsmith.core.terrain.shapes import Copies, Shape
from support import sets

DOWN = np.array([0, 0, -1.0])
seeds = st.integers(0, 10_000)


def soup(random, count):
    """Triangles of very different sizes."""
    corners = random.normal(size=(count, 3, 3)) * 10 ** random.uniform(-1.5, 0.7, (count, 1, 1))
    vertices = (corners + random.uniform(-3, 3, (count, 1, 3))).reshape(-1, 3)
    return vertices, np.arange(len(vertices)).reshape(-1, 3)


def every_triangle(part, origins, directions, reach):
    a, b, c = part[0][part[1]].transpose(1, 0, 2)
    found = []
    for origin, direction in zip(origins, directions, strict=True):
        systems = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=2)
        u, v, t = np.linalg.solve(systems, (origin - a)[..., None])[..., 0].T
        found.append(
            t[(u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0) & (t <= reach)].min(initial=np.inf)
        )
    return np.array(found)


@given(seeds)
def test_rays_meet_what_testing_every_triangle_finds(seed):
    random = np.random.default_rng(seed)
    part, origins = soup(random, 150), random.uniform(-5, 5, (20, 3))
    directions = random.normal(size=(20, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    mesh = TriangleMesh(*part)
    distances, normals = mesh.cast(origins, directions, 4)
    assert distances == pytest.approx(every_triangle(part, origins, directions, 4))
    assert ((normals * directions).sum(axis=1)[np.isfinite(distances)] < 0).all()
    drops = np.nan_to_num(origins[:, 2] - mesh.heights(origins, 4), nan=np.inf)
    assert drops == pytest.approx(every_triangle(part, origins, [DOWN] * 20, 4))


def test_large_batches_on_an_uneven_mesh_agree_with_small_ones():
    random = np.random.default_rng(1)
    part = sets.join(sets.floor(500), sets.moved(soup(random, 9000), scale=0.3))
    points = random.uniform(-1.2, 1.2, (1000, 3))
    mesh = TriangleMesh(*part)
    heights = mesh.heights(points, 5)
    assert np.array_equal(heights[:9], TriangleMesh(*part).heights(points[:9], 5), equal_nan=True)
    distances, _ = mesh.cast(points[:100], np.tile(DOWN, (100, 1)), 5)
    assert distances == pytest.approx(np.nan_to_num(points[:, 2] - heights, nan=np.inf)[:100])


@pytest.mark.parametrize(("scale", "away"), [(1, 0), (1000, 0), (1e-3, 0), (1, 1e4)])
def test_no_ray_falls_between_faces(scale, away):
    vertices, triangles = sets.moved(sets.hills(4, 30), 33, (away, away, 0), scale)
    targets = np.concatenate([vertices, vertices[triangles[:, :2]].mean(axis=1)])
    heights = TriangleMesh(vertices, triangles).heights(targets - DOWN * scale, 2 * scale)
    assert heights == pytest.approx(targets[:, 2], abs=1e-6 * scale)


def test_each_storey_is_found_from_its_own_height():
    mesh = TriangleMesh(*sets.join(sets.floor(), sets.table(0, 0)))
    points = np.array([[0, 0, 2], [0, 0, 0.5], [0, 0, 9], [99, 0, 1], [np.nan, 0, 1]])
    assert mesh.heights(points, 2) == pytest.approx([0.75, 0, np.nan, np.nan, np.nan], nan_ok=True)


def test_a_forest_of_copies_is_never_spelt_out():
    """Five billion triangles, which would not fit in memory."""
    matrices = np.tile(np.eye(4), (100_000, 1, 1))
    matrices[:, 0, 3], matrices[:, 1, 3] = np.multiply(np.divmod(np.arange(100_000), 300), 40)
    matrices[:, 2, 3] = 2
    mesh = TriangleMesh.of_copies([Copies(Shape(*sets.hills()), matrices)])
    points = np.array([[4000, 4000, 5.0], [4020, 4000, 5]])
    assert mesh.heights(points, 9) == pytest.approx([2, np.nan], nan_ok=True)
    assert mesh.cast(points, np.tile(DOWN, (2, 1)), 9)[0] == pytest.approx([3, np.inf])


def test_placed_and_joined_meshes_keep_their_surfaces():
    lifted = np.eye(4)
    lifted[:3, 3] = 20, 0, 3
    floor = TriangleMesh(*sets.floor())
    both = joined([floor, floor.placed(lifted)])
    assert both.heights(np.array([[0, 0, 9.0], [20, 0, 9]]), 10) == pytest.approx([0, 3])


@given(seeds)
def test_the_nearest_point_of_a_box_is_the_clipped_point(seed):
    points = np.random.default_rng(seed).uniform(-3, 3, (30, 3))
    points = points[np.abs(points).max(axis=1) > 1]
    places, normals = TriangleMesh(*sets.box(-1, 1, -1, 1, -1, 1)).nearest(points, 1.5)
    near = np.linalg.norm(points - points.clip(-1, 1), axis=1) <= 1.5
    assert np.isnan(places[~near]).all()
    assert places[near] == pytest.approx(points.clip(-1, 1)[near])
    assert (normals * points).sum(axis=1)[near] == pytest.approx(np.abs(points).max(axis=1)[near])


def test_a_plane_has_nearest_points_too():
    places, normals = Plane(1).nearest(np.array([[2, 3, 0.5], [0, 0, 9]]), 1)
    assert (*places[0], *normals[0]) == (2, 3, 1, 0, 0, -1)
    assert np.isnan(places[1]).all()


def test_empty_flat_and_broken_triangles_are_harmless():
    broken = (
        np.array([[0, 0, 1], [1, 0, 1], [2, 0, 1], [np.nan, 1, 1]]),
        np.array([[0, 1, 2], [0, 1, 3]]),
    )
    point = np.array([[1, 0, 5.0]])
    assert TriangleMesh(*sets.join(sets.floor(), broken)).heights(point, 9) == [0]
    empty = TriangleMesh(np.zeros((0, 3)), np.zeros((0, 3), int))
    assert np.isnan(empty.heights(point, 9)).all()
    assert np.isinf(empty.cast(point, DOWN[None], 9)[0]).all()
    assert np.isnan(empty.nearest(point, 9)[0]).all()


@pytest.mark.parametrize("triangles", [[[0, 1, 3]], [[0, 1, -1]], [[0, 1, 2, 2]], [[0, 1, 1.5]]])
def test_bad_triangles_are_refused(triangles):
    with pytest.raises(InputError):
        TriangleMesh(np.eye(3), np.array(triangles))


@pytest.mark.parametrize("cells", [55, 300])
def test_dense_ground_has_its_height_everywhere(cells):
    """The index's coordinates need more bits than NumPy 1's default integer has on Windows."""
    mesh = TriangleMesh(*sets.height_field(lambda x, y: 0.1 * x + 0.05 * y, 5.0, cells))
    points = np.random.default_rng(0).uniform((-5, -5, 2), (5, 5, 3), (2000, 3))
    assert mesh.heights(points, 5) == pytest.approx(points @ (0.1, 0.05, 0))
