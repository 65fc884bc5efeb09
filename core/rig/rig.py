"""A character's armature, as the motion needs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats, Point
from ..body import Body
from ..pose import Pose
from .channels import Channel, Channels
from .retarget import Retarget
from .rotations import Z, about


@dataclass(frozen=True, eq=False)
class Rig:
    """A mapped and measured armature. It is plain data, and holds nothing of Blender's."""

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

    def channels(self, pose: Pose) -> Channels:
        """The values that put the armature in this pose. The object itself stays where it is."""
        moving = self.retarget(pose, self.origin, self.yaw)
        return replace(moving, fixed={**self.idle, **self.switches})
