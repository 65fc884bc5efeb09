"""Gets a character within reach of a point, and finds the posture that it reaches with."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from ...arrays import Floats, Mask
from ...beats import MoveTo
from ...errors import InputError
from ...math.filters import RATE
from ...math.interpolation import lerp, smoothstep
from ...math.planar import TAU, from_planar, heading_of, phasor, to_planar, wrap
from ...math.vectors import Z, unit
from ...terrain.routes import Unreachable
from ..data.context import Context
from ..data.goals import PelvisGoal, ReachGoal
from ..data.reach import DEEPEST, MOST_LEAN, ROOM_HEIGHTS, Footing, Posture, Reaches, solve_postures
from ..data.timeline import Timeline
from ..environment.ground import GroundQuery
from .locomotion import stand_until, walk_to

REACHED = 0.005
"""Metres of miss under which a point counts as within reach."""
_HEADINGS = np.arange(16) * TAU / 16
_DISTANCES = np.array([0.3, 0.37, 0.44, 0.52, 0.6, 0.7, 0.8, 0.92])
"""Metres from the root ahead to the point, of the places that are tried."""
_ASIDE = ((0.35, 0.8), (1.3, 0.75))
"""By its height in metres, how far to the side one hand's point is, in half widths of the
shoulders. A low arm has to pass outside the knee."""
_STOREY = (0.12, 4.0, 0.35)
"""Metres: a floor is looked for from this far under the point, down this far, and this far either
side of the point's own level."""
_BODY_RADIUS, _KNEE_HIGH = 0.19, 0.2
_AROUND = from_planar(phasor(np.arange(8) * TAU / 8), 0.0)
_SETTING_OFF, _PER_METRE, _PER_LEVEL, _PER_RADIAN = 0.3, 0.2, 1.0, 1.2
"""Effort of going anywhere, of each metre along and up, and of facing a surface askew."""
_PER_TURN = 0.25
"""Effort per radian between the way there and the heading on arrival."""
_BATCH, _MOST_ROUTES = 24, 4
"""How many places are tested for room at once, and to how many a way is looked for."""
_ON_THE_MOVE = (0.26, 0.9)
"""Metres of squat and radians of bow that a walker can make."""
_BOWED_TIME = 0.5
"""Seconds that a reach takes longer for each radian of bow, or each 0.7 m of squat."""
_SQUAT_AS_BOW = 1 / 0.7
_EARLY = 0.3
"""Seconds before the body stops that the hand sets out."""
_BEHIND = 0.15
"""Metres behind the hips beyond which a standing character turns round rather than reach back."""
_SHOULDERS = 0.5
"""Metres above the hips."""
_CLEAR_SIGHT = 0.08
"""Metres short of a point within which the line to it may meet something."""


@dataclass(frozen=True, eq=False)
class Target:
    """What one hand or both are to reach, in the solver's space."""

    point: Floats
    sides: tuple[int, ...]
    wrists: Callable[[Floats, Floats], Floats]
    """(n, hands, 3) for a body with its hips at (n, 3) places and (n,) headings."""
    headings: tuple[float, ...] = ()
    """Those from which it is best approached, if it matters."""
    level: float | None = None
    """The height of what it stands on, if that is lower than the point."""
    radius: float = 0.0
    """How far it sticks out towards the body."""


@dataclass(frozen=True)
class Reach:
    """A posture, and when the hands set out and arrive. Times are ticks."""

    start: float
    contact: float
    posture: Posture
    miss: float
    """Metres by which the point is out of reach."""


def holding_pelvis(timeline: Timeline, tick: float) -> PelvisGoal | None:
    """The goal that keeps the pelvis in place on a tick, as a seat does."""
    held = [goal for goal in timeline.goals.pelvis if goal.start <= tick < goal.release]
    return held[-1] if held else None


