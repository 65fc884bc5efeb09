"""A character's style, and the parameters that the user has changed from it.

Every parameter's property holds the value in force, so that it can be shown and keyed. The names
in `settings.changed` are the user's; the others follow the style.
"""

import json
import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from ....core.parameters import PARAMETERS
from ....core.styles import DEFAULT, load_style, style_name, style_names, style_text
from ....core.styles.reading import read_style_data
from ....core.styles.record import StyleData
from ...capture.styles import without_clips
from . import fields as field
from .keyframes import keyed_names

Values: TypeAlias = Mapping[str, float | None]

_DEFAULTS: Values = {name: parameter.default for name, parameter in PARAMETERS.items()}


@lru_cache(maxsize=32)
def _values_of(style: str, embedded: str) -> Values:
    built_in = load_style(style) if style in style_names() else {}
    own = json.loads(embedded) if embedded else built_in
    return {name: own.get(name, default) for name, default in _DEFAULTS.items()}


def style_values(settings: Any) -> Values:
    """All the parameters as the character's style has them."""
    return _values_of(settings.style, settings.style_values)


def changed_names(settings: Any) -> set[str]:
    return set(settings.changed.split())


def _mark(settings: Any, names: Iterable[str]) -> None:
    settings.changed = " ".join(sorted(names))


def _shows(parameters: Any, name: str, value: float | None) -> bool:
    if value is None or not field.given(parameters, name):
        return value is None and not field.given(parameters, name)
    return math.isclose(getattr(parameters, name), value, rel_tol=2e-7)


def note_edit(settings: Any, name: str) -> None:
    """Count a parameter as the user's for as long as it differs from the style's."""
    same = _shows(settings.parameters, name, style_values(settings)[name])
    if same == (name in (changed := changed_names(settings))):
        _mark(settings, changed ^ {name})


def show_style(settings: Any) -> None:
    """Give the style's value to each parameter that the user has not changed or keyed."""
    changed = changed_names(settings) | keyed_names(settings.id_data)
    parameters = settings.parameters
    for name, value in style_values(settings).items():
        if name not in changed and not _shows(parameters, name, value):
            field.write(parameters, name, value)


def set_style(settings: Any, style: str | None) -> None:
    """Take a built-in style, a style file, its text or a clip, keeping the user's changes.

    All but a built-in one are copied in, so that the .blend works where their files are not.
    """
    name = (style or DEFAULT).strip().casefold()
    if name == DEFAULT or name in style_names():
        settings.style = "" if name == DEFAULT else name
        settings.style_values = settings.style_text = ""
    else:
        plain = without_clips(str(style))
        data = read_style_data(plain)
        is_shaped = data.strides or data.profile.document()
        settings.style_values = json.dumps(departures(data.parameters))
        settings.style_text = style_text(data) if is_shaped else ""
        settings.style = style_name(plain)
    settings.style_fit = ""
    show_style(settings)


def style_data(settings: Any) -> StyleData:
    """All of the character's style, without the user's changes."""
    if settings.style_values and not settings.style_text:
        return StyleData(departures(style_values(settings)), name=settings.style)
    return read_style_data(settings.style_text or settings.style or DEFAULT)


def set_changes(settings: Any, values: Values) -> None:
    """Make exactly these the user's changes."""
    for name, value in values.items():
        field.write(settings.parameters, name, value)
    _mark(settings, values)
    show_style(settings)


def reset(settings: Any, names: Iterable[str]) -> None:
    _mark(settings, changed_names(settings).difference(names))
    show_style(settings)


def departures(values: Values) -> dict[str, float | None]:
    """The values that are not the defaults."""
    return {name: value for name, value in values.items() if value != _DEFAULTS[name]}


def changes(settings: Any) -> dict[str, float | None]:
    """The user's changes."""
    changed = changed_names(settings)
    return {
        name: field.read_number(settings.parameters, name) for name in PARAMETERS if name in changed
    }
