"""Clips in actions and in files that Blender's own exporters wrote."""

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.capture import importing
from gaitsmith.addon.capture.reading import read_action, read_clip
from gaitsmith.addon.rigs import read_rig
from gaitsmith.core.capture.analysis import analyse
from gaitsmith.core.capture.editing import looped, mirrored, resampled, trimmed
from gaitsmith.core.capture.poses import frames_of
from gaitsmith.core.errors import InputError
from gaitsmith.core.rig import Channel
from support.armatures import add_character, generate_rigify
from support.captures import ADULT, after_t_pose, hand_keyed_cycle, limb_error, walk
from support.clip_files import add_curve, bvh_text, users_action
from support.poses import apart, key_pose
from support.skeletons import character

FPS = 30
STRIDES = slice(25, 75)


@pytest.fixture
def hero(scene):
    scene.render.fps = FPS
    return add_character(character("tail", "end_bones", naming="mixamo"))


@pytest.fixture
def truth(hero, scene):
    pose = frames_of(walk(read_rig(hero).body).pose, STRIDES)
    users_action(hero, pose)
    add_curve(hero, Channel("tail1", "rotation_quaternion", 1), np.linspace(0, 0.5, 50))
    scene.frame_start, scene.frame_end = 1, 50
    return analyse("truth", pose, FPS, calibrate=False)


def state():
    kinds = [p.identifier for p in bpy.data.bl_rna.properties if p.type == "COLLECTION"]
    context, scene = bpy.context, bpy.context.scene
    return (
        {kind: [(block.name, block.users) for block in getattr(bpy.data, kind)] for kind in kinds},
        (scene.name, scene.frame_current, scene.frame_end, scene.render.fps, context.mode),
        (context.view_layer.objects.active, list(context.selected_objects)),
        [[k.co[:] for k in c.keyframe_points] for a in bpy.data.actions for c in keys.fcurves(a)],
        [b.matrix_basis.copy() for obj in bpy.data.objects if obj.pose for b in obj.pose.bones],
    )


def test_an_action_on_the_character_is_read_exactly_and_nothing_changes(hero, truth, scene):
    scene.frame_set(7)
    bpy.ops.object.mode_set(mode="POSE")
    before = state()
    capture = read_clip("Stroll", hero)
    assert state() == before
    assert (capture.frames, capture.fps, capture.name) == (50, FPS, "Stroll")
    assert apart(capture.pose, truth.pose)[0] < 1e-4
    assert (capture.contacts == truth.contacts).all()
    assert capture.fingers.shape == (50, 2, 5, 3, 3, 3)
    assert capture.extras.moving == (Channel("tail1", "rotation_quaternion", 1),)
    assert np.allclose(capture.extras.values, np.linspace(0, 0.5, 50), atol=1e-6)


def test_other_bones_follow_every_edit_but_mirroring(hero, truth):
    capture = read_clip("Stroll", hero)
    edited = looped(resampled(trimmed(capture, 0.5, 1.5), 60), 2)
    assert edited.extras.values.shape == (1, edited.frames) == (1, len(edited.fingers))
    assert edited.extras.values[0, 1] == pytest.approx(0.5 * 15.5 / 49, abs=1e-5)
    assert mirrored(capture).extras is None
    assert "mirrored" in mirrored(capture).warnings[0]


def test_a_spare_action_ignores_what_a_bake_left_on_the_rig(hero):
    body = read_rig(hero).body
    action = users_action(hero, hand_keyed_cycle(body))
    for curve in [curve for curve in keys.fcurves(action) if "Head" in curve.data_path]:
        keys.remove_fcurve(action, curve)
    action.use_fake_user, hero.animation_data.action = True, None
    clean = read_action(action, hero)
    assert (clean.cyclic, clean.in_place) == (True, True)
    pose = walk(body, to=(4, 1, 0)).pose
    key_pose(hero, read_rig(hero), pose)
    bpy.context.scene.frame_set(20)
    assert apart(read_action(action).pose, clean.pose)[1] < 0.01


def test_an_action_is_read_on_the_armature_that_plays_it(hero, truth):
    other = add_character(character("a_pose", "stubby", naming="mixamo", seed=3), "Other")
    capture = read_clip("Stroll", other)
    assert apart(capture.pose, truth.pose)[0] < 1e-4
    assert capture.extras is None


def export(path, hero):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj == hero)
    if path.suffix == ".fbx":
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            use_selection=True,
            add_leaf_bones=False,
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0,
        )
    elif path.suffix == ".glb":
        bpy.ops.export_scene.gltf(filepath=str(path), use_selection=True)
    elif path.suffix == ".bvh":
        bpy.ops.export_anim.bvh(filepath=str(path), frame_start=1, frame_end=50)
    else:
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)


@pytest.mark.parametrize("suffix", [".bvh", ".fbx", ".glb", ".blend"])
def test_each_format_gives_the_clip_and_leaves_no_trace(hero, truth, scene, tmp_path, suffix):
    export(path := tmp_path / f"paseo ñ{suffix}", hero)
    scene.render.fps = 25
    bpy.ops.object.mode_set(mode="POSE")
    before = state()
    capture = read_clip(path, hero)
    assert state() == before
    assert capture.frames == 50
    assert capture.fps == pytest.approx(FPS, abs=0.01)
    assert limb_error(capture.pose, truth.pose) < 0.5
    assert (capture.contacts.any(axis=2) == truth.contacts.any(axis=2)).mean() > 0.95
    assert capture.speed / capture.body.leg == pytest.approx(truth.speed / truth.body.leg, rel=0.01)
    if suffix == ".blend":
        assert {channel.bone for channel in capture.extras.moving} == {"tail1"}


