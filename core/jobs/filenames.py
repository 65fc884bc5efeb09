"""The rules of Windows and macOS for the names of files."""

import ctypes
import re
import sys
from collections.abc import Iterable
from pathlib import Path, PurePath
from unicodedata import normalize

LONGEST_WINDOWS_PATH = 228
"""Characters, with long paths off. Windows allows 259, and a take's done marker needs 31 more."""
_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?")


def caseless(path: Path) -> str:
    """Equal for paths that differ only in letter case or in how their accents are composed."""
    return normalize("NFD", str(path)).lower()


def case_collision(path: Path, other: Path) -> str | None:
    """A sentence, if two paths of one `caseless` form are spelt differently."""
    if str(path) == str(other):
        return None
    return f"'{path}' and '{other}' are one file where case is ignored, as on Windows and macOS."


def windows_name_problem(path: PurePath) -> str | None:
    """Why Windows could not hold a file of this path, as a clause."""
    for name in path.parts[bool(path.anchor) :]:
        if found := _FORBIDDEN.search(name):
            return f"Windows does not allow {found[0]!r} in a name"
        if found := _DEVICE.fullmatch(name):
            return f"Windows keeps the name '{found[1]}' for a device"
        if name.endswith((".", " ")) and name != "..":
            return f"Windows does not allow the name '{name}' to end in a dot or a space"
    return None


def name_problem(path: Path) -> str | None:
    """Why this system cannot hold a file of this path, as a clause."""
    if sys.platform == "win32":
        long_paths = getattr(ctypes.windll.ntdll, "RtlAreLongPathsEnabled", None)
        # It returns one byte.
        if len(str(path)) > LONGEST_WINDOWS_PATH and not (long_paths and long_paths() & 0xFF):
            return f"it is over {LONGEST_WINDOWS_PATH} characters, and Windows has long paths off"
        return windows_name_problem(path)
    return None


def name_warnings(outputs: Iterable[Path], folder: Path) -> list[str]:
    """For the first output whose name, from a job's folder on, is valid here but not on Windows."""
    for path in outputs:
        own = path.relative_to(folder) if path.is_relative_to(folder) else PurePath(path.name)
        if problem := windows_name_problem(own):
            return [f"'{own}' cannot be copied to every system: {problem}. Choose another name."]
    return []
