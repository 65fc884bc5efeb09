"""Exported sets, read back and compared with what the source plays in Blender."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from gaitsmith.addon import keys
from gaitsmith.addon.export.fbx_tree import read_tree
from gaitsmith.addon.files import open_scene
from gaitsmith.addon.rigs import read_rig
from gaitsmith.addon.rigs.skin import worn_meshes
from gaitsmith.core.math.rotations import about
from gaitsmith.core.math.vectors import Z
from gaitsmith.models.mannequin import add_mannequin
from support.exported import Glb, gaps, seam_ratio, skin_of, slip, stances
from support.game_rigs import (
    SET,
    actions,
    as_from_mixamo,
    everything,
    export,
    light_mannequin,
    rigify,
)
from support.grooms import dressed_mannequin, on_bone

FEW = ["idle", "walk_forward", "run_left", "walk_stop", "turn_right_90", "stairs_up"]
FRAME = 7
RIGS = ["mixamo", "mixamo at 0.01", pytest.param("rigify", marks=pytest.mark.slow)]


@dataclass
class Export:
    folder: Path
    glb: Glb
    described: dict
    rig: object
    skin: np.ndarray
    """Of the source, on one frame of `run_left`."""


def source_skin(armature, clip="run_left"):
    """In metres, as if the character stood at the origin."""
    bpy.context.scene.render.fps = 30
    position, heading = read_rig(armature).placement()
    keys.assign(armature, actions(armature, [clip])[clip])
    skin = (skin_of(worn_meshes(armature), FRAME) - position) @ about(Z, np.radians(heading))
    return skin * bpy.context.scene.unit_settings.scale_length


@pytest.fixture(scope="module", params=RIGS)
def out(request, addon, tmp_path_factory):
    folder, scene = tmp_path_factory.mktemp("clips"), open_scene(None)
    armature = {
        "mixamo": lambda: add_mannequin(scene),
        "mixamo at 0.01": lambda: as_from_mixamo(light_mannequin(scene)),
        "rigify": rigify,
    }[request.param]()
    before = everything()
    export(armature, folder / "set.glb", None if request.param == "mixamo" else FEW)
    for engine in ("unity", "unreal"):
        export(armature, folder / f"{engine}.fbx", ["walk_forward", "run_left"], engine)
    assert everything() == before
    described = json.loads((folder / "set.glb.json").read_text())["clips"]
    rig = read_rig(armature)
    return Export(folder, Glb(folder / "set.glb"), described, rig, source_skin(armature))


def test_there_is_one_root_over_one_deform_skeleton_and_no_scale(out):
    glb, joints = out.glb, out.glb.joints()
    assert [glb.names[joint] for joint in joints if glb.parents[joint] not in joints] == ["root"]
    assert all(glb.names[joint].startswith(("DEF-", "mixamorig:")) for joint in joints[1:])
    for role, parent in out.rig.body.parents.items():
        node, above = glb.names.index(out.rig.roles[role]), []
        while (node := glb.parents.get(node)) is not None:
            above.append(glb.names[node])
        assert (out.rig.roles[parent] if parent else "root") in above, role
    assert np.allclose([node.get("scale", (1, 1, 1)) for node in glb.nodes], 1, atol=1e-4)
    assert {path for name in glb.animations for _, path in glb.tracks(name)} == {
        "rotation",
        "translation",
    }
    assert len({frozenset(glb.tracks(name)) for name in glb.animations}) == 1


def test_clips_last_whole_frames_from_zero_and_loops_close(out):
    assert list(out.glb.animations) == list(out.described)
    for name, clip in out.described.items():
        assert out.glb.times(name) * 30 == pytest.approx(np.arange(clip["frames"] + 1), abs=1e-4)
        assert clip["duration"] == pytest.approx(clip["frames"] / 30, abs=1e-6)
        if clip["loop"]:
            tracks, travel = out.glb.tracks(name), (out.glb.names.index("root"), "translation")
            assert all((v[0] == v[-1]).all() for key, (_, v) in tracks.items() if key != travel)
            world = out.glb.played(name, 30)
            bones = [out.glb.names[joint] for joint in out.glb.joints()]
            assert seam_ratio(np.stack([world[b][:, :3, 3] for b in bones], 1)) < 1.25, name


def test_the_root_goes_straight_and_evenly_at_the_speed_asked_while_the_hips_sway(out):
    for name, velocity in {"walk_forward": (0, -1.25, 0), "run_left": (3.5, 0, 0)}.items():
        world = out.glb.played(name, 30)
        root, hips = (world[bone][:, :3, 3] for bone in ("root", out.rig.roles["hips"]))
        assert np.abs(np.diff(root, axis=0) * 30 - velocity).max() < 1e-4
        assert np.ptp(hips - root, axis=0)[2] > 0.01
        assert out.described[name]["speed"] == np.linalg.norm(velocity)
        cycles = np.linalg.matrix_power(world["root"][-1] @ np.linalg.inv(world["root"][0]), 100)
        assert np.linalg.norm(np.cross(cycles[:3, 3], velocity)) < 1e-4
    assert not np.ptp(out.glb.played("idle", 30)["root"], axis=0).any()


def test_feet_are_planted_between_the_events_of_the_description(out):
    body, rest, checked = out.rig.body, out.glb.world("idle"), 0
    for name, clip in out.described.items():
        world = out.glb.played(name, 30)
        for side, first, last in stances(clip):
            foot, toe = (out.rig.roles[f"{part}.{side}"] for part in ("foot", "toe"))
            ankle, ball = (rest[bone][0, :3, 3] for bone in (foot, toe))
            back = (ankle - ball) * [1, 1, 0] / np.linalg.norm((ankle - ball)[:2])
            heel = [*(ankle + back * body.heel - Z * body.ankle_height[0]), 1]
            tip = [*(ankle - back * body.tip - Z * body.ankle_height[0]), 1]
            sole = {
                foot: np.linalg.solve(rest[foot][0], heel)[None],
                toe: np.array([np.linalg.solve(rest[toe][0], tip), [0, 0, 0, 1]]),
            }
            assert slip(world, foot, toe, sole, first, last) < 0.005, (name, side, first)
            checked += 1
    assert checked > 12


def test_the_soles_meet_the_floor_and_do_not_sink(out):
    for name in {"idle", "walk_forward", "crouch_walk", "jump_land"} & {*out.described}:
        body, last = out.rig.body, out.described[name]["duration"]
        assert abs(out.glb.skin(name, last)[:, 2].min()) < 0.015 * body.leg, name


def test_the_skin_is_where_the_source_has_it(out):
    assert gaps(out.glb.skin("run_left", FRAME / 30), out.skin).max() < 0.001


@pytest.mark.parametrize(("engine", "up", "unit"), [("unity", 1, 100), ("unreal", 2, 1)])
def test_an_fbx_has_the_engines_axes_and_units_and_the_same_motion(out, engine, up, unit):
    top = read_tree(out.folder / f"{engine}.fbx")[0]
    settings = top.find(b"GlobalSettings").find(b"Properties70")
    assert [settings.find(b"P", key).values[-1] for key in (b"UpAxis", b"UnitScaleFactor")] == [
        up,
        unit,
    ]
    assert not [link for link in top.find(b"Connections").children if b"Lcl Scaling" in link.values]
    for model in (node for node in top.find(b"Objects").children if node.name == b"Model"):
        own, is_top = model.find(b"Properties70"), model.values[2] != b"LimbNode"
        scale, turn = (own.find(b"P", key) for key in (b"Lcl Scaling", b"Lcl Rotation"))
        assert not scale or scale.values[-3:] == pytest.approx([1, 1, 1], abs=1e-4)
        if turn and (is_top or model.values[1].startswith(b"root\0")):
            assert turn.values[-3:] == pytest.approx([0, 0, 0], abs=1e-3)
    scene = open_scene(None)
    bpy.ops.import_scene.fbx(filepath=str(out.folder / f"{engine}.fbx"), anim_offset=0)
    (armature,) = (obj for obj in scene.objects if obj.type == "ARMATURE")
    assert (scene.render.fps, armature.name == "Armature") == (30, engine == "unreal")
    assert [bone.name for bone in armature.data.bones if not bone.parent] == ["root"]
    (action,) = (action for action in bpy.data.actions if action.name.endswith("run_left"))
    assert action.frame_range[:] == pytest.approx((0, out.described["run_left"]["frames"]))
    keys.assign(armature, action)
    assert gaps(skin_of(armature.children, FRAME), out.skin).max() < 0.001


def test_in_place_clips_keep_the_root_still_and_godot_is_told_which_loop(scene, tmp_path):
    names, clips = ["walk_left", "turn_left_90"], replace(SET, root_motion=False)
    export(light_mannequin(scene), tmp_path / "a.glb", names, "godot", clips)
    glb, described = Glb(tmp_path / "a.glb"), json.loads((tmp_path / "a.glb.json").read_text())
    assert list(glb.animations) == ["walk_left-loop", "turn_left_90"]
    for name in glb.animations:
        assert not np.ptp(glb.played(name, 30)["root"], axis=0).any()
    walk = described["clips"]["walk_left"]
    assert (walk["animation"], walk["name_in_file"]) == ("walk_left", "walk_left-loop")
    assert (walk["speed"], walk["direction"]) == (1.25, 90)
    assert walk["travel"] == pytest.approx(
        {"forward": 0, "left": 1.25 * walk["duration"], "up": 0}, abs=1e-5
    )


@pytest.mark.parametrize("how", ["centimetre scene", "mirrored", "big head", "props"])
def test_odd_models_keep_their_skin(scene, tmp_path, how):
    scene.unit_settings.scale_length = 0.01 if how == "centimetre scene" else 1
    armature = light_mannequin(scene)
    if how == "mirrored":
        armature.scale.x = -1
    if how == "big head":
        armature.pose.bones["mixamorig:Head"].scale = (2, 2, 2)
    if how == "props":
        bpy.ops.mesh.primitive_cube_add(size=0.1, location=(0.5, 0, 1))
        on_bone(bpy.context.object, armature, "mixamorig:LeftHand")
        bpy.context.object.modifiers.new("Round", "SUBSURF")
    bpy.context.view_layer.update()
    export(armature, tmp_path / "a.glb", ["run_left"])
    exported, source = Glb(tmp_path / "a.glb").skin("run_left", FRAME / 30), source_skin(armature)
    # A vertex shared by bones of two sizes can only be exact at rest, once their scale is gone.
    most = 0.003 if how == "big head" else 0.001
    assert max(gaps(exported, source).max(), gaps(source, exported).max()) < most


def test_shape_keys_sockets_and_loose_vertices_come_along_under_the_one_root(scene, tmp_path):
    armature = light_mannequin(scene)
    skin = armature.children[0]
    skin.shape_key_add(name="Basis")
    skin.shape_key_add(name="Smile").data[0].co.z += 0.1
    skin.vertex_groups.remove(skin.vertex_groups["mixamorig:Head"])
    socket = bpy.data.objects.new("Grip", None)
    scene.collection.objects.link(socket)
    socket.matrix_basis = Matrix.Translation((0.5, 0, 1))
    on_bone(socket, armature, "mixamorig:LeftHand")
    export(armature, tmp_path / "a.glb", ["idle"])
    glb = Glb(tmp_path / "a.glb")
    assert glb.document["meshes"][0]["extras"]["targetNames"] == ["Smile"]
    assert len(glb.joints()) == len(armature.data.bones) + 1
    assert glb.names[glb.parents[glb.names.index("Grip")]] == "mixamorig:LeftHand"
    ground = read_rig(armature).placement()[0]
    assert glb.world()["Grip"][0, :3, 3] + ground == pytest.approx([0.5, 0, 1], abs=1e-4)


def test_hair_and_skirt_swing_and_loop_and_the_users_animation_is_kept(scene, tmp_path):
    armature, chains = dressed_mannequin(scene)
    armature.pose.bones["mixamorig:Head"].keyframe_insert("location")
    before = everything()
    export(armature, tmp_path / "a.glb", ["run_forward"])
    assert everything() == before
    glb = Glb(tmp_path / "a.glb")
    world, tracks = glb.played("run_forward", 30), glb.tracks("run_forward")
    for name in chains:
        turns = tracks[glb.names.index(name), "rotation"][1]
        assert (turns[0] == turns[-1]).all()
        assert np.ptp(turns, axis=0).max() > 0.01
    assert seam_ratio(np.stack([world[name][:, :3, 3] for name in chains], 1)) < 1.25
