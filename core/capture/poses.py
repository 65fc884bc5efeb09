"""Cutting, moving and repeating a Pose."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..math.filters import smooth
from ..math.rotations import about
from ..math.vectors import Z
from ..pose import Pose

_ARRAYS = ("hips", "rotations", "finger_curl", "root", "heading")


def frames_of(pose: Pose, index: Ints | slice) -> Pose:
    """Some of its frames."""
    return replace(pose, **{name: getattr(pose, name)[index] for name in _ARRAYS})


def joined(*poses: Pose) -> Pose:
    """One after another."""
    arrays = {name: np.concatenate([getattr(pose, name) for pose in poses]) for name in _ARRAYS}
    return Pose(poses[0].body, **arrays)


def placed(pose: Pose, yaw: float, shift: Floats) -> Pose:
    """Turned by `yaw` radians about Z at the origin, then moved by (3,) or (frames, 3)."""
    turn = about(Z, yaw)
    hips, root = pose.hips @ turn.T + shift, pose.root @ turn.T + shift
    return Pose(pose.body, hips, turn @ pose.rotations, pose.finger_curl, root, pose.heading + yaw)


def from_origin(pose: Pose) -> Pose:
    """With the first frame's root at the origin, facing -Y."""
    yaw = -float(pose.heading[0])
    return placed(pose, yaw, -about(Z, yaw) @ pose.root[0])


def repeated(pose: Pose, count: int) -> Pose:
    """A cycle `count` times over, each starting where the one before ends."""
    yaw = float(pose.heading[-1] - pose.heading[0])
    shift = pose.hips[-1] - about(Z, yaw) @ pose.hips[0]
    cycles = [pose]
    for _ in range(count - 1):
        cycles.append(placed(cycles[-1], yaw, shift))
    return joined(*(frames_of(cycle, slice(-1)) for cycle in cycles[:-1]), cycles[-1])


def with_context(pose: Pose, cyclic: bool) -> tuple[Pose, slice]:
    """For filters: a cycle between two more of itself, and the frames that are the original's."""
    if not cyclic:
        return pose, slice(None)
    period = len(pose.hips) - 1
    shift = pose.hips[-1] - about(Z, pose.heading[-1] - pose.heading[0]) @ pose.hips[0]
    yaw = float(pose.heading[0] - pose.heading[-1])
    return placed(repeated(pose, 3), yaw, -about(Z, yaw) @ shift), slice(period, 2 * period + 1)


def body_shape(pose: Pose) -> Floats:
    """(frames, joints, 3) from the hips, facing -Y, in legs."""
    joints = np.stack(list(pose.positions().values()), axis=1) - pose.hips[:, None]
    return np.asarray(joints @ about(Z, pose.heading) / pose.body.leg)


def smoothed(curves: Floats, radius: int) -> Floats:
    """(frames, ...) under a bell of `radius` frames. A steady drift is kept at the ends too."""
    count, flat = len(curves), curves.reshape(len(curves), -1)
    if radius < 1:
        return curves
    edge, beyond = np.arange(min(count, radius + 1)), np.arange(-radius, 0)[:, None]
    before, after = (np.polyfit(edge, ends[edge], 1) for ends in (flat, flat[::-1]))
    longer = np.concatenate(
        [before[0] * beyond + before[1], flat, after[0] * beyond[::-1] + after[1]]
    )
    columns = [smooth(column, radius)[radius:-radius] for column in longer.T]
    return np.asarray(np.stack(columns, axis=1).reshape(curves.shape))
