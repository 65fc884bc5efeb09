"""Paths as users type them, and the checks that keep a bake from harming a file."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ..errors import InputError, suggest
from .values import Place, Reader, text

LONGEST_NAME = 200
"""Bytes. File systems allow 255, and a partial file's name is longer than its output's."""


def absolute(typed: str | Path, folder: Path) -> Path:
    """A typed path. Backslashes count as slashes, so that a job from Windows runs on a farm."""
    path = Path(str(typed).replace("\\", "/"))
    if path.parts[:1] == ("~",):
        path = path.expanduser()
    return Path(os.path.realpath(folder / path.parent)) / path.name


def relative(path: Path, folder: Path) -> str:
    """How a job in `folder` names a file."""
    try:
        return Path(os.path.relpath(path, os.path.realpath(folder))).as_posix()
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
        return os.path.normcase(os.path.realpath(path))
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def output_problems(outputs: Iterable[Path], inputs: Iterable[Path]) -> list[str]:
    """Why these files cannot be written, or must not be."""
    read, problems = {identity(path) for path in inputs}, []
    written: set[object] = set()
    for path in outputs:
        if identity(path) in read:
            problems.append(f"Writing '{path}' would replace an input. Choose another name.")
        elif identity(path) in written:
            problems.append(f"'{path}' would be written twice. Give each output its own name.")
        elif obstacle := _obstacle(path):
            problems.append(f"'{path}' cannot be written: {obstacle}. Choose another path.")
        written.add(identity(path))
    return problems


def _obstacle(path: Path) -> str | None:
    if any(len(os.fsencode(part)) > LONGEST_NAME for part in path.parts):
        return f"a name in it is longer than {LONGEST_NAME} bytes"
    folder = next((parent for parent in path.parents if os.path.lexists(parent)), None)
    try:
        if path.exists() and not path.is_file():
            return "it is a folder" if path.is_dir() else "it is not an ordinary file"
        if folder is None or not folder.is_dir():
            return f"'{folder or path.anchor}' is not a folder"
    except OSError as error:
        return str(error.strerror).lower()
    return None if os.access(folder, os.W_OK) else f"'{folder}' is read-only"
