import csv
import json

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view

from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.files import open_scene, save_scene
from gaitsmith.addon.ui.shots import read_shot
from gaitsmith.core.beats import MoveTo
from gaitsmith.models.groom import add_groom
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_floor
from support.jobs import STROLL, command, write


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A hero in each format, and a set with the hero, a stick, a floor and a camera."""
    folder, scene = tmp_path_factory.mktemp("files"), open_scene(None)
    hero = add_mannequin(scene, "Hero")
    skin = hero.children[0]
    skin.data = bpy.data.meshes.new("Light to load")
    skin.data.from_pydata([(0, 0, 1), (0.1, 0, 1), (0, 0, 1.1)], [], [(0, 1, 2)])
    skin.vertex_groups.new(name="mixamorig:Hips").add([0, 1, 2], 1, "REPLACE")
    for suffix in (".blend", ".glb", ".fbx"):
        save_scene(folder / f"hero{suffix}")
    bpy.ops.export_scene.gltf(filepath=str(folder / "hero.gltf"), export_format="GLTF_SEPARATE")
    (folder / "hero.VRM").write_bytes((folder / "hero.glb").read_bytes())
    hero.location.x, scene.render.fps, hero.data.pose_position = 1, 30, "REST"
    add_floor(scene, 4)
    bpy.ops.object.armature_add()
    bpy.context.object.name = "Stick"
    bpy.ops.object.camera_add(location=(0.5, -7, 1.5), rotation=(1.5, 0.1, 0))
    scene.camera = bpy.context.object
    scene.camera.data.shift_x = 0.1
    script = bpy.data.texts.new("startup.py")
    script.write(f"open({str(folder / 'script ran')!r}, 'w')")
    script.use_module = True
    save_scene(folder / "set.blend")
    return folder


def bake(job, *options):
    return run(["bake", str(job), *map(str, options)])


def hips(name, frame):
    bpy.context.scene.frame_set(frame)
    armature = bpy.data.objects[name]
    return np.array(armature.matrix_world @ armature.pose.bones["mixamorig:Hips"].head)


def test_the_smallest_job_gives_a_mannequin_on_a_floor_and_a_clean_console(tmp_path):
    done = command("bake", write(tmp_path / "walk.json", fps=29.97))
    assert (done.returncode, done.stdout) == (0, f"Wrote {tmp_path / 'walk.blend'}\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["walk.blend", "walk.json"]
    scene = open_scene(tmp_path / "walk.blend")
    assert scene.render.fps / scene.render.fps_base == pytest.approx(29.97)
    assert hips("Mannequin", scene.frame_end)[:2] == pytest.approx([0, -1.5], abs=0.06)
    assert "Floor" in scene.objects
    assert read_shot(scene.objects["Mannequin"]).beats == (MoveTo((0, -1.5, 0)),)


def test_a_scene_keeps_its_rate_and_its_file_and_runs_no_script(tmp_path, files):
    before = (files / "set.blend").read_bytes()
    job = write(
        tmp_path / "a.json", {"armature": "Hero"}, scene=str(files / "set.blend"), frames=[300, 420]
    )
    assert bake(job) == 0
    scene = open_scene(tmp_path / "a.blend")
    assert (scene.render.fps, scene.frame_start, scene.frame_end) == (30, 300, 420)
    assert hips("Hero", 300)[:2] == pytest.approx([1, 0], abs=0.06)
    assert hips("Hero", 420)[:2] == pytest.approx([0, -1.5], abs=0.06)
    assert (files / "set.blend").read_bytes() == before
    assert not (files / "script ran").exists()


def test_frames_that_cut_the_beats_short_get_a_warning(tmp_path, files, capfd):
    assert (
        bake(write(tmp_path / "a.json", {"model": str(files / "hero.blend")}, frames=[1, 9])) == 0
    )
    assert "warning: character 1: Its beats last until frame" in capfd.readouterr().err


def test_models_of_every_kind_share_one_shot_and_its_length(tmp_path, files):
    kinds = ["blend", "blend", "glb", "gltf", "VRM", "fbx"]
    characters = [
        {
            "model": str(files / f"hero.{kind}"),
            "armature": "Hero" if x < 2 else None,
            "name": f"Number {x}",
            "position": [x, 0, 0],
            "beats": [{"do": "move_to", "to": [x, -1 - x / 3, 0]}],
        }
        for x, kind in enumerate(kinds)
    ]
    assert bake(write(tmp_path / "a.json", characters=characters)) == 0
    scene = open_scene(tmp_path / "a.blend")
    for x in range(len(kinds)):
        assert hips(f"Number {x}", scene.frame_end)[:2] == pytest.approx([x, -1 - x / 3], abs=0.06)
        assert scene.objects[f"Number {x}"].animation_data.action.frame_range[1] == scene.frame_end


@pytest.mark.parametrize("suffix", [".glb", ".FBX"])
def test_an_exported_file_holds_the_walk(tmp_path, files, suffix):
    character = {"model": str(files / "hero.blend"), "nla": True}
    assert bake(write(tmp_path / "a.json", character, output=f"a{suffix}")) == 0
    open_scene(tmp_path / f"a{suffix}")
    assert hips("Hero", 0)[:2] == pytest.approx([0, 0], abs=0.06)
    assert hips("Hero", 500)[:2] == pytest.approx([0, -1.5], abs=0.06)


def test_problems_of_the_file_the_scene_and_the_rigs_come_together(tmp_path, files, capfd):
    (tmp_path / "broken.fbx").write_bytes(b"Kaydara FBX Binary  \0\x1a\0 and no more")
    characters = [
        {"armature": "Hero", "position": [90, 0, 0], "parameters": {"walk_speed": -1}},
        {"armature": "Heor"},
        {"armature": "Stick"},
        {"model": "broken.fbx", "sead": 1},
        {"model": str(files / "set.blend")},
    ]
    job = write(tmp_path / "a.json", characters=characters, scene=str(files / "set.blend"))
    (tmp_path / "a.blend").write_text("an earlier result")
    assert bake(job, "--report", job, "--preview", tmp_path / "a.gif") == 2
    lines = capfd.readouterr().err.splitlines()
    for place, said in [
        ("character 1", "walk_speed"),
        ("character 1", "ground"),
        ("character 2", "Did you mean 'Hero'"),
        ("character 3", ""),
        ("character 4", "Did you mean 'seed'"),
        ("character 4", "could not read"),
        ("character 5", "is the scene itself"),
        ("Writing", "would replace an input"),
        ("The preview", ".png or .mp4"),
    ]:
        assert any(line.startswith(f"error: {place}") and said in line for line in lines), said
    assert "Traceback" not in "".join(lines)
    assert (tmp_path / "a.blend").read_text() == "an earlier result"
    assert len(list(tmp_path.iterdir())) == 3


def test_a_library_that_the_scene_links_is_not_overwritten(tmp_path, scene, capfd):
    add_floor(scene, 3)
    save_scene(tmp_path / "library.blend")
    scene = open_scene(None)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Floor"]
    scene.collection.objects.link(wanted.objects[0])
    save_scene(tmp_path / "set.blend")
    assert bake(write(tmp_path / "library.json", scene="set.blend")) == 2
    assert "would replace an input" in capfd.readouterr().err
    assert bake(write(tmp_path / "a.json", scene="set.blend", output="deep/er/a.blend")) == 0
    assert len(open_scene(tmp_path / "deep/er/a.blend").objects["Floor"].data.vertices) == 49


def test_the_report_measures_the_scene_and_not_the_plan(tmp_path, files):
    def quality(scene, fps=None):
        job = write(tmp_path / "a.json", {"armature": "Hero"}, scene=str(scene), fps=fps)
        assert bake(job, "--report", tmp_path / "report.json") == 0
        (character,) = json.loads((tmp_path / "report.json").read_text())["characters"]
        assert {event["kind"] for event in character["events"]} == {"footstep", "arrive"}
        return character["quality"]

    sound = quality(files / "set.blend")
    assert sound["foot_slide_mm"] < 2
    assert max(sound["foot_sink_mm"], sound["leg_error_mm"]) < 3
    assert sound["arrival_miss_mm"] < 20
    assert 0.8 < sound["top_speed_m_s"] < 2
    assert quality(files / "set.blend", fps=1)["foot_slide_mm"] < 50
    hero = open_scene(files / "set.blend").objects["Hero"]
    hero.driver_add("delta_location", 0).driver.expression = "(frame - 1) * 0.002"
    save_scene(tmp_path / "drifting.blend")
    assert quality(tmp_path / "drifting.blend")["foot_slide_mm"] > 20


def test_labels_agree_with_the_saved_scene_and_blender_s_own_projection(tmp_path, files):
    characters = [{"armature": "Hero", "seed": 9, "beats": STROLL}, {"name": "=SUM(1,2)"}]
    job = write(
        tmp_path / "a.json", characters=characters, scene=str(files / "set.blend"), labels=True
    )
    assert bake(job) == 0
    labels, scene = dict(np.load(tmp_path / "a.labels.npz")), open_scene(tmp_path / "a.blend")
    scene.frame_set(20)
    hero, joint = scene.objects["Hero"], list(labels["joint_names"]).index("foot.L")
    ankle = hero.matrix_world @ hero.pose.bones["mixamorig:LeftFoot"].head
    u, v, depth = world_to_camera_view(scene, scene.camera, ankle)
    expected = [*ankle, u * 1920, (1 - v) * 1080, depth]
    arrays = [labels[name][0, 19, joint] for name in ("joints", "pixels", "depth")]
    assert np.hstack(arrays) == pytest.approx(expected, rel=1e-4, abs=1e-5)
    assert labels["contacts"][1].all()
    assert 0.5 < labels["contacts"][0].mean() < 0.95
    rows = list(csv.DictReader((tmp_path / "a.joints.csv").read_text().splitlines()))
    row = next(row for row in rows if (row["frame"], row["joint"]) == ("20", "foot.L"))
    assert [float(row[name]) for name in [*"xyzuv", "depth"]] == pytest.approx(expected, abs=0.01)
    assert (row["seed"], row["contact"]) == ("9", str(int(labels["contacts"][0, 19, 0])))
    assert (len(rows), rows[-1]["character"]) == (labels["depth"].size, "'=SUM(1,2)")
    events = list(csv.DictReader((tmp_path / "a.events.csv").read_text().splitlines()))
    assert [event["kind"] for event in events] == list(labels["event_kind"])


def test_hair_is_baked_after_its_character_and_reported(tmp_path, scene):
    add_groom(add_mannequin(scene, "Hero"), strands=12, points=4).name = "Groom"
    save_scene(tmp_path / "hero.blend")
    job = write(tmp_path / "a.json", {"model": "hero.blend"}, hair=[{"object": "Groom"}])
    assert bake(job, "--report", tmp_path / "report.json") == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert [(row["object"], row["frames"]) for row in report["hair"]] == [
        ("Groom", report["frames"])
    ]


def test_inspect_shows_the_mapping_and_refuses_a_stick(files, capfd):
    assert run(["inspect", str(files / "set.blend")]) == 0
    shown = capfd.readouterr().out
    assert all(word in shown for word in ("Hero", "Stick", "thigh.L", "mixamorig:LeftUpLeg"))
    assert shown.index("Armature 'Stick'") < shown.index("\n\nArmature 'Hero'")
    assert run(["inspect", str(files / "set.blend"), "--armature", "Stick"]) == 2


@pytest.mark.slow
def test_a_preview_is_written_beside_the_bake(tmp_path):
    assert bake(write(tmp_path / "a.json"), "--preview", tmp_path / "sheets/a.png") == 0
    assert np.std(bpy.data.images.load(str(tmp_path / "sheets/a.png")).pixels[:]) > 0.05
