"""How long a turn takes and how it unfolds."""

import math
from typing import Any

import numpy as np

from ..arrays import Floats
from .signals import RATE, ease, wrap
from .tuning import Params

ABOUT_TURN = math.radians(120)
"""A turn of more than this is made with the faster profile."""
ABOUT_TURN_GAIN = 3.6
"""Its peak rate against `turn_speed`: by default a half turn takes 1.25 s, as people's do."""
ROUTE_GAIN = 2.0
"""The peak rate in a planned corner, which is seen coming, against `turn_speed`."""


def shortest(angle: Any) -> Any:
    """The short way round. An exact reversal goes left, whatever rounding has done to it."""
    return wrap(angle - 1e-6) + 1e-6


def turn_gain(angle: float) -> float:
    """By how much a turn that is planned ahead may exceed the limits of steering."""
    return ABOUT_TURN_GAIN if abs(angle) > ABOUT_TURN else ROUTE_GAIN


def turn_seconds(angle: float, params: Params) -> float:
    """An eased turn peaks at 1.5 times its mean rate and 6 angles over its time squared."""
    gain = turn_gain(angle)
    by_rate = 1.5 * abs(angle) / (gain * params.turn_speed)
    return float(max(by_rate, math.sqrt(6 * abs(angle) / (gain * params.turn_acceleration))))


def turn_ticks(angle: float, params: Params) -> int:
    return math.ceil(RATE * turn_seconds(angle, params))


def turned(angle: float, ticks: int) -> Floats:
    """The angle made on each tick of a turn."""
    return np.asarray(angle * ease(np.arange(1, ticks + 1) / max(ticks, 1)))


def steered(angle: float, params: Params) -> Floats:
    """The angle made on each tick of a turn that keeps to the limits of steering."""
    building = max(round(RATE * params.turn_speed / params.turn_acceleration), 6)
    turning = max(math.ceil(RATE * abs(angle) / params.turn_speed), 12)
    rates = np.convolve(np.ones(turning), np.ones(min(building, 2 * turning)))
    return np.asarray(angle * np.cumsum(rates) / rates.sum())


def share_of_turn(share_of_angle: float) -> float:
    """The share of its time after which a turn has made a share of its angle."""
    return 0.5 - math.sin(math.asin(1 - 2 * min(max(share_of_angle, 0.0), 1.0)) / 3)


def slowdown(angle: float, params: Params) -> float:
    """The share of its speed that a character keeps with a turn to make."""
    beyond = (abs(angle) - math.radians(20)) / math.radians(160)
    return float(1 - params.turn_slowdown * min(max(beyond, 0.0), 1.0))
