"""What an animator waits for: a live update after an edit, and one frame of live drive."""

import itertools
import statistics
import time

import bpy
from mathutils import Quaternion

import gaitsmith
from gaitsmith.addon.ui import live, shots
from gaitsmith.addon.ui.operators.drive import controller_for
from gaitsmith.core.beats import MoveTo
from gaitsmith.core.shot import Shot
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_floor
from harness import Figure, best_time

FRAMES = 250


def live_update(scene, armature):
    shots.write_shot(armature, Shot((MoveTo((0, -6, 0)), MoveTo((4, -9, 0)))))
    live.update_next(scene)
    assert armature.animation_data.action.frame_range[1] == FRAMES
    shifts = itertools.count(1)

    def edit():
        armature.gaitsmith.beats[1].move_to.to.x = 4 + next(shifts) / 100
        bpy.context.view_layer.update()

    def update():
        assert live.update_next(scene)

    ours = best_time(update, repeats=7, before=edit)
    action = armature.animation_data.action

    def restore():
        armature.animation_data.action = action

    def blender_bake():
        bpy.ops.nla.bake(frame_start=1, frame_end=FRAMES, only_selected=False, bake_types={"POSE"})

    theirs = best_time(blender_bake, before=restore)
    restore()
    note = f"{ours * 1e3:.0f} ms against {theirs * 1e3:.0f} ms"
    return Figure(
        f"Live update against nla.bake, {FRAMES} frames", theirs / ours, at_least=8, note=note
    )


def live_frames(scene, armature):
    shots.write_shot(armature, Shot())
    controller, view = controller_for(scene, armature), Quaternion()
    inputs = ({"S"}, {"S", "D"}, {"D", "LEFT_SHIFT"}, {"W"}, set(), {"A"}) * 3
    costs = {True: [], False: []}
    for held, frame in itertools.product(inputs, range(45)):
        controller.held = held
        start = time.perf_counter()
        controller.steer(view)
        controller.step(armature, 1 / 60)
        costs[frame == 0].append((time.perf_counter() - start) * 1e3)
    for changed, name, limit in ((False, "steady input", 8), (True, "input changed", 16)):
        times = costs[changed]
        most = statistics.quantiles(times, n=20, method="inclusive")[-1]
        note = f"mean of {len(times)}; 95% are under {most:.1f} ms"
        yield Figure(f"Live frame, {name}", statistics.mean(times), "ms", at_most=limit, note=note)


def figures():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    scene = bpy.context.scene
    scene.frame_end = FRAMES
    add_floor(scene)
    armature = bpy.context.view_layer.objects.active = add_mannequin(scene)
    armature.select_set(True)
    # Without its skin, which would slow nla.bake down and flatter the ratio.
    armature.children[0].hide_viewport = True
    yield live_update(scene, armature)
    yield from live_frames(scene, armature)
