"""Mapping a large rig, and turning poses into channels and keys."""

import time
from functools import partial

import bpy
import numpy as np

from gaitsmith.addon import keys
from gaitsmith.addon.keys.actions import curve_bag
from gaitsmith.addon.rigs import read_rig
from gaitsmith.addon.rigs.reading import clear_cache
from gaitsmith.models.mannequin import add_mannequin
from harness import Figure, best_time
from support.armatures import add_character
from support.poses import random_pose
from support.skeletons import crowded

FRAMES = 600
timed = partial(best_time, clock=time.thread_time)


def figures():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    large = add_character(crowded(700))
    first = timed(lambda: read_rig(large), before=clear_cache)
    yield Figure("Map and measure 700 bones with random names", first, "s", at_most=1)

    armature = add_mannequin(bpy.context.scene)
    bpy.context.view_layer.update()
    rig = read_rig(armature)
    yield Figure("Read an unchanged rig again", 1e3 * timed(lambda: read_rig(armature), 15), "ms")
    shot, still = random_pose(rig.body, FRAMES), random_pose(rig.body, 1)
    each = timed(lambda: rig.channels(shot), 15) / FRAMES
    yield Figure(f"Pose to channels, {FRAMES} frames", 1e6 * each, "µs/frame", at_most=20)
    one = timed(lambda: rig.channels(still), 15)
    yield Figure("Pose to channels, one frame", 1e3 * one, "ms", at_most=1.5)

    channels, frames = rig.channels(shot), 1.0 + np.arange(FRAMES)
    write = partial(keys.write_action, armature, channels, frames)
    bare = partial(write_bare, armature, channels, frames)
    ours, least = np.min([(timed(write, 1), timed(bare, 1)) for _ in range(9)], axis=0)
    note = f"{ours * 1e3:.1f} ms against {least * 1e3:.1f} ms"
    yield Figure("Write keys, in bare foreach_set writes", ours / least, at_most=1.3, note=note)


def write_bare(armature, channels, frames):
    """The usual bulk recipe: add, set the points, update."""
    bag = curve_bag(armature, bpy.data.actions.new("Bare"))
    points = np.empty((len(frames), 2), np.float32)
    points[:, 0] = frames
    for channel, values in zip(channels.moving, channels.values, strict=True):
        points[:, 1] = values
        curve = bag.fcurves.new(keys.data_path(channel), index=channel.component)
        curve.keyframe_points.add(len(frames))
        curve.keyframe_points.foreach_set("co", points.ravel())
        curve.update()
