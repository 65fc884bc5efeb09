"""Styles: named sets of parameter values, built in or saved by the user."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from .documents import PRESETS, read_document, version_problems
from .errors import InputError, suggest
from .parameters import check_parameters

VERSION = 1
DEFAULT = "default"
"""The style that changes nothing."""


@cache
def style_names() -> tuple[str, ...]:
    """The built-in styles, without the default."""
    return tuple(sorted(path.stem for path in (PRESETS / "styles").glob("*.toml")))


def load_style(style: str | Path) -> dict[str, float | None]:
    """The parameters that a built-in style, or a style file, changes."""
    name = str(style).strip().casefold()
    if name == DEFAULT:
        return {}
    if name in style_names():
        return dict(_built_in(name))
    if Path(name).suffix in (".toml", ".json"):
        return _read(Path(style))
    choices = suggest(name, (DEFAULT, *style_names()))
    raise InputError(f"There is no style '{name[:80]}'. {choices} A style file's path also works.")


def style_text(values: Mapping[str, float | None]) -> str:
    """The TOML of a style file."""
    lines = [
        f"{name} = {'auto' if value is None else value!r}"
        for name, value in check_parameters(values).items()
    ]
    return "\n".join([f"version = {VERSION}", "", "[parameters]", *lines, ""])


@cache
def _built_in(name: str) -> dict[str, float | None]:
    return _read(PRESETS / "styles" / f"{name}.toml")


def _read(path: Path) -> dict[str, float | None]:
    document = {key.strip().casefold(): value for key, value in read_document(path).items()}
    known = ("version", "parameters")
    problems = [
        f"there is no key '{key[:80]}'. {suggest(key, known)}"
        for key in document
        if key not in known
    ]
    problems += version_problems(document.get("version"), VERSION)
    try:
        values = check_parameters(document.get("parameters", {}))
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*(f"Style {path.name}: {problem}" for problem in problems))
    return values
