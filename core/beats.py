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
    "controls", "clip", "text", "offset",
]  # fmt: skip
MOST_SECONDS = 7200.0
MOST_FRAME = 1_048_574
"""Blender's last frame."""
MOST_SPEED = 100.0
MASKS = ("whole_body", "upper", "arms", "left_arm", "right_arm", "head")


@dataclass(frozen=True)
class Key:
    """How one key of a beat is checked and shown. A default of None makes it optional."""

    kind: Kind
    help: str
    unit: str = ""
    low: float = -1e9
    high: float = 1e9
    choices: tuple[str, ...] = ()
    usual: bool = False
    """Though it is optional, the sidebar starts with it given."""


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
_CONTACT = _frame("Frame on which the hand arrives; it sets the speed of the walk there")
_PARTNER = Key("object", "The other character")
_DISTANCE = Key("number", "How far apart to stand; by default as people do to talk", "m", 0, 1000)
_MEETING_PLACE = Key("point", "Point on the ground between the two; by default on their way")
_FACING = _angle("Heading to hold on the way, to go sideways or backwards")


@dataclass(frozen=True)
class Wait:
    """Stand still for a time, until a frame, or until another character has done a beat."""

    seconds: float | None = _key(None, _seconds("How long to stand; one second if nothing is set"))
    until_frame: float | None = _key(None, _frame("Frame on which the next beat starts"))
    object: str | None = _key(None, Key("object", "Character to wait for; seconds count from then"))
    beat: int | None = _key(
        None, Key("integer", "Number of its beat that must end; by default the last", "", 1, 1e5)
    )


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
    """Find the way to a point, an object or a character, and go there."""

    to: Point | None = _key(None, Key("point", "Point on the ground to reach", usual=True))
    straight: bool = _key(False, Key("flag", "Go straight there without finding a way round"))
    jump_gaps: bool = _key(False, Key("flag", "Allow the way to jump over gaps"))
    object: str | None = _key(None, Key("object", "Object to go to, or character to go up to"))
    distance: float | None = _key(None, _DISTANCE)


@dataclass(frozen=True)
class Follow(_Move):
    """Go along a curve or a list of points, or keep up with an animated object or a character."""

    object: str | None = _key(None, Key("object", "Curve to go along, or object to keep up with"))
    points: tuple[Point, ...] = _key((), Key("points", "Line to go along, instead of an object"))
    laps: float = _key(1.0, Key("number", "Times round a closed curve", "", 0.01, 1000))
    reverse: bool = _key(False, Key("flag", "Go from the curve's end to its start"))
    offset: tuple[float, float] | None = _key(
        None, Key("offset", "Place to keep: how far to its left, and how far ahead of it")
    )
    until_frame: float | None = _key(None, _frame("Frame to stop on; by default when it has"))


@dataclass(frozen=True)
class Meet:
    """Walk up to another character, who does the same, and stand face to face."""

    object: str | None = _key(None, _PARTNER)
    at: Point | None = _key(None, _MEETING_PLACE)
    distance: float | None = _key(None, _DISTANCE)
    arrive_frame: float | None = _key(None, _frame("Frame to arrive on; it sets the speed"))


@dataclass(frozen=True)
class ShakeHands:
    """Meet another character and shake its right hand."""

    object: str | None = _key(None, _PARTNER)
    at: Point | None = _key(None, _MEETING_PLACE)
    seconds: float = _key(1.6, Key("number", "How long the hands stay joined", "s", 0.3, 60))
    contact_frame: float | None = _key(None, _frame("Frame on which the hands meet"))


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
    contact_frame: float | None = _key(None, _CONTACT)


@dataclass(frozen=True)
class Release:
    """Let go of whatever the hands hold."""

    moving: bool = _key(False, _MOVING)


@dataclass(frozen=True)
class PickUp:
    """Go to an object, take it, and carry it during the beats that follow."""

    object: str | None = _key(None, Key("object", "Object to pick up"))
    hand: str = _key(
        "auto",
        Key(
            "choice",
            "Which hands; by default by its size",
            choices=("auto", "left", "right", "both"),
        ),
    )
    weight: float | None = _key(
        None, Key("number", "What it weighs; by default judged from its size", "kg", 0, 100_000)
    )
    contact_frame: float | None = _key(None, _CONTACT)


@dataclass(frozen=True)
class PutDown:
    """Go to a place and put down what is carried."""

    at: Point | None = _key(
        None, Key("point", "Where the middle of its base comes to rest; by default just ahead")
    )
    object: str | None = _key(None, Key("object", "Which object, if each hand holds one"))
    contact_frame: float | None = _key(None, _CONTACT)


@dataclass(frozen=True)
class HandOver:
    """Meet another character and pass a carried object. Whoever holds it gives it."""

    object: str | None = _key(None, _PARTNER)
    prop: str | None = _key(None, Key("object", "Which object, if several are held"))
    at: Point | None = _key(None, _MEETING_PLACE)
    contact_frame: float | None = _key(None, _frame("Frame on which the other takes hold"))


