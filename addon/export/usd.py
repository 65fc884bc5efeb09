"""USD, through Blender's own exporter."""

from pathlib import Path

import bpy

from ...core.errors import InputError


def require_usd() -> None:
    if not bpy.app.build_options.usd:
        raise InputError(
            "This Blender was built without USD. Use one from blender.org, or another format."
        )


def export_usd(path: Path) -> list[str]:
    """The open scene over its frame range. Textures stay where they are."""
    require_usd()
    known = bpy.ops.wm.usd_export.get_rna_type().properties
    textures = {"export_textures_mode": "KEEP", "export_textures": False}
    bpy.ops.wm.usd_export(
        filepath=str(path),
        export_animation=True,
        export_armatures=True,
        relative_paths=False,
        convert_world_material=False,
        **{name: value for name, value in textures.items() if name in known},
    )
    return []
