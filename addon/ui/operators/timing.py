# mypy: disable-error-code="valid-type"
"""Locking and retiming beats, and dragging their bars in the Timeline."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty

from ....core.errors import InputError
from ...keys import is_editable
from .. import characters, live, solving, timeline, timing
from ..picking import ui_scale
from ..settings import beats
from ..trace import Trace
from ..translations import rpt_
from ..wording import labelled
from .base import HIDDEN, Reporting, move_beat
from .beats import OnBeat

_GRAB, _SLOP = 6, 4
"""Pixels from a bar's end that grip it, and that the pointer may move in a click."""
_keys: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


class GAITSMITH_OT_beat_lock(OnBeat, bpy.types.Operator):
    """Lock the active beat as it is baked, so that a retime keeps its steps, or unlock it"""

    bl_idname = "gaitsmith.beat_lock"
    bl_label = "Lock Beat"

    lock: BoolProperty(name="Lock", default=True, options=HIDDEN)
    whole_shot: BoolProperty(name="Whole Shot", options=HIDDEN)

    def edit(self, context: bpy.types.Context, settings: Any) -> None:
        active = settings.active_beat
        chosen = range(len(settings.beats)) if self.whole_shot else range(active, active + 1)
        if self.lock:
            timing.lock(context.scene, settings.id_data, chosen)
        else:
            for index in chosen:
                settings.beats[index].locked = False


class GAITSMITH_OT_beat_retime(OnBeat, bpy.types.Operator):
    """Make the active beat end on a frame"""

    bl_idname = "gaitsmith.beat_retime"
    bl_label = "Retime Beat"

    frame: IntProperty(name="Frame")

    def edit(self, context: bpy.types.Context, settings: Any) -> None:
        timing.retime(context.scene, settings.id_data, settings.active_beat, self.frame)


class GAITSMITH_OT_bar_drag(Reporting, bpy.types.Operator):
    """Click a beat's bar to select it, drag its end to retime it, or drag it to reorder"""

    bl_idname = "gaitsmith.bar_drag"
    bl_label = "Drag Beat"
    bl_options = {"INTERNAL", "UNDO"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        x, y, grab = event.mouse_region_x, event.mouse_region_y, _GRAB * ui_scale()
        row = [bar for bar in timeline.bars(context) if bar.bottom <= y <= bar.top]
        ends = [bar for bar in row if abs(bar.right - x) <= grab and _is_long(bar)]
        bar = next(iter(ends or [bar for bar in row[::-1] if bar.left <= x <= bar.right]), None)
        if bar is None or not is_editable(bar.armature) or not solving.is_free(bar.armature):
            return {"PASS_THROUGH"}
        if characters.current(context) != bar.armature and context.mode == "OBJECT":
            characters.select_only(context, bar.armature)
        settings = bar.armature.gaitsmith
        settings.active_beat = self._index = self._first_index = bar.beat
        self._beat, self._resizes = beats.read_beat(settings.beats[bar.beat]), bool(ends)
        self._trace: Trace | None = timing.timed_trace(bar.armature)
        self._name, self._from = bar.armature.name, x
        self._end: int | None = None
        context.window_manager.modal_handler_add(self)
        live.state.paused = True
        live.redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        armature, x = context.scene.objects.get(self._name), event.mouse_region_x
        if armature is None or self._trace is None:
            return self._leave(context, "CANCELLED")
        has_moved = self._end is not None or abs(x - self._from) > _SLOP * ui_scale()
        if event.type == "MOUSEMOVE" and has_moved:
            try:
                self._drag(context, armature, round(context.region.view2d.region_to_view(x, 0)[0]))
            except InputError as error:
                self.refuse(error)
                return self._leave(context, "CANCELLED")
        elif event.type in ("ESC", "RIGHTMOUSE", "WINDOW_DEACTIVATE"):
            settings = armature.gaitsmith
            if self._index != self._first_index:
                settings.beats.move(self._index, self._first_index)
            settings.active_beat = self._first_index
            beats.rewrite_beat(settings.beats[self._first_index], self._beat)
            _bake(context, armature)
            return self._leave(context, "CANCELLED")
        elif event.type == "LEFTMOUSE":
            with suppress(InputError):  # The sidebar shows it.
                solving.move_polish(context.scene, armature, self._trace)
            return self._leave(context, "FINISHED")
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._leave(context, "CANCELLED")

    def _drag(self, context: bpy.types.Context, armature: bpy.types.Object, frame: int) -> None:
        settings = armature.gaitsmith
        if frame == self._end or self._trace is None:
            return
        self._end = frame
        if self._resizes:
            timing.retime(context.scene, armature, self._index, frame)
        else:
            # Against the bars as they lay at first, which would otherwise flee from the pointer.
            middles = self._trace.beats[:, :2].mean(axis=1).tolist()
            del middles[self._first_index]
            if (index := sum(middle < frame for middle in middles)) == self._index:
                return
            move_beat(settings, self._index, index)
            self._index = index
        _bake(context, armature)
        problem = solving.problems.get(armature.session_uid)
        words = problem.problems[0] if problem else rpt_("Frame {frame}").format(frame=frame)
        context.area.header_text_set(labelled(words))

    def _leave(self, context: bpy.types.Context, result: str) -> set[str]:
        live.state.paused = False
        if context.area:
            context.area.header_text_set(None)
        live.redraw()
        return {result}


def _is_long(bar: timeline.Bar) -> bool:
    return bar.right - bar.left > 1.5 * _GRAB * ui_scale()


def _bake(context: bpy.types.Context, armature: bpy.types.Object) -> None:
    with suppress(InputError):  # The bar turns red, and keeps its last good length.
        solving.bake(context.scene, armature, always=False, with_polish=False)
    live.redraw()


def register() -> None:
    """The click passes through to Blender unless it is on a bar."""
    if config := bpy.context.window_manager.keyconfigs.addon:
        keymap = config.keymaps.new("Dopesheet", space_type="DOPESHEET_EDITOR")
        _keys.append((keymap, keymap.keymap_items.new("gaitsmith.bar_drag", "LEFTMOUSE", "PRESS")))


def unregister() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)


CLASSES = (GAITSMITH_OT_beat_lock, GAITSMITH_OT_beat_retime, GAITSMITH_OT_bar_drag)
