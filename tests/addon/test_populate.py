"""Populate, through its operators and through a job."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest

from gaitsmith.addon.crowd.populating import populate
from gaitsmith.addon.crowd.settings import active_crowd, read_crowd, read_site
from gaitsmith.addon.ui import shots, solving
from gaitsmith.core.beats import MoveTo, Wait
from gaitsmith.core.crowd.metrics import closest_approach
from gaitsmith.core.crowd.spec import Crowd
from gaitsmith.core.shot import Shot
from gaitsmith.models.atrium import add_atrium
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_boxes
from support.crowds import hips_of, mannequin_crowd, played_figures
from support.directing import select
from support.jobs import command

OPS = bpy.ops.gaitsmith
FRAMES = range(1, 97, 4)


def census():
    kinds = ("objects", "meshes", "armatures", "actions", "collections")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def armatures(scene):
    return [one.armature for one in sorted(active_crowd(scene).people, key=lambda p: p.number)]


@pytest.fixture
def model(scene):
    """The character of a crowd of four that is ready to be populated."""
    scene.frame_end = 96
    made = add_mannequin(scene)
    bpy.context.view_layer.update()
    select(made)
    OPS.crowd_add()
    OPS.crowd_area()
    active_crowd(scene).count, active_crowd(scene).area.scale = 4, (3, 3, 1.5)
    return made


def test_copies_share_data_and_walk_on_their_own(scene, model):
    select(model)
    keyed = populate(scene, active_crowd(scene))
    for armature in armatures(scene):
        (skin,) = armature.children
        assert (armature.data, skin.data) == (model.data, model.children[0].data)
        assert skin.find_armature() == skin.modifiers[0].object == armature
    assert model.animation_data is None
    assert list(bpy.context.selected_objects) == [model]
    played = played_figures(scene, keyed)
    assert played["closest"] > 0.35
    assert played["walked"] > 0.5
    assert played["slide"] < 5


def test_a_model_with_no_mesh_is_named_in_a_warning(scene, model):
    bpy.data.objects.remove(model.children[0])
    active_crowd(scene).count = 1
    (one,) = populate(scene, active_crowd(scene))
    assert any(text.startswith("Mannequin: It has no mesh") for text in one.warnings)


def test_a_hidden_directed_or_parented_original_gives_the_same_crowd(scene, model):
    OPS.populate()
    plain = hips_of(scene, armatures(scene), FRAMES)
    active_crowd(scene).give_way = False
    shots.write_shot(model, Shot([MoveTo((3, 3, 0))]))
    solving.bake(scene, model)
    scene.frame_set(40)
    model.parent = bpy.data.objects.new("Holder", None)
    model.parent.location, model.parent.rotation_euler = (4, 5, 6), (0, 0, 1)
    for obj in (model, *model.children):
        obj.hide_viewport = obj.hide_render = True
    OPS.populate()
    assert np.abs(hips_of(scene, armatures(scene), FRAMES) - plain).max() < 1e-3
    for armature in armatures(scene):
        assert not shots.is_character(armature)
        assert armature.children[0].visible_get()
        assert not armature.children[0].hide_render


@pytest.mark.usefixtures("model")
def test_a_reroll_after_reopening_changes_that_person_alone(scene, tmp_path):
    OPS.populate()
    before = hips_of(scene, armatures(scene), FRAMES)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "crowd.blend"))
    scene, names = bpy.context.scene, census()
    select(armatures(scene)[0].children[0])
    OPS.crowd_reroll()
    after = hips_of(scene, armatures(scene), FRAMES)
    assert np.array_equal(after[1:], before[1:])
    assert np.abs(after[0] - before[0]).max() > 0.5
    assert np.abs(after[..., :2]).max() < 3.1
    assert closest_approach(after) > 0.35
    assert census() == names


@pytest.mark.usefixtures("model")
def test_a_directed_person_keeps_their_walk_and_outlives_the_crowd(scene):
    OPS.populate()
    before, lead = hips_of(scene, armatures(scene), FRAMES), armatures(scene)[1]
    select(lead)
    OPS.crowd_direct()
    after = hips_of(scene, armatures(scene), FRAMES)
    assert np.array_equal(np.delete(after, 1, axis=0), np.delete(before, 1, axis=0))
    assert np.linalg.norm(after[1] - before[1], axis=1).max() < 0.4
    assert isinstance(shots.read_shot(lead).beats[0], MoveTo)
    assert not OPS.crowd_reroll.poll()

    shots.write_shot(lead, Shot([Wait(4)], position=tuple(before[0, 12] * (1, 1, 0))))
    solving.bake(scene, lead)
    OPS.populate()
    assert armatures(scene)[1] == lead
    assert closest_approach(hips_of(scene, armatures(scene), FRAMES)) > 0.35
    OPS.crowd_remove()
    assert lead.name in scene.objects


@pytest.mark.usefixtures("model")
def test_removal_leaves_only_what_the_user_made(scene):
    bag = add_boxes(scene, "Bag", [((20, 0, 0), (21, 1, 1))])
    bag.hide_viewport, before = True, census()
    OPS.populate()
    bag.parent = armatures(scene)[0]
    bpy.data.batch_remove([armatures(scene)[2], armatures(scene)[2].animation_data.action])
    OPS.populate()
    assert len(bpy.data.actions) == 4
    OPS.crowd_remove()
    assert census() == before
    assert not scene.is_property_set("gaitsmith_crowds")


@pytest.mark.usefixtures("model")
def test_a_refusal_leaves_the_earlier_crowd(scene):
    OPS.populate()
    before = census()
    active_crowd(scene).count, active_crowd(scene).area.scale = 60, (0.8, 0.8, 1.5)
    with pytest.raises(RuntimeError, match="no room for person"):
        OPS.populate()
    assert census() == before


@pytest.mark.usefixtures("model")
def test_newer_settings_are_left_alone(scene):
    assert scene.gaitsmith_crowds.version == 1
    scene.gaitsmith_crowds.version = 2
    assert not any(op.poll() for op in (OPS.populate, OPS.crowd_add, OPS.crowd_remove))


@pytest.mark.usefixtures("model")
def test_people_are_hidden_between_an_exit_and_an_entrance(scene):
    settings = active_crowd(scene)
    settings.area, settings.count, settings.pauses, scene.frame_end = None, 1, 0, 200
    select(None)
    for name, y in (("entrances", 3), ("exits", -3)):
        scene.cursor.location = (0, y, 0)
        OPS.crowd_list(name=name)
    OPS.populate()
    (person,), shown, places = armatures(scene), [], []
    for frame in range(1, 201):
        places.append(hips_of(scene, [person], [frame])[0, 0])
        shown.append(not person.children[0].hide_render)
    shown, strides = np.array(shown), np.linalg.norm(np.diff(places, axis=0), axis=1)
    assert strides.max() > 5
    assert strides[shown[1:] | shown[:-1]].max() < 0.1


@pytest.mark.usefixtures("model")
def test_a_turned_area_is_kept_to(scene):
    area = active_crowd(scene).area
    area.scale, area.rotation_euler = (6, 1.2, 1.5), (0, 0, np.pi / 4)
    assert read_site(active_crowd(scene)).area.half == pytest.approx((6, 1.2, 1.5))
    OPS.populate()
    hips = hips_of(scene, armatures(scene), FRAMES)
    assert np.abs(hips[..., 0] - hips[..., 1]).max() / np.sqrt(2) < 1.3


def test_a_job_bakes_reports_and_labels_a_crowd_round_its_characters(tmp_path):
    crowd = {"count": 4, "entrances": [[0, 4, 0]], "exits": [[0, -4, 0]], "leave_out": [2]}
    job = {"version": 1, "output": "out.blend", "frames": [1, 96], "labels": {"formats": ["npz"]}}
    job |= {"characters": [{"position": [-0.3, 0, 0]}], "crowds": [crowd | {"reroll": [1]}]}
    (tmp_path / "job.json").write_text(json.dumps(job))
    done = command("bake", tmp_path / "job.json", "--report", tmp_path / "report.json")
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert len(report["characters"]) == 1
    assert [one["number"] for one in report["crowds"][0]["people"]] == [1, 3, 4]
    labels = np.load(next(tmp_path.glob("*.npz")))
    hips = labels["joints"][:, :, labels["joint_names"].tolist().index("thigh.L")]
    assert len(hips) == 4
    assert np.isnan(hips).any()
    assert closest_approach(hips) > 0.35

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    assert sum(obj.type == "ARMATURE" for obj in bpy.context.scene.objects) == 4
    active_crowd(bpy.context.scene).count = 2
    OPS.populate()
    assert len(armatures(bpy.context.scene)) == 2
    OPS.crowd_remove()
    assert len(bpy.data.armatures) == 1


@pytest.mark.slow
def test_a_job_chooses_among_the_armatures_of_a_model(scene, tmp_path):
    for name in ("Ann", "Bob"):
        add_mannequin(scene, name)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "two.blend"))
    for chosen, status, said in (([], 2, "Add to 'armatures' one of"), (["Bob"], 0, "")):
        crowd = {"count": 2, "models": ["two.blend"], "armatures": chosen}
        (tmp_path / "job.json").write_text(
            json.dumps({"version": 1, "output": "out.blend", "frames": [1, 2], "crowds": [crowd]})
        )
        done = command("bake", tmp_path / "job.json")
        assert (done.returncode, said in done.stderr) == (status, True), done.stderr
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    assert {one.data.name for one in armatures(bpy.context.scene)} == {"Bob"}


def test_a_crowd_saved_by_version_1_can_still_be_changed():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "stored" / "crowd-1.blend"))
    scene = bpy.context.scene
    settings = active_crowd(scene)
    assert read_crowd(settings) == Crowd(2, 7, ("tired",), 1.1, 0.3, 0.1, 0.4, "left")
    assert read_site(settings).entrances == ((0, 4, 0),)
    before = hips_of(scene, armatures(scene), [1, 12])
    select(armatures(scene)[0])
    OPS.crowd_direct()
    assert shots.read_shot(armatures(scene)[0]).preset == "tired"
    assert np.abs(hips_of(scene, armatures(scene), [1, 12]) - before).max() < 0.3
    select(armatures(scene)[1])
    assert OPS.crowd_reroll() == {"FINISHED"}


@pytest.mark.slow
def test_the_atrium_fills_on_all_three_storeys(scene):
    add_atrium(scene)
    keyed = populate(scene, mannequin_crowd(scene, count=20, change_storey=0.6))
    storeys = hips_of(scene, [one.armature for one in keyed], [1])[:, 0, 2] // 3.4
    assert set(storeys) == {0, 1, 2}
    played = played_figures(scene, keyed)
    assert played["closest"] > 0.35
    assert played["slide"] < 5
    assert played["climbers"] > 0
