"""The Rig panel: which bone plays each role."""

from collections.abc import Mapping

import bpy

from ....core.errors import InputError
from ....core.rig import Rig
from ....core.rig.roles import ARM, LEG, LONGEST_CHAIN, part_of
from ...rigs.settings import RigSettings, field_of
from .. import characters
from ..rig_readings import reading_of
from ..words import iface_, n_
from .widgets import ArmatureSection, button, paragraph, side_by_side

_LABELS = {
    "root": n_("Root"),
    "hips": n_("Hips"),
    "spine": n_("Spine"),
    "neck": n_("Neck"),
    "head": n_("Head"),
    "shoulder": n_("Shoulder"),
    "upper_arm": n_("Upper Arm"),
    "forearm": n_("Forearm"),
    "hand": n_("Hand"),
    "thigh": n_("Thigh"),
    "shin": n_("Shin"),
    "foot": n_("Foot"),
    "toe": n_("Toe"),
}


# A rig that was refused, and so could not be set up, needs this panel most.
class GAITSMITH_PT_rig(ArmatureSection, bpy.types.Panel):
    bl_label = "Rig"
    bl_order = 10

    def draw_for(self, layout: bpy.types.UILayout, armature: bpy.types.Object) -> None:
        reading = reading_of(armature)
        found = reading.roles if isinstance(reading, Rig) else {}
        # Merely drawing the settings would store them, even on a character that was removed.
        editable = characters.is_character(armature) or armature.is_property_set("gaitsmith_rig")
        settings = armature.gaitsmith_rig if editable or isinstance(reading, InputError) else None
        _summary(layout, settings, reading)
        column = side_by_side(layout, ["Detect Again", "Clear Picks"])
        button(column, "rig_detect", text="Detect Again", icon="FILE_REFRESH")
        button(column, "rig_clear", text="Clear Picks", icon="X")
        for title, roles in _groups(settings, found).items():
            header, body = layout.panel(f"gaitsmith_rig_{roles[-1]}", default_closed=False)
            header.label(text=iface_(title), translate=False)
            for role in roles if body else ():
                _row(body, settings, role, found.get(role, ""))
        column = side_by_side(layout, ["Left to Right", "Right to Left"])
        button(column, "rig_mirror", text="Left to Right", icon="MOD_MIRROR", source="L")
        button(column, "rig_mirror", text="Right to Left", icon="MOD_MIRROR", source="R")
        column = side_by_side(layout, ["Save Mapping", "Load Mapping"])
        button(column, "rig_save", text="Save Mapping", icon="EXPORT")
        button(column, "rig_load", text="Load Mapping", icon="IMPORT")


def _summary(
    layout: bpy.types.UILayout, settings: RigSettings | None, reading: Rig | InputError | None
) -> None:
    if isinstance(reading, InputError):
        column = layout.column()
        column.alert = True
        for problem in reading.problems:
            paragraph(column, problem, "ERROR")
    elif reading is not None:
        named = iface_("Named like {family}").format(family=reading.family)
        paragraph(layout, named if reading.family else iface_("Mapped by shape"), "CHECKMARK")
        for warning in reading.warnings:
            paragraph(layout, warning, "INFO")
        if reading.legs and settings:
            row = layout.row()
            row.label(text=iface_("Legs"), translate=False)
            row.prop(settings, "legs", expand=True)


def _groups(settings: RigSettings | None, found: Mapping[str, str]) -> dict[str, list[str]]:
    def chain(part: str) -> list[str]:
        roles = [f"{part}.{number}" for number in range(LONGEST_CHAIN)]
        used = [r in found or bool(getattr(settings, field_of(r), "")) for r in roles]
        # One spare row, so that a bone can be added.
        return roles[: max((n + 2 for n, on in enumerate(used) if on), default=1)]

    def limbs(side: str) -> list[str]:
        return [f"{part}.{side}" for part in ("shoulder", *ARM, *LEG, "toe")]

    return {
        n_("Trunk"): ["root", "hips", *chain("spine"), *chain("neck"), "head"],
        n_("Left Side"): limbs("L"),
        n_("Right Side"): limbs("R"),
    }


def _row(layout: bpy.types.UILayout, settings: RigSettings | None, role: str, found: str) -> None:
    number = role.partition(".")[2]
    label = f"{iface_(_LABELS[part_of(role)])} {number if number.isdigit() else ''}"
    split = layout.split(factor=0.36)
    split.label(text=label, translate=False)
    row = split.row(align=True)
    # A namespace is the same on every bone, and would push the telling part out of sight.
    shown = found.rpartition(":")[2]
    if settings is None:
        row.label(text=shown, translate=False)
    else:
        row.prop(settings, field_of(role), text="", placeholder=shown, translate=False)
    button(row, "rig_pick", icon="EYEDROPPER", role=role)


CLASSES = (GAITSMITH_PT_rig,)
