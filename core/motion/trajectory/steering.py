"""Writes the trajectory for live input, a tick at a time, from whatever state it is in."""

import math
from dataclasses import replace

import numpy as np

from ...beats import Steer
from ...errors import InputError
from ...math.filters import RATE
from ...math.interpolation import lerp, smoothstep
from ...math.planar import heading_of, to_planar, wrap
from ..data.context import Context
from ..data.parameters import Params
from ..data.timeline import Timeline
from .avoidance import Avoidance, Lookahead, RootState, is_due
from .navigation import ground_point, route_between
from .projection import extend_on_ground
from .speed_profile import settling_share, settling_speed
from .turning import REVERSAL, REVERSAL_GAIN, ROUTE_GAIN, slowdown

_DT = 1 / RATE
_TURNED, _REVERSED = 0.1, 1.0
"""Radians left to turn at which an about-turn is over, and at which it gathers speed again."""
_REVERSING_SPEED = 0.3
_LAG = 0.1
"""Seconds by which the speed follows what is asked of it."""
_WALL_MARGIN = 0.03
_STANDING = 0.02
"""m/s."""


def _approach(error: float, rate: float, most: tuple[float, float], change: float) -> float:
    """The next rate of something that closes an error without overshoot, within its limits."""
    wanted = min(math.sqrt(1.6 * change * abs(error)), abs(error) * 14)
    wanted = min(wanted, most[1]) if error > 0 else -min(wanted, most[0])
    return rate + min(max(wanted - rate, -change * _DT), change * _DT)


def _speed_to_stop_in(distance: float, params: Params) -> float:
    lag = params.deceleration * (0.8 * params.speed_easing + 0.12)
    return float(math.sqrt(lag * lag + 1.7 * params.deceleration * max(distance, 0.0)) - lag)


def _has_arrived(state: RootState, distance: float, params: Params) -> bool:
    """Passing over the point too fast to stop near it does not count."""
    near_enough = params.arrive_radius + params.stop_tolerance
    if state.speed <= _STANDING:
        return bool(distance < near_enough)
    can_stop = state.speed < _speed_to_stop_in(2 * near_enough, params)
    return bool(distance < params.arrive_radius and can_stop)


