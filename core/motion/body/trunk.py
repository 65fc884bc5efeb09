"""The back, the chest and the head."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE, padded, rate_of, smooth, spring
from ...math.interpolation import clamp, lerp, saturate, smoothstep
from ...math.planar import TAU, phasor, to_planar
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.kinematics import GRAVITY
from ..data.timeline import Timeline
from .gaze import gaze_of
from .offsets import Offsets
from .pelvis import Pelvis
from .phase import GaitPhase

_FORESIGHT, _CHEST_FORESIGHT = 42, 24
"""Ticks ahead that the head and the chest see a turn coming."""
_BREATH = 4.0 * RATE
_BREATH_CHEST, _BREATH_BACK = -0.008, 0.003
_MOST_CHEST_TWIST, _MOST_NECK_TWIST = math.radians(42), math.radians(72)
_UPSTAIRS_LEAN, _DOWNSTAIRS_LEAN = math.radians(7.5), math.radians(2.5)
_STAIR_BOW, _STAIR_BOW_PEAK = 0.028, 0.47
"""Radians by which the trunk bows over each tread, and when, as the foot there takes the weight."""
_STANDING_LEAN, _PACE_LEAN = 0.02, 0.015
_CHEST_SHARE, _BACK_SHARE, _HEAD_SHARE = 1.12, 0.85, 0.15
"""Of the trunk's lean."""
_BACK_TWIST_SHARE, _LOOK_TWIST_SHARE, _LOOK_BOW_SHARE = 0.45, 0.28, 0.15
"""The lower back's part in the chest's twist, and the chest's in a look."""
_BANK_SHARE = 0.6
"""The trunk stays more upright in a curve than the legs do."""
_NOD_INERTIA, _ROCK_INERTIA, _HARDEST_BOUNCE = 0.7, 1.5, 4.0
_STROLL_TURN, _STROLL_TURN_PEAK = 0.13, 0.47
"""In a stroll the arms hardly swing, but the shoulders still turn, by this times `arm_swing`."""
_LAG = 3
"""Ticks by which the trunk's spring lags at its default stiffness."""
_DRIFT = {"lean": 0.012, "gaze": 0.05, "nod": 0.025}
_WATCH_UP, _WATCH_DOWN, _DUCK_NOD = 0.12, 0.3, 1.1
"""Radians that the head is bowed on stairs, to watch the feet, and for each metre of ducking."""
_HEAD_SPRING = (2.2, 0.55)
"""Hz and damping with which the head's pitch lags and settles after the trunk's."""


@dataclass(frozen=True, eq=False)
class Trunk:
    """(3, ticks) yaw, roll and pitch in the world."""

    back: Floats
    chest: Floats
    head: Floats
    breath: Floats
    """(ticks,) from -1 to 1, fading out on the move."""


def push_lean(context: Context, timeline: Timeline, gait: Gait, phase: GaitPhase) -> Curves:
    """The body leans along the force that it pushes or brakes with, and banks in a curve."""
    params, shape = gait.params, gait.upper
    push = -params.lean_per_acceleration * shape["push_lean_gain"] * gait.acceleration.imag
    # A runner falls far into a start, but sits back into a stop no further than a walker.
    most = params.max_lean * np.where(push > 0, shape["push_lean_most"], 1.0)
    braking = smoothstep(gait.acceleration.imag, 0.0, 3.0) * gait.carriage
    lean = (saturate(push, most) - 0.4 * braking * params.run_lean) * phase.since_start
    bank = saturate(gait.acceleration.real / GRAVITY, params.max_turn_lean * shape["bank_gain"])
    return {
        "lean": lean,
        "pelvis_pitch": 0.6 * lean,
        "bend": _BANK_SHARE * bank,
        "pelvis_roll": 0.3 * bank * gait.carriage,
    }


