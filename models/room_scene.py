"""A scene for two: she comes in with a mug and sits, he joins her, and they leave together."""

import math

import bpy
from mathutils import Vector

from ..core.arrays import Point
from ..core.beats import Follow, LookAt, MoveTo, Open, PickUp, PutDown, Sit, Stand, TurnTo, Wait
from ..core.shot import Shot
from .mannequin import add_mannequin
from .materials import material
from .sets import Boxes, add_boxes, on_legs

FRAMES = 690
_WOOD, _PAINT = ("Set Wood", (0.5, 0.3, 0.14)), ("Set Door", (0.75, 0.3, 0.1))


# Metres. The wall runs along y = 0, the hall is behind it and the room towards -Y.
_THINGS: dict[str, tuple[Boxes, Point, float, tuple[str, Point] | None]] = {
    "Floor": ([((-4, -7, -0.1), (7, 3, 0))], (0, 0, 0), 0, ("Set Light", (0.25, 0.36, 0.44))),
    "Wall": (
        [
            ((-2.4, -0.05, 0), (-0.47, 0.05, 2.4)),
            ((0.47, -0.05, 0), (2.4, 0.05, 2.4)),
            ((-0.47, -0.05, 2.1), (0.47, 0.05, 2.4)),
        ],
        (0, 0, 0), 0, None,
    ),
    "Door": (
        [((0, -0.02, 0.01), (0.9, 0.02, 2.08)), ((0.73, -0.075, 1.02), (0.85, 0.075, 1.04))],
        (-0.45, 0, 0), 0, _PAINT,
    ),
    "Sideboard": (on_legs(0.2, 0.35, 0.85), (1.3, 1.4, 0), 0, _WOOD),
    "Mug": (
        [((-0.04, -0.04, 0), (0.04, 0.04, 0.1))], (1.2, 1.4, 0.85), 0, ("Set Mug", (0.9, 0.75, 0.1))
    ),
    "Table": (on_legs(0.4, 0.6, 0.74), (-0.7, -3.0, 0), 0, _WOOD),
    "Chair": (
        [*on_legs(0.23, 0.22, 0.45), ((-0.23, 0.19, 0.45), (0.23, 0.22, 0.88))],
        (-1.65, -3.0, 0), 90, _WOOD,
    ),
}  # fmt: skip
"""Each with its boxes, its origin, its heading and its material."""
CAMERAS: dict[str, tuple[Point, Point]] = {
    "Wide": ((4.2, -8.6, 2.6), (0.4, -2.4, 0.8)),
    "Table": ((0.4, -7.4, 1.5), (-0.6, -3.0, 0.9)),
    "Hall": ((-3.6, 3.6, 2.6), (0.3, 0.2, 0.9)),
}
"""Where each stands, and what it looks at."""


def add_room_scene(scene: bpy.types.Scene) -> dict[bpy.types.Object, Shot]:
    """Build the set, cameras and figures in an empty scene in metres, and describe their shots."""
    scene.frame_start, scene.frame_end, scene.render.fps = 1, FRAMES, 24
    names = {}
    for name, (boxes, origin, heading, look) in _THINGS.items():
        made = add_boxes(scene, name, boxes)
        made.location, made.rotation_euler.z, names[name] = origin, math.radians(heading), made.name
        if look:
            made.data.materials[0] = material(*look, 0.7)
    for name, (place, target) in reversed(CAMERAS.items()):
        scene.camera = camera = bpy.data.objects.new(f"{name} Camera", bpy.data.cameras.new(name))
        scene.collection.objects.link(camera)
        camera.location, camera.data.lens = place, 35
        camera.rotation_euler = (Vector(target) - Vector(place)).to_track_quat("-Z", "Y").to_euler()
    her, him = add_mannequin(scene), add_mannequin(scene)
    her.name, him.name, her.scale = "Her", "Him", (0.93,) * 3
    her.location, him.location = (0.6, 1.6, 0), (1.5, 2.6, 0)
    him.rotation_euler.z = math.radians(-90)
    hers = (
        PickUp(names["Mug"]),
        Open(names["Door"], "push"),
        Sit(names["Chair"]),
        PutDown((-0.98, -3.15, 0.74)),
        LookAt(object=him.name),
        Wait(object=him.name, beat=2, seconds=0.8),
        Stand(),
        TurnTo(object=him.name),
        LookAt(),
        MoveTo((0.2, -2.0, 0), speed=1.1),
        MoveTo((4.0, -2.2, 0), speed=1.1),
    )
    his = (
        Wait(object=her.name, beat=2, seconds=6.5),
        MoveTo((0.2, -1.3, 0)),
        LookAt(object=her.name),
        TurnTo(object=her.name),
        Wait(object=her.name, beat=9),
        LookAt(),
        Follow(object=her.name, offset=(0.8, 0)),
    )
    return {her: Shot(hers, her.location[:], seed=3), him: Shot(his, him.location[:], -90, seed=8)}
