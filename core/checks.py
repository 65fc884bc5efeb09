"""Finds what is wrong with a beat or a shot before anything is solved."""

from collections.abc import Callable, Iterator
from typing import Any

from .beats import (
    BEATS,
    MOST_FRAME,
    Beat,
    Close,
    Follow,
    HandOver,
    Key,
    Meet,
    MoveTo,
    Open,
    PickUp,
    Play,
    ShakeHands,
    Sit,
    Touch,
    TurnTo,
    keys_of,
)
from .errors import InputError, suggest
from .parameters import (
    CONTROLS,
    PARAMETERS,
    canonical_name,
    check_controls,
    check_parameters,
    number_problem,
)
from .shot import TAKE_OFFS, Shot
from .styles.reading import check_style

MOST_BEATS = 100_000
MOST_POINTS = 100_000
FURTHEST = 1e9
"""Scene units from the origin."""

ONE_AT_MOST: dict[str, list[tuple[str, ...]]] = {
    "wait": [("seconds", "until_frame"), ("until_frame", "object")],
    "move_to": [("speed", "arrive_frame"), ("to", "object")],
    "follow": [("speed", "arrive_frame"), ("object", "points"), ("arrive_frame", "until_frame")],
    "turn_to": [("heading", "at", "object")],
    "look_at": [("at", "object")],
    "touch": [("seconds", "hold"), ("moving", "contact_frame")],
    "steer": [("heading", "to")],
    "sit": [("already", "contact_frame")],
}
_ONE_AT_LEAST: dict[type, tuple[str, ...]] = {
    MoveTo: ("to", "object"),
    Meet: ("object",),
    ShakeHands: ("object",),
    Follow: ("object", "points"),
    TurnTo: ("heading", "at", "object"),
    Touch: ("at", "object"),
    Sit: ("object", "at"),
    PickUp: ("object",),
    Open: ("object",),
    Close: ("object",),
    HandOver: ("object",),
}
_WITH_OBJECT = {"wait": ("beat",), "move_to": ("distance",), "follow": ("offset", "until_frame")}
"""Keys that mean nothing unless the beat names an object."""
_NAMES = {kind: name for name, kind in BEATS.items()}


def check_beat(beat: Beat) -> list[str]:
    """Every problem of one beat."""
    if type(beat) not in _NAMES:
        return [f"{type(beat).__name__} is no beat. Use one of: {', '.join(BEATS)}."]
    name, keys = _NAMES[type(beat)], keys_of(type(beat))
    defaults = type(beat).__dataclass_fields__
    problems = [
        problem
        for key, declared in keys.items()
        if not (getattr(beat, key) is None and defaults[key].default is None)
        for problem in _key_problems(key, getattr(beat, key), declared)
    ]
    for rivals in ONE_AT_MOST.get(name, ()):
        given = [key for key in rivals if _is_given(getattr(beat, key))]
        if len(given) > 1:
            problems.append(f"{name} has {' and '.join(given)}. Keep one of them.")
    problems += [
        f"{name} has {key} but no object. Name the character, or remove {key}."
        for key in _WITH_OBJECT.get(name, ())
        if getattr(beat, key) is not None and not getattr(beat, "object", None)
    ]
    needed = _ONE_AT_LEAST.get(type(beat), ())
    if needed and not any(_is_given(getattr(beat, key)) for key in needed):
        problems.append(f"{name} has no target. Give it {' or '.join(needed)}.")
    if isinstance(beat, Play) and beat.moving and beat.mask == "whole_body":
        problems.append(
            "play cannot be moving with the whole body, as the legs are walking. Give it a mask "
            "such as upper, or use the clip as the character's style."
        )
    return problems


