"""A performance's events and footprints, in the scene's space and time."""

import math

from ..arrays import Floats
from ..body import SIDES
from ..result import Event, EventKind, Footprint
from .footsteps import Print
from .performance import Performance
from .space import raised


def events_between(performance: Performance, after: float, until: float) -> list[Event]:
    """What happens after one tick, up to and including another, in order."""
    actor, track = performance.actor, performance.actor.track
    found: list[tuple[float, EventKind, int | None, Floats | None]] = [
        (one.down, "footstep", one.side, raised(one.at, one.height))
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
    return [
        Event(
            kind,
            tick * actor.space.tick,
            actor.scene_point(track.point(round(tick)) if point is None else point, tick),
            None if side is None else SIDES[side],
        )
        for tick, kind, side, point in sorted(found, key=lambda entry: entry[0])
        if after < tick <= until
    ]


def footprints(performance: Performance, until: float) -> tuple[Footprint, ...]:
    return tuple(
        _footprint(performance, one) for one in performance.visible_prints() if one.lifted < until
    )


def _footprint(performance: Performance, one: Print) -> Footprint:
    actor = performance.actor
    normal = (one.normal.real, one.normal.imag, math.sqrt(1 - abs(one.normal) ** 2))
    position = actor.scene_point(raised(one.at, one.height), max(one.down, 0))
    down, up = (max(tick, -60) * actor.space.tick for tick in (one.down, one.up))
    return Footprint(SIDES[one.side], position, math.degrees(one.yaw), normal, down, up)
