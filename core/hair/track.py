"""What moves the hair: its roots, colliders and wind on every frame, in scene units."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Mask, Point
from .algebra import continuous, from_matrices, multiply, norm, rotate


@dataclass(frozen=True, eq=False)
class Transforms:
    """Rigid transforms over time, in world space."""

    positions: Floats
    """(3, frames, things)."""
    turns: Floats
    """(4, frames, things) quaternions, w first."""

    @staticmethod
    def of(matrices: Floats) -> "Transforms":
        """From (frames, things, 4, 4) matrices."""
        positions = np.moveaxis(matrices[..., :3, 3], -1, 0)
        return Transforms(positions, continuous(from_matrices(matrices[..., :3, :3])))

    @staticmethod
    def carried(points: Floats, changes: Floats) -> "Transforms":
        """(things, 3) points moved by (frames, things or 1, 4, 4) changes of place."""
        moved = (changes[..., :3, :3] @ points[:, :, None])[..., 0] + changes[..., :3, 3]
        turns = Transforms.of(changes).turns
        return Transforms(np.moveaxis(moved, -1, 0), np.broadcast_to(turns, (4, *moved.shape[:2])))

    def frames(self, which: slice) -> "Transforms":
        """A part of the time."""
        return Transforms(self.positions[:, which], self.turns[:, which])

    def things(self, which: Mask) -> "Transforms":
        """Some of the things."""
        return Transforms(self.positions[..., which], self.turns[..., which])

    def moved(self, turn: Floats, shift: Floats) -> "Transforms":
        """All of it turned about the origin by a (4,) quaternion, then shifted."""
        turn = turn[:, None, None]
        positions = rotate(turn, self.positions) + shift[:, None, None]
        return Transforms(positions, multiply(turn, self.turns))


@dataclass(frozen=True, eq=False)
class Colliders:
    """Capsules along their own Z axis (spheres have no length), and planes that face it."""

    places: Transforms
    radius: Floats
    """(colliders,); zero for a plane."""
    half: Floats
    """From a capsule's centre to the centre of either cap."""
    plane: Mask
    worn: Mask
    """Those that are part of the body that the hair was groomed on."""
    rest: Transforms
    """One frame: where the worn ones were for the groom. The others count from the first frame."""

    @staticmethod
    def none(frames: int) -> "Colliders":
        """No colliders."""
        places = Transforms(np.zeros((3, frames, 0)), np.zeros((4, frames, 0)))
        sizes, flags = np.zeros(0), np.zeros(0, bool)
        return Colliders(places, sizes, sizes, flags, flags, places.frames(slice(1)))

    def travel(self, roots: Transforms) -> Floats:
        """(frames, colliders) how far each has come since the frame before, seen from the roots."""
        apart = self.places.positions - roots.positions.mean(2, keepdims=True)
        ends = rotate(self.places.turns, np.array([[[0.0]], [[0.0]], [[1.0]]])) * self.half
        moved, turned = (norm(np.diff(each, axis=1, prepend=each[:, :1])) for each in (apart, ends))
        travel: Floats = moved + turned
        return travel

    def in_reach(self, roots: Transforms, length: float) -> Mask:
        """(frames, colliders) whether strands so long could touch each on the way to each frame."""
        middle = roots.positions.mean(2, keepdims=True)
        reach = 1.2 * (norm(roots.positions - middle).max() + length)
        apart = norm(self.places.positions - middle) - self.half - self.radius
        near: Mask = self.plane | (apart - self.travel(roots) < reach)
        return near

    def only(self, which: Mask) -> "Colliders":
        """Some of the colliders."""
        values = (each[which] for each in (self.radius, self.half, self.plane, self.worn))
        radius, half, plane, worn = values
        return Colliders(
            self.places.things(which), radius, half, plane, worn, self.rest.things(which)
        )


@dataclass(frozen=True, eq=False)
class Track:
    """The surroundings of some strands over a range of frames."""

    roots: Transforms
    """Of each strand: its first point, and its rotation from the groom."""
    fps: float
    colliders: Colliders | None = None
    wind: Floats | None = None
    """(3, frames, strands or 1) strength of the scene's wind fields."""
    unit_scale: float = 1.0
    """Metres in one scene unit."""
    size: float = 0.0
    """The height of the body, if there is one. It tells a teleport from fast motion."""
    resets: tuple[int, ...] = ()
    """Indices of frames on which the hair starts afresh."""
    loop: bool = False
    """The last frame is the first again, perhaps further on, and the hair must match."""
    spans: bool = False
    """Segments are kept out of colliders between their ends too, as bones are long."""

    @property
    def count(self) -> int:
        """How many frames there are."""
        return int(self.roots.positions.shape[1])

    @property
    def loops(self) -> bool:
        """Whether it is a loop of more than one frame."""
        return self.loop and self.count > 1

    def travelling(self, velocity: Point) -> "Track":
        """With everything moving at a steady velocity as well, in scene units a second."""
        way = np.outer(velocity, np.arange(self.count) / self.fps)[:, :, None]

        def further(places: Transforms) -> Transforms:
            return Transforms(places.positions + way, places.turns)

        near = self.colliders and replace(self.colliders, places=further(self.colliders.places))
        return replace(self, roots=further(self.roots), colliders=near)

    def padded(self, metres: float) -> "Track":
        """With thicker spheres and capsules, and planes that are further forward."""
        if not (near := self.colliders):
            return self
        more, places = metres / self.unit_scale, near.places
        lift = rotate(places.turns, np.array([[[0.0]], [[0.0]], [[more]]])) * near.plane
        places = Transforms(places.positions + lift, places.turns)
        return replace(
            self, colliders=replace(near, places=places, radius=near.radius + more * ~near.plane)
        )

    def runs(self) -> list[slice]:
        """The stretches of frames between teleports and resets."""
        steps = np.diff(self.roots.positions.mean(2), axis=1)
        floor = 0.4 * (self.size or 1.8 / self.unit_scale)
        # Fast travel takes long steps too, but each is like the one before or after it.
        unlike = np.concatenate(([True], norm(np.diff(steps, axis=1)) > floor, [True]))
        jumps = (norm(steps) > floor) & (unlike[:-1] & unlike[1:])[: steps.shape[1]]
        cuts = {*(np.flatnonzero(jumps) + 1).tolist(), *self.resets}
        starts = [0, *sorted(cut for cut in cuts if 0 < cut < self.count)]
        return [slice(*ends) for ends in zip(starts, [*starts[1:], self.count], strict=True)]
