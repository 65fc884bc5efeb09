"""The phase of the gait on each frame, from when the feet land."""

from collections.abc import Iterable

import numpy as np

from .arrays import Floats


def gait_phase(moments: Floats, landings: Iterable[tuple[float, str]]) -> Floats:
    """From 0 as the left foot lands, through 0.5 as the right does. It holds while they rest.

    `landings` are (moment, side).
    """
    times: list[float] = []
    strides: list[float] = []
    for time, side in sorted(landings):
        half = 0.5 * (side == "R")
        if not times or time > times[-1]:
            strides.append(strides[-1] + 1 - (strides[-1] - half) % 1 if times else half)
            times.append(time)
    if len(times) < 2:
        return np.full(len(moments), strides[0] if times else 0.0)
    # After a pause, the phase moves only during the step that ends it.
    longest = 2 * float(np.median(np.diff(times)))
    starts = np.maximum(np.subtract(times, longest), [-np.inf, *times[:-1]])
    knots = np.column_stack([starts, times]).ravel()
    values = np.column_stack([[strides[0] - 0.5, *strides[:-1]], strides]).ravel()
    return np.asarray(np.interp(moments, knots, values) % 1)
