"""The table of all the swings in a window: where each begins and ends, and of what kind it is."""

import numpy as np

from ...arrays import Floats
from ...math.interpolation import clamp, lerp, smoothstep, splines
from ...math.planar import from_planar, phasor
from ...math.two_bone_ik import bend_at
from ..data.context import Context
from ..data.gait import Gait
from ..data.timeline import Timeline
from .stance import Stances


class Swings:
    """Arrays have a row for each swing, or a sample for each tick that a foot is in the air."""

    def __init__(
        self, context: Context, timeline: Timeline, gait: Gait, stances: Stances, hip_joints: Floats
    ) -> None:
        """`hip_joints` is (2, ticks, 3): the hip joints."""
        self.context, self.timeline, self.gait, self.stances, self.hip_joints = (
            context,
            timeline,
            gait,
            stances,
            hip_joints,
        )
        self.airborne = np.nonzero(~stances.planted)
        """The side and the tick's index of each sample."""
        left, self.of = np.unique(stances.row[self.airborne], return_inverse=True)
        self.left, self.side = left, stances.side[left]
        """The print that each swing leaves; the next row of the stances is the one it makes for."""
        start, self.end = stances.toe_off[left], stances.strike[left + 1]
        self.span = np.maximum(self.end - start, 1e-3)
        ticks = gait.ticks[self.airborne[1]]
        self.since, self.until = ticks - start[self.of], self.end[self.of] - ticks
        self.share = self.since / self.span[self.of]
        self.moments = np.array([start, self.end])[:, None] + np.array([[-0.5], [0], [0.5]])
        """(2, 3, swings): both ends, each with half a tick on either side to tell velocities by."""
        rows = np.array([left, left + 1])[:, None] + np.zeros((3, 1), int)
        self.ends = stances.foot(rows, self.moments)
        self.middle = gait.index((start + self.end) / 2)
        self.run, self.from_jump = gait.run[self.middle], stances.from_jump[left + 1]
        self.way = self.ends.place[1, 1] - self.ends.place[0, 1]
        rise = stances.rise[left + 1]
        stairs = smoothstep(np.abs(rise), 0.05, 0.18) * stances.stepped[left + 1] * ~self.from_jump
        # A long step off the foot of a flight is more a stride than a stair step.
        stairs *= 1 - 0.85 * (rise < 0) * smoothstep(np.abs(self.way), 0.7, 1.0)
        self.upstairs, self.downstairs = stairs * (rise > 0), stairs * (rise < 0)
        ahead = -(self.way * phasor(-gait.stance_heading[self.middle])).imag
        self.full = smoothstep(ahead, 0.15, 0.85) * (1 - stairs)
        """1 for a whole stride forward over even ground, which is what the shapes describe."""

    def shape(self, name: str) -> Floats:
        """One of the profile's numbers for a full swing, for each swing."""
        return self.gait.shape.at(f"swing_{name}", self.side, self.middle)

    def rates(self, values: Floats) -> Floats:
        """(2, swings): the change over a whole swing at the rates of leaving and of arriving."""
        return np.asarray((values[:, 2] - values[:, 0]) * self.span)

    def blend(self, values: Floats, progress: Floats) -> Floats:
        """From a value at one end to that at the other."""
        return np.asarray(lerp(values[0, 1][self.of], values[1, 1][self.of], progress))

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
        return splines(self.share, self.of, *table)

    def bones(self) -> tuple[Floats, Floats]:
        """The thigh and the shin of each swing."""
        return self.context.limbs.thigh[self.side, 0], self.context.limbs.shin[self.side, 0]

    def end_knees(self) -> Floats:
        """The knee's bend at the `moments`."""
        at = clamp(self.moments - self.gait.ticks[0], 0, len(self.gait.ticks) - 1.001)
        below = at.astype(int)
        before, after = self.hip_joints[self.side, below], self.hip_joints[self.side, below + 1]
        legs = lerp(before, after, (at - below)[..., None]) - from_planar(
            self.ends.place, self.ends.height
        )
        return np.asarray(bend_at(*self.bones(), np.linalg.norm(legs, axis=-1)))
