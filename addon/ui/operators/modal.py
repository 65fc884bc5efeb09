"""Modal viewport tools: one runs at a time, and whatever ends it, nothing is left over."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, TypeAlias

import bpy
from bpy.app.handlers import persistent

from ....core.errors import InputError
from .. import characters, live, shots
from ..translations import iface_, rpt_
from .base import OnArmature, armature_in

Hints: TypeAlias = Sequence[tuple[str, str]]
"""(names of icons, what those keys do)."""
_WIDE_ICONS = {"EVENT_ESC": 1.5, "EVENT_SPACEKEY": 3.5}
"""By how many separators each overhangs its place."""


class Session:
    """A running tool's state. It outlives its operator, which Blender may free at any time."""

    running: "Session | None" = None

    def __init__(self, context: bpy.types.Context, tool: str, hints: Hints) -> None:
        stop()
        armature = armature_in(context)
        self.tool = tool
        self._scene, self._uid = context.scene.session_uid, armature.session_uid
        self._name = armature.name
        self.undo = ExitStack()
        """What to put back when the tool ends."""
        self.keep: Callable[[bpy.types.Context, bpy.types.Object], bool] = lambda *_: False
        """Stores the tool's result once it has stopped, and says whether there was one."""
        context.workspace.status_text_set(lambda bar, _context: _draw_hints(bar.layout, hints))
        context.window.cursor_modal_set("CROSSHAIR")
        self.undo.callback(_restore_windows)
        Session.running = self

    def armature(self) -> bpy.types.Object | None:
        """The character, while it is there to be directed."""
        scene = bpy.context.scene
        if scene is None or scene.session_uid != self._scene:
            return None
        armature = characters.find(scene, self._name, self._uid)
        usable = armature and characters.is_character(armature) and armature.mode != "EDIT"
        return armature if usable else None


def _draw_hints(layout: bpy.types.UILayout, hints: Hints) -> None:
    for icons, text in hints:
        row = layout.row(align=True)
        for icon in icons.split():
            row.label(text="", icon=icon)
            if icon in _WIDE_ICONS:
                row.separator(factor=_WIDE_ICONS[icon])
        row.label(text=iface_(text), translate=False)
        layout.separator()


def _restore_windows() -> None:
    for window in bpy.context.window_manager.windows:
        window.cursor_modal_restore()
        with bpy.context.temp_override(window=window):
            window.workspace.status_text_set(None)
    live.redraw()


def running_tool() -> str:
    return Session.running.tool if Session.running else ""


@persistent  # type: ignore[untyped-decorator]
def stop(*_: Any) -> None:
    """End the running tool now. Its operator leaves on the next event."""
    session, Session.running = Session.running, None
    if session:
        session.undo.close()


def confirm(context: bpy.types.Context) -> str:
    """End the running tool and keep its result. Returns what its operator should."""
    session = Session.running
    armature = session and session.armature()
    stop()
    return "FINISHED" if session and armature and session.keep(context, armature) else "CANCELLED"


class Tool(OnArmature):
    """A modal operator in a 3D view. It keeps no Blender data from one event to the next."""

    bl_idname: str
    session: Session

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object | None) -> str:
        if not context.area or context.area.type != "VIEW_3D":
            return rpt_("Use this in a 3D viewport")
        return super().obstacle(context, armature)

    def begin(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        """Prepare, or raise an InputError."""

    def handle(
        self, context: bpy.types.Context, event: bpy.types.Event, armature: bpy.types.Object
    ) -> str:
        """What `modal` should return for one event."""
        raise NotImplementedError

    def hints(self) -> Hints:
        raise NotImplementedError

    def mode(self) -> str:
        """Which of the sidebar's buttons this is."""
        return type(self).bl_idname  # An instance answers with Blender's own spelling.

    def run(self, _context: bpy.types.Context) -> None:
        raise InputError(rpt_("Use this in a 3D viewport"))

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if running_tool() == self.mode():
            return {confirm(context)}
        armature = armature_in(context)
        try:
            shots.set_up(armature)
            self.session = Session(context, self.mode(), self.hints())
            self.begin(context, armature)
        except InputError as error:
            stop()
            return self.refuse(error)
        # Started from the sidebar, the handler would be given that region and not the view.
        regions = (context.region, *context.area.regions)
        view = next(region for region in regions if region and region.type == "WINDOW")
        with context.temp_override(region=view):
            context.window_manager.modal_handler_add(self)
        live.redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if Session.running is not self.session:
            return {"CANCELLED", "PASS_THROUGH"}
        result, armature = "CANCELLED", self.session.armature()
        try:
            if armature and context.region_data:
                result = self.handle(context, event, armature)
        except InputError as error:
            self.refuse(error)
        finally:
            if result in ("FINISHED", "CANCELLED"):
                stop()
        return {result}

    def cancel(self, _context: bpy.types.Context) -> None:
        if Session.running is self.session:
            stop()


def register() -> None:
    bpy.app.handlers.load_pre.append(stop)


def unregister() -> None:
    stop()
    bpy.app.handlers.load_pre.remove(stop)
