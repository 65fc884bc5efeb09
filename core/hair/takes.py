"""The same few strands in several takes, such as a rig's chains in each clip of a set.

With few strands a step costs NumPy's calls and not its arithmetic, so the takes go side by side as
more strands of one solver. Each gives what it would alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import fields

import numpy as np

from ..arrays import Floats
from . import loops
from .clock import Clock
from .contact import OwnShapes
from .options import HairOptions
from .rods import Rods
from .simulate import (
    HairMotion,
    Run,
    Work,
    check_finite,
    portion,
    reach_of,
    simulate,
)
from .solver import Batch, Substep
from .track import Colliders, Track

_MOST_STRANDS = 512
"""Side by side. Past this the arithmetic is the cost, and short takes would wait for long ones."""


def simulate_takes(
    groom: Floats, tracks: Sequence[Track], options: HairOptions
) -> Work[list[HairMotion]]:
    """`simulate` for each track. All have the same colliders, in places of their own."""
    size = max(_MOST_STRANDS // groom.shape[2], 1)
    whole = [n for n, it in enumerate(tracks) if it.loops or len(it.runs()) == 1]
    whole.sort(key=lambda n: tracks[n].count)
    groups = [whole[first : first + size] for first in range(0, len(whole), size)]
    groups += [[n] for n in range(len(tracks)) if n not in whole]
    motions: dict[int, HairMotion] = {}
    for done, group in enumerate(groups):
        span = done / len(groups), (done + 1) / len(groups)
        if len(group) == 1:
            motions[group[0]] = yield from portion(
                simulate(groom, tracks[group[0]], options), *span
            )
        else:
            work = _side_by_side(groom, [tracks[n] for n in group], options)
            motions.update(zip(group, (yield from portion(work, *span)), strict=True))
    return [motions[n] for n in range(len(tracks))]


def _side_by_side(
    groom: Floats, tracks: Sequence[Track], options: HairOptions
) -> Work[list[HairMotion]]:
    around = [track.colliders or Colliders.none(track.count) for track in tracks]
    pairs = list(zip(tracks, around, strict=True))
    near = np.any([it.in_reach(track.roots, reach_of(groom)).any(0) for track, it in pairs], axis=0)
    runs, ticks, kept, count = [], [], [], groom.shape[2]
    for track, colliders in pairs:
        check_finite(groom, track)
        runs.append(run := Run(groom, track, colliders.only(near), options))
        steps, ends = _timeline(run.clock, run.skipped + track.count)
        ticks.append(steps)
        kept.append(ends[run.skipped :])
    arrays = ([getattr(run.rods, field.name) for run in runs] for field in fields(Rods))
    merged, longest = _merged(ticks, count), max(map(len, ticks))
    solver = Batch(Rods(*(np.concatenate(each, -1) for each in arrays)), options, next(merged))
    solved = [solver.turns]
    for tick in merged:
        solver.step(tick)
        solved.append(solver.turns)
        yield len(solved) / longest
    motions = []
    for n, track in enumerate(tracks):
        strands = slice(n * count, (n + 1) * count)
        turns = np.stack([runs[n].shown(solved[i][..., strands], ticks[n][i]) for i in kept[n]], 1)
        if track.loops:
            loops.close(turns)
        motions.append(HairMotion(groom, turns))
    return motions


def _timeline(clock: Clock, frames: int) -> tuple[list[Substep], list[int]]:
    """All of its ticks from the start, and which of them ends each frame."""
    ticks = [clock.start(), *clock.settling()]
    ends = [len(ticks) - 1]
    for frame in range(1, frames):
        ticks += clock.towards(frame)
        ends.append(len(ticks) - 1)
    return ticks, ends


def _merged(takes: list[list[Substep]], strands: int) -> Iterator[Substep]:
    """One tick for the strands of all takes. A take that has ended repeats its last."""
    for index in range(max(map(len, takes))):
        ticks = [own[min(index, len(own) - 1)] for own in takes]
        times = np.array([(it.seconds, it.calm) for it in ticks], np.float32).T.repeat(strands, 1)
        own = np.concatenate(
            [np.concatenate((it.roots, it.turn, it.velocity, it.wind)) for it in ticks], 1
        )
        placed = [(it.centre, it.axis, it.velocity, it.spin) for it in (t.shapes for t in ticks)]
        centre, axis, velocity, spin = np.moveaxis(np.array(placed), 0, -1).repeat(strands, -1)
        one = ticks[0].shapes
        shapes = OwnShapes(centre, axis, one.half, one.radius, one.plane, velocity, spin)
        yield Substep(times[0], own[:3], own[3:7], own[7:10], own[10:], shapes, times[1])
