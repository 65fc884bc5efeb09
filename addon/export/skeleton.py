"""The skeleton that a game gets: one root, and below it the bones that deform."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.math.rotations import about
from ...core.math.vectors import X, Z, across, length, unit
from ...core.rig import Rig
from ...core.rig.generated import deform_name
from ...core.rig.names import preset
from ...core.rig.skeleton import NO_BONE, Skeleton

UP = {"Y": about(X, -np.pi / 2).round(), "Z": np.eye(3)}
"""From Blender's axes to those of a file, by its up axis."""


@dataclass(frozen=True, eq=False)
class GameSkeleton:
    """In metres, Z up, standing on the origin and facing -Y. Parents come before children."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    sources: tuple[int, ...]
    """Each bone's number in the rig's own skeleton; NO_BONE for a root that was added."""
    rest: Floats
    """(bones, 4, 4) without scale."""
    lengths: Floats
    placing: Floats
    """(4, 4) from the rig's model space."""


def game_skeleton(
    own: Skeleton, rig: Rig, weighted: Collection[str], unit_scale: float, up: str
) -> GameSkeleton:
    """`weighted` names the bones that move some skin."""
    roles = {role: own.index[name] for role, name in rig.roles.items() if name}
    root = NO_BONE if _is_rigify(own) else roles.get("root", NO_BONE)
    parents = _parents(own, rig, roles, _kept(own, rig, weighted) - {root})
    order = [root]
    for bone in order:
        wanted = NO_BONE if bone == root else bone
        order += [child for child, parent in parents.items() if parent == wanted]
    placing = _placing(own, rig, roles, unit_scale)
    rest = np.tile(np.eye(4), (len(order), 1, 1))
    handed = np.sign(np.linalg.det(own.object_axes))
    rest[:, :3, :3] = handed * placing[:3, :3] / unit_scale @ own.axes[order]
    rest[:, :3, 3] = own.heads[order] @ placing[:3, :3].T + placing[:3, 3]
    lengths = np.linalg.norm(own.tails[order] - own.heads[order], axis=1) * unit_scale
    names = [own.names[bone] for bone in order]
    if root == NO_BONE:
        # With no rotation in the file, its motion is along the engine's own axes.
        rest[0, :3] = np.column_stack([UP[up].T, np.zeros(3)])
        names[0], lengths[0] = _root_name(names[1:]), 0.3 * rig.body.leg * unit_scale
    rows = {bone: row for row, bone in enumerate(order)} | {NO_BONE: 0}
    above = (NO_BONE, *(rows[parents[bone]] for bone in order[1:]))
    return GameSkeleton(tuple(names), above, tuple(order), rest, lengths, placing)


def carrier_of(own: Skeleton, rig: Rig, bone: str) -> str:
    """The deforming bone that stands for any bone, for what hangs from that."""
    roles = {role: own.index[name] for role, name in rig.roles.items() if name}
    kept, index = _kept(own, rig, ()), own.index[bone]
    found = _stand_in(own, [index, *own.ancestors(index)], kept)
    return own.names[_nearest(own, index, roles) if found == NO_BONE else found]


def _is_rigify(own: Skeleton) -> bool:
    """Also true of one that has been through a file, and has lost its constraints."""
    prefix = preset("controls/rigify")["deform"]
    return any(name.startswith(prefix) for name in own.names)


def _kept(own: Skeleton, rig: Rig, weighted: Collection[str]) -> set[int]:
    mapped = {own.index[name] for role, name in rig.roles.items() if name and role != "root"}
    if rig.hierarchy:
        names = {*rig.hierarchy, *weighted} & own.index.keys()
        return mapped | {own.index[name] for name in names if own.bones[own.index[name]].deform}
    prefix = preset("controls/rigify")["deform"] if _is_rigify(own) else ""
    deforming = {
        index
        for index, bone in enumerate(own.bones)
        if bone.deform and (bone.name.startswith(prefix) or bone.name in weighted)
    }
    return deforming | mapped


def _stand_in(own: Skeleton, bones: list[int], kept: set[int]) -> int:
    """The first of some bones that is kept, or that has a deforming twin which is."""
    twins = (
        own.index.get(name) for b in bones for name in (own.names[b], deform_name(own.names[b]))
    )
    return next((twin for twin in twins if twin in kept), NO_BONE)


def _nearest(own: Skeleton, bone: int, roles: dict[str, int]) -> int:
    middles = (own.heads + own.tails) / 2
    others = (other for role, other in roles.items() if role != "root")
    return min(others, key=lambda other: length(middles[other] - middles[bone]))


def _parents(own: Skeleton, rig: Rig, roles: dict[str, int], kept: set[int]) -> dict[int, int]:
    """NO_BONE stands for the root. A control rig ties its deform bones by constraints instead."""
    parents = {b: own.bones[b].parent if own.bones[b].parent in kept else NO_BONE for b in kept}
    if rig.hierarchy:
        parents = {b: own.index.get(rig.hierarchy.get(own.names[b], ""), NO_BONE) for b in kept}
        parents = {
            b: p if p in kept and b != roles["hips"] else NO_BONE for b, p in parents.items()
        }
    role_of = {bone: role for role, bone in roles.items()}
    is_tied = _is_rigify(own) or bool(rig.hierarchy)

    def is_below(bone: int, top: int) -> bool:
        while bone not in (top, NO_BONE):
            bone = parents[bone]
        return bone == top

    top = roles["hips"] if rig.hierarchy else NO_BONE
    for bone in sorted(bone for bone in kept - {top} if parents[bone] == NO_BONE):
        choices = [_stand_in(own, own.ancestors(bone), kept - {bone})]
        if above := rig.body.parents.get(role_of.get(bone, "")):
            choices.append(roles.get(above, NO_BONE))
        if is_tied and bone != roles["hips"]:
            meets = np.linalg.norm(own.tails - own.heads[bone], axis=1) < 1e-4 * rig.body.leg
            choices = [*np.flatnonzero(meets).tolist(), *choices, _nearest(own, bone, roles)]
        parents[bone] = next((c for c in choices if c in kept and not is_below(c, bone)), NO_BONE)
    return dict(sorted(parents.items()))


def _placing(own: Skeleton, rig: Rig, roles: dict[str, int], unit_scale: float) -> Floats:
    """Some imports lie down or are buried at rest, where the rig says how they stand when posed."""
    thighs, ankles = (own.heads[[roles[f"{p}.L"], roles[f"{p}.R"]]] for p in ("thigh", "foot"))
    frame, hips = rig.frame, thighs.mean(axis=0)
    upward = unit(hips - ankles.mean(axis=0))
    if upward @ frame[2] < 0.7:
        left = unit(across(thighs[0] - thighs[1], upward))
        frame = np.array([left, np.cross(upward, left), upward])
    ground = hips - frame[2] * (rig.body.joints["hips"] @ Z)
    if length(ground - rig.ground) < 0.25 * rig.body.leg:
        ground = rig.ground
    placing = np.eye(4)
    placing[:3] = np.column_stack([frame, -frame @ ground]) * unit_scale
    return placing


def _root_name(taken: list[str]) -> str:
    name, used = "root", {name.casefold() for name in taken}
    while name in used:
        name += "_motion"
    return name
