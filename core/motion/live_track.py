"""Writes the track for live input, a tick at a time, from whatever state it is in."""

import math
from dataclasses import replace

import numpy as np

from ..beats import Steer
from ..errors import InputError
from .actor import Actor
from .outlook import Drive, Outlook, View, is_due
from .pursuit import lay
from .signals import RATE, wrap
from .space import flat, heading_of
from .tuning import Params
from .turning import ABOUT_TURN, ABOUT_TURN_GAIN, ROUTE_GAIN, slowdown

_DT = 1 / RATE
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


def _has_arrived(drive: Drive, distance: float, params: Params) -> bool:
    """Passing over the point too fast to stop near it does not count."""
    near_enough = params.arrive_radius + params.stop_tolerance
    if drive.speed <= _STANDING:
        return bool(distance < near_enough)
    can_stop = drive.speed < _speed_to_stop_in(2 * near_enough, params)
    return bool(distance < params.arrive_radius and can_stop)


class Steering:
    """Follows one input at a time, and remembers each tick so that it can go back to it."""

    def __init__(self, actor: Actor, speed: float, beat: Steer) -> None:
        """`speed` is that of a start in stride, along the heading of `beat`."""
        track = actor.track
        self._actor, self._first = actor, track.now
        self._course = (
            math.radians(beat.heading) if speed and beat.heading is not None else track.heading()
        )
        self._drives = [Drive(complex(flat(track.point())), self._course, track.heading(), speed)]
        self.beat = Steer()
        self._way: list[complex] = []

    def drive(self, tick: int) -> Drive:
        return self._drives[min(max(tick - self._first, 0), len(self._drives) - 1)]

    def go_back(self, tick: int) -> None:
        """Make a tick the end of the track, and the only one remembered."""
        if tick > self._actor.track.now:
            self.run(tick - self._actor.track.now)
        self._actor.track.cut(tick)
        self._drives, self._first = [self.drive(tick).copy()], self._actor.track.now

    def aim(self, beat: Steer) -> None:
        """Take a new input from the end of the track."""
        drive = self._drives[-1]
        if beat.to != self.beat.to:
            self._way, drive.corner = [] if beat.to is None else self._way_to(beat.to), 0
        if beat.heading is not None:
            self._course = math.radians(beat.heading)
        elif self.beat.heading is not None or self.beat.to is not None:
            self._course = drive.course
        self.beat = beat

    def resume(self) -> None:
        """Stand at the end of a track that something else has written."""
        last = self._drives[-1]
        place = complex(flat(self._actor.track.point()))
        self._drives = [Drive(place, last.heading, last.heading, corner=last.corner)]
        self._first = self._actor.track.now

    def _way_to(self, point: tuple[float, float, float]) -> list[complex]:
        actor = self._actor
        goal = actor.world.goal(np.array(point, float), actor.track.now)
        try:
            route = actor.route(actor.track.point(), actor.grounded(goal, "the target"))
            corners = actor.space.inward(route.points[1:])
        except InputError:
            # A driver gets as near as the walls allow, and can see that for themselves.
            corners = goal[None]
        return list(flat(corners).tolist())

    def run(self, ticks: int) -> None:
        """Extend the track under the present input."""
        actor, start = self._actor, len(self._drives) - 1
        outlook, view = Outlook(actor, actor.space.speed(self.beat.speed)), View()
        for offset in range(ticks):
            tick, drive = actor.track.now + offset, self._drives[-1].copy()
            if lasting := is_due(offset):
                params = actor.tuning.at(tick)
                crouch = float(actor.track.crouch(np.array([tick + 20.0]))[0])
                top = min(
                    actor.space.speed(self.beat.speed), max(params.run_speed, params.walk_speed)
                )
                top += (min(top, params.crouch_max_speed) - top) * crouch
                view = outlook.look(drive, self._wanted_course(drive), params, lasting)
            arrived = drive.corner >= len(self._way)
            self._advance(drive, params, min(top, view.top_speed), view)
            view = (
                replace(view, free=view.free - drive.speed * _DT) if view.free < math.inf else view
            )
            if drive.corner >= len(self._way) and not arrived:
                actor.track.arrivals.append(tick + 1)
            self._drives.append(drive)
        drives = self._drives[start:]
        places, headings = (
            np.array([d.place for d in drives]),
            np.array([d.heading for d in drives]),
        )
        lay(actor, places, headings, self.beat.facing is not None)

    def fly(self, ticks: int, floors: tuple[float, float]) -> None:
        """Extend the track straight through a jump, from one floor to another."""
        for _ in range(ticks):
            drive = self._drives[-1].copy()
            drive.push = drive.swerve = drive.spin = 0.0
            drive.place += drive.velocity * _DT
            self._drives.append(drive)
        places = np.array([drive.place for drive in self._drives[-ticks:]])
        floor = np.where(np.arange(ticks) < ticks / 2, *floors)
        self._actor.track.extend(places, floor, drive.heading, aimed=self.beat.facing is not None)

    def _wanted_course(self, drive: Drive) -> float:
        if drive.corner < len(self._way):
            return heading_of(self._way[drive.corner] - drive.place)
        return drive.course if self._way else self._course

    def _advance(self, drive: Drive, params: Params, top: float, view: View) -> None:
        error = wrap(
            (self._wanted_course(drive) if view.course is None else view.course) - drive.course
        )
        if self._way:
            error, top = self._home_in(drive, params, error, top)
        aimed = self.beat.facing is not None
        if aimed and drive.speed < 0.05:
            drive.course, drive.swerve, error = drive.course + error, 0.0, 0.0
        drive.about = abs(error) > ABOUT_TURN or (drive.about and abs(error) > 0.1)
        gain = (
            ABOUT_TURN_GAIN
            if drive.about
            else ROUTE_GAIN
            if view.course is not None or drive.corner < len(self._way) - 1
            else 1.0
        )
        top = min(top * slowdown(error, params), 0.3 if drive.about and abs(error) > 1.0 else top)
        if view.free < math.inf:
            top = min(top, _speed_to_stop_in(view.free - 0.03, params))
        jerk = max(params.acceleration, params.deceleration) / max(params.speed_easing, _DT)
        drive.push = _approach(
            top - drive.speed, drive.push, (params.deceleration, params.acceleration), jerk
        )
        drive.speed += drive.push * _DT
        if drive.speed < (0.004 if top == 0 else 0.0):
            drive.speed = drive.push = 0.0
        fastest = min(
            gain * params.turn_speed, params.max_lateral_acceleration / (drive.speed + 1e-6)
        )
        drive.swerve = _approach(
            error, drive.swerve, (fastest, fastest), gain * params.turn_acceleration
        )
        drive.swerve *= abs(error) > 1e-4 or abs(drive.swerve) > 1e-2
        drive.course += drive.swerve * _DT
        drive.speed = min(drive.speed, view.safe_speed(drive))
        drive.place += drive.velocity * _DT
        self._face(drive, params)

    def _face(self, drive: Drive, params: Params) -> None:
        facing = self.beat.facing
        if facing is None:
            drive.heading += drive.swerve * _DT
        error = wrap((drive.course if facing is None else math.radians(facing)) - drive.heading)
        if drive.spin or abs(error) > 1e-4:
            fastest = ROUTE_GAIN * params.turn_speed
            drive.spin = _approach(
                error, drive.spin, (fastest, fastest), ROUTE_GAIN * params.turn_acceleration
            )
            drive.spin *= abs(error) > 1e-4 or abs(drive.spin) > 1e-2
            drive.heading += drive.spin * _DT

    def _home_in(
        self, drive: Drive, params: Params, error: float, top: float
    ) -> tuple[float, float]:
        """The turn to make and the speed to keep, to stop on the last point of the way."""
        if drive.corner >= len(self._way):
            return 0.0, 0.0
        distance = abs(self._way[drive.corner] - drive.place)
        left = distance * math.cos(error)
        if drive.corner < len(self._way) - 1:
            drive.corner += distance < 0.2 + 0.25 * drive.speed
            left = distance + abs(self._way[-1] - self._way[drive.corner])
        elif _has_arrived(drive, distance, params):
            drive.corner += 1
            return 0.0, 0.0
        elif distance < params.heading_lock_radius and drive.speed > _STANDING:
            onward = _speed_to_stop_in(left, params) if left > params.arrive_radius else 0.0
            return 0.0, min(top, onward)
        elif distance < params.heading_lock_radius + 0.2 and abs(error) > 0.1 + drive.speed * 50:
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
        return error, min(top, _speed_to_stop_in(left, params))
