"""Solves an agent's planned track into full-body motion."""

import math
from dataclasses import dataclass, fields, replace

import numpy as np

from ..arrays import Floats, Mask
from ..beats import Follow, LookAt
from ..pose import Pose
from ..result import Motion
from ..shot import Shot
from ..solver import solve
from .environment import LEAD_IN, CrowdEnvironment
from .people import Rng
from .planning import Plan

_BEATS = (LookAt(object="gaze"), Follow(object="way"))


@dataclass(frozen=True, eq=False)
class AgentMotion:
    """One person's motion, on the shot's frames."""

    plan: Plan
    motion: Motion
    seen: Mask
    """(frames,): False between an exit and the next entrance, while the pose is held."""


def solve_agent(plan: Plan, env: CrowdEnvironment) -> AgentMotion:
    frames, first = plan.track.frames, env.stage.first_frame
    present = np.isfinite(plan.track.places[:, 0])
    shown = (frames >= first) & (frames <= env.last_frame)
    # Each starts walking at a moment of their own, which puts them out of step with each other.
    early = Rng(plan.person.shot.seed).between(0.4, 1) * LEAD_IN * env.rate
    present &= frames >= first - early
    runs = np.flatnonzero(np.diff(present, prepend=False, append=False)).reshape(-1, 2)
    trips = [_trip(plan, slice(*run), env) for run in runs if shown[slice(*run)].any()]
    return AgentMotion(plan, _spliced(trips, frames[shown].astype(float), env), present[shown])


def _trip(plan: Plan, rows: slice, env: CrowdEnvironment) -> Motion:
    """From when a person comes into sight until they go out of it."""
    frames = plan.track.frames[rows]
    path, gaze = (
        _extrapolated(track[rows], math.ceil(env.rate)) for track in (plan.track.places, plan.gaze)
    )
    stage = replace(env.stage, first_frame=int(frames[0]), tracks={"way": path, "gaze": gaze})
    x, y, z = path[0].tolist()
    shot: Shot = replace(plan.person.shot, beats=_BEATS, position=(x, y, z))
    return solve(plan.person.body, shot, stage, min(int(frames[-1]), env.last_frame))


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
