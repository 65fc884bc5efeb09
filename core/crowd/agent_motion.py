"""Solves an agent's planned track into full-body motion."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from ..arrays import Floats, Mask
from ..beats import Beat, Follow, LookAt, MoveTo, Play, Stand, TurnTo, Wait
from ..capture.record import Capture
from ..math.interpolation import lerp
from ..math.planar import heading_of, to_planar
from ..pose import Pose
from ..props import rows_at
from ..result import Motion
from ..solver import solve
from ..stage import Mover, Stage
from ..terrain.ground import Surface
from .environment import LEAD_IN, CrowdEnvironment
from .errands import sit_beat
from .gaze import gaze_of
from .gestures import with_gestures
from .lanes import level_floor
from .people import Rng
from .plan import Plan, TimedStay

_TURNING_AWAY = 0.8
"""Seconds before the end of a stay at which a person starts to leave."""
_FOOTHOLD = 0.2 * np.array([1, 1j, -1, -1j])
"""Metres from the root within which the feet come down."""
_NO_CLIPS: Mapping[str, Capture] = {}


@dataclass(frozen=True, eq=False)
class AgentMotion:
    """One person's motion, on the shot's frames."""

    plan: Plan
    motion: Motion
    seen: Mask
    """(frames,): False between an exit and the next entrance, while the pose is held."""


def solve_agent(
    plan: Plan, env: CrowdEnvironment, clips: Mapping[str, Capture] = _NO_CLIPS
) -> AgentMotion:
    """`clips` may hold the user's own for `talk` and for `phone`."""
    frames, first = plan.track.frames, env.stage.first_frame
    present = np.isfinite(plan.track.places[:, 0])
    shown = (frames >= first) & (frames <= env.last_frame)
    # Each starts walking at a moment of their own, which puts them out of step with each other.
    early = Rng(plan.person.shot.seed).between(0.4, 1) * LEAD_IN * env.rate
    # Nothing moves before the first frame, so whoever is riding then starts there.
    is_riding = any(stay.ride and at[0] < first for stay, at in plan.stays)
    present &= frames >= first - early * (not is_riding)
    runs = np.flatnonzero(np.diff(present, prepend=False, append=False)).reshape(-1, 2)
    gaze, spans = gaze_of(plan, env), (slice(*run) for run in runs)
    trips = [_trip(plan, gaze, rows, env, clips) for rows in spans if shown[rows].any()]
    if not trips:
        waiting = replace(
            plan.person.shot, position=tuple(env.door_pairs[0][0].tolist()), in_stride=False
        )
        trips = [solve(plan.person.body, waiting, env.stage, first)]
    motion = _spliced(trips, frames[shown].astype(float), env)
    pose = with_gestures(motion.pose, plan, env, ("talk" in clips, "phone" in clips))
    return AgentMotion(plan, replace(motion, pose=pose), present[shown])


def _trip(
    plan: Plan, gaze: Floats, rows: slice, env: CrowdEnvironment, clips: Mapping[str, Capture]
) -> Motion:
    """From when a person comes into sight until they go out of it."""
    frames, ahead = plan.track.frames[rows], math.ceil(env.rate)
    last, places = (
        min(int(frames[-1]), env.last_frame),
        _extrapolated(plan.track.places[rows], ahead),
    )
    stays = [it for it in plan.stays if it.frames[-1] > frames[0] and it.frames[0] < last]
    tracks, seats = {"gaze": _extrapolated(gaze[rows], ahead)}, dict[str, Surface]()
    beats: list[Beat] = [LookAt(object="gaze")]
    if plan.person.phones and "phone" in clips:
        beats.append(_playing("phone", clips, len(places) / env.stage.fps, plan))
    walks_from = 0
    for index, timed in enumerate([*stays, None]):
        until = len(places) if timed is None else round(timed.frames[0] - frames[0]) + 1
        if until > walks_from + 1:
            tracks[f"way {index}"] = places[np.clip(np.arange(until), walks_from, None)]
            if timed and timed.stay.ride and timed.stay.due is None:
                tracks[f"way {index}"] = _onto_belt(tracks[f"way {index}"], timed)
            beats.append(Follow(object=f"way {index}"))
        if timed:
            seats |= {f"seat {index}": timed.stay.seat.furniture} if timed.stay.seat else {}
            staying = list(_staying(timed, f"seat {index}", until <= 1, last, env))
            if timed.stay.kind == "talk" and "talk" in clips:
                seconds = (
                    min(timed.frames[-1], last + ahead) - max(timed.frames[0], frames[0])
                ) / env.stage.fps
                staying.insert(1, _playing("talk", clips, seconds, plan))
            beats += staying
            walks_from = round(timed.frames[-1] - frames[0])
    stage = replace(
        _stage(env, places, stays, int(frames[0])), tracks=tracks, surfaces=seats, clips=clips
    )
    is_staying = bool(stays) and stays[0].frames[0] <= frames[0]
    ways = to_planar((stays[0].stay.focus[None] if is_staying else places) - places[0])
    heading = heading_of(complex(ways[(np.abs(ways) > 0.2 * env.space.units).argmax()]))
    moves = abs(to_planar(places[1] - places[0])) * env.rate > 0.1 * env.space.units
    # A first beat that seats the person must be the very first.
    beats.sort(key=lambda beat: not getattr(beat, "already", False))
    shot = replace(
        plan.person.shot, beats=beats, position=tuple(places[0].tolist()),
        heading=math.degrees(heading), in_stride=bool(moves) and not is_staying,
    )  # fmt: skip
    motion = solve(plan.person.body, shot, stage, last)
    # These beats are not the user's, who could do nothing about one that starts a little late.
    return replace(
        motion, warnings=tuple(it for it in motion.warnings if not it.startswith("Beat "))
    )


