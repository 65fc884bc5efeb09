"""Bones without a role that must be moved all the same, because their parents will not do it."""

from collections.abc import Iterator, Mapping
from itertools import pairwise, product

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from ..math.vectors import TINY, across, length, unit
from .evidence import Evidence
from .roles import ARM, LEG, joint_parents, part_of
from .skeleton import NO_BONE, Skeleton

_SAME_JOINT = 0.01
"""In legs: how near a copy's joint lies to the mapped one."""
_FARTHEST_STRAY = 0.6
"""In legs: a skinned bone further from the body is a prop."""


def bound_roles(evidence: Evidence, roles: Mapping[str, int]) -> dict[int, str]:
    """Every bone to drive, with the role that it follows."""
    skeleton = evidence.skeleton
    leg = length(skeleton.heads[roles["thigh.L"]] - skeleton.heads[roles["foot.L"]])
    bound = dict([*_detached_twists(evidence, roles), *_siblings(evidence, roles)])
    bound |= _duplicate_limbs(evidence, roles, leg) | {bone: role for role, bone in roles.items()}
    waist = skeleton.common_ancestor(roles["hips"], roles["head"])
    if waist != NO_BONE and length(skeleton.heads[waist] - skeleton.heads[roles["hips"]]) < leg:
        bound.setdefault(waist, "hips")
    for role, parent in joint_parents(roles).items():
        _free(skeleton, bound, roles[role], parent or role)
    _add_strays(evidence, roles, bound, leg)
    above = skeleton.carries[:, list(bound)].any(axis=1)
    for bone, mover in enumerate(segments(skeleton, bound)):
        if above[bone] and mover and not skeleton.bones[bone].inherits_rotation:
            bound[bone] = mover
    return dict(sorted(bound.items()))


def segments(skeleton: Skeleton, bound: Mapping[int, str]) -> list[str | None]:
    """For each bone, the role that moves it, directly or through its parents."""
    moved: list[str | None] = []
    for index, bone in enumerate(skeleton.bones):
        moved.append(bound.get(index) or (None if bone.parent == NO_BONE else moved[bone.parent]))
    return moved


def _free(skeleton: Skeleton, bound: dict[int, str], bone: int, role: str) -> None:
    """A connected bone takes no location, so bind the top of its chain to the role."""
    while skeleton.bones[bone].connected:
        bone = skeleton.bones[bone].parent
        if bone in bound:
            return
    if bone not in bound and segments(skeleton, bound)[bone] != role:
        bound[bone] = role


def _duplicate_limbs(evidence: Evidence, roles: Mapping[str, int], leg: float) -> dict[int, str]:
    """Second copies of whole limbs, such as the deforming legs of an MMD model."""
    skeleton = evidence.skeleton
    twins: dict[int, str] = {}
    for limb in (
        [f"{p}.{side}" for p in parts] for parts in ((*LEG, "toe"), ARM) for side in SIDES
    ):
        top = roles[limb[0]]
        below = ~skeleton.carries[top] & ~skeleton.carries[:, top]
        below &= ~skeleton.carries[list(_limb_bones(roles))].any(axis=0)
        chain = {}
        for role in (role for role in limb if role in roles):
            near = (
                np.linalg.norm(skeleton.heads - skeleton.heads[roles[role]], axis=1)
                < _SAME_JOINT * leg
            )
            near &= below & (evidence.carries_skin | (evidence.named(part_of(role)) > 0))
            if not near.any():
                break
            bone = int(np.where(near, 1 + evidence.named(part_of(role)), -1).argmax())
            chain[bone], below = role, skeleton.carries[bone]
        twins |= chain if len(chain) >= 3 else {}
    return twins


