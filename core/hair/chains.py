"""Finds the bones of a rig that should swing: hair, skirts and tails."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Mask
from ..documents import read_document
from ..rig.skeleton import NO_BONE, Skeleton, Skin
from .presets import FOLDER

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_BY_PLACE = {"head": "ponytail", "hips": "skirt"}


@dataclass(frozen=True)
class Chain:
    """Bones that follow one another without a fork."""

    bones: tuple[int, ...]
    tip: int
    """The bone at whose head the chain ends, or NO_BONE for the last bone's tail."""
    depth: int
    """How many chains lie between it and the body."""


def find_roots(skeleton: Skeleton, skin: Skin, roles: Mapping[str, int]) -> dict[int, str]:
    """The first bone of each swinging part, with the preset that suits it."""
    body = skeleton.carries[:, list(roles.values())].any(1)
    live = _live(skeleton, skin)
    found: dict[int, str] = {}
    for index, bone in enumerate(skeleton.bones):
        if body[index] or not live[index] or skeleton.carries[list(found), index].any():
            continue
        # A bone that only gathers several chains stays with the body, as a hair tie does.
        if sum(live[child] for child in skeleton.children[index]) > 1 or not bone.deform:
            continue
        # Keys, and no parent, carry such a bone with the head, so it must keep them.
        if bone.parent == NO_BONE:
            continue
        named = (_named(skeleton.names[each]) for each in (index, *skeleton.ancestors(index)[:1]))
        own, above = next(named), next(named, None)
        above = None if body[bone.parent] else above
        if preset := own or above or _by_place(skeleton, live, roles, index):
            found[index] = preset
    return found


def split_chains(skeleton: Skeleton, skin: Skin, roots: Collection[int]) -> list[Chain]:
    """All that hangs from some bones, cut at each fork; parents come first."""
    live = _live(skeleton, skin)
    nested = {root for root in roots if set(skeleton.ancestors(root)) & set(roots)}
    waiting = [(root, 0) for root in roots if root not in nested]
    chains = []
    for first, depth in waiting:
        bones = [first]
        # Bones that the user chose swing even if they move no skin.
        usable = live if live[first] else np.ones_like(live)
        while len(below := [b for b in skeleton.children[bones[-1]] if usable[b]]) == 1:
            bones.append(below[0])
        ends = skeleton.children[bones[-1]]
        chains.append(Chain(tuple(bones), ends[0] if len(ends) == 1 else NO_BONE, depth))
        waiting += [(branch, depth + 1) for branch in below]
    return chains


def _live(skeleton: Skeleton, skin: Skin) -> Mask:
    """The bones that move skin, or carry one that does. Without skin, those that could."""
    moving = skin.weighted if skin.weighted.any() else [bone.deform for bone in skeleton.bones]
    live: Mask = (skeleton.carries & np.asarray(moving, bool)).any(1)
    return live


def _by_place(skeleton: Skeleton, live: Mask, roles: Mapping[str, int], index: int) -> str | None:
    """A long run of bones from the head or hips swings, whatever it is called."""
    parent = skeleton.bones[index].parent
    preset = next((_BY_PLACE[role] for role in _BY_PLACE if roles.get(role) == parent), None)
    below = np.flatnonzero(skeleton.carries[index] & live)
    never = _words()["never"]["words"]
    if not preset or len(below) < 3 or any(_has(skeleton.names[each], never) for each in below):
        return None
    trunk = np.linalg.norm(skeleton.heads[roles["head"]] - skeleton.heads[roles["hips"]])
    reach = np.linalg.norm(skeleton.heads[below] - skeleton.heads[index], axis=1).max()
    return preset if reach > 0.2 * trunk else None


def _named(name: str) -> str | None:
    return next((kind for kind, words in _words()["presets"].items() if _has(name, words)), None)


def _has(name: str, listed: list[str]) -> bool:
    plain = unicodedata.normalize("NFKC", name).rpartition(":")[2]
    words = [word.lower() for word in _WORD.findall(plain)]
    words += [first + second for first, second in pairwise(words)]

    def matches(entry: str) -> bool:
        if not entry.isascii():  # these scripts put no marks between words
            return entry in plain
        return any(w == entry or (len(entry) > 3 and w.startswith(entry)) for w in words)

    return any(map(matches, listed))


@cache
def _words() -> dict[str, Any]:
    return read_document(FOLDER / "naming" / "words.toml")
