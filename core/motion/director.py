"""Writes the track for beats that are known ahead."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..beats import Beat, Follow, Jump, MoveTo, Touch, TurnTo, Wait
from ..errors import InputError
from . import gestures
from .actor import Actor
from .itinerary import Itinerary
from .journey import Journey
from .leaps import flight
from .pursuit import pursue
from .signals import RATE, ease, spline
from .space import MOST_TICKS, flat, heading_of, raised, too_long
from .turning import ABOUT_TURN, shortest, steered, turn_ticks, turned

SETTLING = 30
"""Ticks after the root stops in which the last foot comes down."""


def direct(actor: Actor, beats: Sequence[Beat], first: int) -> list[tuple[float, float]]:
    """Extend the track by beats numbered from `first`; returns the ticks that each spans."""
    spans: list[tuple[float, float]] = []
    for group in _groups(actor, dict(enumerate(beats, first))):
        start = float(actor.track.now)
        for end in _direct_group(actor, group).values():
            spans.append((start, end))
            start = end
        if actor.track.now > MOST_TICKS:
            raise too_long(actor.space)
    return spans


def _is_pursuit(actor: Actor, beat: Beat) -> bool:
    stage = actor.world.stage
    return (
        isinstance(beat, Follow) and beat.object in stage.tracks and beat.object not in stage.curves
    )


def _groups(actor: Actor, beats: dict[int, Beat]) -> Iterator[dict[int, Beat]]:
    """Runs of moves with what lies in passing between them, and every other beat alone."""
    group: dict[int, Beat] = {}
    between: dict[int, Beat] = {}
    for index, beat in beats.items():
        jumped = any(isinstance(other, Jump) for other in between.values())
        if isinstance(beat, MoveTo | Follow) and not _is_pursuit(actor, beat):
            group |= {**between, index: beat}
            between = {}
            if beat.heading is None:
                continue
        elif group and (getattr(beat, "moving", False) or (isinstance(beat, Jump) and not jumped)):
            between[index] = beat
            continue
        else:
            between[index] = beat
        yield from filter(None, [group, *({i: alone} for i, alone in between.items())])
        group, between = {}, {}
    yield from filter(None, [group, *({i: alone} for i, alone in between.items())])


def _direct_group(actor: Actor, group: dict[int, Beat]) -> dict[int, float]:
    index, beat = next(iter(group.items()))
    track = actor.track
    in_stride = actor.shot.in_stride and track.tape.start == track.now == 0
    if isinstance(beat, Follow) and _is_pursuit(actor, beat):
        pursue(actor, beat, in_stride)
        _arrive(actor, beat, index)
    elif isinstance(beat, MoveTo | Follow):
        return _travel(actor, group, in_stride)
    elif isinstance(beat, Wait):
        _wait(actor, beat, index)
    elif isinstance(beat, TurnTo):
        _turn(actor, _heading_for(actor, beat))
    elif isinstance(beat, Jump):
        _jump(actor, beat, index)
    elif isinstance(beat, Touch):
        _touch(actor, beat, index)
    else:
        _stand_until(actor, gestures.begin(actor, beat, track.now, passing=False))
    return {index: track.now}


def _travel(actor: Actor, group: dict[int, Beat], in_stride: bool) -> dict[int, float]:
    plan, (index, first) = Itinerary(actor), next(iter(group.items()))
    assert isinstance(first, MoveTo | Follow)
    plan.add(index, first)
    others = [beat for other, beat in group.items() if other != index]
    if not plan.legs:
        # It is there already, so whatever comes next starts from standing.
        _arrive(actor, first, index)
        arrived = {index: float(actor.track.now)}
        return arrived | {
            i: end for i, (_, end) in enumerate(direct(actor, others, index + 1), index + 1)
        }
    for other, beat in enumerate(others, index + 1):
        plan.add(other, beat)
    ends = Journey(actor, group, plan, in_stride).write()
    plan.check_arrival(group)
    return ends


def _arrive(actor: Actor, beat: MoveTo | Follow, index: int) -> None:
    if beat.heading is not None:
        _turn(actor, math.radians(beat.heading))
    if beat.arrive_frame is not None:
        _wait(actor, Wait(until_frame=beat.arrive_frame), index)
    actor.track.arrivals.append(actor.track.now)


def _stand_until(actor: Actor, tick: float) -> None:
    if tick > MOST_TICKS:
        raise too_long(actor.space)
    actor.track.stand(round(tick) - actor.track.now)


def _wait(actor: Actor, beat: Wait, index: int) -> None:
    space, now = actor.space, actor.track.now
    if beat.until_frame is None:
        _stand_until(actor, now + space.ticks(1.0 if beat.seconds is None else beat.seconds))
    elif space.frame_at(now) > beat.until_frame + 1:
        actor.warn(
            f"Beat {index + 1} waits for frame {beat.until_frame:g}, but starts on frame "
            f"{space.frame_at(now):.0f}. Wait for a later frame, or shorten the beats before it."
        )
    else:
        _stand_until(actor, space.tick_at(beat.until_frame))


def _heading_for(actor: Actor, beat: TurnTo) -> float:
    if beat.heading is not None:
        return math.radians(beat.heading)
    now = actor.track.now
    rows = np.array([beat.at], float) if beat.object is None else actor.object_track(beat.object)
    target = actor.space.along(rows, np.array([now]))
    offset = complex(flat(actor.world.inward(target, now)[0] - actor.track.point()))
    return heading_of(offset) if abs(offset) > 1e-3 else actor.track.heading()


def _turn(actor: Actor, heading: float, planned: bool = False) -> None:
    track = actor.track
    angle = shortest(heading - track.heading())
    if abs(angle) > 1e-4:
        params = actor.tuning.at(track.now)
        brisk = planned or abs(angle) > ABOUT_TURN
        angles = turned(angle, turn_ticks(angle, params)) if brisk else steered(angle, params)
        track.stand(len(angles), track.heading() + angles)


def _settle(actor: Actor) -> None:
    """Stand until the feet have caught up with the last travel."""
    recent = actor.track.tape.window(actor.track.now - SETTLING, actor.track.now + 1)[:4]
    stirs = np.flatnonzero(np.abs(np.diff(recent, axis=1)).max(axis=0) > 1e-7)
    actor.track.stand(int(stirs[-1]) + 1 if len(stirs) else 0)


def _jump(actor: Actor, beat: Jump, index: int) -> None:
    here = landing = actor.track.point()
    if beat.to is not None:
        goal = actor.world.goal(np.array(beat.to, float), actor.track.now)
        landing = actor.grounded(goal, f"the landing of beat {index + 1}")
    offset = complex(flat(landing - here))
    if abs(offset) > 0.3:
        _turn(actor, heading_of(offset), planned=True)
    _settle(actor)
    height = None if beat.height is None else beat.height / actor.space.size
    jump_from_standing(actor, height, None if beat.to is None else (offset, landing[2] - here[2]))
    if height is not None and actor.track.leaps[-1].apex > height + 0.03:
        actor.warn(f"Beat {index + 1} jumps higher than its height, to reach its landing.")


def jump_from_standing(
    actor: Actor, height: float | None, way: tuple[complex, float] | None
) -> None:
    """Write a jump off both feet: on the spot, or by an offset and a rise."""
    track, params = actor.track, actor.tuning.at(actor.track.now)
    here, (offset, rise) = track.point(), way or (0j, 0.0)
    arc = flight(params, False, height, rise, None if way is None else abs(offset))
    lead = -arc.leap(0.0, 0.0, params).start
    leap = arc.leap(track.now + lead, float(here[2]), params)
    # The body tips forward over its feet to push, and the feet land ahead of it to brake.
    air = leap.land - leap.liftoff
    pushing = min(0.6 * lead, RATE * 0.6 * arc.seconds / max(abs(offset), 1e-6))
    speed = 1 / (air + pushing)
    knots = [
        (leap.liftoff - pushing, 0.0, 0.0),
        (leap.liftoff, speed * pushing / 2, speed),
        (leap.land, 1 - speed * pushing / 2, speed),
        (leap.land + pushing, 1.0, 0.0),
    ]
    ticks = np.arange(track.now + 1, math.ceil(max(leap.end, knots[-1][0])) + 1, dtype=float)
    place = complex(flat(here)) + offset * spline(ticks, knots)
    floor = np.where(ticks < leap.liftoff + air / 2, *leap.floors)
    actor.world.board(raised(place, floor), track.now + 1)
    track.extend(place, floor, track.heading())
    track.leaps.append(leap)


def _touch(actor: Actor, beat: Touch, index: int) -> None:
    """Get within reach if need be, crouching for what is low, and then touch."""
    track, params = actor.track, actor.tuning.at(actor.track.now)
    side, point, normal = gestures.touch_target(actor, beat, track.now)
    reach = params.touch_max_reach * gestures.arm_length(actor)
    shoulder = gestures.shoulder_at(actor, side, track.now)
    ahead = flat(point - shoulder) * np.exp(-1j * track.heading()) * 1j
    if np.linalg.norm(point - shoulder) > reach + 1.3 * actor.body.palm[0] or ahead.real < -0.15:
        _approach(actor, (side, point, normal), reach, index)
        beat = replace(beat, at=actor.scene_point(point, track.now), hand=("left", "right")[side])
    upright = track.crouch_wanted
    too_low = gestures.shoulder_at(actor, side, track.now)[2] - point[2] - 0.85 * reach
    if too_low > 0.05:
        gestures.crouch(
            actor, min(upright + too_low / (params.crouch_depth + 0.08), 1.4), track.now
        )
    _stand_until(actor, gestures.begin(actor, beat, track.now, passing=False))
    if not beat.hold:
        _stand_until(actor, gestures.crouch(actor, upright, track.now))


def _approach(actor: Actor, target: tuple[int, Floats, Floats], reach: float, index: int) -> None:
    side, point, normal = target
    here = actor.track.point()
    outward = complex(flat(normal if abs(flat(normal)) > 0.5 else here - point)) + 1e-9
    outward /= abs(outward)
    x, y, z = actor.body.joints["upper_arm.R" if side else "upper_arm.L"]
    rise = min(abs(point[2] - here[2] - z), 0.8 * reach)
    apart = max(math.sqrt(reach**2 - rise**2) - y, actor.body.tip + 0.12)
    # Crouching for something low brings the head forward.
    apart += 0.15 * float(ease(here[2] + z - point[2], reach, 2 * reach))
    heading = heading_of(-outward)
    place = flat(point) + outward * apart - 0.7 * x * np.exp(1j * heading)
    level = here[2] if abs(point[2] - here[2] - z / 2) < z else point[2] - 0.7 * z
    move = MoveTo(
        actor.scene_point(raised(place, level), actor.track.now), heading=math.degrees(heading)
    )
    arrivals = len(actor.track.arrivals)
    try:
        _travel(actor, {index: move}, in_stride=False)
    except InputError as error:
        raise InputError(
            f"Beat {index + 1} cannot get near what it touches.", *error.problems
        ) from error
    del actor.track.arrivals[arrivals:]
