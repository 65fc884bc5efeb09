"""Takes as training data, read back by the outside readers of each format."""

import csv
import json
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from PIL import Image

from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.files import open_scene, save_scene
from gaitsmith.core.math.quaternions import from_quaternions, from_rotation_vectors
from support.game_rigs import as_from_mixamo, light_mannequin, rigify
from support.jobs import write

ENGINES = Path(__file__).parents[1] / "engines"
ALL = {"formats": ["npz", "csv", "coco", "smpl"], "images": True, "every": 40, "overlay": True}
BEATS = [
    {"do": "move_to", "to": [0, -2, 0]},
    {"do": "jump"},
    {"do": "move_to", "to": [0, -9, 0], "run": True},
]


def bake(path, character=None, **top):
    assert run(["bake", str(write(path, character, **top))]) == 0
    return np.load(path.with_suffix(".labels.npz"))


def box(name, middle, size):
    bpy.ops.mesh.primitive_cube_add(size=1, location=middle, scale=size)
    bpy.context.object.name = name


@pytest.fixture(scope="module")
def take(addon, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "a.json"
    camera = {"azimuth": 80, "resolution": [240, 180]}
    top = {"labels": ALL, "camera": camera, "output": "a.bvh", "fps": 12}
    return path, bake(path, {"beats": BEATS, "height": 1.5}, **top)


def column(labels, role):
    return labels["joint_names"].tolist().index(role)


def test_boxes_and_keypoints_match_the_rendered_pixels(take):
    coco = pytest.importorskip("pycocotools.coco").COCO(take[0].with_suffix(".coco.json"))
    assert len(coco.anns) == len(coco.imgs) > 2
    for person in coco.anns.values():
        picture = np.array(
            Image.open(take[0].parent / coco.imgs[person["image_id"]]["file_name"]), int
        )
        skin = np.abs(picture - picture[0, 0]).max(axis=-1) > 25
        (top, left), (bottom, right) = (
            np.argwhere(skin).min(axis=0),
            np.argwhere(skin).max(axis=0) + 1,
        )
        assert person["bbox"] == pytest.approx([left, top, right - left, bottom - top], abs=2)
        u, v, flags = np.reshape(person["keypoints"], (17, 3)).T.astype(int)
        assert all(skin[y - 1 : y + 2, x - 1 : x + 2].any() for x, y in zip(u, v, strict=True))
        assert flags[[3, 5, 7, 4, 6]].tolist() == [2, 2, 2, 1, 1], "It is seen from its left."
    assert Image.open(take[0].with_suffix(".overlay.png")).width == 720


def test_the_coco_tools_give_the_labels_full_marks(take):
    coco = pytest.importorskip("pycocotools.coco").COCO(take[0].with_suffix(".coco.json"))
    guesses = [{**person, "score": 1.0} for person in coco.anns.values()]
    scoring = pytest.importorskip("pycocotools.cocoeval").COCOeval(
        coco, coco.loadRes(guesses), "keypoints"
    )
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1)


def test_actions_phase_and_root_tell_what_the_joints_do(take):
    path, labels = take
    actions, joints = labels["actions"][0], labels["joints"][0]
    assert list(dict.fromkeys(actions)) == ["stand", "walk", "jump", "run"]
    toes = joints[:, [column(labels, "toe.L"), column(labels, "toe.R")], 2].min(axis=1)
    assert actions[toes.argmax()] == "jump"
    assert labels["beats"][0][toes.argmax()] == 2
    assert (
        np.abs(joints[:, column(labels, "hips"), :2] - labels["root_position"][0, :, :2]).max()
        < 0.25
    )
    assert joints[0, column(labels, "head"), 2] == pytest.approx(0.89 * 1.5, abs=0.05)
    ahead = joints[:, column(labels, "foot.R"), 1] - joints[:, column(labels, "foot.L"), 1]
    walking = actions == "walk"
    assert np.corrcoef(ahead[walking], np.cos(2 * np.pi * labels["phase"][0, walking]))[0, 1] > 0.6
    with path.with_suffix(".frames.csv").open(encoding="utf-8") as table:
        assert [row["action"] for row in csv.DictReader(table)] == actions.tolist()


