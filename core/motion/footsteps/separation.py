"""Keeps one footprint off another, seen from above."""

import cmath
from typing import TypeAlias

from ...body import Body

Placement: TypeAlias = tuple[complex, float]
"""The place below an ankle, and the foot's yaw."""

_FURTHEST = 0.2
"""Metres; feet too large to be parted by this are left to overlap."""


def push_apart(body: Body, side: int, own: Placement, other: Placement) -> complex:
    """The move that takes a foot off another one that lies at an angle to it."""
    if abs(own[1] - other[1]) < 0.3:
        return 0j
    move = 0j
    for _ in range(2):
        move += _intrusion(body, side, (own[0] + move, own[1]), other, 0.05)
        move -= _intrusion(body, 1 - side, other, (own[0] + move, own[1]), 0.05)
    return _limited(body, move)


def make_way(body: Body, side: int, own: Placement, coming: Placement) -> complex:
    """The move that takes a foot out of the lane in which the other will land."""
    return _limited(body, _intrusion(body, side, own, coming, 2.0))


def _limited(body: Body, move: complex) -> complex:
    return move * min(1.0, _FURTHEST * min(1.0, 0.26 / body.tip) ** 2 / (abs(move) + 1e-9))


def _intrusion(body: Body, side: int, own: Placement, other: Placement, fading: float) -> complex:
    """How far, and which way, a foot's heel, middle or tip is inside the other's width.

    It counts for less over `fading` metres beyond the other's ends.
    """
    sign, left = 1 - 2 * side, cmath.exp(1j * other[1])
    deepest = 0.0
    for ahead in (-body.heel, (body.tip - body.heel) / 2, body.tip):
        point = (own[0] - 1j * ahead * cmath.exp(1j * own[1]) - other[0]) / left
        beyond = max(-point.imag - body.tip, point.imag - body.heel, 0.0)
        if beyond < fading and sign * point.real > -body.tip:
            inside = 0.85 * body.foot_width - sign * point.real
            deepest = max(deepest, inside * (1 - beyond / fading))
    return sign * left * deepest
