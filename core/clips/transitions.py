"""Clips that join an idle or a loop to another: starts, stops, pivots and running jumps."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..math.interpolation import smoothstep
from ..motion.course import Landing
from ..motion.data.jump import ballistic_arc, pushing_ticks
from .clip import Clip
from .clip_solver import ClipSolver, cut, onward
from .loops import carry_on, course_for, cruise, under_way
from .response import Change, Response
from .standing import JOIN, STIRRING, with_root_flight
from .strides import Stride

_FIRST_SWING = 0.8
"""Of a step's time."""
_WEIGHT_SHIFT = 0.1
"""The share of a start that passes before a foot leaves."""
_SLOWEST_STEP, _TURN_PER_STEP = 34, 75
"""The most ticks of a step, and degrees turned in one."""
_QUICKEST_WALK, _QUICKEST_RUN, _TURNING_STEPS = 21, 13, 3
"""The fewest ticks of a step, and the fewest steps of a start that turns or of a half turn."""
_PIVOT = 0.75
"""The share of a stop and a start that a half turn under way takes."""
_SETTLING = 24
"""Ticks for which a natural stop goes on after the root has stopped."""


@dataclass(frozen=True, eq=False)
class Transitions:
    """Those of one loop."""

    response: Response
    stride: Stride
    loop: Clip
    idle: Clip

    @property
    def solver(self) -> ClipSolver:
        return self.response.solver

    @property
    def _quickest_step(self) -> int:
        return _QUICKEST_WALK if max(self.stride.duties) > 0.5 else _QUICKEST_RUN

    def start(self, angle: float) -> Clip:
        """From the idle's first pose to the loop's, turning by some degrees to the left."""
        stride, change = self.stride, self.response.start(self.stride.movement.speed)
        course, turn = course_for(self.solver, stride), math.radians(angle)
        turning = self._ticks(self.response.turn(angle)) if angle else 0
        # It sets off once it has come far enough round not to go backwards.
        waits = round(turning * 0.5 * abs(angle) / 180)
        ramp = np.append(np.zeros(waits), self._ramp(change))
        stepping = self._quickest_step * _TURNING_STEPS * bool(angle)
        frames = self._frames(max(len(ramp), turning, stepping, self._ticks(change.least)))
        ticks = math.floor(frames * stride.frame + 1e-9)
        shares = _fitted(ramp, ticks)
        turned = turn * smoothstep(np.arange(1.0, ticks + 1), 0, min(turning, ticks) or 1)
        began = course.now
        course.travel(stride.velocity * cmath.exp(1j * turn) * shares, turned, stride.speed)
        lift = max(round(_WEIGHT_SHIFT * min(ticks, 120)) - 2, 2)
        # The foot on the side that it turns or steps to goes first.
        aside = angle or stride.movement.way.real
        count = self._count(ticks - lift, angle, 2, int(aside > 0) if aside else None)
        step_time = (ticks - lift) / (count - 1 + _FIRST_SWING)
        strikes = np.round(course.now - step_time * np.arange(count - 1, 0, -1))
        course.step((count - 1) % 2, strikes.tolist(), step_time)[0].lifted = began + lift
        end = carry_on(course, stride)
        frames += round(STIRRING / stride.frame) * bool(change.easing)
        clip = cut(course, end - stride.frame * np.arange(frames, -1, -1))
        clip = clip.starting_as(self.idle, 0.5 * JOIN / stride.frame)
        return self._described(clip.ending_as(self.loop, self._join(clip)))

    def stop(self, side: int) -> Clip:
        """From the loop's pose as a foot lands, to the idle's first."""
        stride, change = self.stride, self.response.stop(self.stride.movement.speed)
        course, ramp = under_way(self.solver, stride, side), self._ramp(change)
        frames = self._frames(max(len(ramp), self._ticks(change.least)))
        began, ticks = course.landings[-1].strike, math.floor(frames * stride.frame + 1e-9)
        course.travel(stride.velocity * (1 - _fitted(ramp, ticks)), 0.0, stride.speed)
        # The last foot is down a little before the end, so that it can come flat.
        stepping = ticks - (10 if change.easing else 3)
        count = self._count(stepping, 0, 2, None)
        strikes = np.round(began + stepping * np.arange(1, count + 1) / count)
        for last in course.step(1 - side, strikes.tolist(), stepping / count)[-2:]:
            last.over = course.now
        course.stand(2 * _SETTLING + JOIN)
        frames += round(_SETTLING / stride.frame) * bool(change.easing)
        clip = cut(course, began + stride.frame * np.arange(frames + 1))
        clip = clip.starting_as(self._loop_from(side), self._join(clip))
        clip = clip.ending_as(self.idle, 1.5 * self._join(clip))
        return self._described(clip, start_phase=side * stride.right)

    def pivot(self, angle: float) -> Clip:
        """From the loop's pose as the outer foot lands, to its first pose going another way."""
        stride, speed, turn = self.stride, self.stride.movement.speed, math.radians(angle)
        outer = int(angle > 0)
        course = under_way(self.solver, stride, outer)
        changes = self.response.stop(speed), self.response.start(speed)
        reversing = _PIVOT * sum(change.seconds + change.easing for change in changes)
        seconds = max(reversing * abs(math.sin(turn / 2)), self.response.turn(angle))
        # A foot cannot go round the other by more than a right angle or so.
        least = _TURNING_STEPS if abs(angle) > 1.5 * _TURN_PER_STEP else 1
        began, ticks = course.landings[-1].strike, self._ticks(seconds)
        # It ends on a landing of the right foot, which is then where the loop has it.
        count = self._count(ticks, angle, least, 1 - outer)
        ticks = max(ticks, count * self._quickest_step)
        shares = np.arange(1, ticks + 1) / ticks
        way = 1 + (cmath.exp(1j * turn) - 1) * smoothstep(shares, -0.1, 1.1)
        course.travel(stride.velocity * way, turn * smoothstep(shares, 0, 0.9), stride.speed)
        course.step(1 - outer, np.round(began + ticks * np.arange(1, count) / count), ticks / count)
        clip = cut(course, self._moments(began, carry_on(course, stride, 1)))
        return self._joined(clip, outer)

    def jump(self, height: float | None) -> Clip:
        """From the loop's first pose, off the left foot, to that pose again."""
        stride, solver = self.stride, self.solver
        course = under_way(solver, stride)
        began, apex = course.now, height and height / solver.space.size
        pushing = min(pushing_ticks(stride.speed), 0.8 * stride.duties[0] * stride.period)
        plan = ballistic_arc(solver.params, True, apex, 0.0, None).jump(
            began + round(pushing), 0.0, solver.params
        )
        plan = replace(plan, land=math.ceil(plan.land))
        course.timeline.jumps.append(plan)
        step_time = stride.period / 2
        ticks = round(plan.land + 0.85 * step_time) - began
        course.travel(np.full(ticks, stride.velocity), 0.0, stride.speed)
        course.landings.append(Landing(1, plan.land, step_time, jump=plan))
        course.landings[-3].toe_off = min(course.landings[-3].toe_off or began, plan.liftoff - 6)
        caught = len(course.landings)
        cruise(course, stride, range(2))
        course.landings.pop()
        course.landings[caught].lifted, course.landings[caught].jump = plan.liftoff, plan
        moments = self._moments(began, carry_on(course, stride))
        return self._joined(with_root_flight(course, plan, moments), 0)

    def _moments(self, began: float, end: float) -> Floats:
        return np.linspace(began, end, round((end - began) / self.stride.frame) + 1)

    def _joined(self, clip: Clip, side: int) -> Clip:
        """To the loop at both ends, beginning as a foot lands."""
        join = self._join(clip)
        clip = clip.starting_as(self._loop_from(side), join).ending_as(self.loop, join)
        return self._described(clip, start_phase=side * self.stride.right)

    def _loop_from(self, side: int) -> Clip:
        """The loop, or what it shows as the right foot lands."""
        if not side:
            return self.loop
        course = under_way(self.solver, self.stride)
        course.landings.pop()
        landing = course.now + self.stride.lands(1)
        cruise(course, self.stride, range(6))
        return cut(course, onward(landing, landing, self.stride.frame))

    def _described(self, clip: Clip, **facts: float) -> Clip:
        speed, direction = self.stride.movement.speed, self.stride.movement.direction
        return replace(clip, speed=speed, direction=direction, facts={**clip.facts, **facts})

    def _join(self, clip: Clip) -> float:
        return min(JOIN / self.stride.frame, clip.frames / 2)

    def _ticks(self, seconds: float) -> int:
        return math.floor(seconds * self.solver.stage.fps * self.stride.frame + 1e-6)

    def _frames(self, ticks: int) -> int:
        return max(math.ceil(ticks / self.stride.frame - 0.51), 2)

    def _ramp(self, change: Change) -> Floats:
        """The share of a change of speed that is made, in the middle of each tick."""
        ticks, easing = max(self._ticks(change.seconds), 1), self._ticks(change.easing) + 1
        rates = np.convolve(np.ones(ticks), np.ones(easing)) / (ticks * easing)
        return np.asarray(np.cumsum(rates) - rates / 2)

    def _count(self, ticks: float, angle: float, least: int, parity: int | None) -> int:
        """The number of steps that suits some ticks and a turn."""
        usual = max(ticks / min(self.stride.period / 2, _SLOWEST_STEP), abs(angle) / _TURN_PER_STEP)
        counts = (n for n in range(least, math.ceil(usual) + 4) if parity in (None, n % 2))
        return min(counts, key=lambda count: abs(math.log(count / usual / 1.08)))


def _fitted(ramp: Floats, ticks: int) -> Floats:
    """A ramp that is over after some ticks: held at its end, or slightly quickened."""
    if len(ramp) <= ticks:
        return np.append(ramp, np.ones(ticks - len(ramp)))
    return np.interp(np.linspace(0, len(ramp) - 1, ticks), np.arange(len(ramp)), ramp)
