"""Clips that begin or end at rest on the spot: idles, turns and the three parts of a jump."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..beats import Crouch, Jump, TurnTo, Wait
from ..motion.performance import Performance
from ..motion.track import Leap
from .clip import Clip
from .studio import BREATH, Studio, cues_of, cut, onward, up_to

STIRRING = 10
"""Ticks that a clip shows before its beat begins, in which the body gets ready."""
JOIN = 24
"""Ticks over which a clip's end is drawn into the pose that it meets."""
_HANGING = 0.6
"""The share of its flight at which a jump is held in the air: falling, with the legs still bent."""
_HOVER = 0.07
"""The share of the flight that the loop in the air rocks through, each way."""
_HOVER_TICKS = 60


def rest(performance: Performance, crouch: float) -> int:
    """Stand until the crouch has settled and a breath begins, and return that tick."""
    performance.play([Crouch(crouch)])
    ready = BREATH * math.ceil((performance.now + 120) / BREATH)
    seconds = (ready + STIRRING - performance.now) * performance.actor.space.tick
    performance.play([Wait(seconds)])
    return ready


def stand(studio: Studio, crouch: float) -> Clip:
    """One breath."""
    performance = studio.performance()
    ready, frames = rest(performance, crouch), max(round(BREATH / studio.frame), 2)
    clip = cut(performance, np.linspace(ready, ready + BREATH, frames + 1)).closed()
    return replace(clip, root=np.zeros_like(clip.root))


def turn(studio: Studio, crouch: float, angle: float, seconds: float | None) -> Clip:
    """On the spot, from the idle's first pose to the same."""
    # Just short of a half turn, which would always be taken to the left.
    beat, params, rehearsal = TurnTo(angle * (1 - 1e-6)), studio.params, studio.performance()
    rehearsal.play([beat])
    usual = rehearsal.now * studio.space.tick
    haste = usual / (seconds or usual)
    performance = studio.performance(
        turn_speed=params.turn_speed * haste,
        turn_acceleration=params.turn_acceleration * haste**2,
        max_turn_per_step=params.max_turn_per_step * max(haste, 1),
    )
    ready = rest(performance, crouch)
    performance.play([beat])
    clip = cut(performance, onward(ready, performance.finish, studio.frame))
    idle, join = stand(studio, crouch), JOIN / studio.frame
    clip = replace(clip, heading=clip.heading * math.radians(angle) / clip.heading[-1])
    return clip.starting_as(idle, join).ending_as(idle, join)


def jump(studio: Studio, height: float | None) -> dict[str, Clip]:
    """The parts of one jump by their `do`. Each ends in the pose that the next begins in."""
    performance = studio.performance()
    ready = rest(performance, 0.0)
    performance.play([Jump(height)])
    leap, idle, join = performance.actor.track.leaps[0], stand(studio, 0.0), JOIN / studio.frame
    flight = leap.land - leap.liftoff
    held = leap.liftoff + _HANGING * flight
    start = _flown(performance, leap, up_to(ready, held, studio.frame))
    land = _flown(performance, leap, onward(held, performance.finish + STIRRING, studio.frame))
    frames = max(round(_HOVER_TICKS / studio.frame), 4)
    rocking = held + _HOVER * flight * np.sin(np.linspace(0, math.tau, frames + 1))
    air = _flown(performance, leap, rocking).closed()
    return {
        "jump_start": start.starting_as(idle, STIRRING / studio.frame),
        "jump_air": replace(air, root=np.tile(air.root[0], (frames + 1, 1)), cues=()),
        "jump_land": land.ending_as(idle, join),
    }


def _flown(performance: Performance, leap: Leap, ticks: Floats) -> Clip:
    """The flight goes on the root: a game that moves the character itself does not fly twice."""
    moments, order = np.unique(np.append(ticks, [leap.liftoff, leap.land]), return_inverse=True)
    whole = performance.pose(moments)[0]
    rows, ends = order[:-2], whole.hips[order[-2:], 2]
    parts = ("hips", "rotations", "finger_curl", "root", "heading")
    pose = replace(whole, **{name: getattr(whole, name)[rows] for name in parts})
    lift = pose.hips[:, 2] - np.interp(ticks, [leap.liftoff, leap.land], ends)
    root = np.outer(lift * ((ticks > leap.liftoff) & (ticks < leap.land)), [0, 0, 1])
    clip = Clip.along(pose, root, np.zeros(len(ticks)))
    height = leap.apex * performance.actor.space.size
    return replace(clip, root=root, cues=cues_of(performance, ticks), facts={"height": height})
