"""Getting Blender going inside a command, or saying what it lacks."""

import re
import sys
from importlib import import_module

from .. import is_registered, register

_LIBRARIES = (
    "libgl1 libice6 libsm6 libx11-6 libxext6 libxfixes3 libxi6 libxrender1 libxt6 "
    "libxkbcommon0 libxxf86vm1 libgomp1"
)
_OLDEST = (4, 2)


class SetupError(RuntimeError):
    """Something that must be installed is not."""


def start_blender() -> None:
    """Import Blender and enable the add-on. Raises SetupError with the remedy."""
    try:
        bpy = import_module("bpy")
    except ImportError as error:
        raise SetupError(explain(error)) from error
    if bpy.app.version < _OLDEST:
        raise SetupError(f"Blender {bpy.app.version_string} is too old. Install 4.2 or later.")
    if not is_registered():
        register()


def explain(error: ImportError) -> str:
    """Why Blender could not be imported, and what to do."""
    if library := re.search(r"(\S+\.so[.\d]*): cannot open", str(error)):
        return (
            f"Blender needs the system library {library[1]}. On Debian or Ubuntu, run: "
            f"apt-get install {_LIBRARIES}"
        )
    if error.name != "bpy" or not isinstance(error, ModuleNotFoundError):
        return f"Blender's module could not be loaded ({error}). Reinstall it: pip install -U bpy"
    python = "{}.{}".format(*sys.version_info)
    return (
        "This command needs Blender's module, bpy. Run: pip install bpy. "
        f"bpy 4.2 to 4.5 need Python 3.11 and bpy 5.2 needs 3.13; this is {python}. "
        "Or install the extension and run: blender -b -c gaitsmith"
    )
