from dataclasses import replace

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.baking import bake_character
from gaitsmith.core.beats import Jump, MoveTo, TurnTo, Wait
from gaitsmith.core.errors import InputError
from gaitsmith.core.jobs.job import Keying
from gaitsmith.core.shot import Shot
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_floor

SHORT = Shot([MoveTo((0, -1.5, 0))])
LONG = Shot([MoveTo((0, -3, 0)), MoveTo((4, -3, 0), run=True), TurnTo(0), Jump(), Wait(1)])
HAND = "mixamorig:LeftHand"


@pytest.fixture
def hero(scene):
    armature = add_mannequin(scene)
    armature.children[0].hide_viewport = True
    return armature


def played(baked, names=None, step=1):
    """(frames, bones, 4, 4) world matrices."""
    armature, matrices = baked.armature, []
    bones = [armature.pose.bones[name] for name in names or baked.rig.roles.values()]
    for frame in baked.motion.frames[::step]:
        bpy.context.scene.frame_set(int(frame))
        matrices.append([np.array(armature.matrix_world @ bone.matrix) for bone in bones])
    return np.array(matrices, float)


def key_count(action):
    return sum(len(curve.keyframe_points) for curve in keys.fcurves(action))


@pytest.mark.parametrize("keying", [Keying(), Keying(True, True, True)])
def test_baking_a_then_b_then_a_gives_a_in_one_action(scene, hero, keying):
    first = played(bake_character(scene, hero, SHORT, keying), step=5)
    bake_character(scene, hero, LONG, Keying(nla=not keying.nla))
    assert np.array_equal(played(bake_character(scene, hero, SHORT, keying), step=5), first)
    assert len(bpy.data.actions) == 1


def test_a_refused_shot_leaves_the_last_bake_alone(scene, hero):
    add_floor(scene, 3)
    baked = bake_character(scene, hero, SHORT)
    before = played(baked, step=9)
    with pytest.raises(InputError, match="ground"):
        bake_character(scene, hero, replace(SHORT, position=(50, 0, 0)))
    assert np.array_equal(played(baked, step=9), before)


def test_markers_fall_where_feet_come_down_and_leave_the_user_s_own(scene, hero):
    baked = bake_character(scene, hero, LONG, Keying(markers=True))
    markers = baked.action.pose_markers
    assert {marker.name for marker in markers} >= {"footstep.L", "footstep.R", "land", "arrive"}
    ankle = played(baked, [baked.rig.roles["foot.L"]])[:, 0, 2, 3]
    frames = [marker.frame for marker in markers if marker.name == "footstep.L"]
    assert all(ankle[frame - 1 : frame + 2].min() < ankle[0] + 0.06 for frame in frames)
    markers.new("Door slams").frame = 5
    assert bake_character(scene, hero, SHORT).action.pose_markers.keys() == ["Door slams"]


@pytest.mark.parametrize("pushed_down", [False, True])
def test_polish_above_the_strip_survives_a_longer_solve(scene, hero, pushed_down):
    scene.frame_start = 5
    plain = played(bake_character(scene, hero, LONG), [HAND, "mixamorig:Hips"], 7)
    scene.frame_start = 1
    bake_character(scene, hero, SHORT, Keying(nla=True))
    scene.frame_set(10)
    hand, data = hero.pose.bones[HAND], hero.animation_data
    hand.rotation_quaternion = hand.rotation_quaternion @ type(hand.rotation_quaternion)(
        (1, 0, 0), 0.5
    )
    hand.keyframe_insert("rotation_quaternion")
    if pushed_down:
        strip = data.nla_tracks.new().strips.new("Polish", 10, data.action)
        strip.blend_type, data.action = "COMBINE", None
        strip.extrapolation = "HOLD"
    scene.frame_start = 5
    polished = played(
        bake_character(scene, hero, LONG, Keying(nla=True)), [HAND, "mixamorig:Hips"], 7
    )
    assert polished[:, 1] == pytest.approx(plain[:, 1], abs=1e-4)
    turn = polished[1:, 0, :3, :3] @ plain[1:, 0, :3, :3].swapaxes(1, 2)
    assert np.arccos((np.trace(turn, axis1=1, axis2=2) - 1) / 2) == pytest.approx(0.5, abs=2e-3)


@pytest.mark.parametrize("nla", [False, True])
def test_a_bake_that_the_user_pushed_down_is_not_rewritten(scene, hero, nla):
    first = bake_character(scene, hero, SHORT).action
    count, data = key_count(first), hero.animation_data
    data.nla_tracks.new().strips.new("First take", 1, first)
    data.action = None
    second = bake_character(scene, hero, Shot([Jump()]), Keying(nla=nla)).action
    assert keys.actions_of(hero) == [second, first]
    assert key_count(first) == count


def test_re_solving_a_duplicate_leaves_the_original_s_strip_alone(scene, hero):
    original = bake_character(scene, hero, SHORT, Keying(nla=True))
    before, twin = played(original, step=9), hero.copy()
    scene.collection.objects.link(twin)
    hips = played(bake_character(scene, twin, Shot([Jump()]), Keying(nla=True)), step=9)[:, 0]
    assert np.abs(hips[:, :2, 3]).max() < 0.3
    assert np.array_equal(played(original, step=9), before)
    assert len(twin.animation_data.nla_tracks) == 1


def test_polish_is_kept_with_a_warning_when_the_strip_goes(scene, hero):
    bake_character(scene, hero, SHORT, Keying(nla=True))
    hero.pose.bones[HAND].keyframe_insert("scale")
    polish = hero.animation_data.action
    baked = bake_character(scene, hero, SHORT)
    assert keys.actions_of(hero) == [baked.action, polish]
    assert any(polish.name in warning for warning in baked.warnings)


@pytest.mark.parametrize(("fps", "mode", "scale"), [(24, "QUATERNION", 1), (60, "ZXY", 2.5)])
def test_reduced_keys_keep_planted_feet_within_2_mm(scene, hero, fps, mode, scale):
    scene.render.fps, hero.scale = fps, [scale] * 3
    for bone in hero.pose.bones:
        bone.rotation_mode = mode
    bpy.context.view_layer.update()
    full = bake_character(scene, hero, LONG)
    names = [full.rig.roles[role] for role in ("foot.L", "foot.R", "toe.L", "toe.R", "hand.L")]
    dense, count = played(full, names), key_count(full.action)
    reduced = bake_character(scene, hero, LONG, Keying(reduce_keys=True))
    corners = np.array([[0, 0, 0, 1], [0, 0.1, 0, 1]]).T
    moved = np.linalg.norm((played(reduced, names) - dense) @ corners, axis=2).max(axis=2)
    assert moved[:, :4][np.tile(full.motion.contacts, 2)].max() < 0.002
    assert moved[:, :4].max() < 0.008
    assert moved[:, 4].max() < 0.012 * scale
    assert key_count(reduced.action) < 0.6 * count
