"""Takes a swinging arm to a palm on a surface, by inverse kinematics."""

import numpy as np

from ...arrays import Floats, Ints
from ...body import SIDES
from ...math.interpolation import clamp, lerp, saturate, smoothstep
from ...math.planar import from_planar, phasor, wrap
from ...math.rotations import euler, swing_between
from ...math.two_bone_ik import two_bone_ik
from ...math.vectors import Z, cross, dot, square_to, unit
from ...pose import Pose
from ..data.context import Context
from ..data.curves import Curves
from ..data.goals import HandPath
from ..data.kinematics import FULL_REACH, MOST_SHRUG, SHRUG
from ..data.timeline import Timeline

_SHRUG_FROM = 0.85
"""The share of its length past which an arm pulls its collarbone along."""
_BOW = 0.16
"""Four times the metres by which a hand's path bows away from the surface, halfway there."""
_RISE_FIRST = 1.1
"""The same, per metre that it rises to the top of something, so that it clears the edge."""
_SHOULDER_ROOM = 0.26
"""Metres by which a wrist passes the shoulder on its way up."""
_PAST_SHOULDER = (0.8, 0.6)
"""The side on which it passes, outward and ahead: straight ahead there may be a wall."""
_SOFT_LIMIT = 0.012
"""The share of an arm's length over which it eases into its full reach."""
_ELBOW_SAG = 0.85
"""The pull of gravity on the elbow's direction, against 1 for the way that it points already."""
_ROLL_MIDDLE, _ROLL_RANGE = 1.7, 2.1
"""Radians, palm down, of the middle of a forearm's range of roll, and from there to either end."""
_ON_ITS_WAY = (1.0, 0.6)
"""Weights between which a hand stops needing its exact place."""


def hand_ik(context: Context, timeline: Timeline, curves: Curves, pose: Pose) -> None:
    for side, weight in enumerate(curves["touch"]):
        if len(frames := np.flatnonzero(weight > 1e-6)):
            _reach(pose, curves, side, frames)
            curl = pose.finger_curl[:, side]
            curl[:] = lerp(curl, curves["grip"][side], clamp(weight))


def _reach(pose: Pose, curves: Curves, side: int, frames: Ints) -> None:
    """Bring one arm's free rotations, on some frames, towards its palm's place."""
    body, name, weight = pose.body, SIDES[side], clamp(curves["touch"][side, frames])[:, None]
    palm, normal = curves["palm"][:, side, frames].T, unit(curves["normal"][:, side, frames].T)
    lengths = (
        body.length(f"upper_arm.{name}", f"forearm.{name}"),
        body.length(f"forearm.{name}", f"hand.{name}"),
    )
    upper, forearm, hand = (
        pose.rotation(f"{part}.{name}")[frames] for part in ("upper_arm", "forearm", "hand")
    )
    shoulder = _position(pose, f"upper_arm.{name}", frames)
    fingers = square_to(curves["pointing"][:, side, frames].T, normal)
    wrist = HandPath(palm, normal, fingers).wrist(body)
    if f"shoulder.{name}" in body.joints:
        collar = pose.rotation(f"shoulder.{name}")[frames]
        bone = collar @ (body.joints[f"upper_arm.{name}"] - body.joints[f"shoulder.{name}"])
        short = np.sqrt(dot(wrist - shoulder, wrist - shoulder)) - _SHRUG_FROM * sum(lengths)
        pull = weight * MOST_SHRUG * np.tanh(np.maximum(short, 0) / SHRUG) ** 2
        shrug = swing_between(unit(bone), unit(bone + pull * unit(wrist - shoulder)))
        pose.rotation(f"shoulder.{name}")[frames] = shrug @ collar
        shoulder += (shrug @ bone[..., None])[..., 0] - bone
    free = -lengths[0] * upper[..., 2] - lengths[1] * forearm[..., 2]
    beside = complex((1 - 2 * side) * _PAST_SHOULDER[0], -_PAST_SHOULDER[1])
    past = from_planar(beside * phasor(curves["heading"][frames]), 0.0)
    reach = _on_the_way(free, wrist - shoulder, weight, normal, past)
    reach = _within(
        reach, lerp(1.0, FULL_REACH, weight) * sum(lengths), _SOFT_LIMIT * weight * sum(lengths)
    )
    # The arm as it is now, and as it will rest: the wrist is blended between its own two ends.
    reaches, weights = np.array([reach, wrist - shoulder]), np.array([weight, 1 + 0 * weight])
    along = unit(reaches)
    # The elbow keeps its own direction as the arm rises, and sags; the two can never cancel.
    elbow = (swing_between(unit(free), along) @ unit(cross(upper[..., 0], free))[..., None])[..., 0]
    elbow = square_to(elbow - _ELBOW_SAG * weights * Z, along)
    (new_upper, _), (new_forearm, rested) = two_bone_ik(reaches, cross(along, elbow), lengths, -1)
    back = (1 - 2 * side) * normal
    resting = np.stack([back, cross(-fingers, back), -fingers], axis=-1)
    free_wrist, resting_wrist = forearm.swapaxes(-1, -2) @ hand, rested.swapaxes(-1, -2) @ resting
    roll, wrist_turn = _wrist(free_wrist, resting_wrist, weight, 1 - 2 * side)
    pose.rotation(f"upper_arm.{name}")[frames] = new_upper
    pose.rotation(f"forearm.{name}")[frames] = new_forearm @ roll
    pose.rotation(f"hand.{name}")[frames] = new_forearm @ wrist_turn


