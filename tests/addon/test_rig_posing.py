"""Keyed rigs, measured on the bones and skin that Blender evaluates."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from gaitsmith.addon.rigs import read_rig
from gaitsmith.core.errors import InputError
from gaitsmith.core.math.rotations import about
from gaitsmith.core.math.vectors import X, Y, Z, angle
from support.armatures import add_character, add_metarig, skin_now
from support.poses import key_pose, misses, neutral_pose, played, random_pose
from support.segments import HIERARCHIES, segmented
from support.skeletons import TRAITS, character, random_turns

EXACT = 1e-4
"""In legs: under a tenth of a millimetre."""
MODES = ("QUATERNION", "XYZ", "AXIS_ANGLE", "ZXY", "YXZ")


def worst_miss(armature):
    rig = read_rig(armature)
    pose = random_pose(rig.body, 3)
    key_pose(armature, rig, pose)
    return max(misses(armature, rig, pose).values())


def stand(armature, curl=1.0, **turns):
    rig = read_rig(armature)
    pose = neutral_pose(rig.body, curl=curl)
    for role, turn in turns.items():
        pose.rotations[0, rig.body.roles.index(f"{role}.L")] = turn
    key_pose(armature, rig, pose)
    bpy.context.scene.frame_set(1)
    return rig


def head(armature, name):
    return np.array(armature.matrix_world @ armature.pose.bones[name].head)


@pytest.mark.parametrize("trait", TRAITS)
def test_joints_follow_the_pose_and_soles_meet_the_floor(trait):
    seed = TRAITS.index(trait)
    turn = about(X, np.pi / 2 * (seed % 4)) @ about(Z, seed)
    made = character(trait, naming="unreal", seed=seed, turn=turn)
    armature = add_character(made, modes=MODES)
    assert worst_miss(armature) < EXACT
    if len(made.soles):
        stand(armature)
        skin = skin_now(armature)
        assert np.abs(skin[made.soles, 2]).max() < 0.004
        assert skin[:, 2].min() > -1e-4 or trait == "skirt"


@pytest.mark.parametrize("hierarchy", HIERARCHIES)
def test_every_piece_of_a_limb_stays_on_its_segment(hierarchy):
    armature = add_character(segmented(3, hierarchy))
    assert worst_miss(armature) < EXACT
    for part, end in {"thigh": "shin.01", "shin": "foot", "forearm": "hand"}.items():
        bones = [*(f"DEF-{part}.0{piece}.L" for piece in (1, 2, 3)), f"DEF-{end}.L"]
        steps = np.diff(played(armature, bones, 3)[..., :3, 3], axis=1)
        assert np.ptp(steps, axis=1).max() < EXACT


@pytest.mark.parametrize("axis", [X, Y])
@pytest.mark.parametrize("degrees", [-4, 9, -25])
def test_a_tilted_rest_pose_is_stood_up(axis, degrees):
    made = character("high_heels", turn=about(axis, np.radians(degrees)))
    armature = add_character(made)
    joints = stand(armature).body.joints
    assert np.abs(skin_now(armature)[made.soles, 2]).max() < 0.004
    assert angle(joints["head"] - joints["hips"], Z) < np.radians(5)


@pytest.mark.parametrize("seed", range(8))
def test_any_mix_on_a_turned_and_scaled_parent(seed, scene):
    random = np.random.default_rng(seed)
    traits = map(str, random.choice(TRAITS, 6, replace=False))
    made = character(*traits, naming="daz", seed=seed, turn=random_turns(random, 1)[0], scale=100)
    armature = add_character(made, modes=MODES)
    armature.parent = bpy.data.objects.new("Holder", None)
    scene.collection.objects.link(armature.parent)
    size = 10 ** random.uniform(-3, 0)
    scale = np.array([-1 if seed % 2 else 1, 1, 1]) * size
    armature.parent.matrix_basis = Matrix.LocRotScale(
        random.normal(size=3) * 100 * size, Euler(random.normal(size=3)), scale
    )
    assert worst_miss(armature) < EXACT


@pytest.mark.parametrize(
    "traits",
    [
        ("connected", "root"),
        ("connected", "hip_links", "split_body"),
        ("connected", "split_limbs", "thighs_under_spine"),
    ],
)
def test_connected_bones_are_placed_without_location_keys(traits):
    armature = add_character(character(*traits))
    assert worst_miss(armature) < EXACT
    moved = {c.bone for c in read_rig(armature).retarget.moving if c.property == "location"}
    assert not any(armature.data.bones[name].use_connect for name in moved)


def test_bones_that_inherit_no_rotation_or_move_in_parent_space():
    armature = add_character(character("root", "split_limbs", "loose_feet", "hip_links"))
    for index, bone in enumerate(armature.data.bones):
        bone.use_inherit_rotation, bone.use_local_location = bool(index % 3), bool(index % 2)
    assert worst_miss(armature) < EXACT


def test_a_size_that_is_only_in_the_pose_is_kept():
    armature = add_character(character("root", naming="unreal", scale=100))
    leg = read_rig(armature).body.leg
    armature.pose.bones["Reference"].scale = (0.01,) * 3
    assert read_rig(armature).body.leg == pytest.approx(leg / 100)
    assert worst_miss(armature) < EXACT


def test_centimetres_are_never_guessed(scene):
    armature = add_character(character(scale=100))
    assert "giant" in read_rig(armature).warnings[0]
    scene.unit_settings.scale_length = 0.01
    assert read_rig(armature).warnings == ()


def test_uneven_scale_is_refused():
    armature = add_character(character())
    armature.scale = 1, 1, 1.3
    with pytest.raises(InputError, match="Apply > Scale"):
        read_rig(armature)


def test_a_left_over_pose_and_live_constraints_do_not_show():
    armature = add_character(character("ik_bones", "split_limbs", "hip_links", naming="unreal"))
    for bone in armature.pose.bones:
        bone.location, bone.rotation_quaternion = (0.02, 0.01, 0), (0.9, 0.3, 0, 0.1)
    solver = armature.pose.bones["calf_l"].constraints.new("IK")
    solver.name, solver.target, solver.subtarget = 'my "IK"', armature, "ik_foot.L"
    limit = armature.pose.bones["lowerarm_r"].constraints.new("LIMIT_ROTATION")
    limit.use_limit_x = True
    limit.driver_add("influence").driver.expression = "1"
    assert worst_miss(armature) < EXACT
    assert [c.name for c in armature.pose.bones["calf_l"].constraints] == ['my "IK"']


def test_only_the_body_is_keyed_and_in_its_own_rotation_modes():
    made = character("skirt", "plaits", "face", "ik_bones", "tail", naming="unreal")
    armature = add_character(made, modes=MODES)
    modes = [bone.rotation_mode for bone in armature.pose.bones]
    rig = read_rig(armature)
    channels = rig.channels(random_pose(rig.body))
    key_pose(armature, rig, random_pose(rig.body))
    others = {c.bone for c in (*channels.moving, *channels.fixed)} - {*rig.roles.values()}
    assert all(name.startswith(("index", "middle", "ring", "pinky", "thumb")) for name in others)
    assert len(others) == 30
    assert [bone.rotation_mode for bone in armature.pose.bones] == modes


def test_curves_never_jump_while_the_character_spins():
    armature = add_character(character("split_limbs", "loose_feet"), modes=MODES)
    rig = read_rig(armature)
    heading, pose = np.linspace(0, 20, 400), neutral_pose(rig.body, 400)
    pose = replace(pose, heading=heading, rotations=about(Z, heading)[:, None] @ pose.rotations)
    channels = rig.channels(pose)
    steps = np.abs(np.diff(channels.values)).max(axis=1)
    limits = [0.05 if "quaternion" in c.property else 1.0 for c in channels.moving]
    assert (steps < limits).all()


@pytest.mark.parametrize("rest", [(), ("a_pose",), ("arms_down",), ("palms_forward",)])
def test_palms_face_the_thighs_and_fingers_curl_inwards(rest):
    armature = add_character(character(*rest, naming="unreal"))
    for side, inward in (("L", -1), ("R", 1)):
        curled = []
        for curl in (0, 1, 3):
            stand(armature, curl)
            index, pinky, tip = (
                head(armature, f"{finger}_{side}_{joint}")
                for finger, joint in (("index", 0), ("pinky", 0), ("index", 2))
            )
            assert angle(index - pinky, -Y) < 0.05
            curled.append(inward * (tip - index)[0])
        assert abs(curled[0]) < 0.003 < 0.015 < curled[1] < curled[2]


@pytest.mark.parametrize("trait", ["split_limbs", "side_twists"])
def test_twist_bones_take_part_of_the_wrist_s_turn(trait):
    armature = add_character(character(trait, naming="unreal"))
    names = ["lowerarm_l", "forearm_twist.L" if trait == "split_limbs" else "forearm_twist_side.L"]
    stand(armature)
    before = played(armature, names, 1)[0, :, :3, :3]
    stand(armature, hand=about(Z, 1.0))
    turns = played(armature, names, 1)[0, :, :3, :3] @ before.swapaxes(1, 2)
    forearm, twist = np.arctan2(turns[:, 1, 0], turns[:, 0, 0])
    assert abs(forearm) < 1e-3
    assert 0.6 < twist < 0.9


@pytest.mark.parametrize("traits", [("loose_limbs", "breasts", "plaits"), ("twists_aside",)])
def test_skin_on_stray_bones_goes_with_the_body(traits):
    def orphan(built):
        for name in {"breast_L_0", "hair_L_0"} & set(built.joints):
            built.joints[name].parent = None

    made = character(*traits, naming="unreal", change=orphan)
    armature = add_character(made)
    worst_miss(armature)
    carriers = {"breast_L_0": "spine_3", "hair_L_0": "head", "forearm_twist_aside.L": "lowerarm_l"}
    for pair in (pair for pair in carriers.items() if pair[0] in made.skeleton.index):
        stray, carrier = played(armature, pair, 3).swapaxes(0, 1)
        assert np.ptp(np.linalg.inv(carrier) @ stray, axis=0).max() < 1e-4


def test_a_hand_of_palm_bones_without_a_wrist_stays_whole():
    def split(built):
        for side in "LR":
            wrist = built.joints[f"hand.{side}"].head
            built.add(f"knuckles_{side}", f"forearm.{side}", wrist + 0.01 * Y)
            built.joints = dict(sorted(built.joints.items(), key=lambda j: "pinky" in j[0]))
            built.joints[f"pinky_{side}_0"].parent = f"knuckles_{side}"
        built.soles = {name: joint.skin[:, 2] < 0 for name, joint in built.joints.items()}

    armature = add_character(character(naming="unreal", change=split))
    assert worst_miss(armature) < EXACT
    one, other = played(armature, ["hand_l", "knuckles_L"], 3).swapaxes(0, 1)
    assert np.ptp(np.linalg.inv(one) @ other, axis=0).max() < 1e-4


def test_both_copies_of_a_doubled_leg_move():
    def doubled(built):
        for side in "LR":
            parent = "hips"
            for part, name in (("thigh", "足D"), ("shin", "ひざD"), ("foot", "足首D")):
                first = built.joints[f"{part}.{side}"]
                parent = built.add(f"{name}.{side}", parent, first.head)
                built.joints[parent].skin, first.skin = first.skin, first.skin[:0]
        built.soles = {name: joint.skin[:, 2] < 0 for name, joint in built.joints.items()}

    armature = add_character(character("no_toes", "split_body", naming="mmd", change=doubled))
    assert worst_miss(armature) < EXACT
    one, other = played(armature, ["左足首", "足首D.L"], 3).swapaxes(0, 1)
    assert np.abs(one - other)[:, :3, 3].max() < 1e-4


def test_deform_bones_that_each_hang_from_a_control_of_an_unknown_rig():
    made = character("split_limbs", "connected", "no_fingers")
    armature = add_character(made)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name in made.skeleton.names[1:]:
        bone, control = bones[name], bones.new(f"{name} handle")
        control.head, control.tail, control.roll = bone.head, bone.tail, bone.roll
        control.use_deform = bone.use_connect = False
        control.parent = bones.get(f"{bone.parent.name} handle", bone.parent)
        bone.parent = control
    bpy.ops.object.mode_set(mode="OBJECT")
    for name in made.skeleton.names[1:]:
        copy = armature.pose.bones[name].constraints.new("COPY_TRANSFORMS")
        copy.target, copy.subtarget = armature, f"{name} handle"
    assert worst_miss(armature) < EXACT
    stand(armature)
    plain = add_character(made, "Plain")
    stand(plain)
    assert np.abs(skin_now(armature) - skin_now(plain)).max() < 0.02


def test_a_robot_of_meshes_parented_to_bones_is_measured_too(scene):
    made = character("no_fingers", "stubby", "loose_feet")
    armature = add_character(replace(made, skin=character("no_mesh").skin))
    for bone in np.unique(made.skin.owners):
        part = bpy.data.objects.new("Part", bpy.data.meshes.new("Part"))
        part.data.from_pydata(made.skin.vertices[made.skin.owners == bone].tolist(), [], [])
        scene.collection.objects.link(part)
        part.parent, part.parent_type = armature, "BONE"
        part.parent_bone = made.skeleton.names[bone]
        bpy.context.view_layer.update()
        part.matrix_world = Matrix.Identity(4)
    assert worst_miss(armature) < EXACT
    assert read_rig(armature).body.tip == pytest.approx(0.21 * 1.4, abs=1e-4)


def test_the_foot_and_height_are_measured_on_the_skin():
    made = character("high_heels")
    body = read_rig(add_character(made)).body
    measures = *body.ankle_height, body.heel, body.ball, body.tip, body.foot_width
    assert measures == pytest.approx((0.17, 0.17, 0.06, 0.13, 0.21, 0.09), abs=1e-4)
    assert body.height == pytest.approx(made.skin.vertices[:, 2].max(), abs=1e-4)


def test_modifiers_count_and_an_edited_mesh_is_noticed():
    armature = add_character(character())
    height = read_rig(armature).body.ankle_height[0]
    mesh = armature.children[0]
    mesh.data.transform(Matrix.Translation((0, 0, -0.01)))
    assert read_rig(armature).body.ankle_height[0] == pytest.approx(height + 0.01, abs=1e-4)
    sole = mesh.modifiers.new("Sole", "ARRAY")
    sole.use_relative_offset, sole.use_constant_offset = False, True
    sole.constant_offset_displace = 0, 0, -0.02
    assert read_rig(armature).body.ankle_height[0] == pytest.approx(height + 0.03, abs=1e-4)
    assert (len(bpy.data.scenes), len(bpy.data.objects)) == (1, 2)


def test_arms_hang_clear_of_a_wide_body():
    slim, wide = (read_rig(add_character(character(*t))).body for t in ((), ("wide_body",)))
    wrist = wide.joints["hand.L"][0] + wide.length("upper_arm.L", "hand.L") * wide.arm_clearance
    assert slim.arm_clearance < 0.03
    assert 0.27 + 0.03 < wrist < wide.half_width


def test_placement_follows_the_object_and_ignores_our_keys():
    armature = add_character(character(turn=about(Z, np.pi / 2), shift=(2, 0, 0)))
    armature.location, armature.rotation_euler = (1, 1, 3), (0, 0, np.pi / 4)
    position, heading = read_rig(armature).placement()
    assert (*position, heading) == pytest.approx((1 + 2**0.5, 1 + 2**0.5, 3, 135), abs=1e-4)
    worst_miss(armature)
    assert read_rig(armature).placement() == (position, heading)


@pytest.mark.parametrize("rest", [about(X, -np.pi / 2), np.eye(3)])
def test_a_rig_that_only_stands_as_posed_starts_there(rest):
    armature = add_character(character(naming="unreal", turn=rest, shift=(0, 0, -4)))
    lying = Matrix.Translation((0, 0, -4)) @ Matrix(rest).to_4x4()
    pelvis = armature.pose.bones["pelvis"]
    pelvis.matrix = Matrix.Translation((1, 2, 0)) @ lying.inverted() @ pelvis.bone.matrix_local
    for _ in range(2):
        position, heading = read_rig(armature).placement()
        assert (*position, heading) == pytest.approx((1, 2, 0, 0), abs=1e-3)
        assert worst_miss(armature) < EXACT


@pytest.mark.parametrize("kind", ["basic_human", "human"])
def test_rigify_metarigs(kind):
    metarig = add_metarig(kind)
    roles = read_rig(metarig).roles
    assert (roles["hips"], roles["neck.1"], roles["head"]) == ("spine", "spine.005", "spine.006")
    assert worst_miss(metarig) < EXACT


@pytest.mark.parametrize("kind", ["basic_quadruped", "wolf", "horse", "cat"])
def test_rigify_animals_are_refused(kind):
    with pytest.raises(InputError, match="quadruped"):
        read_rig(add_metarig(kind))
