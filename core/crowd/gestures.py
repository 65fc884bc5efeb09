"""What a person's arms do besides swinging: talk, hold a phone or a bag, and push a door."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from ..math.filters import RATE, smooth
from ..math.interpolation import lerp
from ..math.noise import drift, holds
from ..math.quaternions import blend_rotations
from ..math.rotations import about
from ..math.two_bone_ik import two_bone_ik
from ..math.vectors import Y, Z
from ..pose import Pose
from .environment import CrowdEnvironment
from .gaze import speakers
from .plan import Plan

_AT_EAR = np.array([0.2, -0.15, -0.1])
_EXPLAINING, _GESTURE = np.array([0.02, -0.52, -0.52]), np.array([0.16, 0.08, 0.17])
_HANGING = np.array([0.17, 0.0, -0.975])
"""In arm lengths, for a left arm: wrists from the head's joint, and then from the shoulder."""
_SWING_KEPT = 0.3
_STROKE = 55, 22
"""Ticks from one stroke of a gesture to the next, and that a stroke takes."""
_PALM_UP, _PALM_FORWARD = (-0.9, 0.2), (1.4, 0.9)
"""Radians that the hand turns palm down, and bends back."""
_FIST, _ROUND_PHONE = 3.0, 1.7


def with_gestures(pose: Pose, plan: Plan, env: CrowdEnvironment, clips: tuple[bool, bool]) -> Pose:
    """Over the shot's frames. `clips` says whether talking and phoning are the user's own."""
    person, rows = (
        plan.person,
        slice(first := int(env.stage.first_frame - env.frames[0]), first + len(pose.hips)),
    )
    pose = replace(pose, rotations=pose.rotations.copy(), finger_curl=pose.finger_curl.copy())
    free = [
        side
        for side in (person.hand, 1 - person.hand)
        if not (person.has_bag and side != person.hand)
    ]
    if person.has_bag:
        _carry(_Arm(pose, 1 - person.hand))
    if person.phones:
        if not clips[1]:
            _phone(_Arm(pose, person.hand))
        free = free[1:]
    if plan.part.kind == "talk" and len(plan.company) > 1 and not clips[0]:
        speaks = speakers(plan, env) == plan.company.index(plan.track)
        speaks &= np.any(
            [
                (env.frames > at[0] + env.rate) & (env.frames < at[-1] - env.rate)
                for _, at in plan.stays
            ],
            axis=0,
        )
        for order, side in enumerate(free):
            _talk(_Arm(pose, side), speaks, rows, env, person.shot.seed + order, bool(order))
    for push in plan.pushes if free else ():
        # With whichever hand is free and nearer.
        row = int(push.weights[rows].argmax())
        arms = [_Arm(pose, side) for side in free]
        arm = min(arms, key=lambda it: np.linalg.norm(it.shoulder[row] - push.points[rows][row]))
        arm.reach(
            push.points[rows] - pose.body.palm[0] * 0.8 * Z, push.weights[rows], _PALM_FORWARD
        )
    return pose


class _Arm:
    def __init__(self, pose: Pose, side: int) -> None:
        self.pose, self.side, self.sign, body = pose, side, 1 - 2 * side, pose.body
        self._roles = [f"{part}.{SIDES[side]}" for part in ("upper_arm", "forearm", "hand")]
        self._bones = body.length(*self._roles[:2]), body.length(*self._roles[1:])
        self.joints, self.length = pose.positions(), sum(self._bones)
        self.shoulder, self.wrist = self.joints[self._roles[0]], self.joints[self._roles[2]]
        self.chest = pose.rotation(("hips", *body.chain("spine"))[-1])

    def offset(self, turns: Floats, left: Floats) -> Floats:
        """(frames, 3) in the scene, of (..., 3) arm lengths that are given for a left arm."""
        return np.asarray((turns @ (left * (self.sign, 1, 1) * self.length)[..., None])[..., 0])

    def reach(
        self, wrist: Floats, weights: Floats, hand: tuple[float, float] = (0, 0), out: float = 0.25
    ) -> None:
        """Bring the wrist towards a place. `out` is the radians by which the elbow is lifted."""
        rows = weights > 1e-3
        share, (upper, lower, own) = weights[rows], map(self.pose.rotation, self._roles)
        hinge = lerp(
            upper[rows, :, 0],
            (self.chest[rows] @ about(Y, -self.sign * out))[..., 0],
            share[:, None],
        )
        reach = lerp(self.wrist[rows], wrist[rows], share[:, None]) - self.shoulder[rows]
        reach *= np.minimum(1, 0.99 * self.length / np.linalg.norm(reach, axis=1))[:, None]
        held = lower[rows].swapaxes(1, 2) @ own[rows]
        lengths = self._bones[0] / self.length, self._bones[1] / self.length
        upper[rows], lower[rows] = two_bone_ik(reach / self.length, hinge, lengths, -1)
        wanted = about(Z, -self.sign * hand[0]) @ about(Y, -self.sign * hand[1])
        own[rows] = lower[rows] @ blend_rotations(held, np.broadcast_to(wanted, held.shape), share)


def _carry(arm: _Arm) -> None:
    facing = about(Z, arm.pose.heading)
    hanging = _HANGING + np.array([np.sin(arm.pose.body.arm_clearance) / 2, 0, 0])
    swing = (
        np.einsum("fi,fi->f", arm.wrist - arm.shoulder, facing[..., 1])[:, None] * facing[..., 1]
    )
    wrist = arm.shoulder + arm.offset(facing, hanging) + _SWING_KEPT * swing
    arm.reach(wrist, np.ones(len(wrist)), out=0.1)
    # The bag's weight keeps the hand plumb.
    arm.pose.rotation(f"hand.{SIDES[arm.side]}")[:] = facing
    arm.pose.finger_curl[:, arm.side] = _FIST


def _phone(arm: _Arm) -> None:
    wrist = arm.joints["head"] + arm.offset(arm.pose.rotation("head"), _AT_EAR)
    arm.reach(wrist, np.ones(len(wrist)), (0.0, -0.15), out=0.35)
    arm.pose.finger_curl[:, arm.side] = _ROUND_PHONE


def _talk(
    arm: _Arm, speaks: Floats, rows: slice, env: CrowdEnvironment, seed: int, at_times: bool
) -> None:
    ticks = (env.frames - env.frames[0]) / env.rate * RATE
    strokes = np.column_stack([holds(seed + 7 * axis, ticks, *_STROKE) for axis in range(3)])
    speaks = speaks * (drift(seed, ticks, 1)[0] > (0.1 if at_times else -0.7))
    wrist = arm.shoulder + arm.offset(arm.chest, _EXPLAINING + _GESTURE * strokes[rows])
    arm.reach(wrist, smooth(speaks.astype(float), round(0.7 * env.rate) + 1)[rows], _PALM_UP)
