"""The evidence about each bone that the search for a body draws on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..math.vectors import TINY, length
from .names import Hint, hints
from .roles import part_of
from .skeleton import NO_BONE, Skeleton, Skin

_ABOVE = {"shin": "thigh", "foot": "shin", "toe": "foot", "forearm": "upper_arm", "hand": "forearm"}
_BELOW = {above: part for part, above in _ABOVE.items() if part != "toe"}
_EVEN = 0.02
"""Steps along a chain that differ by less than this share are equal pieces of one segment."""
_TOUCHING = 0.005
"""In figure sizes: a tail this near a head meets it."""
_SAME_PLACE = 0.01
"""In figure sizes: heads nearer than this give no direction."""
_SHORTEST_JOIN = 0.02
"""In figure sizes: the least distance to a bone that a loose one continues."""
_MOST_JOINS = 5
"""Bones kept as the possible predecessors of a loose one."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """A skeleton with its skin, and what they suggest about each bone."""

    skeleton: Skeleton
    skin: Skin
    chosen: Mapping[str, int] = field(default_factory=dict)
    """The bones that the user picked, by role."""

    @cached_property
    def hints(self) -> list[Hint]:
        """What each name suggests. A bone that the user picked counts as named for its role."""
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
    def deforming(self) -> Mask:
        """The bones that move skin, or without a mesh look as if they would."""
        if self.skinned:
            return self.skin.weighted
        plain = ~(self.of_kind("decoys") | self.of_kind("tips"))
        for likely in (plain & [bone.deform for bone in self.skeleton.bones], plain):
            if likely.any():
                return np.asarray(likely)
        return ~plain

    @cached_property
    def carries_skin(self) -> Mask:
        """The bones that move skin themselves or through their descendants."""
        return np.asarray(self.skeleton.carries[:, self.deforming].any(axis=1))

    @cached_property
    def loose(self) -> Mask:
        """Bones whose parent, if any, is a mere root and says nothing of what they join."""
        bones = self.skeleton.bones
        if self.skinned:
            hub = ~self.skeleton.carries[self.deforming].any(axis=0)
        else:
            hub = np.array([bone.parent == NO_BONE for bone in bones]) | ~self.deforming
        # Stray weights on a root are common.
        hub |= [bone.parent == NO_BONE for bone in bones]
        return np.array([bone.parent == NO_BONE or hub[bone.parent] for bone in bones])

    @cached_property
    def size(self) -> float:
        """Roughly the height, whichever way up it is."""
        heads = self.skeleton.heads[self.deforming]
        spread = np.linalg.norm(heads - np.median(heads, axis=0), axis=1)
        far = heads[spread.argmax()]
        # One prop or root far from the body must not count.
        size = min(np.linalg.norm(heads - far, axis=1).max(), 5 * np.quantile(spread, 0.8))
        return float(size) or 1.0

    @cached_property
    def joins(self) -> dict[int, dict[int, float]]:
        """For each loose bone, the bones that it may continue, with a cost for each.

        A foot may hang from the root. Its shin is then known by name, by a tail that touches it,
        or by being the end of a chain that points at it.
        """
        skeleton, heads = self.skeleton, self.skeleton.heads
        steps = self._steps
        joins = {}
        # In a control rig, each deforming bone may hang from its own control.
        hung = self.deforming & ~self.deforming[[bone.parent for bone in skeleton.bones]]
        # A foot or hand may move no skin, as when the shoe is weighted to the shin.
        named = np.array([bool(one.parts & _ABOVE.keys()) for one in self.hints])
        for bone in np.flatnonzero((self.loose & (self.carries_skin | named)) | hung).tolist():
            gaps = heads[bone] - heads
            apart = np.linalg.norm(gaps, axis=1) + TINY
            others = ~skeleton.carries[bone] & ~skeleton.carries[:, bone] & self.carries_skin
            others &= apart > _SHORTEST_JOIN * self.size
            turn = np.arccos(np.clip((gaps * steps).sum(axis=1) / apart, -1, 1))
            pointing = self.loose[bone] & ~self._continued & (turn < 1.0)
            doubt = np.where(pointing, 0.1 + 0.3 * turn, np.inf)
            touching = np.linalg.norm(skeleton.tails - heads[bone], axis=1) < _TOUCHING * self.size
            doubt[touching] = 0.05
            doubt[self._named_above(bone)] = 0.05
            doubt[~others] = np.inf
            best = np.argsort(doubt + apart / self.size + (self.pieces & ~touching))[
                :_MOST_JOINS
            ].tolist()
            joins[bone] = {join: float(doubt[join]) for join in best if doubt[join] < np.inf}
        return joins

    @cached_property
    def previous(self) -> list[int]:
        """The bone before each in its limb: one whose tail touches a loose bone, or its parent."""
        skeleton = self.skeleton
        previous = [bone.parent for bone in skeleton.bones]
        for bone, joins in self.joins.items():
            gaps = {j: length(skeleton.tails[j] - skeleton.heads[bone]) for j in joins}
            if self.loose[bone] and gaps and min(gaps.values()) < _TOUCHING * self.size:
                previous[bone] = min(gaps, key=gaps.__getitem__)
        return previous

    @cached_property
    def halfway(self) -> Mask:
        """Bones exactly between the one before and the one after, as pieces of a segment are."""
        heads, previous = self.skeleton.heads, np.array(self.previous)
        steps = np.where(previous[:, None] == NO_BONE, 0.0, heads - heads[previous])
        sizes = np.linalg.norm(steps, axis=1)
        even = np.linalg.norm(steps - steps[previous], axis=1) < _EVEN * sizes
        halfway = np.zeros(len(heads), bool)
        halfway[previous[even]] = True
        return halfway

    @cached_property
    def pieces(self) -> Mask:
        """Bones that continue a segment of the same name, as `shin.02` does `shin.01`."""
        heads, pieces = self.skeleton.heads, np.zeros(len(self.hints), bool)
        namesakes: dict[tuple[str, str | None], list[int]] = {}
        for bone, one in enumerate(self.hints):
            if one.side and one.parts & _BELOW.keys():
                namesakes.setdefault((one.key, one.side), []).append(bone)
        for (key, side), bones in namesakes.items():
            following = {_BELOW.get(part) for part in self.hints[bones[0]].parts}
            ends = [
                bone
                for bone, one in enumerate(self.hints)
                if one.parts & following and one.side == side and one.key != key
            ]
            if len(bones) < 2 or not ends:
                continue
            apart = np.linalg.norm(heads[bones, None] - heads[ends], axis=2)
            spans = heads[ends[int(apart.min(axis=0).argmin())]] - heads[bones]
            longest = spans[np.linalg.norm(spans, axis=1).argmax()]
            left = spans @ longest / (longest @ longest + TINY)
            aside = np.linalg.norm(spans - np.outer(left, longest), axis=1)
            pieces[bones] = (left > 0.1) & (left < 0.9) & (aside < 0.1 * length(longest))
        return pieces

    @cached_property
    def _steps(self) -> Floats:
        """(bones, 3): the way from each bone's parent to it; zero where that means nothing."""
        heads = self.skeleton.heads
        steps = heads - heads[[bone.parent for bone in self.skeleton.bones]]
        sizes = np.linalg.norm(steps, axis=1, keepdims=True)
        known = ~self.loose[:, None] & (sizes > _SAME_PLACE * self.size)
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
            if bone.parent != NO_BONE and self.carries_skin[index]:
                continued[bone.parent] |= "twists" not in self.hints[index].kinds and bool(
                    np.abs(heads[index] - heads[bone.parent]).max() > _SAME_PLACE * self.size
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
