"""Running tasks on Dask, each in a worker process of its own, as the local pool does."""

import queue
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from typing import Any

from ..core.errors import InputError
from .dask_worker import run_task
from .dispatch import Dispatcher, Take
from .tasks import Outcome, Task
from .worker import POLL_SECONDS, StartError

CONNECT_SECONDS = 10
GRACE_SECONDS = 20.0
"""How long a batch whose machines are all faulty waits for a sound one to join."""

_LOST = "The scheduler went away. Run the batch again to resume."


def run_on_cluster(
    tasks: Sequence[Task], address: str, timeout: float, note: Callable[[str], None]
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. The takes of a lost or faulty machine go to the others."""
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

    def submit(take: Take, machine: str) -> Any:
        # Pinned, as Dask would give most takes to the machine that fails them fastest.
        return client.submit(bake, asdict(take.task), timeout, pure=False, workers=[machine])

    dispatcher = Dispatcher(tasks, note)
    with client:
        if not client.nthreads():
            note(f"The scheduler has no workers yet. Start some with: dask worker {address}")
        try:
            yield from _dispatch(client, dispatcher, submit)
        except Exception as error:
            if client.status == "running" and not isinstance(error, OSError):
                raise
            dispatcher.abandon(_LOST)
            yield from dispatcher.outcomes()


def run_remotely(task: dict[str, Any], timeout: float) -> dict[str, Any]:
    """What a Dask worker calls. It raises only if the machine is at fault, and not the take."""
    return asdict(run_task(Task(**task), timeout))


def _dispatch(
    client: Any, dispatcher: Dispatcher, submit: Callable[[Take, str], Any]
) -> Generator[Outcome, None, None]:
    running: dict[Any, tuple[Take, str]] = {}
    wake: queue.SimpleQueue[Any] = queue.SimpleQueue()
    hopeful = time.monotonic()
    while dispatcher:
        threads = client.nthreads()
        for future, (take, machine) in list(running.items()):
            if future.done() or machine not in threads:
                _collect(future, take, dispatcher)
                del running[future]
        for take, machine in dispatcher.assign(threads):
            future = submit(take, machine)
            running[future] = take, machine
            future.add_done_callback(wake.put)
        if not threads or threads.keys() - dispatcher.excluded.keys():
            hopeful = time.monotonic()
        elif time.monotonic() - hopeful > GRACE_SECONDS:
            causes = dict.fromkeys(dispatcher.excluded.values())
            dispatcher.abandon(
                "No Dask worker can bake. Mend them, and run the batch again.", *causes
            )
        yield from dispatcher.outcomes()
        with suppress(queue.Empty):
            wake.get(timeout=POLL_SECONDS)


def _collect(future: Any, take: Take, dispatcher: Dispatcher) -> None:
    if not future.done() or future.cancelled():
        future.cancel()
        dispatcher.lose(take)
        return
    try:
        outcome = Outcome(**future.result(timeout=CONNECT_SECONDS))
    except (TimeoutError, _dask().KilledWorker):  # The machine went away with the result.
        future.cancel()
        dispatcher.lose(take)
    except Exception as error:  # noqa: BLE001 (whatever was raised there is raised again here)
        dispatcher.reject(take, f"{type(error).__name__}: {error}")
    else:
        dispatcher.finish(take, outcome)


def _dask() -> Any:
    try:
        return import_module("distributed")
    except ImportError as error:
        raise StartError(
            "--scheduler needs Dask. Run: pip install distributed, and start the batch with "
            "that Python's `gaitsmith` command."
        ) from error
