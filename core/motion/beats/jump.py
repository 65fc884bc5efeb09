"""The jump beat. Between two moves it is part of their route instead: `RoutePlan.add_jump`."""

import numpy as np

from ...beats import Jump
from ...math.planar import heading_of, to_planar
from ..data.context import Context
from ..data.timeline import Timeline
from ..trajectory.jump import jump_from_standing
from ..trajectory.navigation import ground_point
from .handler import BeatCall
from .locomotion import settle, turn_on_the_spot
from .rising import leave_seat

_TURNS_FIRST = 0.3
"""Metres to a landing beyond which the character turns to face it."""
_HEIGHT_TOLERANCE = 0.03


def jump_beat(context: Context, timeline: Timeline, beat: Jump, call: BeatCall) -> float:
    leave_seat(timeline)
    here = landing = timeline.trajectory.point()
    if beat.to is not None:
        goal = timeline.base.goal(np.array(beat.to, float), timeline.now)
        landing = ground_point(timeline, goal, f"the landing of beat {call.index + 1}")
    offset = complex(to_planar(landing - here))
    if abs(offset) > _TURNS_FIRST:
        turn_on_the_spot(timeline, heading_of(offset))
    settle(timeline)
    height = None if beat.height is None else beat.height / context.space.size
    way = None if beat.to is None else (offset, landing[2] - here[2])
    jump_from_standing(timeline, height, way)
    if height is not None and timeline.jumps[-1].apex > height + _HEIGHT_TOLERANCE:
        timeline.warn(f"Beat {call.index + 1} jumps higher than its height, to reach its landing.")
    return timeline.now
