"""From the body's curves at some moments to the rotation of every joint. Keeps no state."""

from typing import TypeAlias

import numpy as np

from ..arrays import Floats
from ..body import SIDES, Body
from ..pose import Pose
from .actor import SIGNS, Actor
from .limb import solve_limb
from .rotations import cross, dot, euler, square_to, towards, unit
from .signals import clamp, mix, saturate
from .space import raised
from .stance import Sole, ankle_from_ball
from .touching import FULL_REACH

Channels: TypeAlias = dict[str, Floats]
Turns: TypeAlias = dict[str, Floats]
"""Rotations by role; those of a limb's part are under its bare name, as (2, frames, 3, 3)."""


def pose_of(actor: Actor, body: Body, channels: Channels, ticks: Floats) -> Pose:
    """`body` is the actor's at its size in the scene."""
    turns = _trunk(actor.body, channels)
    turns |= _legs(actor, channels, turns["hips"])
    turns |= _arms(actor.body, channels, turns)
    fingers = channels["fingers"] * (1 - 0.85 * clamp(channels["touch"]))
    rotations = np.empty((len(ticks), len(body.roles), 3, 3))
    for index, role in enumerate(body.roles):
        part, _, side = role.partition(".")
        rotations[:, index] = turns[part][SIDES.index(side)] if side in SIDES else turns[role]
    heading = channels["heading"]
    if actor.world.stage.movers:
        heading = heading + _ride(actor, rotations, ticks)
    hips, root = (actor.world.outward(channels[name].T, ticks) for name in ("hips", "root"))
    return Pose(body, hips, rotations, clamp(fingers.T, 0, 3), root, heading)


def _ride(actor: Actor, rotations: Floats, ticks: Floats) -> Floats:
    """Turn a pose with the ground that carries it: the legs tilt too, the rest stays upright."""
    left, _, right = np.linalg.svd(actor.world.carried(ticks)[:, :3, :3])
    carried = left @ right
    yaw = np.unwrap(np.arctan2(carried[:, 1, 0], carried[:, 0, 0]))
    upright = euler(yaw, 0 * yaw, 0 * yaw)
    for index, role in enumerate(actor.body.roles):
        is_leg = role.startswith(("hips", "thigh", "shin", "foot", "toe"))
        rotations[:, index] = (carried if is_leg else upright) @ rotations[:, index]
    return np.asarray(yaw)


def _trunk(body: Body, channels: Channels) -> Turns:
    """Each bone of the spine and neck takes the angles that belong to its place in the chain."""
    spine, neck = body.chain("spine"), body.chain("neck")
    # Pelvis, lower back, chest and head are at 0, 1, 2 and 3.
    places = [0, *(np.linspace(1, 2, len(spine)) if len(spine) > 1 else [2] * len(spine))]
    places += [*np.linspace(2, 3, len(neck) + 2)[1:]]
    weights = clamp(1 - np.abs(np.array(places)[:, None] - np.arange(4)))
    angles = np.array([channels[name] for name in ("pelvis", "back", "chest", "head")])
    blended = (weights @ angles.reshape(4, -1)).reshape(len(places), 3, -1)
    return dict(zip(("hips", *spine, *neck, "head"), euler(*blended.swapaxes(0, 1)), strict=True))


def _legs(actor: Actor, channels: Channels, pelvis: Floats) -> Turns:
    limbs, pitch = actor.limbs, channels["foot_pitch"]
    sole = Sole(channels["foot_yaw"], channels["foot_slope"], channels["foot_bank"])
    # A planted ankle is placed from its print, so that no interpolation can make the foot creep.
    flat_toe = clamp(channels["toe"], 0, np.maximum(-pitch, 0))
    rolled = raised(*ankle_from_ball(actor, np.array([[0], [1]]), sole, pitch, flat_toe))
    is_planted = channels["planted"][..., None] > 0.999
    ankles = np.where(
        is_planted,
        channels["ball"].transpose(1, 2, 0) + rolled,
        channels["ankle"].transpose(1, 2, 0),
    )
    sockets = channels["hips"].T + (pelvis @ limbs.sockets.T).transpose(2, 0, 1)
    hinges = raised(np.exp(1j * channels["knee_yaw"]), 0.0)
    thighs, shins = solve_limb(ankles - sockets, hinges, (limbs.thigh, limbs.shin), 1)
    toe = np.where(is_planted[..., 0], flat_toe, channels["toe"])
    pitches = np.array([sole.slope - pitch, sole.slope - pitch - toe])
    feet, toes = euler(np.array([sole.yaw] * 2), np.array([sole.bank] * 2), pitches)
    return {"thigh": thighs, "shin": shins, "foot": feet, "toe": toes}


