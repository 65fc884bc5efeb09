# mypy: disable-error-code="valid-type"
"""What the Game Clips panel keeps on an armature, and the set that this describes."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.clips.reading import BUILT_IN, SET_SUFFIXES, read_set, with_speeds
from ...core.clips.spec import FPS, SPEEDS, VERSION, ClipSet
from ...core.engines import ENGINES, GENERIC
from ...core.errors import InputError
from ...core.jobs.paths import existing
from ..ui import characters, shots
from ..ui.characters import newer_error
from ..ui.settings.fields import typed
from ..ui.translations import rpt_

GAITS = ("walk", "run", "crouch")
"""Those whose speed the panel sets. A set file gives the speed of any other."""
CONTROLLER = {"acceleration": "m/s²", "braking": "m/s²", "jump_height": "m"}
"""The figures of a game's controller, with their units."""
_SHARED: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}}
_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
_ENGINES = [(name, engine.label, "") for name, engine in ENGINES.items()]

_SETS = [
    ("locomotion", "Locomotion", "Walks, runs, starts, stops, turns, a jump and stairs"),
    ("full", "Full", "Also arcs, pivots, slopes, a sprint, falls, sitting and more"),
    ("matching", "Motion Matching", "Long takes, with their trajectories, contacts and phase"),
]
_RESPONSES = [
    ("set", "From Set", "As the set has it"),
    ("natural", "Natural", "Starts, stops, turns and jumps take as long as a person's"),
    ("responsive", "Responsive", "Starts, stops, turns and jumps answer a player at once"),
]


def _stamp(settings: Any, _context: bpy.types.Context) -> None:
    settings.version = max(settings.version, VERSION)


def _speed(name: str, default: float) -> Any:
    return FloatProperty(
        name=name, description="The game's exact speed, in metres a second", default=default,
        min=SPEEDS[0], max=SPEEDS[1], soft_max=10, update=_stamp, **_SHARED,
    )  # fmt: skip


def _use_speed() -> Any:
    return BoolProperty(
        name="Exact Speed", description="Use this speed, and not that of the set or the style",
        update=_stamp, **_SHARED,
    )  # fmt: skip


def _figure(name: str, description: str, default: float, least: float) -> Any:
    return FloatProperty(
        name=name, description=description, default=default, min=least, max=100,
        soft_max=5 * default, update=_stamp, **_SHARED,
    )  # fmt: skip


def _use_figure() -> Any:
    return BoolProperty(
        name="Match Controller", description="Use this figure of the game's controller",
        update=_stamp, **_SHARED,
    )  # fmt: skip


class GAITSMITH_PG_clip(bpy.types.PropertyGroup):
    """A clip by its name, and the action that was made for it."""

    action: PointerProperty(type=bpy.types.Action, **_SHARED)


class GAITSMITH_PG_clips(bpy.types.PropertyGroup):
    version: IntProperty(**_SHARED)
    set_file: StringProperty(
        name="Clip Set", description="A clip set file. Leave it empty for the built-in set",
        subtype="FILE_PATH", update=_stamp, **_SHARED | {"options": _RELATIVE},
    )  # fmt: skip
    use_walk: _use_speed()
    walk: _speed("Walking", 1.4)
    use_run: _use_speed()
    run: _speed("Running", 3.0)
    use_crouch: _use_speed()
    crouch: _speed("Crouching", 0.8)
    built_in: EnumProperty(
        name="Set", description="The built-in set, where there is no file", items=_SETS,
        update=_stamp, **_SHARED,
    )  # fmt: skip
    responsiveness: EnumProperty(
        name="Response", description="How soon the character answers its player",
        items=_RESPONSES, update=_stamp, **_SHARED,
    )  # fmt: skip
    use_acceleration: _use_figure()
    acceleration: _figure("Acceleration", "Of starts, in metres a second squared", 6.0, 0.2)
    use_braking: _use_figure()
    braking: _figure("Braking", "Of stops, in metres a second squared", 8.0, 0.2)
    use_jump_height: _use_figure()
    jump_height: _figure("Jump Height", "Metres that the hips rise above standing", 0.5, 0.01)
    player: BoolProperty(
        name="With Player", update=_stamp,
        description="With a glTF file, also write a Godot scene or a web page that plays it",
        **_SHARED,
    )  # fmt: skip
    in_place: BoolProperty(
        name="In Place", description="Keep the root still, for a game that moves the character",
        update=_stamp, **_SHARED,
    )  # fmt: skip
    engine: EnumProperty(
        name="Engine", description="The engine whose axes, units and names the file gets",
        items=_ENGINES, default=GENERIC, update=_stamp, **_SHARED,
    )  # fmt: skip
    made: CollectionProperty(
        type=GAITSMITH_PG_clip, options=set(), override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
    )


