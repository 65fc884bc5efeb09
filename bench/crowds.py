"""Mannequins in the atrium for 600 frames, from the bare scene to keys, measured as they play.

Each size runs in a process of its own, so that none inherits another's surveys or memory.
"""

import importlib
import json
import os
import subprocess
import sys
import time

import psutil

from harness import RELEASED, Figure, released_core

FRAMES = 600
SIZES = (100, 1000)
DENSITIES = (0.3, 0.5, 1.0, 1.5, 2.0)


def figures():
    many, most = map(run_alone, SIZES)
    with released_core():
        then = run_alone(SIZES[0], "released")
    title = f"{SIZES[0]} people for {FRAMES} frames in the atrium, against {RELEASED}"
    note = f"{many['cpu']:.1f} s against {then['cpu']:.1f} s"
    yield Figure(title, many["cpu"] / then["cpu"], at_most=0.5, note=note)
    note = f"{many['grown'] / 1e6:.0f} MB against {then['grown'] / 1e6:.0f} MB"
    yield Figure("  memory that it adds", many["grown"] / then["grown"], at_most=1, note=note)
    yield Figure(
        "  closest approach of two people's hips", 100 * many["closest"], "cm", at_least=35
    )
    yield Figure("  longest stay on one spot, pauses included", many["stay"], "s", at_most=12)
    yield Figure("  least distance that anyone walks", many["walked"], "m", at_least=5)
    yield Figure("  worst slide of a planted foot", many["slide"], "mm", at_most=5)
    yield Figure("  people who use the stairs", many["climbers"], "", at_least=1)
    for name, key, unit, scale in (("time", "cpu", "s", 1), ("memory", "grown", "MB", 1e-6)):
        note = f"{most[key] * scale:.1f} {unit} against {many[key] * scale:.1f} {unit}"
        yield Figure(
            f"Ten times the people, in {name}", most[key] / many[key], at_most=12, note=note
        )
    yield from speeds_by_density()


def speeds_by_density():
    from support.crowds import speed_at, weidmann

    for density in DENSITIES:
        ours, theirs = speed_at(density), weidmann(density)
        title, note = (
            f"Speed at {density} people a m², off Weidmann's",
            f"{ours:.2f} and {theirs:.2f} m/s",
        )
        yield Figure(title, 100 * abs(ours / theirs - 1), "%", at_most=20, note=note)


def run_alone(count, package="gaitsmith"):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    line = [sys.executable, __file__, str(count), package]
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


def measure(count, package):
    import bpy

    def part(module, name):
        return getattr(importlib.import_module(package + module), name)

    bpy.ops.wm.read_factory_settings(use_empty=True)
    part("", "register")()
    scene, populate = bpy.context.scene, part(".addon.crowd.populating", "populate")
    scene.frame_end = FRAMES
    part(".models.atrium", "add_atrium")(scene)
    settings = part(".addon.crowd.settings", "add_crowd")(scene)
    settings.characters.add().object = part(".models.mannequin", "add_mannequin")(scene)
    settings.count, settings.seed = count, 1
    bpy.context.view_layer.update()
    before = psutil.Process().memory_info().rss
    used = time.process_time()
    keyed = populate(scene, settings)
    bpy.context.view_layer.update()
    costs = {"cpu": time.process_time() - used, "grown": peak_memory() - before}
    if package != "gaitsmith" or count != SIZES[0]:
        return costs
    from support.crowds import played_figures

    return costs | played_figures(scene, keyed)


if __name__ == "__main__":
    print(json.dumps(measure(int(sys.argv[1]), sys.argv[2])), flush=True)
    os._exit(0)  # The bpy wheel can hang as it exits.
