"""The values that our animation overwrites.

Playing an action changes the pose, switches and constraint influences for good, so what they
were is kept with the action. That is how a character is given back as it came.
"""

import contextlib
import json
from collections.abc import Iterable
from typing import Any

import bpy

from .actions import STAMP, actions_of, fcurves, is_ours, is_writable

USER_CURVES = "gaitsmith."
"""Paths that start so are the user's own keys on our settings."""
_unkeyed: dict[int, dict[str, Any]] = {}
"""What live poses overwrote, by the object's session_uid, until an action takes it over."""


def earlier_values(obj: bpy.types.Object) -> dict[str, Any]:
    """By data path, the values from before we first animated the object."""
    values = dict(_unkeyed.get(obj.session_uid, {}))
    for action in filter(is_ours, actions_of(obj)):
        values |= json.loads(action[STAMP].get("before", "{}"))
    return values


def remember_live(obj: bpy.types.Object, paths: Iterable[str]) -> None:
    """Note the values at these paths before a live pose overwrites them."""
    values = _unkeyed.setdefault(obj.session_uid, {})
    values |= _read(obj, [path for path in paths if path not in values])


def remember(obj: bpy.types.Object, action: bpy.types.Action) -> None:
    """Store with an action of ours the values that it is about to overwrite."""
    if is_writable(action):
        values = earlier_values(obj)
        paths = dict.fromkeys(curve.data_path for curve in fcurves(action))
        fresh = [path for path in paths if path not in values and not path.startswith(USER_CURVES)]
        action[STAMP]["before"] = json.dumps(values | _read(obj, fresh))
        _unkeyed.pop(obj.session_uid, None)


def restore(obj: bpy.types.Object, values: dict[str, Any]) -> None:
    """Put earlier values back, skipping bones that have since gone."""
    _unkeyed.pop(obj.session_uid, None)
    for path, value in values.items():
        with contextlib.suppress(ValueError):
            set_value(obj, path, value)
    obj.update_tag()


def set_value(obj: bpy.types.Object, path: str, value: Any) -> None:
    """Set a property by its data path, keeping its type."""
    present = get_value(obj, path)
    if isinstance(present, bool | int):
        value = type(present)(round(value))
    holder, name = _holder(obj, path)
    if path.endswith("]"):
        holder[name] = value
    else:
        setattr(holder, name, value)


def get_value(obj: bpy.types.Object, path: str) -> Any:
    """A property by its data path, as the number or numbers that a curve would hold."""
    value = obj.path_resolve(path)
    if isinstance(value, str) and path.endswith("]"):
        holder, name = _holder(obj, path)
        return holder[name]
    return value


def _holder(obj: bpy.types.Object, path: str) -> tuple[bpy.types.bpy_struct, str]:
    if path.endswith("]"):
        # A quote inside a name is escaped, so a bare `["` can only open a subscript.
        owner, _, name = path[:-2].rpartition('["')
    else:
        owner, _, name = path.rpartition(".")
    return obj.path_resolve(owner) if owner else obj, bpy.utils.unescape_identifier(name)


def _read(obj: bpy.types.Object, paths: list[str]) -> dict[str, Any]:
    values = {}
    for path in paths:
        with contextlib.suppress(ValueError):
            value = get_value(obj, path)
            values[path] = value if isinstance(value, int | float) else value[:]
    return values
