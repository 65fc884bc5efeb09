"""Decides when each foot lifts and lands, and where, seen from above."""

import bisect
import cmath
import math
from collections.abc import Sequence

import numpy as np

from ...math.interpolation import lerp, smoothstep
from ..data.context import Context
from ..data.footstep import LONG_AGO, Footstep
from ..data.gait import Gait
from ..data.jump import JumpPlan
from ..data.timeline import Timeline
from ..data.variation import take_off_side
from .clock import GaitClock
from .jump import pushing_time, running_jump_steps, standing_jump_steps
from .resting import Resting
from .separation import make_way, push_apart

_WEIGHT_SHIFT = (15, 9)
"""Ticks from the root's first motion until a foot leaves, into a walk and into a run."""
_SETTING_OFF, _BRISK_START = 30, (0.55, 1.0)
"""Ticks into a start, and the m/s reached by then between which it is as hasty as a run's."""
_CLOSING = 27
"""Ticks before the root comes to rest at which the last step is down."""
_UNDECIDED = 0.04
"""The lead, in radians and metres together, under which the preferred foot starts."""
_RUN_UP, _SHORTEST_SHARE, _LONGEST_SHARE = 6.5, 0.68, 1.14
"""Steps that are fitted so that a jump leaves from its foot, and their shares of a usual one."""
_FURTHEST_BEHIND = 0.64
_FURTHEST_AHEAD, _FURTHEST_BACK = 0.42, 0.27
"""Metres from the hips that a foot may land, stepping forwards and backwards."""
_LONG_BACK = 0.8
"""The share of a backward step's planned reach that it always keeps."""
_LONGEST_STEP, _WIDEST_STEP, _STRETCH = 0.9, 0.56, 1.15
"""Metres that feet part by in a walk, ahead and aside; more only by this share of a long stride."""
_TURN_LEAD, _SPINNING, _TRAVELLING = 11, (0.8, 2.0), 0.1
"""Ticks by which the feet lead a turn on the spot; the rad/s and the m/s that make it one."""
_MOST_AHEAD = 2.6
"""In `idle_step_threshold`: how far from its place a foot may stay, to make room for the other."""
_LANE, _WIDEST_LANE = 1.3, 0.11
"""What a foot keeps to its own side of the other: in half step widths, and in metres at most."""
_ABREAST, _TOO_NEAR = 0.3, 0.08
"""Metres within which feet are beside each other, and under which one is on the other."""
_NO_PROGRESS = 0.002
"""Metres and radians together."""
_WIDE_OPEN = math.radians(60)
_MOST_OPEN, _MOST_CLOSED = math.radians(138), math.radians(55)
"""How far a foot may land turned away from the other, and towards it."""


def first_footsteps(gait: Gait) -> list[Footstep]:
    return [
        Footstep(side, complex(at), float(yaw), LONG_AGO, gait.ticks[0], LONG_AGO)
        for side, (at, yaw) in enumerate(zip(gait.places[:, 0], gait.yaws[:, 0], strict=True))
    ]


