"""Keys that a user made go on playing through a bake, or are kept under a name that is given."""

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.baking import bake_character
from gaitsmith.addon.keys.actions import STAMP
from gaitsmith.addon.rigs import forget
from gaitsmith.addon.ui import shots
from gaitsmith.addon.ui.trace import trace_of
from gaitsmith.core.beats import MoveTo
from gaitsmith.core.jobs.job import Keying
from gaitsmith.core.shot import Shot
from support import polishing as do
from support.directing import add_hero, catch_up, select
from support.polishing import HEAD, HIPS, contents, departure, local_poses

A, B = Shot([MoveTo((0, -1.5, 0))]), Shot([MoveTo((1.5, -2, 0))], seed=3)
OPS = bpy.ops.gaitsmith


@pytest.fixture
def hero(scene):
    return add_hero(scene, None, frames=40)


def bake(hero, shot=A, **keying):
    return bake_character(bpy.context.scene, hero, shot, Keying(**keying))


def plain_poses(hero, **keying):
    """Of B, then A, which is left baked."""
    return [(bake(hero, shot, **keying), local_poses(hero))[1] for shot in (B, A)]


def assert_polish_survives(hero, plain, bakes):
    polish = departure(local_poses(hero), plain[1])
    assert np.abs(polish).max() > 0.01
    notes = []
    for number, keying in enumerate(bakes):
        notes += bake(hero, (B, A)[number % 2], **keying).warnings
        assert departure(local_poses(hero), plain[number % 2]) == pytest.approx(polish, abs=1e-3)
    return " ".join(notes)


