"""Jumps over gaps. Lengths are in cells."""

import numpy as np

from ..arrays import Floats, Ints
from .nav_graph import WALL, NavGraph
from .smoothing import leg_costs

JUMP_COST = 16.0
"""The extra cost of a jump, in cells of walking."""
RISE = 0.4
"""The greatest height between take-off and landing, as a fraction of the longest jump."""


def jumps_from(graph: NavGraph, nodes: Ints, jump: float) -> list[tuple[int, int]]:
    """A take-off and a landing for each side of a region on which there is a gap to jump."""
    clearance, radius = graph.clearance(nodes), graph.walker.radius
    nodes = nodes[graph.drop[nodes] & (clearance > 0.7 * radius) & (clearance < 1.5 * radius)]
    outward = graph.obstacle[nodes] - graph.plan[nodes]
    sides = np.rint(np.angle(outward) * 2 / np.pi) % 4
    jumps = []
    for side in np.unique(sides):
        plan, way = graph.plan[nodes[sides == side]], outward[sides == side].sum()
        start = int(nodes[sides == side][np.abs(plan - plan.mean()).argmin()])
        if end := landing(graph, start, way / abs(way), jump):
            jumps.append((start, end))
    return jumps


def landing(graph: NavGraph, start: int, way: complex, jump: float) -> int:
    """The node on the far side of the gap that lies ahead of a node, or WALL."""
    walker, plan, z = graph.walker, graph.plan[start], graph.z[start]
    along = np.arange(0, jump + 3 * walker.radius, 0.25)
    probes = graph.to_world(plan + way * along, z + RISE * jump)
    found = graph.mesh.heights(probes, (2 * RISE * jump + 2 * walker.step) * graph.cell)
    floor = np.nan_to_num(found / graph.cell - z, nan=-1e9)
    brink = int((floor < -walker.step).argmax())
    bank = (floor - np.minimum.accumulate(floor) > walker.step) & (floor >= -RISE * jump)
    far = int(bank.argmax())
    if not 0 < brink < far or along[far] - along[brink] > jump + 0.25:
        return WALL
    beyond = along[far] + walker.radius * np.array([1, 1.5, 2])
    ends = graph.find(plan + way * beyond, z + floor[far], walker.step)
    ends = ends[graph.region[ends] >= 0]
    return int(ends[0]) if len(ends) and _is_open(graph, start, int(ends[0])) else WALL


def _is_open(graph: NavGraph, start: int, end: int) -> bool:
    walker, run = graph.walker, graph.plan[end] - graph.plan[start]
    beside = 0.8j * walker.radius * run / abs(run) * np.array([[-1], [0], [1]])
    above = np.linspace(walker.step, 1.1 * walker.height, 8)
    origins, ends = (
        graph.to_world(graph.plan[node] + beside, graph.z[node] + above).reshape(-1, 3)
        for node in (start, end)
    )
    length = float(np.linalg.norm(ends[0] - origins[0]))
    return bool(np.isinf(graph.mesh.cast(origins, (ends - origins) / length, length)[0]).all())


def line_up(graph: NavGraph, before: Ints, after: Ints, jump: float) -> None:
    """Move the jump between two lists of corners into line with its run-up, if that is better."""
    if len(before) < 2 or len(after) < 2:
        return
    old = np.array([before[-2], before[-1], after[0], after[1]])
    first, start, end, last = graph.plan[old]
    way = (last - first) / (abs(last - first) + 1e-30)
    closing = (way / (end - start)).real
    if closing <= 0:
        return
    plan: Floats = np.array([first + way * ((start - first) / (end - start)).real / closing])
    if abs(plan[0] - first) > abs(last - first):
        return
    new = old.copy()
    new[1] = graph.find(plan, graph.z[old[1]], graph.walker.step)[0]
    new[2] = landing(graph, new[1], way, jump) if graph.region[new[1]] >= 0 else WALL
    if new[2] != WALL and _cost(graph, new) < _cost(graph, old) + 2:
        before[-1], after[0] = new[1:3]


def _cost(graph: NavGraph, nodes: Ints) -> float:
    walked = leg_costs(graph, nodes[::2], nodes[1::2]).sum()
    return float(walked + abs(graph.plan[nodes[2]] - graph.plan[nodes[1]]))
