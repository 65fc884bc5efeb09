"""Why a skeleton cannot be walked."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from ..errors import InputError
from .figure import Figure
from .limbs import Pair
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
_TAILED = f"The rig leans forward and balances on a long tail, as a dinosaur does. {_UPRIGHT}"


def armless_fault(figure: Figure, legs: Pair, up: Floats) -> str:
    """Why there are no arms to go with these legs."""
    hips = figure.skeleton.heads[legs.joint(0)]
    offsets = figure.skeleton.heads[figure.bearing] - hips.mean(axis=0)
    along = offsets @ unit(np.cross(hips[0] - hips[1], up)) / legs.length
    return _TAILED if along.min() < -0.7 and along.max() > 0.7 else NO_ARMS


def posture_fault(trunk: Trunk, up: Floats) -> str | None:
    """The reason why this body is no humanoid, if there is one."""
    skeleton, leg = trunk.figure.skeleton, trunk.legs.length
    ankles = skeleton.heads[trunk.legs.joint(2)].mean(axis=0)
    lean = np.degrees(angle(trunk.line, trunk.base - ankles))
    hands, feet = (
        (skeleton.heads[skeleton.carries[pair.joint(2)].any(axis=0)] @ up).min()
        for pair in (trunk.arms, trunk.legs)
    )
    if max(lean, np.degrees(angle(trunk.line, up))) > 55 and hands - feet < 0.3 * leg and lean > 30:
        return f"The rig is a quadruped: its back is level and it stands on four limbs. {_UPRIGHT}"
    behind = (trunk.base - skeleton.heads) @ unit(across(trunk.line, trunk.base - ankles))
    if lean > 28 and (behind[trunk.central & trunk.figure.bearing] > 0.6 * leg).any():
        return _TAILED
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
