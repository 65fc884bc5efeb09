"""The meshes that a hand may touch."""

from ...arrays import Floats
from ...errors import InputError, suggest
from ...stage import Stage
from ...terrain.ground import Surface
from .space import Space


def surface_named(stage: Stage, name: str) -> Surface:
    if name not in stage.surfaces:
        raise InputError(f"There is no mesh '{name}' to touch. {suggest(name, stage.surfaces)}")
    return stage.surfaces[name]


def nearest_on(
    space: Space, surface: Surface, points: Floats, reach: float
) -> tuple[Floats, Floats]:
    """`Surface.nearest` in the solver's space."""
    found, normals = surface.nearest(space.outward(points), reach * space.units)
    return space.inward(found), normals
