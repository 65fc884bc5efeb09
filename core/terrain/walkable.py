"""Voxelising triangles into walkable spans on every storey, and linking adjacent spans.

All lengths are in cells. As in Recast (Mononen, 2009), each triangle fills the heights that it
spans in every cell that it touches, so no wall or table top is too thin to be seen.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from .indexing import ranges_of
from .raster import cells_under, heights_in_cells
from .shapes import dot, normals_of
from .walker import Walker

DX = np.array([1, 0, -1, 0, 1, -1, -1, 1, 0])
DY = np.array([0, 1, 0, -1, 1, 1, -1, -1, 0])
"""The four sides, the four corners, and staying put."""
LEVEL = math.cos(math.radians(10))
_Z_STEPS = 256
"""Height steps per cell. A column and a quantised height pack into one sortable int64 key."""
_SPAN = 2**38


def _key(columns: Ints, z: Floats) -> Ints:
    heights = np.clip(z * _Z_STEPS, -0.4 * _SPAN, 0.4 * _SPAN) + _SPAN / 2
    keys: Ints = columns.astype(np.int64, copy=False) * _SPAN + heights.astype(np.int64)
    return keys


def _height(keys: Ints, columns: Ints) -> Floats:
    """Unpack z from a key. A key of another column gives a z beyond any real height."""
    z: Floats = (keys - columns * _SPAN - _SPAN // 2) / _Z_STEPS
    return z


class Solids:
    """The part of each triangle in each cell, sorted by cell and then by its lowest point."""

    def __init__(self, corners: Floats, size: tuple[int, int]) -> None:
        self.corners, self.stride = corners, 2 * size[1]
        faces, x, y = cells_under(corners, size)
        low, high = heights_in_cells(corners, faces, x, y)
        columns = x * self.stride + y
        lows = _key(columns, low)
        order = lows.argsort(kind="stable")
        self.faces, self.columns, self.high = faces[order], columns[order], high[order]
        self.lows = np.append(lows[order], 2**62)
        self.tops = np.append(np.maximum.accumulate(_key(self.columns, self.high)), -(2**62))

    def top_under(self, columns: Ints, z: Floats) -> Floats:
        """The highest point of all that begins below some heights."""
        return _height(self.tops[self.lows.searchsorted(_key(columns, z)) - 1], columns)

    def ceiling_over(self, columns: Ints, z: Floats) -> Floats:
        """The lowest point of all that begins above some heights."""
        return _height(self.lows[self.lows.searchsorted(_key(columns, z), "right")], columns)

    def between(self, columns: Ints, low: Floats, high: Floats) -> tuple[Ints, Ints]:
        """For each part that reaches between two heights: the query's index, and its triangle."""
        first = self.tops[:-1].searchsorted(_key(columns, low))
        last = self.lows.searchsorted(_key(columns, high))
        asked, parts = ranges_of(first, np.maximum(last - first, 0))
        reaches = self.high[parts] >= low[asked]
        return asked[reaches], self.faces[parts[reaches]]


@dataclass(frozen=True, eq=False)
class Floors:
    """Walkable spans, sorted by column and then by height."""

    columns: Ints
    z: Floats
    ceiling: Floats
    level: Mask
    bridged: Mask
    """Not floor, but a gap or a steep face that one step passes over."""

    def at(self, columns: Ints, z: Floats, within: float) -> Ints:
        """The place in each column that is near a height, or -1."""
        keys = np.append(_key(self.columns, self.z), 2**62)
        found = keys.searchsorted(_key(columns, z - within))
        return np.where(_height(keys[found], columns) <= z + within, found, -1)


def floor_spans(solids: Solids, walker: Walker) -> tuple[Floors, Ints]:
    """The places, and (n, 4) links from each to its neighbour on each side, or -1."""
    floors = _firm_floors(solids, walker)
    links = _links(floors, solids.stride, walker)
    bridged = _with_bridges(solids, floors, links, walker)
    if bridged is not floors:
        floors, links = bridged, _links(bridged, solids.stride, walker)
    return floors, _without_ladders(floors.z, links, walker)