_DOOR = Key("object", "The door's leaf; a hinged one turns about its origin")
_DOOR_HAND = Key("choice", "Which hand", choices=("auto", "left", "right"))


@dataclass(frozen=True)
class Open:
    """Go to a door and open it. A Move To after this goes through."""

    object: str | None = _key(None, _DOOR)
    swing: str = _key(
        "auto",
        Key(
            "choice",
            "How it opens; by default it is pushed if it has room to swing",
            choices=("auto", "push", "pull", "slide"),
        ),
    )
    hand: str = _key("auto", _DOOR_HAND)
    close: bool = _key(False, Key("flag", "Go through, and close it behind"))
    contact_frame: float | None = _key(None, _CONTACT)


@dataclass(frozen=True)
class Close:
    """Go to an open door and shut it, staying on this side."""

    object: str | None = _key(None, _DOOR)
    hand: str = _key("auto", _DOOR_HAND)
    contact_frame: float | None = _key(None, _CONTACT)


@dataclass(frozen=True)
class LookAt:
    """Look at a point or object during the beats that follow; with neither, look ahead again."""

    at: Point | None = _key(None, Key("point", "Point to look at"))
    object: str | None = _key(None, Key("object", "Object to keep looking at"))
    seconds: float | None = _key(None, _seconds("How long to look; by default until told"))
    moving: bool = _key(False, _MOVING)


@dataclass(frozen=True)
class Play:
    """Play an animation of your own where the character stands, or over its moves."""

    clip: str = field(
        metadata={"key": Key("clip", "An action, or a .bvh, .fbx, .glb, .gltf or .blend file")}
    )
    action: str | None = _key(None, Key("text", "Which action, in a file that has several"))
    mask: str = _key("whole_body", Key("choice", "Part of the body that plays", choices=MASKS))
    start: float = _key(0.0, _seconds("Time in the clip to play from"))
    end: float | None = _key(None, _seconds("Time in the clip to play to; by default its end"))
    repeat: int = _key(1, Key("integer", "How many times it plays", "", 1, 1000))
    rate: float = _key(1.0, Key("number", "Playback speed; 2 is twice as fast", "", 0.05, 10))
    blend: float | None = _key(
        None, Key("number", "How long each join takes; by default as the poses need", "s", 0.05, 10)
    )
    mirror: bool = _key(False, Key("flag", "Swap left and right"))
    moving: bool = _key(False, Key("flag", "With a mask, play over the beats that follow"))

    @property
    def source(self) -> str:
        """Its name in `Stage.clips`: the clip, with `#` and the action where there is one."""
        return f"{self.clip}#{self.action}" if self.action else self.clip


@dataclass(frozen=True)
class Style:
    """Blend into another style or other values during the beats that follow."""

    preset: str | None = _key(None, Key("style", "Style to take; by default the present one"))
    parameters: Mapping[str, float | None] = _table(Key("parameters", "Parameters to change"))
    controls: Mapping[str, float] = _table(Key("controls", "Plain controls to change"))
    seconds: float = _key(1.0, _seconds("How long the change takes"))
    moving: bool = _key(False, _MOVING)


@dataclass(frozen=True)
class Sit:
    """Go to a chair, sofa, stool, bench, bed or step, and sit down."""

    object: str | None = _key(None, Key("object", "What to sit on"))
    at: Point | None = _key(None, Key("point", "Point on the seat; by default the nearest place"))
    heading: float | None = _key(None, _angle("Heading to face, where no back tells the way"))
    contact_frame: float | None = _key(
        None,
        _frame("Frame on which the seat takes the weight; it sets the speed of the walk there"),
    )
    already: bool = _key(False, Key("flag", "Be seated from the first frame of the shot"))


@dataclass(frozen=True)
class Stand:
    """Get up from a seat."""

    contact_frame: float | None = _key(None, _frame("Frame on which the body leaves the seat"))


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
    Wait
    | MoveTo
    | Follow
    | TurnTo
    | Crouch
    | Jump
    | Touch
    | Release
    | LookAt
    | Style
    | Steer
    | Sit
    | Stand
    | PickUp
    | PutDown
    | Play
    | Meet
    | ShakeHands
    | Open
    | Close
    | HandOver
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
    "sit": Sit,
    "stand": Stand,
    "play": Play,
    "pick_up": PickUp,
    "put_down": PutDown,
    "meet": Meet,
    "shake_hands": ShakeHands,
    "open": Open,
    "close": Close,
    "hand_over": HandOver,
}
"""Each kind of beat by its `do` in a job. Files store its place here, so add at the end."""


def keys_of(kind: type[Beat]) -> dict[str, Key]:
    """The keys that a kind of beat takes."""
    return {entry.name: entry.metadata["key"] for entry in fields(kind)}
