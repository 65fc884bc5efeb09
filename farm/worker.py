"""Supervising a worker process, so that a crash or a hang fails only one task."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..core.jobs.saving import remove_partials
from .done_markers import files_of
from .serving import MARK
from .tasks import Outcome, Task

STARTUP_SECONDS = 300.0
POLL_SECONDS = 0.2
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class StartError(OSError):
    """No worker process can be had, so no task can be done."""


def python_command() -> list[str]:
    """Starts a worker in this Python. A `numpy.py` lying among the jobs is not imported."""
    run_in_place = Path("gaitsmith").resolve() == Path(__file__).resolve().parents[1]
    return [sys.executable, *([] if run_in_place else ["-P"]), "-m", "gaitsmith", "worker"]


class Worker:
    """Starts a process when it needs one, and another after losing it."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._process: _Process | None = None
        self.closed = False

    @property
    def pid(self) -> int | None:
        """Of the present process."""
        return self._process.popen.pid if self._process else None

    def run(
        self, task: Task, timeout: float, watch: Callable[[], Outcome | None] = lambda: None
    ) -> Outcome:
        """Raises StartError if no process starts. `watch` stops the task by giving an outcome."""
        process = self._ready()
        if not (outcome := watch()):
            process.send(asdict(task))
        deadline = time.monotonic() + timeout
        while outcome is None:
            try:
                answer = process.answers.get(timeout=min(timeout, POLL_SECONDS))
            except queue.Empty:
                slow = f"It was stopped after {timeout:g} s. If it is only slow, raise --timeout."
                is_late = time.monotonic() >= deadline
                outcome = task.ended("hung", slow, seconds=timeout) if is_late else watch()
            else:
                if answer is not None:
                    return Outcome(**answer)
                outcome = task.ended("crashed", f"The worker {process.fate()}")
        process.stop()
        remove_partials(files_of(task))
        return outcome

    def close(self) -> None:
        """End the process, even in mid-task and from another thread."""
        self.closed = True
        if self._process:
            self._process.stop()

    def _ready(self) -> "_Process":
        if self._process and self._process.popen.poll() is None:
            return self._process
        fate = "was closed."
        for _ in range(2):  # A kill during start-up is no sign of a broken install, so try again.
            if self._process:
                self._process.stop()
            if self.closed:
                break
            self._process = process = _Process(self._command)
            with suppress(queue.Empty):
                if process.answers.get(timeout=STARTUP_SECONDS) and not self.closed:
                    return process
            fate = process.fate()
        self.close()
        raise StartError(f"No worker could be started. It {fate}")


class _Process:
    def __init__(self, command: Sequence[str]) -> None:
        # Whatever it leaves in its temporary folder goes with it, however it ends.
        self._scratch = tempfile.mkdtemp(prefix="gaitsmith-")
        self.popen = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | _ONE_THREAD | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self._scratch),
            # Ctrl+C is for the batch, which then stops its workers. The flag is for Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        """Ends with None."""
        self._chatter: deque[bytes] = deque(maxlen=4)
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, message: Any) -> None:
        self._chatter.clear()
        if self.popen.stdin:
            with suppress(OSError, ValueError):  # If it has died, the listener says so.
                self.popen.stdin.write(json.dumps(message).encode() + b"\n")
                self.popen.stdin.flush()

    def fate(self) -> str:
        """How it ended, and what it last said."""
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(5)
        status = self.popen.returncode
        how = "did not answer" if status is None else f"ended with status {status}"
        if status and status >= 0xC0000000:
            how = f"crashed with Windows status 0x{status:X}"
        elif status and status < 0:
            how = f"was ended by signal {-status} ({signal.strsignal(-status)})"
            how += ", as happens when memory runs out" * (status == -9)
        said = [line.decode(errors="replace")[:400] for line in tuple(self._chatter)]
        return f"{how}.{' Its last lines: ' * bool(said)}{' | '.join(said)}"

    def stop(self) -> None:
        self.popen.kill()
        self.popen.wait()
        if self.popen.stdin:
            with suppress(OSError):
                self.popen.stdin.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _listen(self) -> None:
        try:
            for line in self.popen.stdout or ():
                if line.startswith(MARK) and line.endswith(b"\n"):
                    self.answers.put(json.loads(line.removeprefix(MARK)))
                elif line.strip():
                    self._chatter.append(line.strip())
        finally:
            self.answers.put(None)
            if self.popen.stdout:
                self.popen.stdout.close()