@pytest.mark.parametrize(
    "options",
    [{}, {"up": "Z", "scale": 1}, {"along_x": True}, {"along_x": True, "up": "Z", "scale": 17}],
)
def test_a_bvh_in_any_axes_units_and_rest_pose(tmp_path, options):
    pose = walk(fps=24).pose
    (path := tmp_path / "walk.bvh").write_text(bvh_text(pose, 24, **options))
    capture, truth = read_clip(path), analyse("truth", pose, 24)
    assert (capture.frames, capture.fps) == (truth.frames, 24)
    assert limb_error(capture.pose, truth.pose) < 1
    assert (capture.contacts.any(axis=2) == truth.contacts.any(axis=2)).mean() > 0.97
    assert capture.pose.root[-1] / capture.body.leg == pytest.approx(
        [0, -5 / ADULT.leg, 0], abs=0.1
    )


def test_a_bvh_as_people_save_it_with_a_t_pose_first(tmp_path):
    pose = frames_of(walk().pose, STRIDES)
    (tmp_path / "clean.bvh").write_text(bvh_text(pose))
    text = bvh_text(after_t_pose(pose)).replace("Spine1", "Épine").replace("\n", "\r\n")
    (tmp_path / "saved.BVH").write_bytes(text.encode("utf-8-sig"))
    saved, clean = (read_clip(str(tmp_path / name)) for name in ("saved.BVH", "clean.bvh"))
    assert apart(saved.pose, clean.pose)[0] < 0.01


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda text: "", "no BVH file"),
        (lambda text: text[: len(text) * 3 // 4], "cut short"),
        (lambda text: text.replace("0.0333333", "0"), "frames a second"),
        (lambda text: text.replace("OFFSET", "OFFSET x", 1), "could not read"),
        (lambda text: text.replace("{", "{" * 300, 1), "limits are"),
        (lambda text: text + "0\n" * 20_000, "limit is 20,000"),
    ],
)
def test_a_broken_bvh_is_refused_and_leaves_no_trace(tmp_path, change, reason):
    (path := tmp_path / "bad.bvh").write_text(change(bvh_text(frames_of(walk().pose, STRIDES))))
    before = state()
    with pytest.raises(InputError, match=reason):
        read_clip(path)
    assert state() == before


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".blend"])
def test_a_file_of_another_kind_is_refused(tmp_path, suffix, monkeypatch):
    (path := tmp_path / f"bad{suffix}").write_text("Not a model." * 9)
    with pytest.raises(InputError, match="could not read"):
        read_clip(path)
    monkeypatch.setattr(importing, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        read_clip(path)


def test_wrong_names_and_empty_actions_are_refused(hero, truth, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'Stroll'"):
        read_clip("Strol", hero)
    with pytest.raises(InputError, match="does not exist"):
        read_clip(tmp_path / "walk.bvh", hero)
    with pytest.raises(InputError, match="moves no armature"):
        read_action(bpy.data.actions.new("Empty"), hero)
    with pytest.raises(InputError, match="single pose"):
        read_action(users_action(hero, frames_of(truth.pose, slice(1)), "Still"), hero)


@pytest.mark.parametrize("suffix", [".blend", ".glb"])
def test_one_of_several_actions_is_chosen_by_name(hero, truth, tmp_path, suffix):
    hero.animation_data.action.use_fake_user = True
    users_action(hero, hand_keyed_cycle(truth.body), "Cycle")
    export(path := tmp_path / f"library{suffix}", hero)
    with pytest.raises(InputError, match=r"2 actions.*Cycle.*Stroll"):
        read_clip(path)
    assert read_clip(path, action="cycle").in_place
    assert read_clip(path, action="Stroll").frames == 50


def test_a_file_s_scripts_do_not_run_even_where_the_open_file_s_may(hero, truth, tmp_path):
    driver = hero.pose.bones["tail2"].driver_add("location", 0).driver
    export_to, seen = tmp_path / "scripted.blend", []
    driver.expression = "note_clip_script()"
    export(export_to, hero)
    bpy.data.objects.remove(hero)
    paths = bpy.context.preferences.filepaths
    allowed, paths.use_scripts_auto_execute = paths.use_scripts_auto_execute, True
    bpy.app.driver_namespace["note_clip_script"] = lambda: seen.append(1) or 0
    try:
        assert read_clip(export_to).frames == 50
    finally:
        paths.use_scripts_auto_execute = allowed
        del bpy.app.driver_namespace["note_clip_script"]
    assert not seen


@pytest.mark.slow
def test_an_action_on_rigify_s_controls(scene):
    scene.render.fps, armature = FPS, generate_rigify()
    pose = frames_of(walk(read_rig(armature).body).pose, STRIDES)
    capture = read_action(users_action(armature, pose), armature)
    assert apart(capture.pose, analyse("truth", pose, FPS, calibrate=False).pose)[0] < 0.003
    assert capture.extras is None
