"""Writing actions, and leaving the user's animation whole."""

import bpy
import numpy as np
import pytest

import gaitsmith
from gaitsmith.addon import keys
from gaitsmith.addon.keys.actions import STAMP
from gaitsmith.addon.rigs import forget, read_rig
from gaitsmith.core.errors import InputError
from gaitsmith.core.rig import Channel, Channels
from support.armatures import add_character
from support.poses import key_pose, misses, played, random_pose
from support.skeletons import character


@pytest.fixture
def armature():
    return add_character(character("hip_links", "no_fingers", naming="unreal"))


def animate(armature, name):
    """Give it an action of the user's, which moves the object and several bones."""
    for frame, shift in ((1, 0.1), (5, 0.3)):
        armature.location.x = shift
        armature.keyframe_insert("location", frame=frame)
        for bone in (armature.pose.bones[n] for n in ("pelvis", "calf_l", "pelvis_link.R")):
            bone.location.y = bone.rotation_quaternion.x = shift
            for path in ("location", "rotation_quaternion", "scale"):
                bone.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(1)
    armature.animation_data.action.name = name
    return armature.animation_data.action


def push_down(armature):
    data = armature.animation_data
    data.nla_tracks.new().strips.new("Strip", 1, data.action)
    data.action = None


def contents(action):
    return {
        (curve.data_path, curve.array_index): [key.co[:] for key in curve.keyframe_points]
        for curve in keys.fcurves(action)
    }


def bake(armature, seed=0):
    rig = read_rig(armature)
    pose = random_pose(rig.body, seed=seed)
    action = key_pose(armature, rig, pose)
    assert max(misses(armature, rig, pose).values()) < 1e-4
    return action


def ramp(bone="pelvis"):
    return Channels((Channel(bone, "location"),), np.array([[0.0, 1, 4]])), np.array([1.0, 2, 3])


