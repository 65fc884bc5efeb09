"""Finds the ground under a point, and a route between two points, for one character's size."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...math.planar import from_planar, to_planar
from ...terrain.ground import Ground
from ...terrain.routes import Route, Unreachable, Walker, find_route
from ..data.context import Context
from ..data.timeline import Timeline
from ..environment.ground_profile import STEP
from .obstacles import is_in_the_way, prop_boxes, with_boxes

_ADULT = 1.83
"""The reference body's height in metres."""
_ADULT_RADIUS = 0.25
"""Its radius for pathfinding, in metres."""
_NARROWEST = 0.2
"""The least half width, in metres."""
_WIDEST = 0.15
"""The greatest half width, as a share of the height."""
_HEADROOM = 1.01
"""The lowest ceiling that is passed upright, as a share of the height."""
_LEAST_STOOP = 0.2
"""The share of its height by which any body can duck."""
_LEAST_DUCK_HEIGHT = 2.5
"""The lowest ceiling that any body passes, in step heights."""
_SIZES_PER_DOUBLING = 16
"""Sizes are rounded to this many for each doubling."""
_DETOUR = 15.0  # Metres beyond its own length within which a route takes movers into account.
_SEAT_HEIGHTS = 0.25, 0.65
"""Metres above a goal between which a small surface counts as furniture."""
_AROUND = 0.65 * np.exp(2j * np.pi * np.arange(16) / 16)
"""Offsets in metres from such a goal to the places that are tried instead."""
_SAME_LEVEL = 0.1
"""Heights within this many metres are one level."""


def ground_point(timeline: Timeline, point: Floats, name: str) -> Floats:
    """A point dropped onto its own storey, or failing that lifted onto the one above."""
    params, floor = timeline.parameters.at(timeline.now), timeline.base.ground(timeline.now)
    for above in (min(STEP, params.ground_probe_height), params.ground_probe_height):
        probe = point + np.array([0, 0, above])
        height = floor.heights(probe[None], above + params.ground_probe_depth)[0]
        if np.isfinite(height):
            # A hit with another surface just above it is the underside of a slab.
            probe[2] = height + STEP
            return np.array([*point[:2], np.fmax(floor.heights(probe[None], STEP)[0], height)])
    x, y, z = timeline.base.scene_point(point, timeline.now)
    raise InputError(
        f"There is no ground under {name} at ({x:.4g}, {y:.4g}, {z:.4g}). Move it onto the "
        "ground, add the mesh there to the ground, or raise ground_probe_height or "
        "ground_probe_depth."
    )


def beside_seat(timeline: Timeline, goal: Floats, start: Floats) -> Floats | None:
    """For a goal at floor level inside a chair, a bench or a box: the floor by it nearest `start`.

    Furniture has that floor on two opposite sides, and no other levels round it as stairs have.
    """
    floor, (low, high) = timeline.base.ground(timeline.now), _SEAT_HEIGHTS
    if floor.is_flat:
        return None
    points = from_planar(to_planar(goal) + np.append(0, _AROUND), goal[2] + high)
    rises = floor.heights(points, high + _SAME_LEVEL) - goal[2]
    top, free = rises[0], np.abs(rises[1:]) < _SAME_LEVEL
    is_step = (rises[1:] > _SAME_LEVEL) & (np.abs(rises[1:] - top) > _SAME_LEVEL)
    if not top > low or is_step.any() or not (free & np.roll(free, len(free) // 2)).any():
        return None
    points[:, 2] = goal[2] + rises
    return np.asarray(min(points[1:][free], key=lambda point: abs(to_planar(point - start))))


def walker_for(context: Context, jumps: bool = False) -> Walker:
    """Its size for pathfinding, in scene units.

    Sizes are rounded, so that similar characters share what has been searched.
    """
    return _walker(context.space.units, context.body.height, context.body.half_width, jumps)


def route_between(
    context: Context, timeline: Timeline, start: Floats, goal: Floats, jumps: bool = False
) -> Route:
    """The route between two solver points, in scene units.

    Moving ground counts where it is now. If that leaves no way, what moves is taken to be a
    door that will have opened.
    """
    floor, ends = timeline.base.ground(timeline.now), np.array([start, goal])
    ground = floor.around(ends, _DETOUR + float(np.linalg.norm(goal - start)))
    start, goal = context.space.outward(ends)
    walker, boxes = walker_for(context, jumps), prop_boxes(context, timeline)
    try:
        return _round_props(context, ground, boxes, (start, goal), walker)
    except Unreachable:
        if context.stage.movers:
            with suppress(InputError):
                return _round_props(context, floor.without_movers(), boxes, (start, goal), walker)
        raise


def _round_props(
    context: Context,
    ground: Ground,
    boxes: dict[str, Floats],
    ends: tuple[Floats, Floats],
    walker: Walker,
) -> Route:
    """Only the props that turn out to be in the way join the ground, which keeps it cached."""
    route, met = find_route(ground, *ends, walker), dict[str, Floats]()
    while fresh := {
        name: box
        for name, box in boxes.items()
        if name not in met and is_in_the_way(context, box, route.points)
    }:
        met |= fresh
        try:
            route = find_route(with_boxes(context, ground, [*met.values()]), *ends, walker)
        except Unreachable as error:
            names = " and ".join(f"'{name}'" for name in fresh)
            remedy = "Move it, or if it is a door, open it first or mark it as a door."
            error.problems = (f"{names} is in the way. {remedy}", *error.problems)
            raise
    return route


@lru_cache(maxsize=256)
def _walker(units: float, height: float, half_width: float, jumps: bool) -> Walker:
    """Steps and ducking scale with the legs. The width is capped: arms draw in at a door."""
    adult = Walker.of_height(_ADULT * _rounded(units), jump=jumps)
    half_width = min(max(half_width, _NARROWEST), _WIDEST * height)
    height = _HEADROOM * _ADULT * _rounded(height * units / _ADULT)
    stoop = max(adult.height - adult.duck_height, _LEAST_STOOP * height)
    return replace(
        adult,
        radius=_ADULT_RADIUS * _rounded(half_width * units / _ADULT_RADIUS),
        height=height,
        duck_height=max(height - stoop, _LEAST_DUCK_HEIGHT * adult.step),
    )


def _rounded(size: float) -> float:
    return float(2 ** (round(np.log2(size) * _SIZES_PER_DOUBLING) / _SIZES_PER_DOUBLING))
