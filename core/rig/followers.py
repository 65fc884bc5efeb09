"""Bones without a role that must be moved all the same, because their parents will not do it."""

from collections.abc import Iterator, Mapping
from itertools import pairwise, product

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from .figure import Figure
from .roles import ARM, LEG, joint_parents, part_of
from .rotations import TINY, across, length, unit
from .skeleton import NO_BONE, Skeleton


def riders(figure: Figure, roles: Mapping[str, int]) -> dict[int, str]:
    """Every bone to drive, with the role that it rides on."""
    skeleton = figure.skeleton
    leg = length(skeleton.heads[roles["thigh.L"]] - skeleton.heads[roles["foot.L"]])
    rides = dict([*_sleeves(figure, roles), *_companions(figure, roles)])
    rides |= _twins(figure, roles, leg) | {bone: role for role, bone in roles.items()}
    waist = skeleton.common_ancestor(roles["hips"], roles["head"])
    if waist != NO_BONE and length(skeleton.heads[waist] - skeleton.heads[roles["hips"]]) < leg:
        rides.setdefault(waist, "hips")
    for role, parent in joint_parents(roles).items():
        _free(skeleton, rides, roles[role], parent or role)
    _add_strays(figure, roles, rides, leg)
    above = skeleton.carries[:, list(rides)].any(axis=1)
    for bone, mover in enumerate(segments(skeleton, rides)):
        if above[bone] and mover and not skeleton.bones[bone].inherits_rotation:
            rides[bone] = mover
    return dict(sorted(rides.items()))


def segments(skeleton: Skeleton, rides: Mapping[int, str]) -> list[str | None]:
    """For each bone, the role that moves it, directly or through its parents."""
    moved: list[str | None] = []
    for index, bone in enumerate(skeleton.bones):
        moved.append(rides.get(index) or (None if bone.parent == NO_BONE else moved[bone.parent]))
    return moved


def _free(skeleton: Skeleton, rides: dict[int, str], bone: int, role: str) -> None:
    """A connected bone takes no location, so have the top of its chain ride on the role."""
    while skeleton.bones[bone].connected:
        bone = skeleton.bones[bone].parent
        if bone in rides:
            return
    if bone not in rides and segments(skeleton, rides)[bone] != role:
        rides[bone] = role


def _twins(figure: Figure, roles: Mapping[str, int], leg: float) -> dict[int, str]:
    """Second copies of whole limbs, such as the deforming legs of an MMD model."""
    skeleton = figure.skeleton
    twins: dict[int, str] = {}
    for limb in (
        [f"{p}.{side}" for p in parts] for parts in ((*LEG, "toe"), ARM) for side in SIDES
    ):
        top = roles[limb[0]]
        below = ~skeleton.carries[top] & ~skeleton.carries[:, top]
        below &= ~skeleton.carries[list(_limb_bones(roles))].any(axis=0)
        chain = {}
        for role in (role for role in limb if role in roles):
            near = np.linalg.norm(skeleton.heads - skeleton.heads[roles[role]], axis=1) < 0.01 * leg
            near &= below & (figure.bearing | (figure.named(part_of(role)) > 0))
            if not near.any():
                break
            bone = int(np.where(near, 1 + figure.named(part_of(role)), -1).argmax())
            chain[bone], below = role, skeleton.carries[bone]
        twins |= chain if len(chain) >= 3 else {}
    return twins


def _companions(figure: Figure, roles: Mapping[str, int]) -> Iterator[tuple[int, str]]:
    """The other toes of a foot with several, and the other palm bones of a hand without a wrist."""
    skeleton, heads = figure.skeleton, figure.skeleton.heads
    plain = figure.bearing & ~figure.of_kind("twists") & ~figure.of_kind("decoys")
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
                and (part == "toe" or figure.bearing[skeleton.children[other]].any())
            ):
                yield other, f"{part}.{side}"


def _sleeves(figure: Figure, roles: Mapping[str, int]) -> Iterator[tuple[int, str]]:
    """Bones that carry a limb's skin but hang beside it, as 3ds Max exports its twist bones."""
    skeleton, skin = figure.skeleton, figure.skin
    for side, (part, following) in product(SIDES, (*pairwise(LEG), *pairwise(ARM))):
        start, end = roles[f"{part}.{side}"], roles[f"{following}.{side}"]
        span = skeleton.heads[end] - skeleton.heads[start]
        way, size = unit(span), length(span)
        places = (skeleton.heads - skeleton.heads[start]) / size
        near = (np.abs(places @ way - 0.42) < 0.47) & (
            np.linalg.norm(across(places, way), axis=1) < 0.05
        )
        near &= figure.fleshed & ~skeleton.carries[start] & ~skeleton.carries[:, start]
        for bone in np.flatnonzero(near).tolist():
            own = skin.vertices[skin.owners == bone]
            middle = (own.mean(axis=0) - skeleton.heads[start]) / size if len(own) else np.zeros(3)
            wraps = 0.2 < middle @ way < 1 and length(across(middle, way)) < 0.12
            if wraps or "twists" in figure.hints[bone].kinds:
                yield bone, f"{part}.{side}"


def _limb_bones(roles: Mapping[str, int]) -> set[int]:
    return {bone for role, bone in roles.items() if part_of(role) in (*LEG, *ARM)}


def _add_strays(
    figure: Figure, roles: Mapping[str, int], rides: dict[int, str], leg: float
) -> None:
    """Skinned bones that hang from the root ride on the part of the body that they lie in."""
    skeleton = figure.skeleton
    names, starts, ends, radii = _capsules(skeleton, roles, leg)
    moved = segments(skeleton, rides)
    for bone in np.flatnonzero(figure.fleshed).tolist():
        if moved[bone] not in (None, "root") or bone in rides:
            continue
        if not figure.skinned and (figure.hints[bone].kinds - {"left", "right", "noise"}):
            continue
        offsets, spans = skeleton.heads[bone] - starts, ends - starts
        along = np.clip((offsets * spans).sum(1) / ((spans**2).sum(1) + TINY), 0, 0.98)
        apart = np.linalg.norm(offsets - along[:, None] * spans, axis=1)
        if apart.min() < 0.6 * leg and not skeleton.carries[bone, roles["hips"]]:
            role = names[int((apart / radii).argmin())]
            _free(skeleton, rides, bone, role)
            moved = segments(skeleton, rides)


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
