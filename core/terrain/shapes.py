"""Instanced meshes, indexed by bounding boxes for queries by box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..errors import InputError
from .indexing import ranges_of

CHUNK = 32
"""Neighbouring triangles that share one bounding box."""
SMALL = 8192
"""Instances with fewer triangles than this in all are cheaper merged than searched one by one."""


def corner_range(corners: Floats) -> tuple[Floats, Floats]:
    """The least and greatest of (n, 3, ...) over the corners; far faster than `min(axis=1)`."""
    a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def normals_of(corners: Floats) -> Floats:
    """(n, 3) normals of (n, 3, 3) triangles, each twice its triangle's area long."""
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def cross(a: Floats, b: Floats) -> Floats:
    """Row by row, without the 30 µs that `np.cross` spends on its arguments."""
    products: Floats = a[:, [1, 2, 0]] * b[:, [2, 0, 1]] - a[:, [2, 0, 1]] * b[:, [1, 2, 0]]
    return products


def dot(a: Floats, b: Floats) -> Floats:
    """Row by row."""
    products: Floats = np.einsum("...i,...i->...", a, b)
    return products


def moved_boxes(boxes: Floats, matrices: Floats) -> Floats:
    """Boxes round (..., 2, 3) boxes that have been through (..., 4, 4) matrices."""
    linear = np.swapaxes(matrices[..., :3, :3], -1, -2)
    low, high = boxes[..., :1, :], boxes[..., 1:, :]
    middle = (low + high) / 2 @ linear + matrices[..., None, :3, 3]
    half = (high - low) / 2 @ np.abs(linear)
    half += 1e-12 * (np.abs(middle) + half)
    return np.concatenate([middle - half, middle + half], axis=-2)


def overlapping(low: Floats, high: Floats, box: Floats) -> Mask:
    """Which boxes, given by (n, 3) corners, meet a (2, 3) box."""
    inside = (low <= box[1]) & (high >= box[0])
    met: Mask = inside[:, 0] & inside[:, 1] & inside[:, 2]
    return met


@dataclass(frozen=True, eq=False)
class Window:
    """An oriented box for spatial queries."""

    box: Floats
    """(2, 3) lowest and highest corner, in the window's own space."""
    frame: Floats | None = None
    """(4, 4) from world space to its own; None where they are the same."""

    @cached_property
    def _world(self) -> Floats:
        return self.box if self.frame is None else moved_boxes(self.box, np.linalg.inv(self.frame))

    def select(self, boxes: Floats) -> Ints:
        """The indices of the (n, 2, 3) world boxes that may reach into it."""
        found = np.flatnonzero(overlapping(boxes[:, 0], boxes[:, 1], self._world))
        if self.frame is None:
            return found
        turned = moved_boxes(boxes[found], self.frame)
        return found[overlapping(turned[:, 0], turned[:, 1], self.box)]

    def crop(self, corners: Floats) -> Floats:
        """Those of (n, 3, 3) world triangles that may reach into it, in its own space."""
        if self.frame is not None:
            flat = corners.reshape(-1, 3) @ self.frame[:3, :3].T + self.frame[:3, 3]
            corners = flat.reshape(-1, 3, 3)
        kept: Floats = corners[overlapping(*corner_range(corners), self.box)]
        return kept


class Shape:
    """One mesh in its own space. It is sorted into chunks on the first query."""

    def __init__(self, vertices: Floats, triangles: Ints) -> None:
        vertices, triangles = _checked(vertices, triangles)
        if not np.isfinite(vertices).all():
            sound = np.isfinite(vertices).all(axis=1)
            triangles = triangles[sound[triangles].all(axis=1)]
            vertices = np.where(sound[:, None], vertices, vertices[sound.argmax()])
        self.vertices, self.triangles = vertices, triangles

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3); only for a shape that has triangles."""
        columns = np.ascontiguousarray(self.vertices.T)
        return np.array([columns.min(axis=1), columns.max(axis=1)], float)

    @cached_property
    def chunks(self) -> tuple[Ints, Floats]:
        """The triangles in order along a space-filling curve, and (n, 2, 3) boxes of each CHUNK."""
        ordered = self.triangles
        if len(ordered) > CHUNK:
            ordered = ordered[np.argsort(self._curve_positions(), kind="stable")]
        starts = np.arange(0, ordered.size, 3 * CHUNK)
        boxes = np.empty((len(starts), 2, 3))
        for axis in range(3):
            values = self.vertices[:, axis][ordered.ravel()]
            boxes[:, 0, axis] = np.minimum.reduceat(values, starts)
            boxes[:, 1, axis] = np.maximum.reduceat(values, starts)
        return ordered, boxes

    def _curve_positions(self) -> Ints:
        """Morton codes of the triangles' first corners."""
        low, high = self.bounds
        scale = (2**20 - 1) / max(float((high - low).max()), 1e-300)
        codes = np.zeros(len(self.vertices), np.int64)
        for axis in range(3):
            bits = ((self.vertices[:, axis].astype(float) - low[axis]) * scale).astype(np.int64)
            for shift, mask in _INTERLEAVE:
                bits = (bits | bits << shift) & mask
            codes |= bits << axis
        positions: Ints = codes[self.triangles[:, 0]]
        return positions


