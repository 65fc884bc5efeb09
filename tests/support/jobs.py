"""Writing small jobs and running the command on them."""

import json
import subprocess
import sys
import time

GAITSMITH = [sys.executable, "-m", "gaitsmith"]
STROLL = [{"do": "move_to", "to": [0, -1.5, 0]}]


def write(path, character=None, **top):
    """A job whose output has the job's own name."""
    characters = [{"beats": STROLL, **(character or {})}]
    job = {"version": 1, "output": f"{path.stem}.blend", "characters": characters, **top}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(job))
    return path


def command(*arguments, program=GAITSMITH, check=False, **options):
    line = [*program, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=600, check=check, **options)


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return result
