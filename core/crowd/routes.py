"""Chooses each agent's goals and finds routes to them, ignoring the other agents."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..errors import InputError
from ..math.planar import to_planar
from ..terrain.routes import Route, Unreachable, find_route
from .environment import CrowdEnvironment
from .people import Rng
from .spec import Crowd

_STOREY = 1.2
"""Metres of height that make a place another storey's."""
_PREFERRED_DISTANCE = 14.0
"""Metres: goals at about this distance score highest."""
_IN_VIEW = 0.8
"""Added to the score of a goal that is in line of sight."""
_PAUSE = (2.0, 6.0)
_CANDIDATES = 12
_TRIES = 8


@dataclass(frozen=True, eq=False)
class AgentRoute:
    """One route. Each starts where the last one ended, unless it enters."""

    path: Route
    floor: int
    """Which of the environment's floors it is on."""
    pause: float = 0.0
    """Seconds spent looking about."""
    pause_at: float = 1.0
    """The share of the route at which the pause is made."""
    enters: bool = False
    leaves: bool = False


def next_routes(
    env: CrowdEnvironment, crowd: Crowd, rng: Rng, last: AgentRoute | None
) -> list[AgentRoute]:
    """The next route within the area, or the next whole visit from an entrance to an exit."""
    for _ in range(_TRIES):
        try:
            return _visit(env, crowd, rng) if env.door_pairs else [_wander(env, crowd, rng, last)]
        except Unreachable:
            continue
    if env.door_pairs:
        raise InputError(
            "There is no way from the entrances to the area. Move them, or open a way."
        )
    raise InputError("The area has too little open floor to walk about in. Enlarge it.")


def _wander(env: CrowdEnvironment, crowd: Crowd, rng: Rng, last: AgentRoute | None) -> AgentRoute:
    if last is None:
        floor, start = _any_place(env, rng)
        course = 0j
    else:
        floor, start = last.floor, last.path.points[-1]
        course = complex(to_planar(start - last.path.points[-2]))
    places = env.floors[floor]
    elsewhere = np.abs(places[:, 2] - start[2]) > _STOREY * env.space.units
    wanted = places[elsewhere == (rng.chance(crowd.change_storey) and elsewhere.any())]
    candidates = wanted[[rng.index(len(wanted)) for _ in range(_CANDIDATES)]]
    offsets = to_planar(candidates - start) / env.space.units
    onward = np.cos(np.angle(offsets * course.conjugate()))
    scores = onward - np.abs(np.log(np.abs(offsets) / _PREFERRED_DISTANCE + 1e-3))
    scores += [rng.between(0, 1.5) for _ in candidates]
    scores += _IN_VIEW * _in_view(env, start, candidates)
    path = find_route(env.stage.ground, start, candidates[scores.argmax()], env.walker)
    if np.abs(np.diff(to_planar(path.points))).sum() < 0.5 * env.space.units:
        raise Unreachable("The goal is where it stands.", tuple(start), tuple(start))
    return AgentRoute(path, floor, _pause(crowd, rng))


def _in_view(env: CrowdEnvironment, start: Floats, goals: Floats) -> Mask:
    offsets = goals - start
    lengths = np.linalg.norm(offsets, axis=1) + 1e-9 * env.space.units
    knees = np.broadcast_to(start + np.array([0, 0, env.walker.step]), offsets.shape)
    free, _ = env.stage.ground.cast(knees, offsets / lengths[:, None], float(lengths.max()))
    return np.asarray((free > lengths) & (np.abs(offsets[:, 2]) < _STOREY * env.space.units))


def _visit(env: CrowdEnvironment, crowd: Crowd, rng: Rng) -> list[AgentRoute]:
    entrance, way_out = rng.choice(env.door_pairs)
    ground, walker = env.stage.ground, env.walker
    if not env.floors:
        path = find_route(ground, entrance, way_out, walker)
        return [AgentRoute(path, 0, _pause(crowd, rng), rng.between(0.25, 0.75), True, True)]
    floor, goal = _any_place(env, rng)
    return [
        AgentRoute(
            find_route(ground, entrance, goal, walker), floor, _pause(crowd, rng), enters=True
        ),
        AgentRoute(find_route(ground, goal, way_out, walker), floor, leaves=True),
    ]


def _any_place(env: CrowdEnvironment, rng: Rng) -> tuple[int, Floats]:
    ends = np.cumsum([len(places) for places in env.floors])
    index = rng.index(ends[-1])
    floor = int(np.searchsorted(ends, index, "right"))
    return floor, env.floors[floor][index - ends[floor]]


def _pause(crowd: Crowd, rng: Rng) -> float:
    return rng.between(*_PAUSE) * rng.chance(crowd.pauses)
