"""What one person does next, by their part. Seconds are the planner's."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..beats import Sit
from ..errors import InputError
from ..math.planar import from_planar, to_planar
from ..math.vectors import Z, unit
from ..motion.planner import planned
from ..terrain.areas import room_at
from ..terrain.routes import Route, Unreachable
from .environment import LEAD_IN, CrowdEnvironment
from .furniture import SeatPlace
from .parts import Part
from .people import Person, Rng
from .rides import Ride
from .routes import SERVICE, STOREY, AgentRoute, Stay, any_place, route_to, visit, wander
from .spec import Crowd

SITTING_DOWN, GETTING_UP = 5.5, 3.5
BOARDING, ALIGHTING = 3.2, 3.4
STEPPING_ON, STEPPING_OFF = 2.0, 2.3
_IN_TIME = BOARDING + 1.3
_SEATED, _TALKING, _SERVED, _LOOKING = (15.0, 80.0), (8.0, 45.0), (4.0, 5.5), (4.0, 10.0)
_THERE_ALREADY, _GOES_BACK, _PREFERS_RIDE = 0.75, 0.6, 0.8
"""Chances: of being at one's part on the first frame, of returning to it, of not taking stairs."""
_VIEWING, _NEAREST_SIGHT, _BEFORE_SEAT = (1.5, 2.6), 18.0, 0.8
_LONGEST_WAIT = 25.0
"""For a lift."""
_TRIES = 12


def sit_beat(seat: SeatPlace, name: str, already: bool) -> Sit:
    return Sit(name, tuple(seat.point.tolist()), math.degrees(seat.heading), already=already)


