"""Rigid objects that characters move: things to carry, and doors."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .arrays import Floats
from .math.planar import from_planar, to_planar
from .terrain.mesh import TriangleMesh
from .terrain.shapes import Window

_ANGLES = np.radians(np.arange(0, 180, 2.5))


@dataclass(frozen=True, eq=False)
class PropMove:
    """One stretch in which a character moves a prop. The prop then stays as it was left."""

    name: str
    first_frame: int
    motion: Floats
    """(frames, 4, 4) from `first_frame`: its rigid change of place since the stage's first."""
    carried: bool = True
    """False for a door."""

    @property
    def last_frame(self) -> int:
        return self.first_frame + len(self.motion) - 1


@dataclass(frozen=True, eq=False)
class Prop:
    """Something to pick up or to open. It is no part of the stage's ground."""

    mesh: TriangleMesh
    """Its surfaces where they are on the stage's first frame."""
    matrix: Floats = field(default_factory=lambda: np.eye(4))
    """(4, 4) of its object on that frame. A hinged door turns about this Z axis."""
    motion: Floats = field(default_factory=lambda: np.eye(4)[None])
    """Its own animation, as in `Mover`. That ends where somebody takes hold of it."""
    moves: tuple[PropMove, ...] = ()
    """What other characters do with it."""
    solid: bool = True
    """Whether routes go round it."""
    mass: float | None = None
    """Kilograms; by default judged from its size."""
    door: str = ""
    """`hinged` or `sliding` for a door that routes lead through, opening it if it is shut."""

    @cached_property
    def vertices(self) -> Floats:
        """(n, 3) on the first frame."""
        return self.mesh.corners(Window(self.mesh.bounds)).reshape(-1, 3)

    @cached_property
    def box(self) -> Floats:
        """(8, 3) corners of the least upright box round it on the first frame.

        From the first corner, 1 is along its length, 2 across it and 4 above.
        """
        plan, (bottom, top) = to_planar(self.vertices), self.mesh.bounds[:, 2]
        axes = np.exp(1j * _ANGLES) * np.exp(1j * np.angle(complex(*self.matrix[:2, 0])))
        across = min(axes, key=lambda axis: np.ptp((plan * axis.conjugate()).imag))
        local = plan * across.conjugate()
        sides = [(part.min(), part.max()) for part in (local.real, local.imag)]
        corners = np.array([complex(x, y) for y in sides[1] for x in sides[0]]) * across
        return np.concatenate([from_planar(corners, bottom), from_planar(corners, top)])

    def motion_over(self, frames: Floats, first_frame: int) -> Floats:
        """(frames, 4, 4) of its own animation and the moves together."""
        return with_moves(rows_at(self.motion, frames - first_frame), self.moves, frames)


def with_moves(motion: Floats, moves: Iterable[PropMove], frames: Floats) -> Floats:
    """A motion over some frames, which each move takes over as it starts."""
    motion = motion.copy()
    for move in sorted(moves, key=lambda move: move.first_frame):
        since = frames >= move.first_frame
        motion[since] = rows_at(move.motion, frames[since] - move.first_frame)
    return motion


def rows_at(matrices: Floats, rows: Floats) -> Floats:
    """(rows, 4, 4) between the rows of a table whose ends hold."""
    rows = np.clip(rows, 0, len(matrices) - 1)
    below = rows.astype(int)
    share, above = (rows - below)[:, None, None], np.minimum(below + 1, len(matrices) - 1)
    return np.asarray(matrices[below] + (matrices[above] - matrices[below]) * share)
