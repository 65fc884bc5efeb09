"""What a reach adds to the hips, the trunk, the head, the free arm and the heels."""

import math

import numpy as np

from ...arrays import Floats
from ...math.filters import padded, smooth
from ...math.interpolation import clamp, lerp, smootherstep, smoothstep
from ...math.planar import phasor, to_planar
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.goals import ReachGoal
from ..data.kinematics import SIGNS
from ..data.reach import PELVIS_SHARE, Posture
from ..data.timeline import Timeline
from .phase import GaitPhase
from .sliding import sliding_palm

_SPRING_LAG = 4
"""Ticks by which the trunk's springs lag, so that its drive is given that much earlier."""
_WALKED_OFF = (0.35, 1.0)
"""Metres from the place of a reach over which its posture is given up, if it still holds."""
_RECOVERY = 40
"""Ticks in which the body straightens after a sliding palm has run out of surface."""
_HUNCH = 0.1
"""Radians that the chest curls per radian of bow."""
_EYES_LEAD, _EYES_TURN, _EYES_STAY = 22, 26, 30
"""Ticks: the head starts this long before the hand, takes this long to turn, and stays at most
this long after the contact."""
_HEAD_SHARE = 0.62
"""Of the angle from the chest to a point, the share that the neck makes. The eyes do the rest."""
_MOST_NECK = (1.1, 0.62)
"""Radians of yaw and of pitch."""
_HEAD_CARRIED = 0.38
"""The share of the trunk's bow that the head takes without being told."""
_FREE_ARM = {"arm_forward": -0.72, "elbow": 0.85, "arm_out": 0.2}
"""Radians per radian of bow: the free arm draws back beside the thigh."""
_FREE_ARM_OUT = 0.6
"""Radians that it lifts per radian that the trunk bends away from it."""
_KNEE_SPLAY = 0.5
"""Radians per metre of squat that the free side's knee opens. The other stays inside the arm."""
_SQUAT_HEELS = (0.3, 0.65, 0.4)
"""From and to how many metres of squat the heels lift, and by how many radians."""


def reach_offsets(context: Context, timeline: Timeline, gait: Gait, phase: GaitPhase) -> Curves:
    goals = _goals_within(timeline, gait)
    if not goals:
        return {}
    postures, free = _blended(context, timeline, gait, goals)
    drop, back = postures[:2]
    lean, bend = (padded(curve, 0, _SPRING_LAG)[_SPRING_LAG:] for curve in postures[2::2])
    arms = {name: gain * free * np.maximum(lean, 0) for name, gain in _FREE_ARM.items()}
    arms["arm_out"] += _FREE_ARM_OUT * free * np.maximum(-SIGNS * bend, 0)
    return {
        "pelvis_height": -np.maximum(drop, 0),
        "pelvis_shift": 1j * back,
        "pelvis_pitch": PELVIS_SHARE * lean,
        "lean": lean,
        "hunch": _HUNCH * postures[2],
        "twist": postures[3],
        "bend": bend,
        **arms,
        **_watching(context, gait, goals, postures),
    }


def raise_heels(context: Context, timeline: Timeline, gait: Gait, curves: Curves) -> None:
    """Lift the heels on tiptoe and in a deep squat, and open the knees. It changes `curves`."""
    goals = _goals_within(timeline, gait)
    if not goals:
        return
    (drop, *_), free = _blended(context, timeline, gait, goals)
    curves["knee_yaw"] = curves["knee_yaw"] + SIGNS * _KNEE_SPLAY * free * np.maximum(drop, 0)
    # Only a foot that stays down is placed from its roll, so the lift ends before either leaves.
    standing = smoothstep(smooth(curves["planted"].all(axis=0) * 1.0, _EYES_LEAD), 0.6, 1.0)
    limbs = context.limbs
    lever = complex(limbs.ball.mean(), (limbs.ankle - limbs.ball_height).mean())
    rise = np.maximum(-drop, 0) * standing
    tiptoe = np.arcsin(clamp((lever.imag + rise) / abs(lever), -1, 0.95)) - np.angle(lever)
    angle = tiptoe + _SQUAT_HEELS[2] * smoothstep(drop, *_SQUAT_HEELS[:2]) * standing
    curves["foot_pitch"] = curves["foot_pitch"] - angle
    curves["toe"] = curves["toe"] + angle * limbs.has_toes
    # On tiptoe the hips go with the ankles, so the knees stay as they were.
    moved = lever * np.exp(1j * tiptoe) - lever
    ahead = 1j * moved.real * phasor(gait.stance_heading)
    curves["hips"] = curves["hips"] + np.array([ahead.real, ahead.imag, moved.imag])


