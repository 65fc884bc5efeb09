"""Rotations of limbs from where their joints are, for clips that have none or wrong ones."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask
from ..body import SIDES, Body
from ..math.interpolation import smoothstep
from ..math.planar import to_planar
from ..math.quaternions import continuous, from_quaternions, to_quaternions
from ..math.rotations import about, swing_between
from ..math.vectors import X, Z, dot, unit
from ..pose import Pose
from ..rig.readback import heading_of_pelvis
from ..rig.roles import LEG
from .contacts import is_still
from .poses import smoothed

_MOST_PLANTAR_FLEXION = np.radians(15)
_MOST_TWIST = np.radians(75)
"""No knee or ankle turns its hinge this far."""
_MOST_BRIDGED = 0.15
"""A foot that is flipped on a larger share of the frames is not trusted on the others."""


def without_flips(pose: Pose, fps: float) -> tuple[Pose, int]:
    """With legs rebuilt that twist as no body can, and on how many frames they did.

    A solver that loses a marker flips a foot over, often for a whole stance. Hips, knees and
    ankles stay where they are.
    """
    rotations, body, at = pose.rotations.copy(), pose.body, pose.positions()
    flipped = np.zeros(len(rotations), bool)
    for side in SIDES:
        leg = [f"{part}.{side}" for part in LEG]
        shin, foot = map(pose.rotation, leg[1:])
        wrong = _is_flipped(shin, foot)
        if not wrong.any():
            continue
        thigh, shin = limb_rotations([at[role] for role in leg], pose.rotation("hips"), 1j)
        flipped, wrong = flipped | wrong, _is_flipped(shin, foot)
        if wrong.mean() > _MOST_BRIDGED:
            still = is_still(at[leg[2]], pose.hips, body.leg, fps)
            foot, wrong[:] = rolling_foot(body, at[leg[2]], shin, still), True
        else:
            ankle = continuous(to_quaternions((shin.swapaxes(1, 2) @ foot)[~wrong]))
            bridged = np.stack([_filled(part, ~wrong) for part in ankle.T], axis=1)
            foot = shin @ from_quaternions(unit(bridged))
        rotations[:, [body.roles.index(role) for role in leg]] = np.stack([thigh, shin, foot], 1)
        if f"toe.{side}" in body.joints:
            rotations[wrong, body.roles.index(f"toe.{side}")] = foot[wrong]
    return replace(pose, rotations=rotations), int(flipped.sum())


def limb_rotations(joints: list[Floats], parent: Floats, flexes: complex) -> tuple[Floats, Floats]:
    """Of two segments, from three joints. `flexes` is 1j for a knee and -1j for an elbow.

    While the limb is straight, its hinge passes between those that its bends show.
    """
    upper, lower = unit(joints[1] - joints[0]), unit(joints[2] - joints[1])
    swung = swing_between(-parent[:, :, 2], upper) @ parent
    bends = to_planar(np.einsum("fji,fj->fi", swung, lower)) / flexes
    # A joint that is folded flat shows its hinge as well as one at a right angle.
    size = np.where(dot(upper, lower)[:, 0] < 0, 1.0, np.abs(bends))
    clear = (size > 0.2) & ((bends.real > 0) | (size > 0.5))
    guess = _filled(np.unwrap(np.angle(bends[clear])), clear)
    trust = smoothstep(size, 0.1, 0.3) * (clear | (bends.real > 0))
    twist = smoothed(guess, 2)
    twist = twist + trust * np.angle(bends * np.exp(-1j * twist))
    first = swung @ about(Z, twist)
    return first, swing_between(upper, lower) @ first


def _filled(values: Floats, known: Mask, otherwise: float = 0.0) -> Floats:
    """The values of the known frames, joined by straight lines."""
    if not known.any():
        return np.full(len(known), otherwise)
    return np.asarray(np.interp(np.arange(len(known)), np.flatnonzero(known), values))


def rolling_foot(body: Body, ankle: Floats, shin: Floats, still: Mask) -> Floats:
    """A foot that is flat while its ankle is still, and rolls over its ball as that rises."""
    lift = ankle[:, 2] - _filled(ankle[still, 2], still, float(ankle[:, 2].min()))
    height = body.ankle_height[0]
    flat, lever = np.arctan2(height, body.ball), np.hypot(height, body.ball)
    rolled = np.arcsin(np.minimum((height + np.maximum(lift, 0)) / lever, 1)) - flat
    most = np.arctan2(shin[:, 2, 1], shin[:, 2, 2]) + _MOST_PLANTAR_FLEXION
    pitch = np.where(still, 0.0, np.minimum(rolled, most))
    return np.asarray(about(Z, heading_of_pelvis(shin)) @ about(X, pitch))


def _is_flipped(shin: Floats, foot: Floats) -> Mask:
    ankle = shin.swapaxes(1, 2) @ foot
    return np.asarray((ankle[:, 0, 0] < np.cos(_MOST_TWIST)) | (ankle[:, 2, 2] < -0.2))
