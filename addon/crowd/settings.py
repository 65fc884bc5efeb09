"""What a scene stores about its crowds, and those settings as the core's."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Point
from ...core.crowd.spec import MIX, MOST_PEOPLE, SPEEDS, Area, Crowd, Site, View
from ..hair import playback
from ..rigs.bones import world_matrix
from ..ui.characters import newer_error
from ..ui.settings import fields
from ..ui.settings.clip_field import clip_fields, read_clip_field, write_clip_field

VERSION = 1
_USUAL = Crowd()
_SHARES = ("variety", "pauses", "change_storey", *MIX)
CLIPS = ("talk_clip", "phone_clip")
PLACES = {
    "entrances": "Entrance",
    "exits": "Exit",
    "seats": "Seat",
    "desks": "Desk",
    "sights": "Sight",
}
"""The lists of objects, each with the name of a new one."""
_VIEWS = 6
"""Frames on which a moving camera is looked through."""


def _is_armature(_owner: Any, obj: bpy.types.Object) -> bool:
    return bool(obj.type == "ARMATURE")


def _share(label: str, text: str, default: float) -> Any:
    return fields.number(label, text, 0, 1, default, subtype="FACTOR", precision=2)


_OBJECT = bpy.types.Object
Member = fields.group("crowd_member", {"object": fields.pointer(_OBJECT)})
Model = fields.group("crowd_model", {"object": fields.pointer(_OBJECT, poll=_is_armature)})
Style = fields.group("crowd_style", {})
Person = fields.group(
    "crowd_person",
    {
        "armature": fields.pointer(_OBJECT),
        "copies": fields.collection(Member),
        "number": fields.integer("", ""),
        "roll": fields.integer("", ""),
        "directed": fields.flag("", ""),
    },
)
Settings = fields.group(
    "crowd",
    {
        "characters": fields.collection(Model),
        "area": fields.pointer(_OBJECT, "Area", "An object whose box holds the floors to walk on"),
        "camera": fields.pointer(
            _OBJECT,
            "Camera",
            "People keep to what this camera sees",
            poll=lambda _, it: it.type == "CAMERA",
        ),
        **{name: fields.collection(Member) for name in PLACES},
        "count": fields.integer(
            "People", "How many people there are", min=1, max=MOST_PEOPLE, default=_USUAL.count
        ),
        "seed": fields.integer("Seed", "Another number gives another crowd", min=0),
        "presets": fields.collection(Style),
        **fields.optional(
            "speed",
            fields.number("Speed", "Mean walking speed; by default each style's own", *SPEEDS, 1.2),
        ),
        "variety": _share("Variety", "How far people differ in speed and manner", _USUAL.variety),
        "pauses": _share(
            "Pauses", "The chance of stopping to look about on each errand", _USUAL.pauses
        ),
        "change_storey": _share(
            "Change Storey",
            "The chance that an errand leads to another storey",
            _USUAL.change_storey,
        ),
        "sitting": _share("Sitting", "The share of the people who sit on chairs and benches", 0),
        "talking": _share("Talking", "The share of the people who stand talking in groups", 0),
        "queuing": _share("Queuing", "The share of the people who queue at a desk", 0),
        "together": _share("In Company", "The share of the people who walk in twos and threes", 0),
        "phoning": _share("Phoning", "The share of those on their own who hold a phone", 0),
        "bags": _share("With Bags", "The share of those on their feet who carry a bag", 0),
        **clip_fields(CLIPS[0]),
        **clip_fields(CLIPS[1]),
        "keep_left": fields.flag("Keep Left", "Keep to the left and not to the right"),
        "give_way": fields.flag(
            "Avoid Others", "Give way to baked characters and to other crowds", True
        ),
        "people": fields.collection(Person),
        "collection": fields.pointer(bpy.types.Collection),
        # The models that a job brought, which are in no scene.
        "wardrobe": fields.pointer(bpy.types.Collection),
    },
)
Crowds = fields.group(
    "crowds",
    {
        "version": fields.integer("", ""),
        "crowds": fields.collection(Settings),
        "active": fields.integer("", "", min=0),
    },
)
CLASSES = (Member, Model, Style, Person, Settings, Crowds)


def is_newer(scene: bpy.types.Scene) -> bool:
    """Whether a newer Gaitsmith wrote the scene's crowds."""
    is_set = scene.is_property_set("gaitsmith_crowds")
    return bool(is_set and scene.gaitsmith_crowds.version > VERSION)


def crowds_in(scene: bpy.types.Scene) -> list[Any]:
    """The scene's crowds. Asking leaves no empty settings on it."""
    if is_newer(scene):
        raise newer_error(scene)
    return list(scene.gaitsmith_crowds.crowds) if scene.is_property_set("gaitsmith_crowds") else []


