"""Twos and threes. They are planned as one wide walker, and go abreast where there is room."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..math.filters import running_max, smooth
from ..math.interpolation import smoothstep
from ..math.planar import from_planar
from .lanes import LANES
from .timed_path import TimedPath
from .walk import SAMPLE, Walk

_ABREAST, _IN_FILE, _FORMING = 0.72, 0.8, 1.6
"""Metres between companions side by side and in single file, and for the change between them."""
_BY_THE_WALL = 12.0
"""What a lane costs that leaves a companion no room."""


def half_width(count: int) -> float:
    """Metres from the middle of a party to its outer members."""
    return _ABREAST * (count - 1) / 2


def widened(path: TimedPath, count: int) -> TimedPath:
    """With the lanes dear in which a party would not fit."""
    if count == 1:
        return path
    left, right = path.edges.T
    lack = np.maximum(LANES - left[:, None], right[:, None] - LANES) + half_width(count)
    costs = path.lane_costs + _BY_THE_WALL * np.maximum(lack, 0)
    return replace(path, lane_costs=(costs - costs.min(axis=1, keepdims=True)).astype("f"))


def formation(walk: Walk, count: int) -> list[Floats]:
    """Each member's (frames, 3) places."""
    left, right = walk.path.edges.T
    tight = np.interp(walk.way, walk.walked, left - right) < 2 * half_width(count)
    reach = round(_FORMING / SAMPLE)
    narrow = smooth(running_max(tight, reach + round(_IN_FILE / SAMPLE)).astype(float), reach)
    walked = walk.of(walk.walked)
    narrow = np.interp(walked, walk.way, narrow)
    # The line that they form has no front. Where they turn back, each turns on the spot.
    line = smooth(walk.of(walk.path.left) ** 2, round(1.5 * walk.env.rate))
    across = np.exp(0.5j * smooth(np.unwrap(np.angle(line)), round(walk.env.rate)))
    members = []
    for rank in np.arange(count) - (count - 1) / 2:
        # They fall behind one another before they close in.
        along = walked - rank * _IN_FILE * smoothstep(narrow, 0, 0.6)
        places = walk.places(np.interp(along, walk.walked, np.arange(len(walk.path))))
        aside = rank * _ABREAST * (1 - smoothstep(narrow, 0.4, 1))
        members.append(places + from_planar(across * aside, 0.0))
    return members