def footing_at(context: Context, timeline: Timeline, tick: float) -> Footing:
    """Where the hips are on a tick of the trajectory, without any reach."""
    params, now = timeline.parameters.at(tick), round(tick)
    root, heading = timeline.trajectory.point(now), np.array([timeline.trajectory.heading(now)])
    standing = context.body.joints["hips"][2]
    if seat := holding_pelvis(timeline, tick):
        sunk = root[2] + standing - seat.position[2]
        return Footing(
            seat.position[None], heading, params.walk_lean + seat.lean, sunk, seated=True
        )
    crouch = float(timeline.crouch(np.array([tick]))[0])
    sunk = crouch * params.crouch_depth
    hips = root + from_planar(
        1j * crouch * params.crouch_hip_back * phasor(heading), standing - sunk
    )
    lean = params.walk_lean + crouch * (params.crouch_lean + params.crouch_pelvis_tilt)
    speed = abs(to_planar(timeline.trajectory.point(now + 1) - root)) * RATE
    walking = float(smoothstep(speed, 0.0, params.walk_speed / 2))
    deepest, most_lean = lerp(np.array([DEEPEST, MOST_LEAN]), np.array(_ON_THE_MOVE), walking)
    return Footing(hips, heading, lean, sunk, deepest, most_lean)


def posture_at(
    context: Context, timeline: Timeline, target: Target, tick: float
) -> tuple[Posture, float]:
    """The posture for a reach from where the body is on a tick, and by how far it misses."""
    reaches = _solved(context, timeline, target, footing_at(context, timeline, tick), tick)
    return Posture(*reaches.postures[0].tolist()), float(reaches.miss[0])


def reach_ticks(timeline: Timeline, posture: Posture, seconds: float) -> float:
    """How long a movement that takes the arm alone some seconds takes with a posture."""
    bow = max(posture.lean, _SQUAT_AS_BOW * abs(posture.drop))
    return RATE * (seconds + _BOWED_TIME * bow)


def add_reach(
    timeline: Timeline, target: Target, reach: Reach, release: float, slower: float = 0.0
) -> float:
    """Hold a reach's posture until `release`. Returns the tick on which the body is upright.

    That takes `slower` seconds more than usual.
    """
    seconds = timeline.parameters.at(reach.contact).touch_release_time + slower
    end = release + reach_ticks(timeline, reach.posture, seconds)
    goal = ReachGoal(
        reach.start, reach.contact, release, end, reach.posture, target.sides, target.point
    )
    timeline.goals.reaches.append(goal)
    return end


def get_within_reach(
    context: Context, timeline: Timeline, target: Target, index: int, frame: float | None = None
) -> Reach:
    """Walk to the best place to reach from, unless this one will do, for the beat at `index`.

    The contact is on `frame`, if that is given. A point that cannot be reached is got as near to
    as may be. Raises `Unreachable` if there is no place to stand, or no way to one.
    """
    began, seconds = timeline.now, timeline.parameters.at(timeline.now).touch_reach_time
    error: InputError | None = None
    # What the point lies on may be a floor with no way up, so the floor below has its own tries.
    tries = (
        islice(_places(context, timeline, target, on_top), _MOST_ROUTES) for on_top in (True, False)
    )
    for move, planned in chain.from_iterable(tries):
        try:
            lead = reach_ticks(timeline, planned, seconds) - RATE * _EARLY
            if move is not None:
                walk_in_time(context, timeline, move, index, frame, lead)
        except Unreachable as unreachable:
            error = error or unreachable
            continue
        posture, miss = posture_at(context, timeline, target, timeline.now + 1)
        ticks = reach_ticks(timeline, posture, seconds)
        contact = contact_tick(context, max(timeline.now + lead, began + ticks), index, frame)
        stand_until(context, timeline, contact)
        return Reach(contact - ticks, contact, posture, miss)
    here = timeline.base.scene_point(timeline.trajectory.point(), began)
    goal = timeline.base.scene_point(target.point, began)
    raise error or Unreachable("There is no floor with room to stand beside it.", goal, here)


