"""A performance's events and footprints, in the scene's space and time."""

import math

import numpy as np

from ..arrays import Floats, Point
from ..body import SIDES
from ..result import Event, EventKind, Footprint
from .actor import Actor
from .performance import Performance
from .space import raised


def events_between(performance: Performance, after: float, until: float) -> list[Event]:
    """What happens after one tick, up to and including another, in order."""
    actor, track = performance.actor, performance.actor.track
    found: list[tuple[float, EventKind, int | None, Floats | Point | None]] = [
        (one.down, "footstep", one.side, (one.at.real, one.at.imag, one.height))
        for one in performance.prints
        if after < one.down <= until
    ]
    for leap in track.leaps:
        feet = [one for one in performance.prints if one.leap is leap and one.down == leap.land]
        if not feet:
            continue
        place = sum(one.at for one in feet) / len(feet)
        found += [
            (leap.liftoff, "liftoff", None, None),
            (leap.land, "land", None, raised(place, leap.floors[1])),
        ]
    found += [(tick, "arrive", None, None) for tick in track.arrivals]
    for contact in performance.contacts:
        found.append((contact.start, "touch", contact.side, contact.points[0]))
        found.append((contact.end, "release", contact.side, contact.points[1]))
    due = sorted((entry for entry in found if after < entry[0] <= until), key=lambda one: one[0])
    points = [track.point(round(tick)) if point is None else point for tick, _, _, point in due]
    placed = _in_scene(actor, np.array(points), np.array([entry[0] for entry in due]))
    return [
        Event(kind, tick * actor.space.tick, point, None if side is None else SIDES[side])
        for (tick, kind, side, _), point in zip(due, placed, strict=True)
    ]


def footprints(performance: Performance, until: float) -> tuple[Footprint, ...]:
    actor, seconds = performance.actor, performance.actor.space.tick
    prints = [one for one in performance.visible_prints() if one.lifted < until]
    points = raised([one.at for one in prints], [one.height for one in prints])
    placed = _in_scene(actor, points, np.array([max(one.down, 0) for one in prints]))
    return tuple(
        Footprint(
            SIDES[one.side],
            position,
            math.degrees(one.yaw),
            (one.normal.real, one.normal.imag, math.sqrt(1 - abs(one.normal) ** 2)),
            max(one.down, -60) * seconds,
            one.up * seconds,
        )
        for one, position in zip(prints, placed, strict=True)
    )


def _in_scene(actor: Actor, points: Floats, ticks: Floats) -> list[Point]:
    if not len(points):
        return []
    return [(x, y, z) for x, y, z in actor.world.outward(points, ticks).tolist()]
