"""Gives each person a part by the crowd's mix: a seat, a circle, a queue, or company."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..math.planar import from_planar, to_planar
from ..math.vectors import Z
from ..terrain.areas import room_at
from ..terrain.routes import find_route
from .environment import CrowdEnvironment
from .furniture import SeatPlace, seats_in
from .people import Rng
from .spec import Area, Crowd

_CIRCLES = {2: 0.48, 3: 0.56, 4: 0.64}
"""Metres from its middle at which a circle of so many people stands."""
_ROUND_CIRCLE, _CIRCLES_APART, _OFF_THE_WAY = 1.15, 3.2, 2.0
"""Metres of floor round a circle's middle, to the next circle, and to where others must pass."""
_AT_DESK, _LONGEST_QUEUE, IN_QUEUE = 0.5, 7.0, 0.85
_WAYS_OUT = np.array([0.3 + 1.6j, 0.3 - 1.6j])
_TRIES = 200


@dataclass(frozen=True, eq=False)
class Queue:
    """In the scene."""

    desk: Floats
    head: Floats
    tail: Floats
    way_out: Floats
    """Beside the head, clear of those who wait."""


@dataclass(frozen=True, eq=False)
class Part:
    kind: Literal["walk", "sit", "talk", "queue", "together"] = "walk"
    party: tuple[int, ...] = ()
    """The numbers of those who talk, queue or walk together. The first leads."""
    seat: SeatPlace | None = None
    queue: Queue | None = None
    circle: Floats | None = None
    """(people, 3): where each of a party stands."""


@dataclass(frozen=True)
class Cast:
    parts: dict[int, Part] = field(default_factory=dict)
    """By number, those who stay longest first. Whoever is not here walks alone."""
    warnings: list[str] = field(default_factory=list)


def cast_of(crowd: Crowd, env: CrowdEnvironment) -> Cast:
    shares = {
        "talk": crowd.talking,
        "sit": crowd.sitting,
        "queue": crowd.queuing,
        "together": crowd.together,
    }
    cast, rng, scale = Cast(), Rng(crowd.seed, "parts"), crowd.count / max(sum(shares.values()), 1)
    counts = np.diff(np.rint(np.cumsum([0, *shares.values()]) * scale)).astype(int).tolist()
    talk, sit, queue, together = counts
    numbers = iter(rng.shuffled(range(1, crowd.count + 1)))
    queues = [it for desk in env.site.desks if queue and (it := _queue_at(desk, env))]
    seats = _seats(env, rng)[:sit] if sit else []
    circles = _circles(env, rng, _busy_places(env, queues, seats)) if talk else iter(())
    for size, middle in zip(_sizes(talk, rng, (2, 2, 3, 3, 4)), circles, strict=False):
        turns = np.exp(2j * np.pi * (rng.between(0, 1) + np.arange(size) / size))
        circle = middle + from_planar(turns * _CIRCLES[size] * env.space.units, 0.0)
        party = tuple(next(numbers) for _ in range(size))
        cast.parts.update(dict.fromkeys(party, Part("talk", party, circle=circle)))
    room = [int(math.dist(it.head, it.tail) / env.space.units / IN_QUEUE) + 1 for it in queues]
    lines = [
        it
        for n in range(max(room, default=0))
        for it, most in zip(queues, room, strict=True)
        if n < most
    ]
    for line in queues:
        party = tuple(next(numbers) for it in lines[:queue] if it is line)
        cast.parts.update(dict.fromkeys(party, Part("queue", party, queue=line)))
    cast.parts.update({next(numbers): Part("sit", seat=seat) for seat in seats})
    for size in _sizes(together, rng, (2, 2, 2, 3)):
        party = tuple(next(numbers) for _ in range(size))
        cast.parts.update(dict.fromkeys(party, Part("together", party)))
    remedies = {
        "talk": (talk - 1, "talk, for lack of open floor. Enlarge the area"),
        "sit": (sit, "sit, for lack of seats. Add chairs or benches to the ground, or list them"),
        "queue": (queue, "queue, for lack of a desk with floor before it. Add a desk"),
    }
    for kind, (wanted, remedy) in remedies.items():
        if (given := sum(part.kind == kind for part in cast.parts.values())) < wanted:
            cast.warnings.append(f"Only {given} can {remedy}, or lower the share. The rest walk.")
    return cast


