"""What beats ask of parts of the body. Times are ticks, and points are in the solver's space.

The first stage that depends on a goal meets it: feet in `footsteps`, the pelvis and the gaze in
`body`, and hands in `pose`.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...body import Body
from ...math.interpolation import smootherstep
from ...terrain.ground import Surface
from .holding import DoorGoal, HoldGoal
from .playback import Playback
from .reach import Posture


@dataclass(frozen=True, eq=False)
class PelvisGoal:
    """The pelvis eases to a position from `start` to `reached`, and back from `release` to `end`.

    The planted legs still limit its height. `release` and `end` are infinite while it holds.
    """

    start: float
    reached: float
    release: float
    end: float
    position: Floats
    """(3,): the middle of the hip joints."""
    lean: float = 0.0
    twist: float = 0.0
    """Radians added to the trunk: forward, and to the left."""

    def weight(self, ticks: Floats) -> Floats:
        weight = smootherstep(ticks, self.start, self.reached)
        if self.release < math.inf:
            weight *= 1 - smootherstep(ticks, self.release, self.end)
        return np.asarray(weight)


@dataclass(frozen=True)
class FootGoal:
    """A step that is dictated, not planned. The foot then stays until `release`.

    One that strikes as it lifts is no step: it holds the foot wherever it is.
    """

    side: int
    lift: float
    strike: float
    release: float
    place: complex
    """x + iy below the ankle."""
    yaw: float


class HandPath(NamedTuple):
    """Where a hand is on successive ticks, as (ticks, 3) arrays. The first and last rows hold."""

    palm: Floats
    """The middle of the palm's skin."""
    normal: Floats
    """From what is touched into the palm."""
    pointing: Floats
    """From the wrist to the knuckles, at right angles to the normal."""

    def wrist(self, body: Body) -> Floats:
        return np.asarray(self.palm + body.palm[1] * self.normal - body.palm[0] * self.pointing)


@dataclass(frozen=True, eq=False)
class HandGoal:
    """A palm sent to a surface. `release` is infinite while it holds."""

    side: int
    start: float
    contact: float
    release: float
    point: Floats
    normal: Floats
    surface: Surface | None = None
    """What the palm slides along, where it is known by name."""
    slides: bool = False
    path: HandPath | None = None
    """From the tick `contact` on, for a hand that goes with what it holds."""
    curl: float | None = None
    """How far the fingers close, as in `Pose.finger_curl`. By default they lie flat."""


@dataclass(frozen=True, eq=False)
class ReachGoal:
    """The body eases into a posture from `start` to `reached`, and out from `release` to `end`.

    It adds to whatever else the body does, a `PelvisGoal` included.
    """

    start: float
    reached: float
    release: float
    end: float
    posture: Posture
    sides: tuple[int, ...]
    """The hands that reach. The other arm balances."""
    point: Floats
    """What the eyes are on."""


@dataclass(frozen=True, eq=False)
class GazeGoal:
    """Something looked at from one tick until another."""

    start: float
    end: float
    target: Floats
    """(frames, 3) in the scene; the last row holds."""
    character: str | None = None
    """Whose eyes the target is. It is filled in again once that character is solved."""
    while_still: float = math.inf
    """From this tick on, the look ends as soon as the body moves or turns."""


@dataclass(eq=False)
class Goals:
    """Each list is in order of time."""

    pelvis: list[PelvisGoal] = field(default_factory=list)
    feet: list[FootGoal] = field(default_factory=list)
    hands: list[HandGoal] = field(default_factory=list)
    reaches: list[ReachGoal] = field(default_factory=list)
    gaze: list[GazeGoal] = field(default_factory=list)
    holds: list[HoldGoal] = field(default_factory=list)
    doors: list[DoorGoal] = field(default_factory=list)
    """These two are never forgotten, as they say where the props are."""
    clips: list[Playback] = field(default_factory=list)

    def forget(self, before: int) -> None:
        self.pelvis = [goal for goal in self.pelvis if goal.end > before]
        self.feet = [goal for goal in self.feet if goal.release > before]
        self.hands = [goal for goal in self.hands if goal.release > before]
        self.reaches = [goal for goal in self.reaches if goal.end > before]
        self.gaze = [goal for goal in self.gaze if goal.end > before]
        self.clips = [clip for clip in self.clips if clip.end > before]


@dataclass(frozen=True, eq=False)
class HandContact:
    """One contact of a palm with a surface. Times are ticks."""

    side: int
    start: float
    end: float
    points: tuple[Floats, Floats]
    """Where it arrives and where it leaves."""
