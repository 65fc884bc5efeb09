"""Find the bones that spread a twist along a limb."""

import numpy as np

from ..math.vectors import across, length, unit
from .anatomy import Anatomy

_MOST_TWIST = 0.85
"""The largest share of a joint's twist that a twist bone takes."""
_MOST_ASIDE = 0.15
"""In segments: how far off the limb a bone named for twisting may lie."""


def twist_bones(anatomy: Anatomy, role: str, following: str) -> dict[int, float]:
    """The twist bones of one segment, in line or beside it, with how far along each acts."""
    evidence, skeleton = anatomy.evidence, anatomy.skeleton
    start, end = anatomy.roles[role], anatomy.roles[following]
    span = skeleton.heads[end] - skeleton.heads[start]
    way, size = unit(span), length(span)
    found = {}
    for bone in np.flatnonzero(anatomy.bones_of(role) & evidence.deforming).tolist():
        offset, kinds = (
            (skeleton.heads[bone] - skeleton.heads[start]) / size,
            evidence.hints[bone].kinds,
        )
        along, aside = float(offset @ way), length(across(offset, way))
        in_line = skeleton.carries[bone, end]
        if bone == start or (not in_line and skeleton.bones[bone].constraints):
            continue
        if "twists" in kinds:
            likely = aside < _MOST_ASIDE and -0.05 < along < 1.05
        else:
            likely = "decoys" not in kinds and aside < (0.1 if in_line else 0.02)
            likely &= 0.15 < along < 0.85
        if likely:
            skin = evidence.skin.vertices[evidence.skin.owners == bone] - skeleton.heads[start]
            along = float(np.median(skin @ way)) / size if len(skin) >= 4 else along
            found[bone] = float(np.clip(along, 0, _MOST_TWIST))
    return found