def walk_in_time(
    context: Context, timeline: Timeline, move: MoveTo, index: int, frame: float | None, lead: float
) -> None:
    """Walk somewhere, arriving `lead` ticks before a contact's frame if there is one."""
    if frame is None:
        return walk_to(context, timeline, move, index)
    arrival = context.space.frame_at(math.floor(context.space.tick_at(frame) - lead))
    try:
        return walk_to(context, timeline, replace(move, arrive_frame=arrival), index)
    except Unreachable:
        raise
    except InputError as error:
        walk_to(context, timeline, move, index)
        raise _too_soon(index, frame, context.space.frame_at(timeline.now + lead)) from error


def contact_tick(context: Context, earliest: float, index: int, frame: float | None) -> float:
    """The tick of a contact: as soon as may be, or on its frame."""
    if frame is None:
        return earliest
    if context.space.tick_at(frame) < earliest - 1:
        raise _too_soon(index, frame, context.space.frame_at(earliest))
    return context.space.tick_at(frame)


def _too_soon(index: int, frame: float, earliest: float) -> InputError:
    return InputError(
        f"Beat {index + 1} cannot make contact on frame {frame:g}. At its own pace that is frame "
        f"{math.ceil(earliest)}. Give a later contact_frame, or shorten the beats before it."
    )


def _solved(
    context: Context, timeline: Timeline, target: Target, footing: Footing, tick: float
) -> Reaches:
    wrists = target.wrists(footing.hips, footing.heading)
    ground, ease = timeline.base.ground(tick), timeline.parameters.at(tick).touch_max_reach
    if not ground.is_flat:
        floors = footing.hips - Z * (context.body.joints["hips"][2] - footing.sunk)
        origins = (floors[:, None] + Z * ROOM_HEIGHTS[:, None]).reshape(-1, 3)
        ahead = from_planar(-1j * phasor(footing.heading), 0.0).repeat(len(ROOM_HEIGHTS), axis=0)
        room = ground.cast(origins, ahead, context.body.leg)[0].reshape(len(floors), -1)
        footing = replace(footing, room=room)
    return solve_postures(context.body, footing, wrists, target.sides, ease)


def _places(
    context: Context, timeline: Timeline, target: Target, on_top: bool
) -> Iterator[tuple[MoveTo | None, Posture]]:
    """Moves to places to reach from, the best first. None stands for staying.

    With `on_top` they include places that are level with the point.
    """
    now, root = timeline.now, timeline.trajectory.point()
    ground, here = timeline.base.ground(now), footing_at(context, timeline, now + 1)
    stay = _solved(context, timeline, target, here, now)
    behind = (to_planar(target.point - here.hips[0]) * phasor(-here.heading[0])).imag > _BEHIND
    behind |= abs(to_planar(target.point - here.hips[0])) < target.radius + _BODY_RADIUS
    can_stay = stay.miss[0] < REACHED and not behind and _in_sight(ground, here.hips, target)[0]
    staying = float(stay.effort[0] + _askew(target, here.heading)[0]) if can_stay else math.inf
    if can_stay and (here.seated or staying < _SETTING_OFF):
        yield None, Posture(*stay.postures[0].tolist())
        return
    floors, headings = _candidates(context, ground, root, target)
    if not on_top:
        below = (
            floors[:, 2] < (target.point[2] if target.level is None else target.level) - _KNEE_HIGH
        )
        floors, headings = floors[below], headings[below]
    offsets = floors - root
    travel = _PER_METRE * np.abs(to_planar(offsets)) + _PER_LEVEL * np.abs(offsets[:, 2])
    coming = heading_of(complex(to_planar(target.point - root)))
    turn = _PER_TURN * np.abs(wrap(headings - coming))
    cost = _SETTING_OFF + travel + turn + _askew(target, headings)
    upright = Footing(floors, headings) if here.seated else here
    hips = floors + Z * (context.body.joints["hips"][2] - upright.sunk)
    order = np.argsort(cost + _PER_METRE * np.abs(to_planar(target.point - floors)), kind="stable")
    found: list[tuple[float, MoveTo | None, Floats]] = []
    if can_stay:
        found.append((staying, None, stay.postures[0]))
    for tried in np.split(order, range(_BATCH, len(order), _BATCH)):
        batch = tried
        if not ground.is_flat and len(batch):
            batch = batch[has_room(context, ground, floors[batch])]
            batch = batch[_in_sight(ground, hips[batch], target)]
        if not len(batch):
            continue
        footing = replace(upright, hips=hips[batch], heading=headings[batch])
        reaches = _solved(context, timeline, target, footing, now)
        for row, effort, posture in zip(batch, reaches.effort, reaches.postures, strict=True):
            place = timeline.base.scene_point(floors[row], now)
            move = MoveTo(place, heading=math.degrees(headings[row]))
            found.append((cost[row] + effort, move, posture))
        if len(found) >= len(_DISTANCES) and reaches.miss.min() < REACHED:
            break
    for _, best, posture in sorted(found, key=lambda one: one[0]):
        yield best, Posture(*posture.tolist())


