"""Two-bone limbs: the angle of the middle joint for a length, and the rotations for a target."""

from typing import Any

import numpy as np

from ..arrays import Floats
from .interpolation import clamp
from .planar import phasor
from .rotations import matrices
from .vectors import cross, dot, square_to

STRAIGHTEST_SWING = 0.052
"""Radians that a knee in the air stays bent by."""
_STRAIGHTEST = 0.01
_MOST_BENT = 2.8
"""Radians between which a middle joint is kept."""


def span_at(upper: Any, lower: Any, bend: Any) -> Any:
    """From the top joint to the end of a limb that is bent by an angle."""
    return np.sqrt(upper * upper + lower * lower + 2 * upper * lower * np.cos(bend))


def bend_at(upper: Any, lower: Any, span: Any) -> Any:
    cosine = (span * span - upper * upper - lower * lower) / (2 * upper * lower)
    return np.arccos(clamp(cosine, np.cos(_MOST_BENT), np.cos(_STRAIGHTEST)))


def two_bone_ik(reach: Floats, hinge: Floats, lengths: tuple[Any, Any], way: float) -> Floats:
    """(2, ..., 3, 3) rotations of two bones that hang along -Z and hinge about X.

    `reach` is (..., 3) from the top joint to the target, and `hinge` roughly where X should
    point. `way` is 1 for a knee, which goes forward, and -1 for an elbow. A target out of reach is
    pointed at; nothing stretches.
    """
    span = np.sqrt(dot(reach, reach))
    z = np.where(span > 1e-9, -reach / np.maximum(span, 1e-9), np.array([0.0, 0.0, 1.0]))
    x = square_to(hinge, z)
    y = cross(z, x)
    upper, lower = lengths
    bend = bend_at(upper, lower, span[..., 0])
    first = np.angle(upper + lower * phasor(bend))
    turn = phasor(way * np.array([-first, bend - first]))
    cosine, sine = turn.real.copy(), turn.imag.copy()
    x, y, z = (np.moveaxis(axis, -1, 0)[:, None].copy() for axis in (x, y, z))
    planes = np.empty((3, 3, *turn.shape))
    planes[:, 0], planes[:, 1], planes[:, 2] = x, cosine * y + sine * z, cosine * z - sine * y
    return matrices(planes)
