"""The Hair panel of the sidebar."""

from typing import Any

import bpy
import numpy as np
from bpy.app.translations import pgettext_iface as iface_

from ...core.hair.guides import plan
from .curves import strand_offsets
from .operators import active_group, has_hair, progress
from .settings import guides_of, is_set_up


class _Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Gaitsmith"
    bl_options = {"DEFAULT_CLOSED"}

    def column(self) -> Any:
        """A column with labels beside its fields."""
        self.layout.use_property_decorate = False
        return self.layout.column()


class _Section(_Sidebar):
    bl_parent_id = "GAITSMITH_PT_hair"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = context.object
        return has_hair(obj) and is_set_up(obj) and active_group(obj.gaitsmith_hair) is not None


def _list(
    layout: Any, kind: str, owner: Any, names: tuple[str, str], actions: tuple[str, str]
) -> None:
    row = layout.row()
    row.template_list("GAITSMITH_UL_hair", kind, owner, names[0], owner, names[1], rows=2)
    buttons = row.column(align=True)
    for action, icon in zip(actions, ("ADD", "REMOVE"), strict=True):
        buttons.operator("gaitsmith.hair_list", text="", icon=icon).action = action


def _fields(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(owner, name)


class GAITSMITH_UL_hair(bpy.types.UIList):
    """Rows of groups, chains and colliders."""

    def draw_item(
        self, context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _name: str
    ) -> None:
        row = layout.row(align=True)
        if self.list_id == "colliders":
            row.label(
                text=item.object.name if item.object else "", icon="MESH_CAPSULE", translate=False
            )
        elif self.list_id == "groups":
            row.prop(item, "enabled", text="")
            row.prop(item, "name", text="", emboss=False)
        else:
            row.alert = item.name not in context.object.data.bones
            row.label(text=item.name, icon="BONE_DATA", translate=False)


class GAITSMITH_PT_hair(_Sidebar):
    bl_label = "Hair"
    bl_parent_id = "GAITSMITH_PT_more"
    bl_order = 20

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.column(), context.object
        if not has_hair(obj):
            layout.label(text="Select a groom or a rig", icon="INFO")
            return
        if not is_set_up(obj):
            layout.operator("gaitsmith.hair_set_up", icon="CURVES")
            self._draw_bake(obj)
            return
        hair = obj.gaitsmith_hair
        if obj.type == "ARMATURE":
            _list(layout, "groups", hair, ("groups", "active_group"), ("ADD_GROUP", "REMOVE_GROUP"))
        if group := active_group(hair):
            layout.prop(group, "preset", text="")
            _fields(layout, group, "local_stiffness", "damping", "vsp_coeff")
        if obj.type == "CURVES":
            self._draw_size(layout, context.scene, obj)
        self._draw_bake(obj)

    def _draw_size(self, layout: Any, scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
        hair, counts = obj.gaitsmith_hair, np.diff(strand_offsets(obj))
        planned = plan(counts, guides_of(hair))
        span = hair.last - hair.first if hair.use_frames else scene.frame_end - scene.frame_start
        size = planned.megabytes(max(span + 1, 0))
        text = iface_("{guides} of {strands} strands")
        layout.label(text=text.format(guides=planned.guides, strands=len(counts)), translate=False)
        row = layout.row()
        row.alert = size > hair.cache_limit
        row.label(text=iface_("Cache: {size} MB").format(size=f"{size:.1f}"), translate=False)

    def _draw_bake(self, obj: bpy.types.Object) -> None:
        row = self.layout.row(align=True)
        row.scale_y = 1.3
        if obj.name in progress:
            row.progress(factor=progress[obj.name], text="Esc cancels")
        else:
            row.operator("gaitsmith.hair_bake", icon="PHYSICS")
            row.operator("gaitsmith.hair_remove", text="", icon="TRASH")


class GAITSMITH_PT_hair_roots(_Section):
    bl_label = "Roots"

    def draw(self, context: bpy.types.Context) -> None:
        layout, hair = self.column(), context.object.gaitsmith_hair
        if context.object.type == "ARMATURE":
            actions = ("ADD_CHAINS", "REMOVE_CHAIN")
            _list(layout, "chains", active_group(hair), ("chains", "active_chain"), actions)
            layout.operator("gaitsmith.hair_set_up", text="Find Chains Again", icon="VIEWZOOM")
            return
        layout.label(text="Grows From")
        layout.prop(hair, "attach", text="")
        if hair.attach and hair.attach.type == "ARMATURE":
            layout.prop_search(hair, "attach_bone", hair.attach.data, "bones", text="")
        layout.label(text="Guides")
        layout.row().prop(hair, "guides", expand=True)
        if hair.guides == "count":
            layout.prop(hair, "guide_count")


class GAITSMITH_PT_hair_colliders(_Section):
    bl_label = "Colliders"

    def draw(self, context: bpy.types.Context) -> None:
        layout, hair = self.column(), context.object.gaitsmith_hair
        layout.prop(hair, "fit_colliders")
        if hair.fit_colliders:
            layout.operator("gaitsmith.hair_fit", icon="MESH_CAPSULE")
        actions = ("ADD_COLLIDERS", "REMOVE_COLLIDER")
        _list(layout, "colliders", hair, ("colliders", "active_collider"), actions)
        if 0 <= hair.active_collider < len(hair.colliders):
            for name in ("object", "shape"):
                layout.prop(hair.colliders[hair.active_collider], name, text="")
        _fields(layout, active_group(hair), "thickness", "friction")


class GAITSMITH_PT_hair_forces(_Section):
    bl_label = "Wind and Gravity"

    def draw(self, context: bpy.types.Context) -> None:
        layout, group = self.column(), active_group(context.object.gaitsmith_hair)
        _fields(layout, group, "wind")
        _fields(layout, group, "wind_fields", "gusts")
        _fields(layout, group, "gravity")


class GAITSMITH_PT_hair_frames(_Section):
    bl_label = "Frames"

    def draw(self, context: bpy.types.Context) -> None:
        layout, hair = self.column(), context.object.gaitsmith_hair
        layout.prop(hair, "use_frames")
        if hair.use_frames:
            _fields(layout, hair, "first", "last")
        layout.prop(active_group(hair), "preroll")
        layout.prop(hair, "loop")
        if not hair.loop:
            layout.label(text="Resets")
            layout.prop(hair, "resets", text="")
        if context.object.type == "CURVES":
            layout.prop(hair, "cache_limit")


class GAITSMITH_PT_hair_solver(_Section):
    bl_label = "Solver"

    def draw(self, context: bpy.types.Context) -> None:
        layout, hair = self.column(), context.object.gaitsmith_hair
        group = active_group(hair)
        _fields(layout, group, "keep_groom", "volume", "global_stiffness", "global_range")
        _fields(layout, group, "ftl_damping", "vsp_accel_threshold", "max_speed_factor")
        _fields(layout, group, "substeps", "local_iterations")
        if context.object.type == "CURVES":
            layout.row().prop(hair, "device", expand=True)


CLASSES = (
    GAITSMITH_UL_hair,
    GAITSMITH_PT_hair,
    GAITSMITH_PT_hair_roots,
    GAITSMITH_PT_hair_colliders,
    GAITSMITH_PT_hair_forces,
    GAITSMITH_PT_hair_frames,
    GAITSMITH_PT_hair_solver,
)
