# mypy: disable-error-code="valid-type"
"""Marking objects as doors."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from ....core.errors import InputError
from ...keys import is_editable
from ...scene.props import DOOR
from ..translations import CONTEXT, rpt_
from .base import Editing
from .beats import targets


class GAITSMITH_OT_mark_door(Editing, bpy.types.Operator):
    """Let routes lead through the selected objects, which are opened on the way"""

    bl_idname = "gaitsmith.mark_door"
    bl_label = "Mark as Door"

    kind: EnumProperty(
        name="Kind",
        items=[
            ("hinged", "Hinged", "It turns about its origin"),
            ("sliding", "Sliding", "It slides along its own width"),
            ("none", "Not a Door", "It is in the way, as any other object is"),
        ],
        translation_context=CONTEXT,
    )

    def edit(self, context: bpy.types.Context, _settings: Any) -> None:
        doors = [obj for obj in targets(context) if obj.type != "ARMATURE" and is_editable(obj)]
        if not doors:
            raise InputError(rpt_("Select a door's leaf as well. It must not be linked."))
        # A handle goes with the leaf that it is a child of.
        for door in (obj for obj in doors if obj.parent not in doors):
            door.pop(DOOR, None)
            if self.kind != "none":
                door[DOOR] = self.kind
            door.update_tag()


CLASSES = (GAITSMITH_OT_mark_door,)
