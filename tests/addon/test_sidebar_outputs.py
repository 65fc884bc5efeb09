"""Nothing that the sidebar saves can replace the open file or another input."""

import os

import bpy
import pytest

from gaitsmith.addon.ui.operators import styles
from support.directing import add_hero

pytestmark = pytest.mark.filterwarnings("ignore:.*blend relative")
OPS = bpy.ops.gaitsmith
SET = 'version = 1\nclips.rest = { do = "stand" }\n'
SAVES = {
    "rig_save": ".toml",
    "job_export": ".toml",
    "clips_copy_set": ".toml",
    "clips_export": ".glb",
}


@pytest.fixture
def hero(scene, tmp_path):
    armature = add_hero(scene, frames=5)
    (tmp_path / "set.toml").write_text(SET)
    armature.gaitsmith_clips.set_file = "//set.toml"
    bpy.data.images.new("Skin", 2, 2).save_render(str(tmp_path / "skin.png"))
    bpy.data.images.load(str(tmp_path / "skin.png")).use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    return armature


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused(folder, operator, message, **options):
    before = files(folder)
    with pytest.raises(RuntimeError, match=message):
        getattr(OPS, operator)(**options)
    assert files(folder) == before


def test_a_mapping_does_not_replace_the_open_file_however_it_is_spelt(hero, tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    monkeypatch.chdir(tmp_path / "sub")
    for typed in (bpy.data.filepath, "//shot.blend", "//sub/../shot.blend", "../shot.blend"):
        assert_refused(tmp_path, "rig_save", "replace an input", filepath=typed)


@pytest.mark.parametrize("name", ["map.toml", "map.JSON"])
def test_a_saved_mapping_loads_and_can_be_saved_over(hero, tmp_path, name):
    for _ in range(2):
        OPS.rig_save(filepath=str(tmp_path / name))
    OPS.rig_load(filepath=str(tmp_path / name))
    assert hero.gaitsmith_rig.thigh_l == "mixamorig:LeftUpLeg"


@pytest.mark.skipif(os.name == "nt", reason="Making a symbolic link needs a privilege")
@pytest.mark.parametrize("operator", SAVES)
def test_no_output_replaces_an_input_through_a_link(hero, tmp_path, operator):
    for name in ("shot.blend", "skin.png", "set.toml"):
        for link in (os.symlink, os.link):
            path = tmp_path / f"{link.__name__} to {name}{SAVES[operator]}"
            link(tmp_path / name, path)
            assert_refused(tmp_path, operator, "replace an input", filepath=str(path))


def test_a_document_replaces_only_its_own_kind(hero, tmp_path):
    (tmp_path / "style.toml").write_text("version = 1\n[parameters]\n")
    (tmp_path / "notes.toml").write_text("To do: feet")
    own = {"rig_save": "//mapping.toml", "job_export": "//job.toml"}
    for operator, typed in [*own.items()] * 2:
        assert getattr(OPS, operator)(filepath=typed) == {"FINISHED"}
    for operator in (*own, "clips_copy_set"):
        for typed in {*own.values(), "//style.toml", "//notes.toml"} - {own.get(operator)}:
            assert_refused(tmp_path, operator, "another kind", filepath=typed)


def test_a_style_does_not_replace_an_input_of_its_name(hero, tmp_path, monkeypatch):
    monkeypatch.setattr(styles, "user_folder", lambda: tmp_path)
    for _ in range(2):
        OPS.style_save(name="Mine")
    (tmp_path / "Mine.toml").unlink()
    os.link(tmp_path / "shot.blend", tmp_path / "Mine.toml")
    assert_refused(tmp_path, "style_save", "replace an input", name="Mine")
    hero.gaitsmith.style = "set"
    assert_refused(tmp_path, "style_save", "replace an input", name="set")


def test_a_path_that_cannot_be_written_gets_a_message(hero, tmp_path):
    assert_refused(tmp_path, "rig_save", "Give the file a name", filepath=str(tmp_path))
    assert_refused(tmp_path, "rig_save", "not a folder", filepath="//shot.blend/mapping.toml")
