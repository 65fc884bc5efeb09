"""Keeps a clip's shins apart where its steps cross, as in side steps and pivots."""

from dataclasses import replace

import numpy as np

from ..body import SIDES
from ..math.interpolation import smoothstep
from ..math.vectors import unit
from .clip import Clip, with_ankles

_APART = 0.115
"""Legs between the axes of two shins."""
_SHARES = np.linspace(0, 1, 6)[:, None, None]
_FREE, _SPREAD = 0.07, 0.09
"""Seconds after leaving the ground in which a foot comes free, and that a detour spreads over."""
_MOST_DETOURS = 6


def parted(clip: Clip, fps: float) -> Clip:
    """With a foot that is in the air taken round the other leg."""
    frames, down = np.arange(clip.frames + 1), clip.contacts()
    down[[0, -1]] |= not clip.loop
    between = np.abs(frames[:, None] - frames)
    between = np.minimum(between, clip.frames - between) if clip.loop else between
    aloft = np.array([np.where(own, between, np.inf).min(axis=1) for own in down.T])
    free, pose = smoothstep(aloft / fps, 0, _FREE), clip.pose
    for _ in range(_MOST_DETOURS):
        at = pose.positions()
        left, right = (at[f"shin.{s}"] * (1 - _SHARES) + at[f"foot.{s}"] * _SHARES for s in SIDES)
        ways = (left[:, None] - right).reshape(-1, len(frames), 3)
        ways = ways[np.linalg.norm(ways, axis=-1).argmin(axis=0), frames]
        short = (_APART * pose.body.leg - np.linalg.norm(ways, axis=1)) * free.max(axis=0)
        worst = int(short.argmax())
        if short[worst] < 0.003 * pose.body.leg:
            break
        side = int(free[:, worst].argmax())
        shares = free[side] * np.exp(-((between[worst] / fps / _SPREAD) ** 2))
        way = 1.3 * short[worst] * (1 - 2 * side) * unit(ways[worst] * [1, 1, 0])
        ankles = {one: at[f"foot.{one}"] for one in SIDES}
        ankles[SIDES[side]] += np.outer(shares, way)
        pose = with_ankles(pose, ankles, shares > 1e-4)
    return replace(clip, pose=pose)
