"""From the transforms of bones to their channels."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from ..arrays import Floats
from ..channels import Channel as Channel
from ..channels import Channels as Channels
from ..math.quaternions import continuous, to_axis_angles, to_eulers, to_quaternions

Evaluate = Callable[[Channels], tuple[Floats, Floats]]
"""Pose a copy of the rig on one frame: (bones, 3) heads and (bones, 3, 3) axes in model space."""
AT_REST = {
    "location": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}
"""The transform properties of a bone, with their values in the rest pose."""


def quoted(name: str) -> str:
    """A user's name as the subscript of a data path."""
    for plain, escaped in zip('\\"\t\n\r\a\b\f', '\\"tnrabf', strict=True):
        name = name.replace(plain, f"\\{escaped}")
    return f'["{name}"]'


def rotation_property(mode: str) -> str:
    """The property that holds the rotation of a bone in this rotation mode."""
    return f"rotation_{mode.lower() if mode in ('QUATERNION', 'AXIS_ANGLE') else 'euler'}"


def at_rest(bone: str, *properties: str) -> dict[Channel, float]:
    """Transform properties of a bone with their rest values."""
    return {
        Channel(bone, name, component): value
        for name in properties
        for component, value in enumerate(AT_REST[name])
    }


def location_channels(bones: Sequence[str], values: Floats) -> Channels:
    """From (frames, bones, 3) local locations."""
    moving = tuple(Channel(bone, "location", axis) for bone in bones for axis in range(3))
    return Channels(moving, values.reshape(len(values), len(moving)).T)


def rotation_channels(bones: Sequence[str], modes: Sequence[str], matrices: Floats) -> Channels:
    """From (frames, bones, 3, 3) local rotations, each in its bone's rotation mode."""
    quaternions = continuous(to_quaternions(matrices.swapaxes(0, 1)))
    return quaternion_channels(tuple(bones), tuple(modes), quaternions)


def quaternion_channels(
    bones: tuple[str, ...], modes: tuple[str, ...], quaternions: Floats
) -> Channels:
    """From (bones, frames, 4) local rotations whose signs are continuous."""
    moving, groups = _layout(bones, modes)
    frames = quaternions.shape[1]
    blocks = [np.empty((0, frames))]
    for mode, members in groups.items():
        values = quaternions if len(groups) == 1 else quaternions[members]
        if mode == "AXIS_ANGLE":
            values = to_axis_angles(values)
        elif mode != "QUATERNION":
            values = to_eulers(values, mode)
        blocks.append(values.swapaxes(1, 2).reshape(-1, frames))
    return Channels(moving, blocks[1] if len(groups) == 1 else np.concatenate(blocks))


@lru_cache(maxsize=64)
def _layout(
    bones: tuple[str, ...], modes: tuple[str, ...]
) -> tuple[tuple[Channel, ...], dict[str, list[int]]]:
    groups: dict[str, list[int]] = {}
    for index, mode in enumerate(modes):
        groups.setdefault(mode, []).append(index)
    moving = tuple(
        channel
        for mode, members in groups.items()
        for index in members
        for channel in at_rest(bones[index], rotation_property(mode))
    )
    return moving, groups
