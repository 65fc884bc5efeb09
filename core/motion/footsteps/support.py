"""Finds a placement near a planned footstep with the ball supported and no stair riser hit."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...arrays import Floats, Ints, Mask
from ...math.interpolation import clamp
from ...math.planar import from_planar
from ..data.context import Context
from ..environment.ground import GroundQuery

_GRAIN, _SHIFTS = 0.015, 22  # Metres between probes near an edge; how many a foot may move by.
_SIDEWAYS = np.array([0.05, -0.05, 0.11, -0.11])  # Metres, tried when the cost is over `_POOR`.
_POOR, _SIDEWAYS_COSTS = 0.35, (0.1, 2)  # Moving along costs 1 a metre; aside, this and per metre.
_LEDGE = 0.022  # Metres of height between two probes that make an edge, not a slope.
_EVEN = 0.01  # Metres from a plane within which the ground under a foot needs no search.
_STEEPEST = 0.9  # Rise per metre of a sole.
_BALL_SHARE, _WIDTH_SHARE = 0.75, 0.45  # Furthest ball, of the toes' reach; side probes, of width.
_BEYOND_HEEL, _BEYOND_TIP = 0.03, 0.04  # Metres.
_LONGEST_TOES = 0.12  # Longer toes may bear the foot alone, these metres behind their tip.
_OVERHANG = np.array([0.3, 0.12, 0.07, 0.04])  # Cost of each probe at the ball being past an edge.
_CUT_COST, _COSTLIEST_CUT, _MOST_LIFT = 10, 0.06, 0.3  # Per metre of sole in the ground; metres.
_RISER_COST, _HEEL_OVERHANG_COST = 0.03, 0.6  # Per end probe on a riser; per metre unsupported.
_OTHER_LEVEL, _LEVEL_COST = (0.3, 0.28), 2.0  # Metres off the root's floor: searched, then priced.
_ENDS = [0, 1, -3, -2, -1]  # The probes just beyond the heel and the toes.
_SOLE_PROBES, _SOLE_GIVE = 9, 0.002  # Probes along a placed sole, and metres that it may sink.
_TALLEST_BUMP = 0.035  # Metres. Anything taller under a sole is a step, and does not lift it.
_VOID = 10.0  # Metres of depth that stand for no ground.
_SWEEP = np.exp(1j * np.radians([-75, -35, 35, 75]))  # Where a heel goes in a pivot on the ball.


class Placements(NamedTuple):
    """A value for each footstep, in its foot's own directions."""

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


