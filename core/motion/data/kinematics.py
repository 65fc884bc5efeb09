"""Measures of the limbs, and the foot and hand geometry that several stages need."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...body import SIDES, Body
from ...math.planar import from_planar, phasor
from ...math.vectors import square_to, unit

GRAVITY = 9.81
"""m/s², for balance. A jump falls by the `gravity` parameter instead."""
FULL_REACH = 0.97
"""The share of its length that an arm is ever stretched to."""
SHRUG = 0.05
"""Metres that a collarbone adds to a long reach."""
MOST_SHRUG = 0.07
"""The same for an arm that is about to fall short."""
SIGNS = np.array([[1.0], [-1.0]])
"""Towards the left and the right side, shaped to broadcast over ticks."""
_FINGERS_OUT, _FINGERS_AHEAD, _FINGERS_UP, _ALONG_ARM = 0.3, 0.7j, 0.62, 1.4
"""Weights of the directions that add up to where a resting hand's fingers point."""


@dataclass(frozen=True, eq=False)
class Limbs:
    """Measures of both sides, each (2, 1)."""

    thigh: Floats
    shin: Floats
    ankle: Floats
    """Above the sole."""
    ball: Floats
    """Ahead of the ankle: the point that the foot rolls off over."""
    ball_height: Floats
    hip_joints: Floats
    """(2, 3): the hip joints from the middle of the hips."""
    has_toes: bool

    @staticmethod
    def of(body: Body) -> "Limbs":
        has_toes = all(f"toe.{side}" in body.joints for side in SIDES)
        rows = []
        for side, ankle in zip(SIDES, body.ankle_height, strict=True):
            # A foot in one piece can only roll over its very tip.
            ball, height = body.tip, 0.0
            if has_toes:
                toe = body.joints[f"toe.{side}"] - body.joints[f"foot.{side}"]
                ball, height = -toe[1], ankle + toe[2]
            thigh = body.length(f"thigh.{side}", f"shin.{side}")
            rows.append((thigh, body.length(f"shin.{side}", f"foot.{side}"), ankle, ball, height))
        hip_joints = np.array([body.joints[f"thigh.{s}"] - body.joints["hips"] for s in SIDES])
        thighs, shins, ankles, balls, heights = np.array(rows).T[:, :, None]
        return Limbs(thighs, shins, ankles, balls, heights, hip_joints, has_toes)


class Sole(NamedTuple):
    """Which way a foot lies, apart from its own roll."""

    yaw: Floats
    slope: Floats
    """Radians by which the ground tips its toes down."""
    bank: Floats

    def offset(self, ahead: Any, up: Any) -> tuple[Floats, Floats]:
        """x + iy and z of a step along the sole and off it."""
        if not (self.slope.any() or self.bank.any()):
            return -1j * ahead * phasor(self.yaw), up + 0 * self.yaw
        tipped, bank = (ahead + 1j * up) * phasor(-self.slope), phasor(self.bank)
        local = tipped.imag * bank.imag - 1j * tipped.real
        return local * phasor(self.yaw), tipped.imag * bank.real


def sole_on(normal: Floats, yaw: Floats) -> Sole:
    if not normal.any():
        return Sole(yaw, np.zeros(yaw.shape), np.zeros(yaw.shape))
    local = normal * phasor(-yaw)
    bank = np.arctan2(local.real, np.sqrt(1 - np.abs(local) ** 2))
    return Sole(yaw, -np.arcsin(local.imag), bank)


def ankle_from_ball(
    body: Body, limbs: Limbs, side: Ints, sole: Sole, pitch: Floats, toe: Floats
) -> tuple[Floats, Floats]:
    """From the ground under the ball to the ankle of a foot that rests on its heel or its toes."""
    heel, tip = body.heel, body.tip
    ball, joint, ankle = limbs.ball[side, 0], limbs.ball_height[side, 0], limbs.ankle[side, 0]
    # Points are ahead + i·up in the foot's own plane.
    turn = phasor(pitch)
    toe_joint = tip + (ball - tip + 1j * joint) * phasor(pitch + toe)
    on_toes = toe_joint + (1j * (ankle - joint) - ball) * turn
    point = np.where(pitch > 0, (heel + 1j * ankle) * turn - heel, on_toes)
    return sole.offset(point.real - ball, point.imag)


def wrist_for(
    body: Body, palm: Floats, normal: Floats, shoulder: Floats, ways: tuple[Floats, int]
) -> tuple[Floats, Floats]:
    """Where the wrist is and where the fingers point; `ways` is the heading and the side.

    They carry on the line of the arm as far as the surface lets them: up a wall, out to the side
    low down on it, and onward along a rail.
    """
    heading, side = ways
    usual = (_FINGERS_OUT * (1 - 2 * side) - _FINGERS_AHEAD) * np.exp(1j * heading)
    pull = _ALONG_ARM * unit(palm - shoulder) + from_planar(usual, _FINGERS_UP)
    fingers = square_to(pull, normal)
    return palm + body.palm[1] * normal - body.palm[0] * fingers, fingers


def arm_length(body: Body) -> float:
    return body.length("upper_arm.L", "hand.L")
