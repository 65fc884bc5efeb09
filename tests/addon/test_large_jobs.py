"""What keeps a job of many characters cheap, and what it must not change."""

import re
import sys

import bpy
import numpy as np
import pytest

from gaitsmith.addon.commands import memory
from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.commands.console import Progress
from gaitsmith.addon.files import open_scene, save_scene
from gaitsmith.models.mannequin import add_mannequin
from support.jobs import GAITSMITH, command, write


def walkers(count, **more):
    return [
        {"position": [2 * n, 0, 0], "beats": [{"do": "move_to", "to": [2 * n, -1 - n, 0]}], **more}
        for n in range(count)
    ]


@pytest.mark.parametrize("model", ["mannequin", "plain", "driven"])
def test_characters_of_one_model_are_independent_and_shown(tmp_path, scene, model):
    hero = add_mannequin(scene, "Hero")
    skin = hero.children[0]
    if model == "driven":  # A copy of its key would go on following the first armature.
        skin.shape_key_add()
        variable = skin.shape_key_add(name="Bulge").driver_add("value").driver.variables.new()
        variable.targets[0].id, variable.targets[0].data_path = hero, "location.x"
    save_scene(tmp_path / "hero.blend")
    name, more = ("Mannequin", {}) if model == "mannequin" else ("Hero", {"model": "hero.blend"})
    assert run(["bake", str(write(tmp_path / "a.json", characters=walkers(3, **more)))]) == 0
    scene = open_scene(tmp_path / "a.blend")
    assert (len(bpy.data.scenes), len(bpy.data.objects)) == (1, 7)
    scene.frame_set(scene.frame_end)
    armatures = [scene.objects[name + end] for end in ("", ".001", ".002")]
    for number, armature in enumerate(armatures):
        (skin,) = armature.children
        assert (armature.visible_get(), skin.visible_get()) == (True, True)
        assert (armature.data.users, skin.data.users) == (1, 1)
        played = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        middle = played.matrix_world @ played.data.vertices[0].co
        assert np.array(middle[:2]) == pytest.approx([2 * number, -1 - number], abs=0.2)
        if model == "driven":
            driver = skin.data.shape_keys.animation_data.drivers[0].driver
            assert driver.variables[0].targets[0].id == armature


def test_progress_names_only_the_work_that_the_job_has(tmp_path, monkeypatch):
    said = set()
    monkeypatch.setattr(Progress, "__call__", lambda _, doing, *counts: said.add(doing))
    assert run(["bake", str(write(tmp_path / "a.json"))]) == 0
    assert "Writing keys" in said
    assert not [doing for doing in said if re.search("hair|crowd|people|preview", doing)]


def test_a_job_is_saved_without_blender_copying_its_actions(tmp_path):
    copied = []

    def note(_scene, graph):
        copied.append(sum(isinstance(block, bpy.types.Action) for block in graph.ids))

    handlers = bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post
    for each in handlers:
        each.append(bpy.app.handlers.persistent(note))
    job = write(tmp_path / "a.json", characters=walkers(3), frames=[1, 9], labels=True)
    try:
        assert run(["bake", str(job), "--report", str(tmp_path / "report.json")]) == 0
    finally:
        for each in handlers:
            each.remove(note)
    assert max(copied) == 1


def test_a_job_too_long_for_the_memory_is_refused_once_its_length_is_known(
    tmp_path, monkeypatch, capfd
):
    monkeypatch.setattr(memory, "free_memory", lambda: 60e6)
    characters = [*walkers(9), {"beats": [{"do": "move_to", "to": [0, -40, 0]}]}]
    assert run(["bake", str(write(tmp_path / "a.json", characters=characters))]) == 2
    assert "60 MB is free" in capfd.readouterr().err
    assert not (tmp_path / "a.blend").exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces `ulimit -v`.")
def test_the_largest_job_is_refused_with_a_remedy_under_a_real_limit(tmp_path):
    job = write(tmp_path / "a.json", characters=walkers(1) * 1000, frames=[1, 1000])
    done = command("bake", job, program=["prlimit", "--as=12000000000", *GAITSMITH])
    assert done.returncode == 2
    assert "1,000 characters for 1,000 frames needs about" in done.stderr
    assert "bake at most" in done.stderr
