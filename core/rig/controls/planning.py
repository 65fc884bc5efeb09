"""From the jobs of a rig's controls to the plan of their keys."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Floats
from ...body import SIDES
from ...math.quaternions import from_rotation_vectors
from ...math.rotations import about
from ...math.vectors import Y, Z, length
from ..anatomy import Anatomy
from ..bindings import AxisDriver, BoneBinding, Plan, RestOffset, finger_drivers, rest_offsets
from ..channels import at_rest, rotation_property
from ..neutral import Neutral
from ..roles import part_of
from ..skeleton import NO_BONE, Skeleton
from ..spaces import with_spaces
from .jobs import LIMBS, Jobs

_TURN, _MOVE, _BEND = 0.1, 0.03, 0.15
"""For learning spaces: radians, legs of any move, and legs that bend the limbs that are in IK."""
_POLE_OUT, _POLE_DOWN = 0.8, 0.6
"""In limb lengths from the top joint, as the upper bone sees it: always in the limb's plane."""
Refinements = Mapping[tuple[str, str], float]
"""By kind, and the top role of a limb in IK. `swivel` is the radians by which its pole lies off
its plane. `seed` bends its IK bones by keys, for a solver that would stretch them or lose the
plane. `untwist` turns a deform foot that would roll with its shin."""
_TURNED = {"torso": "hips", "ik_foot": "foot", "ik_hand": "hand"}


