"""A clip on the timeline, as the body and the pose read it. Times are ticks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask
from ...capture.record import Capture
from ...math.interpolation import smootherstep
from ...math.quaternions import from_quaternions
from ...math.vectors import unit


class ClipLegs(NamedTuple):
    """The hips and feet of a clip for the whole body, over its own ticks along the last axis.

    They are where the clip is played, but their heights are from the clip's own ground.
    """

    hips: Floats
    """(3, ticks)"""
    ankles: Floats
    """(3, 2, ticks)"""
    angles: Floats
    """(4, 2, ticks): yaw, bank, pitch and toe, as in the curves."""
    spans: Floats
    """(2, ticks) from hip to ankle."""


@dataclass(frozen=True, eq=False)
class Playback:
    """The body blends in from `start`, is the clip's from `first` to `last`, and out by `end`."""

    start: int
    first: int
    last: int
    end: int
    capture: Capture
    """With a frame for each tick."""
    turns: Floats
    """(ticks from `start` to `end`, roles, 4): each joint against its parent, as a quaternion."""
    mask: Mask
    """(roles,): the joints that play."""
    adds: Mask
    """(roles,): those of them that play on top of their own motion, and not in its place."""
    legs: ClipLegs | None = None

    def weight(self, ticks: Floats) -> Floats:
        rising = smootherstep(ticks, self.start, self.first)
        return np.asarray(rising - smootherstep(ticks, self.last, self.end))

    def turns_at(self, ticks: Floats) -> Floats:
        """(ticks, roles, 3, 3)"""
        return from_quaternions(unit(between(self.turns, ticks - self.start)))


def between(samples: Floats, at: Floats) -> Floats:
    """(samples, ...) at fractional indices, along straight lines. The ends hold."""
    at = np.clip(at, 0, len(samples) - 1)
    below = np.minimum(at.astype(int), len(samples) - 2)
    share = (at - below).reshape(-1, *[1] * (samples.ndim - 1))
    return np.asarray(samples[below] * (1 - share) + samples[below + 1] * share)
