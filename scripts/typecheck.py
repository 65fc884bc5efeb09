"""Run mypy on the source. It needs the root to be called `gaitsmith`, so it goes through a link."""

import subprocess
import sys
import tempfile
from pathlib import Path

from checkout import ROOT

if __name__ == "__main__":
    options = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache"]
    command = [sys.executable, "-m", "mypy", *options, *sys.argv[1:], "gaitsmith"]
    with tempfile.TemporaryDirectory(prefix="gaitsmith-") as folder:
        Path(folder, "gaitsmith").symlink_to(ROOT, target_is_directory=True)
        sys.exit(subprocess.call(command, cwd=folder))
