"""The centre of mass as an inverted pendulum over the planned footsteps.

With the centre of pressure p known ahead, x'' = ω²(x - p) has one solution that never falls: p
filtered by a two-sided exponential, e^(-ω|t|). So the body shifts onto a foot before the other
lifts, sways more the slower it steps, and surges with each step, all from one cause.
"""

import math
from functools import cache

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE, padded, running_max, smooth, spring
from ...math.interpolation import clamp, lerp, saturate, smoothstep
from ...math.planar import TAU, phasor
from ..data.gait import Gait
from ..data.kinematics import GRAVITY
from .stance import Stances

_OMEGA = math.sqrt(GRAVITY / 0.96) / RATE
"""Per tick, for a centre of mass 0.96 m up."""
_REACH = 48
"""Ticks each way at which the kernel is cut off: it has fallen to 8% by then."""
_LOADING, _UNLOADING = 10.0, (5.0, 34.0)
"""Ticks over which a foot takes the weight, and the least and most over which it gives it up."""
_UNLOADING_SHARE = 0.25
"""Of the time that it has been down."""
_USUAL_SHIFT = 0.25
"""The `lateral_shift` at which the body moves just as the pendulum does."""
_STAIR_SWAY = 0.7
"""On stairs the trunk bends over the standing leg, and the hips move only this share as far."""
_RESPONSE_LAG = 6
"""Ticks by which the spring of `lateral_shift_response` lags at its default."""
_MOST_SWAY, _MOST_SURGE = 0.03, 0.03
"""Metres that the hips go beyond the line of a foot, and ahead of the root or behind it."""
_STRIDING_SURGE = 0.25
"""In a full stride the legs' push and brake even out all but this share of the surge."""
_ARRIVING, _ON_THE_MARK = 30, 0.4
"""Ticks before a stop over which the hips make for the mark, and the share of the shift left."""
_STRIDE = 32
"""Ticks each way over which the surge averages to nothing, since the root sets the timing."""


@cache
def _kernel() -> Floats:
    ticks = np.abs(np.arange(-_REACH, _REACH + 1))
    kernel = np.exp(-_OMEGA * ticks) * (1 - smoothstep(ticks, _REACH / 2, _REACH))
    return np.asarray(kernel / kernel.sum())


def centre_of_mass(gait: Gait, stances: Stances, since_start: Floats) -> Floats:
    """Metres from the root, as left + i·back of the legs. `since_start` fades it in from rest."""
    if stances.planted.all():
        return np.zeros(len(gait.ticks), complex)
    params, row, to_own = gait.params, stances.row, phasor(-gait.stance_heading)
    down, left = gait.ticks - stances.strike[row], stances.toe_off[row] - gait.ticks
    stay = stances.toe_off - stances.strike
    unloading = clamp(_UNLOADING_SHARE * stay, *_UNLOADING)[row]
    load = smoothstep(down, 0, _LOADING) * smoothstep(left / unloading)
    load /= np.maximum(load.sum(axis=0), 0.05)
    # The pressure travels from the heel to the ball, and the root's own course is already balanced.
    rolled = clamp(down / stay[row]) - 0.5
    pressure = stances.at[row] + (stances.ball - stances.at)[row] * rolled * (1 - gait.backward)
    error = (load * (pressure - gait.places.mean(axis=0))).sum(axis=0)
    error *= smooth(running_max((~stances.planted).any(axis=0).astype(float), 36), 12)
    shift = np.correlate(padded(error, _REACH, _REACH), _kernel(), "valid") * to_own
    gain = gait.shape["sway_gain"] * params.lateral_shift / _USUAL_SHIFT
    gain = gain * lerp(1.0, _STAIR_SWAY, np.abs(gait.climb))
    sway = saturate(gain * shift.real, _MOST_SWAY + gait.half_width.mean(axis=0))
    sway = padded(sway, 0, _RESPONSE_LAG)[_RESPONSE_LAG:]
    sway = spring(sway, params.lateral_shift_response / TAU, 1.0)
    surge = saturate(
        gait.shape["surge_gain"]
        * lerp(_STRIDING_SURGE, 1.0, gait.care)
        * (shift.imag - smooth(shift.imag, _STRIDE)),
        _MOST_SURGE,
    )
    return np.asarray((sway + 1j * surge) * since_start * _off_the_mark(gait))


def _off_the_mark(gait: Gait) -> Floats:
    """The share of its shift that the body keeps, so that a hurried stop is on its mark too."""
    kept = np.ones(len(gait.ticks))
    for stop in np.flatnonzero(gait.moving[:-2] & ~gait.moving[1:-1]):
        near = slice(max(stop - _ARRIVING, 0), stop + 2 * _ARRIVING)
        since = gait.ticks[near] - gait.ticks[stop]
        on_it = smoothstep(since, -_ARRIVING, 0) * smoothstep(since, 2 * _ARRIVING, 0)
        kept[near] *= lerp(1.0, _ON_THE_MARK, on_it)
    return kept
