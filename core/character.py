"""A character that is driven live, for games, simulators and Blender's own viewport."""

import math
from dataclasses import replace

import numpy as np

from .arrays import Point
from .beats import Beat, Jump, LookAt, Release, Steer, Style, Touch
from .body import Body
from .checks import check_beat, check_shot
from .errors import InputError
from .motion.events import events_between
from .motion.planner import Planner, planned
from .pose import Pose
from .result import Event
from .shot import Shot
from .stage import Stage
from .terrain.mesh import TriangleMesh
from .terrain.nav_graph import graph_of

LONGEST_STEP = 10.0
"""Seconds that one `update` covers at most."""
_NOTICE = 3
"""Ticks ahead that a command takes effect, so that no pose already shown depends on it."""
_READ_AHEAD = 15.0
"""Metres: a runner's plan and the probes at its end."""


class Character:
    """Set the targets or give commands, call `update`, and read the pose.

    Positions are scene units, speeds metres a second and headings degrees. The character starts
    where the shot's beats leave it, on its feet.
    """

    def __init__(self, body: Body, stage: Stage | None = None, shot: Shot | None = None) -> None:
        self._body, self._stage = body, stage or Stage()
        self.target_speed = 0.0
        self.target_heading: float | None = None
        """The direction to travel in; None keeps the present one."""
        self.target_facing: float | None = None
        """A heading to hold whichever way it travels; None faces the way it goes."""
        self.target_crouch = 0.0
        self.time = 0.0
        """Seconds that it has been driven for."""
        self._begin(shot or Shot())

    def _begin(self, shot: Shot) -> None:
        if problems := check_shot(shot):
            raise InputError(*problems)
        planner = self._planned(shot)
        planner.get_up()
        self._shot, self._planner = shot, planner
        self._tick = self._first = float(planner.now)
        self._target: Point | None = None
        self._waiting: list[Beat] = []
        self._taken: list[tuple[int, Beat]] = []
        self._held = Steer(crouch=planner.timeline.crouch_wanted)
        self.target_crouch = self._held.crouch
        self._pose, self._contacts = planner.pose(np.array([self._tick]))

    def _planned(self, shot: Shot) -> Planner:
        return planned(self._body, shot, self._stage)

    def update(self, dt: float) -> list[Event]:
        """Move on by `dt` seconds, and return what happened in them."""
        if not dt >= 0:
            raise InputError(f"dt is {dt}. Give the seconds since the last update.")
        planner, before, dt = self._planner, self._tick, min(dt, LONGEST_STEP)
        self._give_commands()
        self._tick += dt / planner.context.space.tick
        self.time += dt
        self._pose, self._contacts = planner.pose(np.array([self._tick]))
        events = events_between(planner.context, planner.timeline, before, self._tick)
        planner.forget(math.floor(self._tick))
        return events

    def _give_commands(self) -> None:
        jumps = any(isinstance(beat, Jump) for beat in self._waiting)
        heading = self.target_heading if self._target is None else None
        wanted = Steer(
            1.0, self.target_speed, heading, self.target_facing, self.target_crouch, to=self._target
        )
        beats = [beat for beat in self._waiting if not isinstance(beat, Jump)]
        if beats or jumps or wanted != self._held or not self._taken:
            if problems := check_beat(wanted):
                raise InputError(*(f"The target {problem}" for problem in problems))
            self._planner.now = math.floor(self._tick) + (_NOTICE if self._taken else 0)
            self._held, self._waiting = wanted, []
            # The input comes first and last, so that the gestures between are taken on the move.
            for beat in [*([wanted, *beats] if beats else []), replace(wanted, jump=jumps)]:
                self._planner.apply_input(beat)
                self._taken.append((self._planner.now, beat))

    def take(self) -> list[Beat]:
        """All that has been driven since the start or the last teleport, as beats.

        Solving them after the shot's own beats gives the same motion.
        """
        tick = self._planner.context.space.tick
        taken = self._taken or [(int(self._first), self._held)]
        ends = [start for start, _ in taken[1:]] + [math.floor(self._tick) + _NOTICE]
        return [
            replace(beat, seconds=(end - start) * tick) if isinstance(beat, Steer) else beat
            for (start, beat), end in zip(taken, ends, strict=True)
        ]

    def move_to(self, point: Point, run: bool = False) -> None:
        """Find the way to a point and stop on it. The target holds until `stop` or a new one."""
        self._check(Steer(to=point))
        self._target = (float(point[0]), float(point[1]), float(point[2]))
        self.target_speed = self.run_speed if run else self.walk_speed

    def stop(self) -> None:
        """Brake, and give up any point that it was making for."""
        self._target, self.target_speed, self.target_heading = None, 0.0, None

    def jump(self) -> None:
        """Jump as soon as the feet allow. In the air this does nothing."""
        self._waiting.append(Jump())

    def touch(self, point: Point, hand: str = "auto", hold: bool = False) -> None:
        """Rest a palm on a point within reach; with `hold`, until `release`."""
        self._queue(Touch(at=point, hand=hand, hold=hold, moving=True))

    def release(self) -> None:
        self._queue(Release(moving=True))

    def look_at(self, point: Point | None) -> None:
        """Keep looking at a point, or with None look ahead again."""
        self._queue(LookAt(at=point, moving=True))

    def set_parameters(self, seconds: float = 0.5, **values: float | None) -> None:
        """Blend some parameters to new values."""
        self._queue(Style(parameters=values, seconds=seconds, moving=True))

    def set_style(self, preset: str, seconds: float = 1.0) -> None:
        """Blend to a style, keeping the parameters that were set by name."""
        self._queue(Style(preset=preset, seconds=seconds, moving=True))

    def teleport(self, position: Point, heading: float | None = None) -> None:
        """Stand at once in another place, in the present style, with no target."""
        look = self._planner.timeline.parameters.changes[-1][0]
        moved = replace(
            self._shot, beats=(), pins=(), in_stride=False, position=position,
            heading=self.heading if heading is None else heading,
            preset=look.preset, parameters=look.parameters, controls=look.controls,
        )  # fmt: skip
        self._begin(moved)
        self.stop()

    def _check(self, beat: Beat) -> None:
        if problems := check_beat(beat):
            raise InputError(*problems)

    def _queue(self, beat: Beat) -> None:
        self._check(beat)
        self._waiting.append(beat)

    @property
    def pose(self) -> Pose:
        """One frame."""
        return self._pose

    @property
    def position(self) -> Point:
        x, y, z = self._pose.root[0].tolist()
        return x, y, z

    @property
    def heading(self) -> float:
        return math.degrees(self._pose.heading[0]) % 360

    @property
    def speed(self) -> float:
        space, tick = self._planner.context.space, math.floor(self._tick)
        before, after = self._planner.timeline.trajectory.window(tick, tick + 2).place
        return float(abs(after - before) * space.size / space.tick)

    @property
    def contacts(self) -> tuple[bool, bool]:
        """Whether the left and the right foot are on the ground."""
        return bool(self._contacts[0, 0]), bool(self._contacts[0, 1])

    @property
    def walk_speed(self) -> float:
        """That of its style, controls and size."""
        return self._real_speed("walk_speed")

    @property
    def run_speed(self) -> float:
        return self._real_speed("run_speed")

    def _real_speed(self, name: str) -> float:
        context, timeline = self._planner.context, self._planner.timeline
        return context.space.real_speed(getattr(timeline.parameters.at(self._tick), name))


class CastCharacter(Character):
    """One that starts from beats which were planned together with other characters'."""

    def __init__(self, body: Body, planner: Planner) -> None:
        self._given = planner
        super().__init__(body, planner.context.stage, planner.context.shot)

    def _planned(self, shot: Shot) -> Planner:
        return self._given if shot is self._given.context.shot else super()._planned(shot)

    def read_ahead(self, tiles: int) -> None:
        """Find the walkable floor round about, so that a later change of input need not."""
        context = self._planner.context
        if isinstance(ground := context.stage.ground, TriangleMesh):
            reach = _READ_AHEAD * context.space.units
            graph_of(ground, self._planner.walker).build_near(self._pose.root[0], reach, tiles)
