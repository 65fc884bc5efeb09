"""A furnished lobby with a mezzanine, two escalators, a lift, a desk and doors, in metres.

It is 24 by 18 m round the origin. The street is at -Y, and the mezzanine along the far wall.
"""

import math

import bpy
from mathutils import Vector

from ..core.arrays import Point
from ..core.crowd.spec import Crowd
from .materials import material
from .sets import Boxes, add_boxes, box, on_legs

FRAMES, STOREY = 720, 3.6
CROWD = Crowd(
    count=44, seed=2, change_storey=0.4, sitting=0.22, talking=0.2, queuing=0.12, together=0.16,
    phoning=0.15, bags=0.3, presets=("default", "default", "default", "athletic", "elderly"),
)  # fmt: skip
DESKS, SIGHTS = ("Desk",), ("Sculpture", "Painting")
DOORS = {"Office Door": "hinged", "Street Door Left": "sliding", "Street Door Right": "sliding"}
_TREADS, _GOING, _TREADS_A_SECOND = 18, 0.36, 1.5
_EDGE = 4.0
"""The y of the mezzanine's front."""
_LIFT_STOPS = ((1, 0), (190, 0), (290, STOREY), (480, STOREY), (580, 0), (FRAMES, 0))
_LOOKS = {
    "Stone": (0.55, 0.52, 0.47), "Plaster": (0.72, 0.72, 0.7), "Wood": (0.42, 0.24, 0.11),
    "Cloth": (0.1, 0.3, 0.34), "Steel": (0.25, 0.27, 0.3), "Paint": (0.75, 0.3, 0.1),
    "Plants": (0.16, 0.36, 0.14), "Glass": (0.45, 0.62, 0.7),
}  # fmt: skip
_ARMCHAIR = [
    box(-0.3, 0.3, -0.28, 0.25, 0, 0.44), box(-0.4, 0.4, 0.25, 0.38, 0, 0.9),
    box(-0.4, -0.3, -0.25, 0.25, 0, 0.64), box(0.3, 0.4, -0.25, 0.25, 0, 0.64),
]  # fmt: skip
_SOFA = [box(-1.05, 1.05, -0.28, 0.25, 0, 0.44), box(-1.05, 1.05, 0.25, 0.4, 0, 0.88)]