def _firm_floors(solids: Solids, walker: Walker) -> Floors:
    columns = solids.columns
    z, ceiling = _height(solids.tops[:-1], columns), _height(solids.lows[1:], columns)
    last = np.flatnonzero(ceiling - z >= walker.duck_height)
    normals = normals_of(solids.corners)
    flatness = (np.abs(normals[:, 2]) / (np.sqrt(dot(normals, normals)) + 1e-300))[solids.faces]
    first, near_top = np.r_[0, last + 1][:-1], z[last] - 0.3 * walker.step
    firm, level = (
        np.maximum.reduceat(np.where(flatness >= least, solids.high, -np.inf), first) >= near_top
        for least in (math.cos(walker.slope) - 1e-6, LEVEL)
    )
    last = last[firm]
    return Floors(columns[last], z[last], ceiling[last], level[firm], np.zeros(len(last), bool))


def _links(floors: Floors, stride: int, walker: Walker) -> Ints:
    links = np.full((len(floors.z), 4), -1)
    for side, offset in enumerate((stride, 1)):
        other = floors.at(floors.columns + offset, floors.z, walker.step)
        headroom = np.minimum(floors.ceiling, floors.ceiling[other])
        headroom -= np.maximum(floors.z, floors.z[other])
        linked = np.flatnonzero((other >= 0) & (headroom >= walker.duck_height))
        links[linked, side], links[other[linked], side + 2] = other[linked], linked
    return links


def _with_bridges(solids: Solids, floors: Floors, links: Ints, walker: Walker) -> Floors:
    """Fill in the cells between two floors that are within one step of each other."""
    widest = min(math.ceil(walker.gap - 1e-6) - 1, solids.stride // 2 - 1)
    columns, heights = [floors.columns[:0]], [floors.z[:0]]
    for side, offset in enumerate((solids.stride, 1)):
        brinks = np.flatnonzero(links[:, side] < 0)
        for width in range(1, widest + 1):
            across = floors.columns[brinks] + (width + 1) * offset
            other = floors.at(across, floors.z[brinks], walker.step)
            near, far = brinks[other >= 0], other[other >= 0]
            brinks = brinks[other < 0]
            if not len(near):
                continue
            places = np.arange(1, width + 1)[:, None]
            between, ends = floors.columns[near] + places * offset, floors.z[[near, far]]
            top = solids.top_under(between, ends.max(axis=0) + walker.duck_height)
            free = (top <= ends.min(axis=0) + walker.step).all(axis=0)
            z = np.maximum(top, ends[0] + (ends[1] - ends[0]) * places / (width + 1))
            new = free & (floors.at(between, z, 0.9 * walker.step) < 0)
            columns.append(between[new])
            heights.append(z[new])
    return _joined(solids, floors, np.concatenate(columns), np.concatenate(heights), walker)


def _joined(solids: Solids, floors: Floors, columns: Ints, z: Floats, walker: Walker) -> Floors:
    if not len(z):
        return floors
    keys, order = np.unique(_key(columns, z), return_index=True)
    order = order[np.r_[True, np.diff(keys) > 2 * walker.step * _Z_STEPS]]
    columns, z = columns[order], z[order]
    yes = np.ones(len(z), bool)
    old = floors.columns, floors.z, floors.ceiling, floors.level, floors.bridged
    new = columns, z, solids.ceiling_over(columns, z + walker.step), ~yes, yes
    both = [np.concatenate(pair) for pair in zip(old, new, strict=True)]
    order = _key(both[0], both[1]).argsort(kind="stable")
    return Floors(*(values[order] for values in both))


def neighbours(links: Ints) -> Ints:
    """(sides, n) links in which a place is its own neighbour where it has no other."""
    return np.where(links.T < 0, np.arange(len(links)), links.T)


def _without_ladders(z: Floats, links: Ints, walker: Walker) -> Ints:
    """Cut out places where step follows step more steeply than on any stairs."""
    near = neighbours(links)
    far = np.take_along_axis(near, near, axis=1)
    steep = np.abs(z[near[:2]] - z[near[2:]]).max(axis=0) > 1.6 * walker.step
    steep |= np.abs(z[far[:2]] - z[far[2:]]).max(axis=0) > 2.4 * walker.step
    return np.where(steep[:, None] | steep[links], -1, links) if steep.any() else links


def with_corners(links: Ints) -> Ints:
    """(n, 8) links: one goes across a corner only where both ways round it agree."""
    sides = np.vstack([links, np.full(4, -1)])
    this, following = np.arange(4), np.array([1, 2, 3, 0])
    one, other = sides[links, following], sides[links[:, following], this]
    return np.hstack([links, np.where(one == other, one, -1)])
