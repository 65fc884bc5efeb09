"""See a generated Rigify rig as the plain skeleton of its deform bones."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .names import preset
from .skeleton import NO_BONE, Bone, Skeleton, Skin

_ENDING = re.compile(r"(?:\.\d+)*([._-][LlRr])?(?:\.\d+)*$")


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


def original_name(skeleton: Skeleton, name: str) -> str:
    """The original bone that a deform bone stands for, or else that bone."""
    prefix = preset("controls/rigify")["original"]
    originals = (one for one in skeleton.names if one.startswith(prefix))
    return next((one for one in originals if _twin(skeleton, one) == skeleton.index[name]), name)


def cut_name(name: str) -> tuple[str, str, str]:
    """A bone's name without its prefix, as the stem, all that follows, and the side in that."""
    for prefix in preset("controls/rigify")["mechanism"]:
        name = name.removeprefix(prefix)
    ending = next(_ENDING.finditer(name))
    return name[: ending.start()], ending[0], ending[1] or ""


def deform_only(skeleton: Skeleton, skin: Skin) -> tuple[Skeleton, Skin]:
    """The deform bones, each below the one that stands for its nearest ancestor."""
    twins = [_twin(skeleton, name) for name in skeleton.names]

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


def _twin(skeleton: Skeleton, name: str) -> int:
    """The deform bone that this one is or stands for. The oldest rigs number theirs from .01."""
    table = preset("controls/rigify")
    if not name.startswith((table["deform"], table["original"])):
        return NO_BONE
    stem, rest, _ = cut_name(name)
    spellings = (f"{table['deform']}{stem}{end}" for end in (rest, f".01{rest}", f"{rest}.01"))
    return next((skeleton.index[one] for one in spellings if one in skeleton.index), NO_BONE)
