"""The ways onto a seat: backing up to it, stepping in sideways, or sitting on its side to swivel.

Places and heights are in the seat's frame, as in `seat_fit`.
"""

import cmath
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Mask
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import TAU, from_planar, to_planar
from ...math.two_bone_ik import span_at
from ...terrain.survey import AHEAD, BACK, Survey, run_length
from ..data.sitting import Station
from .seat_fit import LEVEL, NoRoomError, SeatFit

_HEEL_ROOM, _LEAST_STANCE = 0.05, 0.11
"""Metres from the furniture to a heel, and at the least to an ankle."""
_PERCH, _HIGH_PERCH, _HIGH_SEATS = 0.18, 0.03, (0.48, 0.72)
"""Metres behind the edge at which the hips land, and on a high seat; the heights between."""
_STRAIGHTEST, _TIPTOE = math.radians(22), 0.6
"""The least bend of a knee as the hips land, and the share of the instep that a heel can rise."""
_BOWS = ((0.1, 0.22, 0.42, 0.7), tuple(map(math.radians, (18, 32, 45, 56))))
"""By the metres that the hips go down, how far recorded people lean forward (CMU database)."""
_LEAST_BOW, _HEAD_ROOM = math.radians(14), 0.08
_BACKING = 0.2
"""Metres that a character backs up, having turned."""
_WALKER, _BODY_DEPTH, _BODY_WIDTH = 0.26, (0.07, 0.0, -0.14), 0.16
"""Metres: the room to walk and turn in; a standing body from back to front, and half across."""
_ASIDE = np.arange(0.0, 2.5, 0.06)
_RING = np.exp(1j * TAU * np.arange(12) / 12)
_STEP_UP = 0.22
"""Metres above the floor from which something beside a walker is in the way."""
_OUTWARD = np.arange(0.0, 0.64, 0.015)
_SIDE_PERCH, _LONGEST_SLIDE, _LONGEST_BENCH = 0.23, 0.22, 1.4
"""Metres from a seat's side to where the body swivels, of one slide along, and of them all."""
_LEGS_OUT = 0.38
"""Metres from the hips to the ankles, at the least, while they swivel."""
_SAME_STATION = 0.02


@dataclass(frozen=True, eq=False)
class Entry:
    """One way to sit down, and backwards to get up."""

    approach: complex
    """Where the walk ends, facing as the first station does."""
    ankles: complex
    """Where it stands to sit down."""
    floor: float
    stations: list[Station]
    bow: float
    is_tight: bool = False
    """Whether it has to step back out to `approach` before it can walk."""
    is_shut: bool = False
    """Whether there is no room for it after all, for one who is seated from the start."""


def entries(fit: SeatFit, walker: complex) -> Iterator[Entry]:
    """The ways that there is room for, the best first for a walker at a place.

    Raises `NoRoomError` if the body does not fit the seat.
    """
    front = front_entry(fit)
    sides = (1, -1) if walker.real >= 0 else (-1, 1)
    yield from _with_approaches(fit, front, sides)
    for sign in sides:
        with suppress(NoRoomError):
            yield from _with_approaches(fit, _side_entry(fit, sign, front.stations[-1]), sides)


def front_entry(fit: SeatFit) -> Entry:
    """From the front, whether or not there is room to stand there."""
    floor, place = -fit.seat.height, BACK * fit.depth
    edge, ankles = _stance(fit, place, 0.0)
    perch = _perch(fit, edge + BACK * min(_perch_depth(fit), fit.depth), 0.0, ankles, floor)
    rest = fit.station(place, 0.0, ankles, moves=True)
    if (
        abs(complex(*rest.feet[0][:2]) - complex(*perch.feet[0][:2])) < _SAME_STATION
        and not fit.hangs
    ):
        left, right = (own._replace(pitch=rest.feet[0].pitch) for own in perch.feet)
        rest = rest._replace(feet=(left, right))
    return Entry(ankles, ankles, floor, [perch, rest], _bow(fit, perch, floor))


