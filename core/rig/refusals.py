"""Why a skeleton cannot be walked."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats, Ints
from ..body import SIDES
from ..errors import InputError
from ..math.vectors import across, angle, length, unit
from .evidence import Evidence
from .limbs import Pair
from .roles import ARM, LEG, REQUIRED
from .skeleton import NO_BONE, Skeleton
from .trunk import Trunk

_PICK = "If the bones are there, pick them in the Rig panel or give `roles` in the job."
_UPRIGHT = "Gaitsmith moves upright figures on two legs; use a humanoid rig."
NO_KNEES = (
    "The rig has no legs with knees: each leg needs a thigh, a shin and a foot bone, and each "
    f"arm an elbow and a hand. Add them. {_PICK}"
)
NO_ARMS = (
    "The rig has no arms with elbows above its legs: each arm needs an upper arm, a forearm and "
    f"a hand bone. Add them. {_PICK}"
)
NO_HEAD = f"The rig has no head bone above its shoulders, or no hips. Add them. {_PICK}"
_TAILED = f"The rig leans forward and balances on a long tail, as a dinosaur does. {_UPRIGHT}"
_MOST_LEAN = 55
"""Degrees between back and legs beyond which a body is an animal's."""
_QUADRUPED_LEAN = 30
"""The same, where the hands reach the floor."""
_TAILED_LEAN = 28
"""The same, with a long tail."""
_SHORTEST_SEGMENT, _MOST_FOLD = 0.17, np.radians(115)
"""In body sizes, of a thigh or a shin; and the bend at rest beyond which no leg is found."""
_SAME_PLACE = 0.002
"""In body sizes: joints nearer than this make no segment."""


def armless_fault(evidence: Evidence, legs: Pair, up: Floats) -> str:
    """Why there are no arms to go with these legs."""
    hips = evidence.skeleton.heads[legs.joint(0)]
    offsets = evidence.skeleton.heads[evidence.carries_skin] - hips.mean(axis=0)
    along = offsets @ unit(np.cross(hips[0] - hips[1], up)) / legs.length
    return _TAILED if along.min() < -0.7 and along.max() > 0.7 else NO_ARMS


def leg_fault(evidence: Evidence) -> str | None:
    """Why legs that are there were not found: they end at the shins, or they are folded up."""
    skeleton, skin, size = evidence.skeleton, evidence.skin, evidence.size
    heads, parents = skeleton.heads, np.array([bone.parent for bone in skeleton.bones])
    steps = np.where(parents[:, None] == NO_BONE, 0.0, heads - heads[parents])
    long = (np.linalg.norm(steps, axis=1) > _SHORTEST_SEGMENT * size) & evidence.carries_skin

    def names(bones: Ints) -> str:
        return " and ".join(f"'{skeleton.names[bone]}'" for bone in bones[:2])

    ends = skin.vertices if len(skin.vertices) else skeleton.tails
    owners = skin.owners if len(skin.vertices) else np.arange(len(heads))
    lowest = np.unique(owners[ends[:, 2] < ends[:, 2].min() + _SHORTEST_SEGMENT * size / 2])
    shins = lowest[long[lowest] & (heads[lowest, 2] > ends[:, 2].min() + _SHORTEST_SEGMENT * size)]
    if len(set(parents[shins])) == 2 == len(lowest):
        return f"The rig has no feet: its legs end at {names(shins)}. Add a foot bone to each."
    # A knee is a joint between two long segments.
    knees = parents[long & long[parents]]
    bends = [angle(steps[b], steps[parents[b]]) for b in np.flatnonzero(long & long[parents])]
    raised = steps[knees, 2] > np.linalg.norm(steps[knees], axis=1) / 2
    raised &= heads[parents[knees], 2] < heads[evidence.carries_skin, 2].min() + size / 4
    folded = knees[(np.array(bends) > _MOST_FOLD) | raised]
    # The spine rises too, but it is one chain, where two knees are not.
    folded = np.unique(folded)
    folded = folded[skeleton.carries[np.ix_(folded, folded)].sum(axis=1) == 1]
    if len(folded) > 1:
        return (
            f"The rig's rest pose is folded up, at {names(folded)}. Pose it standing, and use "
            "Pose > Apply > Apply Pose as Rest Pose."
        )
    return None


def posture_fault(trunk: Trunk, up: Floats) -> str | None:
    """The reason why this body is no humanoid, if there is one."""
    skeleton, leg = trunk.evidence.skeleton, trunk.legs.length
    ankles = skeleton.heads[trunk.legs.joint(2)].mean(axis=0)
    lean = np.degrees(angle(trunk.line, trunk.base - ankles))
    hands, feet = (
        (skeleton.heads[skeleton.carries[pair.joint(2)].any(axis=0)] @ up).min()
        for pair in (trunk.arms, trunk.legs)
    )
    if (
        max(lean, np.degrees(angle(trunk.line, up))) > _MOST_LEAN
        and hands - feet < 0.3 * leg
        and lean > _QUADRUPED_LEAN
    ):
        return f"The rig is a quadruped: its back is level and it stands on four limbs. {_UPRIGHT}"
    behind = (trunk.base - skeleton.heads) @ unit(across(trunk.line, trunk.base - ankles))
    if (
        lean > _TAILED_LEAN
        and (behind[trunk.central & trunk.evidence.carries_skin] > 0.6 * leg).any()
    ):
        return _TAILED
    if lean > _MOST_LEAN:
        return (
            f"The rig's back is {lean:.0f}° out of line with its legs, as an animal's is. "
            f"{_UPRIGHT} If it was modelled sitting, give it a standing rest pose."
        )
    return None


def check_roles(skeleton: Skeleton, roles: Mapping[str, int]) -> None:
    """Refuse a mapping that could not be a body."""
    problems = []
    seen: dict[int, str] = {}
    for role, bone in roles.items():
        if bone in seen:
            problems.append(
                f"The bone '{skeleton.names[bone]}' is both {seen[bone]} and {role}. "
                "Pick another for one of them."
            )
        seen[bone] = role
    size = float(np.ptp(skeleton.heads[[roles[role] for role in REQUIRED]], axis=0).max())
    links = [("thigh.L", "thigh.R"), ("upper_arm.L", "upper_arm.R"), ("hips", "head")]
    links += [
        (f"{limb[i]}.{side}", f"{limb[i + 1]}.{side}")
        for limb in (LEG, ARM)
        for side in SIDES
        for i in (0, 1)
    ]
    for first, second in links:
        upper, lower = roles[first], roles[second]
        bones = f"{first} ('{skeleton.names[upper]}') and {second} ('{skeleton.names[lower]}')"
        if upper == lower:
            continue
        if length(skeleton.heads[upper] - skeleton.heads[lower]) <= _SAME_PLACE * size:
            problems.append(f"{bones} start at the same place. Pick bones that start at joints.")
        elif skeleton.carries[lower, upper]:
            problems.append(f"{bones} are the wrong way round. Swap them.")
    if problems:
        raise InputError(*problems)
