"""Which places a camera sees."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Mask
from ..math.vectors import Z, unit
from ..terrain.ground import Ground
from .spec import Area, View

_CHEST = 0.7
_NEAREST, _FOREGROUND, _FURTHEST = 1.6, 4.0, 22.0
"""Body heights from the camera. Past the second, people are spread ever more thinly."""
_INSIDE = 0.92
"""The share of the picture's width and height that is filled."""
_GOLDEN = 0.6180339887


def area_in_view(views: Sequence[View], height: float) -> Area:
    reach = _FURTHEST * height / 2
    middles = np.array([view.matrix[:3, 3] - reach * view.matrix[:3, 2] for view in views])
    return Area.between(middles.min(axis=0) - 1.2 * reach, middles.max(axis=0) + 1.2 * reach)


def in_view(views: Sequence[View], ground: Ground, places: Floats, height: float) -> Mask:
    """Whether someone on each of (n, 3) places has their chest in plain sight at some moment."""
    seen, chests = np.zeros(len(places), bool), places + _CHEST * height * Z
    for view in views:
        clip = (
            np.c_[chests, np.ones(len(chests))] @ (view.projection @ np.linalg.inv(view.matrix)).T
        )
        backs = view.matrix[:3, 3] - chests
        if view.projection[3, 3]:
            backs = np.outer(backs @ view.matrix[:3, 2], view.matrix[:3, 2])
        lengths = np.linalg.norm(backs, axis=1)
        framed = (np.abs(clip[:, :2]).max(axis=1) < _INSIDE * clip[:, 3]) & ~seen
        if len(rays := np.flatnonzero(framed & (lengths > _NEAREST * height))):
            free = ground.cast(chests[rays], unit(backs[rays]), float(lengths[rays].max()))[0]
            seen[rays] = free > lengths[rays]
    return seen


def spread_over_picture(
    views: Sequence[View], ground: Ground, places: Floats, height: float
) -> Floats:
    """Those in view, with fewer far away: even spacing would leave the foreground empty."""
    eyes = np.array([view.matrix[:3, 3] for view in views])
    distances = np.linalg.norm(places[:, None] - eyes, axis=-1).min(axis=1)
    shares = _FOREGROUND * height / np.maximum(distances, 1e-9)
    places = places[np.arange(len(places)) * _GOLDEN % 1 < shares]
    return np.asarray(places[in_view(views, ground, places, height)])
