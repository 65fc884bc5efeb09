"""The sidebar's properties hold any shot, and styles, jobs and files carry them without loss."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitsmith.addon.ui import shots
from gaitsmith.addon.ui.operators import styles as style_operators
from gaitsmith.addon.ui.panels.style import search
from gaitsmith.addon.ui.settings.fields import typed
from gaitsmith.core import beats
from gaitsmith.core.errors import InputError
from gaitsmith.core.jobs.job import Keying
from gaitsmith.core.parameters import CONTROLS, PARAMETERS
from gaitsmith.core.shot import Pin, Shot
from gaitsmith.core.styles import load_style
from gaitsmith.models import sets
from support.directing import WALK, add_curve, add_hero, catch_up, hips, select, stands_on, track

ops = bpy.ops.gaitsmith
STORED = Path(__file__).parents[1] / "stored" / "sidebar-1.blend"
EVERYTHING = Shot(
    beats=(
        beats.Wait(until_frame=12),
        beats.Wait(seconds=0.0),
        beats.MoveTo((1.1, -2.2, 0), run=True, arrive_frame=90, heading=0, straight=True),
        beats.Follow(object="Line", laps=2.5, reverse=True, speed=1.3, facing=-45.5),
        beats.Follow(points=((0, 0, 0), (1.5, 0.1, 0))),
        beats.TurnTo(at=(0, 0, 0)),
        beats.Crouch(0.35, moving=True),
        beats.Jump(height=0.3),
        beats.Touch(object="Floor", hand="left", hold=True),
        beats.Release(),
        beats.LookAt(object="Line", seconds=2),
        beats.Style("tired", {"step_width": None, "walk_lean": 7}, {"sway": -0.4}, seconds=2),
        beats.Steer(0.25, 1.4, heading=33, crouch=1, jump=True),
        beats.Sit("Floor", (0, 1, 0.5), heading=90, contact_frame=400),
        beats.Stand(contact_frame=500),
        beats.Meet("Floor", (1, 2, 0), distance=1.5, arrive_frame=600),
        beats.ShakeHands("Floor", seconds=2, contact_frame=700),
        beats.Play("Wave", mask="upper", start=0.5, end=2, repeat=2, mirror=True, moving=True),
        beats.PickUp("Floor", hand="both", weight=3.5, contact_frame=750),
        beats.PutDown((1, 2, 0.75), "Floor"),
        beats.Open("Floor", "pull", "left", close=True, contact_frame=800),
        beats.Close("Floor"),
        beats.HandOver("Floor", "Line", (1, 1, 0)),
        beats.Wait(object="Floor", beat=2),
        beats.MoveTo(object="Floor", distance=0.5),
        beats.Follow(object="Floor", offset=(0.8, -0.25), until_frame=900),
    ),
    position=(0.5, 0.25, 0),
    heading=12.5,
    preset="heavy",
    parameters={"step_width": None, "gravity": 9.81, "arm_swing": 21.7},
    controls={"tempo": 0.3},
    keyframes={"walk_speed": ((1, 1.4), (48.5, 0.7)), "lean": ((10, -1), (20, 1))},
    seed=2**31 - 1,
    in_stride=True,
    body_scale=1.2,
    speed_scale=False,
    pins=(Pin(4, (0.1, -1, 0)), Pin(6, (0.1, -2, 0), 0)),
    touchable=("Floor",),
)


@pytest.fixture
def hero(scene):
    return add_hero(scene)


@pytest.fixture
def furnished(scene, hero):
    sets.add_floor(scene, 8)
    add_curve(scene, [(0, 0, 0), (0, -2, 0)])
    bpy.data.actions.new("Wave")
    return hero


@pytest.fixture
def presets(tmp_path, monkeypatch):
    """Blender's folder of user presets, moved out of the real user's way."""
    folder = tmp_path / "presets" / style_operators.SUBFOLDER
    monkeypatch.setattr(style_operators, "user_folder", lambda: folder)
    bpy.utils.register_preset_path(str(tmp_path))
    yield folder
    bpy.utils.unregister_preset_path(str(tmp_path))


def test_every_parameter_and_control_is_a_keyable_property_as_declared(hero):
    for name, declared in PARAMETERS.items():
        rna = hero.gaitsmith.parameters.bl_rna.properties[name]
        assert (rna.name, rna.description) == (declared.label, declared.help)
        assert (typed(rna.hard_min), typed(rna.hard_max)) == (declared.low, declared.high)
        assert declared.default in (None, typed(rna.default))
        assert rna.is_animatable
    assert all(hero.gaitsmith.controls.bl_rna.properties[name].is_animatable for name in CONTROLS)


def test_a_shot_with_every_kind_of_beat_comes_back_as_it_went_in(furnished):
    assert {type(beat) for beat in EVERYTHING.beats} == set(beats.BEATS.values())
    for shot in (EVERYTHING, WALK):
        shots.write_shot(furnished, shot)
        furnished.users_scene[0].frame_set(15)
        back = shots.read_shot(furnished)
        assert back.position == pytest.approx(shot.position, abs=1e-6)
        assert replace(back, position=shot.position) == shot


@given(st.integers(-999_999, 999_999), st.integers(0, 6))
def test_six_typed_digits_survive_storage(digits, places):
    value = float(f"{digits}e-{places}")
    assert typed(float(np.float32(value))) == value


@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_a_job_exports_and_imports_without_loss(scene, furnished, tmp_path, suffix):
    keying, path = Keying(markers=True, nla=True, reduce_keys=True), tmp_path / f"toma ñ{suffix}"
    furnished.gaitsmith.live = False
    shots.write_shot(furnished, EVERYTHING)
    shots.write_keying(furnished, keying)
    shots.write_ground(scene, ["Floor"])
    scene.render.fps, scene.render.fps_base, scene.frame_start = 30, 1.001, 5
    ops.job_export(filepath=str(path))
    ops.remove()
    scene.render.fps, scene.render.fps_base, scene.frame_start = 24, 1, 1
    furnished.gaitsmith.live = False
    ops.job_import(filepath=str(path))
    assert shots.read_shot(furnished) == EVERYTHING
    assert (shots.read_keying(furnished), shots.read_ground(scene)) == (keying, ("Floor",))
    assert (scene.render.fps, scene.frame_start, scene.frame_end) == (30, 5, 100)
    assert scene.render.fps_base == pytest.approx(1.001, abs=1e-5)


@pytest.mark.slow
def test_an_exported_job_bakes_what_the_sidebar_did_and_opens_ready_to_edit(tmp_path):
    ops.add_example()
    hero = bpy.context.object
    hero.gaitsmith.controls.sway = 0.5
    ops.style_apply(filepath="athletic")
    shot, wanted = shots.read_shot(hero), track(hero, "RightHand", range(1, 241, 7))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "door.blend"))
    ops.job_export(filepath=str(tmp_path / "door.toml"))
    subprocess.run([sys.executable, "-m", "gaitsmith", "bake", tmp_path / "door.toml"], check=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "door_baked.blend"))
    hero = bpy.context.scene.objects["Mannequin"]
    assert (shots.read_shot(hero), catch_up()) == (shot, 0)
    assert track(hero, "RightHand", range(1, 241, 7)) == pytest.approx(wanted, abs=1e-4)


def test_an_imported_start_stays_tied_to_the_model_unless_the_job_gives_one(hero, tmp_path):
    ops.job_export(filepath=str(tmp_path / "job.toml"))
    hero.location.x = 2
    bpy.context.view_layer.update()
    ops.job_import(filepath=str(tmp_path / "job.toml"))
    assert hips(hero, 1)[0] == pytest.approx(2, abs=0.03)
    assert not hero.gaitsmith.use_position


def test_a_job_that_does_not_fit_the_scene_lists_why_and_changes_nothing(scene, hero, tmp_path):
    path = tmp_path / "job.toml"
    path.write_text(
        'version = 1\noutput = "o.blend"\nfps = 60\nground = ["Street"]\n'
        '[[characters]]\nbeats = [{ do = "follow", object = "Road" }]\n'
    )
    before = shots.read_shot(hero)
    with pytest.raises(RuntimeError, match=r"(?s)'Street'.*'Road'"):
        ops.job_import(filepath=str(path))
    assert (shots.read_shot(hero), scene.render.fps) == (before, 24)


def test_giving_a_key_takes_its_rival_away(furnished):
    shots.write_shot(
        furnished, Shot((beats.Wait(2), beats.TurnTo(90), beats.Touch(object="Floor", hold=True)))
    )
    wait, turn, touch = furnished.gaitsmith.beats
    wait.wait.use_until_frame = True
    turn.turn_to.object = bpy.data.objects["Line"]
    touch.touch.use_seconds = True
    assert shots.read_shot(furnished).beats == (
        beats.Wait(until_frame=100),
        beats.TurnTo(object="Line"),
        beats.Touch(object="Floor", seconds=1),
    )


def test_a_renamed_curve_is_still_followed(furnished):
    shots.write_shot(furnished, Shot((beats.Follow(object="Line"),)))
    bpy.data.objects["Line"].name = 'Camino "2"'
    ops.bake()
    assert stands_on(furnished, (0, -2))


def test_changes_outlast_a_change_of_style_until_they_are_reset(hero):
    values, tired = hero.gaitsmith.parameters, load_style("tired")
    values.walk_speed = 1.1
    ops.style_apply(filepath="tired")
    assert typed(values.walk_lean) == tired["walk_lean"]
    assert shots.read_shot(hero).parameters == {"walk_speed": 1.1}
    ops.reset(name="walk_speed")
    assert typed(values.walk_speed) == tired["walk_speed"]
    values.arm_swing = 30
    values.arm_swing = tired["arm_swing"]
    assert shots.read_shot(hero).parameters == {}


def test_a_saved_style_is_data_that_moves_another_character_alike(scene, hero, presets):
    ops.style_apply(filepath="tired")
    hero.gaitsmith.parameters.arm_swing = 30
    hero.gaitsmith.controls.pace = 0.8
    ops.bake()
    wanted = hips(hero, 50)
    ops.style_save(name="Señor Pérez")
    [path] = style_operators.saved_styles()
    assert path.read_text().startswith("version = 1\n")
    assert hips(hero, 50) == pytest.approx(wanted, abs=1e-3)
    other = add_hero(scene)
    ops.style_apply(filepath=str(path))
    ops.style_save(name="Señor Pérez", remove_name=True)
    assert not path.exists()
    ops.bake()
    assert hips(other, 50) == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("name", ["", "../up", "a/b", ".hidden", "CON", "Tired", "x" * 61, "Taken"])
def test_a_style_is_not_saved_under_a_name_that_would_do_harm(hero, presets, name):
    presets.mkdir(parents=True)
    (presets / "Taken.toml").write_text("mine")
    with pytest.raises(RuntimeError, match="name"):
        ops.style_save(name=name)
    assert [path.read_text() for path in presets.parent.rglob("*.toml")] == ["mine"]


def test_a_style_from_a_newer_version_is_refused(hero, tmp_path):
    (tmp_path / "next.toml").write_text("version = 99\n")
    with pytest.raises(RuntimeError, match="newer Gaitsmith"):
        ops.style_apply(filepath=str(tmp_path / "next.toml"))
    assert hero.gaitsmith.style == ""


def test_settings_from_a_newer_version_are_refused_and_left_alone(hero):
    hero.gaitsmith.version = 99
    assert not ops.bake.poll()
    assert catch_up() == 0
    with pytest.raises(InputError, match="newer Gaitsmith"):
        shots.write_shot(hero, Shot())
    assert (hero.gaitsmith.version, len(hero.gaitsmith.beats)) == (99, 1)


def test_search_reads_names_groups_and_help():
    assert len(search("")) == len(PARAMETERS)
    assert "stance_knee_bend" in [it.name for it in search("BEND  knée")]
    assert [it.name for it in search("maxTurnPerStep")] == ["max_turn_per_step"]
    assert search("tentacle") == []


def test_a_linked_character_is_directed_through_a_library_override(hero, tmp_path):
    library, shot_file = str(tmp_path / "hero.blend"), str(tmp_path / "shot.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Mannequin"]
    scene = bpy.context.scene
    scene.collection.objects.link(wanted.objects[0])
    select(wanted.objects[0])
    assert not ops.bake.poll()
    local = wanted.objects[0].override_hierarchy_create(
        scene, bpy.context.view_layer, do_fully_editable=True
    )
    select(local)
    with pytest.raises(RuntimeError, match="linked file"):
        ops.beat_remove()
    ops.beat_add(do="move_to")
    local.gaitsmith.beats[0].move_to.run = True
    local.gaitsmith.beats[1].move_to.to = (2, -4, 0)
    local.gaitsmith.parameters.arm_swing = 30
    ops.bake()
    before = shots.read_shot(local)
    bpy.ops.wm.save_as_mainfile(filepath=shot_file)
    bpy.ops.wm.open_mainfile(filepath=shot_file)
    local = bpy.data.objects["Mannequin", None]
    assert shots.read_shot(local) == before
    assert stands_on(local, (2, -4))


def test_a_file_saved_by_the_first_version_opens_plays_and_can_be_edited():
    bpy.ops.wm.open_mainfile(filepath=str(STORED), use_scripts=False)
    hero = bpy.data.objects["Mannequin"]
    first_kinds = replace(EVERYTHING, beats=EVERYTHING.beats[:13])
    assert shots.read_shot(bpy.data.objects["Everything"]) == first_kinds
    assert catch_up() == 0
    assert stands_on(hero, (0, -1))
    hero.gaitsmith.beats[0].move_to.to.y = -2
    assert catch_up() == 1
    assert stands_on(hero, (0, -2))
    assert shots.read_shot(hero).keyframes == {"lean": ((1, 0), (30, 1))}
