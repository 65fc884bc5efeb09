"""Solves both legs from the pelvis to the feet's curves."""

import numpy as np

from ...math.interpolation import clamp
from ...math.planar import from_planar, phasor
from ...math.rotations import euler_planes, matrices, turned_planes
from ...math.two_bone_ik import two_bone_ik
from ...pose import Pose
from ..data.context import Context
from ..data.curves import Curves
from ..data.kinematics import Sole, ankle_from_ball
from ..data.timeline import Timeline
from .base import set_sides


def leg_ik(context: Context, timeline: Timeline, curves: Curves, pose: Pose) -> None:
    limbs, pitch = context.limbs, curves["foot_pitch"]
    sole = Sole(curves["foot_yaw"], curves["foot_slope"], curves["foot_bank"])
    # A planted ankle is placed from its print, so that no interpolation can make the foot creep.
    flat_toe = clamp(curves["toe"], 0, np.maximum(-pitch, 0))
    rolled = from_planar(
        *ankle_from_ball(context.body, context.limbs, np.array([[0], [1]]), sole, pitch, flat_toe)
    )
    is_planted = curves["planted"][..., None] > 0.999
    ankles = np.where(
        is_planted,
        curves["ball"].transpose(1, 2, 0) + rolled,
        curves["ankle"].transpose(1, 2, 0),
    )
    hip_joints = pose.hips + (pose.rotation("hips") @ limbs.hip_joints.T).transpose(2, 0, 1)
    hinges = from_planar(phasor(curves["knee_yaw"]), 0.0)
    thighs, shins = two_bone_ik(ankles - hip_joints, hinges, (limbs.thigh, limbs.shin), 1)
    toe = np.where(is_planted[..., 0], flat_toe, curves["toe"])
    feet = euler_planes(sole.yaw, sole.bank, sole.slope - pitch)
    toes = turned_planes(feet, (0, -toe))
    set_sides(pose, thigh=thighs, shin=shins, foot=matrices(feet), toe=matrices(toes))
