"""The legs through the flight of a jump. They never hold still."""

import math

import numpy as np

from ...arrays import Floats, Mask
from ...math.filters import RATE
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import phasor
from ...math.two_bone_ik import STRAIGHTEST_SWING, bend_at
from ..data.parameters import pick
from ..data.variation import leading_side
from .swing_table import Swings

_CARRY = 16
"""Ticks over which a foot loses the speed that it left with, or gains that which it lands with."""
_SPLIT = (0.28, -0.1)
"""Metres by which the leading and the trailing foot of a running jump reach out in mid-flight."""
_PUSH_THROUGH, _GIVE = 2.2, 3.0
"""Ticks after take-off at which a knee is straightest, and before landing."""
_LEAD_FOLD_AT, _TRAIL_FOLD_AT, _RUNNING_FOLD = 0.2, 0.72, 1.25
"""Shares of their swings at which a running jump's knees fold most, and how far against a tuck."""
_HOP_TUCK, _FULL_TUCK = 0.12, (0.3, 1.1)
"""A hop uses this share of `jump_tuck`. All is used over this range of its apex and its length."""
_UNEVEN_TUCK = 0.12
"""The share by which one knee tucks more than the other."""


def _kinds(swings: Swings) -> tuple[Mask, Mask, Floats]:
    """For each swing: whether it leads a running jump, whether it trails one, and the apex."""
    landings = [swings.stances.footsteps[row + 1] for row in swings.left]
    rows = [
        (step.jump.running, step.strike == step.jump.land, step.jump.apex)
        if step.jump
        else (0, 0, 0)
        for step in landings
    ]
    running, first, apex = np.array(rows, float).T
    return running * first > 0, running > first, apex


def flown_places(swings: Swings) -> Floats:
    """A foot goes with the body, whatever the length of the flight."""
    of, gait, (leads, trails, _) = swings.of, swings.gait, _kinds(swings)
    own = swings.ends.place - np.interp(swings.moments, gait.ticks, gait.travel.place)
    leaving, arriving = (swings.rates(own) / swings.span)[:, of]
    fade = np.minimum(swings.span[of], _CARRY)
    carried = leaving * swings.since * clamp(1 - swings.since / fade) ** 3
    carried -= arriving * swings.until * clamp(1 - swings.until / fade) ** 3
    # The free leg of a running jump drives forward at once, and the pushing leg trails.
    progress = smoothstep(
        swings.share, np.where(trails, 0.35, 0.0)[of], np.where(leads, 0.6, 1.0)[of]
    )
    split = (_SPLIT[0] * leads + _SPLIT[1] * trails) * smoothstep(
        gait.speed[swings.middle], 0.5, 3.5
    )
    middle = np.where(leads[of], swings.share, 1 - swings.share)
    reach = (
        -1j
        * phasor(gait.stance_heading[swings.middle])[of]
        * split[of]
        * np.sin(math.pi * middle**1.6) ** 2
    )
    return np.asarray(
        gait.travel.place[swings.airborne[1]] + swings.blend(own, progress) + carried + reach
    )


def flown_knees(swings: Swings, ends: Floats) -> Floats:
    """A knee finishes the push, draws up, reaches down, and is giving as the foot meets."""
    params, span, (leads, trails, apex) = swings.gait.params, swings.span, _kinds(swings)
    (thigh, shin), (leaving, arriving) = swings.bones(), swings.rates(ends)
    first, last = np.minimum(_PUSH_THROUGH / span, 0.15), 1 - np.minimum(_GIVE / span, 0.15)
    pushed = np.maximum(ends[0, 1] + 0.4 * leaving * first, STRAIGHTEST_SWING)
    ready = np.maximum(ends[1, 1] - 0.42 * arriving * (1 - last), STRAIGHTEST_SWING)
    # Legs are drawn up to clear something, so only as far as the jump is high or long.
    need = lerp(_HOP_TUCK, 1.0, smoothstep(apex + 0.3 * np.abs(swings.way), *_FULL_TUCK))
    need *= 1 + _UNEVEN_TUCK * (2 * swings.side - 1) * (
        1 - 2 * leading_side(swings.context.shot.seed)
    )
    lift = pick(params.jump_tuck, swings.middle) * np.where(leads | trails, _RUNNING_FOLD, need)
    tuck = bend_at(thigh, shin, thigh + shin - lift - 0.02)
    # A short hop has no time for a full tuck.
    tuck = np.maximum(
        lerp((pushed + ready) / 2, tuck, smoothstep(span, 8, 34)), np.minimum(pushed, ready)
    )
    reaching = RATE * pick(params.jump_landing_prep, swings.middle) / span
    top = clamp(last - reaching - 0.15, 0.3, 0.55)
    top = np.where(leads, np.maximum(_LEAD_FOLD_AT, first + 9 / span), top)
    top = np.where(trails, np.minimum(_TRAIL_FOLD_AT, last - 12 / span), top)
    top = clamp(top, first + 0.1, last - 0.2)
    pushed = np.where(leads, np.maximum(pushed, ends[0, 1]), pushed)
    onward = np.where(leads, (tuck - pushed) / (top - first), 0.0)
    return swings.curve(ends, [(first, pushed, onward), (top, tuck, 0), (last, ready, 0)])
