"""The sidebar's settings as a `Shot`, and back."""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Point
from ...core.beats import Play
from ...core.checks import check_shot
from ...core.errors import InputError, suggest
from ...core.jobs.job import MOST_SEED, Keying, is_clip_file
from ...core.parameters import CONTROLS, check_controls, check_parameters
from ...core.rig import Rig
from ...core.shot import Lock, Pin, Shot
from ..capture.styles import with_styles
from ..rigs import read_rig
from .characters import is_character, settings_of
from .settings import beats, fields, keyframes, styles
from .settings.groups import VERSION
from .translations import rpt_

__all__ = [
    "described", "is_character", "read_ground", "read_keying", "read_shot", "set_up",
    "shot_problems", "write_ground", "write_keying", "write_shot",
]  # fmt: skip

_KEYING = ("markers", "nla", "reduce_keys")


def set_up(armature: bpy.types.Object) -> None:
    """Make a character of an armature, or raise an InputError and change nothing."""
    if not is_character(armature):
        read_rig(armature)
    settings_of(armature).version = VERSION


def _placement(rig: Rig) -> tuple[Point, float]:
    position, heading = rig.placement()
    return fields.typed_point(position), fields.typed(heading)


def read_shot(armature: bpy.types.Object, rig: Rig | None = None) -> Shot:
    """What the sidebar describes, starting where the model stands unless it says otherwise."""
    return described(armature, *_placement(rig or read_rig(armature)))


def described(armature: bpy.types.Object, position: Point, heading: float) -> Shot:
    """As `read_shot`, given where the model stands."""
    settings = settings_of(armature)
    keyed = keyframes.read_keyframes(armature, bpy.context.scene)
    is_parameters = settings.style_values and not settings.style_text
    from_file = styles.departures(styles.style_values(settings)) if is_parameters else {}
    controls = {name: fields.typed(getattr(settings.controls, name)) for name in CONTROLS}
    own_heading = fields.read_number(settings, "heading")
    # A keyed property holds the current frame's value, which is no part of the shot.
    return Shot(
        beats=tuple(map(beats.read_beat, settings.beats)),
        position=fields.read_point(settings, "position") or position,
        heading=heading if own_heading is None else own_heading,
        preset=None if is_parameters else settings.style_text or settings.style or None,
        parameters={
            name: value
            for name, value in (from_file | styles.changes(settings)).items()
            if name not in keyed
        },
        controls={name: value for name, value in controls.items() if value and name not in keyed},
        keyframes=keyed,
        seed=settings.seed,
        in_stride=settings.in_stride,
        body_scale=fields.read_number(settings, "body_scale"),
        speed_scale=settings.speed_scale,
        pins=tuple(
            Pin(pin.step, fields.typed_point(pin.at), fields.read_number(pin, "heading"))
            for pin in settings.pins
        ),
        touchable=tuple(_names(settings.touchable)),
        give_way=settings.give_way,
        locks=tuple(
            Lock(number, fields.typed(item.approved))
            for number, item in enumerate(settings.beats, 1)
            if item.locked
        ),
        take_off=settings.take_off,
    )


def shot_problems(shot: Shot) -> list[str]:
    """Why a shot cannot be put into this file's sidebar."""
    if problems := check_shot(shot):
        return problems
    try:
        with_styles(shot)
    except InputError as error:
        return list(error.problems)
    if shot.seed > MOST_SEED:
        return [rpt_("The seed is too large. Give one up to {most}.").format(most=MOST_SEED)]
    named = [*shot.touchable, *(name for beat in shot.beats for name in beats.objects_named(beat))]
    text, actions = rpt_("There is no action '{name}'."), bpy.data.actions.keys()
    return missing(named) + [
        f"{text.format(name=beat.clip)} {suggest(beat.clip, actions)}"
        for beat in shot.beats
        if isinstance(beat, Play) and not is_clip_file(beat.clip) and beat.clip not in actions
    ]


def missing(names: Iterable[str]) -> list[str]:
    """A message for each name that is no object's or collection's."""
    text = rpt_("There is no object '{name}'.")
    return [
        f"{text.format(name=name)} {suggest(name, bpy.data.objects.keys())}"
        for name in dict.fromkeys(names)
        if name not in bpy.data.objects and name not in bpy.data.collections
    ]


def write_shot(armature: bpy.types.Object, shot: Shot) -> None:
    """Set an armature up and put a shot into its sidebar. An InputError changes nothing."""
    if problems := shot_problems(shot):
        raise InputError(*problems)
    set_up(armature)
    settings, shot = armature.gaitsmith, with_styles(shot)
    settings.beats.clear()
    for beat in shot.beats:
        beats.append_beat(settings.beats, beat)
    for lock in shot.locks:
        item = settings.beats[lock.beat - 1]
        item.locked, item.approved = True, lock.frames
    settings.active_beat = max(len(shot.beats) - 1, 0)
    keyframes.write_keyframes(armature, shot.keyframes)
    styles.set_style(settings, shot.preset)
    styles.set_changes(settings, check_parameters(shot.parameters))
    controls = check_controls(shot.controls)
    for name in CONTROLS:
        setattr(settings.controls, name, controls.get(name, 0.0))
    _write_start(armature, shot)
    settings.pins.clear()
    for pin in shot.pins:
        item = settings.pins.add()
        item.step, item.at = pin.step, pin.at
        fields.write(item, "heading", pin.heading)
    write_members(settings.touchable, shot.touchable)


def _write_start(armature: bpy.types.Object, shot: Shot) -> None:
    settings = armature.gaitsmith
    position, heading = _placement(read_rig(armature))
    # A start where the model stands stays tied to the model, so that moving it moves the shot.
    in_place = np.allclose(shot.position, position, rtol=1e-6, atol=1e-6)
    fields.write(settings, "position", None if in_place else shot.position)
    fields.write(settings, "heading", None if abs(shot.heading - heading) < 1e-4 else shot.heading)
    settings.seed, settings.give_way = shot.seed, shot.give_way
    settings.take_off = shot.take_off
    settings.in_stride, settings.speed_scale = shot.in_stride, shot.speed_scale
    fields.write(settings, "body_scale", shot.body_scale)


def _names(members: Any) -> list[str]:
    return [found.name for member in members if (found := member.object or member.collection)]


def write_members(members: Any, names: Iterable[str]) -> None:
    members.clear()
    for name in names:
        member = members.add()
        member.object = bpy.data.objects.get(name)
        member.collection = None if member.object else bpy.data.collections[name]


def read_keying(armature: bpy.types.Object) -> Keying:
    return Keying(**{name: getattr(armature.gaitsmith, name) for name in _KEYING})


def write_keying(armature: bpy.types.Object, keying: Keying) -> None:
    for name in _KEYING:
        setattr(armature.gaitsmith, name, getattr(keying, name))


def read_ground(scene: bpy.types.Scene) -> tuple[str, ...] | None:
    """The objects and collections chosen as ground; None for all visible meshes."""
    if not scene.is_property_set("gaitsmith"):
        return None
    return tuple(_names(settings_of(scene).ground)) or None


def write_ground(scene: bpy.types.Scene, names: Sequence[str] | None) -> None:
    if names:
        write_members(settings_of(scene).ground, names)
        scene.gaitsmith.version = VERSION
    else:
        scene.property_unset("gaitsmith")
