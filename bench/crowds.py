"""Mannequins in the atrium for 600 frames, from the bare scene to keys, measured as they play.

Each size runs in a process of its own, so that none inherits another's surveys or memory.
"""

import json
import os
import subprocess
import sys
import time

import psutil

from harness import Figure

FRAMES = 600
SIZES = (10, 100)


def figures():
    few, many = map(run_alone, SIZES)
    title = f"{SIZES[1]} people for {FRAMES} frames in the atrium"
    yield Figure(title, many["seconds"], "s", at_most=30, note=f"{many['cpu']:.1f} s of CPU")
    yield Figure("  memory at its peak, Blender's included", many["peak"] / 1e9, "GB", at_most=2)
    yield Figure(
        "  closest approach of two people's hips", 100 * many["closest"], "cm", at_least=35
    )
    yield Figure("  longest stay on one spot, pauses included", many["stay"], "s", at_most=12)
    yield Figure("  least distance that anyone walks", many["walked"], "m", at_least=5)
    yield Figure("  worst slide of a planted foot", many["slide"], "mm", at_most=5)
    yield Figure("  people who use the stairs", many["climbers"], "", at_least=1)
    for name, key, unit, scale in (("time", "cpu", "s", 1), ("memory", "grown", "MB", 1e-6)):
        note = f"{many[key] * scale:.1f} {unit} against {few[key] * scale:.1f} {unit}"
        yield Figure(
            f"Ten times the people, in {name}", many[key] / few[key], at_most=12, note=note
        )


def run_alone(count):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    line = [sys.executable, __file__, str(count)]
    done = subprocess.run(line, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return next(json.loads(row) for row in done.stdout.splitlines() if row.startswith("{"))


def peak_memory():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def measure(count):
    import bpy

    import gaitsmith
    from gaitsmith.addon.crowd.populating import populate
    from gaitsmith.models.atrium import add_atrium
    from support.crowds import mannequin_crowd, played_figures

    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    scene = bpy.context.scene
    scene.frame_end = FRAMES
    add_atrium(scene)
    settings = mannequin_crowd(scene, count=count, seed=1)
    before = psutil.Process().memory_info().rss
    started, used = time.perf_counter(), time.process_time()
    keyed = populate(scene, settings)
    bpy.context.view_layer.update()
    costs = {"seconds": time.perf_counter() - started, "cpu": time.process_time() - used}
    costs |= {"peak": peak_memory(), "grown": peak_memory() - before}
    return costs | played_figures(scene, keyed)


if __name__ == "__main__":
    print(json.dumps(measure(int(sys.argv[1]))), flush=True)
    os._exit(0)  # The bpy wheel can hang as it exits.
