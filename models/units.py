"""The size of a scene's unit."""

import bpy


def metres_per_unit(scene: bpy.types.Scene) -> float:
    """The scene's unit scale, which counts only where it has units."""
    if scene.unit_settings.system == "NONE":
        return 1.0
    # As typed: Blender keeps 0.001 as 0.0010000000475.
    return float(f"{scene.unit_settings.scale_length:.7g}")
