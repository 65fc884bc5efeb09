"""Make this checkout importable as `gaitsmith`, whatever its folder is called.

    python scripts/checkout.py COMMAND...

runs a command that way, so that one Python environment can serve many checkouts.
"""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_LINKS = "GAITSMITH_CHECKOUT_LINKS"


def expose() -> Path:
    """Put the checkout first on the path of this process and its children; return the entry."""
    folder = Path(os.environ.get(_LINKS, ""))
    if not folder.is_absolute() or (folder / "gaitsmith").resolve() != ROOT:
        # Outside the tree: a link to the root inside it would send tools round in circles.
        folder = Path(tempfile.mkdtemp(prefix="gaitsmith-"))
        (folder / "gaitsmith").symlink_to(ROOT, target_is_directory=True)
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        os.environ[_LINKS] = str(folder)
    inherited = os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join([str(folder), *filter(None, [inherited])])
    sys.path.insert(0, str(folder))
    return folder


def leave(status: int) -> None:
    """End a process that has loaded the bpy wheel, whose own shutdown can hang or crash."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    expose()
    sys.exit(subprocess.call(sys.argv[1:]))
