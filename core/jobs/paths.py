"""Resolving typed paths, and checking that outputs can be written and replace no input."""

import os
import secrets
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ..errors import InputError, suggest
from .filenames import case_collision, caseless, name_problem
from .saving import replacement_problem
from .values import Place, Reader, text

LONGEST_NAME = 200
"""Bytes. File systems allow 255, and a partial file's name is longer than its output's."""


def absolute(typed: str | Path, folder: Path) -> Path:
    """A typed path. Backslashes count as slashes, so that a job from Windows runs on a farm."""
    path = Path(str(typed).replace("\\", "/"))
    try:
        os.fsencode(path)
    except UnicodeEncodeError as error:
        raise InputError(
            f"'{typed}' cannot be a path in this locale's encoding, {error.encoding}. "
            "Rename it, or set PYTHONUTF8=1."
        ) from None
    if path.parts[:1] == ("~",):
        path = path.expanduser()
    return Path(_resolved(folder / path.parent)) / path.name


def relative(path: Path, folder: Path) -> str:
    """How a job in `folder` names a file."""
    try:
        return Path(os.path.relpath(path, _resolved(folder))).as_posix()
    except ValueError:  # On another drive.
        return path.as_posix()


def check_suffix(path: Path, suffixes: Collection[str]) -> Path:
    """The path, if it is of one of these kinds."""
    if path.suffix.casefold() not in suffixes:
        raise InputError(f"'{path.name}' must end in {' or '.join(suffixes)}.")
    return path


def existing(path: Path, suffixes: Collection[str]) -> Path:
    """The file to read, however its name's accents were composed."""
    check_suffix(path, suffixes)
    near: list[str] = []
    with suppress(OSError):
        for spelling in (path, normalize("NFC", str(path)), normalize("NFD", str(path))):
            if Path(spelling).is_file():
                return Path(spelling)
        near = [other.name for other in path.parent.iterdir() if other.suffix.lower() in suffixes]
    remedy = suggest(path.name, near[:1000]) if near else "Check the path."
    raise InputError(f"The file '{path}' does not exist. {remedy}")


def input_file(suffixes: Collection[str]) -> Reader:
    """A reader of paths to files that must exist."""

    def read(value: Any, place: Place) -> Path:
        return existing(absolute(text(value, place), place.folder), suffixes)

    return read


def identity(path: Path) -> object:
    """A value that is equal for two paths to one file, through links and letter case."""
    try:
        status = path.stat()
    except OSError:
        return os.path.normcase(_resolved(path))
    return (status.st_dev, status.st_ino) if status.st_ino else _resolved(path)


def _resolved(path: Path) -> str:
    try:
        return os.path.realpath(path)
    except OSError:  # On Windows, for the name of a device or on a drive that is not ready.
        return os.path.abspath(path)  # noqa: PTH100


def output_problems(outputs: Iterable[Path], inputs: Iterable[Path]) -> list[str]:
    """Why these files cannot be written, or must not be."""
    read, problems = {identity(path) for path in inputs}, []
    written: set[object] = set()
    spellings: dict[str, Path] = {}
    for path in outputs:
        if identity(path) in read:
            problems.append(f"Writing '{path}' would replace an input. Choose another name.")
        elif collision := case_collision(path, spellings.setdefault(caseless(path), path)):
            problems.append(f"{collision} Give each output its own name.")
        elif identity(path) in written:
            problems.append(f"'{path}' would be written twice. Give each output its own name.")
        elif problem := _path_problem(path):
            problems.append(f"'{path}' cannot be written: {problem}. Choose another path.")
        elif problem := replacement_problem(path):
            problems.append(f"'{path}' cannot be written: {problem}.")
        written.add(identity(path))
    return problems


def _path_problem(path: Path) -> str | None:
    if any(len(os.fsencode(part)) > LONGEST_NAME for part in path.parts):
        return f"a name in it is longer than {LONGEST_NAME} bytes"
    if problem := name_problem(path):
        return problem
    folder = next((parent for parent in path.parents if os.path.lexists(parent)), None)
    try:
        if path.exists() and not path.is_file():
            return "it is a folder" if path.is_dir() else "it is not an ordinary file"
        if folder is None or not folder.is_dir():
            return f"'{folder or path.anchor}' is not a folder"
    except OSError as error:
        return str(error.strerror).lower()
    return None if _accepts_files(folder) else f"'{folder}' is read-only"


def _accepts_files(folder: Path) -> bool:
    if sys.platform == "win32":
        # There, os.access is true of any folder. This file vanishes as it is closed.
        probe = folder / f".{secrets.token_hex(4)}.partial"
        try:
            os.close(os.open(probe, os.O_CREAT | os.O_EXCL | os.O_WRONLY | os.O_TEMPORARY))
        except OSError:
            return False
    return os.access(folder, os.W_OK)
