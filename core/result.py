"""What solving a shot gives."""

from dataclasses import dataclass
from typing import Literal

from .arrays import Floats, Mask, Point
from .pose import Pose
from .props import PropMove

EventKind = Literal[
    "footstep",
    "liftoff",
    "land",
    "arrive",
    "touch",
    "release",
    "sit",
    "stand",
    "pick_up",
    "put_down",
    "open",
    "close",
]


@dataclass(frozen=True)
class Event:
    """`footstep`: a foot comes down. `liftoff` and `land`: a jump leaves and meets the ground."""

    kind: EventKind
    time: float
    """Seconds from the first frame."""
    position: Point
    side: str | None = None
    """`L` or `R` for a foot or a hand."""
    object: str | None = None
    """The prop or the door."""


@dataclass(frozen=True)
class Footprint:
    """Where and when a foot rests. The first two are where the feet start."""

    side: str
    position: Point
    """The point on the ground below the ankle."""
    heading: float
    """Degrees."""
    normal: Point
    down: float
    """Seconds from the first frame; negative where it is down from the start."""
    up: float
    """Seconds from the first frame; infinite where it stays."""


@dataclass(frozen=True, eq=False)
class Motion:
    """A solved shot, in world space and scene units."""

    frames: Floats
    """(frames,) scene frame numbers."""
    pose: Pose
    contacts: Mask
    """(frames, 2): whether the left and right foot are on the ground."""
    footprints: tuple[Footprint, ...]
    events: tuple[Event, ...]
    beat_frames: tuple[tuple[float, float], ...]
    """The frames on which each beat starts and ends."""
    warnings: tuple[str, ...] = ()
    props: tuple[PropMove, ...] = ()
    """What it does with props and doors, in order."""
