"""A 250-frame shot of a control rig of 1,000 bones, against what Blender itself can do."""

import bpy

import gaitsmith
from baking import FRAMES, SHOT, nla_bake
from gaitsmith.addon.baking import bake_character
from gaitsmith.addon.rigs.reading import clear_cache
from gaitsmith.models.sets import add_floor
from harness import Figure, best_time
from support.control_rigs import control_rig


def figures():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    scene = bpy.context.scene
    add_floor(scene, 10)
    armature, _ = control_rig("reverse_foot", "ik_arms", "child_of", "hinge", padding=890)

    def bake():
        bake_character(scene, armature, SHOT, last_frame=FRAMES)

    first, later = best_time(bake, 3, clear_cache), best_time(bake, 5)
    armature.children[0].hide_viewport = True
    theirs = best_time(lambda: nla_bake(armature), 1)
    for name, ours, least in (("First bake", first, 1), ("A later bake", later, 5)):
        title = f"{name} of {len(armature.pose.bones):,} bones, over nla.bake"
        yield Figure(
            title, theirs / ours, at_least=least, note=f"{ours:.2f} s against {theirs:.2f} s"
        )
