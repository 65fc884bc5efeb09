"""Find the bones that spread a twist along a limb."""

import numpy as np

from .anatomy import Anatomy
from .rotations import across, length, unit


def twist_bones(anatomy: Anatomy, role: str, following: str) -> dict[int, float]:
    """The twist bones of one segment, in line or beside it, with how far along each acts."""
    figure, skeleton = anatomy.figure, anatomy.skeleton
    start, end = anatomy.roles[role], anatomy.roles[following]
    span = skeleton.heads[end] - skeleton.heads[start]
    way, size = unit(span), length(span)
    found = {}
    for bone in np.flatnonzero(anatomy.bones_of(role) & figure.fleshed).tolist():
        offset, kinds = (
            (skeleton.heads[bone] - skeleton.heads[start]) / size,
            figure.hints[bone].kinds,
        )
        along, aside = float(offset @ way), length(across(offset, way))
        in_line = skeleton.carries[bone, end]
        if bone == start or (not in_line and skeleton.bones[bone].constraints):
            continue
        if "twists" in kinds:
            likely = aside < 0.15 and -0.05 < along < 1.05
        else:
            likely = "decoys" not in kinds and aside < (0.1 if in_line else 0.02)
            likely &= 0.15 < along < 0.85
        if likely:
            skin = figure.skin.vertices[figure.skin.owners == bone] - skeleton.heads[start]
            along = float(np.median(skin @ way)) / size if len(skin) >= 4 else along
            found[bone] = float(np.clip(along, 0, 0.85))
    return found
