"""Which way the knees point, and where that puts them."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...math.filters import upper_envelope
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import from_planar, phasor, to_planar
from ...math.vectors import dot
from ..data.gait import Gait
from ..data.kinematics import SIGNS, Limbs
from .stance import Foot

_APART = 0.125
"""Metres kept between the knee joints as they pass."""
_PASSING = (0.08, 0.25)
"""Metres between the knees, front to back, over which they stop being in each other's way."""
_MOST_SPLAY = 0.7
_INWARD_SHARE = 0.3
"""A hip turns out freely, but follows a foot that turns in only by this share."""


class Legs(NamedTuple):
    knee_yaws: Floats
    """(2, ticks)."""
    knees: Floats
    ankles: Floats
    """(2, ticks, 3)."""


def legs_of(
    limbs: Limbs, gait: Gait, feet: Foot, hip_joints: Floats, splayed: Floats | float
) -> Legs:
    """A knee points between its foot's direction and the pelvis's, and clears the other knee."""
    opening = SIGNS * (feet.sole.yaw - gait.stance_heading) / (1 + gait.params.knee_pole_distance)
    opening *= lerp(_INWARD_SHARE, 1.0, smoothstep(opening, -0.15, 0.05))
    opening += splayed
    yaws, ankles = gait.stance_heading + SIGNS * opening, from_planar(feet.place, feet.height)
    line, middle = ankles - hip_joints, (ankles + hip_joints) / 2
    squared = dot(line, line)[..., 0]
    forward = np.sqrt(np.maximum((limbs.thigh + limbs.shin) ** 2 - squared, 0.0)) / 2

    def knees_at(yaws: Floats) -> Floats:
        ahead = -1j * phasor(yaws)
        out = from_planar(-ahead * line[..., 2], (ahead.conj() * to_planar(line)).real)
        return np.asarray(middle + out * (forward / np.sqrt(squared + 1e-9))[..., None])

    knees = knees_at(yaws)
    apart = to_planar(knees[0] - knees[1]) * phasor(-gait.stance_heading)
    beside = 1 - smoothstep(np.abs(apart.imag), *_PASSING)
    beside *= np.cos(gait.lane_heading - gait.stance_heading) ** 8
    if (short := upper_envelope((_APART - apart.real) * beside, 7)).any():
        splay = short * forward / ((forward**2).sum(axis=0) + 0.002)
        yaws = yaws + SIGNS * clamp(splay, 0, _MOST_SPLAY)
        knees = knees_at(yaws)
    return Legs(yaws, knees, ankles)
