"""Turns a run of moves into straight legs: found routes, curves and jumps on the way."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...beats import Beat, Follow, Jump, MoveTo, Touch
from ...errors import InputError, suggest
from ...math.planar import from_planar, simplified, to_planar
from ...terrain.routes import Unreachable
from ...terrain.steering import openness
from ..data.context import Context
from ..data.jump import BallisticArc, ballistic_arc
from ..data.timeline import Timeline
from ..environment.surfaces import surface_named
from .navigation import beside_seat, ground_point, route_between, walker_for
from .path import RUNNING_CUT, Segment, running_share
from .rails import along_rail

_WAYPOINT_ROOM = 0.2
_FOOT_AHEAD = 0.2
"""How far ahead of the root a leap's foot comes down."""
_RUN_IN = 0.8
"""Straight ground between a corner and a leap."""
_RUN_IN_SECONDS, _RUN_IN_SHARE = 0.7, 0.42
"""A runner takes two steps out of a corner before jumping, within this share of the next leg."""
_BEND = 0.3
"""Radians from which a change of direction is a corner that no jump can be made in."""
_SAME_PLACE = 0.005
_CARRIED_OFF = 0.2


class Halt(NamedTuple):
    """A stop that a route has to make on its way, after which it is planned again."""

    beat: int
    """The index of the move that is broken off."""
    move: MoveTo
    """To the place of the stop."""
    act: Callable[[], None]
    """Adds to the timeline what is done there."""


