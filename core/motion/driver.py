"""Directs a character by inputs that arrive without warning."""

import math

import numpy as np

from ..beats import Beat, Steer, Touch
from . import gestures
from .actor import Actor
from .director import jump_from_standing
from .footsteps import Print
from .leaps import flight, pushing_ticks
from .live_track import Steering
from .space import raised

_LEAPING_SPEED = 0.5
"""m/s under which a jump is taken from standing."""
_REACTION = 14
"""Ticks until a new plan can first move a foot."""


class Driver:
    """Turns live inputs into track, keeping what cannot be taken back, such as a jump."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self.since = self._bound = actor.track.now
        self._steering: Steering | None = None

    def take(self, beat: Beat, tick: int, prints: list[Print]) -> None:
        """Act on a beat from a tick; `prints` are the steps as planned before it."""
        if isinstance(beat, Steer):
            steering = self._back_to(tick, beat)
            steering.aim(beat)
            gestures.crouch(self._actor, beat.crouch, tick)
            if beat.jump and tick >= self._bound:
                self._jump(steering, tick, prints)
        else:
            if isinstance(beat, Touch):
                self.foresee(tick, tick + 200)
            gestures.begin(self._actor, beat, tick, passing=False)

    def foresee(self, tick: int, until: int) -> None:
        """Run the track ahead from a tick as if the input were to last."""
        steering = self._back_to(tick, Steer())
        if until > self._actor.track.now:
            steering.run(until - self._actor.track.now)

    def stop(self, tick: int) -> None:
        """Brake from a tick, and end the track at rest."""
        self._halt(self._back_to(tick, Steer()))

    def _back_to(self, tick: int, beat: Steer) -> Steering:
        track = self._actor.track
        if self._steering is None:
            speed = 0.0
            if self._actor.shot.in_stride and track.tape.start == track.now == 0:
                speed = self._actor.space.speed(beat.speed)
                course = track.heading() if beat.heading is None else math.radians(beat.heading)
                facing = course if beat.facing is None else math.radians(beat.facing)
                track.run_up(-1j * np.exp(1j * course) * speed, facing, beat.facing is not None)
                self.since = track.tape.start
            self._steering = Steering(self._actor, speed, beat)
        self._steering.go_back(max(tick, self._bound))
        return self._steering

    def _halt(self, steering: Steering) -> None:
        steering.aim(Steer())
        while (drive := steering.drive(self._actor.track.now)).speed or drive.swerve or drive.spin:
            steering.run(10)

    def _jump(self, steering: Steering, tick: int, prints: list[Print]) -> None:
        track = self._actor.track
        if steering.drive(tick).speed < _LEAPING_SPEED or not self._leap(steering, tick, prints):
            steering.go_back(tick)
            beat = steering.beat
            self._halt(steering)
            under_way = [one.down for one in prints[-12:] if one.lifted < tick + _REACTION]
            busy = max([tick + 2, *under_way]) if track.now == tick else track.now + 30
            track.stand(math.ceil(busy) - track.now)
            jump_from_standing(self._actor, None, None)
            track.cut(math.ceil(track.leaps[-1].land) + 8)
            steering.resume()
            steering.aim(beat)
        self._bound = track.now

    def _leap(self, steering: Steering, tick: int, prints: list[Print]) -> bool:
        """Push off the next foot to land, if there is a way through the air and ground beyond."""
        actor, track = self._actor, self._actor.track
        landing = min(
            (one.down for one in prints[-12:] if one.down > tick + _REACTION + 8), default=tick + 45
        )
        steering.run(math.ceil(landing + pushing_ticks(steering.drive(tick).speed)) - tick)
        drive, here, params = steering.drive(track.now), track.point(), actor.tuning.at(tick)
        arc, floor = flight(params, True, None, 0.0, None), actor.world.floor(tick)
        for _ in range(3):
            end = drive.place + drive.velocity * (arc.seconds + 0.1)
            found = floor.heights(
                raised([end], here[2] + arc.apex), arc.apex + params.ground_probe_depth
            )[0]
            if not np.isfinite(found):
                return False
            arc = flight(params, True, None, float(found - here[2]), None)
        way = raised([drive.velocity / (drive.speed + 1e-9)] * 2, 0.0)
        through = here + np.array([[0, 0, arc.apex + 0.1], [0, 0, arc.apex + 1.3]])
        room = drive.speed * (arc.seconds + 0.3) + drive.speed**2 / (2 * params.deceleration)
        if drive.speed < _LEAPING_SPEED or np.isfinite(floor.cast(through, way, room)[0]).any():
            return False
        leap = arc.leap(track.now, float(here[2]), params)
        track.leaps.append(leap)
        steering.fly(math.ceil(leap.land) + 4 - track.now, leap.floors)
        return True
