"""Makes a Rig that keys the controls, and tries it on the evaluated armature."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...body import SIDES
from ...errors import InputError
from ..anatomy import Anatomy
from ..assembly import assemble
from ..bindings import Plan
from ..hands import find_digits
from ..mapping import renumbered
from ..neutral import measure_neutral
from ..rig import Rig
from ..roles import control_role, part_of
from ..skeleton import Skeleton
from .correction import Corrector, evaluate_frames
from .jobs import LIMBS, Jobs
from .mechanism import Mechanism
from .planning import ControlPlanner, Refinements
from .probes import Probes
from .trials import misses, swivel, trial_pose

COPY_REMEDY = "press Deform-Only Copy in the Rig panel and animate that"
_EXACT_FOOT, _NEAR_JOINT, _NEAR_KNEE = 0.001, 0.03, 0.015
"""In legs: misses that need no correction, and of a middle joint no seeding."""
_SLIDING, _MISPLACED = 0.005, 0.12
"""In legs: misses of an ankle and of any joint that make a rig undrivable."""
_SWIVELLED = 0.01
"""Radians."""
_GAIN = 0.7
"""A refinement is kept if it brings a miss down to this share."""


@dataclass(frozen=True, eq=False)
class Driven:
    rig: Rig
    miss: float
    """In legs: the furthest that a joint was from its place in the trial."""


def drive(
    skeleton: Skeleton, anatomy: Anatomy, mechanism: Mechanism, picked: Mapping[str, int]
) -> Driven:
    """`anatomy` is of the deform bones, and `picked` holds the user's controls by job.

    Raises InputError with the bone that cannot be driven, and why.
    """
    digits = [find_digits(anatomy, side) for side in SIDES]
    fingers = [bone for one in digits for chain in (one.thumb, *one.fingers) for bone in chain]
    watched = [
        skeleton.index[anatomy.skeleton.names[b]] for b in (*anatomy.roles.values(), *fingers)
    ]
    needed = mechanism.upstream(watched[: len(anatomy.roles)])
    for bone, fault in mechanism.faults.items():
        if needed[bone]:
            raise InputError(f"The bone '{skeleton.names[bone]}' {fault}, or {COPY_REMEDY}.")
    jobs = Jobs(Probes(skeleton, mechanism, watched), anatomy, picked)
    jobs.search()
    anatomy = _posable(jobs, anatomy)
    _check_jobs(jobs)
    return _Trial(ControlPlanner(jobs, anatomy, measure_neutral(anatomy))).best()


def _posable(jobs: Jobs, anatomy: Anatomy) -> Anatomy:
    """Without the joints that no control bends, with `jobs` brought into line."""
    roles, found = dict(anatomy.roles), jobs.found
    necks = [role for role in roles if part_of(role) == "neck"]
    if "head" not in found and (last := next((r for r in necks[::-1] if r in found), None)):
        # The skull is several bones, of which the controlled one is the head.
        roles["head"], found["head"] = roles[last], found.pop(last)
        roles = {r: bone for r, bone in roles.items() if r not in necks[necks.index(last) :]}
    for role in [role for role in roles if role not in found]:
        above = jobs.parents.get(role)
        while above and above not in found:
            above = jobs.parents[above]
        is_rigid = jobs.turns(found.get(above or "torso", -1), role)
        if part_of(role) in ("shoulder", "toe"):
            for side in SIDES:
                roles.pop(f"{part_of(role)}.{side}", None)
        elif role == "root" or (part_of(role) in ("spine", "neck") and is_rigid):
            del roles[role]
    names = dict(zip(roles, renumbered(roles), strict=True))
    gone = set(anatomy.roles) - set(roles) - {"root"}
    jobs.found = {names.get(job, job): bone for job, bone in found.items() if job not in gone}
    anatomy = replace(anatomy, roles={names[role]: bone for role, bone in roles.items()})
    jobs.adopt(anatomy)
    return anatomy


def _check_jobs(jobs: Jobs) -> None:
    needs = {"torso": "hips", "head": "head"}
    for (parts, target, _), side in ((limb, side) for limb in LIMBS for side in SIDES):
        roles = [f"{part}.{side}" for part in parts]
        in_ik = roles[0] in jobs.chains
        needs |= {f"{target}.{side}": roles[2]} if in_ik else dict(zip(roles, roles, strict=True))
    for job, role in needs.items():
        if job not in jobs.found:
            name = jobs.probes.skeleton.names[jobs.bones[role]]
            raise InputError(
                f"No control was found that poses the bone '{name}'. "
                f"Show or unlock its control, or pick it as {control_role(job)}, or {COPY_REMEDY}."
            )


class _Trial:
    def __init__(self, planner: ControlPlanner) -> None:
        self._planner, self._jobs = planner, planner.jobs
        self._pose = trial_pose(planner.neutral.body)
        self._trials: dict[Hashable, dict[str, Floats]] = {}
        self._limbs = {
            limb[0]: limb
            for limb in ([f"{p}.{side}" for p in parts] for parts, *_ in LIMBS for side in SIDES)
            if limb[0] in self._jobs.chains
        }

    def best(self) -> Driven:
        """The plainest plan that follows the pose. A refinement is kept where it helps."""
        kept: dict[tuple[str, str], float] = {}
        for kind in ("swivel", "seed", "swivel", "untwist"):
            heads = self._tried(kept)
            trying = {(kind, top): self._amount(kind, top, heads) for top in self._limbs}
            trying = {key: kept.get(key, 0.0) + more for key, more in trying.items() if more}
            before, after = (misses(self._pose, self._tried(r)) for r in (kept, kept | trying))
            for (_, top), amount in trying.items():
                role = f"sole.{top[-1]}" if kind == "untwist" else self._limbs[top][1]
                kept |= {(kind, top): amount} if after[role] < _GAIN * before[role] else {}
        plan = self._planner.plan(kept)
        rig, missed = self._rig(plan), misses(self._pose, self._tried(kept))
        # The roll of such a foot comes from bones that follow no one role, so it must be read.
        rolls = any(kind == "untwist" for kind, _ in kept)
        if rolls or _ankles(missed) > _EXACT_FOOT or max(missed.values()) > _NEAR_JOINT:
            corrector = Corrector(
                self._planner.skeleton, rig.retarget, plan.bindings, self._jobs.bones
            )
            corrected = misses(self._pose, self._heads(replace(rig, corrector=corrector)))
            gain = max(corrected.values()) < _GAIN * max(missed.values())
            if rolls or gain or _ankles(missed) > max(_EXACT_FOOT, _ankles(corrected) / _GAIN):
                rig, missed = replace(rig, corrector=corrector), corrected
        for role, miss in sorted(missed.items(), key=lambda item: -item[1]):
            if miss > (_SLIDING if part_of(role) == "foot" else _MISPLACED):
                name = rig.roles[role.replace("sole", "foot")]
                raise InputError(
                    f"In a test pose the controls leave the bone '{name}' {miss:.0%} of "
                    f"a leg from its place. Check the controls in the Rig panel, or {COPY_REMEDY}."
                )
        # IK may have its own idea of a limb's lengths, which an animator gets too.
        bent = {limb[1] for limb in self._limbs.values()}
        return Driven(rig, max(miss / (1 + 2 * (role in bent)) for role, miss in missed.items()))

    def _tried(self, refinements: Refinements) -> dict[str, Floats]:
        if (key := frozenset(refinements.items())) not in self._trials:
            self._trials[key] = self._heads(self._rig(self._planner.plan(refinements)))
        return self._trials[key]

    def _amount(self, kind: str, top: str, heads: dict[str, Floats]) -> float:
        """How much of a refinement a limb seems to need: radians of a swivel, or else 0 or 1."""
        body, limb, missed = self._pose.body, self._limbs[top], misses(self._pose, heads)
        is_leg, found = part_of(top) == "thigh", self._jobs.found
        if kind == "untwist":
            return is_leg and missed[f"sole.{top[-1]}"] > _EXACT_FOOT
        if kind == "swivel":
            has_pole = f"{'knee' if is_leg else 'elbow'}_pole.{top[-1]}" in found
            turn = swivel(self._pose, heads, limb)
            return turn if has_pole and abs(turn) > _SWIVELLED else 0.0
        lengths = np.linalg.norm(np.diff([heads[role] for role in limb], axis=0), axis=2)
        wanted = [[body.length(*limb[:2])], [body.length(*limb[1:])]]
        stretch = float(np.abs(lengths - wanted).max()) / body.leg
        return missed[limb[1]] > _NEAR_KNEE or stretch > _NEAR_KNEE / 3

    def _rig(self, plan: Plan) -> Rig:
        planner, names = self._planner, self._planner.skeleton.names
        return replace(
            assemble(planner.skeleton, planner.anatomy, planner.neutral, plan),
            legs="ik" if "thigh.L" in self._jobs.chains else "fk",
            controls={control_role(job): names[bone] for job, bone in self._jobs.found.items()},
        )

    def _heads(self, rig: Rig) -> dict[str, Floats]:
        evaluate = self._jobs.probes.mechanism.evaluate
        heads, axes = evaluate_frames(rig.channels(self._pose, evaluate), evaluate)
        found = {role: heads[:, bone] for role, bone in self._jobs.bones.items()}
        for side, height in zip(SIDES, rig.body.ankle_height, strict=True):
            foot, planner = self._jobs.bones[role := f"foot.{side}"], self._planner
            up = (planner.neutral.turns[role] @ planner.anatomy.frame)[2] @ planner.skeleton.axes[
                foot
            ]
            found[f"sole.{side}"] = found[role] - axes[:, foot] @ up * height
        return found


def _ankles(missed: dict[str, float]) -> float:
    return max(missed[f"{part}.{side}"] for part in ("foot", "sole") for side in SIDES)
