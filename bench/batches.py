"""200 takes through one worker: what each costs, and whether anything piles up."""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from gaitsmith.farm.plan import BatchOptions, plan
from gaitsmith.farm.worker import Worker, python_command
from harness import Figure
from support.jobs import command, write

TAKES = 200
SETTLED = 20
"""Takes after which the allocators and caches have reached their size."""


def figures():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command("bake", write(folder / "set.json"), check=True)
        walk = {"armature": "Mannequin", "beats": [{"do": "move_to", "to": [2, -3, 0]}]}
        job = write(folder / "take.json", walk, scene="set.blend", labels={"formats": ["npz"]})
        memory, files, seconds = [], [], []
        worker = Worker(python_command())
        try:
            for task in plan([job], BatchOptions(seeds=(1, TAKES))).tasks:
                outcome = worker.run(task, 600)
                if outcome.status != "baked":
                    raise RuntimeError(outcome)
                process = psutil.Process(worker.pid)
                memory.append(process.memory_info().rss / 1e6)
                files.append(process.num_fds() + process.num_threads())
                seconds.append(sum(process.cpu_times()[:2]))
        finally:
            worker.close()
    early, late = slice(SETTLED, 2 * SETTLED), slice(-SETTLED, None)
    before, after = median(memory[early]), median(memory[late])
    note = f"{before:.0f} MB, then {after:.0f} MB"
    yield Figure(f"Memory gained over {TAKES} takes", after - before, "MB", at_most=10, note=note)
    yield Figure("Open files and threads gained", files[-1] - files[SETTLED], "", at_most=0)
    # The quickest of each third: a busy neighbour adds time to some takes, and a leak to all.
    first, _, last = (float(third.min()) for third in np.array_split(np.diff(seconds), 3))
    note = f"{last * 1e3:.0f} ms against {first * 1e3:.0f} ms of processor time, opening to saving"
    yield Figure("A late take against an early one", last / first, at_most=1.25, note=note)
