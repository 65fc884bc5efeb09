"""When each foot of a mean stride lands, lifts and hops. Times are shares of the stride."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..body import Body
from ..capture.contacts import runs
from ..errors import InputError
from ..motion.data.kinematics import Limbs, Sole, ankle_from_ball
from ..motion.strides.curves import POINTS
from ..styles.tables import SIDE_NAMES
from .cycles import MeanStride

_SELDOM = 0.3
"""A foot that is down in fewer strides than this, at every moment, is never planted."""
_SLACK, _SLACK_PER_PITCH = 0.018, 0.02
"""Metres that an ankle may be from where a planted foot would hold it, and more for each radian."""
_SHORTEST_HOP = (0.12, 0.05)
"""Metres that it covers, and the share of the stride that the foot then stays."""
_DOUBLE_SUPPORT, _EARLIER = 0.04, 0.3
"""The least that both feet of a walk are down, and the share of it got by landing earlier."""
_SLOWEST_FLIGHT = 1.5
"""m/s. In a slower clip, a moment with no foot down is taken for a fault of the capture."""


class Contact(NamedTuple):
    landing: float
    lift: float
    hop: tuple[float, float] | None = None
    """A second landing and lift on the same foot, as in a skip."""


def contacts_of(name: str, mean: MeanStride) -> tuple[Contact, Contact]:
    """The left foot's and then the right's, which lands within a stride after it."""
    left, right = (_contact(name, mean, side) for side in (0, 1))
    later = np.ceil(left.landing - right.landing)
    hop = right.hop and (right.hop[0] + later, right.hop[1] + later)
    right = Contact(right.landing + later, right.lift + later, hop)
    gaps = np.array([right.landing - left.lift, left.landing + 1 - right.lift])
    if left.hop or right.hop or (mean.speed > _SLOWEST_FLIGHT and gaps.sum() > 0):
        return left, right
    # A foot can roll on over its toes for longer, more easily than land before it has come down.
    first, second = np.maximum(gaps + _DOUBLE_SUPPORT, 0)
    return (
        Contact(left.landing - _EARLIER * second, left.lift + (1 - _EARLIER) * first),
        Contact(right.landing - _EARLIER * first, right.lift + (1 - _EARLIER) * second),
    )


def _contact(name: str, mean: MeanStride, side: int) -> Contact:
    down = mean.curves["down"]
    flags = down[side] >= down[side].max() / 2
    if down[side].max() < _SELDOM:
        raise InputError(
            f"The clip '{name}' has no stride: its {SIDE_NAMES[side]} foot is never planted. Use "
            "a clip in which each foot stands still and then steps."
        )
    along = mean.curves["ankle_ahead"][side]
    if flags.all():
        # A foot that is dragged never lifts. It steps while it gains on the body.
        flags = np.roll(along, -1) < np.roll(along, 1)
    _, first = max((end - start, end) for start, end in runs(np.tile(~flags, 2)))
    order = np.arange(first, first + POINTS)
    curves = {
        key: curve[side, order % POINTS] for key, curve in mean.curves.items() if len(curve) > 1
    }
    along = curves["ankle_ahead"] + order / POINTS * mean.speed * mean.seconds
    stays = runs(flags[order % POINTS])
    step, hop = (stays[0][0], stays[-1][1]), None
    if len(stays) > 1:
        (start, end), before = stays[-1], stays[-2][1]
        flies = down[1 - side, order[before:start] % POINTS].mean() < _SELDOM
        far = along[start:end].mean() - along[:before].mean() > _SHORTEST_HOP[0]
        if flies and far and end - start >= _SHORTEST_HOP[1] * POINTS:
            step, hop = (0, before), ((first + start - 0.5) / POINTS, (first + end - 0.5) / POINTS)
    start, end = _while_planted(along, curves["ankle_up"], curves["foot_pitch"], slice(*step))
    return Contact((first + start - 0.5) / POINTS, (first + end - 0.5) / POINTS, hop)


def _while_planted(along: Floats, up: Floats, pitch: Floats, stay: slice) -> tuple[int, int]:
    """The samples of a stay, without those at its ends where the ankle is already on its way.

    A slow foot counts as down while it creeps or drags. Locked for that long, it would pull the
    hips down after it.
    """
    body, pitch = Body.average(), pitch[stay]
    level = Sole(0 * pitch, 0 * pitch, 0 * pitch)
    sides = np.zeros(len(pitch), int)
    offset, rise = ankle_from_ball(body, Limbs.of(body), sides, level, pitch, np.maximum(-pitch, 0))
    onward, above = along[stay] + offset.imag, up[stay] - rise
    count = len(pitch)
    middle = slice(count // 4, count * 3 // 4 + 1)
    away = np.hypot(
        onward - np.median(onward[middle]), np.maximum(above - np.median(above[middle]), 0)
    )
    near = np.flatnonzero(away < _SLACK + _SLACK_PER_PITCH * np.abs(pitch))
    first, last = near.min(initial=count // 4), near.max(initial=count * 2 // 3)
    return stay.start + int(first), stay.start + int(last) + 1
