"""The pelvis: its sway and turns, and a height that both legs can reach from."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE, smooth, spring, upper_envelope
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import from_planar, phasor, to_planar
from ...math.rotations import euler
from ...math.two_bone_ik import span_at
from ..data.context import Context
from ..data.gait import Gait
from ..data.timeline import Timeline
from .jump import jump_heights, jumps_within
from .offsets import Offsets
from .phase import GaitPhase
from .stance import Foot, Stances

_LAG = 5
"""Ticks by which the spring of the pelvis lags at its default stiffness."""
_STRAIGHTEST = math.radians(6)
_WARY_KNEE, _LOADED = 0.2, (0.1, 0.35)
"""Radians added to the knee of an awkward landing, until these shares of the stride."""
_UNEVEN, _HASTY_SWING, _HEELED = (0.01, 0.1), (13, 21), 0.05
"""What makes a landing awkward: metres of rise or drop, ticks of swing, and metres of heel."""
# The knee through a walking stance, as shares of a stride (Bovi et al. 2011).
_STANCE_AT = (0.0, 0.06, 0.13, 0.2, 0.3, 0.4, 0.5)
_STANCE_KNEE = (0.7, 0.9, 1.0, 1.0, 1.0, 0.6, 0.6)
_LOADING_KNEE = (0.0, 0.35, 0.68, 0.5, 0.08, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Pelvis:
    """Arrays over ticks."""

    position: Floats
    """(ticks, 3)."""
    angles: Floats
    """(3, ticks): yaw, roll and pitch."""
    twist: Floats
    """The part of the yaw that comes from stepping."""
    hip_joints: Floats
    """(2, ticks, 3): the hip joints."""
    ground: Floats
    """A smooth line through the heights of the footprints."""


def pelvis_of(
    context: Context,
    timeline: Timeline,
    gait: Gait,
    stances: Stances,
    feet: Foot,
    phase: GaitPhase,
    offsets: Offsets,
) -> Pelvis:
    """`feet` is (2, ticks), valid where they are planted."""
    params, shape = gait.params, gait.shape
    size = phase.stepping * smoothstep(phase.pace, -0.25, 0.6)
    turn = phase.curve(shape, "pelvis_turn", _LAG) + phase.curve(shape, "pelvis_run_turn", _LAG)
    roll = phase.curve(shape, "pelvis_roll", _LAG) + phase.curve(shape, "pelvis_drop", _LAG, 3)
    rock = phase.curve(shape, "pelvis_rock", _LAG, 2) * size * clamp(phase.pace)
    drives = (
        -params.pelvis_rotation * turn * size + offsets.pelvis_yaw,
        -params.pelvis_obliquity * roll * size + offsets.pelvis_roll,
        params.pelvis_tilt_swing * rock + offsets.pelvis_pitch,
    )
    twist, roll, pitch = (
        spring(drive, params.pelvis_frequency, params.pelvis_damping) for drive in drives
    )
    pitch += params.pelvis_tilt * clamp(phase.pace) + params.crouch_pelvis_tilt * gait.crouch
    pitch += shape["pelvis_lean_share"] * lerp(params.walk_lean, params.run_lean, gait.carriage)
    angles = np.array([gait.stance_heading + twist, roll, pitch])
    order = np.argsort(stances.midstance, kind="stable")
    over = stances.midstance[order]
    nudge = 0.6 * smooth(np.interp(gait.ticks, over, stances.moved[order]), 18)
    offset = 1j * params.crouch_hip_back * gait.crouch
    place = (
        gait.travel.place + nudge + (offset + offsets.pelvis_shift) * phasor(gait.stance_heading)
    )
    for goal in timeline.goals.pelvis:
        place = lerp(place, to_planar(goal.position), goal.weight(gait.ticks))
    hip_joints = (euler(*angles) @ context.limbs.hip_joints.T).transpose(2, 0, 1)
    ground = _ground_line(gait, stances)
    height = _height(
        context,
        timeline,
        gait,
        stances,
        phase,
        ground,
        _Legs(context, stances, feet, place, hip_joints),
        offsets.pelvis_height,
    )
    position = from_planar(place, height)
    return Pelvis(position, angles, twist, position + hip_joints, ground)


def _ground_line(gait: Gait, stances: Stances) -> Floats:
    """The ground that the hips ride over. It holds while both feet stand."""
    if np.ptp(stances.height) < 1e-9:
        return np.full(len(gait.ticks), stances.height[0])
    levels = stances.height[stances.row]
    following = np.minimum(stances.row + 1, len(stances.toe_off) - 1)
    lifted, landing = stances.toe_off[stances.row], stances.strike[following]
    share = np.where(
        stances.planted, 0.0, (gait.ticks - lifted) / np.maximum(landing - lifted, 1e-3)
    )
    return smooth(lerp(levels, stances.height[following], share).mean(axis=0), 16)


class _Legs:
    """How high the planted legs can hold the hips."""

    def __init__(
        self,
        context: Context,
        stances: Stances,
        feet: Foot,
        hips: Floats,
        hip_joints: Floats,
    ):
        self._limbs, self._planted = context.limbs, stances.planted
        self._spread = np.abs(hips + to_planar(hip_joints) - feet.place) ** 2
        self._base = feet.height - hip_joints[..., 2]
        ticks = np.arange(stances.planted.shape[1])
        self._last = np.maximum.accumulate(np.where(stances.planted, ticks, -999), axis=1)
        coming = np.where(stances.planted, ticks, len(ticks) + 999)
        self._next = np.minimum.accumulate(coming[:, ::-1], axis=1)[:, ::-1]
        self._since, self._until = (ticks - self._last) / RATE, (self._next - ticks) / RATE

    def held_at(self, knee: Floats | float) -> Floats:
        """(2, ticks): the height at which each leg would have a given knee; infinite in the air."""
        squared = span_at(self._limbs.thigh, self._limbs.shin, knee) ** 2 - self._spread
        return np.where(self._planted, self._base + np.sqrt(np.maximum(squared, 0.12)), np.inf)

    def foreseen(self, above: Floats, fall: Floats) -> Floats:
        """The lower of both legs' heights, carried into the air no faster than a fall allows."""
        rows, most = np.array([[0], [1]]), above.shape[1] - 1
        leaving = above[rows, np.maximum(self._last, 0)] + fall * self._since * (self._since + 0.1)
        landing = above[rows, np.minimum(self._next, most)] + fall * self._until * (
            self._until + 0.02
        )
        return np.asarray(np.minimum(leaving, landing).min(axis=0))


