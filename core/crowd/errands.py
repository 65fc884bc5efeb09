"""Where a person means to go, as if nobody else were there."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..errors import InputError
from ..motion.space import flat
from ..terrain.routes import Route, Unreachable, find_route
from .people import Dice
from .spec import Crowd
from .venue import Venue

_STOREY = 1.2
"""Metres of height that make a place another storey's."""
_STROLL = 14.0
"""Metres: goals are liked best at about this distance."""
_IN_VIEW = 0.8
"""How much more a goal is liked for being straight ahead with nothing in between."""
_PAUSE = (2.0, 6.0)
_OFFERS = 12
_TRIES = 8


@dataclass(frozen=True, eq=False)
class Errand:
    """One route. Each starts where the last one ended, unless it enters."""

    route: Route
    floor: int
    """Which of the venue's floors it is on."""
    pause: float = 0.0
    """Seconds spent looking about."""
    pause_at: float = 1.0
    """The share of the way at which."""
    enters: bool = False
    leaves: bool = False


def next_errands(venue: Venue, crowd: Crowd, dice: Dice, last: Errand | None) -> list[Errand]:
    """The next stroll, or the next whole visit from an entrance to an exit."""
    for _ in range(_TRIES):
        try:
            return (
                _visit(venue, crowd, dice)
                if venue.passages
                else [_stroll(venue, crowd, dice, last)]
            )
        except Unreachable:
            continue
    if venue.passages:
        raise InputError(
            "There is no way from the entrances to the area. Move them, or open a way."
        )
    raise InputError("The area has too little open floor to walk about in. Enlarge it.")


def _stroll(venue: Venue, crowd: Crowd, dice: Dice, last: Errand | None) -> Errand:
    if last is None:
        floor, start = _any_place(venue, dice)
        course = 0j
    else:
        floor, start = last.floor, last.route.points[-1]
        course = complex(flat(start - last.route.points[-2]))
    places = venue.floors[floor]
    elsewhere = np.abs(places[:, 2] - start[2]) > _STOREY * venue.space.units
    wanted = places[elsewhere == (dice.chance(crowd.change_storey) and elsewhere.any())]
    offers = wanted[[dice.index(len(wanted)) for _ in range(_OFFERS)]]
    offsets = flat(offers - start) / venue.space.units
    onward = np.cos(np.angle(offsets * course.conjugate()))
    liking = onward - np.abs(np.log(np.abs(offsets) / _STROLL + 1e-3))
    liking += [dice.between(0, 1.5) for _ in offers]
    liking += _IN_VIEW * _in_view(venue, start, offers)
    route = find_route(venue.stage.ground, start, offers[liking.argmax()], venue.walker)
    if np.abs(np.diff(flat(route.points))).sum() < 0.5 * venue.space.units:
        raise Unreachable("The goal is where it stands.", tuple(start), tuple(start))
    return Errand(route, floor, _pause(crowd, dice))


def _in_view(venue: Venue, start: Floats, goals: Floats) -> Mask:
    ways = goals - start
    lengths = np.linalg.norm(ways, axis=1) + 1e-9 * venue.space.units
    knees = np.broadcast_to(start + np.array([0, 0, venue.walker.step]), ways.shape)
    free, _ = venue.stage.ground.cast(knees, ways / lengths[:, None], float(lengths.max()))
    return np.asarray((free > lengths) & (np.abs(ways[:, 2]) < _STOREY * venue.space.units))


def _visit(venue: Venue, crowd: Crowd, dice: Dice) -> list[Errand]:
    entrance, way_out = dice.choice(venue.passages)
    ground, walker = venue.stage.ground, venue.walker
    if not venue.floors:
        route = find_route(ground, entrance, way_out, walker)
        return [Errand(route, 0, _pause(crowd, dice), dice.between(0.25, 0.75), True, True)]
    floor, goal = _any_place(venue, dice)
    return [
        Errand(find_route(ground, entrance, goal, walker), floor, _pause(crowd, dice), enters=True),
        Errand(find_route(ground, goal, way_out, walker), floor, leaves=True),
    ]


def _any_place(venue: Venue, dice: Dice) -> tuple[int, Floats]:
    ends = np.cumsum([len(places) for places in venue.floors])
    index = dice.index(ends[-1])
    floor = int(np.searchsorted(ends, index, "right"))
    return floor, venue.floors[floor][index - ends[floor]]


def _pause(crowd: Crowd, dice: Dice) -> float:
    return dice.between(*_PAUSE) * dice.chance(crowd.pauses)
