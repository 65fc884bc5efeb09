"""Offsets that join two curves with no change of value or speed: inertialization.

Time is along the last axis, and slopes are per sample.
"""

import numpy as np

from ..arrays import Floats, Mask
from .interpolation import smootherstep, smoothstep

_SLOPE_SAMPLES = 6
"""Over which the slope at the edge of a gap dies away."""


def decay(value: Floats, slope: Floats, count: int) -> Floats:
    """(..., count) after the sample with this value and slope: the quintic that ends at rest."""
    steps = np.arange(1.0, count + 1)
    share = steps / count
    coasting = steps * (1 - share) ** 3 * (1 + 3 * share)
    return np.asarray(value[..., None] * (1 - smootherstep(share)) + slope[..., None] * coasting)


def coasted(slope: Floats, count: int, reach: float) -> Floats:
    """(..., count): how far a curve has gone on when its slope dies away over `reach` samples."""
    return np.asarray(slope[..., None] * np.cumsum(1 - smoothstep(np.arange(count) / reach)))


def bridged(curves: Floats, known: Mask) -> Floats:
    """The known samples, with each gap eased across. Beyond the outer ones their values hold."""
    if not known.any():
        return np.zeros_like(curves)
    count = len(known)
    index = np.arange(count)
    before = np.maximum.accumulate(np.where(known, index, -1))
    after = np.minimum.accumulate(np.where(known, index, count)[::-1])[::-1]
    before, after = np.where(before < 0, after, before), np.where(after == count, before, after)
    gap = np.maximum(after - before, 1)
    share, reach = smoothstep((index - before) / gap), np.minimum(gap, _SLOPE_SAMPLES)
    result = curves[..., before] * (1 - share) + curves[..., after] * share
    for edge, way in ((before, 1), (after, -1)):
        inner, steps = np.clip(edge - way, 0, count - 1), np.maximum(way * (index - edge), 0)
        slope = (curves[..., edge] - curves[..., inner]) * known[inner]
        result += slope * steps * np.maximum(1 - steps / reach, 0) ** 2
    return np.asarray(result)
