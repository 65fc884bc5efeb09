"""Beats that aim at what only another character's keys can place: its skin, or what it wears."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from .arrays import Floats
from .errors import InputError

_ROUNDS = 6
_STILL, _SETTLED = 1e-3, 0.25
"""Leg lengths by which a path may change: unnoticed, and in the last round without a refusal."""


def settle(solve: Callable[[], Mapping[str, float]]) -> None:
    """Solve and key a cast until those who are aimed at stay on their paths.

    `solve` returns the change of each one's path, in leg lengths.
    """
    for _ in range(_ROUNDS):
        changes = solve()
        if max(changes.values(), default=0) <= _STILL:
            return
    if restless := [f"'{name}'" for name, change in changes.items() if change > _SETTLED]:
        raise InputError(
            f"The way of {' and '.join(restless)} depends on a character whose way depends on it "
            "in turn, and they do not settle. Aim one of them at a point instead."
        )


def path_change(before: Floats | None, after: Floats, leg: float) -> float:
    """Leg lengths between two (frames, 3) paths, whose last rows hold."""
    if before is None:
        return math.inf
    rows = np.arange(max(len(before), len(after)))
    apart = before.take(rows, axis=0, mode="clip") - after.take(rows, axis=0, mode="clip")
    return float(np.linalg.norm(apart, axis=1).max()) / leg
