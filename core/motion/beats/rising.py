"""Getting up from a seat, and the small steps and shifts that sitting down shares with it."""

import cmath
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...math.interpolation import lerp, smoothstep
from ...math.planar import from_planar, to_planar
from ..data.goals import FootGoal
from ..data.sitting import LEAVING, RISING, Shift, Sitting, Station
from ..data.timeline import Timeline

TOE_OUT = math.radians(7)
_STANDING_WIDTH = 0.1
"""Metres from the middle to each ankle, after stepping out."""
_LONGEST_STEP, _LEAD, _SWING, _BOTH_DOWN = 0.34, 12, 24, 6
"""Metres of a small step. Ticks: of the weight's shift before the first, in the air, between."""
_SLIDE, _STEPPING = 44, 56
"""Ticks that a shift on the seat takes, with the feet still and with them moving."""
_SHIFT_OVERLAP = 12
_WIND_UP = 24
"""Ticks for which the trunk leans forward, at the least, before the hips rise."""
_WALKS_OFF = 0.62
"""The share of the rise after which a walk may set out."""


def leave_seat(timeline: Timeline) -> bool:
    """Get up, and step out to where there is room. Returns whether there was anything to do."""
    if not timeline.sittings:
        return False
    sitting, began = timeline.sittings[-1], timeline.now
    if sitting.holds:
        rise(timeline, sitting)
    if sitting.way_out is not None:
        timeline.trajectory.stand(round(sitting.rise + _WALKS_OFF * RISING) - timeline.now)
        small_steps(timeline, sitting.way_out, _STANDING_WIDTH)
        sitting.way_out = None
    return timeline.now > began


def ticks_to_seat_off(sitting: Sitting) -> float:
    return max(shifts_ticks(sitting.stations), _WIND_UP) + LEAVING * RISING


def rise(timeline: Timeline, sitting: Sitting) -> None:
    """End a sitting from the end of the trajectory, which goes on until a walk may set out."""
    if sitting.trapped:
        raise InputError(sitting.trapped)
    goals, now = timeline.goals, timeline.now
    sitting.stirs = now
    sitting.rise = now + max(shifts_ticks(sitting.stations), _WIND_UP)
    add_shifts(timeline, sitting, sitting.stations[::-1], now)
    free = round(sitting.rise + _WALKS_OFF * RISING)
    timeline.trajectory.stand(free - timeline.now)
    goals.pelvis[:] = [
        replace(goal, release=now, end=sitting.rise) if goal.release == math.inf else goal
        for goal in goals.pelvis
    ]
    goals.feet[:] = [
        replace(goal, release=sitting.end - _LEAD - _BOTH_DOWN - _SWING / 2)
        if goal.release == math.inf
        else goal
        for goal in goals.feet
    ]


def _shift_ticks(before: Station, after: Station) -> int:
    return (
        _SLIDE
        if np.array_equal(np.array(before.feet)[:, :4], np.array(after.feet)[:, :4])
        else _STEPPING
    )


def shifts_ticks(stations: Sequence[Station]) -> int:
    """From the start of the first shift until what follows the last may start."""
    return sum(_shift_ticks(*pair) - _SHIFT_OVERLAP for pair in itertools.pairwise(stations))


def add_shifts(
    timeline: Timeline, sitting: Sitting, stations: Sequence[Station], start: int
) -> None:
    """Shift through some stations from a tick. The trajectory's heading turns with the pelvis."""
    trajectory, shifts = timeline.trajectory, []
    trajectory.stand(start - timeline.now)
    for before, after in itertools.pairwise(stations):
        shifts.append(Shift(start, start + _shift_ticks(before, after), before, after))
        start += _shift_ticks(before, after) - _SHIFT_OVERLAP
    sitting.shifts += shifts
    if turns := [shift for shift in shifts if shift.after.heading != shift.before.heading]:
        ticks = np.arange(timeline.now, turns[-1].end) + 1.0
        turned = sum(
            (one.after.heading - one.before.heading) * smoothstep(ticks, one.start, one.end)
            for one in turns
        )
        trajectory.stand(len(ticks), np.asarray(trajectory.heading() + turned))


def small_steps_ticks(distance: float) -> int:
    return _LEAD + 2 * _pairs(distance) * (_SWING + _BOTH_DOWN) - _BOTH_DOWN


def _pairs(distance: float) -> int:
    return max(math.ceil(distance / _LONGEST_STEP), 1)


def small_steps(timeline: Timeline, place: complex, half_width: float, first: int = 0) -> None:
    """Step to a place without turning, one foot and then the other, and land exactly there.

    Sideways the foot on that side leads; otherwise `first` does.
    """
    trajectory, start = timeline.trajectory, timeline.now
    root, heading = trajectory.point(), trajectory.heading()
    here, left = complex(to_planar(root)), cmath.exp(1j * heading)
    way = (place - here) / left
    first = int(way.real < 0) if abs(way.real) > half_width / 2 else first
    pairs, count = _pairs(abs(way)), small_steps_ticks(abs(way))
    behind = 1j * timeline.parameters.at(start).ankle_back
    for number in range(2 * pairs):
        side, lift = (first + number) % 2, start + _LEAD + number * (_SWING + _BOTH_DOWN)
        sign = 1 - 2 * side
        at = here + left * (way * (number // 2 + 1) / pairs + sign * half_width + behind)
        goal = FootGoal(side, lift, lift + _SWING, start + count, at, heading + sign * TOE_OUT)
        timeline.goals.feet.append(goal)
    places = lerp(here, place, smoothstep(np.arange(1, count + 1), 0, count))
    trajectory.extend(places, root[2], heading, aimed=1.0)
    timeline.base.update_base(from_planar(places, root[2]), start + 1)
