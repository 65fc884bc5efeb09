"""Keeps long segments, such as bones, out of colliders between their ends as well."""

import numpy as np

from ..arrays import Floats
from . import algebra as al
from .contact import floors, lifted, sweep
from .rods import Rods
from .solver import Substep

SHARES = np.array([0.35, 0.7], np.float32)
"""Where along each segment it is tested."""


def sampled(groom: Floats) -> Floats:
    """(3, 1 + segments x shares, strands): the roots, and those places on each segment."""
    places = groom[:, :-1, None] + np.diff(groom, axis=1)[:, :, None] * SHARES[:, None]
    return np.concatenate((groom[:, :1], places.reshape(3, -1, groom.shape[2])), 1)


def clear_spans(turns: Floats, tick: Substep, rods: Rods, gaps: Floats) -> Floats:
    """`turns` with each segment swung out about its near end. `gaps` are those of `sampled`."""
    shapes, segments, lowest = tick.shapes, al.rotate(turns, rods.segments), floors(gaps)
    points = tick.roots[:, None] + al.running_sum(segments)
    places = sampled(np.concatenate((tick.roots[:, None], points), 1))[:, 1:]
    inside = (shapes.distances(places) < lowest).any((0, 2))
    if not inside.any():
        return turns
    first, last = np.flatnonzero(inside)[[0, -1]] // len(SHARES)
    parent, strands = points[:, first - 1] if first else tick.roots, np.arange(turns.shape[2])
    before = al.unit(segments)
    after = before.copy()
    for index, length in list(enumerate(rods.lengths))[first : last + 2]:
        direction = al.unit(points[:, index] - parent)
        for row, share in enumerate(SHARES, index * len(SHARES)):
            point = parent + direction * length * share
            sunk = lowest[:, row] - shapes.distances(point)
            if (lift := sunk.max(0)).max() > 0:
                normal = shapes.take(sunk.argmax(0), strands).outward(point)[1]
                raised = lifted(direction, normal, lift, length * share)
                direction = np.where(lift > 0, raised, direction)
        after[:, index], parent = direction, parent + direction * length
    turns = al.multiply(al.swing(before, after), turns)
    points = tick.roots[:, None] + al.running_sum(after * rods.lengths)
    if (shapes.distances(points) < floors(rods.gaps)).any():
        return sweep(turns, rods.segments, tick.roots, shapes, rods.gaps)
    return turns
