"""Live update: bakes a character again shortly after an edit.

A dependency-graph handler notices edits and a timer does the work. Neither runs on a change of
frame or adds an undo step, and between edits the scene is plain keys.
"""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...core.errors import InputError
from . import cast, characters, solving, trace
from .solving import is_free, is_live
from .wording import beat_at_fault

QUIET = 0.12
"""Seconds without an edit before a bake. Slow shots wait longer, up to a second."""
_PATIENCE = 4
"""A long drag is baked as it goes, with this many times a bake's cost between bakes."""
_HOLDING_KEYS = ("TRANSFORM", "GRAPH", "ACTION", "NLA", "POSE", "GIZMOGROUP", "SCULPT")
"""Modal operators that point into F-curves, or hold an edit that is not finished."""
_MOST_WATCHED = 100
_SCENERY = {"MESH", "CURVE", "SURFACE", "FONT", "META", "EMPTY", "CAMERA", "LIGHT", "CURVES"}


@dataclass
class _State:
    due: float = 0.0
    latest: float = 0.0
    cost: float = 0.0
    """Seconds that the last bake took."""
    set_changed: bool = False
    stale: set[int] = field(default_factory=set)
    """Characters not yet solved since the set changed."""
    deaf: bool = False
    """The next update is our own, or a file's first, and so no edit."""
    paused: bool = False
    edits: object = None


state = _State()


def after_edit(scene: bpy.types.Scene, armature: bpy.types.Object) -> None:
    """Bake at once if live, so that an operator's undo step holds its result too."""
    armature.update_tag()
    if is_live(armature) and is_free(armature) and _is_directed(armature):
        with suppress(InputError):  # The sidebar shows it.
            solving.bake(scene, armature, always=False)
    redraw()


def select_fault(armature: bpy.types.Object, error: InputError) -> None:
    """Show the keys of the beat that an error names."""
    index = beat_at_fault(error)
    if index is not None and index < len(armature.gaitsmith.beats):
        armature.gaitsmith.active_beat = index


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


def _is_directed(armature: bpy.types.Object) -> bool:
    """Setting up alone does not displace the animation that a rig came with."""
    return bool(armature.gaitsmith.beats or trace.baked_action(armature))


def _is_wanted(scene: bpy.types.Scene, armature: bpy.types.Object) -> bool:
    uid = armature.session_uid
    if not (is_live(armature) and is_free(armature) and _is_directed(armature)):
        return False
    if solving.description(scene, armature) != solving.attempted.get(uid):
        return True
    # A user who has switched to an action of their own keeps it until they edit the shot.
    return uid in state.stale and bool(trace.baked_action(armature) or uid in solving.problems)


def update_next(scene: bpy.types.Scene) -> bool:
    """Bake one character that is out of date, and those it acts with. False if there was none."""
    cast = characters.characters_in(scene) if not characters.is_newer(scene) else []
    if state.set_changed:
        state.set_changed = False
        state.stale |= {armature.session_uid for armature in cast}
    armature = next((armature for armature in cast if _is_wanted(scene, armature)), None)
    if armature is None:
        return False
    state.stale.discard(armature.session_uid)
    started = time.perf_counter()
    state.deaf, solved = True, set[int]()
    try:
        had_failed = armature.session_uid in solving.problems
        try:
            solving.bake(scene, armature, always=False, solved=solved)
        except InputError as error:  # The sidebar shows it.
            if not had_failed:
                select_fault(armature, error)
        state.stale -= solved
        bpy.context.view_layer.update()
    finally:
        state.deaf, state.cost = False, time.perf_counter() - started
    redraw()
    return True


def _is_busy() -> bool:
    windows = bpy.context.window_manager.windows
    modal = (operator for window in windows for operator in window.modal_operators if operator)
    jobs = ("RENDER", "OBJECT_BAKE")
    return (
        state.paused
        or bpy.context.window_manager.is_interface_locked
        or any(map(bpy.app.is_job_running, jobs))
        or any(operator.bl_idname.startswith(_HOLDING_KEYS) for operator in modal)
    )


