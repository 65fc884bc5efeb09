"""From a skeleton and its skin to a Rig."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..body import Body
from ..errors import InputError, suggest
from ..pose import Pose
from .anatomy import Anatomy
from .direct import plan_direct
from .drives import Plan
from .figure import Figure
from .generated import deform_name, deform_only, is_generated
from .mapping import map_roles
from .names import family
from .neutral import Neutral, stand
from .retarget import Retarget
from .rig import Rig
from .rigify import Controls, Evaluate
from .roles import part_of
from .rotations import X, Z, about
from .skeleton import Skeleton, Skin

LEG_MODES = ("ik", "fk")
_TOLERANCE = 0.003
"""How far, in legs, a joint of a control rig may be from its place in the trial pose."""
_TRIAL = {"spine": 0.08, "neck": 0.1, "head": -0.1, "upper_arm": 0.3, "forearm": -0.6}
_TRIAL |= {"thigh": -0.5, "shin": 0.4, "foot": 0.2}


def build_rig(
    skeleton: Skeleton,
    skin: Skin,
    chosen: Mapping[str, str] | None = None,
    legs: str = "ik",
    evaluate: Evaluate | None = None,
) -> Rig:
    """Map and measure a character. Without `evaluate`, no rig is driven through controls."""
    if legs not in LEG_MODES:
        raise InputError(f"legs cannot be '{legs}'. {suggest(legs, LEG_MODES)}")
    chosen, warnings = dict(chosen or {}), []
    if is_generated(skeleton.bones):
        chosen = {role: deform_name(name) for role, name in chosen.items() if role != "root"}
        anatomy = _anatomy(*deform_only(skeleton, skin), chosen)
        if evaluate and (rig := _on_controls(skeleton, anatomy, legs, evaluate)):
            return rig
        chosen = {role: anatomy.skeleton.names[bone] for role, bone in anatomy.roles.items()}
        warnings.append(
            "This Rigify rig's controls cannot follow the motion, so its deform bones are keyed "
            "instead. Generate it again with a current Rigify to get keys on the controls."
        )
    anatomy = _anatomy(skeleton, skin, chosen)
    neutral = stand(anatomy)
    rig = _rig(skeleton, anatomy, neutral, plan_direct(anatomy, neutral))
    return replace(rig, warnings=(*warnings, *rig.warnings))


def _anatomy(skeleton: Skeleton, skin: Skin, chosen: Mapping[str, str]) -> Anatomy:
    roles = map_roles(skeleton, skin, chosen)
    return Anatomy(Figure(skeleton, skin), roles)


def _on_controls(skeleton: Skeleton, whole: Anatomy, legs: str, evaluate: Evaluate) -> Rig | None:
    # One control turns the whole neck, and the rig shares that between the bones.
    roles = {r: bone for r, bone in whole.roles.items() if part_of(r) != "neck" or r == "neck.0"}
    anatomy = replace(whole, roles=roles)
    neutral = stand(anatomy)
    for mode in dict.fromkeys((legs, "fk")):
        plan = Controls(skeleton, anatomy, neutral, mode).plan(evaluate)
        if plan is None:
            continue
        rig = replace(_rig(skeleton, anatomy, neutral, plan), family="Rigify", legs=mode)
        pose = _trial_pose(rig.body)
        heads, _ = evaluate(rig.channels(pose))
        joints = {role: at[0] for role, at in pose.positions().items() if role != "hips"}
        misses = [heads[skeleton.index[rig.roles[role]]] - at for role, at in joints.items()]
        if np.abs(misses).max() < _TOLERANCE * rig.body.leg:
            warning = (
                "This rig's leg IK cannot follow the motion, so the legs are keyed in FK. To get "
                "IK, generate it again with a current Rigify and the knees slightly bent."
            )
            return rig if mode == legs else replace(rig, warnings=(warning, *rig.warnings))
    return None


def _trial_pose(body: Body) -> Pose:
    """One frame in which every joint has moved."""
    twists = about(Z, 0.5 + 0.05 * np.array([part_of(r) == "spine" for r in body.roles]).cumsum())
    rotations = twists @ about(X, np.array([_TRIAL.get(part_of(r), 0.0) for r in body.roles]))
    root = np.array([[0.3, -0.5, 0]]) * body.leg
    hips = root + body.joints["hips"] * 0.95
    return Pose(body, hips, rotations[None], np.ones((1, 2)), root, np.array([0.4]))


def _rig(skeleton: Skeleton, anatomy: Anatomy, neutral: Neutral, plan: Plan) -> Rig:
    retarget = Retarget(skeleton, neutral.body, plan)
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
    left, right = (anatomy.length(f"thigh.{side}", f"foot.{side}") for side in "LR")
    if abs(left - right) > 0.1 * anatomy.leg:
        warnings.append("The legs differ in length by over a tenth. Check the mapping of the legs.")
    return tuple(warnings)
