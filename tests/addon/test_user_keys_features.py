"""The user's keys in game clips, crowds and hair."""

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.clips.baking import solve_set, write_export
from gaitsmith.addon.clips.settings import described
from gaitsmith.addon.crowd import populating
from gaitsmith.addon.crowd.settings import active_crowd
from gaitsmith.addon.hair.baking import remove_bake
from gaitsmith.core.jobs.saving import writing
from support import grooms
from support import polishing as do
from support.directing import add_hero, select
from support.polishing import HEAD, contents, departure, local_poses

OPS = bpy.ops.gaitsmith
SET = 'version = 1\ngaits.walk = {}\nclips.go = { do = "move", gait = "walk" }\n'


@pytest.fixture
def player(scene, tmp_path):
    (tmp_path / "set.toml").write_text(SET)
    hero = add_hero(scene, None)
    hero.gaitsmith_clips.set_file = str(tmp_path / "set.toml")
    return hero


def make_clip(hero, speed):
    hero.gaitsmith_clips.use_walk, hero.gaitsmith_clips.walk = True, speed
    OPS.clips_make(clip="go")
    return hero.animation_data.action


def at_phases(hero, *phases):
    length = hero.animation_data.action.frame_end
    return local_poses(hero, frames=[phase * length for phase in phases])


def test_an_edit_to_a_loop_stays_in_its_action_and_keeps_its_phase(player):
    length = make_clip(player, 1.5).frame_end
    phases = (0, 12 / length, 1 + 12 / length)
    plain = {
        speed: (make_clip(player, speed), at_phases(player, *phases))[1] for speed in (0.8, 1.5)
    }
    action = player.animation_data.action
    do.pose_and_key(player)
    do.edit_curves(action, do.move_values)
    player.pose.bones[HEAD].scale.x = 2
    player.pose.bones[HEAD].keyframe_insert("scale", index=0)
    polish = departure(at_phases(player, *phases), plain[1.5])
    for speed in (0.8, 0.8, 1.5):
        assert make_clip(player, speed) == action
        assert (action.frame_end == length) == (speed == 1.5)
        assert departure(at_phases(player, *phases), plain[speed]) == pytest.approx(
            polish, abs=2e-3
        )
    assert list(bpy.data.actions) == [action]


@pytest.mark.parametrize("claim", [lambda action: action.asset_mark(), do.as_format_1])
def test_a_clip_that_is_an_asset_or_of_the_first_release_is_kept_whole(player, claim):
    action = make_clip(player, 1.5)
    do.pose_and_key(player)
    claim(action)
    before = contents(action)
    for _ in range(2):
        latest = make_clip(player, 0.8)
    (kept,) = set(bpy.data.actions) - {latest}
    assert (contents(kept), kept.use_fake_user) == (before, True)
    assert contents(latest) != before


def test_a_copy_of_a_clip_outlasts_remove_and_an_export_names_edits_it_lacks(
    scene, player, tmp_path
):
    action = make_clip(player, 1.5)
    do.pose_and_key(player)
    with writing() as outputs:
        solved = solve_set(scene, player, described(player), None)
        warnings = write_export(solved, tmp_path / "a.glb", "generic", outputs, lambda *_: None)
    assert any("'go'" in text for text in warnings)
    player.animation_data.action, before = action.copy(), contents(action)
    OPS.remove()
    do.reopen(tmp_path)
    assert [contents(each) for each in bpy.data.actions] == [before] * 2


@pytest.fixture
def crowd(scene):
    add_hero(scene, None, frames=40)
    OPS.crowd_add()
    OPS.crowd_area()
    active_crowd(scene).count = 2
    OPS.populate()
    return active_crowd(scene)


def person(crowd, number=1):
    return next(one for one in crowd.people if one.number == number)


def polish_on(armature):
    """By how much the layers turn the head on frame 12, and its size on frame 20."""
    polished = local_poses(armature, [HEAD], (12, 20))
    (layer,) = [t for t in armature.animation_data.nla_tracks if t.name == "Gaitsmith Edits"]
    layer.mute = True
    turn = departure(polished, local_poses(armature, [HEAD], (12, 20)))[0, 3:6]
    layer.mute = False
    return 2 * np.arcsin(np.linalg.norm(turn)), polished[1][2].x


def test_a_person_s_polish_plays_through_re_rolling_populating_and_directing(scene, crowd):
    armature = person(crowd).armature
    do.pose_and_key(armature)
    do.key_own_channel(armature)
    assert "Gaitsmith Edits" in populating.reroll(scene, crowd, person(crowd))[0]
    assert polish_on(armature) == pytest.approx((0.4, 1.5), abs=2e-3)
    crowd.seed += 1
    OPS.populate()
    assert (len(crowd.people), person(crowd).armature) == (2, armature)
    assert polish_on(armature) == pytest.approx((0.4, 1.5), abs=2e-3)
    select(armature)
    OPS.crowd_direct()
    assert polish_on(armature) == pytest.approx((0.4, 1.5), abs=2e-3)
    assert len(bpy.data.actions) == 3


@pytest.mark.parametrize("fewer", [False, True])
def test_keys_on_someone_who_is_deleted_are_kept_and_named(scene, crowd, tmp_path, fewer):
    armature = person(crowd, 2).armature
    do.pose_and_key(armature)
    armature.children[0].keyframe_insert("color", frame=3)
    actions = [obj.animation_data.action for obj in (armature, armature.children[0])]
    before = {action.name: contents(action) for action in actions}
    crowd.count = 1
    notes = (
        populating.populate(scene, crowd)[0].warnings
        if fewer
        else populating.remove_crowd(scene, crowd)
    )
    assert all(any(f"'{name}'" in note for note in notes) for name in before)
    do.reopen(tmp_path)
    assert {name: contents(bpy.data.actions[name]) for name in before} == before
    assert len(bpy.data.actions) == 2 + fewer


