"""Whether the models of a crowd are of one scale."""

import math
import statistics
from collections.abc import Sequence

_ADULT = 1.75
_SMALLEST = 0.5
"""Metres."""
_MOST_RATIO = 2.5
"""Between two heights: a toddler beside an adult is within it, and a slip of units is not."""


def check_sizes(heights: Sequence[float], unit_scale: float) -> tuple[float, list[str | None]]:
    """The height to plan for, and a warning for each model that is out of scale with it."""
    middles = statistics.median_low(heights), statistics.median_high(heights)
    usual = min(middles, key=lambda height: abs(math.log(height * unit_scale / _ADULT)))
    fits = [1 / _MOST_RATIO <= height / usual <= _MOST_RATIO for height in heights]
    warnings: list[str | None] = []
    for height, fit in zip(heights, fits, strict=True):
        tall = f"It is {height * unit_scale:.3g} m tall"
        if not fit:
            warnings.append(
                f"{tall}, in a crowd of people of {usual * unit_scale:.3g} m. Scale it by about "
                f"{usual / height:.3g}, or take it out of the crowd."
            )
        elif usual * unit_scale < _SMALLEST:
            warnings.append(f"{tall}. If it is no miniature, scale it or set the scene's units.")
        else:
            warnings.append(None)
    return statistics.median(h for h, fit in zip(heights, fits, strict=True) if fit), warnings
