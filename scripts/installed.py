"""Install the zip in a real `blender`, apart from the user's own, and run tests inside it."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from checkout import ROOT
from extension import build_zip

if __name__ == "__main__":
    blender = shutil.which("blender")
    if blender is None:
        sys.exit(
            "Put Blender 4.2 or later on PATH. On Debian 12, run scripts/debian-program blender."
        )
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BLENDER_USER_RESOURCES"] = folder
        os.environ.pop("PYTHONPATH", None)
        install = ["--command", "extension", "install-file", "--repo", "user_default", "--enable"]
        subprocess.run([blender, *install, build_zip(Path(folder))], check=True)
        tests = ROOT / "tests" / "blender" / "installed"
        command = [sys.executable, "-m", "pytest", *sys.argv[1:]]
        sys.exit(subprocess.call([*command, "--", "--python-exit-code", "1"], cwd=tests))
