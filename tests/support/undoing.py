"""Runs of the feature panels' operators, and a state of the file that each of them changes.

A run is a generator that prepares the scene and yields each operator's name and arguments.
"""

import bpy
import numpy as np

from gaitsmith.addon.crowd.settings import active_crowd
from gaitsmith.addon.rigs.settings import store_mapping

from .directing import add_hero, select
from .grooms import BONE, add_empty, dressed_mannequin, turn_bone

FEATURES = ("gaitsmith_rig", "gaitsmith_hair", "gaitsmith_clips", "gaitsmith_crowds")


def stored(value):
    """Settings as plain values, which outlive an undo."""
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, bpy.types.PropertyGroup):
        names = [name for name in value.bl_rna.properties.keys() if name != "rna_type"]  # noqa: SIM118
        return {name: stored(getattr(value, name)) for name in names if value.is_property_set(name)}
    if isinstance(value, str | int | float | None):
        return value
    return [stored(item) for item in value]


def settings_on(owner):
    names = [name for name in FEATURES if name in owner.bl_rna.properties]
    found = {name: stored(getattr(owner, name)) for name in names if owner.is_property_set(name)}
    return {name: values for name, values in found.items() if values}


def played(armature):
    matrices = [armature.matrix_world @ bone.matrix for bone in armature.pose.bones]
    return np.round(matrices, 4).tolist()


def state():
    scene = bpy.context.scene
    scene.frame_set(scene.frame_end)
    rigs = [obj for obj in scene.objects if obj.type == "ARMATURE"]
    return {
        "data": [getattr(bpy.data, kind).keys() for kind in ("objects", "actions", "collections")],
        "settings": {owner.name: settings_on(owner) for owner in (scene, *scene.objects)},
        "poses": {armature.name: played(armature) for armature in rigs},
    }


def rigs(scene, folder):
    hero = add_hero(scene, None)
    store_mapping(hero, {"head": BONE + "Head"})
    bpy.ops.gaitsmith.rig_save(filepath=str(folder / "mapping.toml"))
    hero.data.bones.active = hero.data.bones[BONE + "LeftHand"]
    yield "rig_pick", {"role": "hand.L"}
    yield "rig_mirror", {"source": "L"}
    yield "rig_clear", {}
    yield "rig_load", {"filepath": str(folder / "mapping.toml")}


def hair(scene, _folder):
    armature, _ = dressed_mannequin(scene)
    turn_bone(armature, BONE + "Head", {1: (0, 0, 0), 3: (0, 0, 0.8)})
    scene.frame_end = 4
    select(add_empty(scene, "Ball", (3, 0, 0)), armature)
    yield "hair_set_up", {}
    yield "hair_list", {"action": "REMOVE_GROUP"}
    yield "hair_list", {"action": "ADD_COLLIDERS"}
    yield "hair_bake", {}
    yield "hair_fit", {}
    yield "hair_remove", {}


def clips(scene, folder):
    (folder / "two.toml").write_text(
        'version = 1\nclips.rest = { do = "stand" }\nclips.turn = { do = "turn", angle = 90 }\n'
    )
    add_hero(scene, None, frames=10).gaitsmith_clips.set_file = str(folder / "two.toml")
    yield "clips_make", {"clip": "turn"}
    yield "clips_make", {}
    yield "clips_copy_set", {"filepath": str(folder / "mine.toml")}


def crowd(scene, _folder):
    add_hero(scene, None, frames=24)
    yield "crowd_add", {}
    yield "crowd_area", {}
    yield "crowd_style", {"name": "tired"}
    yield "crowd_list", {"name": "entrances"}
    yield "crowd_list", {"name": "entrances", "remove": 0}
    active_crowd(scene).count = 2
    yield "populate", {}
    select(active_crowd(scene).people[0].armature)
    yield "crowd_reroll", {}
    yield "crowd_direct", {}
    yield "crowd_remove", {}


RUNS = (rigs, hair, clips, crowd)


def check_undo(run, folder):
    """Each operator changes the file, undo gives back what was before it, and redo what it did."""
    steps = []
    for name, options in run(bpy.context.scene, folder):
        before = state()
        bpy.ops.ed.undo_push(message="Ready")
        # True has Blender push the step as it does for a button: only if the operator asks for one.
        assert getattr(bpy.ops.gaitsmith, name)("EXEC_DEFAULT", True, **options) == {"FINISHED"}
        steps.append((name, before, state()))
        assert steps[-1][2] != before, name
    for index, (name, before, after) in reversed(list(enumerate(steps))):
        assert state() == after, name
        bpy.ops.ed.undo()
        assert state() == before, name
        if index:
            bpy.ops.ed.undo()
    for index, (name, _, after) in enumerate(steps):
        for _ in range(2 if index else 1):
            bpy.ops.ed.redo()
        assert state() == after, name
