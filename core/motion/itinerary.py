"""Turns a run of moves into straight legs: found routes, curves and jumps on the way."""

import cmath
import math
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats
from ..beats import Beat, Follow, Jump, MoveTo
from ..errors import InputError, suggest
from ..terrain.routes import Unreachable
from .actor import Actor
from .leaps import Flight, flight
from .path import Leg, simplified
from .space import flat, raised

_WAYPOINT_CUT = 0.4
"""Metres by which a point that is passed on the way may be missed."""
_FOOT_AHEAD = 0.2
"""How far ahead of the root a leap's foot comes down."""
_RUN_IN = 0.8
"""Straight ground between a corner and a leap."""
_SAME_PLACE = 0.005
_CARRIED_OFF = 0.2


@dataclass(eq=False)
class Itinerary:
    """The legs of one journey, from where the track ends."""

    actor: Actor
    legs: list[Leg] = field(default_factory=list)
    flights: dict[int, Flight] = field(default_factory=dict)
    """By the index of the leg that is flown."""
    _pending: tuple[int, Jump] | None = None
    """A jump that waits to learn its direction from the next leg."""

    @property
    def here(self) -> Floats:
        if not self.legs:
            return self.actor.track.point()
        return np.array([self.legs[-1].end.real, self.legs[-1].end.imag, self.legs[-1].level])

    def add(self, index: int, beat: Beat) -> None:
        if isinstance(beat, MoveTo):
            goal = self._goal(beat.to, f"the goal of beat {index + 1}")
            self._route(self._model(index, beat), goal, beat.straight, beat.jump_gaps)
        elif isinstance(beat, Follow):
            self._curve(self._model(index, beat), beat)
        elif isinstance(beat, Jump) and beat.to is None:
            self._pending = index, beat
        elif isinstance(beat, Jump):
            landing = self._goal(beat.to, f"the landing of beat {index + 1}")
            self._leap(replace(self.legs[-1], beat=index, facing=None), landing, beat.height)

    def check_arrival(self, beats: dict[int, Beat]) -> None:
        """Once the way is travelled, warn if moving ground has carried it off its goal."""
        actor, (index, last) = self.actor, (max(beats), beats[max(beats)])
        if actor.world.stage.movers and isinstance(last, MoveTo):
            goal = actor.world.goal(np.array(last.to, float), actor.track.now)
            if (miss := abs(flat(goal - actor.track.point()))) > _CARRIED_OFF:
                actor.warn(
                    f"Beat {index + 1} ends {miss * actor.space.units:.3g} units from its goal, as "
                    "the ground moved on the way. Add another move to the same point."
                )

    def _goal(self, point: object, name: str) -> Floats:
        now = self.actor.track.now
        return self.actor.grounded(self.actor.world.goal(np.asarray(point, float), now), name)

    def _model(self, index: int, beat: MoveTo | Follow) -> Leg:
        """What all the legs of one move share."""
        params = self.actor.tuning.at(self.actor.track.now)
        usual = params.run_speed if beat.run else params.walk_speed
        speed = usual if beat.speed is None else self.actor.space.speed(beat.speed)
        facing = None if beat.facing is None else math.radians(beat.facing)
        return Leg(0j, 0.0, index, speed, _WAYPOINT_CUT, facing)

    def _route(self, model: Leg, goal: Floats, straight: bool, jumps: bool) -> None:
        space, floor = self.actor.space, self.actor.world.floor(self.actor.track.now)
        if straight or floor.is_level:
            self._go(model, goal)
            return
        if self._pending and self._jumps_towards(goal):
            self._jump_along(complex(flat(goal - self.here)), model)
        try:
            route = self.actor.route(self.here, goal, jumps)
        except Unreachable as error:
            error.problems = tuple(f"Beat {model.beat + 1}: {text}" for text in error.problems)
            raise
        for index, point in enumerate(space.inward(route.points)[1:], 1):
            room = route.clearance[index] / space.units if index < len(route.points) - 1 else 0.2
            leg = replace(model, cut=min(max(room, 0.06), _WAYPOINT_CUT))
            if index - 1 in route.jumps and self.legs:
                self._leap(leg, point, None)
            else:
                self._go(leg, point)

    def _jumps_towards(self, goal: Floats) -> bool:
        """Whether a waiting jump can make straight for a goal, off a ledge or over a gap.

        The way is then found from its landing. With a wall ahead, it jumps along the way instead.
        """
        here, offset = self.here, complex(flat(goal - self.here))
        if abs(offset) < _SAME_PLACE:
            return False
        origins = here + np.array([[0, 0, 0.7], [0, 0, 1.4]])
        way, reach = (
            raised([offset / abs(offset)] * 2, 0.0),
            min(abs(offset), _RUN_IN + self.legs[-1].speed),
        )
        return bool(
            np.isinf(
                self.actor.world.floor(self.actor.track.now).cast(origins, way, reach)[0]
            ).all()
        )

    def _curve(self, model: Leg, beat: Follow) -> None:
        actor, curves = self.actor, self.actor.world.stage.curves
        if beat.object is not None and beat.object not in curves:
            choices = suggest(beat.object, [*curves, *actor.world.stage.tracks])
            raise InputError(f"Beat {model.beat + 1}: there is no '{beat.object}'. {choices}")
        drawn = np.asarray(beat.points if beat.object is None else curves[beat.object], float)
        points = actor.world.inward(drawn[::-1] if beat.reverse else drawn, actor.track.now)
        points = _lapped(points[simplified(flat(points), 0.006)], beat.laps)
        if abs(flat(points[0] - self.here)) > 0.3 or len(points) == 1:
            start = actor.grounded(points[0], f"the start of the line in beat {model.beat + 1}")
            self._route(model, start, straight=False, jumps=False)
        for point in points[1:-1]:
            self._go(replace(model, cut=0.15, widest=0.6), point)
        if len(points) > 1:
            # A line is drawn from above as often as on the ground, so its own height says little.
            self._go(model, np.array([*points[-1, :2], self._level_near(points[-1])]))

    def _level_near(self, point: Floats) -> float:
        try:
            return float(self.actor.grounded(point, "")[2])
        except InputError:
            return float(point[2])

    def _go(self, model: Leg, point: Floats) -> None:
        offset = complex(flat(point - self.here))
        if abs(offset) < _SAME_PLACE:
            return
        if self.legs and self.legs[-1].leaps and self._bends(offset):
            self._onward(self.legs[-1].end - self._corner(2), _RUN_IN, model)
        elif self._pending:
            self._jump_along(offset, model)
        if abs(flat(point - self.here)) >= _SAME_PLACE:
            self.legs.append(replace(model, end=complex(flat(point)), level=float(point[2])))

    def _corner(self, back: int) -> complex:
        if back > len(self.legs):
            return complex(flat(self.actor.track.point()))
        return self.legs[-back].end

    def _bends(self, offset: complex) -> bool:
        return abs(cmath.phase(offset / (self._corner(1) - self._corner(2)))) > 0.3

    def _onward(self, direction: complex, distance: float, model: Leg) -> None:
        end = self._corner(1) + direction / abs(direction) * distance
        self.legs.append(replace(model, end=end, level=float(self.here[2]), leaps=False))

    def _jump_along(self, offset: complex, model: Leg) -> None:
        """Take the waiting jump at the start of a leg, and leave room to land in."""
        assert self._pending is not None
        (index, jump), self._pending = self._pending, None
        speed, room = self.legs[-1].speed, abs(offset)
        model = replace(model, beat=index, speed=speed)
        if self._bends(offset) and room > 3 * _RUN_IN:
            self._onward(offset, _RUN_IN, model)
            room -= _RUN_IN
        params = self.actor.tuning.at(self.actor.track.now)
        height = None if jump.height is None else jump.height / self.actor.space.size
        arc = flight(params, True, height, 0.0, None)
        end = self._corner(1) + offset / abs(offset) * min(speed * arc.seconds, 0.6 * room)
        name = f"the landing of beat {index + 1}"
        landing = self.actor.grounded(np.array([end.real, end.imag, self.here[2]]), name)
        self._fly(model, landing, flight(params, True, arc.apex, landing[2] - self.here[2], None))

    def _leap(self, model: Leg, landing: Floats, height: float | None) -> None:
        offset = complex(flat(landing - self.here))
        distance = max(abs(offset) - _FOOT_AHEAD, 0.05)
        direction = offset if abs(offset) > _SAME_PLACE else self._corner(1) - self._corner(2)
        end = self._corner(1) + direction / abs(direction) * distance
        params = self.actor.tuning.at(self.actor.track.now)
        height = None if height is None else height / self.actor.space.size
        arc = flight(params, True, height, landing[2] - self.here[2], distance)
        self._fly(model, np.array([end.real, end.imag, landing[2]]), arc)

    def _fly(self, model: Leg, landing: Floats, arc: Flight) -> None:
        self.legs[-1] = replace(self.legs[-1], widest=0.35, cut=0.08)
        self.flights[len(self.legs)] = arc
        end, level = complex(flat(landing)), float(landing[2])
        self.legs.append(replace(model, end=end, level=level, widest=0.3, cut=0.03, leaps=True))


def _lapped(points: Floats, laps: float) -> Floats:
    """A closed line gone round some times; an open one as it is."""
    if len(points) < 4 or abs(flat(points[0] - points[-1])) > 0.01:
        return points
    repeated = np.concatenate([points[:1], *[points[1:]] * math.ceil(laps)])
    along = np.append(0, np.cumsum(np.abs(np.diff(flat(repeated)))))
    length = along[-1] * laps / math.ceil(laps)
    end = [np.interp(length, along, axis) for axis in repeated.T]
    return np.vstack([repeated[along < length - 0.01], end])
