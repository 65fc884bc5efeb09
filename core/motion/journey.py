"""Writes the track for a run of moves, from standing to standing."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask
from ..beats import Beat, Crouch, Follow, MoveTo, Style
from ..errors import InputError
from .actor import Actor
from .gestures import begin, crouch_for_duck
from .itinerary import Itinerary
from .pace import Effort, Pace, paced
from .path import Leg, rounded
from .signals import RATE, clamp, ease, highest, mix, padded, wrap
from .space import MOST_TICKS, flat, raised, too_long
from .survey import survey
from .tuning import Params
from .turning import share_of_turn, shortest, turn_ticks, turned

_TURN_ON_THE_WAY = math.radians(55)
"""As much of a first or last turn as is made while travelling."""
_SLOWEST = 0.4
"""m/s under which a character with time to spare waits instead of dawdling."""
_LONGEST = 20_000.0
"""Metres in one journey."""


class Journey:
    """Moves that flow into each other, and the beats taken in passing between them."""

    def __init__(self, actor: Actor, beats: dict[int, Beat], plan: Itinerary, in_stride: bool):
        self._actor, self._beats, self._plan, self._in_stride = actor, beats, plan, in_stride
        self._start = actor.track.now
        self._params = params = actor.tuning.at(self._start)
        origin = actor.track.point()
        self._legs = legs = self._with_timed_speeds(complex(flat(origin)), plan.legs)
        self._path = path = rounded(complex(flat(origin)), legs, params)
        self._beat_of = np.array([leg.beat for leg in legs])[path.leg]
        landings = {
            int(np.searchsorted(path.along, path.ends[i])): legs[i].level for i in plan.flights
        }
        floor = actor.world.floor(self._start)
        self._ground = survey(floor, actor.body, path.place, float(origin[2]), landings)
        self._first_turn = 0.0 if in_stride else shortest(path.heading[0] - actor.track.heading())
        last = beats[max(beats)]
        final = getattr(last, "heading", None)
        self._last_turn = 0.0 if final is None else wrap(math.radians(final) - path.heading[-1])
        self._delay = self._on_the_spot(self._first_turn)
        self._timed = np.full(len(path.along), np.nan)

    def write(self) -> dict[int, float]:
        """Extend the track, and return the tick on which each beat ends."""
        pace = self._settled_pace()
        if self._start + self._delay + pace.duration > MOST_TICKS:
            raise too_long(self._actor.space)
        self._write_travel(pace)
        ends = self._ends(pace)
        for index, beat in self._beats.items():
            if not isinstance(beat, Style | Crouch):
                begin(self._actor, beat, ends[index], passing=True)
        track = self._actor.track
        track.arrivals += [
            ends[i] for i, beat in self._beats.items() if isinstance(beat, MoveTo | Follow)
        ]
        return ends

    def _with_timed_speeds(self, origin: complex, legs: list[Leg]) -> list[Leg]:
        """Guess the speeds that arrival frames call for, to shape the corners by."""
        lengths = np.abs(np.diff([origin, *(leg.end for leg in legs)]))
        if lengths.sum() > _LONGEST:
            raise InputError(f"A way of over {_LONGEST / 1000:g} km is too long. Split the shot.")
        legs, since, done = list(legs), float(self._start), 0
        for index, tick in self._deadlines():
            count = sum(leg.beat <= index for leg in legs)
            speed = lengths[done:count].sum() * RATE / max(tick - since, 1)
            speed = min(max(speed, _SLOWEST), self._params.run_speed)
            legs[done:count] = [replace(leg, speed=speed) for leg in legs[done:count]]
            since, done = tick, count
        return legs

    def _deadlines(self) -> list[tuple[int, float]]:
        frames = {i: getattr(beat, "arrive_frame", None) for i, beat in self._beats.items()}
        return [(i, self._actor.space.tick_at(f)) for i, f in frames.items() if f is not None]

    def _on_the_spot(self, angle: float) -> int:
        """The ticks of a first or last turn that are spent without travelling."""
        share = 1 - _TURN_ON_THE_WAY / max(abs(angle), _TURN_ON_THE_WAY)
        return round(share_of_turn(share) * turn_ticks(angle, self._params))

    def _settled_pace(self) -> Pace:
        """Speeds depend on when things happen, and that on the speeds: go round a few times."""
        actor, path = self._actor, self._path
        changes = {i: beat for i, beat in self._beats.items() if isinstance(beat, Style | Crouch)}
        before = len(actor.tuning.changes), len(actor.track.crouches)
        blending = (
            actor.tuning.changes[-1][0].start + actor.tuning.changes[-1][0].ticks > self._start
        )
        varies = changes or blending or actor.tuning.keyed or len(self._deadlines()) > 1
        ticks = self._start + self._delay + path.along * RATE / self._legs[0].speed
        for _ in range(4 if varies else 1):
            params = actor.tuning.over(ticks)
            crouch = np.maximum(
                actor.track.crouch(ticks), crouch_for_duck(self._ground.duck, params)
            )
            pace = self._on_time(params, clamp(crouch))
            ticks = self._start + self._delay + pace.tick_at(path.along)
            del actor.tuning.changes[before[0] :], actor.track.crouches[before[1] :]
            ends = self._ends(pace)
            for index, beat in changes.items():
                begin(actor, beat, ends[index], passing=True)
        return pace

    def _on_time(self, params: Params, crouch: Floats) -> Pace:
        """The pace, with the speed of each timed stretch found by bisection."""
        named = np.full(len(crouch), np.nan)
        running = np.zeros(len(crouch), bool)
        move = None
        for index, beat in self._beats.items():
            move = beat if isinstance(beat, MoveTo | Follow) else move
            assert move is not None
            running[self._beat_of == index] = move.run
            if move.speed is not None:
                named[self._beat_of == index] = self._actor.space.speed(move.speed)
        usual = np.where(running, params.run_speed, params.walk_speed)
        usual = mix(usual, np.minimum(usual, params.crouch_max_speed), crouch)
        cruise = np.where(
            np.isnan(named), np.where(np.isnan(self._timed), usual, self._timed), named
        )
        done = -1
        for index, tick in self._deadlines():
            free = (self._beat_of > done) & (self._beat_of <= index) & np.isnan(named)
            self._timed[free] = cruise[free] = self._timed_speed(
                cruise, free, params, (index, tick), done < 0
            )
            done = index
        return self._pace(cruise, params)

    def _timed_speed(
        self, cruise: Floats, free: Mask, params: Params, deadline: tuple[int, float], first: bool
    ) -> float:
        index, tick = deadline

        def arrival(speed: float) -> float:
            return self._ends(self._pace(np.where(free, speed, cruise), params), False)[index]

        def needed(slow: float, fast: float) -> float:
            for _ in range(16):
                middle = math.sqrt(slow * fast)
                slow, fast = (
                    (middle, fast) if arrival(middle) > math.floor(tick + 1e-6) else (slow, middle)
                )
            return fast

        top, space = float(np.max(params.run_speed)), self._actor.space
        if arrival(top) > tick + 0.5:
            metres = (self._beat_of <= index).sum() * self._path.along[1]
            mean = metres * RATE / max(tick - self._start, 1)
            need = (
                f"{space.real_speed(mean):.1f} m/s on average since setting off, more than its "
                "starts, turns, stairs and set speeds allow"
            )
            remedy = "acceleration, deceleration, turn_speed and run_speed"
            if arrival(30.0) <= tick:
                speed, most = (space.real_speed(v) for v in (needed(top, 30.0), top))
                need, remedy = f"{speed:.1f} m/s, and it runs at {most:.1f} m/s", "run_speed"
            elif tick <= self._start:
                need, remedy = "a start before the beats ahead of it have ended", "their speed"
            raise InputError(
                f"Beat {index + 1} cannot arrive on frame {space.frame_at(tick):g}: that needs "
                f"{need}. The earliest frame is {math.ceil(space.frame_at(arrival(top)))}. "
                f"Arrive later, or raise {remedy}."
            )
        if first and not self._in_stride:
            self._delay += max(0, math.ceil(tick - arrival(_SLOWEST)))
        return needed(0.005, top)

    def _pace(self, cruise: Floats, params: Params) -> Pace:
        path, ground = self._path, self._ground
        easing = 2 * round(RATE * self._params.speed_easing / 2)
        # Easing carries speed past a limit, so the slow stretches begin a little early.
        hurry = 1 + 0.95 * ease(cruise, 1.6, 3.0)
        stairs = -highest(-ground.stair_speed, 5) * hurry
        limit = np.minimum(np.minimum(cruise * path.kept * ground.ease, path.limit), stairs)
        least = np.zeros(len(limit))
        for index, arc in self._plan.flights.items():
            start, end = path.ends[index - 1], path.ends[index]
            speed = (end - start) / arc.seconds
            margin = min(speed * easing / RATE / 2 + 0.05, start / 2, (path.ends[-1] - end) / 2)
            start, end = start - margin, end + margin
            up, down = (
                max(3.0, speed**2 / (2 * room + 1e-3)) for room in (start, path.ends[-1] - end)
            )
            spent = 2 * np.maximum(up * (start - path.along), down * (path.along - end))
            least = np.maximum(least, np.sqrt(clamp(speed**2 - spent, 0, speed**2)))
            limit[spent <= 0] = speed
        least[[0, -1]] = 0.0
        effort = Effort(params.acceleration, params.deceleration, easing)
        return paced(path.along, limit, least, effort, self._in_stride)

    def _ends(self, pace: Pace, whole: bool = True) -> dict[int, float]:
        """The tick on which each beat ends: for one taken in passing, that of the move before."""
        setting_off = self._start + self._delay
        finish = setting_off + pace.duration + self._on_the_spot(self._last_turn)
        finish = max(finish, self._start + turn_ticks(self._first_turn, self._params))
        last_legs = (
            np.searchsorted([leg.beat for leg in self._legs], list(self._beats), "right") - 1
        )
        passed = setting_off + pace.tick_at(np.where(last_legs < 0, 0, self._path.ends[last_legs]))
        passed[last_legs == len(self._legs) - 1] = math.ceil(finish) if whole else finish
        return dict(zip(self._beats, passed.tolist(), strict=True))

    def _write_travel(self, pace: Pace) -> None:
        actor, path, ground = self._actor, self._path, self._ground
        count = round(max(self._ends(pace).values())) - self._start
        along = np.append(np.zeros(self._delay), pace.distances())
        along = padded(along, 0, count - len(along))
        place, heading = path.at(along)
        if self._in_stride:
            velocity = (path.place[1] - path.place[0]) / path.along[1] * pace.speed[0]
            actor.track.run_up(velocity, path.heading[0], self._legs[0].facing is not None)
        heading += actor.track.heading() - path.heading[0]
        first = turned(self._first_turn, turn_ticks(self._first_turn, self._params))
        last = turned(self._last_turn, min(count, turn_ticks(self._last_turn, self._params)))
        heading[: len(first)] += first
        heading[len(first) :] += self._first_turn
        heading[count - len(last) :] += last
        sample = np.rint(along / path.along[1]).astype(int)
        aimed = np.array([leg.facing is not None for leg in self._legs])[path.leg[sample]]
        more = {"aimed": aimed, "duck": ground.duck[sample], "climb": ground.climb[sample]}
        actor.track.extend(place, ground.floor[sample], heading, **more)
        actor.world.board(raised(place, ground.floor[sample]), self._start + 1)
        setting_off = self._start + self._delay
        flown = self._write_leaps(pace, setting_off)
        holds = np.array(ground.footholds) * path.along[1]
        holds = holds[~_within(holds, flown, 0.7)]
        actor.track.footholds += (
            setting_off + pace.tick_at(holds + self._params.ankle_back)
        ).tolist()
        if ground.unsupported is not None and not _within(
            path.along[ground.unsupported], flown, 0.7
        ):
            at = raised(path.place, ground.floor)[ground.unsupported]
            x, y, z = actor.scene_point(at, self._start)
            actor.warn(
                f"Beat {self._beat_of[ground.unsupported] + 1} leaves the ground at "
                f"({x:.4g}, {y:.4g}, {z:.4g}) and walks on air. Move the way, or add ground there."
            )

    def _write_leaps(self, pace: Pace, setting_off: int) -> list[tuple[float, float]]:
        flown = []
        for index, arc in self._plan.flights.items():
            start, end = self._path.ends[index - 1 : index + 1]
            liftoff = setting_off + float(pace.tick_at(start))
            floor = self._legs[index].level - arc.rise
            self._actor.track.leaps.append(arc.leap(liftoff, floor, self._actor.tuning.at(liftoff)))
            flown.append((start, end))
        return flown


def _within(along: Floats, spans: Sequence[tuple[float, float]], margin: float) -> Mask:
    inside = np.zeros(np.shape(along), bool)
    for start, end in spans:
        inside |= (along > start - margin) & (along < end + margin)
    return inside
