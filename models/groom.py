"""Long hair for the mannequin."""

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.math.interpolation import smoothstep
from .materials import material
from .skeleton import PREFIX
from .trunk import head

_SKULL = np.array([0.0, 0.004, 1.738])
_CLEAR = (
    (_SKULL, (0.084, 0.107, 0.094)),
    ((0.0, 0.0, 1.68), (0.084, 0.1, 0.09)),
    ((0.0, 0.02, 1.40), (0.25, 0.136, 0.17)),
)
"""Middle and radii of the ellipsoids that the hair lies on: skull, jaw, and the shoulders."""
_SQUARE = 2.25
"""Their exponent: a head is a little boxier than an ellipsoid."""
_STEPS = 80


def _roots(count: int, random: np.random.Generator) -> Floats:
    """(count, 3), spread over the scalp."""
    grid = head().points
    corner = grid[:-1].reshape(-1, 3)
    up, along = grid[1:].reshape(-1, 3) - corner, np.roll(grid, -1, 1)[:-1].reshape(-1, 3) - corner
    _, y, z = (corner + (up + along) / 2).T
    hairline = np.interp(y, (-0.085, -0.045, -0.01, 0.03, 0.07), (1.782, 1.765, 1.73, 1.715, 1.675))
    # Nothing else lies over the hairline, so more strands start there.
    bare = np.exp(-(((z - hairline) / 0.012) ** 2)) * (y < 0)
    area = np.linalg.norm(np.cross(up, along), axis=1) * (z > hairline) * (1 + 7 * bare)
    quad = random.choice(len(area), count, p=area / area.sum())
    u, v = random.random((2, count, 1))
    return np.asarray(corner[quad] + u * up[quad] + v * along[quad])


def _comb(roots: Floats, lengths: Floats, layer: Floats) -> Floats:
    """(strands, _STEPS + 1, 3): swept back off the face and let fall."""
    path = [roots]
    side = np.sign(roots[:, 0])
    for step in range(1, _STEPS + 1):
        at = path[-1]
        x, y, z = at.T
        forward = smoothstep(y, 0.075, -0.05) * smoothstep(z, 1.5, 1.6)
        crown = smoothstep(z, 1.76, 1.82)
        across = side * crown * 0.35 * forward - 2.4 * x * smoothstep(z, 1.72, 1.6)
        way = np.stack(
            [across, 1.3 * forward + 0.6 * crown, np.maximum(crown, forward) * 0.8 - 1], 1
        )
        at = at + way / np.linalg.norm(way, axis=1, keepdims=True) * lengths / _STEPS
        for middle, radii in _CLEAR:
            offset = at - middle
            depth = np.linalg.norm(offset / (radii + layer * min(1, step / 6)), _SQUARE, axis=1)
            # Over the crown it is drawn down onto the skull as well as pushed out of it.
            hugging = (middle is _SKULL) & (at[:, 2] > _SKULL[2])
            at = middle + offset / np.where(hugging, depth, np.minimum(depth, 1))[:, None]
        path.append(at)
    return np.stack(path, 1)


def strands_of(count: int, points: int, length: float, seed: int = 0) -> Floats:
    """(count, points, 3) in metres, on the mannequin at rest; each starts at its root."""
    random = np.random.default_rng(seed)
    roots = _roots(count, random)
    height = smoothstep(roots[:, 2:], 1.66, 1.83)
    lengths = length * (0.68 + 0.32 * height) * random.uniform(0.86, 1, (count, 1))
    layer = 0.002 + 0.013 * height * random.uniform(0.5, 1, (count, 1))
    # Sliding over the skull shortens the steps, so it is combed too long and then cut.
    path = _comb(roots, 1.5 * lengths, layer)
    walked = np.cumsum(np.linalg.norm(np.diff(path, axis=1, prepend=path[:, :1]), axis=2), 1)
    # One interpolation serves all strands, each on its own stretch of a common axis.
    lanes = 2 * walked.max() * np.arange(count)[:, None]
    cut = np.minimum(lengths, walked[:, -1:])
    known, wanted = (walked + lanes).ravel(), np.linspace(0, 1, points) * cut + lanes
    return np.stack([np.interp(wanted, known, axis) for axis in path.reshape(-1, 3).T], -1)


def add_groom(
    mannequin: bpy.types.Object, strands: int = 3000, points: int = 16, length: float = 0.55
) -> bpy.types.Object:
    """Give a mannequin a Curves object that rides on its head. `length` is in metres."""
    bone = mannequin.data.bones[f"{PREFIX}Head"]
    scale = bone.tail_local.z / head().points[..., 2].max()
    curves = bpy.data.hair_curves.new("Groom")
    curves.add_curves([points] * strands)
    positions = (strands_of(strands, points, length) * scale).astype(np.float32)
    curves.attributes["position"].data.foreach_set("vector", positions.ravel())
    radii = np.tile(np.linspace(1, 0.3, points), strands) * scale * 0.06 / np.sqrt(strands)
    radius = curves.attributes.get("radius") or curves.attributes.new("radius", "FLOAT", "POINT")
    radius.data.foreach_set("value", radii.astype(np.float32))
    curves.materials.append(material("Mannequin Hair", (0.42, 0.085, 0.018), 0.45))
    groom = bpy.data.objects.new("Groom", curves)
    groom.parent, groom.parent_type, groom.parent_bone = mannequin, "BONE", bone.name
    # A bone carries its children at its tail.
    carrier = bone.matrix_local.copy()
    carrier.translation = bone.tail_local
    groom.matrix_parent_inverse = carrier.inverted()
    for collection in mannequin.users_collection:
        collection.objects.link(groom)
    return groom
