"""All the motion, with no Blender: the standard library and NumPy only.

The names below are the public API. Everything else in the package may change.
"""

from .beats import (
    Beat,
    Close,
    Crouch,
    Follow,
    HandOver,
    Jump,
    LookAt,
    Meet,
    MoveTo,
    Open,
    PickUp,
    Play,
    PutDown,
    Release,
    ShakeHands,
    Sit,
    Stand,
    Steer,
    Style,
    Touch,
    TurnTo,
    Wait,
)
from .body import Body
from .capture.joints import from_joints as clip_from_joints
from .character import Character
from .errors import InputError
from .fitting.style import fit_style
from .pose import Pose
from .props import Prop, PropMove
from .result import Event, Footprint, Motion
from .shot import Lock, Pin, Shot
from .solver import solve, solve_cast
from .stage import Mover, Stage
from .terrain.ground import Ground, Plane
from .terrain.mesh import TriangleMesh
from .terrain.routes import Unreachable

__all__ = [
    "Beat",
    "Body",
    "Character",
    "Close",
    "Crouch",
    "Event",
    "Follow",
    "Footprint",
    "Ground",
    "HandOver",
    "InputError",
    "Jump",
    "Lock",
    "LookAt",
    "Meet",
    "Motion",
    "MoveTo",
    "Mover",
    "Open",
    "PickUp",
    "Pin",
    "Plane",
    "Play",
    "Pose",
    "Prop",
    "PropMove",
    "PutDown",
    "Release",
    "ShakeHands",
    "Shot",
    "Sit",
    "Stage",
    "Stand",
    "Steer",
    "Style",
    "Touch",
    "TriangleMesh",
    "TurnTo",
    "Unreachable",
    "Wait",
    "clip_from_joints",
    "fit_style",
    "solve",
    "solve_cast",
]
