"""Chooses one hand or two for an object, and where they take hold of it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats
from ...math.planar import TAU, from_planar, phasor, to_planar
from ...math.vectors import X, Y, Z, square_to
from ...props import Prop
from ..data.holding import Grip, turned
from ..data.props import cast_at
from ..environment.ground import moved

WIDEST = 1.0
"""Metres between two palms, at most."""
_SPAN, _ONE_HAND_LENGTH = 0.13, 0.4
"""Metres: the thickest that fingers close round, and the longest that one hand balances."""
_FLAT, _FLAT_WIDTH = 0.055, 0.22
"""Metres. Something as low as this is taken from above, by one hand up to this width."""
_ROUND = 1.25
"""The ratio of widest to narrowest in plan under which an object has no best side."""
_BASE_SHARE = 0.15
"""The share of an object's height that counts as its base: a mug's handle is above it."""
_PITCH_BY_HEIGHT = ((0.0, 0.75, 1.3, 2.0), (0.85, 0.38, -0.05, -0.6))
"""By metres above the floor, the radians that the fingers point down: between the forearm's slope
at the object and its slope when carrying."""
_GRIP_HEIGHT, _LOWEST_PALM, _HIGHEST_PALM = 0.55, 0.06, 0.3
"""The palm's share of the object's height, and the metres that it is above the base."""
_DEEPEST_GRIP = 0.14
"""Metres from its near face at which two hands hold a long object, at most."""
_BEHIND = 0.35
"""Radians round from the side to the back of a mug at which the palm meets it."""
_CURL_BY_WIDTH = ((0.02, 0.05, 0.08, 0.13), (2.8, 2.2, 1.6, 1.0))
_FLAT_HAND_CURL, _PINCH_CURL, _HANDLE_CURL = 0.35, 1.3, 2.7
_PINCH_PITCH, _PINCH_HEIGHT = 0.6, 0.05
"""Radians that a hand slopes over something flat, and metres from there up to the palm."""
_YAWS = np.arange(36) * TAU / 72


@dataclass(frozen=True, eq=False)
class Shape:
    """A prop as it lies, in the solver's space."""

    prop: Prop
    place: Floats
    """Its `prop_place`."""

    @cached_property
    def vertices(self) -> Floats:
        return moved(self.place, self.prop.vertices)

    @cached_property
    def height(self) -> float:
        return float(np.ptp(self.vertices[:, 2]))

    @cached_property
    def base(self) -> Floats:
        """The middle of its base."""
        bottom = self.vertices[:, 2].min()
        low = self.vertices[self.vertices[:, 2] <= bottom + _BASE_SHARE * self.height]
        # Measured along its own sides, so that the middle does not depend on how it is turned.
        square = turned(low, -self.narrowest)
        middle = turned((square.min(axis=0) + square.max(axis=0)) / 2, self.narrowest)
        return np.array([*middle[:2], bottom])

    @cached_property
    def _widths(self) -> Floats:
        plan = to_planar(self.vertices)
        return np.array([np.ptp((plan * way).real) for way in np.exp(-1j * _YAWS)])

    @cached_property
    def narrowest(self) -> float:
        """The heading from which it is narrowest."""
        return float(_YAWS[self._widths.argmin()])

    def size(self, yaw: float) -> Floats:
        """Across, along a heading, and up."""
        return np.asarray(np.ptp(turned(self.vertices, -yaw), axis=0))

    @property
    def is_flat(self) -> bool:
        return self.height < _FLAT

    @property
    def fits_one_hand(self) -> bool:
        width, length, _ = self.size(self.narrowest)
        return bool(
            width <= (_FLAT_WIDTH if self.is_flat else _SPAN) and length <= _ONE_HAND_LENGTH
        )

    def best_yaws(self, hands: int) -> tuple[float, ...]:
        """The headings from which the hands meet its faces squarely, if it has any."""
        turns = [self.narrowest + quarter * TAU / 4 for quarter in range(4)]
        width, length, _ = self.size(self.narrowest)
        if hands == 2:
            return tuple(turns if length < WIDEST * 3 / 4 else turns[::2])
        return () if length < _SPAN or length < _ROUND * width else tuple(turns[::2])


def grip_on(shape: Shape, sides: tuple[int, ...], yaw: float, height: float) -> Grip:
    """For hands that come along the heading `yaw` to an object `height` above the floor."""
    size, signs = shape.size(yaw), 1.0 - 2.0 * np.array(sides)[:, None]
    if len(sides) == 1 and not shape.fits_one_hand and not shape.is_flat:
        # By the top, as by a handle: the arm hangs, with the knuckles outward.
        palm = Z * (shape.height + _PINCH_HEIGHT / 2)
        return Grip(sides, palm[None], signs * X, -Z[None], _HANDLE_CURL, size, hangs=True)
    if len(sides) == 1 and shape.is_flat:
        pointing = -math.cos(_PINCH_PITCH) * Y - math.sin(_PINCH_PITCH) * Z
        palm = Y * max(size[1] / 2 - _PINCH_HEIGHT, _PINCH_HEIGHT / 2)
        palm = palm + Z * (shape.height + _PINCH_HEIGHT)
        return Grip(
            sides, palm[None], square_to(Z, pointing)[None], pointing[None], _PINCH_CURL, size
        )
    pitch = float(np.interp(height, *_PITCH_BY_HEIGHT))
    up = min(max(_GRIP_HEIGHT * shape.height, _LOWEST_PALM + pitch / 40), _HIGHEST_PALM)
    behind = _BEHIND if len(sides) == 1 and size[1] < _SPAN else 0.0
    normal = from_planar(phasor(np.array(behind)).real * signs[:, 0] + 1j * math.sin(behind), 0.0)
    middle = Y * max(size[1] / 2 - _DEEPEST_GRIP, 0) + Z * min(up, 0.9 * shape.height)
    palm = middle + normal * _surface(shape, yaw, middle, normal)[:, None]
    palm[:, 2] = up
    pointing = square_to(-math.cos(pitch) * Y - math.sin(pitch) * Z, normal)
    width = 2 * float(np.abs(palm[0, 0])) if len(sides) == 2 else shape.size(shape.narrowest)[0]
    curl = (
        _FLAT_HAND_CURL if len(sides) == 2 and width > _SPAN else np.interp(width, *_CURL_BY_WIDTH)
    )
    return Grip(sides, palm, normal, pointing, float(curl), size)


def _surface(shape: Shape, yaw: float, middle: Floats, normals: Floats) -> Floats:
    """How far the object's outside is from a point within it, along each of (n, 3) directions."""
    ways, middle = turned(normals, yaw), shape.base + turned(middle, yaw)
    furthest = ((shape.vertices - middle) @ ways.T).max(axis=0)
    outside = furthest + _SPAN
    origins = middle + ways * outside[:, None]
    hits = cast_at(shape.prop, shape.place, origins, -ways, float(outside.max()))
    return np.where(hits < outside, outside - hits, furthest)
