"""Beats as properties: one group for each kind, with a field for each of its keys."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import MISSING, fields
from functools import cache
from typing import Any

import bpy

from ....core.beats import BEATS, Beat, Key, keys_of
from ....core.checks import ONE_AT_MOST
from . import fields as field
from .clip_field import clip_fields, read_clip_field, write_clip_field

KEYS = {do: keys_of(kind) for do, kind in BEATS.items()}
"""The keys of each kind of beat, by its `do`."""
_DO = {kind: do for do, kind in BEATS.items()}
_FIRST_OFFER = {"s": 1.0, "m/s": 1.4, "m": 0.3, "frame": 100.0}
"""What an optional number shows, by unit, until the user changes it."""
_BESIDE = (0.8, 0.0)

_VALUE = field.number("Value", "Value to blend to", -1e9, 1e9, 0.0, precision=3, step=1)
PointItem = field.group("point", {"at": field.point("Point", "A point on the line")})
ValueItem = field.group(
    "value",
    {
        "key": field.string(),
        **field.optional("value", _VALUE, True),
    },
)


def help_of(do: str) -> str:
    """What a kind of beat does, as a tooltip."""
    return (BEATS[do].__doc__ or "").splitlines()[0].removesuffix(".")


@cache
def _defaults(do: str) -> dict[str, Any]:
    return {entry.name: entry.default for entry in fields(BEATS[do])}


def _displacing(do: str, name: str) -> Callable[[Any, Any], None]:
    """Giving a key takes away those that cannot go with it, such as a speed with an arrival."""
    groups: Any = ONE_AT_MOST.get(do, ())
    rivals = [it for names in groups if name in names for it in names if it != name]

    def given(keys: Any, _context: bpy.types.Context) -> None:
        for rival in rivals if getattr(keys, f"use_{name}", getattr(keys, name)) else ():
            if hasattr(keys, f"use_{rival}"):
                setattr(keys, f"use_{rival}", False)
            elif KEYS[do][rival].kind != "points":
                setattr(keys, rival, _defaults(do)[rival])

    return given


def _fields_of(do: str, name: str, key: Key) -> dict[str, Any]:
    label, default, update = field.title(name), _defaults(do)[name], _displacing(do, name)
    match key.kind:
        case "number":
            offer = _FIRST_OFFER.get(key.unit, 0.0) if default is None else default
            made = field.number(label, key.help, key.low, key.high, offer)
        case "integer":
            limits = {"min": int(key.low), "max": int(key.high)}
            offer = max(0, limits["min"]) if default is None else default
            made = field.integer(label, key.help, default=offer, **limits)
        case "offset":
            made = field.offset(label, key.help, _BESIDE)
        case "point":
            made = field.point(label, key.help)
        case "flag":
            return {name: field.flag(label, key.help, default, update=update)}
        case "object":
            return {name: field.pointer(bpy.types.Object, label, key.help, update=update)}
        case "choice":
            items = [(choice, field.title(choice), "") for choice in key.choices]
            return {name: field.choice(label, key.help, items, default)}
        case "clip":
            return clip_fields(name)
        case "style" | "text":
            return {name: field.string(label, key.help)}
        case "points":
            return {name: field.collection(PointItem, label)}
        case "parameters" | "controls":
            return {name: field.collection(ValueItem, label)}
    return field.optional(name, made, key.usual, update=update) if default is None else {name: made}


def _kind_group(do: str) -> type:
    made: dict[str, Any] = {}
    for name, key in KEYS[do].items():
        made |= _fields_of(do, name, key)
    return field.group(f"beat_{do}", made)


_KINDS = {do: _kind_group(do) for do in BEATS}
KIND_ITEMS = [(do, field.title(do), help_of(do)) for do in BEATS]
BeatItem = field.group(
    "beat",
    {
        "do": field.choice("Beat", "What the character does", KIND_ITEMS, "wait"),
        "locked": field.flag("Locked", "A retime keeps its steps, and changes only their timing"),
        "approved": bpy.props.FloatProperty(override={"LIBRARY_OVERRIDABLE"}),
        **{do: field.pointer(kind) for do, kind in _KINDS.items()},
    },
)
CLASSES = (PointItem, ValueItem, *_KINDS.values(), BeatItem)


def keys_in(item: Any) -> Any:
    """The group that holds a listed beat's keys."""
    return getattr(item, item.do)


def read_beat(item: Any) -> Beat:
    keys = keys_in(item)
    return BEATS[item.do](**{name: _read(keys, name, key) for name, key in KEYS[item.do].items()})


def _read(keys: Any, name: str, key: Key) -> Any:
    if not field.given(keys, name):
        return None
    value = getattr(keys, name)
    match key.kind:
        case "number":
            return field.typed(value)
        case "point":
            return field.typed_point(value)
        case "offset":
            return tuple(map(field.typed, value))
        case "points":
            return tuple(field.typed_point(entry.at) for entry in value)
        case "object":
            return value.name if value else None
        case "clip":
            return read_clip_field(keys, name)
        case "style" | "text":
            return value or None
        case "parameters" | "controls":
            return {entry.key: field.read_number(entry, "value") for entry in value}
    return value


def append_beat(items: Any, beat: Beat) -> Any:
    """Add a beat to the end of a list. The objects that it names must exist."""
    item = items.add()
    item.do = _DO[type(beat)]
    keys = keys_in(item)
    for name, key in KEYS[item.do].items():
        value, default = getattr(beat, name), _defaults(item.do)[name]
        if value is not None and (default is MISSING or default is None or value != default):
            _write(keys, name, key, value)
    return item


def rewrite_beat(item: Any, beat: Beat) -> None:
    """Put back the numbers and switches that a listed beat had."""
    keys = keys_in(item)
    for name, key in KEYS[item.do].items():
        if key.kind in ("number", "flag") and _read(keys, name, key) != getattr(beat, name):
            field.write(keys, name, getattr(beat, name))


def _write(keys: Any, name: str, key: Key, value: Any) -> None:
    match key.kind:
        case "points":
            for at in value:
                getattr(keys, name).add().at = at
        case "clip":
            write_clip_field(keys, name, value)
        case "object":
            setattr(keys, name, bpy.data.objects[value])
        case "parameters" | "controls":
            append_values(getattr(keys, name), value)
        case _:
            field.write(keys, name, value)


def append_values(entries: Any, values: Mapping[str, float | None]) -> None:
    """Add parameters or controls to those that a Style beat changes."""
    for name, value in values.items():
        entry = entries.add()
        entry.key = name
        field.write(entry, "value", value)


def insert_beat(settings: Any, beat: Beat) -> None:
    """Put a beat after the active one, and make it active."""
    append_beat(settings.beats, beat)
    last = len(settings.beats) - 1
    index = min(settings.active_beat + 1, last)
    if index != last:
        settings.beats.move(last, index)
    settings.active_beat = index


def objects_named(beat: Beat) -> list[str]:
    names = [name for name, key in KEYS[_DO[type(beat)]].items() if key.kind == "object"]
    return [getattr(beat, name) for name in names if getattr(beat, name) is not None]


def points_of(settings: Any) -> Iterator[tuple[int, Any, str]]:
    """Every point that the beats use: (index of the beat, owner of the field, its name)."""
    for index, item in enumerate(settings.beats):
        keys = keys_in(item)
        for name, key in KEYS[item.do].items():
            if key.kind == "point" and field.given(keys, name):
                yield index, keys, name
            elif key.kind == "points":
                yield from ((index, entry, "at") for entry in getattr(keys, name))
