"""Populate: fills a scene with copies of some characters, each baked to keys of its own."""

import bpy

from ..ui.settings import fields
from . import operators, panel, settings

_register, _unregister = bpy.utils.register_classes_factory(
    (*settings.CLASSES, *operators.CLASSES, *panel.CLASSES)
)


def register() -> None:
    """Add the crowds' settings, operators and panel."""
    _register()
    bpy.types.Scene.gaitsmith_crowds = fields.pointer(settings.Crowds, "Crowds")


def unregister() -> None:
    """Take them away. Baked people keep walking."""
    del bpy.types.Scene.gaitsmith_crowds
    _unregister()
