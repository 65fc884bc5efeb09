"""From the body's curves at some moments to the rotation of every joint. Keeps no state."""

import numpy as np

from ..arrays import Floats
from ..body import SIDES, Body
from ..pose import Pose
from .actor import SIGNS, Actor
from .limb import solve_limb
from .reaching import Channels, Turns, reach_out
from .rotations import euler
from .signals import clamp, turn_by
from .space import raised
from .stance import Sole, ankle_from_ball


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
    hinges = raised(turn_by(channels["knee_yaw"]), 0.0)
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
            reach_out(body, channels, turns | arms, side, touching)
    return arms
