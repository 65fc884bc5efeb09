"""The pelvis: its sway and turns, and a height that both legs can reach from."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from .actor import Actor
from .gait import Gait
from .leaps import hip_heights
from .limb import span_at
from .rotations import euler
from .signals import RATE, TAU, clamp, cover, ease, highest, mix, padded, smooth, spring, turn_by
from .space import flat, raised
from .stance import Foot, Stances

_STRAIGHTEST = math.radians(6)
_BOUNCE_AT = 0.388
"""The share of a stride at which a runner's hips are highest."""
_GIVING = (0.3, 0.12)
"""Radians that a knee has given by the time its foot leaves, walking and running."""
# The knee through a walking stance, as shares of a stride (Bovi et al. 2011).
_STANCE_AT = (0.0, 0.06, 0.13, 0.2, 0.3, 0.4, 0.5)
_STANCE_KNEE = (0.7, 0.9, 1.0, 1.0, 1.0, 0.6, 0.6)
_LOADING_KNEE = (0.0, 0.35, 0.68, 0.5, 0.08, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Rhythm:
    """The rhythm that the whole body moves to."""

    phase: Floats
    """Strides: whole as the left foot lands."""
    stepping: Floats
    """1 while steps follow each other and 0 at rest."""
    pace: Floats
    """Speed against the walking speed; about 1 in a run too."""

    def wave(self, peak: Floats | float, lead: int = 0, harmonic: int = 1) -> Floats:
        """A cosine that peaks at a phase, `lead` ticks early to make up for a spring's lag."""
        phase = self.phase
        if lead:
            phase = padded(phase, 0, lead)[lead:]
        return np.asarray(turn_by(TAU * harmonic * (phase - peak)).real)


@dataclass(frozen=True, eq=False)
class Pelvis:
    """Arrays over ticks."""

    position: Floats
    """(ticks, 3)."""
    angles: Floats
    """(3, ticks): yaw, roll and pitch."""
    twist: Floats
    """The part of the yaw that comes from stepping."""
    sockets: Floats
    """(2, ticks, 3): the hip joints."""
    ground: Floats
    """A smooth line through the heights of the footprints."""


def rhythm_of(gait: Gait, stances: Stances) -> Rhythm:
    walked = ~stances.planted & ~np.append(stances.leapt[1:], False)[stances.row]
    stepping = smooth(highest(walked.any(axis=0).astype(float), 9), 14)
    pace = mix(np.minimum(smooth(gait.speed, 12) / gait.params.walk_speed, 1.45), 1.0, gait.run)
    return Rhythm(stances.stride_phase(gait.ticks), stepping, pace)


def pelvis_of(actor: Actor, gait: Gait, stances: Stances, feet: Foot, rhythm: Rhythm) -> Pelvis:
    """`feet` is (2, ticks), valid where they are planted."""
    params, run = gait.params, gait.run
    idle = (1 - rhythm.stepping) * ease(gait.ticks, 0, 90) * gait.drifts["weight"]
    size = rhythm.stepping * ease(rhythm.pace, -0.25, 0.6)
    turn = mix(
        0.85 * rhythm.wave(0.10, 5),
        mix(0.55, 1.2, gait.sprint) * rhythm.wave(mix(0.72, 0.54, gait.sprint), 5),
        run,
    )
    roll = 0.8 * rhythm.wave(0.14, 5) + 0.42 * (1 - run) * rhythm.wave(0.165, 5, 3)
    rock = params.pelvis_tilt_swing * 0.8 * rhythm.wave(0.0, 5, 2) * size * clamp(rhythm.pace)
    drives = (
        -params.pelvis_rotation * turn * size,
        -params.pelvis_obliquity * roll * size - 0.02 * idle,
        rock,
    )
    twist, roll, pitch = (
        spring(drive, params.pelvis_frequency, params.pelvis_damping) for drive in drives
    )
    pitch += params.pelvis_tilt * clamp(rhythm.pace) + params.crouch_pelvis_tilt * gait.crouch
    pitch += 0.35 * mix(params.walk_lean, params.run_lean, run)
    angles = np.array([gait.stance_heading + twist, roll, pitch])
    order = np.argsort(stances.over, kind="stable")
    over = stances.over[order]
    nudge = 0.6 * smooth(np.interp(gait.ticks, over, stances.moved[order]), 18)
    offset = _sway(gait, rhythm) + 0.012 * idle + 1j * params.crouch_hip_back * gait.crouch
    place = gait.travel.place + nudge + offset * turn_by(gait.stance_heading)
    sockets = (euler(*angles) @ actor.limbs.sockets.T).transpose(2, 0, 1)
    ground = _ground_line(gait, stances)
    height = _height(
        actor, gait, stances, rhythm, ground, _Legs(actor, stances, feet, place, sockets)
    )
    position = raised(place, height)
    return Pelvis(position, angles, twist, position + sockets, ground)


def _sway(gait: Gait, rhythm: Rhythm) -> Floats:
    params = gait.params
    # A slow step gives the body time to travel towards the foot.
    gain = mix(
        clamp(2.3 - 1.85 * (gait.cadence - 1.44), 0.7, 2.2)
        * mix(0.6, 1.0, ease(rhythm.pace, 0.1, 0.5)),
        0.5,
        gait.run,
    )
    reach = np.minimum(
        params.lateral_shift * gain * (0.05 + gait.half_width / 3), 0.02 + 0.7 * gait.half_width
    )
    going = smooth(padded(gait.stirring.astype(float), 0, 16)[16:], 12)
    drive = reach * going * rhythm.stepping * rhythm.wave(mix(0.35, 0.29, gait.run), 6)
    return spring(drive * 1.08, params.lateral_shift_response / TAU, 1.0)


def _ground_line(gait: Gait, stances: Stances) -> Floats:
    """The ground that the hips ride over. It holds while both feet stand."""
    if np.ptp(stances.height) < 1e-9:
        return np.full(len(gait.ticks), stances.height[0])
    levels = stances.height[stances.row]
    following = np.minimum(stances.row + 1, len(stances.up) - 1)
    lifted, landing = stances.up[stances.row], stances.down[following]
    share = np.where(
        stances.planted, 0.0, (gait.ticks - lifted) / np.maximum(landing - lifted, 1e-3)
    )
    return smooth(mix(levels, stances.height[following], share).mean(axis=0), 16)


class _Legs:
    """How high the planted legs can hold the hips."""

    def __init__(self, actor: Actor, stances: Stances, feet: Foot, hips: Floats, sockets: Floats):
        self._limbs, self._planted = actor.limbs, stances.planted
        self._spread = np.abs(hips + flat(sockets) - feet.place) ** 2
        self._base = feet.height - sockets[..., 2]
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
    actor: Actor, gait: Gait, stances: Stances, rhythm: Rhythm, ground: Floats, legs: _Legs
) -> Floats:
    params, limbs, run = gait.params, actor.limbs, gait.run
    standing = float((limbs.ankle + limbs.thigh + limbs.shin - limbs.sockets[:, 2:]).min())
    stride = (gait.ticks - stances.down[stances.row]) / stances.cycle[stances.row]
    walking = 0.7 * params.stance_knee_bend * np.interp(stride, _STANCE_AT, _STANCE_KNEE)
    walking += (
        0.9
        * params.loading_knee_bend
        * np.interp(stride, _STANCE_AT, _LOADING_KNEE)
        * rhythm.pace**2
    )
    straightest = np.minimum(
        mix(_STRAIGHTEST, 0.2, run), mix(params.stand_knee_bend, 1.0, clamp(rhythm.pace))
    )
    # A knee that is straight as its foot leaves, or meets another level, would have to snap.
    giving = stances.stride[stances.row] * (stances.leaving(stances.row, gait.ticks) ** 2) ** 2
    wary = ease(np.abs(stances.rise), 0.01, 0.1)[stances.row] * (1 - ease(stride, 0.1, 0.35))
    straightest = straightest + mix(*_GIVING, run) * giving + 0.2 * wary
    knee = np.maximum(
        mix(params.stand_knee_bend, walking, ease(rhythm.pace, 0.0, 0.5)), straightest
    )
    by_knees = legs.foreseen(legs.held_at(knee) - ground, mix(1.2, 5.0, run))
    by_knees = np.minimum(by_knees, standing + 0.02 * ease(rhythm.pace, 0.1, 0.5))
    by_knees = mix(smooth(by_knees, 6), smooth(by_knees, 20) - 0.012, np.abs(gait.climb))
    bounce = 1.45 * params.run_bounce * (1 + rhythm.wave(_BOUNCE_AT, harmonic=2))
    bounce *= np.minimum(1.0, (2.9 / smooth(gait.cadence, 12)) ** 2)
    above = mix(by_knees, standing - params.run_crouch + bounce, run)
    sunk = np.minimum(params.crouch_depth * gait.crouch, 0.56)
    height = ground + mix(above, standing - 0.005, ease(sunk, 0.0, 0.12)) - sunk
    reach = legs.held_at(straightest)
    height -= cover(height - ground - legs.foreseen(reach - ground, mix(3.0, 6.0, run)), 6)
    pushing, landed = None, -math.inf
    for leap in actor.track.leaps:
        if leap.end > gait.ticks[0] and leap.start < gait.ticks[-1]:
            pushing = legs.held_at(0.6).min(axis=0)
            # One jump on the heels of another gathers itself from that one's landing.
            start = max(leap.start, min(landed + 8, (landed + leap.liftoff) / 2))
            timed = replace(leap, start=start)
            span, heights = hip_heights(timed, gait.ticks, height, standing, pushing)
            height[span], landed = heights, leap.land
    return np.asarray(height if pushing is None else height - cover(height - reach.min(axis=0), 4))
