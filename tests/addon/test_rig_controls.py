"""Control rigs of any make are driven through their controls, and are left as they were."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from gaitsmith.addon import keys
from gaitsmith.addon.baking import bake_character
from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.crowd.populating import populate
from gaitsmith.addon.files import save_scene
from gaitsmith.addon.rigs import read_rig, store_mapping
from gaitsmith.core import Crouch, InputError, Jump, MoveTo, Play, Shot, Sit, Stand, TurnTo
from gaitsmith.models.mannequin import add_mannequin
from support import sets
from support.armatures import generate_rigify, skin_now
from support.control_rigs import control_rig
from support.crowds import mannequin_crowd
from support.directing import select
from support.set_objects import add_mesh

SHOT = Shot([MoveTo((1, -2, 0)), TurnTo(90), Crouch()])
MAKES = [
    (),
    ("no_pole",),
    ("reverse_foot", "ik_arms"),
    ("stretchy", "bendy"),
    ("child_of", "ik_arms", "hinge"),
    ("loose_deform", "half_follow"),
    ("no_pole", "ik_arms", "stretchy"),
    ("hand_made",),
    ("hand_made", "position_only"),
    ("hand_made", "no_pole", "reverse_foot"),
]


def heads(obj, names, frames):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame))
        found.append([obj.matrix_world @ obj.pose.bones[name].head for name in names])
    return np.array(found)


def walk(obj, shot=SHOT):
    """Bake, check every deform joint against the solved pose, and return the keyed bones."""
    baked = bake_character(bpy.context.scene, obj, shot)
    wanted = baked.motion.pose.positions()
    roles = [role for role in wanted if role != "hips"]
    found = heads(obj, [baked.rig.roles[role] for role in roles], baked.motion.frames[::5])
    for role, track in zip(roles, found.swapaxes(0, 1), strict=True):
        miss = np.linalg.norm(track - wanted[role][::5], axis=1).max()
        assert miss < (0.001 if role.startswith(("foot", "toe")) else 0.015), role
    assert baked.warnings == ()
    paths = [curve.data_path for curve in keys.fcurves(baked.action)]
    assert not [path for path in paths if "constraints" in path or "ik" in path.rpartition("]")[2]]
    return {path.split('"')[1] for path in paths}


def state(obj):
    bones = obj.pose.bones
    return (
        [(c.name, c.mute, round(c.influence, 5)) for bone in bones for c in bone.constraints],
        [(bone.ik_stretch, dict(bone.items())) for bone in bones],
        len(obj.animation_data.drivers) if obj.animation_data else 0,
    )


@pytest.mark.parametrize("traits", MAKES, ids="+".join)
def test_any_make_walks_on_its_controls_and_keeps_its_own_action(scene, traits):
    obj, roles = control_rig(*traits)
    foot = obj.pose.bones["C_ik_foot.L"]
    for frame, place in ((1, (0, 0, 0)), (9, (0.05, -0.2, 0.1))):
        foot.location = place
        foot.keyframe_insert("location", frame=frame)
    own, before = obj.animation_data.action, heads(obj, roles.values(), range(1, 10))
    settings = state(obj)
    keyed = walk(obj)
    assert keyed >= {"C_root", "C_ik_foot.L", "C_ik_foot.R"}
    assert ("C_ik_hand.L" in keyed) == ("ik_arms" in traits)
    assert "hand_made" in traits or not keyed & set(roles.values())
    assert state(obj) == settings
    obj.animation_data.action = own
    if keys.actions.SLOTTED:
        obj.animation_data.action_slot = own.slots[0]
    for bone in obj.pose.bones:
        bone.matrix_basis = Matrix()
    assert np.abs(heads(obj, roles.values(), range(1, 10)) - before).max() < 1e-4


def test_it_is_driven_in_the_mode_that_it_is_in(scene):
    obj, _ = control_rig()
    assert "C_shin.L" not in walk(obj)
    obj.pose.bones["C_thigh.L"]["ik"] = 0.0
    assert {"C_shin.L", "C_ik_foot.R"} <= walk(obj)


def test_the_baked_foot_can_be_polished(scene):
    obj, roles = control_rig("reverse_foot")
    walk(obj)
    before, control = heads(obj, [roles["foot.L"]], [20]), obj.pose.bones["C_ik_foot.L"]
    control.matrix = Matrix.Translation((0, 0, 0.1)) @ control.matrix
    control.keyframe_insert("location", frame=20)
    assert heads(obj, [roles["foot.L"]], [20]) - before == pytest.approx(
        np.array([[[0, 0, 0.1]]]), abs=1e-3
    )


def test_a_control_can_be_picked_and_the_picks_saved(scene, tmp_path):
    obj, _ = control_rig("reverse_foot")
    assert read_rig(obj).controls["ik_foot_control.L"] == "C_ik_foot.L"
    store_mapping(obj, {"ik_foot_control.L": "C_heel.L"})
    select(obj)
    bpy.ops.gaitsmith.rig_save(filepath=str(tmp_path / "map.toml"))
    bpy.ops.gaitsmith.rig_clear()
    bpy.ops.gaitsmith.rig_load(filepath=str(tmp_path / "map.toml"))
    assert walk(obj) & {"C_heel.L", "C_ik_foot.L"} == {"C_heel.L"}


def locked(obj):
    obj.pose.bones["C_forearm.L"].lock_rotation = (True,) * 3
    return "No control .* poses the bone 'mixamorig:LeftForeArm'"


def scripted(obj):
    obj.animation_data.drivers[0].driver.expression = "__import__('math').sqrt(var)"
    return "The bone 'C_thigh.L' has a driver that needs a script"


@pytest.mark.parametrize("spoil", [locked, scripted])
def test_one_that_cannot_be_driven_is_refused_and_its_deform_copy_walks(scene, spoil):
    obj, _ = control_rig("loose_deform")
    with pytest.raises(InputError, match=f"{spoil(obj)}.*Deform-Only Copy"):
        bake_character(scene, obj, SHOT)
    select(obj)
    bpy.ops.gaitsmith.rig_deform_copy()
    copy = bpy.context.object
    assert np.abs(skin_now(copy) - skin_now(obj)).max() < 0.01
    walk(copy)
    assert np.ptp(skin_now(copy), axis=0).max() < 1.6


def test_a_linked_rig_is_driven_through_its_override(scene, tmp_path):
    control_rig("child_of")[0].name = "Linked"
    save_scene(tmp_path / "rig.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "rig.blend"), link=True) as (names, linked):
        linked.objects = names.objects
    for one in linked.objects:
        bpy.context.scene.collection.objects.link(one)
    obj = bpy.data.objects["Linked"].override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    assert "C_ik_foot.L" in walk(obj)


def test_a_game_gets_the_deform_bones_in_one_hierarchy(scene, tmp_path):
    obj, roles = control_rig("loose_deform", "ik_arms")
    count = sum(bone.use_deform for bone in obj.data.bones)
    save_scene(tmp_path / "rig.blend")
    assert run(["clips", str(tmp_path / "rig.blend"), "--out", str(tmp_path / "set.glb")]) == 0
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "set.glb"))
    [bones] = [armature.bones for armature in bpy.data.armatures]
    assert len(bones) <= count + 1
    above = [bone.name for bone in bones[roles["foot.L"]].parent_recursive]
    assert above == [roles["shin.L"], roles["thigh.L"], roles["hips"], "root"]


def test_of_two_armatures_the_one_with_the_controls_is_named_and_driven(scene):
    controls, roles = control_rig("ik_arms")
    bpy.data.objects.remove(controls.children[0])
    deform = add_mannequin(scene, "Deform")
    for bone in deform.pose.bones:
        copying = bone.constraints.new("COPY_TRANSFORMS")
        copying.target, copying.subtarget = controls, bone.name
    assert f"follows the armature '{controls.name}'" in read_rig(deform).warnings[0]
    last = bake_character(scene, controls, SHOT).motion.frames[-1]
    assert heads(deform, [roles["hips"]], [last])[0, 0, :2] == pytest.approx((1, -2), abs=0.2)


def test_it_sits_and_plays_a_clip_in_a_style(scene):
    source = add_mannequin(scene, "Source")
    source.location.x = 5
    played = bake_character(scene, source, Shot([Jump()])).action.copy()
    obj, _ = control_rig("ik_arms", "hinge", "loose_deform")
    add_mesh("Floor", sets.floor())
    add_mesh("Bench", sets.box(-0.5, 0.5, -2.4, -2, 0, 0.45))
    walk(obj, Shot([Play(played.name), Sit("Bench"), Stand()], preset="march"))


def test_a_crowd_of_them_walks(scene):
    scene.frame_end = 30
    settings = mannequin_crowd(scene, count=3)
    settings.characters[0].object, roles = control_rig("child_of")
    before = set(bpy.data.objects)
    assert not [text for person in populate(scene, settings) for text in person.warnings]
    people = [obj for obj in set(bpy.data.objects) - before if obj.type == "ARMATURE"]
    tracks = np.array([heads(obj, [roles["hips"]], [1, 30])[:, 0] for obj in people])
    assert tracks[..., 2] == pytest.approx(np.ones((3, 2)), abs=0.2)
    assert np.linalg.norm(tracks[:, 1] - tracks[:, 0], axis=1).max() > 0.5


def test_its_ponytail_swings_on_the_fk_controls(scene):
    scene.frame_end = 50
    obj, _ = control_rig("ponytail")
    walk(obj)
    still, settings = heads(obj, ["ponytail3"], range(1, 50, 4)), state(obj)
    select(obj)
    bpy.ops.gaitsmith.hair_bake()
    assert 0.02 < np.abs(heads(obj, ["ponytail3"], range(1, 50, 4)) - still).max() < 0.3
    assert state(obj) == settings


def test_it_may_be_resized_by_its_root_and_its_object(scene):
    obj, _ = control_rig("child_of", "ik_arms", "loose_deform")
    obj.pose.bones["C_root"].scale, obj.scale = (1.5,) * 3, (0.5,) * 3
    obj.rotation_euler.z = 1
    assert read_rig(obj).body.leg == pytest.approx(0.75 * 0.879, abs=0.002)
    walk(obj)


@pytest.mark.slow
def test_a_rigify_rig_under_other_names_is_driven_by_probing_alone():
    obj = generate_rigify()
    for bone in obj.data.bones:
        bone.name = bone.name.replace("ORG-", "o_").replace("DEF-", "d_")
    rig = read_rig(obj)
    assert rig.controls.items() > {("ik_foot_control.L", "foot_ik.L"), ("torso_control", "torso")}
    baked = bake_character(bpy.context.scene, obj, SHOT)
    ankles = heads(obj, ["d_foot.L"], baked.motion.frames[::5])[:, 0]
    assert np.abs(ankles - baked.motion.pose.positions()["foot.L"][::5]).max() < 0.001
