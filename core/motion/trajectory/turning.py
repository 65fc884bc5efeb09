"""How long a turn takes and how it unfolds."""

import math
from typing import Any

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE
from ...math.interpolation import lerp, smoothstep
from ...math.planar import wrap
from ..data.parameters import Params

ROUTE_GAIN = 2.0
"""The peak rate in a planned right angle, which is seen coming, against `turn_speed`."""
REVERSAL = (math.radians(110), math.radians(160))
"""A steered turn becomes an about-turn between these."""
REVERSAL_GAIN = 3.2
"""The peak rate of an about-turn against `turn_speed`: by default it takes 1.4 s."""
_SPOT_GAIN = 1.65
"""That of a right angle on the spot: by default it takes 1.35 s, and a half turn 1.9 s."""
_HURRIED_GAIN = 2.55
_FREE_TURN = math.radians(20)
"""A turn up to this costs no speed."""


def shortest(angle: Any) -> Any:
    """The short way round. An exact reversal goes left, whatever rounding has done to it."""
    return wrap(angle - 1e-6) + 1e-6


def turn_gain(angle: float) -> float:
    """By how much a turn that is planned ahead may exceed the limits of steering."""
    return float(lerp(ROUTE_GAIN, REVERSAL_GAIN, max(abs(angle) / (math.pi / 2) - 1, 0.0)))


def turn_seconds(angle: float, params: Params, gain: float | None = None) -> float:
    """An eased turn peaks at 1.5 times its mean rate and 6 angles over its time squared."""
    gain = gain or turn_gain(angle)
    by_rate = 1.5 * abs(angle) / (gain * params.turn_speed)
    return float(max(by_rate, math.sqrt(6 * abs(angle) / (gain * params.turn_acceleration))))


def turn_ticks(angle: float, params: Params) -> int:
    return math.ceil(RATE * turn_seconds(angle, params))


def spot_turn_ticks(angle: float, params: Params, hurried: bool) -> int:
    """People's time for a turn on the spot grows with the square root of its angle."""
    right_angle = turn_seconds(math.pi / 2, params, _HURRIED_GAIN if hurried else _SPOT_GAIN)
    return math.ceil(RATE * right_angle * math.sqrt(abs(angle) / (math.pi / 2)))


def turned(angle: float, ticks: int) -> Floats:
    """The angle made on each tick of a turn."""
    return np.asarray(angle * smoothstep(np.arange(1, ticks + 1) / max(ticks, 1)))


def share_of_turn(share_of_angle: float) -> float:
    """The share of its time after which a turn has made a share of its angle."""
    return 0.5 - math.sin(math.asin(1 - 2 * min(max(share_of_angle, 0.0), 1.0)) / 3)


def slowdown(angle: float, params: Params) -> float:
    """The share of its speed that a character keeps with a turn to make."""
    beyond = (abs(angle) - _FREE_TURN) / (math.pi - _FREE_TURN)
    return float(1 - params.turn_slowdown * min(max(beyond, 0.0), 1.0))
