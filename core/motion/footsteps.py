"""Decides when each foot lifts and lands, and where, seen from above."""

import bisect
import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .actor import Actor
from .gait import Gait, phase_of
from .leaps import pushing_ticks
from .signals import RATE
from .soles import make_way, push_apart
from .track import Leap
from .tuning import pick

LONG_AGO = -1e6
_WEIGHT_SHIFT = 7
"""Ticks from the first stir of the body until a foot leaves."""
_FURTHEST_BEHIND = 0.64
_FURTHEST_AHEAD = 0.42
_WIDE_OPEN = math.radians(60)
_MOST_OPEN, _MOST_CLOSED = math.radians(138), math.radians(55)
"""How far a foot may land turned away from the other, and towards it."""


@dataclass(slots=True)
class Print:
    """One rest of one foot. Times are ticks."""

    side: int
    at: complex
    """Below the ankle."""
    yaw: float
    down: float
    over: float
    """When the root is over it."""
    lifted: float
    """When the foot left its last print for this one."""
    leap: Leap | None = None
    """The jump that the foot arrives from."""
    up: float = math.inf
    height: float = 0.0
    normal: complex = 0j
    """x + iy of the ground's unit normal."""
    moved: complex = 0j
    """How far the ground or a pin has moved it from where the stride put it."""
    cramped: bool = False
    """Whether its heel would meet a step if it pivoted."""

    @property
    def planned(self) -> complex:
        return self.at - self.moved


def first_prints(gait: Gait) -> list[Print]:
    return [
        Print(side, complex(at), float(yaw), LONG_AGO, gait.ticks[0], LONG_AGO)
        for side, (at, yaw) in enumerate(zip(gait.places[:, 0], gait.yaws[:, 0], strict=True))
    ]


