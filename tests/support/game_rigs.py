"""Characters to export, in the states that models come in."""

import bpy
import numpy as np
from mathutils import Matrix

from gaitsmith.addon.clips.baking import solve_set, write_actions, write_export
from gaitsmith.core.clips.reading import read_set, with_speeds
from gaitsmith.core.jobs.saving import writing
from gaitsmith.models.mannequin import add_mannequin
from support.armatures import generate_rigify

SET = with_speeds(read_set(), [("walk", 1.25), ("run", 3.5)])
_CORNERS = np.array([[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 1, 0]])


def wear_markers(armature):
    """A light skin: a tetrahedron on each deforming bone, shared with the bone above it."""
    bones = [bone for bone in armature.data.bones if bone.use_deform]
    vertices = [
        bone.matrix_local @ (Matrix.Translation(corner * 0.15 * bone.length).translation)
        for bone in bones
        for corner in _CORNERS
    ]
    faces = [
        [4 * n + i for i in range(4) if i != out] for n in range(len(bones)) for out in range(4)
    ]
    skin = bpy.data.objects.new("Skin", bpy.data.meshes.new("Skin"))
    skin.data.from_pydata(vertices, [], faces)
    groups = {bone.name: skin.vertex_groups.new(name=bone.name) for bone in bones}
    for index, bone in enumerate(bones):
        groups[bone.name].add(range(4 * index, 4 * index + 4), 0.75, "REPLACE")
        if bone.parent and bone.parent.use_deform:
            groups[bone.parent.name].add([4 * index], 0.25, "REPLACE")
    bpy.context.scene.collection.objects.link(skin)
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = armature
    return armature


def light_mannequin(scene):
    armature = add_mannequin(scene, "Hero")
    bpy.data.objects.remove(armature.children[0])
    return wear_markers(armature)


def as_from_mixamo(armature):
    """Y up and in centimetres, under an object that undoes both; and standing somewhere else."""
    holding = Matrix.Rotation(np.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    armature.data.transform(holding.inverted())
    for child in armature.children:
        child.data.transform(holding.inverted())
    armature.matrix_world = Matrix.Translation((3, 2, 1)) @ Matrix.Rotation(1, 4, "Z") @ holding
    return armature


def rigify():
    """With straight bones, as no file holds bendy ones."""
    armature = generate_rigify()
    for bone in armature.data.bones:
        bone.bbone_segments = 1
    return wear_markers(armature)


def export(armature, path, names=None, engine="generic", clips=SET):
    solved = solve_set(bpy.context.scene, armature, clips, names)
    with writing() as outputs:
        return write_export(solved, path, engine, outputs, lambda *_: None)


def actions(armature, names=None, clips=SET):
    return write_actions(solve_set(bpy.context.scene, armature, clips, names), lambda *_: None)


def everything():
    """Each data-block by name, with the pose and animation of each armature."""
    kinds = ("objects", "meshes", "armatures", "scenes", "actions", "shape_keys", "collections")
    found = {kind: getattr(bpy.data, kind).keys() for kind in kinds}
    for obj in (obj for obj in bpy.data.objects if obj.pose):
        pose = [np.array(bone.matrix_basis).round(5).tolist() for bone in obj.pose.bones]
        data = obj.animation_data
        found[obj.name] = (
            obj.pose.bones.keys(),
            pose,
            obj.mode,
            data and (data.action, data.use_nla),
        )
    return found | {"scene": bpy.context.scene, "active": bpy.context.view_layer.objects.active}
