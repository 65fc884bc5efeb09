"""Collarbones, arms, wrists and fingers, swinging free."""

import math

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from .actor import SIGNS, Actor
from .gait import Gait
from .hips import Rhythm
from .signals import clamp, ease, mix, saturate, spline, spring
from .trunk import Trunk

_MOST_COLLAR_TURN = math.radians(30)


def arms_of(actor: Actor, gait: Gait, rhythm: Rhythm, trunk: Trunk) -> dict[str, Floats]:
    """(2, ticks) channels by name. Angles are alike on both sides: forward, outward, inward."""
    params, run, crouch = gait.params, gait.run, clamp(gait.crouch)
    moving = np.maximum(ease(rhythm.pace, 0.0, 0.6), np.abs(gait.climb) * rhythm.stepping)
    drifts = np.array([gait.drifts["left_arm"], gait.drifts["right_arm"]])
    size = rhythm.stepping * (1 + 0.3 * crouch) * (1 - 1.6 * gait.backward) * (1 + 0.12 * drifts)
    grown = rhythm.pace**1.6 + 0.12 * ease(rhythm.pace, 0, 0.3) * (1 - clamp(rhythm.pace))
    grown = mix(grown, np.maximum(grown, 0.65), np.abs(gait.climb))
    # With the chest turned from the hips, a full swing would go through a thigh.
    askew = ease(np.abs(gait.travel.heading - gait.stance_heading), 0.1, 0.9)
    size *= 1 - 0.45 * askew
    swing = size * mix(
        params.arm_swing * grown, params.run_arm_swing * (1 - 0.15 * gait.sprint), run
    )
    closing = size * mix(
        1.2 * params.elbow_swing_bend * grown, 1.35 * params.run_elbow_swing_bend, run
    )
    centre = mix(params.idle_arm_forward, params.arm_forward - mix(0.11, 0.33, run), moving)
    centre = (
        centre
        + (params.crouch_arm_forward - 0.32) * crouch
        + saturate(params.arm_inertia * gait.push.imag, 0.5)
    )
    thrown, folded, spread = _in_jumps(actor, gait, rhythm)
    upper_drive = centre + thrown + swing * SIGNS * rhythm.wave(mix(0.475, 0.35, run), 4)
    bend = mix(mix(params.idle_elbow_bend, params.elbow_bend, moving), params.run_elbow_bend, run)
    bend = bend + params.crouch_elbow_bend * crouch * (1 - run) + folded
    bend = (
        bend
        + closing * SIGNS * rhythm.wave(mix(0.49, 0.26, run), 4)
        + np.abs(closing) * mix(0.4, 0.7 + 0.45 * rhythm.wave(0.32, 4, 2), run)
    )

    def follow(drives: Floats, frequency: Floats, damping: Floats | float = 0.7) -> Floats:
        return np.array([spring(drive, frequency, damping) for drive in drives])

    upper = follow(upper_drive, params.arm_swing_frequency, params.arm_swing_damping)
    # The forearm hangs from the elbow, so it trails part of the upper arm's swing.
    elbow = clamp(follow(bend + 0.3 * upper, params.forearm_frequency) - 0.3 * upper, 0.03, 2.45)
    forearm = upper + elbow
    wrist = saturate(0.6 * (follow(forearm, params.hand_frequency) - forearm), 0.45)
    flick = follow(forearm, params.finger_frequency) - forearm
    outward = mix(
        mix(params.idle_arm_abduction, params.arm_abduction, moving), params.run_arm_abduction, run
    )
    outward = (
        outward
        + 0.03 * moving
        + max(actor.body.arm_clearance - 0.1, 0.0)
        + spread
        + 0.14 * crouch
        + 0.13 * askew
    )
    # The forearms come in towards the middle only where the chest leaves them room.
    narrow = 1 - 0.75 * ease(actor.body.arm_clearance, 0.05, 0.3)
    sway = upper - centre - thrown
    return {
        "arm_forward": upper,
        "arm_out": outward - 0.1 * sway,
        "arm_twist": (mix(0.12, 0.26, run) + mix(0.45, 0.3, run) * sway) * (1 - askew) * narrow,
        "elbow": elbow,
        "hand_twist": np.broadcast_to(mix(0.12, -0.05, run) + 0.2 * crouch, upper.shape),
        "wrist": wrist,
        "fingers": clamp(params.finger_curl * (1 + 0.9 * run) * (1 + 0.5 * flick), 0, 3),
        "collar_forward": _collar_turn(actor, gait) + params.shoulder_swing * (upper - centre),
        "collar_drop": params.shoulder_drop
        - 0.008 * trunk.breath
        - 0.12 * np.maximum(upper - 0.5, 0),
    }


def _collar_turn(actor: Actor, gait: Gait) -> Floats:
    """(2, 1) or (2, ticks): the turn that puts each shoulder where `shoulder_forward` says."""
    joints, turns = actor.body.joints, []
    for side in SIDES:
        root, end = joints.get(f"shoulder.{side}"), joints[f"upper_arm.{side}"]
        if root is None or "neck.0" not in joints:
            return np.zeros((2, 1))
        bone = end - root
        wanted = (root[1] - joints["neck.0"][1] + gait.params.shoulder_forward) / (
            math.hypot(*bone[:2]) + 1e-9
        )
        turn = np.arcsin(clamp(wanted, -1, 1)) - math.atan2(-bone[1], abs(bone[0]))
        turns.append(np.atleast_1d(clamp(turn, -_MOST_COLLAR_TURN, _MOST_COLLAR_TURN)))
    return np.array(turns)


def _in_jumps(actor: Actor, gait: Gait, rhythm: Rhythm) -> Floats:
    """What jumps add: to the arms' swing (2, ticks), the elbows and the arms' spread."""
    added = np.zeros((3, 2, len(gait.ticks)))
    for leap in actor.track.leaps:
        if leap.end < gait.ticks[0] or leap.start > gait.ticks[-1]:
            continue
        effort = min(0.45 + 1.1 * leap.apex, 1.15) * (0.35 if leap.running else 1.0)
        air = leap.land - leap.liftoff
        times = (
            min(leap.start - 4, leap.liftoff - 28),
            leap.liftoff - 20,
            leap.liftoff - 2,
            leap.land - 0.2 * air,
            leap.land + 8,
            leap.end + 4,
        )
        # Back to load, up with the push, down and out for balance, forward to catch.
        shapes = (
            (0, -0.8, 1.35, 0.35, 0.55, 0),
            (0, 0.1, 0.9, 0.55, 0.6, 0),
            (0, 0.05, 0.15, 0.45, 0.2, 0),
        )
        for row, shape in enumerate(shapes):
            added[row] += effort * spline(
                gait.ticks, [(t, v, 0.0) for t, v in zip(times, shape, strict=True)]
            )
        if leap.running:
            # The arm on the pushing side drives up with the free knee, and the other trails.
            pusher = math.copysign(1, rhythm.wave(0.1)[gait.index(np.array(leap.liftoff - 8))])
            drive = ease(gait.ticks - leap.liftoff, -10, 4) - ease(
                gait.ticks - leap.land, -0.4 * air, 8
            )
            added[0] += 0.6 * pusher * SIGNS * drive
            added[2] += 0.2 * drive
    added[1] *= 1 - 1.5 * gait.run
    return added
