"""Example ground. Sizes are in metres, and each set is level around the origin, at height 0."""

import bpy
import numpy as np

from ..core.arrays import Floats, Point
from ..core.math.interpolation import smoothstep
from .materials import material
from .units import metres_per_unit

Boxes = list[tuple[Point, Point]]
_TILES = {"Set Light": (0.16, 0.28, 0.42), "Set Dark": (0.135, 0.245, 0.375)}
_STONE = {"Set Stone": (0.34, 0.46, 0.58)}
_BOX = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def _add(
    scene: bpy.types.Scene,
    name: str,
    vertices: Floats,
    faces: list[list[int]],
    colours: dict[str, Point],
) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((vertices / metres_per_unit(scene)).tolist(), [], faces)
    for title, colour in colours.items():
        mesh.materials.append(material(title, colour, 0.9))
    made = bpy.data.objects.new(name, mesh)
    scene.collection.objects.link(made)
    return made


def _tiled(scene: bpy.types.Scene, name: str, grid: Floats) -> bpy.types.Object:
    """A (rows, columns, 3) grid, chequered by the metre so that any sliding would show."""
    index = np.arange(grid[..., 0].size).reshape(grid.shape[:2])
    faces = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], -1)
    made = _add(scene, name, grid.reshape(-1, 3), faces.reshape(-1, 4).tolist(), _TILES)
    middles = (grid[:-1, :-1, :2] + grid[1:, 1:, :2]) / 2
    dark = np.floor(middles).sum(-1).astype(int).ravel() % 2
    made.data.polygons.foreach_set("material_index", dark.tolist())
    made.data.shade_smooth()
    # Workbench's shadows cost more than all else, and ground casts next to none.
    made.display.show_shadows = False
    return made


def _grid(reach: int, per_metre: int) -> Floats:
    line = np.linspace(-reach, reach, 2 * reach * per_metre + 1)
    x, y = np.meshgrid(line, line, indexing="ij")
    return np.stack([x, y, np.zeros_like(x)], -1)


def add_floor(scene: bpy.types.Scene, reach: int = 30) -> bpy.types.Object:
    """A level floor, as far as `reach` each way."""
    return _tiled(scene, "Floor", _grid(reach, 1))


def add_hills(scene: bpy.types.Scene, reach: int = 20) -> bpy.types.Object:
    """Rolling, bumpy ground with slopes of up to about 20 degrees."""
    grid = _grid(reach, 4)
    x, y = grid[..., 0], grid[..., 1]
    swell = 0.2 * np.sin(0.85 * y + 0.3 * x + 4.6) + 0.14 * np.sin(0.6 * x - 0.35 * y)
    bumps = 0.035 * np.sin(2.3 * x + 1.1 * y) * np.sin(2.6 * y - 0.7 * x)
    grid[..., 2] = (swell + bumps) * smoothstep(np.hypot(x, y), 0.7, 3.5)
    return _tiled(scene, "Hills", grid)


def box(x0: float, x1: float, y0: float, y1: float, z0: float, z1: float) -> tuple[Point, Point]:
    """As `add_boxes` takes it."""
    return (min(x0, x1), min(y0, y1), z0), (max(x0, x1), max(y0, y1), z1)


def on_legs(x: float, y: float, top: float) -> Boxes:
    """A board of these half sizes."""
    corners = [(a, b) for a in (-x + 0.01, x - 0.05) for b in (-y + 0.01, y - 0.05)]
    legs: Boxes = [((a, b, 0), (a + 0.04, b + 0.04, top - 0.04)) for a, b in corners]
    return [((-x, -y, top - 0.04), (x, y, top)), *legs]


def add_boxes(
    scene: bpy.types.Scene, name: str, boxes: list[tuple[Point, Point]]
) -> bpy.types.Object:
    """One object of upright boxes, each given by its lowest and highest corner."""
    corners = [np.stack(np.meshgrid(*np.transpose(box), indexing="ij"), -1) for box in boxes]
    faces = np.add.outer(8 * np.arange(len(boxes)), _BOX).reshape(-1, 4)
    return _add(scene, name, np.reshape(corners, (-1, 3)), faces.tolist(), _STONE)


def add_stairs(
    scene: bpy.types.Scene, foot: Point = (0.0, -2.0, 0.0), steps: int = 6, landing: float = 2.0
) -> bpy.types.Object:
    """A flight 2 m wide that climbs towards -Y from `foot` to a landing, 17 cm in each 30."""
    x, y, z = foot
    edges = [y - 0.3 * step for step in range(steps)] + [y - 0.3 * (steps - 1) - landing]
    boxes: list[tuple[Point, Point]] = [
        ((x - 1, edges[step + 1], z - 1), (x + 1, edges[step], z + 0.17 * (step + 1)))
        for step in range(steps)
    ]
    stairs = add_boxes(scene, "Stairs", boxes)
    # Dark sides, or treads and risers would merge under Workbench's light.
    stairs.data.materials.append(material("Set Riser", (0.07, 0.12, 0.19), 0.9))
    stairs.data.polygons.foreach_set("material_index", [1, 1, 1, 1, 1, 0] * steps)
    return stairs
