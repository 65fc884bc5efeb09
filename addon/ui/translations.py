"""Translations, from the flat tables in `presets/translations/LANGUAGE/`."""

import tomllib
from pathlib import Path

import bpy

FOLDER = Path(__file__).parents[2] / "presets" / "translations"
CONTEXT = "Gaitsmith"
"""Blender's own catalogue wins in its contexts, and there Run means to run a script."""


def read_language(folder: Path) -> dict[str, str]:
    table: dict[str, str] = {}
    for path in sorted(folder.glob("*.toml")):
        table |= tomllib.loads(path.read_text(encoding="utf-8"))
    return table


def iface_(text: str) -> str:
    """A label in the user's language."""
    return str(bpy.app.translations.pgettext_iface(text, CONTEXT))


def tip_(text: str) -> str:
    """A tooltip in the user's language."""
    return str(bpy.app.translations.pgettext_tip(text, CONTEXT))


def rpt_(text: str) -> str:
    """A message in the user's language."""
    return str(bpy.app.translations.pgettext_rpt(text, CONTEXT))


def n_(text: str) -> str:
    """Marks a text that is translated later, where it is shown."""
    return text


def register() -> None:
    contexts = bpy.app.translations.contexts
    catalogues = {
        folder.name: {
            (context, english): translated
            for english, translated in read_language(folder).items()
            for context in (CONTEXT, contexts.default, contexts.operator_default)
        }
        for folder in FOLDER.iterdir()
        if folder.is_dir()
    }
    bpy.app.translations.register(__name__, catalogues)


def unregister() -> None:
    bpy.app.translations.unregister(__name__)
