"""Find arms and legs: matching pairs of three joints that span two long, straight segments.

Scores are on a log scale: a limb e times as long gains about 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..math.vectors import TINY, across, length, unit
from .evidence import Evidence
from .roles import ARM, LEG
from .skeleton import NO_BONE

Limb = tuple[int, int, int]
NAME_WORTH = 0.3
_PIECE_COST = 0.6
"""For a joint that seems to lie inside a segment of several bones."""
_MOST_SPLITS = 6
_SHORTLIST = 60
_SHORTEST_SEGMENT = 0.03
"""In figure sizes."""
_LEAST_RATIO = 0.4
"""Of the lower segment to the upper."""
_MOST_RATIO = 2.2
"""Likewise."""
_MOST_LIMB_COST = 1.2
"""Chains with a larger penalty for splits and joins are dropped."""
_MOST_SEGMENT_COST = 1.5
"""The search up a chain stops at this penalty."""
_LEAST_DROP = 0.6
"""The share of a leg's length by which its ankle must be below its hip."""
_NARROWEST_HIPS = 0.03
"""In legs."""
_MOST_UNLIKE = 0.5
"""The summed log ratios of lengths beyond which two limbs are no pair."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Every chain that could be a limb."""

    joints: Ints
    """(n, 3) bones."""
    lengths: Floats
    """(n, 2)"""
    legs: Floats
    """(n,) what shape and names alone say for each as a leg, whichever way is up."""
    arms: Floats


@dataclass(frozen=True)
class Pair:
    """Two limbs that match, in no order."""

    limbs: tuple[Limb, Limb]
    score: float
    length: float

    def joint(self, index: int) -> list[int]:
        """The two bones at one level: 0 is the hip or shoulder."""
        return [limb[index] for limb in self.limbs]


def candidates(evidence: Evidence) -> Candidates:
    """List and score the chains."""
    above = [list(_segments(evidence, bone)) for bone in range(len(evidence.skeleton.bones))]
    rows = [
        (top, middle, end, upper, lower, cost + more)
        for end, segments in enumerate(above)
        for middle, lower, cost in segments
        for top, upper, more in above[middle]
        if _LEAST_RATIO < lower / upper < _MOST_RATIO
        and top != end
        and cost + more < _MOST_LIMB_COST
    ]
    table = np.array(rows).reshape(-1, 6)
    joints, lengths = table[:, :3].astype(int), table[:, 3:5]
    steps = np.diff(evidence.skeleton.heads[joints], axis=1) / lengths[..., None]
    bend = np.arccos(np.clip((steps[:, 0] * steps[:, 1]).sum(axis=1), -1, 1))
    uneven = np.maximum(0, np.abs(np.log(lengths[:, 1] / lengths[:, 0])) - 0.15)
    shape = -table[:, 5] - 0.8 * uneven - 0.6 * ~evidence.carries_skin[joints[:, 2]]
    # A straight knee may lie halfway along its leg, but no hip or ankle does.
    shape -= _PIECE_COST * evidence.halfway[joints[:, ::2]].sum(axis=1)
    shape -= _PIECE_COST * evidence.pieces[joints].sum(axis=1)
    shape += 0.02 * evidence.deforming[joints].sum(axis=1)

    def names(parts: tuple[str, ...]) -> Floats:
        votes = [evidence.named(part)[joints[:, level]] for level, part in enumerate(parts)]
        return np.asarray(NAME_WORTH * np.sum(votes, axis=0))

    legs = shape + names(LEG) - np.maximum(0, bend - 0.4)
    return Candidates(joints, lengths, legs, shape + names(ARM) - 0.4 * np.maximum(0, bend - 0.5))


def find_legs(evidence: Evidence, found: Candidates, up: Floats) -> list[Pair]:
    """The likeliest pairs of legs for a figure that stands this way up, best first."""
    skeleton, total = evidence.skeleton, found.lengths.sum(axis=1)
    heights = skeleton.heads @ up
    hip, knee, ankle = heights[found.joints].T
    down = (hip - ankle > _LEAST_DROP * total) & (hip > knee) & (knee > ankle)
    if not down.any():
        return []
    lowest = np.where(skeleton.carries, heights, np.inf).min(axis=1)[found.joints[:, 2]]
    floor = lowest[down & (found.legs >= min(found.legs[down].max(), 0) - 0.7)].min()
    score = found.legs + np.log(total / evidence.size)
    score -= 6 * np.maximum(0, lowest - floor) / evidence.size
    score += _foot_turn(evidence, found, up)
    # Long hair has the shape of legs, but there is no body above it.
    top = np.quantile(heights[evidence.deforming], 0.97)
    score -= 5 * np.maximum(0, (hip - floor) / max(top - floor, TINY) - 0.7)
    middle = np.median(skeleton.heads[evidence.deforming], axis=0)
    score -= (
        0.8
        * np.linalg.norm(across(skeleton.heads[found.joints[:, 1]] - middle, up), axis=1)
        / (evidence.size)
    )
    pairs = _pairs(evidence, found, np.where(down, score, -np.inf), up)
    # Of the many readings of one pair of chains, the best is enough.
    distinct: dict[frozenset[int], Pair] = {}
    for pair in (p for p in pairs if _stride(evidence, p, up) > _NARROWEST_HIPS * p.length):
        distinct.setdefault(frozenset(pair.joint(2)), pair)
    return list(distinct.values())