def _height(
    context: Context,
    timeline: Timeline,
    gait: Gait,
    stances: Stances,
    phase: GaitPhase,
    ground: Floats,
    legs: _Legs,
    raised: Floats | float,
) -> Floats:
    params, limbs, run = gait.params, context.limbs, gait.run
    standing = float((limbs.ankle + limbs.thigh + limbs.shin - limbs.hip_joints[:, 2:]).min())
    stride = (gait.ticks - stances.strike[stances.row]) / stances.cycle[stances.row]
    walking = (
        gait.shape["stance_knee_gain"]
        * params.stance_knee_bend
        * np.interp(stride, _STANCE_AT, _STANCE_KNEE)
    )
    walking += (
        gait.shape["loading_knee_gain"]
        * params.loading_knee_bend
        * np.interp(stride, _STANCE_AT, _LOADING_KNEE)
        * phase.pace**2
    )
    straightest = np.minimum(
        lerp(_STRAIGHTEST, 0.2, run), lerp(params.stand_knee_bend, 1.0, clamp(phase.pace))
    )
    # A knee that is straight as its foot leaves, or lands awkwardly, would have to snap.
    giving = stances.stride[stances.row] * (stances.leaving(stances.row, gait.ticks) ** 2) ** 2
    hasty = (1 - smoothstep(stances.swing, *_HASTY_SWING)) * (stances.swing > 0)
    hasty *= ~(stances.is_hop | np.roll(stances.is_hop, 1))
    wary = np.maximum(smoothstep(np.abs(stances.rise), *_UNEVEN), hasty)[stances.row]
    wary = np.maximum(wary, smoothstep(stances.heels.height, 0.0, _HEELED))
    wary *= 1 - smoothstep(stride, *_LOADED)
    straightest = straightest + gait.shape["toe_off_knee"] * giving + _WARY_KNEE * wary
    knee = np.maximum(
        lerp(params.stand_knee_bend, walking, smoothstep(phase.pace, 0.0, 0.5)), straightest
    )
    by_knees = legs.foreseen(legs.held_at(knee) - ground, lerp(1.2, 5.0, run))
    by_knees = np.minimum(
        by_knees, standing + stances.heels.height + 0.02 * smoothstep(phase.pace, 0.1, 0.5)
    )
    by_knees = lerp(smooth(by_knees, 6), smooth(by_knees, 20) - 0.012, np.abs(gait.climb))
    bounce = params.run_bounce * (
        gait.shape["bounce_gain"] + phase.curve(gait.shape, "bounce", 0, 2)
    )
    bounce *= np.minimum(1.0, (2.9 / smooth(gait.cadence, 12)) ** 2)
    above = lerp(by_knees, standing - params.run_crouch + bounce, run)
    sunk = np.minimum(params.crouch_depth * gait.crouch, 0.56)
    height = ground + lerp(above, standing - 0.005, smoothstep(sunk, 0.0, 0.12)) - sunk + raised
    for goal in timeline.goals.pelvis:
        height = lerp(height, goal.position[2], goal.weight(gait.ticks))
    reach = legs.held_at(straightest)
    height -= upper_envelope(
        height
        - ground
        - legs.foreseen(reach - ground, lerp(3.0, 6.0, run) + gait.shape["rebound"]),
        6,
    )
    if jumps := jumps_within(timeline, gait):
        jump_heights(jumps, gait.ticks, height, standing, legs.held_at(0.6).min(axis=0))
        height -= upper_envelope(height - reach.min(axis=0), 4)
    return np.asarray(height)
