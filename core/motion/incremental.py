"""Solves an edited shot from shortly before the edit, and takes the rest from the last solve."""

import math
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from ..arrays import Floats
from ..beats import Beat, Play, Steer
from ..body import Body
from ..checks import check_shot
from ..errors import InputError
from ..pose import Pose
from ..result import Motion
from ..shot import Shot
from ..stage import Stage
from .beats.sequencer import beat_groups
from .planner import Planner

_LOOK_AHEAD = 240
"""Ticks before an edit that it may change."""
_OVERLAP = 60
"""Ticks before those that are solved again, to prove that the two solves join."""
_SET = ("ground", "surfaces", "fps", "first_frame", "unit_scale")
"""All that plain beats read of a stage."""


@dataclass(frozen=True, eq=False)
class Played:
    """A character that has carried out its beats alone."""

    planner: Planner
    checkpoint: Planner | None
    """As it was before the beat that is likeliest to be edited next. It is never solved."""


@dataclass(frozen=True, eq=False)
class Solved(Played):
    motion: Motion


def played_again(body: Body, shot: Shot, stage: Stage, earlier: Played | None) -> Played | None:
    """Carry out the beats from the last one that an edit leaves at rest.

    None for a shot that fails, or whose beats may depend on later ones: that takes `plan_cast`.
    """
    if (
        stage.movers
        or stage.props
        or shot.locks
        or check_shot(shot)
        or not all(map(_is_plain, shot.beats))
    ):
        return None
    try:
        planner, same = Planner(body, shot, stage), len(shot.beats)
        if earlier and _is_same_take(planner, earlier.planner):
            pairs = zip(shot.beats, earlier.planner.context.shot.beats, strict=False)
            same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        else:
            earlier = None
        starts = [min(group) for group in beat_groups(planner.context, dict(enumerate(shot.beats)))]
        if earlier and (kept := earlier.checkpoint) and same >= len(kept.spans) in starts:
            planner = kept.fork(planner.context)
        split = max((start for start in starts if start <= same), default=0)
        planner.play(shot.beats[len(planner.spans) : split])
        checkpoint = None if planner.timeline.sittings else planner.fork(planner.context)
        planner.play(shot.beats[split:])
    except InputError:
        return None
    return Played(planner, checkpoint)


def _is_plain(beat: Beat) -> bool:
    return not getattr(beat, "object", None) and not isinstance(beat, Play | Steer)


def reuse(planner: Planner, earlier: Solved) -> tuple[Pose, Floats] | None:
    """Give a planner that has played its beats the early steps and curves of an earlier solve.

    Returns the pose and the contacts of the frames that stay, or None if all must be solved.
    """
    start = _first_change(planner, earlier.planner) - _LOOK_AHEAD - _OVERLAP
    if start < _OVERLAP or not planner.resume(earlier.planner, start, _OVERLAP):
        return None
    frames = planner.context.space.frame_at(start) - planner.context.stage.first_frame
    kept = slice(0, max(math.floor(frames), 1))
    return earlier.motion.pose.during(kept), earlier.motion.contacts[kept]


def _first_change(new: Planner, old: Planner) -> int:
    """The first tick on which the two were directed differently; 0 if that cannot be told."""
    shots = new.context.shot, old.context.shot
    if (
        not _is_same_take(new, old)
        or new.timeline.hurried != old.timeline.hurried
        # Pins are fitted to the whole shot, and a warning does not say when it arose.
        or shots[0].pins
        or not set(old.timeline.warnings) <= set(new.timeline.warnings)
    ):
        return 0
    tick = 0.0
    for *beats, span, was in zip(
        shots[0].beats, shots[1].beats, new.spans, old.spans, strict=False
    ):
        tick = min(span[0], was[0])
        if beats[0] != beats[1] or span != was:
            break
    ours, theirs = (one.timeline.trajectory.samples.window(0, int(tick) + 1) for one in (new, old))
    differs = np.abs(ours - theirs).max(axis=0) > 1e-9
    return int(differs.argmax() if differs.any() else tick)


def _is_same_take(new: Planner, old: Planner) -> bool:
    """Whether they differ in nothing but their beats."""
    ours, theirs = new.context.stage, old.context.stage
    return (
        new.body is old.body
        and replace(new.context.shot, beats=()) == replace(old.context.shot, beats=())
        and all(getattr(ours, name) == getattr(theirs, name) for name in _SET)
    )
