"""The `gaitsmith` command."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from .addon.commands.cli import run


def main() -> NoReturn:
    """Run the command line, and end the process with its status."""
    status = run(sys.argv[1:])
    if not (bpy := sys.modules.get("bpy")):
        sys.exit(status)
    # Blender as a module can hang or crash while Python shuts down, which would lose the status.
    for finish in (sys.stdout.flush, sys.stderr.flush, Path(bpy.app.tempdir).rmdir):
        with suppress(OSError):
            finish()
    os._exit(status)


if __name__ == "__main__":
    main()
