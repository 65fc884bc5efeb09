"""See a generated Rigify rig as the plain skeleton of its deform bones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .names import preset
from .skeleton import NO_BONE, Bone, Skeleton, Skin


def is_generated(bones: Sequence[Bone]) -> bool:
    """Whether controls move this rig. An export keeps the names, but not the constraints."""
    table = preset("controls/rigify")
    return any(bone.name.startswith(table["deform"]) for bone in bones) and any(
        bone.constraints and bone.name.startswith(table["original"]) for bone in bones
    )


def deform_name(name: str) -> str:
    """The deform bone that stands for an original one; any other name as it is."""
    table = preset("controls/rigify")
    bare = name.removeprefix(table["original"])
    return name if bare == name else str(table["deform"] + bare)


def deform_only(skeleton: Skeleton, skin: Skin) -> tuple[Skeleton, Skin]:
    """The deform bones, each below the one that stands for its nearest ancestor."""
    prefix = preset("controls/rigify")["deform"]
    twins = [skeleton.index.get(deform_name(name), NO_BONE) for name in skeleton.names]
    twins = [t if t != NO_BONE and skeleton.names[t].startswith(prefix) else NO_BONE for t in twins]

    def nearest(bones: list[int], barred: int) -> int:
        return next((twins[b] for b in bones if twins[b] not in (NO_BONE, barred)), NO_BONE)

    parents = {b: nearest(skeleton.ancestors(b), b) for b, twin in enumerate(twins) if twin == b}
    order = {NO_BONE: NO_BONE}
    while ready := [b for b, parent in parents.items() if b not in order and parent in order]:
        order |= {bone: len(order) - 1 + count for count, bone in enumerate(ready)}
    kept = list(order)[1:]
    bones = tuple(
        Bone(skeleton.names[b], order[parents[b]], deform=skeleton.bones[b].deform) for b in kept
    )
    arrays = {name: getattr(skeleton, name)[kept] for name in ("heads", "tails", "axes", "units")}
    moved = np.array(
        [
            order.get(nearest([b, *skeleton.ancestors(b)], NO_BONE), NO_BONE)
            for b in range(len(twins))
        ]
    )
    owners = moved[skin.owners]
    on = owners != NO_BONE
    return replace(skeleton, bones=bones, **arrays), Skin(
        skin.vertices[on], owners[on], skin.weighted[kept]
    )
