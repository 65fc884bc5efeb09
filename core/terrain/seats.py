"""Finds the places to sit on a mesh: their height, front edge, back, arms and table.

A seat is a roughly level patch that ends in a drop. Figures are metres of the reference body.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Mask, Point
from ..math.planar import to_planar, wrap
from .ground import Ground
from .mesh import TriangleMesh
from .survey import AHEAD, BACK, Survey, run_length

LOWEST = 0.1
"""The least drop in front of a seat."""
PLACE_WIDTH = 0.56
"""What one person takes up on a bench."""
BACK_HEIGHTS = np.array([0.1, 0.18, 0.26, 0.34, 0.42])
"""Above the seat, of `Seat.back`."""
_HIGHEST, _COMFORTABLE = 1.3, 0.45
_CELL, _FAN = 0.04, 3
"""The spacing of the samples that edges are found in, and how many each way give a direction."""
_NEAR, _ABOVE_POINT, _WIDEST_SEARCH = 0.9, 0.15, 5.0
"""How far round a point and above it, and round the middle of a mesh, seats are looked for."""
_INSIDE = 0.14
"""How far behind its edge a seat's height and width are taken."""
_LEVEL, _SLOPE = 0.055, 0.2
"""A surface is still the seat within this height, and this much more for each metre along."""
_LEAST_DEPTH, _LEAST_WIDTH = 0.19, 0.24
_STRADDLE, _MOST_BULGE = 0.1, 0.06
"""An edge is found this far to each side too. A middle that stands out by more is a corner."""
_OUTWARD, _BACKWARD, _SIDEWAYS = 0.34, 0.62, 1.5
"""How far a seat is followed each way."""
_OVER_ARMS = np.arange(0.16, 0.48, 0.015)
_STRIDE, _SLATS, _FINER = 0.03, 2, 5
"""The spacing of the samples that follow it, how many in a row may fall between slats, and into
how many parts the last gap is twice divided."""
_BACK_LANES, _BACK_REACH, _BACKREST = np.array([-0.09, -0.03, 0.04, 0.1]), 0.85, 2
"""Where rays look for a back, how far, and from which of `BACK_HEIGHTS` it is one to lean on."""
_BACK_FAN = np.linspace(-1.2, 1.2, 13)
_ARM_HEIGHTS, _TABLE_HEIGHTS = (0.1, 0.36), (0.16, 0.46)
_TO_TABLE = np.arange(-0.2, 0.5, 0.02)
_OWN_FLOOR = 0.25
"""A floor this far above the foot of a piece of furniture is its cushion, seen from its arm."""
_ASKEW, _SAME_WAY = math.radians(50), math.radians(20)
_KEPT = 256

_Rows = dict[object, tuple[list["Seat"], object]]
_found: WeakKeyDictionary[TriangleMesh, _Rows] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Seat:
    """One person's place. Lengths are metres of the reference body, from `edge`."""

    edge: Floats
    """(3,) in the scene: the middle of its front edge, at the height of its surface."""
    heading: float
    """Radians that a sitter faces."""
    height: float
    """Above the floor just in front."""
    depth: float
    sides: tuple[float, float]
    """How far the surface goes on to the left and to the right."""
    back: Floats
    """How far behind the edge something stands at each of `BACK_HEIGHTS`; infinite for nothing."""
    arms: tuple[tuple[float, float] | None, ...]
    """Left and right: how far aside the middle of an arm's top is, and how high."""
    table: tuple[float, float] | None
    """How far ahead a table's edge is, and how high its top."""
    discomfort: float
    """0 for the best kind of seat, and about 1 for one that would do only if no other did."""


