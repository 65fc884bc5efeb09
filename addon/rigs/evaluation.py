"""Evaluates a throw-away copy of an armature in any pose."""

import contextlib
from collections.abc import Callable, Iterator

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.pose import Pose
from ...core.rig import Channels, Rig
from ...core.rig.channels import Evaluate
from ..keys.live import set_pose
from .bones import Armature, matrices, read_armature
from .scratch import scratch_copy


@contextlib.contextmanager
def evaluator(
    obj: bpy.types.Object, read: Armature
) -> Iterator[tuple[Evaluate, Callable[[], bpy.types.Object]]]:
    """A function that poses the copy, and one that gives it as evaluated."""
    with contextlib.ExitStack() as stack:
        copy, evaluated = stack.enter_context(scratch_copy(obj))
        if obj.data.pose_position == "REST":
            stack.callback(setattr, obj.data, "pose_position", "REST")
            obj.data.pose_position = "POSE"

        def evaluate(channels: Channels) -> tuple[Floats, Floats]:
            set_pose(copy, channels)
            posed = read.space.axes @ matrices(evaluated().pose.bones, "matrix")[read.order, :3]
            sizes = np.linalg.norm(posed[..., :3], axis=1, keepdims=True)
            return posed[..., 3] * read.space.scale, posed[..., :3] / np.maximum(sizes, 1e-12)

        yield evaluate, evaluated


def exact_channels(obj: bpy.types.Object, rig: Rig, pose: Pose) -> Channels:
    """The rig's channels for a pose, corrected on the evaluated rig if it needs that."""
    if rig.corrector is None:
        return rig.channels(pose)
    with evaluator(obj, read_armature(obj)) as (evaluate, _):
        return rig.channels(pose, evaluate)
