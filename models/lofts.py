"""Smooth closed surfaces from a few cross-sections, and their skin weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Point
from ..core.math.interpolation import smoothstep
from ..core.math.rotations import about


class Ring(NamedTuple):
    """A level cross-section, in metres. The surface is drawn towards it, not through it."""

    z: float
    width: float
    """From its middle to either side."""
    front: float
    """From its middle towards -Y."""
    back: float
    x: float = 0.0
    y: float = 0.0
    lift: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    """How far its rim is raised at -Y, +X, +Y and -X."""


@dataclass(frozen=True, eq=False)
class Surface:
    """A grid of quads that closes on itself, in one material."""

    points: Floats
    """(rings, around, 3), rings upwards and anticlockwise from -Y. Both end rings are points."""
    material: str = "shell"
    weights: Mapping[str, Floats] = field(default_factory=dict)
    """(rings, around) by bone; they add up to one."""

    def moved(self, offset: Point | Floats, turn: Floats | None = None) -> "Surface":
        """Turned about the origin by a (3, 3) rotation, then shifted."""
        turned = self.points if turn is None else self.points @ turn.T
        return replace(self, points=turned + np.asarray(offset))

    def swollen(self, at: Point, reach: Point, by: Point) -> "Surface":
        """With a soft bump, and its twin across X = 0."""
        x, y, z = np.moveaxis(self.points, -1, 0)
        across = (np.stack([np.hypot(x, 1e-3), y, z], -1) - at) / reach
        push = np.exp(-np.sum(across**2, -1, keepdims=True)) * by
        push[..., 0] *= np.sign(x)
        return replace(self, points=self.points + push)

    def skinned(self, first: str, *rest: tuple[str, float, float], axis: int = 2) -> "Surface":
        """Bound to a chain: each later bone takes over between two coordinates along an axis."""
        along = self.points[..., axis]
        weights = {first: np.ones_like(along)}
        for bone, start, end in rest:
            share = smoothstep(along, start, end)
            weights = {name: held * (1 - share) for name, held in weights.items()} | {bone: share}
        return replace(self, weights=weights)

    def mirrored(self) -> "Surface":
        """The right side's copy of a left part."""
        weights = {bone.replace("Left", "Right"): w[:, ::-1] for bone, w in self.weights.items()}
        return Surface(self.points[:, ::-1] * (-1, 1, 1), self.material, weights)


def rotation(axis: int, degrees: float) -> Floats:
    """(3, 3) about X, Y or Z."""
    return about(np.eye(3)[axis], np.radians(degrees))


def _spline(rows: Floats, steps: int) -> Floats:
    """A quadratic B-spline from the first row to the last: it never overshoots."""
    rows = np.vstack([2 * rows[0] - rows[1], rows[1:-1], 2 * rows[-1] - rows[-2]])
    at = np.linspace(0, len(rows) - 2, (len(rows) - 2) * steps + 1)
    span = np.minimum(at.astype(int), len(rows) - 3)
    t = (at - span)[:, None]
    blend = (1 - t) ** 2 * rows[span] + (1 + 2 * t * (1 - t)) * rows[span + 1]
    return np.asarray((blend + t**2 * rows[span + 2]) / 2)


def loft(
    rings: Sequence[Ring],
    material: str = "shell",
    around: int | Floats = 20,
    steps: int = 3,
    square: tuple[float, float] = (2.0, 2.0),
) -> Surface:
    """A capped surface along rings, from the lowest up.

    `around` is a count or the angles themselves. `square` is the exponent of the front and back
    halves: 2 is an ellipse, and more is boxier.
    """
    rows = np.array([[*ring[:6], *ring.lift] for ring in rings])
    caps = rows[[0, -1]]
    caps[:, 0] += caps[:, 6:].mean(axis=1)
    caps[:, 1:4] = caps[:, 6:] = 0
    rows = _spline(np.vstack([caps[0], rows, caps[1]]), steps)
    z, width, front, back, x, y, *lift = rows.T[..., None]
    angles = np.arange(around) * 2 * np.pi / around if isinstance(around, int) else around
    sin, cos = np.sin(angles), np.cos(angles)
    power = np.where(cos > 0, *square)
    radius = (np.abs(sin) ** power + np.abs(cos) ** power) ** (-1 / power)
    for raised, towards in zip(lift, (cos, sin, -cos, -sin), strict=True):
        z = z + raised * np.maximum(towards, 0) ** 2
    depth = np.where(cos > 0, front, back)
    return Surface(np.stack([x + width * radius * sin, y - depth * radius * cos, z], -1), material)


def ball(at: Point, radius: float | Point, material: str = "joint", around: int = 16) -> Surface:
    """A sphere, or an ellipsoid of three radii."""
    up = np.linspace(0, np.pi, around // 2 + 3)[:, None]
    angles = np.arange(around) * 2 * np.pi / around
    x, y = np.sin(up) * np.sin(angles), -np.sin(up) * np.cos(angles)
    unit = np.stack([x, y, np.broadcast_to(-np.cos(up), x.shape)], -1)
    return Surface(unit * radius + at, material)
