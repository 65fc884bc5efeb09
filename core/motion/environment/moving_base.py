"""The stage as the solver sees it: in its own space, with moving ground held still.

While a character is on a lift or a boat, the solver's space moves with it. `carried` is the
rigid motion that this has added up to, and the finished pose is moved by it. Pieces of ground
are numbered as carriers: 0 is all that stands still, and the stage's movers count from 1.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Point
from ...math.interpolation import lerp, smoothstep
from ...stage import Stage
from ...terrain.ground import Ground, Plane
from ...terrain.mesh import TriangleMesh
from .ground import Assembly, GroundQuery, moved
from .mover_motion import MoverMotion
from .space import Space

_UNDERFOOT = 0.25
"""Metres up or down within which ground is stood on: it may have moved since it was planned for."""
_FLUSH = 0.005
"""Metres under a floor at which a platform still takes whoever is on both."""
_BLEND = 24
"""Ticks, about a step, over which the body takes up the speed of new ground."""
_REREAD = 30
"""Ticks after which a rider reads the ground afresh, as the rest of it drifts past."""
_SHALLOW = 0.5
"""The least run for each unit of rise of ground that sets riders down: an escalator, not a lift."""
_LOOK_BACK = 10
"""Ticks between the moments at which a place is checked for having had moving ground."""
_PLANE_REACH = 1000
"""Metres each way of the square that stands in for a plane: wider than any shot."""


@dataclass(frozen=True, eq=False)
class _BaseChange:
    start: float
    """The tick on which the character came onto the carrier."""
    carrier: int
    before: Floats
    """(4, 4), such that the carrier's own motion times this is all the carrying."""
    standing: bool = False
    """Whether it was pushed there, feet and all, without a step."""


