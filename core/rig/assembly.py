"""Puts a Rig together from its measures and its plan."""

from ..body import SIDES
from .anatomy import Anatomy
from .bindings import Plan
from .names import family
from .neutral import Neutral
from .readback import Readback
from .retarget import Retarget
from .rig import Rig
from .skeleton import Skeleton

_MOST_UNEVEN = 0.1
"""In legs: a larger difference between them gets a warning."""


def assemble(skeleton: Skeleton, anatomy: Anatomy, neutral: Neutral, plan: Plan) -> Rig:
    retarget = Retarget(skeleton, plan, Readback(skeleton, anatomy, neutral, plan.drivers))
    roles = {role: anatomy.skeleton.names[bone] for role, bone in anatomy.roles.items()}
    taken = {*retarget.moving, *plan.switches}
    return Rig(
        body=neutral.body,
        roles=roles,
        retarget=retarget,
        switches=plan.switches,
        idle={channel: value for channel, value in plan.idle.items() if channel not in taken},
        frame=anatomy.frame,
        ground=neutral.ground @ anatomy.frame,
        family=family(skeleton.names, roles),
        warnings=_warnings(anatomy),
    )


def _warnings(anatomy: Anatomy) -> tuple[str, ...]:
    warnings = []
    if not len(anatomy.skin_of("foot", "toe")):
        warnings.append(
            "No mesh is skinned to the feet, so the soles are estimated from the bones."
        )
    left, right = (anatomy.length(f"thigh.{side}", f"foot.{side}") for side in SIDES)
    if abs(left - right) > _MOST_UNEVEN * anatomy.leg:
        warnings.append("The legs differ in length by over a tenth. Check the mapping of the legs.")
    return tuple(warnings)
