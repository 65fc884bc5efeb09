"""The core alone: from beats to the rotation of every bone of the mannequin, on a plane."""

import time
import tracemalloc
from functools import partial

import bpy

from gaitsmith.addon.rigs import read_rig
from gaitsmith.core import MoveTo, Shot, Stage, solve
from gaitsmith.models.mannequin import add_mannequin
from harness import Figure, best_time

FRAMES = 600
STAGE = Stage(fps=60)
timed = partial(best_time, clock=time.thread_time)


def figures():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    armature = add_mannequin(bpy.context.scene)
    bpy.context.view_layer.update()
    rig = read_rig(armature)

    def walk(characters, frames=FRAMES):
        """Everyone is still walking on the last frame."""
        shots = [
            Shot([MoveTo((n, -frames * 1.4 / 60, 0))], (n, 0, 0), seed=n) for n in range(characters)
        ]
        return [rig.channels(solve(rig.body, shot, STAGE, frames).pose) for shot in shots]

    def peak(*arguments):
        tracemalloc.start()
        walk(*arguments)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    one, ten, hundred = (
        timed(partial(walk, count), runs) for count, runs in ((1, 20), (10, 10), (100, 3))
    )
    long, longer = (timed(partial(walk, 1, frames), 5) for frames in (2_000, 20_000))
    yield Figure("One character, a frame", one / FRAMES * 1e6, "µs", at_most=60)
    yield Figure(
        "A hundred characters, a character's frame", hundred / 100 / FRAMES * 1e6, "µs", at_most=40
    )
    yield Figure("Ten times the characters, time", hundred / ten, at_most=12)
    yield Figure("Ten times the characters, memory", peak(30) / peak(3), at_most=12)
    yield Figure("Ten times the frames, time", longer / long, at_most=12)
    yield Figure("Ten times the frames, memory", peak(1, 20_000) / peak(1, 2_000), at_most=12)
