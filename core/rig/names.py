"""What a bone's name suggests. The conventions are data, in presets/skeletons."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from .roles import part_of

FOLDER = Path(__file__).parents[2] / "presets" / "skeletons"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[左右]|[^\W\d_A-Za-z左右]+")


@dataclass(frozen=True)
class Hint:
    """A reading of one name."""

    key: str
    """The name without side, prefix, digits or punctuation."""
    side: str | None
    parts: frozenset[str]
    """What some family calls by this name."""
    kinds: frozenset[str]
    """Which lists of words.toml it draws on: `decoys`, `tips`, `twists`, `thumbs` and so on."""


@lru_cache(maxsize=8192)
def hint(name: str) -> Hint:
    """Read a bone's name."""
    key, words = _split(name)
    kinds = {
        kind
        for kind, listed in _words().items()
        # Japanese puts no marks between words.
        if any(word in words if word.isascii() else word in "".join(words) for word in listed)
    }
    side = "L" if "left" in kinds else "R" if "right" in kinds else None
    parts = frozenset(_parts().get(key, ()))
    return Hint(key, side, parts, frozenset(kinds - {"tips", "decoys"} if parts else kinds))


def hints(names: Sequence[str]) -> list[Hint]:
    """Read a skeleton's names, less any prefix that most share, such as the character's name."""
    ordered = sorted(names)
    early, late = ordered[len(names) // 10], ordered[-1 - len(names) // 10]
    shared = next(early[:n] for n in range(len(early), -1, -1) if late.startswith(early[:n]))
    prefix = re.sub(r"[^\W_]*$", "", shared)
    return [hint(name.removeprefix(prefix)) for name in names]


def family(names: Sequence[str], roles: Mapping[str, str]) -> str | None:
    """The label of the convention that these bones follow best, if any."""

    def fit(table: dict[str, Any]) -> float:
        keys = {part: {_split(n)[0] for n in listed} for part, listed in table["parts"].items()}
        named = sum(hint(bone).key in keys.get(part_of(r), ()) for r, bone in roles.items())
        marked = any(mark in name for mark in table["marks"] for name in names)
        return named / len(roles) + 0.2 * marked

    best = max(_families(), key=fit)
    return str(best["label"]) if fit(best) > 0.7 else None


@cache
def preset(name: str) -> dict[str, Any]:
    """One file of conventions."""
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def marked_role(name: str) -> str | None:
    """The joint that an engine expects a bone of this name to stay on."""
    bare = re.split("[:|]", name)[-1].casefold()
    return next((it["markers"][bare] for it in _families() if bare in it.get("markers", ())), None)


def _split(name: str) -> tuple[str, list[str]]:
    bare = re.split("[:|]", unicodedata.normalize("NFKC", name))[-1]
    words = [word.casefold() for word in _WORD.findall(bare)]
    dropped = {*_words()["left"], *_words()["right"], *_words()["noise"]}
    return "".join(word for word in words if word not in dropped), words


@cache
def _words() -> dict[str, list[str]]:
    return {kind: words for kind, words in preset("words").items() if kind != "version"}


@cache
def _families() -> list[dict[str, Any]]:
    return [preset(path.stem) for path in sorted(FOLDER.glob("*.toml")) if path.stem != "words"]


@cache
def _parts() -> dict[str, set[str]]:
    parts: dict[str, set[str]] = {}
    for table in _families():
        for part, names in table["parts"].items():
            for name in names:
                parts.setdefault(_split(name)[0], set()).add(part)
    return parts
