"""The style, the plain controls, and the searchable parameters."""

import unicodedata
from pathlib import Path
from typing import Any

import bpy
from bl_ui.utils import PresetPanel  # type: ignore[import-not-found]

from ....core.parameters import CONTROLS, GROUPS, PARAMETERS, Parameter
from ....core.styles import DEFAULT, style_name, style_names
from ..operators.styles import SUBFOLDER, SUFFIXES, saved_styles
from ..settings import fields, keyframes, styles
from ..style_pictures import icon_of
from ..translations import CONTEXT, iface_, tip_
from . import widgets
from .widgets import BUTTON, Sidebar, button


def style_label(style: str) -> str:
    """A built-in style's translated name, or a user's own as they typed it."""
    if not style or style == DEFAULT or style in style_names():
        return iface_(fields.title(style or DEFAULT))
    return style_name(style)


def draw_styles(layout: bpy.types.UILayout, operator: str = "style_apply", **more: Any) -> None:
    for group in ((DEFAULT, *style_names()), [str(path) for path in saved_styles()]):
        if group and group[0] != DEFAULT:
            layout.separator()
        for style in group:
            _style_button(layout, style, operator, **more)


def _style_button(
    layout: bpy.types.UILayout, style: str, operator: str = "style_apply", **more: Any
) -> None:
    made = layout.operator(f"gaitsmith.{operator}", text=style_label(style), translate=False)
    for name, value in {"filepath": style, **more}.items():
        setattr(made, name, value)


class GAITSMITH_PT_gallery(bpy.types.Panel):
    bl_label = "Style"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = 26
    bl_translation_context = CONTEXT

    def draw(self, _context: bpy.types.Context) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=5, even_columns=True)
        for style in (DEFAULT, *style_names()):
            column = grid.column(align=True)
            column.template_icon(icon_value=icon_of(style), scale=5)
            _style_button(column, style)
        for path in saved_styles():
            _style_button(self.layout, str(path))


class GAITSMITH_MT_style_blends(bpy.types.Menu):
    bl_label = "Blend In"
    bl_translation_context = CONTEXT

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        draw_styles(self.layout, "style_blend")


class GAITSMITH_PT_style_presets(PresetPanel, bpy.types.Panel):
    bl_label = "Your Styles"
    bl_translation_context = CONTEXT
    preset_subdir = SUBFOLDER
    preset_extensions = set(SUFFIXES)
    preset_operator = "gaitsmith.style_apply"
    preset_add_operator = "gaitsmith.style_save"

    def path_menu(self, folders: list[str], *arguments: Any, **options: Any) -> None:
        # Until a style is saved there is no folder, which Blender would report as missing.
        nothing = {"filter_path": lambda _name: False}
        fallback = [str(Path(__file__).parent)]
        options |= {} if folders else nothing
        bpy.types.Menu.path_menu(self, folders or fallback, *arguments, **options)


def _resetter(row: bpy.types.UILayout, name: str, is_changed: bool) -> None:
    """The mark of a changed value is the button that resets it."""
    if is_changed:
        button(row, "reset", icon="LOOP_BACK", name=name)
    else:
        row.label(text="", icon="BLANK1")


class GAITSMITH_PT_style(Sidebar, bpy.types.Panel):
    bl_label = "Style"
    bl_order = 2

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        GAITSMITH_PT_style_presets.draw_panel_header(self.layout)

    def draw_for(self, _context: bpy.types.Context, settings: Any) -> None:
        row = self.layout.row(align=True)
        row.popover("GAITSMITH_PT_gallery", text=style_label(settings.style), translate=False)
        row.menu("GAITSMITH_MT_style_blends", text="", icon="ADD")
        row = self.layout.row(align=True)
        button(row, "style_from_action", text="Style from Action", icon="ACTION")
        button(row, "style_from_file", icon="FILEBROWSER")
        if settings.style_fit:
            widgets.paragraph(self.layout, settings.style_fit, "INFO")
        _draw_controls(self.layout, settings, shaping=False)


class GAITSMITH_PT_bearing(Sidebar, bpy.types.Panel):
    bl_label = "Bearing"
    bl_parent_id = "GAITSMITH_PT_style"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, _context: bpy.types.Context, settings: Any) -> None:
        _draw_controls(self.layout, settings, shaping=True)


def _draw_controls(layout: bpy.types.UILayout, settings: Any, shaping: bool) -> None:
    """`shaping` picks the controls that change the gait profile, or else the others."""
    keyed, column = keyframes.keyed_names(settings.id_data), layout.column(align=True)
    for name, control in CONTROLS.items():
        if bool(control.gait) == shaping:
            words = iface_(control.label)
            row = widgets.number_row(column, settings.controls, name, words, BUTTON, slider=True)
            _resetter(row, name, name in keyed or bool(getattr(settings.controls, name)))


def _bare(text: str) -> str:
    """Without letter case or accents."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def search(words: str) -> list[Parameter]:
    """The parameters with every word in their name, group or help, in English or translated."""
    wanted = _bare(words).split()
    if not wanted:
        return list(PARAMETERS.values())

    def matches(it: Parameter) -> bool:
        names = (it.name, it.name.replace("_", ""), it.group, it.help)
        text = _bare(" ".join((*names, iface_(it.label), iface_(it.group), tip_(it.help))))
        return all(word in text for word in wanted)

    return list(filter(matches, PARAMETERS.values()))


class GAITSMITH_PT_parameters(Sidebar, bpy.types.Panel):
    bl_label = "Parameters"
    bl_parent_id = "GAITSMITH_PT_style"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, context: bpy.types.Context, settings: Any) -> None:
        view = context.window_manager.gaitsmith
        keyed = keyframes.keyed_names(settings.id_data) & PARAMETERS.keys()
        changed = styles.changed_names(settings) | keyed
        row = self.layout.row(align=True)
        row.prop(view, "search", text="", icon="VIEWZOOM")
        row.prop(view, "only_changed", text="", icon="FILTER")
        if changed:
            button(row, "reset", icon="LOOP_BACK", name="parameters")
        found = [it for it in search(view.search) if it.name in changed or not view.only_changed]
        if not found:
            widgets.paragraph(self.layout, iface_("No parameter matches."))
        for group in GROUPS:
            if members := [it for it in found if it.group == group]:
                self._draw_group(settings, members, changed, bool(view.search or view.only_changed))

    def _draw_group(
        self, settings: Any, members: list[Parameter], changed: set[str], is_filtered: bool
    ) -> None:
        group = members[0].group
        state = f"gaitsmith_{'found' if is_filtered else 'group'}_{GROUPS.index(group)}"
        header, body = self.layout.panel(state, default_closed=not is_filtered)
        count = sum(it.name in changed for it in members)
        header.label(text=iface_(group) + (f" ({count})" if count else ""), translate=False)
        for it in members if body else ():
            words = widgets.caption(it.label, it.unit)
            column = body.column(align=True)
            row = widgets.number_row(column, settings.parameters, it.name, words, BUTTON)
            _resetter(row, it.name, it.name in changed)


CLASSES = (
    GAITSMITH_PT_gallery,
    GAITSMITH_MT_style_blends,
    GAITSMITH_PT_style_presets,
    GAITSMITH_PT_style,
    GAITSMITH_PT_bearing,
    GAITSMITH_PT_parameters,
)
