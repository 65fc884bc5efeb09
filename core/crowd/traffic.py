"""The tracks of the agents that are already planned, for later ones to avoid."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..math.filters import running_max
from ..math.planar import to_planar
from .environment import CrowdEnvironment

STEP = 0.5
"""Seconds between the planner's choices."""
_TOUCHING = 0.86
"""The share of two radii at which bodies meet, given that arms and shoulders yield."""
HEADROOM = 1.5
"""Metres of height at which two people are no longer in each other's way."""


@dataclass(frozen=True, eq=False)
class AgentTrack:
    """One body's track through the scene, in scene units."""

    frames: Floats
    places: Floats
    """(frames, 3) on the floor; NaN while it is out of sight. The first and last hold."""
    radius: float

    def at(self, frames: Floats) -> Floats:
        """(frames, 3)."""
        if np.array_equal(frames, self.frames):
            return self.places
        return np.stack([np.interp(frames, self.frames, axis) for axis in self.places.T], axis=1)

    def touches(self, other: "AgentTrack", frames: Floats, units: float) -> Mask:
        """On which frames two bodies meet. `units` are in one of the planner's metres."""
        offsets = other.at(frames) - self.at(frames)
        close = np.abs(to_planar(offsets)) < _TOUCHING * (other.radius + self.radius)
        return np.asarray(close & (np.abs(offsets[:, 2]) < HEADROOM * units))


class Traffic:
    """The tracks that are settled, in the planner's space and at the ends of its steps."""

    def __init__(self, env: CrowdEnvironment) -> None:
        self._env = env
        first, last = env.frames[[0, -1]]
        self.steps = math.ceil((last - first) / env.rate / STEP)
        self.frames = first + np.arange(self.steps + 1) * STEP * env.rate
        self._tracks: list[AgentTrack | None] = []
        self.places: Floats = np.zeros((self.steps + 1, 0), np.complex64)
        """(steps + 1, room for bodies) x + iy; NaN for nobody."""
        self.floors: Floats = np.zeros((self.steps + 1, 0), np.float32)
        self.radii: Floats = np.zeros(0, np.float32)

    def add(self, track: AgentTrack, slot: int | None = None) -> int:
        """Settle a track, in a new slot or one that was emptied, and return the slot."""
        if slot is None:
            slot = len(self._tracks)
            self._tracks.append(None)
        if slot == len(self.radii):
            more = ((0, 0), (0, slot // 2 + 8))
            self.places = np.pad(self.places, more, constant_values=np.nan)
            self.floors, self.radii = np.pad(self.floors, more), np.pad(self.radii, more[1])
        self._tracks[slot] = track
        seen = np.isfinite(track.places[:, 0])
        if seen.any():
            # A step during which someone comes or goes counts as one in which they are there.
            rows = np.flatnonzero(seen)
            nearest = np.rint(np.interp(self.frames, track.frames[rows], np.arange(len(rows))))
            points = self._env.space.inward(track.places[rows[nearest.astype(int)]])
            there = running_max(np.isfinite(track.at(self.frames)[:, 0]), 1)
            self.places[there, slot], self.floors[:, slot] = to_planar(points)[there], points[:, 2]
            self.radii[slot] = track.radius / self._env.space.units
        return slot

    def remove(self, slot: int) -> AgentTrack:
        track, self._tracks[slot], self.places[:, slot] = self._tracks[slot], None, np.nan
        assert track
        return track

    @property
    def tracks(self) -> list[AgentTrack]:
        return [track for track in self._tracks if track]

    def first_clash(self, track: AgentTrack) -> float | None:
        """The first frame on which a track meets another."""
        units, frames = self._env.space.units, track.frames
        own = to_planar(self._env.space.inward(track.at(self.frames)))
        own = np.where(np.isnan(own), np.roll(own, 1), own)
        own = np.where(np.isnan(own), np.roll(own, -1), own)
        near = (np.abs(self.places - own[:, None]) < self.radii + 3).any(axis=0)
        clashes = np.zeros(len(frames), bool)
        for slot in np.flatnonzero(near):
            if other := self._tracks[slot]:
                clashes |= track.touches(other, frames, units)
        return float(frames[clashes.argmax()]) if clashes.any() else None
