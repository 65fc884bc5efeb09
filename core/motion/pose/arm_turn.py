"""Turns each whole arm about its shoulder, by the `arm_turn` of a style.

The turn is a rotation vector, since the angles of the base pose lock when an arm is held level.
"""

import numpy as np

from ...body import SIDES
from ...math.quaternions import from_rotation_vectors
from ...math.rotations import euler
from ...pose import Pose
from ..data.context import Context
from ..data.curves import Curves
from ..data.timeline import Timeline


def arm_turn(context: Context, timeline: Timeline, curves: Curves, pose: Pose) -> None:
    if not curves["arm_turn"].any():
        return
    yaw, roll, _ = curves["chest"]
    hanging = euler(yaw, 0.5 * roll, 0 * roll)
    turns = from_rotation_vectors(np.einsum("fij,jsf->sfi", hanging, curves["arm_turn"]))
    for side, turn in zip(SIDES, turns, strict=True):
        for part in ("upper_arm", "forearm", "hand"):
            rotation = pose.rotation(f"{part}.{side}")
            rotation[:] = turn @ rotation