def trunk_of(
    context: Context,
    timeline: Timeline,
    gait: Gait,
    phase: GaitPhase,
    pelvis: Pelvis,
    offsets: Offsets,
) -> Trunk:
    params, heading, shape = gait.params, gait.travel.heading, gait.upper
    look = gaze_of(context, timeline, gait, pelvis)
    breath = np.sin(TAU * gait.ticks / _BREATH) * (1 - phase.stepping)

    def follow(drive: Floats) -> Floats:
        return spring(drive, params.trunk_frequency, params.trunk_damping)

    def coming(ticks: int) -> Floats:
        return smooth(padded(heading, 0, ticks)[ticks:] - heading, 10) * phase.since_start

    lean, roll = (follow(drive) for drive in _tilt(gait, phase, pelvis, offsets))
    ahead = saturate(params.chest_turn_lead * coming(_CHEST_FORESIGHT), params.max_chest_turn)
    ahead += heading - gait.stance_heading + _LOOK_TWIST_SHARE * look.yaw + offsets.twist
    ahead = saturate(ahead, _MOST_CHEST_TWIST)
    counter = params.spine_counter_rotation + params.chest_counter_rotation
    swung = follow(pelvis.twist * (1 - counter) + _shoulder_swing(gait, phase))
    hunch = shape["hunch"] + offsets.hunch + _BREATH_CHEST * breath + _LOOK_BOW_SHARE * look.pitch
    chest = np.array([gait.stance_heading + ahead + swung, roll, _CHEST_SHARE * lean + hunch])
    back = np.array(
        [
            gait.stance_heading
            + _BACK_TWIST_SHARE * ahead
            + pelvis.twist * (1 - params.spine_counter_rotation),
            roll + params.chest_roll_share * pelvis.angles[1],
            lerp(pelvis.angles[2], lean, _BACK_SHARE) + _BREATH_BACK * breath,
        ]
    )
    free = 1 - look.weight
    carried = (1 - params.head_stabilization) * free
    glance = saturate(params.head_turn_lead * coming(_FORESIGHT), params.max_head_turn)
    glance += _DRIFT["gaze"] * gait.drifts["gaze"] * phase.since_start + offsets.head_yaw
    turn = heading + glance * free + look.yaw - chest[0] + carried * swung
    bowed = spring(_HEAD_SHARE * lean + _nod(gait, phase) + offsets.head_pitch, *_HEAD_SPRING)
    nodding = shape["head_nod"] * phase.wave(shape["head_nod_peak"], harmonic=2)
    head = np.array(
        [
            chest[0] + clamp(turn, -_MOST_NECK_TWIST, _MOST_NECK_TWIST),
            carried * roll + offsets.head_roll,
            carried * chest[2]
            + (bowed + nodding * phase.stepping * clamp(phase.pace)) * free
            + look.pitch,
        ]
    )
    return Trunk(back, chest, head, breath)


def _tilt(gait: Gait, phase: GaitPhase, pelvis: Pelvis, offsets: Offsets) -> tuple[Floats, Floats]:
    """What the trunk's pitch and roll are driven towards."""
    params, shape = gait.params, gait.upper
    jostle = smooth(rate_of(rate_of(to_planar(pelvis.position) - gait.travel.place)), 3)
    bounce = saturate(smooth(rate_of(rate_of(pelvis.position[:, 2])), 3), _HARDEST_BOUNCE)
    pitch = lerp(params.walk_lean, params.run_lean, gait.carriage) + shape["trunk_lean"]
    pitch += _UPSTAIRS_LEAN * clamp(gait.climb) + _DOWNSTAIRS_LEAN * clamp(-gait.climb)
    if gait.climb.any():
        pitch += _STAIR_BOW * np.abs(gait.climb) * phase.wave(_STAIR_BOW_PEAK, _LAG, 2)
    pitch += (params.crouch_lean + params.crouch_pelvis_tilt) * gait.crouch + offsets.lean
    pitch += params.trunk_inertia * _NOD_INERTIA * bounce + _STANDING_LEAN
    pitch += _DRIFT["lean"] * gait.drifts["lean"] * phase.since_start + _PACE_LEAN * clamp(
        phase.pace
    )
    rock = params.trunk_inertia * _ROCK_INERTIA * (jostle * phasor(-gait.travel.heading)).real
    return pitch, offsets.bend - rock + phase.curve(shape, "trunk_roll", _LAG) * phase.stepping


def _shoulder_swing(gait: Gait, phase: GaitPhase) -> Floats:
    """The chest's yaw that goes with the arms' swing, most of all in a run."""
    running = gait.params.run_arm_swing * phase.curve(gait.upper, "chest_turn", _LAG)
    strolling = smoothstep(phase.pace, 0.1, 0.4) * (1 - smoothstep(gait.speed, 0.7, 1.5))
    strolling *= (1 - gait.carriage) * (1 - clamp(-gait.climb)) * gait.params.arm_swing
    return np.asarray(
        -phase.stepping * (running + _STROLL_TURN * strolling * phase.wave(_STROLL_TURN_PEAK, _LAG))
    )


def _nod(gait: Gait, phase: GaitPhase) -> Floats:
    watching = _WATCH_UP * clamp(gait.climb) + _WATCH_DOWN * clamp(-gait.climb)
    watching += gait.upper["head_pitch"] * clamp(phase.pace) + _DUCK_NOD * np.minimum(
        gait.travel.duck, 0.3
    )
    return np.asarray(watching + _DRIFT["nod"] * gait.drifts["nod"] * phase.since_start)


def goal_lean(context: Context, timeline: Timeline, gait: Gait, phase: GaitPhase) -> Curves:
    """What the goals of the pelvis ask of the trunk."""
    lean, twist = np.zeros((2, len(gait.ticks)))
    for goal in timeline.goals.pelvis:
        weight = goal.weight(gait.ticks)
        lean, twist = lerp(lean, goal.lean, weight), lerp(twist, goal.twist, weight)
    return {"lean": lean, "twist": twist}