def _arms(body: Body, channels: Channels, turns: Turns) -> Turns:
    chest = turns[
        body.parents["shoulder.L" if "shoulder.L" in body.joints else "upper_arm.L"] or "hips"
    ]
    yaw, roll, _ = channels["chest"]
    zero = np.zeros_like(channels["elbow"])
    # Arms hang by their weight, so they take the chest's turn but not its bow.
    collar, swung, twisted, bent, wrist = euler(*np.array([
        [-SIGNS * channels["collar_forward"], SIGNS * channels["collar_drop"], zero],
        [yaw + zero, 0.5 * roll - SIGNS * channels["arm_out"], -channels["arm_forward"]],
        [-SIGNS * channels["arm_twist"], zero, zero],
        [zero, zero, -channels["elbow"]],
        [-SIGNS * channels["hand_twist"], zero + 0.06 * SIGNS, 0.05 - channels["wrist"]],
    ]).swapaxes(0, 1))  # fmt: skip
    upper = swung @ twisted
    forearm = upper @ bent
    arms = {
        "shoulder": chest @ collar,
        "upper_arm": upper,
        "forearm": forearm,
        "hand": forearm @ wrist,
    }
    for side in (0, 1):
        touching = np.flatnonzero(channels["touch"][side] > 1e-6)
        if len(touching):
            _touch(body, channels, turns | arms, side, touching)
    return arms


def _shoulder(body: Body, hips: Floats, turns: Turns, side: int, frames: Floats) -> Floats:
    position, role = hips.copy(), f"upper_arm.{SIDES[side]}"
    while (parent := body.parents[role]) is not None:
        turn = turns["shoulder"][side] if parent.startswith("shoulder") else turns[parent]
        position += turn[frames] @ (body.joints[role] - body.joints[parent])
        role = parent
    return position


def _touch(body: Body, channels: Channels, turns: Turns, side: int, frames: Floats) -> None:
    """Bring one arm's free rotations, on some frames, towards a palm on a surface."""
    name, sign, up = SIDES[side], 1 - 2 * side, np.array([0.0, 0.0, 1.0])
    weight = clamp(channels["touch"][side, frames])[:, None]
    palm, normal = channels["palm"][:, side, frames].T, unit(channels["normal"][:, side, frames].T)
    shoulder = _shoulder(body, channels["hips"].T[frames], turns, side, frames)
    lengths = (
        body.length(f"upper_arm.{name}", f"forearm.{name}"),
        body.length(f"forearm.{name}", f"hand.{name}"),
    )
    upper, forearm, hand = (turns[part][side, frames] for part in ("upper_arm", "forearm", "hand"))
    ahead = raised(-1j * np.exp(1j * channels["chest"][0, frames]), 0.0)
    # Fingers point up a wall and onward along a rail.
    fingers = square_to(0.5 * unit(palm - shoulder) + 0.9 * up + 0.8 * ahead, normal)
    x = sign * normal
    resting = np.stack([x, cross(-fingers, x), -fingers], axis=-1)
    wanted = palm + body.palm[1] * normal - body.palm[0] * fingers - shoulder
    free = -lengths[0] * upper[..., 2] - lengths[1] * forearm[..., 2]
    # The hand comes in from off the surface, on a slightly bowed path.
    reach = mix(free, wanted, weight) + 0.28 * weight * (1 - weight) * normal
    span, longest = np.sqrt(dot(reach, reach)), mix(1.0, FULL_REACH, weight) * sum(lengths)
    give = 0.02 * weight * sum(lengths)
    reach *= np.minimum(
        span, longest - give + saturate(np.maximum(span - longest + give, 0), give)
    ) / (span + 1e-12)
    along = unit(reach)
    elbow = square_to(cross(upper[..., 0], unit(free)), along)
    outward = sign * cross(up + 0 * ahead, ahead)
    elbow = square_to(mix(elbow, 0.25 * outward - up - 0.45 * ahead, weight), along)
    new_upper, new_forearm = solve_limb(reach, cross(along, elbow), lengths, -1)
    carried = new_forearm @ forearm.swapaxes(-1, -2) @ hand
    turns["upper_arm"][side, frames], turns["forearm"][side, frames] = new_upper, new_forearm
    turns["hand"][side, frames] = towards(carried, resting, weight[:, 0])
