"""A shot's events and footprints, in the scene's space and time."""

import math

import numpy as np

from ..arrays import Floats, Point
from ..body import SIDES
from ..math.planar import from_planar
from ..result import Event, EventKind, Footprint
from .data.context import Context
from .data.timeline import Timeline
from .props import prop_events

_EARLIEST = -60  # The tick reported for a footstep that was down before the shot began.


def events_between(context: Context, timeline: Timeline, after: float, until: float) -> list[Event]:
    """What happens after one tick, up to and including another, in order."""
    trajectory = timeline.trajectory
    found: list[tuple[float, EventKind, int | None, Floats | Point | None]] = [
        (one.strike, "footstep", one.side, (one.at.real, one.at.imag, one.height))
        for one in timeline.footsteps
        if after < one.strike <= until
    ]
    for jump in timeline.jumps:
        feet = [one for one in timeline.footsteps if one.jump is jump and one.strike == jump.land]
        if not feet:
            continue
        place = sum(one.at for one in feet) / len(feet)
        found += [
            (jump.liftoff, "liftoff", None, None),
            (jump.land, "land", None, from_planar(place, jump.floors[1])),
        ]
    found += [(tick, "arrive", None, None) for tick in trajectory.arrivals]
    for contact in timeline.hand_contacts:
        found.append((contact.start, "touch", contact.side, contact.points[0]))
        found.append((contact.end, "release", contact.side, contact.points[1]))
    for sitting in timeline.sittings:
        found.append((sitting.contact, "sit", None, sitting.point))
        found.append((sitting.seat_off, "stand", None, sitting.point))
    due = sorted((entry for entry in found if after < entry[0] <= until), key=lambda one: one[0])
    points = [
        trajectory.point(round(tick)) if point is None else point for tick, _, _, point in due
    ]
    placed = _in_scene(timeline, np.array(points), np.array([entry[0] for entry in due]))
    events = [
        Event(kind, context.space.seconds_at(tick), point, None if side is None else SIDES[side])
        for (tick, kind, side, _), point in zip(due, placed, strict=True)
    ]
    events += prop_events(context, timeline, after, until)
    return sorted(events, key=lambda event: event.time)


def footprints(context: Context, timeline: Timeline, until: float) -> tuple[Footprint, ...]:
    seconds = context.space.seconds_at
    footsteps = [one for one in timeline.visible_footsteps() if one.lifted < until]
    points = from_planar([one.at for one in footsteps], [one.height for one in footsteps])
    placed = _in_scene(timeline, points, np.array([max(one.strike, 0) for one in footsteps]))
    return tuple(
        Footprint(
            SIDES[one.side],
            position,
            math.degrees(one.yaw),
            (one.normal.real, one.normal.imag, math.sqrt(1 - abs(one.normal) ** 2)),
            seconds(max(one.strike, _EARLIEST)),
            seconds(one.toe_off),
        )
        for one, position in zip(footsteps, placed, strict=True)
    )


def _in_scene(timeline: Timeline, points: Floats, ticks: Floats) -> list[Point]:
    if not len(points):
        return []
    return [(x, y, z) for x, y, z in timeline.base.outward(points, ticks).tolist()]
