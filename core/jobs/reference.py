"""The reference of parameters, controls, styles and beats, made from their declarations."""

import inspect
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, Field, dataclass, fields
from typing import Any

from ..beats import BEATS, Beat, Key
from ..parameters import CONTROLS, GROUPS, PARAMETERS, Control, Parameter
from ..styles import load_style, style_names

_KINDS = {
    "flag": "true or false",
    "point": "[x, y, z]",
    "points": "list of [x, y, z]",
    "offset": "[left, ahead]",
    "object": "an object's name",
    "clip": "an action's name or a file",
    "text": "a name",
    "style": "a style's name or file",
    "parameters": "table of parameters",
    "controls": "table of controls",
}


@dataclass(frozen=True)
class _Section:
    depth: int
    title: str
    text: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    """Each starts with a name and ends with its description."""


def reference_markdown() -> str:
    """The page `docs/parameters.md`."""
    blocks = ["<!-- Made by `gaitsmith parameters --markdown`. Edit the declarations instead. -->"]
    for section in _sections():
        blocks += [f"{'#' * section.depth} {section.title}", textwrap.fill(section.text, 100)]
        if section.rows:
            rows = [(f"`{name}`", *cells) for name, *cells in section.rows]
            table = [section.columns, ("---",) * len(section.columns), *rows]
            blocks.append("\n".join(f"| {' | '.join(row)} |" for row in table))
    return "\n\n".join(filter(None, blocks)) + "\n"


def reference_text() -> str:
    """The same for a terminal."""
    lines = []
    for section in _sections():
        lines += ["", section.title.upper() if section.depth < 3 else section.title]
        lines += textwrap.wrap(section.text.replace("`", ""), 100)
        for name, *facts, description in section.rows:
            pairs = zip(section.columns[1:], facts, strict=False)
            said = "; ".join(f"{column.lower()} {fact}" for column, fact in pairs if fact)
            lines.append(f"  {name}{': ' * bool(said)}{said}")
            lines += [f"      {line}" for line in textwrap.wrap(description, 94)]
    return "\n".join(lines[1:]) + "\n"


def _sections() -> Iterator[_Section]:
    yield _Section(1, "Reference", "What a character's `parameters`, `controls`, `preset` and "
                   "`beats` take, in a job and in the sidebar.")  # fmt: skip
    yield _Section(
        2,
        "Parameters",
        "Values are for a body 1.83 m tall. On a body s times that size, a length is multiplied "
        "by s, a speed or time by the root of s, a rate by one over the root of s, and a spin by "
        "one over s. Names may also be written in camelCase.",
    )
    for group in GROUPS:
        rows = tuple(_parameter(entry) for entry in PARAMETERS.values() if entry.group == group)
        columns = ("Name", "Default", "Range", "Scaled as", "Meaning")
        yield _Section(3, group.replace("_", " ").capitalize(), "", columns, rows)
    yield _Section(
        2,
        "Controls",
        "Each goes from -1 to 1, does nothing at 0, and moves several parameters together.",
        ("Name", "Moves", "Meaning"),
        tuple(map(_control, CONTROLS.values())),
    )
    yield _Section(
        2,
        "Styles",
        "A style changes some parameters and leaves the others at their defaults.",
        ("Name", "Changes"),
        tuple((name, _changes(load_style(name))) for name in style_names()),
    )
    yield _Section(2, "Beats", "A beat is a table whose `do` is one of these names.")
    yield from (_beat(name, kind) for name, kind in BEATS.items())


def _parameter(entry: Parameter) -> tuple[str, ...]:
    default = "auto" if entry.default is None else f"{entry.default:g}"
    scaling = "" if entry.scaling == "none" else entry.scaling
    return entry.name, default, _range(entry), scaling, entry.help


def _range(entry: Parameter | Key) -> str:
    return f"{entry.low:.10g} to {entry.high:.10g} {entry.unit}".strip()


def _control(control: Control) -> tuple[str, ...]:
    return control.name, ", ".join({**control.times, **control.plus}), control.help


def _changes(values: Mapping[str, float | None]) -> str:
    return ", ".join(f"{name} {'auto' if v is None else f'{v:g}'}" for name, v in values.items())


def _beat(name: str, kind: type[Beat]) -> _Section:
    rows = tuple(map(_key, sorted(fields(kind), key=lambda entry: entry.kw_only is True)))
    text = (inspect.getdoc(kind) or "").replace("\n", " ")
    return _Section(3, name, text, ("Key", "Default", "Takes", "Meaning"), rows)


def _key(entry: Field[Any]) -> tuple[str, ...]:
    key: Key = entry.metadata["key"]
    default = ""
    if entry.default is MISSING and entry.default_factory is MISSING:
        default = "required"
    elif isinstance(entry.default, bool | str):
        default = str(entry.default).lower()
    elif isinstance(entry.default, int | float):
        default = f"{entry.default:g}"
    takes = ", ".join(key.choices) or _KINDS.get(key.kind) or _range(key)
    return entry.name, default, takes, key.help
