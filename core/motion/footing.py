"""Where a flat sole can rest near a print: borne under its ball, and in no riser."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats, Ints, Mask
from .actor import Actor
from .floor import Floor
from .signals import clamp
from .space import raised
from .tuning import Params

_GRAIN = 0.015
"""Metres between the probes along a foot that is near an edge."""
_SHIFTS = 22
"""Grains that a print may move each way."""
_SIDEWAYS = np.array([0.05, -0.05, 0.11, -0.11])
_POOR = 0.35
"""The cost of a seat at which it is worth trying to the sides. Moving a metre costs 1."""
_LEDGE = 0.022
"""A change between two such probes that is no slope."""
_EVEN = 0.01
"""Ground that stays this close to a plane under the whole foot needs no closer look."""
_STEEPEST = 0.9
_LONGEST_TOES = 0.12
"""Toes longer than this may bear the foot by themselves, this far behind their tip."""
_OVERHANG = np.array([0.3, 0.12, 0.07, 0.04])
"""The cost of each probe round the ball being past an edge: the first is worth another tread."""
_ENDS = [0, 1, -3, -2, -1]
"""The probes just beyond the heel and the toes."""
_VOID = 10.0
_SWEEP = np.exp(1j * np.radians([-75, -35, 35, 75]))


class Seats(NamedTuple):
    """A value for each print, in its foot's own directions."""

    shift: Floats
    """Ahead + i·left."""
    height: Floats
    slope: Floats
    bank: Floats
    """The rise for each metre ahead, and to the left."""
    cramped: Mask
    """Whether its heel would meet something if it pivoted."""
    lost: Mask
    """Whether there is no ground near it at all."""


