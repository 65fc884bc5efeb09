"""Beats that pick a prop up and put it down."""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...beats import PickUp, PutDown
from ...errors import InputError, suggest
from ...math.filters import RATE
from ...math.planar import from_planar, heading_of, phasor, to_planar, wrap
from ...math.vectors import Z
from ...terrain.routes import Unreachable
from ..data.context import Context
from ..data.goals import HandPath
from ..data.holding import FINGERS_CLOSE, Grip, HoldGoal, Placing, turned
from ..data.props import free_hands, hands_full, held_at, prop_motion, prop_named, prop_place
from ..data.timeline import Timeline
from .grips import WIDEST, Shape, grip_on
from .handler import BeatCall
from .locomotion import stand_until
from .reach import Reach, Target, add_reach, footing_at, get_within_reach
from .touch import RETURNED, let_go

HANDS = {"left": (0,), "right": (1,), "both": (0, 1)}
_BODY_MASS, _DENSITY = 75.0, 100.0
"""Kilograms of the reference body, and in a cubic metre of the box round a prop of unknown mass."""
_ONE_HAND_LOAD, _MOST_GUESSED, _MOST_LOAD = 0.06, 0.2, 0.8
"""Shares of the body's weight."""
_OUT_OF_REACH = 0.03
"""Metres of miss that the collarbone still makes up for."""
_RIGHT_HANDED = 0.15
"""Metres left of the middle up to which the right hand is used."""
_EFFORT_TIME = 1.2
"""Seconds that a lift takes longer for a load of the body's own weight."""
_STILL_TICKS, _TRIES = 30, 4
"""For how long a prop must lie still to be taken, and how often it is gone after."""
_DRAWING, _UPRIGHT = 18, 0.15
"""Ticks, and the radians of bow under which a reach counts as one to a shelf."""
_RESTS = 0.03
"""Metres within which there must be a surface under a prop that is put down."""
_AHEAD = (0.42, 0.55, 0.7)
"""Metres ahead of the hips at which a table is looked for."""


def pick_up(context: Context, timeline: Timeline, beat: PickUp, call: BeatCall) -> float:
    name, what = str(beat.object), f"Beat {call.index + 1} cannot pick up '{beat.object}'"
    prop = prop_named(context, name)
    if any(hold.name == name for hold in held_at(timeline, call.tick)):
        raise InputError(f"{what}, which it holds already. Put it down first.")
    for _ in range(_TRIES):
        still = _lies_still(context, timeline, beat)
        shape = Shape(prop, prop_place(context, timeline, name, still))
        load = load_of(context, shape, beat.weight, what)
        sides = hands_for(context, timeline, shape, (beat.hand, load), what)
        target, height = _grasping(context, timeline, shape, sides)
        reach = _reach(context, timeline, target, (call.index, beat.contact_frame), what)
        if (late := math.ceil(still - reach.contact)) > 0:
            reach = replace(reach, start=reach.start + late, contact=reach.contact + late)
            stand_until(context, timeline, reach.contact)
        if np.allclose(prop_place(context, timeline, name, reach.contact), shape.place, atol=1e-4):
            break
    else:
        raise InputError(f"{what}, which keeps moving. Let it rest, or give a contact_frame.")
    footing = footing_at(context, timeline, reach.contact)
    yaws = target.headings if len(sides) == 2 else shape.best_yaws(1)
    yaw = float(grip_yaw(context, shape.base, sides, footing.hips, footing.heading, yaws)[0])
    let_go(timeline, reach.start, sides)
    lift = reach.contact + FINGERS_CLOSE
    upright = add_reach(timeline, target, reach, lift + _drawing(reach), _EFFORT_TIME * load)
    grip, taken = grip_on(shape, sides, yaw, height), Placing(shape.base, yaw)
    timeline.goals.holds.append(
        HoldGoal(name, grip, load, taken, reach.start, reach.contact, upright)
    )
    weigh(timeline, lift, upright)
    return lift + (RETURNED + (1 - RETURNED) * min(load / _MOST_GUESSED, 1)) * (upright - lift)


def put_down(context: Context, timeline: Timeline, beat: PutDown, call: BeatCall) -> float:
    hold = held_for(timeline, beat.object, call, "put down")
    grip, what = hold.grip, f"Beat {call.index + 1} cannot put '{hold.name}' down"
    if beat.at is None:
        point = _surface_ahead(context, timeline, grip)
    else:
        point = timeline.base.goal(np.array(beat.at, float), call.tick)
    if np.isnan(timeline.base.ground(call.tick).heights(point[None] + _RESTS * Z, 2 * _RESTS))[0]:
        timeline.warn(
            f"Beat {call.index + 1} leaves '{hold.name}' with no ground under it. Move the point "
            "onto a surface, or add that surface to the ground."
        )
    target = holding_target(context, grip, point)
    stand_until(context, timeline, _free_to_lower(context, timeline, hold, point))
    reach = _reach(context, timeline, target, (call.index, beat.contact_frame), f"{what} there")
    footing = footing_at(context, timeline, reach.contact)
    yaw = float(grip_yaw(context, point, grip.sides, footing.hips, footing.heading)[0])
    release = reach.contact + FINGERS_CLOSE
    end_hold(
        timeline, hold, (reach.start - _drawing(reach), reach.contact, release), Placing(point, yaw)
    )
    early = replace(
        reach, start=reach.start - _drawing(reach), contact=reach.contact - _drawing(reach)
    )
    upright = add_reach(timeline, target, early, release)
    return release + RETURNED * (upright - release)


