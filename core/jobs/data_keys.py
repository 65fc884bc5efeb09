"""The keys of a job that are for making data: labels, a camera and random routes."""

from typing import Any

from ..errors import InputError
from . import values
from .job import LABEL_FORMATS, RENDERERS, FollowCamera, Labels, RandomRoute
from .values import Place, Reader, listed, read_table

read_height = values.number(0.05, 100, "m")
CAMERA: dict[str, Reader] = {
    "azimuth": values.number(-360, 360, "degrees"),
    "elevation": values.number(-30, 89, "degrees"),
    "distance": values.number(0.5, 500, "m"),
    "lens": values.number(4, 1000, "mm"),
}
"""What a sweep may vary of the camera."""


def read_labels(value: Any, place: Place) -> Labels | None:
    if isinstance(value, bool):
        return Labels() if value else None
    readers = {
        "formats": listed(values.choice(LABEL_FORMATS)),
        "camera": values.text,
        "visibility": values.flag,
        "images": _renderer,
        "every": values.integer(1, 100_000),
        "overlay": values.flag,
    }
    labels = Labels(**read_table(value, place, readers))
    if not labels.formats:
        raise InputError(f"'formats' is empty. List some of {', '.join(LABEL_FORMATS)}.")
    if labels.needs_sight and not labels.visibility:
        raise InputError("COCO and the overlay need boxes. Remove 'visibility = false'.")
    return labels


def read_camera(value: Any, place: Place) -> FollowCamera | None:
    if isinstance(value, bool):
        return FollowCamera() if value else None
    resolution = values.fixed("[width, height]", [values.integer(16, 8192)] * 2)
    return FollowCamera(**read_table(value, place, CAMERA | {"resolution": resolution}))


def read_route(value: Any, place: Place) -> RandomRoute | None:
    if isinstance(value, bool):
        return RandomRoute() if value else None
    readers = {
        "start": values.flag,
        "goal": values.flag,
        "length": values.fixed("[least, most]", [values.number(0, 500, "m")] * 2),
        "area": values.fixed("two corners, [[x, y, z], [x, y, z]]", [values.point] * 2),
    }
    route = RandomRoute(**read_table(value, place, readers))
    if route.length[0] >= route.length[1]:
        raise InputError("'length' must rise, as in [3, 10]. Give the least metres, then the most.")
    if not (route.start or route.goal):
        raise InputError("Neither the start nor the goal is random. Remove the key.")
    return route


def _renderer(value: Any, place: Place) -> str | None:
    if isinstance(value, bool):
        return RENDERERS[0] if value else None
    return str(values.choice(RENDERERS)(value, place))
