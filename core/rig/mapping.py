"""Which bone plays which role. Names are hints; the shape of the skeleton decides."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from ..errors import InputError, suggest
from .figure import Figure
from .limbs import Candidates, Limb, Pair, candidates, find_arms, find_legs
from .refusals import NO_HEAD, NO_KNEES, armless_fault, check_roles, posture_fault
from .roles import ARM, LEG, REQUIRED, ROLES, in_order, is_role, part_of
from .rotations import Y, Z, across, length, unit
from .saved import find_bone
from .skeleton import NO_BONE, Skeleton, Skin
from .trunk import Trunk, find_toe

_BEST_ARMS = 1.0
"""More than arms add to a reading's score, but for the best-named ones."""


@dataclass(frozen=True, eq=False)
class _Reading:
    """One way to see a body in the bones."""

    score: float
    trunk: Trunk | None
    fault: str | None


def map_roles(
    skeleton: Skeleton, skin: Skin, chosen: Mapping[str, str] | None = None
) -> dict[str, int]:
    """The bone of each role. `chosen` gives bones by name, or "" to leave a role out."""
    picked = _picked(skeleton, chosen or {})
    if not skeleton.bones:
        raise InputError(NO_KNEES)
    reading = _read(Figure(skeleton, skin, picked))
    if reading.trunk is None and skin.weighted.any():
        # The mesh may be only a head or a hat.
        bare = _read(Figure(skeleton, Skin.bare(len(skeleton.bones)), picked))
        reading = reading if bare.fault else bare
    if reading.trunk is None or reading.fault:
        raise InputError(reading.fault or NO_KNEES)
    roles = _overridden(_roles(reading.trunk), picked)
    check_roles(skeleton, roles)
    return roles


def _picked(skeleton: Skeleton, chosen: Mapping[str, str]) -> dict[str, int]:
    problems, bones = [], {role: find_bone(name, skeleton.names) for role, name in chosen.items()}
    for role, name in chosen.items():
        if not is_role(role):
            problems.append(f"'{role}' is no role. {suggest(role, [*ROLES, 'spine.0', 'neck.0'])}")
        elif not name and role in REQUIRED:
            problems.append(f"The role {role} cannot be left out. Give it a bone.")
        elif name and not bones[role]:
            problems.append(
                f"There is no bone '{name}' for {role}. {suggest(name, skeleton.names)}"
            )
    if problems:
        raise InputError(*problems)
    return {role: skeleton.index[name] if name else NO_BONE for role, name in bones.items()}


def _read(figure: Figure) -> _Reading:
    found = candidates(figure)
    best = _standing(figure, found, Z)
    if best.trunk and not best.fault and best.score > -0.6:
        return best
    # It may lie on its back, or be modelled with another axis up.
    others = [_standing(figure, found, up) for up in _other_ups(figure)]
    other = max(others, key=lambda one: one.score)
    if other.trunk:
        # The axes tried may all be somewhat off, so try the body's own as well.
        ankles = figure.skeleton.heads[other.trunk.legs.joint(2)].mean(axis=0)
        own = _standing(figure, found, unit(other.trunk.base + other.trunk.line - ankles))
        other = own if own.trunk and not other.fault else other
    if best.trunk:
        return other if other.score > best.score + 0.3 and not other.fault else best
    return other if other.score > -2 else best


def _other_ups(figure: Figure) -> Iterator[Floats]:
    heads = figure.skeleton.heads[figure.fleshed]
    centred = heads - heads.mean(axis=0)
    seen = [Z]
    for axis in (*np.linalg.eigh(centred.T @ centred)[1].T, *np.eye(3)):
        for up in (axis, -axis):
            if max(up @ tried for tried in seen) < 0.98:
                seen.append(up)
                yield up


def _standing(figure: Figure, found: Candidates, up: Floats) -> _Reading:
    readings = [_Reading(-np.inf, None, NO_KNEES)]
    for legs in _given(figure, LEG) or find_legs(figure, found, up)[:6]:
        if legs.score < max(reading.score for reading in readings) - _BEST_ARMS:
            break
        arms = _given(figure, ARM) or find_arms(figure, found, up, legs)[:3]
        readings.append(_Reading(legs.score - 100, None, armless_fault(figure, legs, up)))
        for trunk in (Trunk(figure, legs, pair) for pair in arms):
            score = legs.score + trunk.arms.score
            if NO_BONE in (trunk.head, trunk.hips):
                readings.append(_Reading(score - 50, None, NO_HEAD))
            else:
                score += _coverage(trunk)
                readings.append(_Reading(score, trunk, posture_fault(trunk, up)))
                break
    return max(readings, key=lambda reading: reading.score)