def held_for(timeline: Timeline, name: str | None, call: BeatCall, verb: str) -> HoldGoal:
    """The hold of a named prop, or else of the one that was taken last."""
    held = {hold.name: hold for hold in held_at(timeline, call.tick)}
    if not held:
        raise InputError(f"Beat {call.index + 1} has nothing to {verb}. Add a pick_up before it.")
    if name is not None and name not in held:
        raise InputError(f"Beat {call.index + 1} does not hold '{name}'. {suggest(name, held)}")
    return held[name or list(held)[-1]]


def end_hold(
    timeline: Timeline, hold: HoldGoal, times: tuple[float, float, float], left: Placing
) -> None:
    """`times` are those at which it starts to go down, is there, and is let go."""
    holds, (lowering, placed, release) = timeline.goals.holds, times
    holds[holds.index(hold)] = replace(
        hold, lowering=lowering, placed=placed, release=release, left=left
    )
    weigh(timeline, release, release)


def weigh(timeline: Timeline, start: float, end: float) -> None:
    """Let the gait answer to all that is held after a change."""
    load = sum(hold.load for hold in held_at(timeline, end))
    timeline.parameters.burden(load, round(start), round(end - start))


def load_of(context: Context, shape: Shape, kilograms: float | None, what: str) -> float:
    """A prop's share of the character's weight."""
    mass = _BODY_MASS * context.space.size**3
    kilograms = shape.prop.mass if kilograms is None else kilograms
    if kilograms is None:
        return min(_DENSITY * float(shape.size(shape.narrowest).prod()) / _BODY_MASS, _MOST_GUESSED)
    if kilograms > _MOST_LOAD * mass:
        raise InputError(
            f"{what}: it weighs {kilograms:g} kg, and this character lifts "
            f"{_MOST_LOAD * mass:.3g}. Give the beat a lower weight."
        )
    return kilograms / mass


def hands_for(
    context: Context, timeline: Timeline, shape: Shape, wish: tuple[str, float], what: str
) -> tuple[int, ...]:
    """The sides that take a prop. `wish` is the beat's hand, and the load."""
    (hand, load), free = wish, free_hands(timeline, timeline.now)
    if (width := shape.size(shape.narrowest)[0]) > WIDEST:
        units = context.space.units
        raise InputError(
            f"{what}: it is {width * units:.3g} units wide, and the arms span "
            f"{WIDEST * units:.3g}. Make it smaller, or name a smaller object."
        )
    sides = HANDS.get(hand, (0, 1))
    if hand == "auto" and shape.fits_one_hand and load <= _ONE_HAND_LOAD:
        offset = to_planar(shape.base - timeline.trajectory.point())
        aside = (offset * np.exp(-1j * timeline.trajectory.heading())).real
        near_left = aside > _RIGHT_HANDED and abs(offset) < context.body.leg
        sides = free if len(free) == 1 else (0,) if near_left else (1,)
    if not set(sides) <= set(free):
        raise hands_full(timeline, what, sides)
    return sides


def grip_yaw(
    context: Context,
    base: Floats,
    sides: tuple[int, ...],
    hips: Floats,
    headings: Floats,
    choices: tuple[float, ...] = (),
) -> Floats:
    """The heading of the hands at a point, for bodies at (n, 3) places: that of the arms."""
    aside = np.mean([1 - 2 * side for side in sides]) * context.body.joints["upper_arm.L"][0]
    local = to_planar(base - hips) * phasor(-headings) - aside
    yaws = headings + np.arctan2(local.real, np.maximum(-local.imag, 0) + context.body.leg / 8)
    if not choices:
        return np.asarray(yaws)
    offsets = wrap(np.array(choices) - yaws[:, None])
    return np.asarray(yaws + offsets[np.arange(len(yaws)), np.abs(offsets).argmin(axis=1)])


def holding_target(context: Context, grip: Grip, base: Floats) -> Target:
    """To bring a held prop's base to a point."""
    own = HandPath(grip.palm, grip.normal, grip.pointing).wrist(context.body)

    def wrists(hips: Floats, headings: Floats) -> Floats:
        yaws = grip_yaw(context, base, grip.sides, hips, headings)
        return np.asarray(base + turned(own, yaws[:, None]))

    point = base + Z * min(grip.palm[0, 2], grip.size[2])
    return Target(point, grip.sides, wrists, level=base[2], radius=_radius(grip))


def _drawing(reach: Reach) -> float:
    """Ticks more for which a stretch upward is held, while the prop passes the shelf's edge."""
    return _DRAWING * (reach.posture.drop <= 0 and reach.posture.lean < _UPRIGHT)


