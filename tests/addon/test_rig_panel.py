"""Repairing, storing and reusing a mapping."""

import bpy
import pytest

from gaitsmith.addon.rigs import describe, read_rig, stored_mapping
from gaitsmith.core.errors import InputError
from support.armatures import add_character
from support.poses import key_pose, misses, random_pose
from support.skeletons import character

ops = bpy.ops.gaitsmith


@pytest.fixture
def armature():
    return add_character(character("split_limbs", naming="unreal"))


def pick(armature, role, bone):
    armature.data.bones.active = armature.data.bones[bone]
    assert ops.rig_pick(role=role) == {"FINISHED"}


def follows(armature):
    rig = read_rig(armature)
    key_pose(armature, rig, pose := random_pose(rig.body, 2))
    return max(misses(armature, rig, pose).values()) < 1e-4


def test_pick_mirror_and_clear(armature):
    pick(armature, "forearm.L", "upper_arm_twist.L")
    armature.gaitsmith_rig.toe_l = "-"
    ops.rig_mirror(source="L")
    roles = read_rig(armature).roles
    assert roles["forearm.R"] == "upper_arm_twist.R"
    assert not {"toe.L", "toe.R"} & set(roles)
    assert follows(armature)
    ops.rig_clear()
    assert read_rig(armature).roles["forearm.R"] == "lowerarm_r"


def test_a_saved_mapping_serves_another_character(armature, tmp_path):
    pick(armature, "head", "neck_1")
    armature.gaitsmith_rig.shoulder_l = "-"
    ops.rig_save(filepath=str(tmp_path / "hero.toml"))
    other = add_character(character("split_limbs", naming="unreal", seed=3), "Other")
    ops.rig_load(filepath=str(tmp_path / "hero.toml"))
    assert read_rig(other).roles == read_rig(armature).roles
    assert read_rig(other).roles["head"] == "neck_1"


def test_a_mapping_that_does_not_fit_changes_nothing(armature, tmp_path):
    pick(armature, "head", "neck_1")
    (tmp_path / "m.toml").write_text('version = 1\n[roles]\nhips = "Becken"')
    with pytest.raises(RuntimeError, match="no bone 'Becken'"):
        ops.rig_load(filepath=str(tmp_path / "m.toml"))
    assert stored_mapping(armature) == ({"head": "neck_1"}, None)


def test_a_newer_mapping_is_refused(armature):
    armature.gaitsmith_rig.version = 99
    with pytest.raises(InputError, match="newer"):
        read_rig(armature)


def test_reading_leaves_no_trace(armature):
    assert "thigh_l  <- thigh.L" in describe(armature)
    assert not armature.keys()
    assert armature.animation_data is None


def test_a_refusal_is_described_with_the_bones(armature):
    armature.gaitsmith_rig.head = "skull"
    assert "pelvis" in describe(armature)
    assert "no bone 'skull'" in describe(armature)


@pytest.mark.parametrize("how", ["append", "override"])
def test_picks_survive_a_library_a_rename_and_a_reload(armature, tmp_path, how):
    pick(armature, "head", "neck_1")
    ankles = read_rig(armature).body.ankle_height
    collection = bpy.data.collections.new("Cast")
    for obj in (armature, *armature.children):
        collection.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "cast.blend"), {collection})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "cast.blend"), link=how != "append") as (_, loaded):
        loaded.collections = ["Cast"]
    scene, collection = bpy.context.scene, loaded.collections[0]
    if how == "append":
        scene.collection.children.link(collection)
    else:
        with pytest.raises(InputError, match="Library Override"):
            follows(collection.objects["Hero"])
        collection.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    armature = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    armature.name, armature.gaitsmith_rig.toe_r = "Renamed", "-"
    assert follows(armature)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    armature = next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
    rig = read_rig(armature)
    assert stored_mapping(armature)[0] == {"head": "neck_1", "toe.R": ""}
    assert rig.body.ankle_height == pytest.approx(ankles)
    assert max(misses(armature, rig, random_pose(rig.body, 2)).values()) < 1e-4
