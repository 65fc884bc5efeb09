"""Repair, mirror, save and load a mapping."""

# mypy: disable-error-code="valid-type"

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....core.errors import InputError
from ....core.jobs.saving import replacing
from ....core.rig.mirror import mirrored
from ....core.rig.roles import opposite
from ....core.rig.saved import load_mapping, mapping_text
from ...rigs.bones import read_armature
from ...rigs.deform_copy import deform_copy
from ...rigs.reading import clear_cache, read_rig
from ...rigs.settings import store_mapping, stored_roles
from ..rig_readings import refresh
from ..translations import rpt_
from .base import SMALL, OnArmature, armature_in
from .outputs import MAPPING, saving, typed_path


class GAITSMITH_OT_rig_detect(OnArmature, bpy.types.Operator):
    """Map and measure the character again, as after painting weights"""

    bl_idname = "gaitsmith.rig_detect"
    bl_label = "Detect Again"

    def run(self, context: bpy.types.Context) -> None:
        clear_cache()
        refresh(armature_in(context))
        read_rig(armature_in(context))


class GAITSMITH_OT_rig_clear(OnArmature, bpy.types.Operator):
    """Forget the bones that were picked by hand"""

    bl_idname = "gaitsmith.rig_clear"
    bl_label = "Clear Picks"

    def run(self, context: bpy.types.Context) -> None:
        store_mapping(armature_in(context), {})


class GAITSMITH_OT_rig_pick(OnArmature, bpy.types.Operator):
    """Give this role to the bone that is active in Pose Mode"""

    bl_idname = "gaitsmith.rig_pick"
    bl_label = "Use Active Bone"
    bl_options = SMALL

    role: StringProperty(options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        if armature.data.bones.active is None:
            raise InputError(rpt_("No bone is active. Click one in Pose Mode first."))
        store_mapping(
            armature, stored_roles(armature) | {self.role: armature.data.bones.active.name}
        )


class GAITSMITH_OT_rig_mirror(OnArmature, bpy.types.Operator):
    """Copy the bones picked on one side to their counterparts on the other"""

    bl_idname = "gaitsmith.rig_mirror"
    bl_label = "Mirror Picks"

    source: EnumProperty(
        name="From", items=[("L", "Left to Right", ""), ("R", "Right to Left", "")]
    )

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        roles, skeleton = stored_roles(armature), read_armature(armature).skeleton
        picks = {role: name for role, name in roles.items() if role.endswith(f".{self.source}")}
        if not picks:
            raise InputError(rpt_("No bone is picked on that side. Pick one first."))
        for role, name in picks.items():
            if (other := name and mirrored(skeleton, name)) is None:
                text = rpt_("'{name}' has no counterpart. Pick the other side's bone by hand.")
                raise InputError(text.format(name=name))
            roles[opposite(role)] = other
        store_mapping(armature, roles)


class GAITSMITH_OT_rig_save(OnArmature, ExportHelper, bpy.types.Operator):
    """Save the whole mapping, for jobs and for characters with the same bones"""

    bl_idname = "gaitsmith.rig_save"
    bl_label = "Save Mapping"
    bl_options = set()

    filename_ext = ".toml"
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        left_out = {role: name for role, name in stored_roles(armature).items() if not name}
        path = typed_path(self.filepath)
        rig = read_rig(armature)
        text = mapping_text({**left_out, **rig.roles, **rig.controls}, path.suffix)
        with saving([path], MAPPING), replacing(path) as temporary:
            temporary.write_text(text, encoding="utf-8")


class GAITSMITH_OT_rig_load(OnArmature, ImportHelper, bpy.types.Operator):
    """Use a saved mapping"""

    bl_idname = "gaitsmith.rig_load"
    bl_label = "Load Mapping"

    filter_glob: StringProperty(default="*.toml;*.json", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        roles = load_mapping(Path(bpy.path.abspath(self.filepath)))
        read_rig(armature, roles)  # A mapping that does not fit must not replace the present one.
        store_mapping(armature, roles)


class GAITSMITH_OT_rig_deform_copy(OnArmature, bpy.types.Operator):
    """Add a copy of the character with only the bones that move its skin, and no controls"""

    bl_idname = "gaitsmith.rig_deform_copy"
    bl_label = "Deform-Only Copy"

    def run(self, context: bpy.types.Context) -> None:
        deform_copy(context, armature_in(context))


CLASSES = (
    GAITSMITH_OT_rig_deform_copy,
    GAITSMITH_OT_rig_detect,
    GAITSMITH_OT_rig_clear,
    GAITSMITH_OT_rig_pick,
    GAITSMITH_OT_rig_mirror,
    GAITSMITH_OT_rig_save,
    GAITSMITH_OT_rig_load,
)
