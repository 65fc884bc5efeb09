"""Shots and beats to and from plain tables. Their keys come from their own declarations."""

import difflib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from ..arrays import Point
from ..beats import BEATS, MOST_FRAME, Beat, Key, keys_of
from ..checks import check_beat, check_shot
from ..errors import InputError
from ..parameters import CONTROLS, PARAMETERS, check_controls, check_parameters
from ..shot import TAKE_OFFS, Lock, Pin, Shot
from ..styles.reading import (
    ACTION,
    DEFAULT,
    FILE_SUFFIXES,
    MOST_BLENDED,
    check_style,
    is_style_text,
    style_names,
)
from ..styles.reading import VERSION as STYLE_VERSION
from . import values
from .job import CLIP_SUFFIXES, MOST_BEATS, MOST_SEED, is_clip_file, is_style_file
from .paths import input_file, relative
from .values import Place, Reader, folded, listed, read_table, shown

AUTOMATIC = "auto"
"""Stands for a parameter of None, as TOML has no null."""
_NEAR_MISS = 0.78


def shot_from_table(table: Mapping[str, Any], folder: Path | None = None) -> Shot:
    """Raises InputError with every problem. Style files are looked for from `folder`."""
    place = Place(folder or Path.cwd())
    shot = make_shot(read_table(table, place, shot_readers()), place)
    place.raise_problems()
    return shot


def shot_to_table(shot: Shot, folder: Path | None = None) -> dict[str, Any]:
    """What differs from the defaults. With a `folder`, style files are named from there."""
    table = relocated(changed_fields(replace(shot, beats=())), folder)
    if shot.beats:
        table["beats"] = [beat_to_table(beat, folder) for beat in shot.beats]
    return table


def beat_to_table(beat: Beat, folder: Path | None = None) -> dict[str, Any]:
    """Its `do`, and what differs from the defaults."""
    do = next(name for name, kind in BEATS.items() if kind is type(beat))
    return {"do": do, **relocated(changed_fields(beat), folder)}


