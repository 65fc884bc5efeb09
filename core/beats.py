"""What a character can be told to do, in the units of a job.

Positions are scene units, speeds metres a second, angles degrees (a heading of 0 faces -Y and 90
faces +X) and frames the scene's. Each key is declared once: jobs, panels and the reference
derive from its `Key`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeAlias

from .arrays import Point

Kind = Literal[
    "number", "integer", "flag", "point", "points", "object", "choice", "style", "parameters",
    "controls",
]  # fmt: skip
MOST_SECONDS = 7200.0
MOST_FRAME = 1_048_574
"""Blender's last frame."""
MOST_SPEED = 100.0


@dataclass(frozen=True)
class Key:
    """How one key of a beat is checked and shown. A default of None makes it optional."""

    kind: Kind
    help: str
    unit: str = ""
    low: float = -1e9
    high: float = 1e9
    choices: tuple[str, ...] = ()


def _key(default: Any, key: Key) -> Any:
    return field(default=default, metadata={"key": key})


def _table(key: Key) -> Any:
    return field(default_factory=dict, metadata={"key": key})


def _seconds(text: str) -> Key:
    return Key("number", text, "s", 0, MOST_SECONDS)


def _frame(text: str) -> Key:
    return Key("number", text, "frame", -MOST_FRAME, MOST_FRAME)


def _angle(text: str) -> Key:
    return Key("number", text, "deg", -36000, 36000)


_MOVING = Key("flag", "Between two moves, do this in passing instead of stopping for it")
_FACING = _angle("Heading to hold on the way, to go sideways or backwards")


@dataclass(frozen=True)
class Wait:
    """Stand still for a time or until a frame."""

    seconds: float | None = _key(None, _seconds("How long to stand; one second if nothing is set"))
    until_frame: float | None = _key(None, _frame("Frame on which the next beat starts"))


@dataclass(frozen=True, kw_only=True)
class _Move:
    speed: float | None = _key(
        None, Key("number", "Cruising speed; by default the style's", "m/s", 0.01, MOST_SPEED)
    )
    run: bool = _key(False, Key("flag", "Go at the style's running speed"))
    arrive_frame: float | None = _key(None, _frame("Frame to arrive on; it sets the speed"))
    heading: float | None = _key(None, _angle("Heading to face on arrival"))
    facing: float | None = _key(None, _FACING)


@dataclass(frozen=True)
class MoveTo(_Move):
    """Find the way to a point and go there."""

    to: Point = field(metadata={"key": Key("point", "Point on the ground to reach")})
    straight: bool = _key(False, Key("flag", "Go straight there without finding a way round"))
    jump_gaps: bool = _key(False, Key("flag", "Allow the way to jump over gaps"))


@dataclass(frozen=True)
class Follow(_Move):
    """Go along a curve or a list of points, or keep up with an animated object."""

    object: str | None = _key(None, Key("object", "Curve to go along, or object to keep up with"))
    points: tuple[Point, ...] = _key((), Key("points", "Line to go along, instead of an object"))
    laps: float = _key(1.0, Key("number", "Times round a closed curve", "", 0.01, 1000))
    reverse: bool = _key(False, Key("flag", "Go from the curve's end to its start"))


@dataclass(frozen=True)
class TurnTo:
    """Turn on the spot to a heading, or towards a point or object."""

    heading: float | None = _key(None, _angle("Heading to face"))
    at: Point | None = _key(None, Key("point", "Point to face"))
    object: str | None = _key(None, Key("object", "Object to face"))


@dataclass(frozen=True)
class Crouch:
    """Crouch or stand up, and stay so for the beats that follow."""

    amount: float = _key(1.0, Key("number", "0 stands upright and 1 is a full crouch", "", 0, 1))
    moving: bool = _key(False, _MOVING)


@dataclass(frozen=True)
class Jump:
    """Jump from standing or, between two moves, on the move."""

    height: float | None = _key(
        None, Key("number", "How far the hips rise above their standing height", "m", 0.01, 100)
    )
    to: Point | None = _key(None, Key("point", "Point on the ground to land on"))


@dataclass(frozen=True)
class Touch:
    """Rest a palm on a surface."""

    at: Point | None = _key(None, Key("point", "Point on the surface"))
    object: str | None = _key(None, Key("object", "Object to touch where it is nearest"))
    hand: str = _key("auto", Key("choice", "Which hand", choices=("auto", "left", "right")))
    seconds: float | None = _key(None, _seconds("How long the palm rests"))
    hold: bool = _key(False, Key("flag", "Keep the palm there, sliding along, until released"))
    moving: bool = _key(False, _MOVING)


@dataclass(frozen=True)
class Release:
    """Let go of whatever the hands hold."""

    moving: bool = _key(False, _MOVING)


@dataclass(frozen=True)
class LookAt:
    """Look at a point or object during the beats that follow; with neither, look ahead again."""

    at: Point | None = _key(None, Key("point", "Point to look at"))
    object: str | None = _key(None, Key("object", "Object to keep looking at"))
    seconds: float | None = _key(None, _seconds("How long to look; by default until told"))
    moving: bool = _key(False, _MOVING)


@dataclass(frozen=True)
class Style:
    """Blend into another style or other values during the beats that follow."""

    preset: str | None = _key(None, Key("style", "Style to take; by default the present one"))
    parameters: Mapping[str, float | None] = _table(Key("parameters", "Parameters to change"))
    controls: Mapping[str, float] = _table(Key("controls", "Plain controls to change"))
    seconds: float = _key(1.0, _seconds("How long the change takes"))
    moving: bool = _key(False, _MOVING)


@dataclass(frozen=True)
class Steer:
    """Hold a live input for a time. The character does not see it coming."""

    seconds: float = _key(1.0, _seconds("How long the input is held"))
    speed: float = _key(0.0, Key("number", "Speed wanted", "m/s", 0, MOST_SPEED))
    heading: float | None = _key(None, _angle("Direction of travel wanted; by default unchanged"))
    facing: float | None = _key(None, _FACING)
    crouch: float = _key(0.0, Key("number", "Amount of crouch wanted", "", 0, 1))
    jump: bool = _key(False, Key("flag", "Jump as this input begins"))
    to: Point | None = _key(None, Key("point", "Point to steer to and stop on"))


Beat: TypeAlias = (
    Wait | MoveTo | Follow | TurnTo | Crouch | Jump | Touch | Release | LookAt | Style | Steer
)
BEATS: dict[str, type[Beat]] = {
    "wait": Wait,
    "move_to": MoveTo,
    "follow": Follow,
    "turn_to": TurnTo,
    "crouch": Crouch,
    "jump": Jump,
    "touch": Touch,
    "release": Release,
    "look_at": LookAt,
    "style": Style,
    "steer": Steer,
}
"""Each kind of beat by its `do` in a job."""


def keys_of(kind: type[Beat]) -> dict[str, Key]:
    """The keys that a kind of beat takes."""
    return {entry.name: entry.metadata["key"] for entry in fields(kind)}
