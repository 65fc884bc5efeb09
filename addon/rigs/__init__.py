"""Armatures: reading them, and the panel in which their mapping is repaired."""

import bpy

from ..keys import release
from . import settings, shown
from .reading import clear_cache, read_rig
from .report import describe
from .settings import store_mapping, stored_mapping
from .skin import character_meshes

__all__ = [
    "character_meshes",
    "describe",
    "forget",
    "read_rig",
    "register",
    "store_mapping",
    "stored_mapping",
    "unregister",
]


def forget(armature: bpy.types.Object, keep: bool = False) -> None:
    """Remove all of Gaitsmith's data from a character. With `keep`, its motion stays as keys."""
    release(armature, keep)
    for holder in (armature, armature.data, *armature.pose.bones):
        if holder.id_data.library:
            continue
        for name in holder.bl_rna.properties.keys():  # noqa: SIM118
            if name.startswith("gaitsmith"):
                holder.property_unset(name)
        for name in [name for name in holder.keys() if name.startswith("gaitsmith")]:  # noqa: SIM118
            del holder[name]


def register() -> None:
    """Add the settings, operators and panel."""
    settings.register()
    for kind in _interface():
        bpy.utils.register_class(kind)


def unregister() -> None:
    """Take them away."""
    for kind in reversed(_interface()):
        bpy.utils.unregister_class(kind)
    shown.unregister()
    settings.unregister()
    clear_cache()


def _interface() -> tuple[type, ...]:
    # Imported late: these build on the sidebar, which itself reads rigs.
    from .operators import CLASSES
    from .panel import GAITSMITH_PT_rig

    return (*CLASSES, GAITSMITH_PT_rig)