def _siblings(evidence: Evidence, roles: Mapping[str, int]) -> Iterator[tuple[int, str]]:
    """The other toes of a foot with several, and the other palm bones of a hand without a wrist."""
    skeleton, heads = evidence.skeleton, evidence.skeleton.heads
    plain = evidence.carries_skin & ~evidence.of_kind("twists") & ~evidence.of_kind("decoys")
    for side, (part, above, share) in product(
        SIDES, (("toe", "foot", 0.7), ("hand", "forearm", 0.3))
    ):
        bone, start = roles.get(f"{part}.{side}"), roles[f"{above}.{side}"]
        if bone is None or not skeleton.carries[start, bone]:
            continue
        for other in skeleton.children[skeleton.bones[bone].parent]:
            near = length(heads[other] - heads[bone]) < share * length(heads[bone] - heads[start])
            if (
                near
                and plain[other]
                and (part == "toe" or evidence.carries_skin[skeleton.children[other]].any())
            ):
                yield other, f"{part}.{side}"


def _detached_twists(evidence: Evidence, roles: Mapping[str, int]) -> Iterator[tuple[int, str]]:
    """Bones that carry a limb's skin but hang beside it, as 3ds Max exports its twist bones."""
    skeleton, skin = evidence.skeleton, evidence.skin
    for side, (part, following) in product(SIDES, (*pairwise(LEG), *pairwise(ARM))):
        start, end = roles[f"{part}.{side}"], roles[f"{following}.{side}"]
        span = skeleton.heads[end] - skeleton.heads[start]
        way, size = unit(span), length(span)
        places = (skeleton.heads - skeleton.heads[start]) / size
        near = (np.abs(places @ way - 0.42) < 0.47) & (
            np.linalg.norm(across(places, way), axis=1) < 0.05
        )
        near &= evidence.deforming & ~skeleton.carries[start] & ~skeleton.carries[:, start]
        for bone in np.flatnonzero(near).tolist():
            own = skin.vertices[skin.owners == bone]
            middle = (own.mean(axis=0) - skeleton.heads[start]) / size if len(own) else np.zeros(3)
            wraps = 0.2 < middle @ way < 1 and length(across(middle, way)) < 0.12
            if wraps or "twists" in evidence.hints[bone].kinds:
                yield bone, f"{part}.{side}"


def _limb_bones(roles: Mapping[str, int]) -> set[int]:
    return {bone for role, bone in roles.items() if part_of(role) in (*LEG, *ARM)}


def _add_strays(
    evidence: Evidence, roles: Mapping[str, int], bound: dict[int, str], leg: float
) -> None:
    """Skinned bones that hang from the root follow the part of the body that they lie in."""
    skeleton = evidence.skeleton
    names, starts, ends, radii = _capsules(skeleton, roles, leg)
    moved = segments(skeleton, bound)
    for bone in np.flatnonzero(evidence.deforming).tolist():
        if moved[bone] not in (None, "root") or bone in bound:
            continue
        if not evidence.skinned and (evidence.hints[bone].kinds - {"left", "right", "noise"}):
            continue
        offsets, spans = skeleton.heads[bone] - starts, ends - starts
        along = np.clip((offsets * spans).sum(1) / ((spans**2).sum(1) + TINY), 0, 0.98)
        apart = np.linalg.norm(offsets - along[:, None] * spans, axis=1)
        if apart.min() < _FARTHEST_STRAY * leg and not skeleton.carries[bone, roles["hips"]]:
            role = names[int((apart / radii).argmin())]
            _free(skeleton, bound, bone, role)
            moved = segments(skeleton, bound)


def _capsules(
    skeleton: Skeleton, roles: Mapping[str, int], leg: float
) -> tuple[list[str], Floats, Floats, Floats]:
    """The body's segments: role, start, end and a rough radius."""
    at = {role: skeleton.heads[bone] for role, bone in roles.items()}
    parents = joint_parents(roles)
    following = {parent: role for role, parent in reversed(parents.items())}
    wide = 0.45 * length(at["upper_arm.L"] - at["upper_arm.R"])
    ends, radii = [], []
    for role, parent in parents.items():
        if role in following:
            ends.append(at[following[role]])
        else:
            onward = at[role] - at[parent if parent and role != "head" else "hips"]
            ends.append(at[role] + unit(onward) * leg * (0.3 if role == "head" else 0.12))
        radii.append(
            {"hips": wide, "spine": wide, "head": 1.5 * wide}.get(part_of(role), 0.04 * leg)
        )
    return list(parents), np.array([at[r] for r in parents]), np.array(ends), np.array(radii)
