"""Where one character is free to leave its planned way, and the shift that takes it off it."""

import copy
import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...beats import Steer
from ...math.filters import RATE, rate_of
from ...math.interpolation import smoothstep
from ...math.planar import from_planar, to_planar
from ...math.vectors import Z, unit
from ..environment.ground_profile import STEP
from .member import Member

Ramps: TypeAlias = tuple[float, float, float, float]
"""The metres along a way at which a shift starts, is whole, begins to ease and is gone."""
_AHEAD, _AFTER = 2.8, 2.4
"""Seconds before and after passing over which a walker moves aside and back."""
_STEEPEST = 0.85
"""The most shift for each metre of travel in which it is made."""
_LEAST_RAMP = 0.4
"""Metres."""
_MOVING = 0.01
"""m/s."""
_PACES = (0.5, 1.3)
"""The least and the most of its speed that a swerve leaves a walker with."""
_ON_STAIRS = 0.03
"""Metres by which a swerve may move a walker along a flight, whose treads are timed already."""
_HEIGHTS = np.array([0.4, 0.72, 1.4])
"""Metres above the floor at which room is looked for: a seat, a table and a wall."""
_PROBE_EVERY = 0.15
"""Metres."""
_BESIDE_JUMPS = 30
"""Ticks."""
_SLOPE = 0.35
"""The steepest rise to one side that is ground to walk on, and no kerb or step."""


@dataclass(frozen=True, eq=False)
class Swerve:
    """One character's part in an encounter."""

    who: int
    ramps: Ramps
    shift: complex
    """In the scene."""


def weight_along(along: Floats, ramps: Ramps) -> Floats:
    return np.asarray(smoothstep(along, *ramps[:2]) * (1 - smoothstep(along, *ramps[2:])))


