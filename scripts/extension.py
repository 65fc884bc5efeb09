"""Build the extension's zip with Blender's own builder, and have its validator check it."""

import argparse
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

from checkout import ROOT


def build_zip(folder: Path) -> Path:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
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
    build_zip(parser.parse_args().folder)
