"""Build the demo's set, and bake its job with the `gaitsmith` command."""

from __future__ import annotations

import argparse
import subprocess
import sys
from pathlib import Path

from checkout import ROOT, expose, leave
from environment import require_bpy


def write_demo(folder: Path, hair: bool = False) -> Path:
    """Leave the set and the job in a folder, and return the job."""
    import bpy

    from gaitsmith.models.groom import add_groom
    from gaitsmith.models.mannequin import add_mannequin
    from gaitsmith.models.sets import add_hills, add_stairs

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    scene = bpy.context.scene
    add_hills(scene)
    add_stairs(scene, foot=(0.0, -0.2, 0.0), steps=5, landing=3.2)
    mannequin, text = add_mannequin(scene), (ROOT / "models" / "demo.toml").read_text("utf-8")
    if hair:
        text += f'\n[[hair]]\nobject = "{add_groom(mannequin, 1000, 14).name}"\n'
    folder.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder.resolve() / "set.blend"))
    job = folder / "demo.toml"
    job.write_text(text, "utf-8")
    return job


def bake(job: Path, *options: str | Path) -> int:
    return subprocess.call([sys.executable, "-m", "gaitsmith", "bake", job, *options])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "out" / "demo")
    parser.add_argument("preview", nargs="?", choices=("mp4", "png", "none"), default="mp4")
    options = parser.parse_args()
    require_bpy()
    expose()
    job = write_demo(options.folder)
    preview = [] if options.preview == "none" else [job.with_suffix(f".{options.preview}")]
    status = bake(job, "--report", job.with_suffix(".json"), *(f"--preview={p}" for p in preview))
    if status == 0:
        print(f"Open {job.with_suffix('.blend')} in Blender, or edit {job} and bake it again.")
    leave(status)
