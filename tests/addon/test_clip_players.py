"""The full set where games use it: blended in three.js, and driven in Chromium and in Godot."""

import json
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gaitsmith.addon.commands.cli import run

FOLDER = Path(__file__).parents[1] / "engines"
pytestmark = pytest.mark.slow
needs_npm = pytest.mark.skipif(not (FOLDER / "node_modules").is_dir(), reason="No npm packages")
WAYS = ["forward", "forward_left", "left", "backward_left", "backward"]
WAYS += ["backward_right", "right", "forward_right"]
LOOPS = "idle,walk_?orward*,walk_left,walk_right,walk_back*,run_?orward*,run_left,run_right,"
LOOPS += "run_back*,crouch_*,stroll_*,jog_*,sprint,jump_*"


def export(folder, *more):
    options = ["--set", "full", "--only", LOOPS, "--responsiveness", "responsive", "--player"]
    path = folder / "héro's set.glb"
    assert run(["clips", "mannequin", "--out", str(path), *options, *more]) == 0
    return path


@pytest.fixture(scope="module")
def exported(addon, tmp_path_factory):
    return export(tmp_path_factory.mktemp("players"))


def printed(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    assert "ERROR" not in done.stderr, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@needs_npm
def test_neighbours_blend_without_sliding_or_sinking(exported):
    rings = [[f"{gait}_{way}" for way in (*WAYS, WAYS[0])] for gait in ("walk", "run", "crouch")]
    paces = [["idle", *(f"{it}_{way}" for it in ("stroll", "walk", "jog", "run"))] for way in WAYS]
    rings[2][0] = rings[2][-1] = "crouch_walk"
    pairs = ["+".join(pair) for chain in (*rings, *paces) for pair in pairwise(chain)]
    found = printed("node", FOLDER / "blend.js", exported, *pairs)
    assert len(found) == 56
    assert {n: it for n, it in found.items() if it["slide"] > 0.03 or it["sink"] > 0.015} == {}
    assert min(it["sink"] for it in found.values()) > 0.001


def check_driving(exported, walk, run_right, strafe, rest, jump):
    """Each is (frames, 7) for three seconds: the body's place and heading, and a toe's place."""
    clips = json.loads(Path(f"{exported}.json").read_text("utf-8"))["clips"]
    walking, running = clips["walk_forward"]["speed"], clips["run_forward"]["speed"]
    moves = (
        (walk, (0, 0, -walking), -1),
        (run_right, (running, 0, 0), 1j),
        (strafe, (0, 0, walking), 1j),
    )
    for frames, velocity, facing in (*moves, (rest, (0, 0, 0), 1j)):
        track = np.array(frames)[-90:]
        assert (track[-1, :3] - track[0, :3]) * 60 / 89 == pytest.approx(velocity, abs=0.02)
        assert np.exp(1j * track[-1, 3]) == pytest.approx(facing, abs=0.01)
        steps = np.linalg.norm(np.diff(track[:, 4:], axis=0), axis=1)
        assert np.quantile(steps, 0.2) < 0.002, "The foot is planted for part of each stride."
    assert np.array(jump)[:, 1].max() == pytest.approx(clips["jump_start"]["height"], abs=0.05)


@needs_npm
@pytest.mark.skipif(not shutil.which("chromium"), reason="No Chromium")
def test_the_keyboard_drives_the_page_in_a_browser(exported):
    page, picture = exported.with_name("héro's set_player.html"), exported.with_suffix(".png")
    moves = "KeyW", "ShiftLeft+ArrowRight", "KeyF+KeyS", "", "Space"
    browser = "node", FOLDER / "browser.js", shutil.which("chromium")
    seen = printed(*browser, page, picture, "mixamorigLeftToeBase", *moves)
    assert seen["errors"] == []
    check_driving(exported, *(seen["found"][move] for move in moves))
    assert np.array(Image.open(picture).convert("L"))[100:200, 220:260].std() > 10


@pytest.mark.skipif(not shutil.which("godot"), reason="No Godot 4")
def test_the_keyboard_drives_the_scene_in_godot(addon, tmp_path):
    (tmp_path / "project.godot").write_text("config_version=5\n")
    exported = export(tmp_path / "characters", "--engine", "godot")
    godot, moves = (
        ("godot", "--headless", "--path", tmp_path),
        ("W", "Shift+Right", "F+S", "+", "Space"),
    )
    subprocess.run([*godot, "--import"], capture_output=True, timeout=300, check=True)
    script = "--fixed-fps", "60", "--script", FOLDER / "drive.gd", "--"
    scene = "res://characters/héro's set_player.tscn"
    found = printed(*godot, *script, scene, "mixamorig_LeftToeBase", *moves)
    check_driving(exported, *(found[move] for move in moves))
