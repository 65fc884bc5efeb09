"""The keys of a clip that go to the character as they are: tails, faces, props and the like."""

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.rig.channels import AT_REST, Channel, Channels, quoted
from ..rigs.bones import Armature
from ..rigs.reading import measure_rig

_SAME_REST = 1e-3
"""Of a bone's axes, and as a share of the skeleton's size of its head."""


def same_skeleton(one: Armature, other: Armature, bones: list[str]) -> bool:
    """Whether both have these bones, on the same parents and at rest in the same place."""
    return bool(bones) and all(_same_bone(one, other, bone) for bone in bones)


def undriven_channels(
    curves: list[bpy.types.FCurve],
    frames: Floats,
    source: Armature,
    character: bpy.types.Object,
) -> Channels | None:
    """The curves on bones that a Pose leaves alone, if the source has the character's skeleton."""
    rig, read = measure_rig(character)
    if not same_skeleton(source, read, [b for role, b in rig.roles.items() if role != "root"]):
        return None
    skeleton = read.skeleton
    driven = {c.bone for c in (*rig.retarget.moving, *rig.switches, *rig.idle)}
    free = {
        f"pose.bones{quoted(bone.name)}": bone.name
        for bone in skeleton.bones
        if bone.name not in driven
        and _same_bone(source, read, bone.name)
        and source.skeleton.bones[source.skeleton.index[bone.name]].mode == bone.mode
    }
    found: dict[Channel, list[float]] = {}
    for curve in (curve for curve in curves if not curve.mute):
        owner, name = _split(curve.data_path)
        if owner in free:
            channel = Channel(free[owner], name, curve.array_index)
            found[channel] = [curve.evaluate(frame) for frame in frames.tolist()]
    # Importers key every bone, even one that never leaves its rest pose.
    moved = {c[:2] for c, values in found.items() if not _at_rest(c, values)}
    found = {channel: values for channel, values in found.items() if channel[:2] in moved}
    return Channels(tuple(found), np.array(list(found.values()))) if found else None


def _split(path: str) -> tuple[str, str]:
    """A pose bone's path and the property on it. A quote inside a name is escaped."""
    owner, bracket, rest = path.partition('"]')
    while owner.endswith("\\") and not owner.endswith("\\\\") and bracket:
        more, bracket, rest = rest.partition('"]')
        owner += '"]' + more
    return owner + bracket, rest.removeprefix(".")


def _at_rest(channel: Channel, values: list[float]) -> bool:
    rest = AT_REST.get(channel.property, ())[channel.component : channel.component + 1]
    return bool(rest) and np.allclose(values, rest, atol=1e-4)


def _same_bone(one: Armature, other: Armature, name: str) -> bool:
    if name not in one.skeleton.index or name not in other.skeleton.index:
        return False
    (parent, rest), (other_parent, other_rest) = (_rest(read, name) for read in (one, other))
    if parent is None or other_parent is None:
        return parent == other_parent
    size = float(np.ptp(one.rest[:, :3, 3], axis=0).max())
    apart = np.abs(rest - other_rest)[:3] / [1, 1, 1, size]
    return parent == other_parent and bool(apart.max() < _SAME_REST)


def _rest(read: Armature, name: str) -> tuple[str | None, Floats]:
    """A bone's parent, and its rest matrix in the parent's space."""
    bone = read.skeleton.index[name]
    if (parent := read.skeleton.bones[bone].parent) < 0:
        return None, read.rest[bone]
    return read.skeleton.names[parent], np.linalg.solve(read.rest[parent], read.rest[bone])
