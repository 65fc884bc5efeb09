"""The back, the chest and the head."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .actor import Actor
from .gait import Gait
from .hips import Pelvis, Rhythm
from .signals import (
    RATE,
    TAU,
    clamp,
    ease,
    mix,
    padded,
    rate_of,
    saturate,
    smooth,
    spline,
    spring,
    turn_by,
)
from .space import flat

_FORESIGHT = 42
"""Ticks ahead that the head and chest see a turn coming."""
_BREATH = 4.0 * RATE
_MOST_CHEST_TWIST = math.radians(42)
_MOST_NECK_TWIST = math.radians(72)


@dataclass(frozen=True, eq=False)
class Trunk:
    """(3, ticks) yaw, roll and pitch in the world."""

    back: Floats
    chest: Floats
    head: Floats
    breath: Floats
    """(ticks,) from -1 to 1, fading out on the move."""


def trunk_of(actor: Actor, gait: Gait, rhythm: Rhythm, pelvis: Pelvis) -> Trunk:
    params, run, heading = gait.params, gait.run, gait.travel.heading
    awake = ease(gait.ticks, actor.track.tape.start, actor.track.tape.start + 25)
    coming = smooth(padded(heading, 0, _FORESIGHT)[_FORESIGHT:] - heading, 10) * awake
    look_yaw, look_pitch, looking = _gaze(actor, gait, pelvis)
    breath = np.sin(TAU * gait.ticks / _BREATH) * (1 - rhythm.stepping)
    jostle = smooth(rate_of(rate_of(flat(pelvis.position) - gait.travel.place)), 3) * np.exp(
        -1j * heading
    )
    bounce = saturate(smooth(rate_of(rate_of(pelvis.position[:, 2])), 3), 4.0)
    pitch = mix(params.walk_lean, params.run_lean, run) + _stoop(actor, gait)
    pitch = pitch + (params.crouch_lean + params.crouch_pelvis_tilt) * gait.crouch
    pitch += saturate(-params.lean_per_acceleration * gait.push.imag, params.max_lean) * awake
    pitch += (
        params.trunk_inertia * 0.7 * bounce
        + 0.012 * gait.drifts["lean"] * awake
        + 0.02
        + 0.015 * clamp(rhythm.pace)
    )
    roll = (
        0.6 * saturate(gait.push.real / 9.81, params.max_turn_lean)
        - params.trunk_inertia * 1.5 * jostle.real
    )
    ahead = (
        heading
        - gait.stance_heading
        + saturate(params.chest_turn_lead * coming, params.max_chest_turn)
    )
    ahead = saturate(ahead + 0.28 * look_yaw, _MOST_CHEST_TWIST)
    # The shoulders turn with the arms, most of all in a run.
    driven = (
        -rhythm.wave(0.51, 3)
        * rhythm.stepping
        * run
        * mix(0.19, 0.4, gait.sprint)
        * params.run_arm_swing
    )
    # In a stroll the arms hardly swing, but the shoulders still turn.
    strolling = (1 - run) * ease(rhythm.pace, 0.1, 0.4) * (1 - ease(gait.speed, 0.7, 1.5))
    driven -= 0.13 * params.arm_swing * strolling * rhythm.stepping * rhythm.wave(0.47, 3)
    counter = params.spine_counter_rotation + params.chest_counter_rotation
    against = pelvis.twist * (1 - counter)

    def follow(drive: Floats) -> Floats:
        return spring(drive, params.trunk_frequency, params.trunk_damping)

    lean, roll = follow(pitch), follow(roll)
    chest = np.array(
        [
            gait.stance_heading + ahead + follow(against + driven),
            roll,
            lean * 1.12 - 0.008 * breath + 0.15 * look_pitch,
        ]
    )
    back_yaw = (
        gait.stance_heading + 0.45 * ahead + pelvis.twist * (1 - params.spine_counter_rotation)
    )
    back_roll = roll + params.chest_roll_share * pelvis.angles[1]
    back = np.array([back_yaw, back_roll, 0.85 * lean + 0.15 * pelvis.angles[2] + 0.003 * breath])
    gaze = (
        heading
        + saturate(params.head_turn_lead * coming, params.max_head_turn) * (1 - looking)
        + look_yaw
    )
    gaze += 0.05 * gait.drifts["gaze"] * awake * (2 - rhythm.stepping) * (1 - looking)
    carried = (1 - params.head_stabilization) * (1 - looking)
    turn = gaze - chest[0] + carried * follow(against + driven)
    nod = (
        0.022 * rhythm.wave(0.17, harmonic=2) * rhythm.stepping * clamp(rhythm.pace)
        + 0.025 * gait.drifts["nod"] * awake
    )
    # People watch their feet on stairs, and more so going down.
    watching = (
        0.04 * clamp(rhythm.pace)
        + 0.12 * clamp(gait.climb)
        + 0.3 * clamp(-gait.climb)
        + 1.1 * np.minimum(gait.travel.duck, 0.3)
    )
    head_pitch = carried * chest[2] + (nod + watching + 0.15 * lean) * (1 - looking) + look_pitch
    head_yaw = chest[0] + clamp(turn, -_MOST_NECK_TWIST, _MOST_NECK_TWIST)
    return Trunk(back, chest, np.array([head_yaw, carried * roll, head_pitch]), breath)


def _stoop(actor: Actor, gait: Gait) -> Floats:
    """The lean for stairs and slopes, and through the dips of a jump."""
    stoop = math.radians(7.5) * clamp(gait.climb) + math.radians(2.5) * clamp(-gait.climb)
    for leap in actor.track.leaps:
        if leap.end > gait.ticks[0] and leap.start < gait.ticks[-1]:
            depth, catch = (0.8 if leap.running else 2.3), leap.end - leap.land
            knots = [
                (leap.start - 4, 0.0, 0.0),
                (leap.liftoff - 14, depth * leap.dip, 0.0),
                (leap.liftoff + 4, 0.08, 0.0),
                (max(leap.land - 6, leap.liftoff + 5), 0.16, 0.004),
                (leap.land + 0.3 * catch, 0.16 + 1.5 * leap.landing_dip, 0.0),
                (leap.end, 0.0, 0.0),
            ]
            stoop = stoop + spline(gait.ticks, knots)
    return np.asarray(stoop)


def _gaze(actor: Actor, gait: Gait, pelvis: Pelvis) -> tuple[Floats, Floats, Floats]:
    """The yaw from the heading and the pitch down to what is looked at, and how intently."""
    yaw, pitch, looking = np.zeros((3, len(gait.ticks)))
    for gaze in actor.track.gazes:
        if gaze.start > gait.ticks[-1] or gaze.end + 40 < gait.ticks[0]:
            continue
        target = actor.space.along(gaze.target, gait.ticks)
        offset = actor.world.inward(target, gait.ticks) - pelvis.position
        offset[:, 2] -= actor.body.joints["head"][2] - actor.body.joints["hips"][2] + 0.07
        aside = np.angle(flat(offset) * 1j * turn_by(-gait.travel.heading))
        # What passes behind is let go of, rather than followed over the other shoulder.
        seen = smooth(1 - ease(np.abs(aside), 2.0, 2.5), 20)
        weight = seen * (ease(gait.ticks - gaze.start, 0, 32) - ease(gait.ticks - gaze.end, 0, 32))
        yaw += weight * smooth(clamp(aside, -1.75, 1.75) * (1 - ease(np.abs(aside), 2.5, 3.1)), 8)
        pitch += weight * smooth(
            clamp(np.arctan2(-offset[:, 2], np.abs(flat(offset))), -0.9, 1.0), 8
        )
        looking += weight
    return yaw, pitch, clamp(looking)
