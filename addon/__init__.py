"""Everything that touches Blender."""

from contextlib import ExitStack
from importlib import import_module

FEATURES = (
    "rigs",
    "hair",
    "ui",
    "clips",
    "crowd",
    "commands",
)  # fmt: skip
"""The packages with `register` and `unregister`, in order. Only `register` imports them."""

_enabled = ExitStack()


def register() -> None:
    """Register every feature, or none: a failure takes the earlier ones back and is raised."""
    unregister()
    with ExitStack() as partial:
        for name in FEATURES:
            feature = import_module(f".{name}", __name__)
            feature.register()
            partial.callback(feature.unregister)
        _enabled.push(partial.pop_all())


def unregister() -> None:
    """Unregister the features, last first."""
    _enabled.close()
