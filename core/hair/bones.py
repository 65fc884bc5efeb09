"""Bone chains as strands, and their simulated motion as each bone's own rotation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..rig.skeleton import NO_BONE, Skeleton
from . import algebra as al
from .chains import Chain
from .options import HairOptions
from .simulate import HairMotion, Work, portion
from .takes import simulate_takes
from .track import Track, Transforms

_NO_LENGTH = 0.02
"""Of its chain's length. A bone that leads no further than this has no direction to swing."""
_PADDING = 0.7, 0.014
"""The share of a chain's thickness, and the most metres, that never yields. A whipped chain would
be pressed right down to a capsule, which the skin bulges out of."""


@dataclass(frozen=True, eq=False)
class RestPose:
    """An armature as its chains were groomed."""

    skeleton: Skeleton
    matrices: Floats
    """(bones, 4, 4) in the world."""
    lengths: Floats
    """(bones,) in each bone's own space."""

    def joints(self, chain: Chain) -> Floats:
        """(bones + 1, 3): each bone's head, and the chain's end."""
        last = chain.bones[-1]
        tail = self.matrices[last] @ [0, self.lengths[last], 0, 1]
        end = tail if chain.tip == NO_BONE else self.matrices[chain.tip, :, 3]
        return np.array([*self.matrices[list(chain.bones), :3, 3], end[:3]])

    def swinging(self, chain: Chain) -> list[int]:
        """Which of a chain's bones are segments. VRoid starts a skirt with two on one spot."""
        steps = np.linalg.norm(np.diff(self.joints(chain), axis=0), axis=1)
        least = min(_NO_LENGTH * steps.sum(), steps.max() / 10)
        return [index for index, step in enumerate(steps) if step >= least]

    def points(self, chain: Chain, count: int) -> Floats:
        """(count, 3) ends of a chain's segments, the last one repeated."""
        starts = self.swinging(chain)
        return self.joints(chain)[starts + [-1] * (count - len(starts))]


@dataclass(frozen=True, eq=False)
class Take:
    """One animation of an armature, as its chains feel it."""

    changes: Mapping[int, Floats]
    """(frames, 4, 4) from rest of each bone that a chain hangs from; NO_BONE is the armature."""
    track_of: Callable[[Transforms], Track]


def swing_chains(
    rest: RestPose, chains: Sequence[Chain], takes: Sequence[Take], options: HairOptions
) -> Work[list[dict[int, Floats]]]:
    """For each take, (4, frames) local rotations by bone."""
    carriers = [
        {
            bone: Transforms.carried(np.zeros((1, 3)), it[:, None])
            for bone, it in take.changes.items()
        }
        for take in takes
    ]
    local: list[dict[int, Floats]] = [{} for _ in takes]
    padding = min(_PADDING[0] * options.thickness, _PADDING[1])
    options = replace(options, thickness=options.thickness - padding)
    levels = 1 + max(chain.depth for chain in chains)
    for depth in range(levels):
        level = [chain for chain in chains if chain.depth == depth]
        count = 1 + max(len(rest.swinging(chain)) for chain in level)
        groom = np.array([rest.points(chain, count) for chain in level]).T
        parents = [rest.skeleton.bones[chain.bones[0]].parent for chain in level]
        pairs = list(zip(takes, carriers, strict=True))
        roots = [_roots(groom[:, 0], parents, take.changes, own) for take, own in pairs]
        tracks = [take.track_of(it).padded(padding) for take, it in zip(takes, roots, strict=True)]
        work = simulate_takes(groom, [replace(it, spans=True) for it in tracks], options)
        sways = yield from portion(work, depth / levels, (depth + 1) / levels)
        for n, sway in enumerate(sways):
            local[n] |= _turn_bones(rest, level, sway, roots[n], carriers[n], depth + 1 < levels)
    return local


def _turn_bones(
    rest: RestPose,
    level: list[Chain],
    sway: HairMotion,
    roots: Transforms,
    carriers: dict[int, Transforms],
    carries: bool,
) -> dict[int, Floats]:
    """Local rotations. If more chains hang from these, their last bones join the `carriers`."""
    turns, local = al.multiply(roots.turns[:, :, None], sway.turns), {}
    points = sway.in_world(roots) if carries else None
    for strand, chain in enumerate(level):
        above, segments = roots.turns[:, :, strand], rest.swinging(chain)
        for index, bone in enumerate(chain.bones):
            inherits = rest.skeleton.bones[bone].inherits_rotation
            parent = above if inherits else carriers[NO_BONE].turns[..., 0]
            if index in segments:
                above = turns[:, :, segments.index(index), strand]
            local[bone] = _in_bone(rest.matrices[bone], al.multiply(al.inverse(parent), above))
        if points is not None:
            last = len(segments) - 1
            shift = points[:, :, last, strand] - al.rotate(above, sway.groom[:, last, strand, None])
            carriers[chain.bones[-1]] = Transforms(shift[..., None], above[..., None])
    return local


def _roots(
    heads: Floats,
    parents: list[int],
    changes: Mapping[int, Floats],
    carriers: Mapping[int, Transforms],
) -> Transforms:
    """Each chain's first joint, carried by an animated bone or by one that has been simulated."""
    places = []
    for head, parent in zip(heads.T, parents, strict=True):
        carrier = carriers[parent]
        if parent in changes:  # its matrices may scale as well
            places.append(Transforms.carried(head[None], changes[parent][:, None]))
        else:
            moved = carrier.positions + al.rotate(carrier.turns, head[:, None, None])
            places.append(Transforms(moved, carrier.turns))
    return Transforms(
        np.concatenate([each.positions for each in places], 2),
        np.concatenate([each.turns for each in places], 2),
    )


def _in_bone(matrix: Floats, turns: Floats) -> Floats:
    """(4, frames) rotations of the resting world, in the axes of one bone."""
    axes = al.from_matrices(matrix[:3, :3])[:, None]
    turns = al.continuous(al.multiply(al.inverse(axes), al.multiply(turns, axes)))
    upright: Floats = turns * np.copysign(1, turns[0, 0])
    return upright