def find_seats(
    furniture: Ground,
    surroundings: Sequence[Ground],
    size: float,
    near: Point | None = None,
    heading: float | None = None,
) -> list[Seat]:
    """The places on a mesh, the most comfortable first; with `near`, those round that point.

    `surroundings` hold the floor, walls and tables. `size` is scene units in a metre of the
    reference body. Places on a bench lie `PLACE_WIDTH` apart. A seat without a back is listed for
    each way that it can be faced, unless `heading` says which, in radians.
    """
    if not isinstance(furniture, TriangleMesh):
        return [] if near is None else _seats(furniture, surroundings, size, near, heading)
    known = _found.setdefault(furniture, {})
    others = [one for one in surroundings if one is not furniture]
    key = (size, near and tuple(near), heading, *map(id, others))
    if key not in known:
        if len(known) >= _KEPT:
            known.clear()
        # The surroundings are held so that no other mesh can come to have their ids.
        known[key] = _seats(furniture, others, size, near, heading), others
    return list(known[key][0])


def _seats(
    furniture: Ground,
    surroundings: Sequence[Ground],
    size: float,
    near: Point | None,
    heading: float | None,
) -> list[Seat]:
    survey = _edges(furniture, size, near)
    if heading is not None:
        survey = survey.only(np.abs(wrap(survey.headings - heading)) < _ASKEW)
        survey = replace(survey, headings=np.full(len(survey.headings), heading))
    for _ in range(2):
        survey = _centred(_on_edge(survey, turns=heading is None), near)
    survey = _on_edge(survey.only(_distinct(survey, _CELL, _CELL)), turns=False)
    if not len(survey.origins):
        return []
    seats, backed = _measured(survey, replace(survey, grounds=[furniture, *surroundings]))
    if near is None and isinstance(furniture, TriangleMesh):
        foot = furniture.bounds[0, 2] / size + _OWN_FLOOR
        low = [seat for seat in seats if seat.edge[2] / size - seat.height < foot]
        seats = [seat for seat in low if seat in backed] or low or seats
    else:
        # The sides of a chair are no seats of their own.
        seats = [one for one in seats if one in backed or not _is_beside(one, backed, size)]
    kept: list[Seat] = []
    for seat in sorted(seats, key=lambda one: round(one.discomfort, 2)):
        rivals = [k for k in kept if k in backed or abs(wrap(k.heading - seat.heading)) < _SAME_WAY]
        if near is not None or not _is_beside(seat, rivals, size):
            kept.append(seat)
    return kept


def _is_beside(seat: Seat, others: Sequence[Seat], size: float) -> bool:
    return any(math.dist(seat.edge, one.edge) < (PLACE_WIDTH - _CELL) * size for one in others)


def _edges(furniture: Ground, size: float, near: Point | None) -> Survey:
    """A frame at each sample of the surface that lies just inside a drop, facing the drop."""
    if near is None:
        assert isinstance(furniture, TriangleMesh)
        low, high = furniture.bounds
        middle = np.array([*(low + high)[:2] / 2, low[2]])
        reach = np.minimum((high - low)[:2] / size / 2, _WIDEST_SEARCH) + _CELL * (_FAN + 1)
        top = min((high - low)[2] / size + _CELL, _HIGHEST)
    else:
        middle, reach, top = np.array(near, float), np.full(2, _NEAR), _ABOVE_POINT
    x, y = (_CELL * np.arange(-count, count + 1) for count in np.ceil(reach / _CELL))
    places = x[:, None] + 1j * y
    whole = Survey([furniture], middle[None], np.zeros(1), size)
    heights = np.nan_to_num(
        whole.heights(places[None], top, _HIGHEST + _CELL)[0], nan=-2 * _HIGHEST
    )
    wider = np.pad(heights, _FAN, "edge")
    outward, is_edge = np.zeros(places.shape, complex), np.zeros(places.shape, bool)
    for i, j in np.ndindex(2 * _FAN + 1, 2 * _FAN + 1):
        way = complex(i - _FAN, j - _FAN)
        if 0 < abs(way) <= _FAN:
            drops = wider[i : i + len(x), j : j + len(y)] < heights - LOWEST
            outward += drops * way
            is_edge |= drops & (abs(way) == 1)
    is_edge &= np.abs(outward) > 2 * _FAN
    origins = whole.points(places[is_edge][None], heights[is_edge][None])[0]
    survey = Survey([furniture], origins, np.angle(outward[is_edge] * 1j), size)
    return survey.only(_distinct(survey, 3 * _CELL, _SAME_WAY / 2))


