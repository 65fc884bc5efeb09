"""Plan the keys for a generated Rigify rig, on the controls that an animator would use.

Control names come from presets/skeletons/controls. How the controls carry each other differs
between versions, so that is not assumed: the rig is posed once, and the result is read.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from .anatomy import Anatomy
from .channels import (
    Channel,
    Channels,
    at_rest,
    location_channels,
    quoted,
    rotation_channels,
    rotation_property,
)
from .drives import Drive, Plan, Ride, Spin, finger_spins, rides_of
from .generated import cut_name
from .names import preset
from .neutral import Neutral
from .roles import ARM, LEG
from .rotations import Y, Z, from_quaternions, to_quaternions
from .skeleton import NO_BONE, Skeleton

Evaluate = Callable[[Channels], tuple[Floats, Floats]]
"""Pose a copy of the rig on one frame: (bones, 3) heads and (bones, 3, 3) axes in model space."""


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
        rides = {bone: ride for bone, ride in self._rides() if bone is not None}
        if not {"hips", "head", *self._limb_roles} <= {ride.source for ride in rides.values()}:
            return None
        spins = list(self._spins())
        plan = Plan({}, spins, dict(self._switches()), self._idle([spin.bone for spin in spins]))
        plan.drives = self._drives(dict(sorted(rides.items())), plan, evaluate)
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

    def _rides(self) -> Iterator[tuple[int | None, Ride]]:
        body, heads = self.neutral.body, self.skeleton.heads
        rides = rides_of(self.anatomy, self.neutral)
        if (root := self._find("", "root")) is not None:
            yield root, Ride("root", self.anatomy.frame, heads[root])
        trunk = ("hips", *body.chain("spine"))
        # The torso control carries the bone just below the pivot of the spine without any offset.
        pivot = self._find("", "pivot")
        gaps = [np.linalg.norm(rides[role].pivot - heads[pivot or 0]) for role in trunk[1:]]
        yield self._find("", "torso"), rides[trunk[int(np.argmin(gaps)) if gaps and pivot else 0]]
        for role in trunk:
            own = [self._find(self._bone(role), kind) for kind in ("fk", "tweak")]
            own = own if own != [None, None] else [self._find(self._bone(role), "same")]
            yield from ((control, rides[role]) for control in own)
        if "neck.0" in rides:
            yield self._find("", "neck"), rides["neck.0"]
        yield self._find("", "head"), rides["head"]
        for role in (role for role in rides if role.endswith((".L", ".R"))):
            yield self._limb_control(role, rides[role])

    def _limb_control(self, role: str, ride: Ride) -> tuple[int | None, Ride]:
        part, bone = role[:-2], self._bone(role)
        if self.legs == "fk" or part not in (*LEG, "toe"):
            return self._find(bone, "fk", "same"), ride
        if part != "thigh":
            return None if part == "shin" else self._find(bone, "ik", "same"), ride
        if (pole := self._find(bone, "pole")) is None:
            return None, ride
        # Ahead of the knee as the thigh sees it, so that it always lies in the plane of the leg.
        wanted = -self.anatomy.leg * (0.8 * Y + 0.6 * Z)
        return pole, replace(ride, pivot=self.skeleton.heads[pole] - wanted @ ride.turn)

    def _spins(self) -> Iterator[Spin]:
        for spin in finger_spins(self.anatomy, self.neutral):
            control = self._find(self.anatomy.skeleton.names[spin.bone], "same")
            # In older rigs the outer joints copy the first.
            if control is not None and not self.skeleton.bones[control].constraints:
                yield replace(spin, bone=control)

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
                # The solver stretches a leg by 4% even with the stretch switch off.
                chain = max((c.chain or 0 for c in bone.constraints), default=0) * (mode == "ik")
                for link in [index, *self.skeleton.ancestors(index)][:chain]:
                    yield Channel(self.skeleton.names[link], "ik_stretch"), 0.0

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

    def _drives(self, rides: dict[int, Ride], plan: Plan, evaluate: Evaluate) -> dict[int, Drive]:
        """Nudge every control differently, and see which one each control's parent follows."""
        skeleton, controls = self.skeleton, list(rides)
        nudged = self._nudged(rides)
        held = {c: v for c, v in (plan.idle | plan.switches).items() if c not in nudged.moving}
        heads, axes = evaluate(replace(nudged, fixed=held))
        # One more row, which NO_BONE indexes, stands still.
        turns = np.concatenate([axes @ skeleton.axes.swapaxes(1, 2), [np.eye(3)]])
        shifts = np.concatenate([heads, [np.zeros(3)]])
        shifts[:-1] -= np.einsum("bij,bj->bi", turns[:-1], skeleton.heads)
        quaternions, drives = to_quaternions(turns), {}
        for control in controls:
            parent = skeleton.bones[control].parent
            others = [NO_BONE, *(c for c in controls if not skeleton.carries[control, c])]
            places = turns @ skeleton.heads[control] + shifts
            carrier = others[np.linalg.norm(places[others] - places[parent], axis=1).argmin()]
            halves = quaternions[others, None] + quaternions[others]
            likeness = halves @ quaternions[parent] / np.linalg.norm(halves, axis=2)
            one, other = np.unravel_index(likeness.argmax(), likeness.shape)
            turned_by = tuple(dict.fromkeys((others[one], others[other])))
            drives[control] = Drive(rides[control], carrier, turned_by)
        return drives

    def _nudged(self, rides: dict[int, Ride]) -> Channels:
        skeleton, controls, random = self.skeleton, list(rides), np.random.default_rng(1)
        turns = np.insert(random.uniform(-0.05, 0.05, (len(controls), 3)), 0, 1, axis=1)
        turns /= np.linalg.norm(turns, axis=1, keepdims=True)
        moves = random.uniform(-0.015, 0.015, (len(controls), 3))
        # A limb's bones are connected, so they would not follow a control that was moved.
        moves[[ride.source.endswith((".L", ".R")) for ride in rides.values()]] = 0
        if (torso := self._find("", "torso")) in controls:
            # Lowered, so that legs in IK reach their feet.
            moves[controls.index(torso)] = -0.25 * self.anatomy.frame[2] @ skeleton.axes[torso]
        moves *= self.anatomy.leg / skeleton.units[controls, None]
        names = [skeleton.names[control] for control in controls]
        modes = [skeleton.bones[control].mode for control in controls]
        rotations = rotation_channels(names, modes, from_quaternions(turns)[None])
        return rotations.merged(location_channels(names, moves[None]))
