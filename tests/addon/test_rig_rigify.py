"""Generated Rigify rigs, measured on their deform bones."""

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.rigs import forget, read_rig
from gaitsmith.core import Shot, Stage, solve
from gaitsmith.core.beats import MoveTo
from support.armatures import generate_rigify
from support.poses import apart, key_pose, misses, played, random_pose, read_back

MILLIMETRE = 0.001
"""In legs, as the metarig's is a metre long."""


@pytest.fixture(scope="module")
def saved(addon, tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    generate_rigify()
    path = tmp_path_factory.mktemp("rigify") / "rig.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


@pytest.fixture
def armature(saved, scene):
    bpy.ops.wm.open_mainfile(filepath=str(saved), use_scripts=False, load_ui=False)
    return bpy.data.objects["rig"]


def follow(armature, legs="ik"):
    """Key a random pose, check the deform bones, and return the bones that were keyed."""
    rig = read_rig(armature, legs=legs)
    pose = random_pose(rig.body, 4)
    action = key_pose(armature, rig, pose)
    assert max(misses(armature, rig, pose).values()) < MILLIMETRE / 2
    moving = (curve for curve in keys.fcurves(action) if "rotation" in curve.data_path)
    return {curve.group.name for curve in moving}


def constraints(armature):
    return [
        (b.name, c.name, getattr(c, "use_stretch", 0))
        for b in armature.pose.bones
        for c in b.constraints
    ]


@pytest.mark.parametrize("legs", ["ik", "fk"])
@pytest.mark.parametrize("switch", [0.0, 0.4, 1.0])
def test_controls_are_keyed_whatever_state_the_rig_is_in(armature, legs, switch):
    for bone in armature.pose.bones:
        if not bone.name.startswith(("DEF", "ORG", "MCH", "VIS")):
            bone.location, bone.rotation_euler = (0.01, 0.02, 0), (0.1, 0, 0.1)
        if "IK_FK" in bone:
            bone["IK_FK"], bone["FK_limb_follow"], bone["IK_parent"] = switch, switch, 2
    before = constraints(armature)
    keyed = follow(armature, legs)
    leg = {"foot_ik.L", "toe_ik.L", "thigh_ik_target.L"} if legs == "ik" else {"shin_fk.L"}
    assert keyed >= {"root", "torso", "neck", "head", "shoulder.R", "forearm_fk.R", *leg}
    hidden = {name for name in keyed if name.startswith(("DEF", "ORG", "MCH"))}
    assert hidden == ({"MCH-shin_ik.L", "MCH-shin_ik.R"} if legs == "ik" else set())
    assert armature.pose.bones["MCH-shin_ik.L"].ik_stretch > 0
    assert armature.pose.bones["thigh_parent.L"]["IK_FK"] == (legs == "fk")
    assert constraints(armature) == before


@pytest.mark.parametrize("legs", ["ik", "fk"])
def test_a_pose_reads_back_from_the_evaluated_rig(armature, legs):
    rig = read_rig(armature, legs=legs)
    pose = random_pose(rig.body, 4)
    key_pose(armature, rig, pose)
    gap, degrees = apart(read_back(armature, rig, 4)[0], pose)
    assert gap < 3 * MILLIMETRE
    assert degrees < 1


def test_a_walk_and_run_neither_stretch_nor_flip_the_knees(armature):
    rig = read_rig(armature)
    pose = solve(
        rig.body, Shot([MoveTo((0, -2, 0)), MoveTo((3, -6, 0), run=True)]), Stage(fps=12)
    ).pose
    key_pose(armature, rig, pose)
    missed = misses(armature, rig, pose)
    assert max(missed[f"foot.{side}"] for side in "LR") < MILLIMETRE / 2
    assert max(missed.values()) < 2 * MILLIMETRE


def test_ik_and_fk_turn_the_deform_bones_alike(armature):
    bones, results = ["DEF-thigh.L", "DEF-shin.L", "DEF-foot.L", "DEF-toe.L"], []
    for legs in ("ik", "fk"):
        follow(armature, legs)
        results.append(played(armature, bones, 4))
    assert np.abs(results[0] - results[1]).max() < 0.01


def test_a_rig_resized_by_its_root_and_object(armature):
    armature.pose.bones["root"].scale = 0.5, 0.5, 0.5
    armature.scale, armature.rotation_euler, armature.location = (3, 3, 3), (0, 0, 2), (4, 1, 0)
    assert read_rig(armature).body.leg == pytest.approx(1.49, abs=0.01)
    assert "foot_ik.L" in follow(armature)


def test_the_names_and_reversed_switch_of_the_oldest_rigs(armature):
    for side in "LR":
        for new, old in {"foot_ik": "foot.ik", "thigh_ik_target": "knee_target.ik"}.items():
            armature.data.bones[f"{new}.{side}"].name = f"{old}.{side}"
        for part in ("upper_arm", "forearm", "hand"):
            armature.data.bones[f"{part}_fk.{side}"].name = f"{part}.fk.{side}"
        for part in ("upper_arm", "forearm", "thigh", "shin"):
            armature.data.bones[f"DEF-{part}.{side}"].name = f"DEF-{part}.01.{side}"
            armature.data.bones[f"DEF-{part}.{side}.001"].name = f"DEF-{part}.02.{side}"
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for bone in (bone for bone in bones if bone.name.startswith("DEF") and ".02." in bone.name):
        bone.use_connect, bone.parent = False, bones["ORG" + bone.name[3:].replace(".02", "")]
    for name in ("foot.L", "foot.R", "hand.L", "hand.R"):
        end = bones[f"DEF-{name}"]
        end.use_connect, end.parent = False, bones[f"ORG-{name}"]
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in (bone for bone in armature.pose.bones if "IK_FK" in bone):
        bone["ikfk_switch"] = 0.5
        del bone["IK_FK"]
    for curve in armature.animation_data.drivers:
        for target in (v.targets[0] for v in curve.driver.variables):
            if "IK_FK" in target.data_path:
                target.data_path = target.data_path.replace("IK_FK", "ikfk_switch")
                curve.modifiers[0].coefficients = 0, 1
    assert follow(armature) >= {"foot.ik.L", "knee_target.ik.R", "hand.fk.L"}
    roles = read_rig(armature).roles
    assert [roles["shin.L"], roles["foot.L"]] == ["DEF-shin.01.L", "DEF-foot.L"]


def test_unknown_controls_fall_back_to_fk_and_then_to_the_deform_bones(armature):
    armature.data.bones["foot_ik.L"].name = "something"
    assert "keyed in FK" in read_rig(armature).warnings[0]
    assert "shin_fk.L" in follow(armature)
    armature.data.bones["hand_fk.L"].name = "else"
    assert "deform bones" in read_rig(armature).warnings[0]
    assert "DEF-shin.L" in follow(armature)


def test_removal_puts_the_switches_back(armature):
    follow(armature)
    forget(armature)
    bones = armature.pose.bones
    assert (bones["upper_arm_parent.L"]["IK_FK"], bones["thigh_parent.L"]["pole_vector"]) == (0, 0)
    assert bones["MCH-shin_ik.L"].ik_stretch > 0


def test_an_overridden_rig_plays_after_reloading(saved, scene, tmp_path):
    with bpy.data.libraries.load(str(saved), link=True) as (_, linked):
        linked.objects = ["rig"]
    scene.collection.objects.link(linked.objects[0])
    armature = linked.objects[0].override_hierarchy_create(
        scene, bpy.context.view_layer, do_fully_editable=True
    )
    assert "foot_ik.L" in follow(armature)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"), use_scripts=False)
    armature = next(obj for obj in bpy.data.objects if obj.override_library)
    rig = read_rig(armature)
    assert max(misses(armature, rig, random_pose(rig.body, 4)).values()) < MILLIMETRE / 2


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"segments": 1}, {"segments": 4, "extra_ik_toe": False}])
def test_other_limb_options(options):
    armature = generate_rigify(**options)
    assert "foot_ik.L" in follow(armature)
    assert "shin_fk.L" in follow(armature, "fk")


@pytest.mark.slow
def test_the_full_human_curls_its_fingers_and_keeps_its_face():
    armature = generate_rigify("human")
    face = ("jaw", "lip", "lid", "eye", "brow", "nose", "ear.", "cheek", "tongue", "teeth")
    armature.pose.bones["jaw_master"].location = 0, 0, 0.01
    keyed = follow(armature)
    assert keyed >= {"foot_ik.L", "f_index.02.L", "thumb.03.R"}
    assert not any(name.startswith(face) for name in keyed)
    assert armature.pose.bones["jaw_master"].location.z == pytest.approx(0.01)
