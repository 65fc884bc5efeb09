"""The table of all the swings in a window: where each begins and ends, and of what kind it is."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .actor import Actor
from .gait import Gait
from .limb import bend_at
from .signals import clamp, ease, mix, through, turn_by
from .space import raised
from .stance import Stances


@dataclass(frozen=True)
class _Shape:
    """A full swing. Times are shares of it, angles degrees."""

    early: float
    late: float
    """The inner Bézier weights of the foot's progress: 0 and 1 give the path of least jerk."""
    fold_at: float
    fold: float
    """The knee's peak."""
    open_at: float
    open: float
    """The knee at its straightest before landing."""
    hang_at: float
    hang: float
    """How much further the toes drop after leaving."""


# Fitted to Bovi et al. 2011 (walking) and to the CMU motion capture database (running).
_WALK = _Shape(0.08, 0.89, 0.27, 62, 0.93, 4, 0.11, 11)
_JOG = _Shape(0.17, 0.67, 0.46, 101, 0.92, 23, 0.38, 44)
_SPRINT = _Shape(0.11, 0.60, 0.49, 99, 0.92, 23, 0.48, 54)


class Swings:
    """Arrays have a row for each swing, or a sample for each tick that a foot is in the air."""

    def __init__(self, actor: Actor, gait: Gait, stances: Stances, sockets: Floats) -> None:
        """`sockets` is (2, ticks, 3): the hip joints."""
        self.actor, self.gait, self.stances, self.sockets = actor, gait, stances, sockets
        self.airborne = np.nonzero(~stances.planted)
        """The side and the tick's index of each sample."""
        left, self.of = np.unique(stances.row[self.airborne], return_inverse=True)
        self.left, self.side = left, stances.side[left]
        """The print that each swing leaves; the next row of the stances is the one it makes for."""
        start, self.end = stances.up[left], stances.down[left + 1]
        self.span = np.maximum(self.end - start, 1e-3)
        ticks = gait.ticks[self.airborne[1]]
        self.since, self.until = ticks - start[self.of], self.end[self.of] - ticks
        self.share = self.since / self.span[self.of]
        self.moments = np.array([start, self.end])[:, None] + np.array([[-0.5], [0], [0.5]])
        """(2, 3, swings): both ends, each with half a tick on either side to tell velocities by."""
        rows = np.array([left, left + 1])[:, None] + np.zeros((3, 1), int)
        self.ends = stances.foot(rows, self.moments)
        self.middle = gait.index((start + self.end) / 2)
        self.run, self.leapt = gait.run[self.middle], stances.leapt[left + 1]
        self.way = self.ends.place[1, 1] - self.ends.place[0, 1]
        rise = stances.rise[left + 1]
        stairs = ease(np.abs(rise), 0.05, 0.18) * stances.stepped[left + 1] * ~self.leapt
        # A long step off the foot of a flight is more a stride than a stair step.
        stairs *= 1 - 0.85 * (rise < 0) * ease(np.abs(self.way), 0.7, 1.0)
        self.upstairs, self.downstairs = stairs * (rise > 0), stairs * (rise < 0)
        ahead = -(self.way * turn_by(-gait.stance_heading[self.middle])).imag
        self.full = ease(ahead, 0.15, 0.85) * (1 - stairs)
        """1 for a whole stride forward over even ground, which is what the shapes describe."""

    def shape(self, name: str) -> Floats:
        running = mix(getattr(_JOG, name), getattr(_SPRINT, name), self.gait.sprint[self.middle])
        return np.asarray(mix(getattr(_WALK, name), running, self.run))

    def rates(self, values: Floats) -> Floats:
        """(2, swings): the change over a whole swing at the rates of leaving and of arriving."""
        return np.asarray((values[:, 2] - values[:, 0]) * self.span)

    def blend(self, values: Floats, progress: Floats) -> Floats:
        """From a value at one end to that at the other."""
        return np.asarray(mix(values[0, 1][self.of], values[1, 1][self.of], progress))

    def between(self, values: Floats, progress: Floats) -> Floats:
        """As `blend`, with the ends' own velocities dying away."""
        u, rest = self.share, 1 - self.share
        leaving, arriving = self.rates(values)[:, self.of]
        carried = u * rest * (leaving * rest * rest * rest - arriving * u * u * u)
        return np.asarray(self.blend(values, progress) + carried)

    def curve(self, ends: Floats, knots: list[tuple[Floats, Floats, Floats | float]]) -> Floats:
        """A spline from end to end through (share, value, slope) knots."""
        table = np.empty((3, len(self.left), len(knots) + 2))
        leaving, arriving = self.rates(ends)
        for index, knot in enumerate([(0, ends[0, 1], leaving), *knots, (1, ends[1, 1], arriving)]):
            table[0, :, index], table[1, :, index], table[2, :, index] = knot
        return through(self.share, self.of, *table)

    def bones(self) -> tuple[Floats, Floats]:
        """The thigh and the shin of each swing."""
        return self.actor.limbs.thigh[self.side, 0], self.actor.limbs.shin[self.side, 0]

    def end_knees(self) -> Floats:
        """The knee's bend at the `moments`."""
        at = clamp(self.moments - self.gait.ticks[0], 0, len(self.gait.ticks) - 1.001)
        below = at.astype(int)
        before, after = self.sockets[self.side, below], self.sockets[self.side, below + 1]
        legs = mix(before, after, (at - below)[..., None]) - raised(
            self.ends.place, self.ends.height
        )
        return np.asarray(bend_at(*self.bones(), np.linalg.norm(legs, axis=-1)))
