"""The Game Clips panel."""

import bpy

from ...core.clips.spec import ClipSet
from ...core.errors import InputError
from ..ui.panels.widgets import (
    ArmatureSection,
    button,
    flag,
    labelled,
    number,
    paragraph,
    side_by_side,
)
from ..ui.translations import iface_
from .settings import CONTROLLER, GAITS, listed

_MOST_PROBLEMS = 4


class GAITSMITH_PT_clips(ArmatureSection, bpy.types.Panel):
    bl_label = "Game Clips"
    bl_parent_id = "GAITSMITH_PT_more"
    bl_order = 30

    def draw_for(self, layout: bpy.types.UILayout, armature: bpy.types.Object) -> None:
        settings, row = armature.gaitsmith_clips, layout.row(align=True)
        row.prop(settings, "set_file", text="", placeholder=iface_("Built-in set"), translate=False)
        button(row, "clips_copy_set", icon="DUPLICATE")
        if not settings.set_file.strip():
            labelled(layout, settings, "built_in").prop(settings, "built_in", text="")
        try:
            clips = listed(armature)
        except InputError as error:
            column = layout.column()
            column.alert = True
            for problem in error.problems[:_MOST_PROBLEMS]:
                paragraph(column, problem, "ERROR")
            return
        column = layout.column(align=True)
        for gait in (gait for gait in GAITS if gait in clips.gaits):
            number(column, settings, gait, "m/s")
        labelled(layout, settings, "responsiveness").prop(settings, "responsiveness", text="")
        column = layout.column(align=True)
        for name, unit in CONTROLLER.items():
            number(column, settings, name, unit)
        if clips.root_motion:
            flag(layout, settings, "in_place")
        labelled(layout, settings, "engine").prop(settings, "engine", text="")
        flag(layout, settings, "player")
        column = side_by_side(layout, ["Export glTF", "Export FBX"])
        button(column, "clips_export", text="Export glTF", icon="EXPORT", format=".glb")
        button(column, "clips_export", text="Export FBX", icon="EXPORT", format=".fbx")
        button(layout, "clips_make", text="Make All Actions", icon="ACTION")
        header, body = layout.panel("gaitsmith_clips_list", default_closed=True)
        header.label(text=iface_("Make and Play One"), translate=False)
        if body:
            _list(body.column(align=True), armature, clips)


def _list(layout: bpy.types.UILayout, armature: bpy.types.Object, clips: ClipSet) -> None:
    playing = armature.animation_data and armature.animation_data.action
    for name in clips.clips:
        entry = armature.gaitsmith_clips.made.get(name)
        action = entry and entry.action
        icon, is_on = "ACTION" if action else "BLANK1", bool(action and action == playing)
        made = layout.operator(
            "gaitsmith.clips_make", text=name, translate=False, icon=icon, depress=is_on
        )
        made.clip = name
