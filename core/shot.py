"""The one description of what a character does, whether from a file, the sidebar or Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .arrays import Point
from .beats import Beat


@dataclass(frozen=True)
class Pin:
    """A footprint held in place."""

    step: int
    """Its index in `Motion.footprints`. If that step has moved away, a neighbour takes the pin."""
    at: Point
    """The point on the ground below the ankle."""
    heading: float | None = None
    """Degrees; by default as planned."""


@dataclass(frozen=True)
class Lock:
    """A beat whose steps are approved, so that a retime changes only their timing."""

    beat: int
    """Its number, from 1."""
    frames: float
    """As approved: from the moment of the beat before, or the first frame, to its own moment.

    A beat's moment is its contact if it has a `contact_frame` key, and otherwise its end.
    """


TAKE_OFFS = ("auto", "left", "right")


@dataclass(frozen=True)
class Shot:
    """One character's part, in the units of a job."""

    beats: Sequence[Beat] = ()
    position: Point = (0.0, 0.0, 0.0)
    """The point on the ground where it starts."""
    heading: float = 0.0
    preset: str | None = None
    """A built-in style, or the path of a style file."""
    parameters: Mapping[str, float | None] = field(default_factory=dict)
    """Values that replace the style's."""
    controls: Mapping[str, float] = field(default_factory=dict)
    """Plain controls, from -1 to 1, applied over the parameters."""
    keyframes: Mapping[str, Sequence[tuple[float, float]]] = field(default_factory=dict)
    """(frame, value) pairs by parameter or control name, joined by straight lines."""
    seed: int = 0
    in_stride: bool = False
    """Already moving at its first beat's speed on the first frame."""
    body_scale: float | None = None
    """The size that parameters are scaled for; by default the leg's against the reference."""
    speed_scale: bool = True
    """Scale speeds, durations and rates with size, and not lengths alone."""
    pins: Sequence[Pin] = ()
    touchable: Sequence[str] = ()
    """Names in `Stage.surfaces` that a hand touches by itself in passing."""
    give_way: bool = True
    """Swerve and change pace for the others that it is solved with."""
    locks: Sequence[Lock] = ()
    take_off: str = "auto"
    """The foot that running jumps leave from; by default the one that its seed sets off with."""