def _goals_within(timeline: Timeline, gait: Gait) -> list[ReachGoal]:
    first, last = gait.ticks[0], gait.ticks[-1] + _EYES_LEAD
    return [goal for goal in timeline.goals.reaches if goal.start < last and goal.end > first]


def _blended(
    context: Context, timeline: Timeline, gait: Gait, goals: list[ReachGoal]
) -> tuple[Floats, Floats]:
    """(fields of `Posture`, ticks), and (2, ticks) of how free each arm is."""
    postures = np.zeros((len(Posture._fields), len(gait.ticks)))
    reaching, total = np.zeros((2, len(gait.ticks))), np.full(len(gait.ticks), 1e-9)
    for goal in goals:
        weight = smootherstep(gait.ticks, goal.start, goal.reached)
        if goal.release < math.inf:
            weight *= 1 - smootherstep(gait.ticks, goal.release, goal.end)
        weight *= _staying(context, timeline, gait, goal)
        postures = lerp(postures, np.array(goal.posture)[:, None], weight)
        reaching[list(goal.sides)] += weight
        total += weight
    return postures, 1 - reaching / total


def _staying(context: Context, timeline: Timeline, gait: Gait, goal: ReachGoal) -> Floats:
    """1 until the body has walked off, or until a palm that slides along has left its surface."""
    after = gait.ticks > goal.reached
    for hand in timeline.goals.hands:
        if hand.slides and hand.contact == goal.reached and hand.side in goal.sides:
            lost = gait.ticks[sliding_palm(context, timeline, gait, hand).lost & after]
            since = gait.ticks - (lost[0] if len(lost) else math.inf)
            return np.asarray(1 - smootherstep(since, 0, _RECOVERY))
    place = to_planar(timeline.trajectory.point(round(goal.reached)))
    away = np.maximum.accumulate(np.abs(gait.travel.place - place) * after)
    return np.asarray(1 - smootherstep(away, *_WALKED_OFF))


def _watching(context: Context, gait: Gait, goals: list[ReachGoal], postures: Floats) -> Curves:
    """The head turns to each point ahead of the hand, and leaves it once the hand is there."""
    drop, back, lean, twist, _ = postures
    joints = context.body.joints
    trunk = joints["head"][2] - joints["hips"][2]
    eyes = gait.travel.floor + joints["hips"][2] - drop + trunk * np.cos(lean)
    chest, carried = (1 + _HUNCH) * lean, _HEAD_CARRIED * lean
    yaw, pitch = np.zeros(len(lean)), (_HEAD_SHARE * chest - carried)
    for goal in goals:
        leaves = min(goal.release, goal.reached + _EYES_STAY)
        weight = smoothstep(gait.ticks - goal.start + _EYES_LEAD, 0, _EYES_TURN)
        weight *= 1 - smoothstep(gait.ticks - leaves, 0, _EYES_TURN + _EYES_STAY)
        place = (to_planar(goal.point) - gait.travel.place) * phasor(-gait.travel.heading)
        ahead = np.maximum(back - place.imag - trunk * np.sin(lean), 0) + trunk / 4
        aside = clamp(_HEAD_SHARE * (np.arctan2(place.real, ahead) - twist), *_either(0))
        down = np.arctan2(eyes - goal.point[2], np.hypot(ahead, place.real))
        nod = chest + clamp(_HEAD_SHARE * (down - chest), *_either(1))
        # A head that hangs from a bowed trunk would roll, not turn, if it were given a yaw.
        yaw = lerp(yaw, twist + aside * np.cos(lean), weight)
        pitch = lerp(pitch, nod - carried, weight)
    return {"head_yaw": yaw, "head_pitch": pitch}


def _either(axis: int) -> tuple[float, float]:
    return -_MOST_NECK[axis], _MOST_NECK[axis]
