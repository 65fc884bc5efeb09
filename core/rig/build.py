"""From a skeleton and its skin to a Rig."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..body import SIDES, Body
from ..errors import InputError, suggest
from ..math.rotations import about
from ..math.vectors import X, Z
from ..pose import Pose
from .anatomy import Anatomy
from .assembly import assemble
from .channels import Evaluate
from .controls.deform import deform_hierarchy, has_own_controls, parent_names, without_correctives
from .controls.driving import drive
from .controls.mechanism import Mechanism
from .direct import fights_constraints, plan_direct
from .evidence import Evidence
from .generated import deform_name, deform_only, is_generated
from .mapping import map_roles, picked_bones
from .neutral import measure_neutral
from .rig import Rig
from .rigify import Controls
from .roles import CONTROL_JOBS, part_of
from .skeleton import NO_BONE, Skeleton, Skin

LEG_MODES = ("ik", "fk")
_TOLERANCE = 0.003
"""How far, in legs, a joint of a control rig may be from its place in the trial pose."""
_TRIAL = {"spine": 0.08, "neck": 0.1, "head": -0.1, "upper_arm": 0.3, "forearm": -0.6}
_TRIAL |= {"thigh": -0.5, "shin": 0.4, "foot": 0.2}
_NEAR_ENOUGH = 0.03
"""In legs: a rig that can be keyed directly gets that, if its controls miss by more."""


def build_rig(
    skeleton: Skeleton,
    skin: Skin,
    chosen: Mapping[str, str] | None = None,
    legs: str = "ik",
    evaluate: Evaluate | None = None,
    mechanism: Mechanism | None = None,
) -> Rig:
    """Map and measure a character.

    A Rigify rig needs `evaluate` to be driven through its controls, and any other `mechanism`.
    """
    if legs not in LEG_MODES:
        raise InputError(f"legs cannot be '{legs}'. {suggest(legs, LEG_MODES)}")
    controls = {role: name for role, name in (chosen or {}).items() if role in CONTROL_JOBS}
    chosen, warnings = {r: name for r, name in (chosen or {}).items() if r not in controls}, []
    picked = {CONTROL_JOBS[r]: bone for r, bone in picked_bones(skeleton, controls).items()}
    if mechanism and (rig := _probed(skeleton, skin, chosen, mechanism, picked)):
        return rig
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
    neutral = measure_neutral(anatomy)
    rig = assemble(skeleton, anatomy, neutral, plan_direct(anatomy, neutral))
    faults = mechanism.faults if mechanism else {}
    if taken := [bone for bone in anatomy.roles.values() if bone in faults]:
        warnings.append(
            f"Its deform bones are keyed, with their constraints off. The bone "
            f"'{skeleton.names[taken[0]]}' {faults[taken[0]]} to get keys on the controls."
        )
    return replace(rig, warnings=(*warnings, *rig.warnings))


def _probed(
    skeleton: Skeleton,
    skin: Skin,
    chosen: Mapping[str, str],
    mechanism: Mechanism,
    picked: Mapping[str, int],
) -> Rig | None:
    """None for a rig that is better keyed on its deform bones."""
    deforming = np.array([bone.deform for bone in skeleton.bones])
    moving = mechanism.upstream(np.flatnonzero(skin.weighted if skin.weighted.any() else deforming))
    if not (moving & mechanism.constrained).any():
        return None
    if has_own_controls(skeleton.bones):
        anatomy = deform_anatomy(skeleton, skin, chosen)
        rig = drive(skeleton, anatomy, mechanism, picked).rig
        return replace(rig, hierarchy=parent_names(anatomy.skeleton))
    anatomy = _anatomy(skeleton, skin, chosen)
    if not picked and not fights_constraints(anatomy, mechanism.constrained):
        return None
    try:
        driven = drive(skeleton, anatomy, mechanism, picked)
    except InputError:
        if picked:
            raise
        return None
    return driven.rig if picked or driven.miss < _NEAR_ENOUGH else None


def deform_anatomy(skeleton: Skeleton, skin: Skin, chosen: Mapping[str, str]) -> Anatomy:
    """The roles among a control rig's deform bones."""
    chosen = {role: name for role, name in chosen.items() if role != "root"}
    picked = set(picked_bones(skeleton, chosen).values()) - {NO_BONE}
    skeleton, skin = deform_hierarchy(skeleton, skin, picked)
    roles = map_roles(skeleton, skin, chosen)
    skin = without_correctives(skeleton, skin, [roles[f"hand.{side}"] for side in SIDES])
    return Anatomy(Evidence(skeleton, skin), roles)


def _anatomy(skeleton: Skeleton, skin: Skin, chosen: Mapping[str, str]) -> Anatomy:
    roles = map_roles(skeleton, skin, chosen)
    return Anatomy(Evidence(skeleton, skin), roles)


def _on_controls(skeleton: Skeleton, whole: Anatomy, legs: str, evaluate: Evaluate) -> Rig | None:
    # One control turns the whole neck, and the rig shares that between the bones.
    roles = {r: bone for r, bone in whole.roles.items() if part_of(r) != "neck" or r == "neck.0"}
    anatomy = replace(whole, roles=roles)
    neutral = measure_neutral(anatomy)
    for mode in dict.fromkeys((legs, "fk")):
        plan = Controls(skeleton, anatomy, neutral, mode).plan(evaluate)
        if plan is None:
            continue
        rig = replace(assemble(skeleton, anatomy, neutral, plan), family="Rigify", legs=mode)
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
