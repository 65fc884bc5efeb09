"""Bends trajectories that are already timed, so that characters pass each other.

Each swerve is a smooth shift of the root that is zero at every stop and arrival. No beat then
starts or ends on another frame, or in another place.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...beats import Follow
from ...math.planar import from_planar, to_planar
from .encounters import BRUSH, Encounter, clashes, encounters
from .member import Member
from .swerve import Swerve, Way, weight_along

_PASSING = (1.45, 1.15)
"""The distance to pass at, in shares of two half widths: at ease, and where room is short."""
_SIZES = np.linspace(0.1, 3.0, 30)
"""The shifts that are tried, in shares of two half widths."""
_ROUNDS = 3
_KEEP_RIGHT, _ONE_SIDED = 0.12, 1.6
"""What passing on the left costs, in metres of shift, and leaving it all to one, as a factor."""
_CHOICES = [
    (sign, shares, sideways)
    for sign in (1, -1)
    for shares in ((0.5, 0.5), (1.0, 0.0), (0.0, 1.0))
    for sideways in (False, True)
]
"""The side to pass on, each one's share, and whether they keep their pace and only move aside."""
_WAITS = np.arange(1, 25) * 0.4
"""The seconds that are tried for one to let the other through."""


class Hold(NamedTuple):
    """A wait before a beat that would let two pass where there is more room."""

    member: Member
    beat: int
    seconds: float


class Traffic:
    """The cast's roots on the scene's frames, in scene units."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._members, self._fps = members, members[0].planner.context.space.fps
        known = [member.whereabouts() for member in members]
        rows = np.arange(max(len(one.root) for one in known) + 1)
        self._roots = np.array([one.root.take(rows, axis=0, mode="clip") for one in known])
        self._radii = np.array([one.radius for one in known])
        self._ways: dict[int, Way] = {}

    def give_way(self) -> list[Encounter]:
        """Bend the trajectories. Returns the encounters for which no swerve had room."""
        left: list[Encounter] = []
        for _ in range(_ROUNDS):
            left, bent = [], False
            for found in encounters(self._roots, self._radii, math.ceil(self._fps / 8)):
                # An earlier swerve may have settled this one, or moved it.
                spans = clashes(self._roots, self._radii, found.one, found.other)
                span = next((s for s in spans if s[0] < found.end and s[1] > found.first), None)
                if span is None or span[0] == 0 or self._is_meant(found):
                    continue
                swerves = self._swerves(Encounter(*span, found.one, found.other))
                left += [] if swerves else [found]
                for swerve in swerves:
                    self._roots[swerve.who] += from_planar(self._way(swerve.who).bend(swerve), 0.0)
                    bent = True
            if not bent:
                break
        return left

    def hold_for(self, found: Encounter) -> Hold | None:
        """The shortest wait by either that moves an encounter to where they can pass."""
        options = [
            (who, start)
            for who in (found.other, found.one)
            if (start := self._way(who).setting_off(found.first)) is not None
        ]
        for seconds in _WAITS.tolist():
            for who, (index, row) in options:
                if self._clears(found, who, row, round(seconds * self._fps)):
                    return Hold(self._members[who], index, seconds)
        return None

    def _clears(self, found: Encounter, who: int, start: int, wait: int) -> bool:
        """Whether the two can pass if one sets off some rows after `start`."""
        kept, way = self._roots[who].copy(), self._way(who)
        rows = np.arange(len(kept))
        rows = np.where(rows < start, rows, np.maximum(rows - wait, start))
        self._roots[who], self._ways[who] = kept[rows], way.delayed(rows)
        spans = clashes(self._roots, self._radii, found.one, found.other)
        near = [span for span in spans if span[1] > start and span[0] < found.end + 2 * wait]
        clears = all(self._swerves(Encounter(*span, found.one, found.other)) for span in near)
        self._roots[who], self._ways[who] = kept, way
        return clears

    def _is_meant(self, found: Encounter) -> bool:
        """Whether one was told to walk this close to the other."""
        pair, room = (found.one, found.other), self._radii[[found.one, found.other]].sum()
        for one, other in (pair, pair[::-1]):
            member, leader = self._members[one], self._members[other].name
            beat = member.beats[self._way(one).beat_on(found.first)] if member.beats else None
            offset = beat.offset if isinstance(beat, Follow) and beat.object == leader else None
            if offset and math.hypot(*offset) < BRUSH * room:
                return True
        return False

    def _way(self, who: int) -> Way:
        if who not in self._ways:
            self._ways[who] = Way(self._members[who], self._roots.shape[1])
        return self._ways[who]

    def _swerves(self, found: Encounter) -> list[Swerve]:
        """The least shifts that part two and have room. Empty if there are none."""
        pair = found.one, found.other
        room = float(self._radii[list(pair)].sum())
        offsets = to_planar(self._roots[found.one] - self._roots[found.other])
        for passing in _PASSING:
            first, end = found.first, found.end
            near = np.flatnonzero(np.abs(offsets) >= passing * room)
            first = int(near[near < first].max(initial=0))
            end = int(near[near >= end].min(initial=len(offsets) - 1))
            options = self._options(found, offsets, slice(first, end + 1), passing * room)
            for _, swerves in sorted(options, key=lambda option: option[0]):
                if all(self._way(it.who).allows(it, self._roots[it.who]) for it in swerves):
                    return swerves
        return []

    def _options(
        self, found: Encounter, offsets: Floats, rows: slice, apart: float
    ) -> Iterator[tuple[float, list[Swerve]]]:
        """Each way to keep two apart over some rows, with its cost."""
        pair, ways = (found.one, found.other), (self._way(found.one), self._way(found.other))
        nearest = found.first + int(np.abs(offsets[found.first : found.end]).argmin())
        ramps = [way.ramps(found.first, nearest, found.end) for way in ways]
        passed = offsets[rows.stop - 1] - offsets[rows.start]
        # They part at right angles to their relative motion, or as they are if there is none.
        across = -1j * passed if abs(passed) > apart / 2 else offsets[nearest] + 1e-9
        across /= abs(across)
        courses = [
            to_planar(self._roots[who, [rows.start, rows.stop - 1]]) @ [-1, 1] for who in pair
        ]
        sizes = _SIZES * self._radii[list(pair)].sum()
        for sign, shares, sideways in _CHOICES:
            if any(share and ramp is None for share, ramp in zip(shares, ramps, strict=True)):
                continue
            shifts = [sign * across * shares[0], -sign * across * shares[1]]
            if sideways:
                shifts = [
                    _across(shift, complex(course))
                    for shift, course in zip(shifts, courses, strict=True)
                ]
            parts = [
                shift * weight_along(way.along[rows], ramp) if shift and ramp else 0j
                for shift, way, ramp in zip(shifts, ways, ramps, strict=True)
            ]
            moved = offsets[rows] + sizes[:, None] * (parts[0] - parts[1])
            enough = np.abs(moved).min(axis=1) >= 0.97 * apart
            if enough.any():
                size = float(sizes[enough.argmax()])
                cost = size * (_ONE_SIDED if 0 in shares else 1) * (1 + sideways / 2)
                yield (
                    cost + _KEEP_RIGHT * apart * (sign < 0),
                    [
                        Swerve(who, ramp, complex(size * shift))
                        for who, shift, ramp in zip(pair, shifts, ramps, strict=True)
                        if shift and ramp
                    ],
                )


def _across(shift: complex, course: complex) -> complex:
    course /= abs(course) + 1e-12
    return 1j * course * (shift * course.conjugate()).imag
