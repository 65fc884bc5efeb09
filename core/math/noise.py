"""Seeded noise that is a function of time alone, so any window of it can be computed."""

import math
from functools import lru_cache

import numpy as np

from ..arrays import Floats
from .filters import RATE
from .interpolation import lerp, smootherstep
from .planar import cosine

_GOLDEN, _MIXERS = 0x9E3779B97F4A7C15, (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
_BITS = 2**64 - 1


def drift(seed: int, ticks: Floats, count: int) -> Floats:
    """(count, ticks) independent slow noise of about ±1, the same for the same seed."""
    speeds, phases = _drift_waves(seed, count)
    return np.asarray(cosine(speeds * ticks + phases).sum(0) * 0.5)


@lru_cache(maxsize=32)
def _drift_waves(seed: int, count: int) -> tuple[Floats, Floats]:
    # A bit generator's raw stream is the only one that NumPy keeps between its versions.
    draws = np.random.PCG64(seed).random_raw((2, 2, count, 1)) / 2.0**64
    hertz = np.array([0.05, 0.13])[:, None, None] * (1 + draws[0])
    return hertz / RATE, draws[1] - 0.25


def chance(seed: int, key: int) -> float:
    """A number from -1 to 1, the same for the same seed and key (SplitMix64)."""
    bits = ((key + 1) * _GOLDEN + seed * _MIXERS[0]) & _BITS
    for shift, mixer in zip((30, 27), _MIXERS, strict=True):
        bits = (bits ^ bits >> shift) * mixer & _BITS
    return (bits ^ bits >> 31) / 2.0**63 - 1


def holds(
    seed: int, ticks: Floats, period: float, change: float, alternate: bool = False
) -> Floats:
    """A value of up to ±1 that is held, and moves on to another about once a period.

    `change` is the ticks that a move takes. With `alternate`, each goes well to the other side.
    """
    slots = range(math.floor(ticks[0] / period) - 1, math.floor(ticks[-1] / period) + 1)
    values = np.array([chance(seed, 2 * slot) for slot in slots])
    if alternate:
        values = (0.75 + 0.25 * values) * (1 - 2 * ((np.array(slots) + seed % 2) % 2))
    starts = [n * period + (1 + chance(seed, 2 * n + 1)) / 2 * (period - change) for n in slots]
    row = (ticks // period).astype(int) - slots[0]
    moved = smootherstep(ticks - np.array(starts)[row], 0, change)
    return np.asarray(lerp(values[row - 1], values[row], moved))
