"""A take whose travel and step times are laid down beforehand, so that clips join on the beat.

Times are ticks, and lengths the solver's metres.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..math.filters import RATE
from ..math.interpolation import lerp
from ..motion.data.footstep import Footstep
from ..motion.data.gait import Gait
from ..motion.data.jump import JumpPlan
from ..motion.footsteps.placement import place_feet
from ..motion.footsteps.separation import push_apart
from ..motion.footsteps.stepper import first_footsteps
from ..motion.planner import Planner
from .strides import Stride

_FURTHEST_AHEAD, _FURTHEST_BEHIND = 0.42, 0.56
"""Metres from the hips at which a foot may land, and may stay."""
_LEAST_STANCE, _LEAST_SWING, _LONGEST_SWING = 4, 9, 30


@dataclass
class Landing:
    """A step that is due. What is left open follows from the gait."""

    side: int
    strike: float
    step_time: float
    """Ticks from one landing to the next, about then."""
    toe_off: float | None = None
    lifted: float | None = None
    over: float | None = None
    """The tick whose place the foot lands on."""
    onward: complex | None = None
    """The way from the same foot's last print, where the stride repeats."""
    jump: JumpPlan | None = None


class Course(Planner):
    """Steps only as its `landings` say."""

    landings: list[Landing]

    @staticmethod
    def of(planner: Planner, crouch: float, stride: Stride | None = None) -> "Course":
        """Standing, with the body, style and stage of a planner."""
        course = Course(planner.body, planner.context.shot, planner.context.stage)
        course.landings = []
        course.timeline.set_crouch(crouch, -1000)
        if stride:
            course.timeline.strafe = stride.movement.strafe
        return course

    def travel(self, velocity: Floats, turned: Floats | float, cruise: float, grade: float = 0) -> None:
        """Add ticks. The velocity and the turn are against the present heading."""
        trajectory = self.timeline.trajectory
        (x, y, floor), heading = trajectory.point(), trajectory.heading()
        way = np.cumsum(velocity) / RATE
        place = complex(x, y) + way * cmath.exp(1j * heading)
        trajectory.extend(place, floor - grade * way.imag, heading + turned, cruise=cruise)
        self.now = trajectory.now

    def stand(self, ticks: int) -> None:
        self.timeline.trajectory.stand(ticks)
        self.now = self.timeline.now

    def cruise(self, stride: Stride, steps: int, turning: float = 0, grade: float = 0) -> None:
        """Steady steps from a landing of the left foot now, turning by radians a tick.

        The landing that ends them is laid down too, and stays open for what follows.
        """
        period, began = stride.period, self.now
        onward = stride.velocity * period / RATE * cmath.exp(1j * self.timeline.trajectory.heading())
        for step in range(steps + 1):
            side, strike = step % 2, began + period * (step // 2 + step % 2 * stride.right)
            toe_off = strike + stride.duties[side] * period if step < steps else None
            repeats = onward if step > 3 and not turning else None
            self.landings.append(Landing(side, strike, period / 2, toe_off, onward=repeats))
        turned = turning * np.arange(1, round(self.landings[-1].strike) - began + 1)
        self.travel(stride.velocity * np.exp(1j * (turned - turning / 2)), turned, stride.speed, grade)
        if self.timeline.cadence_scale == 1:
            middle = (began + self.now) // 2
            cadence = float(self.gait(middle - 60, middle + 60).cadence[60])
            self.timeline.cadence_scale = 2 * RATE / period / cadence

    def step(self, first: int, strikes: Sequence[float], step_time: float) -> list[Landing]:
        """Land the feet in turn, beginning with a side."""
        added = [Landing((first + n) % 2, strike, step_time) for n, strike in enumerate(strikes)]
        self.landings += added
        return added

    def _step(self, gait: Gait, earliest: float) -> None:
        feet = first_footsteps(gait)
        steps, lifts = [*feet], list[float | None]((None, None))
        for landing in self.landings:
            side, own = landing.side, feet[landing.side]
            over = _over(gait, landing) if landing.over is None else landing.over
            at, yaw = (np.interp(over, gait.ticks, it[side]).item() for it in (gait.places, gait.yaws))
            if landing.onward is not None:
                at, yaw = own.at + landing.onward, own.yaw
            elif landing.over is None and not self.timeline.strafe:
                other = feet[1 - side]
                at += push_apart(self.context.body, side, (at, yaw), (other.at, other.yaw))
            own.toe_off = landing.lifted or lifts[side] or _lift(gait, own, landing)
            feet[side] = Footstep(side, at, yaw, landing.strike, over, own.toe_off, landing.jump)
            lifts[side] = landing.toe_off
            steps.append(feet[side])
        place_feet(self.context, self.timeline, gait, steps)
        self.timeline.footsteps = steps


def _over(gait: Gait, landing: Landing) -> float:
    index = int(gait.index(np.array(landing.strike)))
    # A foot that goes backwards or across has no heel to land on or toes to leave from.
    across = math.sin(gait.lane_heading[index] - gait.stance_heading[index]) ** 2
    share = lerp(gait.lead[landing.side, index], gait.duty[landing.side, index], across)
    speed = float(gait.speed[index]) / RATE + 1e-9
    return landing.strike + float(min(share * landing.step_time, _FURTHEST_AHEAD / speed))


def _lift(gait: Gait, own: Footstep, landing: Landing) -> float:
    """As the duty has it, or sooner if the body would leave the foot behind."""
    duty = gait.duty[own.side, gait.index(np.array(landing.strike - landing.step_time))]
    swing = min(max(2 * (1 - duty) * landing.step_time, _LEAST_SWING), _LONGEST_SWING)
    soonest = max(own.strike + _LEAST_STANCE, gait.ticks[0] + 1)
    ticks = np.arange(math.ceil(soonest), max(round(landing.strike - swing), math.ceil(soonest)) + 1.0)
    far = np.abs(gait.places[own.side, gait.index(ticks)] - own.at) > _FURTHEST_BEHIND
    return float(ticks[far.argmax() if far.any() else -1]) + 1e-3