def find_arms(evidence: Evidence, found: Candidates, up: Floats, legs: Pair) -> list[Pair]:
    """The likeliest pairs of arms above these legs, best first."""
    skeleton, total = evidence.skeleton, found.lengths.sum(axis=1)
    hips = skeleton.heads[legs.joint(0)]
    left = unit(hips[0] - hips[1])
    up = unit(across(up, left))
    offsets = skeleton.heads[found.joints] - hips.mean(axis=0)
    trunk = np.linalg.norm(across(offsets[:, 0], left), axis=1) + TINY
    aside = offsets @ left
    possible = (trunk > 0.2 * legs.length) & (offsets[:, 0] @ up > -0.3 * trunk)
    possible &= ~skeleton.carries[legs.joint(0)].any(axis=0)[found.joints].any(axis=1)
    possible &= (np.abs(aside[:, 0]) > 0.04 * trunk) & (total > 0.3 * trunk)
    # Shoulder to wrist is about as long as hip to shoulder.
    reach = np.log(total / trunk / 1.3)
    score = found.arms + np.minimum(reach, -reach)
    score -= 0.5 * np.maximum(0, 1.1 - np.abs(aside[:, 0]) / (length(hips[0] - hips[1]) / 2))
    score -= 2 * np.maximum(0, 0.17 - np.abs(aside[:, 0]) / trunk)
    score -= 0.8 * np.abs(offsets[:, 0] @ np.cross(left, up)) / trunk
    score -= 2 * np.maximum(0, _branch_lengths(evidence)[found.joints[:, 0]] / total - 0.55)
    score += 0.15 * np.minimum(_branches(evidence)[found.joints[:, 2]], 3)
    pairs = [
        pair
        for pair in _pairs(evidence, found, np.where(possible, score, -np.inf), up)
        if np.prod((skeleton.heads[pair.joint(0)] - hips.mean(axis=0)) @ left) < 0
    ]
    return [
        pair for pair, worn in zip(pairs, _on_head(evidence, pairs, up), strict=True) if not worn
    ]


def _segments(evidence: Evidence, end: int) -> Iterator[tuple[int, float, float]]:
    """The bone at which a segment to this joint could start, its length, and a penalty."""
    skeleton = evidence.skeleton
    parent = skeleton.bones[end].parent
    if parent >= 0 and not evidence.carries_skin[parent]:
        return
    starts = [(parent, 0.0)] * (parent >= 0) + list(evidence.joins.get(end, {}).items())
    for first, cost in starts:
        path = [first]
        while len(path) < _MOST_SPLITS and evidence.previous[path[-1]] not in (NO_BONE, end, *path):
            path.append(evidence.previous[path[-1]])
        for count, start in enumerate(path):
            span = length(skeleton.heads[end] - skeleton.heads[start])
            if span > _SHORTEST_SEGMENT * evidence.size:
                penalty = cost + sum(_skipping(evidence, start, b, end, span) for b in path[:count])
                if count > 1 and evidence.halfway[path[:count]].all():
                    penalty = min(penalty, cost + 0.05)
                if penalty > _MOST_SEGMENT_COST:
                    break
                yield start, span, penalty


def _skipping(evidence: Evidence, start: int, bone: int, end: int, span: float) -> float:
    """The penalty for taking a bone to be a mere split in a segment."""
    heads, own = evidence.skeleton.heads, evidence.hints[bone]
    offset = heads[bone] - heads[start]
    along = float(offset @ (heads[end] - heads[start])) / span**2
    off_line = max(0.0, float(offset @ offset) / span**2 - along**2) ** 0.5
    cost = 3 * max(0.0, off_line - 0.015)
    if "twists" in own.kinds or (own.parts and own.key == evidence.hints[start].key):
        return cost / 4
    if min(abs(along), abs(1 - along)) < 0.02:
        return cost + 0.01
    # A split lies near the middle; a clavicle or a palm is much shorter than its neighbour.
    cost += 0.04 + 2 * min(0.15, max(0.0, abs(along - 0.5) - 0.1))
    if np.count_nonzero(evidence.carries_skin[evidence.skeleton.children[bone]]) > 2:
        cost += 0.1
    return cost + NAME_WORTH * bool(own.parts)


