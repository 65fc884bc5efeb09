"""What has been decided for one person."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..arrays import Floats
from .doors import Push
from .parts import Part
from .people import Person
from .routes import Stay
from .traffic import AgentTrack


class TimedStay(NamedTuple):
    stay: Stay
    frames: Floats
    """The frame of each of its times, which may lie outside the plan."""


class Swerve(NamedTuple):
    """On each frame, in the scene's units."""

    left: Floats
    """The unit x + iy."""
    aside: Floats
    """How far to the left of where it would walk alone."""
    room: Floats
    """(2, frames): how much further it could go to the left and to the right."""


@dataclass(frozen=True, eq=False)
class Plan:
    """In the scene, over the planned frames."""

    person: Person
    track: AgentTrack
    part: Part = field(default_factory=Part)
    stays: tuple[TimedStay, ...] = ()
    swerve: Swerve | None = None
    company: tuple[AgentTrack, ...] = ()
    """The tracks of the whole party, in its order."""
    pushes: tuple[Push, ...] = ()
