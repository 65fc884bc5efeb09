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
_FOLDER = "GAITSMITH_CHECKOUT_LOADER"
_LOADER = f"""\
import importlib.util, sys
spec = importlib.util.spec_from_file_location("gaitsmith", {str(ROOT / "__init__.py")!a})
sys.modules["gaitsmith"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["gaitsmith"])
"""
"""A package that replaces itself by the checkout. A link would need privileges on Windows."""


def expose() -> Path:
    """Put the checkout first on the path of this process and its children; return the entry."""
    folder = Path(os.environ.get(_FOLDER, ""))
    loader = folder / "gaitsmith" / "__init__.py"
    if not (folder.is_absolute() and loader.is_file() and loader.read_text("ascii") == _LOADER):
        folder = Path(tempfile.mkdtemp(prefix="gaitsmith-"))
        (folder / "gaitsmith").mkdir()
        (folder / "gaitsmith" / "__init__.py").write_text(_LOADER, "ascii")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        os.environ[_FOLDER] = str(folder)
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
