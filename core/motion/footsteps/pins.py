"""Gives each pin to a footstep, and moves that footstep onto it.

A pin is its place first and its number second, so it holds when steps are added before it.
"""

import cmath
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import to_planar, wrap
from ...shot import Pin
from ..data.context import Context
from ..data.footstep import Footstep
from ..data.gait import Gait
from ..data.timeline import Timeline
from .placement import place_feet

_FURTHEST = 0.55
"""Metres that a footstep may be moved from its planned place."""
_RENUMBERED = (6, 0.1)
"""By how many steps a pin's number may be out: this many, and this share of the number."""
_CROSSING, _CROSSING_COST = 0.06, 3.0
"""Metres inwards from which a foot enters the other's lane, and how much more each then counts."""
_OWN_NUMBER = 0.45
"""Metres by which another footstep must fit better to take a pin from the one that it names."""
_NOTICED, _LARGE = (0.05, 0.1), (0.2, 0.28)
_SHARES = np.array([(0.0, 0.5, 0.0, 0.5, 0.0), (0.33, 0.67, 0.0, 0.67, 0.33)])
"""Metres along the way between which a move comes to be shared, so, by two steps and by four."""


class Match(NamedTuple):
    pin: Pin
    footstep: Footstep
    move: complex
    height: float
    misfit: float
    """Metres, with a move across the other foot counting for more."""


def matches(
    context: Context, timeline: Timeline, footsteps: Mapping[int, Footstep]
) -> Iterator[Match]:
    """Each pin with the footstep that suits it. `footsteps` are by their number."""
    free = dict(footsteps)
    for pin in context.shot.pins:
        slack = _RENUMBERED[0] + int(_RENUMBERED[1] * pin.step)
        near = {
            number: _match(timeline, pin, one)
            for number, one in free.items()
            if abs(number - pin.step) <= slack
            and (number == pin.step or one.lifted > timeline.trajectory.samples.start)
        }
        fits = {n: match for n, match in near.items() if abs(match.move) <= _FURTHEST}
        best = min(
            fits, key=lambda n: fits[n].misfit - _OWN_NUMBER * (n == pin.step), default=pin.step
        )
        if best in near:
            del free[best]
            yield near[best]


def _match(timeline: Timeline, pin: Pin, one: Footstep) -> Match:
    point = timeline.base.inward(np.array([pin.at], float), max(one.strike, 0))[0]
    move = complex(to_planar(point)) - one.planned
    inward = (2 * one.side - 1) * (move * cmath.exp(-1j * one.yaw)).real
    misfit = abs(move) + _CROSSING_COST * max(inward - _CROSSING, 0.0)
    return Match(pin, one, move, float(point[2]), misfit)


def apply_pins(
    context: Context, timeline: Timeline, gait: Gait, footsteps: Mapping[int, Footstep]
) -> None:
    """Move the footsteps that the shot pins, as far as a leg can follow."""
    found = list(matches(context, timeline, footsteps))
    _share_out(context, timeline, gait, found, list(footsteps.values()))
    for pin, one, wanted, height, _ in found:
        if abs(wanted) > _FURTHEST:
            timeline.warn(
                f"Footprint {pin.step} is pinned too far from its step. Move or clear the pin."
            )
        move = wanted * _FURTHEST / max(abs(wanted), _FURTHEST)
        one.at, one.moved, one.stagger, one.height = one.planned + move, move, 0j, height
        if pin.heading is not None:
            one.yaw += wrap(math.radians(pin.heading) - one.yaw)
        place_feet(context, timeline, gait, [one], pinned=True)


def _share_out(
    context: Context, timeline: Timeline, gait: Gait, found: list[Match], steps: list[Footstep]
) -> None:
    """Shift the level steps around each pin with it, so that reaching it takes no lunge."""
    shifts: dict[int, complex] = {}
    for match in found:
        ahead = -1j * cmath.exp(1j * match.footstep.yaw)
        along = clamp((match.move / ahead).real, -_FURTHEST, _FURTHEST)
        shift = complex(ahead * along * smoothstep(abs(along), *_NOTICED))
        shares = lerp(_SHARES[0], _SHARES[1], smoothstep(abs(along), *_LARGE)).tolist()
        for index, share in enumerate(shares, steps.index(match.footstep) - len(shares) // 2):
            if 0 <= index < len(steps) and steps[index].height == match.footstep.height:
                shifts[index] = shifts.get(index, 0j) + share * shift
    for index, shift in shifts.items():
        one = steps[index]
        if shift and gait.ticks[0] < one.lifted and one.toe_off < math.inf and not one.jump:
            one.at, one.moved = one.at - one.moved + shift, shift
            place_feet(context, timeline, gait, [one])
