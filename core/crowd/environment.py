"""The walkable floors, entrances and exits of a crowd.

Planning is done in a `Space` in which the crowd's median-sized body is 1.83 m tall, so every length
and time in this package is one that suits an adult.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Point
from ..body import Body
from ..errors import InputError
from ..motion.environment.space import Space
from ..stage import Stage
from ..terrain.areas import MOST_CELLS, room_at
from ..terrain.endpoints import on_floor
from ..terrain.mesh import TriangleMesh
from ..terrain.routes import Unreachable, Walker, find_route
from ..verify.obstacles import obstacles_of
from .spec import Area, Crowd, Site
from .storeys import floors_in

ADULT = Body.average()
LEAD_IN, RUN_OUT = 2.0, 1.0
"""Seconds planned before the first frame and after the last, so that nobody starts or stops."""
_FLOOR_EACH = 12.0
"""Square metres for each person where nothing bounds the floor."""


@dataclass(frozen=True, eq=False)
class CrowdEnvironment:
    """Where a crowd can walk. Points are in scene units."""

    stage: Stage
    last_frame: int
    space: Space
    walker: Walker
    area: Area | None
    floors: tuple[Floats, ...]
    """(n, 3) places to go to, in groups between which there is no way."""
    door_pairs: tuple[tuple[Floats, Floats], ...]
    """Each entrance and exit that have a way between them."""

    @property
    def height(self) -> float:
        """Of the median-sized body."""
        return self.space.units * ADULT.height

    @property
    def rate(self) -> float:
        """Frames in one of the planner's seconds."""
        return self.stage.fps * math.sqrt(self.space.size)

    @property
    def frames(self) -> Floats:
        """Those that a plan covers, margins included."""
        before, after = (math.ceil(seconds * self.rate) for seconds in (LEAD_IN, RUN_OUT))
        return np.arange(self.stage.first_frame - before, self.last_frame + after + 1)


def crowd_environment(
    crowd: Crowd, site: Site, height: float, stage: Stage, last_frame: int
) -> CrowdEnvironment:
    """Analyse the site for bodies of about `height`. InputError if there is nowhere to walk."""
    units, walker = height / ADULT.height, Walker.of_height(height)
    stage = replace(stage, movers=())
    door_pairs = _door_pairs(site, stage, walker) if site.entrances or site.exits else ()
    area = site.area or (None if door_pairs else _everywhere(stage, crowd.count, walker))
    floors = (
        tuple(_open_floor(stage, floor, walker) for floor in floors_in(stage.ground, area, walker))
        if area
        else ()
    )
    if area and not floors:
        raise InputError(
            "There is no floor with room to walk in the area. Move or enlarge the area so that "
            "it takes in a floor, or add that floor to the ground."
        )
    origin = door_pairs[0][0] if door_pairs else floors[0][0]
    space = Space(origin, units, units * stage.unit_scale, stage.fps, stage.first_frame)
    return CrowdEnvironment(stage, last_frame, space, walker, site.area, floors, door_pairs)


def _everywhere(stage: Stage, count: int, walker: Walker) -> Area:
    """All of the ground or, if it is vast, as much round its middle as the crowd needs."""
    half = math.sqrt(_FLOOR_EACH * max(count, 20)) / 2 * walker.height / ADULT.height
    if not isinstance(stage.ground, TriangleMesh):
        return Area(np.array([0, 0, _level(stage, np.zeros(3))]), np.array([half, half, 0]))
    area = Area.between(*stage.ground.bounds)
    if 4 * np.prod(area.half[:2]) > MOST_CELLS / 10 * walker.cell**2:
        return replace(area, half=np.minimum(area.half, (2 * half, 2 * half, math.inf)))
    return area


def _open_floor(stage: Stage, floor: Floats, walker: Walker) -> Floats:
    """People make for the open floor, unless there is hardly any."""
    roomy = room_at(stage.ground, floor, walker).clearance > 2.4 * walker.radius
    return floor[roomy] if roomy.mean() > 0.2 else floor


def _door_pairs(site: Site, stage: Stage, walker: Walker) -> tuple[tuple[Floats, Floats], ...]:
    problems: list[str] = []
    entrances = _doors(site.entrances, "Entrance", stage, walker, problems)
    exits = _doors(site.exits, "Exit", stage, walker, problems)
    if problems:
        raise InputError(*problems)
    pairs = [(one, other) for one in entrances or exits for other in exits or entrances]
    apart = [pair for pair in pairs if np.linalg.norm(pair[0] - pair[1]) > walker.height]
    if not (apart or site.area):
        raise InputError(
            "People would leave where they come in. Add an exit further away, or an area to visit."
        )
    barred = [(pair, _no_way(pair, stage, walker)) for pair in apart or pairs]
    door_pairs = [pair for pair, error in barred if not error]
    used = {door.tobytes() for pair in door_pairs for door in pair}
    for noun, doors in (("Entrance", entrances), ("Exit", exits)):
        for number, door in enumerate(doors, 1):
            if door.tobytes() not in used:
                text = f"{noun} {number} has no way to or from the others. Move it, or open a way."
                error = next((e for pair, e in barred if any(end is door for end in pair)), None)
                if error and (cause := obstacles_of(error, stage.ground, walker)):
                    text = f"{text} {cause}"
                problems.append(text)
    if problems:
        raise InputError(*problems)
    return tuple(door_pairs)


def _no_way(pair: tuple[Floats, Floats], stage: Stage, walker: Walker) -> Unreachable | None:
    try:
        find_route(stage.ground, *pair, walker)
    except Unreachable as error:
        return error
    return None


def _doors(
    points: Sequence[Point], noun: str, stage: Stage, walker: Walker, problems: list[str]
) -> list[Floats]:
    doors = []
    for number, point in enumerate(np.reshape(points, (-1, 3)).astype(float), 1):
        door: Floats | None
        if isinstance(stage.ground, TriangleMesh):
            door = on_floor(stage.ground, point, walker, walker.height)
        else:
            door = np.append(point[:2], _level(stage, point))
        if door is None:
            x, y, z = point
            problems.append(
                f"{noun} {number} at ({x:.4g}, {y:.4g}, {z:.4g}) has no floor under it. Move it "
                "onto the ground."
            )
        else:
            doors.append(door)
    return doors


def _level(stage: Stage, point: Floats) -> float:
    """The height of ground that is no mesh, and so has one storey."""
    return float(stage.ground.heights(np.array([[*point[:2], 1e9]]), math.inf)[0])
