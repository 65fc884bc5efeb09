"""The stage as the solver sees it: in its own space, with moving ground held still.

While a character is on a lift or a boat, the solver's space rides along with it. `carried` is
the rigid motion that this has added up to, and the finished pose is moved by it.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..stage import Stage
from ..terrain.ground import Ground, Plane
from ..terrain.mesh import TriangleMesh
from .floor import Assembly, Floor, moved
from .signals import ease, mix
from .space import Space

_NEAR = 0.25
"""Metres within which ground is underfoot: a deck may have risen since the way was planned."""
_TAKE_UP = 24


@dataclass(frozen=True, eq=False)
class _Ride:
    start: float
    """The tick on which the character came onto this piece of ground."""
    carrier: int
    """0 for the set, or the number of a mover from 1."""
    before: Floats
    """(4, 4), such that the mover's own motion times this is all the carrying."""


class World:
    """The stage through time, for one character."""

    def __init__(self, stage: Stage, space: Space) -> None:
        self.stage, self.space = stage, space
        self._rides = [_Ride(-np.inf, 0, np.eye(4))]
        self._still = Floor(stage.ground, space)
        grounds = [stage.ground, *(mover.ground for mover in stage.movers)] if stage.movers else []
        self._meshes = [_as_mesh(ground, space) for ground in grounds]

    def floor(self, tick: float) -> Floor:
        """All the ground, as it lies on a tick."""
        if not self.stage.movers:
            return self._still
        undo = np.linalg.inv(self.carried(np.array([tick]))[0])
        motions = np.array([self._motion(carrier, tick) for carrier in range(len(self._meshes))])
        return Floor(Assembly.of(self._meshes, undo @ motions), self.space)

    def carried(self, ticks: Floats) -> Floats:
        """(ticks, 4, 4), in scene units."""
        result = np.tile(np.eye(4), (len(ticks), 1, 1))
        for ride in self._rides[1:]:
            since = ticks >= ride.start
            # The body takes up the new ground's speed over a step, unless it starts on it.
            share = ease(ticks[since], ride.start, ride.start + _TAKE_UP) if ride.start else 1.0
            riding = self._motions(ride.carrier, ticks[since]) @ ride.before
            result[since] = mix(result[since], riding, np.reshape(share, (-1, 1, 1)))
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
        carrier = self._rides[-1].carrier
        if carrier and np.isfinite(self._rises(carrier, point[None])[0]):
            point = moved(self._motion(carrier, tick), point)
        return np.asarray(self.inward(point[None], tick)[0])

    def board(self, points: Floats, start: int) -> None:
        """Note what is under a stretch of travel: (n, 3) points from the tick `start`."""
        if not self.stage.movers:
            return
        self._rides = [ride for ride in self._rides if ride.start < start]
        ticks = start + np.arange(len(points), dtype=float)
        while len(points):
            under = self.carriers(points, ticks)
            changes = np.flatnonzero((under >= 0) & (under != self._rides[-1].carrier))
            if not len(changes):
                return
            tick, carrier = float(ticks[changes[0]]), int(under[changes[0]])
            before = np.linalg.inv(self._motion(carrier, tick)) @ self.carried(np.array([tick]))[0]
            self._rides.append(_Ride(tick, carrier, before))
            points, ticks = points[changes[0] + 1 :], ticks[changes[0] + 1 :]

    def carriers(self, points: Floats, ticks: Floats) -> Ints:
        """What each of (n, 3) points is on at its tick: 0 the set, a mover's number, or -1."""
        placed = self.outward(points, ticks)
        rises = np.array([
            self._rises(carrier, moved(np.linalg.inv(self._motions(carrier, ticks)), placed))
            for carrier in range(len(self._meshes))
        ])  # fmt: skip
        # A platform that lies flush with the floor takes whoever is on both.
        rises[1:] += 0.005 * self.space.units
        return np.where(np.isinf(rises).all(axis=0), -1, rises.argmax(axis=0))

    def slip(self, points: Floats, downs: Floats, rows: Ints, ticks: Floats) -> Floats:
        """How far prints, made at (n, 3) points on some ticks, have gone with their own ground.

        That is nothing, unless the body is on one piece of ground and a foot is on another.
        Returns (..., 3), for the prints in `rows` on `ticks`.
        """
        downs, (rows, ticks) = np.maximum(downs, 0), np.broadcast_arrays(rows, ticks)
        carriers, placed = self.carriers(points, downs), self.outward(points, downs)
        slips = np.zeros((*ticks.shape, 3))
        for carrier in np.unique(carriers[carriers >= 0]).tolist():
            on = carriers[rows] == carrier
            own = moved(np.linalg.inv(self._motions(carrier, downs)), placed)[rows[on]]
            when = np.maximum(ticks[on], 0)
            slips[on] = (
                self.inward(moved(self._motions(carrier, when), own), when) - points[rows[on]]
            )
        return slips

    def _rises(self, carrier: int, points: Floats) -> Floats:
        """From points, as a carrier was first placed, to its surface close by; else -infinity."""
        margin = _NEAR * self.space.units
        found = self._meshes[carrier].heights(points + np.array([0, 0, margin]), 2 * margin)
        return np.where(np.isnan(found), -np.inf, found - points[:, 2])

    def _motion(self, carrier: int, tick: float) -> Floats:
        return np.asarray(self._motions(carrier, np.array([tick]))[0])

    def _motions(self, carrier: int, ticks: Floats) -> Floats:
        if not carrier:
            return np.broadcast_to(np.eye(4), (len(ticks), 4, 4))
        mover = self.stage.movers[carrier - 1]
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
