"""The Crowd panel of the sidebar."""

from typing import Any

import bpy

from ...core.crowd.spec import MIX
from ...core.styles import DEFAULT, style_name, style_names
from ..ui.panels import widgets
from ..ui.settings.fields import title
from ..ui.translations import iface_
from . import people
from .settings import active_crowd, is_newer
from .warnings import crowd_warnings

_MOST_WARNINGS = 5


class _Closed(widgets.InTab):
    bl_options = {"DEFAULT_CLOSED"}


class GAITSMITH_PT_crowd(_Closed, bpy.types.Panel):
    bl_label = "Crowd"
    bl_parent_id = "GAITSMITH_PT_more"
    bl_order = 30

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        if is_newer(scene):
            widgets.paragraph(
                layout, iface_("These settings were saved by a newer Gaitsmith"), "ERROR"
            )
            return
        settings = active_crowd(scene)
        if settings is None:
            widgets.paragraph(layout, iface_("Select the characters to make a crowd of."))
            widgets.button(layout, "crowd_add", text="Add Crowd", icon="COMMUNITY")
            widgets.button(layout, "crowd_lobby", text="Add Example Lobby", icon="HOME")
            return
        _chooser(layout, scene.gaitsmith_crowds, settings)
        _members(layout, settings, "characters", iface_("Characters"))
        row = widgets.labelled(layout, settings, "area").row(align=True)
        row.prop(settings, "area", text="")
        if not settings.area:
            widgets.button(row, "crowd_area", icon="ADD")
        if settings.camera:
            widgets.labelled(layout, settings, "camera").prop(settings, "camera", text="")
        _members(layout, settings, "entrances", iface_("Entrances"))
        _members(layout, settings, "exits", iface_("Exits"))
        column = layout.column(align=True)
        widgets.number(column, settings, "count")
        widgets.number(column, settings, "seed")
        row = layout.row()
        row.scale_y = 1.4
        widgets.button(row, "populate", text="Populate", icon="COMMUNITY")
        widgets.button(layout, "crowd_fill_view", text="Fill Camera View", icon="VIEW_CAMERA")
        for warning in crowd_warnings(settings)[:_MOST_WARNINGS]:
            widgets.paragraph(layout.box(), warning, "ERROR", 10)
        _person(layout, context, settings)


class _OfCrowd(_Closed):
    bl_parent_id = "GAITSMITH_PT_crowd"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_crowd(context.scene) is not None


class GAITSMITH_PT_crowd_mix(_OfCrowd, bpy.types.Panel):
    bl_label = "What People Do"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, active_crowd(context.scene)
        column = layout.column(align=True)
        for name in MIX:
            widgets.number(column, settings, name)
        _members(
            layout, settings, "seats", iface_("Seats") if settings.seats else iface_("Seats: Found")
        )
        _members(layout, settings, "desks", iface_("Desks"))
        _members(layout, settings, "sights", iface_("Things to Look At"))
        clips = (
            ("talk_clip", "talking", iface_("Talking Clip")),
            ("phone_clip", "phoning", iface_("Phoning Clip")),
        )
        for name, words in (
            (name, words) for name, share, words in clips if getattr(settings, share)
        ):
            column = layout.column(align=True)
            column.label(text=words, translate=False)
            column.prop(settings, name, text="")
            column.prop(settings, f"{name}_file", text="")


class GAITSMITH_PT_crowd_manner(_OfCrowd, bpy.types.Panel):
    bl_label = "Behaviour"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, active_crowd(context.scene)
        widgets.number(layout, settings, "speed", "m/s")
        column = layout.column(align=True)
        for name in ("variety", "pauses", "change_storey"):
            widgets.number(column, settings, name)
        widgets.flag(layout, settings, "keep_left")
        widgets.flag(layout, settings, "give_way")
        layout.label(text=iface_("Styles to Draw From"), translate=False)
        grid, chosen = (
            layout.grid_flow(row_major=True, columns=2, align=True),
            settings.presets.keys(),
        )
        for name in dict.fromkeys((DEFAULT, *style_names(), *chosen)):
            words = title(style_name(name))
            widgets.button(grid, "crowd_style", text=words, depress=name in chosen, name=name)


def _chooser(layout: bpy.types.UILayout, stored: Any, settings: Any) -> None:
    row = layout.row(align=True)
    if len(stored.crowds) > 1:
        row.template_list(
            "UI_UL_list", "gaitsmith_crowds", stored, "crowds", stored, "active", rows=2
        )
        row = row.column(align=True)
    else:
        row.prop(settings, "name", text="")
    widgets.button(row, "crowd_add", icon="ADD")
    widgets.button(row, "crowd_remove", icon="TRASH")


def _members(layout: bpy.types.UILayout, settings: Any, name: str, words: str) -> None:
    column = layout.column(align=True)
    row = column.row(align=True)
    row.label(text=words, translate=False)
    widgets.button(row, "crowd_list", icon="ADD", name=name)
    for index, member in enumerate(getattr(settings, name)):
        row = column.row(align=True)
        row.prop(member, "object", text="")
        widgets.button(row, "crowd_list", icon="X", name=name, remove=index)


def _person(layout: bpy.types.UILayout, context: bpy.types.Context, settings: Any) -> None:
    found = people.selected_person(context)
    if found is None:
        if settings.people:
            widgets.paragraph(layout, iface_("Select a person to re-roll or direct them."), "INFO")
        return
    box, person = layout.box(), found[1]
    box.label(text=iface_("Person {n}").format(n=person.number), icon="USER", translate=False)
    if people.is_planned(person):
        column = box.column(align=True)
        widgets.button(column, "crowd_reroll", text="Re-roll", icon="FILE_REFRESH")
        widgets.button(column, "crowd_direct", text="Direct by Hand", icon="GREASEPENCIL")
    else:
        widgets.paragraph(
            box, iface_("Directed by hand. Populate keeps and avoids them."), inset=12
        )


CLASSES = (GAITSMITH_PT_crowd, GAITSMITH_PT_crowd_mix, GAITSMITH_PT_crowd_manner)
