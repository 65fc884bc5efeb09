"""What a clip set asks for, in the units of a job."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..shot import Shot

VERSION = 1
"""Of the set file, and of the description written beside an export."""
MOST_CLIPS = 500
FPS = (10, 240)
SPEEDS = (0.05, 30.0)

KINDS: dict[str, tuple[str, ...]] = {
    "stand": ("gait",),
    "move": ("gait", "direction", "speed"),
    "start": ("gait", "direction", "speed"),
    "stop": ("gait", "direction", "speed"),
    "turn": ("gait", "angle", "seconds"),
    "jump_start": ("height",),
    "jump_air": ("height",),
    "jump_land": ("height",),
    "stairs_up": ("rise", "tread", "speed"),
    "stairs_down": ("rise", "tread", "speed"),
}
"""Each `do`, with the keys that it takes."""
REQUIRED = {"move": ("gait",), "start": ("gait",), "stop": ("gait",), "turn": ("angle",)}


@dataclass(frozen=True)
class GaitSpec:
    """A family of clips that blend with each other."""

    speed: float | None = None
    """m/s; by default the style's."""
    run: bool = False
    crouch: float = 0.0


@dataclass(frozen=True)
class ClipSpec:
    """One clip."""

    do: str
    gait: str | None = None
    direction: float = 0.0
    """Degrees to the left of where it faces."""
    speed: float | None = None
    """m/s; by default its gait's."""
    angle: float = 0.0
    """Degrees to the left."""
    seconds: float | None = None
    """How long the root turns for; by default as the style turns."""
    height: float | None = None
    """Metres that the hips rise above standing; by default as the style jumps."""
    rise: float | None = None
    tread: float | None = None
    """Metres of one stair."""


@dataclass(frozen=True)
class ClipSet:
    """All the clips of one character."""

    clips: Mapping[str, ClipSpec] = field(default_factory=dict)
    gaits: Mapping[str, GaitSpec] = field(default_factory=dict)
    fps: float = 30.0
    root_motion: bool = True
    style: Shot = field(default_factory=Shot)
    """Only its preset, parameters, controls and scaling count."""

    def gait_of(self, clip: ClipSpec) -> GaitSpec:
        """An upright walk, where the clip names none."""
        return self.gaits[clip.gait] if clip.gait else GaitSpec()
