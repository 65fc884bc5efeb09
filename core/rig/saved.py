"""Mappings as files, for reuse on other characters with the same bones."""

import json
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..documents import read_document
from ..errors import InputError, suggest
from .roles import ROLES, canonical_role, in_order, is_role

VERSION = 1


def mapping_text(roles: Mapping[str, str], suffix: str = ".toml") -> str:
    """A mapping file in TOML, or in JSON for that suffix. An empty name leaves its role out."""
    if suffix.casefold() == ".json":
        document = {"version": VERSION, "roles": {role: roles[role] for role in in_order(roles)}}
        return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
    # JSON's escapes are TOML's too, but for the delete character.
    rows = [f'"{role}" = {json.dumps(roles[role], ensure_ascii=False)}' for role in in_order(roles)]
    return "\n".join([f"version = {VERSION}", "", "[roles]", *rows, ""]).replace("\x7f", "\\u007f")


def load_mapping(path: Path) -> dict[str, str]:
    """Bone names by role, from a TOML or JSON file."""
    document = {key.strip().casefold(): value for key, value in read_document(path).items()}
    version, table = document.pop("version", None), document.pop("roles", None)
    if type(version) in (int, float) and version > VERSION:
        raise InputError(f"{path.name} was saved by a newer Gaitsmith. Update Gaitsmith.")
    problems = [f"'{key}' is no key. {suggest(key, ['version', 'roles'])}" for key in document]
    if type(version) not in (int, float) or version not in range(1, VERSION + 1):
        problems.append(f"It has no version number. Start it with version = {VERSION}, unquoted.")
    if not isinstance(table, dict):
        problems.append("It has no table of roles. List the bones under [roles].")
    roles: dict[str, str] = {}
    for key, name in _flat(table if isinstance(table, dict) else {}):
        if not is_role(role := canonical_role(key)):
            problems.append(f"'{key}' is no role. {suggest(key, [*ROLES, 'spine.0', 'neck.0'])}")
        elif not isinstance(name, str):
            problems.append(f"The bone for {role} is not text. Put its name in quotes.")
        elif roles.setdefault(role, name) != name:
            problems.append(f"{role} is given twice. Remove one.")
    if problems:
        raise InputError(*(f"{path.name}: {problem}" for problem in problems))
    return roles


def find_bone(name: str, names: tuple[str, ...]) -> str | None:
    """The one bone that a typed name means, whatever its case or the encoding of its accents."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFC", text).strip().casefold()

    alike = [name] if name in names else [bone for bone in names if plain(bone) == plain(name)]
    return alike[0] if len(alike) == 1 else None


def _flat(table: dict[str, Any]) -> list[tuple[str, Any]]:
    """TOML reads an unquoted `thigh.L` as a table within a table."""
    pairs: list[tuple[str, Any]] = []
    for key, value in table.items():
        inner = value.items() if isinstance(value, dict) else ()
        pairs += [(f"{key}.{end}", name) for end, name in inner] or [(key, value)]
    return pairs
