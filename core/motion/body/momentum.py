"""How the trunk and the arms answer the legs and the shifting weight.

Angular momentum is nearly conserved, on the ground as in flight. Legs that swing forward together
bow the trunk, legs that scissor turn the chest and swing the arms against them, and legs that go
to one side bend the trunk the same way.
"""

import numpy as np

from ...arrays import Floats
from ...math.filters import rate_of, smooth
from ...math.interpolation import clamp, lerp, saturate
from ...math.planar import phasor, to_planar
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.kinematics import SIGNS
from .knees import Legs
from .phase import GaitPhase

_LEG_MASS_DEPTH = 0.55
"""Metres below the hip at which the knee and ankle, weighted by `_KNEE_SHARE`, act."""
_KNEE_SHARE = 0.7
_STRIDE = 40
"""Ticks each way over which a lasting posture, such as a crouch, is told from a swing."""
_STRIDING_PIKE = 0.25
"""In a full stride the trunk is braced: the share of `trunk_pike` that is left."""
_BEND = 0.12
_TWIST, _ARMS, _ELBOWS = 0.2, 0.3, 0.3
"""Radians of chest, upper arm and elbow for each radian between the legs, out of stride."""
_TURN_LEAN, _TURN_BEND = 0.05, 0.025
"""Radians for each radian a second of a turn on the spot: people look down and tip into it."""
_ARM_LAG, _ARM_FLARE = 0.035, 0.02
"""Radians of arm for each rad/s² of a turn, and for each (rad/s)²."""


def reaction(gait: Gait, phase: GaitPhase, hip_joints: Floats, legs: Legs, shift: Floats) -> Curves:
    """`shift` is the centre of mass against the root, as left + i·back."""
    reach = lerp(legs.ankles, legs.knees, _KNEE_SHARE) - hip_joints
    angles = to_planar(reach) * phasor(-gait.stance_heading) / _LEG_MASS_DEPTH
    together, scissor = smooth(angles.mean(axis=0), 4), smooth((angles[1] - angles[0]).imag, 4)
    together = (together - smooth(together, _STRIDE)) * phase.stepping
    # In a stride the profile's measured swing does this work.
    free = np.maximum(gait.care * (1 - clamp(phase.pace)), 1 - phase.stepping) * (
        1 - np.abs(gait.climb)
    )
    scissor = (scissor - smooth(scissor, _STRIDE) * (1 - gait.carriage)) * free
    turning = saturate(smooth(gait.turning, 10), 3.0)
    on_the_spot = turning * gait.care
    pike = gait.upper["trunk_pike"] * lerp(_STRIDING_PIKE, 1.0, gait.care)
    return {
        "lean": -pike * together.imag + _TURN_LEAN * np.abs(on_the_spot),
        "bend": gait.upper["trunk_sway"] * shift.real
        + _BEND * gait.care * together.real
        + _TURN_BEND * on_the_spot,
        "twist": _TWIST * scissor * gait.carriage,
        "arm_forward": SIGNS * (_ARM_LAG * saturate(rate_of(turning), 5.0) - _ARMS * scissor),
        "elbow": _ELBOWS * (np.maximum(-SIGNS * scissor, 0) + 0.25 * np.abs(on_the_spot)),
        "arm_out": _ARM_FLARE * turning**2,
    }
