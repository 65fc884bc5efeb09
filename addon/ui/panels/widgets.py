"""Rows that measure their text, so that no label is cut off in any language."""

from collections.abc import Iterator, Sequence
from typing import Any

import blf
import bpy

from .. import characters
from ..picking import ui_scale
from ..settings import fields
from ..translations import CONTEXT, iface_

BUTTON = 20
"""Pixels of an icon button, before the interface's scale, as are all the widths here."""
_MARGINS = 56
"""The sidebar's tabs, and a panel's padding."""
_PADDING = 14
_NUMBER = 72
"""A number field's digits and arrows."""


class InTab:
    """A panel of the Gaitsmith tab."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Gaitsmith"
    bl_translation_context = CONTEXT
    layout: bpy.types.UILayout


class Sidebar(InTab):
    """A panel about the current character, drawn by `draw_for`."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return characters.current_character(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        if armature := characters.current_character(context):
            self.draw_for(context, armature.gaitsmith)

    def draw_for(self, context: bpy.types.Context, settings: Any) -> None:
        raise NotImplementedError


class ArmatureSection(InTab):
    """A closed panel about the current armature, whether or not it is set up."""

    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return characters.current(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        if armature := characters.current(context):
            self.draw_for(self.layout, armature)

    def draw_for(self, layout: bpy.types.UILayout, armature: bpy.types.Object) -> None:
        raise NotImplementedError


def width_of(text: str) -> float:
    blf.size(0, bpy.context.preferences.ui_styles[0].widget.points * ui_scale())
    return float(blf.dimensions(0, text)[0]) / ui_scale()


def room() -> float:
    """The width of a panel's contents."""
    return float(bpy.context.region.width) / ui_scale() - _MARGINS


def wrapped(text: str, width: float) -> Iterator[str]:
    line = ""
    for word in text.split():
        if line and width_of(f"{line} {word}") > width:
            yield line
            line = word
        else:
            line = f"{line} {word}".lstrip()
    yield line


def paragraph(layout: bpy.types.UILayout, words: str, icon: str = "NONE", inset: float = 0) -> None:
    """Text that is translated already, over as many lines as it needs."""
    column = layout.column(align=True)
    column.scale_y = 0.85
    inset += 0 if icon == "NONE" else BUTTON + 4
    for index, line in enumerate(wrapped(words, room() - inset - 4)):
        shown = icon if index == 0 or icon == "NONE" else "BLANK1"
        column.label(text=line, icon=shown, translate=False)


def button(layout: bpy.types.UILayout, operator: str, *, text: str = "", **options: Any) -> Any:
    """An operator's button. The options are its icon and `depress`, and then its properties."""
    looks = {name: options.pop(name) for name in ("icon", "depress", "emboss") if name in options}
    made = layout.operator(f"gaitsmith.{operator}", text=text, text_ctxt=CONTEXT, **looks)
    for name, value in options.items():
        setattr(made, name, value)
    return made


def side_by_side(layout: bpy.types.UILayout, texts: Sequence[str]) -> bpy.types.UILayout:
    """A row for buttons with icons if their texts fit in one, or else a column."""
    widest = max(width_of(iface_(text)) for text in texts) + BUTTON + _PADDING
    return layout.row(align=True) if widest * len(texts) <= room() else layout.column(align=True)


def symbol_of(unit: str) -> str:
    return "" if unit == "frame" else unit.replace("deg", "°")


def caption(label: str, unit: str = "") -> str:
    symbol = symbol_of(unit)
    return f"{iface_(label)} ({iface_(symbol)})" if symbol else iface_(label)


def _label_of(owner: Any, name: str) -> str:
    return str(owner.bl_rna.properties[name].name)


def number_row(
    layout: bpy.types.UILayout, owner: Any, name: str, words: str, inset: float = 0, **looks: Any
) -> bpy.types.UILayout:
    """A number with its caption inside it or, where that would not fit, above it."""
    is_optional = looks.pop("has_checkbox", hasattr(owner, f"use_{name}"))
    if width_of(words) + _NUMBER + inset + BUTTON * is_optional > room():
        paragraph(layout, words, inset=min(inset, BUTTON / 2))
        words = ""
    row = layout.row(align=True)
    if is_optional:
        row.prop(owner, f"use_{name}", text="")
    inner = row.row(align=True)
    inner.enabled = fields.given(owner, name)
    inner.prop(owner, name, text=words, translate=False, **looks)
    return row


def number(layout: bpy.types.UILayout, owner: Any, name: str, unit: str = "") -> None:
    number_row(layout, owner, name, caption(_label_of(owner, name), unit))


def flag(layout: bpy.types.UILayout, owner: Any, name: str) -> None:
    layout.prop(owner, name, text=iface_(_label_of(owner, name)), translate=False)


def point(layout: bpy.types.UILayout, owner: Any, name: str, words: str = "") -> bpy.types.UILayout:
    """A point, with a button to click it in the viewport. Returns the row of its caption."""
    column = layout.column(align=True)
    row = column.row(align=True)
    words = words or iface_(_label_of(owner, name))
    if hasattr(owner, f"use_{name}"):
        row.prop(owner, f"use_{name}", text=words, translate=False)
    else:
        row.label(text=words, translate=False)
    button(row, "pick", icon="EYEDROPPER", path=owner.path_from_id(), name=name)
    if fields.given(owner, name):
        column.prop(owner, name, text="")
    return row


def offset(layout: bpy.types.UILayout, owner: Any, name: str) -> None:
    """An optional distance to the left and ahead."""
    column = layout.column(align=True)
    column.prop(owner, f"use_{name}", text=iface_(_label_of(owner, name)), translate=False)
    if fields.given(owner, name):
        for index, words in enumerate((iface_("Left"), iface_("Ahead"))):
            column.prop(owner, name, index=index, text=words, translate=False)


def labelled(layout: bpy.types.UILayout, owner: Any, name: str) -> bpy.types.UILayout:
    """The right side of a row whose left side is a field's label."""
    words = iface_(_label_of(owner, name))
    split = layout.split(factor=max(0.3, (width_of(words) + _PADDING) / room()))
    split.label(text=words, translate=False)
    return split


def remover(layout: bpy.types.UILayout, path: str, index: int) -> None:
    """The button that takes an entry out of the list at a path from the character's settings."""
    button(layout, "entry_remove", icon="X", path=path, index=index)
