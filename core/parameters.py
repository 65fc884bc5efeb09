"""The locomotion parameters and the plain controls over them, as declared in `presets/`."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from .documents import PRESETS, read_document
from .errors import InputError, suggest

_SCALING_BY_UNIT = {"m": "length", "m/s": "speed", "s": "time"} | dict.fromkeys(
    ("steps/s", "1/s", "deg/s", "rad/s", "Hz"), "rate"
)


@dataclass(frozen=True)
class Parameter:
    """One parameter, in the units of a job."""

    name: str
    default: float | None
    """None where it is taken from the rig."""
    low: float
    high: float
    unit: str
    scaling: str
    """How it follows the body's size s: length (s), speed and time (√s), rate (1/√s),
    spin (1/s) or none."""
    group: str
    label: str
    help: str


@dataclass(frozen=True)
class Control:
    """A dial from -1 to 1 that moves several parameters together."""

    name: str
    label: str
    help: str
    times: Mapping[str, float] = field(default_factory=dict)
    plus: Mapping[str, float] = field(default_factory=dict)
    gait: Mapping[str, Any] = field(default_factory=dict)
    """What it adds to the gait profile."""
    opposite: Mapping[str, Any] = field(default_factory=dict)
    """Where its sign picks a side: what it adds at -1. Parameters then move alike both ways."""


def _label(name: str) -> str:
    return name.replace("_", " ").title()


def _declare(group: str, name: str, entry: dict[str, Any]) -> Parameter:
    unit = entry.get("unit", "")
    default = float(entry["default"]) if "default" in entry else None
    low, high = map(float, entry["range"])
    scaling = entry.get("scaling", _SCALING_BY_UNIT.get(unit, "none"))
    return Parameter(name, default, low, high, unit, scaling, group, _label(name), entry["help"])


PARAMETERS: dict[str, Parameter] = {
    name: _declare(group, name, entry)
    for group, entries in read_document(PRESETS / "parameters.toml").items()
    for name, entry in entries.items()
}
GROUPS: tuple[str, ...] = tuple(dict.fromkeys(entry.group for entry in PARAMETERS.values()))
CONTROLS: dict[str, Control] = {
    name: Control(name, _label(name), **entry)
    for name, entry in read_document(PRESETS / "controls.toml").items()
}


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


_BY_LETTERS = {_squeezed(name): name for name in (*PARAMETERS, *CONTROLS)}


def canonical_name(name: str) -> str:
    """The snake_case of a parameter or control in any letter case; other names stay as given."""
    return _BY_LETTERS.get(_squeezed(name), name)


def with_controls(values: Mapping[str, Any], controls: Mapping[str, Any]) -> dict[str, Any]:
    """All the parameters with the plain controls applied. Values may be arrays over time."""
    result = dict(values)
    for name, control in CONTROLS.items():
        amount = controls.get(name, 0)
        if np.ndim(amount) == 0 and amount == 0:
            continue
        amount = abs(amount) if control.opposite else amount
        moved = {key: result[key] * factor**amount for key, factor in control.times.items()}
        moved |= {key: result[key] + gain * amount for key, gain in control.plus.items()}
        for key, value in moved.items():
            kept = np.clip(value, PARAMETERS[key].low, PARAMETERS[key].high)
            result[key] = kept if np.ndim(kept) else float(kept)
    return result


def number_problem(name: str, value: object, low: float, high: float, unit: str = "") -> str | None:
    """What is wrong with a value that should be a number in a range, if anything."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    # NaN fails both comparisons, and a huge integer is compared without becoming a float.
    if is_number and low <= value <= high:  # type: ignore[operator]
        return None
    shown = repr(value)[:40] if not isinstance(value, int) or abs(value) < 1e30 else "huge"
    limits = (
        f"from {low:g} to {high:g} {unit}".rstrip() if math.isfinite(high) else "that is finite"
    )
    quotes = ", without quotes" * isinstance(value, str)
    return f"{name} is {shown}. Give a number {limits}{quotes}."


def check_parameters(values: Mapping[str, Any]) -> dict[str, float | None]:
    """The values under their canonical names, or an InputError listing all that is wrong."""
    named, problems = _renamed(values, PARAMETERS, "parameter")
    clean: dict[str, float | None] = {}
    for name, value in named.items():
        entry = PARAMETERS[name]
        if entry.default is None and _is_auto(value):
            clean[name] = None
        elif problem := number_problem(name, value, entry.low, entry.high, entry.unit):
            problems.append(problem)
        else:
            clean[name] = float(value)
    if problems:
        raise InputError(*problems)
    return clean


def _is_auto(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().casefold() == "auto")


def check_controls(values: Mapping[str, Any]) -> dict[str, float]:
    """As `check_parameters`, for the plain controls."""
    named, problems = _renamed(values, CONTROLS, "control")
    problems += filter(None, (number_problem(name, value, -1, 1) for name, value in named.items()))
    if problems:
        raise InputError(*problems)
    return {name: float(value) for name, value in named.items()}


def _renamed(
    values: Mapping[str, Any], known: Iterable[str], kind: str
) -> tuple[dict[str, Any], list[str]]:
    if not isinstance(values, Mapping):
        raise InputError(f"The {kind}s are not a table. Write them as {{ name = value }}.")
    named: dict[str, Any] = {}
    problems = []
    for given, value in values.items():
        name = canonical_name(str(given))
        if name not in known:
            problems.append(f"There is no {kind} '{name[:80]}'. {suggest(name, known)}")
        elif name in named:
            problems.append(f"The {kind} {name} is given twice. Remove one.")
        else:
            named[name] = value
    return named, problems
