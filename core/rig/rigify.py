"""Plan the keys for a generated Rigify rig, on the controls that an animator would use.

Control names come from presets/skeletons/controls. How the controls carry each other differs
between versions, so that is not assumed: the rig is posed once, and the result is read.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body import SIDES
from ..math.quaternions import from_quaternions
from ..math.vectors import Y, Z
from .anatomy import Anatomy
from .bindings import AxisDriver, BoneBinding, Plan, RestOffset, finger_drivers, rest_offsets
from .channels import (
    Channel,
    Channels,
    Evaluate,
    at_rest,
    location_channels,
    quoted,
    rotation_channels,
    rotation_property,
)
from .generated import cut_name
from .names import preset
from .neutral import Neutral
from .roles import ARM, LEG
from .skeleton import NO_BONE, Skeleton
from .spaces import with_spaces


@dataclass(frozen=True, eq=False)
class Controls:
    """The controls of a rig whose deform bones have been mapped."""

    skeleton: Skeleton
    """The whole rig."""
    anatomy: Anatomy
    """Its deform bones."""
    neutral: Neutral
    legs: str

    def plan(self, evaluate: Evaluate) -> Plan | None:
        """None if a control is missing."""
        offsets = {bone: rest for bone, rest in self._offsets() if bone is not None}
        if not {"hips", "head", *self._limb_roles} <= {rest.source for rest in offsets.values()}:
            return None
        drivers = list(self._drivers())
        plan = Plan(
            {}, drivers, dict(self._switches()), self._idle([driver.bone for driver in drivers])
        )
        plan.bindings = self._bindings(dict(sorted(offsets.items())), plan, evaluate)
        plan.bindings |= self._seeds()
        return plan

    @cached_property
    def _limb_roles(self) -> list[str]:
        parts = (*ARM, *(LEG if self.legs == "fk" else ("thigh", "foot")))
        return [f"{part}.{side}" for part in parts for side in SIDES]

    def _bone(self, role: str) -> str:
        return self.anatomy.skeleton.names[self.anatomy.roles[role]]

    def _find(self, bone: str, *kinds: str) -> int | None:
        stem, rest, side = cut_name(bone)
        for pattern in (p for kind in kinds for p in preset("controls/rigify")["controls"][kind]):
            name = pattern.format(stem=stem, rest=rest, side=side)
            if name in self.skeleton.index and (side or "{side}" not in pattern):
                return self.skeleton.index[name]
        return None

    def _offsets(self) -> Iterator[tuple[int | None, RestOffset]]:
        body, heads = self.neutral.body, self.skeleton.heads
        offsets = rest_offsets(self.anatomy, self.neutral)
        if (root := self._find("", "root")) is not None:
            yield root, RestOffset("root", self.anatomy.frame, heads[root])
        trunk = ("hips", *body.chain("spine"))
        # The torso control carries the bone just below the pivot of the spine without any offset.
        pivot = self._find("", "pivot")
        gaps = [np.linalg.norm(offsets[role].pivot - heads[pivot or 0]) for role in trunk[1:]]
        yield self._find("", "torso"), offsets[trunk[int(np.argmin(gaps)) if gaps and pivot else 0]]
        for role in trunk:
            own = [self._find(self._bone(role), kind) for kind in ("fk", "tweak")]
            own = own if own != [None, None] else [self._find(self._bone(role), "same")]
            yield from ((control, offsets[role]) for control in own)
        if "neck.0" in offsets:
            yield self._find("", "neck"), offsets["neck.0"]
        yield self._find("", "head"), offsets["head"]
        for role in (role for role in offsets if role.endswith((".L", ".R"))):
            yield self._limb_control(role, offsets[role])

    def _limb_control(self, role: str, rest: RestOffset) -> tuple[int | None, RestOffset]:
        part, bone = role[:-2], self._bone(role)
        if self.legs == "fk" or part not in (*LEG, "toe"):
            return self._find(bone, "fk", "same"), rest
        if part != "thigh":
            return None if part == "shin" else self._find(bone, "ik", "same"), rest
        if (pole := self._find(bone, "pole")) is None:
            return None, rest
        # Ahead of the knee as the thigh sees it, so that it always lies in the plane of the leg.
        wanted = -self.anatomy.leg * (0.8 * Y + 0.6 * Z)
        return pole, replace(rest, pivot=self.skeleton.heads[pole] - wanted @ rest.turn)

    def _drivers(self) -> Iterator[AxisDriver]:
        for driver in finger_drivers(self.anatomy, self.neutral):
            control = self._find(self.anatomy.skeleton.names[driver.bone], "same")
            # In older rigs the outer joints copy the first.
            if control is not None and not self.skeleton.bones[control].constraints:
                yield replace(driver, bone=control)

    def _switches(self) -> Iterator[tuple[Channel, float]]:
        table = preset("controls/rigify")
        for kind in ("torso", "neck", "head"):
            if (control := self._find("", kind)) is not None:
                bone = self.skeleton.bones[control]
                for name in (name for name in table["settings"] if name in bone.properties):
                    yield Channel(bone.name, quoted(name)), table["settings"][name]
        for side, (parts, mode) in itertools.product(SIDES, ((LEG, self.legs), (ARM, "fk"))):
            for index in self._limb_bones([self._bone(f"{part}.{side}") for part in parts]):
                bone = self.skeleton.bones[index]
                for name in bone.properties:
                    if mode in table["switches"].get(name, ()):
                        yield Channel(bone.name, quoted(name)), table["switches"][name][mode]

    def _seeds(self) -> Iterator[tuple[int, BoneBinding]]:
        """The solver changes a leg's length by 4% as it bends it, unless it is bent already."""
        offsets = rest_offsets(self.anatomy, self.neutral)
        for side in SIDES if self.legs == "ik" else ():
            for shin in self._limb_bones([self._bone(f"{part}.{side}") for part in LEG]):
                if any(c.chain for c in self.skeleton.bones[shin].constraints):
                    thigh = self.skeleton.bones[shin].parent
                    yield thigh, BoneBinding(offsets[f"thigh.{side}"], turns=False, moves=False)
                    yield shin, BoneBinding(offsets[f"shin.{side}"], thigh, (thigh,), moves=False)

    def _limb_bones(self, deforming: list[str]) -> list[int]:
        stems, side = tuple(cut_name(name)[0] for name in deforming), cut_name(deforming[0])[2]
        cuts = enumerate(map(cut_name, self.skeleton.names))
        return [index for index, (stem, _, own) in cuts if own == side and stem.startswith(stems)]

    def _idle(self, fingers: list[int]) -> dict[Channel, float]:
        """Every control that can move the body's deform bones, at rest."""
        skeleton, table = self.skeleton, preset("controls/rigify")
        roles, own = self.anatomy.roles, self.anatomy.skeleton
        below = np.flatnonzero(own.carries[:, list(roles.values())].any(axis=1))
        waiting, seen = [*fingers, *(skeleton.index[own.names[bone]] for bone in below)], {NO_BONE}
        while waiting:
            if (index := waiting.pop()) not in seen:
                seen.add(index)
                bone = skeleton.bones[index]
                waiting += [bone.parent, *(t for c in bone.constraints for t in c.targets)]
        idle: dict[Channel, float] = {}
        for index in sorted(seen - {NO_BONE}):
            bone = skeleton.bones[index]
            if not bone.name.startswith(tuple(table["mechanism"])):
                idle |= at_rest(bone.name, "location", rotation_property(bone.mode))
                idle |= {} if index == self._find("", "root") else at_rest(bone.name, "scale")
        return idle

    def _bindings(
        self, offsets: dict[int, RestOffset], plan: Plan, evaluate: Evaluate
    ) -> dict[int, BoneBinding]:
        """Perturb every control differently, and see which one each control's parent follows."""
        skeleton, perturbed = self.skeleton, self._perturbed(offsets)
        held = {c: v for c, v in (plan.idle | plan.switches).items() if c not in perturbed.moving}
        heads, axes = evaluate(replace(perturbed, fixed=held))
        spaces = {}
        for control in offsets:
            parent, head = skeleton.bones[control].parent, skeleton.heads[control]
            spaces[control] = np.eye(3), head
            if parent != NO_BONE:
                turn = axes[parent] @ skeleton.axes[parent].T
                spaces[control] = turn, heads[parent] + turn @ (head - skeleton.heads[parent])
        bindings = {control: BoneBinding(rest) for control, rest in offsets.items()}
        return with_spaces(skeleton, bindings, (heads, axes), spaces)

    def _perturbed(self, offsets: dict[int, RestOffset]) -> Channels:
        skeleton, controls, random = self.skeleton, list(offsets), np.random.default_rng(1)
        turns = np.insert(random.uniform(-0.05, 0.05, (len(controls), 3)), 0, 1, axis=1)
        turns /= np.linalg.norm(turns, axis=1, keepdims=True)
        moves = random.uniform(-0.015, 0.015, (len(controls), 3))
        # A limb's bones are connected, so they would not follow a control that was moved.
        moves[[rest.source.endswith((".L", ".R")) for rest in offsets.values()]] = 0
        if (torso := self._find("", "torso")) in controls:
            # Lowered, so that legs in IK reach their feet.
            moves[controls.index(torso)] = -0.25 * self.anatomy.frame[2] @ skeleton.axes[torso]
        moves *= self.anatomy.leg / skeleton.units[controls, None]
        names = [skeleton.names[control] for control in controls]
        modes = [skeleton.bones[control].mode for control in controls]
        rotations = rotation_channels(names, modes, from_quaternions(turns)[None])
        return rotations.merged(location_channels(names, moves[None]))
