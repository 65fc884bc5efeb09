"""A dense crowd, in which everyone moves at once and keeps a time gap to whoever is ahead.

After the collision-free speed model of Tordeux, Chraibi and Seyfried (2016). Speed then falls with
density by itself. Places are x + iy in the planner's space.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..math.planar import from_planar, to_planar
from ..terrain.areas import room_at
from .environment import CrowdEnvironment, side_room
from .errands import Errands
from .milling import Milling
from .parts import Part
from .people import Person, Rng, radius_of
from .plan import Plan
from .planning import NoRoomError
from .routes import AgentRoute, any_place
from .spec import Crowd
from .traffic import HEADROOM, AgentTrack
from .walk import eased

DENSE = 0.27
"""People a square metre from which a crowd flows."""
_JAMMED = 2.5
"""People a square metre who can no longer walk clear of each other."""
_STEP, _WARM_UP, _OUT_OF_SIGHT = 0.1, 4.0, 1.0
"""Seconds."""
_BODY, _TOUCHING, _SETTING_OFF = 0.36, 0.47, 0.52
"""Metres between middles: at which a follower stands still, at least, and at the start."""
_TIME_GAP, _RELAXING = 0.53, 0.35
"""Seconds: kept to whoever is ahead, and in which a velocity is taken up."""
_PUSH, _FALLOFF, _SIDESTEP = 4.0, 0.11, 0.5
"""A neighbour's pull on the direction at `_BODY`, the metres in which that falls by e, and the
pull to one's own side for somebody who comes the other way."""
_NEIGHBOURS, _RELISTING = 12, 5
_OFF_WALL, _ARRIVED, _ON_STAIRS = 0.3, 0.6, 0.55
_TRIES = 60


def flow(
    people: Sequence[Person], crowd: Crowd, env: CrowdEnvironment, others: Sequence[AgentTrack]
) -> list[Plan]:
    """Plans for people who walk alone, round the tracks of others."""
    seconds = (env.frames[-1] - env.frames[0]) / env.rate
    frames = env.frames[0] + np.arange(-_WARM_UP, seconds + 2 * _STEP, _STEP) * env.rate
    known = np.reshape([env.space.inward(it.at(frames)) for it in others], (-1, len(frames), 3))
    walkers = _Walkers(people, crowd, env, known[:, 0])
    tracks = np.array([walkers.step(step, known[:, step]) for step in range(len(frames))])
    plans = []
    for person, points in zip(people, tracks.swapaxes(0, 1), strict=True):
        present = np.isfinite(points[:, 0])
        for first, last in np.flatnonzero(np.diff(present, prepend=False, append=False)).reshape(
            -1, 2
        ):
            points[first:last] = np.column_stack([eased(axis, 5) for axis in points[first:last].T])
        places = np.column_stack([np.interp(env.frames, frames, axis) for axis in points.T])
        track = AgentTrack(env.frames, env.space.outward(places), radius_of(person.body, env.stage))
        plans.append(Plan(person, track))
    return plans


