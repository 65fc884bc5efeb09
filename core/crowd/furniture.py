"""Finds the chairs and benches of a set, which may be in pieces or joined into one mesh."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError, suggest
from ..terrain.ground import Ground
from ..terrain.mesh import TriangleMesh
from ..terrain.seats import Seat, find_seats
from ..terrain.shapes import corner_range, overlapping
from .spec import Area

_TALLEST, _LONGEST, _SMALLEST = 1.45, 8.0, 0.3
"""Metres of a piece of furniture."""
_TOUCHING, _WIDEST_BOARD = 0.05, 1.5
_SEAT_HEIGHTS, _BENCH_DEPTH, _BENCH_LENGTH = (0.33, 0.6), 0.58, 1.15
"""Metres. A seat without a back must be as narrow and as long as a bench, or it is a table."""
_MOST_TRIANGLES, _MOST_PIECES = 200_000, 4000
_APART = 0.66
"""Metres between two sitters."""
_BEHIND_EDGE = 0.2


@dataclass(frozen=True, eq=False)
class SeatPlace:
    """Where one person sits, in the scene."""

    furniture: TriangleMesh
    point: Floats
    heading: float


def seats_in(
    ground: Ground, area: Area, names: Sequence[str], units: float
) -> list[list[SeatPlace]]:
    """The places on each piece of furniture: on the named objects, or else on any."""
    parts = (
        (ground.parts or [("", it) for it in ground.groups])
        if isinstance(ground, TriangleMesh)
        else ()
    )
    known = {name for name, _ in parts}
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            *(f"The seat '{it}' is no mesh of the ground. {suggest(it, known)}" for it in unknown)
        )
    bounds = area.bounds + units * np.array([[0, 0, -1], [0, 0, 1]])
    pieces = [
        piece
        for name, copies in parts
        if name in (names or known) and len(copies.shape.triangles) <= _MOST_TRIANGLES
        for matrix in copies.matrices[overlapping(copies.boxes[:, 0], copies.boxes[:, 1], bounds)]
        for piece in _pieces(
            copies.shape.vertices @ matrix[:3, :3].T + matrix[:3, 3], copies.shape.triangles, units
        )
    ]
    found = (_places(mesh, ground, units, bool(names)) for mesh in _joined(pieces, units))
    inside = ([it for it in own if area.covers(np.array(complex(*it.point[:2])))] for own in found)
    return [own for own in inside if own]


def _is_small(size: Floats, units: float) -> Floats:
    return np.asarray(
        (size[..., 2] < _TALLEST * units) & (size[..., :2].max(axis=-1) < _LONGEST * units)
    )


def _pieces(vertices: Floats, triangles: Ints, units: float) -> Iterator[Floats]:
    """The (n, 3, 3) triangles of each loose part that is small enough to belong to furniture."""
    if not len(triangles):
        return
    welded = np.unique(np.rint(vertices / (1e-4 * units)), axis=0, return_inverse=True)[1].ravel()
    labels = _components(
        np.vstack([welded[triangles[:, :2]], welded[triangles[:, 1:]]]), len(vertices)
    )
    labels = labels[welded[triangles[:, 0]]]
    order = np.argsort(labels, kind="stable")
    corners, starts = vertices[triangles[order]], np.unique(labels[order], return_index=True)[1]
    low, high = corner_range(corners)
    small = _is_small(np.maximum.reduceat(high, starts) - np.minimum.reduceat(low, starts), units)
    yield from (own for own, kept in zip(np.split(corners, starts[1:]), small, strict=True) if kept)


def _components(pairs: Ints, count: int) -> Ints:
    """For each of some things, the lowest number that (n, 2) pairs join it to."""
    labels = np.arange(count)
    while ((ends := labels[pairs])[:, 0] != ends[:, 1]).any():
        np.minimum.at(labels, ends.max(axis=1), ends.min(axis=1))
        labels = labels[labels[labels]]
    return labels


def _joined(pieces: list[Floats], units: float) -> Iterator[TriangleMesh]:
    """Pieces that touch, as one mesh, where that has the size of a seat."""
    boxes = np.reshape([(it.min(axis=(0, 1)), it.max(axis=(0, 1))) for it in pieces], (-1, 2, 3))
    # Rugs and floor tiles would join everything that stands on them.
    sizes = boxes[:, 1] - boxes[:, 0]
    kept = np.flatnonzero(sizes[:, :2].min(axis=1) < _WIDEST_BOARD * units + 8 * sizes[:, 2])
    kept = kept[np.argsort(-sizes[kept].sum(axis=1), kind="stable")[:_MOST_PIECES]]
    low, high = boxes[kept, 0] - _TOUCHING * units, boxes[kept, 1]
    pairs = [
        (one, other)
        for one, box in enumerate(zip(low, high, strict=True))
        for other in np.flatnonzero(overlapping(low, high, np.array(box)))
    ]
    labels = _components(np.reshape(pairs, (-1, 2)).astype(int), len(kept))
    for label in np.unique(labels):
        vertices = np.concatenate([pieces[index] for index in kept[labels == label]]).reshape(-1, 3)
        size = np.ptp(vertices, axis=0)
        if _is_small(size, units) and size.min() > _SMALLEST * units:
            yield TriangleMesh(vertices, np.arange(len(vertices)).reshape(-1, 3))


def _places(mesh: TriangleMesh, ground: Ground, units: float, is_marked: bool) -> list[SeatPlace]:
    def is_seat(seat: Seat) -> bool:
        is_bench = seat.depth < _BENCH_DEPTH and sum(seat.sides) > _BENCH_LENGTH
        has_back = bool((seat.back[2:] < seat.depth + _BEHIND_EDGE).any())
        return _SEAT_HEIGHTS[0] < seat.height < _SEAT_HEIGHTS[1] and (has_back or is_bench)

    places: list[SeatPlace] = []
    for seat in (it for it in find_seats(mesh, [ground], units) if is_marked or is_seat(it)):
        back = np.array([-np.sin(seat.heading), np.cos(seat.heading), 0])
        point = seat.edge + back * min(_BEHIND_EDGE, seat.depth / 2) * units
        if all(np.linalg.norm(point - other.point) > _APART * units for other in places):
            places.append(SeatPlace(mesh, point, seat.heading))
    return places
