"""Reads the TOML and JSON files that people type, however their editor saved them."""

import io
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from .errors import InputError

PRESETS = Path(__file__).resolve().parents[1] / "presets"
MOST_BYTES = 8_000_000
MOST_NESTING = 16
_KEY = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?m)(?:^|[{{,\[])(?:{_KEY}\.){{{2 * MOST_NESTING}}}")
"""A dotted key that nests too deep. Parsing one takes time by the square of its length."""
_LONG_NUMBER = re.compile(r"\b0[xob][0-9a-fA-F_]{1000}")
"""Python refuses to read such a decimal, but reads these and then refuses to print them."""
_SLIPS = (
    (r"^```", "Remove the lines of ``` round it."),
    (r"[\u201c\u201d]|[=:,\[] *[\u2018\u2019]", "Replace its curly quotes with straight ones."),
    (r"\xa0", "Replace its no-break spaces with plain ones."),
    (r'\\[^"\\]', "In a path, write / and not a backslash."),
    (r'(=|":) *-?\d+,\d', "Write numbers with a decimal point."),
    (r"(^|\s)//", "Remove the // comments: TOML's start with #, and JSON has none."),
    (
        r"^\s*[\]}]|,\s*[\]}]|,\s*$",
        "Check for a missing comma, or a comma before a closing bracket.",
    ),
)
"""What often keeps a typed line from parsing, and the remedy."""


def read_document(path: Path) -> dict[str, Any]:
    """The top table of a TOML or JSON file."""
    return parse_document(_read_text(path), path.name)


def parse_document(text: str, name: str) -> dict[str, Any]:
    """The top table of a text. Its name is for messages, and its suffix tells the language."""
    suffix = Path(name).suffix.lower()
    is_json = suffix == ".json" or (suffix != ".toml" and text.lstrip().startswith("{"))
    too_deep = InputError(f"{name} nests more than {MOST_NESTING} levels deep. Flatten it.")
    if not is_json and _LONG_KEY.search(text):
        raise too_deep
    if not is_json and _LONG_NUMBER.search(text):
        raise InputError(f"{name} holds a number of over 1,000 digits. Correct it.")
    try:
        document = json.loads(text, object_pairs_hook=_unique) if is_json else tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        remedy = _remedy(text, str(error))
        language = "JSON" if is_json else "TOML"
        raise InputError(f"{name} is not valid {language}: {error}. {remedy}") from None
    if not isinstance(document, dict):
        raise InputError(f"{name} holds no table of keys. Put its contents in {{ }}.")
    if _too_deep(document):
        raise too_deep
    return document


def version_problems(version: Any, known: int) -> list[str]:
    """What is wrong with a preset file's `version`, as clauses to follow the file's name."""
    if isinstance(version, int) and version > known:
        return ["it was saved by a newer Gaitsmith. Update Gaitsmith to use it."]
    if version != known:
        return [f"its version is missing or wrong. Start it with version = {known}."]
    return []


def _remedy(text: str, error: str) -> str:
    """Judged by the line that the parser names, near where it stopped."""
    if not text.strip():
        return "It is empty. Fill it in."
    line = ""
    if place := re.search(r"line (\d+),? column (\d+)", error):
        number, column = int(place[1]), int(place[2])
        line = "".join(text.split("\n")[number - 1 : number])[max(0, column - 80) : column + 80]
    return next((say for sign, say in _SLIPS if re.search(sign, line)), "Correct that place.")


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}. Check the path.") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"{path.name} is over {MOST_BYTES // 10**6} MB. Split it into several.")
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path.name} is not UTF-8 on line {line}. Save it as UTF-8.") from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key '{key}' stands twice in one table")
        table[key] = value
    return table


def _too_deep(document: dict[str, Any]) -> bool:
    level: list[Any] = [document]
    for _ in range(MOST_NESTING):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
    return bool(level)