@dataclass(frozen=True, eq=False)
class ControlPlanner:
    """`anatomy` holds only the roles that the controls can pose."""

    jobs: Jobs
    anatomy: Anatomy
    neutral: Neutral

    @cached_property
    def skeleton(self) -> Skeleton:
        """With the controls as the zero pose has them, as a constraint may offset one."""
        probes, own = self.jobs.probes, self.jobs.probes.skeleton
        heads, axes = own.heads.copy(), own.axes.copy()
        solved = {bone for chain in self.jobs.chains.values() for bone in chain.bones}
        moved = list(set(self.jobs.found.values()) - solved - set(self.jobs.bones.values()))
        heads[moved], axes[moved] = probes.heads[moved], probes.axes[moved]
        return replace(own, heads=heads, axes=axes)

    def plan(self, refinements: Refinements) -> Plan:
        bindings, probes = dict(self._bindings), self.jobs.probes
        for pole, rest in self._poles(refinements):
            bindings[pole] = replace(bindings[pole], rest=rest)
        for kind, top in refinements:
            chain, foot = self.jobs.chains[top].bones, f"foot.{top[-1]}"
            if kind == "seed":
                bindings |= {bone: replace(bindings[bone], turns=True) for bone in chain[1:]}
            elif kind == "untwist":
                binding = BoneBinding(self._offsets[foot], chain[-1], chain[-1:], moves=False)
                bindings.setdefault(self.jobs.bones[foot], binding)
        idle = dict(probes.mechanism.switches)
        for bone in (probes.skeleton.bones[index] for index in probes.cleared):
            idle |= at_rest(bone.name, rotation_property(bone.mode))
            idle |= {} if bone.connected else at_rest(bone.name, "location")
        return Plan(bindings, [d for d in self._fingers if d.bone not in bindings], idle=idle)

    @cached_property
    def _offsets(self) -> dict[str, RestOffset]:
        return rest_offsets(self.anatomy, self.neutral)

    @cached_property
    def _fingers(self) -> list[AxisDriver]:
        index, names = self.skeleton.index, self.anatomy.skeleton.names
        drivers = {index[names[d.bone]]: d for d in finger_drivers(self.anatomy, self.neutral)}
        controls = self.jobs.finger_controls(drivers)
        return [replace(drivers[bone], bone=control) for bone, control in controls.items()]

    def _poles(self, refinements: Refinements) -> Iterator[tuple[int, RestOffset]]:
        for (parts, _, job), side in ((limb, side) for limb in LIMBS for side in SIDES):
            top, end = f"{parts[0]}.{side}", f"{parts[2]}.{side}"
            if (pole := self.jobs.found.get(f"{job}.{side}")) is not None:
                out = about(Z, refinements.get(("swivel", top), 0.0)) @ (
                    -Y if parts[0] == "thigh" else Y
                )
                wanted = (_POLE_OUT * out - _POLE_DOWN * Z) * self.neutral.body.length(top, end)
                rest = self._offsets[top]
                yield pole, replace(rest, pivot=self.skeleton.heads[pole] - wanted @ rest.turn)

    def _unlinked(self) -> Iterator[tuple[int, BoneBinding]]:
        """Each bone's binding, before its space is known. A later one replaces an earlier."""
        jobs, offsets, heads = self.jobs, self._offsets, self.skeleton.heads
        if self.anatomy.skeleton is jobs.probes.skeleton:
            for bone, role in self.anatomy.bound.items():
                is_free = not jobs.probes.mechanism.constrained[bone]
                if is_free and role != "root" and bone != jobs.bones[role]:
                    yield bone, BoneBinding(offsets[role])
        for top, chain in jobs.chains.items():
            middle = next(role for role, parent in jobs.parents.items() if parent == top)
            apart = [length(heads[bone] - heads[jobs.bones[middle]]) for bone in chain.bones]
            for number, bone in enumerate(chain.bones):
                rest = offsets[top if number < np.argmin(apart) else middle]
                yield bone, BoneBinding(rest, turns=False, moves=False)
        trunk = [bone for job, bone in jobs.found.items() if job[-1] not in SIDES]
        jobs.shift(trunk)
        for job, bone in jobs.found.items():
            role = _TURNED.get(part_of(job), part_of(job)) + job[len(part_of(job)) :]
            if job == "root":
                yield bone, BoneBinding(RestOffset("root", self.anatomy.frame, heads[bone]))
            elif part_of(job) in _TURNED:
                yield bone, BoneBinding(offsets[role])
            elif role in offsets:
                moves = bone in trunk and jobs.shifts(bone, role)
                yield bone, BoneBinding(offsets[role], moves=moves)
        for pole, rest in self._poles({}):
            yield pole, BoneBinding(rest, turns=False)

    @cached_property
    def _bindings(self) -> dict[int, BoneBinding]:
        probes, bindings, leg = self.jobs.probes, dict(self._unlinked()), self.anatomy.leg
        random, up = np.random.default_rng(1), self.anatomy.frame[2]
        turns = {b: random.uniform(-_TURN, _TURN, 3) for b, one in bindings.items() if one.turns}
        moves = {}
        for job, bone in self.jobs.found.items():
            shift = random.uniform(-_MOVE, _MOVE, 3) * leg
            if part_of(job) == "ik_hand":
                shift += (probes.heads[self.jobs.bones["head"]] - probes.heads[bone]) * 2 * _BEND
            if part_of(job) in _TURNED or job == "root":
                moves[bone] = probes.local(bone, shift - up * _BEND * leg * (job == "torso"))
        heads, axes = probes.posed(turns, moves)
        movement, spaces = probes.movement(heads, axes), {}
        solved = {bone for chain in self.jobs.chains.values() for bone in chain.bones}
        for bone in bindings:
            if bone not in solved:
                spaces[bone] = self._space(bone, heads, axes, turns.get(bone), moves.get(bone))
            elif (parent := self.skeleton.bones[bone].parent) != NO_BONE:
                spaces[bone] = movement.turns[parent], movement.moved(parent, probes.heads[bone])
        bindings = with_spaces(self.skeleton, bindings, (heads, axes), spaces)
        for chain in self.jobs.chains.values():
            for upper, lower in zip(chain.bones, chain.bones[1:], strict=False):
                bindings[lower] = replace(bindings[lower], carried_by=upper, turned_by=(upper,))
        return dict(sorted(bindings.items()))

    def _space(
        self, bone: int, heads: Floats, axes: Floats, turn: Floats | None, move: Floats | None
    ) -> tuple[Floats, Floats]:
        """Undoing a bone's own channels leaves its parent's part and any constraint's."""
        own = np.eye(3) if turn is None else from_rotation_vectors(turn)
        space = axes[bone] @ own.T @ self.skeleton.axes[bone].T
        if move is None:
            return space, heads[bone]
        shift = self.skeleton.location_axes(bone) @ move * self.skeleton.units[bone]
        return space, heads[bone] - space @ shift
