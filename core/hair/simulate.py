"""A groom and its surroundings in, the motion of every segment out."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from . import algebra as al
from . import loops, spans
from .clock import Clock, shapes_at
from .locks import Locks
from .options import HairOptions
from .rods import Rods, build_rods
from .solver import Device, NumpySolver, Substep
from .track import Colliders, Track, Transforms
from .wind import Gusts

LAYER = 0.35
"""The depth of the hair on a head, as a share of its radius."""

T = TypeVar("T")
Work: TypeAlias = Generator[float, None, T]
"""A long task. It yields its progress from 0 to 1, and closing it cancels it."""


def finish(work: Work[T]) -> T:
    """Runs a task to its end."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result


def portion(work: Work[T], start: float, end: float) -> Work[T]:
    """A task as the part of a larger one that lies between two amounts of progress."""
    try:
        while True:
            yield start + (end - start) * next(work)
    except StopIteration as stop:
        result: T = stop.value
        return result
    finally:
        work.close()


@dataclass(frozen=True, eq=False)
class HairMotion:
    """Simulated hair, as it would look if each root were put back where it was groomed."""

    groom: Floats
    """(3, points, strands) in scene units."""
    turns: Floats
    """(4, frames, segments, strands) rotation of each segment from the groom."""

    def shifts(self, frame: int) -> Floats:
        """(3, points, strands) from each groomed point to its simulated place."""
        segments = np.diff(self.groom, axis=1).astype(np.float32)
        shifts = al.running_sum(al.rotate(self.turns[:, frame], segments) - segments)
        return np.concatenate((np.zeros_like(self.groom[:, :1], np.float32), shifts), axis=1)

    def in_world(self, roots: Transforms) -> Floats:
        """(3, frames, points, strands) places of the points, on their moving roots."""
        shapes = np.stack([self.shifts(frame) for frame in range(self.turns.shape[1])], 1)
        shapes = shapes + (self.groom - self.groom[:, :1])[:, None]
        points: Floats = roots.positions[:, :, None] + al.rotate(roots.turns[:, :, None], shapes)
        return points


def simulate(
    groom: Floats, track: Track, options: HairOptions, device: Device = NumpySolver
) -> Work[HairMotion]:
    """Simulates (3, points, strands) of hair. Shorter strands repeat their last point."""
    check_finite(groom, track)
    turns = np.zeros((4, track.count, groom.shape[1] - 1, groom.shape[2]), np.float32)
    turns[0] = 1
    if not turns.size:
        return HairMotion(groom, turns)
    colliders = track.colliders or Colliders.none(track.count)
    for run in [slice(0, track.count)] if track.loops else track.runs():
        part, near = _part(track, colliders, run)
        near = near.only(near.in_reach(part.roots, reach_of(groom)).any(0))
        solved, done = Run(groom, part, near, options), 0
        frames, total = (
            _frames(solved.rods, solved.clock, options, device),
            solved.skipped + part.count,
        )
        while done < total:
            if (found := next(frames)) is not None:
                if done >= solved.skipped:
                    turns[:, run.start + done - solved.skipped] = solved.shown(*found)
                done += 1
            yield (run.start + (run.stop - run.start) * done / total) / track.count
    if track.loops:
        loops.close(turns)
    return HairMotion(groom, turns)


def reach_of(groom: Floats) -> float:
    """The length of the longest strand."""
    return float(al.norm(np.diff(groom, axis=1)).sum(0).max())


class Run:
    """What is solved for one unbroken track."""

    def __init__(self, groom: Floats, track: Track, near: Colliders, options: HairOptions) -> None:
        metres, period = groom * track.unit_scale, (track.count - 1) / track.fps
        gusts = Gusts(metres[:, 0], options.gusts, period if track.loops else None)
        self.rods = build_rods(metres, _gaps(groom, track, near, options.thickness), options)
        self._locks, self._spans = Locks.of(metres, self.rods, options.volume), None
        if len(near.radius) and track.spans:
            self._spans = _gaps(spans.sampled(groom), track, near, 0).astype(np.float32)
        self.skipped = 0
        """Frames of its clock that lead up to the first that is kept."""
        if track.loops:
            track, near, self.skipped = loops.repeated(track, near)
        self.clock = Clock(track, near, options, gusts, reach_of(groom))

    def shown(self, turns: Floats, tick: Substep) -> Floats:
        """A solver's turns at the end of a frame, corrected and relative to the roots."""
        if self._locks:
            turns = self._locks.settled(turns, tick)
        if self._spans is not None:
            turns = spans.clear_spans(turns, tick, self.rods, self._spans)
        return al.multiply(al.inverse(tick.turn)[:, None], turns)


def _frames(
    rods: Rods, clock: Clock, options: HairOptions, device: Device
) -> Iterator[tuple[Floats, Substep] | None]:
    """Each frame's turns and last tick, after a None for every step of pre-roll."""
    tick = clock.start()
    solver = device(rods, options, tick)
    for tick in clock.settling():
        solver.step(tick)
        yield None
    frame = 0
    while True:
        yield solver.turns(), tick
        frame += 1
        for tick in clock.towards(frame):
            solver.step(tick)


def check_finite(groom: Floats, track: Track) -> None:
    arrays = {"groom": [groom], "motion of the roots": [track.roots.positions, track.roots.turns]}
    if track.colliders:
        arrays["motion of a collider"] = [track.colliders.places.positions, track.colliders.radius]
    broken = [name for name, each in arrays.items() if not all(np.isfinite(a).all() for a in each)]
    if broken:
        raise InputError(
            *(f"The {name} has values that are not finite. Mend it." for name in broken)
        )


def _part(track: Track, colliders: Colliders, run: slice) -> tuple[Track, Colliders]:
    wind = None if track.wind is None else track.wind[:, run]
    part = replace(track, roots=track.roots.frames(run), wind=wind)
    return part, replace(colliders, places=colliders.places.frames(run))


def _gaps(groom: Floats, track: Track, colliders: Colliders, thickness: float) -> Floats:
    """How near each point may come to each collider: never further out than it was groomed."""
    scale, roots = track.unit_scale, track.roots
    first = roots.positions[:, :1] + al.rotate(roots.turns[:, :1], groom - groom[:, :1])

    def distances(points: Floats, places: Transforms) -> Floats:
        origin = points[:, 0, :1] * scale
        shapes = shapes_at(colliders, places, origin, scale)
        return shapes.distances(points * scale - origin[:, None])

    worn = colliders.worn[:, None, None]
    found = np.where(worn, distances(groom, colliders.rest), distances(first, colliders.places))
    # Hair that hangs through a floor belongs on top of it, unless it grows from below.
    lifted = np.maximum(found, np.minimum(found[:, :1], 0))
    found = np.where(colliders.plane[:, None, None], lifted, found)
    # On the head that it grows from, hair keeps its groomed height. That stands in for the layers
    # beneath it, and for the parts of a skull that bulge out of its capsule.
    layer = LAYER * scale * colliders.radius[:, None, None]
    kept = (np.abs(found[:, :1]) < layer) & (found < layer)
    return np.where(kept, found, np.minimum(found, thickness))[:, 1:]
