"""Running tasks on Dask. Each of its threads keeps a worker process, as the local pool does."""

import atexit
import threading
from collections.abc import Callable, Generator, Sequence
from dataclasses import asdict
from importlib import import_module
from itertools import islice
from typing import Any

from ..core.errors import InputError
from .tasks import Outcome, Task
from .worker import StartError, Worker, python_command

CONNECT_SECONDS = 10
IN_FLIGHT = 2000
"""Tasks that the scheduler holds at a time."""

_LOST = "The scheduler went away or dropped the take. Run the batch again to resume."
_thread = threading.local()


def run_on_cluster(
    tasks: Sequence[Task], address: str, timeout: float, note: Callable[[str], None]
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. Dask gives the tasks of a lost machine to the others."""
    distributed = _dask()
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}' ({error}). Start one with `dask scheduler`, "
            "and give its address as tcp://HOST:PORT."
        ) from error

    # Nested, so that it is sent by value: inside Blender this package has another name.
    def bake(task: dict[str, Any], timeout: float) -> Any:
        return import_module("gaitsmith.farm.cluster").run_remotely(task, timeout)

    with client:
        if not client.nthreads():
            note(f"The scheduler has no workers yet. Start some with: dask worker {address}")
        waiting, running = iter(tasks), dict[Any, Task]()
        finishing = distributed.as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for task in islice(waiting, count):
                future = client.submit(bake, asdict(task), timeout, pure=False)
                running[future] = task
                finishing.add(future)

        submit(IN_FLIGHT)
        for future in finishing:
            yield _outcome(future, running.pop(future))
            if client.status == "running":
                submit(1)
        yield from (task.ended("failed", _LOST) for task in waiting)


def run_remotely(task: dict[str, Any], timeout: float) -> dict[str, Any]:
    """What a Dask worker calls."""
    if not hasattr(_thread, "worker"):
        _thread.worker = Worker(python_command())
        atexit.register(_thread.worker.close)
    try:
        return asdict(_thread.worker.run(Task(**task), timeout))
    except StartError:
        del _thread.worker
        raise


def _outcome(future: Any, task: Task) -> Outcome:
    if future.cancelled():
        return task.ended("failed", _LOST)
    try:
        return Outcome(**future.result())
    except Exception as error:  # noqa: BLE001 (whatever was raised there is raised again here)
        return task.ended("failed", f"On the cluster: {type(error).__name__}: {error}")


def _dask() -> Any:
    try:
        return import_module("distributed")
    except ImportError as error:
        raise StartError(
            "--scheduler needs Dask. Run: pip install 'gaitsmith[farm]', and start the batch with "
            "that Python's `gaitsmith` command."
        ) from error
