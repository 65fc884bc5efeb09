"""Beats that open and shut doors."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...beats import Close, Follow, MoveTo, Open, PickUp, Sit
from ...errors import InputError
from ...math.filters import RATE, smooth
from ...math.interpolation import lerp, smoothstep
from ...math.planar import from_planar, to_planar
from ...math.vectors import Z
from ...terrain.routes import Unreachable
from ..data.context import Context
from ..data.goals import HandGoal, HandPath, ReachGoal
from ..data.holding import DoorGoal
from ..data.leaf import Leaf, leaf_of
from ..data.props import free_hands, handlings_of, hands_full, prop_named, prop_place, to_solver
from ..data.reach import Posture
from ..data.timeline import Timeline
from ..trajectory.navigation import ground_point, route_between
from .door_plans import LEAST_OPEN, SLID_OPEN, DoorPlan, first_with_room, plans_for, widest_swing
from .handler import BeatCall
from .locomotion import stand_until, walk_to
from .reach import REACHED, Target, contact_tick, posture_at, reach_ticks, walk_in_time
from .touch import let_go

_UNLATCHING, _SWINGING = 14, 100
"""Ticks in which the handle is turned, and in which a leaf goes all its way."""
_EASING = 16
"""Ticks each way over which a leaf that waits for the body gathers and loses its speed."""
_FOOT_LAG = 24
"""Ticks by which the last foot follows a body that steps back."""
_EARLY = 22
"""Ticks before the body stops that the hand sets out."""
_CLEARANCE, _RETREAT_SPEED = 0.37, 0.7
"""Metres that a moving leaf keeps from the middle of the body, and m/s of stepping clear."""
_HELD_SHARES = (0.15, 0.3, 0.4, 0.55, 0.75, 1.0)
"""Shares of its way at which the hand may let the leaf swing on by itself."""
_MOST_BOW, _MOST_PUSHING_BOW = 0.42, 0.52
"""Radians. Nobody bows further than this after a door, or while walking through it."""
_MOVES_ON = 0.22
"""The share of its way that a leaf has left when the next beat may start."""
_SETTING_OFF, _MOST_FOLLOWED = 15, 0.25
"""Ticks until a walk gets under way, and metres of it for which the hand keeps pushing."""
_GRIP, _SHUT, _THROUGH = 1.9, 0.03, 0.75
"""The fingers' curl; the opening under which a door is shut; metres that are well past it."""


class Door(NamedTuple):
    """A door as a character will find it."""

    name: str
    leaf: Leaf
    opening: float
    still: float
    """The tick from which nobody else is moving it."""
    side: int
    """The sign of the leaf's own y on the side that the character comes from."""

    @property
    def is_open(self) -> bool:
        return abs(self.opening) > (0.7 * self.leaf.width if self.leaf.slides else 0.9 * LEAST_OPEN)


def open_door(context: Context, timeline: Timeline, beat: Open, call: BeatCall) -> float:
    door, end = door_ahead(context, timeline, str(beat.object), beat.swing), float(timeline.now)
    if not door.is_open:
        plan = opening_plan(context, timeline, door, beat.swing, call.index)
        end = _work(context, timeline, door, plan, beat, call.index)
    if not beat.close:
        return end
    stand_until(context, timeline, end)
    leaf, room = door.leaf, _THROUGH
    opening = door_ahead(context, timeline, door.name, beat.swing).opening
    if leaf.slides or opening * door.side < 0:
        beyond = leaf.place(complex(leaf.width / 2, -door.side * room))
        # On to where it is shut from, so as not to stop twice.
        behind = door._replace(opening=opening, side=-door.side)
        with suppress(InputError):
            beyond = np.array(_closing_plan(context, timeline, behind, call.index).stand)
        walk_to(context, timeline, _move_to(timeline, leaf, complex(beyond), None), call.index)
    door = door_ahead(context, timeline, door.name, beat.swing)._replace(side=-door.side)
    plan = _closing_plan(context, timeline, door, call.index)
    return _work(context, timeline, door, plan, Close(door.name, beat.hand), call.index)


