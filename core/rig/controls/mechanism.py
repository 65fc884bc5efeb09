"""How an armature's bones depend on each other, in the mode that it is in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...arrays import Ints, Mask
from ..channels import Channel, Evaluate


class Exposure(IntEnum):
    """How plainly a rig offers a bone to the animator, the plainest first."""

    SHOWN = 0
    """Visible, and with a custom shape if the rig uses those."""
    VISIBLE = 1
    SHAPED = 2
    HIDDEN = 3


class IkChain(NamedTuple):
    bones: tuple[int, ...]
    """From the top down."""
    pole: int
    """NO_BONE without one."""


@dataclass(frozen=True, eq=False)
class Mechanism:
    """Arrays are by the bones of a Skeleton. Constraints that are off do not count."""

    reads: tuple[tuple[int, ...], ...]
    """The bones that move each one: its parent, and the targets of its constraints and drivers."""
    constrained: Mask
    chains: tuple[IkChain, ...]
    exposure: Ints
    free: Mask
    """(bones, 2, 3): the axes of location and of rotation that are neither locked nor driven."""
    driven: Mask
    """Whether a driver sets some of a bone's transform."""
    switches: Mapping[Channel, float]
    """The custom properties that drivers read, as they are now."""
    faults: Mapping[int, str]
    """Why a bone cannot be evaluated or keyed here as its rigger meant, with the remedy."""
    evaluate: Evaluate

    def upstream(self, bones: Iterable[int]) -> Mask:
        """These bones, and all that can move them."""
        waiting = list(bones)
        seen = set(waiting)
        while waiting:
            new = set(self.reads[waiting.pop()]) - seen
            seen |= new
            waiting += new
        found = np.zeros(len(self.reads), bool)
        found[list(seen)] = True
        return found
