"""Straight legs across a field, and the few of them that best replace a path of cells."""

import numpy as np

from ..arrays import Floats, Ints
from .field import UNKNOWN, Field
from .walkable import DX, DY

CORNER = 1.5
"""Cells of extra length that are worth walking to save a corner."""
_WAYS = np.zeros((3, 3), np.int64)
_WAYS[DX, DY] = np.arange(9)
_SPANS = np.array([1, 2, 3, 5, 8, 13])
_NUDGES = (3, 2, 1)


def trace(field: Field, starts: Ints, offsets: Floats) -> tuple[Ints, Floats]:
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
    links = field.links.ravel()
    for row, way in enumerate(ways):
        nodes[row + 1] = links[nodes[row] * 9 + way]
    if (nodes[-1] == UNKNOWN).any():
        for row in range(int((nodes == UNKNOWN).any(axis=1).argmax()) - 1, len(ways)):
            nodes[row + 1] = field.follow(nodes[row], ways[row])
    return nodes, counts


def leg_costs(field: Field, starts: Ints, ends: Ints) -> Floats:
    """What it costs to walk straight from node to node; infinite where one cannot."""
    offsets = field.plan[ends] - field.plan[starts]
    lengths, costs = np.abs(offsets), np.empty(len(starts))
    # Lines are followed side by side, so the short ones are kept apart from the long.
    classes = np.log2(np.maximum(lengths, 16)).astype(int) // 2
    for kind in np.unique(classes):
        legs = np.flatnonzero(classes == kind)
        nodes, counts = trace(field, starts[legs], offsets[legs])
        across = (field.stairs[nodes] * (offsets[legs].conj() / (lengths[legs] + 1e-30))).imag
        prices = np.minimum(field.cost[nodes] + across**2, 1e9)
        total = prices.sum(axis=0) - prices[0] / 2 - prices[-1] * (len(nodes) - counts - 0.5)
        costs[legs] = np.where(nodes[-1] == ends[legs], total * lengths[legs] / counts, np.inf)
    return costs


def straighten(field: Field, path: Ints) -> Ints:
    """The corners of a path with the same ends that is about as cheap and mostly straight."""
    path = _shortcut(field, path, _SPANS)
    path = _shortcut(field, path, np.arange(1, 9))
    for _ in range(20):
        before = len(path)
        path = _shortcut(field, path, np.arange(1, 5)) if before > 12 else path
        if len(path) == before:
            break
    for distance in _NUDGES:
        path = _nudge(field, _shortcut(field, path, np.arange(1, 5)), distance)
    return _shortcut(field, path, np.arange(1, 5))


def _shortcut(field: Field, path: Ints, spans: Ints) -> Ints:
    """The cheapest choice among a path's corners, skipping them by the given strides."""
    if len(path) < 3:
        return path
    ends, strides = np.nonzero(np.arange(len(path))[:, None] >= spans)
    starts = ends - spans[strides]
    costs = np.minimum(leg_costs(field, path[starts], path[ends]), 1e9 * spans[strides] ** 2)
    # Where room is short, prices vary from cell to cell by more than is worth swerving for.
    costs += CORNER * np.maximum(3 * field.cost[path[ends]] - 6, 1)
    best, before = [0.0] + [np.inf] * (len(path) - 1), [0] * len(path)
    for start, end, cost in zip(starts.tolist(), ends.tolist(), costs.tolist(), strict=True):
        if best[start] + cost < best[end]:
            best[end], before[end] = best[start] + cost, start
    kept = [len(path) - 1]
    while kept[-1]:
        kept.append(before[kept[-1]])
    return path[kept[::-1]]


def _nudge(field: Field, path: Ints, distance: int) -> Ints:
    """The cheapest path on which each corner stays, or moves some cells in one of eight ways."""
    if len(path) < 3:
        return path
    options, ways = path[:, None].repeat(9, axis=1), np.arange(8, -1, -1)
    for _ in range(distance):
        options[1:-1] = field.follow(options[1:-1], ways)
    options = np.where(field.region[options] < 0, path[:, None], options)
    pairs = options[:-1, :, None] * field.size + options[1:, None, :]
    distinct, index = np.unique(pairs.ravel(), return_inverse=True)
    costs = leg_costs(field, *np.divmod(distinct, field.size))[index].reshape(pairs.shape)
    # A corner in the open can be rounded widely, and taken at speed.
    costs -= 4 * field.clearance(options[1:, None]) / field.walker.radius
    best, choices = np.zeros(9), []
    for leg in np.minimum(costs, 1e9):
        totals = best[:, None] + leg
        choices.append(totals.argmin(axis=0))
        best = totals.min(axis=0)
    picks = [0]
    for choice in choices[::-1]:
        picks.append(choice[picks[-1]])
    return options[np.arange(len(path)), picks[::-1]]


def spare_room(field: Field, corners: Ints) -> Floats:
    """How far inside each corner a rounded path may pass and still have its radius of room.

    Rounding moves the path for some way on both sides of a corner, so a doorway a pace further
    on counts, and corners that are close together share the room.
    """
    radius, runs = field.walker.radius, np.diff(field.plan[corners])
    spare = field.clearance(corners) - radius
    if len(runs):
        offsets = np.r_[runs, -runs]
        offsets = np.round(offsets * np.minimum(3 * radius / (np.abs(offsets) + 1e-9), 1))
        nodes, _ = trace(field, np.r_[corners[:-1], corners[1:]], offsets)
        onward, back = np.split(field.clearance(nodes).min(axis=0) - radius, 2)
        spare = np.minimum(np.r_[onward, np.inf], np.r_[np.inf, back])
        overlap = np.maximum(1 - np.abs(runs) / (6 * radius), 0)
        overlap[[0, -1]] = 0
        spare /= 1 + np.r_[overlap, 0] + np.r_[0, overlap]
    room: Floats = np.maximum(spare, 0)
    return room
