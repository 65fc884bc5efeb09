"""All that a style holds, and blends of styles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from ..parameters import CONTROLS, PARAMETERS, with_controls
from .profile import GaitProfile, default_profile, profile_change
from .stride import Stride

_DEFAULTS = {name: entry.default for name, entry in PARAMETERS.items()}
_USUAL_WIDTH = 0.147
"""Metres: the average body's step width, which stands in for `auto` in a blend with a number."""


@dataclass(frozen=True, eq=False)
class StyleData:
    """The default style holds nothing."""

    parameters: Mapping[str, float | None] = field(default_factory=dict)
    """Those that it changes."""
    profile: GaitProfile = field(default_factory=default_profile)
    strides: tuple[tuple[Stride, float], ...] = ()
    """Each with the share of the default's curves that it replaces: 1 at most in all, by gait."""
    name: str = ""
    credit: str = ""

    def with_controls(self, controls: Mapping[str, float]) -> "StyleData":
        """With plain controls worked into its parameters and its profile."""
        before = _DEFAULTS | dict(self.parameters)
        after = with_controls(before, controls)
        moved = {name: value for name, value in after.items() if value != before[name]}
        parts = [
            (control_profile(name, amount < 0), abs(amount))
            for name, amount in controls.items()
            if amount and CONTROLS[name].gait
        ]
        profile = _summed([(self.profile, 1.0), *parts]).limited() if parts else self.profile
        return replace(self, parameters={**self.parameters, **moved}, profile=profile)


@cache
def control_profile(name: str, negative: bool) -> GaitProfile:
    """What a control adds to the profile at 1, or at -1."""
    control = CONTROLS[name]
    if negative and control.opposite:
        return profile_change(control.opposite)
    return _summed([(profile_change(control.gait), -1.0 if negative else 1.0)])


def blended(parts: Sequence[tuple[StyleData, float]]) -> StyleData:
    """Weights that sum to under 1 leave the rest to the default; over 1, they are shares."""
    total = sum(weight for _, weight in parts)
    parts = [(style, weight / max(total, 1)) for style, weight in parts]
    parts = [part for part in (*parts, (StyleData(), 1 - total)) if part[1] > 1e-9]
    if len(parts) == 1:
        return parts[0][0]
    parameters: dict[str, float | None] = {}
    for name in dict.fromkeys(name for style, _ in parts for name in style.parameters):
        values = [(style.parameters.get(name, _DEFAULTS[name]), weight) for style, weight in parts]
        mean = sum((_USUAL_WIDTH if v is None else v) * weight for v, weight in values)
        mean = min(max(round(mean, 6), PARAMETERS[name].low), PARAMETERS[name].high)
        parameters[name] = None if all(value is None for value, _ in values) else mean
    return StyleData(
        parameters,
        _summed([(style.profile, weight) for style, weight in parts]).limited(),
        tuple((stride, own * weight) for style, weight in parts for stride, own in style.strides),
        " + ".join(style.name for style, _ in parts if style.name),
        "; ".join(dict.fromkeys(style.credit for style, _ in parts if style.credit)),
    )


def _summed(parts: Sequence[tuple[GaitProfile, float]]) -> GaitProfile:
    zeros = {name: 0 * value for name, value in default_profile().values.items()}
    return GaitProfile({
        name: sum((profile.values[name] * weight for profile, weight in parts), zero)
        for name, zero in zeros.items()
    })  # fmt: skip
