"""The hair panel's operators and settings."""

import bpy
import numpy as np
import pytest

from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.files import open_scene, save_scene
from gaitsmith.addon.hair.settings import read_specs
from gaitsmith.core.hair.presets import load_preset, preset_names
from gaitsmith.models.groom import add_groom
from gaitsmith.models.mannequin import add_mannequin
from support import hair
from support.grooms import (
    BONE,
    add_curves,
    add_empty,
    dressed_mannequin,
    points_at,
    tails_at,
    turn_bone,
)
from support.jobs import write

ops = bpy.ops.gaitsmith


def activate(obj):
    bpy.context.view_layer.objects.active = obj
    return obj.gaitsmith_hair


def test_one_click_bakes_a_rigs_chains_and_another_removes_them(scene):
    armature, names = dressed_mannequin(scene)
    turn_bone(armature, BONE + "Head", {1: (0, 0, 0), 4: (0, 0, 0.8)})
    scene.frame_end, settings = 8, activate(armature)
    rigid = tails_at(scene, armature, names, 8)
    assert not ops.hair_remove.poll()
    assert ops.hair_bake() == {"FINISHED"}
    assert [(g.preset, len(g.chains)) for g in settings.groups] == [("ponytail", 1), ("skirt", 8)]
    assert np.abs(tails_at(scene, armature, names, 8) - rigid).max() > 0.05
    ops.hair_remove()
    assert tails_at(scene, armature, names, 8) == pytest.approx(rigid, abs=1e-6)


def test_editable_colliders_give_the_motion_of_the_fitted_ones(scene):
    armature = add_mannequin(scene)
    groom = add_groom(armature, strands=12, points=8)
    turn_bone(armature, BONE + "Spine1", {1: (0, 0, 0), 5: (0.7, 0, 0)})
    scene.frame_end, settings = 10, activate(groom)
    ops.hair_set_up()
    settings.groups[0].preroll = 0
    ops.hair_bake()
    fitted = points_at(scene, groom, 10)
    ops.hair_fit()
    assert len(settings.colliders) > 15
    assert not settings.fit_colliders
    ops.hair_bake()
    assert points_at(scene, groom, 10) == pytest.approx(fitted, abs=2e-3)
    for collider in list(settings.colliders):
        bpy.data.objects.remove(collider.object)
    ops.hair_bake()
    assert np.abs(points_at(scene, groom, 10) - fitted).max() > 0.02


@pytest.mark.parametrize("preset", preset_names())
def test_choosing_a_preset_sets_its_options(scene, preset):
    groom = add_curves(scene, hair.strand(3).T)
    settings = activate(groom)
    ops.hair_set_up()
    settings.groups[0].preset = preset
    found = vars(read_specs(groom)[0].resolved())
    for name, value in vars(load_preset(preset)).items():
        assert found[name] == pytest.approx(value)


def test_a_jobs_hair_is_the_same_when_baked_again_from_the_sidebar(scene, tmp_path):
    armature, names = dressed_mannequin(scene)
    groom = add_groom(armature, strands=12, points=6)
    add_empty(scene, "Ball", (0, 0.45, 1.35), (0.2,) * 3)
    rig_name, groom_name = armature.name, groom.name
    save_scene(tmp_path / "set.blend")
    windy = {"wind": [0, 9, 0], "preroll": 0, "colliders": ["Ball"]}
    tables = [
        {"armature": rig_name, **windy},
        {"armature": rig_name, "chains": ["skirt"], "preset": "tail", **windy},
        {"object": groom_name, "guides": 5, "frames": [1, 6], "resets": [3], **windy},
    ]
    top = {"scene": "set.blend", "frames": [1, 8], "hair": tables}
    assert run(["bake", str(write(tmp_path / "job.json", {"armature": rig_name}, **top))]) == 0
    scene = open_scene(tmp_path / "job.blend")
    armature, groom = scene.objects[rig_name], scene.objects[groom_name]
    chains, strands = tails_at(scene, armature, names, 8), points_at(scene, groom, 6)
    for obj in (armature, groom):
        activate(obj)
        ops.hair_bake()
    assert [group.preset for group in armature.gaitsmith_hair.groups] == ["ponytail", "tail"]
    assert tails_at(scene, armature, names, 8) == pytest.approx(chains, abs=1e-3)
    assert points_at(scene, groom, 6) == pytest.approx(strands, abs=1e-3)


def test_lists_take_the_selection(scene):
    armature, _ = dressed_mannequin(scene)
    settings = activate(armature)
    ops.hair_list(action="ADD_GROUP")
    add_empty(scene, "Ball").select_set(True)
    ops.hair_list(action="ADD_COLLIDERS")
    with pytest.raises(RuntimeError, match="Pose Mode"):
        ops.hair_list(action="ADD_CHAINS")
    chosen = [armature.pose.bones[f"Ponytail.{index}"] for index in (1, 2)]
    with bpy.context.temp_override(selected_pose_bones=chosen):
        ops.hair_list(action="ADD_CHAINS")
    (spec,) = read_specs(armature)
    assert (spec.chains, [each.object for each in spec.colliders]) == (("Ponytail.1",), ["Ball"])
    for action in ("REMOVE_CHAIN", "REMOVE_COLLIDER"):
        ops.hair_list(action=action)
    assert (len(settings.groups[0].chains), len(settings.colliders)) == (0, 0)
    with pytest.raises(RuntimeError, match="has no chains"):
        ops.hair_bake()


@pytest.mark.parametrize(
    ("name", "value", "message"), [("version", 2, "newer Gaitsmith"), ("resets", "4, x", "40, 85")]
)
def test_bad_settings_are_refused(scene, name, value, message):
    settings = activate(add_curves(scene, hair.strand(3).T))
    ops.hair_set_up()
    setattr(settings, name, value)
    with pytest.raises(RuntimeError, match=message):
        ops.hair_bake()