@pytest.fixture
def tailed(scene):
    rig = grooms.linked(scene, bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig")))
    chains = {
        "Base": (None, grooms.line((0, 0, 0), (0, 0, 0.1), 1)),
        "Tail": ("Base.0", grooms.line((0, 0, 0), (0, 0, -0.4), 3)),
    }
    grooms.add_chains(rig, chains)
    grooms.turn_bone(rig, "Base.0", {1: (0, 0, 0), 6: (1.2, 0.5, 0)})
    return rig


def swing(scene, rig, **table):
    row = grooms.bake(scene, armature="Rig", frames=[1, 12], preroll=0, **table)
    return local_poses(rig, ["Tail.1"], (2, 5, 11)), " ".join(row["warnings"])


def hair_action(rig):
    return next(filter(keys.is_ours, keys.actions_of(rig)))


@pytest.mark.parametrize("loop", [False, True])
def test_edits_to_hair_keys_play_over_a_new_simulation_and_outlast_remove(scene, tailed, loop):
    plain = [swing(scene, tailed, damping=damping, loop=loop)[0] for damping in (0.9, 0.1)]
    action, own = hair_action(tailed), tailed.animation_data.action
    do.curve_of(action, "Tail.1").keyframe_points[4].co.y += 0.3
    keys.new_fcurve(tailed, action, 'pose.bones["Tail.1"].scale', "").keyframe_points.insert(1, 2)
    action.update_tag()
    polish = departure(local_poses(tailed, ["Tail.1"], (2, 5, 11)), plain[1])
    for number, damping in enumerate((0.9, 0.1)):
        poses, notes = swing(scene, tailed, damping=damping, loop=loop)
        assert departure(poses, plain[number]) == pytest.approx(polish, abs=2e-3)
        assert ("Gaitsmith Edits" in notes) == (number == 0)
    assert [note.split("'")[1] for note in remove_bake(tailed)] == ["Rig Edits", "Rig Keys"]
    ((_, turn, size),) = local_poses(tailed, ["Tail.1"], [5])
    assert (turn.w, size.x, tailed.animation_data.action) == (
        pytest.approx(1),
        pytest.approx(2),
        own,
    )


@pytest.mark.parametrize("claim", [lambda action: setattr(action, "name", "Mine"), do.as_format_1])
def test_claimed_hair_keys_are_kept_whole(scene, tailed, claim):
    swing(scene, tailed)
    action = hair_action(tailed)
    claim(action)
    before = contents(action)
    assert f"'{action.name}'" in swing(scene, tailed, damping=0.9)[1]
    assert not remove_bake(tailed)
    assert (contents(action), action.use_fake_user, len(bpy.data.actions)) == (before, True, 2)


def key_a_node(groom, tree):
    node = next(node for node in tree.nodes if node.type == "MATH")
    node.inputs[1].keyframe_insert("default_value", frame=1)


def change_a_node(groom, tree):
    next(node for node in tree.nodes if node.type == "MATH").inputs[1].default_value += 5


def play_a_copy(groom, tree):
    groom.modifiers[0].node_group = tree.copy()
    bpy.data.node_groups.remove(tree)


@pytest.fixture
def groom(scene):
    obj = grooms.add_curves(scene, [grooms.line((0, 0, 1), (0.3, 0, 1), 4)])
    for frame, obj.location.y in ((1, 0), (3, 0.5)):
        obj.keyframe_insert("location", frame=frame)
    grooms.bake(scene, object="Groom", frames=[1, 6], preroll=0)
    return obj


@pytest.mark.parametrize("edit", [key_a_node, change_a_node, play_a_copy])
def test_an_edited_cache_player_is_kept_with_its_cache(scene, groom, tmp_path, edit):
    edit(groom, groom.modifiers[0].node_group)
    name, before = groom.modifiers[0].node_group.name, grooms.points_at(scene, groom, 6)
    assert f"'{name}'" in grooms.bake(scene, object="Groom", frames=[1, 3])["warnings"][0]
    do.reopen(tmp_path)
    groom = bpy.data.objects["Groom"]
    assert not remove_bake(groom)
    groom.modifiers.new("Kept", "NODES").node_group = bpy.data.node_groups[name]
    assert (grooms.points_at(bpy.context.scene, groom, 6) == before).all()


def test_keys_and_drivers_on_the_cache_s_modifier_play_after_another_bake(scene, groom):
    modifier, rest = groom.modifiers[0], grooms.points_at(scene, groom, 1) + np.array([0, 0.5, 0])
    for frame, modifier.show_viewport in ((1, True), (5, False)):
        modifier.keyframe_insert("show_viewport", frame=frame)
    modifier.driver_add("show_render").driver.expression = "frame < 3"
    grooms.bake(scene, object="Groom", frames=[1, 6], preroll=0)
    assert np.abs(grooms.points_at(scene, groom, 4) - rest).max() > 0.01
    assert grooms.points_at(scene, groom, 6) == pytest.approx(rest, abs=1e-3)
    assert [curve.driver.expression for curve in groom.animation_data.drivers] == ["frame < 3"]
