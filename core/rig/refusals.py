"""Why a skeleton cannot be walked."""

from collections.abc import Mapping

import numpy as np

from ..body import SIDES
from ..errors import InputError
from .roles import ARM, LEG, REQUIRED
from .rotations import across, angle, length, unit
from .skeleton import Skeleton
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


def posture_fault(trunk: Trunk) -> str | None:
    """The reason why this body is no humanoid, if there is one."""
    skeleton, leg = trunk.figure.skeleton, trunk.legs.length
    ankles = skeleton.heads[trunk.legs.joint(2)].mean(axis=0)
    up = unit(trunk.base - ankles)
    lean = np.degrees(angle(trunk.line, up))
    wrists = (skeleton.heads[trunk.arms.joint(2)] - ankles) @ up
    if lean > 50 and wrists.max() < 0.4 * leg:
        return f"The rig is a quadruped: its back is level and it stands on four limbs. {_UPRIGHT}"
    behind = (trunk.base - skeleton.heads) @ unit(across(trunk.line, up))
    tailed = (behind[trunk.central & trunk.figure.bearing] > 0.6 * leg).any()
    if lean > 30 and tailed:
        return (
            f"The rig leans {lean:.0f}° forward and balances on a long tail, as a dinosaur or a "
            f"bird does. {_UPRIGHT}"
        )
    if lean > 55:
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
        if length(skeleton.heads[upper] - skeleton.heads[lower]) <= 0.002 * size:
            problems.append(f"{bones} start at the same place. Pick bones that start at joints.")
        elif skeleton.carries[lower, upper]:
            problems.append(f"{bones} are the wrong way round. Swap them.")
    if problems:
        raise InputError(*problems)
