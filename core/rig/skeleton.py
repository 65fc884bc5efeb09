"""An armature as plain data.

Model space is the world without the object's position and its turn about Z, so that every copy
of a character has the same skeleton wherever it stands.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask

NO_BONE = -1


@dataclass(frozen=True)
class Constraint:
    """What matters here about a constraint."""

    name: str
    targets: tuple[int, ...] = ()
    """The bones of this armature that it reads."""
    chain: int | None = None
    """For IK, how many bones it turns; 0 is all the way to the root."""
    driven: bool = False
    """A driver sets its influence, so a key on that would do nothing."""


@dataclass(frozen=True)
class Bone:
    """One bone, apart from where it is."""

    name: str
    parent: int = NO_BONE
    mode: str = "QUATERNION"
    deform: bool = True
    connected: bool = False
    inherits_rotation: bool = True
    local_location: bool = True
    constraints: tuple[Constraint, ...] = ()
    properties: tuple[str, ...] = ()
    """The names of its numeric custom properties."""


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The rest pose in model space and scene units, parents before children."""

    bones: tuple[Bone, ...]
    heads: Floats
    """(bones, 3)"""
    tails: Floats
    """(bones, 3): often meaningless in imported files."""
    axes: Floats
    """(bones, 3, 3): each bone's unit axes as columns; left-handed if the object is mirrored."""
    units: Floats
    """(bones,): scene units that a location of 1 moves each bone."""
    object_axes: Floats
    """(3, 3): the armature's own unit axes."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every bone's name."""
        return tuple(bone.name for bone in self.bones)

    @cached_property
    def index(self) -> dict[str, int]:
        """Every bone's number."""
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def children(self) -> tuple[list[int], ...]:
        """The bones directly below each bone."""
        children: tuple[list[int], ...] = tuple([] for _ in self.bones)
        for index, bone in enumerate(self.bones):
            if bone.parent != NO_BONE:
                children[bone.parent].append(index)
        return children

    @cached_property
    def carries(self) -> Mask:
        """(bones, bones): whether the first is the second or one of its ancestors."""
        carried = np.eye(len(self.bones), dtype=bool)
        for index, bone in enumerate(self.bones):
            if bone.parent != NO_BONE:
                carried[index] |= carried[bone.parent]
        return carried.T

    def ancestors(self, bone: int) -> list[int]:
        """From the bone's parent up to its root."""
        found = []
        while (bone := self.bones[bone].parent) != NO_BONE:
            found.append(bone)
        return found

    def location_axes(self, bone: int) -> Floats:
        """(3, 3): the directions at rest in which a bone's location moves it, as columns."""
        own = self.bones[bone]
        if not own.local_location and own.parent == NO_BONE:
            return self.object_axes
        return np.asarray(self.axes[bone if own.local_location else own.parent])

    def common_ancestor(self, one: int, other: int) -> int:
        """The lowest bone that carries both, or NO_BONE."""
        shared = np.flatnonzero(self.carries[:, one] & self.carries[:, other])
        return int(shared[-1]) if len(shared) else NO_BONE


@dataclass(frozen=True, eq=False)
class Skin:
    """A sample of the vertices that the bones move, at rest in model space."""

    vertices: Floats
    """(vertices, 3)"""
    owners: Ints
    """(vertices,): the bone with most weight on each."""
    weighted: Mask
    """(bones,): whether each bone moves any skin."""

    @staticmethod
    def bare(bones: int) -> "Skin":
        """For a skeleton without a mesh."""
        return Skin(np.empty((0, 3)), np.empty(0, int), np.zeros(bones, bool))

    def of(self, bones: Mask) -> Floats:
        """(n, 3) vertices that these bones own."""
        vertices: Floats = self.vertices[bones[self.owners]]
        return vertices
