"""The solver's options, each declared once: panels, jobs, presets and checks derive from here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeAlias

from ..arrays import Point
from ..errors import InputError, suggest

Value: TypeAlias = float | int | Point


def _option(default: Value, low: float, high: float, label: str, text: str) -> Any:
    return field(default=default, metadata={"low": low, "high": high, "label": label, "help": text})


@dataclass(frozen=True)
class HairOptions:
    """How hair behaves, in metres and seconds. Colliders come with the `Track`."""

    local_stiffness: float = _option(
        0.9, 0, 1, "Stiffness", "Resistance to bending away from the groomed curl; 0 is a chain"
    )
    damping: float = _option(
        0.08, 0, 1, "Damping", "Air drag: swings die sooner, and wind and travel pull harder"
    )
    vsp_coeff: float = _option(
        0.8, 0, 1, "Carry", "Share of the root's motion that carries the hair along; 1 has no lag"
    )
    friction: float = _option(0.2, 0, 1, "Friction", "Grip of hair that slides over a collider")
    thickness: float = _option(
        0.004, 0.001, 1, "Thickness", "Distance that hair keeps from colliders, in metres"
    )
    keep_groom: float = _option(
        1.0, 0, 1, "Keep Groom", "At 1 the groom already shows its sag; at 0 it droops further"
    )
    volume: float = _option(
        1.0, 0, 1, "Volume", "How far neighbouring strands keep their groomed spacing; 0 frees them"
    )
    wind: Point = _option(  # noqa: RUF009 - a field, not a shared default
        (0.0, 0.0, 0.0), -100, 100, "Wind", "Velocity of the air in m/s, besides wind fields"
    )
    wind_fields: float = _option(
        1.0, 0, 100, "Wind Fields", "Air speed in m/s for each unit of a wind field's strength"
    )
    gusts: float = _option(0.5, 0, 2, "Gusts", "How much the wind varies, as a share of its speed")
    global_stiffness: float = _option(
        0.0, 0, 1, "Hair Hold", "Pull towards the groomed place, within the hold range; 1 pins it"
    )
    global_range: float = _option(
        0.0, 0, 1, "Hold Range", "Share of each strand, from the root, that is held"
    )
    gravity: Point = _option(  # noqa: RUF009
        (0.0, 0.0, -9.8), -1000, 1000, "Gravity", "Acceleration in m/s²"
    )
    ftl_damping: float = _option(
        0.7, 0, 1, "Tip Weight", "Share of its pull that hair hands back rootwards; 0 whips"
    )
    vsp_accel_threshold: float = _option(
        50.0, 0, 1e6, "Shock Limit", "Root acceleration in m/s² past which hair is carried whole"
    )
    max_speed_factor: float = _option(
        4.0, 0.01, 1000, "Speed Limit", "Segment lengths that a point may coast in one substep"
    )
    substeps: int = _option(
        1, 1, 8, "Substeps", "Steps in each sixtieth of a second; more keep fast motion livelier"
    )
    local_iterations: int = _option(
        2, 1, 8, "Iterations", "Passes over shape and contact in each substep; more are more exact"
    )
    preroll: float = _option(
        1.0, 0, 30, "Pre-roll", "Seconds for which hair settles before the first frame"
    )

    def changed(self, values: Mapping[str, Any]) -> "HairOptions":
        """A copy with some options replaced; InputError for wrong names or values."""
        clean: dict[str, Any] = check_options(values)
        return replace(self, **clean)


@dataclass(frozen=True)
class Option:
    """What is declared about one option. A vector's range holds for each component."""

    default: Any
    low: float
    high: float
    label: str
    help: str


OPTIONS = {each.name: Option(each.default, **each.metadata) for each in fields(HairOptions)}


def snake_case(name: str) -> str:
    """A key as it is declared, from camelCase or any letter case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", str(name).strip()).lower()


def check_options(values: Mapping[str, Any]) -> dict[str, Value]:
    """The values under their declared names; InputError lists all that are wrong."""
    clean: dict[str, Value] = {}
    problems = []
    for key, value in values.items():
        name = snake_case(key)
        if name not in OPTIONS:
            problems.append(f"There is no hair option '{key}'. {suggest(name, OPTIONS)}")
        elif name in clean:
            problems.append(f"'{name}' is given twice. Keep one.")
        elif (checked := _checked(OPTIONS[name], value)) is None:
            problems.append(f"'{key}' is {value!r:.60}. Give {_wanted(OPTIONS[name])}.")
        else:
            clean[name] = checked
    if problems:
        raise InputError(*problems)
    return clean


def _checked(option: Option, value: Any) -> Value | None:
    def fits(number: Any) -> bool:
        real = isinstance(number, int | float) and not isinstance(number, bool)
        # The slack lets a limit come back from Blender's 32-bit properties.
        return real and option.low - 1e-6 * abs(option.low) <= number <= option.high

    if isinstance(option.default, tuple):
        if isinstance(value, list | tuple) and len(value) == 3 and all(map(fits, value)):
            return (float(value[0]), float(value[1]), float(value[2]))
        return None
    if not fits(value):
        return None
    if isinstance(option.default, int):
        return int(value) if value == int(value) else None
    return float(value)


def _wanted(option: Option) -> str:
    kinds = {tuple: "three numbers", int: "a whole number", float: "a number"}
    return f"{kinds[type(option.default)]} from {option.low:g} to {option.high:g}"
