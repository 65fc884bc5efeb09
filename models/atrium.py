"""An atrium of three storeys: galleries round an open well, two flights, and rooms behind doorways.

It is 36 by 24 m round the origin, and open at the top so that it can be seen into.
"""

import itertools
import math

import bpy
from mathutils import Vector

from .materials import material
from .sets import Boxes, add_boxes, box
from .units import metres_per_unit

STOREY = 3.4
_STEPS, _TREAD, _FLIGHT = 20, 0.29, 2.2
_WELL = (-12.0, 12.0, -7.0, 3.0)
_SLAB, _RAIL, _DOOR = 0.25, 1.0, 1.1
_BARS = (0.38, 0.69, _RAIL)
_COLOURS = {
    "Floors": ("Set Light", (0.25, 0.36, 0.44)),
    "Stairs": ("Set Door", (0.75, 0.3, 0.1)),
    "Furniture": ("Set Plants", (0.16, 0.36, 0.14)),
}


def add_atrium(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Build the set, with a camera and a sun, and return its meshes."""
    made = []
    for name, boxes in atrium_boxes().items():
        made.append(add_boxes(scene, name, boxes))
        if name in _COLOURS:
            made[-1].data.materials[0] = material(*_COLOURS[name], 0.9)
    metre = 1 / metres_per_unit(scene)
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.location = Vector((-10.0, -6.8, 8.6)) * metre
    view = Vector((2.5, 3.0, 3.4)) * metre - camera.location
    camera.rotation_euler = view.to_track_quat("-Z", "Y").to_euler()
    camera.data.lens, camera.data.clip_end = 22, 200 * metre
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.rotation_euler, sun.data.energy = (0.35, -0.3, 0.0), 3.0
    for obj in (camera, sun):
        scene.collection.objects.link(obj)
    return made


def atrium_boxes() -> dict[str, Boxes]:
    """The set's boxes in metres, by the name of their object."""
    top = 3 * STOREY
    parts = {
        "Floors": [box(-18, 18, -12, 12, -_SLAB, 0)],
        "Walls": [
            *(box(x, x + 0.2, -12, 12, 0, top) for x in (-18.2, 18)),
            *(box(-18.2, 18.2, y, y + 0.2, 0, top) for y in (-12.2, 12)),
        ],
        "Railings": [],
        "Stairs": [*_flight(1, 0.8, 0), *_flight(-1, 0.8, STOREY)],
        "Furniture": [
            *(box(x - 1, x + 1, -4, -2, 0, 0.6) for x in (-6, 0, 6)),
            *(box(x - 1.2, x + 1.2, -10.6, -10.1, 0, 0.45) for x in (-9, 0, 9)),
        ],
    }
    for level in range(3):
        parts["Walls"] += _rooms(level * STOREY)
        if level:
            parts["Floors"] += _gallery(level * STOREY)
            parts["Railings"] += _railings(level)
    for x in (-12.4, -4, 4, 12.4):
        parts["Walls"] += [
            box(x - 0.2, x + 0.2, y, y + 0.4, 0, 2 * STOREY - _SLAB) for y in (-7.5, 3.1)
        ]
    return parts


def _gallery(z: float) -> Boxes:
    west, east, south, north = _WELL
    plans = (
        (-18, 18, -12, south),
        (-18, 18, north, 12),
        (-18, west, south, north),
        (east, 18, south, north),
    )
    return [box(x0, x1, y0, y1, z - _SLAB, z) for x0, x1, y0, y1 in plans]


def _flight(towards: int, y: float, z: float) -> Boxes:
    """Along the well's north side, up to its east end or, with -1, its west end."""
    rise, foot = STOREY / _STEPS, _WELL[1] - _STEPS * _TREAD
    boxes = []
    for step in range(_STEPS):
        x0, x1 = towards * (foot + step * _TREAD), towards * (foot + (step + 1) * _TREAD)
        tread = z + (step + 1) * rise
        boxes.append(box(x0, x1, y, y + _FLIGHT, tread - 0.3 if z else 0, tread))
        for at in (y, y + _FLIGHT - 0.05):
            boxes.append(box(x0, x0 + towards * 0.05, at, at + 0.05, tread, tread + _RAIL))
            boxes.append(box(x0, x1, at, at + 0.05, tread + _RAIL, tread + _RAIL + 0.06))
    if z:
        # A landing juts into the well at the upper flight's foot.
        near, far = towards * foot, towards * (foot - 2.6)
        boxes.append(box(near, far, y, y + _FLIGHT, z - _SLAB, z))
        boxes += _rail(near, far, y, y, z)
        boxes += _rail(far + towards * 0.03, far + towards * 0.03, y, y + _FLIGHT, z)
    return boxes


def _railings(level: int) -> Boxes:
    """Round the well, with openings where the flights start and end."""
    (west, east, south, north), z = _WELL, level * STOREY
    foot = west + _STEPS * _TREAD
    sides = {west: 0.8 if level == 2 else north, east: 0.8 if level == 1 else north}
    spans = [(west, foot), (foot + 2.6, east)] if level == 1 else [(west, east)]
    lines = [
        (west, east, south, south),
        *((x0, x1, north, north) for x0, x1 in spans),
        *((x, x, south, y) for x, y in sides.items()),
    ]
    return [part for x0, x1, y0, y1 in lines for part in _rail(x0, x1, y0, y1, z)]


def _rail(x0: float, x1: float, y0: float, y1: float, z: float) -> Boxes:
    """Three bars on posts, along X or Y."""
    (x0, x1), (y0, y1), half = sorted((x0, x1)), sorted((y0, y1)), 0.025
    spans = math.ceil((x1 - x0 + y1 - y0) / 2)
    posts = [(x0 + (x1 - x0) * n / spans, y0 + (y1 - y0) * n / spans) for n in range(spans + 1)]
    return [
        *(box(x0 - half, x1 + half, y0 - half, y1 + half, z + at - 0.06, z + at) for at in _BARS),
        *(box(x - 0.02, x + 0.02, y - 0.02, y + 0.02, z, z + _RAIL - 0.06) for x, y in posts),
    ]


def _rooms(z: float) -> Boxes:
    """Three rooms along the north wall, each with two doorways."""
    top = z + STOREY - _SLAB
    boxes = [box(x - 0.06, x + 0.06, 7, 12, z, top) for x in (-6, 6)]
    doors = [-15.0, -9.0, -3.0, 3.0, 9.0, 15.0]
    edges = [-18, *(x + side * _DOOR / 2 for x in doors for side in (-1, 1)), 18]
    for index, (x0, x1) in enumerate(itertools.pairwise(edges)):
        boxes.append(box(x0, x1, 6.9, 7.02, z + 2.15 * (index % 2), top))
    return boxes
