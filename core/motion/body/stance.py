"""A foot on the ground: down on the heel, flat, and off over the ball."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...math.filters import RATE
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import from_planar, phasor, to_planar
from ..data.context import Context
from ..data.footstep import LONG_AGO, Footstep
from ..data.gait import Gait
from ..data.kinematics import Sole, ankle_from_ball, sole_on
from ..data.parameters import pick
from ..data.timeline import Timeline
from .heels import Departures, Heels

_NEVER = 1e7
_BALL_FIRST = math.radians(-22)
"""The pitch of a foot that lands from a jump, down a stair or backwards."""
_FULL_SWING = (0.3, 1.0)
"""Metres of the coming swing, a rise counting threefold, over which a knee must start to fold."""
_LEVEL = 0.06
"""The sine of the steepest slope that counts as a tread."""
_MOST_TWIST = math.radians(25)
"""How far the body turns over a flat foot before the foot pivots after it."""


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

    def __init__(
        self, context: Context, timeline: Timeline, gait: Gait, footsteps: list[Footstep]
    ) -> None:
        self._context, self._timeline = context, timeline
        self.footsteps = footsteps = sorted(footsteps, key=lambda one: one.side)
        self.side = np.array([one.side for one in footsteps])
        self.at, self.normal, self.moved = np.array(
            [(p.at, p.normal, p.moved) for p in footsteps]
        ).T
        rows = [
            (p.height, p.yaw, p.strike, min(p.toe_off, _NEVER), p.midstance, p.jump is not None)
            for p in footsteps
        ]
        self.height, self.yaw, self.strike, self.toe_off, self.midstance, from_jump = np.array(
            rows
        ).T
        self.is_hop: Mask = np.array([one.is_hop for one in footsteps])
        self.from_jump: Mask = from_jump > 0
        """Whether the foot comes to each print from a jump."""
        # The first prints have been stood on for ever, but nothing stirs before the first tick.
        self._stay = self.toe_off - np.where(self.strike > LONG_AGO, self.strike, self.midstance)
        self.cycle = 2 * RATE / gait.cadence[gait.index(self.strike)]
        offset, rise = sole_on(self.normal, self.yaw).offset(context.limbs.ball[self.side, 0], 0.0)
        self.ball, self.ball_height = self.at + offset, self.height + rise
        self.rise = np.append(0, np.diff(self.height) * (np.diff(self.side) == 0))
        """From the same foot's print before."""
        self.swing = self.strike - np.roll(self.toe_off, 1)
        """Ticks in the air before each print; meaningless for a foot's first."""
        level = np.abs(self.normal) < _LEVEL
        self.stepped = level & np.roll(level, 1)
        """Whether that rise is by steps, and not by a slope."""
        # A long foot on a short leg cannot roll as far.
        ball = float(context.limbs.ball.mean())
        self._size = min(1.0, 0.17 / ball) ** 0.8
        self._tiptoe = min(max(0.13 - ball, 0.0), 0.03) / max(context.body.tip - ball, 0.08)
        self._landings(gait)
        self._departures(gait)
        prints = (self.side, self.at, self.rise, self.toe_off, self._stay, self.cycle, self.is_hop)
        leaving = Departures(*prints, self.stride > 0)
        self.heels = Heels(context.limbs, gait, timeline.strides(gait.ticks), leaving, self._size)
        lefts = int((self.side == 0).sum())
        self.row: Ints = np.array([
            np.maximum(np.searchsorted(self.strike[:lefts], gait.ticks, "right") - 1, 0),
            np.maximum(np.searchsorted(self.strike[lefts:], gait.ticks, "right") - 1, 0) + lefts,
        ])  # fmt: skip
        """(2, ticks): the print that each foot is on or has last left."""
        self.planted: Mask = gait.ticks <= self.toe_off[self.row]

    def _ahead(self, gait: Gait, index: Ints) -> Floats:
        return np.asarray(-((self.at - gait.travel.place[index]) * phasor(-self.yaw)).imag)

    def _landings(self, gait: Gait) -> None:
        params, index = gait.params, gait.index(self.strike)
        ahead = self._ahead(gait, index)
        walking = pick(params.heel_strike_angle, index) * clamp((ahead + 0.02) / 0.3)
        strike = lerp(walking, pick(params.run_heel_strike_angle, index), gait.run[index])
        strike *= gait.shape.at("heel_strike_gain", self.side, index)
        strike = lerp(
            strike * (1 - 0.5 * clamp(gait.crouch[index])),
            _BALL_FIRST,
            smoothstep(-ahead, 0.03, 0.3),
        )
        dropped, climbed = smoothstep(np.array([-self.rise, self.rise]), 0.04, 0.15) * self.stepped
        strike = lerp(strike * (1 - climbed), _BALL_FIRST, np.maximum(dropped, self.from_jump))
        uphill = clamp(-sole_on(self.normal, self.yaw).slope * 3)
        self._strike_pitch = (
            strike
            * min(self._size, 0.09 / max(self._context.body.heel, 0.01))
            * (1 - uphill * (strike > 0))
        )
        planting = (
            pick(params.plant_fraction, index) * self.cycle * (1 + clamp(strike / _BALL_FIRST))
        )
        self._planting = np.minimum(np.where(self.from_jump, 7, planting), 0.4 * self._stay)

    def _departures(self, gait: Gait) -> None:
        params, index = gait.params, gait.index(self.toe_off)
        behind, run = -self._ahead(gait, index), gait.run[index]
        stride = clamp((behind - 0.02) / 0.47, 0.14, 1.15) * (1 - 0.25 * clamp(gait.crouch[index]))
        lift = lerp(
            pick(params.heel_lift_angle, index), pick(params.run_heel_lift_angle, index), run
        )
        lift *= gait.shape.at("heel_lift_gain", self.side, index)
        leaping = np.append(self.from_jump[1:] & (self.side[1:] == self.side[:-1]), False)
        lift = np.where(
            leaping,
            np.maximum(pick(params.jump_toe_off, index), lift * stride * (behind > 0.2)),
            lift * stride,
        )
        self._run = run
        self.lift = lift * self._size
        onward = np.append(np.abs(np.diff(self.at)) + 3 * np.maximum(np.diff(self.height), 0), 0)
        self.stride = np.maximum(stride, smoothstep(onward, *_FULL_SWING)) * ~leaping
        """How full a step each foot leaves for, from 0 to 1."""
        cycle = 2 * RATE / gait.cadence[index]
        lifting = (
            gait.shape.at("heel_rise_time", self.side, index)
            * pick(params.lift_fraction, index)
            * cycle
            * lerp(0.6, 1.0, stride)
        )
        self._lifting = np.minimum(np.where(leaping, 12, lifting), 0.75 * self._stay)
        self._lifting = np.maximum(self._lifting, 1e-3)
        twist = gait.stance_heading[index] - self.yaw
        self._pivot = (
            (twist - clamp(twist, -_MOST_TWIST, _MOST_TWIST))
            * (np.abs(self.normal) < 0.3)
            * self._context.limbs.has_toes
        )
        self._pivot *= [not one.cramped for one in self.footsteps]
        self._pivoting = np.maximum(np.minimum(self._stay - self._planting, 36), 1e-3)

    def leaving(self, rows: Ints, ticks: Floats) -> Floats:
        """How far through the rise of its heel each foot is."""
        return np.asarray(clamp(1 - (self.toe_off[rows] - ticks) / self._lifting[rows], 0, 1.1))

    def foot(self, rows: Ints, ticks: Floats) -> Foot:
        """Feet on their prints. Past either end of a rest, the roll carries on a little."""
        landing = clamp(
            1 - (ticks - self.strike[rows]) / np.maximum(self._planting[rows], 1e-3), 0, 1.1
        )
        leaving = self.leaving(rows, ticks)
        lift = self.lift[rows] * leaving**2 * lerp(leaving, 1.0, self._run[rows])
        pitch = self.heels.pitch(self._strike_pitch[rows] * landing**2, lift, rows, ticks)
        yaw = self.yaw[rows]
        if self._pivot.any():
            # The heel comes off the ground before it swings round.
            pivot, progress = self._pivot[rows], (ticks - self.toe_off[rows]) / self._pivoting[rows]
            pitch -= 0.08 * smoothstep(np.abs(pivot), 0, 0.02) * smoothstep(progress, -1, -0.7)
            yaw = yaw + pivot * smoothstep(progress, -0.88, 0)
        sole = sole_on(self.normal[rows], yaw)
        # A foot with a short instep gains the reach that it lacks by leaving from its toe tips.
        toe = np.maximum(-pitch, 0) * (
            1
            - self._tiptoe
            * (self._pivot[rows] == 0)
            * clamp((ticks - self.toe_off[rows]) / 4 + 1, 0, 2) ** 2
        )
        offset, rise = ankle_from_ball(
            self._context.body, self._context.limbs, self.side[rows], sole, pitch, toe
        )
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
        if not self._context.stage.movers:
            return self.ball[rows], self.ball_height[rows]
        slip = self._timeline.base.slip(
            from_planar(self.ball, self.ball_height), self.strike, rows, ticks
        )
        return self.ball[rows] + to_planar(slip), self.ball_height[rows] + slip[..., 2]

    def stride_phase(self, ticks: Floats) -> Floats:
        """Strides made: whole as the left foot lands, and a half as the right does."""
        order = np.argsort(self.strike, kind="stable")
        order = order[(self.strike[order] > -_NEVER / 20) & ~self.is_hop[order]]
        times: list[float] = []
        phases: list[float] = []
        for side, down, cycle in zip(
            *(a[order].tolist() for a in (self.side, self.strike, self.cycle)), strict=True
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
