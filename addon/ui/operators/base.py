"""What the operators share. These are plain mixins, which is how Blender inherits properties."""

from collections.abc import Iterable
from typing import Any

import bpy

from ....core.errors import InputError
from ...keys import is_editable
from .. import characters, live
from ..translations import CONTEXT, rpt_
from ..wording import labelled

HIDDEN = {"HIDDEN", "SKIP_SAVE"}
"""For the arguments that a button fills in."""
SMALL = {"UNDO", "INTERNAL"}
"""For buttons that mean nothing outside their row of the sidebar."""


class Reporting:
    """Runs `run`, and turns an InputError into a message."""

    bl_options = {"UNDO"}
    bl_translation_context = CONTEXT
    report: Any

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.run(context)
        except InputError as error:
            return self.refuse(error)
        return {"FINISHED"}

    def warn(self, messages: Iterable[str]) -> None:
        for message in dict.fromkeys(messages):
            self.report({"WARNING"}, message)

    def refuse(self, error: InputError) -> set[str]:
        # A script reads the names that it uses, and a person the labels on screen.
        self.report({"ERROR"}, str(error) if bpy.app.background else labelled(str(error)))
        live.redraw()
        return {"CANCELLED"}


class OnArmature(Reporting):
    """Needs an armature that may be edited, whether or not it is set up."""

    poll_message_set: Any

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        reason = cls.obstacle(context, characters.current(context))
        if reason:
            cls.poll_message_set(reason)
        return not reason

    @classmethod
    def obstacle(cls, _context: bpy.types.Context, armature: bpy.types.Object | None) -> str:
        if armature is None:
            return rpt_("Select an armature first")
        if not is_editable(armature):
            return rpt_("The armature is linked: make an editable library override of it")
        if characters.is_newer(armature):
            return rpt_("These settings were saved by a newer Gaitsmith")
        if armature.mode == "EDIT":
            return rpt_("Leave Edit Mode first")
        return ""


class OnCharacter(OnArmature):
    """Needs an armature that is set up."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object | None) -> str:
        reason = super().obstacle(context, armature)
        return reason or ("" if characters.is_character(armature) else rpt_("Set it up first"))


class Editing(OnCharacter):
    """Runs `edit` on the character's settings, and then bakes if live update is on."""

    def edit(self, context: bpy.types.Context, settings: Any) -> None:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        self.edit(context, armature.gaitsmith)
        live.after_edit(context.scene, armature)


def armature_in(context: bpy.types.Context) -> bpy.types.Object:
    """The current armature, which `poll` has vouched for."""
    return characters.current(context)


def remove_item(items: Any, index: int) -> None:
    if not 0 <= index < len(items):
        raise InputError(rpt_("There is no such entry in the list."))
    try:
        items.remove(index)
    except TypeError:
        raise _from_library() from None


def move_beat(settings: Any, source: int, target: int) -> None:
    """Reorder a beat, which stays the active one."""
    try:
        settings.beats.move(source, target)
    except TypeError:
        raise _from_library() from None
    settings.active_beat = target


def _from_library() -> InputError:
    return InputError(rpt_("This entry comes from a linked file. Change the list there."))


def resolve(settings: Any, path: str) -> Any:
    """What a button's path names, starting from the character's settings."""
    try:
        return settings.path_resolve(path)
    except ValueError:
        raise InputError(rpt_("There is no such entry in the list.")) from None