def close_door(context: Context, timeline: Timeline, beat: Close, call: BeatCall) -> float:
    door = door_ahead(context, timeline, str(beat.object), "auto")
    if abs(door.opening) < _SHUT:
        timeline.warn(
            f"Beat {call.index + 1} finds '{door.name}' shut already. A door counts as shut where "
            "it stands on the first frame, so open it with a beat or with keys."
        )
        return timeline.now
    plan = _closing_plan(context, timeline, door, call.index)
    return _work(context, timeline, door, plan, beat, call.index)


def door_ahead(context: Context, timeline: Timeline, name: str, swing: str) -> Door:
    prop, space, here = prop_named(context, name), context.space, timeline.trajectory.point()
    inward = to_solver(context, timeline, timeline.now)
    leaf = leaf_of(prop, inward)
    middle = complex(leaf.place(leaf.width / 2 + 0j))
    way, speed = to_planar(here[None]), timeline.parameters.at(timeline.now).walk_speed
    if abs(middle - way[0]) > 2 * leaf.width:
        with suppress(InputError):
            doorway = ground_point(timeline, from_planar(middle, leaf.bottom), "")
            way = to_planar(space.inward(route_between(context, timeline, here, doorway).points))
    across = leaf.own(way).imag
    side = int(math.copysign(1, next(iter(across[np.abs(across) > _SHUT][::-1]), across[0])))
    still = timeline.now + RATE * np.abs(np.diff(np.append(way, middle))).sum() / speed
    arrival, ends = space.frame_at(still), [-math.inf]
    ends += [one.last_frame for one in handlings_of(context, timeline, name, arrival)]
    ends += [move.last_frame for move in prop.moves if move.first_frame <= arrival]
    rest = space.tick_at(max(ends))
    motion = prop_place(context, timeline, name, max(still, rest)) @ np.linalg.inv(inward)
    has_turned = abs(leaf.opening_of(motion)) > _SHUT
    has_slid = not has_turned and np.abs(motion[:2, 3]).max() > _SHUT
    slides = has_slid or swing == "slide"
    slides |= swing == "auto" and not has_turned and (prop.door == "sliding" or not leaf.can_swing)
    leaf = replace(leaf, slides=slides)
    return Door(name, leaf, leaf.opening_of(motion), rest, side)


def opening_plan(
    context: Context, timeline: Timeline, door: Door, swing: str, index: int
) -> DoorPlan:
    leaf, ground = door.leaf, timeline.base.ground(timeline.now)
    what = f"Beat {index + 1} cannot open '{door.name}'"
    if leaf.slides:
        return _plan(context, timeline, door, -SLID_OPEN * leaf.width, what)
    if not leaf.can_swing:
        raise InputError(
            f"{what}: its origin is not at an edge, so it has no hinge. Move the origin to the "
            "hinge, or set swing to slide."
        )
    ways = {"push": [-door.side], "pull": [door.side]}.get(swing, [-door.side, door.side])
    if abs(door.opening) > _SHUT:
        ways = [int(math.copysign(1, door.opening))]
    elif swing == "auto" and (earlier := [d for d in timeline.goals.doors if d.name == door.name]):
        ways = [int(math.copysign(1, leaf.opening_of(earlier[0].motion[-1])))]
    swings = [widest_swing(ground, leaf, way) for way in ways]
    for way, widest in zip(ways, swings, strict=True):
        if widest >= LEAST_OPEN:
            return _plan(context, timeline, door, way * widest, what)
    raise InputError(
        f"{what}: it meets the set after {math.degrees(max(swings)):.0f}°. Clear its swing, or "
        "open it the other way."
    )


def _closing_plan(context: Context, timeline: Timeline, door: Door, index: int) -> DoorPlan:
    return _plan(context, timeline, door, 0.0, f"Beat {index + 1} cannot close '{door.name}'")


