"""How one body rests on one seat: its hips, feet, lean and hands.

Everything is in the seat's own frame: places are left + i·back of the middle of its front edge,
and heights are above its surface.
"""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats
from ...body import REFERENCE_LEG, Flesh
from ...math.interpolation import clamp
from ...math.planar import from_planar, to_planar
from ...math.two_bone_ik import bend_at
from ...terrain.seats import BACK_HEIGHTS, Seat
from ...terrain.survey import AHEAD, BACK, Survey
from ..data.context import Context
from ..data.kinematics import arm_length
from ..data.sitting import FootRest, Station
from .rising import TOE_OUT

_KNEE_GIVE, _MOST_FLOAT = 0.012, 0.022
"""Metres that a table may press a lap in by, and that a seat's edge may lift the hips by."""
_CALF, _KNEE, _TAPER = 0.12, 0.06, 0.75
"""Metres from the front edge to the knee joint and from there to its skin, and the thigh's
thickness at the knee against that at its middle."""
_BACKLESS_DEPTH, _BEHIND, _LEAST_DEPTH = 0.26, 0.13, 0.08
"""How far in the hips go without a back, what they leave behind them, and the least."""
_STEEPEST_THIGH, _HANGING_THIGH, _MOST_HEEL = 0.08, 0.05, 0.065
"""Radians that a thigh slopes down before the heel lifts and once the foot hangs, and metres."""
_HANGING_FOOT, _FOOT_CLEARANCE = 0.45, 0.02
_ANKLES_AHEAD = 0.04 * np.arange(12)
_EASY_KNEE, _MOVING_FEET = math.radians(95), 0.3
"""The bend that people rest with, and by how many radians nearer they must get to move a foot."""
_SPREAD = 0.025
"""Metres that each ankle is outside its hip joint."""
_UPRIGHT, _AT_TABLE, _RECLINED = math.radians(5), math.radians(9), math.radians(-24)
_SLUMP = 0.03
"""Metres that a seated back is rounder than a standing one."""
_ON_TABLE, _TABLE_WIDTH, _TABLE_REACH = 0.13, 0.15, (0.36, 0.52)
"""Metres: of a palm past the edge, from the middle, and the least and most ahead of the hips."""
_ON_ARM, _ARM_END = 0.27, 0.08
"""Metres of a palm ahead of the hips, and at the least behind the front edge."""
_EASY_ARM = 0.97
LEVEL = 0.03
"""Metres within which a floor is level."""


class NoRoomError(Exception):
    """Why a seat will not do, and the remedy, as the end of a sentence that names it."""


