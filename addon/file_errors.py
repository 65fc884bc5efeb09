"""Blender's errors about files, as messages for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..core.errors import InputError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read the file into an InputError."""
    try:
        yield
    except (RuntimeError, OSError, ValueError) as error:
        raise InputError(
            f"Blender {bpy.app.version_string} could not read '{path}': {reason(error)}. "
            "Check that it opens in this Blender, or save it again."
        ) from error


def reason(error: Exception) -> str:
    """An operator's error can hold a whole traceback, whose last line is the cause."""
    lines = [line for line in str(error).splitlines() if line.strip()]
    causes = [line for line in lines if not line.startswith("Location:")] or ["no reason given"]
    return causes[-1].removeprefix("Error: ").strip(" .")[:300]