def _on_the_way(free: Floats, end: Floats, weight: Floats, normal: Floats, past: Floats) -> Floats:
    """From the shoulder to the wrist, part of the way from its swing to its target."""
    halfway, reach = weight * (1 - weight), lerp(free, end, weight)
    rise = np.maximum(end - free, 0)[:, 2:] * np.maximum(normal[:, 2:], 0)
    reach += _RISE_FIRST * halfway * rise * Z
    near, far, middle = (np.sqrt(dot(one, one)) for one in (free, end, (free + end) / 2))
    # A short way is half an arc about the shoulder. A way overhead passes it with a bent arm.
    arc = smoothstep(middle, _SHOULDER_ROOM / 2, 3 / 2 * _SHOULDER_ROOM) / 2
    reach += 4 * halfway * np.maximum(_SHOULDER_ROOM - middle, 0) * past
    reach = lerp(reach, lerp(near, far, weight) * unit(reach), arc)
    return np.asarray(reach + _BOW * halfway * normal)


def _wrist(free: Floats, resting: Floats, weight: Floats, sign: int) -> tuple[Floats, Floats]:
    """The forearm's share of the roll, and the hand's whole turn, between two wrists.

    Bend and roll are blended apart: together they can near a half turn, which has no shortest way.
    """
    rolls = []
    for turn in (free, resting):
        unbent = swing_between(Z, turn[..., 2]).swapaxes(-1, -2) @ turn
        # A forearm rolls much further palm down than palm up.
        roll = wrap(np.arctan2(unbent[:, 1, 0], unbent[:, 0, 0]) + _ROLL_MIDDLE * sign)
        # A hand on its way gives up a roll that no forearm has, before that wraps round.
        lost = smoothstep(np.abs(roll), _ROLL_RANGE, np.pi) * smoothstep(weight[:, 0], *_ON_ITS_WAY)
        rolls.append(roll * (1 - lost) - _ROLL_MIDDLE * sign)
    added, zero = (rolls[1] - rolls[0]) * weight[:, 0], np.zeros(len(free))
    bend = swing_between(Z, unit(lerp(free[..., 2], resting[..., 2], weight)))
    return euler(added / 2, zero, zero), bend @ euler(rolls[0] + added, zero, zero)


def _within(reach: Floats, longest: Floats, give: Floats) -> Floats:
    """Shortened to a limit that it meets softly."""
    span = np.sqrt(dot(reach, reach))
    allowed = longest - give + saturate(np.maximum(span - longest + give, 0), give)
    return np.asarray(reach * np.minimum(span, allowed) / (span + 1e-12))


def _position(pose: Pose, role: str, frames: Ints) -> Floats:
    position, joints = pose.hips[frames], pose.body.joints
    while (parent := pose.body.parents[role]) is not None:
        position = position + pose.rotation(parent)[frames] @ (joints[role] - joints[parent])
        role = parent
    return np.asarray(position)
