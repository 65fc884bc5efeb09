"""A clip on the canonical roles."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..body import Body
from ..pose import Pose
from ..rig.channels import Channels

HEEL, BALL = 0, 1
"""Indices on the last axis of `Capture.contacts`."""


@dataclass(frozen=True, eq=False)
class Capture:
    """Two or more frames, in the units of its own body.

    Z is up. The first frame's root is at the origin, on the floor, and faces -Y.
    """

    name: str
    """The file or action, for messages."""
    pose: Pose
    """Its root and heading are the hips' without their sway; the root's height is the ground's."""
    fps: float
    contacts: Mask
    """(frames, 2, 2): whether the left and right foot's heel and ball are planted."""
    fingers: Floats | None = None
    """As `Rig.read_fingers` gives them. None if the clip has none, or leaves them at rest."""
    cyclic: bool = False
    """The last frame repeats the first, one cycle further on."""
    in_place: bool = False
    """It was made on the spot. The travel in `pose` is recovered from the stance feet."""
    extras: Channels | None = None
    """On the character's own rig: the local channels of the bones that a Pose does not drive."""
    warnings: tuple[str, ...] = ()

    @property
    def body(self) -> Body:
        """The proportions of the skeleton that it was made on, or retargeted to."""
        return self.pose.body

    @property
    def frames(self) -> int:
        return len(self.contacts)

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return (self.frames - 1) / self.fps

    @property
    def speed(self) -> float:
        """The root's mean speed along the ground, in units a second."""
        steps = np.diff(self.pose.root[:, :2], axis=0)
        return float(np.linalg.norm(steps, axis=1).sum()) / self.duration
