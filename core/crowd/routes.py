"""Finds an agent's next goal and the route to it, ignoring the other agents."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, Mask
from ..math.planar import to_planar
from ..terrain.areas import room_at
from ..terrain.routes import Route, Unreachable, find_route
from .doors import squared_up
from .environment import CrowdEnvironment
from .furniture import SeatPlace
from .people import Rng
from .rides import Ride
from .spec import Crowd

STOREY = 1.2
"""Metres of height that make a place another storey's."""
SERVICE = 8.0
"""Seconds from one person at a desk to the next."""
_PREFERRED_DISTANCE = 14.0
"""Metres: goals at about this distance score highest."""
_STRAIGHT = 2.0
"""Added to the score of a goal that can be walked straight to."""
_PAUSE = (2.0, 6.0)
_CANDIDATES = 12


@dataclass(frozen=True, eq=False)
class Stay:
    """What a person does at the end of a route. Points are in the scene."""

    kind: Literal["look", "talk", "sit", "serve", "ride"]
    times: tuple[float, ...]
    """Seconds from its start."""
    points: Floats
    """(times, 3): where the person is then."""
    focus: Floats
    """What they face."""
    seat: SeatPlace | None = None
    ride: Ride | None = None
    due: float | None = None
    """Seconds from the start of the plan at which it must begin."""

    @property
    def seconds(self) -> float:
        return self.times[-1]


@dataclass(frozen=True, eq=False)
class AgentRoute:
    """One route. Each starts where the last one ended, unless it enters."""

    path: Route
    floor: int
    """Which of the environment's floors it ends on."""
    pause: float = 0.0
    """Seconds spent looking about."""
    pause_at: float = 1.0
    """The share of the route at which the pause is made."""
    enters: bool = False
    leaves: bool = False
    stay: Stay | None = None
    queue: float = 0.0
    """The metres at its end that are waited along in single file."""
    turn: float = math.nan
    """Seconds from the start of the plan before which the head of that queue is another's."""
    begun: float | None = None
    """For a first route that has no way to walk: the seconds of its stay that are over."""

    @property
    def end(self) -> Floats:
        return np.asarray((self.stay.points if self.stay else self.path.points)[-1])


def route_to(env: CrowdEnvironment, start: Floats, goal: Floats) -> Route:
    """Raises Unreachable, also for a goal that is where it stands."""
    if (
        abs(to_planar(goal - start)) < 0.5 * env.space.units
        and abs(goal[2] - start[2]) < env.space.units
    ):
        raise Unreachable("The goal is where it stands.", tuple(start), tuple(start))
    if _is_straight(env, start, goal[None])[0]:
        path = Route(np.array([start, goal]), np.zeros(2))
    else:
        path = find_route(env.stage.ground, start, goal, env.walker)
    return squared_up(path, env.doors, env.space)


def wander(env: CrowdEnvironment, crowd: Crowd, rng: Rng, last: AgentRoute | None) -> AgentRoute:
    if last is None:
        floor, start = any_place(env, rng)
        course = 0j
    else:
        floor, start = last.floor, last.end
        course = complex(to_planar(start - last.path.points[-2]))
        if last.stay:
            course = complex(to_planar(start - last.stay.focus)) * (
                -1 if last.stay.seat or last.stay.ride else 1
            )
    places = env.floors[floor]
    elsewhere = np.abs(places[:, 2] - start[2]) > STOREY * env.space.units
    wanted = places[
        elsewhere == ((rng.chance(crowd.change_storey) and elsewhere.any()) or elsewhere.all())
    ]
    candidates = wanted[[rng.index(len(wanted)) for _ in range(_CANDIDATES)]]
    offsets = to_planar(candidates - start) / env.space.units
    onward = np.cos(np.angle(offsets * course.conjugate()))
    scores = onward - np.abs(np.log(np.abs(offsets) / _PREFERRED_DISTANCE + 1e-3))
    scores += [rng.between(0, 1.5) for _ in candidates]
    scores += _STRAIGHT * _is_straight(env, start, candidates)
    return AgentRoute(
        route_to(env, start, candidates[scores.argmax()]), floor, pause_of(crowd, rng)
    )


def _is_straight(env: CrowdEnvironment, start: Floats, goals: Floats) -> Mask:
    """Whether the line to each goal is level, with room on both sides."""
    walker, offsets = env.walker, goals - start
    straight = np.abs(offsets[:, 2]) < walker.step / 4
    if straight.any():
        counts = (np.linalg.norm(offsets[straight], axis=1) / walker.radius).astype(int) + 2
        shares = np.concatenate([np.linspace(0, 1, count) for count in counts])
        points = start + shares[:, None] * np.repeat(offsets[straight], counts, axis=0)
        room = room_at(env.stage.ground, points, walker)
        free = (room.clearance > 1.4 * walker.radius) & (
            np.abs(room.floor - start[2]) < walker.step / 4
        )
        straight[straight] = np.logical_and.reduceat(free, np.cumsum(counts) - counts)
    return np.asarray(straight)


def visit(env: CrowdEnvironment, crowd: Crowd, rng: Rng) -> list[AgentRoute]:
    """From an entrance to an exit, by way of a place in the area if there is one."""
    entrance, way_out = rng.choice(env.door_pairs)
    if not env.area:
        path = route_to(env, entrance, way_out)
        return [AgentRoute(path, 0, pause_of(crowd, rng), rng.between(0.25, 0.75), True, True)]
    floor, goal = any_place(env, rng)
    return [
        AgentRoute(route_to(env, entrance, goal), floor, pause_of(crowd, rng), enters=True),
        AgentRoute(route_to(env, goal, way_out), floor, leaves=True),
    ]


def any_place(env: CrowdEnvironment, rng: Rng) -> tuple[int, Floats]:
    ends = np.cumsum([len(places) for places in env.floors])
    index = rng.index(ends[-1])
    floor = int(np.searchsorted(ends, index, "right"))
    return floor, env.floors[floor][index - ends[floor]]


def pause_of(crowd: Crowd, rng: Rng) -> float:
    return rng.between(*_PAUSE) * rng.chance(crowd.pauses)
