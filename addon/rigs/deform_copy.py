"""A copy of a character without its controls, for a rig that cannot be driven through them."""

import bpy
from mathutils import Matrix

from ...core.errors import InputError
from ...core.rig.controls.deform import deform_hierarchy, parent_names
from ...core.rig.skeleton import Skin
from .bones import read_armature
from .skin import holder_of, is_skinned, read_skin, relative_matrix, worn_meshes


def deform_copy(context: bpy.types.Context, source: bpy.types.Object) -> bpy.types.Object:
    """In the same place, and active. The meshes share their data with the originals."""
    if source.mode == "EDIT":
        raise InputError(f"'{source.name}' is in Edit Mode. Switch to Object or Pose Mode.")
    read, meshes = read_armature(source), worn_meshes(source)
    skin = read_skin(source, read, meshes)
    # The sample of the skin can miss a bone with little weight, which must go along too.
    groups = {name for mesh in meshes for name in mesh.vertex_groups.keys()}  # noqa: SIM118
    weighted = skin.weighted | [b.deform and b.name in groups for b in read.skeleton.bones]
    skeleton, _ = deform_hierarchy(read.skeleton, Skin(skin.vertices, skin.owners, weighted))
    name = f"{source.name} Deform"
    copy = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    context.scene.collection.objects.link(copy)
    copy.matrix_world = source.matrix_world
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for obj in context.view_layer.objects.selected[:]:
        obj.select_set(False)
    copy.select_set(True)
    context.view_layer.objects.active = copy
    _add_bones(copy, [source.data.bones[name] for name in skeleton.names], parent_names(skeleton))
    for mesh in meshes:
        context.scene.collection.objects.link(_worn_copy(mesh, source, copy))
    context.view_layer.update()
    return copy


def _add_bones(obj: bpy.types.Object, bones: list[bpy.types.Bone], parents: dict[str, str]) -> None:
    with bpy.context.temp_override(active_object=obj, object=obj):
        bpy.ops.object.mode_set(mode="EDIT")
        for bone in bones:
            added = obj.data.edit_bones.new(bone.name)
            added.tail = (0, bone.length, 0)
            added.matrix = bone.matrix_local
            added.parent = obj.data.edit_bones.get(parents.get(bone.name, ""))
        bpy.ops.object.mode_set(mode="OBJECT")


def _worn_copy(
    mesh: bpy.types.Object, source: bpy.types.Object, armature: bpy.types.Object
) -> bpy.types.Object:
    copy, place = mesh.copy(), Matrix(relative_matrix(mesh, source).tolist())
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.parent_type = armature, "OBJECT"
    copy.matrix_parent_inverse = Matrix()
    if not is_skinned(mesh, source):
        bone = armature.data.bones[holder_of(mesh, source)]
        copy.parent_type, copy.parent_bone = "BONE", bone.name
        place = (bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted() @ place
    elif mesh.parent_type == "ARMATURE":
        copy.parent_type = "ARMATURE"
    copy.matrix_basis = place
    for modifier in copy.modifiers:
        if modifier.type == "ARMATURE" and modifier.object == source:
            modifier.object = armature
    return copy