class MovingBase:
    """The stage through time, for one character."""

    def __init__(self, stage: Stage, space: Space) -> None:
        self.stage, self.space = stage, space
        self.ignored = (np.inf, np.inf)
        """The ticks between which movers are not ground."""
        self._changes = [_BaseChange(-np.inf, 0, np.eye(4))]
        self._still = GroundQuery(stage.ground, space)
        pieces = [(stage.ground, np.eye(4)[None]), *((m.ground, m.motion) for m in stage.movers)]
        self._carriers = [
            MoverMotion(as_mesh(ground, space), motion) for ground, motion in pieces if stage.movers
        ]

    def ground(self, tick: float, blend: bool = True) -> GroundQuery:
        """All the ground, as it lies on a tick."""
        if not self.stage.movers:
            return self._still
        ticks, (start, end) = np.array([tick]), self.ignored
        pieces = self._carriers[:1] if start <= tick < end else self._carriers
        motions = np.concatenate([one.placed(self.space.rows_at(ticks)) for one in pieces])
        undo = np.linalg.inv(self.carried(ticks, blend))
        return GroundQuery(Assembly.of([one.mesh for one in pieces], undo @ motions), self.space)

    def grounds_along(self, samples: Floats, start: int) -> dict[int, GroundQuery]:
        """The ground from some samples of a line on, given the sample on each tick from `start`."""
        end = start + len(samples) - 1
        changes = self.changes(start, end)
        boarding = next((round(max(tick, start)) for tick, carrier in changes if carrier), end)
        ticks = {*range(boarding, end, _REREAD), *(round(tick) for tick, _ in changes[1:])}
        latest = {round(samples[tick - start]): tick for tick in sorted(ticks)}
        return {sample: self.ground(tick, blend=False) for sample, tick in latest.items()}

    def carried(self, ticks: Floats, blend: bool = True) -> Floats:
        """(ticks, 4, 4), in scene units. Without `blend`, each new carrier takes over at once."""
        result = np.tile(np.eye(4), (len(ticks), 1, 1))
        for change in self._changes[1:]:
            since, start = ticks >= change.start, change.start
            share = smoothstep(ticks[since], start, start + _BLEND) if blend and start else 1.0
            riding = self._carrying(change.carrier, ticks[since]) @ change.before
            result[since] = lerp(result[since], riding, np.reshape(share, (-1, 1, 1)))
        return result

    def changes(self, start: float, end: float) -> list[tuple[float, int]]:
        """The carrier on a tick and those that follow until another, each with its first tick."""
        changes = [(one.start, one.carrier) for one in self._changes if one.start <= end]
        return changes[sum(tick <= start for tick, _ in changes) - 1 :]

    def inward(self, points: Floats, ticks: Floats | float, blend: bool = True) -> Floats:
        """The solver's (n, 3) positions for scene points, at one tick or one each."""
        if self.stage.movers:
            points = moved(np.linalg.inv(self.carried(np.atleast_1d(ticks), blend)), points)
        return self.space.inward(points)

    def outward(self, points: Floats, ticks: Floats | float) -> Floats:
        points = self.space.outward(points)
        return moved(self.carried(np.atleast_1d(ticks)), points) if self.stage.movers else points

    def scene_point(self, point: Floats, tick: float) -> Point:
        x, y, z = self.outward(point[None], tick)[0].tolist()
        return x, y, z

    def goal(self, point: Floats, tick: float) -> Floats:
        """A point to go to. One on the ground being ridden, as first placed, goes with it."""
        carrier, points = self.changes(tick, tick)[0][1], point[None]
        if carrier and (rises := self._rises(points, np.zeros(1)))[carrier] > rises[0]:
            frames = self.space.rows_at([tick])
            points = moved(self._carriers[carrier].placed(frames), points)
        return np.asarray(self.inward(points, tick)[0])

    def update_base(self, points: Floats, start: int) -> None:
        """Note what is under a stretch of travel, (n, 3) points from a tick, and after its end."""
        if not (self.stage.movers and len(points)):
            return
        self._changes = [change for change in self._changes if change.start < start]
        ticks, done = start + np.arange(len(points), dtype=float), 0
        while done < len(points):
            under = self.carriers(points[done:], ticks[done:])
            new = np.flatnonzero((under >= 0) & (under != self._changes[-1].carrier))
            if not len(new):
                break
            done += int(new[0]) + 1
            tick, carrier = ticks[done - 1 : done], int(under[new[0]])
            before = np.linalg.inv(self._carrying(carrier, tick)) @ self.carried(tick)
            self._changes.append(_BaseChange(float(tick[0]), carrier, before[0]))
        if self._changes[-1].carrier:
            self._set_down(points[-1], float(ticks[-1]))

    def _set_down(self, point: Floats, start: float) -> None:
        """Leave a standing rider on the floor that an escalator or a conveyor runs under."""
        frames = max(len(mover.motion) for mover in self.stage.movers)
        ticks = np.arange(start + 1, float(self.space.ticks_in(frames)))
        if len(ticks) < 2:
            return
        placed = self.outward(point[None], ticks)
        rises, travel = self._rises(placed, ticks), np.gradient(placed, axis=0)
        shallow = np.hypot(*travel[:, :2].T) > _SHALLOW * np.abs(travel[:, 2]) + 1e-9
        for index in np.flatnonzero(shallow & (rises[0] > rises[1:].max(axis=0)))[:1]:
            before = self.carried(ticks[index : index + 1])[0]
            before[2, 3] += rises[0, index]
            self._changes.append(_BaseChange(float(ticks[index]), 0, before, standing=True))

    def carriers(self, points: Floats, ticks: Floats) -> Ints:
        """What each of (n, 3) points is on at its tick, or -1."""
        rises = self._rises(self.outward(points, ticks), ticks)
        return np.where(np.isinf(rises).all(axis=0), -1, rises.argmax(axis=0))

    def still_floor(self, points: Floats, ticks: Floats) -> Floats:
        """The scene height of the unmoving floor at each of (n, 3) points, or -infinity."""
        placed = self.outward(points, ticks)
        return np.asarray(placed[:, 2] + self._rises(placed, ticks)[0])

    def had_mover(self, point: Floats, tick: float) -> bool:
        """Whether moving ground has been, by a tick, where a point is then."""
        ticks = np.arange(0.0, max(tick, 1), _LOOK_BACK)
        placed = self.outward(point[None], tick).repeat(len(ticks), axis=0)
        return bool(self.stage.movers and np.isfinite(self._rises(placed, ticks)[1:]).any())

    def riding(self, point: Floats, since: float, ticks: Floats) -> Floats:
        """(ticks, 4, 4): how the ground that was under a point on one tick has moved since."""
        at = np.array([since])
        if not (carrier := max(self.carriers(point[None], at)[0], 0) if self.stage.movers else 0):
            return np.tile(np.eye(4), (len(ticks), 1, 1))
        undo = np.linalg.inv(self._carrying(carrier, at))
        return np.asarray(self._carrying(carrier, ticks) @ undo)

    def slip(self, points: Floats, strikes: Floats, rows: Ints, ticks: Floats) -> Floats:
        """(..., 3): how far the footsteps in `rows` have gone with their own ground by `ticks`.

        They were made at (n, 3) points on the ticks `strikes`. The result is zero unless the body
        is on one piece of ground and a foot is on another.
        """
        strikes, (rows, ticks) = np.maximum(strikes, 0), np.broadcast_arrays(rows, ticks)
        carriers, placed = self.carriers(points, strikes), self.outward(points, strikes)
        slips = np.zeros((*ticks.shape, 3))
        for carrier in np.unique(carriers[carriers >= 0]).tolist():
            on = carriers[rows] == carrier
            own = moved(np.linalg.inv(self._carrying(carrier, strikes)), placed)[rows[on]]
            when = np.maximum(ticks[on], 0)
            for change in self._changes:
                if change.standing:
                    when[(strikes[rows[on]] < change.start) & (when > change.start)] = change.start
            now = moved(self._carrying(carrier, when), own)
            slips[on] = self.inward(now, when) - points[rows[on]]
        return slips

    def _rises(self, placed: Floats, ticks: Floats) -> Floats:
        """(carriers, n): from scene points up to each one's surface underfoot; else -infinity."""
        margin, (start, end) = _UNDERFOOT * self.space.units, self.ignored
        rises = np.empty((len(self._carriers), len(placed)))
        for row, carrier in zip(rises, self._carriers, strict=True):
            own = moved(np.linalg.inv(carrier.placed(self.space.rows_at(ticks))), placed)
            row[:] = carrier.mesh.heights(own + np.array([0, 0, margin]), 2 * margin) - own[:, 2]
        rises[1:] += np.where((start <= ticks) & (ticks < end), np.nan, _FLUSH * self.space.units)
        return np.where(np.isnan(rises), -np.inf, rises)

    def _carrying(self, carrier: int, ticks: Floats) -> Floats:
        return self._carriers[carrier].carrying(self.space.rows_at(ticks))


def as_mesh(ground: Ground, space: Space) -> TriangleMesh:
    """Only meshes can be moved and joined, so a plane becomes a square."""
    if isinstance(ground, TriangleMesh):
        return ground
    if not isinstance(ground, Plane):
        raise TypeError("A stage with movers needs its grounds to be planes or triangle meshes.")
    square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * _PLANE_REACH * space.units
    middle = np.array([*space.origin[:2], ground.height])
    return TriangleMesh(square + middle, np.array([[0, 1, 2], [0, 2, 3]]))
