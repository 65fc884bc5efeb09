"""Names the objects that keep a character from a goal."""

from contextlib import suppress

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..terrain.ground import Ground
from ..terrain.mesh import TriangleMesh
from ..terrain.routes import Unreachable, Walker, find_route
from ..terrain.shapes import Copies, overlapping
from .solids import names_crossed

_MOST_NAMED = 4
_REACH = 8.0
"""Body heights round the goal and the nearest point within which an obstacle is looked for."""


def name_obstacles(error: Unreachable, ground: Ground, height: float) -> None:
    """Add to the error's message whatever is in the way of a body of some height."""
    if sentence := obstacles_of(error, ground, Walker.of_height(height)):
        error.problems = (*error.problems[:-1], f"{error.problems[-1]} {sentence}")


def obstacles_of(error: Unreachable, ground: Ground, walker: Walker) -> str:
    """A sentence with the remedy, or nothing if a gap or a change of level is the cause."""
    if not isinstance(ground, TriangleMesh) or not ground.parts:
        return ""
    ends = np.array([error.nearest, error.goal], float)
    names = _across_a_way(ground, ends, walker) or _straight_ahead(ground, ends, walker)
    if not names:
        return ""
    listed = ", ".join(f"'{name}'" for name in names[:_MOST_NAMED])
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return (
        f"In the way: {listed}{more}. Hide what is not solid, such as a room's volume, or leave it "
        "out of the ground."
    )


def _across_a_way(ground: TriangleMesh, ends: Floats, walker: Walker) -> list[str]:
    """The doors and volumes on the route that there would be without them."""
    box = np.array([ends.min(axis=0), ends.max(axis=0)]) + _REACH * walker.height * np.c_[[-1, 1]]
    suspects: list[tuple[str, Copies]] = []
    kept: list[tuple[str, Copies]] = []
    for name, copies in (part for part in ground.parts if len(part[1])):
        near = overlapping(copies.boxes[:, 0], copies.boxes[:, 1], box).any()
        (suspects if near and _is_door_or_volume(copies, walker) else kept).append((name, copies))
    if suspects:
        with suppress(InputError):
            cleared = type(ground).of_copies([copies for _, copies in kept])
            points = find_route(cleared, ends[0], ends[1], walker).points
            if abs(points[-1, 2] - ends[1, 2]) < walker.duck_height / 2:
                removed = type(ground).of_copies([copies for _, copies in suspects])
                removed.parts = suspects
                return names_crossed(removed, _lines_along(points, walker))
    return []


def _is_door_or_volume(copies: Copies, walker: Walker) -> bool:
    """Whether it is tall, and either narrow or a closed shape that fills much of its box."""
    size = copies.boxes[0, 1] - copies.boxes[0, 0]
    if size[2] < walker.duck_height:
        return False
    if np.hypot(size[0], size[1]) < walker.height:
        return True
    shape = copies.shape
    sides = np.ptp(shape.bounds, axis=0)
    if (sides * np.linalg.norm(copies.matrices[0, :3, :3], axis=0)).min() < 4 * walker.radius:
        return False
    corners = shape.vertices[shape.triangles] - shape.bounds.mean(axis=0)
    return bool(abs(np.linalg.det(corners).sum()) / 6 > 0.4 * sides.prod())


def _straight_ahead(ground: TriangleMesh, ends: Floats, walker: Walker) -> list[str]:
    """What stands on the level line from the nearest point to the goal, or low over the goal."""
    level = np.array([ends[0], [*ends[1, :2], ends[0, 2]]])
    headroom = ends[1] + np.outer([walker.step / 2, walker.duck_height], [0, 0, 1])
    return names_crossed(ground, np.concatenate([_lines_along(level, walker), headroom[None]]))


def _lines_along(points: Floats, walker: Walker) -> Floats:
    """(n, 2, 3) segments above a line of floor points, from the knees to the lowest ceiling."""
    heights = np.outer(np.linspace(1.2 * walker.step, walker.duck_height, 8), [0, 0, 1])
    legs = np.stack([points[:-1], points[1:]], axis=1)
    return np.asarray(legs + heights[:, None, None]).reshape(-1, 2, 3)
