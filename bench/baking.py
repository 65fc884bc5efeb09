"""A 250-frame shot of the mannequin, a Mixamo rig, against what Blender itself can do."""

import tempfile
import time
from functools import partial

import bpy
import numpy as np

import gaitsmith
from gaitsmith.addon import keys
from gaitsmith.addon.baking import bake_character, key_motion
from gaitsmith.addon.keys.actions import curve_bag
from gaitsmith.core.beats import MoveTo
from gaitsmith.core.jobs.job import Keying
from gaitsmith.core.shot import Shot
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_floor
from harness import Figure, best_time

FRAMES = 250
SHOT = Shot([MoveTo((0, -7, 0)), MoveTo((5, -7, 0))])
REPEATS = 15
# Our work is all on this thread. Blender's other threads go uncounted, in nla.bake's favour.
timed = partial(best_time, clock=time.thread_time)


def figures():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    scene = bpy.context.scene
    add_floor(scene, 10)
    armature = add_mannequin(scene)
    bpy.context.view_layer.update()

    def bake(**keying):
        return bake_character(scene, armature, SHOT, Keying(**keying), last_frame=FRAMES)

    def unbaked():
        keys.release(armature)
        bpy.data.batch_remove(bpy.data.actions[:])
        bpy.context.view_layer.update()

    cold = timed(bake, 1)
    baked = bake()
    curves = curves_of(baked.action)

    def key_only():
        key_motion(armature, baked.rig, baked.stage, baked.motion)

    # In turns, so that a busy moment on the machine slows all alike.
    rounds = [
        (
            timed(bake, 1, before=unbaked),
            timed(bake, 1),
            timed(key_only, 1, before=unbaked),
            timed(lambda: write_bare(armature, curves), 1, before=unbaked),
        )
        for _ in range(REPEATS)
    ]
    fresh, again, keying, bare = np.min(rounds, axis=0).tolist()
    # Without the skin to deform on every frame, nla.bake is at its quickest.
    armature.children[0].hide_viewport = True
    theirs = timed(lambda: nla_bake(armature), 3, before=bake)
    reduced = curves_of(bake(reduce_keys=True).action)

    def times(ours, other):
        return f"{ours * 1e3:.1f} ms against {other * 1e3:.1f} ms"

    for name, ours, least in (
        ("Solve and bake", fresh, 10),
        ("Re-solve and rewrite", again, 8),
        ("First bake, with mapping", cold, 6),
    ):
        title = f"{name}, {FRAMES} frames, over nla.bake"
        yield Figure(title, theirs / ours, at_least=least, note=times(ours, theirs))
    with tempfile.TemporaryDirectory() as folder:

        def bake_and_save(legs):
            shot = Shot([MoveTo((5 * (n % 2), -7 * (n // 2 % 2), 0)) for n in range(1, legs)])
            frames = bake_character(scene, armature, shot).motion.frames
            bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/long.blend", compress=False)
            return len(frames)

        short, long = (timed(partial(bake_and_save, legs), 3, before=unbaked) for legs in (3, 21))
        each = (long - short) / (bake_and_save(21) - bake_and_save(3))
    note = f"{each * 1e6:.0f} µs against {theirs / FRAMES * 1e6:.0f} µs"
    title = "Each further frame, with saving, over nla.bake"
    yield Figure(title, theirs / FRAMES / each, at_least=12, note=note)
    note = f"{times(fresh, bare)}, {len(curves)} curves, {count(curves):,} keys"
    yield Figure("Solve and bake, in bare writes of its keys", fresh / bare, at_most=3, note=note)
    yield Figure("The same without solving", keying / bare, note=times(keying, bare))
    yield Figure("Keys left by key reduction", 100 * count(reduced) / count(curves), "%")


def curves_of(action):
    curves = []
    for curve in keys.fcurves(action):
        points = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get("co", points)
        curves.append((curve.data_path, curve.array_index, points))
    return curves


def count(curves):
    return sum(len(points) // 2 for *_, points in curves)


def write_bare(armature, curves):
    """The least that puts playable keys into a new action."""
    bag = curve_bag(armature, bpy.data.actions.new("Bare"))
    for path, index, points in curves:
        curve = bag.fcurves.new(path, index=index)
        curve.keyframe_points.add(len(points) // 2)
        curve.keyframe_points.foreach_set("co", points)
        curve.update()


def nla_bake(armature):
    armature.select_set(True)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.nla.bake(
        frame_start=1,
        frame_end=FRAMES,
        only_selected=False,
        visual_keying=True,
        bake_types={"POSE"},
    )
