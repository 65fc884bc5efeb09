"""Shots and beats to and from plain tables. Their keys come from their own declarations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from ..arrays import Point
from ..beats import BEATS, MOST_FRAME, Beat, Key, keys_of
from ..checks import check_beat, check_shot
from ..errors import InputError
from ..parameters import CONTROLS, PARAMETERS, check_controls, check_parameters
from ..shot import Pin, Shot
from ..styles import load_style
from . import values
from .job import MOST_BEATS, MOST_SEED, is_style_file
from .paths import input_file, relative
from .values import Place, Reader, folded, listed, read_table, shown

AUTOMATIC = "auto"
"""Stands for a parameter of None, as TOML has no null."""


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
    """The table with its preset, if that is a file, named from `folder`."""
    preset = table.get("preset")
    if folder and preset and is_style_file(preset):
        return table | {"preset": relative(Path(preset), folder)}
    return table


def make_shot(keys: Mapping[str, Any], place: Place) -> Shot:
    """The shot that a table's keys describe, checked as a whole if they were all sound."""
    shot = Shot(**{name: keys[name] for name in shot_readers() if name in keys})
    depth = len(place.steps)
    if not any(steps[:depth] == place.steps for steps in place.doubted):
        place.complain(*check_shot(shot))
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
        pins=listed(_pin, "pin"),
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


def _pin(value: Any, place: Place) -> Pin | None:
    keys = read_table(value, place, field_readers(Pin), _required(Pin))
    return Pin(**keys) if keys.keys() >= {*_required(Pin)} else None


def _required(kind: Any) -> list[str]:
    return [f.name for f in fields(kind) if f.default is MISSING and f.default_factory is MISSING]


def _beat(value: Any, place: Place) -> Beat | None:
    if not isinstance(value, Mapping):
        raise InputError(f'Expected a table such as {{ do = "wait" }}, not {shown(value)}.')
    key = next((key for key in value if folded(str(key)) == "do"), None)
    if key is None:
        raise InputError(f"'do' is missing. Set it to one of: {', '.join(BEATS)}.")
    do, before = _DO(value[key], place), len(place.problems)
    keys = read_table(value, place, _beat_readers(do), _required(BEATS[do]))
    if len(place.problems) > before:
        place.doubted.add(place.steps)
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
        "object": values.text,
        "choice": values.choice(key.choices),
        "style": read_style,
        "parameters": _parameters,
        "controls": _controls,
    }
    return readers[key.kind]


def read_style(value: Any, place: Place) -> str:
    """Read the name of a built-in style, or the path of a sound style file."""
    if not is_style_file(values.text(value, place)):
        load_style(value)
        return str(value).strip().casefold()
    path = str(input_file((".toml", ".json"))(value, place))
    load_style(path)
    return path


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
