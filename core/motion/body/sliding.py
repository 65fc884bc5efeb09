"""Where a palm that is held on a surface goes as the body walks along it."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask
from ...math.filters import smooth
from ...math.planar import from_planar, to_planar
from ...math.vectors import across, unit
from ..data.context import Context
from ..data.gait import Gait
from ..data.goals import HandGoal
from ..data.timeline import Timeline
from ..environment.surfaces import nearest_on

_STILL = 0.01
"""Metres of travel under which a palm stays where it is."""
_PAST_THE_END = 0.12
"""Metres along a surface from the hand to its nearest point at which the surface has ended."""
_LEAST_FACING = 0.3
"""The cosine of the angle by which a surface may turn away before the palm leaves it."""
_NEAREST_PROBE = (0.08, 0.45)
_RAY_PROBE = (0.3, 0.7)
"""Metres: how far off the surface a search for it starts, and how far it looks."""
_OVER_RAIL = 0.3
"""Metres more for a surface that faces up."""
_STEADYING = 3
"""Ticks either way over which the facets of a surface are smoothed."""


class PalmOnSurface(NamedTuple):
    palm: Floats
    normal: Floats
    """(ticks, 3)."""
    lost: Mask
    """Where there is no surface under the hand."""


def sliding_palm(context: Context, timeline: Timeline, gait: Gait, goal: HandGoal) -> PalmOnSurface:
    count, origin = len(gait.ticks), timeline.trajectory.point(round(goal.contact))
    palm, normal = np.tile(goal.point, (count, 1)), np.tile(goal.normal, (count, 1))
    travelled = gait.travel.place - to_planar(origin)
    if not goal.slides or np.abs(travelled[gait.ticks > goal.contact]).max(initial=0) < _STILL:
        return PalmOnSurface(palm, normal, np.zeros(count, bool))
    wanted = palm + from_planar(travelled, gait.travel.floor - origin[2])
    found, normals = _projected(context, timeline, goal, wanted)
    # Past the end of a surface, its nearest point is no longer straight under the hand.
    aside = np.linalg.norm(across(found - wanted, normals), axis=1)
    lost = ~(aside < _PAST_THE_END) | ~(normals @ goal.normal > _LEAST_FACING)
    found[lost], normals[lost] = wanted[lost], goal.normal
    return PalmOnSurface(steadied(found), unit(steadied(normals)), lost)


def steadied(vectors: Floats, radius: int = _STEADYING) -> Floats:
    """(ticks, 3) smoothed over `radius` ticks either way."""
    return np.stack([smooth(axis, radius) for axis in vectors.T], axis=1)


def _projected(
    context: Context, timeline: Timeline, goal: HandGoal, wanted: Floats
) -> tuple[Floats, Floats]:
    if goal.surface is not None:
        off, reach = _NEAREST_PROBE
        # A rail starts to climb before the feet do, which would leave the search underneath it.
        above = _OVER_RAIL * max(goal.normal[2], 0)
        off, reach = off + above, reach + above
        probes = wanted + off * goal.normal
        found, normals = nearest_on(context.space, goal.surface, probes, reach)
        # A point on an edge comes with the normal of either face, of which one looks away.
        in_view = unit(np.nan_to_num(probes - found)) @ goal.normal > _LEAST_FACING
        normals[in_view & (normals @ goal.normal <= _LEAST_FACING)] = goal.normal
        return found, normals
    off, reach = _RAY_PROBE
    origins, inward = wanted + off * goal.normal, np.tile(-goal.normal, (len(wanted), 1))
    distances, normals = timeline.base.ground(goal.contact).cast(origins, inward, reach)
    return origins + inward * np.where(np.isfinite(distances), distances, np.nan)[:, None], normals
