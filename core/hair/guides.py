"""Which strands of a groom are simulated, and how the others follow them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from . import algebra as al
from .locks import nearest
from .simulate import HairMotion

MOST_POINTS = 32
"""Of a simulated strand. One with more is resampled, and keeps its detail as a follower does."""
EVERY_STRAND = 1500
"""Up to this many strands, `auto` simulates them all."""
LEADERS = 3
"""The guides that one strand follows."""


@dataclass(frozen=True, eq=False)
class Groom:
    """Strands of any number of points, as Blender stores them."""

    points: Floats
    """(points, 3)."""
    offsets: Ints
    """(strands + 1,) where each strand starts."""

    @cached_property
    def counts(self) -> Ints:
        """(strands,) points in each."""
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Ints:
        """(points,) the strand of each point."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def fractions(self) -> Floats:
        """(points,) how far along its strand each point is, from 0 to 1."""
        steps = np.linalg.norm(np.diff(self.points, axis=0, prepend=self.points[:1]), axis=1)
        walked = np.cumsum(steps, dtype=float)
        walked -= walked[self.offsets[:-1]][self.owners]
        fractions: Floats = walked / (walked[self.offsets[1:] - 1][self.owners] + al.TINY)
        return fractions

    def place_of(self, strands: Ints, fractions: Floats) -> Floats:
        """The fractional index, within some strands, of the places `fractions` along them."""
        # Each strand has its own stretch of one rising axis, so one interpolation serves all.
        axis = self.fractions + 2 * self.owners
        index = np.interp(fractions + 2 * strands, axis, np.arange(len(axis)))
        place: Floats = np.clip(index - self.offsets[strands], 0, self.counts[strands] - 1)
        return place

    def at(self, strands: Ints, places: Floats) -> Floats:
        """(3, ...) positions at fractional indices within some strands."""
        index, every = self.offsets[strands] + places, np.arange(len(self.points))
        return np.array([np.interp(index, every, axis) for axis in self.points.T])


@dataclass(frozen=True)
class Plan:
    """How much is simulated and stored."""

    guides: int
    points: int
    """Of the longest guide."""
    direct: bool
    """Every point is simulated, so none follows."""
    frame_bytes: int
    fixed_bytes: int

    def megabytes(self, frames: int) -> float:
        """The size of the cache."""
        return (self.fixed_bytes + frames * self.frame_bytes) / 1e6


def plan(counts: Ints, guides: int | str) -> Plan:
    """For strands with these numbers of points, and a count of guides, `auto` or `all`."""
    strands, total, longest = len(counts), int(counts.sum()), int(counts.max(initial=1))
    if guides == "auto" and strands > EVERY_STRAND:
        guides = int(np.clip(strands // 20, 500, EVERY_STRAND))
    count = min(guides, strands) if isinstance(guides, int) else strands
    points = min(longest, MOST_POINTS)
    if count == strands and longest <= MOST_POINTS:
        return Plan(count, points, True, 12 * total, 0)
    return Plan(count, points, False, 28 * count * points, 48 * total)


@dataclass(frozen=True, eq=False)
class Binding:
    """How each point of a groom follows the guides. Arrays are (points, 3)."""

    starts: Ints
    """For each of its leaders, the guide point before it, counted guide after guide."""
    shares: Floats
    """How far it is from that guide point to the next."""
    weights: Floats
    """Of each leader; they add up to 1."""
    offsets: Floats
    """From the blend of its leaders to the point, as groomed."""
    parting: float
    """Guides that move this far apart have parted, and a point then keeps to the nearest."""


def pick_guides(groom: Groom, count: int) -> Ints:
    """Strands that cover the groom evenly in root, middle and tip."""
    if count >= len(groom.counts):
        return np.arange(len(groom.counts))
    features = _features(groom)
    squares = (features * features).sum(1)
    gaps = np.full(len(features), np.inf, np.float32)
    picked = [int(squares.argmin())]
    for _ in range(count - 1):
        last = picked[-1]
        np.minimum(gaps, squares - 2 * (features @ features[last]) + squares[last], out=gaps)
        gaps[last] = -np.inf
        picked.append(int(gaps.argmax()))
    return np.sort(picked)


def guide_points(groom: Groom, guides: Ints, points: int) -> Floats:
    """(3, points, guides). A shorter guide repeats its last point; a longer is resampled."""
    index, counts = np.arange(points)[:, None], groom.counts[guides]
    places = np.minimum(index, counts - 1).astype(float)
    if (counts > points).any():
        even = groom.place_of(guides, index / (points - 1))
        places = np.where(counts > points, even, places)
    return groom.at(guides, places)


def bind(groom: Groom, guides: Ints, rest: Floats) -> Binding:
    """Ties every point to the same share of the length of the guides most like its strand."""
    leaders, weights = _leaders(groom, guides)
    _, points, count = rest.shape
    lines = Groom(rest.T.reshape(-1, 3), np.arange(count + 1) * points)
    leaders, weights = leaders[groom.owners], weights[groom.owners]
    places = lines.place_of(leaders, groom.fractions[:, None])
    beside = lines.at(leaders, places)
    blend = (beside * weights).sum(-1).T
    parting = 2 * float(al.norm(beside[..., 1:] - beside[..., :1]).mean()) or 1.0
    before = np.minimum(places.astype(int), max(points - 2, 0))
    return Binding(
        leaders * points + before, places - before, weights, groom.points - blend, parting
    )


def point_turns(sway: HairMotion, frame: int) -> Floats:
    """(4, points, guides) rotation at each point: between those of the segments that meet there."""
    turns = sway.turns[:, frame]
    root = np.zeros((4, 1, turns.shape[2]), np.float32)
    root[0] = 1
    turns = al.continuous(np.concatenate((root, turns), axis=1))
    turns[:, 1:-1] += turns[:, 2:].copy()
    return al.unit(turns)


def _features(groom: Groom) -> Floats:
    strands = np.arange(len(groom.counts))
    along = np.array([[0.0], [0.33], [0.67], [1.0]])
    samples = groom.at(strands, groom.place_of(strands, along))
    features = samples.reshape(12, -1).T
    return np.ascontiguousarray(features - features.mean(0), np.float32)


def _leaders(groom: Groom, guides: Ints) -> tuple[Ints, Floats]:
    """(strands, LEADERS) indices into `guides`, and their weights."""
    count = len(groom.counts)
    if len(guides) == count:
        return np.repeat(guides[:, None], LEADERS, 1), np.tile([1.0, 0.0, 0.0], (count, 1))
    features = _features(groom)
    leaders, apart = nearest(features, features[guides], LEADERS + 1)
    # A weight falls to nothing just where the next guide takes its place, so that the blend has no
    # steps. Steps show as strips that each follow one guide.
    apart += 1e-4 * apart.mean() + 1e-30
    weights = 1 / apart[:, :LEADERS] - (len(guides) > LEADERS) * 0.999 / apart[:, LEADERS:]
    weights = np.maximum(weights, 0) * (np.arange(LEADERS) < len(guides))
    return leaders[:, :LEADERS], weights / weights.sum(1, keepdims=True)
