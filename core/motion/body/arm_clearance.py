"""How far a free arm must go outwards for its fingers to pass the skin of the thigh."""

import numpy as np

from ...arrays import Floats
from ...body import REFERENCE_LEG, Body
from ...math.filters import running_max, smooth
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import phasor, to_planar
from ..data.curves import Curves
from ..data.kinematics import SIGNS
from .pelvis import Pelvis
from .trunk import Trunk

_FINGERS, _CURLED = 2.1, 0.8
"""In lengths from the wrist to the palm's middle: to the fingers, and how far they curl inwards."""
_GAP = 0.014
"""Metres kept between the fingers and the skin."""
_TAPER = 0.65
"""The knee's thickness against the upper thigh's."""
_PASSING = (0.8, 2.3)
"""In thicknesses of the thigh, seen from the side: where the hand stops being beside it."""
_MOST, _HELD, _SPREAD = 0.4, 6, 11
"""Radians that an arm goes out of its way, and ticks each way that it stays out and eases."""


def thigh_clearance(
    body: Body, pelvis: Pelvis, knees: Floats, trunk: Trunk, arms: Curves
) -> Floats:
    """(2, ticks): radians to add to `arm_out`.

    Points are taken from the hips in the chest's heading: outwards, and ahead + i·up.
    """
    to_own = phasor(-trunk.chest[0])

    def own(points: Floats) -> tuple[Floats, Floats]:
        offset = points - pelvis.position
        planar = to_planar(offset) * to_own
        return SIGNS * planar.real, 1j * offset[..., 2] - planar.imag

    (hip_out, hip), (knee_out, knee) = own(pelvis.hip_joints), own(knees)
    wide, behind, high = body.joints["upper_arm.L"] - body.joints["hips"]
    _, roll, pitch = (pelvis.angles + trunk.back + trunk.chest) / 3
    upper = body.length("upper_arm.L", "forearm.L")
    lower = body.length("forearm.L", "hand.L") + _FINGERS * body.palm[0]
    elbow = phasor(arms["elbow"])
    hand = (1j * high - behind) * phasor(-pitch)
    hand = hand - 1j * phasor(arms["arm_forward"]) * (upper + lower * elbow)
    lever = upper + lower * elbow.real
    out = wide + SIGNS * high * roll + lever * (arms["arm_out"] - 0.5 * SIGNS * trunk.chest[1])
    out -= lower * elbow.imag * arms["arm_twist"] + body.palm[1] + _CURLED * body.palm[0]
    along = clamp(((hand - hip) / (knee - hip)).real)
    thickness = REFERENCE_LEG * body.flesh.flank * lerp(1.0, _TAPER, along)
    beside = 1 - smoothstep(np.abs(hand - lerp(hip, knee, along)) / thickness, *_PASSING)
    short = (lerp(hip_out, knee_out, along) + thickness + _GAP - out) * beside
    needed = clamp(short / np.maximum(lever, upper), 0, _MOST)
    return np.array([smooth(running_max(row, _HELD), _SPREAD) for row in needed])
