"""Beats that change how a character carries itself, and not where it goes."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..beats import Beat, Crouch, LookAt, Release, Style, Touch
from ..errors import InputError, suggest
from ..terrain.ground import Surface
from .actor import Actor
from .signals import RATE
from .space import flat, raised
from .track import Gaze, Reach
from .tuning import Params

_BOWED = 0.13
"""Metres by which the lean of a full crouch lowers the head."""


def begin(actor: Actor, beat: Beat, tick: float, passing: bool) -> float:
    """Start a gesture on a tick, and return the tick on which the next beat may start.

    A touch in passing is timed so that the palm arrives on that tick.
    """
    if isinstance(beat, Crouch):
        return crouch(actor, beat.amount, tick)
    if isinstance(beat, Touch):
        return _touch(actor, beat, tick, passing)
    if isinstance(beat, Release):
        return _release(actor, tick, (0, 1))
    if isinstance(beat, Style):
        actor.tuning.change(beat, round(tick), actor.space.ticks(beat.seconds))
    elif isinstance(beat, LookAt):
        _look(actor, beat, tick)
    return tick


def crouch(actor: Actor, amount: float, tick: float) -> float:
    if amount == actor.track.crouch_wanted:
        return tick
    change = abs(amount - actor.track.crouch(np.array([tick]))[0])
    # The knee of a standing leg gives very fast at first, so even a slight crouch takes a while.
    end = tick + RATE * (0.2 + change / actor.tuning.at(tick).crouch_rate)
    actor.track.crouches.append((tick, end, amount))
    return float(end)


def crouch_for_duck(duck: Floats, params: Params) -> Any:
    """The amount of crouch that brings the head down by `duck`."""
    return np.minimum(duck / (params.crouch_depth + _BOWED) * (1 + 0.25 * (duck > 0)), 1.4)


def _look(actor: Actor, beat: LookAt, tick: float) -> None:
    gazes = actor.track.gazes
    if gazes and gazes[-1].end > tick:
        gazes[-1] = replace(gazes[-1], end=tick)
    if beat.at is not None or beat.object is not None:
        if beat.object is None:
            target = np.array([beat.at], float)
        elif beat.object in actor.world.stage.heads:
            target = np.asarray(actor.world.stage.heads[beat.object], float)
        else:
            target = actor.object_track(beat.object)
        end = math.inf if beat.seconds is None else tick + actor.space.ticks(beat.seconds)
        gazes.append(Gaze(tick, end, target))


def shoulder_at(actor: Actor, side: int, tick: float) -> Floats:
    """Roughly where a shoulder joint is on a tick of the track."""
    x, y, z = actor.body.joints["upper_arm.R" if side else "upper_arm.L"]
    amount = float(actor.track.crouch(np.array([tick]))[0])
    offset = complex(x, y - 0.2 * amount) * np.exp(1j * actor.track.heading(round(tick)))
    drop = amount * (actor.tuning.at(tick).crouch_depth + 0.08)
    return np.asarray(actor.track.point(round(tick)) + raised(offset, z - drop))


def arm_length(actor: Actor) -> float:
    return actor.body.length("upper_arm.L", "hand.L")


def surface_named(actor: Actor, name: str) -> Surface:
    surfaces = actor.world.stage.surfaces
    if name not in surfaces:
        raise InputError(f"There is no mesh '{name}' to touch. {suggest(name, surfaces)}")
    return surfaces[name]


def nearest_on(
    actor: Actor, surface: Surface, points: Floats, reach: float
) -> tuple[Floats, Floats]:
    """`Surface.nearest` in the solver's space."""
    found, normals = surface.nearest(actor.space.outward(points), reach * actor.space.units)
    return actor.space.inward(found), normals


def touch_target(actor: Actor, beat: Touch, tick: float) -> tuple[int, Floats, Floats]:
    """The hand, the point and the surface's normal for a touch made on a tick."""
    chest = (shoulder_at(actor, 0, tick) + shoulder_at(actor, 1, tick)) / 2
    left = np.exp(1j * actor.track.heading(round(tick)))
    surface = None if beat.object is None else surface_named(actor, beat.object)
    if beat.at is None:
        point = chest + raised(-0.24j * left, -0.14)
    else:
        point = actor.world.goal(np.array(beat.at, float), tick)
    toward = (point - chest) / max(float(np.linalg.norm(point - chest)), 1e-6)
    normal = -toward
    if surface is not None:
        point, normal = (
            row[0] for row in nearest_on(actor, surface, (point - 0.02 * toward)[None], 1e5)
        )
        if not np.isfinite(point).all():
            raise InputError(f"'{beat.object}' has no faces to touch. Choose a mesh with faces.")
    else:
        distances, normals = actor.world.floor(tick).cast(
            (point - 0.1 * toward)[None], toward[None], 0.25
        )
        if np.isfinite(distances[0]):
            normal = normals[0]
            point = point + normal * np.dot(toward, normal) * (distances[0] - 0.1)
    on_left = (flat(point - chest) * np.conj(left)).real > 0.02
    return {"left": 0, "right": 1}.get(beat.hand, 0 if on_left else 1), point, normal


def _touch(actor: Actor, beat: Touch, tick: float, passing: bool) -> float:
    params = actor.tuning.at(tick)
    start = tick - RATE * params.touch_reach_time * passing
    contact = start + RATE * params.touch_reach_time
    side, point, normal = touch_target(actor, beat, contact)
    rest = max(RATE * params.touch_hold_time, actor.space.ticks(beat.seconds or 0))
    release = math.inf if beat.hold else contact + rest
    surface = None if beat.object is None else surface_named(actor, beat.object)
    _release(actor, start, (side,))
    slides = beat.hold or beat.seconds is not None
    actor.track.reaches.append(Reach(side, start, contact, release, point, normal, surface, slides))
    return float(contact if beat.hold else release + 0.6 * RATE * params.touch_release_time)


def _release(actor: Actor, tick: float, sides: tuple[int, ...]) -> float:
    params, reaches, free = actor.tuning.at(tick), actor.track.reaches, tick
    for index, reach in enumerate(reaches):
        if reach.side in sides and reach.release > tick:
            release = max(tick, reach.contact + RATE * params.touch_hold_time)
            reaches[index] = replace(reach, release=release)
            free = max(free, release + 0.6 * RATE * params.touch_release_time)
    return free