def add_lobby(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Build it in an empty scene in metres, with a camera, and return its objects by name."""
    scene.frame_start, scene.frame_end, scene.render.fps = 1, FRAMES, 24
    made: dict[str, bpy.types.Object] = {}
    for name, look, boxes, place, heading in (*_building(), *_furniture()):
        obj = made[name] = add_boxes(scene, name, boxes)
        obj.location, obj.rotation_euler.z = place, math.radians(heading)
        obj.data.materials[0] = material(f"Lobby {look}", _LOOKS[look], 0.8)
    for frame, made["Lift"].location.z in _LIFT_STOPS:
        made["Lift"].keyframe_insert("location", index=2, frame=frame)
    for name, sign in (("Escalator Up", 1), ("Escalator Down", -1)):
        _run(made[name], sign)
    camera = scene.camera = made["Camera"] = bpy.data.objects.new(
        "Camera", bpy.data.cameras.new("Camera")
    )
    camera.location, camera.data.lens = (-10.5, -8.4, 5.2), 20
    camera.rotation_euler = (
        (Vector((0.5, 1.2, 0.9)) - camera.location).to_track_quat("-Z", "Y").to_euler()
    )
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.rotation_euler, sun.data.energy = (0.6, -0.4, 0.0), 3.0
    for obj in (camera, sun):
        scene.collection.objects.link(obj)
    return made


_Thing = tuple[str, str, Boxes, Point, float]


def _building() -> list[_Thing]:
    top, foot, rise = 2 * STOREY, _EDGE - _TREADS * _GOING, STOREY / _TREADS
    walls = [
        box(-12.2, -12, -9, 9, 0, top), box(12, 12.2, -9, 9, 0, top), box(-12, 12, 9, 9.2, 0, top),
        box(-12, -1.2, -9.2, -9, 0, 3), box(1.2, 12, -9.2, -9, 0, 3),
        # An office under the mezzanine, and the lift's shaft.
        box(-12, -8.5, 5, 5.1, 0, 3.35), box(-7.5, -5, 5, 5.1, 0, 3.35),
        box(-8.5, -7.5, 5, 5.1, 2.15, 3.35), box(-5.1, -5, 5, 9, 0, 3.35),
        *(box(x, x + 0.1, 6.9, 9, 0, top) for x in (0.9, 3.0)),
    ]  # fmt: skip
    floors = [box(-12, 12, -13, 6.9, -0.25, 0), box(-12, 12, _EDGE, 6.9, STOREY - 0.25, STOREY)]
    floors += [
        box(x, far, 6.9, 9, z - 0.25, z) for x, far in ((-12, 1), (3, 12)) for z in (0, STOREY)
    ]
    rails = [
        box(x, far, _EDGE, _EDGE + 0.06, STOREY, STOREY + 1)
        for x, far in ((-12, 7.35), (8.65, 9.35), (10.65, 12))
    ]
    for tread in range(_TREADS):
        y, z = foot + tread * _GOING, (tread + 1) * rise
        rails += [box(x, x + 0.1, y, y + _GOING, 0, z + 0.9) for x in (7.35, 8.55, 9.35, 10.55)]
        rails += [box(x, x + 1.1, y, y + _GOING, -0.2, z - 0.75) for x in (7.45, 9.45) if z > 0.8]
    treads = [
        box(-0.55, 0.55, n * _GOING, (n + 1) * _GOING, n * rise - 0.3, n * rise - 0.002)
        for n in range(-1, _TREADS)
    ]
    cabin = [box(-0.98, 0.98, -1.08, 0.98, -0.1, 0.002), box(-0.98, 0.98, 0.92, 0.98, 0, 2.3)]
    leaf, sliding = (
        [box(0, 0.98, -0.02, 0.02, 0.01, 2.13)],
        [box(-0.6, 0.6, -0.02, 0.02, 0.01, 2.4)],
    )
    return [
        ("Floors", "Stone", floors, (0, 0, 0), 0),
        ("Walls", "Plaster", walls, (0, 0, 0), 0),
        ("Balustrades", "Glass", rails, (0, 0, 0), 0),
        ("Escalator Up", "Steel", treads, (8, foot, 0), 0),
        ("Escalator Down", "Steel", treads, (10, foot, 0), 0),
        ("Lift", "Paint", cabin, (2, 8, 0), 0),
        ("Office Door", "Paint", leaf, (-8.49, 5.05, 0), 0),
        ("Street Door Left", "Glass", sliding, (-0.6, -9.25, 0), 0),
        ("Street Door Right", "Glass", sliding, (0.6, -9.25, 0), 0),
    ]


def _furniture() -> list[_Thing]:
    bench = on_legs(1.0, 0.22, 0.45)
    sculpture = [
        box(-0.4, 0.4, -0.4, 0.4, -1.5, -0.7),
        box(-0.15, 0.3, -0.25, 0.2, -0.7, 0.1),
        box(-0.35, 0.1, -0.1, 0.3, 0.1, 0.8),
    ]
    plant = [
        box(-0.3, 0.3, -0.3, 0.3, 0, 0.7),
        box(-0.4, 0.4, -0.4, 0.4, 0.9, 1.9),
        box(-0.04, 0.04, -0.04, 0.04, 0.7, 0.9),
    ]
    return [
        ("Desk", "Wood", [box(-1.6, 1.6, -0.35, 0.35, 0, 1.08)], (-1.8, 3.2, 0), 0),
        ("Sofa", "Cloth", _SOFA, (-8, 1.4, 0), 0),
        ("Armchair 1", "Cloth", _ARMCHAIR, (-10.4, -0.6, 0), 90),
        ("Armchair 2", "Cloth", _ARMCHAIR, (-5.6, -0.6, 0), -90),
        ("Armchair 3", "Cloth", _ARMCHAIR, (-8, -2.7, 0), 180),
        ("Coffee Table", "Wood", on_legs(0.45, 0.35, 0.4), (-8, -0.6, 0), 0),
        ("Bench 1", "Wood", bench, (5.9, 0.5, 0), -90),
        ("Bench 2", "Wood", bench, (6, -8.3, 0), 180),
        ("Bench 3", "Wood", bench, (-4, 8.5, STOREY), 0),
        ("Sculpture", "Paint", sculpture, (2.8, -3.2, 1.5), 20),
        ("Painting", "Cloth", [box(-1.1, 1.1, -0.03, 0.03, -0.7, 0.7)], (6.5, 8.95, 1.7), 0),
        *(
            (f"Plant {n}", "Plants", plant, (x, y, 0), 0)
            for n, (x, y) in enumerate(((-11.2, 4.2), (11.2, -8.2), (-4.4, 4.4)), 1)
        ),
    ]


def _run(treads: bpy.types.Object, sign: int) -> None:
    """Key an escalator as a loop of one tread."""
    start, step = treads.location.copy(), Vector((0, _GOING, STOREY / _TREADS))
    for frame in range(1, FRAMES + 1):
        treads.location = start + step * (sign * (frame - 1) * _TREADS_A_SECOND / 24 % 1)
        treads.keyframe_insert("location", frame=frame)
    treads.location = start