def _askew(target: Target, headings: Floats) -> Floats:
    if not target.headings:
        return np.zeros(len(headings))
    return np.asarray(_PER_RADIAN * np.abs(wrap(headings[:, None] - target.headings)).min(axis=1))


def _candidates(
    context: Context, ground: GroundQuery, root: Floats, target: Target
) -> tuple[Floats, Floats]:
    """(n, 3) points on the floors round a target, and the heading at each."""
    direct = heading_of(complex(to_planar(target.point - root)))
    headings = np.r_[direct + _HEADINGS, target.headings].repeat(len(_DISTANCES))
    aside = np.mean([1 - 2 * side for side in target.sides]) * context.body.joints["upper_arm.L"][0]
    local = np.interp(target.point[2] - root[2], *_ASIDE) * aside - 1j * np.resize(
        _DISTANCES + max(target.radius - _CLEAR_SIGHT, 0), len(headings)
    )
    places = to_planar(target.point) - local * phasor(headings)
    level = target.point[2] if target.level is None else target.level
    under, depth, beside = _STOREY
    below = ground.heights(from_planar(places, level - under), depth)
    if ground.is_level:
        below = ground.heights(from_planar(places, root[2] + under), depth)
    level_with = ground.heights(from_planar(places, level + beside), beside + under)
    floors = from_planar(np.tile(places, 2), np.r_[below, level_with])
    known = np.isfinite(floors[:, 2])
    return floors[known], np.tile(headings, 2)[known]


def has_room(context: Context, ground: GroundQuery, floors: Floats) -> Mask:
    """Whether a body can stand on each of (n, 3) points, with floor under both feet."""
    tall = context.body.height - _KNEE_HIGH
    ring = (floors[:, None] + np.r_[_AROUND * _BODY_RADIUS, [0 * Z]] + _KNEE_HIGH * Z).reshape(
        -1, 3
    )
    blocked = np.isfinite(ground.cast(ring, np.tile(Z, (len(ring), 1)), tall)[0])
    blocked |= np.isnan(ground.heights(ring, 2 * _KNEE_HIGH))
    spokes = (floors[:, None] + Z * np.array([_KNEE_HIGH, tall / 2, tall])[:, None]).reshape(-1, 3)
    walls = ground.cast(
        spokes.repeat(len(_AROUND), axis=0), np.tile(_AROUND, (len(spokes), 1)), _BODY_RADIUS
    )[0]
    hits = np.hstack([part.reshape(len(floors), -1) for part in (blocked, np.isfinite(walls))])
    return np.asarray(~hits.any(axis=1))


def _in_sight(ground: GroundQuery, hips: Floats, target: Target) -> Mask:
    """Whether nothing hides the point, from the shoulders' height or from its own."""
    seen = np.zeros(len(hips), bool)
    for origins in (hips + Z * _SHOULDERS, from_planar(to_planar(hips), target.point[2])):
        offsets = target.point - origins
        lengths = np.linalg.norm(offsets, axis=1)
        free = ground.cast(origins, unit(offsets), float(lengths.max(initial=0)))[0]
        seen |= free > lengths - _CLEAR_SIGHT
    return seen
