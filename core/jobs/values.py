"""Reading typed values out of a document, noting every problem and where it is."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

from ..arrays import Point
from ..errors import InputError, suggest

MOST_PROBLEMS = 100
MOST_ITEMS = 100_000
MOST_TEXT = 4096


@dataclass(frozen=True)
class Place:
    """A key path in a document. All those of one document share one list of problems."""

    folder: Path
    """What relative paths start from."""
    steps: tuple[str, ...] = ()
    problems: list[str] = field(default_factory=list)
    invalid: set[tuple[str, ...]] = field(default_factory=set)
    """The key path of each value that was invalid, or whose key seems to be misspelt."""
    has_actions: bool = False
    """Whether the job opens a scene, whose actions a name may then mean."""

    def at(self, step: str) -> "Place":
        """The path of a key or item inside this one."""
        return replace(self, steps=(*self.steps, step))

    def report(self, *problems: str) -> None:
        """Record problems at this path. Raises RefusedError past MOST_PROBLEMS in all."""
        where = f"{', '.join(self.steps)}: " if self.steps else ""
        self.problems.extend(where + problem for problem in problems)
        if len(self.problems) > MOST_PROBLEMS:
            more = "There are more problems than these. Mend these first."
            raise RefusedError(*self.problems[:MOST_PROBLEMS], more)

    def read(self, reader: "Reader", value: Any) -> Any:
        """The value as `reader` gives it, or None with its problems noted."""
        try:
            return reader(value, self)
        except RefusedError:
            raise
        except InputError as error:
            self.invalid.add(self.steps)
            self.report(*error.problems)
            return None

    def raise_problems(self) -> None:
        """Raise all that has been found, if anything has."""
        if self.problems:
            raise InputError(*self.problems)


class RefusedError(InputError):
    """An error that stops the parsing at once: a limit is passed, or the version is newer."""


Reader: TypeAlias = Callable[[Any, Place], Any]


def shown(value: Any) -> str:
    """A wrong value, short enough for a message."""
    if isinstance(value, Mapping):
        return "a table"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    if isinstance(value, int) and abs(value) > 10**18:
        return "a huge number"
    text = {None: "null", True: "true", False: "false"}[value] if _is_word(value) else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _is_word(value: Any) -> bool:
    return value is None or isinstance(value, bool)


def folded(name: str) -> str:
    """A name without its letter case and word breaks: moveTo, Move-To and move_to are one."""
    return re.sub(r"[\s_-]", "", name).casefold()


def read_table(
    value: Any, place: Place, readers: Mapping[str, Reader], required: Iterable[str] = ()
) -> dict[str, Any]:
    """The keys that could be read. A null stands for a key left out."""
    if not isinstance(value, Mapping):
        raise InputError(f"Expected a table of keys and values, not {shown(value)}.")
    names = {folded(name): name for name in readers}
    found: dict[str, Any] = {}
    for key, item in value.items():
        name = key if key in readers else names.get(folded(str(key)))
        if name is None:
            meant = get_close_matches(str(key).casefold()[:80], readers, n=1)
            place.invalid.update(place.at(name).steps for name in meant)
            place.report(f"Unknown key {shown(key)}. {suggest(str(key), readers)}")
        elif name in found:
            place.report(f"'{name}' is given twice, once as {shown(key)}. Remove one.")
        elif item is not None:
            found[name] = place.at(name).read(readers[name], item)
    for name in required:
        if name not in found and place.at(name).steps not in place.invalid:
            place.report(f"'{name}' is missing. Add it.")
    return {name: item for name, item in found.items() if item is not None}


def listed(reader: Reader, noun: str = "", most: int = MOST_ITEMS) -> Reader:
    """A reader of lists. With a `noun`, its items are placed as 'beat 1', 'beat 2' and so on."""

    def read(value: Any, place: Place) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple):
            remedy = " In TOML, a list of tables has double brackets." * isinstance(value, Mapping)
            raise InputError(f"Expected a list in [ ], not {shown(value)}.{remedy}")
        if len(value) > most:
            place.report(f"There are {len(value):,}, and the limit is {most:,}. Use fewer.")
            raise RefusedError(*place.problems)
        if not noun:
            return tuple(reader(item, place) for item in value)
        owner = replace(place, steps=place.steps[:-1])
        items = (owner.at(f"{noun} {n}").read(reader, item) for n, item in enumerate(value, 1))
        return tuple(item for item in items if item is not None)

    return read


def number(low: float = -1e9, high: float = 1e9, unit: str = "") -> Reader:
    """A reader of finite numbers in a range."""

    def read(value: Any, _: Place) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            remedy = " Write it with a decimal point, and no quotes or unit."
            raise InputError(
                f"Expected a number, not {shown(value)}.{remedy * isinstance(value, str)}"
            )
        if not low <= value <= high:
            fault = "out of range" if abs(value) < math.inf else "not a finite number"
            limits = f"{low:.10g} to {high:.10g} {unit}".strip()
            raise InputError(f"{shown(value)} is {fault}. Use {limits}.")
        return float(value)

    return read


def integer(low: float, high: float) -> Reader:
    """A reader of whole numbers in a range; 24.0 is one."""
    in_range = number(low, high)

    def read(value: Any, place: Place) -> int:
        if not in_range(value, place).is_integer():
            raise InputError(f"Expected a whole number, not {shown(value)}.")
        return int(value)

    return read


def flag(value: Any, _: Place) -> bool:
    """Read true or false."""
    if not isinstance(value, bool):
        raise InputError(f"Expected true or false without quotes, not {shown(value)}.")
    return value


def text(value: Any, _: Place) -> str:
    """Read a name or a path."""
    if not isinstance(value, str):
        raise InputError(f"Expected text in quotes, not {shown(value)}.")
    if not value.strip():
        raise InputError("It is empty. Fill it in or remove the key.")
    if len(value) > MOST_TEXT:
        raise InputError(f"It is longer than {MOST_TEXT} characters. Shorten it.")
    if re.search("[\x00-\x1f\ud800-\udfff]", value):
        raise InputError(
            f"{shown(value)} holds a tab, line break or other control character. Remove it or, "
            "in a path, write / and not a backslash."
        )
    return value


def names(value: Any, place: Place) -> tuple[str, ...]:
    """Read a list of names, or one name."""
    return tuple(listed(text)([value] if isinstance(value, str) else value, place))


def choice(choices: Collection[str]) -> Reader:
    """A reader of one word out of a few."""
    words = {folded(word): word for word in choices}

    def read(value: Any, place: Place) -> str:
        word = words.get(folded(text(value, place)))
        if word is None:
            raise InputError(f"{shown(value)} is not a choice here. {suggest(value, choices)}")
        return word

    return read


def fixed(shape: str, readers: Sequence[Reader]) -> Reader:
    """A reader of lists of a fixed length, such as `[x, y, z]`."""

    def read(value: Any, place: Place) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple) or len(value) != len(readers):
            raise InputError(f"Expected {shape}, not {shown(value)}.")
        return tuple(reader(item, place) for reader, item in zip(readers, value, strict=True))

    return read


point: Callable[[Any, Place], Point] = fixed("three numbers, [x, y, z]", [number()] * 3)
