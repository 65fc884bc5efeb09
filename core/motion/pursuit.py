"""Writes the track of a character that keeps up with an animated object."""

import math

import numpy as np

from ..arrays import Floats
from ..beats import Follow
from .actor import Actor
from .signals import RATE, ease, mix, rate_of, smooth, wrap
from .space import flat, raised
from .survey import SPACING, Survey, survey
from .turning import turn_ticks

_STILL = 0.08
"""m/s under which an object's direction of travel means nothing."""


def pursue(actor: Actor, beat: Follow, in_stride: bool) -> None:
    """Join the object smoothly, and stay with it until it has stopped for good."""
    assert beat.object is not None
    track, space, params = actor.track, actor.space, actor.tuning.at(actor.track.now)
    start, here = track.now, track.point()
    rows = actor.object_track(beat.object)
    stirs = np.flatnonzero(np.abs(np.diff(rows, axis=0)).max(axis=1) > 1e-6 * space.units)
    last = space.tick_at(space.first_frame + (stirs[-1] + 1 if len(stirs) else 0))
    gap = abs(flat(space.inward(space.along(rows, np.array([start])))[0] - here))
    joining = RATE * (1.2 + 1.5 * gap / params.walk_speed)
    radius = 6 + round(RATE * params.speed_easing / 2)
    ticks = np.arange(start, math.ceil(max(last, start + joining)) + radius + 1)
    wanted = flat(space.inward(space.along(rows, np.arange(start - radius, ticks[-1] + 1))))
    if in_stride:
        # The object's past is its first steps mirrored, so that smoothing keeps their speed.
        wanted[:radius] = 2 * wanted[radius] - wanted[2 * radius : radius : -1]
    place = smooth(wanted, radius)[radius:]
    if in_stride:
        place += (flat(here) - place[0]) * (1 - ease(ticks, start, start + joining))
    else:
        place = mix(flat(here), place, ease(ticks, start, start + joining))
    velocity = rate_of(place)
    heading = _headings(velocity, track.heading(), beat.facing)
    if in_stride:
        track.run_up(complex(velocity[0]), float(heading[0]), beat.facing is not None)
    turn = wrap(heading[0] - track.heading())
    heading += track.heading() - heading[0]
    heading += turn * ease(ticks, start, start + min(turn_ticks(turn, params) + 1, len(ticks) - 1))
    lay(actor, place, heading, beat.facing is not None)


def lay(actor: Actor, place: Floats, heading: Floats, aimed: Floats | bool) -> None:
    """Extend the track by travel that is already timed, whose first tick is the track's last."""
    track, start = actor.track, actor.track.now
    along = np.append(0, np.cumsum(np.abs(np.diff(place))))
    ground, spacing = survey_along(actor, place, along, float(track.point()[2]))
    sample = np.rint(along[1:] / spacing).astype(int)
    more = {"duck": ground.duck[sample], "climb": ground.climb[sample]}
    track.extend(place[1:], ground.floor[sample], heading[1:], aimed=aimed, **more)
    holds = np.array(ground.footholds) * spacing + actor.tuning.at(start).ankle_back
    track.footholds += (
        start + np.interp(holds[holds < along[-1]], along, np.arange(len(along)))
    ).tolist()
    actor.world.board(raised(place[1:], ground.floor[sample]), start + 1)


def survey_along(actor: Actor, place: Floats, along: Floats, level: float) -> tuple[Survey, float]:
    """The survey of an unevenly sampled line, and the spacing of its samples."""
    even = np.linspace(0, max(along[-1], 1e-6), math.ceil(along[-1] / SPACING) + 2)
    floor = actor.world.floor(actor.track.now)
    return survey(floor, actor.body, np.interp(even, along, place), level, {}), float(even[1])


def _headings(velocity: Floats, before: float, facing: float | None) -> Floats:
    moving = np.flatnonzero(np.abs(velocity) > _STILL)
    if facing is not None or not len(moving):
        return np.full(len(velocity), before if facing is None else math.radians(facing))
    courses = np.unwrap(np.angle(velocity[moving] * 1j))
    # Through a pause it keeps its heading, and turns just before it goes on.
    latest = np.maximum(np.searchsorted(moving, np.arange(len(velocity)), "right") - 1, 0)
    held = courses[latest]
    gentle = smooth(held, 45)
    sharpness = smooth(ease(np.abs(gentle - held), 0.1, 0.5), 45)
    return np.asarray(mix(smooth(held, 14), gentle, np.minimum(4 * sharpness, 1)))