def check_version(armature: bpy.types.Object) -> None:
    """Raise InputError for settings that a newer Gaitsmith wrote."""
    if armature.gaitsmith_clips.version > VERSION:
        raise newer_error(armature)


def settings_of(armature: bpy.types.Object) -> Any:
    """Its settings, stamped for writing."""
    check_version(armature)
    armature.gaitsmith_clips.version = VERSION
    return armature.gaitsmith_clips


def set_path(armature: bpy.types.Object) -> Path:
    """The file of its set."""
    typed_path = armature.gaitsmith_clips.set_file.strip()
    path = Path(bpy.path.abspath(typed_path, library=armature.library)).absolute()
    return existing(path, SET_SUFFIXES) if typed_path else built_in(armature)


def built_in(armature: bpy.types.Object) -> Path:
    """The file of the built-in set that it has chosen."""
    return BUILT_IN[armature.gaitsmith_clips.built_in]


def listed(armature: bpy.types.Object) -> ClipSet:
    """Its set as the file has it, read again only when that changes: quick enough for drawing."""
    check_version(armature)
    path = set_path(armature)
    found = _read(path, path.stat().st_mtime_ns)
    if isinstance(found, InputError):
        raise InputError(*found.problems)
    return found


@lru_cache(maxsize=4)
def _read(path: Path, _changed: int) -> ClipSet | InputError:
    try:
        return read_set(path)
    except InputError as error:
        return error


def described(armature: bpy.types.Object) -> ClipSet:
    """Its set with the panel's changes, in the sidebar's style unless the set has its own."""
    check_version(armature)
    clips, settings = read_set(set_path(armature)), armature.gaitsmith_clips
    ticked = [gait for gait in GAITS if gait in clips.gaits and getattr(settings, f"use_{gait}")]
    clips = with_speeds(clips, [(gait, typed(getattr(settings, gait))) for gait in ticked])
    clips = replace(clips, root_motion=clips.root_motion and not settings.in_place)
    given = [name for name in CONTROLLER if getattr(settings, f"use_{name}")]
    changes: dict[str, Any] = {name: typed(getattr(settings, name)) for name in given}
    if settings.responsiveness != "set":
        changes["responsiveness"] = settings.responsiveness
    return in_own_style(replace(clips, **changes), armature)


def in_own_style(clips: ClipSet, armature: bpy.types.Object) -> ClipSet:
    """A set that names no preset takes the style of a character that is set up."""
    if clips.style.preset or not characters.is_character(armature):
        return clips
    own, wanted = shots.described(armature, (0.0, 0.0, 0.0), 0.0), clips.style
    parameters, controls = (
        {**own.parameters, **wanted.parameters},
        {**own.controls, **wanted.controls},
    )
    return replace(clips, style=replace(own, parameters=parameters, controls=controls))


def at_scene_rate(clips: ClipSet, scene: bpy.types.Scene) -> ClipSet:
    """Actions keep their speed only at the rate that they are played at."""
    fps = round(scene.render.fps / scene.render.fps_base, 4)
    if not FPS[0] <= fps <= FPS[1]:
        text = rpt_("Clips need a frame rate from {low} to {high}. Change the scene's.")
        raise InputError(text.format(low=FPS[0], high=FPS[1]))
    return replace(clips, fps=fps)


CLASSES = (GAITSMITH_PG_clip, GAITSMITH_PG_clips)
