"""Frames to substeps. Every frame ends a substep, so no time is lost at any frame rate."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from ..arrays import Floats, Ints
from . import algebra as al
from .contact import Shapes
from .options import HairOptions
from .solver import Substep
from .track import Colliders, Track, Transforms
from .wind import Gusts

SETTLING = 12.0
"""Damping a second during pre-roll: near critical for hair of ordinary length."""
SETTLING_STEP = 1 / 60
MOST_STEPS = 480
"""A second, however fast a collider is."""
_UP = np.array([0.0, 0.0, 1.0])


def _steps(track: Track, colliders: Colliders, options: HairOptions, length: float) -> Ints:
    """(frames,) substeps that lead to each: more while a collider could jump through the hair."""
    near = colliders.in_reach(track.roots, length) & ~colliders.plane
    width = colliders.radius + options.thickness / track.unit_scale
    needed = (colliders.travel(track.roots) * near / width).max(1, initial=0)
    needed = np.maximum(
        np.minimum(needed, MOST_STEPS / track.fps), 60 * options.substeps / track.fps
    )
    steps: Ints = np.maximum(np.ceil(needed - 0.01), 1).astype(int)
    return steps


def shapes_at(colliders: Colliders, places: Transforms, origin: Floats, scale: float) -> Shapes:
    """The colliders standing still on the first frame of `places`, in metres from `origin`."""
    centre = places.positions[:, 0] * scale - origin
    axis = al.rotate(places.turns[:, 0], _UP[:, None])
    still = np.zeros_like(centre)
    radius, half = colliders.radius * scale, colliders.half * scale
    return Shapes(centre, axis, half, radius, colliders.plane, still, still)


class Clock:
    """The ticks of one unbroken track."""

    def __init__(
        self, track: Track, colliders: Colliders, options: HairOptions, gusts: Gusts, length: float
    ) -> None:
        """`length` is that of the longest strand."""
        self._track, self._options, self._gusts = track, options, gusts
        self._steps = _steps(track, colliders, options, length)
        self._strands = track.roots.positions.shape[2]
        both = (track.roots, colliders.places)
        positions = np.concatenate([each.positions for each in both], 2) * track.unit_scale
        turns = al.continuous(np.concatenate([each.turns for each in both], 2))
        self._keys = np.concatenate((positions, turns))
        self._sizes = [
            (each * track.unit_scale).astype(np.float32)
            for each in (colliders.half, colliders.radius)
        ]
        self._plane = colliders.plane
        self._windy = track.wind is not None or any(options.wind)

    def start(self) -> Substep:
        """The first frame, as if everything had been travelling steadily towards it."""
        first = self._keys[:, 0]
        second = self._keys[:, min(1, self._track.count - 1)]
        step = (
            (second[:3] - first[:3])[:, : self._strands].mean(1) * self._track.fps * SETTLING_STEP
        )
        before = first.copy()
        before[:3] -= step[:, None]
        return next(self._ticks(np.stack((before, first), 1), np.zeros(1), SETTLING_STEP))

    def settling(self) -> Iterator[Substep]:
        """The pre-roll."""
        tick = replace(self.start(), calm=math.exp(-SETTLING * SETTLING_STEP))
        return iter([tick] * round(self._options.preroll / SETTLING_STEP))

    def towards(self, frame: int) -> Iterator[Substep]:
        """The substeps from the frame before to `frame`."""
        keys, last = self._keys, self._track.count - 1
        start, end = keys[:, frame - 1], keys[:, frame]
        before = keys[:, frame - 2] if frame > 1 else 2 * start - end
        after = keys[:, frame + 1] if frame < last else 2 * end - start
        steps = int(self._steps[frame])
        path = _spline_weights(steps) @ np.stack((before, start, end, after), 1)
        path[3:] = al.unit(path[3:])
        times = frame - 1 + np.arange(1, steps + 1) / steps
        return self._ticks(path, times, 1 / (self._track.fps * steps))

    def _ticks(self, path: Floats, frames: Floats, seconds: float) -> Iterator[Substep]:
        """`path` is (7, 1 + ticks, things): positions and turns before and after each tick."""
        count = self._strands
        velocity = (np.diff(path[:3], axis=1) / seconds).astype(np.float32)
        origin = path[:3, 1:, :count].mean(2, keepdims=True)
        at = (path[:3, 1:] - origin).astype(np.float32)
        turn = path[3:].astype(np.float32)
        axis = al.rotate(turn[:, 1:, count:], _UP[:, None, None].astype(np.float32))
        spin = al.between(turn[:, :-1, count:], turn[:, 1:, count:]) / seconds
        half, radius = self._sizes
        for i, frame in enumerate(frames):
            motion = (velocity[:, i, count:], spin[:, i])
            shapes = Shapes(at[:, i, count:], axis[:, i], half, radius, self._plane, *motion)
            roots = (at[:, i, :count], turn[:, i + 1, :count], velocity[:, i, :count])
            yield Substep(seconds, *roots, self._wind(frame), shapes)

    def _wind(self, frame: float) -> Floats:
        if not self._windy:
            return np.zeros((3, self._strands), np.float32)
        mean, fields = np.array(self._options.wind)[:, None], self._track.wind
        if fields is not None:
            low, high, share = math.floor(frame), math.ceil(frame), frame % 1
            strength = fields[:, low] * (1 - share) + fields[:, high] * share
            mean = mean + self._options.wind_fields * strength
        return self._gusts.blow(mean, frame / self._track.fps).astype(np.float32)


@cache
def _spline_weights(steps: int) -> Floats:
    """(steps + 1, 4) Catmull-Rom weights: straight lines would jolt the roots on every frame."""
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    weights: Floats = np.vander(np.linspace(0, 1, steps + 1), 4, increasing=True) @ basis
    return weights
