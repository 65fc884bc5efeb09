"""Figures that say whether a crowd is sound. Tracks are (people, frames, 3), NaN out of sight."""

import numpy as np

from ..arrays import Floats


def closest_approach(tracks: Floats) -> float:
    """The least distance between two people on any frame; infinite if there are never two."""
    least = np.inf
    for index in range(1, len(tracks)):
        squares = np.square(tracks[:index] - tracks[index]).sum(axis=-1)
        least = np.fmin.reduce(squares, axis=None, initial=least)
    return float(np.sqrt(least))


def longest_stay(tracks: Floats, within: float) -> int:
    """The most frames for which anyone is found no further than `within` from where they were."""
    staying, frames = np.ones(tracks.shape[:2], bool), 0
    while staying.any():
        frames += 1
        moved = np.linalg.norm(tracks[:, frames:] - tracks[:, :-frames], axis=-1)
        staying = staying[:, :-1] & (moved <= within)
    return frames
