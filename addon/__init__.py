"""Everything that touches Blender."""

from contextlib import ExitStack
from importlib import import_module

FEATURES = (
    "rigs",
    "ui",
    "hair",
    "clips",
    "crowd",
    "commands",
)  # fmt: skip
"""The packages with `register` and `unregister`, in order. Only `register` imports them."""

_enabled: list[ExitStack] = []


def register() -> None:
    """Register every feature, or none: a failure takes the earlier ones back and is raised."""
    unregister()
    with ExitStack() as partial:
        for name in FEATURES:
            feature = import_module(f".{name}", __name__)
            feature.register()
            partial.callback(feature.unregister)
        _enabled.append(partial.pop_all())


def unregister() -> None:
    """Unregister the features, last first."""
    while _enabled:
        _enabled.pop().close()


def is_registered() -> bool:
    """Whether the add-on is enabled in this process."""
    return bool(_enabled)
