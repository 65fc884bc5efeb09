"""Solving the scene for two again after an edit: the set is read, planned and posed."""

import itertools

import bpy

import gaitsmith
from gaitsmith.addon.ui import solving
from gaitsmith.core.solver import motion_of
from harness import Figure, best_time


def figures():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    bpy.ops.gaitsmith.add_room_scene()
    scene, nudges = bpy.context.scene, itertools.cycle((0.05, 0.05, 0.05, -0.14))
    her = scene.objects["Her"]

    def edit():
        her.gaitsmith.beats[-1].move_to.to.y += next(nudges)

    def solve():
        for plan in solving.plan_with_others(scene, her).results.values():
            motion_of(plan, scene.frame_end)

    solved = best_time(solve, 9, edit)
    keyed = best_time(lambda: solving.bake(scene, her, always=False), 5, edit)
    yield Figure("The scene for two, solved after an edit", solved * 1000, "ms", at_most=150)
    yield Figure("The same, with its keys written and checked", keyed * 1000, "ms")