def test_rotations_point_each_segment_at_the_next_joint(take):
    labels = take[1]
    for role, following in (("thigh.L", "shin.L"), ("forearm.R", "hand.R")):
        ways = np.diff(
            labels["joints"][0][:, [column(labels, role), column(labels, following)]], axis=1
        )[:, 0]
        down = -from_quaternions(labels["rotations"][0, :, column(labels, role)])[:, :, 2]
        assert np.abs(down - ways / np.linalg.norm(ways, axis=1)[:, None]).max() < 2e-3


def test_smpl_poses_turn_its_template_to_the_joints(take):
    smpl = np.load(take[0].with_suffix(".smpl.npz"))
    turns = from_rotation_vectors(smpl["poses"][0].reshape(-1, 24, 3).astype(float))
    for joint, parent in enumerate(smpl["parents"][1:], 1):
        turns[:, joint] = turns[:, parent] @ turns[:, joint]
    # In the template, legs hang along -Y, and the left arm is held out along +X.
    for joint, child, way in (
        (1, 4, (0, -1, 0)),
        (5, 8, (0, -1, 0)),
        (16, 18, (1, 0, 0)),
        (19, 21, (-1, 0, 0)),
    ):
        ways = smpl["joints"][0, :, child] - smpl["joints"][0, :, joint]
        assert (
            np.abs(turns[:, joint] @ way - ways / np.linalg.norm(ways, axis=1)[:, None]).max()
            < 2e-3
        )
    assert turns[0, 0] @ (0, 0, 1) == pytest.approx((0, -1, 0), abs=0.1)