@dataclass(eq=False)
class RoutePlan:
    """The legs of one journey, from where the trajectory ends."""

    context: Context
    timeline: Timeline
    beats: dict[int, Beat]
    """The moves and what is taken in passing between them, by index."""
    segments: list[Segment] = field(default_factory=list)
    arcs: dict[int, BallisticArc] = field(default_factory=dict)
    """By the index of the leg that is flown."""
    _pending: tuple[int, Jump] | None = None
    """A jump that waits to learn its direction from the next leg."""

    @property
    def here(self) -> Floats:
        if not self.segments:
            return self.timeline.trajectory.point()
        return np.array(
            [self.segments[-1].end.real, self.segments[-1].end.imag, self.segments[-1].level]
        )

    def add_move_to(self, beat: MoveTo, index: int) -> None:
        goal = self._goal(beat.to, f"the goal of beat {index + 1}")
        asked = self.timeline.base.goal(np.asarray(beat.to, float), self.timeline.now)
        if not beat.straight and (free := beside_seat(self.timeline, asked, self.here)) is not None:
            goal = free
            self.timeline.warn(
                f"The goal of beat {index + 1} is in a low obstacle, so the move ends beside it. "
                "Move the goal clear of it, or onto its top to climb it."
            )
        model = self._model(index, beat)
        if not beat.straight and (lane := self._lane_by_rail(goal, index)) is not None:
            self._route(model, lane[0], straight=False, jumps=beat.jump_gaps)
            for point in lane[1:]:
                self._go(replace(model, cut=_WAYPOINT_ROOM / 2), point)
        self._route(model, goal, beat.straight, beat.jump_gaps)

    def _lane_by_rail(self, goal: Floats, index: int) -> Floats | None:
        """Where to walk so that a hand can slide along a rail that is touched or touchable."""
        context, timeline = self.context, self.timeline
        touches = [b for i, b in self.beats.items() if i < index and isinstance(b, Touch)]
        names = [*(b.object for b in touches if b.hold and b.object), *context.shot.touchable]
        rails = [h.surface for h in timeline.goals.hands if h.surface and h.release == math.inf]
        if not (rails := rails + [surface_named(context.stage, name) for name in names]):
            return None
        try:
            route = context.space.inward(route_between(context, timeline, self.here, goal).points)
        except InputError:
            return None
        lanes = (along_rail(context, timeline, route, rail) for rail in rails)
        lanes = (lane for lane in lanes if lane is not None)
        return min(lanes, key=lambda lane: float(np.linalg.norm(lane[0] - self.here)), default=None)

    def add_follow(self, beat: Follow, index: int) -> None:
        is_curve = beat.object in self.context.stage.curves
        if is_curve and (beat.offset is not None or beat.until_frame is not None):
            raise InputError(
                f"Beat {index + 1} follows a curve, which takes no offset or until_frame. Move "
                "the curve, or give an arrive_frame."
            )
        self._curve(self._model(index, beat), beat)

    def add_jump(self, beat: Jump, index: int) -> None:
        if beat.to is None:
            self._pending = index, beat
        else:
            landing = self._goal(beat.to, f"the landing of beat {index + 1}")
            self._leap(replace(self.segments[-1], beat=index, facing=None), landing, beat.height)

    def check_arrival(self) -> None:
        """Warn if moving ground has carried the written travel off its goal."""
        context, timeline, index = self.context, self.timeline, max(self.beats)
        last = self.beats[index]
        if context.stage.movers and isinstance(last, MoveTo):
            goal = timeline.base.goal(np.array(last.to, float), timeline.now)
            if (miss := abs(to_planar(goal - timeline.trajectory.point()))) > _CARRIED_OFF:
                timeline.warn(
                    f"Beat {index + 1} ends {miss * context.space.units:.3g} units from its goal, "
                    "as the ground moved on the way. Add another move to the same point."
                )

    def _goal(self, point: object, name: str) -> Floats:
        now = self.timeline.now
        return ground_point(
            self.timeline,
            self.timeline.base.goal(np.asarray(point, float), now),
            name,
        )

    def _model(self, index: int, beat: MoveTo | Follow) -> Segment:
        """What all the legs of one move share."""
        params = self.timeline.parameters.at(self.timeline.now)
        usual = params.run_speed if beat.run else params.walk_speed
        speed = usual if beat.speed is None else self.context.space.speed(beat.speed)
        facing = None if beat.facing is None else math.radians(beat.facing)
        return Segment(0j, 0.0, index, speed, RUNNING_CUT, facing)

    def _route(self, model: Segment, goal: Floats, straight: bool, jumps: bool) -> None:
        space, floor = self.context.space, self.timeline.base.ground(self.timeline.now)
        if straight or (floor.is_level and not self.context.stage.props):
            self._go(model, goal)
            return
        if self._pending and self._jumps_towards(goal):
            self._jump_along(complex(to_planar(goal - self.here)), model)
        try:
            route = route_between(self.context, self.timeline, self.here, goal, jumps)
        except Unreachable as error:
            error.problems = tuple(f"Beat {model.beat + 1}: {text}" for text in error.problems)
            raise
        for index, point in enumerate(space.inward(route.points)[1:], 1):
            room = route.clearance[index] / space.units
            if index == len(route.points) - 1:
                room = self._room_at(point, model.speed)
            segment = replace(model, cut=min(max(room, 0.06), RUNNING_CUT))
            if index - 1 in route.jumps and self.segments:
                self._leap(segment, point, None)
            else:
                self._go(segment, point)

    def _room_at(self, point: Floats, speed: float) -> float:
        """How far inside a waypoint the path may pass. Only a runner needs more than a little."""
        context, timeline = self.context, self.timeline
        if not running_share(speed, timeline.parameters.at(timeline.now)):
            return _WAYPOINT_ROOM
        ground, units = (
            timeline.base.ground(timeline.now).around(point[None], 3.0),
            context.space.units,
        )
        room = openness(
            ground, context.space.outward(point), 2 * RUNNING_CUT * units, walker_for(context)
        )
        return max(min(room) / units, _WAYPOINT_ROOM)

    def _jumps_towards(self, goal: Floats) -> bool:
        """Whether a waiting jump can make straight for a goal, off a ledge or over a gap.

        The way is then found from its landing. With a wall ahead, it jumps along the way instead.
        """
        here, offset = self.here, complex(to_planar(goal - self.here))
        if abs(offset) < _SAME_PLACE:
            return False
        origins = here + np.array([[0, 0, 0.7], [0, 0, 1.4]])
        way, reach = (
            from_planar([offset / abs(offset)] * 2, 0.0),
            min(abs(offset), _RUN_IN + self.segments[-1].speed),
        )
        return bool(
            np.isinf(
                self.timeline.base.ground(self.timeline.now).cast(origins, way, reach)[0]
            ).all()
        )

    def _curve(self, model: Segment, beat: Follow) -> None:
        context, timeline, curves = self.context, self.timeline, self.context.stage.curves
        if beat.object is not None and beat.object not in curves:
            choices = suggest(beat.object, [*curves, *context.stage.tracks])
            raise InputError(f"Beat {model.beat + 1}: there is no '{beat.object}'. {choices}")
        drawn = np.asarray(beat.points if beat.object is None else curves[beat.object], float)
        points = timeline.base.inward(drawn[::-1] if beat.reverse else drawn, timeline.now)
        points = _lapped(points[simplified(to_planar(points), 0.006)], beat.laps)
        if abs(to_planar(points[0] - self.here)) > 0.3 or len(points) == 1:
            start = ground_point(
                timeline, points[0], f"the start of the line in beat {model.beat + 1}"
            )
            self._route(model, start, straight=False, jumps=False)
        for point in points[1:-1]:
            self._go(replace(model, cut=0.15, widest=0.6), point)
        if len(points) > 1:
            # A line is drawn from above as often as on the ground, so its own height says little.
            self._go(model, np.array([*points[-1, :2], self._level_near(points[-1])]))

    def _level_near(self, point: Floats) -> float:
        try:
            return float(ground_point(self.timeline, point, "")[2])
        except InputError:
            return float(point[2])

    def _go(self, model: Segment, point: Floats) -> None:
        offset = complex(to_planar(point - self.here))
        if abs(offset) < _SAME_PLACE:
            return
        if self.segments and self.segments[-1].jumps and self._bends(offset):
            self._onward(self.segments[-1].end - self._corner(2), _RUN_IN, model)
        elif self._pending:
            self._jump_along(offset, model)
        if abs(to_planar(point - self.here)) >= _SAME_PLACE:
            self.segments.append(
                replace(model, end=complex(to_planar(point)), level=float(point[2]))
            )

    def _corner(self, back: int) -> complex:
        if back > len(self.segments):
            return complex(to_planar(self.timeline.trajectory.point()))
        return self.segments[-back].end

    def _bends(self, offset: complex) -> bool:
        return self._turn_to(offset) > _BEND

    def _turn_to(self, offset: complex) -> float:
        return abs(cmath.phase(offset / (self._corner(1) - self._corner(2))))

    def _onward(self, direction: complex, distance: float, model: Segment) -> None:
        end = self._corner(1) + direction / abs(direction) * distance
        self.segments.append(replace(model, end=end, level=float(self.here[2]), jumps=False))

    def _jump_along(self, offset: complex, model: Segment) -> None:
        """Take the waiting jump at the start of a leg, and leave room to land in."""
        assert self._pending is not None
        (index, jump), self._pending = self._pending, None
        speed, room = self.segments[-1].speed, abs(offset)
        model = replace(model, beat=index, speed=speed)
        params = self.timeline.parameters.at(self.timeline.now)
        if self._bends(offset) and room > 2 * _RUN_IN:
            run_in = min(max(_RUN_IN, _RUN_IN_SECONDS * speed), _RUN_IN_SHARE * room)
            # The corner costs speed, and the jump is made with what is regained after it.
            kept = speed * max(math.cos(self._turn_to(offset)), 0.0)
            speed = min(speed, math.sqrt(kept**2 + 2 * params.acceleration * run_in))
            self._onward(offset, run_in, model)
            room -= run_in
        height = None if jump.height is None else jump.height / self.context.space.size
        arc = ballistic_arc(params, True, height, 0.0, None)
        end = self._corner(1) + offset / abs(offset) * min(speed * arc.seconds, 0.6 * room)
        name = f"the landing of beat {index + 1}"
        landing = ground_point(self.timeline, np.array([end.real, end.imag, self.here[2]]), name)
        self._fly(
            model, landing, ballistic_arc(params, True, arc.apex, landing[2] - self.here[2], None)
        )

    def _leap(self, model: Segment, landing: Floats, height: float | None) -> None:
        offset = complex(to_planar(landing - self.here))
        distance = max(abs(offset) - _FOOT_AHEAD, 0.05)
        direction = offset if abs(offset) > _SAME_PLACE else self._corner(1) - self._corner(2)
        end = self._corner(1) + direction / abs(direction) * distance
        params = self.timeline.parameters.at(self.timeline.now)
        height = None if height is None else height / self.context.space.size
        arc = ballistic_arc(params, True, height, landing[2] - self.here[2], distance)
        self._fly(model, np.array([end.real, end.imag, landing[2]]), arc)

    def _fly(self, model: Segment, landing: Floats, arc: BallisticArc) -> None:
        self.segments[-1] = replace(self.segments[-1], widest=0.35, cut=0.08)
        self.arcs[len(self.segments)] = arc
        end, level = complex(to_planar(landing)), float(landing[2])
        self.segments.append(replace(model, end=end, level=level, widest=0.3, cut=0.03, jumps=True))


def _lapped(points: Floats, laps: float) -> Floats:
    """A closed line gone round some times; an open one as it is."""
    if len(points) < 4 or abs(to_planar(points[0] - points[-1])) > 0.01:
        return points
    repeated = np.concatenate([points[:1], *[points[1:]] * math.ceil(laps)])
    along = np.append(0, np.cumsum(np.abs(np.diff(to_planar(repeated)))))
    length = along[-1] * laps / math.ceil(laps)
    end = [np.interp(length, along, axis) for axis in repeated.T]
    return np.vstack([repeated[along < length - 0.01], end])
