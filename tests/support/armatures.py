"""Generated skeletons and Rigify rigs as real Blender objects."""

import addon_utils
import bpy
import numpy as np
from mathutils import Matrix


def add_character(made, name="Hero", modes=("QUATERNION",)):
    """An armature from `skeletons.character`, with its vertices as a skinned mesh."""
    skeleton, skin = made.skeleton, made.skin
    armature = _linked(name, bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    edited = armature.data.edit_bones
    for index, bone in enumerate(skeleton.bones):
        added = edited.new(bone.name)
        added.head, added.tail = skeleton.heads[index], skeleton.tails[index]
        added.align_roll(skeleton.axes[index, :, 2])
        if bone.parent >= 0:
            added.parent, added.use_connect = edited[skeleton.names[bone.parent]], bone.connected
    bpy.ops.object.mode_set(mode="OBJECT")
    for index, bone in enumerate(armature.pose.bones):
        bone.rotation_mode = modes[index % len(modes)]
    if len(skin.vertices):
        body = _linked(f"{name} Body", bpy.data.meshes.new(name))
        body.data.from_pydata(skin.vertices.tolist(), [], [])
        for bone in np.unique(skin.owners):
            group = body.vertex_groups.new(name=skeleton.names[bone])
            group.add(np.flatnonzero(skin.owners == bone).tolist(), 1, "REPLACE")
        body.parent = body.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.view_layer.update()
    return armature


def skin_now(armature):
    """(vertices, 3) of its mesh as evaluated, in the world."""
    body = armature.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    world = np.array(body.matrix_world)
    return np.array([v.co for v in body.data.vertices]) @ world[:3, :3].T + world[:3, 3]


def add_metarig(kind="basic_human"):
    addon_utils.enable("rigify", default_set=True)
    getattr(bpy.ops.object, f"armature_{kind}_metarig_add")()
    metarig = bpy.context.object
    bpy.ops.object.mode_set(mode="OBJECT")
    metarig.matrix_world = Matrix.Identity(4)
    return metarig


def generate_rigify(kind="basic_human", **limb_options):
    """The rig that Rigify generates, with options such as `segments` set on all four limbs."""
    metarig = add_metarig(kind)
    for name in ("thigh.L", "thigh.R", "upper_arm.L", "upper_arm.R"):
        for option, value in limb_options.items():
            setattr(metarig.pose.bones[name].rigify_parameters, option, value)
    bpy.ops.pose.rigify_generate()
    rig = metarig.data.rigify_target_rig
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def _linked(name, data):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj
