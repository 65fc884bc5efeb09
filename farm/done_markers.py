"""Knowing which takes are finished, so that a batch resumes where it was stopped.

A done marker is written after a take's last file. It lies beside them, so that shards and machines
share no ledger and need no lock.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..core.jobs.saving import writing
from ..core.jobs.version import product_version
from .tasks import Task

FOLDER = ".gaitsmith"
VERSION = 1


def fingerprint(table: Mapping[str, Any], inputs: Iterable[Path]) -> str:
    """Of a job, its files' contents and this version: not of times or of where they lie."""
    contents = [product_version(), table, [digest(path) for path in inputs]]
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()


def digest(path: Path) -> str | None:
    """Of a file's contents, or None if it cannot be read."""
    try:
        status = path.stat()
        return _digest(path, status.st_size, status.st_mtime_ns) if path.is_file() else None
    except OSError:
        return None


@lru_cache(maxsize=4096)
def _digest(path: Path, *_changes_with: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def marker_path(task: Task) -> Path:
    """Where a take's done marker lies."""
    output = Path(task.outputs[0])
    return output.parent / FOLDER / f"{output.name}.receipt"


def files_of(task: Task) -> list[Path]:
    """A take's outputs and its done marker."""
    return [*map(Path, task.outputs), marker_path(task)]


def write_marker(task: Task, linked: Iterable[Path]) -> None:
    """Say that a take is finished. `linked` are the files that its scene turned out to read."""
    marker = {
        "version": VERSION,
        "fingerprint": task.fingerprint,
        "sizes": _sizes(task),
        "linked": {str(path): digest(path) for path in linked},
    }
    with writing() as outputs:
        outputs.beside(marker_path(task)).write_text(json.dumps(marker), encoding="utf-8")


def is_finished(task: Task) -> bool:
    """Whether all its files are there, made from the inputs as they are now."""
    try:
        marker = json.loads(marker_path(task).read_bytes())
        return bool(
            (marker["version"], marker["fingerprint"]) == (VERSION, task.fingerprint)
            and _sizes(task).items() <= marker["sizes"].items()
            and all(digest(Path(path)) == was for path, was in marker["linked"].items())
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def _sizes(task: Task) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in map(Path, task.outputs)}
