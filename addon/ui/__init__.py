"""The sidebar, its operators and the viewport tools."""

from contextlib import ExitStack

import bpy

from . import live, overlay, rig_readings, style_pictures, timeline, translations
from .operators import (
    beats,
    character,
    clicks,
    direct,
    doors,
    drive,
    jobs,
    modal,
    rig,
    style_fitting,
    styles,
    timing,
)
from .panels import beats as beat_panels
from .panels import character as character_panels
from .panels import rig as rig_panels
from .panels import style as style_panels
from .settings import fields, groups

_WITH_CLASSES = (
    groups, character, beats, styles, jobs, clicks, drive, rig, character_panels, style_panels,
    beat_panels, rig_panels, style_fitting, doors, timing, direct,
)  # fmt: skip
_enabled = ExitStack()


def register() -> None:
    """Add the settings, operators, panels and handlers, or none of them."""
    with ExitStack() as partial:
        for kind in (kind for module in _WITH_CLASSES for kind in module.CLASSES):
            bpy.utils.register_class(kind)
            partial.callback(bpy.utils.unregister_class, kind)
        for name, group in groups.OWNERS.items():
            getattr(bpy.types, name).gaitsmith = fields.pointer(group, "Gaitsmith")
            partial.callback(delattr, getattr(bpy.types, name), "gaitsmith")
        for module in (translations, live, overlay, modal, timeline, timing):
            module.register()
            partial.callback(module.unregister)
        partial.callback(rig_readings.unregister)
        partial.callback(style_pictures.unregister)
        _enabled.push(partial.pop_all())


def unregister() -> None:
    """Take them away again."""
    _enabled.close()
