"""A door's leaf as read from its mesh, in the solver's space.

Its own places are x + iy: x from the hinge to the latch, and y out of one face, as it is when shut.
That is how it stands on the first frame. An opening is radians about the vertical or, for a
sliding door, metres along x.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...math.planar import from_planar, to_planar
from ...math.rotations import about
from ...math.vectors import Z
from ...props import Prop
from ..environment.ground import moved
from .props import cast_at

_AT_AN_EDGE = 0.25
"""The share of its width from an edge within which the origin can be a hinge."""
_HANDLE_IN, _HANDLE_HEIGHT, _HANDLE_OUT = 0.07, 1.0, 0.055
"""Metres from the latch's edge, the floor and the face, for a door with no handle of its own."""
_STICKS_OUT, _LATCH_SIDE, _HANDLE_HEIGHTS = 0.02, 0.6, (0.5, 1.7)
"""A handle is these metres proud of the face, beyond this share of the width, and this high."""
_PLAIN = np.array([0.35, 0.8])
"""Shares of the width and of the height at which a leaf has nothing on it."""


@dataclass(frozen=True)
class Leaf:
    hinge: complex
    along: complex
    """The unit vector of its own x."""
    width: float
    middle: float
    """Its own y half way through its thickness."""
    handle: tuple[float, float, float]
    """Its own x, how far it is from `middle`, and its height."""
    bottom: float
    can_swing: bool
    slides: bool = False

    def own(self, places: Floats | complex) -> Floats:
        return np.asarray((places - self.hinge) / self.along - 1j * self.middle)

    def place(self, own: Floats | complex, opening: Floats | float = 0.0) -> Floats:
        """Where a point of the leaf is at some openings."""
        own = own + 1j * self.middle
        own = own + opening if self.slides else own * np.exp(1j * opening)
        return np.asarray(self.hinge + self.along * own)

    def distance(self, places: Floats, opening: Floats) -> Floats:
        """In plan, from places to the leaf at an opening each."""
        start, end = self.place(0j, opening), self.place(self.width + 0j, opening)
        own = (places - start) / (end - start)
        return np.asarray(np.abs(own - own.real.clip(0, 1)) * self.width)

    def opening_of(self, motion: Floats) -> float:
        """For a (4, 4) change of place from being shut."""
        if self.slides:
            return float((to_planar(motion[:3, 3]) / self.along).real)
        return float(np.arctan2(motion[1, 0], motion[0, 0]))

    def motion(self, change: Floats) -> Floats:
        """(n, 4, 4) for some changes of its opening."""
        motion = np.tile(np.eye(4), (len(change), 1, 1))
        if self.slides:
            motion[:, :3, 3] = from_planar(self.along * change, 0.0)
        else:
            motion[:, :3, :3] = about(Z, change)
            motion[:, :3, 3] = from_planar(self.hinge * (1 - np.exp(1j * change)), 0.0)
        return motion


def leaf_of(prop: Prop, place: Floats) -> Leaf:
    """`place` is (4, 4) from the scene to the solver's space."""
    box, vertices = moved(place, prop.box), moved(place, prop.vertices)
    origin = complex(to_planar(moved(place, prop.matrix[None, :3, 3])[0]))
    corners = to_planar(box[:4])
    start, end = (corners[:2] + corners[2:]) / 2
    along, width = complex(end - start) / abs(end - start), float(abs(end - start))
    share = ((origin - start) / along).real / width
    if share > 1 / 2 + _AT_AN_EDGE / 2:
        start, along, share = end, -along, 1 - share
    can_swing = share < _AT_AN_EDGE
    hinge = origin if can_swing else complex(start)
    own, (bottom, top) = (to_planar(vertices) - hinge) / along, box[[0, -1], 2]
    width, ways = float(own.real.max()), np.array([1j, -1j])
    plain = hinge + along * (_PLAIN[0] * width + 1j * own.imag.mean() - ways * width)
    origins = from_planar(plain, bottom + _PLAIN[1] * (top - bottom))
    depths = cast_at(prop, place, origins, from_planar(ways * along, 0.0), 2 * width)
    faces = own.imag.mean() + ways.imag * (np.where(np.isfinite(depths), depths, width) - width)
    middle, half = float(faces.mean()), float(np.ptp(faces)) / 2
    out, up = np.abs(own.imag - middle), vertices[:, 2] - bottom
    on_handle = (out > half + _STICKS_OUT) & (own.real > _LATCH_SIDE * width)
    on_handle &= (up > _HANDLE_HEIGHTS[0]) & (up < _HANDLE_HEIGHTS[1])
    handle = width - _HANDLE_IN, half + _HANDLE_OUT, min(bottom + _HANDLE_HEIGHT, top)
    if on_handle.any():
        x, z = own.real[on_handle], vertices[on_handle, 2]
        # On top of a lever or a knob, and part of the way up a long bar.
        high = min(z.max(), max(z.min(), bottom + _HANDLE_HEIGHT) + _HANDLE_OUT)
        handle = (x.min() + x.max()) / 2, max(out[on_handle].max(), handle[1]), high
    return Leaf(hinge, along, width, middle, handle, float(bottom), can_swing)
