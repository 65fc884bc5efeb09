"""The style, the plain controls, and the searchable parameters."""

import unicodedata
from pathlib import Path
from typing import Any

import bpy
from bl_ui.utils import PresetPanel  # type: ignore[import-not-found]

from ....core.parameters import CONTROLS, GROUPS, PARAMETERS, Parameter
from ....core.styles import DEFAULT, style_names
from ..operators.styles import SUBFOLDER, SUFFIXES, saved_styles
from ..settings import fields, keyframes, styles
from ..words import CONTEXT, iface_, tip_
from . import widgets
from .widgets import BUTTON, Sidebar, button


def style_label(style: str) -> str:
    """A built-in style's translated name, or a user's own as they typed it."""
    if not style or style == DEFAULT or style in style_names():
        return iface_(fields.title(style or DEFAULT))
    return Path(style).stem if style.lower().endswith(SUFFIXES) else style


def draw_styles(layout: bpy.types.UILayout, to_beat: bool) -> None:
    for group in ((DEFAULT, *style_names()), [str(path) for path in saved_styles()]):
        if group and group[0] != DEFAULT:
            layout.separator()
        for style in group:
            made = layout.operator(
                "gaitsmith.style_apply", text=style_label(style), translate=False
            )
            made.filepath, made.to_beat = style, to_beat


class GAITSMITH_MT_styles(bpy.types.Menu):
    bl_label = "Style"
    bl_translation_context = CONTEXT

    def draw(self, _context: bpy.types.Context) -> None:
        draw_styles(self.layout, to_beat=False)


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
    bl_order = 1

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        GAITSMITH_PT_style_presets.draw_panel_header(self.layout)

    def draw_for(self, _context: bpy.types.Context, settings: Any) -> None:
        self.layout.menu("GAITSMITH_MT_styles", text=style_label(settings.style), translate=False)
        keyed = keyframes.keyed_names(settings.id_data)
        column = self.layout.column(align=True)
        for name, control in CONTROLS.items():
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
    bl_order = 3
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
    GAITSMITH_MT_styles,
    GAITSMITH_PT_style_presets,
    GAITSMITH_PT_style,
    GAITSMITH_PT_parameters,
)