def _sizes(count: int, rng: Rng, choices: tuple[int, ...]) -> Iterator[int]:
    while count > 1:
        size = rng.choice([it for it in choices if it <= count and count - it != 1] or [2])
        count -= size
        yield size


def _seats(env: CrowdEnvironment, rng: Rng) -> list[SeatPlace]:
    """One on each piece of furniture before a second on any, as strangers sit."""
    assert env.site.area
    pieces = seats_in(env.stage.ground, env.site.area, env.site.seats, env.space.units)
    ranked = [(n, seat) for own in rng.shuffled(pieces) for n, seat in enumerate(rng.shuffled(own))]
    seats = [seat for _, seat in sorted(ranked, key=lambda pair: pair[0])]
    shown = env.shows(
        np.reshape([seat.point for seat in seats], (-1, 3)) - 0.7 * env.space.units * Z
    )
    return [seat for seat, is_shown in zip(seats, shown, strict=True) if is_shown]


def _queue_at(desk: Area, env: CrowdEnvironment) -> Queue | None:
    """From the side with the most floor before it, preferring a long side and then its -Y."""
    units, lines = env.space.units, []
    floor = desk.middle - desk.half[2] * Z
    for way, depth, width in zip(
        (-1j, 1j, 1, -1), desk.half[[1, 1, 0, 0]], desk.half[[0, 0, 1, 1]], strict=True
    ):
        along = depth + units * np.arange(_AT_DESK, _LONGEST_QUEUE, 0.2)
        points = floor + from_planar(way * np.exp(1j * desk.turn) * along, 0.0)
        room = room_at(env.stage.ground, points, env.walker)
        points[:, 2] = room.floor
        free = (room.clearance > 1.2 * env.walker.radius) & (
            np.abs(room.floor - room.floor[0]) < 0.1 * units
        )
        # Its last metre is left for people to come in by.
        if (count := int(np.logical_and.accumulate(free).sum()) - 5) > 2:
            is_long = width >= 0.9 * desk.half[:2].max()
            sides = points[0] + from_planar(way * np.exp(1j * desk.turn) * units * _WAYS_OUT, 0.0)
            way_out = sides[room_at(env.stage.ground, sides, env.walker).clearance.argmax()]
            lines.append(
                (count * (1 + 3 * is_long), Queue(desk.middle, points[0], points[count], way_out))
            )
    return max(lines, key=lambda line: line[0])[1] if lines else None


def _busy_places(env: CrowdEnvironment, queues: list[Queue], seats: list[SeatPlace]) -> Floats:
    """(n, 3) points that others must reach or pass."""
    ways = [find_route(env.stage.ground, *pair, env.walker).points for pair in env.door_pairs]
    ways += [np.array([it.head, it.tail]) for it in queues] + [it.points for it in env.rides]
    points = [np.linspace(way[:-1], way[1:], 24).reshape(-1, 3) for way in ways]
    points += [env.space.outward(from_planar([it.middle], it.leaf.bottom)) for it in env.doors]
    return np.vstack([np.zeros((0, 3)), *points, *(seat.point for seat in seats)])


def _circles(env: CrowdEnvironment, rng: Rng, busy: Floats) -> Iterator[Floats]:
    places, units, taken, misses = np.concatenate(env.floors), env.space.units, np.zeros((0, 3)), 0
    ring = from_planar(_ROUND_CIRCLE * units * np.exp(2j * np.pi * np.arange(10) / 10), 0.0)
    while misses < _TRIES:
        middle, misses = places[rng.index(len(places))], misses + 1
        near = ((busy, _OFF_THE_WAY), (taken, _CIRCLES_APART))
        if any(
            (np.linalg.norm(them - middle, axis=1) < least * units).any() for them, least in near
        ):
            continue
        room = room_at(env.stage.ground, middle + ring, env.walker)
        is_level = (np.abs(room.floor - middle[2]) < 0.08 * units).all()
        inside = not env.area or env.area.covers(to_planar(middle + ring / 2)).all()
        if is_level and inside and room.clearance.min() > env.walker.radius:
            taken, misses = np.vstack([taken, middle]), 0
            yield middle
