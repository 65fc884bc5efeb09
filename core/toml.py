"""Writing TOML, which the standard library only reads and Blender bundles no writer for."""

import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

_WIDTH = 100


def toml_text(table: Mapping[str, Any]) -> str:
    """A document. Its own tables become sections, and anything deeper is written inline."""
    blocks = [_pairs({key: item for key, item in table.items() if not _is_section(item)})]
    for key, item in table.items():
        if isinstance(item, Mapping):
            blocks.append(f"[{_key(key)}]\n{_pairs(item)}")
        elif _is_section(item):
            blocks += [f"[[{_key(key)}]]\n{_pairs(entry)}" for entry in item]
    return "\n".join(block for block in blocks if block)


def _is_section(value: Any) -> bool:
    return isinstance(value, Mapping) or _is_tables(value)


def _is_tables(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) and bool(value)
    return is_list and all(isinstance(item, Mapping) for item in value)


def _is_numbers(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, float) for item in value)


def _pairs(table: Mapping[str, Any]) -> str:
    return "".join(_pair(_key(key), item) for key, item in table.items() if item is not None)


def _pair(key: str, value: Any) -> str:
    line = f"{key} = {_value(value)}\n"
    if len(line) > _WIDTH and _is_numbers(value):
        rows = textwrap.wrap(_value(value)[1:-1] + ",", _WIDTH - 2, break_on_hyphens=False)
        return f"{key} = [\n" + "".join(f"  {row}\n" for row in rows) + "]\n"
    if _is_tables(value) or (len(line) > _WIDTH and isinstance(value, list | tuple)):
        return f"{key} = [\n" + "".join(f"  {_value(item)},\n" for item in value) + "]\n"
    if len(line) > _WIDTH and isinstance(value, Mapping):
        return "".join(_pair(f"{key}.{_key(name)}", item) for name, item in value.items())
    return line


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = [f"{_key(key)} = {_value(item)}" for key, item in value.items() if item is not None]
        return f"{{ {', '.join(pairs)} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, float):
        return repr(float(value))
    # JSON spells text, whole numbers and flags as TOML does, but leaves DEL unescaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
