"""`gaitsmith bake` on jobs of many mannequins, from reading the job to the saved .blend.

Each job runs in a process of its own. Blender's start is in neither the time nor the memory.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from crowds import peak_memory
from harness import Figure

FEW, MANY = 20, 200
SHORT, LONG = 250, 2500


def figures():
    few, many, long = run_alone(FEW, SHORT), run_alone(MANY, SHORT), run_alone(FEW, LONG)
    for what, large in (("characters", many), ("frames", long)):
        note = f"{large['cpu']:.1f} s against {few['cpu']:.1f} s"
        ratio = large["cpu"] / few["cpu"]
        yield Figure(f"A job of ten times the {what}, in time", ratio, at_most=12, note=note)
    for what, large in (("characters", many), ("frames", long)):
        each = (large["peak"] - few["peak"]) / (9 * FEW * SHORT) / 1e3
        # Further characters bring objects, bones and F-curves too, which a short shot magnifies.
        limit = 18 if what == "frames" else None
        yield Figure(f"Memory of a character-frame, adding {what}", each, "KB", at_most=limit)


def run_alone(count, frames):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    line = [sys.executable, __file__, str(count), str(frames)]
    done = subprocess.run(line, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return next(json.loads(row) for row in done.stdout.splitlines() if row.startswith("{"))


def measure(count, frames):
    from gaitsmith.addon.commands.cli import run
    from gaitsmith.addon.commands.startup import start_blender

    characters = [
        {
            "position": [2 * n, 0, 0],
            "seed": n,
            "beats": [{"do": "move_to", "to": [2 * n, -frames / 20, 0]}],
        }
        for n in range(count)
    ]
    job = {"version": 1, "output": "out.blend", "frames": [1, frames], "characters": characters}
    start_blender()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "job.json"
        path.write_text(json.dumps(job), "utf-8")
        started = time.process_time()
        if run(["bake", str(path)]):
            raise RuntimeError("The bake failed.")
        return {"cpu": time.process_time() - started, "peak": peak_memory()}


if __name__ == "__main__":
    print(json.dumps(measure(*map(int, sys.argv[1:]))), flush=True)
    os._exit(0)  # The bpy wheel can hang as it exits.
