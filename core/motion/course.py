"""A take whose travel and step times are laid down beforehand, so that clips join on the beat.

Times are ticks, and lengths the solver's metres.
"""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..beats import Steer
from ..math.filters import RATE
from ..math.interpolation import lerp
from .data.footstep import Footstep
from .data.gait import Gait
from .data.jump import JumpPlan
from .data.parameters import Params
from .footsteps.placement import place_feet
from .footsteps.separation import push_apart
from .footsteps.stepper import first_footsteps
from .planner import Planner
from .trajectory.speed_profile import settling_share
from .trajectory.steering import Steering
from .trajectory.turning import share_of_turn, spot_turn_ticks, turned

_FURTHEST_AHEAD, _FURTHEST_BEHIND = 0.42, 0.56
"""Metres from the hips at which a foot may land, and may stay."""
_LEAST_STANCE, _LEAST_SWING, _LONGEST_SWING = 4, 9, 30
_TWO_STEPS = math.radians(115)
"""The most that a quick turn on the spot makes in two steps."""
_BRAKING_SPEED = 0.6
"""The share of its first speed that stands for the whole of a stop."""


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

    def __init__(self, like: Planner, crouch: float) -> None:
        """Standing, with the body, style and stage of a planner."""
        super().__init__(like.body, like.context.shot, like.context.stage)
        self.landings: list[Landing] = []
        self.timeline.set_crouch(crouch, -1000)

    def travel(
        self, velocity: Floats, turn: Floats | float, cruise: float, grade: float = 0
    ) -> None:
        """Add ticks. The velocity and the turn are against the present heading."""
        trajectory = self.timeline.trajectory
        (x, y, floor), heading = trajectory.point(), trajectory.heading()
        way = np.cumsum(velocity) / RATE
        place = complex(x, y) + way * cmath.exp(1j * heading)
        trajectory.extend(place, floor - grade * way.imag, heading + turn, cruise=cruise)
        self.now = trajectory.now

    def stand(self, ticks: int) -> None:
        self.timeline.trajectory.stand(ticks)
        self.now = self.timeline.now

    def step(self, first: int, strikes: Iterable[float], step_time: float) -> list[Landing]:
        """Land the feet in turn, beginning with a side."""
        added = [Landing((first + n) % 2, strike, step_time) for n, strike in enumerate(strikes)]
        self.landings += added
        return added

    def turn(self, angle: float, ticks: int) -> None:
        """By radians on the spot, with all of its steps inside the time."""
        began, count = self.now, 2 if abs(angle) <= _TWO_STEPS else 3
        self.travel(np.zeros(ticks, complex), turned(angle, ticks), 0.0)
        times = np.round(began + np.linspace(1, ticks - 2, count + 1))
        steps = self.step(int(angle < 0), times[1:], ticks / count)
        for step, lifted in zip(steps, times, strict=False):
            step.lifted, step.over = lifted + 1e-3, self.now
        if count == 3:
            steps[0].over = began + ticks * share_of_turn(_TWO_STEPS / abs(angle))

    def _step(self, gait: Gait, earliest: float) -> None:
        feet = first_footsteps(gait)
        steps, lifts = [*feet], list[float | None]((None, None))
        for landing in self.landings:
            side, own, other = landing.side, feet[landing.side], feet[1 - landing.side]
            over = _over(gait, landing) if landing.over is None else landing.over
            at, yaw = (
                np.interp(over, gait.ticks, it[side]).item() for it in (gait.places, gait.yaws)
            )
            if landing.onward is not None:
                at, yaw = own.at + landing.onward, own.yaw
            elif landing.over is None and not self.timeline.strafe:
                at += push_apart(self.context.body, side, (at, yaw), (other.at, other.yaw))
            own.toe_off = landing.lifted or lifts[side] or _lift(gait, own, landing)
            feet[side] = Footstep(side, at, yaw, landing.strike, over, own.toe_off, landing.jump)
            lifts[side] = landing.toe_off
            steps.append(feet[side])
        place_feet(self.context, self.timeline, gait, steps)
        self.timeline.footsteps = steps


def steer_through(planner: Planner, inputs: Sequence[tuple[Steer, int]]) -> None:
    """Follow inputs for some ticks each, and stop. Unlike live input, the body sees each coming."""
    timeline = planner.timeline
    steering = Steering(planner.context, timeline, 0.0, Steer())
    for beat, ticks in inputs:
        steering.aim(beat)
        steering.run(ticks)
    steering.aim(Steer(crouch=timeline.crouch_wanted))
    while (state := steering.state(timeline.now)).speed or state.course_rate or state.heading_rate:
        steering.run(10)
    planner.now = timeline.now


def stopping_time(speed: float, params: Params) -> float:
    """The seconds that a style takes, without its easing."""
    return speed / float(params.deceleration * settling_share(_BRAKING_SPEED * speed))


def turning_time(angle: float, params: Params) -> float:
    """The seconds of a style's brisk turn by some radians."""
    return spot_turn_ticks(angle, params, hurried=True) / RATE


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
    soonest = math.ceil(max(own.strike + _LEAST_STANCE, gait.ticks[0] + 1))
    ticks = np.arange(soonest, max(round(landing.strike - swing), soonest) + 1.0)
    far = np.abs(gait.places[own.side, gait.index(ticks)] - own.at) > _FURTHEST_BEHIND
    return float(ticks[far.argmax() if far.any() else -1]) + 1e-3
