"""Live control: steers a character by inputs that cannot be foreseen."""

import math

import numpy as np

from ...beats import Steer
from ..data.context import Context
from ..data.timeline import Timeline
from ..data.trajectory import SETTLING
from .jump import REACTION, RUNNING_JUMP_SPEED, jump_from_standing, running_jump
from .steering import Steering

_BRAKING_TICKS = 10
"""Ticks solved at a time while stopping."""
_RECENT_STEPS = 12
"""How many of the last footsteps are searched for a foot in the air."""
_LEAST_DELAY = 2
"""The least ticks from the input to the start of a standing jump."""
_LANDING = 8
"""Ticks after landing until input counts again."""


class LiveController:
    """Turns live inputs into a trajectory, keeping what cannot be taken back, such as a jump."""

    def __init__(self, context: Context, timeline: Timeline) -> None:
        self._context, self._timeline = context, timeline
        self.since = self._committed = timeline.now
        self._steering: Steering | None = None

    def steer(self, beat: Steer, tick: int) -> None:
        """Follow a new input from a tick."""
        self._back_to(tick, beat).aim(beat)

    def predict(self, tick: int, until: int) -> None:
        """Run the trajectory ahead from a tick as if the input were to last."""
        steering = self._back_to(tick, Steer())
        if until > self._timeline.now:
            steering.run(until - self._timeline.now)

    def stop(self, tick: int) -> None:
        """Brake from a tick, and end the trajectory at rest."""
        self._halt(self._back_to(tick, Steer()))

    def _back_to(self, tick: int, beat: Steer) -> Steering:
        trajectory = self._timeline.trajectory
        if self._steering is None:
            speed = 0.0
            if self._context.shot.in_stride and trajectory.is_empty:
                speed = self._context.space.speed(beat.speed)
                given = beat.heading
                course = trajectory.heading() if given is None else math.radians(given)
                facing = course if beat.facing is None else math.radians(beat.facing)
                velocity = -1j * np.exp(1j * course) * speed
                trajectory.run_up(velocity, facing, beat.facing is not None)
                self.since = trajectory.samples.start
            self._steering = Steering(self._context, self._timeline, speed, beat)
        self._steering.rewind(max(tick, self._committed))
        return self._steering

    def _halt(self, steering: Steering) -> None:
        steering.aim(Steer())
        timeline = self._timeline
        while (now := steering.state(timeline.now)).speed or now.course_rate or now.heading_rate:
            steering.run(_BRAKING_TICKS)

    def jump(self, tick: int) -> None:
        """Jump as soon as the feet allow, unless a jump is under way. Call `steer` first."""
        timeline, steering = self._timeline, self._steering
        if tick < self._committed or steering is None:
            return
        is_slow = steering.state(tick).speed < RUNNING_JUMP_SPEED
        if is_slow or not running_jump(timeline, steering, tick):
            steering.rewind(tick)
            beat = steering.beat
            self._halt(steering)
            steps = timeline.footsteps[-_RECENT_STEPS:]
            under_way = [step.strike for step in steps if step.lifted < tick + REACTION]
            ready = max([tick + _LEAST_DELAY, *under_way])
            busy = ready if timeline.now == tick else timeline.now + SETTLING
            timeline.trajectory.stand(math.ceil(busy) - timeline.now)
            jump_from_standing(timeline, None, None)
            timeline.trajectory.cut(math.ceil(timeline.jumps[-1].land) + _LANDING)
            steering.resume()
            steering.aim(beat)
        self._committed = timeline.now