class Steering:
    """Follows one input at a time, and remembers each tick so that it can go back to it."""

    def __init__(self, context: Context, timeline: Timeline, speed: float, beat: Steer) -> None:
        """`speed` is that of a start in stride, along the heading of `beat`."""
        trajectory = timeline.trajectory
        self._context, self._timeline, self._first = context, timeline, trajectory.now
        self._course = (
            math.radians(beat.heading)
            if speed and beat.heading is not None
            else trajectory.heading()
        )
        self._states = [
            RootState(
                complex(to_planar(trajectory.point())), self._course, trajectory.heading(), speed
            )
        ]
        self.beat = Steer()
        self._route: list[complex] = []

    def state(self, tick: int) -> RootState:
        return self._states[min(max(tick - self._first, 0), len(self._states) - 1)]

    def rewind(self, tick: int) -> None:
        """Make a tick the end of the trajectory, and the only one remembered."""
        if tick > self._timeline.now:
            self.run(tick - self._timeline.now)
        self._timeline.trajectory.cut(tick)
        self._states, self._first = [self.state(tick).copy()], self._timeline.now

    def aim(self, beat: Steer) -> None:
        """Take a new input from the end of the trajectory."""
        state = self._states[-1]
        if beat.to != self.beat.to:
            self._route, state.corner = [] if beat.to is None else self._route_to(beat.to), 0
        if beat.heading is not None:
            self._course = math.radians(beat.heading)
        elif self.beat.heading is not None or self.beat.to is not None:
            self._course = state.course
        self.beat = beat

    def resume(self) -> None:
        """Stand at the end of a trajectory that something else has written."""
        last = self._states[-1]
        place = complex(to_planar(self._timeline.trajectory.point()))
        self._states = [RootState(place, last.heading, last.heading, corner=last.corner)]
        self._first = self._timeline.now

    def _route_to(self, point: tuple[float, float, float]) -> list[complex]:
        context, timeline = self._context, self._timeline
        goal = timeline.base.goal(np.array(point, float), timeline.now)
        try:
            route = route_between(
                context,
                timeline,
                timeline.trajectory.point(),
                ground_point(timeline, goal, "the target"),
            )
            corners = context.space.inward(route.points[1:])
        except InputError:
            # Under live input an unreachable goal is no error: it goes as near as it can.
            corners = goal[None]
        return list(to_planar(corners).tolist())

    def run(self, ticks: int) -> None:
        """Extend the trajectory under the present input."""
        context, timeline, start = self._context, self._timeline, len(self._states) - 1
        if self._route and context.stage.movers:
            goal = timeline.base.goal(np.array(self.beat.to, float), timeline.now)
            self._route[-1] = complex(to_planar(goal))
        avoidance, view = (
            Avoidance(context, timeline, context.space.speed(self.beat.speed)),
            Lookahead(),
        )
        for offset in range(ticks):
            tick, state = timeline.now + offset, self._states[-1].copy()
            if lasting := is_due(offset):
                params = timeline.parameters.at(tick)
                crouch = float(timeline.crouch(np.array([tick + 20.0]))[0])
                top = min(
                    context.space.speed(self.beat.speed), max(params.run_speed, params.walk_speed)
                )
                top += (min(top, params.crouch_max_speed) - top) * crouch
                view = avoidance.look(state, self._wanted_course(state), params, lasting)
            arrived = state.corner >= len(self._route)
            self._advance(state, params, min(top, view.top_speed), view)
            view = (
                replace(view, free=view.free - state.speed * _DT) if view.free < math.inf else view
            )
            if state.corner >= len(self._route) and not arrived:
                timeline.trajectory.arrivals.append(tick + 1)
            self._states.append(state)
        states = self._states[start:]
        places, headings = (
            np.array([d.place for d in states]),
            np.array([d.heading for d in states]),
        )
        extend_on_ground(context, timeline, places, headings, self.beat.facing is not None, top)

    def fly(self, ticks: int, floors: tuple[float, float]) -> None:
        """Extend the trajectory straight through a jump, from one floor to another."""
        for _ in range(ticks):
            state = self._states[-1].copy()
            state.acceleration = state.course_rate = state.heading_rate = 0.0
            state.place += state.velocity * _DT
            self._states.append(state)
        places = np.array([state.place for state in self._states[-ticks:]])
        floor = np.where(np.arange(ticks) < ticks / 2, *floors)
        self._timeline.trajectory.extend(
            places, floor, state.heading, aimed=self.beat.facing is not None, cruise=state.speed
        )

    def _wanted_course(self, state: RootState) -> float:
        if state.corner < len(self._route):
            return heading_of(self._route[state.corner] - state.place)
        return state.course if self._route else self._course

    def _advance(self, state: RootState, params: Params, top: float, view: Lookahead) -> None:
        error = wrap(
            (self._wanted_course(state) if view.course is None else view.course) - state.course
        )
        if self._route:
            error, top = self._home_in(state, params, error, top)
        aimed = self.beat.facing is not None
        if aimed and state.speed < 0.05:
            state.course, state.course_rate, error = state.course + error, 0.0, 0.0
        reversal = float(smoothstep(abs(error), *REVERSAL))
        state.reversing = max(state.reversing, reversal) if abs(error) > _TURNED else 0.0
        is_planned = view.course is not None or state.corner < len(self._route) - 1
        gain = lerp(ROUTE_GAIN if is_planned else 1.0, REVERSAL_GAIN, state.reversing)
        # With nothing in the way, a stop is as unhurried as a scripted one.
        is_easy = not (self._route or self.beat.speed)
        top *= slowdown(error, params)
        if abs(error) > _REVERSED:
            top = lerp(top, min(top, _REVERSING_SPEED), state.reversing)
        if view.free < math.inf:
            safe = _speed_to_stop_in(view.free - _WALL_MARGIN, params)
            is_easy &= state.speed < settling_speed(view.free / 2, params.deceleration)
            top = min(top, safe)
        brake = params.deceleration * (float(settling_share(state.speed)) if is_easy else 1.0)
        jerk = max(params.acceleration, params.deceleration) / max(params.speed_easing, _DT)
        limits = brake, params.acceleration
        state.acceleration = _approach(top - state.speed, state.acceleration, limits, jerk)
        state.speed += state.acceleration * _DT
        if state.speed < (0.004 if top == 0 else 0.0):
            state.speed = state.acceleration = 0.0
        fastest = min(
            gain * params.turn_speed, params.max_lateral_acceleration / (state.speed + 1e-6)
        )
        state.course_rate = _approach(
            error, state.course_rate, (fastest, fastest), gain * params.turn_acceleration
        )
        state.course_rate *= abs(error) > 1e-4 or abs(state.course_rate) > 1e-2
        state.course += state.course_rate * _DT
        state.speed = min(state.speed, view.safe_speed(state))
        state.place += state.velocity * _DT
        self._face(state, params)

    def _face(self, state: RootState, params: Params) -> None:
        facing = self.beat.facing
        if facing is None:
            state.heading += state.course_rate * _DT
        error = wrap((state.course if facing is None else math.radians(facing)) - state.heading)
        if state.heading_rate or abs(error) > 1e-4:
            fastest = ROUTE_GAIN * params.turn_speed
            state.heading_rate = _approach(
                error, state.heading_rate, (fastest, fastest), ROUTE_GAIN * params.turn_acceleration
            )
            state.heading_rate *= abs(error) > 1e-4 or abs(state.heading_rate) > 1e-2
            state.heading += state.heading_rate * _DT

    def _home_in(
        self, state: RootState, params: Params, error: float, top: float
    ) -> tuple[float, float]:
        """The turn to make and the speed to keep, to stop on the last waypoint."""
        if state.corner >= len(self._route):
            return 0.0, 0.0
        distance = abs(self._route[state.corner] - state.place)
        left = distance * math.cos(error)
        if state.corner < len(self._route) - 1:
            state.corner += distance < 0.2 + 0.25 * state.speed
            left = distance + abs(self._route[-1] - self._route[state.corner])
        elif _has_arrived(state, distance, params):
            state.corner += 1
            return 0.0, 0.0
        elif distance < params.heading_lock_radius and state.speed > _STANDING:
            onward = _speed_to_stop_in(left, params) if left > params.arrive_radius else 0.0
            return 0.0, min(top, onward)
        elif distance < params.heading_lock_radius + 0.2 and abs(error) > 0.1 + state.speed * 50:
            # There is no room left to curve in, so it turns where it stands.
            return error, 0.0
        else:
            left = distance
        # Any faster, and it would circle the point instead of turning onto it.
        top = min(
            top, 0.6 * params.turn_speed * distance / (abs(math.sin(min(abs(error), 1.57))) + 1e-6)
        )
        if abs(error) > params.max_walk_turn_angle:
            top = min(top, 0.5 * params.walk_speed)
        easy = settling_speed(
            max(left - _LAG * state.speed, params.arrive_radius), params.deceleration
        )
        return error, min(top, _speed_to_stop_in(left, params), float(easy))
