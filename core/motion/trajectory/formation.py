"""The place that a companion keeps beside or behind a leader, and where the set leaves none."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask
from ...math.filters import RATE, rate_of, running_max, smooth
from ...math.interpolation import lerp
from ...math.planar import from_planar, phasor, to_planar
from ...math.vectors import Z, unit
from ..environment.ground import GroundQuery
from ..environment.ground_profile import STEP

IN_FILE = 0.88
"""Metres between two adults in single file: room for both strides."""
_STILL = 0.1
"""m/s under which a leader only sways."""
_WHEELING = 100
"""Ticks either way over which the pair wheels round a corner, so that the outer one keeps up."""
_SPACING = 0.25
_SHOULDER_GAP = 0.06
"""Metres between two who squeeze past something side by side."""
_HEIGHTS = (0.45, 0.72, 1.4)
"""Metres above the floor at which room is looked for: a seat, a table and a wall."""
_MOVING_IN, _DROPPING_BACK = (4, 4), (11, 8)
"""Samples before a narrow place at which each change is half made, and half its length."""
_REGAINING = 0.28
"""m/s faster than the leader at which a companion comes abreast again."""


class Slot(NamedTuple):
    """Arrays over ticks."""

    place: Floats
    floor: Floats
    travelled: Floats
    """Metres that the leader has gone."""
    on_path: Mask
    """False while the place lies behind the leader's start, where there may be no room."""


def slot_beside(
    ground: GroundQuery, leader: Floats, course: float, offset: complex, radii: tuple[float, float]
) -> Slot:
    """For a leader at (ticks, 3) points. `offset` is left + i·ahead, and `radii` are own and its.

    `course` is the heading that serves if the leader never moves.
    """
    place = to_planar(leader)
    velocity = rate_of(smooth(place, 10))
    moving = np.abs(velocity) > _STILL
    if not moving.any():
        still = np.full(len(place), place[-1] + offset.conjugate() * np.exp(1j * course))
        return Slot(still, leader[:, 2], np.zeros(len(place)), ~moving)
    # The slow ends of a start and a stop count as travel; a standing body's sway does not.
    along = np.cumsum(np.abs(velocity) * running_max(moving, 20)) / RATE
    ticks = np.flatnonzero(moving)
    courses = np.unwrap(np.angle(velocity[ticks] * 1j))
    held = courses[np.maximum(np.searchsorted(ticks, np.arange(len(place)), "right") - 1, 0)]
    left = phasor(smooth(held, _WHEELING))

    def on_path(values: Floats, distances: Floats) -> Floats:
        return np.asarray(np.interp(distances, along, values))

    aside, ahead = np.full(len(place), offset.real), np.full(len(place), offset.imag)
    if offset.real and not ground.is_level:
        even = np.arange(math.ceil(along[-1] / _SPACING) + 1) * _SPACING
        path = from_planar(on_path(place, even), on_path(leader[:, 2], even))
        outward = np.sign(offset.real) * on_path(left, even)
        tight = min(abs(offset.real), sum(radii) + _SHOULDER_GAP)
        squeezed = ~_has_lane(ground, path, outward, abs(offset.real), radii[0])
        narrow = squeezed.copy()
        if squeezed.any():
            narrow &= ~_has_lane(ground, path, outward, tight, radii[0])
        in_file = max(offset.imag, IN_FILE) if offset.imag > 0 else min(offset.imag, -IN_FILE)
        filed = np.interp(along, even, _eased(narrow, *_DROPPING_BACK))
        regained = np.arange(len(place)) * _REGAINING / RATE / abs(in_file - offset.imag or 1)
        filed = np.maximum.accumulate(filed + regained) - regained
        ahead = lerp(ahead, in_file, smooth(filed, _WHEELING // 4))
        width = lerp(abs(offset.real), tight, _eased(squeezed, *_MOVING_IN))
        width *= 1 - _eased(narrow, *_MOVING_IN)
        aside = np.sign(offset.real) * np.interp(along + ahead, even, width)
    own = along + ahead
    beyond = own - own.clip(0, along[-1])
    slot = on_path(place, own) + (aside - 1j * beyond) * left
    return Slot(slot, on_path(leader[:, 2], own), along, own >= min(own[-1], 0))


def _eased(flags: Mask, reach: int, radius: int) -> Floats:
    return smooth(running_max(flags, reach + 1).astype(float), radius)


def _has_lane(
    ground: GroundQuery, path: Floats, outward: Floats, aside: float, radius: float
) -> Mask:
    """Whether a body has floor and room some metres to one side of each of (n, 3) points."""
    out = from_planar(outward / (np.abs(outward) + 1e-9), 0.0)
    # From above, as level rays pass over or under a table's top.
    floor = ground.heights(
        path + out * (aside + radius / 2) + Z * _HEIGHTS[-1], _HEIGHTS[-1] + STEP
    )
    floor[floor > path[:, 2] + STEP] = np.nan
    if ground.is_flat:
        return np.asarray(np.isfinite(floor))
    raised = (path + Z * np.array(_HEIGHTS)[:, None, None]).reshape(-1, 3)
    outs = np.tile(out, (len(_HEIGHTS), 1))
    blocked = np.isfinite(ground.cast(raised, outs, aside + radius)[0])
    # Rays to the side run parallel to the wall round a door, and would miss it.
    edge = path + out * (aside + radius)
    onward = np.tile(unit(np.gradient(edge, axis=0) + 1e-9), (len(_HEIGHTS), 1))
    blocked |= np.isfinite(ground.cast(raised + outs * (aside + radius), onward, 1.5 * _SPACING)[0])
    return np.asarray(np.isfinite(floor) & ~blocked.reshape(len(_HEIGHTS), -1).any(axis=0))
