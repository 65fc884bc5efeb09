"""Finds the floors of an area that people belong on: not roofs, nor the insides of things."""

import itertools

import numpy as np

from ..arrays import Floats
from ..math.planar import to_planar
from ..terrain.areas import floor_points, room_at
from ..terrain.ground import Ground
from ..terrain.mesh import TriangleMesh
from ..terrain.shapes import Window
from ..terrain.walker import Walker
from .spec import Area

_PROBES = 9
"""Vertical lines each way along which floors are looked for."""
_LEAST_SHARE = 0.1
"""Of the largest floor. Smaller islands are table tops, planters and cupboards."""


def floors_in(ground: Ground, area: Area, walker: Walker, stops: Floats) -> list[Floats]:
    """(n, 3) places to stand on each floor. Stairs make several storeys one floor.

    A floor with one of the (n, 3) `stops` of a lift or an escalator on it is never left out.
    """
    low, high = area.bounds
    # A flat area, or one that is drawn a little above its floor, means that floor.
    low[2] -= walker.height / 2
    if not isinstance(ground, TriangleMesh):
        floors = [floor_points(ground, area.middle, walker, low, high)]
    else:
        floors = _islands(ground, walker, np.array([low, high]), stops)
    floors = [floor[area.covers(to_planar(floor))] for floor in floors]
    floors = [floor for floor in floors if len(floor)]
    served = [it for it in floors if any(_is_near(it, stop, 3 * walker.radius) for stop in stops)]
    if isinstance(ground, TriangleMesh):
        floors = [floor for floor in floors if not _is_solid(ground, floor, walker)] or floors
        floors = [floor for floor in floors if not _is_roof(ground, floor, floors, walker)]
    largest = max(map(len, floors), default=0)
    floors = [floor for floor in floors if len(floor) >= _LEAST_SHARE * largest]
    return list({id(floor): floor for floor in (*floors, *served)}.values())


def _islands(mesh: TriangleMesh, walker: Walker, box: Floats, stops: Floats) -> list[Floats]:
    box = np.clip(box, mesh.bounds[0] - walker.step, mesh.bounds[1] + walker.step)
    shares = (np.arange(_PROBES) + 0.5) / _PROBES
    xs, ys = (low + shares * (high - low) for low, high in box.T[:2])
    seeds = np.reshape(
        [(x, y, z) for x, y in itertools.product(xs, ys) for z in mesh.levels(x, y)], (-1, 3)
    )
    seeds = seeds[
        (seeds[:, 2] >= box[0, 2] - walker.step) & (seeds[:, 2] <= box[1, 2] + walker.step)
    ]
    room = room_at(mesh, seeds, walker)
    seeds = seeds[
        (room.clearance > 2 * walker.radius) & (np.abs(room.floor - seeds[:, 2]) < walker.step / 3)
    ]
    seeds, islands = np.vstack([seeds, stops]), list[Floats]()
    while len(seeds):
        found = floor_points(mesh, seeds[0], walker, box[0], box[1])
        if len(found) and not any((island == found[0]).all(axis=1).any() for island in islands):
            islands.append(found)
        left = [seed for seed in seeds[1:] if not _is_near(found, seed, 1.5 * walker.radius)]
        seeds = np.reshape(left, (-1, 3))
    return islands


def _is_near(points: Floats, point: Floats, within: float) -> bool:
    return bool((np.abs(points - point).max(axis=1) < within).any())


def _some(floor: Floats) -> Floats:
    return floor[:: len(floor) // 15 + 1]


def _is_roof(mesh: TriangleMesh, floor: Floats, floors: list[Floats], walker: Walker) -> bool:
    """Open to the sky, and either over a floor that it is not joined to or above a larger one."""
    lower = [
        other for other in floors if other[:, 2].min() < floor[:, 2].min() - walker.duck_height
    ]
    if not lower:
        return False
    below, is_lesser = np.concatenate(lower) * (1, 1, 0), max(map(len, lower)) > len(floor)
    votes = [
        mesh.levels(x, y).max(initial=z) < z + walker.step
        and (is_lesser or _is_near(below, np.array([x, y, 0]), walker.height / 2))
        for x, y, z in _some(floor)
    ]
    return bool(np.mean(votes) > 0.5)


def _is_solid(mesh: TriangleMesh, floor: Floats, walker: Walker) -> bool:
    """Between a face that looks down and one that looks up, as inside a thick slab."""
    votes = []
    for x, y, z in _some(floor):
        levels = mesh.levels(x, y)
        above = levels[levels > z + walker.step]
        under, over = (_facings(mesh, np.array([x, y, at]), walker) for at in (z, [*above, z][0]))
        votes.append(bool(len(above) and (under < 0).any() and (over > 0).all()))
    return bool(np.mean(votes) > 0.5)


def _facings(mesh: TriangleMesh, point: Floats, walker: Walker) -> Floats:
    """For each face at a point that is not a wall: positive if its front is up."""
    corners = mesh.corners(Window(point + np.array([[-0.01], [0.01]]) * walker.cell))
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return np.asarray(normals[np.abs(normals[:, 2]) > 0.5 * np.linalg.norm(normals, axis=1), 2])
