"""Armatures: reading them, and the mapping that is stored on them."""

import bpy

from ..keys import release
from . import settings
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


def forget(armature: bpy.types.Object, keep: bool = False) -> list[str]:
    """Remove all of Gaitsmith's data from a character. With `keep`, its motion stays as keys.

    Returns messages that say where the user's own keys are.
    """
    notes = release(armature, keep)
    for holder in (armature, armature.data, *armature.pose.bones):
        if holder.id_data.library:
            continue
        for name in holder.bl_rna.properties.keys():  # noqa: SIM118
            if name.startswith("gaitsmith"):
                holder.property_unset(name)
        for name in [name for name in holder.keys() if name.startswith("gaitsmith")]:  # noqa: SIM118
            del holder[name]
    return notes


def register() -> None:
    """Add the stored mapping."""
    settings.register()


def unregister() -> None:
    """Take it away."""
    settings.unregister()
    clear_cache()
