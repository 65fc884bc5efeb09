"""Blends, easing curves and cubic splines. Each takes scalars or arrays."""

from typing import Any

import numpy as np

from ..arrays import Floats, Ints


def clamp(value: Any, low: Any = 0.0, high: Any = 1.0) -> Any:
    """`np.clip` at a third of its cost on short arrays."""
    return np.minimum(np.maximum(value, low), high)


def lerp(start: Any, end: Any, share: Any) -> Any:
    return start + (end - start) * share


def smoothstep(value: Any, start: Any = 0.0, end: Any = 1.0) -> Any:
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


def smootherstep(value: Any, start: Any = 0.0, end: Any = 1.0) -> Any:
    """As `smoothstep`, with no acceleration at the ends either: the path of least jerk."""
    x = clamp((value - start) / (end - start))
    return x * x * x * (10 + x * (6 * x - 15))


def saturate(value: Any, limit: Any) -> Any:
    """Approach plus or minus `limit` with no corner."""
    return limit * np.tanh(value / (limit + 1e-9))


def hermite(share: Any, start: Any, start_slope: Any, end: Any, end_slope: Any) -> Any:
    """The cubic between two values, with slopes per whole span."""
    rise = end - start
    bend = (3 * rise - 2 * start_slope - end_slope) + share * (start_slope + end_slope - 2 * rise)
    return start + share * (start_slope + share * bend)


def splines(at: Floats, rows: Ints, times: Floats, values: Floats, slopes: Floats) -> Floats:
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
    return splines(at, np.zeros(len(at), int), times, values, slopes)
