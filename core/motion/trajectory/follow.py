"""Writes the trajectory of a character that keeps up with an animated object."""

import math
from functools import partial

import numpy as np

from ...arrays import Floats
from ...beats import Follow
from ...math.filters import RATE, rate_of, smooth
from ...math.interpolation import lerp, smoothstep
from ...math.planar import to_planar, wrap
from ..data.context import Context
from ..data.timeline import Timeline
from .projection import extend_on_ground
from .turning import turn_ticks

_STILL = 0.08  # m/s under which an object's direction of travel means nothing.
_JOIN_SECONDS = 1.2
"""The least time to catch up with the object."""
_JOIN_SLOWNESS = 1.5
"""Added to that: this multiple of the time that it takes to walk the gap."""
_POSITION_RADIUS = 6
"""The least ticks over which the position is smoothed."""
_SHORT_RADIUS = 14
"""Ticks over which the heading is usually smoothed."""
_LONG_RADIUS = 45
"""Ticks over which it is smoothed in a sharp turn."""
_SHARP_TURN = (0.1, 0.5)
"""Radians between the course and the long smoothing, over which a turn comes to count as sharp."""
_SHARPNESS_GAIN = 4
"""Restores the peak of that weight, which smoothing it lowers."""


def follow_object(context: Context, timeline: Timeline, beat: Follow, in_stride: bool) -> None:
    """Join the object smoothly, and stay with it until it has stopped for good."""
    assert beat.object is not None
    trajectory, space, start = timeline.trajectory, context.space, timeline.now
    here, params = trajectory.point(), timeline.parameters.at(start)
    rows, inward = context.object_track(beat.object), partial(timeline.base.inward, ticks=start)
    changes = np.flatnonzero(np.abs(np.diff(rows, axis=0)).max(axis=1) > 1e-6 * space.units)
    last = space.tick_at(space.first_frame + (changes[-1] + 1 if len(changes) else 0))
    gap = abs(to_planar(inward(space.along(rows, np.array([start])))[0] - here))
    joining = RATE * (_JOIN_SECONDS + _JOIN_SLOWNESS * gap / params.walk_speed)
    radius = _POSITION_RADIUS + round(RATE * params.speed_easing / 2)
    ticks = np.arange(start, math.ceil(max(last, start + joining)) + radius + 1)
    wanted = to_planar(inward(space.along(rows, np.arange(start - radius, ticks[-1] + 1))))
    if in_stride:
        # The object's past is its first steps mirrored, so that smoothing keeps their speed.
        wanted[:radius] = 2 * wanted[radius] - wanted[2 * radius : radius : -1]
    place = smooth(wanted, radius)[radius:]
    if in_stride:
        place += (to_planar(here) - place[0]) * (1 - smoothstep(ticks, start, start + joining))
    else:
        place = lerp(to_planar(here), place, smoothstep(ticks, start, start + joining))
    velocity = rate_of(place)
    heading = headings_along(velocity, trajectory.heading(), beat.facing)
    if in_stride:
        trajectory.run_up(complex(velocity[0]), float(heading[0]), beat.facing is not None)
    turn = wrap(heading[0] - trajectory.heading())
    heading += trajectory.heading() - heading[0]
    turning = min(turn_ticks(turn, params) + 1, len(ticks) - 1)
    heading += turn * smoothstep(ticks, start, start + turning)
    extend_on_ground(context, timeline, place, heading, beat.facing is not None)


def headings_along(velocity: Floats, before: float, facing: float | None) -> Floats:
    """The heading on each tick of travel that is already timed."""
    moving = np.flatnonzero(np.abs(velocity) > _STILL)
    if facing is not None or not len(moving):
        return np.full(len(velocity), before if facing is None else math.radians(facing))
    courses = np.unwrap(np.angle(velocity[moving] * 1j))
    # Through a pause it keeps its heading, and turns just before it goes on.
    latest = np.maximum(np.searchsorted(moving, np.arange(len(velocity)), "right") - 1, 0)
    held = courses[latest]
    gentle = smooth(held, _LONG_RADIUS)
    sharpness = smooth(smoothstep(np.abs(gentle - held), *_SHARP_TURN), _LONG_RADIUS)
    share = np.minimum(_SHARPNESS_GAIN * sharpness, 1)
    return np.asarray(lerp(smooth(held, _SHORT_RADIUS), gentle, share))
