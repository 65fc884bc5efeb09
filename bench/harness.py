"""What a benchmark is made of. A file in this folder defines `figures()`, which yields them."""

import importlib
import io
import math
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

RELEASED = "209036e"


@dataclass(frozen=True)
class Figure:
    """One measurement. With neither limit it is only reported."""

    name: str
    value: float
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""
    """What lies behind it, such as the two times of a ratio."""

    @property
    def holds(self) -> bool:
        low = -math.inf if self.at_least is None else self.at_least
        high = math.inf if self.at_most is None else self.at_most
        return low <= self.value <= high

    def __str__(self) -> str:
        limits = {">=": self.at_least, "<=": self.at_most}
        target = " ".join(f"{sign} {at:g}" for sign, at in limits.items() if at is not None)
        verdict = "SHORT" if not self.holds else "holds" if target else ""
        value = f"{self.value:,.0f}" if abs(self.value) >= 1000 else f"{self.value:.3g}"
        row = f"{self.name:<58} {value:>8} {self.unit:<8} {target:<9} {verdict:<5}  {self.note}"
        return row.rstrip()


def best_time(
    work: Callable[[], object],
    repeats: int = 3,
    before: Callable[[], object] = lambda: None,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """Seconds of the quickest of some runs. `before` prepares each run and is not timed."""
    times = []
    for _ in range(repeats):
        before()
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


@contextmanager
def released_core() -> Iterator[ModuleType]:
    """`gaitsmith.core` of the first release, from git, so that both can be timed in one run.

    Meanwhile the whole release can be imported as `released`.
    """
    root = Path(__file__).resolve().parents[1]
    archive = subprocess.run(
        ["git", "archive", "--prefix=released/", RELEASED],
        cwd=root,
        check=True,
        capture_output=True,
    )
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
            tar.extractall(folder, filter="data")
        sys.path.append(folder)
        yield importlib.import_module("released.core")
        sys.path.remove(folder)
