# mypy: disable-error-code="valid-type"
"""Making a style of the user's own walk or run."""

from typing import Any

import bpy
from bpy.props import StringProperty

from ....core.errors import InputError
from ....core.fitting.style import fit_style
from ....core.jobs.job import is_clip_file
from ....core.styles import style_name
from ...capture.reading import read_clip
from ...keys import is_ours
from ..settings import styles
from ..translations import iface_, rpt_
from .base import Editing


def _actions(_self: Any, _context: bpy.types.Context, _typed: str) -> list[str]:
    return [action.name for action in bpy.data.actions if not is_ours(action)]


def _fit(operator: Editing, settings: Any, clips: list[str]) -> None:
    captures = [read_clip(clip, settings.id_data) for clip in clips]
    fitted = fit_style(*captures, name=style_name(clips[0]))
    styles.set_style(settings, fitted.text)
    words = iface_("Within {legs:.1f}° of {clip} in the legs, and {upper:.1f}° above.")
    settings.style_fit = " ".join(
        words.format(clip=fit.clip, legs=fit.legs, upper=fit.upper_body) for fit in fitted.fits
    )
    operator.report({"INFO"}, settings.style_fit)
    operator.warn(fitted.warnings)


class GAITSMITH_OT_style_from_action(Editing, bpy.types.Operator):
    """Walk like an action of your own, at any speed and on any ground. The action is not changed"""

    bl_idname = "gaitsmith.style_from_action"
    bl_label = "Style from Action"

    action: StringProperty(
        name="Action",
        description="A walk or a run: an action in this file, or the path of a clip",
        search=_actions,
    )
    other: StringProperty(
        name="Run", description="A run to go with that walk, if there is one", search=_actions
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.action = self.action or next(iter(_actions(self, context, "")), "")
        return set(context.window_manager.invoke_props_dialog(self))

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        if not (clips := [clip for clip in (self.action, self.other) if clip]):
            raise InputError(rpt_("Choose an action that walks or runs."))
        _fit(self, settings, clips)


class GAITSMITH_OT_style_from_file(Editing, bpy.types.Operator):
    """Take a style file, or walk like the clip in a file"""

    bl_idname = "gaitsmith.style_from_file"
    bl_label = "Style from File"

    filepath: StringProperty(name="File", subtype="FILE_PATH")
    filter_glob: StringProperty(
        default="*.bvh;*.fbx;*.glb;*.gltf;*.blend;*.toml;*.json", options={"HIDDEN"}
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        path = bpy.path.abspath(self.filepath)
        if is_clip_file(path):
            _fit(self, settings, [path])
        else:
            styles.set_style(settings, path)


CLASSES = (GAITSMITH_OT_style_from_action, GAITSMITH_OT_style_from_file)
