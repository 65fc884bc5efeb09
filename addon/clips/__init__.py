"""Game clips in Blender: as actions, or exported with a clean copy of the character."""

import bpy

from . import operators, panel, settings

_register, _unregister = bpy.utils.register_classes_factory(
    (*settings.CLASSES, *operators.CLASSES, panel.GAITSMITH_PT_clips)
)


def register() -> None:
    """Add the settings, operators and panel."""
    _register()
    bpy.types.Object.gaitsmith_clips = bpy.props.PointerProperty(
        type=settings.GAITSMITH_PG_clips, name="Game Clips", override={"LIBRARY_OVERRIDABLE"}
    )


def unregister() -> None:
    """Take them away. The actions stay."""
    del bpy.types.Object.gaitsmith_clips
    _unregister()
