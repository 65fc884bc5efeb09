# mypy: disable-error-code="valid-type"
"""Choosing, saving and resetting styles. A saved style is a data file, and is never run."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty

from ....core.errors import InputError
from ....core.jobs.saving import replacing
from ....core.parameters import CONTROLS, PARAMETERS
from ....core.styles import DEFAULT, style_name, style_names, style_text
from ....core.styles.reading import read_style_data
from ....core.styles.record import blended
from ...capture.styles import without_clips
from .. import shots
from ..settings import keyframes, styles
from ..translations import rpt_
from .base import HIDDEN, SMALL, Editing
from .outputs import STYLE, saving

SUBFOLDER = "gaitsmith/styles"
"""Of each of Blender's `presets` folders."""
SUFFIXES = (".toml", ".json")
_UNSAFE = re.compile(r'[\\/:*?"<>|\x00-\x1f]|^\.|^(con|prn|aux|nul|com\d|lpt\d)$', re.IGNORECASE)
_LONGEST_NAME = 60


def user_folder() -> Path:
    return Path(bpy.utils.user_resource("SCRIPTS", path=f"presets/{SUBFOLDER}"))


def saved_styles() -> list[Path]:
    folders = map(Path, bpy.utils.preset_paths(SUBFOLDER))
    files = (path for folder in folders for path in sorted(folder.iterdir()))
    return [path for path in files if path.suffix.lower() in SUFFIXES and path.name[0] != "."]


class GAITSMITH_OT_style_apply(Editing, bpy.types.Operator):
    """Take this style. Parameters that you have changed stay changed"""

    bl_idname = "gaitsmith.style_apply"
    bl_label = "Apply Style"

    filepath: StringProperty(
        name="Style", description="A built-in style, or the path of a style file", options=HIDDEN
    )
    to_beat: BoolProperty(options=HIDDEN)

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        warnings: list[str] = []
        style = self.filepath and without_clips(self.filepath, warnings)
        if not self.to_beat:
            styles.set_style(settings, style)
        elif settings.active_beat < len(settings.beats):
            settings.beats[settings.active_beat].style.preset = style
        self.warn(warnings)


class GAITSMITH_OT_style_blend(Editing, bpy.types.Operator):
    """Mix some of another style into the character's own"""

    bl_idname = "gaitsmith.style_blend"
    bl_label = "Blend In"

    filepath: StringProperty(
        name="Style", description="A built-in style, or the path of a style file", options=HIDDEN
    )
    weight: FloatProperty(name="Weight", default=0.5, min=0, max=1, subtype="FACTOR")

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return set(context.window_manager.invoke_props_dialog(self))

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        other = without_clips(self.filepath or DEFAULT)
        parts = [
            (replace(styles.style_data(settings), name=settings.style), 1 - self.weight),
            (replace(read_style_data(other), name=style_name(other)), self.weight),
        ]
        styles.set_style(settings, style_text(blended(parts)))


class GAITSMITH_OT_style_save(Editing, bpy.types.Operator):
    """Save the parameters as a style of your own, or delete a saved one"""

    bl_idname = "gaitsmith.style_save"
    bl_label = "Save Style"

    # The names are those that Blender's preset menu fills in.
    name: StringProperty(name="Name", options={"SKIP_SAVE"})
    remove_name: BoolProperty(options=HIDDEN)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return set(context.window_manager.invoke_props_dialog(self))

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        try:
            if self.remove_name:
                _delete(self.name)
            else:
                self.report({"INFO"}, rpt_("Saved {path}").format(path=_save(settings, self.name)))
        except OSError as error:
            text = rpt_("Cannot change '{path}': {reason}. Check the folder's permissions.")
            raise InputError(text.format(path=error.filename, reason=error.strerror)) from None


def _save(settings: Any, name: str) -> Path:
    name = name.strip()
    if not 0 < len(name) <= _LONGEST_NAME or _UNSAFE.search(name):
        raise InputError(rpt_("That cannot be a file's name. Use up to 60 letters and digits."))
    if name.casefold() in (DEFAULT, *style_names()):
        raise InputError(rpt_("A built-in style has that name. Choose another."))
    path = user_folder() / f"{name}.toml"
    if path.exists() and name != settings.style:
        raise InputError(rpt_("A saved style has that name. Choose another, or delete it first."))
    shot = shots.read_shot(settings.id_data)
    own = {**styles.style_values(settings), **shot.parameters}
    style = replace(styles.style_data(settings), parameters=own, name="")
    style = style.with_controls(shot.controls)
    values = {name: value and float(f"{value:.6g}") for name, value in style.parameters.items()}
    text = style_text(replace(style, parameters=styles.departures(values)))
    with saving([path], STYLE), replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
    # The style now holds them: left in place, the controls would count twice.
    styles.set_style(settings, str(path))
    absorbed = [name for name, it in CONTROLS.items() if it.times or it.plus or it.gait]
    _reset(settings, [*PARAMETERS, *absorbed])
    return path


def _delete(name: str) -> None:
    for path in saved_styles():
        shown = bpy.path.display_name(str(path), title_case=False)
        if path.parent == user_folder() and name in (shown, path.stem):
            path.unlink()
            return
    raise InputError(rpt_("You have saved no style '{name}'.").format(name=name))


def _reset(settings: Any, names: list[str]) -> None:
    styles.reset(settings, names)
    for name in CONTROLS.keys() & names:
        setattr(settings.controls, name, 0.0)


class GAITSMITH_OT_reset(Editing, bpy.types.Operator):
    """Go back to the style's value, and remove any keys"""

    bl_idname = "gaitsmith.reset"
    bl_label = "Reset"
    bl_options = SMALL

    name: StringProperty(
        name="Name",
        description="A parameter or control, or 'parameters' or 'controls' for all of them",
        options=HIDDEN,
    )

    def edit(self, _context: bpy.types.Context, settings: Any) -> None:
        every = {"parameters": list(PARAMETERS), "controls": list(CONTROLS)}
        names = every.get(self.name, [self.name])
        if names[0] not in keyframes.PATHS:
            raise InputError(rpt_("There is no such entry in the list."))
        keyframes.remove_keyframes(settings.id_data, names)
        _reset(settings, names)


CLASSES = (
    GAITSMITH_OT_style_apply,
    GAITSMITH_OT_style_blend,
    GAITSMITH_OT_style_save,
    GAITSMITH_OT_reset,
)