class Way:
    """A member's travel, with a row for each of the scene's frames."""

    def __init__(self, member: Member, rows: int) -> None:
        self._member, planner = member, member.planner
        self._context, self._timeline = planner.context, planner.timeline
        space, timeline = planner.context.space, planner.timeline
        place = timeline.trajectory.window(0, timeline.now + 1).place
        steps = np.abs(np.diff(place, prepend=place[0]))
        self._metres = np.cumsum(steps)
        """Travelled by each tick."""
        self._ticks = space.ticks_in(np.arange(rows)).clip(max=timeline.now)
        self._free = self._free_ticks(steps * RATE > _MOVING)
        self.along = np.interp(self._ticks, np.arange(len(steps)), self._metres)

    def delayed(self, rows: Ints) -> "Way":
        """The same way with each row's place taken from another."""
        later = copy.copy(self)
        later._ticks, later.along = self._ticks[rows], self.along[rows]
        return later

    def beat_on(self, row: int) -> int:
        ends = [end for _, end in self._member.planner.spans]
        return min(int(np.searchsorted(ends, self._ticks[row])), len(ends) - 1)

    def setting_off(self, row: int) -> tuple[int, int] | None:
        """The beat that last set off from rest before a row, and its own first row."""
        if not self._free[round(self._ticks[row])]:
            return None
        spans, space = self._member.planner.spans, self._context.space
        for index in range(self.beat_on(row), -1, -1):
            start = round(spans[index][0])
            if self._metres[min(start + 1, len(self._metres) - 1)] - self._metres[start] < 1e-3:
                return index, round(space.frame_at(start) - space.first_frame)
        return None

    def ramps(self, first: int, nearest: int, end: int) -> Ramps | None:
        """For an encounter over some rows. None if it is not free to move aside then."""
        ticks = self._ticks[[first, nearest, min(end, len(self._ticks) - 1)]].round().astype(int)
        if not self._free[ticks[1]]:
            return None
        bound = np.flatnonzero(~self._free)
        begins = max(bound[bound < ticks[1]].max(initial=0), round(ticks[0] - RATE * _AHEAD))
        last = len(self._free) - 1
        ends = min(bound[bound > ticks[1]].min(initial=last), round(ticks[2] + RATE * _AFTER))
        start, whole, middle, eases, gone = self._metres[[begins, *ticks, ends]].tolist()
        # With little way to do it in, the shift is whole only at the nearest point.
        whole = middle if whole - start < 3 * _LEAST_RAMP else whole
        eases = middle if gone - eases < 3 * _LEAST_RAMP else eases
        if min(whole - start, gone - eases) < _LEAST_RAMP:
            return None
        return start, whole, eases, gone

    def allows(self, swerve: Swerve, root: Floats) -> bool:
        """Whether it can make a swerve from (rows, 3) scene points, and the set has room."""
        timeline, (start, whole, eases, gone) = self._timeline, swerve.ramps
        if abs(swerve.shift) / self._context.space.units > _STEEPEST * min(
            whole - start, gone - eases
        ):
            return False
        even = np.linspace(start, gone, math.ceil((gone - start) / _PROBE_EVERY) + 2)
        ticks = np.interp(even, self.along, self._ticks)
        planned = np.stack([np.interp(even, self.along, axis) for axis in root.T], axis=1)
        shifted = planned + from_planar(swerve.shift * weight_along(even, swerve.ramps), 0.0)
        old, new = (timeline.base.inward(points, ticks) for points in (planned, shifted))
        course, shift = np.gradient(to_planar(old)), to_planar(new - old)
        forward = course.conj() / (np.abs(course) + 1e-9)
        pace = 1 + (np.gradient(shift) * forward).real / (even[1] - even[0])
        if pace.min() < _PACES[0] or pace.max() > _PACES[1]:
            return False
        holds = [tick for tick in timeline.trajectory.footholds if ticks[0] < tick < ticks[-1]]
        if np.abs(np.interp(holds, ticks, (shift * forward).real)).max(initial=0) > _ON_STAIRS:
            return False
        return self._has_room(old, new, float(ticks.mean()))

    def bend(self, swerve: Swerve) -> Floats:
        """Write a swerve into the trajectory. Returns its x + iy in the scene, by row."""
        timeline, count = self._timeline, len(self._metres)
        samples, ticks = timeline.trajectory.samples.window(0, count), np.arange(count, dtype=float)
        weight = weight_along(self._metres, swerve.ramps)
        rows, old = weight > 0, samples[:3].T.copy()
        shifted = timeline.base.outward(old, ticks) + from_planar(swerve.shift * weight, 0.0)
        new = np.where(rows[:, None], timeline.base.inward(shifted, ticks), old)
        ground = timeline.base.ground(float(ticks[rows].mean()))
        if not ground.is_flat:
            rise = np.subtract(
                *(ground.heights(at[rows] + Z * STEP, 2 * STEP) for at in (new, old))
            )
            # On stairs the two may be over different treads; the planned ramp serves there.
            on_slope = np.abs(rise) < _SLOPE * np.abs(to_planar(new - old))[rows]
            new[rows, 2] += np.where(on_slope & (samples[6, rows] == 0), rise, 0.0)
        before, after = (rate_of(to_planar(at)) for at in (old, new))
        turn = np.angle(after * before.conj() + 1e-12)
        samples[:3] = new.T
        samples[3] += turn * (1 - samples[4])
        self._member.forget_whereabouts()
        return swerve.shift * weight_along(self.along, swerve.ramps)

    def _free_ticks(self, moving: Mask) -> Mask:
        timeline, shot, goals = self._timeline, self._context.shot, self._timeline.goals
        # A live take was solved as it was played.
        if not shot.give_way or any(isinstance(beat, Steer) for beat in shot.beats):
            return np.zeros(len(moving), bool)
        bound = [
            *((jump.liftoff - _BESIDE_JUMPS, jump.land + _BESIDE_JUMPS) for jump in timeline.jumps),
            *((goal.start, goal.release) for goal in goals.hands),
            *((goal.start, goal.end) for goal in goals.pelvis),
            *((goal.lift, goal.release) for goal in goals.feet),
        ]
        for beat, (_, end) in zip(shot.beats, self._member.planner.spans, strict=False):
            bound += [(end, end)] if getattr(beat, "arrive_frame", None) is not None else []
        free = moving.copy()
        for start, end in bound:
            free[max(math.floor(start), 0) : math.ceil(min(end, len(free))) + 1] = False
        return free

    def _has_room(self, old: Floats, new: Floats, tick: float) -> bool:
        ground, radius = self._timeline.base.ground(tick), self._context.body.half_width
        if ground.is_level:
            return True
        aside = (new - old)[1:-1]
        out, far = unit(aside + 1e-12), np.linalg.norm(aside, axis=1)
        # The margin grows with the shift, as the planned way may itself be close to a wall.
        reach = far + np.minimum(radius, 3 * far)
        edge = old[1:-1] + out * reach[:, None]
        # From above, as level rays pass over or under a table's top.
        above = old[1:-1] + out * (far + reach)[:, None] / 2 + Z * _HEIGHTS.max()
        floors = ground.heights(above, _HEIGHTS.max() + STEP)
        if not (np.abs(floors - old[1:-1, 2]) < STEP / 2 + _SLOPE * far).all():
            return False
        if ground.is_flat:
            return True
        lift, onward = Z * _HEIGHTS[:, None, None], np.diff(edge, axis=0)
        origins = (np.vstack([old[1:-1], edge[:-1]]) + lift).reshape(-1, 3)
        ways = np.tile(np.vstack([out, unit(onward + 1e-12)]), (len(_HEIGHTS), 1))
        lengths = np.tile(np.r_[reach, np.linalg.norm(onward, axis=1)], len(_HEIGHTS))
        return bool((ground.cast(origins, ways, float(lengths.max()))[0] > lengths).all())