class _Walkers:
    def __init__(
        self, people: Sequence[Person], crowd: Crowd, env: CrowdEnvironment, others: Floats
    ) -> None:
        self._env, self._keep, count = env, 1 if crowd.keep == "left" else -1, len(people)
        self._rngs = [Rng(crowd.seed, "flow", one.number, one.roll) for one in people]
        crowd = replace(crowd, pauses=0.0)
        plain = replace(env, rides=(), site=replace(env.site, sights=()))
        self._errands = [
            Errands(plain, crowd, one, Part(), rng)
            for one, rng in zip(people, self._rngs, strict=True)
        ]
        self._last: list[AgentRoute | None] = [None] * count
        self._ways: list[deque[Floats]] = [deque() for _ in people]
        self._speeds = np.array([env.space.speed(one.speed) for one in people])
        self._points, self._goals = np.full((2, count, 3), np.nan)
        self._legs, self._velocity = np.ones(count, complex), np.zeros(count, complex)
        self._returns, self._near = np.zeros(count), np.zeros((count, 0), int)
        self._is_two_way = len({pair[0].tobytes() for pair in env.door_pairs}) > 1
        self._mills = (
            not env.door_pairs
            and len(env.floors) == 1
            and np.ptp(env.floors[0][:, 2]) < env.space.units
        )
        if self._mills:
            self._milling = Milling(
                env.space.inward(env.floors[0]), count / env.floor_area, self._keep
            )
        if count > _JAMMED * env.floor_area and not env.door_pairs:
            raise NoRoomError(people[int(_JAMMED * env.floor_area)].number)
        for index, person in enumerate(people):
            # The last to be placed may squeeze in, as the warm-up spreads everyone out.
            gaps = np.linspace(_SETTING_OFF, _SETTING_OFF / 2, _TRIES)
            placed = any(self._place(index, others, gap, anywhere=True) for gap in gaps)
            if not placed and not env.door_pairs:
                raise NoRoomError(person.number)

    def step(self, step: int, others: Floats) -> Floats:
        """(people, 3) after one more step; NaN for whoever is out of sight."""
        waiting = np.flatnonzero(np.isnan(self._points[:, 0]) & (self._returns <= step * _STEP))
        entered = [
            self._place(index, others, _SETTING_OFF, anywhere=False)
            for index in waiting[np.argsort(self._returns[waiting])][:8]
        ]
        everyone = np.vstack([self._points, others])
        if step % _RELISTING == 0 or any(entered):
            self._near = _nearest(self._points, everyone)
        place, room = to_planar(self._points), self._room(self._points)
        wanted = self._wanted(place, everyone, room[1], room[2])
        self._velocity += (wanted - self._velocity) * _STEP / _RELAXING
        self._move(place + self._velocity * _STEP, others)
        ahead = (to_planar(self._goals - self._points) / self._legs).real
        near = np.abs(to_planar(self._goals - self._points))
        level = np.abs(self._goals[:, 2] - self._points[:, 2]) < HEADROOM
        for index in np.flatnonzero(
            level & (((ahead < 0.1) & (near < 2)) | (near < _ARRIVED * (1 + self._mills)))
        ):
            self._go_on(index, step * _STEP)
        return np.array(self._points)

    def _wanted(self, place: Floats, everyone: Floats, clearance: Floats, away: Floats) -> Floats:
        ways = np.nan_to_num(to_planar(self._goals) - place) + 1e-9
        aim = ways / np.abs(ways)
        offsets = np.nan_to_num(to_planar(everyone)[self._near] - place[:, None], nan=1e3) + 1e-9
        offsets[np.abs(everyone[self._near, 2] - self._points[:, 2:]) > HEADROOM] = 1e3
        apart, own = np.abs(offsets), offsets / aim[:, None]
        pushes = _PUSH * np.exp((_BODY - apart) / _FALLOFF) * (1.2 + own.real / apart) / 2.2
        theirs = np.append(self._velocity, np.zeros(len(everyone) - len(place)))[self._near]
        oncoming = ((theirs / aim[:, None]).real < 0.2) & (own.real > 0) & (np.abs(own.imag) < 0.6)
        sides = np.where(np.abs(own.imag) > 0.15, -np.sign(own.imag), self._keep)
        dodge = np.clip((oncoming * sides * np.exp(-apart / 2.5)).sum(axis=1) * 2, -1, 1)
        wall = _PUSH * np.exp((_OFF_WALL - 0.1 - clearance) / _FALLOFF) * away
        way = aim * (1 + 1j * _SIDESTEP * dodge) - (pushes * offsets / apart).sum(axis=1) + wall
        way /= np.abs(way) + 1e-9
        own = offsets / way[:, None]
        headway = np.where((own.real > 0) & (np.abs(own.imag) < _TOUCHING), apart, np.inf).min(
            axis=1, initial=np.inf
        )
        steep = np.abs(self._goals[:, 2] - self._points[:, 2]) > 0.3 * np.abs(ways)
        top = np.where(steep, _ON_STAIRS, self._speeds)
        return np.asarray(way * np.clip((headway - _BODY) / _TIME_GAP, 0.08, top))

    def _move(self, place: Floats, others: Floats) -> None:
        """To new places, as far as bodies and walls allow."""
        floors = np.append(self._points[:, 2], others[:, 2])
        level = np.abs(floors[self._near] - self._points[:, 2:]) < HEADROOM
        for _ in range(3):
            offsets = place[:, None] - np.append(place, to_planar(others))[self._near] + 1e-9
            overlap = np.maximum(_TOUCHING - np.abs(offsets), 0) * level
            place = place + np.nansum(0.55 * overlap / np.abs(offsets) * offsets, axis=1)
        floor, clearance, away = self._room(from_planar(place, self._points[:, 2]))
        place = place + away * np.maximum(_OFF_WALL - clearance, 0)
        stands = np.isfinite(floor)
        self._points[stands] = from_planar(place, floor)[stands]

    def _room(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The floor, the clearance, and the way from the nearest wall or the area's edge."""
        env, present = self._env, np.isfinite(points[:, 0])
        floor, clearance, away = (
            np.full(len(points), np.nan),
            np.ones(len(points)),
            np.zeros(len(points), complex),
        )
        if present.any():
            room = room_at(env.stage.ground, env.space.outward(points[present]), env.walker)
            floor[present] = (room.floor - env.space.origin[2]) / env.space.units
            clearance[present], away[present] = (
                room.clearance / env.space.units,
                room.away @ [1, 1j],
            )
        if env.area and self._mills:
            turn = np.exp(1j * env.area.turn)
            own = np.nan_to_num(to_planar(env.space.outward(points) - env.area.middle)) / turn
            inside = (env.area.half[:2, None] - np.abs([own.real, own.imag])) / env.space.units
            inward = -turn * np.where(
                inside[0] < inside[1], np.sign(own.real), 1j * np.sign(own.imag)
            )
            nearer = inside.min(axis=0) < clearance
            clearance, away = (
                np.where(nearer, inside.min(axis=0), clearance),
                np.where(nearer, inward, away),
            )
        return floor, clearance, away

    def _place(self, index: int, others: Floats, gap: float, anywhere: bool) -> bool:
        """Put someone at their entrance or anywhere along their way, if there is room there."""
        rng, way = self._rngs[index], self._ways[index]
        self._last[index] = None
        way.clear()
        if self._mills:
            place = self._env.space.inward(any_place(self._env, rng)[1])
            way.append(
                place + from_planar(complex(rng.between(-0.2, 0.2), rng.between(-0.2, 0.2)), 0.0)
            )
            self._milling.start(index, way[0])
        self._extend(index)
        point = way.popleft()
        if anywhere and self._env.door_pairs:
            points = np.array([point, *way])
            ends = np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))
            along = rng.between(0, ends[-1])
            point = np.array([np.interp(along, [0, *ends], axis) for axis in points.T])
            for _ in range(int(np.searchsorted(ends, along))):
                way.popleft()
        apart = np.linalg.norm(np.vstack([self._points, others]) - point, axis=1)
        if (apart < gap).any() or not self._room(point[None])[1][0] > 0.8 * _OFF_WALL:
            return False
        self._points[index] = self._goals[index] = point
        self._go_on(index, 0.0)
        self._velocity[index] = self._legs[index] * self._speeds[index] / 2
        return True

    def _go_on(self, index: int, now: float) -> None:
        last, way = self._last[index], self._ways[index]
        if not way and last and last.leaves:
            self._points[index], self._returns[index] = np.nan, now + _OUT_OF_SIGHT
            return
        if not way:
            way.extend([self._points[index].copy()] * self._mills)
            self._extend(index)
            way.popleft()
        before, self._goals[index] = self._goals[index].copy(), way.popleft()
        leg = complex(to_planar(self._goals[index] - before)) + 1e-9
        self._legs[index] = leg / abs(leg)

    def _extend(self, index: int) -> None:
        """Add the corners of the next routes, from their start, moved aside at random."""
        env, rng, way = self._env, self._rngs[index], self._ways[index]
        if self._mills:
            way.append(self._onward(index, way[-1]))
            return
        routes = self._errands[index].after(self._last[index], 0.0)
        self._last[index] = routes[-1]
        points = np.vstack([routes[0].path.points[:1], *(it.path.points[1:] for it in routes)])
        legs = np.diff(to_planar(points)) + 1e-12
        lefts = np.append(legs / np.abs(legs), 0) + np.append(0, legs / np.abs(legs)) + 1e-9
        lefts = 1j * lefts / np.abs(lefts)
        left, right = side_room(env.stage.ground, points, lefts, env.walker)
        share = (
            rng.between(0, 1) if not self._is_two_way else 0.5 + self._keep * rng.between(0.08, 0.5)
        )
        way.extend(
            env.space.inward(points + from_planar(lefts * (share * (left + right) - right), 0.0))
        )

    def _onward(self, index: int, point: Floats) -> Floats:
        """A place in plain sight for someone who mills about."""
        places = self._milling.ranked(index, point, self._rngs[index])
        lines = np.linspace(point, places, 12).reshape(-1, 3)
        free = (self._room(lines)[1].reshape(12, -1)[2:] > 0.8 * _OFF_WALL).all(axis=0)
        return np.asarray(places[free.argmax()])


def _nearest(points: Floats, everyone: Floats) -> Ints:
    """(people, neighbours) rows of `everyone`, which begins with the people themselves."""
    own, theirs = (
        np.nan_to_num(it, nan=far).astype(np.float32)
        for it, far in ((points, 1e4), (everyone, -1e4))
    )
    apart = sum(
        np.subtract.outer(one, other) ** 2 for one, other in zip(own.T, theirs.T, strict=True)
    )
    apart = np.asarray(apart)
    np.fill_diagonal(apart, math.inf)
    count = min(_NEIGHBOURS, len(everyone) - 1)
    return np.argpartition(apart, count, axis=1)[:, :count]
