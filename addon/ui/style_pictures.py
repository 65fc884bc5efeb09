"""The built-in styles' pictures, as icons."""

from contextlib import ExitStack
from functools import cache
from typing import Any

import bpy.utils.previews

from ...core.documents import PRESETS

_loaded = ExitStack()


@cache
def _previews() -> Any:
    previews = bpy.utils.previews.new()
    _loaded.callback(bpy.utils.previews.remove, previews)
    for path in (PRESETS / "styles" / "pictures").glob("*.png"):
        previews.load(path.stem, str(path), "IMAGE")
    return previews


def icon_of(style: str) -> int:
    return int(_previews()[style].icon_id)


def unregister() -> None:
    _loaded.close()
    _previews.cache_clear()
