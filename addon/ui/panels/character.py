"""The first panel, with the ways to direct a character, and the closed ones about its shot."""

from typing import Any

import bpy

from .. import characters, solving
from ..operators.modal import running_tool
from ..overlaps import overlap_of
from ..trace import trace_of
from ..translations import CONTEXT, iface_, n_
from ..wording import labelled
from . import widgets
from .widgets import Sidebar, button, paragraph

_MOST_MESSAGES = 5
_BOX = 10
"""A box's padding."""


class GAITSMITH_MT_character(bpy.types.Menu):
    bl_label = "Character"
    bl_translation_context = CONTEXT

    def draw(self, _context: bpy.types.Context) -> None:
        button(self.layout, "add_mannequin", text="Add Mannequin", icon="ADD")
        button(self.layout, "add_example", text="Add Example Scene", icon="SCENE_DATA")
        button(self.layout, "add_room_scene", text="Add Scene for Two", icon="COMMUNITY")
        self.layout.separator()
        button(self.layout, "job_import", text="Import Job...", icon="IMPORT")
        button(self.layout, "job_export", text="Export Job...", icon="EXPORT")
        self.layout.separator()
        button(self.layout, "remove", text="Remove Gaitsmith...", icon="TRASH")


class GAITSMITH_PT_character(Sidebar, bpy.types.Panel):
    bl_label = "Character"
    bl_order = 0

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return True

    def draw(self, context: bpy.types.Context) -> None:
        layout, armature = self.layout, characters.current(context)
        if armature is None:
            paragraph(layout, iface_("Select a humanoid armature, or start with the mannequin."))
            button(_tall(layout), "add_mannequin", text="Add Mannequin", icon="ADD")
            button(layout, "add_example", text="Add Example Scene", icon="SCENE_DATA")
            return
        row = layout.row()
        row.label(text=armature.name, icon="OUTLINER_OB_ARMATURE", translate=False)
        row.menu("GAITSMITH_MT_character", text="", icon="DOWNARROW_HLT")
        if characters.is_newer(armature):
            paragraph(layout, iface_("These settings were saved by a newer Gaitsmith"), "ERROR")
        elif characters.is_character(armature):
            _draw_tools(layout)
            row = _tall(layout)
            button(row, "bake", text="Bake to Action", icon="ACTION")
            row.prop(armature.gaitsmith, "live", text="", icon="FILE_REFRESH")
            _draw_messages(context, layout, armature)
        else:
            button(_tall(layout), "set_up", text="Set Up Character", icon="ARMATURE_DATA")
            _draw_tools(layout)


def _tall(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    row = layout.row(align=True)
    row.scale_x = row.scale_y = 1.3
    return row


def _tool(layout: bpy.types.UILayout, operator: str, mode: str = "", **options: Any) -> None:
    button(layout, operator, depress=running_tool() == f"gaitsmith.{mode or operator}", **options)


def _draw_tools(layout: bpy.types.UILayout) -> None:
    column = layout.column(align=True)
    _tool(column, "direct", text="Point and Direct", icon="RESTRICT_SELECT_OFF")
    button(column, "follow", text="Follow Selected", icon="CURVE_BEZCURVE")
    row = widgets.side_by_side(column, (n_("Drive"), n_("Record")))
    _tool(row, "drive", text="Drive", icon="PLAY", record=False)
    _tool(row, "drive", "record", text="Record", icon="REC", record=True)


def _draw_messages(context: bpy.types.Context, layout: bpy.types.UILayout, armature: Any) -> None:
    if error := solving.problems.get(armature.session_uid):
        box = layout.box()
        box.alert = True
        for problem in error.problems[:_MOST_MESSAGES]:
            paragraph(box, labelled(problem), "ERROR", _BOX)
    elif trace := trace_of(armature):
        for warning in trace.warnings[:_MOST_MESSAGES]:
            paragraph(layout.box(), labelled(warning), "ERROR", _BOX)
        if overlap := overlap_of(context.scene, armature):
            words = iface_(
                "It passes through '{name}' on frame {frame}. Move or retime one of them."
            )
            paragraph(layout.box(), words.format(name=overlap[0], frame=overlap[1]), "ERROR", _BOX)
        if trace.last_frame > context.scene.frame_end:
            box = layout.box()
            words = iface_("It finishes on frame {frame}, after the scene ends.")
            paragraph(box, words.format(frame=trace.last_frame), "TIME", _BOX)
            button(box, "fit_range", text="Extend Scene")


class GAITSMITH_PT_shot(Sidebar, bpy.types.Panel):
    bl_label = "Shot"
    bl_order = 3
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, context: bpy.types.Context, settings: Any) -> None:
        widgets.flag(self.layout, settings, "polish_follows")
        widgets.flag(self.layout, context.window_manager.gaitsmith, "bars")


