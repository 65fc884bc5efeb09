"""The legs through the flight of a jump."""

import numpy as np

from ..arrays import Floats
from .limb import STRAIGHTEST_SWING, bend_at
from .signals import RATE, clamp, ease, mix
from .swing_table import Swings
from .tuning import pick


def flown_places(swings: Swings) -> Floats:
    """A foot goes with the body, whatever the length of the flight."""
    of, travel = swings.of, swings.gait.travel.place
    own = swings.ends.place - np.interp(swings.moments, swings.gait.ticks, travel)
    leaving, arriving = (swings.rates(own) / swings.span)[:, of]
    fade = np.minimum(swings.span[of], 16)
    carried = leaving * swings.since * clamp(1 - swings.since / fade) ** 3
    carried -= arriving * swings.until * clamp(1 - swings.until / fade) ** 3
    # The free leg of a running jump drives forward at once, and the pushing leg trails.
    landings = [swings.stances.prints[row + 1] for row in swings.left]
    running = np.array([one.leap is not None and one.leap.running for one in landings])
    first = np.array([one.leap is not None and one.down == one.leap.land for one in landings])
    start, end = np.where(running & ~first, 0.3, 0.0), np.where(running & first, 0.6, 1.0)
    progress = ease(swings.share, start[of], end[of])
    return np.asarray(travel[swings.airborne[1]] + swings.blend(own, progress) + carried)


def flown_knees(swings: Swings, ends: Floats) -> Floats:
    """A knee finishes the push, draws up, reaches down, and is giving as the foot meets."""
    params, span = swings.gait.params, swings.span
    thigh, shin = swings.bones()
    leaving, arriving = swings.rates(ends)
    first, last = np.minimum(2.2 / span, 0.15), 1 - np.minimum(3.0 / span, 0.15)
    pushed = np.maximum(ends[0, 1] + 0.4 * leaving * first, STRAIGHTEST_SWING)
    ready = np.maximum(ends[1, 1] - 0.42 * arriving * (1 - last), STRAIGHTEST_SWING)
    tuck = bend_at(thigh, shin, thigh + shin - pick(params.jump_tuck, swings.middle) - 0.02)
    # A short hop has no time for a full tuck.
    tuck = np.maximum(mix((pushed + ready) / 2, tuck, ease(span, 8, 34)), np.minimum(pushed, ready))
    drawn = np.minimum(first + 18 / span, 0.5)
    reaching = RATE * pick(params.jump_landing_prep, swings.middle) / span
    held = clamp(last - reaching, drawn - 0.15, last - 0.1)
    drawn = np.minimum(drawn, held - 1e-3)
    return swings.curve(
        ends, [(first, pushed, 0), (drawn, tuck, 0), (held, tuck, 0), (last, ready, 0)]
    )
