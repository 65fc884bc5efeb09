"""Find arms and legs: three joints that span two long, straight segments, twice over.

Every candidate gets a score in which 1 is worth about as much as a limb e times as long.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from .figure import Figure
from .roles import ARM, LEG
from .rotations import TINY, across, length, unit

Limb = tuple[int, int, int]
NAME_WORTH = 0.3
_MOST_SPLITS = 6
_SHORTLIST = 60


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


def candidates(figure: Figure) -> Candidates:
    """List and score the chains."""
    above = [list(_segments(figure, bone)) for bone in range(len(figure.skeleton.bones))]
    rows = [
        (top, middle, end, upper, lower, cost + more)
        for end, segments in enumerate(above)
        for middle, lower, cost in segments
        for top, upper, more in above[middle]
        if 0.4 < lower / upper < 2.2 and top != end and cost + more < 1.2
    ]
    table = np.array(rows).reshape(-1, 6)
    joints, lengths = table[:, :3].astype(int), table[:, 3:5]
    steps = np.diff(figure.skeleton.heads[joints], axis=1) / lengths[..., None]
    bend = np.arccos(np.clip((steps[:, 0] * steps[:, 1]).sum(axis=1), -1, 1))
    uneven = np.maximum(0, np.abs(np.log(lengths[:, 1] / lengths[:, 0])) - 0.15)
    shape = -table[:, 5] - 0.8 * uneven - 0.6 * ~figure.bearing[joints[:, 2]]
    shape += 0.02 * figure.fleshed[joints].sum(axis=1)

    def names(parts: tuple[str, ...]) -> Floats:
        votes = [figure.named(part)[joints[:, level]] for level, part in enumerate(parts)]
        return np.asarray(NAME_WORTH * np.sum(votes, axis=0))

    legs = shape + names(LEG) - np.maximum(0, bend - 0.4)
    return Candidates(joints, lengths, legs, shape + names(ARM) - 0.4 * np.maximum(0, bend - 0.5))


def find_legs(figure: Figure, found: Candidates, up: Floats) -> list[Pair]:
    """The likeliest pairs of legs for a figure that stands this way up, best first."""
    skeleton, total = figure.skeleton, found.lengths.sum(axis=1)
    heights = skeleton.heads @ up
    hip, knee, ankle = heights[found.joints].T
    down = (hip - ankle > 0.6 * total) & (hip > knee) & (knee > ankle)
    if not down.any():
        return []
    lowest = np.where(skeleton.carries, heights, np.inf).min(axis=1)[found.joints[:, 2]]
    floor = lowest[down & (found.legs >= min(found.legs[down].max(), 0) - 0.7)].min()
    score = found.legs + np.log(total / figure.size)
    score -= 6 * np.maximum(0, lowest - floor) / figure.size
    score += _foot_turn(figure, found, up)
    # Long hair has the shape of legs, but there is no body above it.
    top = np.quantile(heights[figure.fleshed], 0.97)
    score -= 5 * np.maximum(0, (hip - floor) / max(top - floor, TINY) - 0.7)
    middle = np.median(skeleton.heads[figure.fleshed], axis=0)
    score -= (
        0.8
        * np.linalg.norm(across(skeleton.heads[found.joints[:, 1]] - middle, up), axis=1)
        / (figure.size)
    )
    pairs = _pairs(figure, found, np.where(down, score, -np.inf), up)
    # Of the many readings of one pair of chains, the best is enough.
    distinct: dict[frozenset[int], Pair] = {}
    for pair in (p for p in pairs if _stride(figure, p, up) > 0.03 * p.length):
        distinct.setdefault(frozenset(pair.joint(2)), pair)
    return list(distinct.values())


def find_arms(figure: Figure, found: Candidates, up: Floats, legs: Pair) -> list[Pair]:
    """The likeliest pairs of arms above these legs, best first."""
    skeleton, total = figure.skeleton, found.lengths.sum(axis=1)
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
    score -= 2 * np.maximum(0, _stems(figure)[found.joints[:, 0]] / total - 0.55)
    score += 0.15 * np.minimum(_branches(figure)[found.joints[:, 2]], 3)
    pairs = [
        pair
        for pair in _pairs(figure, found, np.where(possible, score, -np.inf), up)
        if np.prod((skeleton.heads[pair.joint(0)] - hips.mean(axis=0)) @ left) < 0
    ]
    return [pair for pair, worn in zip(pairs, _on_head(figure, pairs, up), strict=True) if not worn]


def _segments(figure: Figure, end: int) -> Iterator[tuple[int, float, float]]:
    """The bone at which a segment to this joint could start, its length, and a penalty."""
    skeleton = figure.skeleton
    parent = skeleton.bones[end].parent
    if parent >= 0 and not figure.bearing[parent]:
        return
    starts = [(parent, 0.0)] * (parent >= 0) + list(figure.joins.get(end, {}).items())
    for first, cost in starts:
        path = [first, *skeleton.ancestors(first)][:_MOST_SPLITS]
        for count, start in enumerate(path):
            span = length(skeleton.heads[end] - skeleton.heads[start])
            if span > 0.03 * figure.size:
                penalty = cost + sum(_skipping(figure, start, b, end, span) for b in path[:count])
                if penalty > 1.5:
                    break
                yield start, span, penalty


def _skipping(figure: Figure, start: int, bone: int, end: int, span: float) -> float:
    """The penalty for taking a bone to be a mere split in a segment."""
    heads, own = figure.skeleton.heads, figure.hints[bone]
    offset = heads[bone] - heads[start]
    along = float(offset @ (heads[end] - heads[start])) / span**2
    off_line = max(0.0, float(offset @ offset) / span**2 - along**2) ** 0.5
    cost = 3 * max(0.0, off_line - 0.015)
    if "twists" in own.kinds or (own.parts and own.key == figure.hints[start].key):
        return cost / 4
    if min(abs(along), abs(1 - along)) < 0.02:
        return cost + 0.01
    # A split lies near the middle; a clavicle or a palm is much shorter than its neighbour.
    cost += 0.04 + 2 * min(0.15, max(0.0, abs(along - 0.5) - 0.1))
    if np.count_nonzero(figure.bearing[figure.skeleton.children[bone]]) > 2:
        cost += 0.1
    return cost + NAME_WORTH * bool(own.parts)


def _stems(figure: Figure) -> Floats:
    """(bones,): the length of bone between each one and the trunk: short for a shoulder."""
    skeleton = figure.skeleton
    stems, sizes = np.zeros(len(skeleton.bones)), skeleton.carries[:, figure.fleshed].sum(axis=1)
    for index, bone in enumerate(skeleton.bones):
        # At the trunk, a chain's share of the bones jumps.
        if not figure.loose[index] and sizes[bone.parent] < 1.5 * sizes[index] + 1:
            step = length(skeleton.heads[index] - skeleton.heads[bone.parent])
            stems[index] = stems[bone.parent] + step
    return stems


def _branches(figure: Figure) -> Ints:
    """(bones,): how many more ends than one hang below each bone, as fingers do."""
    ends = np.array([not children for children in figure.skeleton.children])
    return np.asarray(figure.skeleton.carries[:, ends].sum(axis=1) - 1)


def _foot_turn(figure: Figure, found: Candidates, up: Floats) -> Floats:
    """A bonus where the last bone juts out level, as a foot does and a skirt does not."""
    skeleton, skin = figure.skeleton, figure.skin
    bonus = np.zeros(len(skeleton.bones))
    for bone in np.unique(found.joints[:, 2]):
        below = skeleton.heads[skeleton.carries[bone] & (figure.bearing | ~figure.bearing[bone])]
        if len(below) < 2 and figure.skinned:
            below = skin.of(skeleton.carries[bone])
        if len(below):
            ahead = unit(below.mean(axis=0) - skeleton.heads[bone])
            bonus[bone] = 0.4 * min(0.5, length(across(ahead, up)))
    return np.asarray(bonus[found.joints[:, 2]])


def _pairs(figure: Figure, found: Candidates, score: Floats, up: Floats) -> list[Pair]:
    best = np.argsort(-score, kind="stable")[:_SHORTLIST]
    best = best[np.isfinite(score[best])]
    joints, lengths = found.joints[best], found.lengths[best]
    total, heights = lengths.sum(axis=1), figure.skeleton.heads[joints[:, 0]] @ up
    unlike = np.abs(np.log(lengths[:, None] / lengths)).sum(axis=2)
    unlike += np.abs(heights[:, None] - heights) / total
    related = figure.skeleton.carries[np.ix_(joints[:, 0], joints[:, 0])]
    shared = (joints[:, None, :, None] == joints[None, :, None, :]).any(axis=(2, 3))
    ends = figure.skeleton.heads[joints[:, 2]]
    tops = figure.skeleton.heads[joints[:, 0]]
    # Limbs that end at one point, or cross, are not a pair.
    twins = ((ends[:, None] - ends) * (tops[:, None] - tops)).sum(axis=2) < (0.02 * total) ** 2
    both = (score[best, None] + score[best]) / 2 - 1.5 * unlike
    rows, columns = np.nonzero(np.triu(~(related | related.T | shared | twins) & (unlike < 0.5), 1))
    limbs = [(int(a), int(b), int(c)) for a, b, c in joints]
    return [
        Pair((limbs[i], limbs[j]), float(both[i, j]), float(total[i] + total[j]) / 2)
        for i, j in sorted(zip(rows, columns, strict=True), key=lambda at: -both[at])[:_SHORTLIST]
    ]


def _stride(figure: Figure, pair: Pair, up: Floats) -> float:
    one, other = figure.skeleton.heads[pair.joint(0)]
    return length(across(one - other, up))


def _on_head(figure: Figure, pairs: list[Pair], up: Floats) -> Mask:
    """Which pairs have fair arms a neck's length below them, and so are plaits, ears or horns."""
    skeleton, heights = figure.skeleton, figure.skeleton.heads @ up / figure.size
    forks = np.array([skeleton.common_ancestor(*pair.joint(0)) for pair in pairs], int)
    tops = heights[np.array([pair.joint(0) for pair in pairs], int).reshape(-1, 2)].mean(axis=1)
    scores, necks = np.array([pair.score for pair in pairs]), heights[forks, None] - tops
    rivals = (forks[:, None] != forks) & (scores > scores[:, None] - 0.6)
    below = (rivals & (necks > 0.03) & (necks < 0.18)).any(axis=1)
    return np.asarray(below & (forks >= 0) & (tops > heights[forks]))
