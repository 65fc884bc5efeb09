"""The value of every parameter at every tick, in the solver's units."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from ..arrays import Floats
from ..beats import Style
from ..body import Body
from ..parameters import (
    CONTROLS,
    PARAMETERS,
    canonical_name,
    check_controls,
    check_parameters,
    with_controls,
)
from ..shot import Shot
from ..styles import load_style
from .signals import ease
from .space import Space

Params: TypeAlias = SimpleNamespace
"""Parameters by name, with angles in radians: floats, or arrays over ticks where they change."""

_SIZE_POWER = {"length": 1.0, "speed": 0.5, "time": 0.5, "rate": -0.5, "spin": -1.0, "none": 0.0}
_DEFAULTS = {name: entry.default for name, entry in PARAMETERS.items()}
_MISMATCH = 6.0
"""The most by which parameters may be scaled for another size than the body's own."""


def pick(value: Any, index: Floats | int) -> Any:
    """A parameter at some samples, whether or not it changes."""
    return value if isinstance(value, float) else value[index]


@dataclass(frozen=True)
class _Look:
    """A style with the user's own values over it, from some tick on."""

    preset: str | None
    parameters: Mapping[str, float | None]
    controls: Mapping[str, float]
    start: int = -(10**9)
    ticks: int = 1


class Tuning:
    """A shot's style, parameters, controls and keyframes, and the changes that beats make."""

    def __init__(self, shot: Shot, body: Body, space: Space) -> None:
        mismatch = (shot.body_scale or space.size) / space.size
        mismatch = min(max(mismatch, 1 / _MISMATCH), _MISMATCH)
        by_time = mismatch if shot.speed_scale else min(max(1 / space.size, 1 / 36), 36)
        self._factors = {
            name: (mismatch if entry.scaling == "length" else by_time) ** _SIZE_POWER[entry.scaling]
            * (math.pi / 180 if entry.unit.startswith("deg") else 1.0)
            for name, entry in PARAMETERS.items()
        }
        hips = body.length("thigh.L", "thigh.R")
        self._own_width = max(0.8 * hips, 1.08 * body.foot_width, 0.115) / mismatch
        self._keys = {
            canonical_name(name): np.array(sorted((space.tick_at(f), v) for f, v in keys)).T
            for name, keys in shot.keyframes.items()
            if len(keys)
        }
        first = _Look(shot.preset, check_parameters(shot.parameters), check_controls(shot.controls))
        self.changes = [(first, self._values(first))]
        self._steady: tuple[object, Params] | None = None

    def change(self, beat: Style, start: int, ticks: int) -> None:
        """Blend to a style beat's values. The user's own values stay over a new style."""
        before = self.changes[-1][0]
        look = replace(
            before,
            preset=beat.preset or before.preset,
            parameters={**before.parameters, **check_parameters(beat.parameters)},
            controls={**before.controls, **check_controls(beat.controls)},
            start=start,
            ticks=max(ticks, 20),
        )
        self.changes.append((look, self._values(look)))

    @property
    def keyed(self) -> bool:
        return bool(self._keys)

    def at(self, tick: float) -> Params:
        """Plain floats for one tick."""
        params = self.over(np.array([tick]))
        if self._steady and params is self._steady[1]:
            return params
        return Params(**{name: float(np.ravel(v)[0]) for name, v in vars(params).items()})

    def over(self, ticks: Floats) -> Params:
        """The parameters over rising ticks."""
        live = [change for change in self.changes if change[0].start < ticks[-1]]
        while len(live) > 1 and live[1][0].start + live[1][0].ticks <= ticks[0]:
            del live[0]
        if len(live) == 1 and not self._keys:
            if self._steady is None or self._steady[0] is not live[0][1]:
                self._steady = (live[0][1], self._finished(dict(live[0][1])))
            return self._steady[1]
        values: dict[str, Any] = dict(live[0][1])
        for look, later in live[1:]:
            share = ease(ticks, look.start, look.start + look.ticks)
            for name, value in later.items():
                if np.ndim(values[name]) or value != values[name]:
                    values[name] = values[name] + (value - values[name]) * share
        for name, (times, keyed) in self._keys.items():
            values[name] = np.interp(ticks, times, keyed)
        return self._finished(values)

    def _values(self, look: _Look) -> dict[str, float]:
        given = _DEFAULTS | (load_style(look.preset) if look.preset else {}) | dict(look.parameters)
        values = {name: self._own_width if v is None else v for name, v in given.items()}
        return values | dict.fromkeys(CONTROLS, 0.0) | dict(look.controls)

    def _finished(self, values: dict[str, Any]) -> Params:
        """Apply the controls, then convert."""
        values = with_controls(values, values)
        return Params(**{name: values[name] * factor for name, factor in self._factors.items()})
