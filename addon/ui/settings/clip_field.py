"""A clip in the sidebar: an action in the field `NAME`, or a path in `NAME_file`."""

import os
from typing import Any

import bpy

from ....core.jobs.job import is_clip_file
from ...keys import is_ours
from . import fields as field

_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def clip_fields(name: str) -> dict[str, Any]:
    """Choosing one of the two clears the other."""

    def action_chosen(keys: Any, _context: bpy.types.Context) -> None:
        if getattr(keys, name):
            setattr(keys, f"{name}_file", "")
            if hasattr(keys, "action"):
                keys.action = ""

    def file_chosen(keys: Any, _context: bpy.types.Context) -> None:
        if getattr(keys, f"{name}_file"):
            setattr(keys, name, None)

    return {
        name: field.pointer(
            bpy.types.Action,
            "Action",
            "An action in this file, made on any humanoid armature",
            update=action_chosen,
            poll=lambda _keys, action: not is_ours(action) or action.use_fake_user,
        ),
        f"{name}_file": field.string(
            "File",
            "A .bvh, .fbx, .glb, .gltf or .blend file, instead of an action",
            subtype="FILE_PATH",
            options=_RELATIVE,
            update=file_chosen,
        ),
    }


def read_clip_field(keys: Any, name: str) -> str:
    """The action's name, or the file's whole path; empty if neither is chosen."""
    if action := getattr(keys, name):
        return str(action.name)
    path = getattr(keys, f"{name}_file").strip()
    path = path and bpy.path.abspath(path, library=keys.id_data.library)
    return str(path and os.path.normpath(path))


def write_clip_field(keys: Any, name: str, clip: str) -> None:
    """An action that it names must exist."""
    if is_clip_file(clip) and clip not in bpy.data.actions:
        setattr(keys, f"{name}_file", clip)
    elif clip:
        setattr(keys, name, bpy.data.actions[clip])
