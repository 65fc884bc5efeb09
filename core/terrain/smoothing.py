"""Path smoothing: replacing a path of cells by a few straight segments."""

import numpy as np

from ..arrays import Floats, Ints
from .nav_graph import UNKNOWN, NavGraph
from .walkable import DX, DY

CORNER_COST = 1.5
"""The cost of a corner, in cells of walking."""
_WAYS = np.zeros((3, 3), np.int64)
_WAYS[DX, DY] = np.arange(9)
_SPANS = np.array([1, 2, 3, 5, 8, 13])
_NUDGES = (3, 2, 1)


def trace(graph: NavGraph, starts: Ints, offsets: Floats) -> tuple[Ints, Floats]:
    """(cells + 1, n) nodes along lines of whole-number offsets, and how many cells each takes.

    A line stays on its last node once it has ended, and on WALL once it has left the floor.
    """
    counts = np.maximum(np.maximum(np.abs(offsets.real), np.abs(offsets.imag)), 1)
    shares = np.minimum(np.arange(counts.max() + 1)[:, None] / counts, 1)
    x, y = (
        np.diff(np.rint(shares * v).astype(np.int64), axis=0) for v in (offsets.real, offsets.imag)
    )
    ways = _WAYS[x, y]
    nodes = np.empty((len(shares), len(starts)), np.int64)
    nodes[0] = starts
    links = graph.links.ravel()
    for row, way in enumerate(ways):
        nodes[row + 1] = links[nodes[row] * 9 + way]
    if (nodes[-1] == UNKNOWN).any():
        for row in range(int((nodes == UNKNOWN).any(axis=1).argmax()) - 1, len(ways)):
            nodes[row + 1] = graph.follow(nodes[row], ways[row])
    return nodes, counts


def leg_costs(graph: NavGraph, starts: Ints, ends: Ints) -> Floats:
    """What it costs to walk straight from node to node; infinite where one cannot."""
    offsets = graph.plan[ends] - graph.plan[starts]
    lengths, costs = np.abs(offsets), np.empty(len(starts))
    # A batch of lines costs as much as its longest, so they are grouped by length.
    classes = np.log2(np.maximum(lengths, 16)).astype(int) // 2
    for kind in np.unique(classes):
        legs = np.flatnonzero(classes == kind)
        nodes, counts = trace(graph, starts[legs], offsets[legs])
        across = (graph.stairs[nodes] * (offsets[legs].conj() / (lengths[legs] + 1e-30))).imag
        prices = np.minimum(graph.cost[nodes] + across**2, 1e9)
        total = prices.sum(axis=0) - prices[0] / 2 - prices[-1] * (len(nodes) - counts - 0.5)
        costs[legs] = np.where(nodes[-1] == ends[legs], total * lengths[legs] / counts, np.inf)
    return costs


def straighten(graph: NavGraph, path: Ints) -> Ints:
    """The corners of a path with the same ends that is about as cheap and mostly straight."""
    path = _shortcut(graph, path, _SPANS)
    path = _shortcut(graph, path, np.arange(1, 9))
    for _ in range(20):
        before = len(path)
        path = _shortcut(graph, path, np.arange(1, 5)) if before > 12 else path
        if len(path) == before:
            break
    for distance in _NUDGES:
        path = _nudge(graph, _shortcut(graph, path, np.arange(1, 5)), distance)
    return _shortcut(graph, path, np.arange(1, 5))


def _shortcut(graph: NavGraph, path: Ints, spans: Ints) -> Ints:
    """The cheapest choice among a path's corners, skipping them by the given strides."""
    if len(path) < 3:
        return path
    ends, strides = np.nonzero(np.arange(len(path))[:, None] >= spans)
    starts = ends - spans[strides]
    costs = np.minimum(leg_costs(graph, path[starts], path[ends]), 1e9 * spans[strides] ** 2)
    # In tight places costs are noisy from cell to cell, so corners cost more there.
    costs += CORNER_COST * np.maximum(3 * graph.cost[path[ends]] - 6, 1)
    best, before = [0.0] + [np.inf] * (len(path) - 1), [0] * len(path)
    for start, end, cost in zip(starts.tolist(), ends.tolist(), costs.tolist(), strict=True):
        if best[start] + cost < best[end]:
            best[end], before[end] = best[start] + cost, start
    kept = [len(path) - 1]
    while kept[-1]:
        kept.append(before[kept[-1]])
    return path[kept[::-1]]


def _nudge(graph: NavGraph, path: Ints, distance: int) -> Ints:
    """The cheapest path on which each corner stays, or moves some cells in one of eight ways."""
    if len(path) < 3:
        return path
    options, ways = path[:, None].repeat(9, axis=1), np.arange(8, -1, -1)
    for _ in range(distance):
        options[1:-1] = graph.follow(options[1:-1], ways)
    options = np.where(graph.region[options] < 0, path[:, None], options)
    pairs = options[:-1, :, None].astype(np.int64) * graph.size + options[1:, None, :]
    distinct, index = np.unique(pairs.ravel(), return_inverse=True)
    costs = leg_costs(graph, *np.divmod(distinct, graph.size))[index].reshape(pairs.shape)
    # A corner in the open can be rounded widely, and taken at speed.
    costs -= 4 * graph.clearance(options[1:, None]) / graph.walker.radius
    best, choices = np.zeros(9), []
    for leg in np.minimum(costs, 1e9):
        totals = best[:, None] + leg
        choices.append(totals.argmin(axis=0))
        best = totals.min(axis=0)
    picks = [0]
    for choice in choices[::-1]:
        picks.append(choice[picks[-1]])
    return options[np.arange(len(path)), picks[::-1]]


def spare_room(graph: NavGraph, corners: Ints) -> Floats:
    """How far inside each corner a rounded path may pass and still have its radius of room.

    Rounding moves the path for some way on both sides of a corner, so a doorway a pace further
    on counts, and corners that are close together share the room.
    """
    radius, runs = graph.walker.radius, np.diff(graph.plan[corners])
    spare = graph.clearance(corners) - radius
    if len(runs):
        offsets = np.r_[runs, -runs]
        offsets = np.round(offsets * np.minimum(3 * radius / (np.abs(offsets) + 1e-9), 1))
        nodes, _ = trace(graph, np.r_[corners[:-1], corners[1:]], offsets)
        onward, back = np.split(graph.clearance(nodes).min(axis=0) - radius, 2)
        spare = np.minimum(np.r_[onward, np.inf], np.r_[np.inf, back])
        overlap = np.maximum(1 - np.abs(runs) / (6 * radius), 0)
        overlap[[0, -1]] = 0
        spare /= 1 + np.r_[overlap, 0] + np.r_[0, overlap]
    room: Floats = np.maximum(spare, 0)
    return room