def changed_fields(instance: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults, as plain values."""
    table = {}
    for entry in sorted(fields(instance), key=lambda entry: entry.kw_only is True):
        value = plain(getattr(instance, entry.name))
        default = entry.default if entry.default_factory is MISSING else entry.default_factory()
        if value != plain(default):
            table[entry.name] = value
    return table


def plain(value: Any) -> Any:
    """A value in the types of TOML and JSON."""
    if is_dataclass(value):
        return changed_fields(value)
    if isinstance(value, Mapping):
        return {key: AUTOMATIC if item is None else plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [plain(item) for item in value]
    return value


def relocated(table: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    """The table with its preset and clip, where they are files, named from `folder`."""
    if folder and is_clip_file(table.get("clip", "")):
        table = table | {"clip": relative(Path(table["clip"]), folder)}
    preset = table.get("preset")
    if folder and preset and is_style_file(preset):
        return table | {"preset": relative(Path(preset), folder)}
    return table


def make_shot(keys: Mapping[str, Any], place: Place) -> Shot:
    """The shot that a table's keys describe, checked as a whole if they were all valid."""
    shot = Shot(**{name: keys[name] for name in shot_readers() if name in keys})
    depth = len(place.steps)
    if not any(steps[:depth] == place.steps for steps in place.invalid):
        place.report(*check_shot(shot))
    return shot


@cache
def shot_readers() -> dict[str, Reader]:
    """A reader for each field of a shot."""
    return field_readers(
        Shot,
        beats=listed(_beat, "beat", MOST_BEATS),
        preset=read_style,
        parameters=_parameters,
        controls=_controls,
        keyframes=_keyframes,
        seed=values.integer(0, MOST_SEED),
        pins=listed(partial(_record, Pin), "pin"),
        locks=listed(partial(_record, Lock), "lock", MOST_BEATS),
        take_off=values.choice(TAKE_OFFS),
    )


def field_readers(kind: type, **special: Reader) -> dict[str, Reader]:
    """A reader for each field of a dataclass: the one given, or else one for its type."""
    by_type: dict[Any, Reader] = {
        bool: values.flag,
        int: values.integer(0, 1e9),
        float: values.number(),
        float | None: values.number(),
        str | None: values.text,
        Point: values.point,
        Point | None: values.point,
        Sequence[str]: values.names,
    }
    return {name: special.get(name) or by_type[hint] for name, hint in get_type_hints(kind).items()}


def _record(kind: type, value: Any, place: Place) -> Any:
    keys = read_table(value, place, field_readers(kind), _required(kind))
    return kind(**keys) if keys.keys() >= {*_required(kind)} else None


def _required(kind: Any) -> list[str]:
    return [f.name for f in fields(kind) if f.default is MISSING and f.default_factory is MISSING]


def _beat(value: Any, place: Place) -> Beat | None:
    if not isinstance(value, Mapping):
        raise InputError(f'Expected a table such as {{ do = "wait" }}, not {shown(value)}.')
    key = next((key for key in value if folded(str(key)) == "do"), None)
    if key is None:
        raise InputError(f"'do' is missing. Set it to one of: {', '.join(BEATS)}.")
    do, before = _DO(value[key], place), len(place.problems)
    required = _required(BEATS[do])
    if do == "move_to" and not any(folded(str(name)) == "object" for name in value):
        required = ["to"]
    keys = read_table(value, place, _beat_readers(do), required)
    if len(place.problems) > before:
        place.invalid.add(place.steps)
        return None
    beat = BEATS[do](**{name: item for name, item in keys.items() if name != "do"})
    if problems := check_beat(beat):
        raise InputError(*problems)
    return beat


_DO = values.choice(BEATS)


@cache
def _beat_readers(do: str) -> dict[str, Reader]:
    return {"do": _DO} | {name: _key_reader(key) for name, key in keys_of(BEATS[do]).items()}


def _key_reader(key: Key) -> Reader:
    readers: dict[str, Reader] = {
        "number": values.number(key.low, key.high, key.unit),
        "integer": values.integer(key.low, key.high),
        "flag": values.flag,
        "point": values.point,
        "points": listed(values.point),
        "offset": values.fixed("two numbers, [left, ahead]", [values.number()] * 2),
        "object": values.text,
        "text": values.text,
        "clip": read_clip,
        "choice": values.choice(key.choices),
        "style": read_style,
        "parameters": _parameters,
        "controls": _controls,
    }
    return readers[key.kind]


def read_clip(value: Any, place: Place) -> str:
    """An action's name, which only the scene can check, or the path of a file that exists."""
    name = values.text(value, place)
    return str(input_file(CLIP_SUFFIXES)(name, place)) if is_clip_file(name) else name


def read_style(value: Any, place: Place) -> str:
    """Read a built-in style's name, the path of a style or a clip, an action's name, or a table."""
    if isinstance(value, Mapping):
        style = _inline_style(value, place)
    elif isinstance(value, str) and is_style_text(value):
        style = value
    elif is_style_file(name := values.text(value, place)):
        style = str(input_file(FILE_SUFFIXES + CLIP_SUFFIXES)(name, place))
    elif name.casefold().startswith(ACTION):
        style = name
    else:
        style, known = name.strip().casefold(), (DEFAULT, *style_names())
        # A near miss of a built-in name is far more often a slip than an action.
        if place.has_actions and not difflib.get_close_matches(style, known, cutoff=_NEAR_MISS):
            style = ACTION + name
    check_style(style)
    return style


def _inline_style(table: Mapping[str, Any], place: Place) -> str:
    """The text of a style that is written in the job. What it blends is found from there."""
    document = {"version": STYLE_VERSION} | {key.casefold(): item for key, item in table.items()}
    if isinstance(weights := document.get("blend"), Mapping) and len(weights) <= MOST_BLENDED:
        document["blend"] = {read_style(name, place): item for name, item in weights.items()}
    return json.dumps(document, default=str)


def _checked(check: Callable[[Any], Any]) -> Reader:
    def read(value: Any, _: Place) -> Any:
        if not isinstance(value, Mapping):
            raise InputError(f"Expected a table of names and values, not {shown(value)}.")
        if len(value) > 10 * len(PARAMETERS):
            raise InputError(f"There are {len(value):,} names, far more than exist. Use fewer.")
        return check(value)

    return read


_parameters = _checked(check_parameters)
_controls = _checked(check_controls)


def setting_reader(name: str) -> Reader:
    """A reader of the values of one parameter or control."""
    if name in CONTROLS:
        return values.number(-1, 1)
    return values.number(PARAMETERS[name].low, PARAMETERS[name].high, PARAMETERS[name].unit)


def _keyframes(value: Any, place: Place) -> dict[str, Any]:
    frame = values.number(-MOST_FRAME, MOST_FRAME)
    readers = {
        name: listed(values.fixed("[frame, value]", [frame, setting_reader(name)]))
        for name in (*PARAMETERS, *CONTROLS)
    }
    return read_table(value, place, readers)
