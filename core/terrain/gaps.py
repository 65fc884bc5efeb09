"""Jumps over gaps. Lengths are in cells."""

import numpy as np

from ..arrays import Floats, Ints
from .field import WALL, Field
from .lines import leg_costs

EFFORT = 16.0
"""Cells that are worth walking to save a jump."""
RISE = 0.4
"""How far a landing may be above or below its take-off, against the widest gap."""


def leaps_from(field: Field, nodes: Ints, jump: float) -> list[tuple[int, int]]:
    """A take-off and a landing for each side of a region on which there is a gap to jump."""
    clearance, radius = field.clearance(nodes), field.walker.radius
    nodes = nodes[field.drop[nodes] & (clearance > 0.7 * radius) & (clearance < 1.5 * radius)]
    outward = field.obstacle[nodes] - field.plan[nodes]
    sides = np.rint(np.angle(outward) * 2 / np.pi) % 4
    leaps = []
    for side in np.unique(sides):
        plan, way = field.plan[nodes[sides == side]], outward[sides == side].sum()
        start = int(nodes[sides == side][np.abs(plan - plan.mean()).argmin()])
        if end := landing(field, start, way / abs(way), jump):
            leaps.append((start, end))
    return leaps


def landing(field: Field, start: int, way: complex, jump: float) -> int:
    """The node on the far side of the gap that lies ahead of a node, or WALL."""
    walker, plan, z = field.walker, field.plan[start], field.z[start]
    along = np.arange(0, jump + 3 * walker.radius, 0.25)
    probes = field.to_world(plan + way * along, z + RISE * jump)
    found = field.mesh.heights(probes, (2 * RISE * jump + 2 * walker.step) * field.cell)
    floor = np.nan_to_num(found / field.cell - z, nan=-1e9)
    brink = int((floor < -walker.step).argmax())
    bank = (floor - np.minimum.accumulate(floor) > walker.step) & (floor >= -RISE * jump)
    far = int(bank.argmax())
    if not 0 < brink < far or along[far] - along[brink] > jump + 0.25:
        return WALL
    beyond = along[far] + walker.radius * np.array([1, 1.5, 2])
    ends = field.find(plan + way * beyond, z + floor[far], walker.step)
    ends = ends[field.region[ends] >= 0]
    return int(ends[0]) if len(ends) and _is_open(field, start, int(ends[0])) else WALL


def _is_open(field: Field, start: int, end: int) -> bool:
    walker, run = field.walker, field.plan[end] - field.plan[start]
    beside = 0.8j * walker.radius * run / abs(run) * np.array([[-1], [0], [1]])
    above = np.linspace(walker.step, 1.1 * walker.height, 8)
    origins, ends = (
        field.to_world(field.plan[node] + beside, field.z[node] + above).reshape(-1, 3)
        for node in (start, end)
    )
    length = float(np.linalg.norm(ends[0] - origins[0]))
    return bool(np.isinf(field.mesh.cast(origins, (ends - origins) / length, length)[0]).all())


def line_up(field: Field, before: Ints, after: Ints, jump: float) -> None:
    """Move the jump between two lists of corners into line with its run-up, if that is better."""
    if len(before) < 2 or len(after) < 2:
        return
    old = np.array([before[-2], before[-1], after[0], after[1]])
    first, start, end, last = field.plan[old]
    way = (last - first) / (abs(last - first) + 1e-30)
    closing = (way / (end - start)).real
    if closing <= 0:
        return
    plan: Floats = np.array([first + way * ((start - first) / (end - start)).real / closing])
    if abs(plan[0] - first) > abs(last - first):
        return
    new = old.copy()
    new[1] = field.find(plan, field.z[old[1]], field.walker.step)[0]
    new[2] = landing(field, new[1], way, jump) if field.region[new[1]] >= 0 else WALL
    if new[2] != WALL and _cost(field, new) < _cost(field, old) + 2:
        before[-1], after[0] = new[1:3]


def _cost(field: Field, nodes: Ints) -> float:
    walked = leg_costs(field, nodes[::2], nodes[1::2]).sum()
    return float(walked + abs(field.plan[nodes[2]] - field.plan[nodes[1]]))