def _side_entry(fit: SeatFit, sign: int, rest: Station) -> Entry:
    seat, heading = fit.seat, sign * math.pi / 2
    side = seat.sides[sign < 0]
    if seat.arms[sign < 0] or side > _LONGEST_BENCH or fit.hangs:
        raise NoRoomError
    # Sitting sideways, the width of the hips has to fit between the back and the table.
    wide = fit.half_width + fit.flesh.thigh / 2
    nearest = _HIGH_PERCH + wide / 2 if seat.table is None else wide - seat.table[0]
    furthest = min(seat.back.min() - wide, seat.depth - wide / 2)
    if nearest > furthest:
        raise NoRoomError
    # The arm on the side of the back needs room too.
    easy = min(furthest - LEVEL, seat.back.min() - fit.context.body.half_width - 2 * LEVEL)
    depth = max(min(fit.depth, easy), nearest)
    pivot = complex(sign * max(side - _SIDE_PERCH, 0.0), depth)
    edge, ankles = _stance(fit, pivot, heading)
    floor = float(fit.room.heights(np.array([ankles]), -LEVEL, 2 * seat.height)[0])
    if not abs(floor + seat.height) < 2 * LEVEL:
        raise NoRoomError
    perch = _perch(fit, edge - sign * _perch_depth(fit), heading, ankles, floor)
    out = max(abs(_stance(fit, pivot, heading / 2)[1] - pivot), _LEGS_OUT)
    askew = fit.station(pivot, heading / 2, pivot + AHEAD * out * cmath.exp(1j * heading / 2), True)
    stations, ankles_ahead = [perch, askew], _stance(fit, BACK * fit.depth, 0.0)[1]
    slides = round(abs(pivot.real) / _LONGEST_SLIDE)
    for share in np.linspace(1, 0, slides + 1)[:-1]:
        aside = share * pivot.real
        stations.append(fit.station(aside + BACK * fit.depth, 0.0, ankles_ahead + aside, True))
    rest = rest._replace(feet=(rest.feet[0]._replace(moved=1.0), rest.feet[1]._replace(moved=1.0)))
    return Entry(ankles, ankles, floor, [*stations, rest], _bow(fit, perch, floor))


def _stance(fit: SeatFit, place: complex, heading: float) -> tuple[complex, complex]:
    """Going ahead from a place on the seat: its edge, and where ankles stand clear of it."""
    turn, height = cmath.exp(1j * heading), fit.seat.height
    lanes = place + turn * (fit.half_width * np.array([[0], [1], [-1]]) + AHEAD * _OUTWARD)
    taken = np.isfinite(fit.room.heights(lanes[None], 2 * LEVEL, height)[0])
    # Slats and legs are part of the seat, but nothing beyond a gap that a foot would fit in.
    index = np.arange(len(_OUTWARD))
    last = np.maximum.accumulate(np.where(taken, index, 0), axis=1)
    joined = np.logical_and.accumulate(_OUTWARD[index - last] < _LEAST_STANCE, axis=1)
    extents = _OUTWARD[np.where(joined, last, 0).max(axis=1)] + _OUTWARD[1] / 2
    clear = max(fit.context.body.heel + _HEEL_ROOM, _LEAST_STANCE)
    return place + AHEAD * turn * extents[0], place + AHEAD * turn * (extents.max() + clear)


def _perch_depth(fit: SeatFit) -> float:
    return float(lerp(_PERCH, _HIGH_PERCH, smoothstep(fit.seat.height, *_HIGH_SEATS)))