def check_shot(shot: Shot) -> list[str]:
    """Every problem of a shot and its beats."""
    if len(shot.beats) > MOST_BEATS:
        return [f"There are over {MOST_BEATS:,} beats. Split the shot."]
    found = [
        point_problem("position", shot.position),
        number_problem("heading", shot.heading, -36000, 36000, "deg"),
        *_raised(check_parameters, shot.parameters),
        *_raised(check_controls, shot.controls),
        *_keyframe_problems(shot),
    ]
    if shot.preset is not None:
        found += _raised(check_style, shot.preset)
    if shot.body_scale is not None:
        found.append(number_problem("body_scale", shot.body_scale, 0.001, 1000))
    if not isinstance(shot.seed, int) or not 0 <= shot.seed < 2**63:
        found.append("seed is out of range. Give a whole number from 0 to 2^63 - 1.")
    for pin in shot.pins:
        found.append(number_problem("A pin's step", pin.step, 0, 10**7))
        found.append(point_problem("A pin's point", pin.at))
        if pin.heading is not None:
            found.append(number_problem("A pin's heading", pin.heading, -36000, 36000, "deg"))
    for lock in shot.locks:
        found.append(number_problem("A lock's beat", lock.beat, 1, len(shot.beats)))
        found.append(number_problem("A lock's frames", lock.frames, 0, 10**7))
    if shot.take_off not in TAKE_OFFS:
        found.append(f"take_off cannot be '{shot.take_off}'. Use one of: {', '.join(TAKE_OFFS)}.")
    for number, beat in enumerate(shot.beats, 1):
        found += [f"Beat {number}: {problem}" for problem in check_beat(beat)]
    return [problem for problem in found if problem]


def point_problem(name: str, value: Any) -> str | None:
    """What is wrong with a value that should be three coordinates, if anything."""
    is_triple = hasattr(value, "__len__") and not isinstance(value, str | dict) and len(value) == 3
    if is_triple and not any(number_problem("", part, -FURTHEST, FURTHEST) for part in value):
        return None
    return f"{name} is no point. Give three finite numbers within {FURTHEST:g}, as [x, y, z]."


def _is_given(value: Any) -> bool:
    return (
        value is not None
        and value is not False
        and not (hasattr(value, "__len__") and not len(value))
    )


def _raised(check: Callable[[Any], object], value: Any) -> tuple[str, ...]:
    try:
        check(value)
    except InputError as error:
        return error.problems
    return ()


def _key_problems(name: str, value: Any, key: Key) -> tuple[str, ...]:
    problem = None
    if key.kind in ("number", "integer"):
        problem = number_problem(name, value, key.low, key.high, key.unit)
        if key.kind == "integer" and not (problem or isinstance(value, int)):
            problem = f"{name} is no whole number. Give one such as {int(value)}."
    elif key.kind == "clip" and not (isinstance(value, str) and value):
        problem = f"{name} names no animation. Give an action's name or a file."
    elif key.kind == "text" and not isinstance(value, str):
        problem = f"{name} is no name. Give it in quotes."
    elif key.kind == "point":
        problem = point_problem(name, value)
    elif key.kind == "offset":
        problem = _offset_problem(name, value)
    elif key.kind == "points":
        problem = _points_problem(name, value)
    elif key.kind == "flag" and not isinstance(value, bool):
        problem = f"{name} is not a switch. Give true or false."
    elif key.kind == "object" and not (isinstance(value, str) and value):
        problem = f"{name} is no name. Give an object's name in quotes."
    elif key.kind == "choice" and value not in key.choices:
        problem = f"{name} cannot be '{str(value)[:40]}'. {suggest(str(value), key.choices)}"
    elif key.kind in ("style", "parameters", "controls"):
        checks: dict[str, Callable[[Any], object]] = {
            "style": check_style,
            "parameters": check_parameters,
            "controls": check_controls,
        }
        return _raised(checks[key.kind], value)
    return (problem,) if problem else ()


def _offset_problem(name: str, value: Any) -> str | None:
    if not isinstance(value, tuple | list) or point_problem(name, (*value, 0)):
        return f"{name} is no offset. Give two finite numbers, as [left, ahead]."
    return None


def _points_problem(name: str, value: Any) -> str | None:
    if not hasattr(value, "__len__") or len(value) > MOST_POINTS:
        return f"{name} is no list of at most {MOST_POINTS:,} points. Give [[x, y, z], ...]."
    each = (point_problem(f"{name} entry {index}", point) for index, point in enumerate(value, 1))
    return next(filter(None, each), None)


def _keyframe_problems(shot: Shot) -> Iterator[str | None]:
    for given, keys in shot.keyframes.items():
        name = canonical_name(given)
        if name not in PARAMETERS and name not in CONTROLS:
            yield f"'{given[:80]}' cannot be keyframed. {suggest(given, [*PARAMETERS, *CONTROLS])}"
            continue
        entry = PARAMETERS.get(name)
        low, high = (entry.low, entry.high) if entry else (-1, 1)
        each = (
            number_problem(f"A keyframe's frame for {name}", frame, -MOST_FRAME, MOST_FRAME)
            or number_problem(f"{name} on frame {frame:g}", value, low, high)
            for frame, value in keys
        )
        yield next(filter(None, each), None)
