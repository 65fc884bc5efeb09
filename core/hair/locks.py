"""Hair on hair: strands that were groomed side by side stay together, and keep their spacing.

It corrects each solved frame and is not fed back, so it adds no energy and serves any device.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..math.interpolation import smoothstep
from . import algebra as al
from .contact import floors, sweep
from .fitting import fit_sphere
from .rods import Rods
from .solver import Substep

_NEIGHBOURS, _PASSES = 4, 3
_ONE_LOCK = 0.035
"""Metres, as a mean along their length, past which two strands do not feel each other."""
_PARTED = 0.035
"""Metres by which two have moved apart when they count as parted, as round a shoulder."""
_COHESION = 0.7
"""The share of the way to its neighbours' motion that a strand goes in one pass."""
_SETTLED = np.float32(0.9)
"""The share of their groomed spacing at which two strands push each other apart."""
_CROWN_HOLD, _MOST_HOLD = 0.9, 0.025
"""The share of its motion that hair on the crown loses to the hair on top of it, and the metres."""


def nearest(features: Floats, theirs: Floats, count: int) -> tuple[Ints, Floats]:
    """For each row of `features`, the `count` nearest rows of `theirs` and their distances."""
    found, rows = np.empty((len(features), count), int), max(2_000_000 // len(theirs), 1)
    for first in range(0, len(features), rows):
        scores = (theirs * theirs).sum(1) - 2 * features[first : first + rows] @ theirs.T
        for rank in range(count):
            best = found[first : first + rows, rank] = scores.argmin(1)
            scores[np.arange(len(best)), best] = np.inf
    return found, np.linalg.norm((features[:, None] - theirs[found]).astype(float), axis=-1)


def _on_crown(groom: Floats) -> Floats:
    """(segments, strands) from 0 to 1: how far each end is pinned on a head by its own hanging."""
    if (head := fit_sphere(groom[:, 0].T)) is None:
        return np.zeros_like(groom[0, 1:])
    own = (groom[:, 1:] - head[0][:, None, None]) / head[1]
    lying = smoothstep(own[2], -0.1, 0.6) * smoothstep(al.norm(own), 1.6, 1.3)
    return np.asarray(lying * smoothstep(own[2, -1], 0.3, -0.3))


class Locks:
    def __init__(
        self, groom: Floats, rods: Rods, others: Ints, weights: Floats, volume: float
    ) -> None:
        """`others` and `weights` are (neighbours, strands)."""
        self._rods, self._others, self._weights = (
            rods,
            others,
            (volume * weights).astype(np.float32),
        )
        self._held = (volume * _CROWN_HOLD * _on_crown(groom)).astype(np.float32)
        self._groom = al.running_sum(rods.segments)
        # Half of the thickness is kept, as room for the strands that follow these.
        self._floors = floors(rods.gaps) + np.maximum(rods.gaps, 0) / 2
        points = (groom[:, 1:] - groom[:, :1].mean(2, keepdims=True)).astype(np.float32)
        self._spacing = [al.norm(points - points.take(each, -1)) * _SETTLED for each in others]

    @staticmethod
    def of(groom: Floats, rods: Rods, volume: float) -> "Locks | None":
        """For (3, points, strands) metres. None where no strand has a neighbour."""
        count = min(_NEIGHBOURS + 1, groom.shape[2])
        if not volume or count < 2:
            return None
        # Strands on two sides of a parting lie far apart along their length, whatever their roots.
        samples = groom[:, np.linspace(0, groom.shape[1] - 1, 4).astype(int)].reshape(12, -1).T
        features = ((samples - samples.mean(0)) / 2).astype(np.float32)
        others, apart = nearest(features, features, count)
        weights = np.maximum(1 - (apart[:, 1:].T / _ONE_LOCK) ** 4, 0) / max(count - 1, 2)
        return (
            Locks(groom, rods, others[:, 1:].T.copy(), weights, volume) if weights.any() else None
        )

    def settled(self, turns: Floats, tick: Substep) -> Floats:
        """(4, segments, strands) turns of a solver, corrected."""
        rods, turn, roots = self._rods, tick.turn[:, None], tick.roots[:, None]
        segments = al.rotate(turns, rods.segments)
        rest = al.rotate(turn, self._groom)
        shifts = al.running_sum(segments) - rest
        rest += roots
        for _ in range(_PASSES):
            shifts = shifts + self._cohesion(shifts)
        shifts -= shifts * self._held * np.minimum(_MOST_HOLD / (al.norm(shifts) + 1e-9), 1)
        points = rest + shifts
        points += self._pressure(points)
        wanted = np.diff(points, axis=1, prepend=roots)
        turns = al.multiply(al.swing(al.unit(segments), al.unit(wanted)), turns)
        if len(tick.shapes.radius):
            points = roots + al.running_sum(al.unit(wanted) * rods.lengths)
            caught = np.flatnonzero((tick.shapes.distances(points) < self._floors).any((0, 1)))
            if len(caught):
                own = turns[..., caught], rods.segments[..., caught], tick.roots[:, caught]
                limits = rods.gaps[..., caught], self._floors[..., caught]
                turns[..., caught] = sweep(*own, tick.shapes.of(caught), *limits)
        return turns

    def _cohesion(self, shifts: Floats) -> Floats:
        change = np.zeros_like(shifts)
        for others, weights in zip(self._others, self._weights, strict=True):
            apart = shifts.take(others, -1) - shifts
            change += apart * (_COHESION * weights / (1 + (al.dot(apart, apart) / _PARTED**2) ** 2))
        return change

    def _pressure(self, points: Floats) -> Floats:
        change = np.zeros_like(points)
        for others, weights, least in zip(self._others, self._weights, self._spacing, strict=True):
            away = points - points.take(others, -1)
            apart = al.norm(away) + 1e-6
            change += away * (2 * weights * np.maximum(least - apart, 0) / apart)
        return change
