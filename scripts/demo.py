"""Build the demo's set, and bake its job with the `gaitsmith` command.

python demo.py FOLDER mp4|png
"""

import subprocess
import sys
from pathlib import Path

import bpy

from checkout import ROOT, leave
from gaitsmith.models.groom import add_groom
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_hills, add_stairs


def write_demo(folder: Path, hair: bool = False) -> Path:
    """Leave the set and the job in a folder, and return the job."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    scene = bpy.context.scene
    add_hills(scene)
    add_stairs(scene, foot=(0.0, -0.2, 0.0), steps=5, landing=3.2)
    mannequin, text = add_mannequin(scene), (ROOT / "models" / "demo.toml").read_text()
    if hair:
        text += f'\n[[hair]]\nobject = "{add_groom(mannequin, 1000, 14).name}"\n'
    folder.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder.resolve() / "set.blend"))
    job = folder / "demo.toml"
    job.write_text(text)
    return job


def bake(job: Path, *options: str | Path) -> int:
    return subprocess.call([sys.executable, "-m", "gaitsmith", "bake", job, *options])


if __name__ == "__main__":
    job = write_demo(Path(sys.argv[1]))
    preview = job.with_suffix(f".{sys.argv[2]}")
    status = bake(job, "--report", job.with_suffix(".json"), "--preview", preview)
    if status == 0:
        print(f"See {preview}, open {job.with_suffix('.blend')}, or edit {job} and bake again.")
    leave(status)
