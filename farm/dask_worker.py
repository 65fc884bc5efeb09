"""What runs inside a Dask worker. Dask can neither see a child process's memory nor stop a task
that has begun, so both are done here."""

import atexit
import threading
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

from ..core.jobs.memory import size_text
from ..core.jobs.version import product_version
from .tasks import Outcome, Task
from .worker import StartError, Worker, python_command

IDLE_SECONDS = 10.0
"""After so long without a take a worker process ends, and frees the machine's memory."""

_lock = threading.Lock()
_idle: dict[Worker, threading.Timer] = {}
_busy: set[Worker] = set()


def run_task(task: Task, timeout: float) -> Outcome:
    """Raises StartError if this machine can do no take."""
    if task.version != product_version():
        versions = f"Gaitsmith {product_version()}, and the batch {task.version}"
        raise StartError(f"It has {versions}. Install the same on both.")
    host = import_module("distributed").get_worker()
    state, limit = host.state.tasks[host.get_current_task()], host.memory_manager.memory_limit
    worker = _acquire()

    def watch() -> Outcome | None:
        if state.state not in ("executing", "long-running", "resumed"):
            return task.ended("failed", "It was cancelled.")
        if not limit:
            return None
        sizes = _sizes()
        if sum(sizes.values()) <= limit or max(sizes, key=sizes.__getitem__) != worker:
            return None
        return task.ended(
            "crashed",
            f"It was stopped, as the Dask worker's takes passed its limit of {size_text(limit)}. "
            "Raise its --memory-limit, or lower its --nthreads.",
        )

    try:
        return worker.run(replace(task, memory=limit or None), timeout, watch)
    finally:
        _release(worker)


def _acquire() -> Worker:
    with _lock:
        if _idle:
            worker, timer = _idle.popitem()
            timer.cancel()
        else:
            worker = Worker(python_command())
        _busy.add(worker)
    return worker


def _release(worker: Worker) -> None:
    with _lock:
        _busy.remove(worker)
        if not worker.closed:
            _idle[worker] = timer = threading.Timer(IDLE_SECONDS, _retire, [worker])
            timer.daemon = True
            timer.start()


def _retire(worker: Worker) -> None:
    with _lock:
        is_idle = _idle.pop(worker, None)
    if is_idle:
        worker.close()


def _sizes() -> dict[Worker, int]:
    """Resident bytes of each worker process that has a take."""
    psutil: Any = import_module("psutil")  # Dask depends on it.
    sizes = dict.fromkeys(_busy.copy(), 0)
    for worker in sizes:
        with suppress(psutil.Error):
            if pid := worker.pid:
                process = psutil.Process(pid)
                # On Windows, a virtual environment's python.exe starts the real one as its child.
                family = (process, *process.children())
                sizes[worker] = sum(each.memory_info().rss for each in family)
    return sizes


@atexit.register
def _close_all() -> None:
    for worker in (*_idle, *_busy):
        worker.close()
