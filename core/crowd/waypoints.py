"""Turns a planned track into ordinary beats, for directing a person by hand."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, Point
from ..beats import Beat, MoveTo, Sit, Wait
from ..body import Body
from ..errors import InputError
from ..math.planar import heading_of, to_planar
from ..motion.planner import Planner
from ..shot import Shot
from ..stage import Stage
from .traffic import AgentTrack

_STILL = 0.04
"""Body heights a second."""
_TOLERANCE = 0.1
"""Body heights by which an even walk between two waypoints may miss the track."""
_AGILITY = 0.8
"""People in a crowd turn more sharply than a character does by default."""
_SHORTEST_PAUSE = 0.7
"""Seconds."""


def shot_along(
    track: AgentTrack,
    manner: Shot,
    body: Body,
    stage: Stage,
    last_frame: int,
    seats: Sequence[Sit] = (),
) -> Shot:
    """Waypoints and waits that follow a track until it ends or first goes out of sight.

    Each waypoint keeps its frame, so that the others still find the person where they expect
    them. Where the body cannot manage that frame, it goes at the planned speed instead.
    """
    frames = np.arange(stage.first_frame, max(last_frame, stage.first_frame + 1) + round(stage.fps))
    places = track.at(frames)
    unseen = np.flatnonzero(np.isnan(places[:, 0]))
    places = places[: unseen[0] if len(unseen) else None]
    if len(places) < 2:
        raise InputError("This person is out of sight on the first frame. Populate again first.")
    heading = np.degrees(heading_of(complex(to_planar(places[1] - places[0]))))
    shot = replace(manner, position=_rounded(places[0]), heading=round(float(heading), 1))
    shot = replace(shot, controls={**shot.controls, "agility": _AGILITY})
    pairs = _beats(places, body, stage, seats)
    shot = replace(shot, in_stride=bool(pairs) and isinstance(pairs[0][0], MoveTo))
    beats = [timed for timed, _ in pairs]
    if not _is_possible(body, replace(shot, beats=beats), stage):
        beats = [paced for _, paced in pairs]
        for index, (timed, paced) in enumerate(pairs):
            tried = replace(shot, beats=[*beats[:index], timed, *beats[index + 1 :]])
            if timed is not paced and _is_possible(body, tried, stage):
                beats[index] = timed
    return replace(shot, beats=tuple(beats))


def _beats(
    places: Floats, body: Body, stage: Stage, seats: Sequence[Sit]
) -> list[tuple[Beat, Beat]]:
    """Each beat as it is when it keeps its frame, and as it is when it keeps its speed."""
    strides = np.abs(np.diff(to_planar(places)))
    still = strides * stage.fps < _STILL * body.height
    runs = np.flatnonzero(np.diff(still, prepend=False, append=False)).reshape(-1, 2).tolist()
    pauses = [(start, end) for start, end in runs if end - start > _SHORTEST_PAUSE * stage.fps]
    pairs: list[tuple[Beat, Beat]] = []
    start = 0
    for stop, resume in [*pauses, (len(strides), 0)]:
        corners = start + _waypoints(to_planar(places[start : stop + 1]), _TOLERANCE * body.height)
        here = (
            it
            for it in seats
            if it.at and math.dist(it.at[:2], places[stop, :2]) < _TOLERANCE * body.height
        )
        seat = next(here, None) if resume else None
        # A Sit finds its own way for the last stretch, and a Move To gets up by itself.
        corners = corners[:-1] if seat else corners
        for before, corner in zip(corners.tolist(), corners[1:].tolist(), strict=False):
            speed = float(np.percentile(strides[before:corner], 80)) * stage.fps * stage.unit_scale
            to = _rounded(places[corner])
            timed = MoveTo(to, arrive_frame=stage.first_frame + corner)
            pairs.append((timed, MoveTo(to, speed=max(round(speed, 2), 0.1))))
        if seat:
            pairs.append((replace(seat, already=not stop),) * 2)
        if resume:
            wait = Wait(until_frame=stage.first_frame + resume)
            pairs.append((wait, wait))
        start = resume
    return pairs


def _waypoints(places: Floats, tolerance: float) -> Ints:
    """The few frames between which the track is nearly straight and even."""
    frames = np.arange(len(places))
    kept = np.unique(frames[[0, -1]])
    while (misses := np.abs(np.interp(frames, kept, places[kept]) - places)).max() > tolerance:
        kept = np.sort(np.append(kept, misses.argmax()))
    return np.asarray(kept)


def _is_possible(body: Body, shot: Shot, stage: Stage) -> bool:
    try:
        Planner(body, shot, stage).play(shot.beats)
    except InputError:
        return False
    return True


def _rounded(point: Floats) -> Point:
    x, y, z = np.round(point, 3).tolist()
    return x, y, z
