"""Run mypy on the source. It needs the root to be called `gaitsmith`, so it goes through a link."""

import subprocess
import sys

from checkout import ROOT, expose

if __name__ == "__main__":
    options = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache"]
    command = [sys.executable, "-m", "mypy", *options, *sys.argv[1:], "gaitsmith"]
    sys.exit(subprocess.call(command, cwd=expose()))
