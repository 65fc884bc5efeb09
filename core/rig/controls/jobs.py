"""Which control has which job, from what it does to the mapped bones."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial

import numpy as np

from ...arrays import Floats, Mask
from ...body import SIDES
from ...math.vectors import length
from ..anatomy import Anatomy
from ..roles import ARM, LEG, joint_parents, part_of
from ..skeleton import NO_BONE
from .mechanism import Exposure, IkChain
from .probes import Movement, Probes

LIMBS = ((LEG, "ik_foot", "knee_pole"), (ARM, "ik_hand", "elbow_pole"))
"""Each limb's parts, and the jobs of its IK target and its pole."""
_SLACK = 0.15
"""The share of a control's own movement by which what follows it may be off."""
_STILL = 0.03
"""The share of `_SAME_JOINT` by which a probe may move a joint that stays."""
_SHIFT, _NEAR, _SAME_JOINT = 0.08, 0.25, 0.03
"""In legs: a probe's move, and from a joint to a control that turns it and to a bone on it."""


class Jobs:
    """`found` holds a bone by job: a role, for the control that turns it, or `torso`, an IK
    target or a pole. `chains` holds each limb that is in IK, by the role at its top."""

    def __init__(self, probes: Probes, anatomy: Anatomy, picked: Mapping[str, int]) -> None:
        self.probes, self.picked = probes, picked
        self.found: dict[str, int] = {}
        self.chains: dict[str, IkChain] = {}
        self.adopt(anatomy)

    def adopt(self, anatomy: Anatomy) -> None:
        """Go by these roles from now on."""
        index, names = self.probes.skeleton.index, anatomy.skeleton.names
        self.anatomy, self.parents = anatomy, joint_parents(anatomy.roles)
        self.bones = {role: index[names[bone]] for role, bone in anatomy.roles.items()}
        self._upstream = {r: self.probes.mechanism.upstream([b]) for r, b in self.bones.items()}
        self._markers = self._role_markers()

    def search(self) -> None:
        """Bones that the rig does not show are tried only for a job that none of those has."""
        self._trunk()
        for side in SIDES:
            self._turner(f"shoulder.{side}")
            for parts, target, pole in LIMBS:
                self._limb([f"{part}.{side}" for part in parts], f"{target}.{side}", pole)
            self._turner(f"toe.{side}")

    def finger_controls(self, bones: Iterable[int]) -> dict[int, int]:
        """For each of these deform bones that has one, the control that turns it."""
        probes, exposure = self.probes, self.probes.mechanism.exposure
        found: dict[int, int] = {}
        choices = {bone: self._around(bone, _SAME_JOINT / 3) for bone in bones}
        for level in range(Exposure.HIDDEN):
            tried = {
                b: [c for c in near if exposure[c] == level]
                for b, near in choices.items()
                if b not in found
            }
            probes.turn(control for near in tried.values() for control in near)
            for bone, near in tried.items():
                points, taken = self._along(bone), found.values()
                for control in (c for c in near if c in probes.turned and c not in taken):
                    if _follow(probes.turned[control], control, [bone] * 2, points, turning=True):
                        found.setdefault(bone, control)
        return found

    def turns(self, control: int, role: str) -> bool:
        """Whether the role's segment turns as the control does."""
        movement = self.probes.turned.get(control)
        if movement is None or not self._upstream[role][control]:
            return False
        return _follow(movement, control, *self._markers[role], turning=True)

    def shifts(self, control: int, *roles: str) -> bool:
        """Whether the roles' joints go where the control is moved."""
        movement, bones = self.probes.shifted.get(control), [self.bones[role] for role in roles]
        if movement is None or not all(self._upstream[role][control] for role in roles):
            return False
        return _follow(movement, control, bones, self.probes.heads[bones], turning=False)

    def shift(self, controls: Iterable[int]) -> None:
        ends = [self.bones[f"{part}.{side}"] for part in ("thigh", "upper_arm") for side in SIDES]
        down = -self.anatomy.frame[2] * _SHIFT * self.anatomy.leg
        self.probes.shift(controls, self.probes.heads[ends].mean(axis=0), down)

    def _trunk(self) -> None:
        thighs = [f"thigh.{side}" for side in SIDES]
        ends = [f"{part}.{side}" for part in ("foot", "hand") for side in SIDES]
        self.probes.turn(self._shown)
        self.shift(self._shown)
        floor = self.probes.heads[[self.bones[role] for role in ends[:2]]].mean(axis=0)
        self._choose(
            "root",
            self._shown,
            lambda c: (
                length(self.probes.heads[c] - floor) < self.anatomy.leg / 2
                and self.shifts(c, *thighs, *ends, "head")
                and self.turns(c, "hips")
            ),
        )
        self._mover("torso", thighs[0], lambda c: self.shifts(c, *thighs))
        if "torso" not in self.found and "root" in self.found:
            self.found["torso"] = self.found.pop("root")
        if not self.turns(self.found.get("torso", NO_BONE), "hips") or "hips" in self.picked:
            self._turner("hips")
        for parts in (("spine",), ("neck", "head")):
            roles = [role for role in self.parents if part_of(role) in parts]
            for role in roles:
                self._choose(role, self._shown, partial(self._turns_alone, role=role))
            # What is shown may pose a chain with fewer controls than it has bones.
            if not self.found.keys() & roles:
                for role in roles:
                    self._turner(role)

    def _limb(self, roles: list[str], target: str, pole: str) -> None:
        top, middle, end = roles
        if chain := self._chain(top, middle):
            self._mover(
                target, end, lambda c: self.shifts(c, end) and not self.shifts(c, top), middle
            )
        if chain is None or target not in self.found:
            for role in roles:
                self._turner(role)
            return
        self.chains[top] = chain
        if not self.turns(self.found.get(target, NO_BONE), end) or end in self.picked:
            self._turner(end)
        if chain.pole == NO_BONE:
            # The solver keeps the plane that the upper bone is posed in.
            self._choose(top, [chain.bones[0]], lambda _: True)
            return
        point = self.probes.heads[[chain.pole]]
        choices = np.flatnonzero(self.probes.mechanism.upstream([chain.pole]) & self._usable)
        choices = choices[
            np.linalg.norm(self.probes.heads[choices] - point, axis=1) < _NEAR * self.anatomy.leg
        ]
        self.shift(choices.tolist())
        self._choose(
            f"{pole}.{top[-1]}",
            choices.tolist(),
            lambda c: (
                c in self.probes.shifted
                and _follow(self.probes.shifted[c], c, [chain.pole], point, turning=False)
                and not self.shifts(c, end)
            ),
        )

    def _chain(self, top: str, middle: str) -> IkChain | None:
        """The IK that places a limb's middle joint."""
        heads, joints = self.probes.heads, [self.bones[top], self.bones[middle]]

        def miss(chain: IkChain) -> float:
            apart = np.linalg.norm(heads[list(chain.bones), None] - heads[joints], axis=2)
            return float(apart.min(axis=0).max())

        chains = [c for c in self.probes.mechanism.chains if self._upstream[middle][c.bones[-1]]]
        best = min(chains, key=miss, default=None)
        return best if best and miss(best) < 3 * _SAME_JOINT * self.anatomy.leg else None

    def _turner(self, role: str) -> None:
        if role not in self.bones:
            return
        self._choose(role, self._shown, lambda c: self._turns_alone(c, role))
        if role not in self.found and role not in self.picked:
            self.probes.turn(near := self._around(self.bones[role], _SAME_JOINT))
            self._choose(role, near, lambda c: self._turns_alone(c, role))

    def _mover(
        self, job: str, role: str, does: Callable[[int], bool], also: str | None = None
    ) -> None:
        """`also` is a role that it must act on too. The best one turns `role` or the hips."""
        turned = role if also else "hips"
        for bones in (self._shown, self._around(self.bones[role], _NEAR)):
            if job not in self.found:
                choices = [c for c in bones if self._upstream[also or role][c]]
                self.probes.turn(choices)
                self.shift(choices)
                self._choose(job, choices, lambda c: does(c) and self.turns(c, turned))
                self._choose(job, choices, does)

    def _turns_alone(self, control: int, role: str) -> bool:
        """Whether it turns this role from nearby, and nothing above that."""
        apart = length(self.probes.heads[control] - self.probes.heads[self.bones[role]])
        if apart > _NEAR * self.anatomy.leg or not self.turns(control, role):
            return False
        above = self.parents[role]
        while above and above not in self.found and part_of(above) in ("spine", "neck"):
            above = self.parents[above]
        return not above or not self.turns(control, above)

    def _choose(self, job: str, choices: Iterable[int], does: Callable[[int], bool]) -> None:
        """The user's pick; or else the plainest control, then the nearest, then the outermost."""
        if job in self.picked:
            if (bone := self.picked[job]) != NO_BONE:
                self.found[job] = bone
                self.probes.turn([bone])
                self.shift([bone])
            return
        taken = {*self.found.values(), *self.picked.values()}
        able = [control for control in choices if control not in taken and does(control)]
        if able and job not in self.found:
            self.found[job] = min(able, key=partial(self._rank, joint=self.bones.get(job)))

    def _rank(self, control: int, joint: int | None) -> tuple[int, ...]:
        heads, step, apart, moved = self.probes.heads, _SAME_JOINT * self.anatomy.leg, 0.0, 0.0
        if joint is not None and (movement := self.probes.turned.get(control)):
            # One that moves the joint also bends what is above it, as a master of the spine does.
            moved = length(movement.moved(joint, heads[joint]) - heads[joint]) / _STILL
            apart = length(heads[control] - heads[joint])
        carried = sum(self.turns(control, role) for role in self.parents)
        return (
            self.probes.mechanism.exposure[control],
            int(moved / step),
            int(apart / step),
            -carried,
            control,
        )

    def _around(self, bone: int, legs: float) -> list[int]:
        """The bones near one that can move it, and that an animator could reach."""
        near = np.linalg.norm(self.probes.heads - self.probes.heads[bone], axis=1)
        near = (near < legs * self.anatomy.leg) & self.probes.mechanism.upstream([bone])
        return list(np.flatnonzero(near & self._usable).tolist())

    @cached_property
    def _usable(self) -> Mask:
        mechanism = self.probes.mechanism
        return np.asarray((mechanism.exposure < Exposure.HIDDEN) & mechanism.free.any(axis=(1, 2)))

    @cached_property
    def _shown(self) -> list[int]:
        shown = self.probes.mechanism.exposure == Exposure.SHOWN
        shown &= self._usable & np.any(list(self._upstream.values()), axis=0)
        return list(np.flatnonzero(shown).tolist())

    def _along(self, bone: int) -> Floats:
        way = self.probes.axes[bone, :, 1] * _SHIFT * self.anatomy.leg
        return np.asarray(self.probes.heads[bone] + np.outer([0, 1], way))

    def _role_markers(self) -> dict[str, tuple[list[int], Floats]]:
        """Points that show how each segment turns, with the bone that carries each.

        A deform bone may take only part of its control's twist, so none is off its line.
        """
        heads, markers = self.probes.heads, {}
        for role in self.parents:
            bone = self.bones[role]
            joints = [self.bones[r] for r, parent in self.parents.items() if parent == role]
            if role == "hips":
                markers[role] = joints, heads[joints]
            elif joints and part_of(role) != "foot":
                markers[role] = [bone, *joints], heads[[bone, *joints]]
            else:
                markers[role] = [bone] * 2, self._along(bone)
        return markers


def _follow(
    movement: Movement, control: int, bones: list[int], points: Floats, *, turning: bool
) -> bool:
    """Whether points on some bones move as the control does, or with `turning` turn as it does."""
    own, carried = movement.moved(bones, points), movement.moved(control, points)
    if turning:
        points, own, carried = (each - each[0] for each in (points, own, carried))
    size = np.abs(carried - points).max()
    return bool(size > 1e-4 * np.abs(points).max() and np.abs(own - carried).max() < _SLACK * size)
