"""One character gives a prop to another."""

import math

import numpy as np

from ...arrays import Floats
from ...beats import HandOver
from ...errors import InputError, suggest
from ...math.vectors import Z
from ..data.holding import FINGERS_CLOSE, Grip, HoldGoal, Placing
from ..data.kinematics import arm_length
from ..data.props import held_at, prop_named, prop_place
from .carry import end_hold, grip_yaw, hands_for, holding_target, weigh
from .grips import Shape, grip_on
from .handler import Party
from .meeting import agreed, come_together
from .reach import Reach, add_reach, contact_tick, footing_at, posture_at, reach_ticks
from .touch import RETURNED, let_go

_EXTENT = 0.82
"""Arm lengths from each one's hips ahead to the prop's near side."""
_OFFERING, _TAKING, _BOTH_HOLD = 0.9, 0.35, 0.25
"""Seconds in which an adult holds a thing out, until the other has hold of it, and that both do."""
_OUT_OF_REACH = 0.03
"""Metres."""


def hand_over(one: Party[HandOver], other: Party[HandOver]) -> float:
    giver, taker, hold = _roles(one, other)
    parties, space = (giver, taker), giver.context.space
    arms = np.array([arm_length(it.context.body) * it.context.space.units for it in parties])
    second = space.fps * math.sqrt(max(party.context.space.size for party in parties))
    frame, lead = agreed(one, other, "contact_frame"), (_OFFERING / 2 + _TAKING) * second
    apart = _EXTENT * arms.sum() + hold.grip.size[1] * space.units
    began = max(one.frame, other.frame, space.frame_at(hold.carried))
    met = come_together(one, other, apart, agreed(one, other, "at"), frame and frame - lead)
    earliest = space.tick_at(max(met + lead, began + (_OFFERING + _TAKING) * second))
    contact = space.frame_at(contact_tick(giver.context, earliest, giver.index, frame))
    elbows = [it.context.body.joints["forearm.R"][2] * it.context.space.units for it in parties]
    # Each counts by the other's arm: the shorter has less to spare.
    places = np.array([giver.place, taker.place]) + Z * np.array(elbows)[:, None]
    base = arms[::-1] @ places / arms.sum() - Z * hold.grip.palm[0, 2] * space.units
    offered, lets_go = contact - _TAKING * second, contact + _BOTH_HOLD * second
    given = _give(giver, hold, base, (offered, lets_go), taker.name)
    return max(given, _take(taker, hold, giver.context.space.size, (contact, lets_go), giver.name))


def _roles(
    one: Party[HandOver], other: Party[HandOver]
) -> tuple[Party[HandOver], Party[HandOver], HoldGoal]:
    """Who gives, who takes, and the hold that ends."""
    name = agreed(one, other, "prop")
    held = [
        (giver, taker, hold)
        for giver, taker in ((one, other), (other, one))
        for hold in held_at(giver.timeline, giver.timeline.now)[::-1]
    ]
    if not held:
        raise InputError(f"Beat {one.index + 1} has nothing to hand over. Add a pick_up before it.")
    if name is None and held[0][0] is not held[-1][0]:
        raise InputError(
            f"In beat {one.index + 1} both '{one.name}' and '{other.name}' hold something. "
            "Name the prop that is handed over."
        )
    if found := [entry for entry in held if name in (None, entry[2].name)]:
        return found[0]
    choices = suggest(name, [hold.name for *_, hold in held])
    raise InputError(f"In beat {one.index + 1} nobody holds '{name}'. {choices}")


def _reach(party: Party[HandOver], grip: Grip, base: Floats, tick: float, other: str) -> Reach:
    context, timeline = party.context, party.timeline
    posture, miss = posture_at(context, timeline, holding_target(context, grip, base), tick)
    if miss > _OUT_OF_REACH:
        raise InputError(
            f"'{party.name}' cannot reach the hand of '{other}': they differ too much in size or "
            "level. Let one put the prop down, and the other pick it up."
        )
    return Reach(tick - reach_ticks(timeline, posture, _OFFERING), tick, posture, miss)


def _yaw(party: Party[HandOver], base: Floats, sides: tuple[int, ...]) -> float:
    footing = footing_at(party.context, party.timeline, party.timeline.now)
    return float(grip_yaw(party.context, base, sides, footing.hips, footing.heading)[0])


def _give(
    giver: Party[HandOver], hold: HoldGoal, at: Floats, frames: tuple[float, float], other: str
) -> float:
    """Hold the prop out at a scene point between two frames. Returns the frame when done."""
    context, timeline = giver.context, giver.timeline
    offered, release = map(context.space.tick_at, frames)
    base = timeline.base.inward(at[None], offered)[0]
    reach = _reach(giver, hold.grip, base, offered, other)
    left = Placing(base, _yaw(giver, base, hold.grip.sides))
    end_hold(timeline, hold, (reach.start, offered, release), left)
    upright = add_reach(timeline, holding_target(context, hold.grip, base), reach, release)
    return context.space.frame_at(release + RETURNED * (upright - release))


def _take(
    taker: Party[HandOver], given: HoldGoal, size: float, frames: tuple[float, float], other: str
) -> float:
    """`size` is the giver's. Returns the frame when done."""
    context, timeline, name = taker.context, taker.timeline, given.name
    contact, lift = map(context.space.tick_at, frames)
    shape = Shape(prop_named(context, name), prop_place(context, timeline, name, contact))
    load = given.load * (size / context.space.size) ** 3
    what = f"'{taker.name}' cannot take '{name}'"
    sides = hands_for(context, timeline, shape, ("auto", load), what)
    yaw = _yaw(taker, shape.base, sides)
    grip = grip_on(shape, sides, yaw, float(shape.base[2] - timeline.trajectory.point()[2]))
    reach, lift = (
        _reach(taker, grip, shape.base, contact, other),
        max(lift, contact + FINGERS_CLOSE),
    )
    let_go(timeline, reach.start, sides)
    upright = add_reach(timeline, holding_target(context, grip, shape.base), reach, lift)
    # The lift starts `FINGERS_CLOSE` after the contact, which must be once the giver has let go.
    taken = Placing(shape.base, yaw)
    timeline.goals.holds.append(
        HoldGoal(name, grip, load, taken, reach.start, lift - FINGERS_CLOSE, upright)
    )
    weigh(timeline, lift, upright)
    return context.space.frame_at(lift + RETURNED * (upright - lift))