def active_crowd(scene: bpy.types.Scene) -> Any:
    """The one that the sidebar shows, or None."""
    crowds = [] if is_newer(scene) else crowds_in(scene)
    return crowds[min(scene.gaitsmith_crowds.active, len(crowds) - 1)] if crowds else None


def add_crowd(scene: bpy.types.Scene, name: str | None = None) -> Any:
    """New settings, which become the active ones. Earlier references to settings are void."""
    taken = {crowd.name for crowd in crowds_in(scene)}
    names = ["Crowd", *(f"Crowd {number}" for number in range(2, len(taken) + 2))]
    stored = scene.gaitsmith_crowds
    stored.version, stored.active = VERSION, len(stored.crowds)
    settings = stored.crowds.add()
    settings.name = name or next(free for free in names if free not in taken)
    return settings


def objects_of(members: Any) -> list[bpy.types.Object]:
    """The objects in one of the lists, without its blanks."""
    return [member.object for member in members if member.object]


def read_crowd(settings: Any) -> Crowd:
    shares: dict[str, Any] = {name: fields.typed(getattr(settings, name)) for name in _SHARES}
    shares |= {name: read_clip_field(settings, name) or None for name in CLIPS}
    return Crowd(
        count=settings.count,
        seed=settings.seed,
        presets=tuple(style.name for style in settings.presets),
        speed=fields.read_number(settings, "speed"),
        keep="left" if settings.keep_left else "right",
        **shares,
    )


def write_crowd(settings: Any, crowd: Crowd) -> None:
    for name in ("count", "seed", "speed", *_SHARES):
        fields.write(settings, name, getattr(crowd, name))
    settings.keep_left = crowd.keep == "left"
    for name in CLIPS:
        write_clip_field(settings, name, getattr(crowd, name) or "")
    settings.presets.clear()
    for preset in crowd.presets:
        settings.presets.add().name = preset


def read_site(settings: Any) -> Site:
    entrances, exits = (
        tuple(map(_origin, objects_of(doors))) for doors in (settings.entrances, settings.exits)
    )
    seats = (part for obj in objects_of(settings.seats) for part in (obj, *obj.children_recursive))
    return Site(
        _area(settings.area) if settings.area else None,
        entrances,
        exits,
        seats=tuple(obj.name for obj in seats if obj.type == "MESH" or not obj.children),
        desks=tuple(map(_extent, objects_of(settings.desks))),
        sights=tuple(fields.typed_point(_extent(it).middle) for it in objects_of(settings.sights)),
        views=_views(settings.id_data, settings.camera) if settings.camera else (),
    )


def _views(scene: bpy.types.Scene, camera: bpy.types.Object) -> tuple[View, ...]:
    render, views = scene.render, {}
    size = {"x": render.resolution_x, "y": render.resolution_y}
    size |= {"scale_x": render.pixel_aspect_x, "scale_y": render.pixel_aspect_y}
    with ExitStack() as cleanup:
        played = playback.Playback(scene, scene.frame_start, cleanup)
        played.include([camera])
        for frame in np.linspace(scene.frame_start, scene.frame_end, _VIEWS).round():
            graph = played.at(int(frame))
            posed = camera.evaluated_get(graph)
            matrix = np.array(posed.matrix_world.normalized(), float)
            views[matrix.tobytes()] = View(
                matrix, np.array(posed.calc_matrix_camera(graph, **size), float)
            )
    return tuple(views.values())


def _extent(obj: bpy.types.Object) -> Area:
    """As `_area`, but an empty is a point."""
    area = _area(obj)
    return Area(area.middle, area.half * (obj.type != "EMPTY"), area.turn)


def _origin(obj: bpy.types.Object) -> Point:
    return fields.typed_point(world_matrix(obj)[:3, 3])


def _area(obj: bpy.types.Object) -> Area:
    """The upright box round an object's own box, turned as the object is."""
    corners = np.array(obj.bound_box, float)
    if obj.type == "EMPTY":
        corners = (np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1) * obj.empty_display_size
    world = world_matrix(obj)
    corners = corners @ world[:3, :3].T + world[:3, 3]
    level = world[:2, int(np.abs(world[2, :2]).argmin())]
    turn = float(np.arctan2(level[1], level[0]))
    own = (corners[:, 0] + 1j * corners[:, 1]) * np.exp(-1j * turn)
    half = np.array([np.ptp(own.real), np.ptp(own.imag), np.ptp(corners[:, 2])]) / 2
    return Area(corners.mean(axis=0), half, turn)