def _tick() -> float | None:
    if (wait := state.due - time.monotonic()) > 0:
        return wait
    if _is_busy():
        return QUIET
    if not update_next(bpy.context.scene):
        return None
    state.latest = time.monotonic() + _PATIENCE * max(QUIET, state.cost)
    return 0.0


def schedule() -> None:
    now, quiet = time.monotonic(), min(max(QUIET, state.cost), 1.0)
    if not bpy.app.timers.is_registered(_tick):
        state.latest = now + _PATIENCE * max(QUIET, state.cost)
        bpy.app.timers.register(_tick, first_interval=QUIET)
    state.due = min(now + quiet, state.latest)


def _changes_set(update: bpy.types.DepsgraphUpdate) -> bool:
    changed = update.id.original
    if isinstance(changed, bpy.types.Collection):
        return True
    if not (update.is_updated_geometry or update.is_updated_transform):
        return False
    if isinstance(changed, bpy.types.Object):
        skin = characters.is_character(characters.armature_of(changed))
        return changed.type in _SCENERY and not skin
    return isinstance(changed, bpy.types.Armature)


@persistent  # type: ignore[untyped-decorator]
def _on_update(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.mode != "VIEWPORT" or not bpy.data.armatures:
        return
    characters.current(bpy.context)
    if not state.deaf:
        state.set_changed = state.set_changed or any(map(_changes_set, depsgraph.updates))
        schedule()


def _edits_so_far() -> object:
    """Changes when an operator runs, or when a selected object is moved by hand."""
    done, selected = bpy.context.window_manager.operators, bpy.context.view_layer.objects.selected
    places = [obj.matrix_basis.copy() for obj in selected[:_MOST_WATCHED] if not obj.animation_data]
    return [operator.as_pointer() for operator in done], places


def _watch() -> float | None:
    """During playback, the change of frame evaluates an edit and no handler hears of it."""
    before, state.edits = state.edits, _edits_so_far()
    state.set_changed |= before != state.edits
    if characters.current_character(bpy.context):
        schedule()
    windows = bpy.context.window_manager.windows
    return 2 * QUIET if any(window.screen.is_animation_playing for window in windows) else None


@persistent  # type: ignore[untyped-decorator]
def _on_play(*_: Any) -> None:
    state.edits = _edits_so_far()
    if not bpy.app.timers.is_registered(_watch):
        bpy.app.timers.register(_watch, first_interval=QUIET)


def _take_as_baked(*, from_trace: bool) -> None:
    solving.attempted.clear()
    solving.problems.clear()
    cast.latest.clear()
    for scene in bpy.data.scenes:
        for armature in characters.characters_in(scene):
            last = trace.trace_of(armature) if from_trace else None
            with suppress(InputError):  # Newer settings, which are never baked.
                described = last.described if last else solving.description(scene, armature)
                solving.attempted[armature.session_uid] = described


def _start() -> None:
    """A file plays as it was saved, until its first edit."""
    _take_as_baked(from_trace=False)
    state.set_changed, state.deaf = False, False
    state.stale.clear()


@persistent  # type: ignore[untyped-decorator]
def _on_load(*_: Any) -> None:
    characters.forget_shown()
    state.deaf = True
    if any(map(characters.characters_in, bpy.data.scenes)):
        bpy.context.view_layer.update()
    _start()


@persistent  # type: ignore[untyped-decorator]
def _on_undo(*_: Any) -> None:
    """Keys that the timer wrote belong to no undo step, so they may no longer match."""
    _take_as_baked(from_trace=True)
    schedule()


_HANDLERS = {
    "depsgraph_update_post": _on_update,
    "animation_playback_pre": _on_play,
    "load_post": _on_load,
    "undo_post": _on_undo,
    "redo_post": _on_undo,
}


def register() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)
    # The open file cannot be read while an add-on registers.
    bpy.app.timers.register(_start)


def unregister() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    for timer in filter(bpy.app.timers.is_registered, (_tick, _start, _watch)):
        bpy.app.timers.unregister(timer)
    solving.attempted.clear()
    solving.problems.clear()
    cast.latest.clear()
    characters.forget_shown()
