"""Poses that show how well a rig's controls put its deform bones in place."""

import numpy as np

from ...arrays import Floats
from ...body import SIDES, Body
from ...math.rotations import about
from ...math.vectors import X, Y, Z, angle_about, unit
from ...pose import Pose
from ..roles import part_of

_PITCHES = {
    "hips": (0.05, 0.3, -0.05),
    "thigh": (-0.15, -1.2, -0.5),
    "shin": (0.3, 1.5, 0.7),
    "foot": (-0.15, -0.5, 0.3),
    "toe": (0.0, -0.2, -0.4),
    "upper_arm": (0.1, -0.7, 0.5),
    "forearm": (-0.3, -1.3, -0.7),
    "hand": (0.0, -0.2, 0.2),
    "spine": (0.0, 0.3, 0.1),
    "neck": (0.1, -0.2, 0.1),
    "head": (-0.1, -0.2, 0.1),
}
"""Radians about X against the joint above: standing, crouching and striding. A chain shares its."""
_TWISTS = {"hips": (0.0, 0.1, -0.15), "spine": (0.0, -0.3, 0.3), "head": (0.0, 0.4, -0.3)}
_TWISTS |= {"foot": (0.15, -0.1, 0.2), "hand": (0.0, 0.2, -0.2)}
_ARMS_OUT, _SOLES_IN = 0.2, 0.1
_HEADINGS = np.array([0.0, 2.4, -1.1])
_PLACES = np.array([[0, 0, 0], [2, -3, 0.5], [-4, 1, 0]])
"""In legs."""
_HIP_HEIGHTS = (0.98, 0.7, 0.93)


def trial_pose(body: Body) -> Pose:
    """Three frames, in which every joint moves."""
    parts = [part_of(role) for role in body.roles]
    turns: dict[str, Floats] = {}
    for role, parent in body.parents.items():
        part = part_of(role)
        count = parts.count(part) if part in ("spine", "neck") else 1
        pitch, twist = (np.divide(by.get(part, (0, 0, 0)), count) for by in (_PITCHES, _TWISTS))
        out = {"upper_arm": _ARMS_OUT, "foot": _SOLES_IN}.get(part, 0.0) * (
            -1 if role[-1] == "L" else 1
        )
        above = turns[parent] if parent else about(Z, _HEADINGS)
        turns[role] = above @ about(Z, twist) @ about(Y, out) @ about(X, pitch)
    root = _PLACES * body.leg
    hips = root + np.outer(_HIP_HEIGHTS, body.joints["hips"])
    rotations = np.stack([turns[role] for role in body.roles], axis=1)
    return Pose(body, hips, rotations, np.zeros((len(hips), 2)), root, _HEADINGS)


def misses(pose: Pose, heads: dict[str, Floats]) -> dict[str, float]:
    """In legs: the furthest that each joint is from its place, given its (frames, 3) heads.

    `sole.L` and `sole.R` are the points below the ankles.
    """
    soles = {
        f"sole.{side}": pose.positions()[f"foot.{side}"] - pose.rotation(f"foot.{side}")[..., 2] * h
        for side, h in zip(SIDES, pose.body.ankle_height, strict=True)
    }
    return {
        role: float(np.linalg.norm(heads[role] - wanted, axis=1).max()) / pose.body.leg
        for role, wanted in (pose.positions() | soles).items()
        if role != "hips"
    }


def swivel(pose: Pose, heads: dict[str, Floats], limb: list[str]) -> float:
    """Radians about a bent limb's line that take its middle joint into the wanted plane."""
    wanted = pose.positions()
    (top, middle, end), goal = (heads[role][1] for role in limb), wanted[limb[1]][1]
    return float(angle_about(unit(top - end), middle - top, goal - wanted[limb[0]][1]))
