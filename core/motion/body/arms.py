"""Collarbones, arms, wrists and fingers, swinging free. Angles are radians."""

import math

import numpy as np

from ...arrays import Floats
from ...body import SIDES, Body
from ...math.filters import spring
from ...math.interpolation import clamp, lerp, saturate, smoothstep
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.kinematics import SIGNS
from .offsets import Offsets
from .phase import GaitPhase
from .trunk import Trunk

_MOST_COLLAR_TURN = math.radians(30)
_LAG = 4
"""Ticks by which the shoulder's spring lags at its default stiffness."""
_PENDULUM = (1.0, 0.3)
"""Hz and damping of a slack arm, which swings on for a moment after a start or a stop."""
_MOST_THROWN = 0.5
_SWING_POWER, _STROLL_SWING = 1.6, 0.12
"""The swing grows with this power of the pace, from this share in the slowest stroll."""
_UPSTAIRS_SWING, _DOWNSTAIRS_SWING, _BACKWARD_SWING = 0.5, 0.36, -1.25
"""Against the swing at the walking speed; backwards, against that at the same speed forwards."""
_SWING_DRIFT = 0.12
_CROUCH_SWING, _CROUCH_BACK, _CROUCH_OUT, _CROUCH_TWIST = 0.3, 0.32, 0.14, 0.2
_ASKEW_SWING, _ASKEW_OUT = 0.45, 0.1
"""With the chest turned from the hips the arms swing less and wider, to miss the thighs."""
_FOREARM_TRAIL = 0.3
"""The forearm hangs from the elbow, so it trails this share of the upper arm's swing."""
_ELBOW_RANGE, _WRIST_FLOP, _MOST_WRIST = (0.03, 2.45), 0.6, 0.45
_IN_FRONT = 0.1
"""How far an arm comes in for each radian that it swings forward."""
_RUN_CURL, _FINGER_FLICK = 0.9, 0.5
_BREATH_SHRUG, _RAISED_SHRUG = 0.008, 0.12


def arms_of(body: Body, gait: Gait, phase: GaitPhase, trunk: Trunk, offsets: Offsets) -> Curves:
    """(2, ticks) curves. Angles are alike on both sides: forward, outward, inward."""
    params, shape, run, crouch = gait.params, gait.upper, gait.carriage, clamp(gait.crouch)
    moving = np.maximum(smoothstep(phase.pace, 0.0, 0.6), np.abs(gait.climb) * phase.stepping)
    moving = np.maximum(moving, run)
    askew = smoothstep(np.abs(gait.travel.heading - gait.stance_heading), 0.1, 0.9)
    swing, closing = _amplitudes(gait, phase, askew)
    centre = lerp(params.idle_arm_forward, params.arm_forward + shape["arm_centre"], moving)
    centre += (params.crouch_arm_forward - _CROUCH_BACK) * crouch
    centre += spring(
        saturate(params.arm_inertia * gait.acceleration.imag, _MOST_THROWN) * phase.since_start,
        *_PENDULUM,
    )
    bend = lerp(lerp(params.idle_elbow_bend, params.elbow_bend, moving), params.run_elbow_bend, run)
    bend = (
        bend + shape["elbow_rest"] + params.crouch_elbow_bend * crouch * (1 - run) + offsets.elbow
    )
    pump = shape["elbow_centre"] + shape["elbow_pump"] * phase.wave(
        shape["elbow_pump_peak"], _LAG, 2
    )
    bend += closing * SIGNS * phase.wave(shape["elbow_swing_peak"], _LAG) + np.abs(closing) * pump

    def follow(drives: Floats, frequency: Floats, damping: Floats | float = 0.7) -> Floats:
        return np.array([spring(drive, frequency, damping) for drive in drives])

    upper = centre + offsets.arm_forward + swing * SIGNS * phase.wave(shape["arm_swing_peak"], _LAG)
    upper = follow(upper, params.arm_swing_frequency, params.arm_swing_damping)
    trail = _FOREARM_TRAIL * upper
    elbow = clamp(follow(bend + trail, params.forearm_frequency) - trail, *_ELBOW_RANGE)
    forearm, sway = upper + elbow, upper - centre - offsets.arm_forward
    flick = follow(forearm, params.finger_frequency) - forearm
    outward = lerp(params.idle_arm_abduction, params.arm_abduction, moving)
    outward = lerp(outward, params.run_arm_abduction, run) + shape["arm_out"] * moving
    outward += max(body.arm_clearance - 0.1, 0.0) + _CROUCH_OUT * crouch + _ASKEW_OUT * askew
    # The forearms come in towards the middle only where the chest leaves them room.
    narrow = (1 - 0.75 * smoothstep(body.arm_clearance, 0.05, 0.3)) * (1 - askew)
    return {
        "arm_forward": upper,
        "arm_out": outward + offsets.arm_out - _IN_FRONT * sway,
        "arm_twist": (shape["arm_twist"] + shape["arm_twist_swing"] * sway) * narrow
        + offsets.arm_twist,
        "elbow": elbow,
        "hand_twist": shape["hand_twist"] + _CROUCH_TWIST * crouch,
        "wrist": saturate(
            _WRIST_FLOP * (follow(forearm, params.hand_frequency) - forearm), _MOST_WRIST
        ),
        "fingers": clamp(
            params.finger_curl * (1 + _RUN_CURL * run) * (1 + _FINGER_FLICK * flick), 0, 3
        ),
        "collar_forward": _collar_turn(body, gait) + params.shoulder_swing * (upper - centre),
        "collar_drop": params.shoulder_drop
        - _BREATH_SHRUG * trunk.breath
        - _RAISED_SHRUG * np.maximum(upper - 0.5, 0),
    }


def _amplitudes(gait: Gait, phase: GaitPhase, askew: Floats) -> tuple[Floats, Floats]:
    """(2, ticks): how far the upper arms swing each way, and the elbows."""
    params, pace = gait.params, phase.pace
    size = phase.stepping * (1 + _CROUCH_SWING * clamp(gait.crouch)) * (1 - _ASKEW_SWING * askew)
    size *= lerp(1.0, _BACKWARD_SWING, gait.backward)
    size = size * (1 + _SWING_DRIFT * np.array([gait.drifts["left_arm"], gait.drifts["right_arm"]]))
    grown = pace**_SWING_POWER + _STROLL_SWING * smoothstep(pace, 0, 0.3) * (1 - clamp(pace))
    stairs = np.where(gait.climb > 0, _UPSTAIRS_SWING, _DOWNSTAIRS_SWING)
    grown = lerp(grown, np.maximum(grown, stairs), np.abs(gait.climb))
    swing = gait.upper.scaling("arm_swing_gain", params.arm_swing * grown, params.run_arm_swing)
    elbows = params.elbow_swing_bend * grown, params.run_elbow_swing_bend
    return size * swing, size * gait.upper.scaling("elbow_swing_gain", *elbows)


def _collar_turn(body: Body, gait: Gait) -> Floats:
    """(2, 1) or (2, ticks): the turn that puts each shoulder where `shoulder_forward` says."""
    joints, turns = body.joints, []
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