def _plan(context: Context, timeline: Timeline, door: Door, end: float, what: str) -> DoorPlan:
    ground, plans = (
        timeline.base.ground(timeline.now),
        plans_for(door.leaf, door.side, door.opening, end),
    )
    if plan := first_with_room(context, ground, plans, door.leaf.bottom):
        return plan
    raise InputError(
        f"{what}: there is no room to stand clear of it. Free the floor in front of it."
    )


def approach_of(timeline: Timeline, door: Door, plan: DoorPlan) -> MoveTo:
    return _move_to(timeline, door.leaf, plan.stand, plan.heading)


def _move_to(timeline: Timeline, leaf: Leaf, place: complex, heading: float | None) -> MoveTo:
    point = timeline.base.scene_point(from_planar(place, leaf.bottom), timeline.now)
    return MoveTo(point, heading=None if heading is None else math.degrees(heading))


def _work(
    context: Context, timeline: Timeline, door: Door, plan: DoorPlan, beat: Open | Close, index: int
) -> float:
    """Walk up, take the handle and move the leaf. Returns the tick for the next beat."""
    began, leaf, params = timeline.now, door.leaf, timeline.parameters.at(timeline.now)
    what = f"Beat {index + 1} cannot {'open' if plan.opening else 'close'} '{door.name}'"
    side, reaching = _hand(timeline, door, plan, beat.hand, what), RATE * params.touch_reach_time
    move = approach_of(timeline, door, plan)
    try:
        walk_in_time(context, timeline, move, index, beat.contact_frame, reaching - _EARLY)
    except Unreachable as error:
        error.problems = (f"{what}: it cannot get near.", *error.problems)
        raise
    earliest = max(timeline.now + reaching - _EARLY, began + reaching, door.still)
    contact = round(contact_tick(context, earliest, index, beat.contact_frame))
    stand_until(context, timeline, contact)
    if plan.retreat is not None:
        back = _move_to(timeline, leaf, plan.retreat, plan.last_heading)
        speed, facing = context.space.real_speed(_RETREAT_SPEED), math.degrees(plan.heading)
        walk_to(context, timeline, replace(back, straight=True, speed=speed, facing=facing), index)
    shares = _progress(timeline, door, plan, contact)
    openings = lerp(door.opening, plan.opening, shares)
    path = _hand_path(timeline, leaf, plan.face, openings, contact)
    is_pushed = plan.retreat is None and plan.opening and not leaf.slides
    follows = is_pushed and _walks_on(context, beat, index)
    # The walk is not planned yet, so the reach allows for how far it will have got.
    walked = np.maximum(np.arange(len(shares)) - _UNLATCHING - _SETTING_OFF, 0) / RATE
    walked = np.minimum(params.acceleration / 2 * walked**2, _MOST_FOLLOWED) * bool(follows)
    advance = from_planar(-1j * np.exp(1j * plan.heading) * walked, 0.0)
    held = _hold(context, timeline, path, shares, advance, (side, contact, reaching), what)
    inward = to_solver(context, timeline, contact)
    motion = np.linalg.inv(inward) @ leaf.motion(openings - door.opening) @ inward
    goal = DoorGoal(door.name, contact, motion, bool(plan.opening), side, path.palm[0])
    timeline.goals.doors.append(goal)
    free = _UNLATCHING if follows else max(int(np.searchsorted(shares, 1 - _MOVES_ON)), held)
    return max(contact + free, timeline.now)


def _walks_on(context: Context, beat: Open | Close, index: int) -> bool:
    """Whether a walk follows at once: to close the door behind, or as this beat or the next."""
    beats = context.shot.beats[index : index + 2]
    following = beats[1:] if beats and isinstance(beats[0], Open) else beats
    walks = any(isinstance(one, MoveTo | Follow | Sit | PickUp) for one in following)
    return walks or (isinstance(beat, Open) and beat.close)


def _hand(timeline: Timeline, door: Door, plan: DoorPlan, wanted: str, what: str) -> int:
    """By default the one on the side that the handle is on, half way through its first move."""
    middle = door.leaf.place(door.leaf.handle[0] + 0j, lerp(door.opening, plan.opening, 0.15))
    left = ((middle - plan.stand) * np.exp(-1j * plan.heading)).real
    free = free_hands(timeline, timeline.now)
    side = {"left": 0, "right": 1}.get(wanted, free[0] if len(free) == 1 else int(left < 0))
    if side not in free:
        raise hands_full(timeline, what, (side,))
    return side


