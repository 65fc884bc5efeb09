"""A script for the operators of version 0.1.0. Every later version must run it: never edit it.

It starts in an empty scene, and writes into the current folder.
"""

import math
from pathlib import Path

import bpy

ops, scene, here = bpy.ops.gaitsmith, bpy.context.scene, Path.cwd()


def done(result):
    assert result == {"FINISHED"}, result


def select(*objects):
    for obj in scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def hips(frame):
    scene.frame_set(frame)
    return hero.matrix_world @ hero.pose.bones["mixamorig:Hips"].head


done(ops.add_mannequin())
hero = bpy.context.object
(floor,) = (obj for obj in scene.objects if obj.type == "MESH" and not obj.parent)
settings = hero.gaitsmith
done(ops.beats_clear())
settings.nla = True
settings.parameters.walk_speed = 1.1
done(ops.beat_add(do="move_to"))
move = settings.beats[settings.active_beat].move_to
move.to = (1, -2, 0)
move.use_arrive_frame, move.arrive_frame = True, 80
done(ops.beat_add(do="wait"))
done(ops.beat_copy())
done(ops.beat_move(by=-1))
done(ops.beat_remove())
done(ops.style_apply(filepath="tired", to_beat=False))
select(hero, floor)
done(ops.mark_ground())
done(ops.mark_touchable())
select(hero)
done(ops.bake())
assert math.dist(hips(80).xy, (1, -2)) < 0.1

done(ops.job_export(filepath=str(here / "job.json")))
done(ops.beats_clear())
done(ops.job_import(filepath=str(here / "job.json")))
assert len(hero.gaitsmith.beats) == 2

hero.gaitsmith_rig.thigh_l = "mixamorig:LeftUpLeg"
done(ops.rig_mirror(source="L"))
done(ops.rig_save(filepath=str(here / "mapping.toml")))
done(ops.rig_clear())
done(ops.rig_load(filepath=str(here / "mapping.toml")))
assert hero.gaitsmith_rig.thigh_r == "mixamorig:RightUpLeg"
done(ops.rig_detect())

hero.gaitsmith_clips.engine, hero.gaitsmith_clips.in_place = "godot", True
done(ops.clips_copy_set(filepath=str(here / "set.toml")))
(here / "set.toml").write_text('version = 1\n[clips]\nidle = { do = "stand" }\n')
done(ops.clips_make(clip="idle"))
done(ops.clips_export(filepath=str(here / "hero"), format=".glb"))
assert (here / "hero.glb").stat().st_size > 10_000

done(ops.remove(keep_animation=False))
assert hips(80).xy.length < 0.1

bpy.ops.object.mode_set(mode="EDIT")
parent = hero.data.edit_bones["mixamorig:Head"]
for index in range(3):
    bone = hero.data.edit_bones.new(f"ponytail_{index}")
    bone.head, bone.tail = ((0, 0.15 + 0.1 * at, 1.75) for at in (index, index + 1))
    bone.parent, parent = parent, bone
bpy.ops.object.mode_set(mode="OBJECT")
skin = hero.children[0]
for index in range(3):
    skin.vertex_groups.new(name=f"ponytail_{index}").add([index], 1, "REPLACE")
done(ops.set_up())
scene.frame_end = 12
for frame, x in ((1, 0), (6, 0.5), (12, 0)):
    hero.location.x = x
    hero.keyframe_insert("location", frame=frame)
done(ops.hair_set_up())
assert hero.gaitsmith_hair.groups[0].preset
done(ops.hair_bake())
scene.frame_set(12)
assert hero.pose.bones["ponytail_2"].matrix_basis.to_quaternion().angle > 0
done(ops.hair_remove())
done(ops.hair_fit())
hero.animation_data_clear()

select(hero)
done(ops.crowd_add())
crowd = scene.gaitsmith_crowds.crowds[scene.gaitsmith_crowds.active]
crowd.count, crowd.seed, crowd.variety, crowd.pauses, crowd.keep_left = 2, 4, 0.3, 0, True
assert crowd.characters[0].object == hero
scene.frame_end = 48
done(ops.populate())
people = [obj for obj in scene.objects if obj.type == "ARMATURE" and obj != hero]
assert len(people) == 2
name = people[0].name
select(people[0])
done(ops.crowd_reroll())
select(scene.objects[name])
done(ops.crowd_direct())
done(ops.crowd_remove())
assert sum(obj.type == "ARMATURE" for obj in scene.objects) == 2

done(ops.add_example())