def _coverage(trunk: Trunk) -> float:
    """A penalty for a body that is only a small part of the skeleton."""
    heads = trunk.figure.skeleton.heads
    stature = length(trunk.line) + trunk.legs.length + length(heads[trunk.head] - trunk.base) / 2
    return 2 * float(np.log(min(1.0, stature / (0.85 * trunk.figure.size))))


def _given(figure: Figure, parts: tuple[str, str, str]) -> list[Pair]:
    """The pair of limbs that the user spelt out in full, if they did."""
    bones = [figure.chosen.get(f"{part}.{side}", NO_BONE) for side in SIDES for part in parts]
    if NO_BONE in bones:
        return []
    steps = np.diff(figure.skeleton.heads[bones].reshape(2, 3, 3), axis=1)
    limbs = ((bones[0], bones[1], bones[2]), (bones[3], bones[4], bones[5]))
    return [Pair(limbs, 2.0, float(np.linalg.norm(steps, axis=2).sum()) / 2 or 1.0)]


def _roles(trunk: Trunk) -> dict[str, int]:
    figure, heads = trunk.figure, trunk.figure.skeleton.heads
    up = unit(trunk.base + trunk.line - heads[trunk.legs.joint(2)].mean(axis=0))
    left = unit(across(np.subtract(*heads[trunk.legs.joint(0)]), up))
    left = left if _faces(trunk, np.cross(left, up), up) > 0 else -left
    spine, neck = trunk.spine_and_neck()
    roles = {"root": trunk.root(), "hips": trunk.hips, "head": trunk.head}
    roles |= {f"spine.{index}": bone for index, bone in enumerate(spine)}
    roles |= {f"neck.{index}": bone for index, bone in enumerate(neck)}

    def left_first(pair: Pair) -> list[Limb]:
        return sorted(pair.limbs, key=lambda limb: -float(heads[limb[0]] @ left))

    legs, arms = left_first(trunk.legs), left_first(trunk.arms)
    for side, leg, arm, other in zip(SIDES, legs, arms, arms[::-1], strict=True):
        toe = find_toe(figure, leg[2], np.cross(left, up), up, trunk.legs.length)
        bones = (*leg, *arm, toe, trunk.shoulder(arm[0], other[0]))
        parts = (*LEG, *ARM, "toe", "shoulder")
        roles |= {f"{part}.{side}": bone for part, bone in zip(parts, bones, strict=True)}
    for part in ("toe", "shoulder"):
        if NO_BONE in (roles[f"{part}.L"], roles[f"{part}.R"]):
            roles[f"{part}.L"] = roles[f"{part}.R"] = NO_BONE
    return roles


def _faces(trunk: Trunk, forward: Floats, up: Floats) -> float:
    """Above zero if the figure faces this way, which would make its first leg the left."""
    figure, skeleton, leg = trunk.figure, trunk.figure.skeleton, trunk.legs.length
    handed = float(np.sign(np.linalg.det(skeleton.object_axes)))
    vote = -0.01 * float(forward @ Y)
    for side, limb in zip(SIDES, trunk.legs.limbs, strict=True):
        hip, knee, ankle = skeleton.heads[list(limb)]
        offsets = (skeleton.heads - ankle) / leg
        beside = (offsets @ up < 0) & (np.linalg.norm(offsets, axis=1) < 0.3)
        foot = skeleton.carries[limb[2]] | (beside & figure.loose & figure.skin.weighted)
        foot[skeleton.ancestors(limb[0])] = False
        for points in (skeleton.heads[foot] - ankle, figure.skin.of(foot) - ankle):
            if len(points):
                ahead = points @ forward / leg
                vote += float(np.clip(10 * (ahead.max() + ahead.min()), -1, 1))
        vote += float(np.clip(3 * (knee - (hip + ankle) / 2) @ forward / leg, -0.2, 0.2))
        if length(skeleton.tails[limb[1]] - ankle) < 0.02 * leg:
            vote += 0.3 * float(unit(across(skeleton.tails[limb[2]] - ankle, up)) @ forward)
        if named := figure.hints[limb[0]].side:
            vote += 0.4 * handed * (1 if named == side else -1)
        for role, bone in figure.chosen.items():
            if bone in limb and part_of(role) in LEG:
                vote += 10 if role[-1] == side else -10
    return vote


def _overridden(found: dict[str, int], picked: dict[str, int]) -> dict[str, int]:
    """The user's choices win, and take their bones away from optional roles."""
    kept = {r: bone for r, bone in found.items() if r in REQUIRED or bone not in picked.values()}
    roles = {role: bone for role, bone in (kept | picked).items() if bone != NO_BONE}
    numbered: dict[str, int] = {}
    for role in in_order(roles):
        part = part_of(role)
        count = sum(part_of(other) == part for other in numbered)
        numbered[f"{part}.{count}" if part in ("spine", "neck") else role] = roles[role]
    return numbered
