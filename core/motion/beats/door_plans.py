"""Where a character stands to open or shut a door, and where it steps to keep clear of it."""

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...math.planar import from_planar, heading_of
from ..data.context import Context
from ..data.leaf import Leaf
from ..environment.ground import GroundQuery
from .reach import has_room

WIDE_OPEN, LEAST_OPEN = math.radians(92), math.radians(62)
SLID_OPEN = 0.92
"""Of a sliding door's width."""
_BEFORE, _ASIDE = 0.39, 0.2
"""Metres out from the handle, and along the leaf from it, that the body stands."""
_BEYOND_EDGE = 0.4
"""Metres outside the circle of the leaf's edge at which the toes are clear of its swing."""
_CLEAR_BEARINGS = np.radians([38, 50, 62, 74])
"""From the shut leaf, about the hinge: where a body may step back to, the best first."""
_SHUTTING_BEARINGS = np.radians([5, -12, 20, -30])
"""The same from the open leaf, for a body that swings it away."""
_IN_DOORWAY, _BY_OPEN_LEAF = 0.6, 0.5
"""Shares of the width: from the hinge along the doorway, and out of it beside the open leaf."""
_SWEEP = np.radians(np.arange(20, 93, 4))
_SWEEP_HEIGHTS, _SWEEP_FROM, _SWEEP_MARGIN = (0.3, 1.0, 1.6), 0.25, math.radians(4)


class DoorPlan(NamedTuple):
    """Places are x + iy in the solver's space."""

    stand: complex
    heading: float
    face: int
    """The sign of the leaf's own y on the side whose handle is taken."""
    opening: float
    """The one that the leaf is brought to."""
    retreat: complex | None = None
    """Where the body steps to while it draws the leaf."""
    last_heading: float | None = None


def widest_swing(ground: GroundQuery, leaf: Leaf, way: int) -> float:
    """Radians that the leaf can turn one way before it meets the set."""
    if ground.is_flat:
        return WIDE_OPEN
    starts, ends = (leaf.place(share * leaf.width + 0j, way * _SWEEP) for share in (_SWEEP_FROM, 1))
    ways, reach = from_planar((ends - starts) / np.abs(ends - starts), 0.0), abs(ends - starts)[0]
    met = np.zeros(len(_SWEEP), bool)
    for height in _SWEEP_HEIGHTS:
        met |= np.isfinite(ground.cast(from_planar(starts, leaf.bottom + height), ways, reach)[0])
    return float(_SWEEP[met.argmax()] - _SWEEP_MARGIN) if met.any() else WIDE_OPEN


def plans_for(leaf: Leaf, side: int, start: float, end: float) -> Iterator[DoorPlan]:
    """The ways to take a leaf from one opening to another from one side, the best first."""
    facing, x = heading_of(-1j * side * leaf.along), leaf.handle[0]
    way, out = math.copysign(1, start + end), leaf.handle[1] + _BEFORE

    def at(own: complex) -> complex:
        return complex(leaf.place(own))

    if leaf.slides:
        for share in (0.35, 0.15, 0.55):
            aside = min(abs(end - start) * share, 0.4) * math.copysign(1, end - start)
            yield DoorPlan(at(complex(x + start + aside, side * out)), facing, side, end)
    elif abs(end) > abs(start) and way != side:
        for aside in (_ASIDE, 2 * _ASIDE, 0.0):
            yield DoorPlan(at(complex(x - aside, side * out)), facing, side, end)
    elif abs(end) > abs(start):
        for bearing in _CLEAR_BEARINGS:
            clear = (leaf.width + _BEYOND_EDGE) * cmath.exp(1j * side * bearing)
            stand = complex(min(clear.real, x + _ASIDE), side * out)
            yield DoorPlan(at(stand), facing, side, end, at(clear))
    elif way == side:
        for bearing in _SHUTTING_BEARINGS:
            stand = at((leaf.width + _BEYOND_EDGE) * cmath.exp(1j * (start + side * bearing)))
            heading = heading_of(complex(leaf.place(x + 0j, 0.75 * start)) - stand)
            yield DoorPlan(stand, heading, side if bearing > 0 else -side, end)
    else:
        # It lies open on the far side: reach in for it, and back out through the doorway.
        beside = leaf.width * complex(_IN_DOORWAY, -side * _BY_OPEN_LEAF * abs(math.sin(start)))
        if abs(start) < LEAST_OPEN:
            beside = complex(_IN_DOORWAY * leaf.width, 0)
        heading = heading_of(complex(leaf.place(x + 0j, start)) - at(beside))
        yield DoorPlan(at(beside), heading, side, end, at(complex(x - _ASIDE, side * out)), facing)


def first_with_room(
    context: Context, ground: GroundQuery, plans: Iterator[DoorPlan], floor: float
) -> DoorPlan | None:
    for plan in plans:
        places = np.array([plan.stand, plan.stand if plan.retreat is None else plan.retreat])
        if ground.is_flat or has_room(context, ground, from_planar(places, floor)).all():
            return plan
    return None