def _branch_lengths(evidence: Evidence) -> Floats:
    """(bones,): the length of bone between each one and the trunk: short for a shoulder."""
    skeleton = evidence.skeleton
    stems, sizes = (
        np.zeros(len(skeleton.bones)),
        skeleton.carries[:, evidence.deforming].sum(axis=1),
    )
    for index, bone in enumerate(skeleton.bones):
        # At the trunk, a chain's share of the bones jumps.
        if not evidence.loose[index] and sizes[bone.parent] < 1.5 * sizes[index] + 1:
            step = length(skeleton.heads[index] - skeleton.heads[bone.parent])
            stems[index] = stems[bone.parent] + step
    return stems


def _branches(evidence: Evidence) -> Ints:
    """(bones,): how many more ends than one hang below each bone, as fingers do."""
    ends = np.array([not children for children in evidence.skeleton.children])
    return np.asarray(evidence.skeleton.carries[:, ends].sum(axis=1) - 1)


def _foot_turn(evidence: Evidence, found: Candidates, up: Floats) -> Floats:
    """A bonus where the last bone juts out level, as a foot does and a skirt does not."""
    skeleton, skin = evidence.skeleton, evidence.skin
    bonus = np.zeros(len(skeleton.bones))
    for bone in np.unique(found.joints[:, 2]):
        below = skeleton.heads[
            skeleton.carries[bone] & (evidence.carries_skin | ~evidence.carries_skin[bone])
        ]
        if len(below) < 2 and evidence.skinned:
            below = skin.of(skeleton.carries[bone])
        if len(below):
            ahead = unit(below.mean(axis=0) - skeleton.heads[bone])
            bonus[bone] = 0.4 * min(0.5, length(across(ahead, up)))
    return np.asarray(bonus[found.joints[:, 2]])


def _pairs(evidence: Evidence, found: Candidates, score: Floats, up: Floats) -> list[Pair]:
    best = np.argsort(-score, kind="stable")[:_SHORTLIST]
    best = best[np.isfinite(score[best])]
    joints, lengths = found.joints[best], found.lengths[best]
    total, heights = lengths.sum(axis=1), evidence.skeleton.heads[joints[:, 0]] @ up
    unlike = np.abs(np.log(lengths[:, None] / lengths)).sum(axis=2)
    unlike += np.abs(heights[:, None] - heights) / total
    related = evidence.skeleton.carries[np.ix_(joints[:, 0], joints[:, 0])]
    shared = (joints[:, None, :, None] == joints[None, :, None, :]).any(axis=(2, 3))
    ends = evidence.skeleton.heads[joints[:, 2]]
    tops = evidence.skeleton.heads[joints[:, 0]]
    # Limbs that end at one point, or cross, are not a pair.
    twins = ((ends[:, None] - ends) * (tops[:, None] - tops)).sum(axis=2) < (0.02 * total) ** 2
    both = (score[best, None] + score[best]) / 2 - 1.5 * unlike
    rows, columns = np.nonzero(
        np.triu(~(related | related.T | shared | twins) & (unlike < _MOST_UNLIKE), 1)
    )
    limbs = [(int(a), int(b), int(c)) for a, b, c in joints]
    return [
        Pair((limbs[i], limbs[j]), float(both[i, j]), float(total[i] + total[j]) / 2)
        for i, j in sorted(zip(rows, columns, strict=True), key=lambda at: -both[at])[:_SHORTLIST]
    ]


def _stride(evidence: Evidence, pair: Pair, up: Floats) -> float:
    one, other = evidence.skeleton.heads[pair.joint(0)]
    return length(across(one - other, up))


def _on_head(evidence: Evidence, pairs: list[Pair], up: Floats) -> Mask:
    """Which pairs have a likely pair of arms just below them, so are plaits, ears or horns."""
    skeleton, heights = evidence.skeleton, evidence.skeleton.heads @ up / evidence.size
    forks = np.array([skeleton.common_ancestor(*pair.joint(0)) for pair in pairs], int)
    tops = heights[np.array([pair.joint(0) for pair in pairs], int).reshape(-1, 2)].mean(axis=1)
    scores, necks = np.array([pair.score for pair in pairs]), heights[forks, None] - tops
    rivals = (forks[:, None] != forks) & (scores > scores[:, None] - 0.6)
    below = (rivals & (necks > 0.03) & (necks < 0.18)).any(axis=1)
    return np.asarray(below & (forks >= 0) & (tops > heights[forks]))
