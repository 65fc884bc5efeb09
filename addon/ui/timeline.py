"""Draws each character's beats as bars in the Timeline and the Dope Sheet, over its footfalls."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from . import characters, solving
from .overlay import FEET, PROBLEM, Colour
from .picking import ui_scale
from .timing import timed_trace
from .wording import beat_at_fault, sentence

_BAR, _FALLS, _BOTTOM, _MARKERS, _HEADER = 16, 6, 14, 28, 24
"""Pixels of height before the interface's scale: then the scroll bar, markers and frame numbers."""
_NARROWEST, _PADDING = 6, 4
_PLAIN: Colour = (0.28, 0.33, 0.42, 1.0)
_ACTIVE: Colour = (0.28, 0.45, 0.7, 1.0)
_LOCKED: Colour = (1.0, 0.85, 0.3, 1.0)
_handlers: list[Any] = []


class Bar(NamedTuple):
    """In the region's pixels."""

    armature: bpy.types.Object
    beat: int
    left: float
    right: float
    bottom: float
    top: float


def _x(region: bpy.types.Region, frame: float) -> float:
    return float(region.view2d.view_to_region(frame, 0, clip=False)[0])


def rows(context: bpy.types.Context) -> Iterator[tuple[bpy.types.Object, float]]:
    """The characters that fit, with the current one, and where the bars of each start."""
    if not context.window_manager.gaitsmith.bars:
        return
    current, scale = characters.current_character(context), ui_scale()
    everyone = [obj for obj in characters.characters_in(context.scene) if timed_trace(obj)]
    has_markers = context.scene.timeline_markers and context.space_data.show_markers
    bottom = (_BOTTOM + _FALLS + _MARKERS * bool(has_markers)) * scale
    room = int(
        (context.region.height - _HEADER * scale - bottom + _FALLS) / (_BAR + _FALLS) / scale
    )
    # In the scene's own order, so that a click on a bar does not shuffle them.
    shown = sorted(everyone, key=lambda obj: obj != current)[: max(room, 1)]
    for number, armature in enumerate(obj for obj in everyone if obj in shown):
        yield armature, bottom + number * (_BAR + _FALLS) * scale


def bars(context: bpy.types.Context) -> Iterator[Bar]:
    """A beat that takes no time is a narrow bar, and comes after those that it covers."""
    for armature, bottom in rows(context):
        trace, least = timed_trace(armature), _NARROWEST * ui_scale()
        spans = trace.beats[:, :2].tolist() if trace else []
        for index, (start, end) in sorted(enumerate(spans), key=lambda it: it[1][0] == it[1][1]):
            left, right = _x(context.region, start), _x(context.region, end)
            if right >= 0 and left <= context.region.width:
                yield Bar(
                    armature,
                    index,
                    left,
                    max(right, left + least),
                    bottom,
                    bottom + _BAR * ui_scale(),
                )


def _fill(left: float, right: float, bottom: float, top: float, colour: Colour) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    corners = [(left, bottom), (right, bottom), (left, top), (right, top)]
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)


def _write(text: str, left: float, right: float, bottom: float) -> None:
    pad = _PADDING * ui_scale()
    while text and blf.dimensions(0, text)[0] > right - left - 2 * pad:
        text = text[:-1]
    blf.position(0, left + pad, bottom + pad, 0)
    blf.draw(0, text)


def _draw() -> None:
    context, scale = bpy.context, ui_scale()
    current, shown = characters.current_character(context), list(rows(context))
    blf.size(0, 11 * scale)
    blf.color(0, 1, 1, 1, 1)
    for armature, index, left, right, bottom, top in bars(context):
        settings, item = armature.gaitsmith, armature.gaitsmith.beats[index]
        colour = _ACTIVE if armature == current and index == settings.active_beat else _PLAIN
        is_wrong = index == beat_at_fault(solving.problems.get(armature.session_uid))
        _fill(left + 1, right - 1, bottom, top, PROBLEM if is_wrong else colour)
        if item.locked:
            _fill(left + 1, right - 1, top - 2 * scale, top, _LOCKED)
        owner = f"{armature.name}: " * (len(shown) > 1 and not index)
        _write(owner + sentence(item), max(left, 0), right, bottom)
    for armature, bottom in shown:
        trace = timed_trace(armature)
        for frame, side in zip(trace.falls, trace.sides, strict=True) if trace else ():
            if (
                frame >= context.scene.frame_start
                and 0 < (x := _x(context.region, frame)) < context.region.width
            ):
                _fill(x - scale, x + scale, bottom - (_FALLS - 1) * scale, bottom - 1, FEET[side])


def register() -> None:
    editor = bpy.types.SpaceDopeSheetEditor
    _handlers.append(editor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handlers.pop(), "WINDOW")
