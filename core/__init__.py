"""All the motion, with no Blender: the standard library and NumPy only.

The names below are the public API. Everything else in the package may change.
"""

from .beats import (
    Beat,
    Crouch,
    Follow,
    Jump,
    LookAt,
    MoveTo,
    Release,
    Steer,
    Style,
    Touch,
    TurnTo,
    Wait,
)
from .body import Body
from .character import Character
from .errors import InputError
from .pose import Pose
from .result import Event, Footprint, Motion
from .shot import Pin, Shot
from .solver import solve
from .stage import Mover, Stage
from .terrain.ground import Ground, Plane
from .terrain.mesh import TriangleMesh
from .terrain.routes import Unreachable

__all__ = [
    "Beat",
    "Body",
    "Character",
    "Crouch",
    "Event",
    "Follow",
    "Footprint",
    "Ground",
    "InputError",
    "Jump",
    "LookAt",
    "Motion",
    "MoveTo",
    "Mover",
    "Pin",
    "Plane",
    "Pose",
    "Release",
    "Shot",
    "Stage",
    "Steer",
    "Style",
    "Touch",
    "TriangleMesh",
    "TurnTo",
    "Unreachable",
    "Wait",
    "solve",
]
