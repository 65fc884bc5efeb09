"""Two characters shake hands."""

import math

import numpy as np

from ...arrays import Floats
from ...beats import ShakeHands
from ...errors import InputError
from ...math.interpolation import smoothstep
from ...math.planar import TAU, from_planar, to_planar
from ...math.vectors import Z
from ..data.goals import HandGoal, HandPath
from ..data.kinematics import arm_length
from .handler import Party
from .meeting import agreed, come_together
from .reach import Reach, Target, add_reach, contact_tick, posture_at, reach_ticks
from .touch import RETURNED, let_go

_RIGHT = 1
_EXTENT = 0.8
"""Arm lengths from each one's hips ahead to the hands."""
_ABOVE_ELBOW = -0.12
"""Arm lengths from a hanging elbow up to the hands."""
_ACROSS, _DIP = math.radians(16), math.radians(10)
"""How far a hand points to the left of ahead, as its forearm comes from the side, and down."""
_PAST_MIDDLE = 0.1
"""Palm lengths by which each palm's middle is pushed past the other's, thumb web to thumb web."""
_PUMPS, _PUMP = 2.3, 0.05
"""Shakes a second, and arm lengths up and down."""
_GRIPPING = 0.2
"""Seconds at each end in which the hands are joined but still."""
_GRIP = 1.9
_REACHING = 0.65
"""Seconds in which an adult's hand comes up."""
_EARLY = 0.5
"""The share of that which is spent while still arriving."""
_OUT_OF_REACH = 0.03
"""Metres."""


def shake_hands(one: Party[ShakeHands], other: Party[ShakeHands]) -> float:
    parties, fps = (one, other), one.context.space.fps
    arms = np.array([arm_length(it.context.body) * it.context.space.units for it in parties])
    reaching = _REACHING * math.sqrt(max(party.context.space.size for party in parties)) * fps
    frame, began = agreed(one, other, "contact_frame"), max(one.frame, other.frame)
    lead = (1 - _EARLY) * reaching
    arrival = None if frame is None else frame - lead
    met = come_together(one, other, _EXTENT * arms.sum(), agreed(one, other, "at"), arrival)
    earliest = one.context.space.tick_at(max(met + lead, began + reaching))
    contact = one.context.space.frame_at(contact_tick(one.context, earliest, one.index, frame))
    places = np.array([one.place, other.place])
    elbows = [it.context.body.joints["forearm.R"][2] * it.context.space.units for it in parties]
    # Each counts by the other's arm: the shorter has less to spare.
    clasp = arms[::-1] @ (places + Z * (elbows + _ABOVE_ELBOW * arms)[:, None]) / arms.sum()
    seconds = agreed(one, other, "seconds")
    return max(
        _offer_hand(party, partner, clasp, (contact, seconds), _PUMP * arms.min())
        for party, partner in (parties, parties[::-1])
    )


def _offer_hand(
    party: Party[ShakeHands],
    partner: Party[ShakeHands],
    clasp: Floats,
    when: tuple[float, float],
    pump: float,
) -> float:
    """Join hands at a scene point from a frame for some seconds. Returns the frame when done."""
    context, timeline, (frame, seconds) = party.context, party.timeline, when
    body, space = context.body, context.space
    contact = space.tick_at(frame)
    times = np.arange(space.ticks(seconds) + 1) * space.tick
    fading = smoothstep(np.minimum(times, seconds - times), _GRIPPING / 2, 2 * _GRIPPING)
    rise = pump / space.units * fading * np.sin(TAU * _PUMPS * (times - _GRIPPING / 2))
    middle, opposite = timeline.base.inward(np.array([clasp, partner.place]), timeline.now)
    line = complex(to_planar(opposite - timeline.trajectory.point()))
    ahead = line / abs(line) * np.exp(1j * _ACROSS)
    pointing = from_planar(ahead * math.cos(_DIP), -math.sin(_DIP))
    normal = from_planar(-1j * ahead, 0.0)
    palm = middle + from_planar(ahead * _PAST_MIDDLE * body.palm[0], 0.0) + Z * rise[:, None]
    path = HandPath(palm, *(np.tile(way, (len(palm), 1)) for way in (normal, pointing)))
    wrist = path.wrist(body)[0]
    eyes = opposite + Z * partner.context.body.joints["head"][2] * (
        partner.context.space.units / space.units
    )
    # A reach takes the eyes to its target's point, which here is the other's face.
    target = Target(eyes, (_RIGHT,), lambda hips, _: np.tile(wrist, (len(hips), 1, 1)))
    posture, miss = posture_at(context, timeline, target, contact)
    if miss > _OUT_OF_REACH:
        raise InputError(
            f"'{party.name}' cannot reach the hand of '{partner.name}': they differ too much in "
            "size or level. Let them meet on one floor, or use a touch."
        )
    start, leaves = contact - reach_ticks(timeline, posture, _REACHING), contact + len(palm) - 1
    let_go(timeline, start, (_RIGHT,))
    timeline.goals.hands.append(
        HandGoal(_RIGHT, start, contact, leaves, palm[0], normal, path=path, curl=_GRIP)
    )
    upright = add_reach(timeline, target, Reach(start, contact, posture, miss), leaves)
    return space.frame_at(leaves + RETURNED * (upright - leaves))
