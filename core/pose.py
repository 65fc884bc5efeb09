"""A body's pose over some frames: what the motion hands to a rig."""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats, Ints
from .body import Body
from .channels import Channels

_OVER_FRAMES = ("hips", "rotations", "finger_curl", "root", "heading")


@dataclass(frozen=True, eq=False)
class Detail:
    """What a clip plays on bones that a Body does not have, over some frames of a Pose."""

    frames: Ints
    weights: Floats
    """(frames, joints): how far the clip has each joint, and so the bones that it carries."""
    fingers: Floats | None
    """As `Rig.read_fingers` gives them."""
    extras: Channels | None


@dataclass(frozen=True, eq=False)
class Pose:
    """World space and scene units, with frames along the first axis of every array."""

    body: Body
    hips: Floats
    """(frames, 3): the middle of the hip joints."""
    rotations: Floats
    """(frames, joints, 3, 3) in the order of `body.roles`.

    Each matrix turns its joint's segment from the neutral pose into the world: it is not
    relative to the parent.
    """
    finger_curl: Floats
    """(frames, 2), left and right: 0 is the model's own hand, 1 is relaxed, 3 is near a fist."""
    root: Floats
    """(frames, 3): the point that travels along the ground, free of the hips' sway."""
    heading: Floats
    """(frames,): radians about +Z that the character faces, unwrapped; 0 faces -Y."""
    details: tuple[Detail, ...] = ()

    def rotation(self, role: str) -> Floats:
        """(frames, 3, 3) of one joint."""
        return self.rotations[:, self.body.roles.index(role)]

    def during(self, frames: slice | Ints) -> "Pose":
        """Some of the frames, without what clips add."""
        return Pose(self.body, *(getattr(self, name)[frames] for name in _OVER_FRAMES))

    def after(self, earlier: "Pose") -> "Pose":
        """These frames, following others on which no clip plays."""
        rows = (np.concatenate([getattr(it, n) for it in (earlier, self)]) for n in _OVER_FRAMES)
        details = (replace(one, frames=one.frames + len(earlier.hips)) for one in self.details)
        return replace(Pose(self.body, *rows), details=tuple(details))

    def positions(self) -> dict[str, Floats]:
        """(frames, 3) of every joint, by role."""
        joints = self.body.joints
        positions = {"hips": np.asarray(self.hips)}
        for role, parent in self.body.parents.items():
            if parent is not None:
                offset = self.rotation(parent) @ (joints[role] - joints[parent])
                positions[role] = positions[parent] + offset
        return positions
