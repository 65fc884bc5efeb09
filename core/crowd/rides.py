"""Finds the escalators and lifts among a stage's moving ground."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..math.planar import from_planar, to_planar
from ..math.vectors import Z
from ..motion.environment.ground import moved
from ..motion.environment.mover_motion import MoverMotion
from ..stage import Stage
from ..terrain.areas import room_at
from ..terrain.mesh import TriangleMesh
from ..terrain.walker import Walker

_SLOWEST_BELT, _STEADY = 0.15, 0.8
"""Metres a second in plan, and the share of the frames that a belt keeps that speed for."""
_PROBE, _LONGEST_BELT, _SHORTEST_BELT = 0.1, 60.0, 2.0
_BEFORE_COMB, _ON_BELT, _OFF_BELT = 0.7, 0.6, 1.3
"""Metres: before a belt that one pauses, along it that one steps, and past it that one walks."""
_LEAST_REST, _LEAST_RISE = 5.0, 1.5
"""Seconds for which a lift must wait, and metres that it must go."""
_FLUSH, _OUTSIDE, _SPOT = 0.06, 1.1, 0.36
"""Metres: between a cabin's floor and a landing, out to wait, and from its middle to stand."""


@dataclass(frozen=True, eq=False)
class Ride:
    """One way from still floor to still floor, in the scene."""

    points: Floats
    """(4, 3): where one waits, stands on boarding, is carried to, and walks off to."""
    frames: float
    """For which one is carried."""
    opens: float | None = None
    departs: float | None = None
    """A lift's frames: from which it can be boarded, and on which it leaves."""


def rides_in(stage: Stage, walker: Walker, units: float) -> list[Ride]:
    motions = [
        MoverMotion(mover.ground, mover.motion)
        for mover in stage.movers
        if isinstance(mover.ground, TriangleMesh) and len(mover.motion) > 2
    ]
    rides: list[Ride] = []
    for motion, count in zip(motions, (len(it.motion) for it in stage.movers), strict=False):
        path = moved(motion.carrying(np.arange(float(count))), motion.mesh.bounds.mean(axis=0))
        steps = np.diff(to_planar(path))
        usual = complex(np.median(steps.real), np.median(steps.imag))
        is_steady = (np.abs(steps - usual) < 0.1 * abs(usual)).mean() > _STEADY
        if is_steady and abs(usual) * stage.fps > _SLOWEST_BELT * units:
            if not any(_is_along(ride, path[0], units) for ride in rides):
                rides += _belt(stage, [it.mesh for it in motions], motion.mesh, usual, units)
        elif np.abs(steps).sum() < _FLUSH * units and np.ptp(path[:, 2]) > _LEAST_RISE * units:
            rides += _lift(stage, motion.mesh, path[:, 2] - path[0, 2], walker, units)
    return rides


def _is_along(ride: Ride, point: Floats, units: float) -> bool:
    start, end = to_planar(ride.points[[0, -1]])
    own = (complex(to_planar(point)) - start) / (end - start)
    return bool(abs(own.imag * (end - start)) < 0.4 * units and -0.2 < own.real < 1.2)


def _belt(
    stage: Stage, meshes: list[TriangleMesh], mesh: TriangleMesh, step: complex, units: float
) -> list[Ride]:
    """Follows the moving surface both ways from one piece of it, until a floor takes over."""
    way, middle = from_planar(step / abs(step), 0.0) * units, mesh.bounds.mean(axis=0)
    middle[2] = mesh.levels(*middle[:2]).max(initial=-math.inf)
    ends = []
    for sign in (-1, 1):
        point = middle.copy()
        for _ in range(round(_LONGEST_BELT / _PROBE) * math.isfinite(middle[2])):
            probe = (point + sign * _PROBE * way + 0.3 * units * Z)[None]
            belt = np.fmax.reduce([it.heights(probe, 0.6 * units)[0] for it in meshes])
            floor = stage.ground.heights(probe, 0.6 * units)[0]
            point = np.append(probe[0, :2], np.fmax(belt, floor))
            if not belt > floor - 1e-3 * units and not np.isnan(floor):
                ends.append(point)
            if len(ends) > (sign > 0) or np.isnan(point[2]):
                break
    if len(ends) < 2 or (length := abs(to_planar(ends[1] - ends[0]))) < _SHORTEST_BELT * units:
        return []
    slope = (ends[1] - ends[0]) / length * units
    points = [ends[0] - _BEFORE_COMB * way, ends[0] + _ON_BELT * slope, ends[1] - _ON_BELT * slope]
    carried = (length - 2 * _ON_BELT * units) / abs(step)
    return [Ride(np.array([*points, ends[1] + _OFF_BELT * way]), float(carried))]


def _lift(
    stage: Stage, cabin: TriangleMesh, rises: Floats, walker: Walker, units: float
) -> Iterator[Ride]:
    """A ride for each place in the cabin, from each stop to the next."""
    middle = cabin.bounds.mean(axis=0)
    levels = cabin.levels(*middle[:2])
    floors = levels[np.diff(levels, append=np.inf) > walker.duck_height]
    half = np.ptp(cabin.bounds[:, :2], axis=0).min() / 2
    if not len(floors) or half < 2 * walker.radius:
        return
    middle[2] = floors[0]
    # The last frame holds.
    rises = np.append(rises, np.full(math.ceil(_LEAST_REST * stage.fps) + 1, rises[-1]))
    still = np.abs(np.diff(rises)) < 1e-4 * units
    rests = np.flatnonzero(np.diff(still, prepend=False, append=False)).reshape(-1, 2)
    stops = [
        (start, end, door)
        for start, end in rests.tolist()
        if (end - start >= _LEAST_REST * stage.fps or start == 0)
        and (door := _landing(stage, cabin, middle, rises[start], walker, units)) is not None
    ]
    spots = [1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j] if half > (_SPOT + 0.4) * units else [0]
    for (opens, departs, door), (arrives, _, other) in itertools.pairwise(stops):
        out = complex(to_planar(door - middle))
        for spot in spots if abs(rises[arrives] - rises[departs]) > _LEAST_RISE * units else ():
            offset = _SPOT * units * out / abs(out)
            inside = middle + from_planar(offset * spot, 0.0)
            aside = from_planar(offset * (1j * spot.imag + (1 - spot.real) * (abs(spot) > 0)), 0.0)
            points = [
                door + aside,
                inside + rises[departs] * Z,
                inside + rises[arrives] * Z,
                other + aside,
            ]
            yield Ride(
                np.array(points),
                arrives - departs,
                stage.first_frame + opens,
                stage.first_frame + departs,
            )


def _landing(
    stage: Stage, cabin: TriangleMesh, middle: Floats, rise: float, walker: Walker, units: float
) -> Floats | None:
    """The place on the floor outside the cabin's opening."""
    ways = from_planar(np.exp(2j * np.pi * np.arange(24) / 24), 0.0)
    reach = np.ptp(cabin.bounds[:, :2], axis=0).max() / 2 + _OUTSIDE * units
    hips = np.tile(middle + units * Z, (len(ways), 1))
    places = middle + rise * Z + reach * ways
    room = room_at(stage.ground, places, walker)
    free = np.isinf(cabin.cast(hips, ways, reach)[0]) & np.isinf(
        stage.ground.cast(hips + rise * Z, ways, reach)[0]
    )
    free &= (np.abs(room.floor - places[:, 2]) < (_FLUSH + 0.1) * units) & (
        room.clearance > walker.radius
    )
    if not free.any():
        return None
    return np.asarray(places[(free * (1 + ways @ ways[free].mean(axis=0))).argmax()])
