"""Pose an armature without keys."""

from dataclasses import dataclass
from functools import lru_cache

import bpy
import numpy as np

from ...core.arrays import Ints
from ...core.rig.channels import AT_REST, Channel, Channels
from .actions import data_path
from .overwritten import earlier_values, get_value, remember_live, restore, set_value


@dataclass(frozen=True, eq=False)
class _Routes:
    bulk: dict[str, tuple[Ints, Ints]]
    """By transform property: which channels, and their places in the array of all bones."""
    single: list[tuple[int, Channel]]
    paths: tuple[str, ...]


def apply_pose(obj: bpy.types.Object, channels: Channels, frame: int = 0) -> None:
    """Set the values of one frame, given by its index."""
    remember_live(obj, _routes_of(obj, channels).paths)
    set_pose(obj, channels, frame)


def restore_pose(obj: bpy.types.Object) -> None:
    """Undo `apply_pose`."""
    restore(obj, earlier_values(obj))


def set_pose(obj: bpy.types.Object, channels: Channels, frame: int = 0) -> None:
    """The same for a throw-away object, whose earlier pose nobody wants back."""
    bones, routes = obj.pose.bones, _routes_of(obj, channels)
    values = np.concatenate([channels.values[:, frame], list(channels.fixed.values())])
    for name, (rows, places) in routes.bulk.items():
        flat = np.empty(len(bones) * len(AT_REST[name]), np.float32)
        bones.foreach_get(name, flat)
        flat[places] = values[rows]
        bones.foreach_set(name, flat)
    for row, channel in routes.single:
        present = get_value(obj, data_path(channel))
        if not isinstance(present, int | float):
            present[channel.component] = values[row]
        elif present != values[row]:
            set_value(obj, data_path(channel), float(values[row]))
    obj.update_tag()


def _routes_of(obj: bpy.types.Object, channels: Channels) -> _Routes:
    return _routes(tuple(obj.pose.bones.keys()), (*channels.moving, *channels.fixed))


@lru_cache(maxsize=16)
def _routes(bones: tuple[str, ...], channels: tuple[Channel, ...]) -> _Routes:
    order = {name: index for index, name in enumerate(bones)}
    bulk: dict[str, list[tuple[int, int]]] = {}
    single = []
    for row, channel in enumerate(channels):
        if channel.bone is not None and channel.property in AT_REST:
            place = order[channel.bone] * len(AT_REST[channel.property]) + channel.component
            bulk.setdefault(channel.property, []).append((row, place))
        else:
            single.append((row, channel))
    arrays = {name: np.array(pairs) for name, pairs in bulk.items()}
    paths = tuple(dict.fromkeys(map(data_path, channels)))
    return _Routes({name: (a[:, 0], a[:, 1]) for name, a in arrays.items()}, single, paths)
