"""A mapped figure, and which way up it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..body import SIDES
from .figure import Figure
from .followers import riders, segments
from .roles import LEG, part_of
from .rotations import across, angle, length, unit
from .skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Anatomy:
    """A figure whose roles are known. Upright space is model space with Z up, facing -Y."""

    figure: Figure
    roles: Mapping[str, int]

    @property
    def skeleton(self) -> Skeleton:
        """The figure's bones."""
        return self.figure.skeleton

    @cached_property
    def rides(self) -> dict[int, str]:
        """Every bone to drive, with the role that it rides on."""
        return riders(self.figure, self.roles)

    @cached_property
    def segments(self) -> list[str | None]:
        """For each bone, the role that moves it."""
        return segments(self.skeleton, self.rides)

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
        level = _nearest_axis(up)
        # Nobody stands quite straight, so a figure that is nearly upright was meant to be.
        if angle(level, up) < np.radians(6) or angle(level, hips - ankles) < np.radians(3):
            up = level
        left = unit(sum((self._span(part) for part in ("thigh", "upper_arm")), np.zeros(3)))
        if abs(left @ up) > np.sin(np.radians(2)) and abs(unit(shoulders - ankles) @ left) < 0.03:
            up = unit(across(up, left))
        if angle(_nearest_axis(left), across(left, up)) < np.radians(2):
            left = _nearest_axis(left)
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
        return np.asarray(self.figure.skin.of(self.bones_of(*roles)) @ self.frame.T)

    def length(self, start: str, end: str) -> float:
        """The distance between two joints."""
        return length(self.at[end] - self.at[start])

    def _middle(self, part: str) -> Floats:
        bones = [self.roles[f"{part}.{side}"] for side in SIDES]
        return np.asarray(self.skeleton.heads[bones].mean(axis=0))

    def _span(self, part: str) -> Floats:
        left, right = (self.skeleton.heads[self.roles[f"{part}.{side}"]] for side in SIDES)
        return np.asarray(left - right)


def _nearest_axis(direction: Floats) -> Floats:
    axis = int(np.abs(direction).argmax())
    return np.asarray(np.eye(3)[axis] * np.sign(direction[axis]))
