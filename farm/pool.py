"""Running tasks on this machine."""

import queue
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from .tasks import Outcome, Task
from .worker import Worker


def run_here(
    tasks: Sequence[Task], command: Sequence[str], workers: int, timeout: float
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. Closing the generator stops the workers."""
    crew = [Worker(command) for _ in range(max(1, min(workers, len(tasks))))]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in crew:
        idle.put(worker)

    def run(task: Task) -> Outcome:
        worker = idle.get()
        try:
            return worker.run(task, timeout)
        finally:
            idle.put(worker)

    # Threads that watch processes: a process pool would lose every task to one crash.
    threads = ThreadPoolExecutor(len(crew))
    finished: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
    try:
        for task in tasks:
            threads.submit(run, task).add_done_callback(finished.put)
        for _ in tasks:
            yield _next(finished).result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in crew:
            worker.close()
        threads.shutdown()


def _next(finished: queue.SimpleQueue[Future[Outcome]]) -> Future[Outcome]:
    """Wait in short spells, as on Windows Ctrl+C does not interrupt a wait on a lock."""
    while True:
        with suppress(queue.Empty):
            return finished.get(timeout=0.2)
