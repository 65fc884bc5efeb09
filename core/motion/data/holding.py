"""What a character does with props. Times are ticks, and points are in the solver's space."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...math.planar import from_planar, phasor, to_planar

FINGERS_CLOSE = 10
"""Ticks between a hand's arrival and the lift, and between setting down and letting go."""


class Placing(NamedTuple):
    """Where a held object is. It never tilts."""

    base: Floats
    """The middle of its base."""
    yaw: float
    """The heading of the grip."""


@dataclass(frozen=True, eq=False)
class Grip:
    """The hands on an object, as (hands, 3) arrays: from the middle of its base, at yaw 0."""

    sides: tuple[int, ...]
    palm: Floats
    normal: Floats
    pointing: Floats
    """As in `HandPath`."""
    curl: float
    size: Floats
    """Of the object: across, along the grip's heading, and up."""
    hangs: bool = False
    """Whether it is carried at the side on a straight arm, as a suitcase is."""


@dataclass(frozen=True, eq=False)
class HoldGoal:
    """A prop in the hands. The last three times are infinite until it is put down."""

    name: str
    grip: Grip
    load: float
    """Its share of the character's own weight."""
    taken: Placing
    start: float
    contact: float
    carried: float
    """The lift is over."""
    lowering: float = math.inf
    placed: float = math.inf
    release: float = math.inf
    left: Placing | None = None


@dataclass(frozen=True, eq=False)
class DoorGoal:
    """A door that is moved from the tick `contact` on."""

    name: str
    contact: float
    motion: Floats
    """(ticks, 4, 4) in scene units: its change of place since the contact."""
    opens: bool
    side: int
    handle: Floats


def turned(vectors: Floats, yaw: Floats | float) -> Floats:
    """(..., 3) vectors turned about the vertical."""
    return from_planar(to_planar(vectors) * phasor(np.asarray(yaw)), vectors[..., 2])