def _distinct(survey: Survey, apart: float, angle: float) -> Mask:
    """One frame of each group that lies in one cell and faces one way."""
    rows = np.c_[survey.origins / (apart * survey.size), wrap(survey.headings) / angle]
    first = np.zeros(len(rows), bool)
    first[np.unique(np.rint(rows), axis=0, return_index=True)[1]] = True
    return first


def _extent(survey: Survey, starts: Floats, way: complex, reach: float) -> Floats:
    """How far the seat goes on from (frames, ...) places, bridging the gaps between slats."""

    def is_level(along: Floats) -> Mask:
        heights = survey.heights(starts[..., None] + way * along, 2 * _LEVEL, 4 * _LEVEL)
        most = np.minimum(_LEVEL + _SLOPE * np.maximum(along - _INSIDE, 0), LOWEST)
        return np.asarray(np.abs(heights) < most)

    index, step = np.arange(math.ceil(reach / _STRIDE) + 1), _STRIDE
    last = np.maximum.accumulate(np.where(is_level(step * index), index, -1), axis=-1)
    unbroken = np.logical_and.accumulate(index - last <= _SLATS, axis=-1)
    extent = step * np.where(unbroken, last, -1).max(axis=-1)
    for _ in range(2):
        step /= _FINER
        extent += step * is_level(extent[..., None] + step * np.arange(1, _FINER)).sum(axis=-1)
    return np.asarray(extent)


def _on_edge(survey: Survey, turns: bool) -> Survey:
    """Each frame put exactly on its edge, at the seat's height and, if it `turns`, square to it."""
    if not len(survey.origins):
        return survey
    patch = BACK * (_INSIDE + _CELL / 2 * np.arange(-2, 3))
    rises = np.fmax.reduce(survey.heights(patch[None], LOWEST, 2 * LOWEST), axis=1)
    survey = survey.only(np.isfinite(rises)).moved(0.0, rises[np.isfinite(rises)])
    if not len(survey.origins):
        return survey
    starts = BACK * _INSIDE + _STRADDLE * np.array([[1, 0, -1]])
    left, middle, right = _extent(survey, starts, AHEAD, _OUTWARD).T
    angles = np.arctan2(right - left, 2 * _STRADDLE) * turns
    survey = survey.moved(AHEAD * (middle - _INSIDE), 0.0, angles)
    is_corner = (middle - (left + right) / 2 > _MOST_BULGE) & turns
    return survey.only((np.minimum(left, right) > 0) & (middle < _OUTWARD) & ~is_corner)


def _sides(survey: Survey) -> Floats:
    """(2, frames): how far the seat goes on to the left and the right, up to an end or an arm."""
    start, heights = np.array([BACK * _INSIDE]), np.linspace(LOWEST, 2 * LOWEST + _CELL, 5)[None]
    arms = [survey.free(start, heights, way, _SIDEWAYS).min(axis=1) for way in (1, -1)]
    return np.minimum([_extent(survey, start, way, _SIDEWAYS) for way in (1, -1)], arms)


