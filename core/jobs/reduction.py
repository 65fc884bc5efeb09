"""Key reduction: the few Bézier keys that stay within a bound of every baked frame."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..body import REFERENCE_LEG, SIDES
from ..math.interpolation import hermite
from ..result import Motion
from ..rig.channels import Channel, Channels
from ..stage import Stage
from .recording import frame_at

PLANTED = 0.002
"""Metres that all the errors together may move a planted foot; less on a small body."""
SWINGING = 4
"""The tolerance of a foot in the air, as a multiple of PLANTED."""
FREE = math.radians(0.25)
"""The angular tolerance, in radians, of each bone that carries no foot."""
TOUCHING = 0.2
"""The factor on FREE while a hand rests on something."""


@dataclass(frozen=True, eq=False)
class Reduced:
    """Which keys to keep, and their tangents. Both are (moving channels, frames)."""

    keep: Mask
    slopes: Floats
    """Of each key's handles, in value per frame."""


def reduce_keys(
    channels: Channels, motion: Motion, stage: Stage, carries: Mapping[str, str], scale: float
) -> Reduced:
    """Choose the keys. The components of one property keep the same frames.

    `carries` gives the sides, `L`, `R` or `LR`, of the feet that a bone can move, and `scale` the
    scene units in one unit of a bone's location.
    """
    properties: dict[tuple[str | None, str], int] = {}
    groups = [properties.setdefault(channel[:2], len(properties)) for channel in channels.moving]
    moves = np.bincount(groups, np.ptp(channels.values, axis=1)) > 0
    feet = [carries.get(bone, "") if bone else "LR" for bone, _ in properties]
    # Errors along a leg add up at worst, so each property that moves gets an equal share.
    shares = max(1, *(moves[[side in sides for sides in feet]].sum() for side in SIDES))
    body = motion.pose.body
    share = PLANTED * min(1 / stage.unit_scale, body.leg / REFERENCE_LEG) / shares
    lever = body.leg + math.hypot(max(body.ankle_height), body.tip)
    allowed = {"": FREE * lever * np.where(_touching(motion, stage), TOUCHING, 1)}
    for sides, columns in (("L", [0]), ("R", [1]), ("LR", [0, 1])):
        down = np.convolve(motion.contacts[:, columns].any(axis=1), [1, 1, 1])[1:-1] > 0
        allowed[sides] = share * np.where(down, 1, SWINGING)
    gain = np.array([_sensitivity(channel, lever, scale) for channel in channels.moving])
    slopes = np.zeros_like(channels.values)
    if len(motion.frames) > 1:
        slopes = np.gradient(channels.values, axis=1)
    bounds = np.array([allowed[sides] for sides in feet])
    keep = _fit(channels.values * gain[:, None], slopes * gain[:, None], np.array(groups), bounds)
    return Reduced(keep, slopes)


def _sensitivity(channel: Channel, lever: float, scale: float) -> float:
    """How far a foot can move for a unit change of this channel."""
    if channel.property == "location":
        return scale if channel.bone else 1.0
    # A quaternion holds half its angle. Three Euler errors, or an axis's, can also add up to twice.
    return 2 * lever


def _touching(motion: Motion, stage: Stage) -> Mask:
    hands = np.zeros(len(motion.frames), int)
    for event in motion.events:
        if event.kind in ("touch", "release"):
            step = 1 if event.kind == "touch" else -1
            hands += step * (motion.frames >= frame_at(event.time, stage) - step)
    return hands > 0


def _fit(values: Floats, slopes: Floats, groups: Ints, bounds: Floats) -> Mask:
    """Start from the end keys, and split each span that is out of tolerance at its worst frame."""
    keep = np.zeros(values.shape, bool)
    for group, bound in enumerate(bounds):
        rows = groups == group
        keep[rows] = _fit_one(values[rows], slopes[rows], bound)
    return keep


def _fit_one(values: Floats, slopes: Floats, bound: Floats) -> Mask:
    keep = np.zeros(len(bound), bool)
    keep[[0, -1]] = True
    frames = np.arange(len(bound) - 1)
    while len(frames):
        keys = np.flatnonzero(keep)
        spans = np.cumsum(keep[:-1]) - 1
        curve = _evaluate(values, slopes, keys[spans], keys[spans + 1], frames)
        excess = np.linalg.norm(curve - values[:, :-1], axis=0) / bound[:-1]
        worst = np.maximum.reduceat(excess, keys[:-1])[spans]
        added = (excess == worst) & (excess > 1)
        if not added.any():
            break
        keep[:-1] |= added
        # Splitting long spans in the middle too keeps the rounds few, however long the shot.
        long = (worst > 1) & (keys[spans + 1] - keys[spans] > 256)
        keep[(keys[spans] + keys[spans + 1])[long] // 2] = True
    return keep


def _evaluate(values: Floats, slopes: Floats, start: Ints, end: Ints, frames: Ints) -> Floats:
    """Evaluate Bézier spans as Blender does, with handles a third of the span long."""
    width = end - start
    leaving, arriving = slopes[:, start] * width, slopes[:, end] * width
    share = (frames - start) / width
    return np.asarray(hermite(share, values[:, start], leaving, values[:, end], arriving))


def handles(points: Floats, slopes: Floats) -> tuple[Floats, Floats]:
    """The left and right handles, (keys, 2), of keys at (keys, 2) frames and values."""
    thirds = np.pad(np.diff(points[:, 0]), 1, constant_values=1)[:, None] / 3
    along = np.column_stack([np.ones_like(slopes), slopes])
    return points - along * thirds[:-1], points + along * thirds[1:]
