"""Strands as elastic rods: the masses and springs that the options give to a groom."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ..arrays import Floats
from .algebra import dot, norm, unit
from .options import HairOptions

SHORTEST = 1e-4
"""Metres. Shorter segments weigh and bend as if they were this long, which keeps them solvable."""


@dataclass(frozen=True, eq=False)
class Rods:
    """Rigid segments, each with a point mass at its far end and a ball joint at its near end.

    Arrays are float32 and end in (segments, strands). Metres; each strand weighs about 1.
    """

    segments: Floats
    """(3, ...) from joint to joint as groomed."""
    lengths: Floats
    mass: Floats
    spring: Floats
    """Torque for each radian of bend or twist at the near joint."""
    pull: Floats
    """Force for each metre between the far end and its groomed place."""
    support: Floats
    """(3, ...) force on the far end, and its opposite on the near end, that keeps the groom up."""
    travel: Floats
    """How far the far end may coast in one substep."""
    gaps: Floats
    """(colliders, ...) distance kept from each collider; negative where groomed inside it."""

    @cached_property
    def least_inertia(self) -> Floats:
        """Twist moves no mass, so it needs some inertia of its own to be solvable."""
        inertia: Floats = 2e-2 * self.mass * np.maximum(self.lengths, 10 * SHORTEST) ** 2
        return inertia

    def part(self, strands: slice) -> "Rods":
        """Some of the strands."""
        arrays = (getattr(self, each.name)[..., strands] for each in fields(self))
        return Rods(*map(np.ascontiguousarray, arrays))


def bending_length(local_stiffness: float) -> float:
    """Metres of level hair that its own weight bends appreciably: (EI / weight a metre)^(1/3)."""
    return max(0.04 * float(np.sqrt(local_stiffness / (1.001 - local_stiffness))), 0.004)


def build_rods(points: Floats, gaps: Floats, options: HairOptions) -> Rods:
    """The rods of a groom of (3, points, strands) metres."""
    segments = np.diff(points, axis=1)
    lengths = norm(segments)
    solid = np.maximum(lengths, SHORTEST)
    total = solid.sum(0)
    far = np.cumsum(solid, 0) / total
    near = far - solid / total
    # Handing a parent only a share of its child's pull is the same as a lighter child. Spread
    # over the length, that share means the same for any number of points.
    taper = max(options.ftl_damping, 0.03) ** 2
    none = np.zeros_like(solid[:1])
    mass = (solid + np.concatenate((solid[1:], none))) / 2 / total * taper**far
    joint_span = (solid + np.concatenate((none, solid[:-1]))) / 2
    rigidity = 9.8 * bending_length(options.local_stiffness) ** 3 / total * taper**near
    held = np.clip((options.global_range - near) / (far - near), 0, 1)
    hold = 400 * options.global_stiffness / (1.001 - options.global_stiffness)
    typical = total / np.maximum((lengths > 0).sum(0), 1)
    arrays = (
        segments,
        lengths,
        mass,
        rigidity / np.maximum(joint_span, total / 500),
        mass * hold * held,
        _support(segments, mass, options),
        options.max_speed_factor * np.maximum(solid, typical),
        gaps,
    )
    return Rods(*(np.ascontiguousarray(each, np.float32) for each in arrays))


def _support(segments: Floats, mass: Floats, options: HairOptions) -> Floats:
    """Cancels the part of the weight that would bend or topple the groom.

    The part that pulls along a segment stays, so hanging hair swings at its true rate.
    """
    # It was groomed upright, whichever way gravity points in the shot.
    gravity = np.array([0, 0, -np.linalg.norm(options.gravity)])[:, None, None]
    along = unit(segments)
    carried = np.cumsum(mass[::-1], 0)[::-1]
    tension = np.maximum(dot(along, gravity), 0) * along
    support: Floats = options.keep_groom * carried * (tension - gravity)
    return support
