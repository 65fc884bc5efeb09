"""A character's armature, as the motion needs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats, Point
from ..body import Body
from ..math.rotations import about
from ..math.vectors import Z
from ..pose import Pose
from .channels import Channel, Channels, Evaluate
from .controls.correction import Corrector
from .details import with_detail
from .retarget import Retarget


@dataclass(frozen=True, eq=False)
class Rig:
    """A mapped and measured armature, and a `RigAdapter`. It holds nothing of Blender's."""

    body: Body
    roles: Mapping[str, str]
    """The bone of each role."""
    retarget: Retarget
    switches: Mapping[Channel, float]
    """Settings of the rig that are always keyed."""
    idle: Mapping[Channel, float]
    """Channels that are keyed only to keep a left-over pose or other animation out."""
    frame: Floats
    """(3, 3): its left, back and up in model space, as rows."""
    ground: Floats
    """(3,): the point on the floor below its hips in model space."""
    family: str | None = None
    """The naming convention that its bones follow."""
    legs: str | None = None
    """`ik` or `fk` where the keys go on controls."""
    controls: Mapping[str, str] = field(default_factory=dict)
    """The bone of each control role, where those were found by probing."""
    hierarchy: Mapping[str, str] = field(default_factory=dict)
    """The deform bone that each continues, where constraints and not parents tie them."""
    corrector: Corrector | None = None
    """For a rig whose controls do not put it in place at the first try."""
    warnings: tuple[str, ...] = ()
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    """Where model space lies in the world."""
    yaw: float = 0.0
    """Radians about Z from model space to the world."""

    def placement(self) -> tuple[Point, float]:
        """Where the model stands in the world, and its heading in degrees."""
        turn = about(Z, self.yaw)
        x, y, z = (self.origin + turn @ self.ground).tolist()
        left = turn @ self.frame[0]
        return (x, y, z), float(np.degrees(np.arctan2(left[1], left[0])))

    def channels(self, pose: Pose, evaluate: Evaluate | None = None) -> Channels:
        """The values that put the armature in this pose. The object itself stays where it is.

        A rig with a `corrector` is only near the pose without `evaluate`.
        """
        moving = self.retarget(pose, self.origin, self.yaw)
        channels = replace(moving, fixed={**self.idle, **self.switches})
        if self.corrector and evaluate:
            channels = self.corrector.corrected(channels, pose, self.origin, self.yaw, evaluate)
        for detail in pose.details:
            channels = with_detail(channels, detail, self.retarget.inverse)
        return channels

    @property
    def pose_bones(self) -> tuple[str, ...]:
        """The names of the bones that `read` needs, in its order."""
        return self.retarget.inverse.bones

    def read(self, heads: Floats, axes: Floats) -> Pose:
        """The pose of `pose_bones` as evaluated in the world; see `RigAdapter.read`."""
        return self.retarget.inverse.pose(heads, axes)

    def read_fingers(self, axes: Floats) -> Floats | None:
        """(frames, side, finger, joint, 3, 3) from the same axes, or None without fingers.

        Each is a joint's turn from the model's own hand, against the joint before it, in the axes
        of the neutral hand. The thumb is first. A missing finger copies the nearest.
        """
        return self.retarget.inverse.fingers(axes)

    def finger_channels(self, fingers: Floats) -> Channels:
        """The values for fingers as `read_fingers` gives them, to merge over `channels`."""
        return self.retarget.inverse.finger_channels(fingers)
