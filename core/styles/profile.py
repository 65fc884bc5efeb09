"""The numbers that shape a gait, for a walk, a jog and a sprint. Parameters scale them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..arrays import Floats
from ..documents import PRESETS, read_document
from ..errors import InputError, suggest
from .tables import SIDE_NAMES, by_side, folded_table, read_numbers

GAITS = ("walk", "jog", "sprint")
_LIMITS = {
    "step_time": (0.5, 1.5),
    "stance_offset": (-0.45, 0.3),
    "lead_gain": (-0.5, 2.5),
    "heel_lift_gain": (0.0, 4.0),
    "rebound": (0.0, 20.0),
    "stagger": (0.0, 0.6),
    "stance_dip": (-0.1, 0.2),
    "heel_raise": (0.0, 50.0),
    "swing_out": (-0.1, 0.4),
    "width_gain": (-1.0, 4.0),
    "toe_out": (-40.0, 60.0),
    "heel_rise_time": (0.1, 4.0),
    "swing_fold": (5.0, 140.0),
    "swing_open": (0.0, 90.0),
    "swing_fold_at": (0.1, 0.7),
    "swing_open_at": (0.75, 0.98),
    "swing_hang_at": (0.05, 0.8),
}
"""Past these, steps fall out of order or a spline's knots do."""


@dataclass(frozen=True, eq=False)
class GaitProfile:
    """`presets/gaits/default.toml` says what each number means."""

    values: Mapping[str, Floats]
    """(3,) by gait, or for a limb (2, 3): left and right."""

    def changed(self, document: Any) -> "GaitProfile":
        """With the numbers of a style's `gait` table. A side that is not named stays as it is."""
        values = dict(self.values)
        problems: list[str] = []
        for name, entry in folded_table("gait", document).items():
            try:
                if name not in values:
                    raise InputError(f"A gait has no '{name[:80]}'. {suggest(name, values)}")
                values[name] = _read_entry(name, entry, values[name], limits_of(name))
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        return GaitProfile(values)

    def limited(self) -> "GaitProfile":
        """With every number within the limits that `changed` accepts."""
        return GaitProfile({name: v.clip(*limits_of(name)) for name, v in self.values.items()})

    def document(self) -> dict[str, Any]:
        """What `changed` needs to make this profile of the default one."""
        default = default_profile().values
        return {
            name: by_side(value.round(4)) if value.ndim == 2 else value.round(4).tolist()
            for name, value in self.values.items()
            if np.abs(value - default[name]).max() > 5e-5
        }


def limits_of(name: str) -> tuple[float, float]:
    """The least and the most of an entry: a few times any size that the default has."""
    most = max(4 * float(np.abs(default_profile().values[name]).max()), 3.0)
    return _LIMITS.get(name, (-most, most))


def _read_entry(name: str, entry: Any, before: Floats, limits: tuple[float, float]) -> Floats:
    def row(given: Any) -> Floats:
        if isinstance(given, Mapping) or (isinstance(given, list) and len(given) != len(GAITS)):
            sides = ", or a table of left and right" if before.ndim == 2 else ""
            raise InputError(f"Give {name} as one number, a list for {', '.join(GAITS)}{sides}.")
        return read_numbers(name, given, *limits)

    values = before.copy()
    if before.ndim == 2 and isinstance(entry, Mapping):
        for side, given in folded_table(name, entry, SIDE_NAMES).items():
            values[SIDE_NAMES.index(side)] = row(given)
    else:
        values[:] = row(entry)
    return values


def profile_change(table: Mapping[str, Any]) -> GaitProfile:
    """A profile to add to another, from a `gait` table of differences."""
    values = {name: 0 * value for name, value in default_profile().values.items()}
    for name, entry in table.items():
        values[name] = _read_entry(name, entry, values[name], (-1e3, 1e3))
    return GaitProfile(values)


@cache
def default_profile() -> GaitProfile:
    document = read_document(PRESETS / "gaits" / "default.toml")
    return GaitProfile({
        name: _read_entry(name, entry, np.zeros(shape), (-1e3, 1e3))
        for group, shape in (("body", (3,)), ("limbs", (2, 3)))
        for name, entry in document[group].items()
    })  # fmt: skip
