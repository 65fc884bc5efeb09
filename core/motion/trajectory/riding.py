"""Fits a scripted move to ground that carries the character on the way.

While it is carried, the goal and the floor beyond drift through the solver's space. How far they
drift depends on the move's timing, and that on them, so the move is planned until they agree.
"""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...math.planar import from_planar, to_planar
from ..data.timeline import Timeline
from ..data.trajectory import SETTLING
from ..environment.ground import GroundQuery
from .path import Segment

_MOST_PASSES, _READING_PASSES = 12, 7
"""Later passes only aim: a tread that reaches the floor just then can change sides for ever."""
_AGREED = 0.001
"""Metres by which a corner may still move in the last pass."""
_FAR, _SLOWEST = 0.5, 8
"""Ground is too fast if a corner still moves by these metres when the move takes this many times
as long as on still ground."""
_REBOARDING, _MOST_REBOARDINGS = 40, 3
"""It is also too fast if it is left and boarded again within these ticks, over this many times."""
_OVERTAKEN = 0.25
"""A corner on a mover is dropped once this share or less is left of the way on from it."""
_SAME_FLOOR = 0.05
"""Metres of height within which a floor is the goal's."""


class Ride:
    """One move's segments, and the ground from each of some path samples on, as last fitted."""

    def __init__(self, timeline: Timeline, segments: list[Segment]) -> None:
        self._timeline, self._base, self._start = timeline, timeline.base, timeline.now
        self.segments = self._unfitted = segments
        self.grounds: dict[int, GroundQuery] = {}
        corners = from_planar([one.end for one in segments], [one.level for one in segments])
        self._corners = np.vstack([timeline.trajectory.point(), corners])
        ticks = np.full(len(self._corners), float(self._start))
        self._scene = self._base.outward(self._corners, ticks)
        self._is_still = self._base.carriers(self._corners, ticks) == 0
        self._passes, self._most_ticks, self._runs_through = 0, 0, False
        self._changes: list[tuple[float, int]] = []

    def refit(self, points: Floats, samples: Floats, passed: Floats) -> bool:
        """Take the root's point and path sample on each tick, and the tick at each segment's end.

        Returns whether the move has to be planned again.
        """
        self._passes += 1
        self._most_ticks = self._most_ticks or _SLOWEST * len(points)
        ticks = self._start + 1.0 + np.arange(len(points))
        self._board(points, ticks)
        changes = self._base.changes(self._start, ticks[-1])
        if not any(carrier for _, carrier in changes) or self._passes > _MOST_PASSES:
            return False
        corners = self._aimed(np.append(self._start, passed))[1:]
        moves = np.abs(to_planar(corners) - [one.end for one in self.segments])
        if moves.max() < _AGREED and changes == self._changes:
            return False
        if moves.max() > _FAR and (_is_thrown_back(changes) or len(points) > self._most_ticks):
            self._timeline.warn(
                f"Beat {self.segments[-1].beat + 1} makes no headway against moving ground. "
                "Give it a higher speed, or slow the ground."
            )
            self.segments, self.grounds, self._passes = self._unfitted, {}, _MOST_PASSES
            return True
        self.segments = [
            replace(one, end=complex(x, y), level=z)
            for one, (x, y, z) in zip(self.segments, corners.tolist(), strict=True)
        ]
        if self._passes <= _READING_PASSES:
            self.grounds = self._base.grounds_along(samples, self._start + 1)
        self._changes = changes
        return True

    def _board(self, points: Floats, ticks: Floats) -> None:
        """Update the base. Ground that runs on through the goal's floor is left there."""
        base = self._base
        if self._runs_through:
            base.ignored = (np.inf, np.inf)
        base.update_base(points, self._start + 1)
        is_carried_past = self._passes > 1 and base.changes(ticks[-1], ticks[-1])[0][1] > 0
        if self._is_still[-1] and (is_carried_past or self._runs_through):
            offsets = np.abs(base.still_floor(points, ticks) - self._scene[-1, 2])
            on_floor = offsets < _SAME_FLOOR * base.space.units
            for index in np.flatnonzero(on_floor[1:] & ~on_floor[:-1])[-1:] + 1:
                self._runs_through, base.ignored = True, (ticks[index], ticks[-1] + SETTLING)
                base.update_base(points, self._start + 1)
                self._timeline.warn(
                    "Moving ground runs on through the floor of the goal, so the character walks "
                    "through it. End it at that floor, or loop it by one step."
                )

    def _aimed(self, ticks: Floats) -> Floats:
        """The corners, each where its own ground has it on the tick on which it is passed."""
        old, indices = self._corners, np.arange(len(ticks))
        drift = self._base.inward(self._scene, ticks, blend=False) - old
        drift[0] = 0.0
        new = old + drift[np.maximum.accumulate(indices * self._is_still)]
        kept = [len(old) - 1]
        for index in indices[-2:0:-1]:
            was, now = (complex(to_planar(one[kept[0]] - one[index])) for one in (old, new))
            if self._is_still[index] or (now * was.conjugate()).real >= _OVERTAKEN * abs(was) ** 2:
                kept.insert(0, index)
        kept.insert(0, 0)
        return np.stack([np.interp(indices, kept, axis) for axis in new[kept].T], axis=1)


def _is_thrown_back(changes: list[tuple[float, int]]) -> bool:
    pairs = zip(changes, changes[2:], strict=False)
    again = sum(a == b != 0 and end - start < _REBOARDING for (start, a), (end, b) in pairs)
    return again > _MOST_REBOARDINGS
