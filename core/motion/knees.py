"""Which way the knees point."""

import numpy as np

from ..arrays import Floats
from .actor import SIGNS, Actor
from .gait import Gait
from .signals import clamp, cover, ease, mix, turn_by
from .space import flat
from .stance import Foot

_APART = 0.125
"""Metres kept between the knee joints as they pass."""
_MOST_SPLAY = 0.7


def knee_yaws(actor: Actor, gait: Gait, feet: Foot, sockets: Floats) -> Floats:
    """(2, ticks): between the foot's direction and the pelvis's, and clear of the other knee."""
    opening = SIGNS * (feet.sole.yaw - gait.stance_heading) / (1 + gait.params.knee_pole_distance)
    # A hip turns out freely, but hardly in.
    yaws = gait.stance_heading + SIGNS * opening * mix(0.3, 1.0, ease(opening, -0.15, 0.05))
    leg = actor.limbs.thigh + actor.limbs.shin
    squared = np.abs(feet.place - flat(sockets)) ** 2 + (feet.height - sockets[..., 2]) ** 2
    forward = np.sqrt(np.maximum(leg**2 - squared, 0.0)) / 2
    knees = (feet.place + flat(sockets)) / 2 - 1j * forward * turn_by(yaws)
    apart = (knees[0] - knees[1]) * turn_by(-gait.stance_heading)
    short = cover((_APART - apart.real) * (1 - ease(np.abs(apart.imag), 0.08, 0.25)), 7)
    splay = short * forward / ((forward**2).sum(axis=0) + 0.002)
    return np.asarray(yaws + SIGNS * clamp(splay, 0, _MOST_SPLAY))
