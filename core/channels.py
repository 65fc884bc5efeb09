"""Animated values of an armature, ready to be keyed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .arrays import Floats


class Channel(NamedTuple):
    """One number that can be keyed."""

    bone: str | None
    """None for the object itself."""
    property: str
    """A path from the pose bone, such as `location` or `["IK_FK"]`."""
    component: int = 0


@dataclass(frozen=True, eq=False)
class Channels:
    """The values of some channels over some frames."""

    moving: tuple[Channel, ...]
    values: Floats
    """(len(moving), frames)"""
    fixed: Mapping[Channel, float] = field(default_factory=dict)
    """Channels that hold one value throughout."""

    def merged(self, other: "Channels") -> "Channels":
        """Both sets over the same frames. Where they share a channel, the other's wins."""
        taken = {*other.moving, *other.fixed}
        kept = [row for row, channel in enumerate(self.moving) if channel not in taken]
        return Channels(
            (*(self.moving[row] for row in kept), *other.moving),
            np.concatenate([self.values[kept], other.values]),
            {**{c: v for c, v in self.fixed.items() if c not in taken}, **other.fixed},
        )
