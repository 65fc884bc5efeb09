"""Correct a clip from its own motion: its up axis, its floor, and a rest pose that misleads."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from ..math.planar import to_planar
from ..math.rotations import about, swing_between
from ..math.vectors import X, Y, Z, angle, nearest_axis, unit
from ..pose import Pose
from ..rig.readback import heading_of_pelvis
from .contacts import ankles_and_feet, is_still

_MOST_FLOOR_TILT = np.radians(6)
"""A steeper floor is a real ramp, and is kept."""
_FLOOR_ROUGHNESS = 0.03
"""In legs: four in five planted ankles lie this near a plane, or the floor has steps."""
_SHORTEST_BASELINE = 0.4
"""In legs: the spread of footprints that shows a floor's slope in some direction."""
_MOST_FOOT_PITCH = np.radians(30)
"""A foot that stands steeper than this is on tiptoe, and not in error."""
_MOST_ANKLE_ERROR = 0.08
"""In legs: planted ankles further apart in height stand on different steps."""
_CLEAR_BEND = np.sin(np.radians(20))
"""A joint that is bent this far shows its hinge."""


def upright(pose: Pose, rest_up: Floats) -> Pose:
    """With Z up. `rest_up` is the skeleton's at rest, which tells a lying clip from a Y-up one."""
    ankles, _ = ankles_and_feet(pose)
    up = nearest_axis(np.median(unit(pose.positions()["head"] - ankles.mean(axis=1)), axis=0))
    # A body that lies down does not travel far up and down.
    climbs = np.ptp(pose.hips[:, 2]) > max(2 * pose.body.leg, 4 * np.ptp(pose.hips @ up))
    if up[2] > 0 or (nearest_axis(rest_up)[2] > 0 and not climbs):
        return pose
    return _tilted(pose, swing_between(up, Z))


def levelled(pose: Pose, fps: float) -> Pose:
    """With a floor that tilts slightly, as a capture stage's does, made level."""
    ankles, leg = ankles_and_feet(pose)[0], pose.body.leg
    points = ankles[is_still(ankles, pose.hips, leg, fps)] / leg
    if len(points) < 4:
        return pose
    points -= points.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(points[:, :2].T))
    axes = axes[:, variances > _SHORTEST_BASELINE**2]
    basis = np.column_stack([points[:, :2] @ axes, np.ones(len(points))])
    weights = np.ones(len(points))
    for _ in range(5):
        # Reweighted, so that a foot held in the air does not count.
        fit = np.linalg.lstsq(basis * weights[:, None], points[:, 2] * weights, rcond=None)[0]
        misses = np.abs(basis @ fit - points[:, 2])
        weights = 1 / np.hypot(1, 3 * misses / _FLOOR_ROUGHNESS)
    normal = np.append(-axes @ fit[:-1], 1)
    if np.quantile(misses, 0.8) > _FLOOR_ROUGHNESS or angle(normal, Z) > _MOST_FLOOR_TILT:
        return pose
    return _tilted(pose, swing_between(normal, Z))


def with_flat_feet(pose: Pose, fps: float) -> Pose:
    """With each sole redefined as the plane that it stands on. No joint moves.

    Without a skin nothing in a rest pose shows the sole, and captured feet are often 20° off.
    """
    body, (ankles, feet) = pose.body, ankles_and_feet(pose)
    still = is_still(ankles, pose.hips, body.leg, fps)
    if still.any(axis=0).sum() == 1:
        # A sprinter's ankle may never rest. Both feet must be judged alike, so use its lowest.
        still = ankles[..., 2] <= np.quantile(ankles[..., 2], 0.05, axis=0)
    still &= feet[:, :, 2, 2] > 0.5
    joints, rotations, heights = dict(body.joints), pose.rotations.copy(), list(body.ankle_height)
    for index, side in enumerate(SIDES):
        foot, toe, standing = f"foot.{side}", f"toe.{side}", still[:, index]
        if not standing.any():
            continue
        fix = _sole_turn(feet[standing, index])
        if toe in joints:
            offset = fix.T @ (joints[toe] - joints[foot])
            yaw = about(Z, np.arctan2(offset[0], -offset[1]))
            fix, joints[toe] = fix @ yaw, joints[foot] + yaw.T @ offset
            heights[index] = max(heights[index], 0.01 * body.leg - offset[2])
            toes = rotations[:, body.roles.index(toe)]
            toes[:] = toes @ fix
            toes[:] = toes @ _sole_turn(toes[standing])
        rotations[:, body.roles.index(foot)] = feet[:, index] @ fix
    left = right = float(np.mean(heights))
    if still.any(axis=0).all():
        # Captured ankles often stand at different heights, yet both soles are on the floor.
        apart = np.subtract(*(np.median(ankles[still[:, i], i, 2]) for i in range(2)))
        apart *= abs(apart) < min(_MOST_ANKLE_ERROR * body.leg, left)
        left, right = left + float(apart) / 2, right - float(apart) / 2
    floor = min(joints["foot.L"][2] - left, joints["foot.R"][2] - right)
    joints = {role: joint - floor * Z for role, joint in joints.items()}
    body = replace(body, joints=joints, ankle_height=(left, right))
    return replace(pose, body=body, rotations=rotations)


def hinge_errors(pose: Pose) -> dict[str, float]:
    """For thighs and upper arms: radians about the bone from X to the hinge that the clip shows."""
    errors = {}
    for side in SIDES:
        for upper, lower, flexes in (("thigh", "shin", 1j), ("upper_arm", "forearm", -1j)):
            down = -pose.rotation(f"{lower}.{side}")[:, :, 2]
            bends = to_planar(np.einsum("fij,fi->fj", pose.rotation(f"{upper}.{side}"), down))
            if (clear := np.abs(bends) > _CLEAR_BEND).any():
                errors[f"{upper}.{side}"] = float(np.angle(bends[clear].sum() / flexes))
    return errors


def with_true_hinges(pose: Pose) -> Pose:
    """With limbs rolled so that knees and elbows hinge about X. No joint moves."""
    rotations, roles = pose.rotations.copy(), pose.body.roles
    for role, error in hinge_errors(pose).items():
        # A forearm may roll against its elbow; a shin may not.
        for rolled in {role, role.replace("thigh", "shin")}:
            rotations[:, roles.index(rolled)] = pose.rotation(rolled) @ about(Z, error)
    return replace(pose, rotations=rotations)


def _sole_turn(standing: Floats) -> Floats:
    """The constant turn, in the foot's own axes, that makes these (n, 3, 3) rotations flat."""
    up = unit(np.median(standing[:, 2], axis=0))
    pitch = -np.arcsin(up @ Y)
    roll = about(Y, np.arctan2(up[0], up[2]))
    return np.asarray(roll @ about(X, pitch if abs(pitch) < _MOST_FOOT_PITCH else 0.0))


def _tilted(pose: Pose, turn: Floats) -> Pose:
    rotations = turn @ pose.rotations
    heading = heading_of_pelvis(rotations[:, 0])
    return Pose(
        pose.body, pose.hips @ turn.T, rotations, pose.finger_curl, pose.root @ turn.T, heading
    )
