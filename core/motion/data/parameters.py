"""The value of every parameter at every tick, in the solver's units."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from ...arrays import Floats
from ...beats import Style
from ...body import Body
from ...math.interpolation import smoothstep
from ...parameters import (
    CONTROLS,
    PARAMETERS,
    canonical_name,
    check_controls,
    check_parameters,
    with_controls,
)
from ...shot import Shot
from ...styles.profile import GaitProfile, default_profile
from ...styles.reading import read_style_data
from ...styles.record import StyleData, control_profile
from ...styles.stride import Stride
from ..environment.space import Space

Params: TypeAlias = SimpleNamespace
"""Parameters and controls by name, angles in radians: floats, or arrays where they change."""

_SIZE_POWER = {"length": 1.0, "speed": 0.5, "time": 0.5, "rate": -0.5, "spin": -1.0, "none": 0.0}
_DEFAULTS = {name: entry.default for name, entry in PARAMETERS.items()}
_SHAPING = tuple(name for name, control in CONTROLS.items() if control.gait)
_MISMATCH = 6.0
"""The most by which parameters may be scaled for another size than the body's own."""
_BOWED = 0.13
"""Metres by which the lean of a full crouch lowers the head."""
_DUCK_MARGIN = 0.25
"""The share added to the crouch that a ceiling calls for."""
_DEEPEST_CROUCH = 1.4
"""The deepest crouch under a ceiling, where 1 is a full `crouch` beat."""
_STEP_WIDTH = 0.8, 1.08, 0.115
"""The default step width is the largest of so many hip widths, foot widths and metres."""
_SHORTEST_BLEND = 20  # Ticks from one style to another.
_UNDER_LOAD = {
    "walk_speed": -0.9, "run_speed": -1.5, "acceleration": -1.2, "step_length": -0.7,
    "step_frequency": -0.2, "step_width": 0.8, "duty_factor": 0.15,
}  # fmt: skip
"""The logarithm of each parameter's factor, per body weight carried."""
_UNNOTICED = 0.02
"""The share of a body's weight under which a load leaves the gait as it is."""


def pick(value: Any, index: Floats | int) -> Any:
    """A parameter at some samples, whether or not it changes."""
    return value if isinstance(value, float) else value[index]


@dataclass(frozen=True)
class _StyleKey:
    """A style with the user's own values over it, from some tick on."""

    preset: str | None
    parameters: Mapping[str, float | None]
    controls: Mapping[str, float]
    start: int = -(10**9)
    ticks: int = 1
    load: float = 0.0
    """The share of its own weight that the body carries."""

    @cached_property
    def style(self) -> StyleData:
        return read_style_data(self.preset) if self.preset else StyleData()