class Stepper:
    """Continues a walk from the prints that the feet are on, as far as a gait's window goes."""

    def __init__(self, actor: Actor, gait: Gait, feet: list[Print], earliest: float) -> None:
        self._body, track = actor.body, actor.track
        self._gait, self._feet, self._earliest = gait, feet, earliest
        self._first, self._last = float(gait.ticks[0]), len(gait.ticks) - 1
        self._phases: list[float] = phase_of(gait).tolist()
        self._places: list[list[complex]] = gait.places.tolist()
        self._stirring = (np.flatnonzero(gait.stirring) + self._first).tolist()
        self._resting = (np.flatnonzero(~gait.stirring) + self._first).tolist()
        self._leaps = [leap for leap in track.leaps if leap.liftoff >= earliest]
        self._marks = sorted(
            self._phase(tick) - gait.lead[self._index(tick)]
            for tick in track.footholds
            if self._first < tick < self._first + self._last
        )
        # The closing step of a stop comes down just as the body comes to rest.
        stops = np.flatnonzero(gait.stirring[:-21] & ~gait.stirring[1:-20] & ~gait.stirring[21:])
        self._marks = sorted([*self._marks, *(self._phases[stop + 4] for stop in stops)])
        self._new: list[Print] = []

    def steps(self, under_way: Sequence[Print] = ()) -> list[Print]:
        """The new prints, in the order in which the feet leave for them.

        Steps that are `under_way` keep their timing, and are aimed afresh.
        """
        for step in under_way:
            self._take(
                self._landing(step.side, step.lifted, step.down, self._over(step.side, step.down))
            )
        while self._step():
            pass
        return self._new

    def _step(self) -> bool:
        latest = max(self._feet, key=lambda foot: foot.down)
        leap = self._leaps[0] if self._leaps else None
        if (
            leap
            and leap.running
            and latest.down > leap.liftoff - self._push(leap) - 0.45 * self._period(leap.liftoff)
        ):
            self._leap(self._leaps.pop(0), latest)
            return True
        step = self._in_rhythm(latest) or self._from_rest(latest)
        if leap and (
            step is None or step.down > (leap.liftoff - 4 if leap.running else leap.start + 12)
        ):
            self._leaps.pop(0)
            self._leap(leap, latest) if leap.running else self._jump(leap)
        elif step:
            self._take(step)
        return bool(leap or step)

    def _take(self, step: Print) -> None:
        self._feet[step.side].up = step.lifted
        self._feet[step.side] = step
        self._new.append(step)

    def _index(self, tick: float) -> int:
        index = int(tick - self._first + 0.5)
        return index if 0 <= index <= self._last else 0 if index < 0 else self._last

    def _period(self, tick: float) -> float:
        return float(RATE / self._gait.cadence[self._index(tick)])

    def _phase(self, tick: float) -> float:
        index = min(max(int(tick - self._first), 0), self._last - 1)
        low, high = self._phases[index : index + 2]
        return low + (high - low) * (tick - self._first - index)

    def _tick(self, phase: float) -> float:
        index = min(max(bisect.bisect(self._phases, phase) - 1, 0), self._last - 1)
        low, high = self._phases[index : index + 2]
        return self._first + index + (float(phase) - low) / (high - low)

    def _place(self, side: int, tick: float) -> complex:
        at = min(max(tick - self._first, 0), self._last - 1e-9)
        low, high = self._places[side][int(at) : int(at) + 2]
        return low + (high - low) * (at % 1)

    def _param(self, name: str, tick: float) -> float:
        return float(pick(getattr(self._gait.params, name), self._index(tick)))

    def _is_off(self, side: int, tick: float) -> bool:
        """Whether a foot is too far from its place on a tick to stay."""
        foot, yaw = self._feet[side], float(self._gait.yaws[side, self._index(tick)])
        offset = (self._place(side, tick) - foot.planned) * cmath.exp(-1j * yaw)
        slack = self._param("idle_step_threshold", tick)
        turned = abs(yaw - foot.yaw) > self._param("idle_turn_threshold", tick)
        return bool(abs(offset.real) > slack or abs(offset.imag) > 2 * slack or turned)

    def _share_of_step(self, phase: float) -> float:
        """The length of the next step in phase: a few steps share the way to a foothold evenly."""
        index = bisect.bisect(self._marks, phase + 0.55)
        ahead = self._marks[index] - phase if index < len(self._marks) else math.inf
        if self._leaps and self._leaps[0].running:
            ahead = min(
                ahead, self._phase(self._leaps[0].liftoff - self._push(self._leaps[0])) - phase
            )
        return 1.0 if not 0.3 < ahead < 4.5 else ahead / max(1, math.ceil(ahead - 0.3))

    def _in_rhythm(self, latest: Print) -> Print | None:
        """The step that follows the latest one without a pause, if it is needed."""
        side, own = 1 - latest.side, self._feet[1 - latest.side]
        if latest.down < self._earliest - self._period(latest.down) / 2 or latest.down == own.down:
            return None
        if latest.down > self._first + self._last:
            return None
        phase = self._phase(latest.down)
        # Once the body has stopped, a foot that is still out of place is brought in briskly.
        share = (
            self._share_of_step(phase)
            if self._gait.stirring[self._index(latest.down + 15)]
            else 0.7
        )
        duty = float(self._gait.duty[self._index(latest.down)])
        down = self._tick(phase + share)
        lifted = self._tick(phase + share * (2 * duty - 1))
        swing, soonest = down - lifted, max(own.down + 5, self._earliest)
        # A foot that the body is leaving behind goes early, and sooner if its heel hardly rises.
        index = self._index(lifted)
        rolls = min(self._param("heel_lift_angle", lifted) / 0.9, 1) * (
            1 - self._gait.backward[index]
        )
        furthest = _FURTHEST_BEHIND - 0.16 * (1 - rolls) * (1 - 0.5 * self._gait.run[index])
        while lifted > soonest and abs(self._place(side, lifted) - own.planned) > furthest:
            lifted -= 0.5
        lifted = max(lifted, soonest)
        down = max(min(down, lifted + 1.15 * swing), lifted + 0.8 * swing, latest.down + 5)
        return self._needed(side, lifted, down)

    def _from_rest(self, latest: Print) -> Print | None:
        """The next step that becomes necessary."""
        tick = max(self._earliest, latest.down + (20 if latest.leap else 5))
        while tick < self._first + self._last:
            if not (self._is_off(0, tick) or self._is_off(1, tick)):
                index = bisect.bisect_left(self._stirring, tick - _WEIGHT_SHIFT)
                if index == len(self._stirring):
                    return None
                tick = max(tick, self._stirring[index] + _WEIGHT_SHIFT)
            period = self._period(tick + 20)
            down = tick + 2 * (1 - self._gait.duty[self._index(tick + 20)]) * period
            side = self._opening_side(down)
            if step := self._needed(side, tick, down) or self._needed(1 - side, tick, down):
                return step
            tick += 4
        return None

    def _opening_side(self, tick: float) -> int:
        """The foot on the side turned or stepped to goes first; else the one left behind."""
        index = self._index(tick + 15)
        heading = self._gait.stance_heading[index]
        turn = heading - (self._feet[0].yaw + self._feet[1].yaw) / 2
        ways = [self._place(side, tick + 15) - self._feet[side].planned for side in (0, 1)]
        leftward = ((ways[0] + ways[1]) * cmath.exp(-1j * heading)).real
        return 0 if turn + leftward + 2 * (abs(ways[0]) - abs(ways[1])) > -1e-3 else 1

    def _needed(self, side: int, lifted: float, down: float) -> Print | None:
        over = self._over(side, down)
        return self._landing(side, lifted, down, over) if self._is_off(side, over) else None

    def _over(self, side: int, down: float) -> float:
        """The tick whose place a foot lands on."""
        over = self._tick(self._phase(down) + self._gait.lead[self._index(down)])
        index = bisect.bisect_left(self._resting, over)
        if index < len(self._resting) and (rest := self._resting[index]) < max(
            over + 40, down + 1.4 * self._period(down)
        ):
            # Going straight to the last place saves a fidgeting step to square the feet.
            yaws = self._gait.yaws[side]
            near = abs(self._place(side, rest) - self._place(side, over)) < 0.3
            if near and abs(yaws[self._index(rest)] - yaws[self._index(over)]) < 1.3:
                over = rest
        if self._leaps and not self._leaps[0].running:
            over = min(over, max(self._leaps[0].start, down))
        return over

    def _landing(self, side: int, lifted: float, down: float, over: float) -> Print:
        gait, other, sign = self._gait, self._feet[1 - side], 1 - 2 * side
        at, under = self._place(side, over), self._place(side, down)
        if abs(at - under) > _FURTHEST_AHEAD:
            at = under + (at - under) * _FURTHEST_AHEAD / abs(at - under)
        heading = gait.stance_heading[self._index(down)]
        outward = sign * cmath.exp(1j * heading)
        apart = (at - other.planned) / outward
        # Beside the other foot it keeps to its own side; well ahead of it, it may cross a little.
        gap = min(1.3 * gait.half_width[self._index(down)], 0.11) - 0.5 * max(
            abs(apart.imag) - 0.3, 0
        )
        last = not gait.stirring[self._index(over)] and abs(apart) > 0.08
        at += outward * max(gap - apart.real, 0.0) * (not last)
        opening = sign * (gait.yaws[side, self._index(over)] - other.yaw)
        yaw = other.yaw + sign * min(max(opening, -_MOST_CLOSED * (1 + 0.3 * last)), _MOST_OPEN)
        push = push_apart(self._body, side, (at, yaw), (other.planned, other.yaw))
        # A close fit is better than one more step.
        at += push * (not last or abs(push) > 0.07)
        if opening > _WIDE_OPEN and (not last or opening > _MOST_OPEN):
            # A foot that opens a turn leaves room for the other to come round.
            later = over + self._period(over)
            coming = self._place(1 - side, later), float(gait.yaws[1 - side, self._index(later)])
            at += make_way(self._body, side, (at, yaw), coming)
        return Print(side, complex(at), float(yaw), float(down), float(over), float(lifted))

    def _push(self, leap: Leap) -> float:
        return pushing_ticks(float(self._gait.speed[self._index(leap.liftoff)]))

    def _jump(self, leap: Leap) -> None:
        travels = self._gait.speed[self._index(leap.liftoff)] > 1e-3
        for foot in list(self._feet):
            at = self._place(foot.side, leap.end) if travels else foot.planned
            self._take(Print(foot.side, at, foot.yaw, leap.land, leap.land + 6, leap.liftoff, leap))

    def _leap(self, leap: Leap, pusher: Print) -> None:
        """From the foot that is down, onto the other; then the pushing foot comes through."""
        period, free = self._period(leap.land), self._feet[1 - pusher.side]
        duty = self._gait.duty[self._index(pusher.down)]
        lifted = min(pusher.down + (2 * duty - 1) * period * 0.6, leap.liftoff - 6)
        lifted = max(lifted, free.down + 4, self._earliest)
        speed, run = (
            self._gait.speed[self._index(leap.land)],
            self._gait.run[self._index(leap.land)],
        )
        second = leap.land + (0.6 + 0.4 * run) * period
        over = leap.land + min(RATE * 0.2 / (speed + 1e-6), 12)
        for side, up, down in (
            (free.side, lifted, leap.land),
            (pusher.side, leap.liftoff, second),
        ):
            at, yaw = self._place(side, over), float(self._gait.yaws[side, self._index(over)])
            self._take(Print(side, at, yaw, down, over, max(up, self._feet[side].down + 2), leap))
            over = self._tick(self._phase(second) + self._gait.lead[self._index(leap.land)])
