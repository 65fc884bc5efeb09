"""The one interface between canonical poses and an armature."""

from typing import Protocol

from ..arrays import Floats
from ..body import Body
from ..pose import Pose
from .channels import Channels


class RigAdapter(Protocol):
    """Writes a Pose to an armature, and reads one from it. `Rig` does so for every kind of rig."""

    @property
    def body(self) -> Body:
        """The proportions that poses must have."""

    @property
    def pose_bones(self) -> tuple[str, ...]:
        """The names of the bones that `read` needs, in its order."""

    def channels(self, pose: Pose) -> Channels:
        """The values that put the armature in this pose."""

    def read(self, heads: Floats, axes: Floats) -> Pose:
        """The pose of evaluated bones, on all frames at once.

        `heads` is (frames, bones, 3) and `axes` (frames, bones, 3, 3), unit axes as columns, both
        in the world. The root lies below the hips at the lower sole, and faces as the pelvis does.
        """