class ParameterCurves:
    """A shot's style, parameters, controls and keyframes, and the changes that beats make."""

    def __init__(self, shot: Shot, body: Body, space: Space) -> None:
        mismatch = (shot.body_scale or space.size) / space.size
        mismatch = min(max(mismatch, 1 / _MISMATCH), _MISMATCH)
        most = _MISMATCH**2
        by_time = mismatch if shot.speed_scale else float(np.clip(1 / space.size, 1 / most, most))
        self._factors = {
            name: (mismatch if entry.scaling == "length" else by_time) ** _SIZE_POWER[entry.scaling]
            * (math.pi / 180 if entry.unit.startswith("deg") else 1.0)
            for name, entry in PARAMETERS.items()
        }
        widths = np.multiply(_STEP_WIDTH, (body.length("thigh.L", "thigh.R"), body.foot_width, 1))
        self._own_width = float(widths.max()) / mismatch
        self._keys = {
            canonical_name(name): np.array(sorted((space.tick_at(f), v) for f, v in keys)).T
            for name, keys in shot.keyframes.items()
            if len(keys)
        }
        first = _StyleKey(
            shot.preset, check_parameters(shot.parameters), check_controls(shot.controls)
        )
        self.changes = [(first, self._values(first))]
        self._steady: tuple[object, Params] | None = None

    def change(self, beat: Style, start: int, ticks: int) -> None:
        """Blend to a style beat's values. The user's own values stay over a new style."""
        before = self.changes[-1][0]
        key = replace(
            before,
            preset=beat.preset or before.preset,
            parameters={**before.parameters, **check_parameters(beat.parameters)},
            controls={**before.controls, **check_controls(beat.controls)},
            start=start,
            ticks=max(ticks, _SHORTEST_BLEND),
        )
        self.changes.append((key, self._values(key)))

    def burden(self, load: float, start: int, ticks: int) -> None:
        """Blend to the gait under a load, a share of the body's own weight."""
        before, load = self.changes[-1][0], load * (load > _UNNOTICED)
        if load != before.load:
            key = replace(before, load=load, start=start, ticks=max(ticks, _SHORTEST_BLEND))
            self.changes.append((key, self._values(key)))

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
        live = self._live(ticks)
        if len(live) == 1 and not self._keys:
            if self._steady is None or self._steady[0] is not live[0][1]:
                self._steady = (live[0][1], self._finished(dict(live[0][1])))
            return self._steady[1]
        values: dict[str, Any] = dict(live[0][1])
        for key, later in live[1:]:
            share = smoothstep(ticks, key.start, key.start + key.ticks)
            for name, value in later.items():
                if np.ndim(values[name]) or value != values[name]:
                    values[name] = values[name] + (value - values[name]) * share
        for name, (times, keyed) in self._keys.items():
            values[name] = np.interp(ticks, times, keyed)
        return self._finished(values)

    def profiles(self, ticks: Floats) -> list[tuple[GaitProfile, Floats | float]]:
        """The gait profiles in force over rising ticks, each with its weight."""
        styles, params = self._styles(ticks), self.over(ticks)
        parts = [(style.profile, weight) for style, weight in styles]
        if all(profile is default_profile() for profile, _ in parts):
            parts = [(default_profile(), 1.0)]
        for name in _SHAPING:
            amount = getattr(params, name)
            if not isinstance(amount, float) or amount:
                sides = ((False, np.maximum(amount, 0)), (True, np.maximum(-amount, 0)))
                parts += [(control_profile(name, way), w) for way, w in sides if w.any()]
        return parts

    def strides(self, ticks: Floats) -> list[tuple[Stride, Floats | float]]:
        """The recorded strides in force over rising ticks, each with its weight."""
        return [
            (stride, own * weight)
            for style, weight in self._styles(ticks)
            for stride, own in style.strides
        ]

    def _live(self, ticks: Floats) -> list[tuple[_StyleKey, dict[str, float]]]:
        """The changes that bear on some ticks. The first is complete by then."""
        live = [change for change in self.changes if change[0].start < ticks[-1]]
        while len(live) > 1 and live[1][0].start + live[1][0].ticks <= ticks[0]:
            del live[0]
        return live

    def _styles(self, ticks: Floats) -> list[tuple[StyleData, Floats | float]]:
        first, *later = (key for key, _ in self._live(ticks))
        parts: list[tuple[StyleData, Floats | float]] = [(first.style, 1.0)]
        for key in later:
            share = smoothstep(ticks, key.start, key.start + key.ticks)
            parts = [
                *((style, weight * (1 - share)) for style, weight in parts),
                (key.style, share),
            ]
        return parts

    def _values(self, key: _StyleKey) -> dict[str, float]:
        given = _DEFAULTS | dict(key.style.parameters) | dict(key.parameters)
        values = {name: self._own_width if v is None else v for name, v in given.items()}
        for name, gain in _UNDER_LOAD.items() if key.load else ():
            values[name] *= math.exp(gain * key.load)
        return values | dict.fromkeys(CONTROLS, 0.0) | dict(key.controls)

    def _finished(self, values: dict[str, Any]) -> Params:
        """Apply the controls, then convert."""
        values = with_controls(values, values)
        converted = {name: values[name] * factor for name, factor in self._factors.items()}
        return Params(**converted, **{name: values[name] for name in CONTROLS})


def crouch_for_duck(duck: Floats, params: Params) -> Any:
    """The amount of crouch that brings the head down by `duck`."""
    return np.minimum(duck / (params.crouch_depth + _BOWED) * (1 + _DUCK_MARGIN), _DEEPEST_CROUCH)
