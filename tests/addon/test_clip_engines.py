"""Outside checks: the Khronos validator and three.js. `npm install` in tests/engines."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.files import open_scene
from support.game_rigs import as_from_mixamo, export, light_mannequin, rigify
from support.jobs import write

FOLDER = Path(__file__).parents[1] / "engines"
pytestmark = pytest.mark.slow
needs_npm = pytest.mark.skipif(not (FOLDER / "node_modules").is_dir(), reason="No npm packages")
SHORT = ["idle", "walk_forward", "run_left", "turn_left_90", "stairs_up"]


@pytest.fixture(scope="module")
def files(addon, tmp_path_factory):
    folder = tmp_path_factory.mktemp("engines")
    assert run(["clips", "mannequin", "--out", str(folder / "set.glb"), "--engine", "godot"]) == 0
    export(as_from_mixamo(light_mannequin(open_scene(None))), folder / "mixamo.fbx", SHORT, "unity")
    open_scene(None)
    export(rigify(), folder / "rigify.glb", SHORT)
    return folder


def check(bone, path):
    command = ["node", FOLDER / "check.js", bone, path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)[str(path)]


def described(path):
    return json.loads(Path(f"{path}.json").read_text())["clips"].values()


def travel_of(clip):
    return [clip["travel"][way] for way in ("left", "up", "forward")]


@needs_npm
@pytest.mark.parametrize("name", ["set.glb", "rigify.glb", "mixamo.fbx"])
def test_a_set_is_valid_and_three_js_plays_it_as_described(files, name):
    found = check("root", files / name)
    assert found.get("errors", []) == []
    for clip in described(files / name):
        played = found["clips"][clip["name_in_file"]]
        first, middle, last = played["moments"]
        assert played["duration"] == pytest.approx(clip["duration"], abs=1e-5)
        assert np.subtract(last["at"], first["at"]) == pytest.approx(travel_of(clip), abs=1e-4)
        size = np.subtract(middle["high"], middle["low"])
        assert 1.1 < size[1] < 2.3
        assert np.abs(np.add(middle["high"], middle["low"]) / 2 - middle["at"])[::2].max() < 0.4


@needs_npm
def test_a_baked_shot_is_valid(tmp_path):
    assert run(["bake", str(write(tmp_path / "a.json", output="a.glb"))]) == 0
    found = check("root", tmp_path / "a.glb")
    assert found["errors"] == []
    assert found["clips"]["Scene"]["moments"][-1]["at"] == pytest.approx([0, 0, 1.5], abs=1e-4)