class GAITSMITH_PT_more(widgets.InTab, bpy.types.Panel):
    bl_label = "Rig, Hair, Games and Crowds"
    bl_order = 4
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, _context: bpy.types.Context) -> None:
        """It only holds their panels."""


class GAITSMITH_PT_footprints(Sidebar, bpy.types.Panel):
    bl_label = "Footprints"
    bl_parent_id = "GAITSMITH_PT_shot"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        view = context.window_manager.gaitsmith
        icon = "HIDE_OFF" if view.overlay else "HIDE_ON"
        self.layout.prop(view, "overlay", text="", icon=icon, emboss=False)

    def draw_for(self, _context: bpy.types.Context, settings: Any) -> None:
        _tool(self.layout, "footprints", text="Edit Footprints", icon="MOD_DYNAMICPAINT")
        for index, pin in enumerate(settings.pins):
            column = self.layout.column()
            words = iface_("Footprint {step}").format(step=pin.step)
            widgets.remover(widgets.point(column, pin, "at", words), "pins", index)
            widgets.number(column, pin, "heading", "deg")


class GAITSMITH_PT_start(Sidebar, bpy.types.Panel):
    bl_label = "Start and Size"
    bl_parent_id = "GAITSMITH_PT_shot"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, _context: bpy.types.Context, settings: Any) -> None:
        column = self.layout.column()
        widgets.point(column, settings, "position")
        widgets.number(column, settings, "heading", "deg")
        widgets.flag(column, settings, "in_stride")
        widgets.flag(column, settings, "give_way")
        widgets.number(column, settings, "seed")
        widgets.labelled(column, settings, "take_off").prop(settings, "take_off", text="")
        column.separator()
        widgets.number(column, settings, "body_scale")
        widgets.flag(column, settings, "speed_scale")


def _draw_members(layout: bpy.types.UILayout, members: Any, path: str) -> None:
    for index, member in enumerate(members):
        row = layout.row(align=True)
        row.prop(member, "collection" if member.collection else "object", text="")
        widgets.remover(row, path, index)


class GAITSMITH_PT_surroundings(Sidebar, bpy.types.Panel):
    bl_label = "Surroundings"
    bl_parent_id = "GAITSMITH_PT_shot"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, context: bpy.types.Context, settings: Any) -> None:
        column, scene = self.layout.column(), context.scene
        ground = scene.gaitsmith.ground if scene.is_property_set("gaitsmith") else ()
        if not ground:
            paragraph(column, iface_("All visible meshes are ground."))
        _draw_members(column, ground, "ground")
        button(column, "mark_ground", text="Mark as Ground", icon="VIEW_PERSPECTIVE")
        button(column, "add_floor", text="Add Floor", icon="MESH_PLANE")
        column.separator()
        column.operator_menu_enum(
            "gaitsmith.mark_door", "kind", text=iface_("Mark as Door"), translate=False
        )
        column.separator()
        _draw_members(column, settings.touchable, "touchable")
        button(column, "mark_touchable", text="Mark Touchable", icon="VIEW_PAN")


class GAITSMITH_PT_baking(Sidebar, bpy.types.Panel):
    bl_label = "Baking"
    bl_parent_id = "GAITSMITH_PT_shot"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, _context: bpy.types.Context, settings: Any) -> None:
        column = self.layout.column()
        for name in ("live", "nla", "reduce_keys", "markers"):
            widgets.flag(column, settings, name)


CLASSES = (
    GAITSMITH_MT_character,
    GAITSMITH_PT_character,
    GAITSMITH_PT_shot,
    GAITSMITH_PT_more,
    GAITSMITH_PT_footprints,
    GAITSMITH_PT_start,
    GAITSMITH_PT_surroundings,
    GAITSMITH_PT_baking,
)
