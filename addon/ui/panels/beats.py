"""The list of beats, and the keys of the active one."""

from typing import Any

import bpy

from ....core.beats import Key
from ....core.parameters import CONTROLS, PARAMETERS
from .. import solving
from ..settings import beats
from ..timing import timed_trace
from ..translations import CONTEXT, iface_
from ..wording import beat_at_fault, sentence
from . import widgets
from .style import draw_styles, style_label
from .widgets import Sidebar, button

_ICONS = {
    "wait": "PAUSE",
    "move_to": "FORWARD",
    "follow": "CURVE_BEZCURVE",
    "turn_to": "FILE_REFRESH",
    "crouch": "TRIA_DOWN_BAR",
    "jump": "TRIA_UP_BAR",
    "touch": "VIEW_PAN",
    "release": "UNLINKED",
    "pick_up": "EXPORT",
    "put_down": "IMPORT",
    "open": "TRACKING_FORWARDS_SINGLE",
    "close": "TRACKING_BACKWARDS_SINGLE",
    "hand_over": "ARROW_LEFTRIGHT",
    "look_at": "HIDE_OFF",
    "style": "PRESET",
    "play": "ACTION",
    "steer": "ORIENTATION_GIMBAL",
    "sit": "SORT_ASC",
    "stand": "SORT_DESC",
    "meet": "COMMUNITY",
    "shake_hands": "LINKED",
}
_ORDER = (
    "clip", "text", "point", "object", "offset", "points", "style", "choice", "number", "integer",
    "flag",
)  # fmt: skip
"""What a beat is aimed at comes first, and tables come last."""
_MOST_POINTS = 8
_LIST_MARGINS = 3 * widgets.BUTTON + 8
"""A row's icon, the scroll bar, and the buttons beside the list."""


class GAITSMITH_UL_beats(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, settings: Any, item: Any, _icon: int, _active: Any,
        _name: str, index: int,
    ) -> None:  # fmt: skip
        trace = timed_trace(settings.id_data)
        frames = (
            "\N{EN DASH}".join(dict.fromkeys(f"{f:.0f}" for f in trace.beats[index, :2]))
            if trace
            else ""
        )
        room = max(widgets.room() - _LIST_MARGINS, 1)
        split = layout.split(
            factor=max(1 - (widgets.width_of(frames) + 10) / room, 0.4), align=True
        )
        split.alert = index == beat_at_fault(solving.problems.get(settings.id_data.session_uid))
        icon = "LOCKED" if item.locked else _ICONS.get(item.do, "DOT")
        split.label(text=f"{index + 1} {sentence(item)}", icon=icon, translate=False)
        row = split.row()
        row.alignment, row.active = "RIGHT", False
        row.label(text=frames, translate=False)

    def draw_filter(self, _context: Any, _layout: Any) -> None:
        """Beats have no names to filter, and their order is their meaning."""


class GAITSMITH_MT_beat_add(bpy.types.Menu):
    bl_label = "Add Beat"
    bl_translation_context = CONTEXT

    def draw(self, _context: bpy.types.Context) -> None:
        for do, label, _help in beats.KIND_ITEMS:
            button(self.layout, "beat_add", text=label, icon=_ICONS.get(do, "DOT"), do=do)


class GAITSMITH_MT_beats(bpy.types.Menu):
    bl_label = "Beats"
    bl_translation_context = CONTEXT

    def draw(self, _context: bpy.types.Context) -> None:
        button(self.layout, "beat_copy", text="Duplicate Beat", icon="DUPLICATE")
        button(self.layout, "beat_lock", text="Lock Shot", icon="LOCKED", whole_shot=True)
        unlocking = {"lock": False, "whole_shot": True}
        button(self.layout, "beat_lock", text="Unlock Shot", icon="UNLOCKED", **unlocking)
        button(self.layout, "beats_clear", text="Clear Beats", icon="TRASH")


class GAITSMITH_MT_beat_styles(bpy.types.Menu):
    bl_label = "Style"
    bl_translation_context = CONTEXT

    def draw(self, _context: bpy.types.Context) -> None:
        button(self.layout, "style_apply", text="Unchanged", filepath="", to_beat=True)
        draw_styles(self.layout, to_beat=True)


