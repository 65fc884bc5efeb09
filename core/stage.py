"""Everything around a character that its shot refers to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .arrays import Floats
from .capture.record import Capture
from .props import Prop
from .terrain.ground import Ground, Plane, Surface


@dataclass(frozen=True, eq=False)
class Mover:
    """A rigid piece of ground that is animated: a lift, a boat, a platform."""

    ground: Ground
    """Its surfaces where they are on the stage's first frame."""
    motion: Floats
    """(frames, 4, 4): its rigid change of place since the first frame; the last one holds."""


@dataclass(frozen=True, eq=False)
class Stage:
    """The set and the clock, in world space and scene units."""

    ground: Ground = field(default_factory=Plane)
    """All that stands still."""
    fps: float = 24.0
    first_frame: int = 1
    """The frame at which time is zero."""
    unit_scale: float = 1.0
    """Metres in one scene unit."""
    curves: Mapping[str, Floats] = field(default_factory=dict)
    """(points, 3) polylines by object name; a closed one ends on its first point."""
    tracks: Mapping[str, Floats] = field(default_factory=dict)
    """(frames, 3) positions by object name, from the first frame; the last one holds."""
    surfaces: Mapping[str, Surface] = field(default_factory=dict)
    """What a hand may touch, by object name."""
    movers: tuple[Mover, ...] = ()
    heads: Mapping[str, Floats] = field(default_factory=dict)
    """As `tracks`, for those that are characters: `LookAt` aims here rather than at their feet."""
    props: Mapping[str, Prop] = field(default_factory=dict)
    """What may be picked up or opened, by object name."""
    clips: Mapping[str, Capture] = field(default_factory=dict)
    """What `Play` beats play, by their `source`."""
