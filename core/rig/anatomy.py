"""A mapped skeleton, and which way up it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..body import SIDES
from ..math.vectors import across, angle, length, nearest_axis, unit
from .evidence import Evidence
from .followers import bound_roles, segments
from .roles import LEG, part_of
from .skeleton import Skeleton

_SNAP_BODY = np.radians(6)
"""A body this near a model axis stands along it."""
_SNAP_LEGS = np.radians(3)
"""So does one whose legs are this near."""
_SNAP_LEFT = np.radians(2)
"""The same for the line from right to left."""
_SQUARE = 0.03
"""The cosine below which the hips are at right angles to the body."""


@dataclass(frozen=True, eq=False)
class Anatomy:
    """A skeleton whose roles are known. Upright space is model space with Z up, facing -Y."""

    evidence: Evidence
    roles: Mapping[str, int]

    @property
    def skeleton(self) -> Skeleton:
        """The bones."""
        return self.evidence.skeleton

    @cached_property
    def bound(self) -> dict[int, str]:
        """Every bone to drive, with the role that it follows."""
        return bound_roles(self.evidence, self.roles)

    @cached_property
    def segments(self) -> list[str | None]:
        """For each bone, the role that moves it."""
        return segments(self.skeleton, self.bound)

    @cached_property
    def leg(self) -> float:
        """Hip to knee to ankle, the mean of both sides."""
        bones = [[self.roles[f"{part}.{side}"] for part in LEG] for side in SIDES]
        return float(np.linalg.norm(np.diff(self.skeleton.heads[bones], axis=1), axis=2).sum()) / 2

    @cached_property
    def frame(self) -> Floats:
        """(3, 3) from model space to upright space."""
        ankles, hips, shoulders = (self._middle(part) for part in ("foot", "thigh", "upper_arm"))
        up = unit(shoulders - ankles)
        level = nearest_axis(up)
        # Rest poses lean a little, so snap to an axis that is within a few degrees.
        if angle(level, up) < _SNAP_BODY or angle(level, hips - ankles) < _SNAP_LEGS:
            up = level
        left = unit(sum((self._span(part) for part in ("thigh", "upper_arm")), np.zeros(3)))
        if abs(left @ up) > np.sin(_SNAP_LEFT) and abs(unit(shoulders - ankles) @ left) < _SQUARE:
            up = unit(across(up, left))
        if angle(nearest_axis(left), across(left, up)) < _SNAP_LEFT:
            left = nearest_axis(left)
        left = unit(across(left, up))
        return np.array([left, np.cross(up, left), up])

    @cached_property
    def heads(self) -> Floats:
        """(bones, 3) in upright space."""
        return np.asarray(self.skeleton.heads @ self.frame.T)

    @cached_property
    def at(self) -> dict[str, Floats]:
        """Each joint at rest in upright space; `hips` is the middle of the hip joints."""
        joints = {role: self.heads[bone] for role, bone in self.roles.items()}
        return joints | {"hips": (joints["thigh.L"] + joints["thigh.R"]) / 2}

    def bones_of(self, *roles: str) -> Mask:
        """The bones that these roles or parts move."""
        return np.array([bool(r and (r in roles or part_of(r) in roles)) for r in self.segments])

    def skin_of(self, *roles: str) -> Floats:
        """(n, 3) in upright space: the vertices that these roles or parts move."""
        return np.asarray(self.evidence.skin.of(self.bones_of(*roles)) @ self.frame.T)

    def length(self, start: str, end: str) -> float:
        """The distance between two joints."""
        return length(self.at[end] - self.at[start])

    def _middle(self, part: str) -> Floats:
        bones = [self.roles[f"{part}.{side}"] for side in SIDES]
        return np.asarray(self.skeleton.heads[bones].mean(axis=0))

    def _span(self, part: str) -> Floats:
        left, right = (self.skeleton.heads[self.roles[f"{part}.{side}"]] for side in SIDES)
        return np.asarray(left - right)
