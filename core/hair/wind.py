"""Gusts: a smooth, repeatable variation of the wind in time and across the hair."""

import numpy as np

from ..arrays import Floats
from .algebra import norm

# Rates in hertz with no common period; slow swells are the strongest, as in real wind.
_RATES = np.array([0.17, 0.41, 0.93, 1.71, 3.07])
_STRENGTHS = np.array([0.6, 0.5, 0.4, 0.3, 0.25])
_GOLDEN_ANGLE = 2.399963


class Gusts:
    """The gusts that each strand of a groom feels."""

    def __init__(self, roots: Floats, amount: float, period: float | None) -> None:
        """`roots` are (3, strands) metres. With a `period` in seconds the gusts repeat."""
        self._amount = amount
        rates = _RATES if period is None else np.round(_RATES * period) / period
        self._rates = 2 * np.pi * rates
        self._strengths = _STRENGTHS * (rates > 0)
        angles = _GOLDEN_ANGLE * np.arange(4 * 3 * len(_RATES)).reshape(4, 3, -1) ** 2
        # Quick gusts are small eddies, so they differ more from one lock of hair to the next.
        waves = np.sin(angles[:3]) * 9 * _RATES
        across = roots - roots.mean(1, keepdims=True)
        phases = np.einsum("pak,ps->ask", waves, across) + angles[3][:, None]
        self._sines, self._cosines = np.sin(phases), np.cos(phases)

    def blow(self, wind: Floats, time: float) -> Floats:
        """(3, strands) velocity of the air, from its (3, strands or 1) mean."""
        now = self._rates * time
        noise = self._sines @ (self._strengths * np.cos(now))
        noise += self._cosines @ (self._strengths * np.sin(now))
        # A gust mostly swells the wind, and veers it a little.
        swell = wind * noise[0] + 0.5 * norm(wind) * noise[[1, 2, 1]] * [[1], [1], [-0.6]]
        gusty: Floats = wind + self._amount * swell
        return gusty
