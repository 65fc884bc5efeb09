"""A clip's contacts as footprints, with the noise taken out of how a foot rolls over them.

The clip has 60 frames a second and the reference body's size, so lengths are metres.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..body import SIDES
from ..math.filters import running_max, smooth
from ..math.interpolation import lerp, smoothstep
from ..math.joins import bridged
from ..math.planar import phasor, to_planar, wrap
from .contacts import ankles_and_feet, runs
from .record import Capture

_MOST_BANK = np.radians(40)
_PITCHES = np.radians([-85, 55])
"""Beyond these a still foot is not stood on: it belongs to someone who kneels or lies."""
_SHORTEST_STANCE, _SHORTEST_SWING = 3, 5
"""Frames."""
_MOST_DRIFT = 0.08
"""A foot that has crept this far is put down afresh."""
_RESET_SWING = 18
_FLAT = np.radians([1.5, 9])
_TOES_RAISED = np.radians([5, 14])
_UNTURNED = np.radians([8, 22])
"""A planted foot's pitch, its rocking back onto the heel and its yaw are noise under the first
angle, and meant from the second."""
_PIVOT_RATES = np.radians([0.0, 0.15])
"""A frame: the turn over which the heel comes up to swing round."""
_PIVOT_PITCH = np.radians(-3)


@dataclass(frozen=True)
class Stance:
    """One rest of one foot, from its first frame to its last."""

    side: int
    first: int
    last: int
    ball: complex
    """x + iy of the ground under the ball of the foot."""
    yaw: float
    """On its first frame."""


def stances_of(capture: Capture, balls: Floats) -> tuple[list[Stance], Floats]:
    """The stances by side and time, and the feet's (4, 2, frames) yaw, bank, pitch and toe.

    `balls` is how far ahead of each ankle its foot rolls off. Pitch is toes up.
    """
    ankles, feet = ankles_and_feet(capture.pose)
    angles, stances = _foot_angles(capture), []
    for side in range(2):
        yaw, bank, pitch, _ = raw = angles[:, side]
        upright = (np.abs(bank) < _MOST_BANK) & (pitch > _PITCHES[0]) & (pitch < _PITCHES[1])
        # Where the ball is, or will be when the foot has come down about its heel.
        body, height = capture.body, capture.body.ankle_height[side]
        heel, ball = (
            to_planar(ankles[:, side] + feet[:, side] @ [0, back, -height])
            for back in (body.heel, -balls[side])
        )
        ball = np.where(pitch > 0, heel - 1j * phasor(yaw) * (body.heel + balls[side]), ball)
        clean, planted = raw.copy(), np.zeros(capture.frames, bool)
        for start, end in _stays(capture.contacts[:, side].any(axis=1) & upright, ball):
            own = slice(start, end)
            clean[:, own], planted[own] = _rolled(raw[:, own], capture.contacts[own, side]), True
            place = complex(np.median(ball[own].real), np.median(ball[own].imag))
            stances.append(Stance(side, start, end - 1, place, float(clean[0, start])))
        raw += bridged(clean - raw, planted)
        # Toes leave the ground flat, and straighten once they are clear of it.
        flat = np.clip(-pitch, 0, -_PITCHES[0])
        raw[3] += np.maximum(flat - raw[3], 0) * smooth(running_max(1.0 * planted, 3), 3)
    return stances, angles


def _foot_angles(capture: Capture) -> Floats:
    pose, sides = capture.pose, []
    for side in SIDES:
        foot = toes = pose.rotation(f"foot.{side}")
        if f"toe.{side}" in pose.body.joints:
            toes = pose.rotation(f"toe.{side}")
        yaw = pose.heading + wrap(np.arctan2(foot[:, 1, 0], foot[:, 0, 0]) - pose.heading)
        bank = -np.arcsin(foot[:, 2, 0].clip(-1, 1))
        bent = foot.swapaxes(1, 2) @ toes
        pitch, toe = (-np.arctan2(turn[:, 2, 1], turn[:, 2, 2]) for turn in (foot, bent))
        sides.append([yaw, bank, pitch, toe])
    return np.array(sides).swapaxes(0, 1)


def _stays(down: Mask, ball: Floats) -> list[tuple[int, int]]:
    """The stretches of contact, with time to step between them, and split where a foot creeps."""
    stays: list[tuple[int, int]] = []
    for strike, end in runs(down):
        start = max(strike, stays[-1][1] + _SHORTEST_SWING) if stays else strike
        while end - start >= _SHORTEST_STANCE:
            path = smooth(ball[start:end], 4)[: max(end - start - _RESET_SWING, 0)]
            away = np.abs(path - path[: 2 * _RESET_SWING].mean()) if len(path) else np.zeros(0)
            crept = np.flatnonzero(away[2 * _RESET_SWING :] > _MOST_DRIFT)
            lift = start + int(crept[0]) + 3 * _RESET_SWING // 2 if len(crept) else end
            stays.append((start, lift))
            start = lift + _RESET_SWING
    return stays


def _rolled(angles: Floats, contacts: Mask) -> Floats:
    """A planted foot lies flat, rests on its heel, or rises and pivots over its ball."""
    yaw, pitch, flat = smooth(angles[0], 3), angles[2], contacts.all(axis=1)
    if flat.sum() >= _SHORTEST_STANCE:
        pitch = pitch - np.clip(np.median(pitch[flat]), -_FLAT[1], _FLAT[1])
    pitch = pitch * smoothstep(np.abs(pitch), *_FLAT)
    usual = np.median(yaw)
    turn = (yaw - usual) * smoothstep(np.abs(yaw - usual), *_UNTURNED)
    # A foot that lands on its heel keeps its direction until it is flat.
    landed = int(np.argmax(np.append(pitch[:-1] <= 0, True)))
    turn[:landed] = turn[landed]
    pitch[landed:] *= np.where(pitch[landed:] > 0, smoothstep(pitch[landed:], *_TOES_RAISED), 1.0)
    rate = running_max(np.abs(np.diff(turn, prepend=turn[0])), 3)
    pivots = smooth(smoothstep(rate, *_PIVOT_RATES), 3)
    pivots *= smoothstep(np.arange(len(pitch)), landed - 3, landed) if landed else 1
    pitch = lerp(pitch, np.minimum(pitch, _PIVOT_PITCH), pivots)
    return np.array([usual + turn, 0 * turn, pitch, np.maximum(-pitch, 0)])
