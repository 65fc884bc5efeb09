"""The evidence about each bone that the search for a body draws on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from .names import Hint, hints
from .roles import part_of
from .rotations import TINY
from .skeleton import NO_BONE, Skeleton, Skin

_ABOVE = {"shin": "thigh", "foot": "shin", "toe": "foot", "forearm": "upper_arm", "hand": "forearm"}


@dataclass(frozen=True, eq=False)
class Figure:
    """A skeleton with its skin."""

    skeleton: Skeleton
    skin: Skin
    chosen: Mapping[str, int] = field(default_factory=dict)
    """The bones that the user picked, by role."""

    @cached_property
    def hints(self) -> list[Hint]:
        """What each name suggests. The user's word is as good as a name."""
        read = hints(self.skeleton.names)
        for role, bone in self.chosen.items():
            if bone != NO_BONE:
                parts = frozenset({part_of(role)})
                read[bone] = replace(read[bone], parts=parts, kinds=frozenset())
        return read

    @cached_property
    def skinned(self) -> bool:
        """Whether there is a mesh to go by."""
        return bool(self.skin.weighted.any())

    @cached_property
    def fleshed(self) -> Mask:
        """The bones that move skin, or without a mesh look as if they would."""
        if self.skinned:
            return self.skin.weighted
        plain = ~(self.of_kind("decoys") | self.of_kind("tips"))
        for likely in (plain & [bone.deform for bone in self.skeleton.bones], plain):
            if likely.any():
                return np.asarray(likely)
        return ~plain

    @cached_property
    def bearing(self) -> Mask:
        """The bones that move skin themselves or through their descendants."""
        return np.asarray(self.skeleton.carries[:, self.fleshed].any(axis=1))

    @cached_property
    def loose(self) -> Mask:
        """Bones whose parent, if any, is a mere root and says nothing of what they join."""
        bones = self.skeleton.bones
        if self.skinned:
            hub = ~self.skeleton.carries[self.fleshed].any(axis=0)
        else:
            hub = np.array([bone.parent == NO_BONE for bone in bones]) | ~self.fleshed
        # Stray weights on a root are common.
        hub |= [bone.parent == NO_BONE for bone in bones]
        return np.array([bone.parent == NO_BONE or hub[bone.parent] for bone in bones])

    @cached_property
    def size(self) -> float:
        """Roughly the height, whichever way up it is."""
        heads = self.skeleton.heads[self.fleshed]
        spread = np.linalg.norm(heads - np.median(heads, axis=0), axis=1)
        far = heads[spread.argmax()]
        # One prop or root far from the body must not count.
        size = min(np.linalg.norm(heads - far, axis=1).max(), 5 * np.quantile(spread, 0.8))
        return float(size) or 1.0

    @cached_property
    def joins(self) -> dict[int, dict[int, float]]:
        """For each loose bone, the bones that it may continue, with the doubt about each.

        A foot may hang from the root. Its shin is then known by name, by a tail that touches it,
        or by being the end of a chain that points at it.
        """
        skeleton, heads = self.skeleton, self.skeleton.heads
        steps = self._steps
        joins = {}
        # In a control rig, each deforming bone may hang from its own control.
        hung = self.fleshed & ~self.fleshed[[bone.parent for bone in skeleton.bones]]
        for bone in np.flatnonzero((self.loose & self.bearing) | hung).tolist():
            gaps = heads[bone] - heads
            apart = np.linalg.norm(gaps, axis=1) + TINY
            others = ~skeleton.carries[bone] & ~skeleton.carries[:, bone] & self.bearing
            others &= apart > 0.02 * self.size
            turn = np.arccos(np.clip((gaps * steps).sum(axis=1) / apart, -1, 1))
            pointing = self.loose[bone] & ~self._continued & (turn < 1.0)
            doubt = np.where(pointing, 0.1 + 0.3 * turn, np.inf)
            doubt[np.linalg.norm(skeleton.tails - heads[bone], axis=1) < 0.005 * self.size] = 0.05
            doubt[self._named_above(bone)] = 0.05
            doubt[~others] = np.inf
            best = np.argsort(doubt + apart / self.size)[:5].tolist()
            joins[bone] = {join: float(doubt[join]) for join in best if doubt[join] < np.inf}
        return joins

    @cached_property
    def _steps(self) -> Floats:
        """(bones, 3): the way from each bone's parent to it; zero where that means nothing."""
        heads = self.skeleton.heads
        steps = heads - heads[[bone.parent for bone in self.skeleton.bones]]
        sizes = np.linalg.norm(steps, axis=1, keepdims=True)
        known = ~self.loose[:, None] & (sizes > 0.01 * self.size)
        return np.where(known, steps / (sizes + TINY), 0.0)

    @cached_property
    def spread(self) -> Floats:
        """(bones,): the typical radius of the skin that each bone owns."""
        spread = np.zeros(len(self.skeleton.bones))
        for bone in np.flatnonzero(np.bincount(self.skin.owners) >= 4):
            spread[bone] = self.skin.vertices[self.skin.owners == bone].std(axis=0).prod() ** (
                1 / 3
            )
        return spread

    def of_kind(self, kind: str) -> Mask:
        """The bones whose names hold a word of this kind."""
        return np.array([kind in one.kinds for one in self.hints])

    def named(self, part: str) -> Floats:
        """(bones,): 1 where the name says this part, -1 where it says otherwise, or 0."""
        return np.array(
            [
                1.0 if part in one.parts else -1.0 if one.parts or one.kinds - _NEUTRAL else 0.0
                for one in self.hints
            ]
        )

    @cached_property
    def _continued(self) -> Mask:
        """Bones with a child that carries on from them, rather than a twist bone beside them."""
        heads, continued = self.skeleton.heads, np.zeros(len(self.skeleton.bones), bool)
        for index, bone in enumerate(self.skeleton.bones):
            if bone.parent != NO_BONE and self.bearing[index]:
                continued[bone.parent] |= "twists" not in self.hints[index].kinds and bool(
                    np.abs(heads[index] - heads[bone.parent]).max() > 0.01 * self.size
                )
        return continued

    def _named_above(self, bone: int) -> list[int]:
        own = self.hints[bone]
        wanted = {_ABOVE[part] for part in own.parts if part in _ABOVE}
        if not wanted:
            return []
        return [
            i for i, one in enumerate(self.hints) if one.parts & wanted and one.side == own.side
        ]


_NEUTRAL = frozenset({"left", "right", "noise"})
