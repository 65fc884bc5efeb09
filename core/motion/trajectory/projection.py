"""Puts travel that is already timed onto the ground."""

import math

import numpy as np

from ...arrays import Floats
from ...math.planar import from_planar
from ..data.context import Context
from ..data.timeline import Timeline
from ..environment.ground import GroundQuery
from ..environment.ground_profile import SPACING, GroundProfile, ground_profile

_RIDING_PASSES = 2
"""Readings of moving ground: one finds where it is boarded, and the next where it is left."""


def extend_on_ground(
    context: Context,
    timeline: Timeline,
    place: Floats,
    heading: Floats,
    aimed: Floats | bool,
    cruise: float = 0.0,
) -> None:
    """Extend the trajectory by timed travel, whose first tick is the last one written."""
    trajectory, start = timeline.trajectory, timeline.now
    along = np.append(0, np.cumsum(np.abs(np.diff(place))))
    base, level = timeline.base, float(trajectory.point()[2])
    ground, spacing = profile_along(context, timeline, place, along, level)
    sample = np.rint(along[1:] / spacing).astype(int)
    for _ in range(_RIDING_PASSES if context.stage.movers else 0):
        base.update_base(from_planar(place[1:], ground.floor[sample]), start + 1)
        if later := base.grounds_along(sample, start + 1):
            ground, _ = profile_along(context, timeline, place, along, level, later)
    more = {"duck": ground.duck[sample], "climb": ground.climb[sample]}
    floor = ground.floor[sample]
    trajectory.extend(place[1:], floor, heading[1:], aimed=aimed, cruise=cruise, **more)
    holds = np.array(ground.footholds) * spacing + timeline.parameters.at(start).ankle_back
    trajectory.footholds += (
        start + np.interp(holds[holds < along[-1]], along, np.arange(len(along)))
    ).tolist()
    base.update_base(from_planar(place[1:], floor), start + 1)


def profile_along(
    context: Context,
    timeline: Timeline,
    place: Floats,
    along: Floats,
    level: float,
    later: dict[int, GroundQuery] | None = None,
) -> tuple[GroundProfile, float]:
    """The ground profile of an unevenly sampled line, and the spacing of its samples."""
    even = np.linspace(0, max(along[-1], 1e-6), math.ceil(along[-1] / SPACING) + 2)
    floor, line = timeline.base.ground(timeline.now), np.interp(even, along, place)
    return ground_profile(floor, context.body, line, level, {}, later), float(even[1])
