"""A batch worker without Blender, whose work crashes or hangs for outputs that are named so."""

import os
import sys
import time
from pathlib import Path

from gaitsmith.core.errors import InputError
from gaitsmith.core.jobs.free_memory import free_memory
from gaitsmith.core.jobs.saving import writing
from gaitsmith.farm.serving import serve

COMMAND = [sys.executable, __file__]


def work(task):
    output = Path(task.outputs[0])
    with writing() as outputs:
        outputs.beside(output).write_text(str(os.getpid()))
        print(f"chatter about {output.stem}", end="", flush=True)
        if output.stem == "crash":
            os._exit(70)
        if output.stem == "hang":
            time.sleep(600)
        if output.stem == "greedy":
            held = b"x" * 450_000_000
            time.sleep(len(held))
        if output.stem == "modest":
            output.with_suffix(".free").write_text(str(free_memory()))
        if output.stem == "bad":
            raise InputError("It is bad.")
        if output.stem == "bug":
            raise KeyError("slip")
    return [], sorted(output.parent.glob("*.linked"))


if __name__ == "__main__":
    serve(work)
