"""Directing from the sidebar: what is baked, when, and what survives it."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.ui import characters, overlay, shots, solving
from gaitsmith.addon.ui.trace import trace_of
from gaitsmith.core.beats import MoveTo
from gaitsmith.core.parameters import PARAMETERS
from gaitsmith.core.shot import Shot
from gaitsmith.models import sets
from support.directing import (
    WALK,
    add_curve,
    add_hero,
    catch_up,
    hips,
    select,
    stands_on,
    track,
)
from support.set_objects import add_object

ops = bpy.ops.gaitsmith
LEAN = "gaitsmith.controls.lean"


@pytest.fixture
def hero(scene):
    return add_hero(scene)


def lean_on(hero, frame):
    """How far the head is ahead of the hips."""
    return hips(hero, frame)[1] - track(hero, "Head", [frame])[0, 1]


def key(hero, frame, value):
    hero.gaitsmith.controls.lean = value
    hero.keyframe_insert(LEAN, frame=frame)


def test_a_rig_then_a_curve_then_one_button_make_a_walk(scene):
    hero = add_hero(scene, None)
    curve = add_curve(scene, [(0, 0, 0), (0, -2, 0), (1, -3, 0)])
    select(curve)
    assert characters.current(bpy.context) == hero
    ops.follow()
    assert stands_on(hero, (1, -3))
    catch_up()
    curve.data.splines[0].points[2].co.x = -1
    assert catch_up() == 1
    assert stands_on(hero, (-1, -3))


def test_it_keeps_up_with_an_animated_object_and_with_edits_to_its_keys(scene):
    hero, guide = add_hero(scene, None), add_object("Guide")
    for frame, y in ((1, 0), (80, -3)):
        guide.location.y = y
        guide.keyframe_insert("location", frame=frame)
    select(hero, guide)
    ops.follow()
    assert stands_on(hero, (0, -3))
    catch_up()
    scene.frame_set(1)
    [curve] = [it for it in keys.fcurves(guide.animation_data.action) if it.array_index == 1]
    curve.keyframe_points[1].co_ui.y = -2
    curve.update()
    assert catch_up() == 1
    assert stands_on(hero, (0, -2))


def test_each_kind_of_edit_is_baked_once_and_nothing_else_is(scene, hero):
    floor = sets.add_floor(scene, 8)
    assert catch_up() == 1
    edits = [
        (hero.gaitsmith.beats[0].move_to.to, "x", 1.0),
        (hero.gaitsmith.parameters, "walk_speed", 1.0),
        (hero.gaitsmith.controls, "pace", 1.0),
        (floor.location, "z", -0.1),
        (hero.location, "x", -0.5),
        (scene.render, "fps", 30),
    ]
    for owner, name, value in edits:
        before = hips(hero, 40)
        setattr(owner, name, value)
        assert catch_up() == 1, name
        assert np.linalg.norm(hips(hero, 40) - before) > 0.005, name
    select(floor)
    scene.frame_set(7)
    assert catch_up() == 0


def test_live_update_can_be_switched_off_and_catches_up_when_it_is_on_again(hero):
    catch_up()
    hero.gaitsmith.live = False
    hero.gaitsmith.beats[0].move_to.to.x = 1
    assert catch_up() == 0
    assert stands_on(hero, (0, -3))
    hero.gaitsmith.live = True
    catch_up()
    assert stands_on(hero, (1, -3))


def test_scrubbing_in_any_order_matches_playback_with_no_frame_handler(hero):
    catch_up()
    played, order = track(hero, "LeftFoot", range(60)), np.random.default_rng(0).permutation(60)
    assert np.array_equal(track(hero, "LeftFoot", order.tolist()), played[order])
    assert not [*bpy.app.handlers.frame_change_pre, *bpy.app.handlers.frame_change_post]


def test_baking_a_then_b_then_a_gives_a(hero):
    results = []
    for shot in (WALK, Shot((MoveTo((2, 1, 0), run=True),), preset="sneaky"), WALK):
        shots.write_shot(hero, shot)
        ops.bake()
        results.append(track(hero, "LeftHand", range(1, 100, 9)))
    assert np.array_equal(results[0], results[2])
    assert not np.allclose(results[0], results[1], atol=0.1)
    assert len(bpy.data.actions) == 1


def test_a_duplicate_gets_its_own_action_and_its_own_keys(scene, hero):
    key(hero, 1, 1)
    catch_up()
    twin = hero.copy()
    scene.collection.objects.link(twin)
    twin.gaitsmith.beats[0].move_to.to.x = 2
    catch_up()
    assert stands_on(hero, (0, -3))
    assert stands_on(twin, (2, -3))
    assert shots.read_shot(hero).keyframes == shots.read_shot(twin).keyframes == {"lean": ((1, 1),)}


def test_hand_edits_stay_until_the_motion_changes_even_across_saving(scene, hero, tmp_path):
    catch_up()
    curves = keys.fcurves(hero.animation_data.action)
    next(it for it in curves if it.data_path.endswith("location")).keyframe_points[9].co.y += 1
    edited = hips(hero, 10)
    add_object("Far away").location.x = 50
    catch_up()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert catch_up() == 0
    assert np.array_equal(hips(bpy.data.objects["Mannequin"], 10), edited)


def test_setting_up_and_switching_back_leave_the_users_action_playing(scene):
    hero = add_hero(scene, None)
    hero.pose.bones[0].keyframe_insert("location", frame=1)
    mine = hero.animation_data.action
    ops.set_up()
    assert (catch_up(), hero.animation_data.action) == (0, mine)
    ops.beat_add(do="move_to")
    assert hero.animation_data.action != mine
    hero.animation_data.action = mine
    sets.add_floor(scene, 4)
    assert (catch_up(), hero.animation_data.action) == (0, mine)


@pytest.mark.parametrize("modes", [(False, False), (False, True, False), (True, True, False)])
def test_keys_on_a_control_drive_the_motion_and_survive_every_bake(scene, hero, modes):
    key(hero, 20, -1)
    key(hero, 50, 1)
    [curve] = keys.fcurves(hero.animation_data.action)
    curve.keyframe_points[0].interpolation = "QUART"
    curve.modifiers.new("STEPPED").frame_step = 3
    wanted = shots.read_shot(hero).keyframes
    for seed, nla in enumerate(modes):
        hero.gaitsmith.nla, hero.gaitsmith.seed = nla, seed
        assert catch_up() == 1
        assert shots.read_shot(hero).keyframes == wanted
        assert lean_on(hero, 60) > lean_on(hero, 15) + 0.1
        assert (hero.gaitsmith.controls.lean, catch_up()) == (-1, 0)
    holders = [it for it in bpy.data.actions if LEAN in [c.data_path for c in keys.fcurves(it)]]
    assert holders == [hero.animation_data.action] == bpy.data.actions[:]


def test_a_new_key_is_baked_and_reset_removes_the_keys(hero):
    catch_up()
    upright = lean_on(hero, 40)
    key(hero, 1, 1)
    assert catch_up() == 1
    assert lean_on(hero, 40) > upright + 0.05
    ops.reset(name="lean")
    assert lean_on(hero, 40) == upright


def test_a_parameter_whose_keys_are_deleted_shows_the_value_in_force(scene, hero):
    shots.write_shot(hero, replace(WALK, keyframes={"arm_swing": ((1, 40),)}))
    catch_up()
    scene.frame_set(2)
    assert hero.gaitsmith.parameters.arm_swing == 40
    hero.keyframe_delete("gaitsmith.parameters.arm_swing", frame=1)
    assert catch_up() == 1
    assert hero.gaitsmith.parameters.arm_swing == PARAMETERS["arm_swing"].default


def test_polish_above_the_strip_survives_a_retime(hero):
    hero.gaitsmith.nla = True
    catch_up()
    plain = hips(hero, 130)
    bone = hero.pose.bones["mixamorig:Hips"]
    bone.location.y += 0.1
    bone.keyframe_insert("location", frame=100)
    hero.gaitsmith.beats[0].move_to.to.x = 1
    assert catch_up() == 1
    assert hips(hero, 130) - plain == pytest.approx((1, 0, 0.1), abs=0.04)


def test_an_unreachable_goal_keeps_the_last_bake_and_shows_how_far_it_gets(scene, hero):
    islands = [((-1, -4, -1), (1, 1, 0)), ((-1, -9, -1), (1, -7, 0))]
    sets.add_boxes(scene, "Islands", islands)
    catch_up()
    hero.gaitsmith.beats[0].move_to.to.y = -8
    assert catch_up() == 1
    assert stands_on(hero, (0, -3))
    [red] = [it for it in overlay.drawing_of(hero).labels if it.colour == overlay.PROBLEM]
    assert -4 < red.at[1] < -3.4
    bridge = sets.add_boxes(scene, "Bridge", [((-1, -7, -1), (1, -4, 0))])
    catch_up()
    assert stands_on(hero, (0, -8))
    assert not solving.problems
    bpy.data.objects.remove(bridge)
    catch_up()
    assert solving.problems


def test_the_overlay_numbers_footprints_where_the_feet_rest(hero):
    catch_up()
    trace, labels = trace_of(hero), [label.text for label in overlay.drawing_of(hero).labels]
    assert [text for text in labels if text.isdigit()] == list(map(str, range(len(trace.steps))))
    assert f"Frame {round(trace.beats[0, 1])}" in labels
    feet = {side: track(hero, f"{side}Foot", range(1, 101)) for side in ("Left", "Right")}
    for side, step in zip(trace.sides, trace.steps, strict=True):
        ankles = feet["Left" if side == "L" else "Right"]
        assert np.linalg.norm(ankles[:, :2] - step[:2], axis=1).min() < 0.01


def test_a_marked_wall_is_touched_in_passing(scene, hero):
    wall = sets.add_boxes(scene, "Wall", [((0.45, -2.5, 0), (0.6, -1, 2))])
    sets.add_floor(scene, 8)
    catch_up()
    assert track(hero, "LeftHand", range(1, 100, 3))[:, 0].max() < 0.37
    select(wall)
    ops.mark_touchable()
    assert track(hero, "LeftHand", range(1, 100, 3))[:, 0].max() > 0.39
    assert len(trace_of(hero).touches)


def test_marked_ground_replaces_all_the_visible_meshes(scene, hero):
    low = sets.add_boxes(scene, "Low", [((-2, -5, -1), (2, 2, -0.1))])
    sets.add_floor(scene, 8)
    catch_up()
    height = hips(hero, 100)[2]
    select(low)
    ops.mark_ground()
    assert hips(hero, 100)[2] == pytest.approx(height - 0.1, abs=0.005)
    ops.entry_remove(path="ground", index=0)
    assert hips(hero, 100)[2] == pytest.approx(height, abs=0.005)


def test_it_idles_to_the_scenes_end_and_is_never_cut_short(scene, hero):
    scene.frame_end = 130
    hero.gaitsmith.seed = 1
    catch_up()
    assert hero.animation_data.action.frame_range[1] == 130
    shots.write_shot(hero, replace(WALK, beats=(MoveTo((0, -9, 0)),)))
    catch_up()
    ops.fit_range()
    assert hips(hero, scene.frame_end)[1] == pytest.approx(-9, abs=0.06)


def test_the_example_arrives_on_its_frame_and_again_twenty_frames_sooner():
    ops.add_example()
    scene = bpy.context.scene
    hero, mark = scene.objects["Mannequin"], np.array(scene.objects["Mark"].location)
    assert not solving.problems
    for frame in (200, 180):
        hero.gaitsmith.beats[-1].move_to.arrive_frame = frame
        catch_up()
        assert not solving.problems
        middle = (track(hero, "LeftUpLeg", [frame])[0] + track(hero, "RightUpLeg", [frame])[0]) / 2
        assert np.linalg.norm((middle - mark)[:2]) < 0.06
        assert np.linalg.norm((hips(hero, frame - 20) - mark)[:2]) > 0.2
    for foot in ("LeftFoot", "RightFoot"):
        assert np.ptp(track(hero, foot, range(1, 12)), axis=0).max() < 0.001
    assert track(hero, "RightHand", range(30, 90, 2))[:, 0].min() < -0.46
    heads = track(hero, "Head", range(60, 130))
    assert heads[np.abs(heads[:, 1] + 3.8) < 0.2, 2].max() < 1.68 - 0.18
