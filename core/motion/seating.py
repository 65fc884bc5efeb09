"""Seats footprints on the ground: their height and tilt, and a shift to clear an edge."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats
from .actor import Actor
from .footsteps import Print
from .gait import Gait
from .signals import clamp, wrap
from .space import flat, raised
from .tuning import pick

_GRAIN = 0.015
"""Metres between the probes along a foot that is near an edge."""
_SHIFTS = 22
"""Grains that a print may move each way."""
_LEDGE = 0.022
"""A change between two such probes that is no slope."""
_EVEN = 0.01
"""Ground that stays this close to a plane under the whole foot needs no closer look."""
_STEEPEST = 0.9
_FURTHEST_PIN = 0.55


def seat(actor: Actor, gait: Gait, prints: list[Print], pinned: bool = False) -> None:
    """Set the height and tilt of prints, moving them along the foot where they are not pinned."""
    if actor.world.stage.movers and len(prints) > 1:
        for one in prints:
            seat(actor, gait, [one], pinned)
        return
    if not prints:
        return
    index = gait.index(np.array([one.over for one in prints]))
    levels = np.array([
        one.height if pinned else one.leap.floors[1] if one.leap else level
        for one, level in zip(prints, gait.travel.floor[index], strict=True)
    ])  # fmt: skip
    probes = _Probes(actor, gait, prints, levels)
    if probes.floor.is_level:
        shifts = slopes = banks = np.zeros(len(prints))
        heights = gait.travel.floor[index]
    else:
        shifts, heights, slopes, banks = probes.seats(pinned)
    level = np.abs(slopes) * (actor.body.heel + probes.ball) < pick(
        gait.params.foot_probe_tolerance, index
    )
    heights = heights + level * np.maximum(slopes * probes.ball, 0)
    level_across = np.abs(banks) * actor.body.foot_width < pick(
        gait.params.foot_probe_tolerance, index
    )
    uphill = probes.forward * (slopes * ~level + 1j * banks * ~level_across)
    normals = -uphill / np.sqrt(1 + np.abs(uphill) ** 2)
    moves = (shifts * probes.forward).tolist()
    for one, move, height, normal in zip(
        prints, moves, heights.tolist(), normals.tolist(), strict=True
    ):
        one.at, one.moved, one.height, one.normal = one.at + move, one.moved + move, height, normal


def pin(actor: Actor, gait: Gait, prints: dict[int, Print]) -> None:
    """Move the prints that the shot pins, by their number, as far as a leg can follow."""
    for wanted in actor.shot.pins:
        if (one := prints.get(wanted.step)) is None:
            continue
        point = actor.world.inward(np.array([wanted.at], float), max(one.down, 0))[0]
        move = complex(flat(point)) - one.planned
        if abs(move) > _FURTHEST_PIN:
            actor.warn(
                f"Footprint {wanted.step} is pinned too far from its step. Move or clear the pin."
            )
            move *= _FURTHEST_PIN / abs(move)
        one.at, one.moved, one.height = one.planned + move, move, float(point[2])
        if wanted.heading is not None:
            one.yaw += wrap(math.radians(wanted.heading) - one.yaw)
        seat(actor, gait, [one], pinned=True)


class _Probes:
    """The ground around some prints, in each foot's own directions."""

    def __init__(self, actor: Actor, gait: Gait, prints: list[Print], levels: Floats) -> None:
        self._body, self._levels = actor.body, levels
        self.floor = actor.world.floor(max(prints[0].down, 0))
        self.ball = min(float(actor.limbs.ball.mean()), 0.75 * actor.body.tip)
        self.forward = -1j * np.exp(1j * np.array([one.yaw for one in prints]))
        self._at = np.array([one.at for one in prints])
        self._above = float(np.mean(gait.params.foot_probe_height))
        self._below = float(np.mean(gait.params.foot_probe_depth))

    def _heights(self, rows: Floats, offsets: Floats) -> Floats:
        """(rows, offsets) at ahead + i·left from each ankle; a void counts as a deep hole."""
        levels = self._levels[rows, None]
        points = raised(
            self._at[rows, None] + self.forward[rows, None] * offsets, levels + self._above
        )
        found = self.floor.heights(points.reshape(-1, 3), self._above + self._below)
        return np.where(
            np.isnan(found).reshape(points.shape[:2]), levels - 10, found.reshape(points.shape[:2])
        )

    def seats(self, pinned: bool) -> Floats:
        """(4, prints): the shift ahead, the height, and the slope ahead and to the left."""
        body, ball, half = self._body, self.ball, 0.45 * self._body.foot_width
        offsets = np.array(
            [
                0,
                ball,
                ball / 2 + 1j * half,
                ball / 2 - 1j * half,
                -body.heel - 0.03,
                body.tip + 0.04,
            ]
        )
        found = self._heights(np.arange(len(self._at)), offsets)
        slopes, banks = (found[:, 1] - found[:, 0]) / ball, (found[:, 2] - found[:, 3]) / (2 * half)
        plane = found[:, :1] + slopes[:, None] * offsets.real + banks[:, None] * offsets.imag
        uneven = (np.abs(found - plane).max(axis=1) > _EVEN) | (np.hypot(slopes, banks) > _STEEPEST)
        uneven |= np.abs(found[:, 0] - self._levels) > 0.3
        seats = np.array([np.zeros(len(found)), found[:, 0], slopes, banks])
        if uneven.any():
            seats[:, uneven] = self._near_edges(
                np.flatnonzero(uneven), half, 0 if pinned else _SHIFTS
            )
        lost = seats[1] < self._levels - 5
        seats[:, lost] = 0.0
        seats[1, lost] = self._levels[lost]
        return seats

    def _near_edges(self, rows: Floats, half: float, most: int) -> Floats:
        """Try the foot at every shift, and keep the nearest where it is borne and touches no riser."""
        heel, tip = (int(length / _GRAIN - 0.3) for length in (self._body.heel, self._body.tip))
        ankle, ball = heel + 3, heel + 3 + max(round(self.ball / _GRAIN), 2)
        span = max(ankle + tip + 5, ball + 3)
        ahead = (np.arange(span + 2 * most) - ankle - most) * _GRAIN
        lanes = self._heights(rows, (ahead + 1j * half * np.array([[0], [1], [-1]])).ravel())
        # (lane, print, shift, probe along the foot)
        under = sliding_window_view(lanes.reshape(len(rows), 3, -1).swapaxes(0, 1), span, axis=2)
        middle = under[0]
        broken = np.abs(np.diff(middle[..., ankle : ball + 1])).max(axis=2) > _LEDGE
        slopes = np.where(
            broken, 0.0, (middle[..., ball] - middle[..., ankle]) / ((ball - ankle) * _GRAIN)
        )
        slopes = clamp(slopes, -_STEEPEST, _STEEPEST)
        lefts, rights = (
            under[1, ..., ball] - middle[..., ball],
            middle[..., ball] - under[2, ..., ball],
        )
        banks = np.where(np.abs(lefts - rights) < _EVEN, (lefts + rights) / (2 * half), 0.0)
        banks = clamp(banks, -_STEEPEST, _STEEPEST)
        sole = middle[..., ball, None] + slopes[..., None] * (np.arange(span) - ball) * _GRAIN
        tilt = (banks * half)[..., None]
        poke = np.maximum(np.maximum(under[1] - tilt, under[2] + tilt), middle) - sole
        hangs = middle - sole < -_LEDGE
        inside = clamp(poke[..., ankle - heel : ankle + tip + 1].max(axis=2), 0, 0.3)
        inside = clamp(2 * (inside - _EVEN), 0, inside)
        shifts = np.arange(-most, most + 1) * _GRAIN
        cost = (
            np.abs(shifts) + 10 * np.minimum(inside, 0.06) + 0.15 * (poke.max(axis=2) > 2 * _LEDGE)
        )
        cost += 0.25 * hangs[..., ball - 2 : ball + 2].sum(axis=2) + 0.6 * _GRAIN * hangs[
            ..., :ball
        ].sum(axis=2)
        cost += 2.0 * clamp(np.abs(middle[..., ball] - self._levels[rows, None]) - 0.28)
        best = np.arange(len(rows)), cost.argmin(axis=1)
        return np.array(
            [shifts[best[1]], sole[..., ankle][best] + inside[best], slopes[best], banks[best]]
        )
