"""Solves a whole shot, of one character or of several."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from .arrays import Floats
from .body import Body
from .checks import check_shot
from .errors import InputError
from .motion.cast.plan import own_problems, plan_cast
from .motion.environment.space import MOST_TICKS, too_long
from .motion.events import events_between, footprints
from .motion.incremental import Played, Solved, reuse
from .motion.planner import Planner, planned
from .motion.props import prop_moves
from .pose import Pose
from .result import Motion
from .retiming import half_locked
from .shot import Shot
from .stage import Stage


def solve(
    body: Body,
    shot: Shot,
    stage: Stage | None = None,
    last_frame: int | None = None,
    *,
    at_least: int | None = None,
) -> Motion:
    """The motion on every frame from the stage's first.

    It runs to `last_frame`, or else until the character has finished and the frame `at_least` is
    reached. Raises `InputError` for a shot that is invalid or cannot be done.
    """
    stage = stage or Stage()
    if problems := check_shot(shot):
        raise InputError(*problems)
    planner = planned(body, shot, stage)
    return motion_of(planner, last_frame_of([planner], last_frame, at_least))


def solve_cast(
    cast: Mapping[str, tuple[Body, Shot]],
    stage: Stage | None = None,
    last_frame: int | None = None,
    *,
    at_least: int | None = None,
) -> dict[str, Motion]:
    """As `solve`, for characters who name each other in their beats and give way to each other.

    All the motions have the same frames. Each problem of an `InputError` starts with a name.
    """
    plans = plan_cast(cast, stage or Stage())
    if problems := own_problems(plans):
        raise InputError(*(f"'{name}': {text}" for name, own in problems.items() for text in own))
    planners = {name: plan for name, plan in plans.items() if isinstance(plan, Planner)}
    last = last_frame_of(planners.values(), last_frame, at_least)
    return {name: motion_of(planner, last) for name, planner in planners.items()}


def last_frame_of(planners: Iterable[Planner], fixed: int | None, at_least: int | None) -> int:
    """`fixed`, or else the frame by which all have finished and `at_least` is reached."""
    if fixed is not None:
        return fixed
    ends = [math.ceil(one.context.space.frame_at(one.finish) - 1e-6) for one in planners]
    return max(ends + ([] if at_least is None else [at_least]), default=0)


def solved_again(played: Played, earlier: Solved | None, at_least: int | None) -> Solved:
    """The motion of a character that is planned alone, solving only what an edit has changed."""
    planner = played.planner
    kept = reuse(planner, earlier) if earlier else None
    motion = motion_of(planner, last_frame_of([planner], None, at_least), kept)
    return Solved(planner, played.checkpoint, motion)


def motion_of(planner: Planner, last_frame: int, kept: tuple[Pose, Floats] | None = None) -> Motion:
    """The motion for planned beats. `kept` is the pose and the contacts of its first frames."""
    stage, space = planner.context.stage, planner.context.space
    last_frame = max(last_frame, stage.first_frame)
    if space.tick_at(last_frame) > MOST_TICKS or last_frame - stage.first_frame > MOST_TICKS:
        raise too_long(space)
    frames = np.arange(stage.first_frame, last_frame + 1, dtype=float)
    ticks = space.ticks_in(frames - stage.first_frame)
    pose, contacts = planner.pose(ticks[len(kept[1]) if kept else 0 :])
    if kept:
        pose, contacts = pose.after(kept[0]), np.concatenate([kept[1], contacts])
    return Motion(
        frames,
        pose,
        contacts,
        footprints(planner.context, planner.timeline, ticks[-1]),
        tuple(events_between(planner.context, planner.timeline, -1e-9, ticks[-1] + 1e-6)),
        tuple((space.frame_at(start), space.frame_at(end)) for start, end in planner.spans),
        (*planner.timeline.warnings, *half_locked(planner.context.shot)),
        props=prop_moves(planner.context, planner.timeline, pose, lambda at: planner.pose(at)[0]),
    )
