"""Conservative rasterisation of triangles into an XY grid of unit cells."""

import numpy as np

from ..arrays import Floats, Ints, Mask
from .indexing import ranges_of
from .shapes import corner_range, normals_of

_NEXT = [1, 2, 0]


def cells_under(
    corners: Floats, size: tuple[int, int], pad: float = 0.0
) -> tuple[Ints, Ints, Ints]:
    """The triangle, x and y of each overlap of (n, 3, 2 or 3) triangles with a grid's cells."""
    owners, x = _between(*corner_range(corners[:, :, 0]), size[0], pad)
    across, along = (corners[:, :, axis].T.take(owners, axis=1) for axis in (0, 1))
    enter, leave = _in_slab(across - x + pad, 1 + 2 * pad)
    run, missed = along[_NEXT] - along, enter > leave
    ends = along + run * enter.clip(0, 1), along + run * leave.clip(0, 1)
    low = np.where(missed, np.inf, np.minimum(*ends)).min(axis=0)
    high = np.where(missed, -np.inf, np.maximum(*ends)).max(axis=0)
    strips, y = _between(low, high, size[1], pad)
    return owners[strips], x[strips], y


def _between(low: Floats, high: Floats, size: int, pad: float) -> tuple[Ints, Ints]:
    first = np.floor(low - pad).clip(0, size).astype(np.int64)
    last = np.floor(high + pad).clip(-1, size - 1).astype(np.int64)
    return ranges_of(first, np.maximum(last - first + 1, 0))


def _in_slab(values: Floats, width: float) -> tuple[Floats, Floats]:
    """Between which shares of its length each of (3, n) edges lies from 0 to `width`."""
    run = values[_NEXT] - values
    run[run == 0] = 1e-30
    one, other = -values / run, (width - values) / run
    return np.maximum(np.minimum(one, other), 0), np.minimum(np.maximum(one, other), 1)


def edges_in_cells(corners: Floats, x: Ints, y: Ints) -> tuple[Floats, Floats, Mask]:
    """The part of each triangle's edges in its cell: (xyz, 3, n) starts and ends, and if any."""
    points = np.ascontiguousarray(corners.T)
    (enter_x, leave_x), (enter_y, leave_y) = _in_slab(points[0] - x, 1), _in_slab(points[1] - y, 1)
    enter, leave = np.maximum(enter_x, enter_y), np.minimum(leave_x, leave_y)
    run = points[:, _NEXT] - points
    return points + run * np.minimum(enter, 1), points + run * np.maximum(leave, 0), enter <= leave


def heights_in_cells(corners: Floats, owners: Ints, x: Ints, y: Ints) -> tuple[Floats, Floats]:
    """The lowest and highest z of each triangle within each of its cells.

    Gentle triangles are bounded by their planes, which errs by less than a cell. A steep one's
    plane says nothing, so its edges are cut to the cell.
    """
    normals = normals_of(corners)
    upright = np.abs(normals[:, 2]) < 1e-9 * np.abs(normals).sum(axis=1) + 1e-30
    slope_x, slope_y = -normals[:, :2].T / np.where(upright, np.inf, normals[:, 2])
    half = np.where(upright, np.inf, (np.abs(slope_x) + np.abs(slope_y)) / 2)
    first = corners[:, 0]
    base = first[:, 2] + slope_x * (0.5 - first[:, 0]) + slope_y * (0.5 - first[:, 1])
    middle, half = base[owners] + slope_x[owners] * x + slope_y[owners] * y, half[owners]
    least, most = (values[owners] for values in corner_range(corners[:, :, 2]))
    low, high = np.maximum(middle - half, least), np.minimum(middle + half, most)
    steep = np.flatnonzero((half > 0.75) & (high - low > 0.25))
    if len(steep):
        cut_low, cut_high = _cut_heights(corners[owners[steep]], x[steep], y[steep])
        low[steep], high[steep] = np.fmax(low[steep], cut_low), np.fmin(high[steep], cut_high)
    return np.minimum(low, high), high


def _cut_heights(corners: Floats, x: Ints, y: Ints) -> tuple[Floats, Floats]:
    """Extremes lie on the cut edges, or on the corners of the cell that the triangle covers."""
    starts, ends, met = edges_in_cells(corners, x, y)
    found = [np.where(met, starts[2], np.nan), np.where(met, ends[2], np.nan)]
    first = corners[:, 0].T
    one, other = corners[:, 1].T - first, corners[:, 2].T - first
    to_x = x - first[0] + np.array([[0], [0], [1], [1]])
    to_y = y - first[1] + np.array([[0], [1], [0], [1]])
    with np.errstate(all="ignore"):
        area = one[0] * other[1] - one[1] * other[0]
        u, v = (to_x * other[1] - to_y * other[0]) / area, (to_y * one[0] - to_x * one[1]) / area
        covered = (u >= 0) & (v >= 0) & (u + v <= 1)
        found.append(np.where(covered, first[2] + u * one[2] + v * other[2], np.nan))
    heights = np.concatenate(found)
    return np.fmin.reduce(heights), np.fmax.reduce(heights)
