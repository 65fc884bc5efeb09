"""Put a Capture on another Body."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask
from ..body import SIDES, Body
from ..math.filters import upper_envelope
from ..math.interpolation import smoothstep
from ..math.quaternions import from_quaternions, to_quaternions
from ..math.rotations import about
from ..math.two_bone_ik import bend_at, span_at, two_bone_ik
from ..math.vectors import X, Y, Z, unit
from ..pose import Pose
from ..rig.roles import ARM, LEG, part_of
from .contacts import ankles_and_feet, sole_offsets
from .poses import frames_of, with_context
from .record import BALL, HEEL, Capture

_LEAST_BEND = 0.7
"""The share of its bend in the clip that a knee keeps. The hips sink rather than let it lock."""
_SINK_SECONDS = 0.15
_HANGING = 0.2
"""The sine of the angle from the trunk at which people's arms hang, at most."""


def retargeted(capture: Capture, body: Body) -> Capture:
    """On `body` and in its units, which are those that make the legs equally long.

    Trunk and arms keep their rotations. Legs are solved so that planted soles stay planted.
    """
    source, own = with_context(capture.pose, capture.cyclic)
    scale = body.leg / source.body.leg
    source = replace(
        source, body=source.body.scaled(scale), hips=source.hips * scale, root=source.root * scale
    )
    rotations = np.stack([_rotation(source, body, role) for role in body.roles], axis=1)
    lift = np.mean(body.ankle_height) - np.mean(source.body.ankle_height)
    pose = replace(source, body=body, hips=source.hips + lift * Z, rotations=rotations)
    planted = capture.contacts.any(axis=2)
    if capture.cyclic:
        planted = np.concatenate([planted[:-1], planted[:-1], planted])
    pose = _with_legs(pose, source, planted, max(1, round(_SINK_SECONDS * capture.fps)))
    return replace(capture, pose=frames_of(pose, own))


def with_clear_arms(capture: Capture, angle: float) -> Capture:
    """With arms that hang beside the trunk held out by up to `angle` radians more."""
    if angle <= 0:
        return capture
    pose, body = capture.pose, capture.body
    rotations, chest = pose.rotations.copy(), pose.rotation(("hips", *body.chain("spine"))[-1])
    for side, sign in zip(SIDES, (1, -1), strict=True):
        down = -np.einsum("fji,fj->fi", chest, pose.rotation(f"upper_arm.{side}")[:, :, 2])
        # An arm that is out far enough already, or raised, is left alone.
        near = 1 - smoothstep(sign * down[:, 0], 0.0, 2 * angle + _HANGING)
        out = about(Y, -sign * angle * near * smoothstep(-down[:, 2], 0.5, 0.9))
        arm = [body.roles.index(f"{part}.{side}") for part in ARM]
        rotations[:, arm] = (chest @ out @ chest.swapaxes(1, 2))[:, None] @ rotations[:, arm]
    return replace(capture, pose=replace(pose, rotations=rotations))


def _rotation(source: Pose, body: Body, role: str) -> Floats:
    """A role that the source lacks turns with its parent; a chain is resampled along its length."""
    part, has = part_of(role), source.body
    chest = ("hips", *has.chain("spine"))[-1]
    if part in ("spine", "neck") and len(has.chain(part)) != len(body.chain(part)):
        below, above = (("hips",), ()) if part == "spine" else ((chest,), ("head",))
        chain = (*below, *has.chain(part), *above)
        at = (body.chain(part).index(role) + 1) * (len(chain) - 1)
        first, rest = divmod(at, len(body.chain(part)) + len(above))
        one, other = (to_quaternions(source.rotation(r)) for r in (*chain, chain[-1])[first:][:2])
        share = rest / (len(body.chain(part)) + len(above))
        other *= np.sign((one * other).sum(axis=1, keepdims=True))
        return from_quaternions(unit(one + share * (other - one)))
    if role in has.joints:
        return source.rotation(role)
    if part == "shoulder":
        return source.rotation(chest)
    # A toe stays on the floor while the heel rises, and follows the foot as that leaves it.
    side = SIDES.index(role[-1])
    ankles, feet = ankles_and_feet(source)
    foot = feet[:, side]
    ball = (ankles[:, side] + foot @ sole_offsets(has)[side, BALL] - source.root)[:, 2]
    pitch = np.clip(np.arctan2(foot[:, 2, 1], foot[:, 2, 2]), 0, np.radians(55))
    return np.asarray(foot @ about(X, -pitch * (1 - smoothstep(ball / has.leg, 0.01, 0.1))))


def _ankle_targets(source: Pose, body: Body) -> Floats:
    """(frames, 2, 3) at which the other feet roll about the same points of the floor."""
    ankles, feet = ankles_and_feet(source)
    level = about(Z, np.arctan2(feet[..., 1, 0], feet[..., 0, 0]))
    change = sole_offsets(source.body) - sole_offsets(body)
    pivot = np.where(feet[..., 2, 1:2] > 0, change[:, BALL], change[:, HEEL])
    wider = [(body.joints[f"thigh.{s}"] - source.body.joints[f"thigh.{s}"])[0] for s in SIDES]
    flat = np.outer(wider, X) - pivot * [1, 1, 0]
    return np.asarray(ankles + (feet @ pivot[..., None] + level @ flat[..., None])[..., 0])


def _with_legs(pose: Pose, source: Pose, planted: Mask, radius: int) -> Pose:
    body, at, was = pose.body, pose.positions(), source.positions()
    targets, legs, sink = _ankle_targets(source, body), [], np.zeros(len(pose.hips))
    for index, side in enumerate(SIDES):
        hip, knee, ankle = (f"{part}.{side}" for part in LEG)
        span = np.linalg.norm(was[ankle] - was[hip], axis=1)
        bend = bend_at(source.body.length(hip, knee), source.body.length(knee, ankle), span)
        lengths = body.length(hip, knee), body.length(knee, ankle)
        longest, reach = span_at(*lengths, _LEAST_BEND * bend), targets[:, index] - at[hip]
        deepest = np.sqrt(np.maximum(longest**2 - (reach[:, :2] ** 2).sum(axis=1), 0))
        sink = np.maximum(sink, (-reach[:, 2] - deepest) * planted[:, index])
        legs.append((hip, knee, reach, longest, lengths))
    lowered, rotations = np.outer(upper_envelope(sink, radius), Z), pose.rotations.copy()
    for hip, knee, reach, longest, lengths in legs:
        wanted = reach + lowered
        wanted = unit(wanted) * np.minimum(np.linalg.norm(wanted, axis=1), longest)[:, None]
        thigh, shin = two_bone_ik(wanted, _hinge(source, hip, knee), lengths, 1)
        rotations[:, body.roles.index(hip)], rotations[:, body.roles.index(knee)] = thigh, shin
    return replace(pose, hips=pose.hips - lowered, rotations=rotations)


def _hinge(source: Pose, hip: str, knee: str) -> Floats:
    """(frames, 3): the normal of a bent leg's plane, and the thigh's X for a straight one."""
    thigh, shin = source.rotation(hip), source.rotation(knee)
    normal = np.cross(thigh[:, :, 2], shin[:, :, 2])
    bend = (normal * thigh[:, :, 0]).sum(axis=1, keepdims=True)
    trust = smoothstep(bend, 0.1, 0.4)
    return np.asarray(trust * unit(normal) + (1 - trust) * thigh[:, :, 0])
