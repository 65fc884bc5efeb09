"""Hair against spheres, capsules and planes.

Contact has two layers. Within its thickness a point meets a stiff spring with friction, solved
together with bending, so a strand is carried by what it lies on. A point that still ends below
the surface is swung out about its parent, which keeps the segment's length.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from .algebra import TINY, cross, dot, multiply, norm, rotate, swing, unit

FIRMNESS = 60.0
"""A contact resists as much as this many times the mass of its point."""
SLACK = 0.002
"""Metres by which a point that was groomed inside a collider may sink further."""
SWEEP_PASSES = 6
"""Tries at freeing one point from colliders that overlap."""
WAYS = 256
"""Directions among which the nearest free one is taken when those tries fail, as in a wedge."""
_RISE = 1 - (2 * np.arange(WAYS) + 1) / WAYS
_AROUND = 2.399963 * np.arange(WAYS)
_LEVEL = np.sqrt(1 - _RISE**2)
_WAYS = np.array([_LEVEL * np.cos(_AROUND), _LEVEL * np.sin(_AROUND), _RISE], np.float32)


@dataclass(frozen=True, eq=False)
class Shapes:
    """Colliders at one instant, in metres. Vectors are (3, colliders)."""

    centre: Floats
    axis: Floats
    """Along a capsule, or out of a plane."""
    half: Floats
    """From a capsule's centre to the centre of either cap; zero for a sphere."""
    radius: Floats
    plane: Mask
    velocity: Floats
    spin: Floats
    """Radians a second."""

    def distances(self, points: Floats) -> Floats:
        """(colliders, ...) from each surface to (3, ...) points; negative inside."""
        flat = points.reshape(3, -1)
        height = self.axis.T @ flat - dot(self.axis, self.centre)[:, None]
        squared = (-2 * self.centre.T) @ flat
        squared += dot(flat, flat)
        squared += dot(self.centre, self.centre)[:, None]
        along = np.minimum(np.maximum(height, -self.half[:, None]), self.half[:, None])
        squared += along * (along - 2 * height)
        distance: Floats = np.sqrt(np.abs(squared, out=squared), out=squared)
        distance -= self.radius[:, None]
        distance[self.plane] = height[self.plane]
        return distance.reshape(len(distance), *points.shape[1:])

    def take(self, colliders: Ints, strands: Ints) -> "Shapes":
        """One collider for each of some strands, with repeats."""
        return Shapes(*(each.take(colliders, -1) for each in vars(self).values()))

    def of(self, strands: Ints) -> "Shapes":
        """As some of the strands meet them."""
        return self

    def closing(self, velocity: Floats) -> Floats:
        """(colliders, strands): at most how fast each nears roots of a (3, strands) velocity."""
        common = velocity[:, :1]
        own = norm(self.velocity - common) + norm(self.spin) * self.half
        speed: Floats = own[:, None] + norm(velocity - common)
        return speed

    def outward(self, points: Floats) -> tuple[Floats, Floats]:
        """For one point a collider: its offset from the core, and the way out."""
        offset = points - self.centre
        height = dot(offset, self.axis)
        offset -= self.axis * np.minimum(np.maximum(height, -self.half), self.half)
        return offset, np.where(self.plane, self.axis, unit(offset))


class OwnShapes(Shapes):
    """Colliders with other places for each strand. Vectors are (3, colliders, strands)."""

    def distances(self, points: Floats) -> Floats:
        offset = points.reshape(3, 1, -1, points.shape[-1]) - self.centre[:, :, None]
        height, half = dot(offset, self.axis[:, :, None]), self.half[:, None, None]
        along = np.minimum(np.maximum(height, -half), half)
        distance = np.sqrt(np.abs(dot(offset, offset) + along * (along - 2 * height)))
        distance -= self.radius[:, None, None]
        distance[self.plane] = height[self.plane]
        found: Floats = distance.reshape(len(distance), *points.shape[1:])
        return found

    def take(self, colliders: Ints, strands: Ints) -> Shapes:
        fields = vars(self).values()
        return Shapes(
            *(it[:, colliders, strands] if it.ndim > 1 else it[colliders] for it in fields)
        )

    def of(self, strands: Ints) -> Shapes:
        return OwnShapes(*(it[..., strands] if it.ndim > 1 else it for it in vars(self).values()))

    def closing(self, velocity: Floats) -> Floats:
        speed: Floats = (
            norm(self.velocity - velocity[:, None]) + norm(self.spin) * self.half[:, None]
        )
        return speed


