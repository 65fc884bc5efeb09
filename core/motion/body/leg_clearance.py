"""How far a swinging foot must go outwards for its leg to pass the other one.

Wherever two points of the legs meet as seen from the side, the left one has to be to the left.
That covers the bank of a running corner, a pivot and a jump alike.
"""

import numpy as np

from ...arrays import Floats
from ...math.filters import upper_envelope
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import phasor, to_planar
from ..data.context import Context
from ..data.gait import Gait
from ..data.kinematics import SIGNS
from .knees import Legs
from .stance import Foot

_SHIN_POINTS = np.array([0.0, 0.33, 0.67, 1.0])[:, None, None]
"""Shares of the way from the knee to the ankle. The middle of the foot and its ball follow."""
_RADII = np.array([0.052, 0.042, 0.036, 0.036, 0.034, 0.034])
"""Metres of each point, a little less than flesh: people's calves and shoes do brush."""
_FOLLOWS = np.array([0.55, 0.7, 0.85, 1.0, 1.0, 1.0])
"""The share of the ankle's move that each point makes."""
_MEETING = (0.075, 0.17)
"""Metres between two points, seen from the side, over which they stop being in each other's way."""
_MOST, _SPREAD = 0.3, 7
"""Metres that a foot goes out of its way, and ticks each way over which it does so."""


def detours(context: Context, gait: Gait, feet: Foot, legs: Legs, planted: Floats) -> Floats:
    """(2, ticks): metres outwards for each foot that is in the air."""
    to_own, needed = phasor(-gait.lane_heading), np.zeros(planted.shape)
    knees, ankles = to_planar(legs.knees) * to_own, feet.place * to_own
    ball, rise = feet.sole.offset(context.limbs.ball * np.cos(feet.pitch), 0.0)
    ball, radii = ball * to_own, _RADII[:, None]
    ends = SIGNS * np.array([knees.real, ankles.real, ankles.real + ball.real])
    overlap = (radii[[0, 3, 5], None] - ends).max(axis=0).sum(axis=0)
    if not len(near := np.flatnonzero((overlap > 0) & ~planted.all(axis=0))):
        return needed
    rise = rise + context.limbs.ball * np.sin(feet.pitch) - context.limbs.ankle / 2

    def points(knee: Floats, ankle: Floats, foot: Floats) -> Floats:
        knee, ankle, foot = knee[:, near], ankle[:, near], foot[:, near]
        return np.concatenate([lerp(knee, ankle, _SHIN_POINTS), [ankle + foot / 2, ankle + foot]])

    own, height = points(knees, ankles, ball), points(legs.knees[..., 2], feet.height, rise)
    apart = own[:, None, 0] - own[None, :, 1]
    meeting = np.hypot(apart.imag, height[:, None, 0] - height[None, :, 1])
    short = ((radii + radii.T)[..., None] - apart.real) * (1 - smoothstep(meeting, *_MEETING))
    shares = ~planted[:, near] / (~planted[:, near]).sum(axis=0)
    needed[0, near] = (short / _FOLLOWS[:, None, None]).max(axis=(0, 1)) * shares[0]
    needed[1, near] = (short / _FOLLOWS[None, :, None]).max(axis=(0, 1)) * shares[1]
    return np.array([upper_envelope(row, _SPREAD) for row in clamp(needed, 0, _MOST)])