class Stepper:
    """Continues a walk from the prints that the feet are on, as far as a gait's window goes.

    Samples are read with `item`, as sums of NumPy's scalars are slow.
    """

    def __init__(
        self,
        context: Context,
        timeline: Timeline,
        gait: Gait,
        feet: list[Footstep],
        earliest: float,
        leading: int,
    ) -> None:
        """`leading` is the side that sets off when nothing else decides."""
        self._leading = leading
        self._take_off = take_off_side(context.shot.seed, context.shot.take_off)
        self._body, trajectory = context.body, timeline.trajectory
        self._gait, self._feet, self._earliest = gait, feet, earliest
        self._clock = GaitClock(gait)
        self._rest = Resting(context.shot.seed, timeline, self._clock)
        self._step_times = gait.shape["step_time"]
        self._moving = (np.flatnonzero(gait.moving) + self._clock.first).tolist()
        self._resting = (np.flatnonzero(~gait.moving) + self._clock.first).tolist()
        self._jumps = [jump for jump in timeline.jumps if jump.liftoff >= earliest]
        self._goals = [goal for goal in timeline.goals.feet if goal.lift >= earliest]
        self._held_until = [-math.inf, -math.inf]
        for goal in timeline.goals.feet[: len(timeline.goals.feet) - len(self._goals)]:
            self._held_until[goal.side] = goal.release
        self._marks = sorted(
            self._clock.phase(tick) - gait.lead[:, self._clock.index(tick)].mean()
            for tick in trajectory.footholds
            if self._clock.first < tick < self._clock.first + self._clock.last
        )
        # The closing step of a stop comes down while the hips are still settling.
        stops = np.flatnonzero(gait.moving[:-21] & ~gait.moving[1:-20] & ~gait.moving[21:])
        self._marks = sorted(
            [*self._marks, *(self._clock.phases[max(stop - _CLOSING, 0)] for stop in stops)]
        )
        self._new: list[Footstep] = []

    def steps(self, under_way: Sequence[Footstep] = ()) -> list[Footstep]:
        """The new prints, in the order in which the feet leave for them.

        Steps that are `under_way` keep their timing, and are aimed afresh.
        """
        for step in under_way:
            self._take(
                self._landing(
                    step.side, step.lifted, step.strike, self._over(step.side, step.strike)
                )
            )
        while self._step():
            pass
        return self._new

    def _step(self) -> bool:
        """Take the next footstep or two, if any is left."""
        latest, clock = max(self._feet, key=lambda foot: foot.strike), self._clock
        jump = self._jumps[0] if self._jumps else None
        step = None
        held = self._goals and min(self._held_until) > self._goals[0].lift
        if not (
            held or (jump and jump.running and latest.strike > self._last_takeoff_strike(jump))
        ):
            step = self._in_rhythm(latest) or self._from_rest(latest)
        if self._goals and (step is None or step.strike > self._goals[0].lift):
            goal = self._goals[0]
            if not jump or goal.lift < jump.liftoff:
                self._held_until[goal.side] = self._goals.pop(0).release
                lift = max(goal.lift, self._feet[goal.side].strike + 1)
                if goal.strike > goal.lift:
                    self._take(
                        Footstep(goal.side, goal.place, goal.yaw, goal.strike, goal.strike, lift)
                    )
                return True
        if jump and (
            step is None or step.strike > (jump.liftoff - 4 if jump.running else jump.start + 12)
        ):
            self._jumps.pop(0)
            if jump.running:
                self._take(*running_jump_steps(clock, jump, self._feet, self._earliest))
            else:
                self._take(*standing_jump_steps(clock, jump, self._feet))
        elif step:
            self._take(step)
        return bool(jump or step)

    def _last_takeoff_strike(self, jump: JumpPlan) -> float:
        """A foot that lands after this tick is the one that a running jump leaves from."""
        clock = self._clock
        return jump.liftoff - pushing_time(clock, jump) - 0.45 * clock.period(jump.liftoff)

    def _take(self, *steps: Footstep) -> None:
        for step in steps:
            self._feet[step.side].toe_off = step.lifted
            self._feet[step.side] = step
            self._new.append(step)

    def _is_off(self, side: int, tick: float) -> bool:
        """Whether a foot is too far from its place on a tick to stay."""
        if tick < self._held_until[side]:
            return False
        foot, yaw = self._feet[side], self._gait.yaws.item(side, self._clock.index(tick))
        offset = (self._clock.place(side, tick) - foot.planned) * cmath.exp(-1j * yaw)
        slack = self._clock.param("idle_step_threshold", tick)
        turned = abs(yaw - foot.yaw) > self._clock.param("idle_turn_threshold", tick)
        return bool(abs(offset.real) > slack or abs(offset.imag) > 2 * slack or turned)

    def _share_of_step(self, phase: float, side: int) -> float:
        """The length of a side's next step in phase: a few share the way to a foothold evenly."""
        index = bisect.bisect(self._marks, phase + 0.55)
        ahead = self._marks[index] - phase if index < len(self._marks) else math.inf
        if (run_up := self._run_up(phase)) < min(ahead, _RUN_UP):
            # An odd number of steps ends on this side. Shorter steps are easier than longer ones.
            odd = side == self._take_off
            count = 2 * math.ceil((run_up / _LONGEST_SHARE - odd) / 2) + odd
            if count > 0 and run_up / count > _SHORTEST_SHARE:
                return run_up / count
        ahead = min(ahead, run_up)
        return 1.0 if not 0.3 < ahead < 4.5 else ahead / max(1, math.ceil(ahead - 0.3))

    def _run_up(self, phase: float) -> float:
        """The steps from a phase until the take-off foot of a running jump lands."""
        if not (self._jumps and (jump := self._jumps[0]).running):
            return math.inf
        return self._clock.phase(jump.liftoff - pushing_time(self._clock, jump)) - phase

    def _in_rhythm(self, latest: Footstep) -> Footstep | None:
        """The step that follows the latest one without a pause, if it is needed."""
        side, own = 1 - latest.side, self._feet[1 - latest.side]
        if (
            latest.strike < self._earliest - self._clock.period(latest.strike) / 2
            or latest.strike == own.strike
        ):
            return None
        if latest.strike > self._clock.first + self._clock.last:
            return None
        phase = self._clock.phase(latest.strike)
        # Once the body has stopped, a foot that is still out of place is brought in briskly.
        share = (
            self._share_of_step(phase, side)
            if self._gait.moving[self._clock.index(latest.strike + 15)]
            else 0.7
        )
        duty = self._gait.duty.item(side, self._clock.index(latest.strike))
        usual = self._step_times.item(side, self._clock.index(latest.strike))
        down = self._clock.tick(phase + share * usual)
        lifted = self._clock.tick(phase + share * (2 * duty - 2 + usual))
        swing, soonest = down - lifted, max(own.strike + 5, self._earliest)
        # A foot that the body is leaving behind goes early, and sooner if its heel hardly rises.
        index = self._clock.index(lifted)
        rolls = min(self._clock.param("heel_lift_angle", lifted) / 0.9, 1) * (
            1 - self._gait.backward.item(index)
        )
        furthest = _FURTHEST_BEHIND - 0.16 * (1 - rolls) * (1 - 0.5 * self._gait.run.item(index))
        while lifted > soonest and abs(self._clock.place(side, lifted) - own.planned) > furthest:
            lifted -= 0.5
        lifted = max(lifted, soonest)
        down = max(min(down, lifted + 1.15 * swing), lifted + 0.8 * swing, latest.strike + 5)
        return self._needed(side, lifted, down)

    def _from_rest(self, latest: Footstep) -> Footstep | None:
        """The next step that becomes necessary, or that shifts a foot during a long wait."""
        clock, gait = self._clock, self._gait
        tick = max(self._earliest, latest.strike + (20 if latest.jump else 5))
        while tick < clock.first + clock.last:
            if not (self._is_off(0, tick) or self._is_off(1, tick)):
                index = bisect.bisect_left(self._moving, tick - _WEIGHT_SHIFT[0])
                onset = self._moving[index] if index < len(self._moving) else math.inf
                if reset := self._rest.reset(self._feet, tick, onset):
                    return reset
                if onset == math.inf:
                    return None
                soon = clock.index(onset + _SETTING_OFF)
                haste = max(gait.carriage[soon], smoothstep(gait.speed[soon], *_BRISK_START))
                tick = max(tick, onset + lerp(*_WEIGHT_SHIFT, haste))
                if (rest := self._rest_within_slack(tick)) is not None:
                    tick = rest + _WEIGHT_SHIFT[0] + 1
                    continue
            swing = 2 * (1 - gait.duty.item(0, clock.index(tick + 20))) * clock.period(tick + 20)
            side, down = self._opening_side(tick + swing), tick + swing
            if step := self._needed(side, tick, down) or self._needed(1 - side, tick, down):
                return step
            tick += 4
        return None

    def _rest_within_slack(self, tick: float) -> int | None:
        """The tick on which the body stops, if that is soon and the feet can stay as they are."""
        index = bisect.bisect_left(self._resting, tick)
        if index == len(self._resting) or (rest := self._resting[index]) > tick + _CLOSING:
            return None
        stays = self._resting[index : index + _SETTING_OFF][-1] == rest + _SETTING_OFF - 1
        return rest if stays and not (self._is_off(0, rest) or self._is_off(1, rest)) else None

    def _opening_side(self, tick: float) -> int:
        """The foot on the side turned or stepped to goes first; else the one left behind."""
        index = self._clock.index(tick + 15)
        heading = self._gait.stance_heading.item(index)
        turn = heading - (self._feet[0].yaw + self._feet[1].yaw) / 2
        ways = [self._clock.place(side, tick + 15) - self._feet[side].at for side in (0, 1)]
        leftward = ((ways[0] + ways[1]) * cmath.exp(-1j * heading)).real
        bias = turn + leftward + 2 * (abs(ways[0]) - abs(ways[1]))
        if abs(bias) >= _UNDECIDED:
            return int(bias < 0)
        # A short run-up has no room for a step more or less, so it starts on the foot that fits.
        if (run_up := self._run_up(self._clock.phase(tick))) < _RUN_UP:
            return (self._take_off + max(math.ceil(run_up - 0.3), 0)) % 2
        return self._leading

    def _needed(self, side: int, lifted: float, down: float) -> Footstep | None:
        if lifted < self._held_until[side]:
            return None
        over = self._over(side, down)
        if not self._is_off(side, over):
            return None
        step, foot = self._landing(side, lifted, down, over), self._feet[side]
        # A foot that is kept from its place would otherwise go on stepping where it is.
        is_stuck = abs(step.at - foot.at + foot.moved) + abs(step.yaw - foot.yaw) < _NO_PROGRESS
        return None if is_stuck else step

    def _over(self, side: int, down: float) -> float:
        """The tick whose place a foot lands on."""
        over = self._clock.tick(
            self._clock.phase(down) + self._gait.lead.item(side, self._clock.index(down))
        )
        index = self._clock.index(down)
        if (speed := self._gait.speed.item(index)) < _TRAVELLING:
            # On the spot the feet turn ahead of the hips, which saves a step.
            spin = smoothstep(abs(self._gait.turning.item(index)), *_SPINNING)
            over += _TURN_LEAD * spin * (1 - smoothstep(speed, 0.0, _TRAVELLING))
        index = bisect.bisect_left(self._resting, over)
        if index < len(self._resting) and (rest := self._resting[index]) < max(
            over + 40, down + 1.4 * self._clock.period(down)
        ):
            # Going straight to the last place saves a fidgeting step to square the feet.
            yaws = self._gait.yaws[side]
            near = abs(self._clock.place(side, rest) - self._clock.place(side, over)) < 0.3
            if near and abs(yaws[self._clock.index(rest)] - yaws[self._clock.index(over)]) < 1.3:
                over = rest
        if self._jumps and not self._jumps[0].running:
            over = min(over, max(self._jumps[0].start, down))
        return over

    def _within_span(self, at: complex, other: complex, outward: complex, tick: float) -> complex:
        """A walker has both feet down at once, so a longer step would drop the hips."""
        gait, index = self._gait, self._clock.index(tick)
        step, apart = (
            _STRETCH * gait.speed.item(index) / gait.cadence.item(index),
            (at - other) / outward,
        )
        # A side-step opens by a whole stride, as the feet never pass each other.
        widest = max(_WIDEST_STEP, 2 * step * _STRETCH) + 2 * gait.half_width.item(0, index)
        over = math.hypot(apart.real / widest, apart.imag / max(_LONGEST_STEP, step))
        return (
            at
            if over <= 1
            else complex(lerp(other + (at - other) / over, at, gait.run.item(index)))
        )

    def _landing(self, side: int, lifted: float, down: float, over: float) -> Footstep:
        gait, other, sign = self._gait, self._feet[1 - side], 1 - 2 * side
        at, under = self._clock.place(side, over), self._clock.place(side, down)
        heading = gait.stance_heading.item(self._clock.index(down))
        back = max(((at - under) * cmath.exp(-1j * heading)).imag, 0.0) / (abs(at - under) + 1e-9)
        # A long backward stride cannot all be made in front of the hips.
        reach = min(max(_FURTHEST_BACK, _LONG_BACK * abs(at - under)), _FURTHEST_AHEAD)
        if abs(at - under) > (furthest := lerp(_FURTHEST_AHEAD, reach, back)):
            at = under + (at - under) * furthest / abs(at - under)
        outward = sign * cmath.exp(1j * heading)
        at = self._within_span(at, other.planned, outward, down)
        apart = (at - other.planned) / outward
        # Beside the other foot it keeps to its own side; well ahead of it, it may cross a little.
        gap = min(_LANE * gait.half_width.item(side, self._clock.index(down)), _WIDEST_LANE)
        gap -= max(abs(apart.imag) - _ABREAST, 0) / 2
        last = not gait.moving[self._clock.index(over)] and abs(apart) > _TOO_NEAR
        last &= apart.real > 0 or abs(apart.imag) > _ABREAST
        at += outward * max(gap - apart.real, 0.0) * (not last)
        opening = sign * (gait.yaws.item(side, self._clock.index(over)) - other.yaw)
        yaw = other.yaw + sign * min(max(opening, -_MOST_CLOSED * (1 + 0.3 * last)), _MOST_OPEN)
        if opening > _WIDE_OPEN and (not last or opening > _MOST_OPEN):
            # A foot that opens a turn leaves room for the other to come round.
            later = over + self._clock.period(over)
            coming = (
                self._clock.place(1 - side, later),
                gait.yaws.item(1 - side, self._clock.index(later)),
            )
            at += make_way(self._body, side, (at, yaw), coming)
        push = push_apart(self._body, side, (at, yaw), (other.planned, other.yaw))
        step = Footstep(side, complex(at), float(yaw), float(down), float(over), float(lifted))
        if last:
            step = self._rest.staggered(step, self._feet)
        # Standing with one foot a little ahead is better than one more step.
        if last and abs(push) < _MOST_AHEAD * self._clock.param("idle_step_threshold", down):
            step.stagger += push
        step.at += push
        return step