_INTERLEAVE = (
    (32, 0x1F00000000FFFF),
    (16, 0x1F0000FF0000FF),
    (8, 0x100F00F00F00F00F),
    (4, 0x10C30C30C30C30C3),
    (2, 0x1249249249249249),
)


def _checked(vertices: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    vertices, triangles = np.asarray(vertices), np.asarray(triangles)
    if not triangles.size:
        return np.zeros((0, 3)), np.zeros((0, 3), np.int32)
    if vertices.shape[1:] != (3,) or triangles.shape[1:] != (3,):
        raise InputError(
            f"A mesh has vertices of shape {vertices.shape} and triangles of shape "
            f"{triangles.shape}. Give (n, 3) positions and (m, 3) vertex numbers."
        )
    if triangles.dtype.kind not in "iu" or triangles.min() < 0 or triangles.max() >= len(vertices):
        raise InputError(
            "A triangle names a vertex that the mesh does not have. "
            f"Use whole numbers from 0 to {len(vertices) - 1}."
        )
    return vertices.astype(np.result_type(vertices, np.float32)), triangles.astype(np.int32)


@dataclass(frozen=True, eq=False)
class Copies:
    """Instances of one shape. Only those that a query reaches are transformed to the world."""

    shape: Shape
    matrices: Floats
    """(copies, 4, 4) from the shape's space to the world."""

    def __len__(self) -> int:
        return len(self.matrices) * len(self.shape.triangles)

    @cached_property
    def boxes(self) -> Floats:
        """(copies, 2, 3) in the world."""
        return moved_boxes(self.shape.bounds, self.matrices)

    @cached_property
    def _first_chunks(self) -> Floats:
        return np.asfortranarray(moved_boxes(self.shape.chunks[1], self.matrices[0]))

    def count(self, window: Window) -> int:
        """No fewer than the triangles in a window, and not many more."""
        if len(self.matrices) > 1 and (whole := len(window.select(self.boxes))) > 64:
            return whole * len(self.shape.triangles)
        return len(self._chunks_in(window)[1]) * min(CHUNK, len(self.shape.triangles))

    def corners(self, window: Window) -> Floats:
        """(n, 3, 3) world triangles: all that are in a window, and some near it."""
        copies, chunks = self._chunks_in(window)
        ordered = self.shape.chunks[0]
        owners, rows = ranges_of(chunks * CHUNK, np.minimum(CHUNK, len(ordered) - chunks * CHUNK))
        local = self.shape.vertices.take(ordered.take(rows, axis=0), axis=0).astype(float)
        if len(self.matrices) == 1:
            matrix = self.matrices[0]
            flat: Floats = local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
            return flat.reshape(-1, 3, 3)
        matrices = self.matrices[copies[owners], :3]
        world: Floats = local @ matrices[:, :, :3].swapaxes(1, 2) + matrices[:, None, :, 3]
        return world

    def _chunks_in(self, window: Window) -> tuple[Ints, Ints]:
        if len(self.matrices) == 1:
            chunks = window.select(self._first_chunks)
            return np.zeros_like(chunks), chunks
        near, local = window.select(self.boxes), self.shape.chunks[1]
        boxes = moved_boxes(local, self.matrices[near, None])
        copies, chunks = np.divmod(window.select(boxes.reshape(-1, 2, 3)), len(local))
        return near[copies], chunks


def consolidated(groups: Sequence[Copies]) -> list[Copies]:
    """The same triangles, with all the small groups merged into one."""
    small = [group for group in groups if 0 < len(group) < SMALL]
    large = [group for group in groups if len(group) >= SMALL]
    if len(small) < 2:
        return large + small
    vertices, triangles, count = [], [], 0
    for group in small:
        shape, matrices = group.shape, group.matrices
        world = shape.vertices @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]
        firsts = count + len(shape.vertices) * np.arange(len(matrices))
        vertices.append(world.reshape(-1, 3))
        triangles.append((shape.triangles + firsts[:, None, None]).reshape(-1, 3))
        count += len(vertices[-1])
    merged = Shape(np.concatenate(vertices), np.concatenate(triangles))
    return [*large, Copies(merged, np.eye(4)[None])]
