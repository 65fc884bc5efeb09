"""Where everybody else is, and when."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..motion.signals import highest
from ..motion.space import flat
from .venue import Venue

STEP = 0.5
"""Seconds between the planner's choices."""
_TOUCHING = 0.86
"""The share of two radii at which bodies meet, given that arms and shoulders yield."""
HEADROOM = 1.5
"""Metres of height at which two people are no longer in each other's way."""


@dataclass(frozen=True, eq=False)
class Presence:
    """One body's course through the scene, in scene units."""

    frames: Floats
    places: Floats
    """(frames, 3) on the floor; NaN while it is out of sight. The first and last hold."""
    radius: float

    def at(self, frames: Floats) -> Floats:
        """(frames, 3)."""
        return np.stack([np.interp(frames, self.frames, axis) for axis in self.places.T], axis=1)

    def touches(self, other: "Presence", frames: Floats, units: float) -> Mask:
        """On which frames two bodies meet. `units` are in one of the planner's metres."""
        offsets = other.at(frames) - self.at(frames)
        close = np.abs(flat(offsets)) < _TOUCHING * (other.radius + self.radius)
        return np.asarray(close & (np.abs(offsets[:, 2]) < HEADROOM * units))


class Traffic:
    """The courses that are settled, in the planner's space and at the ends of its steps."""

    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        first, last = venue.frames[[0, -1]]
        self.steps = math.ceil((last - first) / venue.rate / STEP)
        self.frames = first + np.arange(self.steps + 1) * STEP * venue.rate
        self._presences: list[Presence | None] = []
        self.places: Floats = np.zeros((self.steps + 1, 0), np.complex64)
        """(steps + 1, room for bodies) x + iy; NaN for nobody."""
        self.floors: Floats = np.zeros((self.steps + 1, 0), np.float32)
        self.radii: Floats = np.zeros(0, np.float32)

    def add(self, presence: Presence) -> int:
        """Settle a course, and return the slot that it is in."""
        slot = len(self._presences)
        if slot == len(self.radii):
            more = ((0, 0), (0, slot // 2 + 8))
            self.places = np.pad(self.places, more, constant_values=np.nan)
            self.floors, self.radii = np.pad(self.floors, more), np.pad(self.radii, more[1])
        self._presences.append(presence)
        seen = np.isfinite(presence.places[:, 0])
        if seen.any():
            # A step during which someone comes or goes counts as one in which they are there.
            rows = np.flatnonzero(seen)
            nearest = np.rint(np.interp(self.frames, presence.frames[rows], np.arange(len(rows))))
            points = self._venue.space.inward(presence.places[rows[nearest.astype(int)]])
            there = highest(np.isfinite(presence.at(self.frames)[:, 0]), 1)
            self.places[there, slot], self.floors[:, slot] = flat(points)[there], points[:, 2]
            self.radii[slot] = presence.radius / self._venue.space.units
        return slot

    def remove(self, slot: int) -> None:
        self._presences[slot], self.places[:, slot] = None, np.nan

    def first_clash(self, presence: Presence) -> float | None:
        """The first frame on which a course meets another."""
        units, frames = self._venue.space.units, presence.frames
        own = flat(self._venue.space.inward(presence.at(self.frames)))
        own = np.where(np.isnan(own), np.roll(own, 1), own)
        own = np.where(np.isnan(own), np.roll(own, -1), own)
        near = (np.abs(self.places - own[:, None]) < self.radii + 3).any(axis=0)
        clashes = np.zeros(len(frames), bool)
        for slot in np.flatnonzero(near):
            if other := self._presences[slot]:
                clashes |= presence.touches(other, frames, units)
        return float(frames[clashes.argmax()]) if clashes.any() else None
