"""Reads the TOML and JSON files that people type, however their editor saved them."""

import codecs
import json
import tomllib
from pathlib import Path
from typing import Any

from .errors import InputError

PRESETS = Path(__file__).resolve().parents[1] / "presets"
MOST_BYTES = 16_000_000
MOST_NESTING = 16


def read_document(path: Path) -> dict[str, Any]:
    """The top table of a TOML or JSON file."""
    text = _read_text(path)
    suffix = path.suffix.lower()
    is_json = suffix == ".json" or (suffix != ".toml" and text.lstrip().startswith("{"))
    too_deep = InputError(f"{path.name} nests more than {MOST_NESTING} levels deep. Flatten it.")
    try:
        document = json.loads(text, object_pairs_hook=_unique) if is_json else tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        curly = any(quote in text for quote in "\u201c\u201d\u2018\u2019")
        remedy = "Replace its curly quotes with straight ones." if curly else "Correct that place."
        language = "JSON" if is_json else "TOML"
        raise InputError(f"{path.name} is not valid {language}: {error}. {remedy}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path.name} holds no table of keys. Put its contents in {{ }}.")
    if _too_deep(document):
        raise too_deep
    return document


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}. Check the path.") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"{path.name} is over {MOST_BYTES // 10**6} MB. Split it into several.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path.name} is not UTF-8 on line {line}. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
