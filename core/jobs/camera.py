"""Where a camera that follows a character is on each frame."""

import numpy as np

from ..arrays import Floats
from ..math.filters import smooth, upper_envelope
from ..math.planar import from_planar, heading_of, phasor, to_planar
from ..pose import Pose
from ..stage import Stage
from .job import FollowCamera

_STEADY = 0.5
"""Seconds each way over which its moves are smoothed."""
_MIDDLE, _NEAREST, _OFF_WALL = 0.55, 1.2, 0.15
"""Body heights: that it looks at, that a wall may push it in to, and that it keeps from one."""


def camera_path(camera: FollowCamera, pose: Pose, stage: Stage) -> tuple[Floats, Floats]:
    """(frames, 3) places, and its one rotation as XYZ angles. It comes in front of walls."""
    radius, height = round(_STEADY * stage.fps) + 1, pose.body.height
    targets = np.column_stack([smooth(axis.astype(float), radius) for axis in pose.root.T])
    targets[:, 2] += _MIDDLE * height
    way = complex(to_planar(pose.root[-1] - pose.root[0]))
    facing = heading_of(way) if abs(way) > height else pose.heading[0]
    bearing, rise = facing + np.radians(camera.azimuth), np.radians(camera.elevation)
    back = from_planar(-1j * phasor(bearing) * np.cos(rise), np.sin(rise))
    distance = camera.distance / stage.unit_scale
    free = stage.ground.cast(targets, np.tile(back, (len(targets), 1)), distance)[0]
    most = max(distance - _NEAREST * height, 0)
    pushed = np.clip(distance + _OFF_WALL * height - free, 0, most)
    pushed = np.minimum(upper_envelope(pushed, radius), most)
    return targets + np.outer(distance - pushed, back), np.array([np.pi / 2 - rise, 0, bearing])
