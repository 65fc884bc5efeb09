"""Level rays that find what is too thin to be met from above: a board on edge, a pipe, a sign."""

import numpy as np

from ...arrays import Floats, Ints
from .ground import GroundQuery

_RUNG = 0.025
"""Metres between the rays that measure how far something reaches."""


def probe_obstacles(
    floor: GroundQuery, starts: Floats, ends: Floats, span: float
) -> tuple[Ints, Floats, Floats]:
    """Look along (n, 3) segments for things that end within `span` above them, or below.

    Returns the segments that meet one, the share of each at which it does, and how far up or
    down it reaches. Whatever goes on beyond the span is a wall, and is left out.
    """
    runs = ends - starts
    lengths = np.linalg.norm(runs, axis=1) + 1e-9
    ways, reach = runs / lengths[:, None], float(lengths.max(initial=0))
    distances = floor.cast(starts, ways, reach)[0]
    met = np.flatnonzero(distances < lengths)
    if not len(met):
        return met, np.zeros(0), np.zeros(0)
    rungs = np.linspace(0, span, round(abs(span) / _RUNG) + 1)
    origins = starts[met, None] + rungs[:, None] * np.array([0, 0, 1])
    found = floor.cast(origins.reshape(-1, 3), ways[met].repeat(len(rungs), axis=0), reach)[0]
    hits = found.reshape(len(met), -1) < lengths[met, None]
    beyond = (hits * np.arange(1, len(rungs) + 1)).max(axis=1)
    ended = beyond < len(rungs)
    met = met[ended]
    return met, distances[met] / lengths[met], rungs[beyond[ended]]
