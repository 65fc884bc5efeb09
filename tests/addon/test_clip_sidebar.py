"""The Game Clips panel's operators, and clips as actions."""

import json

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.files import open_scene, save_scene
from gaitsmith.addon.ui import shots
from gaitsmith.core.shot import Shot
from support.exported import Glb
from support.game_rigs import everything, light_mannequin
from support.grooms import curves_of, dressed_mannequin

ops = bpy.ops.gaitsmith


@pytest.fixture
def hero(scene):
    armature = bpy.context.view_layer.objects.active = light_mannequin(scene)
    armature.gaitsmith_clips.use_walk, armature.gaitsmith_clips.walk = True, 1.2
    return armature


def place(armature, frame, bone="Hips"):
    bpy.context.scene.frame_set(frame)
    return np.array(armature.matrix_world @ armature.pose.bones[f"mixamorig:{bone}"].head)


def test_one_clip_plays_on_for_ever_from_where_the_model_stands(hero):
    hero.location, hero.rotation_euler.z = (2, 3, 0), np.pi / 2
    ops.clips_make(clip="walk_forward")
    action = hero.animation_data.action
    frames = round(action.frame_end)
    assert (action.name, action.use_cyclic, action.frame_start) == ("walk_forward", True, 0)
    assert (action.pose_markers[0].name, action.pose_markers[0].frame) == ("footstep.L", 0)
    assert place(hero, 0)[:2] == pytest.approx([2, 3], abs=0.05)
    way = place(hero, 100 * frames + 5, "LeftFoot") - place(hero, 5, "LeftFoot")
    assert way == pytest.approx([1.2 * 100 * frames / 24, 0, 0], abs=0.001)
    hero.gaitsmith_clips.in_place = True
    ops.clips_make(clip="walk_forward")
    assert place(hero, 3 * frames + 5) == pytest.approx(place(hero, 5), abs=1e-5)


def test_making_again_keeps_the_names_and_replaces_only_our_clips(hero):
    hero.pose.bones[0].keyframe_insert("location")
    mine = hero.animation_data.action
    mine.name, kept = "idle", curves_of(mine)
    ops.clips_make()
    assert (len(bpy.data.actions), hero.animation_data.action) == (33, mine)
    walk = bpy.data.actions["walk_forward"]
    polished, slow, walk.name = walk.copy(), curves_of(walk), "Stroll"
    names, hero.name, hero.gaitsmith_clips.walk = bpy.data.actions.keys(), "Renamed", 1.6
    ops.clips_make()
    assert bpy.data.actions.keys() == names
    assert (curves_of(mine), curves_of(polished)) == (kept, slow)
    assert curves_of(walk) != slow


def test_a_duplicate_gets_actions_of_its_own(hero, scene):
    ops.clips_make(clip="walk_left")
    twin, kept = hero.copy(), curves_of(hero.animation_data.action)
    scene.collection.objects.link(twin)
    bpy.context.view_layer.objects.active, twin.gaitsmith_clips.walk = twin, 0.7
    ops.clips_make(clip="walk_left")
    assert twin.animation_data.action != hero.animation_data.action
    assert curves_of(hero.animation_data.action) == kept


def test_export_takes_the_panels_set_speeds_engine_and_the_sidebars_style(hero, tmp_path):
    ops.clips_copy_set(filepath=str(tmp_path / "mine"))
    text = (tmp_path / "mine.toml").read_text()
    (tmp_path / "mine.toml").write_text(text[: text.index("walk_forward_left")])
    hero.gaitsmith_clips.engine = "godot"
    bpy.ops.object.mode_set(mode="POSE")
    before = everything()
    ops.clips_export(filepath=str(tmp_path / "plain"))
    assert everything() == before
    shots.write_shot(hero, Shot(preset="sneaky"))
    ops.clips_export(filepath=str(tmp_path / "sneaky.glb"))
    plain, sneaky = (Glb(tmp_path / f"{name}.glb") for name in ("plain", "sneaky"))
    assert list(plain.animations) == ["idle-loop", "walk_forward-loop"]
    described = json.loads((tmp_path / "plain.glb.json").read_text())
    assert described["clips"]["walk_forward"]["speed"] == 1.2
    heads = [glb.world("idle-loop")["mixamorig:Head"][0, 2, 3] for glb in (plain, sneaky)]
    assert heads[1] < heads[0] - 0.01


@pytest.mark.parametrize(
    ("change", "words"), [({"version": 99}, "newer"), ({"set_file": "gone.toml"}, "not exist")]
)
def test_a_refusal_changes_nothing(hero, change, words):
    for name, value in change.items():
        setattr(hero.gaitsmith_clips, name, value)
    before = everything()
    with pytest.raises(RuntimeError, match=words):
        ops.clips_make()
    assert everything() == before


def test_the_hair_panels_own_colliders_are_used(scene):
    armature, chains = dressed_mannequin(scene)
    bpy.context.view_layer.objects.active = armature
    ops.hair_set_up()
    ops.hair_fit()
    bpy.context.view_layer.objects.active = armature
    ops.clips_make(clip="run_forward")
    assert {*chains} < {curve.group.name for curve in keys.fcurves(armature.animation_data.action)}


def test_the_command_saves_actions_in_a_blend_and_leaves_its_model_alone(hero, tmp_path):
    save_scene(model := tmp_path / "hero.blend")
    before, options = model.read_bytes(), ["--only", "run_*ward", "--speed", "run=4", "--fps", "60"]
    assert run(["clips", str(model), "--out", str(tmp_path / "set.blend"), *options]) == 0
    scene = open_scene(tmp_path / "set.blend")
    assert sorted(bpy.data.actions.keys()) == ["run_backward", "run_forward"]
    way = place(scene.objects["Hero"], scene.frame_end) - place(scene.objects["Hero"], 0)
    assert way * scene.render.fps / scene.frame_end == pytest.approx([0, -4, 0], abs=1e-4)
    assert json.loads((tmp_path / "set.blend.json").read_text())["fps"] == 60
    assert model.read_bytes() == before


def test_the_panel_chooses_the_set_and_matches_a_controller(hero, tmp_path):
    settings = hero.gaitsmith_clips
    settings.built_in, settings.responsiveness = "full", "responsive"
    ops.clips_make(clip="run_stop_right_foot")
    assert hero.animation_data.action.frame_end == 12
    settings.use_braking, settings.braking = True, 1.5
    ops.clips_make(clip="run_stop_right_foot")
    assert hero.animation_data.action.frame_end > 40
    ops.clips_make(clip="walk_arc_left")
    action = hero.animation_data.action
    assert place(hero, 2 * round(action.frame_end)) == pytest.approx(place(hero, 500), abs=1e-6)
    settings.built_in, settings.player = "locomotion", True
    ops.clips_export(filepath=str(tmp_path / "hero.glb"))
    assert (tmp_path / "hero_player.html").stat().st_size > (tmp_path / "hero.glb").stat().st_size
