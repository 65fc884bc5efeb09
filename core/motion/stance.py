"""A foot on the ground: down on the heel, flat, and off over the ball."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from .actor import Actor
from .footsteps import LONG_AGO, Print
from .gait import Gait
from .signals import RATE, clamp, ease, mix, turn_by
from .space import flat, raised
from .tuning import pick

_NEVER = 1e7
_BALL_FIRST = math.radians(-22)
"""The pitch of a foot that lands from a jump, down a stair or backwards."""
_MOST_TWIST = math.radians(25)
"""How far the body turns over a flat foot before the foot pivots after it."""


class Sole(NamedTuple):
    """Which way a foot lies, apart from its own roll."""

    yaw: Floats
    slope: Floats
    """Radians by which the ground tips its toes down."""
    bank: Floats

    def offset(self, ahead: Any, up: Any) -> tuple[Floats, Floats]:
        """x + iy and z of a step along the sole and off it."""
        if not (self.slope.any() or self.bank.any()):
            return -1j * ahead * turn_by(self.yaw), up + 0 * self.yaw
        tipped, bank = (ahead + 1j * up) * turn_by(-self.slope), turn_by(self.bank)
        local = tipped.imag * bank.imag - 1j * tipped.real
        return local * turn_by(self.yaw), tipped.imag * bank.real


def sole_on(normal: Floats, yaw: Floats) -> Sole:
    if not normal.any():
        return Sole(yaw, np.zeros(yaw.shape), np.zeros(yaw.shape))
    local = normal * turn_by(-yaw)
    return Sole(
        yaw, -np.arcsin(local.imag), np.arctan2(local.real, np.sqrt(1 - np.abs(local) ** 2))
    )


def ankle_from_ball(
    actor: Actor, side: Ints, sole: Sole, pitch: Floats, toe: Floats
) -> tuple[Floats, Floats]:
    """From the ground under the ball to the ankle of a foot that rests on its heel or its toes."""
    limbs, heel, tip = actor.limbs, actor.body.heel, actor.body.tip
    ball, joint, ankle = limbs.ball[side, 0], limbs.ball_height[side, 0], limbs.ankle[side, 0]
    # Points are ahead + i·up in the foot's own plane.
    turn = turn_by(pitch)
    toe_joint = tip + (ball - tip + 1j * joint) * turn_by(pitch + toe)
    on_toes = toe_joint + (1j * (ankle - joint) - ball) * turn
    point = np.where(pitch > 0, (heel + 1j * ankle) * turn - heel, on_toes)
    return sole.offset(point.real - ball, point.imag)


@dataclass(eq=False)
class Foot:
    """Feet at some moments. Places are x + iy."""

    place: Floats
    height: Floats
    """Of the ankle."""
    sole: Sole
    pitch: Floats
    """Toes up from the sole."""
    toe: Floats
    """The toes' bend up from the foot."""


