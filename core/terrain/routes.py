"""Finding the way from one point to another."""

import math
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Ints, Point
from ..errors import InputError
from .endpoints import entry_nodes, on_floor, start_floor
from .gaps import line_up
from .ground import Ground, Plane
from .mesh import TriangleMesh
from .nav_graph import WALL, NavGraph, graph_of
from .search import search
from .smoothing import spare_room, straighten, trace
from .straight import OBSTACLE_HEIGHT, is_clear
from .walker import Walker

__all__ = ["Route", "Unreachable", "Walker", "find_route"]

MOST_CELLS = 100_000
"""The longest route: 12.5 km for an adult."""
KEPT_ROUTES = 1024


@dataclass(frozen=True, eq=False)
class Route:
    """Legs that are straight in plan. The floor may rise and fall between two corners."""

    points: Floats
    """(n, 3) on the floor: the start, the corners and the goal."""
    clearance: Floats
    """(n,) how far inside each corner a rounded path may pass."""
    jumps: tuple[int, ...] = ()
    """The legs to jump; leg i goes from point i to point i + 1."""


class Unreachable(InputError):
    """A goal that there is no way to."""

    def __init__(self, problem: str, goal: Point, nearest: Point) -> None:
        super().__init__(problem)
        self.goal = goal
        self.nearest = nearest
        """The point on the floor nearest to the goal that can be reached."""

    def __reduce__(self) -> tuple[type["Unreachable"], tuple[str, Point, Point]]:
        return Unreachable, (self.problems[0], self.goal, self.nearest)


_routes: WeakKeyDictionary[TriangleMesh, dict[object, Route]] = WeakKeyDictionary()


def find_route(
    ground: Ground, start: Floats | Point, goal: Floats | Point, walker: Walker
) -> Route:
    """A short way with room for the shoulders. Both ends are moved to the nearest floor."""
    start, goal = np.array(start, float), np.array(goal, float)
    if not np.isfinite([start, goal]).all():
        raise InputError(f"The way from {_text(start)} to {_text(goal)} needs finite positions.")
    if not isinstance(ground, TriangleMesh):
        return _over_open_ground(ground, start, goal, walker)
    known, key = _routes.setdefault(ground, {}), (start.tobytes(), goal.tobytes(), walker)
    if key not in known:
        if len(known) >= KEPT_ROUTES:
            known.clear()
        known[key] = _over_mesh(ground, start, goal, walker)
    return Route(known[key].points.copy(), known[key].clearance.copy(), known[key].jumps)


def _over_open_ground(ground: Ground, start: Floats, goal: Floats, walker: Walker) -> Route:
    points = np.array([start, goal])
    if isinstance(ground, Plane):
        points[:, 2] = ground.height
        if goal[2] - ground.height > walker.height:
            raise _unreachable("There is no floor at", goal, points[1])
    else:
        found = ground.heights(points + np.array([0, 0, walker.step]), walker.step + walker.height)
        points[:, 2] = np.where(np.isnan(found), points[:, 2], found)
    return Route(points, np.zeros(2))


def _over_mesh(mesh: TriangleMesh, start: Floats, goal: Floats, walker: Walker) -> Route:
    first, last = start_floor(mesh, start, walker), on_floor(mesh, goal, walker, walker.height)
    if first is None:
        raise InputError(f"There is no ground under {_text(start)}. Start on a floor.")
    if last is not None and math.dist(first, last) > MOST_CELLS * walker.cell:
        raise InputError(
            f"{_text(goal)} is more than {MOST_CELLS * walker.cell:g} units away, too far to find "
            "a way to. Add points in between, or go straight."
        )
    if last is not None and is_clear(mesh, first, last, walker):
        return Route(np.array([first, last]), np.zeros(2))
    graph, jump = graph_of(mesh, walker), walker.jump / walker.cell
    starts = entry_nodes(graph, first)
    if not starts:
        raise _unreachable("There is no room to set off towards", goal, first)
    plan, z = graph.to_cells(goal if last is None else last)
    goals = {} if last is None else entry_nodes(graph, last)
    outcome = search(graph, starts, goals, (float(plan.real), float(plan.imag), float(z)), jump)
    if last is None or not outcome.stretches:
        cause = (
            "The search gave up before finding a way to"
            if outcome.gave_up
            else "There is no way to"
        )
        cause = cause if goals else "There is no floor with room to stand at"
        raise _unreachable(cause, goal, graph.floor_points(np.array([outcome.nearest]))[0])
    stretches = [straighten(graph, path) for path in outcome.stretches]
    if _goes_up_and_down(graph, stretches[0]) and is_clear(mesh, first, last, walker, climbs=True):
        return Route(np.array([first, last]), np.zeros(2))
    for before, after in pairwise(stretches):
        line_up(graph, before, after, jump)
    return _route(graph, stretches, first, last)


def _goes_up_and_down(graph: NavGraph, corners: Ints) -> bool:
    """Whether a path climbs onto a low obstacle and off it, so that its corners gain nothing."""
    if len(corners) < 2:
        return False
    rises = np.diff(graph.z[trace(graph, corners[:-1], np.diff(graph.plan[corners]))[0]], axis=0)
    return bool(min(rises.max(), -rises.min()) > OBSTACLE_HEIGHT * graph.walker.step)


def _route(graph: NavGraph, stretches: list[Ints], start: Floats, goal: Floats) -> Route:
    nodes = np.concatenate(stretches)
    leaving = np.zeros(len(nodes), bool)
    leaving[np.cumsum([len(stretch) for stretch in stretches])[:-1] - 1] = True
    spare = np.concatenate([spare_room(graph, stretch) for stretch in stretches]) * graph.cell
    spare[leaving | np.roll(leaving, 1)] = 0
    kept = slice(
        int(_replaces(graph, start, stretches[0])),
        len(nodes) - _replaces(graph, goal, stretches[-1][::-1]),
    )
    points = np.vstack([start, graph.floor_points(nodes[kept]), goal])
    jumps = tuple((np.flatnonzero(leaving[kept]) + 1).tolist())
    return Route(points, np.r_[0, spare[kept], 0], jumps)


def _replaces(graph: NavGraph, point: Floats, corners: Ints) -> bool:
    """Whether one can go from a point straight to a path's second corner, leaving out the first."""
    plan, z = graph.to_cells(point)
    own = graph.find(np.array([plan]), z, graph.walker.step + 1)
    if len(corners) < 2 or own[0] == WALL:
        return False
    nodes = trace(graph, own, graph.plan[corners[1]] - graph.plan[own])[0][:, 0]
    room = min(graph.clearance(own)[0], graph.walker.radius) - 0.1
    clear = nodes[-1] == corners[1] and graph.clearance(nodes).min() >= room
    return bool(own[0] == corners[0] or clear)


def _unreachable(cause: str, goal: Floats, nearest: Floats) -> Unreachable:
    problem = (
        f"{cause} {_text(goal)}. The nearest that it can get is {_text(nearest)}, "
        f"{math.dist(goal, nearest):.3g} units away. Move the goal, open a way, allow jumps with "
        "jump_gaps, or go straight."
    )
    return Unreachable(problem, tuple(goal.tolist()), tuple(nearest.tolist()))


def _text(point: Floats) -> str:
    return "({:.7g}, {:.7g}, {:.7g})".format(*np.round(point, 3) + 0.0)
