"""How low a swinging foot may go over the ground that it passes."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..terrain.growing import run_starts
from .actor import Actor
from .feelers import feel
from .floor import Floor
from .signals import mix, turn_by
from .space import raised
from .stance import Foot
from .survey import SHIN, STEP

_BERTH = 0.02
"""Metres kept ahead of the toes and behind the heel."""
_LONG_TOES = 0.15
"""Toes that a nosing could come between the ends of."""
_HURDLE = 0.06
"""Metres on each side of a thin obstacle at which a foot must be above it."""


@dataclass(frozen=True, eq=False)
class Passage:
    """Samples of some swings, each swing's in order and together."""

    side: Ints
    landing: Floats
    """The tick on which each sample's swing ends."""
    levels: Floats
    """(2, samples): the heights of the prints left and made for."""
    free: Floats
    """0 at both ends of a swing, and 1 once the foot is well away."""
    probe_height: float


def touching_heights(actor: Actor, foot: Foot, passage: Passage) -> Floats:
    """(3, samples): the ankle heights at which the heel, the ball and the toes meet the ground."""
    body, limbs, berth = actor.body, actor.limbs, _BERTH * passage.free
    ball, joint, ankle = (
        part[passage.side, 0] for part in (limbs.ball, limbs.ball_height, limbs.ankle)
    )
    # Points are ahead + i·up of the ankle, in the foot's own plane.
    turn = turn_by(foot.pitch)
    toe_joint = (ball + 1j * (joint - ankle)) * turn
    toes = turn * turn_by(foot.toe)
    heel = (-body.heel - berth - 1j * ankle) * turn
    tip = toe_joint + (body.tip - ball + berth * limbs.has_toes - 1j * joint) * toes
    points = np.array([heel, toe_joint - 1j * joint * toes, tip])
    if body.tip - limbs.ball.mean() > _LONG_TOES:
        points = np.vstack([points, mix(points[1], points[2], np.array([[0.35], [0.7]]))])
    offsets, rises = foot.sole.offset(points.real, points.imag)
    if actor.world.floor(0).is_flat:
        return np.asarray(passage.levels[0] - rises[:3])
    heights = _ground_under(actor, foot.place + offsets, passage) - rises
    return np.vstack([heights[:2], heights[2:].max(axis=0)])


def _ground_under(actor: Actor, places: Floats, passage: Passage) -> Floats:
    lower, upper = passage.levels.min(axis=0), passage.levels.max(axis=0)
    above = 0.85 * passage.probe_height
    points, found = raised(places, upper + above), np.empty(places.shape)
    depth = above + float((upper - lower).max()) + 0.2
    # Where ground moves, each swing sees it as it lies when that foot lands.
    moments = np.maximum(passage.landing, 0) * bool(actor.world.stage.movers)
    for moment in np.unique(moments):
        group = moments == moment
        floor = actor.world.floor(moment)
        heights = floor.heights(points[:, group].reshape(-1, 3), depth).reshape(len(places), -1)
        hurdles = _hurdles(
            floor, places[:, group], upper[group], passage.landing[group], passage.side[group]
        )
        found[:, group] = np.fmax(heights, hurdles)
    return np.where(np.isnan(found), lower - 1, found)


def _hurdles(floor: Floor, places: Floats, upper: Floats, landing: Floats, side: Ints) -> Floats:
    """(points, samples): the top of what a swing passes over, for as long as it is over it.

    Points of the sole are a few centimetres apart on successive ticks, and would miss a board.
    """
    firsts = run_starts(2 * landing + side)
    lasts = np.append(firsts[1:], len(side)) - 1
    starts, ends = places[1, firsts], places[1, lasts]
    met, shares, tops = feel(
        floor, raised(starts, upper[firsts] + SHIN), raised(ends, upper[firsts] + SHIN), STEP - SHIN
    )
    found = np.full(places.shape, np.nan)
    for swing, share, top in zip(met, shares, tops, strict=True):
        span, way = slice(firsts[swing], lasts[swing] + 1), ends[swing] - starts[swing]
        past = ((places[:, span] - starts[swing]) / way).real * abs(way) - share * abs(way)
        over = np.abs(past) < _HURDLE
        over[1] |= (past.max(axis=0) > 0) & (past.min(axis=0) < 0) & ~over.any(axis=0)
        found[:, span] = np.where(over, upper[span] + SHIN + top, np.nan)
    return found
