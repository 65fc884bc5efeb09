"""What an animator waits for: a live update after an edit, and one frame of live drive."""

import itertools
import statistics
import time

import bpy
from mathutils import Quaternion

import gaitsmith
from gaitsmith.addon.ui import live, shots
from gaitsmith.addon.ui.operators.drive import controller_for
from gaitsmith.core import Body, MoveTo, Shot, Stage, Wait
from gaitsmith.core.motion.incremental import played_again
from gaitsmith.core.solver import solved_again
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_floor
from harness import Figure, best_time
from support import sets
from support.set_objects import add_mesh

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


def drive(scene, armature, inputs, frames):
    """Milliseconds of each frame, by whether the input changed on it."""
    shots.write_shot(armature, Shot())
    controller, view = controller_for(scene, armature), Quaternion()
    costs = {True: [], False: []}
    for held, frame in itertools.product(inputs, range(frames)):
        controller.held = held
        start = time.perf_counter()
        controller.steer(view)
        controller.step(armature, 1 / 60)
        costs[frame == 0].append((time.perf_counter() - start) * 1e3)
    return costs


def live_figure(name, times, limit):
    most = statistics.quantiles(times, n=20, method="inclusive")[-1]
    note = f"mean of {len(times)}; 95% are under {most:.1f} ms"
    return Figure(f"Live frame, {name}", statistics.mean(times), "ms", at_most=limit, note=note)


def live_frames(scene, armature):
    inputs = ({"S"}, {"S", "D"}, {"D", "LEFT_SHIFT"}, {"W"}, set(), {"A"}) * 3
    costs = drive(scene, armature, inputs, 45)
    yield live_figure("steady input", costs[False], 8)
    yield live_figure("input changed", costs[True], 16)
    rooms = add_mesh("Rooms", sets.building())
    yield live_figure("input changed among walls", drive(scene, armature, inputs, 45)[True], 16)
    bpy.data.objects.remove(rooms)
    tables = (sets.table(x, -y) for x in (-4, 4, 9) for y in range(0, 90, 6))
    add_mesh("Hall", sets.join(sets.floor(100), *tables))
    onward = ({"S", "LEFT_SHIFT"}, {"S"}) * 8
    yield live_figure("input changed in a new area", drive(scene, armature, onward, 120)[True], 16)


def last_beat():
    """Legs of a walk with pauses, whose last goal is moved."""
    body, corners = Body.average(), itertools.cycle([(0, -5, 0), (4, -5, 0), (4, 0, 0), (0, 0, 0)])
    beats = [beat for _ in range(15) for beat in (MoveTo(next(corners)), Wait(0.2))]
    goals, stage = (MoveTo((2 + n / 100, 2, 0)) for n in itertools.count()), Stage()

    def solve(earlier):
        return solved_again(
            played_again(body, Shot([*beats, next(goals)]), stage, earlier), earlier, None
        )

    first = solve(None)
    whole, part = (best_time(lambda it=it: solve(it), 7) for it in (None, first))
    note = f"{part * 1e3:.0f} ms against {whole * 1e3:.0f} ms, {len(first.motion.frames):,} frames"
    return Figure("An edit to the last beat, in whole solves", part / whole, at_most=0.2, note=note)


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
    yield last_beat()
    yield from live_frames(scene, armature)
