"""The scene's surfaces as they are on each frame, for testing line segments against."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..stage import Mover, Stage
from ..terrain.ground import Ground
from ..terrain.mesh import TriangleMesh
from ..terrain.shapes import overlapping


@dataclass(frozen=True, eq=False)
class Segments:
    """Line segments in the world. Each end has its own frame, so a segment can be a sweep."""

    ends: Floats
    """(n, 2, 3)."""
    rows: Ints
    """(n, 2) frames, counted from the stage's first."""

    def __getitem__(self, which: Ints | Mask) -> "Segments":
        return Segments(self.ends[which], self.rows[which])


class Solid(Protocol):
    """Something to stand on or to collide with."""

    def hits(self, segments: Segments) -> Mask:
        """(n,): whether each segment crosses a surface."""

    def name_of(self, segment: Segments) -> str | None:
        """The object that one segment crosses, if that is known."""


def crosses(ground: Ground, ends: Floats) -> Mask:
    """Whether each of (n, 2, 3) segments crosses a surface."""
    runs = ends[:, 1] - ends[:, 0]
    lengths = np.linalg.norm(runs, axis=1)
    near = lengths > 0
    if isinstance(ground, TriangleMesh):
        near &= overlapping(ends.min(axis=1), ends.max(axis=1), ground.bounds)
    found = np.zeros(len(ends), bool)
    if near.any():
        ends, runs, lengths = ends[near], runs[near], lengths[near]
        if not runs[:, :2].any() and (runs[:, 2] < 0).all() and np.ptp(lengths) < 1e-6 * lengths[0]:
            # Straight down, the height grid is quicker than casting rays.
            found[near] = np.isfinite(ground.heights(ends[:, 0], float(lengths[0])))
        else:
            distances = ground.cast(ends[:, 0], runs / lengths[:, None], float(lengths.max()))[0]
            found[near] = distances <= lengths
    return found


def names_crossed(ground: Ground, ends: Floats) -> list[str]:
    """The objects of a ground that any of (n, 2, 3) segments cross."""
    if not isinstance(ground, TriangleMesh):
        return []
    box = np.array([ends.min(axis=(0, 1)), ends.max(axis=(0, 1))])
    names = (
        name
        for name, copies in ground.parts
        if len(copies)
        and overlapping(copies.boxes[:, 0], copies.boxes[:, 1], box).any()
        and crosses(type(ground).of_copies([copies]), ends).any()
    )
    return list(dict.fromkeys(names))


@dataclass(frozen=True, eq=False)
class Static:
    """Ground that stands still."""

    ground: Ground

    def hits(self, segments: Segments) -> Mask:
        return crosses(self.ground, segments.ends)

    def name_of(self, segment: Segments) -> str | None:
        return next(iter(names_crossed(self.ground, segment.ends)), None)


@dataclass(frozen=True, eq=False)
class Rigid:
    """A mover. Segments are taken into its own space, so it also hits a body that stands still."""

    mover: Mover

    def hits(self, segments: Segments) -> Mask:
        return crosses(self.mover.ground, self._local(segments))

    def name_of(self, segment: Segments) -> str | None:
        return next(iter(names_crossed(self.mover.ground, self._local(segment))), None)

    def _local(self, segments: Segments) -> Floats:
        motion = self.mover.motion[segments.rows.clip(0, len(self.mover.motion) - 1)]
        offsets = segments.ends - motion[..., :3, 3]
        return np.asarray(np.einsum("nei,neij->nej", offsets, motion[..., :3, :3]))


@dataclass(frozen=True, eq=False)
class Deforming:
    """An object that changes shape, known on some frames only."""

    name: str
    rows: Ints
    """Ascending frames, counted from the stage's first."""
    meshes: Sequence[TriangleMesh]

    def hits(self, segments: Segments) -> Mask:
        """Only where the samples before and after agree."""
        return np.asarray(self.hits_around(segments).all(axis=0))

    def hits_around(self, segments: Segments) -> Mask:
        """(2, n): hits on the sample before each segment, and on the one after it."""
        before = np.searchsorted(self.rows, segments.rows[:, 0], "right") - 1
        after = np.searchsorted(self.rows, segments.rows[:, 1])
        samples = np.clip([before, after], 0, len(self.rows) - 1)
        found = np.zeros(samples.shape, bool)
        for sample in np.unique(samples).tolist():
            side, which = np.nonzero(samples == sample)
            found[side, which] = crosses(self.meshes[sample], segments.ends[which])
        return found

    def name_of(self, segment: Segments) -> str | None:
        return self.name


@dataclass(frozen=True, eq=False)
class Scenery:
    """All that a body is checked against."""

    static: Static
    rigid: Sequence[Rigid]
    deforming: Sequence[Deforming]

    @staticmethod
    def of(stage: Stage, deforming: Sequence[Deforming] = ()) -> "Scenery":
        """Deforming objects replace the one shape of them that the stage has."""
        ground, names = stage.ground, {each.name for each in deforming}
        if names and isinstance(ground, TriangleMesh):
            kept = [part for part in ground.parts if part[0] not in names]
            if len(kept) < len(ground.parts):
                ground = type(ground).of_copies([copies for _, copies in kept])
                ground.parts = kept
        return Scenery(Static(ground), [Rigid(mover) for mover in stage.movers], deforming)

    @property
    def moving(self) -> list[Solid]:
        """All but the static ground."""
        return [*self.rigid, *self.deforming]

    def supports(self, probes: Segments) -> Mask:
        """(n,): whether anything may be crossed. Any doubt between two samples counts as a hit."""
        found = self.static.hits(probes)
        for solid in self.rigid:
            if not found.all():
                found[~found] = solid.hits(probes[~found])
        for shape in self.deforming:
            found[~found] = shape.hits_around(probes[~found]).any(axis=0)
        return found
