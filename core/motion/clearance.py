"""How low a swinging foot may go over the ground that it passes."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .actor import Actor
from .space import raised
from .stance import Foot

_BERTH = 0.02
"""Metres kept ahead of the toes and behind the heel."""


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
    turn = np.exp(1j * foot.pitch)
    toe_joint = (ball + 1j * (joint - ankle)) * turn
    toes = turn * np.exp(1j * foot.toe)
    heel = (-body.heel - berth - 1j * ankle) * turn
    tip = toe_joint + (body.tip - ball + berth * limbs.has_toes - 1j * joint) * toes
    points = np.array([heel, toe_joint - 1j * joint * toes, tip])
    offsets, rises = foot.sole.offset(points.real, points.imag)
    if actor.world.floor(0).is_level:
        return np.asarray(passage.levels[0] - rises)
    return np.asarray(_ground_under(actor, foot.place + offsets, passage) - rises)


def _ground_under(actor: Actor, places: Floats, passage: Passage) -> Floats:
    lower, upper = passage.levels.min(axis=0), passage.levels.max(axis=0)
    above = 0.85 * passage.probe_height
    points, found = raised(places, upper + above), np.empty(places.shape)
    depth = above + float((upper - lower).max()) + 0.2
    # Where ground moves, each swing sees it as it lies when that foot lands.
    moments = np.maximum(passage.landing, 0) * bool(actor.world.stage.movers)
    for moment in np.unique(moments):
        group = moments == moment
        heights = actor.world.floor(moment).heights(points[:, group].reshape(-1, 3), depth)
        found[:, group] = heights.reshape(3, -1)
    return np.where(np.isnan(found), lower - 1, found)
