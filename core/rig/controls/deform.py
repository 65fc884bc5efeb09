"""See any control rig as the plain skeleton of its deform bones."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints
from ...math.vectors import TINY
from ..names import hints
from ..skeleton import NO_BONE, Bone, Skeleton, Skin

_MOSTLY_DEFORM = 0.8
_TOUCHING = 0.005
"""In figure sizes: a tail this near a head meets it."""
_ANCESTOR, _NEARBY, _SIBLING = 0.02, 0.03, 0.03
"""In figure sizes: the cost of a real ancestor as a parent, and what is added to the distance of
any other bone, and of one that starts at the same place."""
_CHOICES = 12
_SAME_JOINT, _IN_LINE = 0.05, 0.6
"""A finger goes on at a bone that starts this near, in its own lengths, and by this cosine."""


def has_own_controls(bones: Sequence[Bone]) -> bool:
    """Whether it has a set of controls apart from its deform bones, as a generated rig does."""
    deforming = sum(bone.deform for bone in bones)
    return deforming < _MOSTLY_DEFORM * len(bones) and any(bone.constraints for bone in bones)


def deform_hierarchy(
    skeleton: Skeleton, skin: Skin, picked: Collection[int] = ()
) -> tuple[Skeleton, Skin]:
    """The bones that move skin, each below the one that it continues."""
    wanted = skin.weighted.copy()
    if not wanted.any():
        wanted = np.array([bone.deform for bone in skeleton.bones])
    wanted[list(picked)] = True
    bones = np.flatnonzero(wanted)
    parents = _cheapest_tree(_costs(skeleton, bones))
    order = [row for row, parent in enumerate(parents) if parent == NO_BONE]
    for row in order:
        order += [child for child, parent in enumerate(parents) if parent == row]
    rank = {row: number for number, row in enumerate(order)} | {NO_BONE: NO_BONE}
    kept = bones[order]
    made = tuple(Bone(skeleton.names[bones[row]], rank[parents[row]]) for row in order)
    arrays = {name: getattr(skeleton, name)[kept] for name in ("heads", "tails", "axes", "units")}
    renumbered = np.zeros(len(wanted), int)
    renumbered[kept] = np.arange(len(kept))
    reduced = Skin(skin.vertices, renumbered[skin.owners], skin.weighted[kept])
    return replace(skeleton, bones=made, **arrays), reduced


def parent_names(skeleton: Skeleton) -> dict[str, str]:
    """By name, for each bone that has one."""
    return {b.name: skeleton.names[b.parent] for b in skeleton.bones if b.parent != NO_BONE}


def without_correctives(skeleton: Skeleton, skin: Skin, hands: list[int]) -> Skin:
    """With the skin of the bones that only shape knuckles given to the fingers that they lie in."""
    parents = np.array([bone.parent for bone in skeleton.bones])
    spans = skeleton.tails - skeleton.heads
    gaps = np.linalg.norm(skeleton.heads - skeleton.tails[parents], axis=1)
    linked = gaps < _SAME_JOINT * np.linalg.norm(spans, axis=1)
    linked &= (skeleton.axes[:, :, 1] * skeleton.axes[parents, :, 1]).sum(axis=1) > _IN_LINE
    below = skeleton.carries[hands].any(axis=0)
    below[hands] = False
    helpers = below & ~skeleton.carries[:, linked & below].any(axis=1)
    if not (linked & below).any():
        return skin
    owners = np.arange(len(parents))
    for bone in np.flatnonzero(helpers):
        owners[bone] = owners[parents[bone]]
    return Skin(skin.vertices, owners[skin.owners], skin.weighted & ~helpers)


def _costs(skeleton: Skeleton, bones: Ints) -> Floats:
    """(children, parents): how unlikely each bone is to hang from each other."""
    heads, spans = skeleton.heads[bones], (skeleton.tails - skeleton.heads)[bones]
    size = float(np.ptp(heads, axis=0).max()) if len(bones) else 0.0
    offsets = heads[:, None] - heads
    along = np.clip((offsets * spans).sum(axis=2) / ((spans**2).sum(axis=1) + TINY), 0, 1)
    costs = np.linalg.norm(offsets - along[..., None] * spans, axis=2) / (size + TINY)
    costs += _NEARBY + _SIBLING * (np.linalg.norm(offsets, axis=2) < _TOUCHING * size)
    above = skeleton.carries[np.ix_(bones, bones)].T & ~np.eye(len(bones), dtype=bool)
    for child in np.flatnonzero(above.any(axis=1)):
        costs[child, np.flatnonzero(above[child])[-1]] = _ANCESTOR
    ways = skeleton.axes[bones, :, 1]
    touching = np.linalg.norm(offsets - spans, axis=2) < _TOUCHING * size
    costs = np.where(touching & ~above.T, _ANCESTOR * (1 - ways @ ways.T) / 4, costs)
    # The trunk never hangs from a limb, nor one side from the other.
    sides = np.array([one.side or "" for one in hints(skeleton.names)])[bones]
    costs += (sides != "") & (sides[:, None] != sides)
    np.fill_diagonal(costs, np.inf)
    return np.asarray(costs)


def _cheapest_tree(costs: Floats) -> list[int]:
    """Each bone's parent, taking the cheapest links first and none that would close a loop."""
    parents = [NO_BONE] * len(costs)
    links = [
        (row[parent], child, int(parent))
        for child, row in enumerate(costs)
        for parent in np.argsort(row, kind="stable")[:_CHOICES]
        if row[parent] < 1
    ]
    for _, child, parent in sorted(links):
        top = parent
        while parents[top] != NO_BONE:
            top = parents[top]
        if parents[child] == NO_BONE and top != child:
            parents[child] = parent
    return parents
