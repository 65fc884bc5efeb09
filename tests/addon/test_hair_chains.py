"""Bone chains baked to keys, measured on the evaluated bones."""

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys, rigs
from gaitsmith.addon.baking import bake_character
from gaitsmith.addon.hair import bake_job_hair, loop_chains
from gaitsmith.addon.hair.baking import remove_bake
from gaitsmith.addon.hair.hair_rig import read_hair_rig
from gaitsmith.core.beats import Wait
from gaitsmith.core.errors import InputError
from gaitsmith.core.hair.spec import read_hair
from gaitsmith.core.shot import Shot
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_boxes, box
from support import hair
from support.grooms import (
    BONE,
    add_chains,
    add_curves,
    add_empty,
    animate,
    bake,
    census,
    curves_of,
    dressed_mannequin,
    line,
    linked,
    points_at,
    tails_at,
    turn_bone,
)

QUICK = {"armature": "Rig", "frames": [1, 12], "preroll": 0}
HANGING = line((0, 0, 0), (0, 0, -0.4), 4)


def tipping_rig(scene, **chains):
    """No humanoid: a bone that tips over by frame 6, with a tail."""
    rig = linked(scene, bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig")))
    base = {"Base": (None, line((0, 0, 0), (0, 0, 0.1), 1))}
    names = add_chains(rig, {**base, **(chains or {"Tail": ("Base.0", HANGING)})})
    turn_bone(rig, "Base.0", {1: (0, 0, 0), 6: (1.2, 0.5, 0)})
    return rig, names[1:]


@pytest.mark.parametrize("mode", ["QUATERNION", "ZXY", "AXIS_ANGLE"])
def test_bones_move_as_a_strand_of_the_same_shape_does(scene, mode):
    rig, names = tipping_rig(scene)
    for name in names:
        rig.pose.bones[name].rotation_mode = mode
    rig.data.bones[names[2]].use_inherit_rotation = False
    animate(rig, "location", {1: (0, 0, 0), 9: (0.5, 0, 0)})
    groom = add_curves(scene, hair.strand(5, 0.4).T)
    bake(scene, **QUICK, preset="default")
    bake(scene, object="Groom", frames=[1, 12], preroll=0, attach="Rig", attach_bone="Base.0")
    for frame in (4, 12):
        strand = points_at(scene, groom, frame)
        assert tails_at(scene, rig, names, frame) == pytest.approx(strand[1:], abs=1e-4)
    assert strand[-1, 2] < -0.3


@pytest.mark.parametrize("doubled", [0, 2])
def test_a_bone_on_the_same_spot_as_its_child_does_not_turn(scene, doubled):
    joints = [*HANGING[: doubled + 1], np.add(HANGING[doubled], 1e-4), *HANGING[doubled + 1 :]]
    rig, names = tipping_rig(scene, Tail=("Base.0", joints), Plain=("Base.0", HANGING))
    add_empty(scene, "Ball", (0.02, 0.17, -0.2), (0.12,) * 3)
    bake(scene, **QUICK, chains=["Tail.0", "Plain.0"], preset="skirt", colliders=["Ball"])
    for frame in range(1, 13):
        tip, plain = tails_at(scene, rig, ["Tail.4", "Plain.3"], frame)
        assert rig.pose.bones[names[doubled]].matrix_basis.to_quaternion().angle < 1e-3
        assert tip == pytest.approx(plain, abs=2e-3)


@pytest.mark.parametrize("how", ["mirrored", "centimetres", "posed larger"])
def test_scaled_rigs_hang_alike(scene, how):
    rig, names = tipping_rig(scene)
    bake(scene, **QUICK)
    plain = tails_at(scene, rig, names, 12)
    factor = (-1, 1, 1) if how == "mirrored" else (100, 100, 100)
    (rig.pose.bones["Base.0"] if how == "posed larger" else rig).scale = factor
    scene.unit_settings.scale_length = 1 / factor[1]
    bake(scene, **QUICK)
    assert tails_at(scene, rig, names, 12) / factor == pytest.approx(plain, abs=1e-3)


def test_branches_hang_from_their_swinging_parent(scene):
    fork = {
        f"Lock{side}": ("Braid.1", line((0, 0, -0.2), (side / 100, 0, -0.5), 3)) for side in (-1, 1)
    }
    rig, _ = tipping_rig(scene, Braid=("Base.0", HANGING[:3]), **fork)
    bake(scene, armature="Rig", frames=[1, 30], local_stiffness=0.2, damping=0.2)
    tips = tails_at(scene, rig, ["Lock-1.2", "Lock1.2"], 30)
    assert tips[:, 2] == pytest.approx(-0.5, abs=0.01)


@pytest.mark.parametrize("keyed", [False, True])
def test_the_users_action_and_constraints_are_kept_and_come_back(scene, keyed):
    rig, names = tipping_rig(scene, **{'Hair "a\\b"': ("Base.0", HANGING)})
    reach = rig.pose.bones[names[-1]].constraints.new("IK")
    reach.target, reach.chain_count = add_empty(scene, "Goal", (0.3, 0, 0)), 4
    reach.influence = 0.75
    if keyed:  # as in an imported clip
        animate(rig.pose.bones[names[0]], "rotation_quaternion", {1: (1, 0, 0, 0)})
    action = rig.animation_data.action
    before, curves, data = tails_at(scene, rig, names, 12), curves_of(action), census()
    for _ in range(2):
        bake(scene, **QUICK, preset="default")
    assert tails_at(scene, rig, names, 12)[-1, 2] < -0.33
    assert curves_of(action) == curves
    assert (rig.animation_data.action == action) != keyed
    remove_bake(rig)
    assert tails_at(scene, rig, names, 12) == pytest.approx(before, abs=1e-6)
    assert (rig.animation_data.action, census(), reach.influence) == (action, data, 0.75)
    assert not rig.animation_data.nla_tracks


def test_removing_gaitsmith_from_a_character_removes_its_hair_keys(scene):
    rig, _ = tipping_rig(scene)
    data = census()
    bake(scene, **QUICK)
    rigs.forget(rig)
    assert (census(), len(rig.animation_data.nla_tracks)) == (data, 0)


def test_chains_are_found_by_name_in_any_language_or_by_where_they_hang(scene):
    armature = add_mannequin(scene)
    head, hips = BONE + "Head", BONE + "Hips"
    wanted = {
        "J_Sec_Hair1": (head, "ponytail"),
        "髪": (head, "ponytail"),
        "Bone": (head, "ponytail"),
        "ｽｶｰﾄ前": (hips, "skirt"),
        "DEF-tail": (hips, "tail"),
        "tongue": (head, None),
        "chair_detail": (BONE + "Spine", None),
    }
    tops = {head: 1.75, hips: 1.0, BONE + "Spine": 1.1}
    add_chains(
        armature,
        {
            n: (p, line((0, 0.15, tops[p]), (0, 0.2, tops[p] - 0.4), 3))
            for n, (p, _) in wanted.items()
        },
    )
    hair_rig = read_hair_rig(armature)
    found = {hair_rig.skeleton.names[bone]: preset for bone, preset in hair_rig.roots.items()}
    assert found == {f"{name}.0": preset for name, (_, preset) in wanted.items() if preset}


def test_a_skirt_stays_still_then_rides_up_on_a_raised_leg(scene):
    armature, names = dressed_mannequin(scene)
    thigh = armature.pose.bones[BONE + "LeftUpLeg"]
    forward = np.linalg.inv(np.array(thigh.bone.matrix_local)[:3, :3]) @ (-0.9, 0, 0.45)
    turn_bone(armature, thigh.name, {10: (0, 0, 0), 18: forward})
    groomed = tails_at(scene, armature, names, 1)
    report = bake(scene, armature=True, frames=[1, 24], preroll=0.2)
    assert report["strands"] == 9
    assert np.abs(tails_at(scene, armature, names, 9) - groomed).max() < 0.001
    points = tails_at(scene, armature, names, 24)
    assert np.linalg.norm(points - groomed, axis=1).max() > 0.08
    hip, knee = np.array(thigh.head), np.array(thigh.tail)
    leg = np.linspace(hip, knee, 20)
    assert np.linalg.norm(points[:, None] - leg, axis=-1).min() > 0.08


@pytest.mark.parametrize("chains", [[], ["Hair.0"]])
def test_a_first_bone_with_no_parent_keeps_its_keys_and_carries_the_rest(scene, chains):
    armature = add_mannequin(scene)
    names = add_chains(armature, {"Hair": (None, line((0, 0.3, 1.8), (0, 0.3, 1.3), 5))})
    turn_bone(armature, "Hair.0", {1: (0, 0, 0), 4: (0, 0, 1.5)})
    rigid = tails_at(scene, armature, names, 16)
    bake(scene, armature=armature.name, chains=chains, frames=[1, 16], preroll=0)
    baked = tails_at(scene, armature, names, 16)
    assert baked[0] == pytest.approx(rigid[0], abs=1e-6)
    assert baked[-1, 2] < rigid[-1, 2] - 0.2


def test_hanging_arms_leave_a_skirt_alone(scene):
    armature, names = dressed_mannequin(scene)
    scene.frame_end = 3
    bake_character(scene, armature, Shot([Wait(0.1)]))
    groomed = tails_at(scene, armature, names, 1)
    bake(scene, armature=armature.name, chains=["skirt"])
    assert np.abs(tails_at(scene, armature, names, 1) - groomed)[[10, 22]].max() < 0.01


def test_tables_choose_chains_and_share_one_action(scene):
    armature, _ = dressed_mannequin(scene)
    common = {"armature": armature.name, "frames": [1, 2], "preroll": 0.5, "gusts": 0}
    tables = [
        {**common, "chains": ["ponytail"], "wind": [3, 0, 0]},
        {**common, "chains": ["Skirt0.0"], "wind": [-3, 0, 0]},
    ]
    bake_job_hair(scene, [read_hair(table) for table in tables])
    tips = tails_at(scene, armature, ["Ponytail.3", "Skirt0.2", "Skirt4.2"], 2)[:, 0]
    assert np.sign(tips.round(2)).tolist() == [1, -1, 0]
    with pytest.raises(InputError, match=r"no chain 'Skirt9\.0'. Did you mean"):
        bake(scene, **common, chains=["Skirt9.0"])


def test_a_clip_in_place_gets_looping_chains_that_trail(scene):
    rig, names = tipping_rig(scene)
    rig.animation_data_clear()
    turn_bone(rig, "Base.0", {1: (0, 0, 0), 5: (0.3, 0, 0), 13: (-0.3, 0, 0), 17: (0, 0, 0)})
    channels = loop_chains(scene, rig, 1, 17, velocity=(8, 0, 0))
    assert channels.values[:, 0] == pytest.approx(channels.values[:, -1], abs=1e-5)
    assert np.ptp(channels.values, axis=1).max() > 0.01
    keys.apply_pose(rig, channels)
    assert tails_at(scene, rig, names, 1)[-1, 0] < -0.02
    assert loop_chains(scene, add_mannequin(scene), 1, 17) is None


def test_looping_keys_repeat_to_the_end_of_the_scene(scene):
    rig, names = tipping_rig(scene)
    rig.animation_data_clear()
    bake(scene, armature="Rig", frames=[1, 25], loop=True, wind=[4, 0, 0], preroll=0)
    early, other, late = (tails_at(scene, rig, names, frame) for frame in (5, 15, 5 + 24 * 9))
    assert late == pytest.approx(early, abs=1e-5)
    assert np.abs(other - early).max() > 1e-3


@pytest.mark.parametrize(("bones", "turn"), [(4, np.pi), (8, -np.pi)])
def test_a_whipped_ponytail_stays_out_of_the_shoulders(scene, bones, turn):
    armature = add_mannequin(scene)
    (skin,) = armature.children
    joints = line((0, 0.12, 1.76), (0, 0.2, 1.3), bones)
    names = add_chains(armature, {"Ponytail": (BONE + "Head", joints)})
    turn_bone(armature, BONE + "Head", {4: (0, 0, 0), 8: (0, turn, 0)})
    bake(scene, armature=armature.name, frames=[1, 24])
    for frame in range(4, 25):
        tails = tails_at(scene, armature, names, frame)
        posed = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        for point in np.linspace(tails[:-1], tails[1:], 5).reshape(-1, 3):
            _, at, out, _ = posed.closest_point_on_mesh(point)
            assert np.dot(point - at, out) > 0 or np.linalg.norm(point - at) < 0.002


@pytest.mark.parametrize("fitted", [True, False])
def test_a_ponytail_rests_on_the_back_of_the_chair_that_holds_the_hips(scene, fitted):
    armature = add_mannequin(scene)
    joints = line((0, 0.12, 1.76), (0, 0.5, 1.5), 8)
    names = add_chains(armature, {"Ponytail": (BONE + "Head", joints)})
    add_boxes(
        scene, "Chair", [box(-0.3, 0.3, -0.2, 0.2, 0, 0.4), box(-0.3, 0.3, 0.13, 0.25, 0.4, 1.5)]
    )
    bpy.context.view_layer.update()
    table = {"keep_groom": 0, "local_stiffness": 0.5, "fit_colliders": fitted}
    bake(scene, armature=armature.name, frames=[1, 12], **table)
    _, y, z = tails_at(scene, armature, names, 12).T
    assert (
        z.min() < 1.49 and not ((y > 0.13) & (y < 0.25) & (z < 1.495)).any() and y[-1] > 0.25
    ) == fitted
