"""Draws a start and a goal that a character can really walk between."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Point
from ..beats import MoveTo
from ..body import Body
from ..errors import InputError
from ..math.planar import heading_of, to_planar
from ..motion.planner import Planner, planned
from ..shot import Shot
from ..stage import Stage
from ..terrain.areas import floor_points
from ..terrain.routes import find_route
from ..terrain.walker import Walker
from .job import RandomRoute

_AROUND = 25.0
"""Metres from the character's position within which a route lies by default."""
_ADULT = 1.83
_TRIES = 60
_ASKEW = 75.0
"""Degrees by which a character may start facing away from its way."""


def with_goal(shot: Shot, goal: Point) -> Shot:
    """With its last Move To sent to a point, or with one added."""
    beats = list(shot.beats)
    for index, beat in reversed(list(enumerate(beats))):
        if isinstance(beat, MoveTo):
            beats[index] = replace(beat, to=goal, object=None)
            return replace(shot, beats=tuple(beats))
    return replace(shot, beats=(*beats, MoveTo(goal)))


def with_random_route(body: Body, shot: Shot, stage: Stage, route: RandomRoute) -> Shot:
    """Raises InputError if no route of the length is found."""
    random, places = np.random.default_rng([shot.seed, 1]), _places(shot, stage, route)
    goals = [beat.to for beat in shot.beats if isinstance(beat, MoveTo)]
    if not route.goal and not (goals and goals[-1]):
        raise InputError(
            "A random start needs a goal. Add a move_to with a point, or draw that too."
        )
    least, most = np.divide(route.length, stage.unit_scale)
    for _ in range(_TRIES if len(places) else 0):
        # The end that is given, or one that is drawn, and then the other end within reach of it.
        given = goals[-1] if not route.goal else None if route.start else shot.position
        one = random.choice(places) if given is None else np.array(given)
        apart = np.linalg.norm(places - one, axis=1)
        near = places[(apart > 0.6 * least) & (apart < most)]
        if len(near):
            start, goal = (one, random.choice(near))[:: 1 if route.goal else -1]
            turn = random.uniform(-_ASKEW, _ASKEW) if route.start else None
            with suppress(InputError):
                if found := _tried(body, shot, stage, (start, goal), (least, most), turn):
                    return found
    raise InputError(
        "No route of {:g} to {:g} m was found from where the character stands. Change the length "
        "or the area of random_route, or put its position on the floor to walk on.".format(
            *route.length
        )
    )


def _places(shot: Shot, stage: Stage, route: RandomRoute) -> Floats:
    """For an ordinary adult, so that takes of all heights share one search of the set."""
    position, reach = np.array(shot.position), _AROUND / stage.unit_scale
    corners = np.array(route.area or [position - reach, position + reach])
    walker = Walker.of_height(_ADULT / stage.unit_scale)
    return floor_points(stage.ground, position, walker, corners.min(axis=0), corners.max(axis=0))


def _tried(
    body: Body,
    shot: Shot,
    stage: Stage,
    ends: tuple[Floats, Floats],
    lengths: tuple[float, float],
    turn: float | None,
) -> Shot | None:
    start, goal = (tuple(end.round(4).tolist()) for end in ends)
    shot = replace(with_goal(shot, goal), position=start)
    alone = replace(shot, beats=(), pins=(), locks=(), touchable=(), in_stride=False)
    points = find_route(stage.ground, start, goal, Planner(body, alone, stage).walker).points
    if not lengths[0] <= np.linalg.norm(np.diff(points, axis=0), axis=1).sum() <= lengths[1]:
        return None
    if planned(body, replace(alone, beats=(MoveTo(goal),)), stage).timeline.warnings:
        return None
    way = math.degrees(heading_of(complex(to_planar(points[1] - points[0]))))
    return shot if turn is None else replace(shot, heading=round(way + turn, 1))