class Footing:
    """The ground around some prints."""

    def __init__(
        self,
        actor: Actor,
        params: Params,
        floor: Floor,
        at: Floats,
        forward: Floats,
        levels: Floats,
    ) -> None:
        self._body, self._floor = actor.body, floor
        self._at, self._forward, self._levels = at, forward, levels
        self.ball = min(float(actor.limbs.ball.mean()), 0.75 * actor.body.tip)
        self._half = 0.45 * actor.body.foot_width
        self._above = float(np.mean(params.foot_probe_height))
        self._below = float(np.mean(params.foot_probe_depth))

    def _heights(self, rows: Ints, offsets: Floats) -> Floats:
        """(rows, offsets) at ahead + i·left from each ankle; a void counts as a deep hole."""
        levels = self._levels[rows, None]
        places = self._at[rows, None] + self._forward[rows, None] * offsets
        points = raised(places, levels + self._above).reshape(-1, 3)
        found = self._floor.heights(points, self._above + self._below).reshape(places.shape)
        return np.where(np.isnan(found), levels - _VOID, found)

    def seats(self, pinned: bool) -> Seats:
        body, ball, half, rows = self._body, self.ball, self._half, np.arange(len(self._at))
        sides = ball / 2 + 1j * half, ball / 2 - 1j * half
        sole = np.array([0, ball, *sides, -body.heel - 0.03, body.tip + 0.04])
        offsets = np.append(sole, ball - (ball + body.heel) * _SWEEP)
        found = self._heights(rows, offsets)
        slopes, banks = (found[:, 1] - found[:, 0]) / ball, (found[:, 2] - found[:, 3]) / (2 * half)
        rises = (
            found - found[:, :1] - slopes[:, None] * offsets.real - banks[:, None] * offsets.imag
        )
        uneven = np.abs(rises[:, : len(sole)]).max(axis=1) > _EVEN
        uneven |= (np.hypot(slopes, banks) > _STEEPEST) | (np.abs(found[:, 0] - self._levels) > 0.3)
        table = np.array([0j * rows, found[:, 0], slopes, banks])
        if uneven.any():
            table[:, uneven] = self._near_edges(rows[uneven], pinned)
        lost = table[1].real < self._levels - _VOID / 2
        table[:, lost] = 0.0
        table[1, lost] = self._levels[lost]
        height, slopes, banks = table[1:].real
        return Seats(table[0], height, slopes, banks, uneven | (rises.max(axis=1) > _LEDGE), lost)

    def _near_edges(self, rows: Ints, pinned: bool) -> Floats:
        """(4, rows): the shift, height, slope and bank of each best seat."""
        seats, costs = self._along(rows, np.zeros(len(rows)), 0 if pinned else _SHIFTS)
        poor = np.flatnonzero(costs > _POOR)
        if len(poor) and not pinned:
            sideways = np.tile(_SIDEWAYS, len(poor))
            others, prices = self._along(rows[poor].repeat(len(_SIDEWAYS)), sideways, _SHIFTS)
            prices += 0.1 + 2 * np.abs(sideways)
            best = prices.reshape(len(poor), -1).argmin(axis=1) + np.arange(len(poor)) * len(
                _SIDEWAYS
            )
            better = prices[best] < costs[poor]
            seats[:, poor[better]] = others[:, best[better]]
        return seats

    def _along(self, rows: Ints, sideways: Floats, most: int) -> tuple[Floats, Floats]:
        """Try each foot at every shift along itself, and return its cheapest seat and the cost."""
        heel, tip = (round(length / _GRAIN) for length in (self._body.heel, self._body.tip))
        ankle, ball = heel + 2, heel + 2 + max(round(self.ball / _GRAIN), 2)
        toes = max(ball, ankle + tip - round(_LONGEST_TOES / _GRAIN))
        span = max(ankle + tip + 4, ball + 3)
        ahead = (np.arange(span + 2 * most) - ankle - most) * _GRAIN
        offsets = (ahead + 1j * self._half * np.array([[0], [1], [-1]])).ravel()
        lanes = self._heights(rows, offsets + 1j * sideways[:, None]).reshape(len(rows), 3, -1)
        # (lane, print, shift, probe along the foot)
        middle, left, right = sliding_window_view(lanes.swapaxes(0, 1), span, axis=2)
        slopes, banks = self._tilts(
            middle[..., ankle : ball + 1], left[..., ball], right[..., ball]
        )
        rises = slopes[..., None] * (np.arange(span) - ankle) * _GRAIN
        under, tilt = middle - rises, (banks * self._half)[..., None]
        # The sole is rounded: its sides are shorter than its middle.
        sides = (np.maximum(left - tilt, right + tilt) - rises)[..., 4 : ankle + tip - 1]
        borne = under[..., max(ball - 3, ankle) : toes + 1].max(axis=2)
        inside = np.maximum(under[..., 2 : ankle + tip + 1].max(axis=2), sides.max(axis=2)) - borne
        inside = clamp(2 * (inside - 0.7 * _EVEN), 0, np.minimum(inside, 0.3))
        hangs = under < borne[..., None] - _LEDGE
        shifts = np.arange(-most, most + 1) * _GRAIN
        cost = np.abs(shifts) + 10 * np.minimum(inside, 0.06)
        cost += 0.03 * (under > borne[..., None] + 2 * _LEDGE)[..., _ENDS].sum(axis=2)
        cost += np.min([hangs[..., at - 2 : at + 2] @ _OVERHANG for at in {ball, toes}], axis=0)
        cost += 0.6 * _GRAIN * hangs[..., :ball].sum(axis=2)
        away = np.abs(borne + rises[..., ball] - self._levels[rows, None])
        cost += 2.0 * clamp(away - 0.28)
        best = np.arange(len(rows)), cost.argmin(axis=1)
        seats = shifts[best[1]] + 1j * sideways, (borne + inside)[best], slopes[best], banks[best]
        return np.array(seats), cost[best]

    def _tilts(self, arch: Floats, left: Floats, right: Floats) -> tuple[Floats, Floats]:
        """The slope from ankle to ball and the bank across the ball; level across an edge."""
        broken = np.abs(np.diff(arch)).max(axis=2) > _LEDGE
        slopes = (arch[..., -1] - arch[..., 0]) / ((arch.shape[2] - 1) * _GRAIN) * ~broken
        even = np.abs(left + right - 2 * arch[..., -1]) < _EVEN
        banks = (left - right) / (2 * self._half) * even
        return clamp(slopes, -_STEEPEST, _STEEPEST), clamp(banks, -_STEEPEST, _STEEPEST)
