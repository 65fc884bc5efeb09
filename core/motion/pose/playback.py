"""Blends the joints of clips over the pose."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats, Ints
from ...body import SIDES
from ...math.interpolation import lerp
from ...math.quaternions import blend_rotations, from_quaternions, to_quaternions
from ...math.two_bone_ik import two_bone_ik
from ...math.vectors import unit
from ...pose import Detail, Pose
from ...rig.channels import Channels
from ...rig.roles import LEG, part_of
from ..data.context import Context
from ..data.curves import Curves
from ..data.playback import Playback, between
from ..data.timeline import Timeline

_LEGS = (*LEG, "toe")
_ON_EDGE, _OVER = np.cos(np.radians(20)), np.cos(np.radians(140))
"""A foot whose side points this far up, or that is turned this far, has no smooth Euler angles."""


def _playing(timeline: Timeline, ticks: Floats) -> Iterator[tuple[Playback, Ints]]:
    for clip in timeline.goals.clips:
        first, last = np.searchsorted(ticks, (clip.start, clip.end))
        if first < last:
            yield clip, np.arange(first, last)


def clip_layer(context: Context, timeline: Timeline, curves: Curves, pose: Pose) -> None:
    """All but the legs. Joints blend against their parents, so that limbs move in arcs."""
    roles, parents = pose.body.roles, pose.body.parents
    for clip, frames in _playing(timeline, curves["tick"]):
        ticks, before = curves["tick"][frames], pose.rotations[frames]
        weight, turns, after = clip.weight(ticks), clip.turns_at(ticks), before.copy()
        for index, role in enumerate(roles):
            if part_of(role) in _LEGS:
                continue
            if (parent := parents[role]) is None:
                after[:, 0] = blend_rotations(before[:, 0], turns[:, 0], weight * clip.mask[0])
                continue
            local = before[:, roles.index(parent)].swapaxes(1, 2) @ before[:, index]
            if clip.mask[index]:
                wanted = local @ turns[:, index] if clip.adds[index] else turns[:, index]
                local = blend_rotations(local, wanted, weight)
            after[:, index] = after[:, roles.index(parent)] @ local
        pose.rotations[frames] = after


def clip_legs(context: Context, timeline: Timeline, curves: Curves, pose: Pose) -> None:
    """Turn the solved knees to point as the clip's do. Hips and ankles stay."""
    body = pose.body
    for clip, frames in _playing(timeline, curves["tick"]):
        if clip.legs is None:
            continue
        ticks = curves["tick"][frames]
        weight, turns = clip.weight(ticks), clip.turns_at(ticks)
        for number, side in enumerate(SIDES):
            thigh, shin, foot = (body.roles.index(f"{part}.{side}") for part in LEG)
            lengths = context.limbs.thigh[number, 0], context.limbs.shin[number, 0]
            upper, lower = pose.rotations[frames, thigh], pose.rotations[frames, shin]
            reach = -lengths[0] * upper[..., 2] - lengths[1] * lower[..., 2]
            played = turns[:, 0] @ turns[:, thigh]
            hinge = lerp(upper[..., 0], played[..., 0], weight[:, None])
            pose.rotations[frames, thigh], pose.rotations[frames, shin] = two_bone_ik(
                reach, hinge, lengths, 1
            )
            played = played @ turns[:, shin] @ turns[:, foot]
            left = np.cos(np.arctan2(played[:, 1, 0], played[:, 0, 0]) - pose.heading[frames])
            odd = (np.abs(played[:, 2, 0]) > _ON_EDGE) | (np.minimum(played[:, 2, 2], left) < _OVER)
            odd &= (weight == 1) & (curves["planted"][number, frames] < 0.5)
            pose.rotations[frames[odd], foot] = played[odd]
            if f"toe.{side}" in body.joints:
                toe = body.roles.index(f"toe.{side}")
                pose.rotations[frames[odd], toe] = (played @ turns[:, toe])[odd]


def clip_details(timeline: Timeline, curves: Curves, pose: Pose) -> tuple[Detail, ...]:
    """The fingers and other bones of the clips. A hand that touches keeps its own fingers."""
    details, hands = [], [pose.body.roles.index(f"hand.{side}") for side in SIDES]
    for clip, frames in _playing(timeline, curves["tick"]):
        ticks, fingers, extras = curves["tick"][frames], clip.capture.fingers, clip.capture.extras
        if fingers is None and extras is None:
            continue
        weights, at = np.outer(clip.weight(ticks), clip.mask), ticks - clip.first
        weights[:, hands] *= 1 - curves["touch"][:, frames].T.clip(0, 1)
        if fingers is not None:
            # The nearest rotation to a straight line between two that are a tick apart.
            fingers = from_quaternions(unit(to_quaternions(between(fingers, at))))
        extras = extras and Channels(extras.moving, between(extras.values.T, at).T, extras.fixed)
        details.append(Detail(frames, weights, fingers, extras))
    return tuple(details)
