"""The interface between a kind of beat and the planner."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Generic, TypeVar

import numpy as np

from ...arrays import Floats
from ..data.context import Context
from ..data.timeline import Timeline
from ..trajectory.controller import LiveController
from ..trajectory.route_plan import RoutePlan

B = TypeVar("B")


class Mode(Flag):
    """The situations in which a beat can start."""

    STANDING = auto()
    """At rest at the end of the trajectory. The next beat waits for it."""
    PASSING = auto()
    """Between two scripted moves, without stopping."""
    LIVE = auto()
    """Under live input, which gives no notice."""
    ANY = STANDING | PASSING | LIVE


@dataclass(frozen=True)
class BeatCall:
    """One start of one beat."""

    index: int
    """In the shot's beats, for messages."""
    tick: float
    mode: Mode
    controller: LiveController | None = None
    """Set in the live mode."""


@dataclass(frozen=True, eq=False)
class Party(Generic[B]):
    """One of the two characters in a two-sided beat, at rest at the end of its trajectory.

    Each has its own solver's space and its own ticks: pass points and times through the scene.
    """

    name: str
    context: Context
    timeline: Timeline
    beat: B
    """Its own beat or, if it has none and only joins in, the other's."""
    index: int
    """For messages."""

    @property
    def frame(self) -> float:
        """The frame on which its trajectory ends."""
        return self.context.space.frame_at(self.timeline.now)

    @property
    def place(self) -> Floats:
        """(3,) of its root then, in the scene."""
        timeline = self.timeline
        return np.array(timeline.base.scene_point(timeline.trajectory.point(), timeline.now))


@dataclass(frozen=True)
class Handler(Generic[B]):
    """How one kind of beat is carried out."""

    run: Callable[[Context, Timeline, B, BeatCall], float]
    """Adds the beat to the timeline, and returns the tick on which the next may start."""
    modes: Mode = Mode.STANDING
    route: Callable[[RoutePlan, B, int], None] | None = None
    """Adds its segments to a run of moves, for a beat that travels."""
    changes_speed: bool = False
    """Whether it alters the speed of the moves that follow it."""
    together: Callable[[Party[B], Party[B]], float] | None = None
    """For a two-sided beat, whose `object` is the other character: adds it to both timelines, and
    returns the frame on which it ends. The first party always has the beat itself."""
