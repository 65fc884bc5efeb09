"""The inside of a worker process: tasks come on standard input and outcomes go to its output."""

import json
import os
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

from ..core.errors import InputError
from ..core.jobs.free_memory import assign_memory
from ..core.jobs.version import product_version
from .done_markers import marker_path, write_marker
from .tasks import Outcome, Task

MARK = b"\0gaitsmith "
"""Starts a line for the batch among Blender's own, none of which can hold a NUL."""

Work = Callable[[Task], tuple[Sequence[str], Sequence[Path]]]
"""Does a task, and gives its warnings and the further files that it read."""


def serve(work: Work) -> NoReturn:
    """Work until standard input closes, as it does however the batch ends."""
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # On Windows, a DLL that loads may query standard input, which hangs while a thread reads it.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    threading.Thread(target=_listen, args=(pipe, tasks), daemon=True).start()
    _answer("ready")
    while True:
        _answer(asdict(_attempt(Task(**json.loads(tasks.get())), work)))


def _listen(pipe: int, tasks: queue.SimpleQueue[bytes]) -> None:
    """In its own thread, so that a worker stops even in mid-task once its batch is gone."""
    with os.fdopen(pipe, "rb") as lines:
        for line in lines:
            tasks.put(line)
    os._exit(0)


def _answer(message: Any) -> None:
    sys.stdout.flush()
    with open(1, "wb", closefd=False) as out:
        out.write(b"\n" + MARK + json.dumps(message).encode() + b"\n")


def _attempt(task: Task, work: Work) -> Outcome:
    if task.version != product_version():
        versions = f"Gaitsmith {product_version()}, and the batch {task.version}"
        return task.ended("failed", f"The worker has {versions}. Install the same on both.")
    started = time.monotonic()
    assign_memory(task.memory)
    try:
        if not task.check and marker_path(task).is_file():
            marker_path(task).unlink(missing_ok=True)
        warnings, linked = work(task)
        if not task.check:
            write_marker(task, linked)
    except InputError as error:
        return task.ended("refused", *error.problems)
    except OSError as error:
        return task.ended("failed", str(error))
    except Exception:  # noqa: BLE001
        return task.ended("failed", traceback.format_exc(limit=-4).rstrip())
    seconds = round(time.monotonic() - started, 3)
    return task.ended("checked" if task.check else "baked", *warnings, seconds=seconds)
