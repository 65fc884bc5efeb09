"""Makers of Blender properties, all library-overridable and in the units of a job."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import bpy
import numpy as np
from bpy import props

from ....core.arrays import Point

_OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}


def _announce(_owner: Any, _context: bpy.types.Context) -> None:
    """Without a callback, Blender tells the dependency graph nothing of an edit from Python."""


def _field(kind: Any, label: str, text: str, **options: Any) -> Any:
    options.setdefault("options", set())
    options.setdefault("update", _announce)
    return kind(name=label, description=text, override=_OVERRIDABLE, **options)


def number(label: str, text: str, low: float, high: float, default: float, **options: Any) -> Any:
    """A float that is dragged in steps that suit its range."""
    span = min(high - low, 100.0 if default == 0 else 20 * abs(default))
    precision = 3 if span <= 2 else 2 if span < 100 else 1
    options.setdefault("precision", precision)
    options.setdefault("step", {3: 0.5, 2: 5, 1: 100}[precision])
    return _field(props.FloatProperty, label, text, min=low, max=high, default=default, **options)


def integer(label: str, text: str, **options: Any) -> Any:
    return _field(props.IntProperty, label, text, **options)


def flag(label: str, text: str, default: bool = False, **options: Any) -> Any:
    return _field(props.BoolProperty, label, text, default=default, **options)


def string(label: str = "", text: str = "", **options: Any) -> Any:
    return _field(props.StringProperty, label, text, **options)


def point(label: str, text: str) -> Any:
    return _field(props.FloatVectorProperty, label, text, subtype="TRANSLATION", precision=3)


def offset(label: str, text: str, default: tuple[float, float]) -> Any:
    return _field(props.FloatVectorProperty, label, text, size=2, unit="LENGTH", default=default)


def pointer(kind: type, label: str = "", text: str = "", **options: Any) -> Any:
    return _field(props.PointerProperty, label, text, type=kind, **options)


def choice(label: str, text: str, items: Iterable[tuple[str, str, str]], default: str) -> Any:
    """One of (name, label, help).

    A file stores the item's number. It comes from the name, so that items can be added and
    reordered later, and stays small enough for the float in which a button keeps it.
    """
    numbered = [(*item, zlib.crc32(item[0].encode()) & 0xFFFFF) for item in items]
    return _field(props.EnumProperty, label, text, items=numbered, default=default)


def collection(kind: type, label: str = "") -> Any:
    override = {*_OVERRIDABLE, "USE_INSERTION", "NO_PROPERTY_NAME"}
    return props.CollectionProperty(type=kind, name=label, override=override)


def optional(name: str, field: Any, default: bool = False, **options: Any) -> dict[str, Any]:
    """A field, and the checkbox `use_NAME` without which it counts as not given."""
    label, text = field.keywords["name"], field.keywords["description"]
    return {name: field, f"use_{name}": flag(label, text, default, **options)}


def group(name: str, fields: Mapping[str, Any]) -> type:
    """A property group that is yet to be registered."""
    return type(f"GAITSMITH_PG_{name}", (bpy.types.PropertyGroup,), {"__annotations__": {**fields}})


def title(name: str) -> str:
    """The label of a name from a job: `move_to` is Move To."""
    return name.replace("_", " ").title()


def typed(value: float) -> float:
    """The shortest decimal that Blender stores as this float: 1.2, not 1.2000000476837158."""
    return float(str(np.float32(value)))


def typed_point(vector: Iterable[float]) -> Point:
    x, y, z = map(typed, vector)
    return x, y, z


def given(owner: Any, name: str) -> bool:
    """Whether a field counts: it is not optional, or it is ticked."""
    return bool(getattr(owner, f"use_{name}", True))


def read_number(owner: Any, name: str) -> float | None:
    return typed(getattr(owner, name)) if given(owner, name) else None


def read_point(owner: Any, name: str) -> Point | None:
    return typed_point(getattr(owner, name)) if given(owner, name) else None


def write(owner: Any, name: str, value: Any) -> None:
    """Set a field; None unticks an optional one."""
    if value is not None:
        setattr(owner, name, value)
    if hasattr(owner, f"use_{name}"):
        setattr(owner, f"use_{name}", value is not None)
