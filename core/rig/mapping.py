"""Which bone plays which role. Names are hints; the shape of the skeleton decides."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from ..errors import InputError, suggest
from ..math.vectors import Y, Z, across, length, unit
from .evidence import Evidence
from .limbs import Candidates, Limb, Pair, candidates, find_arms, find_legs
from .refusals import (
    NO_ARMS,
    NO_HEAD,
    NO_KNEES,
    armless_fault,
    check_roles,
    leg_fault,
    posture_fault,
)
from .roles import ARM, LEG, REQUIRED, ROLES, in_order, is_role, part_of
from .saved import find_bone
from .skeleton import NO_BONE, Skeleton, Skin
from .trunk import Trunk, find_toe

_BEST_ARMS = 1.0
"""The most that arms usually add to a score: legs further behind the best are skipped."""
_GOOD_SCORE = -0.6
"""A body found with Z up and a better score than this ends the search."""
_LEAST_SCORE = -2
"""The lowest score accepted with another axis up."""
_Z_UP_BONUS = 0.3
"""By how much another axis must beat Z."""
_SAME_AXIS = 0.98
"""The cosine above which an up axis has been tried already."""


@dataclass(frozen=True, eq=False)
class _Hypothesis:
    """One assignment of limbs and trunk, with its score."""

    score: float
    trunk: Trunk | None
    fault: str | None


def map_roles(
    skeleton: Skeleton, skin: Skin, chosen: Mapping[str, str] | None = None
) -> dict[str, int]:
    """The bone of each role. `chosen` gives bones by name, or "" to leave a role out."""
    picked = picked_bones(skeleton, chosen or {})
    if not skeleton.bones:
        raise InputError(NO_KNEES)
    reading = _read(Evidence(skeleton, skin, picked))
    if reading.trunk is None and skin.weighted.any():
        # The mesh may be only a head or a hat.
        bare = _read(Evidence(skeleton, Skin.bare(len(skeleton.bones)), picked))
        reading = reading if bare.fault else bare
    if reading.trunk is None or reading.fault:
        fault = reading.fault or NO_KNEES
        is_vague = fault in (NO_KNEES, NO_ARMS)
        raise InputError((is_vague and leg_fault(Evidence(skeleton, skin))) or fault)
    roles = _overridden(_roles(reading.trunk), picked)
    check_roles(skeleton, roles)
    return roles


def picked_bones(skeleton: Skeleton, chosen: Mapping[str, str]) -> dict[str, int]:
    """The bones that the user named, with NO_BONE for a role left out."""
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


def _read(evidence: Evidence) -> _Hypothesis:
    found = candidates(evidence)
    best = _standing(evidence, found, Z)
    if best.trunk and not best.fault and best.score > _GOOD_SCORE:
        return best
    # It may lie on its back, or be modelled with another axis up.
    others = [_standing(evidence, found, up) for up in _other_ups(evidence)]
    other = max(others, key=lambda one: one.score)
    if other.trunk:
        # The axes tried may all be somewhat off, so try the body's own as well.
        ankles = evidence.skeleton.heads[other.trunk.legs.joint(2)].mean(axis=0)
        own = _standing(evidence, found, unit(other.trunk.base + other.trunk.line - ankles))
        other = own if own.trunk and not other.fault else other
    if best.trunk:
        return other if other.score > best.score + _Z_UP_BONUS and not other.fault else best
    return other if other.score > _LEAST_SCORE else best


def _other_ups(evidence: Evidence) -> Iterator[Floats]:
    heads = evidence.skeleton.heads[evidence.deforming]
    centred = heads - heads.mean(axis=0)
    seen = [Z]
    for axis in (*np.linalg.eigh(centred.T @ centred)[1].T, *np.eye(3)):
        for up in (axis, -axis):
            if max(up @ tried for tried in seen) < _SAME_AXIS:
                seen.append(up)
                yield up


def _standing(evidence: Evidence, found: Candidates, up: Floats) -> _Hypothesis:
    readings = [_Hypothesis(-np.inf, None, NO_KNEES)]
    for legs in _given(evidence, LEG) or find_legs(evidence, found, up)[:6]:
        if legs.score < max(reading.score for reading in readings) - _BEST_ARMS:
            break
        arms = _given(evidence, ARM) or find_arms(evidence, found, up, legs)[:3]
        readings.append(_Hypothesis(legs.score - 100, None, armless_fault(evidence, legs, up)))
        for trunk in (Trunk(evidence, legs, pair) for pair in arms):
            score = legs.score + trunk.arms.score
            if NO_BONE in (trunk.head, trunk.hips):
                readings.append(_Hypothesis(score - 50, None, NO_HEAD))
            else:
                score += _coverage(trunk)
                readings.append(_Hypothesis(score, trunk, posture_fault(trunk, up)))
                break
    return max(readings, key=lambda reading: reading.score)


def _coverage(trunk: Trunk) -> float:
    """A penalty for a body that is only a small part of the skeleton."""
    heads = trunk.evidence.skeleton.heads
    stature = length(trunk.line) + trunk.legs.length + length(heads[trunk.head] - trunk.base) / 2
    return 2 * float(np.log(min(1.0, stature / (0.85 * trunk.evidence.size))))


def _given(evidence: Evidence, parts: tuple[str, str, str]) -> list[Pair]:
    """The pair of limbs that the user spelt out in full, if they did."""
    bones = [evidence.chosen.get(f"{part}.{side}", NO_BONE) for side in SIDES for part in parts]
    if NO_BONE in bones:
        return []
    steps = np.diff(evidence.skeleton.heads[bones].reshape(2, 3, 3), axis=1)
    limbs = ((bones[0], bones[1], bones[2]), (bones[3], bones[4], bones[5]))
    return [Pair(limbs, 2.0, float(np.linalg.norm(steps, axis=2).sum()) / 2 or 1.0)]


def _roles(trunk: Trunk) -> dict[str, int]:
    evidence, heads = trunk.evidence, trunk.evidence.skeleton.heads
    up = unit(trunk.base + trunk.line - heads[trunk.legs.joint(2)].mean(axis=0))
    left = unit(across(np.subtract(*heads[trunk.legs.joint(0)]), up))
    left = left if _facing_score(trunk, np.cross(left, up), up) > 0 else -left
    spine, neck = trunk.spine_and_neck()
    roles = {"root": trunk.root(), "hips": trunk.hips, "head": trunk.head}
    roles |= {f"spine.{index}": bone for index, bone in enumerate(spine)}
    roles |= {f"neck.{index}": bone for index, bone in enumerate(neck)}

    def left_first(pair: Pair) -> list[Limb]:
        return sorted(pair.limbs, key=lambda limb: -float(heads[limb[0]] @ left))

    legs, arms = left_first(trunk.legs), left_first(trunk.arms)
    for side, leg, arm, other in zip(SIDES, legs, arms, arms[::-1], strict=True):
        toe = find_toe(evidence, leg[2], np.cross(left, up), up, trunk.legs.length)
        bones = (*leg, *arm, toe, trunk.shoulder(arm[0], other[0]))
        parts = (*LEG, *ARM, "toe", "shoulder")
        roles |= {f"{part}.{side}": bone for part, bone in zip(parts, bones, strict=True)}
    for part in ("toe", "shoulder"):
        if NO_BONE in (roles[f"{part}.L"], roles[f"{part}.R"]):
            roles[f"{part}.L"] = roles[f"{part}.R"] = NO_BONE
    return roles


def _facing_score(trunk: Trunk, forward: Floats, up: Floats) -> float:
    """Above zero if the figure faces this way, which would make its first leg the left."""
    evidence, skeleton, leg = trunk.evidence, trunk.evidence.skeleton, trunk.legs.length
    handed = float(np.sign(np.linalg.det(skeleton.object_axes)))
    vote = -0.01 * float(forward @ Y)
    for side, limb in zip(SIDES, trunk.legs.limbs, strict=True):
        hip, knee, ankle = skeleton.heads[list(limb)]
        offsets = (skeleton.heads - ankle) / leg
        beside = (offsets @ up < 0) & (np.linalg.norm(offsets, axis=1) < 0.3)
        foot = skeleton.carries[limb[2]] | (beside & evidence.loose & evidence.skin.weighted)
        foot[skeleton.ancestors(limb[0])] = False
        for points in (skeleton.heads[foot] - ankle, evidence.skin.of(foot) - ankle):
            if len(points):
                ahead = points @ forward / leg
                vote += float(np.clip(10 * (ahead.max() + ahead.min()), -1, 1))
        vote += float(np.clip(3 * (knee - (hip + ankle) / 2) @ forward / leg, -0.2, 0.2))
        if length(skeleton.tails[limb[1]] - ankle) < 0.02 * leg:
            vote += 0.3 * float(unit(across(skeleton.tails[limb[2]] - ankle, up)) @ forward)
        if named := evidence.hints[limb[0]].side:
            vote += 0.4 * handed * (1 if named == side else -1)
        for role, bone in evidence.chosen.items():
            if bone in limb and part_of(role) in LEG:
                vote += 10 if role[-1] == side else -10
    return vote


def _overridden(found: dict[str, int], picked: dict[str, int]) -> dict[str, int]:
    """The user's choices win, and take their bones away from optional roles."""
    kept = {r: bone for r, bone in found.items() if r in REQUIRED or bone not in picked.values()}
    roles = {role: bone for role, bone in (kept | picked).items() if bone != NO_BONE}
    ordered = in_order(roles)
    return dict(zip(renumbered(ordered), (roles[role] for role in ordered), strict=True))


def renumbered(roles: Iterable[str]) -> list[str]:
    """Roles that are in order, with no gaps in the numbers of the spine and the neck."""
    numbered: list[str] = []
    for role in roles:
        part = part_of(role)
        count = sum(part_of(other) == part for other in numbered)
        numbered.append(f"{part}.{count}" if part in ("spine", "neck") else role)
    return numbered