class Errands:
    def __init__(
        self, env: CrowdEnvironment, crowd: Crowd, person: Person, part: Part, rng: Rng
    ) -> None:
        self._env, self._crowd, self._person, self._rng, self.part = env, crowd, person, rng, part

    def after(self, last: AgentRoute | None, elapsed: float) -> list[AgentRoute]:
        """The routes that follow one, which ends about `elapsed` seconds into the plan."""
        for _ in range(_TRIES):
            with suppress(Unreachable):
                return self._first() if last is None else self._next(last, elapsed)
        if self._env.door_pairs:
            raise InputError(
                "There is no way from the entrances to the area. Move them, or open a way."
            )
        raise InputError("The area has too little open floor to walk about in. Enlarge it.")

    def _first(self) -> list[AgentRoute]:
        env, rng, part = self._env, self._rng, self.part
        is_host = part.kind == "talk" and self._person.number in part.party[:2]
        if part.queue:
            line = Route(np.array([part.queue.tail, part.queue.head]), np.zeros(2))
            return [self._queuing(line, 0.0)]
        if (stay := self._own_stay()) and (is_host or rng.chance(_THERE_ALREADY)):
            begun = SITTING_DOWN if stay.seat else 0.0
            return [self._inside(replace(stay, times=(0, math.inf)) if is_host else stay, begun)]
        belts = [
            it
            for it in self._rides(None)
            if it.departs is None and it.frames / env.rate > 2 * LEAD_IN
        ]
        if belts and part.kind == "walk" and rng.chance(self._crowd.change_storey / 2):
            stay = self._riding(rng.choice(belts), None)
            return [self._inside(stay, rng.between(stay.times[1], stay.times[2] - LEAD_IN - 0.5))]
        return self._next(None, 0.0)

    def _next(self, last: AgentRoute | None, elapsed: float) -> list[AgentRoute]:
        env, crowd, rng = self._env, self._crowd, self._rng
        if last and last.stay and last.stay.kind == "serve" and self.part.queue:
            return [AgentRoute(route_to(env, last.end, self.part.queue.way_out), last.floor)]
        enters = bool(env.door_pairs) and (last is None or last.leaves)
        was_served = (
            last
            and self.part.queue
            and math.dist(last.end, self.part.queue.way_out) < 0.5 * env.space.units
        )
        is_free = not (last and last.stay) and not was_served
        if env.floors and is_free and self.part.kind != "together":
            start = (
                rng.choice(env.door_pairs)[0]
                if enters
                else last.end
                if last
                else any_place(env, rng)[1]
            )
            if errand := self._errand(start, last is None, elapsed):
                return [replace(errand, enters=enters)]
        if enters:
            return visit(env, crowd, rng)
        if env.door_pairs and last:
            with suppress(Unreachable):
                way_out = route_to(env, last.end, rng.choice(env.door_pairs)[1])
                return [AgentRoute(way_out, last.floor, leaves=True)]
        return [wander(env, crowd, rng, last)]

    def _errand(self, start: Floats, is_first: bool, elapsed: float) -> AgentRoute | None:
        env, rng, queue = self._env, self._rng, self.part.queue
        if (queue or self.part.kind in ("sit", "talk")) and (
            is_first or queue or rng.chance(_GOES_BACK)
        ):
            if queue:
                way = route_to(env, start, queue.tail)
                line = Route(np.vstack([way.points, queue.head]), np.append(way.clearance, 0))
                return self._queuing(line, elapsed + SERVICE)
            if stay := self._own_stay():
                return self._towards(start, stay)
        if (rides := self._rides(start)) and rng.chance(_PREFERS_RIDE * self._crowd.change_storey):
            return self._to_ride(start, rides, elapsed)
        sights = [
            it for it in env.site.sights if math.dist(it, start) < _NEAREST_SIGHT * env.space.units
        ]
        if sights and rng.chance(self._crowd.pauses / 2):
            return self._to_sight(start, np.array(rng.choice(sights)))
        return None

    def _towards(self, start: Floats, stay: Stay) -> AgentRoute:
        path = route_to(self._env, start, stay.points[0])
        return AgentRoute(path, self._env.floor_of(stay.points[-1]), stay=stay)

    def _inside(self, stay: Stay, begun: float) -> AgentRoute:
        path = Route(stay.points[[0, 0]], np.zeros(2))
        return AgentRoute(path, self._env.floor_of(stay.points[-1]), stay=stay, begun=begun)

    def _queuing(self, path: Route, soonest: float) -> AgentRoute:
        """Those of a queue take their turns in order, round and round."""
        queue, party, env = self.part.queue, self.part.party, self._env
        assert queue
        rank, served = party.index(self._person.number), self._rng.between(*_SERVED)
        laps = max(math.ceil((soonest / SERVICE - rank) / len(party)), 0)
        stay = Stay("serve", (0, served), np.array([queue.head] * 2), queue.desk)
        length, turn = (
            math.dist(queue.head, queue.tail) / env.space.units,
            (rank + laps * len(party)) * SERVICE,
        )
        return AgentRoute(path, env.floor_of(queue.head), stay=stay, queue=length, turn=turn)

    def _own_stay(self) -> Stay | None:
        part, rng = self.part, self._rng
        if part.circle is not None:
            place = part.circle[part.party.index(self._person.number)]
            return Stay(
                "talk", (0, rng.between(*_TALKING)), np.array([place] * 2), part.circle.mean(axis=0)
            )
        if part.seat is None or (before := self._before_seat) is None:
            return None
        seated = np.append(part.seat.point[:2], before[2])
        rises = SITTING_DOWN + rng.between(*_SEATED)
        times = (0, SITTING_DOWN - 2, SITTING_DOWN, rises, rises + GETTING_UP)
        ahead = from_planar(-1j * np.exp(1j * part.seat.heading), 0.0) * 4 * self._env.space.units
        return Stay(
            "sit",
            times,
            np.array([before, before, seated, seated, before]),
            seated + ahead,
            part.seat,
        )

    @cached_property
    def _before_seat(self) -> Floats | None:
        """Where to walk to for it; None if this body does not fit the seat."""
        seat, env = self.part.seat, self._env
        assert seat
        shot = replace(
            self._person.shot,
            beats=(sit_beat(seat, "seat", True),),
            position=tuple(seat.point.tolist()),
            in_stride=False,
        )
        try:
            planner = planned(
                self._person.body,
                shot,
                replace(env.stage, surfaces={"seat": seat.furniture}, props={}),
            )
            planner.get_up()
        except InputError:
            return None
        stands = planner.context.space.outward(planner.timeline.trajectory.point())
        away = unit((stands - seat.point) * (1, 1, 0)) * env.space.units
        apart = float(abs(to_planar(stands - seat.point))) / env.space.units
        places = stands + np.array([[max(_BEFORE_SEAT - apart, 0.0)], [0.15], [0.0]]) * away
        roomy = room_at(env.stage.ground, places, env.walker).clearance > env.walker.radius
        return np.asarray(places[roomy.argmax()]) if roomy.any() else None

    def _to_sight(self, start: Floats, sight: Floats) -> AgentRoute | None:
        env, rng = self._env, self._rng
        places = env.floors[env.floor_of(start)]
        apart, below = (
            np.abs(to_planar(places - sight)) / env.space.units,
            (sight[2] - places[:, 2]) / env.space.units,
        )
        places = places[
            (apart > _VIEWING[0]) & (apart < _VIEWING[1]) & (below > -0.3) & (below < 3)
        ]
        if not len(places):
            return None
        place = places[rng.index(len(places))]
        eye = place + 0.9 * env.height * Z
        if (
            env.stage.ground.cast(eye[None], unit(sight - eye)[None], 0.6 * math.dist(eye, sight))[
                0
            ][0]
            < math.inf
        ):
            return None
        return self._towards(
            start, Stay("look", (0, rng.between(*_LOOKING)), np.array([place] * 2), sight)
        )

    def _rides(self, start: Floats | None) -> list[Ride]:
        """Those that leave from a storey, or from any, and lead to a floor of the area."""
        env = self._env
        reach = STOREY * env.space.units
        return [
            ride
            for ride in env.rides
            if (start is None or abs(ride.points[0, 2] - start[2]) < reach)
            and any(
                (np.abs(floor[:, 2] - ride.points[-1, 2]) < reach).any() for floor in env.floors
            )
        ]

    def _to_ride(self, start: Floats, rides: list[Ride], elapsed: float) -> AgentRoute | None:
        env = self._env
        for ride in self._rng.shuffled(rides):
            if ride.departs is None or ride.opens is None:
                return self._towards(start, self._riding(ride, None))
            walk = (
                math.dist(start, ride.points[0])
                / env.space.units
                / env.space.speed(self._person.speed)
            )
            opens, departs = (
                (frame - env.frames[0]) / env.rate for frame in (ride.opens, ride.departs)
            )
            # Those who ride out of it are given time to leave first.
            soonest = max(
                min(opens + ALIGHTING, departs - _IN_TIME),
                elapsed + 1.2 * walk + 2,
                LEAD_IN + 1,
            )
            if soonest <= departs - _IN_TIME and departs - elapsed - walk < _LONGEST_WAIT:
                due = self._rng.between(soonest, departs - _IN_TIME)
                return replace(self._towards(start, self._riding(ride, due)), queue=0.4)
        return None

    def _riding(self, ride: Ride, due: float | None) -> Stay:
        env, carried = self._env, ride.frames / self._env.rate
        points, onward = ride.points, 2 * ride.points[-1] - ride.points[-2]
        if due is None or ride.departs is None:
            times = np.cumsum([0, STEPPING_ON, max(carried - STEPPING_ON / 2, 0.1), STEPPING_OFF])
            points = points.copy()
            points[1] += (points[2] - points[1]) * min(STEPPING_ON / 2 / carried, 1)
            return Stay("ride", tuple(times.tolist()), points, onward, ride=ride)
        departs = (ride.departs - env.frames[0]) / env.rate - due
        arrives = departs + carried
        times = np.array([0, BOARDING, departs, arrives, arrives + 0.3, arrives + 0.3 + ALIGHTING])
        return Stay(
            "ride", tuple(times.tolist()), points[[0, 1, 1, 2, 2, 3]], onward, ride=ride, due=due
        )
