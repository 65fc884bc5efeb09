"""Shaping and filtering of curves sampled at the solver's ticks.

Every filter has a short, fixed reach, so a window of a long take gives the same values as the
whole take. That is what lets live driving and baking agree.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Floats, Ints

RATE = 60.0
"""Ticks in a second of the reference body's time."""
TAU = 2 * math.pi
_SPRING_TICKS = 60


def clamp(value: Any, low: Any = 0.0, high: Any = 1.0) -> Any:
    """`np.clip` at a third of its cost on short arrays."""
    return np.minimum(np.maximum(value, low), high)


def mix(start: Any, end: Any, share: Any) -> Any:
    return start + (end - start) * share


def ease(value: Any, start: Any = 0.0, end: Any = 1.0) -> Any:
    """0 up to `start`, 1 from `end`, and level at both."""
    x = (value - start) * (1 / (end - start))
    if not isinstance(x, np.ndarray):
        x = min(max(x, 0.0), 1.0)
        return x * x * (3 - 2 * x)
    # In place, as this is the most used function of the solver.
    np.minimum(np.maximum(x, 0.0, out=x), 1.0, out=x)
    eased = x * -2.0
    eased += 3.0
    eased *= x
    eased *= x
    return eased


def glide(value: Any, start: Any = 0.0, end: Any = 1.0) -> Any:
    """As `ease`, with no acceleration at the ends either: the path of least jerk."""
    x = clamp((value - start) / (end - start))
    return x * x * x * (10 + x * (6 * x - 15))


def saturate(value: Any, limit: Any) -> Any:
    """Approach plus or minus `limit` with no corner."""
    return limit * np.tanh(value / (limit + 1e-9))


def wrap(angle: Any) -> Any:
    """The same angle between -π and π."""
    return (angle + math.pi) % TAU - math.pi


def turn_by(angle: Any) -> Any:
    """e^(i·angle) for an array, good to 1e-7 and several times quicker than `np.exp`."""
    single = (angle - TAU * np.rint(angle / TAU)).astype(np.float32)
    turn = np.empty(single.shape, complex)
    turn.real, turn.imag = np.cos(single), np.sin(single)
    return turn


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
    if not curve.any():
        return np.zeros(len(curve), curve.dtype)
    return np.correlate(padded(curve, radius, radius), _bell(radius), "valid")


def highest(curve: Floats, radius: int) -> Floats:
    """The maximum within `radius` samples."""
    result, covered = padded(curve, radius, radius), 1
    while covered < 2 * radius + 1:
        shift = min(covered, 2 * radius + 1 - covered)
        result = np.maximum(result[shift:], result[:-shift])
        covered += shift
    return result


def cover(need: Floats, radius: int) -> Floats:
    """A smooth curve, nowhere below `need` or zero, that stays close above them."""
    need = np.maximum(need, 0.0)
    if not need.any():
        return need
    result = smooth(need, radius)
    for _ in range(2):
        result += 1.5 * smooth(np.maximum(need - result, 0.0), radius)
    return np.asarray(result + smooth(highest(np.maximum(need - result, 0.0), radius), radius))


@lru_cache(maxsize=256)
def _spring_response(frequency: float, damping: float) -> Floats:
    omega = TAU * frequency / RATE
    ticks = np.arange(_SPRING_TICKS) + 0.5
    root = omega * np.sqrt(complex(damping**2 - 1) + 1e-9)
    decay = -damping * omega * ticks
    response = ((np.exp(decay + root * ticks) - np.exp(decay - root * ticks)) / root).real
    response *= 1 - ease(ticks, _SPRING_TICKS / 2, _SPRING_TICKS)
    response = response[: np.flatnonzero(np.abs(response) > 1e-4 * response.max())[-1] + 1]
    # Reversed, it is the weight of each past tick.
    return np.asarray(response[::-1] / response.sum())


def spring(drive: Floats, frequency: Any, damping: Any = 0.7) -> Floats:
    """What a damped spring of a natural frequency in Hz does when it follows `drive`."""
    if not (isinstance(frequency, float) and isinstance(damping, float)):
        # A changing spring is a blend between its softest and its stiffest self.
        frequency, damping = np.broadcast_arrays(frequency, damping)
        measure = frequency + damping
        low, high = measure.argmin(), measure.argmax()
        share = (measure - measure[low]) / max(measure[high] - measure[low], 1e-9)
        ends = (spring(drive, float(frequency[at]), float(damping[at])) for at in (low, high))
        return np.asarray(mix(next(ends), next(ends), share))
    response = _spring_response(frequency, damping)
    return np.correlate(padded(drive, len(response) - 1, 0), response, "valid")


def hermite(share: Any, start: Any, start_slope: Any, end: Any, end_slope: Any) -> Any:
    """The cubic between two values, with slopes per whole span."""
    rise = end - start
    bend = (3 * rise - 2 * start_slope - end_slope) + share * (start_slope + end_slope - 2 * rise)
    return start + share * (start_slope + share * bend)


def through(at: Floats, rows: Ints, times: Floats, values: Floats, slopes: Floats) -> Floats:
    """Splines given as (rows, knots) tables, each sample on its own row."""
    knots = times.shape[1]
    first = rows * knots + (at[:, None] >= times[rows, 1:-1]).sum(1)
    times, values, slopes = times.ravel(), values.ravel(), slopes.ravel()
    start, second = times[first], first + 1
    span = np.maximum(times[second] - start, 1e-9)
    share = clamp((at - start) / span)
    return np.asarray(
        hermite(share, values[first], slopes[first] * span, values[second], slopes[second] * span)
    )


def spline(at: Floats, knots: list[tuple[float, float, float]]) -> Floats:
    """One spline through (time, value, slope) knots; its ends hold."""
    times, values, slopes = np.array(knots).T[:, None]
    return through(at, np.zeros(len(at), int), times, values, slopes)


def drift(seed: int, ticks: Floats, count: int) -> Floats:
    """(count, ticks) unrelated slow wanderings of about ±1, the same for the same seed."""
    speeds, phases = _drift_waves(seed, count)
    return np.asarray(turn_by(speeds * ticks + phases).imag.sum(0) * 0.5)


@lru_cache(maxsize=32)
def _drift_waves(seed: int, count: int) -> tuple[Floats, Floats]:
    # A bit generator's raw stream is the only one that NumPy keeps between its versions.
    chance = np.random.PCG64(seed).random_raw((2, 2, count, 1)) / 2.0**64
    hertz = np.array([0.05, 0.13])[:, None, None] * (1 + chance[0])
    return TAU * hertz / RATE, TAU * chance[1]
