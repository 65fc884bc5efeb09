"""What an export holds beside the bones of the body: IK markers, curves and a database."""

import json

import bpy
import numpy as np
import pytest

from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.export.fbx_tree import read_tree
from gaitsmith.addon.files import open_scene
from support.armatures import add_character
from support.game_rigs import export, light_mannequin
from support.skeletons import character

MARKERS = {"ik_foot_l": "foot_l", "ik_foot_r": "foot_r", "ik_hand_gun": "hand_r"}
MARKERS |= {"ik_hand_l": "hand_l", "ik_hand_r": "hand_r"}


def unreal_character():
    armature = bpy.context.view_layer.objects.active = add_character(character(naming="unreal"))
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    top = bones[0]
    for name, joint in MARKERS.items():
        bone = bones.new(name)
        bone.head, bone.tail, bone.roll = bones[joint].head, bones[joint].tail, bones[joint].roll
        bone.parent = bones["ik_hand_gun"] if name in ("ik_hand_l", "ik_hand_r") else top
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def test_unreals_ik_bones_stay_on_the_feet_and_hands(scene, tmp_path):
    export(unreal_character(), tmp_path / "a.fbx", ["run_left"], "unreal")
    scene = open_scene(tmp_path / "a.fbx")
    bones = next(obj for obj in scene.objects if obj.pose).pose.bones
    for frame in (2, 7, 12):
        scene.frame_set(frame)
        for name, joint in MARKERS.items():
            assert np.array(bones[name].matrix) == pytest.approx(
                np.array(bones[joint].matrix), abs=0.01
            )


def test_an_fbx_has_the_curves_on_its_root_bone(scene, tmp_path):
    export(light_mannequin(scene), tmp_path / "a.fbx", ["walk_stop"], "unreal")
    curves = json.loads((tmp_path / "a.fbx.json").read_text())["clips"]["walk_stop"]["curves"]
    tree = read_tree(tmp_path / "a.fbx")[0]
    nodes = {node.values[0]: node for node in tree.find(b"Objects").children}
    links = {it.values[-1]: it.values[1:3] for it in tree.find(b"Connections").children}
    assert len(curves) == 4
    for name, values in curves.items():
        (curve, group), (driver, bone) = links[f"d|{name}".encode()], links[name.encode()]
        assert (group, nodes[bone].values[1][:5]) == (driver, b"root\0")
        assert list(nodes[curve].find(b"KeyValueFloat").values[0]) == pytest.approx(
            values, abs=1e-4
        )


def test_takes_for_motion_matching_come_with_their_features(addon, tmp_path):
    takes = 'version = 1\ngaits.g = {}\nclips.a = { do = "wander", gait = "g", seconds = 3 }'
    (tmp_path / "set.toml").write_text(takes)
    options = "--set", str(tmp_path / "set.toml"), "--out", str(tmp_path / "a.glb")
    assert run(["clips", "mannequin", *options]) == 0
    clip, rows = (
        json.loads((tmp_path / "a.glb.json").read_text())["clips"]["a"],
        np.load(tmp_path / "a.glb.npz"),
    )
    assert rows["trajectory_position"].shape == (clip["frames"] + 1, 3, 2)
    assert rows["contact"][:, 0].tolist() == clip["curves"]["contact_l"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--out", "a.fbx", "--player"], "The player loads a .glb"),
        (["--out", "a.glb", "--player", "--only", "idle"], "an idle and a straight move"),
        (["--out", "a.glb", "--responsiveness", "respnsive"], "responsive"),
        (["--out", "a.glb", "--braking", "0"], "--braking"),
    ],
)
def test_options_that_cannot_work_are_refused(options, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run(["clips", "mannequin", *options]) == 2
    assert words in capsys.readouterr().err
    assert not any(tmp_path.iterdir())