class Contacts:
    """The pairs of a point and a collider that may touch during one substep."""

    def __init__(
        self,
        near: Mask,
        shapes: Shapes,
        gaps: Floats,
        sunk: Floats,
        before: Floats,
        seconds: float | Floats,
    ) -> None:
        """The points were at `before`, and `sunk` into their gaps, when the substep began."""
        pairs = np.flatnonzero(near)
        colliders, self._points = np.divmod(pairs, near[0].size)
        strands = pairs % near.shape[2]
        self._shapes = each = shapes.take(colliders, strands)
        seconds = seconds[strands] if isinstance(seconds, np.ndarray) else seconds
        self._reach = each.radius + gaps.take(pairs)
        self._sunk = np.maximum(sunk.take(pairs), 0)
        start = before.reshape(3, -1).take(self._points, 1)
        moved = start + each.velocity * seconds
        self._stuck = moved + cross(each.spin, moved - each.centre) * seconds

    def add(
        self, weight: Floats, force: Floats, guess: Floats, now: Floats, mass: Floats, grip: float
    ) -> None:
        """Adds springs for the points that touch at `guess`, to a solve that starts from `now`."""
        at = guess.reshape(3, -1).take(self._points, 1)
        offset, normal = self._shapes.outward(at)
        slip = at - self._stuck
        normal = self._entry_side(offset, normal, slip)
        depth = self._reach - dot(offset, normal)
        touching = np.flatnonzero(depth > 0)
        if not len(touching):
            return
        points, depth = self._points.take(touching), depth.take(touching)
        at, normal, slip = (each.take(touching, 1) for each in (at, normal, slip))
        firm = FIRMNESS * mass.take(points)
        slip -= normal * dot(slip, normal)
        # Coulomb friction, as the drag that gives its force at the present rate of sliding.
        # A depth that no solve has answered yet is no measure of the load, so take the lesser.
        load = np.minimum(depth, self._sunk.take(touching))
        drag = firm * np.minimum(grip * load / (norm(slip) + 1e-7), 1)
        ahead = at - now.reshape(3, -1).take(points, 1)
        pushed = firm * depth + (firm - drag) * dot(ahead, normal)
        terms = np.empty((4, 3, len(points)), np.float32)
        terms[:3] = (firm - drag) * normal * normal[:, None]
        terms.reshape(12, -1)[:9:4] += drag
        terms[3] = pushed * normal + drag * (ahead - slip)
        distinct = np.flatnonzero(np.bincount(points))
        slots = distinct.searchsorted(points) + len(distinct) * np.arange(12)[:, None]
        sums = np.bincount(slots.ravel(), terms.ravel()).astype(np.float32).reshape(4, 3, -1)
        segment, strand = np.divmod(distinct, mass.shape[1])
        weight[:, :, segment, strand] += sums[:3]
        force[:, segment, strand] += sums[3]

    def _entry_side(self, offset: Floats, normal: Floats, slip: Floats) -> Floats:
        """A point that went past a collider's core in one step goes back the way it came."""
        start = offset - slip
        past = (dot(start, offset) < 0) & ~self._shapes.plane
        if not past.any():
            return normal
        miss = norm(cross(start, offset)) / (norm(slip) + TINY)
        return np.where(past & (miss < self._reach), unit(start), normal)


def floors(gaps: Floats) -> Floats:
    """The distance from each collider below which a point never ends a step."""
    return np.where(gaps < 0, gaps - np.float32(SLACK), np.float32(0))


def sweep(
    turns: Floats,
    rest: Floats,
    roots: Floats,
    shapes: Shapes,
    gaps: Floats,
    lowest: Floats | None = None,
) -> Floats:
    """`turns` changed from root to tip so that no point is below `lowest`, or else its floor."""
    segments = rotate(turns, rest)
    wanted = roots[:, None] + np.cumsum(segments, axis=1)
    lengths, before = norm(segments), unit(segments)
    lowest = floors(gaps) if lowest is None else lowest
    resting = (lowest + gaps) / 2 + np.float32(2e-5)
    after = before.copy()
    strands = np.arange(roots.shape[1])
    first = int((shapes.distances(wanted) < lowest).any((0, 2)).argmax())
    parent = wanted[:, first - 1] if first else roots
    for index in range(first, len(lengths)):
        length = lengths[index]
        direction = unit(wanted[:, index] - parent)
        for _ in range(SWEEP_PASSES):
            point = parent + direction * length
            distance = shapes.distances(point)
            clearance = distance - lowest[:, index]
            inside = clearance.min(0) < 0
            if not inside.any():
                break
            worst = clearance.argmin(0)
            lift = resting[worst, index, strands] - distance[worst, strands]
            normal = shapes.take(worst, strands).outward(point)[1]
            direction = np.where(inside, lifted(direction, normal, lift, length), direction)
        else:
            point = parent + direction * length
            stuck = np.flatnonzero((shapes.distances(point) < lowest[:, index]).any(0))
            if not len(stuck):
                after[:, index], parent = direction, point
                continue
            ends = parent[:, None, stuck] + length[stuck] * _WAYS[..., None]
            clearance = (shapes.of(stuck).distances(ends) - lowest[:, None, index, stuck]).min(0).T
            score = np.where(clearance >= 0, direction[:, stuck].T @ _WAYS, -2)
            free = score.max(1) > -2
            direction[:, stuck[free]] = _WAYS[:, score.argmax(1)[free]]
        after[:, index] = direction
        parent = parent + direction * length
    return unit(multiply(swing(before, after), turns))


def lifted(direction: Floats, normal: Floats, lift: Floats, length: Floats) -> Floats:
    """The nearest direction that raises a segment's end by `lift` along `normal`."""
    rise = dot(direction, normal)
    # The nudge picks a side for a segment that points straight in.
    aside = direction + normal[[1, 2, 0]] * np.array([[1e-4], [-1e-4], [1e-4]], np.float32)
    aside = unit(aside - normal * dot(aside, normal))
    rise = np.minimum(rise + lift / (length + 1e-9), 1)
    return unit(normal * rise + aside * np.sqrt(np.maximum(1 - rise * rise, 0)))
