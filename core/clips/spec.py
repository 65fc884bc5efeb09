"""What a clip set asks for, in the units of a job."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..shot import Shot

VERSION = 1
"""Of the set file, and of the description written beside an export."""
MOST_CLIPS = 500
FPS = (10, 240)
SPEEDS = (0.05, 30.0)

RESPONSIVENESS = ("natural", "responsive")
FEET = ("left", "right")
KINDS: dict[str, tuple[str, ...]] = {
    "stand": ("gait",),
    "fidget": ("seed", "seconds"),
    "move": ("gait", "direction", "speed", "turn", "slope"),
    "start": ("gait", "direction", "speed", "angle"),
    "stop": ("gait", "direction", "speed", "foot"),
    "pivot": ("gait", "speed", "angle"),
    "jump_move": ("gait", "speed", "height"),
    "turn": ("gait", "angle", "seconds"),
    **dict.fromkeys(("jump_start", "jump_air", "jump_land", "fall", "land_hard"), ("height",)),
    **dict.fromkeys(("sit_down", "sit_idle", "stand_up"), ("height",)),
    **dict.fromkeys(("stairs_up", "stairs_down"), ("rise", "tread", "speed")),
    "blend": ("between",),
    "wander": ("gait", "speed", "seconds", "seed"),
}
"""Each `do`, with the keys that it takes."""
TRAVELLING = ("move", "start", "stop", "pivot", "jump_move")
"""Those that share the stride of their gait."""
REQUIRED: dict[str, tuple[str, ...]] = dict.fromkeys((*TRAVELLING, "wander"), ("gait",)) | {
    "turn": ("angle",),
    "pivot": ("gait", "angle"),
    "blend": ("between",),
}


@dataclass(frozen=True)
class GaitSpec:
    """A family of clips that blend with each other."""

    speed: float | None = None
    """m/s; by default the style's."""
    run: bool = False
    crouch: float = 0.0
    pace: float = 1.0
    """Multiplies the style's speed."""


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
    turn: float = 0.0
    """Degrees a second to the left."""
    slope: float = 0.0
    """Degrees that the ground rises by, ahead."""
    foot: str = "left"
    """The one that is landing as a stop begins."""
    seed: int = 0
    between: tuple[str, ...] = ()
    """The names of two loops."""


@dataclass(frozen=True)
class ClipSet:
    """All the clips of one character."""

    clips: Mapping[str, ClipSpec] = field(default_factory=dict)
    gaits: Mapping[str, GaitSpec] = field(default_factory=dict)
    fps: float = 30.0
    root_motion: bool = True
    style: Shot = field(default_factory=Shot)
    """Only its preset, parameters, controls and scaling count."""
    responsiveness: str = "natural"
    acceleration: float | None = None
    braking: float | None = None
    """m/s² of the game's controller, in place of the responsiveness's own."""
    jump_height: float | None = None

    def gait_of(self, clip: ClipSpec) -> GaitSpec:
        """An upright walk, where the clip names none."""
        return self.gaits[clip.gait] if clip.gait else GaitSpec()

    def takes(self, names: Iterable[str]) -> list[str]:
        """Those of some clips that are for motion matching."""
        return [name for name in names if self.clips[name].do == "wander"]