def _onto_belt(way: Floats, timed: TimedStay) -> Floats:
    """With the steps that end at rest on it. The solver adds how far it carries them meanwhile."""
    assert timed.stay.ride
    shares = np.linspace(0, 1, round(timed.frames[1] - timed.frames[0]) + 2)[1:, None]
    return np.vstack(
        [way, lerp(way[-1], timed.stay.ride.points[1], shares * (1 + shares - shares**2))]
    )


def _staying(
    timed: TimedStay, name: str, already: bool, last: int, env: CrowdEnvironment
) -> Iterator[Beat]:
    stay, frames = timed

    def point(index: int) -> tuple[float, float, float]:
        assert stay.ride
        x, y, z = stay.ride.points[index].tolist()
        return x, y, z

    if stay.seat:
        yield sit_beat(stay.seat, name, already)
        if frames[-2] < last:
            yield from (Wait(until_frame=frames[-2]), Stand())
    elif stay.ride:
        if stay.due is not None:
            yield MoveTo(point(1), straight=True)
            yield TurnTo(
                heading=math.degrees(
                    heading_of(complex(to_planar(stay.points[-1] - stay.points[-2])))
                )
            )
        if frames[-2] < last:
            yield from (Wait(until_frame=frames[-2]), MoveTo(point(3), straight=True))
    else:
        yield TurnTo(at=tuple(stay.focus.tolist()))
    if frames[-1] - _TURNING_AWAY * env.rate < last:
        yield Wait(until_frame=frames[-1] - _TURNING_AWAY * env.rate)


def _playing(name: str, clips: Mapping[str, Capture], seconds: float, plan: Plan) -> Play:
    """Each person plays at a rate of their own, so that no two stay in step."""
    rate = Rng(plan.person.shot.seed, name).between(0.85, 1.15)
    repeat = min(math.ceil(seconds * rate * clips[name].fps / clips[name].frames), 1000)
    return Play(
        name,
        mask="upper",
        moving=True,
        rate=rate,
        repeat=max(repeat, 1),
        mirror=not plan.person.hand,
    )


def _stage(env: CrowdEnvironment, places: Floats, stays: list[TimedStay], first: int) -> Stage:
    """With no more of the set than the trip needs."""
    stage = replace(env.stage, first_frame=first, props={})
    if any(it.stay.ride for it in stays):
        rows = np.maximum(
            np.arange(first - env.stage.first_frame, max(len(it.motion) for it in env.movers)), 0
        )
        return replace(
            stage, movers=tuple(Mover(it.ground, rows_at(it.motion, rows)) for it in env.movers)
        )
    if any(it.stay.seat for it in stays):
        return stage
    every = max(round(env.rate / 8), 1)
    level = level_floor(
        env, env.space.inward(places[: -math.ceil(env.rate) : every]), _FOOTHOLD.tolist()
    )
    return replace(stage, ground=level) if level else stage


def _extrapolated(track: Floats, frames: int) -> Floats:
    """A track that goes straight on past its end, so that nobody brakes for an exit."""
    velocity = (track[-1] - track[max(len(track) - 2, 0)]) * (1, 1, 0)
    return np.vstack([track, track[-1] + velocity * np.arange(1, frames + 1)[:, None]])


def _spliced(trips: list[Motion], frames: Floats, env: CrowdEnvironment) -> Motion:
    """One motion of several. Between two, each one's nearer end is held."""
    known = np.concatenate([trip.frames for trip in trips])
    rows = np.rint(np.interp(frames, known, np.arange(len(known)))).astype(int)
    names = [entry.name for entry in fields(Pose) if entry.name not in ("body", "details")]
    arrays = {
        name: np.concatenate([getattr(trip.pose, name) for trip in trips])[rows] for name in names
    }
    arrays["heading"] = np.unwrap(arrays["heading"])
    # Finger motion does not show in a crowd, and its keys would be over half of the memory.
    arrays["finger_curl"][:] = arrays["finger_curl"].mean(axis=0)
    contacts = np.concatenate([trip.contacts for trip in trips])[rows]
    footprints, events = [], []
    for trip in trips:
        start, end = (trip.frames[[0, -1]] - frames[0]) / env.stage.fps
        footprints += [
            replace(step, down=step.down + start, up=step.up + start)
            for step in trip.footprints
            if step.up + start >= 0 and step.down + start <= end
        ]
        events += [replace(e, time=e.time + start) for e in trip.events if e.time + start >= 0]
    return Motion(
        frames,
        replace(trips[0].pose, **arrays),
        contacts & (known[rows] == frames)[:, None],
        tuple(footprints),
        tuple(events),
        (),
        tuple(dict.fromkeys(warning for trip in trips for warning in trip.warnings)),
    )
