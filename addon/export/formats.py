"""The space that a file is written in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.arrays import Floats
from ...core.engines import Engine
from .skeleton import UP


@dataclass(frozen=True)
class Format:
    """A file for an engine, written from a scene."""

    path: Path
    engine: Engine
    unit_scale: float
    """Metres in one of the scene's units."""

    @property
    def is_fbx(self) -> bool:
        """Or else it is a .glb."""
        return self.path.suffix.casefold() == ".fbx"

    @property
    def up(self) -> str:
        """The file's up axis."""
        return self.engine.up if self.is_fbx else "Y"

    @property
    def unit(self) -> float:
        """Metres in one of the file's units."""
        return self.engine.unit if self.is_fbx else 1.0

    @property
    def building(self) -> Floats:
        """(4, 4) from metres, Z up, to a copy's own space. The glTF exporter turns it."""
        return _similar(UP[self.up] if self.is_fbx else np.eye(3), 1 / self.unit)

    @property
    def holding(self) -> Floats:
        """(4, 4) of a copy's object: the opposite of what the FBX exporter does to objects."""
        if not self.is_fbx:
            return np.eye(4)
        return _similar(UP[self.up].T, self.unit / self.unit_scale)


def _similar(turn: Floats, scale: float) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = turn * scale
    return matrix
