"""Rays and points against triangles, row by row."""

import numpy as np

from ..arrays import Floats, Ints
from .height_grid import SEAM
from .indexing import group_argmin
from .shapes import corner_range, cross, dot, normals_of


def first_hits(
    corners: Floats, origins: Floats, directions: Floats, near: Floats, far: Floats
) -> tuple[Ints, Ints]:
    """The rays that meet a triangle between two distances, and the first that each meets."""
    ends = origins + directions * near[:, None], origins + directions * far[:, None]
    ray_low, ray_high = np.minimum(*ends).T[:, :, None], np.maximum(*ends).T[:, :, None]
    low, high = corner_range(corners)
    pad = SEAM * (high - low).sum(axis=1)
    close = (ray_low <= (high.T + pad)[:, None]) & (ray_high >= (low.T - pad)[:, None])
    rays, faces = np.nonzero(close[0] & close[1] & close[2])
    corners, directions = corners[faces], directions[rays]
    one, other = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    offset = origins[rays] - corners[:, 0]
    # Möller and Trumbore's test.
    p, q = cross(directions, other), cross(offset, one)
    with np.errstate(all="ignore"):
        volume = dot(one, p)
        u, v, t = dot(offset, p) / volume, dot(directions, q) / volume, dot(other, q) / volume
        inside = (np.minimum(u, v) >= -SEAM) & (u + v <= 1 + SEAM)
    hits = np.flatnonzero(inside & (t >= near[rays]) & (t <= far[rays]))
    hits = hits[group_argmin(rays[hits], t[hits])]
    return rays[hits], faces[hits]


def meet_planes(corners: Floats, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """How far each ray goes to its triangle's plane, and the unit normal that faces it."""
    normals = normals_of(corners)
    with np.errstate(all="ignore"):
        closing = dot(normals, directions)
        distances = dot(normals, corners[:, 0] - origins) / closing
        normals *= (-np.sign(closing) / np.sqrt(dot(normals, normals)))[:, None]
    grazing = ~np.isfinite(distances)
    distances[grazing], normals[grazing] = np.inf, 0
    return np.maximum(distances, 0), normals


def nearest_on(corners: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The nearest place to each point on any triangle, and the unit normal on its side, or NaN."""
    normals = normals_of(corners)
    areas = np.sqrt(dot(normals, normals))
    corners, normals = corners[areas > 0], normals[areas > 0] / areas[areas > 0, None]
    if not len(corners):
        return np.full(points.shape, np.nan), np.full(points.shape, np.nan)
    low, high = corner_range(corners)
    to_box, to_corner = (
        points[:, None].clip(low, high) - points[:, None],
        corners[:, 0] - points[:, None],
    )
    surely = dot(to_corner, to_corner).min(axis=1, keepdims=True)
    asked, faces = np.nonzero(dot(to_box, to_box) <= 1.0001 * surely)
    corners, normals, points = corners[faces], normals[faces], points[asked, None]
    edges, offsets = np.roll(corners, -1, axis=1) - corners, points - corners
    on_edges = corners + edges * (dot(offsets, edges) / dot(edges, edges)).clip(0, 1)[..., None]
    above = dot(offsets[:, 0], normals)
    over = (dot(np.cross(edges, offsets), normals[:, None]) >= 0).all(axis=1)
    on_face = np.where(over[:, None], points[:, 0] - normals * above[:, None], on_edges[:, 0])
    places = np.concatenate([on_face[:, None], on_edges], axis=1)
    apart = np.linalg.norm(places - points, axis=2)
    # Of faces that share the nearest edge, take the one turned most towards the point.
    best = group_argmin(asked, apart.min(axis=1) - 1e-6 * np.abs(above))
    sides = np.where(above[best, None] < 0, -1, 1)
    return places[best, apart[best].argmin(axis=1)], normals[best] * sides
