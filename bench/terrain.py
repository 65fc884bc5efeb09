"""What sets cost: walking on a mesh, finding a way, and reading a large scene."""

import resource
import sys
import time

import bpy
import numpy as np

from gaitsmith import core
from gaitsmith.addon.scene import read_stage
from gaitsmith.core.beats import MoveTo
from gaitsmith.core.body import Body
from gaitsmith.core.shot import Shot
from gaitsmith.core.stage import Stage
from gaitsmith.core.terrain.areas import floor_points
from gaitsmith.core.terrain.mesh import TriangleMesh
from gaitsmith.core.terrain.routes import Walker, find_route
from harness import Figure, best_time
from support import sets
from support.set_objects import add_mesh

ADULT = Walker.of_height(1.83)


def figures():
    yield from large_set()
    yield from shot_on_a_mesh()
    yield from routes()


def scene_of(*parts):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    for part in parts:
        add_mesh("Set", part)
    return bpy.context.scene


def shot_on_a_mesh():
    """Each run has its own goal, so that none is served a route that is already known."""
    body, meshed = Body.average(), read_stage(scene_of(sets.hills()), [])
    goals = iter(np.linspace(-12, -12.1, 100))

    def walk(stage):
        core.solve(body, Shot([MoveTo(to=(3, next(goals), 0))]), stage, 250)

    plane, mesh = (best_time(lambda s=stage: walk(s), 9) for stage in (Stage(), meshed))
    note = f"{mesh * 1e3:.0f} ms against {plane * 1e3:.0f} ms"
    yield Figure(
        "Shot on 51,200 triangles against a plane", mesh / plane, "x", at_most=2, note=note
    )


def routes():
    part, goal = sets.building(), (0, -8, 2 * sets.STOREY)
    mesh = TriangleMesh(*part)
    length = np.linalg.norm(
        np.diff(find_route(mesh, (0, 0, 0), goal, ADULT).points, axis=0), axis=1
    )
    cold = best_time(lambda: find_route(TriangleMesh(*part), (0, 0, 0), goal, ADULT))
    note = f"{length.sum():.0f} m, nothing cached"
    yield Figure("Route through three storeys", cold, "s", at_most=1, note=note)
    points = floor_points(mesh, np.zeros((1, 3)), ADULT, *mesh.bounds)
    pairs = np.random.default_rng(0).choice(points, (100, 2))
    total = best_time(lambda: [find_route(mesh, *pair, ADULT) for pair in pairs], 1)
    yield Figure("Each of 100 routes in that building", total * 10, "ms")


def large_set():
    """Ready means read from Blender and the first way found, round a table."""
    seconds = {}
    for half, cells in ((20, 200), (100, 1000)):
        scene = scene_of(sets.hills(half, cells), sets.table(0, -5))
        start = time.perf_counter()
        ground = read_stage(scene, []).ground
        find_route(ground, (0, 0, 0), (0, -10, 0), ADULT)
        ground.cast(np.array([[0, 0, 1.0]]), np.array([[0, 0, -1.0]]), 2)
        ready = time.perf_counter()
        for y in (-14, 0, 14):
            find_route(ground, (-14, y, 0), (14, y + 1, 0), ADULT)
        find_route(ground, (-12, -5, 0), (12, -5, 0), ADULT)
        seconds[cells] = ready - start, time.perf_counter() - ready
    yield Figure("2 million triangles ready", seconds[1000][0], "s", at_most=5)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )
    yield Figure("Peak memory with them", peak, "GB", at_most=1.5, note="Blender included")
    again = best_time(lambda: read_stage(scene, []))
    yield Figure("Reading them again unchanged", again * 1e3, "ms")
    ratio = seconds[1000][1] / seconds[200][1]
    yield Figure("The same routes in a set 25 times larger", ratio, "x", at_most=2)