@dataclass(frozen=True, eq=False)
class SeatFit:
    context: Context
    seat: Seat
    room: Survey
    """The seat and all round it, in the seat's frame."""

    @cached_property
    def flesh(self) -> Flesh:
        """In metres."""
        return Flesh(*(REFERENCE_LEG * share for share in self.context.body.flesh))

    @cached_property
    def half_width(self) -> float:
        """From the middle to each ankle."""
        return float(np.abs(self.context.limbs.hip_joints[:, 0]).mean()) + _SPREAD

    @cached_property
    def bones(self) -> tuple[float, float, float]:
        """The thigh, the shin and the ankle's height."""
        limbs = self.context.limbs
        return float(limbs.thigh.mean()), float(limbs.shin.mean()), float(limbs.ankle.mean())

    @cached_property
    def heel_rise(self) -> float:
        """Metres by which the floor is too far down for a flat foot."""
        thigh, shin, ankle = self.bones
        knee = self.flesh.seat - thigh * math.sin(_STEEPEST_THIGH)
        return max(knee - shin - ankle + self.seat.height, 0.0)

    @property
    def hangs(self) -> bool:
        return self.heel_rise > min(_MOST_HEEL, self.context.limbs.ball.mean() / 2)

    def heel_pitch(self, rise: float) -> float:
        """Toes up, of a foot whose ankle is lifted by some metres."""
        limbs = self.context.limbs
        lever = complex(limbs.ball.mean(), (limbs.ankle - limbs.ball_height).mean())
        return cmath.phase(lever) - math.asin(min((lever.imag + rise) / abs(lever), 0.95))

    def feet(
        self, ankles: complex, floor: float, heading: float, pitch: float = 0.0, moved: float = 1.0
    ) -> tuple[FootRest, FootRest]:
        """Both feet, either side of a place."""

        def foot(side: int) -> FootRest:
            yaw = heading + (1 - 2 * side) * TOE_OUT
            at = ankles + (1 - 2 * side) * self.half_width * cmath.exp(1j * heading)
            at += AHEAD * self.context.limbs.ball[side, 0] * cmath.exp(1j * yaw)
            return FootRest(at.real, at.imag, floor, yaw, pitch, 0.0, moved)

        return foot(0), foot(1)

    def hips_height(self, place: complex, heading: float, slope: float) -> tuple[float, float]:
        """With the thighs sloping down by some radians; and how much of that their edge adds."""
        flesh, thigh = self.flesh, self.bones[0]
        along = np.linspace(0, thigh - _CALF, 17)
        lanes = (self.half_width - _SPREAD) * np.array([[1], [-1]]) + AHEAD * along
        places = place + lanes * cmath.exp(1j * heading)
        surface = np.fmax.reduce(self.room.heights(places[None], _CALF, 2 * _CALF)[0])
        knots = [flesh.seat, flesh.seat, flesh.thigh, _TAPER * flesh.thigh]
        under = np.interp(along, thigh * np.array([0, 0.25, 0.5, 1]), knots)
        resting = np.nan_to_num(np.fmax.reduce(surface[:3])) + flesh.seat
        lifted = np.fmax.reduce(surface + under + along * math.tan(slope))
        return float(np.fmax(resting, lifted)), float(np.fmax(lifted - resting, 0))

    def station(self, place: complex, heading: float, ankles: complex, moves: bool) -> Station:
        """Seated on a place, with the feet at `ankles` or, if it `moves` them, further out."""
        thigh, shin, ankle = self.bones
        ahead = AHEAD * cmath.exp(1j * heading)
        hips = from_planar(place, self.hips_height(place, heading, self._slope)[0])
        if self.hangs:
            knee = hips + thigh * from_planar(ahead * math.cos(_HANGING_THIGH), -_HANGING_THIGH)
            spots, soles = np.array([to_planar(knee)]), np.array([knee[2] - shin - ankle])
        else:
            spots = ankles + ahead * _ANKLES_AHEAD[: None if moves else 1]
            soles = self._floors(spots, ahead)
        spans = (spots - place) / ahead
        legs = spans.real + 1j * (soles + ankle + self.heel_rise * (not self.hangs) - hips[2])
        bends = bend_at(thigh, shin, np.abs(legs))
        knees = thigh * np.exp(1j * (np.angle(legs) + np.angle(thigh + shin * np.exp(1j * bends))))
        costs = np.abs(bends - _EASY_KNEE) + _MOVING_FEET * (np.arange(len(spots)) > 0)
        costs[~self._has_room(hips, heading, knees, legs) | (np.abs(legs) > thigh + shin)] = np.inf
        best = int(np.argmin(np.nan_to_num(costs, nan=np.inf, posinf=np.inf)))
        if not np.isfinite(costs[best]):
            raise NoRoomError(
                "there is no room for the legs. Move what is in front of it, or raise the table."
            )
        if self.hangs:
            return Station(hips, heading, self._hanging(complex(spots[0]), soles[0], heading))
        pitch = self.heel_pitch(self.heel_rise)
        return Station(hips, heading, self.feet(complex(spots[best]), soles[best], heading, pitch))

    @property
    def _slope(self) -> float:
        if self.hangs:
            return _HANGING_THIGH
        thigh, shin, ankle = self.bones
        drop = self.flesh.seat + self.seat.height - shin - ankle - self.heel_rise
        return math.asin(clamp(drop / thigh, -1 / 2, 1 / 2))

    def _floors(self, ankles: Floats, ahead: complex) -> Floats:
        """Under each pair of feet; NaN where it is not level."""
        body = self.context.body
        sole = ahead * (np.array([[-body.heel], [body.ball]]) + 1j * self.half_width * np.r_[1, -1])
        found = self.room.heights((ankles[:, None] + sole.ravel())[None], -LEVEL, REFERENCE_LEG)[0]
        return np.where(np.ptp(found, axis=1) < 2 * LEVEL, found.mean(axis=1), np.nan)

    def _has_room(self, hips: Floats, heading: float, knees: Floats, ankles: Floats) -> Floats:
        """For each pair of legs, whose joints are ahead + i·up of the hips."""
        knees, ankles, turn = np.nan_to_num(knees), np.nan_to_num(ankles), cmath.exp(1j * heading)
        lanes = to_planar(hips) + self.half_width * turn * np.array([1, -1])[:, None, None]
        thighs = knees[:, None] * np.array([0.45, 0.7, 0.9, 1.05])
        tops = hips[2] + thighs.imag + self.flesh.lap * np.array([1, 1, _TAPER, _TAPER / 2])
        above = self.room.overhead((lanes + AHEAD * turn * thighs.real)[None], 2 * LEVEL, 1 / 2)[0]
        parts = np.stack([knees, (knees + ankles) / 2, ankles], axis=1)
        fronts = np.array([_KNEE, _KNEE, self.context.body.tip - LEVEL])
        starts = lanes + AHEAD * turn * (parts.real - _KNEE / 2)
        # The knees' rays start on the seat, to meet whatever the thighs would have to go through.
        starts[..., 0], fronts = lanes[..., 0], fronts + _KNEE / 2 + 0 * parts.real
        fronts[:, 0] = knees.real + _KNEE
        heights = hips[2] + parts.imag
        heights[:, 0] = np.maximum(heights[:, 0], 2 * LEVEL)
        free = self.room.free(starts[None], heights, AHEAD * turn, REFERENCE_LEG)[0]
        return np.asarray(
            (above > tops - _KNEE_GIVE).all(axis=(0, 2)) & (free > fronts).all(axis=(0, 2))
        )

    def _hanging(self, ankles: complex, sole: float, heading: float) -> tuple[FootRest, FootRest]:
        """The toes droop as far as the floor lets them."""
        body, gap = self.context.body, sole + self.seat.height - _FOOT_CLEARANCE
        droop = min(_HANGING_FOOT, math.asin(clamp(gap / body.tip)))
        ball = sole - self.context.limbs.ball.mean() * math.sin(droop)
        ankles += BACK * cmath.exp(1j * heading) * self.bones[2] * math.sin(droop)
        left, right = self.feet(ankles, ball, heading, -droop)
        return left._replace(hangs=1.0), right._replace(hangs=1.0)

    @cached_property
    def depth(self) -> float:
        """How far behind the edge the hips rest: against the back, if the thighs allow."""
        seat, flesh = self.seat, self.flesh
        behind = min(seat.back[:2].min() - flesh.rump, seat.back.min() - flesh.back)
        if not np.isfinite(behind):
            behind = _BACKLESS_DEPTH
        depth = max(min(behind, seat.depth - _BEHIND, self.bones[0] - _CALF), _LEAST_DEPTH)
        nearest = _LEAST_DEPTH if seat.table is None else flesh.belly + LEVEL - seat.table[0]
        if nearest > depth + LEVEL:
            raise NoRoomError(f"it is too far under the table. {self.pull_out(nearest - depth)}")
        # Thighs that slope press on the edge, so people sit further forward.
        while depth - LEVEL > max(nearest, _LEAST_DEPTH):
            if self.hips_height(BACK * depth, 0.0, self._slope)[1] < _MOST_FLOAT:
                break
            depth -= LEVEL
        return float(depth)

    def pull_out(self, metres: float) -> str:
        return f"Pull it out by {(metres + LEVEL) * self.room.size:.2g} units or more."

    @cached_property
    def _table(self) -> tuple[float, float] | None:
        """How far ahead of the hips the palms lie on a table that is near enough, and how high."""
        if self.seat.table is None:
            return None
        ahead = max(self.depth + self.seat.table[0] + _ON_TABLE, _TABLE_REACH[0])
        return (ahead, self.seat.table[1]) if ahead < _TABLE_REACH[1] + _ON_TABLE else None

    @cached_property
    def lean(self) -> float:
        """Radians forward at rest: over a table, against the back, or upright."""
        if self._table is not None:
            return _AT_TABLE + max(self._table[0] - _TABLE_REACH[1] + _ON_TABLE, 0.0)
        gaps = self.seat.back - self.depth - self.flesh.back - _SLUMP
        leans = -np.arctan2(gaps, BACK_HEIGHTS - self.flesh.seat / 2)
        lean = float(leans[2:].max())
        return float(clamp(lean, _RECLINED, _UPRIGHT)) if lean > 3 / 2 * _RECLINED else _UPRIGHT

    def palms(self, hips: Floats) -> tuple[Floats | None, ...]:
        """Where each hand rests, on a table or an arm that it reaches; None for the thigh."""
        body, found = self.context.body, []
        for sign, arm in zip((1, -1), self.seat.arms, strict=True):
            aside, _, up = body.joints["upper_arm.L"] - body.joints["hips"]
            shoulder = hips + from_planar(
                sign * aside + AHEAD * up * math.sin(self.lean), up * math.cos(self.lean)
            )
            points = []
            if self._table is not None:
                # People seldom lay both hands alike.
                ahead = self._table[0] - sign * LEVEL / 2
                points.append((sign * _TABLE_WIDTH + BACK * (self.depth - ahead), self._table[1]))
            if arm is not None:
                points.append((sign * arm[0] + BACK * max(self.depth - _ON_ARM, _ARM_END), arm[1]))
            palms = (from_planar(*point) for point in points)
            reach = _EASY_ARM * arm_length(body)
            found.append(next((p for p in palms if np.linalg.norm(p - shoulder) < reach), None))
        return tuple(found)
