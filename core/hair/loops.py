"""Seamless loops: repeat a cycle until the hair repeats too, then close what gap is left."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from . import algebra as al
from .track import Colliders, Track, Transforms

WARM_UP = 2.0
"""Seconds of cycles that run before the one that is kept."""


def repeated(track: Track, colliders: Colliders) -> tuple[Track, Colliders, int]:
    """The cycle several times end to end, and the index at which the one to keep starts."""
    period = track.count - 1
    before = math.ceil(WARM_UP * track.fps / period)
    turn, shift = _cycle_change(track.roots)

    def chain(places: Transforms) -> Transforms:
        cycles = [places]
        for _ in range(before + 1):
            cycles.append(cycles[-1].moved(turn, shift))
        # Two frames of one more cycle give the kept one its end, and the right speed there.
        parts = [*(each.frames(slice(period)) for each in cycles[:-1]), cycles[-1].frames(slice(2))]
        return Transforms(
            np.concatenate([each.positions for each in parts], 1),
            np.concatenate([each.turns for each in parts], 1),
        )

    roots = chain(track.roots)
    frames = np.arange(roots.positions.shape[1]) % period
    longer = replace(track, roots=roots, wind=None if track.wind is None else track.wind[:, frames])
    return longer, replace(colliders, places=chain(colliders.places)), before * period


def close(turns: Floats) -> None:
    """Makes the last of (4, frames, ...) turns equal the first, spreading the change over all."""
    gap = al.multiply(turns[:, 0], al.inverse(turns[:, -1]))
    gap *= np.copysign(np.float32(1), gap[0])
    for frame in range(1, turns.shape[1]):
        share = frame / (turns.shape[1] - 1)
        part = gap * share
        part[0] += 1 - share
        turns[:, frame] = al.unit(al.multiply(part, turns[:, frame]))


def _cycle_change(roots: Transforms) -> tuple[Floats, Floats]:
    """The turn about the vertical, and the shift after it, that one cycle makes."""
    change = al.multiply(roots.turns[:, -1, 0], al.inverse(roots.turns[:, 0, 0]))
    turn = al.unit(np.array([change[0] + 1e-9, 0.0, 0.0, change[3]]))
    start, end = roots.positions[:, 0].mean(1), roots.positions[:, -1].mean(1)
    return turn, end - al.rotate(turn, start)
