"""Writes a style as the text of a file."""

from collections.abc import Mapping
from typing import Any

from ..parameters import check_parameters
from ..toml import toml_text
from .reading import VERSION
from .record import StyleData


def style_text(style: StyleData | Mapping[str, float | None]) -> str:
    """The TOML of a style, or of some parameters. It names no other file."""
    if not isinstance(style, StyleData):
        style = StyleData(style)
    values = check_parameters(style.parameters)
    later: dict[str, Any] = {
        "name": style.name,
        "credit": style.credit,
        "gait": style.profile.document(),
        "strides": [
            stride.document() | {"weight": None if weight == 1 else round(weight, 6)}
            for stride, weight in style.strides
        ],
    }
    later = {key: item for key, item in later.items() if item}
    parameters = {name: "auto" if value is None else value for name, value in values.items()}
    # Parameters alone stay at version 1, which every release reads.
    return toml_text({"version": VERSION if later else 1, "parameters": parameters} | later)