def _perch(fit: SeatFit, place: complex, heading: float, ankles: complex, floor: float) -> Station:
    """The station that the hips land on, with the feet where they stood."""
    thigh, shin, ankle = fit.bones
    height = fit.hips_height(place, heading, 0.0)[0]
    reach = math.sqrt(max(span_at(thigh, shin, _STRAIGHTEST) ** 2 - abs(ankles - place) ** 2, 0))
    short = height - floor - ankle - reach
    most = _TIPTOE * float(fit.context.limbs.ball.mean())
    if short > most:
        highest = (fit.seat.height - short + most) * fit.room.size
        raise NoRoomError(
            f"it is {fit.seat.height * fit.room.size:.3g} units high, and this character can sit "
            f"on {highest:.3g} at most. Lower it, or put a step in front of it."
        )
    pitch = fit.heel_pitch(max(short, min(fit.heel_rise, most) / 2))
    return Station(
        from_planar(place, height), heading, fit.feet(ankles, floor, heading, pitch, 0.0)
    )


def _bow(fit: SeatFit, perch: Station, floor: float) -> float:
    """As far as people lean for this drop, unless the head would meet something."""
    body, hips = fit.context.body, perch.hips
    standing, trunk = body.joints["hips"][2], body.height - body.joints["hips"][2]
    heights = hips[2] + trunk * np.array([[0.55, 0.75, 0.95]])
    way = AHEAD * cmath.exp(1j * perch.heading)
    free = fit.room.free(to_planar(hips), heights, way, 2 * trunk).min()
    most = max(math.asin(clamp((free - _PERCH - _HEAD_ROOM) / trunk)), _LEAST_BOW)
    return min(float(np.interp(floor + standing - hips[2], *_BOWS)), most)


def _with_approaches(fit: SeatFit, entry: Entry, sides: tuple[int, int]) -> Iterator[Entry]:
    """The entry with each place that a walk can end on: ahead of its stance, or else beside it."""
    heading = entry.stations[0].heading
    room = fit.room.moved(
        entry.ankles + AHEAD * LEVEL * cmath.exp(1j * heading), entry.floor, heading
    )
    lane = np.array([[[1]], [[-1]]]) * _ASIDE + BACK * np.array(_BODY_DEPTH)[:, None]
    level = (np.abs(room.heights(lane[None], fit.bones[0] * 3, 2)[0]) < 2 * LEVEL).all(axis=1)
    walls = room.free(0j, np.array([[[0.3, 0.7, 1.2]]]), np.array([[[1], [-1], [AHEAD]]]), 3).min(
        2
    )[0]
    runs = np.minimum(run_length(level, _ASIDE), walls[:2])
    if runs.min() < _BODY_WIDTH - 2 * LEVEL or walls[2] < _WALKER:
        return
    ahead = np.array([0, 1, -1]) * _BACKING * 2 / 3 + AHEAD * _BACKING
    ways = [(ahead, False)] + [
        (sign * _ASIDE[runs[int(sign < 0)] - _BODY_WIDTH > _ASIDE], True)
        for sign in (sides if not heading else sides[:0])
    ]
    # On stairs there is no level place but the tread that it stands on.
    ways.insert(1, (np.array([0j]), False))
    for places, is_tight in ways:
        roomy = places[_is_roomy(room, places + 0j)] if len(places) else places
        if len(roomy):
            approach = entry.ankles + (roomy[0] + AHEAD * LEVEL) * cmath.exp(1j * heading)
            yield Entry(approach, entry.ankles, entry.floor, entry.stations, entry.bow, is_tight)
            if not is_tight:
                return


def _is_roomy(room: Survey, places: Floats) -> Mask:
    """Whether a walker can stop and turn at each place."""
    rings = places[:, None] + np.r_[0, _RING * _WALKER / 2, _RING * _WALKER]
    heights = room.heights(rings[None], 5 * _WALKER, 8 * _WALKER)[0]
    free = room.free(places[None, :, None], 4 * _WALKER, _RING, _WALKER)[0]
    level = (np.abs(heights[:, 0]) < 2 * LEVEL) & ~(heights > _STEP_UP).any(axis=1)
    return np.asarray(level & np.isinf(free).all(axis=1))
