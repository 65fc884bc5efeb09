"""Build the extension's zip with Blender's own builder, and have its validator check it."""

import argparse
import subprocess
import sys
import sysconfig
from pathlib import Path

from checkout import ROOT
from environment import require_bpy


def build_zip(folder: Path) -> Path:
    import tomllib  # Here, as the script may be started by a Python older than 3.11.

    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    archive = folder.resolve() / f"{manifest['id']}-{manifest['version']}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    wheel = Path(sysconfig.get_path("platlib")) / "bpy"
    tool = [sys.executable, next(wheel.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))]
    subprocess.run([*tool, "build", "--source-dir", ROOT, "--output-filepath", archive], check=True)
    subprocess.run([*tool, "validate", archive], check=True)
    return archive


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    require_bpy()
    print(f"Drag {build_zip(options.folder)} into Blender's window.")
