"""A Capture from the positions of joints alone."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..body import SIDES, Body
from ..errors import InputError
from ..math.rotations import swing_between
from ..math.vectors import X, Z, cross, length, square_to, unit
from ..pose import Pose
from ..rig.readback import heading_of_pelvis
from ..rig.roles import ARM, LEG, REQUIRED
from .analysis import analyse, check_length
from .contacts import is_still
from .limbs import limb_rotations, rolling_foot
from .record import Capture

_NEEDED = tuple(role for role in REQUIRED if role != "hips")


def from_joints(joints: Mapping[str, Floats], fps: float, name: str = "joints") -> Capture:
    """From (frames, 3) positions by role, with Z up: the head and the limbs, and toes if any.

    Positions do not show the pelvis's pitch, the head's turn or the wrists, so those follow their
    neighbours. Without toes, a foot is taken to roll over its ball as the ankle rises.
    """
    at = _checked(joints, fps, name)
    body = _body(at)
    hips, neck = ((at[f"{part}.L"] + at[f"{part}.R"]) / 2 for part in ("thigh", "upper_arm"))
    line = unit(neck - hips)
    pelvis = _frame(at["thigh.L"] - at["thigh.R"], line + Z)
    chest = _frame(square_to(at["upper_arm.L"] - at["upper_arm.R"], line), line)
    chest = chest @ swing_between(body.joints["neck.0"] - body.joints["spine.0"], Z)
    offset = np.median(np.einsum("fji,fj->fi", chest, at["head"] - neck), axis=0)
    body = replace(body, joints={**body.joints, "head": body.joints["neck.0"] + offset})
    head = swing_between(chest @ offset, at["head"] - neck) @ chest
    turns = {"hips": pelvis, "spine.0": chest, "neck.0": head, "head": head}
    for side, outward in zip(SIDES, (X, -X), strict=True):
        arm, leg = ([at[f"{part}.{side}"] for part in limb] for limb in (ARM, LEG))
        upper, forearm = limb_rotations(arm, chest, -1j)
        thigh, shin = limb_rotations(leg, pelvis, 1j)
        if (toe := at.get(f"toe.{side}")) is None:
            foot = rolling_foot(body, leg[2], shin, is_still(leg[2], hips, body.leg, fps))
        else:
            way = unit(toe - leg[2])
            flat = body.joints[f"toe.{side}"] - body.joints[f"foot.{side}"]
            foot = _frame(square_to(shin[:, :, 0], way), way) @ _frame(X, unit(flat)).T
        shoulder = swing_between(chest @ outward, arm[0] - neck) @ chest
        parts = ("shoulder", *ARM, *LEG, "toe")
        own = (shoulder, upper, forearm, forearm, thigh, shin, foot, foot)
        turns |= {f"{part}.{side}": turn for part, turn in zip(parts, own, strict=True)}
    rotations = np.stack([turns[role] for role in body.roles], axis=1)
    pose = Pose(body, hips, rotations, np.ones((len(hips), 2)), hips, heading_of_pelvis(pelvis))
    return analyse(name, pose, fps)


def _checked(joints: Mapping[str, Floats], fps: float, name: str) -> dict[str, Floats]:
    if missing := [role for role in _NEEDED if role not in joints]:
        raise InputError(
            f"The clip '{name}' has no {', '.join(missing)}. Give every limb's joints."
        )
    toes = ("toe.L", "toe.R") if "toe.L" in joints and "toe.R" in joints else ()
    at = {role: np.asarray(joints[role], float) for role in (*_NEEDED, *toes)}
    shape = (*at["head"].shape[:1], 3)
    if wrong := [r for r, p in at.items() if p.shape != shape or not np.isfinite(p).all()]:
        raise InputError(
            f"In the clip '{name}', {wrong[0]} is not an x, y and z for each frame. "
            "Give every joint the same frames, with no gaps."
        )
    check_length(name, shape[0], fps)
    pairs = [(f"{a[i]}.{s}", f"{a[i + 1]}.{s}") for a in (LEG, ARM) for s in SIDES for i in (0, 1)]
    for start, end in (*pairs, ("thigh.L", "thigh.R"), ("upper_arm.L", "upper_arm.R")):
        if not _distance(at[start], at[end]):
            raise InputError(f"In the clip '{name}', {start} and {end} coincide. Check the roles.")
    return at


def _distance(start: Floats, end: Floats) -> float:
    return float(np.median(np.linalg.norm(end - start, axis=1)))


def _body(at: dict[str, Floats]) -> Body:
    """The measured lengths, with an average adult's for what joints do not show."""
    steps = {
        f"{limb[i + 1]}.{s}": _distance(at[f"{limb[i]}.{s}"], at[f"{limb[i + 1]}.{s}"])
        for limb in (LEG, ARM)
        for s in SIDES
        for i in (0, 1)
    }
    legs = [steps[f"shin.{side}"] + steps[f"foot.{side}"] for side in SIDES]
    average = Body.average()
    average = average.scaled(float(np.mean(legs)) / average.leg)
    usual, hips = average.joints, (average.ankle_height[0] + max(legs)) * Z
    trunk = _distance(at["thigh.L"] + at["thigh.R"], at["upper_arm.L"] + at["upper_arm.R"]) / 2
    neck = hips + trunk * unit((usual["upper_arm.L"] - usual["hips"]) * [0, 1, 1])
    joints = {"hips": hips, "spine.0": hips, "neck.0": neck, "head": neck}
    ball = average.ball
    for side, outward in zip(SIDES, (X, -X), strict=True):
        joints[f"shoulder.{side}"] = neck
        for limb, middle in ((LEG, hips), (ARM, neck)):
            joint = middle + outward * _distance(at[f"{limb[0]}.L"], at[f"{limb[0]}.R"]) / 2
            for part in limb:
                joints[f"{part}.{side}"] = joint = joint - steps.get(f"{part}.{side}", 0.0) * Z
        if (toe := f"toe.{side}") in at:
            way = unit(usual[toe] - usual[f"foot.{side}"])
            joints[toe] = joints[f"foot.{side}"] + way * _distance(at[f"foot.{side}"], at[toe])
            ball = length((joints[toe] - joints[f"foot.{side}"])[:2])
    return replace(average, joints=joints, ball=ball, tip=max(average.tip, ball))


def _frame(left: Floats, up: Floats) -> Floats:
    """(..., 3, 3) with X exactly along `left`, and Z as near to `up` as that allows."""
    x = unit(left)
    z = square_to(up, x)
    return np.stack([x, cross(z, x), z], axis=-1)
