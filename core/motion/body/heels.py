"""A style's own heels: raised throughout, as in high-heeled shoes, or rising as in its clip."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...math.interpolation import clamp, lerp, smoothstep
from ..data.gait import Gait
from ..data.kinematics import Limbs
from ..data.parameters import pick
from ..data.stride_layer import HEEL_TERMS, WeightedLayers, heel_terms

_STEEPEST = np.radians(70)
"""A foot that is raised this far has no roll left."""
_SHORT_STEP, _LONG_STEP = (0.3, 0.85), (1.15, 1.7)
"""Shares of a stride's own length over which its roll sets in, and gives way again."""
_LEVEL = (0.03, 0.12)
"""Metres up or down to a neighbouring print over which the solver's own roll takes over."""
_MOST_SCALED = 1.5


class Departures(NamedTuple):
    """Arrays over the prints of a window, in which each is followed by the same foot's next."""

    side: Ints
    at: Floats
    rise: Floats
    """From the print before."""
    toe_off: Floats
    stay: Floats
    """Ticks that the foot is down."""
    cycle: Floats
    is_hop: Mask
    steps_on: Mask
    """Whether the foot leaves for a step, and not for a jump."""


class Heels:
    def __init__(
        self, limbs: Limbs, gait: Gait, layers: WeightedLayers, prints: Departures, size: float
    ) -> None:
        """`size` is the share of a full roll that a long foot has room for."""
        self._ticks, self._prints = gait.ticks, prints
        self._raised: Floats | None = None
        self._recorded = _recorded_rolls(gait, layers, prints, size) if layers else None
        self.height: Floats | float = 0.0
        """Metres that raised heels add to the standing body on each tick."""
        if gait.shape.has("heel_raise"):
            self._raised = angles = np.radians(clamp(gait.shape["heel_raise"], 0, 60))
            rises = limbs.ball * np.sin(angles) - limbs.ankle * (1 - np.cos(angles))
            self.height = np.maximum(rises.min(axis=0), 0.0)

    def pitch(self, strike: Floats, lift: Floats, rows: Ints, ticks: Floats) -> Floats:
        """That of planted feet, from the solver's own: toes up after landing, and heel up."""
        if self._recorded:
            share, terms, span = (part[rows] for part in self._recorded)
            through = 1 - (self._prints.toe_off[rows] - ticks) / span
            lift = lift * (1 - share) + (terms * heel_terms(through)).sum(axis=-1)
        if self._raised is None:
            return strike - lift
        left, right = (np.interp(ticks, self._ticks, angle) for angle in self._raised)
        angle = np.where(self._prints.side[rows], right, left)
        return np.asarray((strike - lift) * (1 - angle / _STEEPEST) - angle)


def _recorded_rolls(
    gait: Gait, layers: WeightedLayers, prints: Departures, size: float
) -> tuple[Floats, Floats, Floats]:
    """For each print: the share that strides decide, their `heel_terms`, and a stance's ticks."""
    index, side = gait.index(prints.toe_off), prints.side
    onward = np.abs(np.roll(prints.at, -1) - prints.at)
    uneven = np.maximum(np.abs(prints.rise), np.abs(np.roll(prints.rise, -1)))
    usual = prints.steps_on * (1 - smoothstep(uneven, *_LEVEL)) * (1 - gait.backward[index])
    usual *= 1 - clamp(gait.crouch[index])
    hopping = prints.is_hop | np.roll(prints.is_hop, -1)
    total, terms = np.zeros(len(side)), np.zeros((len(side), HEEL_TERMS))
    for layer, weight in layers:
        runs = layer.stride.gait == "run"
        length = np.where(hopping, 1.0, onward / layer.stride.length)
        share = usual * pick(weight, index) * (gait.run[index] if runs else 1 - gait.run[index])
        share *= smoothstep(length, *_SHORT_STEP) * (1 - smoothstep(length, *_LONG_STEP))
        name = "run_" * runs + "heel_lift_angle"
        scale = pick(getattr(gait.params, name), index) / layer.stride.solver_parameters[name]
        scale = scale * gait.shape.at("heel_lift_gain", side, index) * lerp(1.0, length, 0.5)
        own = layer.heels[prints.is_hop.astype(int), side]
        total += share
        terms += (share * size * np.minimum(scale, _MOST_SCALED))[:, None] * own
    span = np.minimum(prints.stay, 1.1 * gait.duty[side, index] * prints.cycle)
    return total, terms, np.maximum(span, 1e-3)
