"""Gaitsmith: procedural locomotion and hair for any humanoid rig."""

# Imports stay inside the functions, so that `gaitsmith.core` loads without Blender.


def register() -> None:
    """Enable the add-on."""
    from . import addon

    addon.register()


def unregister() -> None:
    """Disable the add-on."""
    from . import addon

    addon.unregister()