def test_the_users_action_and_tracks_survive_a_bake_and_a_reload(armature, tmp_path):
    animate(armature, "Old")
    push_down(armature)
    mine = contents(animate(armature, "Mine"))
    bake(armature)
    bake(armature, 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    tracks = bpy.data.objects["Hero"].animation_data.nla_tracks
    assert [(t.strips[0].action.name, t.mute) for t in tracks] == [("Old", False), ("Mine", True)]
    assert contents(bpy.data.actions["Mine"]) == mine
    assert len(bpy.data.actions) == 3


def test_a_then_b_then_a_gives_a(armature):
    animate(armature, "Mine")
    first = contents(bake(armature))
    assert not any(path.endswith("].scale") for path, _ in first)
    assert contents(bake(armature, 1)) != first
    assert contents(bake(armature)) == first


def test_it_plays_without_the_add_on(armature, tmp_path):
    bake(armature)
    rig = read_rig(armature)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    gaitsmith.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"), use_scripts=False)
        assert max(misses(bpy.data.objects["Hero"], rig, random_pose(rig.body)).values()) < 1e-4
    finally:
        gaitsmith.register()


def test_a_solo_track_or_an_additive_action_does_not_hide_the_bake(armature):
    animate(armature, "Old")
    push_down(armature)
    data = armature.animation_data
    data.nla_tracks[0].is_solo, data.action_blend_type, data.action_influence = True, "ADD", 0.5
    bake(armature)


def test_an_empty_action_is_kept_too(armature):
    armature.animation_data_create().action = empty = bpy.data.actions.new("Empty")
    bake(armature)
    forget(armature)
    assert armature.animation_data.action == empty


def test_an_action_that_is_not_ours_is_never_written_to(armature):
    mine = animate(armature, "Mine")
    before = contents(mine)
    assert keys.write_action(armature, *ramp(), action=mine) != mine
    with pytest.raises(InputError, match="not Gaitsmith's"):
        keys.merge_action(armature, *ramp(), mine)
    assert contents(mine) == before


def test_a_newer_action_is_refused(armature):
    bake(armature)[STAMP]["version"] = 99
    with pytest.raises(InputError, match="newer"):
        keys.own_action(armature)


def test_a_duplicate_gets_its_own_action(armature, scene):
    first = bake(armature)
    before = contents(first)
    copy = armature.copy()
    scene.collection.objects.link(copy)
    copy.name, copy.location = "Twin", (3, 0, 0)
    assert bake(copy, 1) != first
    assert contents(first) == before
    assert armature.animation_data.action == first


def test_any_bone_name_is_safe_in_a_path(armature):
    armature.data.bones["calf_l"].name = 'a"].b\\ é\t["c'
    bake(armature)


def test_keys_are_linear_and_still_channels_get_one(armature, scene):
    channels, frames = ramp()
    still = Channels((Channel("head", "location"),), np.full((1, 3), 2.0))
    action = keys.write_action(armature, channels.merged(still), frames)
    assert [len(points) for points in contents(action).values()] == [3, 1]
    keys.assign(armature, action)
    scene.frame_set(2, subframe=0.25)
    assert armature.pose.bones["pelvis"].location.x == pytest.approx(1.75)


def test_a_mask_chooses_keys_and_a_cycle_repeats(armature):
    keep = np.array([[True, False, True]])
    action = keys.write_action(armature, *ramp(), keep=keep, cyclic=True)
    assert keys.fcurves(action)[0].evaluate(4) == pytest.approx(2)
    assert action.use_cyclic


def test_rewriting_and_merging_keep_what_they_do_not_replace(armature):
    action = keys.write_action(armature, *ramp())
    keys.new_fcurve(armature, action, "gaitsmith.seed", "Settings")
    keys.write_action(armature, *ramp("head"), action=action)
    keys.merge_action(armature, *ramp("foot_l"), action)
    paths = {"gaitsmith.seed", *(f'pose.bones["{name}"].location' for name in ("head", "foot_l"))}
    assert {path for path, _ in contents(action)} == paths


def test_a_strip_plays_over_the_users_action(armature):
    mine = animate(armature, "Mine")
    rig = read_rig(armature)
    pose = random_pose(rig.body)
    action = keys.write_action(armature, rig.channels(pose), 1.0 + np.arange(6))
    for _ in range(2):
        keys.add_strip(armature, action)
    assert max(misses(armature, rig, pose).values()) < 1e-4
    assert [t.strips[0].action for t in armature.animation_data.nla_tracks] == [mine, action]


def test_a_live_pose_equals_the_keyed_one_and_can_be_undone(armature):
    bones, rig = armature.pose.bones.keys(), read_rig(armature)
    rest = played(armature, bones, 1)
    keys.apply_pose(armature, rig.channels(random_pose(rig.body)), 2)
    live = played(armature, bones, 1)[0]
    keys.restore_pose(armature)
    assert np.allclose(played(armature, bones, 1), rest)
    bake(armature)
    assert np.allclose(played(armature, bones, 3)[2], live, atol=1e-5)


def test_forgetting_gives_the_character_back_as_it_came(armature):
    mine = animate(armature, "Mine")
    limit = armature.pose.bones["calf_r"].constraints.new("LIMIT_ROTATION")
    limit.influence = 0.75
    before = played(armature, armature.pose.bones.keys(), 5)
    armature.gaitsmith_rig.head = "head"
    bake(armature)
    forget(armature)
    assert (list(bpy.data.actions), armature.animation_data.action) == ([mine], mine)
    assert not armature.animation_data.nla_tracks
    assert not armature.keys()
    assert not armature.is_property_set("gaitsmith_rig")
    assert limit.influence == 0.75
    assert np.allclose(played(armature, armature.pose.bones.keys(), 5), before)


def test_forgetting_can_keep_the_motion_as_an_ordinary_action(armature):
    action = bake(armature)
    forget(armature, keep=True)
    assert armature.animation_data.action == action
    assert not action.keys()
