"""Takes a swinging arm to a palm on a surface, by inverse kinematics."""

from typing import TypeAlias

import numpy as np

from ..arrays import Floats, Ints
from ..body import SIDES, Body
from .limb import solve_limb
from .rotations import cross, dot, euler, square_to, swing_between, unit
from .signals import clamp, mix, saturate, wrap
from .space import raised

Channels: TypeAlias = dict[str, Floats]
Turns: TypeAlias = dict[str, Floats]
"""Rotations by role; those of a limb's part are under its bare name, as (2, frames, 3, 3)."""

FULL_REACH = 0.97
"""The share of its length that an arm is ever stretched to."""
SHRUG = 0.05
"""Metres that a collarbone adds to a long reach."""
_UP = np.array([0.0, 0.0, 1.0])


def wrist_for(
    body: Body, palm: Floats, normal: Floats, shoulder: Floats, ways: tuple[Floats, int]
) -> tuple[Floats, Floats]:
    """Where the wrist is and where the fingers point; `ways` is the heading and the side.

    They carry on the line of the arm as far as the surface lets them: up a wall, out to the side
    low down on it, and onward along a rail.
    """
    heading, side = ways
    ahead_and_out = raised((0.3 * (1 - 2 * side) - 0.7j) * np.exp(1j * heading), 0.62)
    fingers = square_to(1.4 * unit(palm - shoulder) + ahead_and_out, normal)
    return palm + body.palm[1] * normal - body.palm[0] * fingers, fingers


def reach_out(body: Body, channels: Channels, turns: Turns, side: int, frames: Ints) -> None:
    """Bring one arm's free rotations, on some frames, towards its palm's place."""
    name, weight = SIDES[side], clamp(channels["touch"][side, frames])[:, None]
    palm, normal = channels["palm"][:, side, frames].T, unit(channels["normal"][:, side, frames].T)
    lengths = (
        body.length(f"upper_arm.{name}", f"forearm.{name}"),
        body.length(f"forearm.{name}", f"hand.{name}"),
    )
    upper, forearm, hand = (turns[part][side, frames] for part in ("upper_arm", "forearm", "hand"))
    shoulder = _shoulder(body, channels["hips"].T[frames], turns, side, frames)
    wrist, fingers = wrist_for(body, palm, normal, shoulder, (channels["chest"][0, frames], side))
    if f"shoulder.{name}" in body.joints:
        collar = turns["shoulder"][side, frames]
        bone = collar @ (body.joints[f"upper_arm.{name}"] - body.joints[f"shoulder.{name}"])
        short = np.sqrt(dot(wrist - shoulder, wrist - shoulder)) - 0.85 * sum(lengths)
        pull = (
            unit(wrist - shoulder)
            * weight
            * 1.4
            * SHRUG
            * np.tanh(np.maximum(short, 0) / SHRUG) ** 2
        )
        shrug = swing_between(unit(bone), unit(bone + pull))
        turns["shoulder"][side, frames] = shrug @ collar
        shoulder += (shrug @ bone[..., None])[..., 0] - bone
    free = -lengths[0] * upper[..., 2] - lengths[1] * forearm[..., 2]
    # The hand comes in from off the surface, on a slightly bowed path.
    reach = mix(free, wrist - shoulder, weight)
    near, far = (np.sqrt(dot(end, end)) for end in (free, wrist - shoulder))
    arc = mix(near, far, weight)
    reach = mix(reach, arc * unit(reach), 0.5) + 0.16 * weight * (1 - weight) * normal
    reach = _within(
        reach, mix(1.0, FULL_REACH, weight) * sum(lengths), 0.012 * weight * sum(lengths)
    )
    # The arm as it is now, and as it will rest: the wrist is blended between its own two ends.
    reaches, weights = np.array([reach, wrist - shoulder]), np.array([weight, 1 + 0 * weight])
    along = unit(reaches)
    # The elbow keeps its own direction as the arm rises, and sags; the two can never cancel.
    elbow = (swing_between(unit(free), along) @ unit(cross(upper[..., 0], free))[..., None])[..., 0]
    elbow = square_to(elbow - 0.85 * weights * _UP, along)
    (new_upper, _), (new_forearm, rested) = solve_limb(reaches, cross(along, elbow), lengths, -1)
    back = (1 - 2 * side) * normal
    resting = np.stack([back, cross(-fingers, back), -fingers], axis=-1)
    free_wrist, resting_wrist = forearm.swapaxes(-1, -2) @ hand, rested.swapaxes(-1, -2) @ resting
    roll, wrist_turn = _wrist(free_wrist, resting_wrist, weight, 1 - 2 * side)
    turns["upper_arm"][side, frames] = new_upper
    turns["forearm"][side, frames] = new_forearm @ roll
    turns["hand"][side, frames] = new_forearm @ wrist_turn


def _wrist(free: Floats, resting: Floats, weight: Floats, sign: int) -> tuple[Floats, Floats]:
    """The forearm's share of the roll, and the hand's whole turn, between two wrists.

    Bend and roll are blended apart: together they can near a half turn, which has no shortest way.
    """
    rolls = []
    for turn in (free, resting):
        unbent = swing_between(_UP, turn[..., 2]).swapaxes(-1, -2) @ turn
        # A forearm rolls much further palm down than palm up.
        rolls.append(wrap(np.arctan2(unbent[:, 1, 0], unbent[:, 0, 0]) + 1.7 * sign) - 1.7 * sign)
    added, zero = (rolls[1] - rolls[0]) * weight[:, 0], np.zeros(len(free))
    bend = swing_between(_UP, unit(mix(free[..., 2], resting[..., 2], weight)))
    return euler(added / 2, zero, zero), bend @ euler(rolls[0] + added, zero, zero)


def _within(reach: Floats, longest: Floats, give: Floats) -> Floats:
    """Shortened to a limit that it meets softly."""
    span = np.sqrt(dot(reach, reach))
    allowed = longest - give + saturate(np.maximum(span - longest + give, 0), give)
    return np.asarray(reach * np.minimum(span, allowed) / (span + 1e-12))


def _shoulder(body: Body, hips: Floats, turns: Turns, side: int, frames: Ints) -> Floats:
    position, role = hips.copy(), f"upper_arm.{SIDES[side]}"
    while (parent := body.parents[role]) is not None:
        turn = turns["shoulder"][side] if parent.startswith("shoulder") else turns[parent]
        position += turn[frames] @ (body.joints[role] - body.joints[parent])
        role = parent
    return position
