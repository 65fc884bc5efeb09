"""A stagger: the root strays from its route, and the steps go where it has gone to catch it."""

import numpy as np

from ...arrays import Floats
from ...math.filters import rate_of, running_max, smooth
from ...math.interpolation import clamp, smoothstep
from ...math.noise import drift, holds
from ...math.planar import from_planar, phasor
from ..data.context import Context
from ..data.timeline import Timeline
from ..data.trajectory import TrajectoryWindow

_LURCH_TIMES = (135, 95)
"""Ticks from one lurch aside to the next, and that each takes."""
_STUMBLE_RATE, _STUMBLE = 3.0, 0.6
"""Against `drift`, and against the sideways reach: how the pace hurries and hangs back."""
_FULL_SPEED = 0.8
"""m/s under which it strays less, so that it keeps going onward and arrives where it should."""
_EASING = 30
_VEER = 0.35
"""The share of its stray course that the body turns to."""
_PROBE_TICKS, _PROBE_HEIGHT, _STEEPEST_ASIDE = 10, 0.45, 0.15
_SIDE_ROOM = 0.15
"""Metres kept beyond the body's own half width from a wall or a drop."""
_DROP_PROBES, _FURTHEST = (0.15, 0.3, 0.45, 0.6), 0.6
_STREAM = 7


def staggered(
    context: Context, timeline: Timeline, travel: TrajectoryWindow, ticks: Floats, reach: Floats
) -> TrajectoryWindow:
    """`reach` is the metres that it may stray to either side."""
    speed, seed = np.abs(rate_of(travel.place)), context.shot.seed * 8 + _STREAM
    reach = reach * clamp(speed / _FULL_SPEED) * (np.abs(travel.climb) < 1e-3)
    for jump in timeline.jumps:
        reach[(ticks > jump.start) & (ticks < jump.end)] = 0.0
    reach = np.minimum(reach, _room(context, timeline, travel, ticks, float(reach.max())))
    reach = smooth(-running_max(-reach, _EASING), _EASING) * smoothstep(ticks, 0, 2 * _EASING)
    aside = reach * holds(seed, ticks, *_LURCH_TIMES, alternate=True)
    back = _STUMBLE * reach * drift(seed, ticks * _STUMBLE_RATE, 1)[0]
    veer = _VEER * np.arctan(smooth(rate_of(aside), 12) / (speed + 0.2))
    return travel._replace(
        place=travel.place + (aside + 1j * back) * phasor(travel.heading),
        heading=travel.heading + veer * (1 - travel.aimed),
    )


def _room(
    context: Context, timeline: Timeline, travel: TrajectoryWindow, ticks: Floats, most: float
) -> Floats | float:
    """Metres that are free of walls and drops on both sides, up to `most`."""
    ground = timeline.base.ground(max(float(ticks[0]), 0))
    probed = np.flatnonzero(ticks % _PROBE_TICKS == 0)
    if ground.is_level or not most or not len(probed):
        return most
    body = context.body.half_width + _SIDE_ROOM
    origins = from_planar(travel.place[probed], travel.floor[probed] + _PROBE_HEIGHT)
    room = np.full(len(probed), np.inf)
    for sign in (1, -1):
        ways = from_planar(sign * phasor(travel.heading[probed]), 0.0)
        room = np.minimum(room, ground.cast(origins, ways, _FURTHEST + body)[0] - body)
        for out in _DROP_PROBES:
            floors = ground.heights(origins + (out + body) * ways, 2 * _PROBE_HEIGHT)
            is_even = np.abs(floors - travel.floor[probed]) < _STEEPEST_ASIDE * (out + body)
            room = np.where(is_even, room, np.minimum(room, out - _DROP_PROBES[0]))
    return np.interp(ticks, ticks[probed], clamp(room, 0, _FURTHEST))
