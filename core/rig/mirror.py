"""Find a bone's counterpart on the other side."""

import re

import numpy as np

from .skeleton import Skeleton

_SIDES = [("Left", "Right"), ("left", "right"), ("LEFT", "RIGHT"), ("左", "右"), "LR", "lr"]
_MOST_ASYMMETRY = 0.06
"""In figure sizes: how far from its mirror image a counterpart may be."""


def mirrored(skeleton: Skeleton, name: str) -> str | None:
    """By name if the names have sides, and otherwise by place."""
    for one, other in ((pair[i], pair[1 - i]) for pair in _SIDES for i in (0, 1)):
        alone = one if len(one) > 1 or not one.isascii() else f"(?<![a-z]){one}(?![a-z])"
        for found in re.finditer(alone, name):
            if (swapped := name[: found.start()] + other + name[found.end() :]) in skeleton.index:
                return swapped
    return _by_place(skeleton, skeleton.index[name]) if name in skeleton.index else None


def _by_place(skeleton: Skeleton, bone: int) -> str | None:
    heads = skeleton.heads - np.median(skeleton.heads, axis=0)
    sample = heads[:: 1 + len(heads) // 200]
    size = float(np.ptp(heads, axis=0).max())
    normals = np.concatenate([np.eye(3), np.linalg.eigh(np.cov(heads.T, bias=True))[1].T])
    # A flat figure is its own reflection in its own plane, so a mirror must part the bones.
    normals = normals[np.ptp(heads @ normals.T, axis=0) > 0.2 * size]
    if not len(normals):
        return None
    middles = np.mean(heads @ normals.T, axis=0)
    mirrors = [
        heads - 2 * np.outer(heads @ n - m, n) for n, m in zip(normals, middles, strict=True)
    ]
    errors = [np.linalg.norm(sample[:, None] - m, axis=2).min(axis=1).mean() for m in mirrors]
    depths = skeleton.carries.sum(axis=0)
    apart = np.linalg.norm(heads - mirrors[int(np.argmin(errors))][bone], axis=1) / size
    other = int((apart + 0.002 * np.abs(depths - depths[bone])).argmin())
    return skeleton.names[other] if other != bone and apart[other] < _MOST_ASYMMETRY else None
