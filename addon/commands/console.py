"""What a command shows: its own lines and progress, without Blender's chatter."""

import ctypes
import errno
import io
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from typing import Self, TextIO


def configure_streams() -> None:
    """Make pipes and files get UTF-8 with LF on every system, unless PYTHONIOENCODING is set.

    Windows would use its code page, in which a printed clip set could not be read back.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if not stream.isatty() and not os.environ.get("PYTHONIOENCODING"):
                stream.reconfigure(encoding="utf-8", newline="\n")
            # Blender's importers print names, which must not fail where they cannot be shown.
            stream.reconfigure(errors="backslashreplace")


def say(*lines: str) -> None:
    """Print results on standard output."""
    _write(sys.stdout, "".join(f"{line}\n" for line in lines))


def tell(*lines: str) -> None:
    """Print remarks on standard error."""
    _write(sys.stderr, "".join(f"{line}\n" for line in lines))


def _write(stream: TextIO, text: str) -> None:
    """A bone named in Japanese must not end a command on a console that cannot show it."""
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as error:
        if error.errno == errno.EINVAL:  # How Windows reports a pipe with no reader.
            raise BrokenPipeError from error
        raise


class Progress:
    """A bar on a terminal, and a line now and then in a log. Quick work shows nothing."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._started = stream, time.monotonic()
        self._live = stream.isatty()
        self._state = ("Starting", 0, 0)
        self._width = 0
        self._lock, self._finished = threading.Lock(), threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._ticker.join()

    def __call__(self, doing: str, done: int = 0, total: int = 0) -> None:
        """Say what is being done and, where it can be counted, how much of it."""
        self._state = (doing, done, total)

    def note(self, line: str) -> None:
        """Print a line that stays."""
        self._replace(line, "\n")

    def _tick(self) -> None:
        pause = 0.5 if self._live else 3.0
        while not self._finished.wait(pause):
            pause = 0.2 if self._live else min(pause * 1.5, 30)
            self._show()
        if self._width:
            self._replace("", "\r")

    def _show(self) -> None:
        doing, done, total = self._state
        bar = f" [{'#' * (20 * done // total):<20}] {done}/{total}" if total > 1 else ""
        line = f"{doing}{bar} {time.monotonic() - self._started:.0f} s"
        if self._live:
            self._replace(line[: shutil.get_terminal_size().columns - 1], "")
        else:
            self.note(line)

    def _replace(self, line: str, end: str) -> None:
        with self._lock, suppress(OSError):
            _write(self._stream, "\r" * bool(self._width) + line.ljust(self._width) + end)
            self._width = 0 if end else len(line)


@contextmanager
def working(verbose: bool = False) -> Iterator[Progress]:
    """Show progress on standard error and, unless `verbose`, nothing else."""
    with (
        os.fdopen(os.dup(2), "w", encoding=sys.stderr.encoding, newline="\n") as stream,
        nullcontext() if verbose else _silenced(),
        Progress(stream) as progress,
    ):
        yield progress


@contextmanager
def _silenced() -> Iterator[None]:
    """Blender prints from C, so the descriptors themselves go to the null device."""
    _flush()
    originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        for descriptor in originals:
            os.dup2(nowhere, descriptor)
        # In a Windows console, Python's own streams fail on anything but a console. This one
        # is left open, because a logger that is made meanwhile keeps it.
        plain = io.TextIOWrapper(
            io.FileIO(2, "w", closefd=False), "utf-8", "backslashreplace", write_through=True
        )
        with redirect_stdout(plain), redirect_stderr(plain):
            yield
    finally:
        _flush()
        os.close(nowhere)
        for descriptor, original in originals.items():
            os.dup2(original, descriptor)
            os.close(original)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    with suppress(OSError):
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
