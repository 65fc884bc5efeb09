"""The sidebar, its operators and the viewport tools."""


def register() -> None:
    """Add the settings, operators, panels and handlers."""


def unregister() -> None:
    """Take them away again."""