def _radius(grip: Grip) -> float:
    return float(grip.size[0 if grip.hangs else 1]) / 2


def _grasping(
    context: Context, timeline: Timeline, shape: Shape, sides: tuple[int, ...]
) -> tuple[Target, float]:
    """What the hands reach for, and how high the prop is above the floor."""
    ground, root = timeline.base.ground(timeline.now), timeline.trajectory.point()
    around = shape.base + from_planar(phasor(np.arange(8) * math.pi / 4) * context.body.leg, _RESTS)
    floors = ground.heights(around, context.body.height * 3 / 2)
    height = shape.base[2] - (np.nanmin(floors) if np.isfinite(floors).any() else root[2])
    yaws, coming = shape.best_yaws(len(sides)), heading_of(complex(to_planar(shape.base - root)))
    grips = [grip_on(shape, sides, yaw, height) for yaw in yaws or (coming,)]
    own = np.array([HandPath(g.palm, g.normal, g.pointing).wrist(context.body) for g in grips])

    def wrists(hips: Floats, headings: Floats) -> Floats:
        turns = grip_yaw(context, shape.base, sides, hips, headings, yaws)
        nearest = np.abs(wrap(turns[:, None] - (yaws or coming))).argmin(axis=1)
        return np.asarray(shape.base + turned(own[nearest], turns[:, None]))

    usual = holding_target(context, grips[0], shape.base)
    radius = max(map(_radius, grips))
    return replace(usual, wrists=wrists, headings=yaws, radius=radius), float(height)


def _reach(
    context: Context, timeline: Timeline, target: Target, when: tuple[int, float | None], what: str
) -> Reach:
    try:
        reach = get_within_reach(context, timeline, target, *when)
    except Unreachable as error:
        cause = "it cannot get near."
        if target.point[2] - timeline.trajectory.point()[2] > context.body.height:
            cause = "that is too high to reach. Lower it, or give the character a way up."
        error.problems = (f"{what}: {cause}", *error.problems)
        raise
    if reach.miss > _OUT_OF_REACH:
        high = target.point[2] - timeline.trajectory.point()[2] > context.body.height
        cause, remedy = ("high", "Lower it") if high else ("far", "Move it nearer to an open edge")
        raise InputError(
            f"{what}: that is {reach.miss * context.space.units:.2g} units too {cause} to reach. "
            f"{remedy}, or give the character something to stand on."
        )
    return reach


def _lies_still(context: Context, timeline: Timeline, beat: PickUp) -> float:
    """The first tick from which a prop rests, once the character could have got to it."""
    if beat.contact_frame is not None:
        return context.space.tick_at(beat.contact_frame)
    name, space, now = str(beat.object), context.space, timeline.now
    prop, params = prop_named(context, name), timeline.parameters.at(now)
    frames = [space.first_frame + len(prop.motion), *(move.last_frame for move in prop.moves)]
    away = Shape(prop, prop_place(context, timeline, name, now)).base - timeline.trajectory.point()
    soonest = now + RATE * abs(to_planar(away)) / params.walk_speed
    ticks = np.arange(soonest, max(space.tick_at(max(frames)), soonest) + 2 * _STILL_TICKS)
    motion = prop_motion(context, timeline, name, ticks)
    if context.stage.movers:
        motion = np.linalg.inv(timeline.base.carried(ticks)) @ motion
    moving = np.abs(np.diff(motion, axis=0)).max(axis=(1, 2)) > 1e-6
    for move in prop.moves:
        first, last = (space.tick_at(frame) for frame in (move.first_frame, move.last_frame))
        moving |= (ticks[1:] > first) & (ticks[1:] < last)
    resting = np.convolve(moving, np.ones(_STILL_TICKS), "valid") == 0
    return float(ticks[resting.argmax()])


def _free_to_lower(context: Context, timeline: Timeline, hold: HoldGoal, point: Floats) -> float:
    """A prop that goes back down at once is first lifted all the way."""
    near = abs(to_planar(point - timeline.trajectory.point())) < context.body.leg
    return hold.carried if near else timeline.now


def _surface_ahead(context: Context, timeline: Timeline, grip: Grip) -> Floats:
    """A point in front of the hands: on a table if there is one, and otherwise on the floor."""
    footing = footing_at(context, timeline, timeline.now + 1)
    aside = np.mean([1 - 2 * side for side in grip.sides]) * context.body.joints["upper_arm.L"][0]
    local = aside - 1j * (np.array(_AHEAD) + _radius(grip))
    places = to_planar(footing.hips[0]) + local * phasor(footing.heading)
    floor, top = timeline.trajectory.point()[2], context.body.joints["upper_arm.L"][2]
    ground = timeline.base.ground(timeline.now)
    heights = np.nan_to_num(ground.heights(from_planar(places, floor + top), top + 1), nan=floor)
    # The first of the highest, one place further in where that is as high, to be clear of the edge.
    highest = np.flatnonzero(heights > heights.max() - _RESTS)
    best = highest[min(int(highest[0] > 0), len(highest) - 1)]
    return from_planar(places[best], heights[best])
