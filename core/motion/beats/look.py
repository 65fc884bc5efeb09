"""The beat that directs the gaze."""

import math
from dataclasses import replace

import numpy as np

from ...beats import LookAt
from ..data.context import Context
from ..data.goals import GazeGoal
from ..data.timeline import Timeline
from .handler import BeatCall


def look_at(context: Context, timeline: Timeline, beat: LookAt, call: BeatCall) -> float:
    goals, tick = timeline.goals.gaze, call.tick
    if goals and goals[-1].end > tick:
        goals[-1] = replace(goals[-1], end=tick)
    if beat.at is not None or beat.object is not None:
        if beat.object is None:
            target = np.array([beat.at], float)
        elif other := context.character(beat.object):
            target = other.eyes
        else:
            target = context.object_track(beat.object)
        end = math.inf if beat.seconds is None else tick + context.space.ticks(beat.seconds)
        goals.append(GazeGoal(tick, end, target, beat.object))
    return tick
