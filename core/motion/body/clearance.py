"""How low a swinging foot may go over the ground that it passes."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...math.interpolation import lerp
from ...math.planar import from_planar, phasor
from ...terrain.indexing import run_starts
from ..data.context import Context
from ..data.timeline import Timeline
from ..environment.ground import GroundQuery
from ..environment.ground_profile import SHIN, STEP
from ..environment.probes import probe_obstacles
from .stance import Foot

_MARGIN = 0.02  # Metres kept ahead of the toes and behind the heel.
_LONG_TOES = 0.15  # Metres. A nosing could fit between the ends of longer toes,
_TOE_PROBES = np.array([[0.35], [0.7]])  # so those are also probed at these shares.
_HURDLE = 0.06  # Metres on each side of a thin obstacle at which a foot must be above it.
_PROBE_SHARE, _PROBE_DEPTH = 0.85, 0.2  # Rays: share of `probe_height` above, and metres below.


@dataclass(frozen=True, eq=False)
class SwingSamples:
    """Samples of some swings, each swing's in order and together."""

    side: Ints
    landing: Floats
    """The tick on which each sample's swing ends."""
    levels: Floats
    """(2, samples): the heights of the footsteps at its start and end."""
    free: Floats
    """0 at both ends of a swing, and 1 once the foot is well away."""
    probe_height: Floats | float


def touching_heights(
    context: Context, timeline: Timeline, foot: Foot, samples: SwingSamples
) -> Floats:
    """(3, samples): the ankle heights at which the heel, the ball and the toes meet the ground."""
    body, limbs, margin = context.body, context.limbs, _MARGIN * samples.free
    ball, joint, ankle = (
        part[samples.side, 0] for part in (limbs.ball, limbs.ball_height, limbs.ankle)
    )
    # Points are ahead + i·up of the ankle, in the foot's own plane.
    turn = phasor(foot.pitch)
    toe_joint = (ball + 1j * (joint - ankle)) * turn
    toes = turn * phasor(foot.toe)
    heel = (-body.heel - margin - 1j * ankle) * turn
    tip = toe_joint + (body.tip - ball + margin * limbs.has_toes - 1j * joint) * toes
    points = np.array([heel, toe_joint - 1j * joint * toes, tip])
    if body.tip - limbs.ball.mean() > _LONG_TOES:
        points = np.vstack([points, lerp(points[1], points[2], _TOE_PROBES)])
    offsets, rises = foot.sole.offset(points.real, points.imag)
    if timeline.base.ground(0).is_flat:
        return np.asarray(samples.levels[0] - rises[:3])
    heights = _ground_under(context, timeline, foot.place + offsets, samples) - rises
    return np.vstack([heights[:2], heights[2:].max(axis=0)])


def _ground_under(
    context: Context, timeline: Timeline, places: Floats, samples: SwingSamples
) -> Floats:
    lower, upper = samples.levels.min(axis=0), samples.levels.max(axis=0)
    above = _PROBE_SHARE * samples.probe_height
    points, found = from_planar(places, upper + above), np.empty(places.shape)
    deepest = lower - _PROBE_DEPTH
    depth = float(np.max(points[..., 2] - deepest))
    # Where ground moves, each swing sees it as it lies when that foot lands.
    moments = np.maximum(samples.landing, 0) * bool(context.stage.movers)
    for moment in np.unique(moments):
        group = moments == moment
        floor = timeline.base.ground(moment)
        heights = floor.heights(points[:, group].reshape(-1, 3), depth).reshape(len(places), -1)
        hurdles = _hurdles(
            floor, places[:, group], upper[group], samples.landing[group], samples.side[group]
        )
        found[:, group] = np.fmax(heights, hurdles)
    return np.where(found >= deepest, found, lower - 1)


def _hurdles(
    floor: GroundQuery, places: Floats, upper: Floats, landing: Floats, side: Ints
) -> Floats:
    """(points, samples): the top of what a swing passes over, for as long as it is over it.

    Points of the sole are a few centimetres apart on successive ticks, and would miss a board.
    """
    firsts = run_starts(2 * landing + side)
    lasts = np.append(firsts[1:], len(side)) - 1
    starts, ends = places[1, firsts], places[1, lasts]
    rays = (from_planar(end, upper[firsts] + SHIN) for end in (starts, ends))
    met, shares, tops = probe_obstacles(floor, next(rays), next(rays), STEP - SHIN)
    found = np.full(places.shape, np.nan)
    for swing, share, top in zip(met, shares, tops, strict=True):
        span, way = slice(firsts[swing], lasts[swing] + 1), ends[swing] - starts[swing]
        past = ((places[:, span] - starts[swing]) / way).real * abs(way) - share * abs(way)
        over = np.abs(past) < _HURDLE
        over[1] |= (past.max(axis=0) > 0) & (past.min(axis=0) < 0) & ~over.any(axis=0)
        found[:, span] = np.where(over, upper[span] + SHIN + top, np.nan)
    return found
