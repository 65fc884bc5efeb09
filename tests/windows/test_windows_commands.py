"""The commands under Windows Python with the Windows bpy wheel, in a pipe and in a console."""

import json
import os
import stat
import subprocess
import sys

import bpy
import numpy as np
import pytest

from checkout import ROOT
from gaitsmith.core.clips.reading import DEFAULT_SET
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_hills, add_stairs
from support.console import in_console
from support.jobs import GAITSMITH, command, write

pytestmark = [
    pytest.mark.windows,
    pytest.mark.skipif(sys.platform != "win32", reason="needs Windows"),
]
REAL_RIG = ROOT.parent / "shared/rigs/mixamo_ybot.fbx"
REAL_LEVEL = ROOT.parent / "shared/sets/collision-world.glb"
REAL = REAL_RIG.is_file() and REAL_LEVEL.is_file()


def piped(*arguments, **options):
    return command(*arguments, encoding="utf-8", **options)


def shown(*arguments, **options):
    return in_console([*GAITSMITH, *arguments], **options)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Our mannequin as an .fbx, dense hills and stairs as a .glb, a start and a goal upstairs."""
    folder = tmp_path_factory.mktemp("models") / "Modèles 模型"
    folder.mkdir()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_mannequin(bpy.context.scene)
    bpy.ops.export_scene.fbx(filepath=str(folder / "héros.fbx"), add_leaf_bones=False)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_hills(bpy.context.scene, 8)
    add_stairs(bpy.context.scene, (0, -0.2, 0), 5)
    bpy.ops.export_scene.gltf(filepath=str(folder / "level.glb"))
    return folder / "héros.fbx", folder / "level.glb", (0, 3.6, 0), (0, -2.5, 0.85)


@pytest.fixture(params=["real", pytest.param("own", marks=pytest.mark.slow)] if REAL else ["own"])
def course(request):
    """A rig, a level, a start and a goal. The real ones may not be redistributed."""
    if request.param == "own":
        return request.getfixturevalue("own")
    return REAL_RIG, REAL_LEVEL, (6, 3, 1.2), (14, -2, 3.2)


def toe_tracks(path):
    """(frames, 2, 3) evaluated toe joints in a saved file, and (frames, 2) heights above ground."""
    bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False)
    scene, toes, heights = bpy.context.scene, [], []
    (armature,) = (obj for obj in scene.objects if obj.type == "ARMATURE")
    for mesh in armature.children_recursive:
        mesh.hide_viewport = True
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        for side in ("Left", "Right"):
            toe = armature.matrix_world @ armature.pose.bones[f"mixamorig:{side}ToeBase"].head
            graph = bpy.context.evaluated_depsgraph_get()
            hit, floor, *_ = scene.ray_cast(graph, (toe.x, toe.y, toe.z + 0.3), (0, 0, -1))
            toes.append(toe[:])
            heights.append(toe.z - floor.z if hit else np.nan)
    return np.reshape(toes, (-1, 2, 3)), np.reshape(heights, (-1, 2))


@pytest.mark.parametrize("run", [piped, shown], ids=["pipe", "console"])
def test_an_imported_rig_walks_up_an_imported_level(tmp_path, course, run):
    rig, level, start, goal = course
    character = {"model": str(rig), "position": start, "beats": [{"do": "move_to", "to": goal}]}
    job = write(tmp_path / "job.json", character, scene=str(level), output="sortie/歩き é.blend")
    done = run("bake", job, "--report", "report.json", cwd=tmp_path)
    assert done.returncode == 0, done
    assert "歩き é.blend" in done.stdout
    assert "FBX" not in done.stdout + (done.stderr or "")
    report = (tmp_path / "report.json").read_bytes()
    assert b"\r" not in report
    quality = json.loads(report)["characters"][0]["quality"]
    assert quality["foot_slide_mm"] < 2
    assert quality["foot_sink_mm"] < 10
    assert quality["arrival_miss_mm"] < 20
    toes, heights = toe_tracks(tmp_path / "sortie/歩き é.blend")
    assert toes[[0, -1]].mean(axis=1) == pytest.approx(np.array([start, goal]), abs=0.25)
    assert heights.min() > -0.01
    assert heights.min(axis=1).max() < heights[0].max() + 0.03, "One foot is always down."
    assert (np.linalg.norm(np.diff(toes, axis=0), axis=2) < 0.001).mean() > 0.4


def test_clips_and_inspect_work_in_a_console(tmp_path, own):
    done = shown("clips", own[0], "--only", "idle", "--out", "hero.glb", cwd=tmp_path)
    assert (done.returncode, done.stdout.count("Wrote")) == (0, 2), done
    assert (tmp_path / "hero.glb").read_bytes().startswith(b"glTF")
    done = shown("inspect", own[0], "--armature", "Nobody")
    assert (done.returncode, "error:" in done.stdout) == (2, True), done


def test_a_pipe_gets_the_same_bytes_as_on_any_system():
    printed = subprocess.check_output([*GAITSMITH, "clips", "--print-set"])
    assert printed == DEFAULT_SET.read_text("utf-8").encode()


def test_outputs_that_cannot_be_written_are_all_refused_before_the_work(tmp_path):
    job = write(tmp_path / "job.json", output="take:1.blend")
    for name in ("open.json", "locked.png"):
        (tmp_path / name).write_text("old")
    (tmp_path / "locked.png").chmod(stat.S_IREAD)
    with (tmp_path / "open.json").open():
        done = piped("bake", job, "--report", "open.json", "--preview", "locked.png", cwd=tmp_path)
    assert done.returncode == 2
    for cause in ("does not allow ':'", "open in another program", "is read-only"):
        assert cause in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"job.json", "open.json", "locked.png"}


@pytest.mark.slow
def test_a_batch_in_a_console_bakes_in_workers_and_resumes(tmp_path, own):
    write(tmp_path / "jobs é/a.json", {"model": str(own[0])}, output="歩き_{seed}.glb")
    line = ("batch", "jobs é/*.json", "--seeds", "1-3", "--workers", "2", "--labels")
    done = shown(*line, cwd=tmp_path)
    assert (done.returncode, "3 baked" in done.stdout) == (0, True), done
    with np.load(tmp_path / "jobs é/歩き_3.labels.npz") as labels:
        assert labels["seeds"].tolist() == [3]
        assert {array.dtype.name for array in labels.values() if array.dtype.kind == "i"} == {
            "int64"
        }
    assert "3 already finished" in piped(*line, cwd=tmp_path).stdout


INTERRUPTED_BATCH = """
import os, signal, sys, threading
from pathlib import Path
from gaitsmith.addon.commands import batch, cli
from support import fragile_worker, jobs

def press_ctrl_c():
    jobs.wait_for(lambda: list(Path().glob(".hang*")))
    os.kill(0, signal.CTRL_C_EVENT)  # To this console, which is the test's own.

batch._worker_command = lambda: fragile_worker.COMMAND
threading.Thread(target=press_ctrl_c, daemon=True).start()
sys.exit(cli.run(["batch", "hang.json"]))
"""


def test_ctrl_c_stops_a_batch_in_mid_take(tmp_path):
    write(tmp_path / "hang.json")
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(ROOT / "tests")])
    line, variables = [sys.executable, "-c", INTERRUPTED_BATCH], os.environ | {"PYTHONPATH": path}
    done = in_console(line, cwd=tmp_path, env=variables)
    assert (done.returncode, "Interrupted." in done.stdout) == (130, True), done
    assert "crashed" not in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["hang.json"]
