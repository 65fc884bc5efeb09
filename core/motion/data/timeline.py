"""Everything that has been decided for one character so far.

Beats, the trajectory stage and the planner write it. The other stages read it, and may warn.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...math.filters import RATE
from ...math.interpolation import smoothstep
from ...styles.stride import Stride
from ..environment.moving_base import MovingBase
from .buffer import SampleBuffer
from .footstep import Footstep
from .goals import Goals, HandContact
from .jump import JumpPlan
from .parameters import ParameterCurves
from .sitting import Sitting
from .stride_layer import StrideLayer, WeightedLayers
from .trajectory import Trajectory

_Record = TypeVar("_Record")
_LEAST_CROUCH_TIME = 0.2
"""Seconds. A straight knee bends fast for a small drop, so even a slight crouch needs this long."""


class CrouchChange(NamedTuple):
    start: float
    end: float
    amount: float


class Strafe(NamedTuple):
    """How the legs are carried while a clip travels at an angle to its facing."""

    hips: float
    lanes: float
    """Radians from the facing: to the hips, and to the lines that the feet pass each other on."""
    spread: complex
    """Metres, as left + i·back, added to the left foot's place and taken from the right's."""


@dataclass(eq=False)
class Timeline:
    """Times are ticks."""

    trajectory: Trajectory
    parameters: ParameterCurves
    base: MovingBase
    goals: Goals = field(default_factory=Goals)
    jumps: list[JumpPlan] = field(default_factory=list)
    crouches: list[CrouchChange] = field(default_factory=list)
    sittings: list[Sitting] = field(default_factory=list)
    footsteps: list[Footstep] = field(default_factory=list)
    hand_contacts: list[HandContact] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    hurried: bool = False
    """Whether every stop and turn is brisk, as an arrival frame cannot be met otherwise."""
    cadence_scale: float = 1.0
    """Multiplies the cadence, so that a looping clip's stride lasts a whole number of frames."""
    strafe: Strafe | None = None
    layer_of: Callable[[Stride], StrideLayer] | None = None
    """Gives what a style's recorded stride adds to the gait."""
    halt_on: Callable[[Any], Any] = lambda _plan: None
    """Gives the `Halt` that a `RoutePlan` needs, if any. Opening a door itself takes a route."""

    @property
    def now(self) -> int:
        """The last tick of the trajectory."""
        return self.trajectory.now

    @property
    def seated(self) -> Sitting | None:
        """The sitting that no beat has ended yet."""
        return self.sittings[-1] if self.sittings and self.sittings[-1].holds else None

    @property
    def crouch_wanted(self) -> float:
        return self.crouches[-1].amount if self.crouches else 0.0

    def strides(self, ticks: Floats) -> WeightedLayers:
        """The layers of the recorded strides that are in force over rising ticks."""
        layer_of, strides = self.layer_of, self.parameters.strides(ticks)
        return [(layer_of(stride), weight) for stride, weight in strides] if layer_of else []

    def crouch(self, ticks: Floats) -> Floats:
        """The amount of crouch over rising ticks."""
        amount = np.zeros(len(ticks))
        for start, end, wanted in self.crouches:
            if end <= ticks[0]:
                amount[:] = wanted
            elif start < ticks[-1]:
                amount += (wanted - amount) * smoothstep(ticks, start, end)
        return amount

    def set_crouch(self, amount: float, tick: float) -> float:
        """Start a change of crouch on a tick, and return the tick on which it ends."""
        if amount == self.crouch_wanted:
            return tick
        change = abs(amount - self.crouch(np.array([tick]))[0])
        end = tick + RATE * (_LEAST_CROUCH_TIME + change / self.parameters.at(tick).crouch_rate)
        self.crouches.append(CrouchChange(tick, end, amount))
        return float(end)

    def visible_footsteps(self) -> list[Footstep]:
        """All but those of the run-up to a start in stride."""
        return [step for step in self.footsteps if step.toe_off >= 0]

    def copy(self) -> "Timeline":
        """With lists and samples of its own. The records in them are shared."""
        own = _with_own_lists(self)
        own.goals, own.parameters = _with_own_lists(self.goals), _with_own_lists(self.parameters)
        own.trajectory, samples = _with_own_lists(self.trajectory), self.trajectory.samples
        values = samples.window(samples.start, samples.end).copy()
        own.trajectory.samples = SampleBuffer(values, samples.start)
        return own

    def mark(self) -> tuple[int, int]:
        """For `rollback`: the speed profile tries style and crouch beats, then undoes them."""
        return len(self.parameters.changes), len(self.crouches)

    def rollback(self, mark: tuple[int, int]) -> None:
        del self.parameters.changes[mark[0] :], self.crouches[mark[1] :]

    def forget(self, before: int) -> None:
        """Drop what ended before a tick."""
        self.trajectory.forget(before)
        self.goals.forget(before)
        self.sittings = [sitting for sitting in self.sittings if sitting.end > before]
        self.jumps = [jump for jump in self.jumps if jump.end > before]
        self.hand_contacts = [contact for contact in self.hand_contacts if contact.end > before]
        while len(self.crouches) > 1 and self.crouches[1].end < before:
            del self.crouches[0]

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


def _with_own_lists(record: _Record) -> _Record:
    own = copy.copy(record)
    vars(own).update({name: [*it] for name, it in vars(record).items() if isinstance(it, list)})
    return own


class LateError(InputError):
    """An arrival frame that cannot be met."""