def _progress(timeline: Timeline, door: Door, plan: DoorPlan, contact: int) -> Floats:
    """The share of its way that the leaf has gone on each tick: as soon as the body is clear."""
    span = max(_SWINGING, timeline.now - contact)
    lag = _FOOT_LAG * (abs(plan.opening) > abs(door.opening))
    ticks, tried = np.arange(_UNLATCHING + span + lag + 2 * _EASING), np.linspace(0, 1, 41)
    places = timeline.trajectory.window(contact - lag, contact - lag + len(ticks)).place
    gaps = door.leaf.distance(places[:, None], lerp(door.opening, plan.opening, tried))
    is_clear = np.minimum.accumulate(gaps >= min(_CLEARANCE, gaps[0, 0], gaps[-1].min()), axis=1)
    safe = np.minimum.accumulate(tried[np.maximum(is_clear.sum(axis=1) - 1, 0)][::-1])[::-1]
    wanted = smoothstep(ticks, _UNLATCHING + _EASING / 2, _UNLATCHING + span)
    shares = smooth(np.minimum(wanted, safe), _EASING) * smoothstep(ticks, 0, _UNLATCHING)
    return np.asarray(shares[: np.searchsorted(shares, shares[-1] - 1e-9) + 1] / shares[-1])


def _hand_path(timeline: Timeline, leaf: Leaf, face: int, openings: Floats, start: int) -> HandPath:
    """Palm down on the handle, with the fingers half way between the door's way and the arm's."""
    x, out, height = leaf.handle
    handle = leaf.place(complex(x, face * out), openings)
    into = (leaf.place(x + 0j, openings) - handle) / out
    arm = handle - timeline.trajectory.window(start, start + len(openings)).place
    pointing = arm / np.abs(arm) + 0.6 * into
    pointing = from_planar(pointing / np.abs(pointing), 0.0)
    return HandPath(from_planar(handle, height), np.tile(Z, (len(handle), 1)), pointing)


def _hold(
    context: Context,
    timeline: Timeline,
    path: HandPath,
    shares: Floats,
    advance: Floats,
    hand: tuple[int, int, float],
    what: str,
) -> int:
    """Keep a hand on the handle for as long as it is in easy reach, and return those ticks.

    `hand` is the side, the tick of the contact, and the ticks that the reach takes. `advance`
    is how far the body will be beyond the end of its trajectory on each tick.
    """
    (side, contact, reaching), wrists = hand, path.wrist(context.body) - advance
    seconds = timeline.parameters.at(contact).touch_release_time

    def posture(row: int) -> tuple[Posture, float]:
        target = Target(
            path.palm[row] - advance[row],
            (side,),
            lambda hips, _: np.tile(wrists[row], (len(hips), 1, 1)),
        )
        return posture_at(context, timeline, target, contact + row)

    first, miss = posture(0)
    if miss > _SHUT:
        raise InputError(f"{what}: its handle is out of reach. Lower it, or check the door's size.")
    held, last, most = 0, first, _MOST_PUSHING_BOW if advance.any() else _MOST_BOW
    for row in np.searchsorted(shares, _HELD_SHARES).tolist():
        later, miss = posture(row)
        if held and (miss > REACHED or later.lean > max(most, first.lean)):
            break
        held, last = row, later
    start, moving, release = contact - reaching, contact + _UNLATCHING, contact + held
    let_go(timeline, start, (side,))
    timeline.goals.hands.append(
        HandGoal(side, start, contact, release, path.palm[0], Z, path=path, curl=_GRIP)
    )
    end = release + reach_ticks(timeline, last, seconds)
    timeline.goals.reaches += [
        ReachGoal(start, contact, moving, release, first, (side,), path.palm[0]),
        ReachGoal(moving, release, release, end, last, (side,), path.palm[held] + Z / 2),
    ]
    return held
