"""Writes the trajectory for a run of moves, from standing to standing."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask
from ...beats import Follow, MoveTo
from ...errors import InputError
from ...math.filters import RATE, padded, running_max
from ...math.interpolation import clamp, lerp
from ...math.planar import from_planar, to_planar, wrap
from ..data.context import Context
from ..data.parameters import Params, crouch_for_duck
from ..data.timeline import LateError, Timeline
from ..environment.ground import GroundQuery
from ..environment.ground_profile import ground_profile, stair_hurry
from ..environment.space import MOST_TICKS, too_long
from .path import Segment, rounded_path
from .riding import Ride
from .route_plan import RoutePlan
from .speed_profile import AccelerationLimits, SpeedProfile, settling_speed, speed_profile
from .turning import share_of_turn, shortest, turn_ticks, turned

_TURN_ON_THE_WAY = math.radians(55)
"""As much of a first or last turn as is made while travelling."""
_SLOWEST = 0.4
"""m/s under which a character with time to spare waits instead of dawdling."""
_LONGEST = 20_000.0
"""Metres in one journey."""
_MOST_PASSES, _SETTLED = 24, 0.002
"""Timing is repeated until no sample moves by this many ticks, so later keys leave no trace."""


class InPassing(NamedTuple):
    """The beats taken between moves, by index. Each is called with the tick on which it starts."""

    speed_changes: dict[int, Callable[[float], object]]
    """They alter the speed profile, so they are tried and rolled back until their ticks settle."""
    others: dict[int, Callable[[float], object]]


class ScriptedMove:
    """Moves that flow into each other, and the beats taken in passing between them."""

    def __init__(
        self,
        context: Context,
        timeline: Timeline,
        plan: RoutePlan,
        in_stride: bool,
        passing: InPassing,
    ) -> None:
        self._context, self._timeline, self._plan = context, timeline, plan
        self._beats, self._in_stride, self._passing = plan.beats, in_stride, passing
        self._start = timeline.now
        self._params = timeline.parameters.at(self._start)
        origin = complex(to_planar(timeline.trajectory.point()))
        self._lay_out(self._with_timed_speeds(origin, plan.segments), {})

    def _lay_out(self, segments: list[Segment], later: dict[int, GroundQuery]) -> None:
        """Round the path and read the ground along it."""
        timeline, plan, in_stride = self._timeline, self._plan, self._in_stride
        origin, self._segments = timeline.trajectory.point(), segments
        self._path = path = rounded_path(complex(to_planar(origin)), segments, self._params)
        self._beat_of = np.array([segment.beat for segment in segments])[path.segment]
        landings = {
            int(np.searchsorted(path.along, path.ends[i])): segments[i].level for i in plan.arcs
        }
        floor, body = timeline.base.ground(self._start), self._context.body
        self._ground = ground_profile(floor, body, path.place, float(origin[2]), landings, later)
        self._first_turn = (
            0.0 if in_stride else shortest(path.heading[0] - timeline.trajectory.heading())
        )
        last = plan.beats[max(plan.beats)]
        final = getattr(last, "heading", None)
        self._last_turn = 0.0 if final is None else wrap(math.radians(final) - path.heading[-1])
        self._delay = self._on_the_spot(self._first_turn)
        self._hurried, self._cruise = timeline.hurried, np.zeros(len(path.along))
        self._timed = np.full(len(path.along), np.nan)
        self._too_quick: dict[int, str] = {}
        """By beat, the warning for an arrival that a walk cannot make."""

    def write(self) -> dict[int, float]:
        """Extend the trajectory, and return the tick on which each beat ends."""
        pace = self._ridden_pace() if self._context.stage.movers else self._settled_pace()
        if self._start + self._delay + pace.duration > MOST_TICKS:
            raise too_long(self._context.space)
        self._write_travel(pace)
        ends = self._ends(pace)
        for index, start in self._passing.others.items():
            start(ends[index])
        trajectory = self._timeline.trajectory
        trajectory.arrivals += [
            ends[i] for i, beat in self._beats.items() if isinstance(beat, MoveTo | Follow)
        ]
        for text in self._too_quick.values():
            self._timeline.warn(text)
        self._plan.check_arrival()
        return ends

    def _with_timed_speeds(self, origin: complex, segments: list[Segment]) -> list[Segment]:
        """Guess the speeds that arrival frames call for, to shape the corners by."""
        lengths = np.abs(np.diff([origin, *(segment.end for segment in segments)]))
        if lengths.sum() > _LONGEST:
            raise InputError(f"A way of over {_LONGEST / 1000:g} km is too long. Split the shot.")
        segments, since, done = list(segments), float(self._start), 0
        for index, tick in self._deadlines():
            count = sum(segment.beat <= index for segment in segments)
            speed = lengths[done:count].sum() * RATE / max(tick - since, 1)
            speed = min(max(speed, _SLOWEST), self._params.run_speed)
            segments[done:count] = [
                replace(segment, speed=speed) for segment in segments[done:count]
            ]
            since, done = tick, count
        return segments

    def _deadlines(self) -> list[tuple[int, float]]:
        frames = {i: getattr(beat, "arrive_frame", None) for i, beat in self._beats.items()}
        return [(i, self._context.space.tick_at(f)) for i, f in frames.items() if f is not None]

    def _on_the_spot(self, angle: float) -> int:
        """The ticks of a first or last turn that are spent without travelling."""
        share = 1 - _TURN_ON_THE_WAY / max(abs(angle), _TURN_ON_THE_WAY)
        return round(share_of_turn(share) * turn_ticks(angle, self._params))

    def _ridden_pace(self) -> SpeedProfile:
        mark, ride = self._timeline.mark(), Ride(self._timeline, self._segments)
        while (pace := self._settled_pace()).duration < MOST_TICKS:
            path, along = self._path, np.append(np.zeros(self._delay), pace.distances())
            samples = np.rint(along / path.along[1]).astype(int)
            points = from_planar(path.at(along)[0], self._ground.floor[samples])
            if not ride.refit(points, samples, self._start + self._delay + pace.tick_at(path.ends)):
                break
            self._timeline.rollback(mark)
            self._lay_out(ride.segments, ride.grounds)
        return pace

    def _settled_pace(self) -> SpeedProfile:
        """Speeds depend on when things happen, and that on the speeds: go round a few times."""
        timeline, path = self._timeline, self._path
        changes, mark = self._passing.speed_changes, timeline.mark()
        blending = (
            timeline.parameters.changes[-1][0].start + timeline.parameters.changes[-1][0].ticks
            > self._start
        )
        varies = changes or blending or timeline.parameters.keyed or len(self._deadlines()) > 1
        ticks = self._start + self._delay + path.along * RATE / self._segments[0].speed
        for attempt in range(_MOST_PASSES if varies else 1):
            params = timeline.parameters.over(ticks)
            crouch = np.maximum(timeline.crouch(ticks), crouch_for_duck(self._ground.duck, params))
            pace = self._on_time(params, clamp(crouch))
            before, ticks = ticks, self._start + self._delay + pace.tick_at(path.along)
            timeline.rollback(mark)
            ends = self._ends(pace)
            for index, start in changes.items():
                start(ends[index])
            if attempt and np.abs(ticks - before).max() < _SETTLED:
                break
        return pace

    def _on_time(self, params: Params, crouch: Floats) -> SpeedProfile:
        """The pace, with the speed of each timed stretch found by bisection."""
        given = np.full(len(crouch), np.nan)
        running = np.zeros(len(crouch), bool)
        move = None
        for index, beat in self._beats.items():
            move = beat if isinstance(beat, MoveTo | Follow) else move
            assert move is not None
            running[self._beat_of == index] = move.run
            if move.speed is not None:
                given[self._beat_of == index] = self._context.space.speed(move.speed)
        usual = np.where(running, params.run_speed, params.walk_speed)
        usual = lerp(usual, np.minimum(usual, params.crouch_max_speed), crouch)
        cruise = np.where(
            np.isnan(given), np.where(np.isnan(self._timed), usual, self._timed), given
        )
        done, self._too_quick = -1, {}
        for index, tick in self._deadlines():
            free = (self._beat_of > done) & (self._beat_of <= index) & np.isnan(given)
            self._timed[free] = cruise[free] = self._timed_speed(
                cruise, free, params, (index, tick), done < 0
            )
            done = index
        self._cruise = cruise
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

        top, space = float(np.max(params.run_speed)), self._context.space
        moves = [self._beats[i] for i in np.unique(self._beat_of[free])]
        runs, walk = (
            all(getattr(m, "run", True) for m in moves),
            float(np.max(params.run_start_speed)),
        )
        # When late, it first brakes harder, and only then breaks into a run.
        self._hurried |= arrival(top if runs else min(walk, top)) > tick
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
            raise LateError(
                f"Beat {index + 1} cannot arrive on frame {space.frame_at(tick):g}: that needs "
                f"{need}. The earliest frame is {math.ceil(space.frame_at(arrival(top)))}. "
                f"Arrive later, or raise {remedy}."
            )
        if first and not self._in_stride:
            self._delay += max(0, math.ceil(tick - arrival(_SLOWEST)))
        if (speed := needed(0.005, top)) > walk and not runs:
            walked = math.ceil(space.frame_at(math.ceil(arrival(walk))) - 1e-6)
            self._too_quick[index] = (
                f"Beat {index + 1} has to run at {space.real_speed(speed):.1f} m/s to arrive on "
                f"frame {space.frame_at(tick):g}. The earliest frame at a walk is {walked}. "
                "Arrive later, or set run = true if a run is meant."
            )
        return speed

    def _pace(self, cruise: Floats, params: Params) -> SpeedProfile:
        path, ground = self._path, self._ground
        easing = 2 * round(RATE * self._params.speed_easing / 2)
        # Easing carries speed past a limit, so the slow stretches begin a little early.
        stairs = -running_max(-ground.stair_speed, 5) * stair_hurry(cruise)
        limit = np.minimum(np.minimum(cruise * path.kept * ground.ease, path.limit), stairs)
        if not self._hurried:
            limit = np.minimum(
                limit, settling_speed(path.along[-1] - path.along, params.deceleration)
            )
        least = np.zeros(len(limit))
        for index, arc in self._plan.arcs.items():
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
        effort = AccelerationLimits(params.acceleration, params.deceleration, easing)
        return speed_profile(path.along, limit, least, effort, self._in_stride)

    def _ends(self, pace: SpeedProfile, whole: bool = True) -> dict[int, float]:
        """The tick on which each beat ends: for one taken in passing, that of the move before."""
        setting_off = self._start + self._delay
        finish = setting_off + pace.duration + self._on_the_spot(self._last_turn)
        finish = max(finish, self._start + turn_ticks(self._first_turn, self._params))
        last_segments = (
            np.searchsorted(
                [segment.beat for segment in self._segments], list(self._beats), "right"
            )
            - 1
        )
        passed = setting_off + pace.tick_at(
            np.where(last_segments < 0, 0, self._path.ends[last_segments])
        )
        passed[last_segments == len(self._segments) - 1] = math.ceil(finish) if whole else finish
        return dict(zip(self._beats, passed.tolist(), strict=True))

    def _write_travel(self, pace: SpeedProfile) -> None:
        timeline, path, ground = self._timeline, self._path, self._ground
        count = round(max(self._ends(pace).values())) - self._start
        along = np.append(np.zeros(self._delay), pace.distances())
        along = padded(along, 0, count - len(along))
        place, heading = path.at(along)
        if self._in_stride:
            velocity = (path.place[1] - path.place[0]) / path.along[1] * pace.speed[0]
            timeline.trajectory.run_up(
                velocity, path.heading[0], self._segments[0].facing is not None
            )
        heading += timeline.trajectory.heading() - path.heading[0]
        first = turned(self._first_turn, turn_ticks(self._first_turn, self._params))
        last = turned(self._last_turn, min(count, turn_ticks(self._last_turn, self._params)))
        heading[: len(first)] += first
        heading[len(first) :] += self._first_turn
        heading[count - len(last) :] += last
        sample = np.rint(along / path.along[1]).astype(int)
        aimed = np.array([segment.facing is not None for segment in self._segments])[
            path.segment[sample]
        ]
        more = {"aimed": aimed, "duck": ground.duck[sample], "climb": ground.climb[sample]}
        more["cruise"] = self._cruise[sample]
        timeline.trajectory.extend(place, ground.floor[sample], heading, **more)
        timeline.base.update_base(from_planar(place, ground.floor[sample]), self._start + 1)
        setting_off = self._start + self._delay
        flown = self._write_leaps(pace, setting_off)
        holds = np.array(ground.footholds) * path.along[1]
        holds = holds[~_within(holds, flown, 0.7)]
        timeline.trajectory.footholds += (
            setting_off + pace.tick_at(holds + self._params.ankle_back)
        ).tolist()
        if ground.unsupported is not None and not _within(
            path.along[ground.unsupported], flown, 0.7
        ):
            at = from_planar(path.place, ground.floor)[ground.unsupported]
            x, y, z = timeline.base.scene_point(at, self._start)
            timeline.warn(
                f"Beat {self._beat_of[ground.unsupported] + 1} leaves the ground at "
                f"({x:.4g}, {y:.4g}, {z:.4g}) and walks on air. Move the way, or add ground there."
            )

    def _write_leaps(self, pace: SpeedProfile, setting_off: int) -> list[tuple[float, float]]:
        flown = []
        for index, arc in self._plan.arcs.items():
            start, end = self._path.ends[index - 1 : index + 1]
            liftoff = setting_off + float(pace.tick_at(start))
            floor = self._segments[index].level - arc.rise
            self._timeline.jumps.append(
                arc.jump(liftoff, floor, self._timeline.parameters.at(liftoff))
            )
            flown.append((start, end))
        return flown


def _within(along: Floats, spans: Sequence[tuple[float, float]], margin: float) -> Mask:
    inside = np.zeros(np.shape(along), bool)
    for start, end in spans:
        inside |= (along > start - margin) & (along < end + margin)
    return inside
