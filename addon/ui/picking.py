"""From the mouse to the scene: rays, the surface clicked, and the handle under the pointer."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import bpy
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from ..scene import belongs_to_character
from .characters import armature_of

_GRAB_PIXELS = 14
_MOST_SKINS = 64
"""Surfaces of characters that one ray looks through."""
_STEEPEST_FLOOR = 0.6
"""The z of a normal below which a surface is a wall."""
UP = Vector((0, 0, 1))


class Hit(NamedTuple):
    object: bpy.types.Object
    point: Vector
    normal: Vector
    """On the ray's side."""


def _first_hit(
    context: bpy.types.Context, origin: Vector, direction: Vector, skips: Callable[[Any], bool]
) -> Hit | None:
    depsgraph = context.evaluated_depsgraph_get()
    for _ in range(_MOST_SKINS):
        found, point, normal, _face, obj, _matrix = context.scene.ray_cast(
            depsgraph, origin, direction
        )
        if not found:
            break
        if not skips(obj):
            return Hit(obj.original, point, -normal if normal.dot(direction) > 0 else normal)
        origin = point + direction * max(1e-4, 1e-6 * point.length)
    return None


def hit_under(context: bpy.types.Context, mouse: Vector, armature: bpy.types.Object) -> Hit | None:
    """What is under the pointer, looking through one character."""
    return _first_hit(
        context, *_ray(context, mouse), lambda obj: armature_of(obj.original) == armature
    )


def cast(
    context: bpy.types.Context, origin: Vector, direction: Vector
) -> tuple[Vector, Vector] | None:
    """The first point of the set along a ray, and its normal on the ray's side."""
    hit = _first_hit(context, origin, direction, belongs_to_character)
    return hit and (hit.point, hit.normal)


def ui_scale() -> float:
    """Without a window, Blender gives zero."""
    return float(bpy.context.preferences.system.ui_scale or 1.0)


def mouse_of(context: bpy.types.Context, event: bpy.types.Event) -> Vector:
    return Vector((event.mouse_x - context.region.x, event.mouse_y - context.region.y))


def is_over_view(context: bpy.types.Context, event: bpy.types.Event) -> bool:
    """Whether the pointer is over the 3D view, and not over a bar that floats on it."""
    under = [
        region
        for region in context.area.regions
        if 0 <= event.mouse_x - region.x < region.width
        and 0 <= event.mouse_y - region.y < region.height
    ]
    return under == [context.region]


def _ray(context: bpy.types.Context, mouse: Vector) -> tuple[Vector, Vector]:
    view = context.region, context.region_data, mouse
    origin = view3d_utils.region_2d_to_origin_3d(*view)
    return origin, view3d_utils.region_2d_to_vector_3d(*view)


def surface_point(context: bpy.types.Context, mouse: Vector, level: float) -> Vector | None:
    """The surface under the pointer or, where there is none, the level plane at a height."""
    origin, direction = _ray(context, mouse)
    if hit := cast(context, origin, direction):
        return hit[0]
    point = geometry.intersect_line_plane(origin, origin + direction * 100, UP * level, UP)
    return point if point and (point - origin).dot(direction) > 0 else None


def ground_point(
    context: bpy.types.Context, mouse: Vector, level: float, room: float
) -> Vector | None:
    """As `surface_point`, but a click on a wall gives the floor `room` in front of it."""
    hit = cast(context, *_ray(context, mouse))
    if hit is None or hit[1].z >= _STEEPEST_FLOOR:
        return surface_point(context, mouse, level)
    beside = hit[0] + hit[1] * room
    below = cast(context, beside, -UP)
    return below[0] if below else None


def on_screen(context: bpy.types.Context, point: Any) -> Vector | None:
    return view3d_utils.location_3d_to_region_2d(context.region, context.region_data, point)


def nearest(context: bpy.types.Context, mouse: Vector, points: Sequence[Any]) -> int | None:
    """The index of the point within reach of the pointer, if there is one."""
    reach = _GRAB_PIXELS * ui_scale()
    places = ((index, on_screen(context, point)) for index, point in enumerate(points))
    distances = {index: (place - mouse).length for index, place in places if place}
    closest = min(distances, key=distances.__getitem__, default=None)
    return closest if closest is not None and distances[closest] <= reach else None
