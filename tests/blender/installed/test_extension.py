"""The zip as a user has it: installed and enabled in a real Blender. `make test-installed`."""

import json
import subprocess
import sys

import addon_utils
import bpy
import pytest

MODULE = "bl_ext.user_default.gaitsmith"
JOB = """
version = 1
output = "walk.blend"
[[characters]]
beats = [{ do = "move_to", to = [0, -2, 0] }]
"""


@pytest.fixture(autouse=True)
def _empty_scene():
    bpy.ops.wm.read_homefile(use_empty=True)


@pytest.fixture
def command(blender_executable):
    def run(*arguments):
        words = [bpy.app.binary_path or blender_executable, "-b", "-c", "gaitsmith", *arguments]
        return subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)

    return run


def hips_at(frame):
    bpy.context.scene.frame_set(frame)
    (armature,) = (each for each in bpy.data.objects if each.type == "ARMATURE")
    return armature.matrix_world @ armature.pose.bones["mixamorig:Hips"].head


def test_it_is_enabled_and_keeps_to_its_own_name():
    assert addon_utils.check(MODULE) == (True, True)
    assert not {"gaitsmith", "core", "addon", "models"} & set(sys.modules)


def test_it_can_be_switched_off_and_on():
    def fail(error):
        raise error

    addon_utils.disable(MODULE, handle_error=fail)
    assert not dir(bpy.ops.gaitsmith)
    addon_utils.enable(MODULE, handle_error=fail)
    assert "bake" in dir(bpy.ops.gaitsmith)


def test_two_operators_make_a_walk():
    assert bpy.ops.gaitsmith.add_mannequin() == {"FINISHED"}
    assert bpy.ops.gaitsmith.bake() == {"FINISHED"}
    assert (hips_at(72) - hips_at(1)).length > 0.5


def test_the_command_bakes_a_job(command, tmp_path):
    (tmp_path / "job.toml").write_text(JOB)
    done = command("bake", tmp_path / "job.toml", "--preview", tmp_path / "walk.png")
    assert done.returncode == 0, done.stderr
    assert tuple(bpy.data.images.load(str(tmp_path / "walk.png")).size) == (1920, 640)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "walk.blend"))
    assert hips_at(bpy.context.scene.frame_end).y == pytest.approx(-2, abs=0.1)


def test_the_command_refuses_a_bad_job(command, tmp_path):
    (tmp_path / "job.toml").write_text(JOB.replace("beats", "beets"))
    done = command("bake", tmp_path / "job.toml")
    assert done.returncode == 2
    assert "beats" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "walk.blend").exists()


def test_the_presets_came_along(command):
    printed = command("parameters", "--json").stdout
    table, _ = json.JSONDecoder().raw_decode(printed[printed.index("{") :])
    assert len(table) == 119
