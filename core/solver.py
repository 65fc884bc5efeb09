"""Solves a whole shot."""

import math

import numpy as np

from .body import Body
from .checks import check_shot
from .errors import InputError
from .motion.happenings import events_between, footprints
from .motion.performance import Performance
from .motion.space import MOST_TICKS, too_long
from .result import Motion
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
    performance = Performance(body, shot, stage)
    performance.play(shot.beats)
    performance.come_to_rest()
    space = performance.actor.space
    if last_frame is None:
        last_frame = math.ceil(space.frame_at(performance.finish) - 1e-6)
        last_frame = last_frame if at_least is None else max(last_frame, at_least)
    last_frame = max(last_frame, stage.first_frame)
    if space.tick_at(last_frame) > MOST_TICKS or last_frame - stage.first_frame > MOST_TICKS:
        raise too_long(space)
    frames = np.arange(stage.first_frame, last_frame + 1, dtype=float)
    ticks = (frames - stage.first_frame) / stage.fps / space.tick
    pose, contacts = performance.pose(ticks)
    return Motion(
        frames,
        pose,
        contacts,
        footprints(performance, ticks[-1]),
        tuple(events_between(performance, -1e-9, ticks[-1] + 1e-6)),
        tuple((space.frame_at(start), space.frame_at(end)) for start, end in performance.spans),
        tuple(performance.actor.warnings),
    )
