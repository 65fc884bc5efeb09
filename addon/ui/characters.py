"""Which armatures are characters, and which one the sidebar is about.

Nothing here keeps an object: undo and loading free them. It keeps their `session_uid`.
"""

from collections.abc import Iterator
from typing import Any

import bpy

from ...core.errors import InputError
from .settings.groups import VERSION
from .translations import rpt_

_shown: dict[int, tuple[str, int]] = {}
"""The name and uid of the armature last shown, by scene."""


def is_character(obj: bpy.types.Object | None) -> bool:
    """Whether an object is set up. Asking leaves no empty settings on it."""
    return bool(obj and obj.is_property_set("gaitsmith") and obj.gaitsmith.version)


def is_newer(owner: bpy.types.ID) -> bool:
    return bool(owner.is_property_set("gaitsmith") and owner.gaitsmith.version > VERSION)


def newer_error(owner: bpy.types.ID) -> InputError:
    """The refusal to edit settings that a newer Gaitsmith wrote."""
    text = rpt_("'{name}' was saved by a newer Gaitsmith. Update Gaitsmith to edit it.")
    return InputError(text.format(name=owner.name))


def settings_of(owner: bpy.types.ID) -> Any:
    """A character's or a scene's settings, unless a newer Gaitsmith wrote them."""
    if is_newer(owner):
        raise newer_error(owner)
    return owner.gaitsmith


def characters_in(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [obj for obj in armatures_in(scene) if is_character(obj)]


def armatures_in(scene: bpy.types.Scene) -> Iterator[bpy.types.Object]:
    return (obj for obj in scene.objects if obj.type == "ARMATURE")


def armature_of(obj: bpy.types.Object | None) -> bpy.types.Object | None:
    """The armature that an object is, is deformed by, or hangs under."""
    while obj and obj.type != "ARMATURE":
        obj = obj.find_armature() or obj.parent
    return obj


def find(scene: bpy.types.Scene, name: str, uid: int) -> bpy.types.Object | None:
    """An armature seen earlier, if it is still in the scene, whatever it is called now."""
    obj = scene.objects.get(name)
    if obj and obj.session_uid == uid:
        return obj
    return next((obj for obj in armatures_in(scene) if obj.session_uid == uid), None)


def current(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active armature, or else the last one, so that picking a curve keeps the sidebar."""
    scene = context.scene
    armature = armature_of(context.view_layer.objects.active)
    if armature is None and bpy.data.armatures:
        selected = (obj for obj in context.view_layer.objects.selected if obj.type == "ARMATURE")
        armature = next(selected, None)
        if armature is None and scene.session_uid in _shown:
            armature = find(scene, *_shown.pop(scene.session_uid))
        armature = armature or next(iter(characters_in(scene)), None)
    if armature:
        _shown[scene.session_uid] = armature.name, armature.session_uid
    return armature


def current_character(context: bpy.types.Context) -> bpy.types.Object | None:
    """The current armature, if it is set up and this version understands its settings."""
    armature = current(context)
    return armature if is_character(armature) and not is_newer(armature) else None


def forget_shown() -> None:
    _shown.clear()


def select_only(context: bpy.types.Context, armature: bpy.types.Object) -> None:
    context.view_layer.update()
    for obj in context.view_layer.objects.selected[:]:
        obj.select_set(False)
    armature.select_set(True)
    context.view_layer.objects.active = armature