class GAITSMITH_PT_beats(Sidebar, bpy.types.Panel):
    bl_label = "Beats"
    bl_order = 1

    def draw_for(self, _context: bpy.types.Context, settings: Any) -> None:
        row = self.layout.row()
        row.template_list("GAITSMITH_UL_beats", "", settings, "beats", settings, "active_beat")
        side = row.column(align=True)
        side.menu("GAITSMITH_MT_beat_add", text="", icon="ADD")
        button(side, "beat_remove", icon="REMOVE")
        side.menu("GAITSMITH_MT_beats", text="", icon="DOWNARROW_HLT")
        side.separator()
        button(side, "beat_move", icon="TRIA_UP", by=-1)
        button(side, "beat_move", icon="TRIA_DOWN", by=1)
        if settings.active_beat < len(settings.beats):
            item, column = settings.beats[settings.active_beat], self.layout.column()
            side.separator()
            icon = "LOCKED" if item.locked else "UNLOCKED"
            button(side, "beat_lock", icon=icon, depress=item.locked, lock=not item.locked)
            for name, key in sorted(beats.KEYS[item.do].items(), key=_place):
                _draw_key(column, beats.keys_in(item), name, key)
            if item.do == "style":
                button(column, "value_add", text="Add Value", icon="ADD")


def _place(named: tuple[str, Key]) -> int:
    return _ORDER.index(named[1].kind) if named[1].kind in _ORDER else len(_ORDER)


def _draw_key(layout: bpy.types.UILayout, keys: Any, name: str, key: Key) -> None:
    match key.kind:
        case "number" | "integer":
            widgets.number(layout, keys, name, key.unit)
        case "flag":
            widgets.flag(layout, keys, name)
        case "offset":
            widgets.offset(layout, keys, name)
        case "point":
            widgets.point(layout, keys, name)
        case "object" | "choice":
            widgets.labelled(layout, keys, name).prop(keys, name, text="")
        case "clip":
            for own in (name, f"{name}_file"):
                widgets.labelled(layout, keys, own).prop(keys, own, text="")
        case "text":
            if keys.clip_file and not keys.clip_file.casefold().endswith(".bvh"):
                widgets.labelled(layout, keys, name).prop(keys, name, text="", icon="SORTALPHA")
        case "style":
            words = style_label(keys.preset) if keys.preset else iface_("Unchanged")
            layout.menu("GAITSMITH_MT_beat_styles", text=words, translate=False)
        case "points":
            _draw_points(layout, keys, name)
        case _:
            _draw_values(layout, keys, name)


def _list_path(keys: Any, name: str) -> str:
    return str(keys.path_from_id(name).removeprefix("gaitsmith."))


def _draw_points(layout: bpy.types.UILayout, keys: Any, name: str) -> None:
    line = getattr(keys, name)
    if len(line) > _MOST_POINTS:
        words = iface_("{count} points. Drag them with Point and Direct.")
        widgets.paragraph(layout, words.format(count=len(line)))
        return
    for index, entry in enumerate(line):
        row = widgets.point(layout, entry, "at", f"{iface_('Point')} {index + 1}")
        widgets.remover(row, _list_path(keys, name), index)


def _draw_values(layout: bpy.types.UILayout, keys: Any, name: str) -> None:
    for index, entry in enumerate(getattr(keys, name)):
        declared = PARAMETERS.get(entry.key) or CONTROLS.get(entry.key)
        words = widgets.caption(
            getattr(declared, "label", entry.key), getattr(declared, "unit", "")
        )
        may_be_automatic = getattr(declared, "default", 0) is None
        row = widgets.number_row(
            layout, entry, "value", words, widgets.BUTTON, has_checkbox=may_be_automatic
        )
        widgets.remover(row, _list_path(keys, name), index)


CLASSES = (
    GAITSMITH_UL_beats,
    GAITSMITH_MT_beat_add,
    GAITSMITH_MT_beats,
    GAITSMITH_MT_beat_styles,
    GAITSMITH_PT_beats,
)
