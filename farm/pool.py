"""Running tasks on this machine."""

import queue
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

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
    try:
        for future in as_completed([threads.submit(run, task) for task in tasks]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in crew:
            worker.close()
        threads.shutdown()
