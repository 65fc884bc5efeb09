"""The Rig panel: which bone plays each role."""

from collections.abc import Mapping

import bpy

from ....core.errors import InputError
from ....core.rig import Rig
from ....core.rig.controls.driving import COPY_REMEDY
from ....core.rig.roles import ARM, CONTROL_JOBS, LEG, LONGEST_CHAIN, part_of
from ...rigs.settings import RigSettings, field_of
from .. import characters
from ..rig_readings import reading_of
from ..translations import iface_, n_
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
    "torso": n_("Torso"),
    "ik_hand": n_("IK Hand"),
    "elbow_pole": n_("Elbow Pole"),
    "ik_foot": n_("IK Foot"),
    "knee_pole": n_("Knee Pole"),
}
_SIDES = {"L": n_("Left Side"), "R": n_("Right Side")}


# A rig that was refused, and so could not be set up, needs this panel most.
class GAITSMITH_PT_rig(ArmatureSection, bpy.types.Panel):
    bl_label = "Rig"
    bl_parent_id = "GAITSMITH_PT_more"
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
        if any(bone.constraints for bone in armature.pose.bones) and not _is_rigify(reading):
            _controls(layout, settings, reading.controls if isinstance(reading, Rig) else {})
        column = side_by_side(layout, ["Left to Right", "Right to Left"])
        button(column, "rig_mirror", text="Left to Right", icon="MOD_MIRROR", source="L")
        button(column, "rig_mirror", text="Right to Left", icon="MOD_MIRROR", source="R")
        column = side_by_side(layout, ["Save Mapping", "Load Mapping"])
        button(column, "rig_save", text="Save Mapping", icon="EXPORT")
        button(column, "rig_load", text="Load Mapping", icon="IMPORT")


def _is_rigify(reading: Rig | InputError | None) -> bool:
    """Its controls are known by name, and only it can choose the mode of its legs."""
    return isinstance(reading, Rig) and bool(reading.legs) and not reading.controls


def _controls(
    layout: bpy.types.UILayout, settings: RigSettings | None, found: Mapping[str, str]
) -> None:
    header, body = layout.panel("gaitsmith_rig_controls", default_closed=True)
    header.label(text=iface_("Rig Controls"), translate=False)
    if body is None:
        return
    side = ""
    for role, job in CONTROL_JOBS.items():
        number = job.partition(".")[2]
        if number in _SIDES and number != side:
            body.label(text=iface_(_SIDES[side := number]), translate=False)
        before = f"{part_of(role)}.{int(number) - 1}" if number.isdigit() else ""
        is_spare = number not in ("", "0", *_SIDES) and not found.keys() & {role, before}
        if not is_spare or bool(getattr(settings, field_of(role), None)):
            _row(body, settings, role, found.get(role, ""))
    button(body, "rig_deform_copy", text="Deform-Only Copy", icon="DUPLICATE")


def _summary(
    layout: bpy.types.UILayout, settings: RigSettings | None, reading: Rig | InputError | None
) -> None:
    if isinstance(reading, InputError):
        column = layout.column()
        column.alert = True
        for problem in reading.problems:
            paragraph(column, problem, "ERROR")
        if any(COPY_REMEDY in problem for problem in reading.problems):
            button(layout, "rig_deform_copy", text="Deform-Only Copy", icon="DUPLICATE")
    elif reading is not None:
        named = iface_("Named like {family}").format(family=reading.family)
        paragraph(layout, named if reading.family else iface_("Mapped by shape"), "CHECKMARK")
        for warning in reading.warnings:
            paragraph(layout, warning, "INFO")
        if _is_rigify(reading) and settings:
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
        **{title: limbs(side) for side, title in _SIDES.items()},
    }


def _row(layout: bpy.types.UILayout, settings: RigSettings | None, role: str, found: str) -> None:
    part, _, number = CONTROL_JOBS.get(role, role).partition(".")
    label = f"{iface_(_LABELS[part])} {number if number.isdigit() else ''}"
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
