"""From the body's curves at some moments to the rotation of every joint. Keeps no state."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ...arrays import Floats
from ...body import Body
from ...math.interpolation import clamp
from ...math.rotations import euler
from ...pose import Pose
from ..data.context import Context
from ..data.curves import Curves
from ..data.timeline import Timeline
from ..environment.moving_base import MovingBase
from .arm_turn import arm_turn
from .base import base_pose
from .hand_ik import hand_ik
from .leg_ik import leg_ik
from .playback import clip_details, clip_layer, clip_legs
from .resting_hands import resting_hands

PosePass: TypeAlias = Callable[[Context, Timeline, Curves, Pose], None]
"""Changes a pose in the solver's space, in place. `curves["tick"]` holds its moments."""

LAYERS: tuple[PosePass, ...] = (arm_turn, resting_hands, clip_layer)
"""Blends over the base pose."""
CONSTRAINTS: tuple[PosePass, ...] = (leg_ik, clip_legs, hand_ik)
"""These run last, so that feet stay planted and palms stay in place under any layer."""
_LOWER_BODY = ("hips", "thigh", "shin", "foot", "toe")


def solve_pose(context: Context, timeline: Timeline, curves: Curves, body: Body) -> Pose:
    """The pose in the scene; `body` is the character's at its size there."""
    pose = base_pose(context.body, curves)
    for apply in (*LAYERS, *CONSTRAINTS):
        apply(context, timeline, curves, pose)
    ticks, heading = curves["tick"], pose.heading
    if context.stage.movers:
        heading = heading + _turn_with_base(timeline.base, pose, ticks)
    hips, root = (timeline.base.outward(points, ticks) for points in (pose.hips, pose.root))
    curl, details = clamp(pose.finger_curl, 0, 3), clip_details(timeline, curves, pose)
    # A view of one channel would keep the whole table of curves in memory.
    return Pose(body, hips, pose.rotations, curl, root, heading.copy(), details)


def _turn_with_base(base: MovingBase, pose: Pose, ticks: Floats) -> Floats:
    """Legs tilt with moving ground and the rest stays upright. Returns the yaw that is added."""
    left, _, right = np.linalg.svd(base.carried(ticks)[:, :3, :3])
    carried = left @ right
    yaw = np.unwrap(np.arctan2(carried[:, 1, 0], carried[:, 0, 0]))
    upright = euler(yaw, 0 * yaw, 0 * yaw)
    for role in pose.body.roles:
        rotation = pose.rotation(role)
        rotation[:] = (carried if role.startswith(_LOWER_BODY) else upright) @ rotation
    return np.asarray(yaw)
