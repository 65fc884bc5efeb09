"""Given the limbs, find the hips, spine, neck, head, shoulders, toes and root."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..math.vectors import TINY, across, length, unit
from .evidence import Evidence
from .limbs import Pair
from .roles import LONGEST_CHAIN
from .skeleton import NO_BONE

_SAME_PLACE = 0.01
"""In trunk lengths: bones nearer than this are one joint."""
_CENTRAL = 0.12
"""In trunk lengths: how far aside a bone of the trunk may lie."""
_LOWEST_HEAD = 0.93
"""In trunk lengths above the hips."""


@dataclass(frozen=True, eq=False)
class Trunk:
    """The bones between a pair of legs and a pair of arms. Measures are in trunk lengths."""

    evidence: Evidence
    legs: Pair
    arms: Pair

    @cached_property
    def base(self) -> Floats:
        """The middle of the hip joints."""
        return np.asarray(self.evidence.skeleton.heads[self.legs.joint(0)].mean(axis=0))

    @cached_property
    def line(self) -> Floats:
        """From there to the middle of the shoulder joints."""
        return np.asarray(self.evidence.skeleton.heads[self.arms.joint(0)].mean(axis=0) - self.base)

    @cached_property
    def places(self) -> Floats:
        """(bones, 3): how far each bone is aside, fore or aft, and up the trunk."""
        heads, up = self.evidence.skeleton.heads, unit(self.line)
        left = unit(across(np.subtract(*heads[self.arms.joint(0)]), up))
        places = (heads - self.base) @ np.array([left, np.cross(left, up), up]).T
        places[:, :2] = np.abs(places[:, :2])
        return np.asarray(places / max(length(self.line), TINY))

    @cached_property
    def central(self) -> Mask:
        """Bones near the middle that belong to no limb."""
        limbs = self.evidence.skeleton.carries[[*self.legs.joint(0), *self.arms.joint(0)]].any(
            axis=0
        )
        return np.asarray(
            ~limbs & (self.places[:, 0] < _CENTRAL * np.maximum(1, self.places[:, 2]))
        )

    @cached_property
    def head(self) -> int:
        """The bone above the shoulders that owns the widest skin, or NO_BONE."""
        evidence, skeleton = self.evidence, self.evidence.skeleton
        if "head" in evidence.chosen:
            return evidence.chosen["head"]
        _, fore, rise = self.places.T
        above = (
            self.central
            & (rise > _LOWEST_HEAD)
            & ~skeleton.carries[:, self.arms.joint(0)].any(axis=1)
        )
        above &= evidence.carries_skin | (evidence.named("head") > 0)
        if not above.any():
            return NO_BONE
        forks = np.array([len(children) for children in skeleton.children])
        score = evidence.named("head") + 0.25 * np.log1p(np.maximum(forks - 1, 0)) - 1.5 * fore
        if evidence.spread[above].any():
            score += 1.5 * np.log(evidence.spread / evidence.spread[above].max() + 0.15)
            score -= np.abs(rise - 1.3)
        else:
            parents = [max(bone.parent, 0) for bone in skeleton.bones]
            crown = (forks == 0) & (rise[parents] > 1.1) & (rise - rise[parents] > 0.24)
            score -= 1.5 * np.abs(rise - 1.46) + crown
        best = int(np.where(above, score, -np.inf).argmax())
        # A face rig's root starts where the head does, and must not stand in for it.
        same = np.linalg.norm(self.places - self.places[best], axis=1) < _SAME_PLACE
        same &= above & skeleton.carries[:, best] & evidence.deforming
        return int(same.argmax()) if same.any() and evidence.named("head")[best] <= 0 else best

    @cached_property
    def column(self) -> list[int]:
        """The bones from the lowest up to the one below the head, bridging broken parenting."""
        evidence, rise = self.evidence, self.places[:, 2]
        upright = (
            self.central & evidence.deforming & (self.places[:, :2] < [0.04, 0.25]).all(axis=1)
        )
        column: list[int] = []
        bone = self.head
        while bone != NO_BONE:
            parent = evidence.skeleton.bones[bone].parent
            if evidence.loose[bone] and (parent == NO_BONE or rise[parent] < 0.15):
                below = upright & (rise < rise[bone] - 0.02) & (rise > -0.25)
                below &= ~evidence.skeleton.carries[[bone, *column]].any(axis=0)
                if below.any() and (parent == NO_BONE or rise[bone] > 0.5 or rise[parent] < -0.5):
                    parent = int(np.where(below, rise, -np.inf).argmax())
            if parent in column:
                break
            column.append(bone := parent)
        return [bone for bone in column[::-1] if bone != NO_BONE]

    @cached_property
    def hips(self) -> int:
        """The bone that carries the pelvis, or NO_BONE."""
        evidence, skeleton = self.evidence, self.evidence.skeleton
        if "hips" in evidence.chosen:
            return evidence.chosen["hips"]
        fork = skeleton.common_ancestor(*self.legs.joint(0))
        if fork != NO_BONE and all(self._connected_to(thigh, fork) for thigh in self.legs.joint(0)):
            return fork
        carrying = skeleton.carries[:, self.legs.joint(0)].all(axis=1)
        cost = np.linalg.norm(self.places, axis=1) - 0.35 * carrying - 0.15 * evidence.deforming
        cost -= 0.15 * (evidence.named("hips") > 0) + 0.01 * skeleton.carries.sum(axis=0)
        # With the legs hanging from the root, the pelvis may be beside the spine and not in it.
        pelvic = self.central & evidence.deforming & (np.linalg.norm(self.places, axis=1) < 0.15)
        pelvic &= evidence.loose[self.legs.joint(0)].all()
        choices = sorted({*np.flatnonzero(carrying | pelvic).tolist(), *self.column})
        return min(choices, key=cost.item, default=NO_BONE)

    def spine_and_neck(self) -> tuple[list[int], list[int]]:
        """Both from the bottom up."""
        evidence, skeleton, rise = self.evidence, self.evidence.skeleton, self.places[:, 2]
        low = min(0.02, max(rise[self.hips] + 0.1, -0.1))
        column = [b for b in self.column if not skeleton.carries[b, self.hips] and rise[b] > low]
        bones = [
            bone
            for bone, following in zip(column, [*column[1:], self.head], strict=False)
            if length(self.places[following] - self.places[bone]) > _SAME_PLACE
        ][:LONGEST_CHAIN]
        for count, bone in enumerate(bones):
            parts = evidence.hints[bone].parts
            arms = [arm for arm in self.arms.joint(0) if skeleton.carries[bone, arm]]
            if any(self._connected_to(arm, bone, 1) for arm in arms):
                continue
            if parts == {"neck"} or rise[bone] > (1.1 if arms else 0.97):
                return bones[:count], bones[count:]
        return bones, []

    def shoulder(self, arm: int, other: int) -> int:
        """The clavicle that carries this upper arm, or NO_BONE."""
        evidence, skeleton = self.evidence, self.evidence.skeleton
        apart = np.linalg.norm(skeleton.heads - skeleton.heads[arm], axis=1) / length(self.line)
        own = skeleton.carries[:, arm] & ~skeleton.carries[:, [other, self.head]].any(axis=1)
        if not own[skeleton.bones[arm].parent] and evidence.loose[arm]:
            nearer = np.linalg.norm(skeleton.heads - skeleton.heads[other], axis=1)
            own = evidence.loose | (evidence.named("shoulder") > 0)
            own |= np.arange(len(own)) == evidence.previous[arm]
            own &= evidence.deforming & (np.abs(self.places[:, 2] - 1) < 0.12)
            own &= (self.places[:, 0] < self.places[arm, 0]) & (evidence.named("shoulder") >= 0)
            own &= apart * length(self.line) < nearer - 0.01 * length(self.line)
            own[[*self.column, self.head]] = False
        own &= (apart > 0.04) & (apart < 0.7)
        score = apart + 0.1 * evidence.deforming + 0.1 * evidence.named("shoulder")
        return int(np.where(own, score, -np.inf).argmax()) if own.any() else NO_BONE

    def root(self) -> int:
        """The top bone, if it stands on the floor below the body and can stay there."""
        skeleton = self.evidence.skeleton
        chain = [self.hips, *skeleton.ancestors(self.hips)]
        ankles = skeleton.heads[self.legs.joint(2)].mean(axis=0)
        near = length(skeleton.heads[chain[-1]] - ankles) < 0.5 * self.legs.length
        free = not all(skeleton.bones[bone].connected for bone in chain[:-1])
        return chain[-1] if near and free else NO_BONE

    def _connected_to(self, bone: int, ancestor: int, spare: int = 0) -> bool:
        """Whether connections leave the bone, or its parent if one is spare, no way to move."""
        skeleton = self.evidence.skeleton
        chain = [bone, *skeleton.ancestors(bone)]
        chain = chain[: chain.index(ancestor)]
        return all(skeleton.bones[link].connected for link in chain[spare:] or chain)


def find_toe(evidence: Evidence, foot: int, forward: Floats, up: Floats, leg: float) -> int:
    """The bone that bends the front of this foot, or NO_BONE."""
    skeleton = evidence.skeleton
    offsets = (skeleton.heads - skeleton.heads[foot]) / leg
    ahead = offsets @ forward
    own = skeleton.carries[foot].copy()
    if np.count_nonzero(own & evidence.carries_skin) == 1:
        own = evidence.loose & (np.abs(offsets @ np.cross(up, forward)) < 0.06) & (ahead < 0.5)
    own &= evidence.carries_skin & (ahead > 0.02) & (offsets @ up < 0.03) & (offsets @ up > -0.6)
    if len(evidence.skin.of(skeleton.carries[foot])):
        # Rolling over a toe that bends no skin would push the shoe through the floor.
        own &= skeleton.carries[:, np.unique(evidence.skin.owners)].any(axis=1)
    if not own.any():
        return NO_BONE
    # Of a midfoot bone, a toe and its further joints, the toe is the first that is well forward.
    early = ahead < 0.45 * ahead[own].max()
    score = evidence.named("toe") - early - 0.1 * skeleton.carries[own & ~early].sum(axis=0)
    score -= np.abs(offsets @ np.cross(up, forward))
    return int(np.where(own, score, -np.inf).argmax())
