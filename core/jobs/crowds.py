"""A job's `[[crowds]]` tables, read and written."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from ..arrays import Point
from ..crowd.spec import MIX, MOST_PEOPLE, SIDES, SPEEDS, Crowd
from ..errors import InputError
from . import values
from .job import MODEL_SUFFIXES, MOST_SEED, CrowdSpec, is_clip_file, is_style_file
from .paths import input_file, relative
from .shots import changed_fields, read_clip, read_style
from .values import Place, Reader, listed, read_table, shown

_MOST_NAMED = 100
"""Characters, styles or doors of one crowd."""


def crowd_readers() -> dict[str, Reader]:
    """A reader for each key of a crowd."""
    share, numbers = values.number(0, 1), listed(values.integer(1, MOST_PEOPLE), most=MOST_PEOPLE)
    return {
        "count": values.integer(1, MOST_PEOPLE),
        "seed": values.integer(0, MOST_SEED),
        "name": values.text,
        "armatures": _some(values.text),
        "models": _some(input_file(MODEL_SUFFIXES)),
        "area": _area,
        "entrances": _doors,
        "exits": _doors,
        "presets": _some(read_style),
        "speed": values.number(*SPEEDS, "m/s"),
        "variety": share,
        "pauses": share,
        "change_storey": share,
        **dict.fromkeys(MIX, share),
        "talk_clip": read_clip,
        "phone_clip": read_clip,
        "seats": _some(values.text),
        "desks": _some(values.text),
        "sights": _doors,
        "camera": lambda value, at: value if isinstance(value, bool) else values.text(value, at),
        "keep": values.choice(SIDES),
        "give_way": values.flag,
        "reroll": numbers,
        "leave_out": numbers,
    }


def read_crowd(value: Any, place: Place) -> CrowdSpec:
    """Crowds keep their numbers in messages even if one of them is not a table."""
    keys = (
        place.read(lambda item, at: read_table(item, at, crowd_readers(), ["count"]), value) or {}
    )
    crowd = Crowd(**{f.name: keys.pop(f.name) for f in fields(Crowd) if f.name in keys})
    for key in ("reroll", "leave_out"):
        highest = max(keys.get(key, ()), default=0)
        if highest > crowd.count and place.at("count").steps not in place.invalid:
            place.at(key).report(f"There is no person {highest}. Use 1 to {crowd.count}.")
    if len(set(keys.get("leave_out", ()))) >= crowd.count:
        place.at("leave_out").report("That leaves nobody. Remove the crowd, or keep someone.")
    return CrowdSpec(crowd, **keys)


def crowd_to_table(spec: CrowdSpec, folder: Path) -> dict[str, Any]:
    """The count and what differs from the defaults, with paths that start from `folder`."""
    table = changed_fields(spec)
    table = {"count": spec.crowd.count, **table.pop("crowd", {}), **table}
    if spec.models:
        table["models"] = [relative(path, folder) for path in spec.models]
    if presets := spec.crowd.presets:
        table["presets"] = [relative(Path(p), folder) if is_style_file(p) else p for p in presets]
    clips = (key for key in ("talk_clip", "phone_clip") if is_clip_file(table.get(key, "")))
    return table | {key: relative(Path(table[key]), folder) for key in clips}


def _some(reader: Reader) -> Reader:
    """A reader of lists in which a single name needs no brackets."""
    many = listed(reader, most=_MOST_NAMED)
    return lambda value, place: many([value] if isinstance(value, str) else value, place)


def _area(value: Any, place: Place) -> str | tuple[Point, ...]:
    if isinstance(value, str):
        return values.text(value, place)
    shape = "an object's name, or two opposite corners as [[x, y, z], [x, y, z]]"
    corners: tuple[Point, ...] = values.fixed(shape, [values.point] * 2)(value, place)
    if corners[0][0] == corners[1][0] or corners[0][1] == corners[1][1]:
        raise InputError("It has no width. Give corners that differ in both x and y.")
    return corners


def _doors(value: Any, place: Place) -> tuple[str | Point, ...]:
    doors: tuple[str | Point, ...] = _some(_door)(value, place)
    return doors


def _door(value: Any, place: Place) -> str | Point:
    if isinstance(value, int | float):
        raise InputError(f"Expected names or points, as in [[0, 5, 0]], not {shown(value)}.")
    return values.text(value, place) if isinstance(value, str) else values.point(value, place)
