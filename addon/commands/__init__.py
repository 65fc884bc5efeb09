"""The command line. Only the modules that open scenes import Blender."""

import signal
from typing import Any

_handles: list[Any] = []


def register() -> None:
    """Offer `blender -c gaitsmith`."""
    import bpy

    _handles.append(bpy.utils.register_cli_command("gaitsmith", _run))


def unregister() -> None:
    """Withdraw the command."""
    import bpy

    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())


def _run(arguments: list[str]) -> int:
    from .cli import run

    # Blender keeps Ctrl+C for cancelling a render, and would let a command run on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return run(arguments)
