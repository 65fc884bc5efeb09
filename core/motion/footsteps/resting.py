"""The feet at rest: people stop with one foot ahead, and now and then put one down afresh."""

import cmath
from collections.abc import Sequence

import numpy as np

from ...math.interpolation import clamp
from ...math.noise import chance
from ..data.footstep import Footstep
from ..data.timeline import Timeline
from ..data.variation import weight_side
from .clock import GaitClock

_STAGGER = 0.045
"""Metres by which the first foot to arrive stops ahead of its place, and the second behind."""
_FULL_ARRIVAL = 0.35
"""Metres of a last step from which it is staggered in full."""
_RESET_PERIOD, _RESET_SWING = 780, 24
"""Ticks in which a foot is reset once by default, and that it is in the air for."""
_STILL_BEFORE, _STILL_AFTER = 200, 80
"""Ticks of standing that a reset needs on either side."""
_RESET_REACH, _RESET_TURN = 0.04 + 0.012j, 0.6
"""Metres ahead and outwards that a foot moves; its turn, as a share of `idle_turn_threshold`."""
_STREAM = 2000


class Resting:
    """All of this goes with `variation`, so that at 0 the feet stand square and still."""

    def __init__(self, seed: int, timeline: Timeline, clock: GaitClock) -> None:
        self._seed, self._timeline, self._clock = seed, timeline, clock

    def staggered(self, step: Footstep, feet: Sequence[Footstep]) -> Footstep:
        """The last step of a foot, a little ahead of its place or behind it."""
        clock, own, other = self._clock, feet[step.side], feet[1 - step.side]
        forward = -1j * cmath.exp(1j * clock.gait.stance_heading[clock.index(step.midstance)])
        way = ((step.at - own.planned) / forward).real
        is_first = abs(other.planned - clock.place(other.side, step.midstance)) > 2 * _STAGGER
        size = min(clock.param("variation", step.strike), 1.5) * clamp(way / _FULL_ARRIVAL, -1, 1)
        size *= 1 - abs(clock.gait.climb[clock.index(step.midstance)])
        step.stagger = complex(forward * _STAGGER * size * (1 if is_first else -1))
        step.at += step.stagger
        return step

    def reset(self, feet: Sequence[Footstep], earliest: float, until: float) -> Footstep | None:
        """A small step on the spot, if one falls between a tick and the next travel."""
        clock, timeline = self._clock, self._timeline
        earliest = max(earliest, _STILL_BEFORE, *(foot.strike + _STILL_BEFORE for foot in feet))
        until = min(until, timeline.now, *(j.start for j in timeline.jumps if j.end > earliest))
        # Four chances a period, of which restlessness takes more or fewer.
        slot = _RESET_PERIOD / 4
        for number in range(
            int(earliest // slot), int(min(until, clock.first + clock.last) // slot) + 1
        ):
            when, luck, ahead, out, turn = (
                chance(self._seed, _STREAM + 5 * number + draw) for draw in range(5)
            )
            tick = slot * (number + (when + 1) / 2)
            amount = clock.param("variation", tick) * (1 + clock.param("restlessness", tick))
            fits = earliest <= tick < until - _STILL_AFTER
            if fits and (luck + 1) / 2 < amount**2 / 4 and self._is_free(tick):
                # The foot that moves is the one that the weight is not on.
                foot = feet[int(weight_side(self._seed, np.array([tick]))[0] > 0)]
                side, index = foot.side, clock.index(tick)
                yaw = clock.gait.yaws[side, index] + turn * _RESET_TURN * clock.param(
                    "idle_turn_threshold", tick
                )
                local = (1 - 2 * side) * _RESET_REACH.imag * (
                    1 + out
                ) - 1j * _RESET_REACH.real * ahead
                stagger, strike = local * cmath.exp(1j * yaw), tick + _RESET_SWING
                return Footstep(
                    side, foot.planned + stagger, yaw, strike, strike, tick, stagger=stagger
                )
        return None

    def _is_free(self, tick: float) -> bool:
        """Whether nothing else is asked of the body then."""
        goals, gait = self._timeline.goals, self._clock.gait
        spans = [
            *((goal.start, goal.end) for goal in goals.pelvis),
            *((goal.lift, goal.release) for goal in goals.feet),
            *((goal.start, goal.release) for goal in goals.hands),
        ]
        is_busy = any(start - _STILL_AFTER < tick < end + _STILL_AFTER for start, end in spans)
        return not is_busy and gait.crouch[self._clock.index(tick)] < 0.1