@pytest.mark.parametrize("reduce_keys", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("edit", do.CURVE_EDITS)
def test_an_edit_to_a_baked_curve_plays_once_over_every_later_bake(hero, edit, reduce_keys):
    plain = plain_poses(hero, reduce_keys=reduce_keys)
    do.edit_curves(hero.animation_data.action, edit)
    bakes = [{"nla": nla, "reduce_keys": reduce_keys} for nla in (False, True, False)]
    notes = assert_polish_survives(hero, plain, bakes)
    layers = [track.name for track in hero.animation_data.nla_tracks][1:]
    assert layers == ([] if edit is do.add_noise else ["Gaitsmith Edits"])
    assert all(notes.count(name) == 1 for name in layers)


def test_a_layer_holds_only_the_edit_and_deleting_it_gives_the_plain_bake(hero):
    plain = plain_poses(hero)
    do.pose_and_key(hero)
    assert_polish_survives(hero, plain, [{}])
    tracks = hero.animation_data.nla_tracks
    layer = contents(tracks[-1].strips[0].action)
    assert [len(points) for points in layer.values()] == [5] * 4
    tracks.remove(tracks[-1])
    assert bake(hero).action == hero.animation_data.action
    assert not departure(local_poses(hero), plain[1]).round(5).any()


def test_edits_on_a_shifted_strip_stay_with_its_frames(hero):
    bake(hero, nla=True)
    strip = hero.animation_data.nla_tracks[0].strips[0]
    strip.scale, strip.frame_start_ui = 0.5, 6
    do.edit_curves(strip.action, do.move_in_time)
    before = local_poses(hero)
    bake(hero, nla=True)
    assert np.abs(departure(local_poses(hero), before)).max() < 1e-3


@pytest.mark.parametrize("mode", ["XYZ", "AXIS_ANGLE"])
def test_other_rotation_modes_get_offsets_too(hero, mode):
    hero.pose.bones[HEAD].rotation_mode = mode
    name = "rotation_euler" if mode == "XYZ" else "rotation_axis_angle"
    curve = do.curve_of(bake(hero).action, HEAD, name, 2)
    curve.keyframe_points.insert(12.5, 0.5)
    before = local_poses(hero, frames=(12, 12.5, 14))
    assert bake(hero).notes
    assert np.abs(departure(local_poses(hero, frames=(12, 12.5, 14)), before)).max() < 1e-4


def test_the_user_s_own_channels_stay_in_the_action_and_outlast_remove(hero, tmp_path):
    plain = plain_poses(hero)
    do.key_own_channel(hero)
    hero["mood"] = 0.5
    hero.keyframe_insert('["mood"]', frame=7)
    assert not assert_polish_survives(hero, plain, [{}, {"nla": True}, {}])
    name = hero.name
    assert f"{name} Keys" in forget(hero)[0]
    do.reopen(tmp_path)
    (action,) = bpy.data.actions
    assert len(contents(action)) == 4
    assert local_poses(bpy.data.objects[name], [HEAD], [20])[0][2].x == pytest.approx(1.5)


@pytest.mark.parametrize("nla", [False, True])
def test_keyed_scale_is_not_taken_for_the_character_s_size(hero, scene, nla):
    plain = plain_poses(hero, nla=nla)
    do.key_own_channel(hero, HIPS)
    assert_polish_survives(hero, plain, [{"nla": nla}] * 3)


def copy(action, hero):
    hero.animation_data.action = action.copy()


def rename(action, _):
    action.name = "Final"


def mark_as_asset(action, _):
    action.asset_mark()


def give_fake_user(action, _):
    action.use_fake_user = True


def first_release(action, _):
    do.as_format_1(action)


CLAIMS = (copy, rename, mark_as_asset, give_fake_user)


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_claimed_action_is_left_as_it_is_and_its_polish_plays_on(hero, claim):
    plain = plain_poses(hero)
    claim(hero.animation_data.action, hero)
    do.pose_and_key(hero)
    do.key_own_channel(hero)
    mine = hero.animation_data.action
    before = contents(mine)
    assert assert_polish_survives(hero, plain, [{}, {}]).count(f"'{mine.name}'") == 1
    assert (contents(mine), mine.use_fake_user) == (before, True)
    assert not any(action.asset_data for action in keys.actions_of(hero))


@pytest.mark.parametrize("claim", [*CLAIMS, first_release, lambda _, hero: do.pose_and_key(hero)])
def test_remove_keeps_a_claimed_or_edited_action_and_names_it(hero, claim, tmp_path):
    claim(bake(hero).action, hero)
    name, before = hero.animation_data.action.name, contents(hero.animation_data.action)
    assert f"'{name}'" in forget(hero)[0]
    assert not keys.actions_of(hero)
    do.reopen(tmp_path)
    assert contents(bpy.data.actions[name]) == before


def test_a_bake_of_the_first_release_is_kept_whole_and_own_channels_play_on(hero):
    plain = plain_poses(hero)
    old = hero.animation_data.action
    do.as_format_1(old)
    do.key_own_channel(hero)
    before = contents(old)
    assert assert_polish_survives(hero, plain, [{}, {}, {}]).count("older Gaitsmith") == 1
    assert (contents(old), old.use_fake_user, len(bpy.data.actions)) == (before, True, 2)


@pytest.mark.parametrize("link", [False, True])
def test_an_action_from_another_file_is_not_rewritten(hero, tmp_path, link):
    plain = plain_poses(hero)
    do.pose_and_key(hero)
    action = hero.animation_data.action
    bpy.data.libraries.write(str(tmp_path / "walks.blend"), {action}, fake_user=False)
    before = contents(action)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    hero = add_hero(bpy.context.scene, None, frames=40)
    with bpy.data.libraries.load(str(tmp_path / "walks.blend"), link=link) as (source, target):
        target.actions = source.actions
    (brought,) = target.actions
    if not link:
        brought.use_fake_user = False
    keys.assign(hero, brought)
    assert_polish_survives(hero, plain, [{}, {}])
    assert contents(brought) == before


@pytest.mark.parametrize("nla", [False, True])
def test_a_duplicate_takes_the_polish_along_and_leaves_the_original_alone(hero, scene, nla):
    plain = plain_poses(hero, nla=nla)
    do.edit_curves(keys.actions_of(hero)[0], do.move_values)
    before, twin = local_poses(hero), hero.copy()
    scene.collection.objects.link(twin)
    assert "fake user" not in assert_polish_survives(twin, plain, [{"nla": nla}])
    forget(twin)
    assert not departure(local_poses(hero), before).round(5).any()


def test_an_edit_that_cannot_be_an_offset_is_kept_in_a_copy(hero):
    action = bake(hero).action
    do.pose_and_key(hero)
    before, hero.pose.bones[HEAD].rotation_mode = contents(action), "XYZ"
    (note,) = bake(hero, B).notes
    kept = bpy.data.actions[note.split("'")[1]]
    assert (contents(kept), kept.use_fake_user) == (before, True)
    assert not bake(hero).notes


def test_renaming_a_bone_or_the_armature_is_no_edit(hero):
    action = bake(hero).action
    hero.data.bones[do.ARM].name, hero.name = "Forearm.L", "Star"
    baked = bake(hero, B)
    assert (baked.notes, list(bpy.data.actions)) == ((), [action])


def test_saving_is_no_edit_and_the_baseline_takes_four_bytes_a_key(hero, tmp_path):
    name, action = hero.name, bake(hero).action
    count = sum(map(len, contents(action).values()))
    assert len(action[STAMP]["baseline"]) < 4.2 * count
    for reduce_keys in (True, False):
        do.reopen(tmp_path)
        for curve in keys.fcurves(bpy.data.actions[0]):
            curve.update()
        assert not bake(bpy.data.objects[name], reduce_keys=reduce_keys).notes
    assert not forget(bpy.data.objects[name])
    assert not bpy.data.actions


def test_a_deleted_curve_is_baked_again_and_a_muted_one_stays_muted(hero):
    action = bake(hero).action
    before = contents(action)
    keys.remove_fcurve(action, do.curve_of(action, HEAD))
    do.curve_of(action, HIPS).mute = True
    assert (contents(bake(hero).action), do.curve_of(action, HIPS).mute) == (before, True)


def test_keys_on_a_strip_s_influence_outlast_unticking_and_remove(hero):
    bake(hero, nla=True)
    strip = hero.animation_data.nla_tracks[0].strips[0]
    strip.use_animated_influence = True
    for frame, strip.influence in ((5, 0.0), (15, 1.0)):
        strip.keyframe_insert("influence", frame=frame)
    bake(hero, B)
    assert "muted" in forget(hero)[0]
    (track,) = hero.animation_data.nla_tracks
    assert track.mute
    assert track.strips[0].fcurves[0].evaluate(10) == pytest.approx(0.5, abs=0.1)


def test_the_sidebar_says_where_keys_went_until_the_next_bake_by_hand(hero):
    shots.write_shot(hero, A)
    catch_up()
    do.pose_and_key(hero)
    for hero.gaitsmith.seed in (1, 2):
        assert catch_up() == 1
        assert "Gaitsmith Edits" in trace_of(hero).warnings[0]
    OPS.bake()
    assert not trace_of(hero).warnings


@pytest.mark.parametrize("keep", [False, True])
def test_remove_on_a_duplicate_leaves_the_original_s_keys_on_settings(hero, scene, keep):
    shots.write_shot(hero, A)
    OPS.bake()
    hero.gaitsmith.controls.keyframe_insert("pace", frame=3)
    before, twin = contents(hero.animation_data.action), hero.copy()
    scene.collection.objects.link(twin)
    select(twin)
    OPS.remove(keep_animation=keep)
    assert contents(hero.animation_data.action) == before
    assert trace_of(hero)


@pytest.mark.parametrize("nla", [False, True])
def test_keys_on_settings_play_once_after_a_claimed_action_is_left(hero, nla):
    shots.write_shot(hero, A)
    OPS.bake()
    hero.gaitsmith.controls.keyframe_insert("pace", frame=3)
    mine, hero.gaitsmith.nla = hero.animation_data.action, nla
    mine.name, before = "Final", contents(mine)
    OPS.bake()
    holders = [a for a in keys.actions_of(hero) if ("gaitsmith.controls.pace", 0) in contents(a)]
    assert (holders, contents(mine)) == ([hero.animation_data.action], before)
