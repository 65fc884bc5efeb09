"""What must be added to the solver's own gait for it to walk like a recorded stride."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ...arrays import Floats
from ...math.interpolation import clamp, lerp, smoothstep
from ...styles.profile import GaitProfile
from ...styles.stride import Stride, resampled

SWING_TERMS, HEEL_TERMS = 8, 6
_FLAT_UNTIL = 0.2
"""The share of a stance before which no heel rises."""
_DENSE = 256
"""Points in the table that a curve is looked up in."""
_SWING_ENDS = 0.22
"""The share of a swing over which an addition sets in, and over which it dies out."""
_FULL_RHYTHM = (0.25, 0.9)
"""Shares of a stride's own speed between which its rhythm takes over."""
_STAIRS_RHYTHM = 0.5
"""The share of an uneven rhythm that is kept on stairs, and in a shuffle."""


@dataclass(frozen=True, eq=False)
class StrideLayer:
    """Differences, in metres and radians. Parameters and terrain act on what they are added to."""

    stride: Stride
    curves: Mapping[str, Floats]
    """(sides, points) over the stride, by the name of a field of `Offsets`."""
    swings: Mapping[str, Floats]
    """(2, sides, SWING_TERMS) weights of `swing_terms` in a swing and in a hop, for a foot's
    ahead, aside, up and pitch."""
    heels: Floats
    """(2, sides, HEEL_TERMS) weights of `heel_terms` in a stance and in a hop. These are no
    differences: they give the whole rise of the heel, in radians."""
    rhythm: GaitProfile
    """The timing of the steps, which holds in full only in stride."""
    footfall: GaitProfile
    """Where a foot lands and how it rolls, which the treads decide on stairs."""
    stance: GaitProfile
    """How wide the feet are and how they point, which holds at any speed."""
    hop_lead: Floats
    """(sides,): the share of the stride from the middle of a hop until the body is over it."""

    @cached_property
    def means(self) -> dict[str, Floats]:
        """(sides, 1): the posture."""
        return {name: curve.mean(axis=1, keepdims=True) for name, curve in self.curves.items()}

    def waves(self, phase: Floats) -> dict[str, Floats]:
        """(sides, ticks) about the posture. `phase` is a half as the right foot lands."""
        landings = (0, self.stride.number("right_landing").item(), 1)
        at = np.interp(phase % 1, (0, 0.5, 1), landings) * _DENSE
        below = np.minimum(at.astype(int), _DENSE - 1)
        rows = lerp(self._table[:, below], self._table[:, below + 1], at - below)
        ends = np.cumsum([len(curve) for curve in self.curves.values()])
        return dict(zip(self.curves, np.split(rows, ends[:-1]), strict=True))

    @cached_property
    def _table(self) -> Floats:
        waves = [curve - self.means[name] for name, curve in self.curves.items()]
        table = resampled(np.concatenate(waves), _DENSE)
        return np.hstack([table, table[:, :1]])


WeightedLayers: TypeAlias = Sequence[tuple[StrideLayer, Floats | float]]
"""Each weight is one number, or one for each tick."""


def swing_terms(share: Floats) -> Floats:
    """(samples, SWING_TERMS) curves over a swing, all level and zero at both its ends."""
    window = smoothstep(share, 0, _SWING_ENDS) * smoothstep(1 - share, 0, _SWING_ENDS)
    return np.asarray(window[:, None] * np.cos(np.pi * share[:, None] * np.arange(SWING_TERMS)))


def heel_terms(share: Floats) -> Floats:
    """(..., HEEL_TERMS) curves over a stance: the Bernstein polynomials that begin level."""
    t = clamp((share - _FLAT_UNTIL) / (1 - _FLAT_UNTIL), 0, 1.1)[..., None]
    degree, orders = HEEL_TERMS + 1, np.arange(2, HEEL_TERMS + 2)
    counts = [math.comb(degree, order) for order in orders]
    return np.asarray(counts * t**orders * (1 - t) ** (degree - orders))


def stride_profiles(
    layers: WeightedLayers, speed: Floats, climb: Floats
) -> list[tuple[GaitProfile, Floats | float]]:
    """What the layers add to the gait profile at each tick's speed."""
    parts: list[tuple[GaitProfile, Floats | float]] = []
    for layer, weight in layers:
        stride = layer.stride
        steady = smoothstep(speed / stride.number("speed").item(), *_FULL_RHYTHM)
        # A walk that leaves the ground, as a skip does, needs its speed and an even floor.
        least = _STAIRS_RHYTHM * (stride.gait == "run" or stride.number("duty").sum() > 1)
        share = lerp(least, 1.0, steady * (1 - np.abs(climb)))
        level = lerp(_STAIRS_RHYTHM, 1.0, steady) * clamp(1 - 2 * np.abs(climb))
        parts += [(layer.stance, weight), (layer.rhythm, weight * share)]
        parts.append((layer.footfall, weight * level))
    return parts
