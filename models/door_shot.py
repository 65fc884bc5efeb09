"""The tutorial's shot: along a line, past a door, under a beam, over a gap and onto a mark.

It lasts 240 frames. The figure leaves on frame 12 and stands facing the camera on frame 200.
"""

import math

import bpy
from mathutils import Vector

from ..core.arrays import Point
from ..core.beats import Crouch, Follow, Jump, MoveTo, Touch, Wait
from ..core.shot import Shot
from .mannequin import add_mannequin
from .materials import material
from .sets import add_boxes

# Metres. The way leads towards -Y.
LINE = ((0.0, 0.0, 0.0), (0.3, -1.1, 0.0), (0.0, -2.3, 0.0))
MARK = (0.6, -9.2, 0.0)
MARK_HEADING = 50.0
_BOXES: dict[str, list[tuple[Point, Point]]] = {
    "Floor": [((-2.2, -5.25, -0.3), (2.2, 1.2, 0.0)), ((-2.2, -10.6, -0.3), (2.2, -5.75, 0.0))],
    "Wall": [
        ((-0.7, -1.7, 0.0), (-0.55, -0.9, 2.4)),
        ((-0.7, -2.6, 2.05), (-0.55, -1.7, 2.4)),
        ((-0.7, -3.0, 0.0), (-0.55, -2.6, 2.4)),
    ],
    "Door": [((-0.6, -2.6, 0.0), (-0.52, -1.7, 2.05))],
    "Beam": [
        ((-1.3, -3.9, 1.68), (1.3, -3.7, 1.88)),
        ((-1.3, -3.9, 0.0), (-1.1, -3.7, 1.68)),
        ((1.1, -3.9, 0.0), (1.3, -3.7, 1.68)),
    ],
}


def add_door_shot(scene: bpy.types.Scene) -> tuple[bpy.types.Object, Shot]:
    """Build the set, camera and figure in an empty scene in metres, and describe the shot."""
    scene.frame_start, scene.frame_end, scene.render.fps = 1, 240, 24
    made = {name: add_boxes(scene, name, boxes) for name, boxes in _BOXES.items()}
    made["Floor"].data.materials[0] = material("Set Light", (0.25, 0.36, 0.44), 0.9)
    made["Door"].data.materials[0] = material("Set Door", (0.75, 0.3, 0.1), 0.6)
    line = _add_line(scene)
    mark = _link(scene, "Mark", None)
    mark.location, mark.empty_display_size = MARK, 0.3
    _add_camera(scene)
    sun = _link(scene, "Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.location, sun.rotation_euler, sun.data.energy = (0, -4, 12), (0.6, 0.5, 0.4), 3.0
    beats = (
        Wait(until_frame=12),
        Follow(object=line.name),
        Touch(object=made["Door"].name, moving=True),
        Crouch(0.7, moving=True),
        MoveTo((0.0, -4.2, 0.0), speed=1.4),
        Crouch(0.0, moving=True),
        MoveTo((0.0, -5.0, 0.0), speed=1.6),
        Jump(to=(0.0, -6.1, 0.0)),
        MoveTo(MARK, arrive_frame=200, heading=MARK_HEADING),
    )
    return add_mannequin(scene), Shot(beats)


def _link(scene: bpy.types.Scene, name: str, data: bpy.types.ID | None) -> bpy.types.Object:
    made = bpy.data.objects.new(name, data)
    scene.collection.objects.link(made)
    return made


def _add_line(scene: bpy.types.Scene) -> bpy.types.Object:
    curve = bpy.data.curves.new("Line", "CURVE")
    curve.dimensions = "3D"
    points = curve.splines.new("BEZIER").bezier_points
    points.add(len(LINE) - 1)
    for point, at in zip(points, LINE, strict=True):
        point.co = at
    for point in points:
        point.handle_left_type = point.handle_right_type = "AUTO"
    return _link(scene, "Line", curve)


def _add_camera(scene: bpy.types.Scene) -> None:
    turn = math.radians(MARK_HEADING)
    camera = scene.camera = _link(scene, "Camera", bpy.data.cameras.new("Camera"))
    camera.location = Vector(MARK) + Vector((7 * math.sin(turn), -7 * math.cos(turn), 2.2))
    view = Vector((0.0, -5.8, 0.9)) - camera.location
    camera.rotation_euler = view.to_track_quat("-Z", "Y").to_euler()
    camera.data.lens = 35
