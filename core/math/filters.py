"""Filters for curves sampled at the solver's ticks.

Every filter has a short, fixed reach, so a window of a long take gives the same values as the
whole take. That is what lets live driving and baking agree.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats
from .interpolation import smoothstep
from .planar import TAU

RATE = 60.0
"""Ticks in a second of the reference body's time."""
_SPRING_TICKS = 60
"""How far back a spring remembers."""
_NEGLIGIBLE = 1e-4
"""The share of its peak under which the tail of a spring's response is dropped, for speed."""


def padded(curve: Floats, before: int, after: int) -> Floats:
    """A curve with its end values held."""
    longer = np.empty(len(curve) + before + after, curve.dtype)
    longer[:before] = curve[0]
    longer[before : before + len(curve)] = curve
    longer[before + len(curve) :] = curve[-1]
    return longer


def rate_of(curve: Floats) -> Floats:
    """Change per second."""
    if len(curve) < 3:
        return np.zeros_like(curve)
    return padded((curve[2:] - curve[:-2]) * (RATE / 2), 1, 1)


@lru_cache(maxsize=128)
def _bell(radius: int) -> Floats:
    kernel = np.hanning(2 * radius + 3)[1:-1]
    return np.asarray(kernel / kernel.sum())


def smooth(curve: Floats, radius: int) -> Floats:
    """A bell-weighted mean over `radius` samples each way."""
    if not (curve[len(curve) // 2] or curve.any()):
        return np.zeros(len(curve), curve.dtype)
    return np.correlate(padded(curve, radius, radius), _bell(radius), "valid")


def running_max(curve: Floats, radius: int) -> Floats:
    """The maximum within `radius` samples."""
    result, covered = padded(curve, radius, radius), 1
    while covered < 2 * radius + 1:
        shift = min(covered, 2 * radius + 1 - covered)
        result = np.maximum(result[shift:], result[:-shift])
        covered += shift
    return result


def upper_envelope(need: Floats, radius: int) -> Floats:
    """Smooth upper envelope of max(need, 0). `radius` is in samples."""
    need = np.maximum(need, 0.0)
    if not need.any():
        return need
    result = smooth(need, radius)
    for _ in range(2):
        result += 1.5 * smooth(np.maximum(need - result, 0.0), radius)
    return np.asarray(result + smooth(running_max(np.maximum(need - result, 0.0), radius), radius))


def _spring_kernels(frequency: Floats, damping: Floats) -> Floats:
    """(springs, ticks): the weight of each past tick, oldest first, for (springs, 1) values."""
    omega = TAU * frequency / RATE
    ticks = np.arange(_SPRING_TICKS)[::-1] + 0.5
    root = omega * np.sqrt(damping**2 - 1 + 1e-9 + 0j)
    decay = -damping * omega * ticks
    response = ((np.exp(decay + root * ticks) - np.exp(decay - root * ticks)) / root).real
    response *= 1 - smoothstep(ticks, _SPRING_TICKS / 2, _SPRING_TICKS)
    tail = np.maximum.accumulate(np.abs(response), axis=1)
    response *= tail > _NEGLIGIBLE * response.max(axis=1, keepdims=True)
    return np.asarray(response / response.sum(axis=1, keepdims=True))


@lru_cache(maxsize=256)
def _spring_kernel(frequency: float, damping: float) -> Floats:
    kernel = _spring_kernels(np.array([[frequency]]), np.array([[damping]]))[0]
    return np.asarray(np.trim_zeros(kernel, "f"))


def spring(drive: Floats, frequency: Any, damping: Any = 0.7) -> Floats:
    """A damped spring following `drive`. Its frequency, in Hz, and damping may vary by tick."""
    if isinstance(frequency, float) and isinstance(damping, float):
        kernel = _spring_kernel(frequency, damping)
        return np.correlate(padded(drive, len(kernel) - 1, 0), kernel, "valid")
    # Each tick filters its past with its own spring, so no later value can reach back to it.
    springs, rows = np.unique(frequency + 1j * damping, return_inverse=True)
    kernels = _spring_kernels(springs.real[:, None], springs.imag[:, None])
    past = sliding_window_view(padded(drive, _SPRING_TICKS - 1, 0), _SPRING_TICKS)
    return np.asarray(np.einsum("ij,ij->i", past, kernels[rows]))