class FootSupport:
    """The ground around some footsteps."""

    def __init__(
        self,
        context: Context,
        probes: tuple[Floats | float, Floats | float],
        floor: GroundQuery,
        at: Floats,
        forward: Floats,
        levels: Floats,
    ) -> None:
        self._body, self._floor = context.body, floor
        self._at, self._forward, self._levels = at, forward, levels
        self.ball = min(float(context.limbs.ball.mean()), _BALL_SHARE * context.body.tip)
        self._half = _WIDTH_SHARE * context.body.foot_width
        self._top, self._bottom = levels + probes[0], levels - probes[1]

    def _heights(self, rows: Ints, offsets: Floats) -> Floats:
        """(rows, offsets) at ahead + i·left from each ankle; a void counts as a deep hole."""
        top, bottom = self._top[rows, None], self._bottom[rows, None]
        places = self._at[rows, None] + self._forward[rows, None] * offsets
        points = from_planar(places, top).reshape(-1, 3)
        found = self._floor.heights(points, float((top - bottom).max())).reshape(places.shape)
        return np.where(found >= bottom, found, self._levels[rows, None] - _VOID)

    def placements(self, pinned: bool) -> Placements:
        body, ball, half, rows = self._body, self.ball, self._half, np.arange(len(self._at))
        sides = ball / 2 + 1j * half, ball / 2 - 1j * half
        sole = np.array([0, ball, *sides, -body.heel - _BEYOND_HEEL, body.tip + _BEYOND_TIP])
        offsets = np.append(sole, ball - (ball + body.heel) * _SWEEP)
        found = self._heights(rows, offsets)
        slopes, banks = (found[:, 1] - found[:, 0]) / ball, (found[:, 2] - found[:, 3]) / (2 * half)
        rises = found - found[:, :1] - slopes[:, None] * offsets.real
        rises -= banks[:, None] * offsets.imag
        uneven = np.abs(rises[:, : len(sole)]).max(axis=1) > _EVEN
        uneven |= np.hypot(slopes, banks) > _STEEPEST
        uneven |= np.abs(found[:, 0] - self._levels) > _OTHER_LEVEL[0]
        table = np.array([0j * rows, found[:, 0], slopes, banks])
        if uneven.any():
            table[:, uneven] = self._near_edges(rows[uneven], pinned)
        lost = table[1].real < self._levels - _VOID / 2
        table[:, lost] = 0.0
        table[1, lost] = self._levels[lost]
        height, slopes, banks = table[1:].real
        cramped = uneven | (rises.max(axis=1) > _LEDGE)
        return Placements(table[0], height, slopes, banks, cramped, lost)

    def bumps(self, shifts: Floats, heights: Floats, tilts: Floats) -> Floats:
        """Metres to raise each placed sole so that it rests on the bumps under it.

        Shifts and tilts (rise per metre) are ahead + i·left.
        """
        ahead = np.linspace(-self._body.heel, self._body.tip, _SOLE_PROBES)
        sole = np.concatenate([ahead, *(ahead[1:-1] + side * self._half for side in (1j, -1j))])
        found = self._heights(np.arange(len(shifts)), shifts[:, None] + sole)
        rises = found - heights[:, None] - (tilts[:, None] * sole.conj()).real
        return np.asarray(clamp((rises * (rises < _TALLEST_BUMP)).max(axis=1) - _SOLE_GIVE))

    def _near_edges(self, rows: Ints, pinned: bool) -> Floats:
        """(4, rows): the shift, height, slope and bank of each best placement."""
        placements, costs = self._along(rows, np.zeros(len(rows)), 0 if pinned else _SHIFTS)
        poor = np.flatnonzero(costs > _POOR)
        if len(poor) and not pinned:
            sideways = np.tile(_SIDEWAYS, len(poor))
            others, prices = self._along(rows[poor].repeat(len(_SIDEWAYS)), sideways, _SHIFTS)
            prices += _SIDEWAYS_COSTS[0] + _SIDEWAYS_COSTS[1] * np.abs(sideways)
            best = prices.reshape(len(poor), -1).argmin(axis=1)
            best += np.arange(len(poor)) * len(_SIDEWAYS)
            better = prices[best] < costs[poor]
            placements[:, poor[better]] = others[:, best[better]]
        return placements

    def _along(self, rows: Ints, sideways: Floats, most: int) -> tuple[Floats, Floats]:
        """Try each foot at every shift along itself. Returns the best placements and costs."""
        heel, tip = (round(length / _GRAIN) for length in (self._body.heel, self._body.tip))
        ankle, ball = heel + 2, heel + 2 + max(round(self.ball / _GRAIN), 2)
        toes = max(ball, ankle + tip - round(_LONGEST_TOES / _GRAIN))
        span = max(ankle + tip + 4, ball + 3)
        ahead = (np.arange(span + 2 * most) - ankle - most) * _GRAIN
        offsets = (ahead + 1j * self._half * np.array([[0], [1], [-1]])).ravel()
        lanes = self._heights(rows, offsets + 1j * sideways[:, None]).reshape(len(rows), 3, -1)
        # (lane, footstep, shift, probe along the foot)
        middle, left, right = sliding_window_view(lanes.swapaxes(0, 1), span, axis=2)
        arch = middle[..., ankle : ball + 1]
        slopes, banks = self._tilts(arch, left[..., ball], right[..., ball])
        rises = slopes[..., None] * (np.arange(span) - ankle) * _GRAIN
        under, tilt = middle - rises, (banks * self._half)[..., None]
        # The sole is rounded: its sides are shorter than its middle.
        sides = (np.maximum(left - tilt, right + tilt) - rises)[..., 4 : ankle + tip - 1]
        support = under[..., max(ball - 3, ankle) : toes + 1].max(axis=2)
        inside = (
            np.maximum(under[..., 2 : ankle + tip + 1].max(axis=2), sides.max(axis=2)) - support
        )
        inside = clamp(2 * (inside - 0.7 * _EVEN), 0, np.minimum(inside, _MOST_LIFT))
        hangs = under < support[..., None] - _LEDGE
        shifts = np.arange(-most, most + 1) * _GRAIN
        cost = np.abs(shifts) + _CUT_COST * np.minimum(inside, _COSTLIEST_CUT)
        cost += _RISER_COST * (under > support[..., None] + 2 * _LEDGE)[..., _ENDS].sum(axis=2)
        cost += np.min([hangs[..., at - 2 : at + 2] @ _OVERHANG for at in {ball, toes}], axis=0)
        cost += _HEEL_OVERHANG_COST * _GRAIN * hangs[..., :ball].sum(axis=2)
        away = np.abs(support + rises[..., ball] - self._levels[rows, None])
        cost += _LEVEL_COST * clamp(away - _OTHER_LEVEL[1])
        best = np.arange(len(rows)), cost.argmin(axis=1)
        shift, height = shifts[best[1]] + 1j * sideways, (support + inside)[best]
        return np.array([shift, height, slopes[best], banks[best]]), cost[best]

    def _tilts(self, arch: Floats, left: Floats, right: Floats) -> tuple[Floats, Floats]:
        """The slope from ankle to ball and the bank across the ball; level across an edge."""
        broken = np.abs(np.diff(arch)).max(axis=2) > _LEDGE
        slopes = (arch[..., -1] - arch[..., 0]) / ((arch.shape[2] - 1) * _GRAIN) * ~broken
        even = np.abs(left + right - 2 * arch[..., -1]) < _EVEN
        banks = (left - right) / (2 * self._half) * even
        return clamp(slopes, -_STEEPEST, _STEEPEST), clamp(banks, -_STEEPEST, _STEEPEST)
