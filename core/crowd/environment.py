"""The walkable floors, entrances and exits of a crowd.

Planning is done in a `Space` in which the crowd's median-sized body is 1.83 m tall, so every length
and time in this package is one that suits an adult.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats, Mask, Point
from ..body import Body
from ..errors import InputError
from ..math.planar import from_planar, to_planar
from ..motion.environment.space import Space
from ..stage import Mover, Stage
from ..terrain.areas import MOST_CELLS, room_at
from ..terrain.endpoints import on_floor
from ..terrain.ground import Ground
from ..terrain.mesh import TriangleMesh
from ..terrain.routes import Unreachable, Walker, find_route
from ..verify.obstacles import obstacles_of
from .doors import Door, doors_in
from .rides import Ride, rides_in
from .spec import Area, Crowd, Site, View
from .storeys import floors_in
from .view import area_in_view, in_view, spread_over_picture

ADULT = Body.average()
LEAD_IN, RUN_OUT = 2.0, 1.0
"""Seconds planned before the first frame and after the last, so that nobody starts or stops."""
_FLOOR_EACH = 12.0
"""Square metres for each person where nothing bounds the floor."""
_WIDEST_SIDE = 3.0
"""Metres beside their way that people spread over where they are many."""
_FEWEST_PLACES = 8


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
    site: Site = field(default_factory=Site)
    movers: tuple[Mover, ...] = ()
    """The moving ground, which `stage` leaves out: only riders meet it."""
    rides: tuple[Ride, ...] = ()
    doors: tuple[Door, ...] = ()
    floor_area: float = math.inf
    """Square metres that the people share."""

    def floor_of(self, point: Floats) -> int:
        """The floor that is nearest to a point."""
        misses = [np.abs((floor - point) * (1, 1, 5)).sum(axis=1).min() for floor in self.floors]
        return int(np.argmin(misses)) if misses else 0

    def shows(self, points: Floats) -> Mask:
        """Whether any camera that is to be filled sees people on (n, 3) points."""
        if not self.site.views:
            return np.ones(len(points), bool)
        return in_view(self.site.views, self.stage.ground, points, self.height)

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
    rides, movers = rides_in(stage, walker, units), stage.movers
    stage = replace(stage, movers=())
    door_pairs = _door_pairs(site, stage, walker) if site.entrances or site.exits else ()
    lingers = crowd.sitting or crowd.talking or crowd.queuing or site.sights
    area = site.area
    if not area and (lingers or not door_pairs):
        area = _everywhere(stage, crowd.count, walker, site.views)
    stops = np.reshape([ride.points[[0, -1]] for ride in rides], (-1, 3))
    found = floors_in(stage.ground, area, walker, stops) if area else []
    if area and not found:
        raise InputError(
            "There is no floor with room to walk in the area. Move or enlarge the area so that "
            "it takes in a floor, or add that floor to the ground."
        )
    floors = [_open_floor(stage, floor, walker, rides) for floor in found]
    if site.views and floors:
        floors = [spread_over_picture(site.views, stage.ground, it, height) for it in floors]
        if not (floors := [floor for floor in floors if len(floor) >= _FEWEST_PLACES]):
            raise InputError(
                "The camera sees no floor with room to walk on. Aim it at one, or move it back."
            )
    origin = door_pairs[0][0] if door_pairs else floors[0][0]
    space = Space(origin, units, units * stage.unit_scale, stage.fps, stage.first_frame)
    if door_pairs and not site.area:
        room = _corridors(stage, door_pairs, walker)
    else:
        room = sum(map(len, found)) * (2 * walker.cell) ** 2
    return CrowdEnvironment(
        stage, last_frame, space, walker, site.area, tuple(floors), door_pairs,
        replace(site, area=area), movers, tuple(rides), doors_in(stage, space), room / units**2,
    )  # fmt: skip


def side_room(ground: Ground, points: Floats, lefts: Floats, walker: Walker) -> Floats:
    """(2, n): how far the floor goes on to the left and right of points, up to `_WIDEST_SIDE`."""
    steps = np.arange(1, _WIDEST_SIDE * walker.height / ADULT.height / walker.cell) * walker.cell
    ways = from_planar(np.multiply.outer([lefts, -lefts], steps), 0.0)
    room = room_at(ground, (points[:, None] + ways).reshape(-1, 3), walker)
    free = room.clearance.reshape(ways.shape[:3]) > walker.radius
    return np.asarray(np.logical_and.accumulate(free, axis=-1).sum(axis=-1) * walker.cell)


def _corridors(stage: Stage, pairs: Sequence[tuple[Floats, Floats]], walker: Walker) -> float:
    """The floor beside the ways from door to door. Where they overlap, it counts once."""
    cells, size = set(), 2 * walker.cell
    for pair in pairs:
        for start, end in itertools.pairwise(find_route(stage.ground, *pair, walker).points):
            way = complex(to_planar(end - start)) + 1e-12
            points = np.linspace(start, end, math.ceil(abs(way) / walker.cell) + 1)
            left = 1j * way / abs(way)
            sides = side_room(stage.ground, points, np.full(len(points), left), walker)
            for point, (one, other) in zip(points, sides.T + walker.radius, strict=True):
                across = point + from_planar(left * np.arange(-other, one, walker.cell), 0.0)
                cells |= {*map(tuple, np.floor(across / (size, size, walker.height)).tolist())}
    return len(cells) * size**2


def _everywhere(stage: Stage, count: int, walker: Walker, views: Sequence[View]) -> Area:
    """All of the ground or, if it is vast, as much round its middle as the crowd needs."""
    if views:
        return area_in_view(views, walker.height)
    half = math.sqrt(_FLOOR_EACH * max(count, 20)) / 2 * walker.height / ADULT.height
    if not isinstance(stage.ground, TriangleMesh):
        return Area(np.array([0, 0, _level(stage, np.zeros(3))]), np.array([half, half, 0]))
    area = Area.between(*stage.ground.bounds)
    if 4 * np.prod(area.half[:2]) > MOST_CELLS / 10 * walker.cell**2:
        return replace(area, half=np.minimum(area.half, (2 * half, 2 * half, math.inf)))
    return area


def _open_floor(stage: Stage, floor: Floats, walker: Walker, rides: Sequence[Ride]) -> Floats:
    """People make for the open floor, unless there is hardly any. Where a ride passes is not."""
    for line in {ride.points[1:3, :2].tobytes(): ride.points[1:3] for ride in rides}.values():
        apart = np.abs(to_planar(floor)[:, None] - to_planar(np.linspace(line[0], line[1], 16)))
        floor = floor[apart.min(axis=1) > 5 * walker.radius] if len(floor) > 100 else floor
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
