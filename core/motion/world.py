"""The stage as the solver sees it: in its own space, with moving ground held still.

While a character is on a lift or a boat, the solver's space rides along with it. `carried` is
the rigid motion that this has added up to, and the finished pose is moved by it.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..stage import Mover, Stage
from ..terrain.ground import Ground, Plane
from ..terrain.mesh import TriangleMesh
from .floor import Assembly, Floor, moved
from .space import Space


@dataclass(frozen=True, eq=False)
class _Ride:
    start: float
    """The tick on which the character came onto this piece of ground."""
    mover: Mover | None
    before: Floats
    """(4, 4), such that the mover's own motion times this is all the carrying."""


class World:
    """The stage through time, for one character."""

    def __init__(self, stage: Stage, space: Space) -> None:
        self.stage, self.space = stage, space
        self._rides = [_Ride(-np.inf, None, np.eye(4))]
        self._still = Floor(stage.ground, space)
        grounds = [stage.ground, *(mover.ground for mover in stage.movers)] if stage.movers else []
        self._meshes = [_as_mesh(ground, space) for ground in grounds]

    def floor(self, tick: float) -> Floor:
        """All the ground, as it lies on a tick."""
        if not self.stage.movers:
            return self._still
        undo = np.linalg.inv(self.carried(np.array([tick]))[0])
        motions = np.array([self._motion(mover, tick) for mover in (None, *self.stage.movers)])
        return Floor(Assembly.of(self._meshes, undo @ motions), self.space)

    def carried(self, ticks: Floats) -> Floats:
        """(ticks, 4, 4), in scene units."""
        result = np.empty((len(ticks), 4, 4))
        for ride in self._rides:
            since = ticks >= ride.start
            result[since] = self._motions(ride.mover, ticks[since]) @ ride.before
        return result

    def inward(self, points: Floats, ticks: Floats | float) -> Floats:
        """The solver's (n, 3) positions for scene points, at one tick or one each."""
        if self.stage.movers:
            points = moved(np.linalg.inv(self.carried(np.atleast_1d(ticks))), points)
        return self.space.inward(points)

    def outward(self, points: Floats, ticks: Floats | float) -> Floats:
        points = self.space.outward(points)
        return moved(self.carried(np.atleast_1d(ticks)), points) if self.stage.movers else points

    def goal(self, point: Floats, tick: float) -> Floats:
        """A point to go to. One on the ground being ridden, as first placed, goes with it."""
        mover = self._rides[-1].mover
        if mover is not None and self._bears(mover.ground, point[None])[0]:
            point = moved(self._motion(mover, tick), point)
        return np.asarray(self.inward(point[None], tick)[0])

    def board(self, points: Floats, start: int) -> None:
        """Note what is under a stretch of travel: (n, 3) points from the tick `start`."""
        if not self.stage.movers:
            return
        self._rides = [ride for ride in self._rides if ride.start < start]
        placed = self.outward(points, start)
        under = np.full(len(points), -1)
        for index, mover in enumerate(self.stage.movers):
            first_placed = moved(np.linalg.inv(self._motion(mover, start)), placed)
            under[self._bears(mover.ground, first_placed)] = index
        for offset in [0, *(np.flatnonzero(np.diff(under)) + 1)]:
            now = self.stage.movers[under[offset]] if under[offset] >= 0 else None
            if now is not self._rides[-1].mover:
                tick = float(start + offset)
                so_far = self.carried(np.array([tick]))[0]
                before = np.linalg.inv(self._motion(now, tick)) @ so_far
                self._rides.append(_Ride(tick, now, before))

    def _bears(self, ground: Ground, points: Floats) -> Floats:
        margin = 0.12 * self.space.units
        return np.isfinite(ground.heights(points + np.array([0, 0, margin]), 2 * margin))

    def _motion(self, mover: Mover | None, tick: float) -> Floats:
        return np.asarray(self._motions(mover, np.array([tick]))[0])

    def _motions(self, mover: Mover | None, ticks: Floats) -> Floats:
        if mover is None:
            return np.broadcast_to(np.eye(4), (len(ticks), 4, 4))
        rows = (ticks * self.space.tick * self.space.fps).clip(0, len(mover.motion) - 1)
        below = rows.astype(int)
        above = np.minimum(below + 1, len(mover.motion) - 1)
        share = (rows - below)[:, None, None]
        return np.asarray(mover.motion[below] * (1 - share) + mover.motion[above] * share)


def _as_mesh(ground: Ground, space: Space) -> TriangleMesh:
    """Only meshes can be moved and joined; a plane becomes a square wider than any shot."""
    if isinstance(ground, TriangleMesh):
        return ground
    if not isinstance(ground, Plane):
        raise TypeError("A stage with movers needs its grounds to be planes or triangle meshes.")
    square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * 1000 * space.units
    middle = np.array([*space.origin[:2], ground.height])
    return TriangleMesh(square + middle, np.array([[0, 1, 2], [0, 2, 3]]))
