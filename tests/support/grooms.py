"""Blender objects for the hair tests and benchmarks."""

import bpy
import numpy as np
from mathutils import Matrix

from gaitsmith.addon import keys
from gaitsmith.addon.hair import bake_job_hair
from gaitsmith.core.hair.spec import read_hair
from gaitsmith.models.mannequin import add_mannequin

BONE = "mixamorig:"


def bake(scene, **table):
    """The report's row for one `[[hair]]` table."""
    return bake_job_hair(scene, read_hair(table))[0]


def add_curves(scene, strands, name="Groom"):
    """From a list of (points, 3) arrays."""
    data = bpy.data.hair_curves.new(name)
    data.add_curves([len(strand) for strand in strands])
    flat = np.concatenate(list(strands)).astype(np.float32).ravel()
    data.attributes["position"].data.foreach_set("vector", flat)
    return linked(scene, bpy.data.objects.new(name, data))


def linked(scene, obj):
    scene.collection.objects.link(obj)
    return obj


def add_empty(scene, name, location=(0, 0, 0), scale=(1, 1, 1), parent=None):
    empty = linked(scene, bpy.data.objects.new(name, None))
    empty.location, empty.scale, empty.parent = location, scale, parent
    return empty


def animate(owner, path, values):
    """`values` maps frames to values."""
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def turn_bone(armature, name, eulers):
    bone = armature.pose.bones[name]
    bone.rotation_mode = "XYZ"
    animate(bone, "rotation_euler", eulers)


def points_at(scene, groom, frame):
    """(points, 3) as Blender evaluates them, in the world."""
    scene.frame_set(int(frame // 1), subframe=frame % 1)
    shown = groom.evaluated_get(bpy.context.evaluated_depsgraph_get())
    values = np.empty(3 * len(shown.data.points), np.float32)
    shown.data.attributes["position"].data.foreach_get("vector", values)
    matrix = np.array(shown.matrix_world, float)
    return values.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def tails_at(scene, armature, names, frame):
    scene.frame_set(frame)
    return np.array([armature.matrix_world @ armature.pose.bones[name].tail for name in names])


def add_chains(armature, chains):
    """`chains` maps a name to (parent, joints). Each bone gets a speck of skin; returns them."""
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones, specks = armature.data.edit_bones, {}
    for name, (parent, joints) in chains.items():
        above = bones[parent] if parent else None
        for index in range(len(joints) - 1):
            bone = bones.new(f"{name}.{index}")
            bone.head, bone.tail, bone.roll = joints[index], joints[index + 1], 0.7 * index
            bone.parent, above = above, bone
            specks[bone.name] = (bone.head + bone.tail) / 2
    bpy.ops.object.mode_set(mode="OBJECT")
    mesh = bpy.data.meshes.new("Locks")
    mesh.from_pydata(list(specks.values()), [], [])
    locks = linked(bpy.context.scene, bpy.data.objects.new("Locks", mesh))
    locks.parent = armature
    locks.modifiers.new("Armature", "ARMATURE").object = armature
    for index, name in enumerate(specks):
        locks.vertex_groups.new(name=name).add([index], 1, "REPLACE")
    return list(specks)


def line(start, end, bones):
    return np.linspace(start, end, bones + 1).tolist()


def dressed_mannequin(scene):
    """With a ponytail of four bones and a skirt of eight chains of three."""
    armature = add_mannequin(scene)
    chains = {"Ponytail": (BONE + "Head", line((0, 0.12, 1.76), (0, 0.2, 1.3), 4))}
    for index in range(8):
        x, y = np.sin(index * np.pi / 4), np.cos(index * np.pi / 4)
        joints = line((0.19 * x, 0.15 * y, 1.0), (0.29 * x, 0.25 * y, 0.58), 3)
        chains[f"Skirt{index}"] = (BONE + "Hips", joints)
    return armature, add_chains(armature, chains)


def on_bone(obj, armature, name):
    """Parents an object to a bone without moving it."""
    bone = armature.data.bones[name]
    obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", name
    tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    obj.matrix_parent_inverse = tail.inverted()


def curves_of(action):
    """Every key, to compare before and after."""
    return {
        (curve.data_path, curve.array_index): [key.co[:] for key in curve.keyframe_points]
        for curve in keys.fcurves(action)
    }


def census():
    """How much of each kind of data the file holds."""
    kinds = ("objects", "meshes", "hair_curves", "node_groups", "scenes", "actions", "cameras")
    return {kind: len(getattr(bpy.data, kind)) for kind in kinds}
