"""What a camera sees of people on one frame: rays to their landmarks, against their skins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...body import Body
from ...math.vectors import TINY, dot
from ...rig.roles import part_of
from .segments import FACE

_SURELY_OWN, _BESIDE, _THICKEST = 0.09, 0.2, 0.45
"""Legs of flesh that may lie over a joint in view: any, the trunk's over a limb's, and its own."""
_FACE_DEPTH = 0.4
"""Head heights by which an estimated eye, ear or nose may lie under the skin."""
_TRUNK = ("hips", "spine", "neck", "shoulder")
_LEAVES = {"head": 0.15, "hand": 0.12, "toe": 0.05, "foot": 0.1}
"""Legs by which a segment without a further joint goes on."""


@dataclass(frozen=True, eq=False)
class SeenSkin:
    """A person's triangles in the picture."""

    points: Floats
    """(n, 3) pixels and depth."""
    triangles: Ints
    """(3, triangles)."""

    def box(self, size: tuple[int, int]) -> Floats:
        """Left, top, width and height within the picture, whether hidden or not; else NaN."""
        ahead = self.points[self.points[:, 2] > 0, :2].T.copy()
        if ahead.size:
            low, high = (np.clip(it, 0, size) for it in (ahead.min(axis=1), ahead.max(axis=1)))
            if (high > low).all():
                return np.append(low, high - low)
        return np.full(4, np.nan)

    def depths(self, pixels: Floats, is_flat: bool) -> Floats:
        """Of the nearest surface at each of (n, 2) pixels; infinite where there is none."""
        u, v = (axis.copy().take(self.triangles) for axis in self.points.T[:2])
        left, right, top, bottom = u.min(axis=0), u.max(axis=0), v.min(axis=0), v.max(axis=0)
        x, y = pixels.T.astype(u.dtype)[..., None]
        near = np.flatnonzero((left <= x) & (x <= right) & (top <= y) & (y <= bottom))
        rays, faces = np.divmod(near, max(len(left), 1))
        corners = self.points[self.triangles[:, faces]].astype(float)
        spokes = (corners[..., :2] - pixels[rays]) @ [1, 1j]
        weights = (np.roll(spokes, -1, axis=0).conj() * np.roll(spokes, -2, axis=0)).imag
        hit = (weights > 0).all(axis=0) | (weights < 0).all(axis=0)
        weights, depths = weights[:, hit] / weights[:, hit].sum(axis=0), corners[:, hit, 2]
        # In a perspective picture it is the inverse of the depth that changes evenly.
        power, nearest = 1 if is_flat else -1, np.full(len(pixels), np.inf)
        np.minimum.at(nearest, rays[hit], (weights * depths**power).sum(axis=0) ** power)
        return nearest


class OwnFlesh:
    """Tells the skin over a landmark from another part of the same body that hides it."""

    def __init__(self, body: Body, roles: Sequence[str]) -> None:
        """The landmarks are the joints of these roles, and then the `FACE`."""
        parents = {role: body.parents[role] for role in roles}
        onward = {parents[role]: role for role in reversed(roles)}
        self._ends = np.array([roles.index(onward.get(role, role)) for role in roles])
        self._starts = np.array(
            [roles.index(it if it in roles else role) for role, it in parents.items()]
        )
        leaves = [_LEAVES.get(part_of(role), 0) * (role not in onward) for role in roles]
        self._leaves = np.array(leaves)[:, None] * body.leg
        trunk = [role for role in roles if part_of(role) in _TRUNK]

        def deepest(segment: str, role: str) -> float:
            if segment in trunk and role not in trunk:
                return _BESIDE if part_of(role) in ("upper_arm", "thigh", "head") else _SURELY_OWN
            is_own = segment in (role, parents[role]) or (segment in trunk and role in trunk)
            return _THICKEST if is_own else _SURELY_OWN

        self._deepest = body.leg * np.array([[deepest(it, role) for it in roles] for role in roles])
        self._face = _FACE_DEPTH * (body.height - body.joints["head"][2])

    def shows(self, points: Floats, hits: Floats) -> Mask:
        """For (landmarks, 3) points, and where the ray to each first meets the body's own skin."""
        count, depth = len(points) - len(FACE), np.linalg.norm(hits - points, axis=1)
        joints = points[:count]
        ways = joints - joints[self._starts]
        spans = joints[self._ends] - joints + self._leaves * ways / np.sqrt(dot(ways, ways) + TINY)
        offsets = hits[:count, None] - joints
        along = np.clip(dot(offsets, spans) / (dot(spans, spans) + TINY), 0, 1)
        nearest = np.linalg.norm(offsets - along * spans, axis=-1).argmin(axis=1)
        deepest = self._deepest[np.arange(count), nearest]
        return np.asarray(depth < np.append(deepest, [self._face] * len(FACE)))