def test_walls_and_other_people_hide_joints(scene, tmp_path):
    box("Counter", (0, -1, 0.4), (3, 0.2, 0.8))
    box("Floor", (0, 0, -0.5), (20, 20, 1))
    box("Unseen", (0, -2, 1), (3, 0.2, 3))
    bpy.context.object.hide_render = True
    bpy.ops.object.camera_add(location=(0, -6, 0.8), rotation=(np.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    save_scene(tmp_path / "set.blend")
    cast = [{"position": [0, 0, 0]}, {"position": [0, 1, 0], "height": 1.9}]
    labels = bake(
        tmp_path / "a.json", scene="set.blend", characters=cast, frames=[1, 2], labels=True
    )
    near, far = (
        dict(zip(labels["joint_names"], it[0].tolist(), strict=True)) for it in labels["visible"]
    )
    assert [near[role] for role in ("head", "spine.1", "upper_arm.L", "shin.L", "foot.R")] == [
        True
    ] * 3 + [False] * 2
    assert not far["spine.1"]


def model(kind, scene, folder):
    armature = rigify() if kind == "rigify" else as_from_mixamo(light_mannequin(scene))
    save_scene(folder / "model.blend")
    return {
        "model": "model.blend",
        "armature": armature.name,
        "height": 1.7,
        "heading": 40,
        "position": [1, 2, 0],
    }


def nearest_misses(labels, read):
    """For each labelled joint, the worst distance to the bone that follows it best."""
    joints = labels["joints"][0].swapaxes(0, 1)
    return np.linalg.norm(joints[:, None] - np.array(read), axis=-1).max(axis=-1).min(axis=-1)


RIGS = ["mixamo", pytest.param("rigify", marks=pytest.mark.slow)]


@pytest.mark.skipif(not (ENGINES / "node_modules").is_dir(), reason="No npm packages")
@pytest.mark.parametrize("kind", RIGS)
def test_three_js_reads_a_bvh_to_a_millimetre(kind, scene, tmp_path):
    labels = bake(tmp_path / "a.json", model(kind, scene, tmp_path), output="a.bvh", labels=True)
    printed = subprocess.check_output(["node", ENGINES / "bvh.js", tmp_path / "a.bvh"])
    read = np.array([*json.loads(printed).values()])[..., [0, 2, 1]] * [1, -1, 1]
    assert nearest_misses(labels, read).max() < 0.001


@pytest.mark.parametrize("kind", RIGS)
def test_pixars_library_reads_a_usdc_to_a_millimetre(kind, scene, tmp_path):
    labels = bake(tmp_path / "a.json", model(kind, scene, tmp_path), output="a.usdc", labels=True)
    getattr(bpy.utils, "expose_bundled_modules", lambda: None)()
    usd, geometry, skel = (
        pytest.importorskip(f"pxr.{name}") for name in ("Usd", "UsdGeom", "UsdSkel")
    )
    stage, cache = usd.Stage.Open(str(tmp_path / "a.usdc")), skel.Cache()
    skeletons = [skel.Skeleton(it) for it in stage.Traverse() if it.IsA(skel.Skeleton)]
    query = cache.GetSkelQuery(max(skeletons, key=lambda it: len(it.GetJointsAttr().Get())))
    read = [
        query.ComputeJointWorldTransforms(geometry.XformCache(int(frame)))
        for frame in labels["frames"]
    ]
    assert nearest_misses(labels, np.array(read)[:, :, 3, :3].swapaxes(0, 1)).max() < 0.001


@pytest.mark.parametrize("suffix", ["obj", "usd"])
def test_random_routes_keep_to_the_floor_of_an_imported_scene(suffix, scene, tmp_path):
    box("Floor", (0, 0, 0.5), (8, 8, 1))
    box("Wall", (1.5, 0, 2), (0.3, 4, 2))
    box("Island", (12, 0, 0.5), (8, 8, 1))
    getattr(bpy.ops.wm, f"{suffix}_export")(filepath=str(tmp_path / f"set.{suffix}"))
    open_scene(None)
    ways = set()
    for seed in (1, 2):
        character = {"position": [0, 0, 1], "random_route": {"length": [3, 6]}, "seed": seed}
        root = bake(tmp_path / "a.json", character, scene=f"set.{suffix}", labels=True, fps=6)[
            "root_position"
        ][0]
        assert 2.8 < np.linalg.norm(np.diff(root, axis=0), axis=1).sum() < 6.2
        assert np.abs(root - [0, 0, 1]).max(axis=0) == pytest.approx([2, 2, 0], abs=2)
        assert root[:, 2] == pytest.approx(1, abs=1e-3)
        ways.add(tuple(root[0]))
    assert len(ways) == 2


@pytest.mark.slow
def test_a_batch_varies_the_model_and_the_camera_and_joins_its_labels(scene, tmp_path):
    light_mannequin(scene)
    save_scene(tmp_path / "light.blend")
    sweep = {
        "model": ["mannequin", "light.blend"],
        "goal": "random",
        "height": {"random": [1.2, 2.0]},
    }
    sweep["camera_azimuth"] = {"from": -180, "to": 180, "random": True}
    labels = {"formats": ["npz", "coco"], "every": 10}
    job = write(tmp_path / "a.json", sweep=sweep, labels=labels, output="takes/{model}.bvh", fps=6)
    assert run(["batch", str(job), "--workers", "1", "--coco", str(tmp_path / "all.json")]) == 0
    one, other = (np.load(tmp_path / f"takes/{name}.labels.npz") for name in ("mannequin", "light"))
    assert (one["characters"], other["characters"]) == (["Mannequin"], ["Hero"])
    assert np.abs(one["view"][0] - other["view"][0]).max() > 0.1
    coco = pytest.importorskip("pycocotools.coco").COCO(tmp_path / "all.json")
    assert len(coco.imgs) == len(one["frames"][::10]) + len(other["frames"][::10])
    assert coco.imgs[1]["file_name"] == "takes/mannequin.images/000001.png"


@pytest.mark.parametrize(
    ("character", "top", "words"),
    [
        ({}, {"labels": {"formats": ["coco"]}}, "need a camera"),
        ({}, {"output": "a.bvh", "characters": [{}, {}]}, "holds one character"),
        ({"random_route": {"length": [400, 500]}}, {}, "No route of 400 to 500 m"),
        ({"random_route": {"length": [5, 2]}}, {}, "must rise"),
    ],
)
def test_what_cannot_be_made_is_refused(character, top, words, addon, tmp_path, capsys):
    assert run(["bake", str(write(tmp_path / "a.json", character, **top))]) == 2
    assert words in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["a.json"]