class Stances:
    """The prints of a window as arrays, the left foot's first, and how a foot rolls over each."""

    def __init__(self, actor: Actor, gait: Gait, prints: list[Print]) -> None:
        self._actor = actor
        self.prints = prints = sorted(prints, key=lambda one: one.side)
        self.side = np.array([one.side for one in prints])
        self.at, self.normal, self.moved = np.array([(p.at, p.normal, p.moved) for p in prints]).T
        rows = [
            (p.height, p.yaw, p.down, min(p.up, _NEVER), p.over, p.leap is not None) for p in prints
        ]
        self.height, self.yaw, self.down, self.up, self.over, leapt = np.array(rows).T
        self.leapt: Mask = leapt > 0
        """Whether the foot comes to each print from a jump."""
        # The first prints have been stood on for ever, but nothing stirs before the first tick.
        self._stay = self.up - np.where(self.down > LONG_AGO, self.down, self.over)
        self.cycle = 2 * RATE / gait.cadence[gait.index(self.down)]
        offset, rise = sole_on(self.normal, self.yaw).offset(actor.limbs.ball[self.side, 0], 0.0)
        self.ball, self.ball_height = self.at + offset, self.height + rise
        self.rise = np.append(0, np.diff(self.height) * (np.diff(self.side) == 0))
        """From the same foot's print before."""
        level = np.abs(self.normal) < 0.06
        self.stepped = level & np.roll(level, 1)
        """Whether that rise is by steps, and not by a slope."""
        # A long foot on a short leg cannot roll as far.
        ball = float(actor.limbs.ball.mean())
        self._size = min(1.0, 0.17 / ball) ** 0.8
        self._tiptoe = min(max(0.13 - ball, 0.0), 0.03) / max(actor.body.tip - ball, 0.08)
        self._landings(gait)
        self._departures(gait)
        lefts = int((self.side == 0).sum())
        self.row: Ints = np.array([
            np.maximum(np.searchsorted(self.down[:lefts], gait.ticks, "right") - 1, 0),
            np.maximum(np.searchsorted(self.down[lefts:], gait.ticks, "right") - 1, 0) + lefts,
        ])  # fmt: skip
        """(2, ticks): the print that each foot is on or has last left."""
        self.planted: Mask = gait.ticks <= self.up[self.row]

    def _ahead(self, gait: Gait, index: Ints) -> Floats:
        return np.asarray(-((self.at - gait.travel.place[index]) * turn_by(-self.yaw)).imag)

    def _landings(self, gait: Gait) -> None:
        params, index = gait.params, gait.index(self.down)
        ahead = self._ahead(gait, index)
        walking = pick(params.heel_strike_angle, index) * clamp((ahead + 0.02) / 0.3)
        strike = mix(walking, pick(params.run_heel_strike_angle, index), gait.run[index])
        strike = mix(
            strike * (1 - 0.5 * clamp(gait.crouch[index])), _BALL_FIRST, ease(-ahead, 0.03, 0.3)
        )
        dropped, climbed = ease(np.array([-self.rise, self.rise]), 0.04, 0.15) * self.stepped
        strike = mix(strike * (1 - climbed), _BALL_FIRST, np.maximum(dropped, self.leapt))
        uphill = clamp(-sole_on(self.normal, self.yaw).slope * 3)
        self.strike = (
            strike
            * min(self._size, 0.09 / max(self._actor.body.heel, 0.01))
            * (1 - uphill * (strike > 0))
        )
        planting = (
            pick(params.plant_fraction, index) * self.cycle * (1 + clamp(strike / _BALL_FIRST))
        )
        self._planting = np.minimum(np.where(self.leapt, 7, planting), 0.4 * self._stay)

    def _departures(self, gait: Gait) -> None:
        params, index = gait.params, gait.index(self.up)
        behind, run = -self._ahead(gait, index), gait.run[index]
        stride = clamp((behind - 0.02) / 0.47, 0.14, 1.0) * (1 - 0.25 * clamp(gait.crouch[index]))
        lift = mix(
            pick(params.heel_lift_angle, index), pick(params.run_heel_lift_angle, index), run
        )
        leaping = np.append(self.leapt[1:] & (self.side[1:] == self.side[:-1]), False)
        lift = np.where(
            leaping,
            np.maximum(pick(params.jump_toe_off, index), lift * stride * (behind > 0.2)),
            lift * stride,
        )
        self._run = run
        self.lift = lift * self._size
        self.stride = stride * ~leaping
        """How full a step each foot leaves for, from 0 to 1."""
        cycle = 2 * RATE / gait.cadence[index]
        lifting = (
            mix(1.58, 1.45, run) * pick(params.lift_fraction, index) * cycle * mix(0.6, 1.0, stride)
        )
        self._lifting = np.minimum(np.where(leaping, 12, lifting), 0.75 * self._stay)
        self._lifting = np.maximum(self._lifting, 1e-3)
        twist = gait.stance_heading[index] - self.yaw
        self._pivot = (
            (twist - clamp(twist, -_MOST_TWIST, _MOST_TWIST))
            * (np.abs(self.normal) < 0.3)
            * self._actor.limbs.has_toes
        )
        self._pivot *= [not one.cramped for one in self.prints]
        self._pivoting = np.maximum(np.minimum(self._stay - self._planting, 36), 1e-3)

    def leaving(self, rows: Ints, ticks: Floats) -> Floats:
        """How far through the rise of its heel each foot is."""
        return np.asarray(clamp(1 - (self.up[rows] - ticks) / self._lifting[rows], 0, 1.1))

    def foot(self, rows: Ints, ticks: Floats) -> Foot:
        """Feet on their prints. Past either end of a rest, the roll carries on a little."""
        landing = clamp(
            1 - (ticks - self.down[rows]) / np.maximum(self._planting[rows], 1e-3), 0, 1.1
        )
        leaving = self.leaving(rows, ticks)
        pitch = self.strike[rows] * landing**2 - self.lift[rows] * leaving**2 * mix(
            leaving, 1.0, self._run[rows]
        )
        yaw = self.yaw[rows]
        if self._pivot.any():
            # The heel comes off the ground before it swings round.
            pivot, progress = self._pivot[rows], (ticks - self.up[rows]) / self._pivoting[rows]
            pitch -= 0.08 * ease(np.abs(pivot), 0, 0.02) * ease(progress, -1, -0.7)
            yaw = yaw + pivot * ease(progress, -0.88, 0)
        sole = sole_on(self.normal[rows], yaw)
        # A foot with a short instep gains the reach that it lacks by leaving from its toe tips.
        toe = np.maximum(-pitch, 0) * (
            1
            - self._tiptoe
            * (self._pivot[rows] == 0)
            * clamp((ticks - self.up[rows]) / 4 + 1, 0, 2) ** 2
        )
        offset, rise = ankle_from_ball(self._actor, self.side[rows], sole, pitch, toe)
        ball, height = self.balls(rows, ticks)
        return Foot(
            ball + offset,
            height + rise,
            sole,
            pitch,
            toe,
        )

    def balls(self, rows: Ints, ticks: Floats) -> tuple[Floats, Floats]:
        """x + iy and z of the ground under the balls of the feet, which goes with moving ground."""
        if not self._actor.world.stage.movers:
            return self.ball[rows], self.ball_height[rows]
        slip = self._actor.world.slip(raised(self.ball, self.ball_height), self.down, rows, ticks)
        return self.ball[rows] + flat(slip), self.ball_height[rows] + slip[..., 2]

    def stride_phase(self, ticks: Floats) -> Floats:
        """Strides made: whole as the left foot lands, and a half as the right does."""
        order = np.argsort(self.down, kind="stable")
        order = order[self.down[order] > -_NEVER / 20]
        times: list[float] = []
        phases: list[float] = []
        for side, down, cycle in zip(
            *(a[order].tolist() for a in (self.side, self.down, self.cycle)), strict=True
        ):
            phase = side / 2 if not phases else phases[-1] + 1 - (phases[-1] - side / 2) % 1
            if not times or down - times[-1] > 1.2 * cycle:
                # After a pause the rhythm picks up a step before the foot lands.
                if times:
                    times.append(times[-1] + 0.3 * cycle)
                    phases.append(phases[-1] + 0.3)
                    phase += 1
                times.append(down - 0.7 * cycle)
                phases.append(phase - 0.7)
            times.append(max(down, times[-1] + 0.2 * cycle))
            phases.append(phase)
        if not times:
            return np.zeros(len(ticks))
        return np.interp(ticks, [*times, times[-1] + cycle], [*phases, phases[-1] + 1])