def _centred(survey: Survey, near: Point | None) -> Survey:
    """Each frame slid along its edge to the nearest whole place, or to the point."""
    if not len(survey.origins):
        return survey
    left, right = _sides(survey)
    width = left + right
    if near is None:
        is_short = np.maximum(left, right) < _SIDEWAYS
        count = np.maximum(width // PLACE_WIDTH, 1)
        pitch = np.where(is_short, width / count, PLACE_WIDTH)
        end = np.minimum(left, right)
        inward = (end // pitch + 1 / 2) * pitch - end
        aside = np.where(left < right, -inward, inward) * (end < _SIDEWAYS)
    else:
        offset = to_planar(np.array(near) - survey.origins) / survey.size
        margin = np.minimum(width, PLACE_WIDTH) / 2
        aside = np.clip(
            (offset * np.exp(-1j * survey.headings)).real, margin - right, left - margin
        )
    return survey.moved(aside).only(width > _LEAST_WIDTH)


def _measured(own: Survey, whole: Survey) -> tuple[list[Seat], list[Seat]]:
    """The frames that are seats, and those of them that have a back of their own."""
    depths = _extent(own, np.array([BACK * _CELL]), BACK, _BACKWARD) + _CELL
    floors = whole.heights(AHEAD * np.array([[0.12, 0.2, 0.4]]), _CELL, _HIGHEST)
    lanes, heights = _BACK_LANES[None, None] + 0j, BACK_HEIGHTS[None, :, None]
    # The legs need a way out: an arm or a back across the front edge bars it.
    bars = own.free(lanes + BACK * _INSIDE, heights, AHEAD, _INSIDE + _CELL).min(axis=(1, 2))
    bars = np.minimum(bars, own.free(np.array([AHEAD * _CELL]), -_CELL, AHEAD, _INSIDE))
    backs, own_backs = (
        one.free(lanes + BACK * _INSIDE, heights, BACK, _BACK_REACH - _INSIDE).min(axis=2) + _INSIDE
        for one in (whole, own)
    )
    depths = np.minimum(depths, backs[:, 0])
    has_back = np.isfinite(own_backs[:, _BACKREST:]).any(axis=1)
    sides, tables, arms = _sides(own).T, _tables(whole), _arms(own)
    drops = -np.fmax.reduce(floors[:, :2], axis=1)
    discomfort = (
        2 * np.abs(np.fmax(drops, -floors[:, 2]) - _COMFORTABLE)
        + np.where(has_back, _skew(own), 1 / 2)
        + np.maximum(PLACE_WIDTH - sides.sum(axis=1), 0)
        + np.array([table is None for table in tables]) / 2
    )
    seats = {
        i: Seat(
            own.origins[i], float(wrap(own.headings[i])), float(drops[i]), float(depths[i]),
            (float(sides[i, 0]), float(sides[i, 1])), backs[i], arms[i], tables[i],
            float(discomfort[i]),
        )
        for i in np.flatnonzero((depths > _LEAST_DEPTH) & (drops >= LOWEST) & np.isinf(bars))
    }  # fmt: skip
    return list(seats.values()), [seat for i, seat in seats.items() if has_back[i]]


def _skew(survey: Survey) -> Floats:
    """Radians by which the middle of the back is not straight behind: a round seat has no front."""
    ways, heights = BACK * np.exp(1j * _BACK_FAN)[None, None], BACK_HEIGHTS[None, _BACKREST:, None]
    met = np.isfinite(survey.free(BACK * _INSIDE, heights, ways, PLACE_WIDTH)).any(axis=1)
    return np.asarray(np.abs(met @ _BACK_FAN) / np.maximum(met.sum(axis=1), 1))


def _arms(survey: Survey) -> list[tuple[tuple[float, float] | None, ...]]:
    low, high = _ARM_HEIGHTS
    places = np.array([[[1], [-1]]]) * _OVER_ARMS + BACK * _INSIDE
    tops = survey.heights(places, high, high - low)
    # A surface that is over the seat itself as well is a table.
    tops[np.isfinite(survey.heights(np.array([BACK * _INSIDE]), high, high - low))] = np.nan

    def arm(top: Floats) -> tuple[float, float] | None:
        if not len(found := np.flatnonzero(top > np.fmax.reduce(top) - _CELL / 2)):
            return None
        middle = found[: round(_STRADDLE / np.diff(_OVER_ARMS)[0])]
        return float(_OVER_ARMS[middle].mean()), float(top[middle].max())

    return [(arm(left), arm(right)) for left, right in tops]


def _tables(survey: Survey) -> list[tuple[float, float] | None]:
    low, high = _TABLE_HEIGHTS
    tops = survey.heights(AHEAD * _TO_TABLE[None], high, high - low)
    gaps = run_length(np.isnan(tops), _TO_TABLE)
    # The top is taken a hand's length in, past any rounded edge.
    heights = survey.heights(AHEAD * (gaps + _INSIDE), high, high - low)
    return [
        (gap, height) if gap < _TO_TABLE[-1] and math.isfinite(height) else None
        for gap, height in zip(gaps.tolist(), heights.tolist(), strict=True)
    ]
